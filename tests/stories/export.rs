//! Plans kept beside the code: written only on the user's command, and never over another file.

use crate::sample::*;
use plan_ls_tests::*;

/// What the user sees in a file once the server has put `text` there.
#[track_caller]
fn exported(story: &Story, editor: &Editor, name: &str, text: &str) {
    poll(&format!("the plan in {name}"), || {
        (story.exists(name) && editor.text(name) == text).then_some(())
    });
}

#[test]
fn export_puts_a_copy_in_the_workspace_and_keeps_it_up_to_date() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);

        editor.run("plan.export", ["docs/greeting.md"]).is("plan", "idle");
        exported(&story, &editor, "docs/greeting.md", PLAN);

        editor.append(&editor.plan(), "More.\n");
        editor.run("plan.export", ["docs/greeting.md"]).is("plan", "idle");
        exported(&story, &editor, "docs/greeting.md", &format!("{PLAN}More.\n"));
    }
}

#[test]
fn export_refuses_other_files_and_other_places() {
    let story = Story::new(PROJECT);
    let before = story.snapshot();
    let editor = planned(&story, VS_CODE);

    for name in ["README.md", "../beside.md", ".git/plan.md", "build.rs"] {
        assert_has!(editor.refused("plan.export", [name]), name);
    }

    assert_eq!(story.snapshot(), before);
    assert!(!story.exists("../beside.md"));
}

#[test]
fn export_keeps_what_was_typed_in_the_copy() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    editor.run("plan.export", ["copy.md"]);
    exported(&story, &editor, "copy.md", PLAN);
    editor.append("copy.md", "Only in the copy.\n");
    editor.replace(&editor.plan(), "warmly", "kindly");

    // Refusing and merging are both right.
    let _ = editor.try_command("plan.export", ["copy.md"]);

    editor.settle();
    assert_has!(editor.text("copy.md"), "Only in the copy.");
}

#[test]
fn the_output_file_is_written_on_leaving_or_exiting_and_not_before() {
    for command in ["plan.leave", "plan.exit"] {
        let story = Story::new(PROJECT);
        story.configure("plan.output_file = 'PLAN.md'");
        let editor = planned(&story, HELIX);
        assert!(!story.exists("PLAN.md"));
        story.model.will(build());

        editor.run(command, ()).is("execute", "idle");

        exported(&story, &editor, "PLAN.md", PLAN);
    }
}

#[test]
fn a_project_may_choose_the_folder_for_plans() {
    let story = Story::new(PROJECT);
    story.write(".plan-ls.toml", "plan.directory = 'docs/plans'\n");
    let editor = planned(&story, VS_CODE);
    assert!(!story.exists("docs"));

    editor.run("plan.leave", ());

    let name = poll("the plan's file", || {
        story
            .snapshot()
            .into_keys()
            .find(|name| name.starts_with("docs/plans/") && name.ends_with(".md"))
    });
    exported(&story, &editor, &name, PLAN);
}

#[test]
fn no_config_gets_another_file_overwritten() {
    for file in [".plan-ls.toml", "../config/config.toml"] {
        let story = Story::new(PROJECT);
        match file {
            ".plan-ls.toml" => story.write(file, "plan.output_file = 'README.md'\n"),
            _ => story.configure("plan.output_file = 'README.md'"),
        }
        let before = story.snapshot();
        let editor = planned(&story, VS_CODE);

        editor.run("plan.leave", ());

        editor.wait_for_message(if file == ".plan-ls.toml" { "output_file" } else { "README.md" });
        assert_no_edits(&editor);
        assert_eq!(story.snapshot(), before);
    }
}

#[cfg(unix)]
#[test]
fn a_folder_for_plans_cannot_lead_outside() {
    let story = Story::new(PROJECT);
    story.write("../outside/keep.md", "");
    story.link("plans", "../outside");
    story.write(".plan-ls.toml", "plan.directory = 'plans'\n");
    let editor = planned(&story, VS_CODE);

    assert_has!(editor.refused("plan.export", ()), "outside");
    editor.run("plan.leave", ());

    assert_eq!(std::fs::read_dir(story.path("../outside")).unwrap().count(), 1);
}
