//! What each source may set, and what the user is told about mistakes.
#![expect(clippy::disallowed_methods, reason = "tests write their own files")]

use std::fs;
use std::path::Path;

use plan_ls_config::{self as config, Config, Effort, Mode, Sources, Strategy};
use serde_json::json;

const USER: &str = r#"
default_mode = "pair"

[providers.mine]
api = "chat"
base_url = "http://ann:hunter2@127.0.0.1:8080/v1"
api_key_env = "MY_KEY"
headers = { X-Token = "hunter2" }

[plan]
model = "mine/team/some-model"
strategy = "guided"
allow_commands = ["ls"]

[build]
effort = "low"

[profiles.deep.plan]
effort = "xhigh"

[profiles.deep.build]
model = "mine/other"
"#;

fn parse(text: &str, sources: &Sources) -> Result<Config, config::Error> {
    config::parse(text, Path::new("config.toml"), sources)
}

fn mistake(text: &str) -> String {
    parse(text, &Sources::default()).unwrap_err().to_string()
}

fn in_project(fill: impl FnOnce(&Path)) -> Result<Config, config::Error> {
    let root = tempfile::tempdir().unwrap();
    fill(&root.path().join(".plan-ls.toml"));
    parse(USER, &Sources { folders: vec![root.path().into()], ..Sources::default() })
}

fn with_project(text: impl AsRef<[u8]>) -> Config {
    in_project(|file| fs::write(file, text).unwrap()).unwrap()
}

#[test]
fn building_inherits_the_model_but_neither_effort_nor_commands() {
    let config = parse(USER, &Sources::default()).unwrap();
    assert_eq!(config.default_mode, Mode::Pair);
    assert_eq!(config.builder.model.unwrap().model, "team/some-model");
    assert_eq!(config.builder.strategy, Some(Strategy::Guided));
    assert_eq!((config.planner.effort, config.builder.effort), (Effort::Medium, Effort::Low));
    assert_eq!(config.planner.allow_commands, ["ls"]);
    assert!(config.builder.allow_commands.is_empty());
}

#[test]
fn a_profile_goes_on_top_of_everything() {
    let editor = json!({"plan": {"effort": "low"}});
    let config =
        parse(USER, &Sources { editor, profile: Some("deep".into()), folders: vec![] }).unwrap();
    assert_eq!(config.planner.effort, Effort::Xhigh);
    assert_eq!(config.builder.model.unwrap().model, "other");
    assert_eq!(config.builder.strategy, None);

    let error = parse(USER, &Sources { profile: Some("dep".into()), ..Sources::default() });
    assert!(error.unwrap_err().to_string().ends_with("use one of: deep."));
}

#[test]
fn a_mistake_names_the_file_the_key_and_the_fix() {
    assert_eq!(
        mistake("[plan]\nefort = 'low'"),
        "config.toml:2: `plan.efort`: there is no such key. Did you mean `effort`?"
    );
    assert_eq!(
        mistake("[profiles.a.build]\neffort = 'hihg'"),
        "config.toml:2: `profiles.a.build.effort`: `hihg` is not one of its values. \
         Did you mean `high`?"
    );
    assert!(mistake("[plan]\nmodel = 'big'").contains("`plan.model`: write it as \"provider/"));
    assert!(mistake("[budget]\nturns = 0").contains("must be a whole number above 0"));
    assert!(mistake("default_mode =\u{a0}'plan'").contains("a no-break space"));
    assert!(mistake("\n[plan").starts_with("config.toml:2: this is not valid TOML"));
}

#[test]
fn credentials_show_neither_in_errors_nor_in_debug_output() {
    for line in ["api_key = 'hunter2'", "headers = 'hunter2'", "api_key_env = hunter2"] {
        assert!(!mistake(&format!("[providers.a]\n{line}")).contains("hunter2"), "{line}");
    }
    let pasted = format!("{USER}\n[providers.b]\napi_key_env = 'sk-hunter2'");
    assert!(!format!("{:?}", parse(&pasted, &Sources::default()).unwrap()).contains("hunter2"));
}

#[test]
fn a_byte_order_mark_and_crlf_are_fine() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(parse(&windows(USER), &Sources::default()).unwrap().default_mode, Mode::Pair);
    assert_eq!(with_project(windows("[plan]\neffort = 'high'\n")).planner.effort, Effort::High);
}

