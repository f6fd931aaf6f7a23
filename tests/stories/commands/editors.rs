//! Consent, rehearsal and verification in the real editors.

use super::*;
use plan_ls_tests::real::Helix;

/// A turn's last message shows a moment before the turn ends, so a command may come too early.
#[track_caller]
fn choose(helix: &Helix, key: char, until: &str) -> String {
    helix.type_text(&format!(" m{key}"));
    poll(until, || {
        let screen = helix.screen();
        if screen.contains("still working") {
            helix.type_text(&format!(" m{key}"));
        }
        screen.contains(until).then_some(screen)
    })
}

#[test]
#[ignore = "needs hx, tmux and bwrap"]
fn helix_consents_rehearses_and_verifies() {
    let story = project(&format!("echo checking the word; {CHECK}"));
    story.run(&["setup", "helix"]).exits(0);
    story.model.will(research(&plan_with(&["sh check.sh"])).into_iter().chain(build()));
    let helix = Helix::start(&story, "src/greet.rs");
    helix.type_text(&format!(" mp{TASK}\r"));
    helix.wait_for("The plan is ready");

    assert_has!(choose(&helix, 't', ">     sh check.sh"), "Let these commands run");
    helix.type_text(" ma");
    helix.wait_for("# In the sandbox, `sh check.sh` passed.");
    choose(&helix, 'x', "2 files unsaved");
    choose(&helix, 't', "not saved");
    helix.type_text(" mw");
    poll("the save", || story.read("README.md").contains("welcome").then_some(()));
    poll("the save", || story.read("src/greet.rs").contains("Welcome").then_some(()));
    helix.type_text(" mt");
    poll("the record", || story.stored("Last verified").then_some(()));
    helix.type_text("ge");
    helix.wait_for("checking the word");
    let is_remembered = || story.stored(r#"[\"sh check.sh\"]"#);
    assert!(is_remembered());
    helix.type_text(" mT");
    poll("the withdrawal", || (!is_remembered()).then_some(()));
}

#[test]
#[ignore = "needs nvim and tmux"]
fn neovim_offers_to_save_asks_for_consent_and_shows_the_result() {
    let story = project(CHECK);
    story.write("PLAN.md", plan_with(&["sh check.sh"]));
    let screen = crate::neovim::on_screen(&story);
    screen.command("%s/Hello/Ahoy/");
    screen.command("Plan resume PLAN.md");
    screen.wait_for("Greet warmly");
    screen.command("Plan leave");
    screen.wait_for("EXECUTE");
    screen.command("Plan verify");
    screen.wait_for("1: Save");
    screen.type_text("1\r");
    screen.wait_for("1: Allow");
    screen.type_text("1\r");
    screen.wait_for(":Plan fix");
    screen.wait_for("FAILED: a wrong word");
}
