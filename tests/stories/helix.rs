//! `plan-ls setup helix`, and real Helix after it.

use crate::sample::*;
use plan_ls_tests::real::{Helix, Tmux};
use plan_ls_tests::*;

const CONFIG: &str = "../home/.config/helix/config.toml";
const LANGUAGES: &str = "../home/.config/helix/languages.toml";

/// Picks a code action by its place in the menu, which must hold `title` there.
fn pick_first(helix: &Helix, title: &str) {
    helix.type_text(" a");
    let screen = helix.wait_for(title);
    let first = screen.lines().find(|line| line.contains("Plan: ")).unwrap();
    assert_has!(first, title);
    helix.press("Enter");
}

/// Helix moves a file aside while it saves, so for a moment there is none.
pub fn save_until(helix: &Helix, story: &Story, file: &str, text: &str) {
    helix.type_text(" mw");
    let saved = || std::fs::read_to_string(story.path(file)).ok();
    poll("the save", || saved().filter(|saved| saved.contains(text)));
}

#[test]
#[ignore = "needs hx and tmux"]
fn real_helix_goes_from_a_task_to_an_undo_and_through_review_and_history() {
    let story = Story::new(PROJECT);
    story.run(&["setup", "helix"]).exits(0);
    let gate = Gate::new();
    story.model.will([read("src/greet.rs"), ask("Which word?", &["Howdy", "Hi"]).paused(&gate)]);
    story.model.will(research(PLAN).into_iter().chain(build()));
    let helix = Helix::start(&story, "src/greet.rs");

    helix.type_text(&format!(" mp{TASK}\r"));
    helix.wait_for("plan-ls: Plan");
    gate.release();
    helix.wait_for("[ ] Howdy");
    pick_first(&helix, "Answer: Howdy");
    helix.wait_for("The plan is ready");
    assert_has!(story.model.results()[1], "Howdy");

    helix.type_text("/^Swap\roKeep the comma.");
    helix.escape();
    helix.type_text(" mv");
    helix.wait_for("+It says welcome.");
    assert!(story.model.heard("Keep the comma."));

    helix.type_text(" mx");
    helix.wait_for("2 files unsaved");
    assert_lacks!(story.read("src/greet.rs"), "Welcome");
    save_until(&helix, &story, "src/greet.rs", "Welcome");
    helix.type_text(" mu");
    helix.wait_for("2 files unsaved");
    save_until(&helix, &story, "src/greet.rs", "Hello");

    story.model.will([stray_edit(), done()]);
    helix.type_text(" mdTidy README.md\r");
    helix.wait_for("HELD src/count.rs");
    pick_first(&helix, "Accept all");
    helix.wait_for("1 file unsaved");
    helix.wait_for("# Applied: src/count.rs");
    save_until(&helix, &story, "src/count.rs", "42");

    helix.type_text(" mh");
    helix.wait_for("Newest first");
    helix.type_text("/## Greet\r");
    pick_first(&helix, "Resume this plan");
    let screen = helix.wait_for("Keep the comma.");
    assert_eq!(screen.matches(" sel ").count(), 1, "more than one split:\n{screen}");
    assert_lacks!(helix.log(), "window/showMessageRequest");
}

#[test]
#[ignore = "needs hx and tmux"]
fn setup_keeps_what_the_user_and_helix_had_and_can_be_taken_back() {
    let story = Story::new(PROJECT);
    let config = "# Dark\r\ntheme = \"onedark\"\r\n\r\n[keys.normal.space]\r\nm = \":write\"\r\n";
    let languages =
        "# Mine\n[[language]]\nname = \"python\"\nlanguage-servers = [\"ruff\"] # fast\n";
    story.write(CONFIG, config);
    story.write(LANGUAGES, languages);
    // A project's own choice must not be copied into the user's file.
    story.write(".helix/languages.toml", "[[language]]\nname = 'go'\nlanguage-servers = ['zls']\n");

    let outcome = story.run(&["setup", "helix"]).exits(0);
    assert_has!(outcome.stdout, "+language-servers = [\"ruff\", \"plan-ls\"] # fast");
    assert_has!(outcome.stderr, "Space l");
    assert_eq!(story.read(format!("{CONFIG}.plan-ls-1.bak")), config);
    let written = story.read(LANGUAGES);
    assert_has!(written, "name = \"go\"\nlanguage-servers = [\"gopls\", ");
    assert_has!(written, "[\"typescript-language-server\", \"plan-ls\"]");
    // Of two languages that claim `.pl`, Helix gives it to the later.
    assert!(written.find("\"prolog\"") < written.find("\"perl\""));
    let health = Running::start(story.command("hx").args(["--health", "plan"])).finish();
    assert_eq!(health.stderr, "");
    assert_has!(health.stdout, "plan-ls: ");

    assert_has!(story.run(&["setup", "helix"]).exits(0).stderr, "Nothing to change");

    let binary = binary().to_str().unwrap();
    let terminal =
        Tmux::start(&story, 200, &["sh", "-c", "\"$0\" setup helix --undo; cat", binary]);
    terminal.wait_for("[y/N]");
    terminal.type_text("\r");
    terminal.wait_for("Nothing was changed");
    assert_eq!(story.read(LANGUAGES), written);

    story.run(&["setup", "helix", "--undo"]).exits(0);
    assert_eq!([story.read(CONFIG), story.read(LANGUAGES)], [config, languages]);
    assert!(!story.exists("../home/.config/helix/runtime"));
}

#[test]
fn a_broken_config_is_named_and_left_alone() {
    for (file, text, fault) in [
        (CONFIG, "theme = 'dark'\n[editor\n", "config.toml: line 2"),
        (CONFIG, "keys.normal.space = 'no_op'\n", "`space` must be a table"),
        (LANGUAGES, "[[language]]\nname = rust\n", "languages.toml: line 2"),
    ] {
        let story = Story::new(PROJECT);
        story.write(file, text);
        story.set_env("APPDATA", story.home.join(".config"));

        let outcome = story.run(&["setup", "helix"]).exits(1);

        assert_has!(outcome.stderr, fault);
        assert_eq!(outcome.stderr.lines().count(), 1);
        assert_eq!(story.read(file), text);
        assert_eq!(story.path(file).parent().unwrap().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn setup_without_helix_says_so_and_writes_nothing() {
    let story = Story::new(PROJECT);
    story.set_env("PATH", "");
    assert_has!(story.run(&["setup", "helix"]).exits(1).stderr, "Helix was not found");
    assert!(!story.exists(CONFIG));
}
