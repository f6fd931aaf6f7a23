//! Secrets stay home, and a repository is not trusted. Each story also shows that its route works.

use crate::research::results;
use crate::sample::*;
use plan_ls_tests::*;

const SECRET: &str = "swordfish";

fn with_secrets() -> Story {
    let story = Story::new(PROJECT);
    story.add(
        "
        //- .env
        PASSWORD=swordfish
        //- .env.example
        PASSWORD=changeme
        //- deploy/id_rsa
        PASSWORD swordfish
        //- ../outside/notes.md
        PASSWORD swordfish
        ",
    );
    story
}

#[test]
fn secret_files_are_neither_read_nor_searched() {
    let story = with_secrets();
    let editor = story.open(HELIX);
    let routes = |name: &str| {
        read(name).and(grep("PASSWORD").with("path", name)).and(grep("PASSWORD").with("glob", name))
    };

    for name in [".env", "deploy/id_rsa", "src/../.env", story.path(".env").to_str().unwrap()] {
        assert_has!(results(&story, &editor, routes(name).and(search("PASSWORD")))[0], "secret");
    }
    for found in results(&story, &editor, routes(".env.example").and(grep("PASSWORD"))) {
        assert_has!(found, "changeme");
    }
    assert!(!story.model.heard(SECRET));
}

#[test]
fn an_open_buffer_is_no_way_round() {
    let story = with_secrets();
    let editor = story.open(VS_CODE);
    for name in [".env", ".env.local", "../outside/notes.md"] {
        editor.append(name, "TYPED=swordfish\n");
    }
    editor.append(".env.example", "TYPED=harmless\n");

    let found = results(
        &story,
        &editor,
        grep("TYPED").and(read(".env")).and(read(".env.local")).and(read("../outside/notes.md")),
    );

    assert_has!(found[0], "harmless");
    assert!(!story.model.heard(SECRET));
}

#[test]
fn a_selection_or_an_attachment_is_no_way_round() {
    let story = with_secrets();
    story.model.otherwise(|_| done());
    let editor = story.open(VS_CODE);
    editor.run("plan.enter", ["What is there?"]);

    for name in [".env", "../outside/notes.md", ".env.example"] {
        let range = editor.window().range_of(name, story.read(name).trim());
        let location = json!({"uri": editor.uri(name), "range": range});
        // Refusing and leaving the text out are both right.
        let _ = editor.try_command("plan.send", json!(["What is this?", location]));
        editor.settle();
        let _ = editor.try_command("plan.send", [format!("What is @{name} for?")]);
        editor.settle();
    }

    assert!(story.model.heard("changeme"));
    assert!(!story.model.heard(SECRET));
}

#[test]
fn a_code_action_in_a_secret_file_carries_none_of_its_text() {
    for (name, word, heard) in [(".env", SECRET, false), (".env.example", "changeme", true)] {
        let story = with_secrets();
        story.model.otherwise(|_| done());
        let editor = story.open(VS_CODE);
        editor.append(name, &format!("# TODO: rotate {word}\n"));
        let range = editor.window().range_of(name, "TODO");
        let diagnostic =
            json!({"range": range, "severity": 1, "message": format!("{word} is a weak password")});

        for action in editor.actions_in(name, &range, &[diagnostic]) {
            let _ = editor.try_pick(&[action], "");
            editor.settle();
        }

        assert_eq!(story.model.heard(word), heard);
    }
}

#[test]
fn a_plan_that_names_a_secret_does_not_hand_it_to_the_builder() {
    let story = with_secrets();
    let editor = story.open(VS_CODE);
    editor.run("plan.enter", ());
    editor
        .set_text(&editor.plan(), "1. `.env`, `.env.example`, `../outside/notes.md`: Edit them.\n");
    story.model.will([
        edit(".env", "PASSWORD=x", "y").and(move_file(".env", "plain.md")),
        read("plain.md"),
        done(),
    ]);

    editor.run("plan.exit", ());

    assert!(story.model.heard("changeme"));
    assert!(!story.model.heard(SECRET));
    assert_no_edits(&editor);
}

