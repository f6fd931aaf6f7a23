//! What the model finds when it looks at the code.

use crate::sample::*;
use plan_ls_tests::*;

/// The results of one turn of calls, made while planning.
#[track_caller]
pub fn results(story: &Story, editor: &Editor, calls: Turn) -> Vec<String> {
    story.model.will([calls, done()]);
    editor.run("plan.enter", ["What is there?"]).is("plan", "idle");
    story.model.last().results()
}

#[test]
fn unsaved_buffers_hide_the_disk_until_they_are_closed() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = story.open(client);
        editor.replace("src/greet.rs", "Hello", "Howdy");
        editor.set_text("src/unsaved.rs", "// Howdy again\n");

        let found = results(
            &story,
            &editor,
            read("src/greet.rs").and(grep("Howdy")).and(grep("Hello,")).and(glob("src/*.rs")),
        );
        assert_has!(found[0], "Howdy, {name}");
        assert_has!(found[1], "src/greet.rs");
        assert_has!(found[1], "src/unsaved.rs");
        assert_lacks!(found[2], "src/greet.rs");
        assert_has!(found[3], "src/unsaved.rs");

        editor.close("src/greet.rs");
        assert_has!(results(&story, &editor, read("src/greet.rs"))[0], "Hello, {name}");
    }
}

#[test]
fn typing_is_followed_in_every_position_encoding() {
    for encoding in ENCODINGS {
        let story = Story::new("//- a.rs\n// μ😀\u{c}\u{2028} one\n// two 😀 three\n");
        let editor = story.open(NEOVIM.encoding(encoding));
        assert_eq!(editor.window().encoding, encoding);

        editor.replace("a.rs", "one", "é1");
        editor.type_after("a.rs", "two 😀", "😎");
        editor.replace("a.rs", "three", "3\n// four");

        let found = results(&story, &editor, read("a.rs"));
        for line in editor.text("a.rs").lines() {
            assert_has!(found[0], line);
        }
    }
}

#[test]
fn the_calls_of_one_turn_are_each_answered_in_order() {
    let story = Story::new(PROJECT);
    let editor = story.open(HELIX);

    let found = results(
        &story,
        &editor,
        grep("visitors").and(read("src/gone.rs")).and(glob("*.md")).and(search("greeting")),
    );

    assert_eq!(found.len(), 4);
    for (result, expected) in
        found.iter().zip(["src/count.rs", "src/gone.rs", "README.md", "src/greet.rs"])
    {
        assert_has!(result, expected);
    }
    let request = story.model.last();
    let ids: Vec<_> =
        request.messages().iter().filter_map(|message| message["tool_call_id"].as_str()).collect();
    assert_eq!(ids, ["call_1_0", "call_1_1", "call_1_2", "call_1_3"]);
}

#[test]
fn the_first_request_names_the_likely_files() {
    let story = Story::new(PROJECT);
    story.model.will([done()]);

    story.open(HELIX).run("plan.enter", ["Why are visitors miscounted?"]);

    assert_has!(story.model.request(0).text(), "src/count.rs");
}

#[test]
fn ignored_files_are_not_searched() {
    let story = Story::new("//- .gitignore\nout/\n//- out/a.rs\nneedle\n//- src/b.rs\nneedle\n");

    for found in results(&story, &story.open(HELIX), grep("needle").and(glob("**/*.rs"))) {
        assert_has!(found, "src/b.rs");
        assert_lacks!(found, "out/a.rs");
    }
}

#[test]
fn an_absolute_path_inside_the_workspace_is_read() {
    let story = Story::new(PROJECT);

    let found =
        results(&story, &story.open(HELIX), read(story.path("src/count.rs").to_str().unwrap()));

    assert_has!(found[0], "pub fn visitors");
}

#[test]
fn long_results_are_cut_and_say_how_to_get_the_rest() {
    let story = Story::new("");
    story.write(
        "long.rs",
        (1..=9000).map(|line| format!("// this is line {line} of many\n")).collect::<String>(),
    );

    let found = results(
        &story,
        &story.open(HELIX),
        read("long.rs").and(grep("many")).and(read("long.rs").with("offset", 8999)),
    );

    for cut in &found[..2] {
        assert!(cut.len() < 33_000, "{} bytes", cut.len());
        assert_has!(cut, "offset");
    }
    assert_has!(found[2], "line 9000 of");
    assert_lacks!(found[2], "line 8998 of");
}

#[test]
fn several_folders_are_one_workspace() {
    for client in EDITORS {
        let story = Story::new(
            "//- a.rs\n// needle one\n//- ../second/b.rs\n// needle two\n//- ../third/c.rs\n// needle three\n",
        );
        let editor = story.open(client.folders(&[".", "../second"]));
        let second = story.path("../second/b.rs");
        let second = second.to_str().unwrap();

        let found = results(&story, &editor, grep("needle"));
        assert_has!(found[0], "needle one");
        assert_has!(found[0], "needle two");
        assert_lacks!(found[0], "needle three");

        story.model.will([edit(second, "two", "2"), done()]);
        editor.run("plan.do", json!(["Use a digit", second])).is("execute", "idle");
        assert_eq!(editor.text(second), "// needle 2\n");
    }
}

