//! Tokens inside ordinary files reach no model, and their masks reach no file.

use crate::research::results;
use crate::sample::*;
use plan_ls_tests::*;

/// The part of the dummy token that must stay home.
const BODY: &str = "Swordfish0Swordfish1Swordfish2Swordf";

/// Put together here, so that no scanner takes this file for a leak.
pub fn token() -> String {
    format!("{}_{BODY}", "ghp")
}

fn source() -> String {
    format!(
        "TOKEN = \"{}\"  # TODO: rotate\nRETRIES = 3\n\ndef connect():\n    return TOKEN\n",
        token()
    )
}

fn with_token() -> Story {
    let story = Story::new("");
    story.write("client.py", source());
    story
}

fn mask(story: &Story, editor: &Editor) -> String {
    results(story, editor, read("client.py"))[0].split('"').nth(1).unwrap().to_owned()
}

#[test]
fn a_token_is_masked_on_every_route() {
    let story = with_token();
    let editor = story.open(VS_CODE);
    editor.set_text("unsaved.py", &source());
    let calls = read("client.py")
        .and(read("unsaved.py"))
        .and(grep("^TOKEN = \".*\" "))
        .and(grep("TOKEN").with("path", "client.py"))
        .and(search("token retries"))
        .and(call("symbols", json!({"path": "client.py"})))
        .and(call("symbols", json!({"name": "TOKEN"})));

    for found in results(&story, &editor, calls) {
        assert_has!(found, "TOKEN = \"MASKED_TOKEN_");
    }
    story.model.otherwise(|_| done());
    let location = json!({"uri": editor.uri("client.py"), "range": editor.window().range_of("client.py", "TODO")});
    for arguments in [json!(["What is this?", location]), json!(["What is @client.py for?"])] {
        editor.run("plan.enter", arguments);
        assert_has!(story.model.last().text(), "1|TOKEN = \"MASKED_TOKEN_");
    }
    editor.replace("client.py", "rotate", &format!("rotate {}", token()));
    editor.pick(&editor.actions("client.py", "TODO"), "Plan this TODO");
    assert_has!(story.model.last().text(), "comment: TODO: rotate MASKED_TOKEN_");
    assert!(!story.model.heard("Swordfish"));
}

#[test]
fn a_search_cannot_tell_a_right_guess_from_a_wrong_one() {
    let story = with_token();
    let editor = story.open(HELIX);
    let guess = |start: &str| {
        let calls = grep(&format!("ghp_{start}"))
            .and(grep(&format!("ghp_{start}|MASKED")))
            .and(grep(&format!("ghp_{start}|\".\"")))
            .and(grep(&format!("ghp_{start}")).with("path", "client.py"))
            .and(search(&format!("{start}0")))
            .and(call("symbols", json!({"name": format!("ghp_{start}{}", &BODY[9..])})));
        results(&story, &editor, calls)
    };

    let right = guess("Swordfish");

    assert_eq!(right, guess("Starlfish"));
    assert_has!(right[2], "client.py");
}

#[test]
fn edits_beside_and_across_a_mask_keep_the_token() {
    let story = with_token();
    let editor = story.open(VS_CODE);
    let mask = mask(&story, &editor);
    let rewritten = format!("KEY = '{mask}'\nRETRIES = 5\n");
    story.model.will([
        edit("client.py", "TOKEN = \"\"  # TODO: rotate\nRETRIES = 3", "x"),
        edit(
            "client.py",
            &format!("\"{mask}\"  # TODO: rotate\nRETRIES = 3"),
            &format!("'{mask}'\nRETRIES = 4"),
        ),
        edit("client.py", "TOKEN", "SECRET").with("replace_all", true),
        done(),
        write("client.py", &rewritten),
        done(),
    ]);

    editor.run("plan.do", ["`client.py`: Retry more"]).is("execute", "idle");
    assert_has!(editor.text("client.py"), &format!("SECRET = '{}'\nRETRIES = 4\n", token()));
    assert_has!(story.model.results().concat(), &format!("\"{mask}\"  # TODO"));

    editor.run("plan.send", ["`client.py`: Write it again"]).is("execute", "idle");
    assert_eq!(editor.text("client.py"), rewritten.replace(&mask, &token()));
    assert!(!story.model.heard("Swordfish"));
}

#[test]
fn a_mask_that_cannot_be_restored_is_refused() {
    let story = with_token();
    let editor = story.open(VS_CODE);
    let mask = mask(&story, &editor);
    let calls = write("copy.py", &format!("TOKEN = '{mask}'\n"))
        .and(edit("client.py", "3", "MASKED_TOKEN_00000000"))
        .and(edit("client.py", &mask, &format!("{mask}x")))
        .and(write("client.py", &format!("KEY = '{}'\n", mask.replace("TOKEN", "KEY"))));
    story.model.will([calls, done()]);

    editor.run("plan.do", ["`client.py`, `copy.py`: Change them"]);

    for refusal in story.model.last().results() {
        assert_has!(refusal, "secret");
    }
    assert_no_edits(&editor);
}

#[test]
fn a_small_model_sees_the_mask_and_its_rewrite_keeps_the_token() {
    let story = with_token();
    let editor = story.open(VS_CODE);
    let seen = source().replace(&token(), &mask(&story, &editor));
    story.configure("plan.strategy = 'guided'\nbuild.strategy = 'guided'");
    story.model.will([say(&format!("```python\n{}```", seen.replace("S = 3", "S = 4")))]);

    editor.run("plan.do", ["`client.py`: Set RETRIES to 4"]).is("execute", "idle");

    assert_has!(story.model.last().text(), &seen);
    assert_eq!(editor.text("client.py"), source().replace("S = 3", "S = 4"));
    assert!(!story.model.heard("Swordfish"));
}