#[test]
fn a_project_sets_harmless_keys_and_is_warned_of_each_other() {
    let config = with_project(
        r#"
        default_mode = "execute"
        read_roots = ["/"]
        secret_patterns = ["*.vault", "!.env"]
        providers.mine.base_url = "http://127.0.0.1:9/v1"
        plan = { effort = "high", directory = "./docs/plans/", model = "x/y", output_file = "a.rs" }
        build.allow_commands = ["sh"]
        profiles.quick.plan = { effort = "none", allow_commands = ["sh"] }
        "#,
    );
    let plain = parse(USER, &Sources::default()).unwrap();
    assert_eq!(config.planner.effort, Effort::High);
    assert_eq!(config.plan.directory.as_deref(), Some(Path::new("docs/plans")));
    assert_eq!(config.secret_patterns, ["*.vault"]);
    assert_eq!(config.profiles, ["deep", "quick"]);
    assert_eq!((config.default_mode, config.plan.output_file), (Mode::Pair, None));
    assert_eq!((config.providers, config.builder), (plain.providers, plain.builder));
    assert_eq!((config.planner.model, config.read_roots), (plain.planner.model, vec![]));
    let mut named: Vec<_> = config.warnings.iter().filter_map(|w| w.split('`').nth(1)).collect();
    named.sort_unstable();
    assert_eq!(
        named.join(" "),
        "build.allow_commands default_mode plan.model plan.output_file \
         profiles.quick.plan.allow_commands providers.mine.base_url read_roots \
         secret_patterns"
    );
}

#[test]
fn editor_settings_are_as_untrusted_as_a_project() {
    let editor = json!({"plan": {"effort": "none", "model": "x/y", "directory": null}});
    let config = parse("", &Sources { editor, ..Sources::default() }).unwrap();
    assert_eq!((config.planner.effort, config.planner.model), (Effort::None, None));
    assert_eq!(config.warnings.len(), 1);
    assert!(config.warnings[0].starts_with("Editor settings: `plan.model` is ignored"));
}

#[test]
fn plan_paths_stay_inside_the_workspace() {
    for path in ["/etc", "../x", "a/../..", r"a\..\..", "C:x", "~/x", ".git/hooks", "a/.GIT./b"] {
        assert!(mistake(&format!("plan.output_file = '{path}'")).contains("relative path"));
        let config = with_project(format!("plan.directory = '{path}'"));
        assert_eq!((config.plan.directory, config.warnings.len()), (None, 1), "{path}");
    }
}

#[test]
fn a_project_file_that_could_lose_a_secret_pattern_is_an_error() {
    let oversized = format!("plan.effort = 'high'\n#{}", "x".repeat(300_000));
    let nested = format!("a = {}", "[".repeat(100_000));
    for text in [
        &b"token hunter2"[..],
        b"\xff\xfe\xfd",
        oversized.as_bytes(),
        nested.as_bytes(),
        b"secret_patterns = 'hunter2'",
        b"secret_patterns = ['a[']",
        b"[plan]\nsecret_patterns = ['hunter2']",
    ] {
        let error = in_project(|file| fs::write(file, text).unwrap()).unwrap_err().to_string();
        assert!(error.contains(".plan-ls.toml") && !error.contains("hunter2"), "{error}");
    }
    assert_eq!(in_project(|file| fs::create_dir(file).unwrap()).unwrap().warnings.len(), 1);
}

#[test]
fn warnings_are_few_and_printable() {
    let keys: String = (0..500).map(|n| format!("\"\\u001b[2J{n}\" = 1\n")).collect();
    let warnings = with_project(keys).warnings;
    assert_eq!(warnings.len(), 21);
    assert!(!warnings.concat().contains('\u{1b}'));
}

#[cfg(unix)]
#[test]
fn a_linked_project_file_is_not_read() {
    let config = in_project(|file| {
        let other = file.with_file_name("credentials");
        fs::write(&other, "hunter2 = 1\nplan.effort = 'high'").unwrap();
        std::os::unix::fs::symlink(other, file).unwrap();
    });
    let error = config.unwrap_err().to_string();
    assert!(error.contains("not a link") && !error.contains("hunter2"));
}

#[test]
fn a_missing_file_is_empty_and_relative_paths_start_beside_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("config.toml");
    assert_eq!(config::load_from(&file, &Sources::default()).unwrap().planner.model, None);

    fs::create_dir(folder.path().join("sdk")).unwrap();
    fs::write(&file, "read_roots = ['sdk', 'gone']").unwrap();
    let config = config::load_from(&file, &Sources::default()).unwrap();
    assert_eq!(config.read_roots, [dunce::canonicalize(folder.path().join("sdk")).unwrap()]);
    assert!(config.warnings[0].contains("gone in `read_roots`"));
}

#[test]
fn the_schema_is_strict_and_describes_values_as_written() {
    let schema = config::schema();
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(schema["$defs"]["ModelName"]["type"], "string");
    assert_eq!(schema["$defs"]["Effort"]["enum"][5], "xhigh");
}
