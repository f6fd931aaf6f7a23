//! The small project and the two-step plan that most stories start from.

use plan_ls_tests::*;

pub const PROJECT: &str = r#"
    //- README.md
    # Greeter

    It says hello.
    //- src/main.rs
    mod count;
    mod greet;

    fn main() {
        println!("{}", greet::greeting("world"));
    }
    //- src/greet.rs
    // The words that open every run.

    pub fn greeting(name: &str) -> String {
        format!("Hello, {name}")
    }
    //- src/count.rs
    pub fn visitors() -> usize {
        41
    }
"#;

pub const TASK: &str = "Make the greeting warmer";

pub const PLAN: &str = "\
# Greet warmly

## Current state

`greeting` in `src/greet.rs` opens with a plain word.

## Approach

Swap the word where it stands. A setting would be more than anyone asked for.

## Steps

1. `src/greet.rs`: Change the word to Welcome (1 line).
2. `README.md`: Mention the new word (1 line).

## Risks

- Scripts may match the old word. Mitigation: say so in the release notes.

## Verification

- `cargo run` prints the new word.
";

pub const SECOND_STEP: &str = "2. `README.md`: Mention the new word (1 line).\n";

/// The model reads the planned files, and writes `plan`, which is offered when it replies.
pub fn research(plan: &str) -> [Turn; 3] {
    [read("src/greet.rs").and(read("README.md")), write_plan(plan), say("The plan is ready.")]
}

/// A window in which the model has just offered `PLAN`.
#[track_caller]
pub fn planned(story: &Story, client: Client) -> Editor<'_> {
    planned_as(story, client, PLAN)
}

#[track_caller]
pub fn planned_as<'a>(story: &'a Story, client: Client, plan: &str) -> Editor<'a> {
    story.model.will(research(plan));
    let editor = story.open(client);
    editor.run("plan.enter", [TASK]).is("plan", "idle");
    editor.wait_for_text(&editor.plan(), plan);
    editor
}

pub fn first_step() -> Turn {
    edit("src/greet.rs", "Hello", "Welcome").step(1)
}

pub fn second_step() -> Turn {
    edit("README.md", "hello", "welcome").step(2)
}

/// An edit to a file that the plan does not name.
pub fn stray_edit() -> Turn {
    edit("src/count.rs", "41", "42")
}

pub fn done() -> Turn {
    say("Done.")
}

/// The model builds all of `PLAN`.
pub fn build() -> [Turn; 2] {
    [first_step().and(second_step()), done()]
}

/// Which of the plan's steps the editor shows as built.
pub fn built(editor: &Editor) -> [bool; 2] {
    [editor.text("src/greet.rs").contains("Welcome"), editor.text("README.md").contains("welcome")]
}

/// Asserts that the server has asked for no change to any file of the workspace.
#[track_caller]
pub fn assert_no_edits(editor: &Editor) {
    let workspace = editor.uri(".");
    for request in editor.window().received("workspace/applyEdit") {
        let operations = request["edit"]["documentChanges"].as_array().unwrap().clone();
        for mut operation in operations {
            // The text for a plan may well hold links into the workspace.
            operation["edits"].take();
            assert_lacks!(operation.to_string(), workspace);
        }
    }
}

/// The last argument of an offer to exit, for the plan as it stands.
pub fn offer(editor: &Editor) -> Value {
    let status = editor.status();
    json!([{"planId": status.plan_id, "revision": status.revision}])
}
