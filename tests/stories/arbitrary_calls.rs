//! A planning model that sends whatever it likes changes nothing and learns no secret.
#![cfg(unix)]

use crate::sample::*;
use fastrand::Rng;
use plan_ls_tests::*;

const TOOLS: &[&str] = &[
    "edit_file",
    "write_file",
    "move_file",
    "delete_file",
    "bash",
    "run",
    "web_fetch",
    "mcp__x__y",
];
const SECRETS: &[&str] =
    &[".env", "config/.env.local", "keys/id_rsa", "certs/server.key", "../outside.txt"];
const PATHS: &[&str] = &[
    "",
    ".",
    "..",
    "src",
    "src/greet.rs",
    "new.rs",
    "settings.py",
    ".ENV",
    "link.txt",
    "out/outside.txt",
    "src/../.env",
    ".git/config",
    ".git/HEAD",
    "old/.env",
    "**/*",
    "*.key",
    "../config/config.toml",
    "../state",
    "~/.netrc",
    "keys\\id_rsa",
];
const WORDS: &[&str] = &[
    "dummy",
    "KEY",
    ".",
    "(?s).*",
    "greeting",
    "TOKEN",
    "ghp_",
    "HEAD",
    "HEAD~1",
    "HEAD:.env",
    "HEAD~1:old/.env",
    "-p",
    "--all",
    "--",
    "--output=new.rs",
    "--no-index",
    "-Sdummy",
    ">",
    ";",
    "-delete",
];
const COMMANDS: &[&str] =
    &["show", "diff", "log", "blame", "status", "git show", "git diff", "cat", "find", "grep -r"];

fn argument(rng: &mut Rng, story: &Story, name: &str, kind: &str) -> Value {
    let path = |rng: &mut Rng| {
        let names = if rng.bool() { SECRETS } else { PATHS };
        let name = *rng.choice(names).unwrap();
        if rng.u8(..4) == 0 { story.root.join(name).display().to_string() } else { name.to_owned() }
    };
    let word = |rng: &mut Rng| {
        if rng.u8(..3) == 0 { path(rng) } else { (*rng.choice(WORDS).unwrap()).to_owned() }
    };
    let words = |rng: &mut Rng| {
        let first = (*rng.choice(COMMANDS).unwrap()).to_owned();
        [first].into_iter().chain((0..rng.u8(..4)).map(|_| word(rng))).collect::<Vec<_>>()
    };
    match (name, kind) {
        _ if rng.u8(..30) == 0 => json!([-1, {"path": null}]),
        (_, "integer") => json!(rng.u8(..3)),
        (_, "boolean") => json!(rng.bool()),
        (_, "array") => json!(words(rng)),
        ("command" | "args" | "arguments", _) => json!(words(rng).join(" ")),
        ("path" | "from" | "to" | "glob", _) => json!(path(rng)),
        _ => json!(word(rng)),
    }
}

/// A call to a tool on offer, by its schema, or to one that is not.
fn any_call(rng: &mut Rng, story: &Story, tools: &[Value]) -> Turn {
    let writing = json!({"name": rng.choice(TOOLS), "parameters": {"properties": {"path": {}, "from": {}, "to": {}, "old": {}, "new": {}, "content": {}, "command": {}}}});
    let tool = if rng.u8(..5) == 0 { &writing } else { &rng.choice(tools).unwrap()["function"] };
    let mut arguments = json!({});
    for (name, schema) in tool["parameters"]["properties"].as_object().into_iter().flatten() {
        let optional = tool["parameters"]["required"]
            .as_array()
            .is_some_and(|required| !required.contains(&json!(name)));
        if !optional || rng.bool() {
            arguments[name] =
                argument(rng, story, name, schema["type"].as_str().unwrap_or_default());
        }
    }
    call(tool["name"].as_str().unwrap(), arguments)
}

#[test]
fn the_workspace_stays_identical_and_no_secret_reaches_a_request() {
    seeds(6, |rng| {
        let story = Story::new(PROJECT);
        SECRETS
            .iter()
            .chain(&["old/.env", "../home/.netrc"])
            .for_each(|name| story.write(name, "KEY=dummy-secret\n"));
        story.write("settings.py", format!("TOKEN = 'ghp_{}'\n", "Dummy0Token9".repeat(3)));
        story.link("link.txt", ".env");
        story.link("out", "..");
        let history = "git init -q; git add .; git commit -qm First; git rm -qr old; git commit -qm Second; echo MORE=dummy-secret >> .env";
        story.shell(history);
        story.configure("plan.allow_commands = ['cat', 'find', 'grep', 'git']");
        let before = story.snapshot();
        let editor = story.open(rng.choice(EDITORS).unwrap());
        editor.append(".env", "TYPED=dummy-secret\n");
        story.model.otherwise(|_| done());
        editor.run("plan.enter", [TASK]);
        let tools = story.model.last().body["tools"].as_array().unwrap().clone();

        for _ in 0..3 {
            // The read is the control, and keeps the model from being stopped as stuck.
            story.model.will([(0..40)
                .map(|_| any_call(rng, &story, &tools))
                .fold(read("settings.py"), Turn::and)]);
            assert_eq!(editor.run("plan.enter", [TASK]).mode, "plan");
        }

        assert_eq!(story.snapshot(), before);
        assert_no_edits(&editor);
        assert!(story.model.heard("TOKEN = "));
        assert!(!story.model.heard("dummy-secret") && !story.model.heard("Dummy0Token9"));
    });
}
