//! Mistakes in the config, the commands or the model's calls: a clear message, and the server stays up.

use crate::sample::*;
use plan_ls_tests::*;
use std::net::{TcpListener, TcpStream};

/// Starts a plan that cannot be started, and gives what the user is told, whether at once or later.
#[track_caller]
fn complaint(editor: &Editor) -> String {
    editor.try_command("plan.enter", [TASK]).err().unwrap_or_else(|| {
        let failure = editor.settle().failure();
        editor.wait_for_message(failure.lines().next().unwrap());
        failure
    })
}

/// Asserts that the same window now plans the task, which was kept.
#[track_caller]
fn assert_recovers(story: &Story, editor: &Editor) {
    story.model.will(research(PLAN));
    assert_eq!(editor.run("plan.send", ()).is("plan", "idle").plan, PLAN);
    assert_has!(story.model.last().text(), TASK);
}

#[test]
fn with_no_model_the_user_is_told_how_to_get_one() {
    let story = Story::new(PROJECT);
    let config = story.read(&story.config);
    story.write(&story.config, "");
    let editor = story.open(HELIX);

    let message = complaint(&editor);
    assert_has!(message, "API_KEY");
    assert_has!(message, story.config.to_str().unwrap());

    story.write(&story.config, config);
    assert_recovers(&story, &editor);
}

#[test]
fn a_typo_in_the_config_is_named_with_its_file_and_its_fix() {
    let story = Story::new(PROJECT);
    let config = story.read(&story.config);
    story.configure("plan.efort = 'high'");
    let editor = story.open(HELIX);

    let message = complaint(&editor);
    for expected in [story.config.to_str().unwrap(), "efort", "effort"] {
        assert_has!(message, expected);
    }

    story.write(&story.config, config);
    assert_recovers(&story, &editor);
}

#[test]
fn a_missing_key_is_named() {
    let story = Story::new(PROJECT);
    story.configure("providers.scripted.api_key_env = 'STORY_KEY'");

    assert_has!(complaint(&story.open(HELIX)), "STORY_KEY");
    assert_eq!(story.model.asked(), 0);
}

#[test]
fn a_refused_connection_names_the_address() {
    let story = Story::new(PROJECT);
    let config = story.read(&story.config);
    // The near end of a connection is a port that this story holds, and on which nothing listens.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let address = held.local_addr().unwrap().to_string();
    story.configure(&format!("providers.scripted.base_url = 'http://{address}/v1'"));
    let editor = story.open(HELIX);

    assert_has!(complaint(&editor), address);

    story.write(&story.config, config);
    assert_recovers(&story, &editor);
}

#[test]
fn a_rejected_key_is_not_tried_again() {
    let story = Story::new(PROJECT);
    story.model.will([http_error(401, "that key is revoked")]);
    let editor = story.open(HELIX);

    assert_has!(complaint(&editor), "that key is revoked");
    assert_eq!(story.model.asked(), 1);
    assert_recovers(&story, &editor);
}

#[test]
fn the_model_is_told_what_is_wrong_with_a_call_and_goes_on() {
    let story = Story::new(PROJECT);
    let mistakes = [
        (raw_call("read_file", r#"{"path": "src/gr"#), "JSON"),
        (call("read_file", json!({})), "path"),
        (call("read_file", json!({"path": 7})), "string"),
        (call("teleport", json!({})), "read_file"),
        (grep("(unclosed"), "unclosed"),
        (read("src/greets.rs"), "src/greet.rs"),
        (write_plan(" \n"), "empty"),
        (offer_exit(), "plan_write"),
    ];
    story.model.will(mistakes.iter().map(|(turn, _)| turn.clone()).chain(research(PLAN)));

    let status = story.open(HELIX).run("plan.enter", [TASK]).is("plan", "idle");

    assert_eq!(status.plan, PLAN);
    for (result, (_, hint)) in story.model.results().iter().zip(mistakes) {
        assert_has!(result, hint);
    }
}

#[test]
fn a_model_that_loops_is_stopped_and_the_plan_stands() {
    for turn in [read("src/gone.rs"), grep("greeting")] {
        let story = Story::new(PROJECT);
        let editor = planned(&story, HELIX);
        story.model.otherwise(move |_| turn.clone());

        let status = editor.run("plan.send", ["Look again"]);

        assert_has!(status.failure(), "stopped");
        assert!((6..50).contains(&story.model.asked()), "{} requests", story.model.asked());
        assert_eq!((status.phase.as_str(), editor.plan_text().as_str()), ("idle", PLAN));
    }
}

#[test]
fn wrong_commands_are_refused_and_change_nothing() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);

    for (command, arguments, hint) in [
        ("plan.launch", json!([]), "plan.launch"),
        ("plan.exit", json!(["sideways"]), "sideways"),
        ("plan.exit", json!([null, "7"]), "7"),
        ("plan.leave", json!(["plan"]), "execute"),
        ("plan.enter", json!([["a list"]]), "plan.enter"),
        ("plan.enter", json!(["Look", "src/gone.rs"]), "src/gone.rs"),
        ("plan.do", json!([]), "plan.do"),
        ("plan.send", json!([]), "send"),
        ("plan.resume", json!(["no-such-plan"]), "no-such-plan"),
        ("plan.restore", json!([99]), "99"),
        ("plan.profile", json!(["nobody"]), "nobody"),
        ("plan.undo", json!([]), "undo"),
    ] {
        assert_has!(editor.refused(command, arguments), hint);
        assert_eq!(editor.status().is("plan", "idle").plan, PLAN);
    }
}
