//! What a plan or a request states is what may change.

use plan::{Bounds, Role, parse};

use crate::Workspace;

const FILES: &[&str] = &["src/a.rs", "src/b.rs", "src/x/mod.rs", "src/y/mod.rs", "README.md"];
const WORKSPACE: Workspace = Workspace { files: FILES, symbols: &[], read: None };

fn allowed(bounds: &Bounds) -> Vec<&'static str> {
    FILES.iter().copied().filter(|file| bounds.allows(file, &WORKSPACE)).collect()
}

#[track_caller]
fn check(steps: &[&str], expected: &[&str]) {
    for step in steps {
        let plan = parse(&format!("## Steps\n\n1. {step}\n"));
        assert_eq!(allowed(&plan.bounds(None)), expected, "{step}");
    }
}

#[test]
fn any_punctuation_in_any_script_may_separate_stated_paths() {
    let steps = [
        "`src/a.rs`, `src/b.rs`: add a flag",
        "`src/a.rs`、`src/b.rs`：添加一个选项",
        "`src/a.rs`، `src/b.rs`: أضف خيارًا",
        "`src/a.rs` ; `src/b.rs`\u{a0}: ajouter",
        "`src/a.rs` & `./src/b.rs`:",
        "**`src/a.rs`**,\n   **`/repo/src/b.rs`:** add a flag",
        "[ ] (`src/a.rs` + ``src/b.rs``): add a flag",
        "`src/a.rs` → `src/b.rs`: move it",
    ];
    check(&steps, &["src/a.rs", "src/b.rs"]);
    for request in steps.iter().filter(|step| !step.starts_with('[')) {
        assert_eq!(allowed(&Bounds::opening(request)), ["src/a.rs", "src/b.rs"], "{request}");
    }
}

#[test]
fn no_other_mention_grants_anything() {
    let steps = [
        "Change `src/a.rs`: add a flag",
        "`src/a.rs` needs a flag",
        "`src/a.rs` and `src/b.rs`: add a flag",
        "src/a.rs: add a flag",
        "`a.rs`: a short name is another file",
        "`SRC/a.rs`, `src/a`, `../src/a.rs`, `/elsewhere/src/a.rs`: near misses",
        "🚫 `src/a.rs`: frozen",
        "Leave these:\n   - `src/a.rs`: frozen",
        "`new.rs`: `src/a.rs`: only the first colon counts",
        "`new.rs`: add it\n\n## Risks\n\n1. `src/a.rs`: may break",
        "`new.rs`: add it\n>> `src/a.rs`: this too",
        "`new.rs`: add it\n\n## Questions\n\n- [x] `src/a.rs`: this too",
        "~~`src/a.rs`: dropped~~",
    ];
    check(&steps, &[]);
}

#[test]
fn what_stands_in_the_backticks_is_the_path() {
    for name in ["docs/C#/x.cs", "my docs/to do.md", "app/[id]/(a).tsx", "a:1", "what?.md", "BUILD"]
    {
        let bounds = parse(&format!("1. `{name}`: edit it")).bounds(None);
        assert!(bounds.allows(name, &WORKSPACE), "{name}");
    }
}

#[test]
fn an_arrow_is_a_move() {
    for arrow in [" → ", "->", " -> "] {
        let plan = parse(&format!("1. `a`{arrow}`b`, `c`,~~`d`~~: move it"));
        let roles: Vec<_> = plan.steps[0].paths.iter().map(|path| path.role).collect();
        assert_eq!(roles, [Role::MovedFrom, Role::MovedTo, Role::Changed, Role::KeptOut]);
    }
}

#[test]
fn folders_and_globs_allow_what_they_hold() {
    let steps = [
        "`src/*/mod.rs`: edit",
        "`src/x/`, `src/y`: edit",
        "`src/{x,y}/**`: edit",
        "`mod.*`: edit",
        "`src/*/`: edit",
    ];
    check(&steps, &["src/x/mod.rs", "src/y/mod.rs"]);
    assert!(!Bounds::opening("`**/*.rs`: edit").allows("../beside/a.rs", &WORKSPACE));
    assert_eq!(allowed(&Bounds::allowing(&["./*.md".into()])), ["README.md"]);
}

#[test]
fn a_struck_path_is_kept_out_wherever_it_stands() {
    let steps = [
        "`src/`, ~~`src/x/`, `src/y/`~~: edit",
        "`src/**/*.rs`, ~~`src/x`~~, ~~`src/y/*`~~: edit",
        "`src/`, ~~`mod.rs`~~: edit",
        "`src/`: edit all but ~~`src/x/`~~\n2. ~~`src/y/`~~: leave it",
        "`src/*.rs`, `src/x/mod.rs`, ~~`src/x/mod.rs`~~: edit",
        "`src/a.rs`, `src/b.rs`: edit\n2. ~~`src/`: dropped~~",
    ];
    check(&steps, &["src/a.rs", "src/b.rs"]);
}

#[test]
fn chosen_steps_allow_only_their_own_files() {
    let plan =
        parse("1. `src/`, ~~`src/y/`~~: tidy\n2. `src/b.rs`: edit\n3. `src/*/mod.rs`: edit\n");
    assert_eq!(allowed(&plan.bounds(Some(&[2, 3]))), ["src/b.rs", "src/x/mod.rs"]);
    assert_eq!(plan.steps_for("src/b.rs"), [2, 1]);
    assert_eq!(plan.step_for("src/x/mod.rs", &[2, 3]), Some(3));
    assert_eq!(plan.step_for("README.md", &[1, 2, 3]), None);
}

#[test]
fn a_later_request_overrules_the_plan() {
    let mut bounds = parse("1. `src/a.rs`, ~~`src/b.rs`~~: edit").bounds(None);
    bounds.extend(Bounds::opening("`src/b.rs`, ~~`src/a.rs`~~: this instead"));
    bounds.add_file("src/x/mod.rs");
    bounds.add_file("*.md");
    assert_eq!(allowed(&bounds), ["src/b.rs", "src/x/mod.rs"]);
}

#[test]
fn the_offer_counts_what_is_stated_and_checked() {
    let counts = |text| parse(text).counts(|name| name == "src").to_string();
    assert_eq!(counts("1. Edit `a.rs`"), "no stated files, no checks");
    assert_eq!(
        counts("1. `a`, `b`, `src`, `*.md`, ~~`c`~~: x\n2. `a`: y\n```verify\nmake\n```"),
        "2 files, 1 folder, 1 glob, 1 check"
    );
}

#[test]
fn title_risks_checks_and_white_space_are_not_the_substance_of_a_plan() {
    let plan = "# Title\n\n## Approach\nSlowly.\n\n## Steps\n1. `a.rs`: edit it\n\n## Risks\n- Few.\n\n## Verification\n```verify\nmake\n```\n";
    let is_same = |old, new| parse(&plan.replace(old, new)).substance() == parse(plan).substance();
    assert!(is_same("Title", "Name") && is_same("Few", "Many") && is_same("make", "make all"));
    assert!(is_same("\n", "\r\n") && is_same("edit it", "edit\n   it"));
    assert!(!is_same("Slowly", "Fast") && !is_same("a.rs", "b.rs") && !is_same("edit", "delete"));
}