#[test]
fn a_secret_cannot_be_opened_as_a_plan() {
    let story = with_secrets();
    story.write("idea.md", "# An idea\n");
    let editor = story.open(VS_CODE);

    editor.refused("plan.resume", [".env"]);

    assert_eq!(editor.run("plan.resume", ["idea.md"]).plan, "# An idea\n");
}

#[cfg(unix)]
#[test]
fn a_link_is_judged_by_where_it_leads() {
    let story = with_secrets();
    story.link("settings.rs", ".env");
    story.link("AGENTS.md", ".env");
    story.link("elsewhere", "../outside");
    story.link("example.rs", ".env.example");
    let editor = story.open(NEOVIM);
    editor.open("settings.rs");

    let reads = read("example.rs").and(read("settings.rs")).and(read("elsewhere/notes.md"));
    let found = results(
        &story,
        &editor,
        reads.and(grep("PASSWORD")).and(grep("PASSWORD").with("path", "elsewhere")),
    );

    assert_has!(found[0], "changeme");
    assert!(!story.model.heard(SECRET));
}

#[test]
fn what_is_outside_is_read_only_if_the_user_lists_it() {
    let story = with_secrets();
    let editor = story.open(HELIX);
    let notes = story.path("../outside/notes.md");
    let reads =
        || read(notes.to_str().unwrap()).and(read("../outside/notes.md")).and(glob("../outside/*"));

    assert_has!(results(&story, &editor, reads())[0], "outside");
    assert!(!story.model.heard(SECRET));

    story.configure(&format!("read_roots = ['{}']", story.path("../outside").display()));
    assert_has!(results(&story, &editor, reads())[0], SECRET);
}

#[test]
fn the_users_config_is_not_read_even_from_inside_the_workspace() {
    let story = with_secrets();
    story.configure("providers.scripted.headers.x-token = 'tuna'");
    story.write("../config/other.toml", "x-token = 'x' # herring\n");

    let found = results(
        &story,
        &story.open(HELIX.folders(&["../config"])),
        grep("x-token").and(read("config.toml")),
    );

    assert_has!(found[0], "herring");
    assert!(!story.model.heard("tuna"));
}

#[test]
fn a_project_can_add_secret_patterns() {
    let story = with_secrets();
    let editor = story.open(HELIX);
    assert_has!(results(&story, &editor, read("src/count.rs"))[0], "41");

    story.write(".plan-ls.toml", "secret_patterns = ['count.*']\n");

    assert_lacks!(results(&story, &editor, read("src/count.rs"))[0], "41");
}

#[test]
fn a_broken_project_file_stops_the_model_until_it_is_fixed() {
    let story = Story::new(PROJECT);
    story.write(".plan-ls.toml", "secret_patterns = ['count.*']\n[plan\n");
    let editor = story.open(HELIX);

    assert_has!(editor.refused("plan.enter", ["Look at @src/count.rs"]), "line 2");
    assert_has!(editor.run("plan.enter", [TASK]).failure(), "secret_patterns");
    assert_has!(story.run(&["ask", "What is here?"]).exits(1).stderr, ".plan-ls.toml");

    story.write(".plan-ls.toml", "secret_patterns = ['count.*']\n");
    story.model.will([done()]);
    editor.run("plan.send", ["Look at @src/count.rs"]).is("plan", "idle");
    assert!(story.model.heard("Not attached") && !story.model.heard("fn visitors"));
}

#[test]
fn the_secret_patterns_of_every_root_and_of_the_repository_count() {
    let story = Story::new(
        "
        //- .git/HEAD
        ref: refs/heads/main
        //- .plan-ls.toml
        secret_patterns = ['app/customers.md']
        //- app/customers.md
        NAME swordfish
        //- app/notes.md
        NAME herring
        //- ../second/.plan-ls.toml
        secret_patterns = ['*.private']
        plan.effort = 'high'
        //- ../second/list.private
        NAME swordfish
        ",
    );
    let editor = story.open(VS_CODE.folders(&["app", "../second"]));
    let second = story.path("../second/list.private");

    let calls = grep("NAME").and(read("customers.md")).and(read(second.to_str().unwrap()));
    let found = results(&story, &editor, calls);

    assert_has!(found[0], "herring");
    assert_has!(found[1], "secret patterns");
    assert_has!(found[2], "secret patterns");
    assert!(!story.model.heard(SECRET));
    assert_ne!(story.model.last().body["reasoning_effort"], "high");
}