#[test]
fn folders_can_come_and_go() {
    let story = Story::new("//- a.rs\n// needle one\n//- ../second/b.rs\n// needle two\n");
    let editor = story.open(HELIX);
    let second = json!([{"uri": editor.uri("../second"), "name": "second"}]);

    for (event, seen) in [
        (json!({"added": second, "removed": []}), true),
        (json!({"added": [], "removed": second}), false),
    ] {
        editor.window().notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
        assert_eq!(results(&story, &editor, grep("needle"))[0].contains("needle two"), seen);
    }
}

#[test]
fn a_subfolder_widens_to_its_repository() {
    let story = Story::new(PROJECT);

    let found = results(&story, &story.open(HELIX.folders(&["src"])), grep("It says"));

    assert_has!(found[0], "README.md");
}

#[test]
fn a_symbol_is_found_with_its_callers_and_not_in_comments() {
    let story = Story::new(
        r#"
        //- a.rs
        // tally is called below
        fn main() {
            println!("tally");
            let all = [1].map(count::tally);
        }
        //- count.rs
        pub struct Counter;
        impl Counter {
            fn twice() -> u32 { 2 * tally(1) }
        }
        pub fn tally(
            n: u32,
        ) -> u32 {
            n
        }
        //- notes.md
        tally
        //- init.lua
        -- tally
        tally()
        "#,
    );
    let calls = call("symbols", json!({"name": "count::tally"}))
        .and(call("symbols", json!({"path": "count.rs"})));

    let found = results(&story, &story.open(HELIX), calls);

    let places = [
        "count.rs",
        "3|fn twice() -> u32 { 2 * tally(1) }  [in twice]",
        "5|pub fn tally(  [definition, to line 9]",
        "a.rs",
        "4|let all = [1].map(count::tally);  [in main]",
        "init.lua",
        "2|tally()",
    ];
    assert_eq!(found[0].lines().collect::<Vec<_>>(), places);
    assert_has!(found[1], "2-4|impl Counter\n3-3|  fn twice() -> u32");
    assert_has!(found[1], "5-9|pub fn tally(n: u32) -> u32");
}

#[test]
fn the_sources_of_dependencies_are_read_by_path() {
    let story = Story::new("//- .gitignore\nnode_modules\n.venv\n");
    story.write("Cargo.lock", "name = \"left\"\nversion = \"1.0\"\n");
    story.write("go.mod", "require example.com/left v1\n");
    story.set_env("VIRTUAL_ENV", story.home.join("env"));
    let editor = story.open(HELIX);
    for folder in [
        story.home.join(".cargo/registry/src/index/left-1.0"),
        story.home.join("go/pkg/mod/example.com/left@v1"),
        story.home.join("env/lib/site-packages/left"),
        story.path("node_modules/left"),
        story.path(".venv/lib/site-packages/left"),
    ] {
        story.write(folder.join("pad.py"), "def pad(): pass\n");
        story.write(folder.join(".env"), "pad=swordfish\n");
        let folder = folder.to_str().unwrap();
        let calls = read(&format!("{folder}/pad.py"))
            .and(grep("pad").with("path", folder))
            .and(call("symbols", json!({"name": "pad", "path": folder})));

        for found in results(&story, &editor, calls) {
            assert_has!(found, "def pad()");
        }
    }
    story.write(story.home.join(".cargo/config.toml"), "swordfish");
    assert_has!(results(&story, &editor, read("~/.cargo/config.toml"))[0], "outside");
    assert!(!story.model.heard("swordfish"));
}

#[test]
fn the_first_request_quotes_the_likeliest_part_of_a_long_file() {
    let story = Story::new("");
    let filler = "// Filler.\n".repeat(200);
    story.write("long.rs", format!("{filler}let visitors = 41; // miscounted\n{filler}"));
    story.model.will([done()]);

    story.open(HELIX).run("plan.enter", ["Why are visitors miscounted?"]);

    let opening = story.model.request(0).text();
    assert_has!(opening, "201|let visitors = 41;");
    assert!(opening.matches("Filler").count() < 50);
}

#[test]
fn a_large_tree_is_indexed_outside_itself_and_a_fresh_file_is_still_found() {
    let story = Story::new("");
    assert_has!(story.run(&["index"]).exits(0).stdout, "need no index");
    (0..1200).for_each(|it| story.write(format!("{}/{it}.rs", it % 7), format!("// hay {it}\n")));
    let before = story.snapshot();
    // Files are indexed once they are two seconds old.
    let indexed = || story.run(&["index"]).exits(0).stdout;
    let count = |said: String| said.split(' ').find_map(|word| word.parse::<usize>().ok());
    poll("the index", || count(indexed()).filter(|files| *files > 1100));
    let editor = story.open(HELIX);
    assert_has!(results(&story, &editor, grep("hay 700$|needle"))[0], "0/700.rs");
    assert_eq!(story.snapshot(), before);

    story.write("0/7.rs", "// needle");

    for found in results(&story, &editor, grep("needle").and(search("needle"))) {
        assert_has!(found, "0/7.rs");
    }
}
