//! Few tokens: small instructions, a stable prefix, nothing sent twice, and limits that lose nothing.

use crate::sample::*;
use plan_ls_tests::*;

/// The request's list of messages as it was on the wire, without the closing bracket.
fn message_bytes(request: &Request) -> String {
    let fields: std::collections::HashMap<String, &serde_json::value::RawValue> =
        serde_json::from_str(&request.raw).unwrap();
    fields["messages"].get().strip_suffix(']').unwrap().to_owned()
}

#[test]
fn instructions_and_tool_schemas_fit_in_8_kb() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.will(build());
    editor.run("plan.exit", ()).is("execute", "idle");

    for request in story.model.requests() {
        assert!((1000..=8192).contains(&request.fixed_bytes()), "{} bytes", request.fixed_bytes());
    }
}

#[test]
fn each_request_extends_the_last_byte_for_byte() {
    let story = Story::new(PROJECT);
    let mut editor = planned(&story, VS_CODE);
    editor.replace(&editor.plan(), "Welcome", "Ahoy");
    editor.replace("src/greet.rs", "Hello", "Hi");
    story.model.will([
        ask("Sure?", &["Yes"]),
        read("src/greet.rs").and(call("teleport", json!({}))),
        write_plan(PLAN),
        done(),
    ]);
    editor.run("plan.send", ["Think again"]).is("plan", "asking");
    editor.run("plan.send", ["Yes"]).is("plan", "idle");
    editor.restart();
    story.model.will([say("Yes.")]);
    editor.run("plan.send", ["Is that all?"]).is("plan", "idle");

    let requests = story.model.requests();
    assert_eq!(requests.len(), 8);
    for pair in requests.windows(2) {
        assert!(
            message_bytes(&pair[1]).starts_with(&message_bytes(&pair[0])),
            "{}\n{}",
            pair[0].raw,
            pair[1].raw
        );
        assert_eq!(pair[0].body["tools"].to_string(), pair[1].body["tools"].to_string());
    }
}

#[test]
fn a_file_is_sent_again_only_if_it_changed() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let copies = || {
        story.model.will([read("src/greet.rs"), done()]);
        editor.run("plan.send", ["Is it so?"]).is("plan", "idle");
        story.model.last().text().matches("The words that open every run.").count()
    };

    let before = story.model.last().text().matches("The words that open every run.").count();
    assert_eq!(copies(), before);
    editor.replace("src/greet.rs", "Hello", "Hi");
    assert_eq!(copies(), before + 1);
}

#[test]
fn the_build_starts_with_its_files_as_they_are_now() {
    let story = Story::new(PROJECT);
    let editor = planned_as(
        &story,
        VS_CODE,
        &PLAN.replace(SECOND_STEP, "2. `src/count.rs`: Count one more (1 line).\n"),
    );
    editor.replace("src/greet.rs", "every run", "each day");
    story.model.will([done()]);

    editor.run("plan.exit", ());

    let opening = story.model.last().text();
    assert_eq!(opening.matches("The words that open each day.").count(), 1);
    assert_lacks!(opening, "every run");
    assert_has!(opening, "pub fn visitors() -> usize");
}

#[test]
fn compaction_keeps_the_plan_word_for_word_and_every_decision() {
    let overflow = vec![
        read("src/count.rs"),
        http_error(400, "This model's maximum context length is 20000 tokens."),
    ];
    let nearly_full = vec![read("src/count.rs").usage(19_500, 10, 0)];
    for turns in [overflow, nearly_full] {
        let story = Story::new(PROJECT);
        story.configure("providers.scripted.context_tokens = 20000");
        let editor = planned(&story, VS_CODE);
        story.model.will([ask("Which spelling?", &["British", "American"]), say("Yes.")]);
        editor.run("plan.send", ["Never add a setting"]).is("plan", "asking");
        editor.run("plan.send", ["Canadian"]).is("plan", "idle");
        editor.append(&editor.plan(), "Typed by hand.\n");
        story.model.will(turns.into_iter().chain([say("41.")]));

        editor.run("plan.send", ["How many visitors?"]).is("plan", "idle");

        let request = story.model.last();
        assert!(
            request.messages().iter().all(|message| message["role"] != "assistant"),
            "a new conversation"
        );
        for kept in [
            &editor.plan_text(),
            TASK,
            "Never add a setting",
            "Which spelling?",
            "Canadian",
            "How many visitors?",
        ] {
            assert_has!(request.text(), kept);
        }
        editor.wait_for_text(&editor.conversation(), "context");
    }
}

#[test]
fn compaction_during_a_build_keeps_the_approved_plan_and_the_staged_work() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.will([
        first_step(),
        http_error(400, "This model's maximum context length is 20000 tokens."),
        second_step(),
        done(),
    ]);

    editor.run("plan.exit", ()).is("execute", "idle");

    assert_has!(story.model.last().text(), PLAN);
    assert_has!(story.model.last().text(), "Welcome, {name}");
    assert_eq!(built(&editor), [true, true]);
}

#[test]
fn status_and_the_trail_count_tokens() {
    let story = Story::new(PROJECT);
    story.model.will([read("README.md").usage(300, 20, 0), done().usage(410, 7, 256)]);
    let editor = story.open(VS_CODE);

    let status = editor.run("plan.enter", ["What is this?"]);

    assert_eq!(status.tokens, json!({"input": 710, "output": 27, "cached": 256}));
    assert_has!(editor.wait_for_text(&editor.conversation(), "710"), "256");
}

#[test]
fn a_budget_stops_a_runaway_and_sending_goes_on() {
    for budget in ["budget.turns = 2", "budget.tokens = 1500"] {
        let story = Story::new(PROJECT);
        story.configure(budget);
        story.model.will([
            read("README.md").usage(1000, 10, 0),
            read("src/count.rs").usage(1000, 10, 0),
            say("41."),
        ]);
        let editor = story.open(HELIX);

        assert_has!(editor.run("plan.enter", ["How many visitors?"]).failure(), "budget");
        assert_eq!(story.model.asked(), 2);

        editor.run("plan.send", ()).is("plan", "idle");
        assert_has!(story.model.last().text(), "pub fn visitors() -> usize {");
    }
}

#[test]
fn what_a_search_found_is_no_guess_and_reaches_the_builder() {
    let filler = "// A line that has nothing to do with it.\n".repeat(2000);
    for search in [grep("salute"), call("symbols", json!({"name": "salute"}))] {
        let story = Story::new(PROJECT);
        story.write("src/long.rs", format!("{filler}fn main() {{ salute(); }}\n"));
        let plan = PLAN.replace(SECOND_STEP, "2. `src/long.rs`: Rename the call (1 line).\n");
        story.model.will([search, write_plan(&plan), done(), done()]);
        let editor = story.open(VS_CODE);

        editor.run("plan.enter", ["Be warmer"]).is("plan", "idle");
        assert_has!(story.model.results()[1], "never read src/greet.rs");
        assert_lacks!(story.model.results()[1], "src/long.rs");

        editor.run("plan.exit", ());
        assert_has!(story.model.last().text(), "\n2001|fn main() { salute(); }");
        assert_lacks!(story.model.last().text(), "nothing to do with it");
    }
}

#[test]
fn a_branch_review_starts_with_no_ranked_files() {
    for (task, ranked) in [("Review this branch against main", false), ("Review main", true)] {
        let story = Story::new(PROJECT);
        story.model.will([say("It is fine.")]);

        story.open(HELIX).run("plan.enter", [task]).is("plan", "idle");

        assert_eq!(story.model.last().text().contains("src/main.rs"), ranked, "{task}");
    }
}