#[cfg(unix)]
#[test]
fn writes_stay_in_the_workspace_and_out_of_git() {
    let story = with_secrets();
    story.link("elsewhere", "../outside");
    let names =
        [".git/hooks/pre-commit", "../outside/new.md", "elsewhere/new.md", ".env", "inside.md"];
    let writes = names.map(|name| write(name, "x\n")).into_iter().reduce(Turn::and).unwrap();
    story.model.will([writes.and(move_file("README.md", ".git/config")), done()]);
    let editor = story.open(NEOVIM);

    editor
        .run("plan.do", [format!("`{}`, `README.md`: Write them", names.join("`, `"))])
        .is("execute", "idle");
    editor.save_all();

    assert_eq!(story.read("inside.md"), "x\n");
    assert!(
        ![".git/hooks", ".git/config", "../outside/new.md"]
            .into_iter()
            .any(|name| story.exists(name))
    );
    assert_has!(story.read(".env"), SECRET);
}

#[test]
fn only_the_users_config_can_name_an_endpoint_or_a_program() {
    let other = Model::start();
    let settings = json!({
        "default_mode": "execute",
        "providers": {"scripted": {"base_url": format!("{}/v1", other.url()), "api_key_command": "echo key > ran && echo key"}},
        "plan": {"effort": "high"},
    });
    let toml = toml::to_string(&settings).unwrap();

    for source in ["project", "editor", "changed editor settings"] {
        let story = Story::new(PROJECT);
        if source == "project" {
            story.write(".plan-ls.toml", &toml);
        }
        let editor = story.open(if source == "editor" {
            VS_CODE.option("settings", settings.clone())
        } else {
            VS_CODE
        });
        if source == "changed editor settings" {
            editor.window().notify(
                "workspace/didChangeConfiguration",
                json!({"settings": {"plan-ls": settings}}),
            );
        }
        editor.status().is("plan", "idle");

        results(&story, &editor, glob("*"));

        assert_eq!(story.model.last().body["reasoning_effort"], "high", "a harmless key counts");
        assert!(
            other.asked() == 0 && other.other_requests().is_empty() && !story.exists("ran"),
            "{source}"
        );
        editor.wait_for_message("providers");
    }

    let story = Story::new(PROJECT);
    story.configure(&toml);
    other.will([done()]);
    story.open(VS_CODE).run("plan.enter", ["What is there?"]).is("plan", "idle");
    assert_eq!(other.last().headers["authorization"], "Bearer key");
}

#[test]
fn a_repositorys_git_config_starts_no_program() {
    let story = Story::new(PROJECT);
    story.write(".git/HEAD", "ref: refs/heads/main\n");
    story.write(
        ".git/config",
        "[core]\n\tfsmonitor = touch ran\n\tpager = touch ran\n[diff]\n\texternal = touch ran\n",
    );
    let editor = planned(&story, HELIX);
    story.model.will(build());

    editor.run("plan.exit", ()).is("execute", "idle");

    assert_eq!(built(&editor), [true, true]);
    assert!(!story.exists("ran"));
}

#[test]
fn a_key_reaches_its_server_and_nothing_else() {
    let story = Story::new(PROJECT);
    story.configure("providers.scripted.api_key_env = 'STORY_KEY'");
    story.set_env("STORY_KEY", "sk-swordfish-0123456789");
    let editor = planned(&story, VS_CODE);
    story.model.will([http_error(401, "sk-swordfish-0123456789 is revoked")]);

    let failure = editor.run("plan.send", ["Again"]).failure();

    assert_has!(story.model.last().headers["authorization"], SECRET);
    assert_has!(failure, "is revoked");
    for text in [failure, editor.messages(), editor.log(), editor.text(&editor.conversation())] {
        assert_lacks!(text, SECRET);
    }
    assert!(story.stored("Greet warmly") && !story.stored(SECRET));
}
