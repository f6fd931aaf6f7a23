//! Edits that the server makes to a plan: notes, steps, questions and progress.

use plan::*;

#[test]
fn only_the_listed_notes_are_cleared() {
    assert_eq!(without_notes("a\r>> sent\rb", &["sent".into()]), "a\rb");
    let text = "a\r\n\r\n>> sent\r\n\r\nb\r\n>> new\r\n```\r\n>> sent\r\n```";
    assert_eq!(
        without_notes(text, &["sent".into()]),
        "a\r\n\r\nb\r\n>> new\r\n```\r\n>> sent\r\n```"
    );
}

#[test]
fn steps_are_selected_by_number_range_or_phase() {
    let plan = parse("## Steps\n### Phase 1: core\n1. a\n2. b\n### Phase 2: rest\n3. c\n4. d\n");
    for (spec, steps) in [
        ("2", &[2][..]),
        ("1-3", &[1, 2, 3]),
        ("4, 1", &[1, 4]),
        ("Phase 2", &[3, 4]),
        ("steps 3-", &[3, 4]),
    ] {
        assert_eq!(select_steps(&plan, spec).unwrap(), steps);
    }
    assert_eq!(
        select_steps(&plan, "9").unwrap_err(),
        "The plan has no step 9. Its steps run from 1 to 4."
    );
    for spec in ["", "3-1", "x", "phase 7", "1-99999999999999999999"] {
        assert!(select_steps(&plan, spec).is_err(), "{spec}");
    }
}

#[test]
fn dropping_a_step_renumbers_the_rest() {
    let drop = |text: &str, number| text::apply(text, &drop_step(text, &parse(text), number));
    assert_eq!(drop("1. a\n2. b\n   more\n3. c\n", 2), "1. a\n2. c\n");
    assert_eq!(drop("# T\n\n## Task 1: a\n\nx\n\n## Task 2: b\n", 1), "# T\n\n## Task 1: b\n");
    assert_eq!(drop("1. a\n1. b\n", 1), "1. b\n");
}

#[test]
fn questions_are_answered_by_ticking_or_typing() {
    let ask = |question: &str| Question {
        question: question.into(),
        options: vec!["Yes".into(), "No".into()],
    };
    let questions = [ask("Short\nflag?"), ask("Colour?"), ask("Docs?")];
    let plan = "# T\n\n1. Edit a.rs\n";
    let asked = with_questions(plan, &questions);
    assert_eq!(answers(&asked, &questions), [None, None, None]);
    assert_eq!(without_questions(&asked, &questions), plan);
    assert_eq!(parse(&asked).steps.len(), 1);

    let answered = asked.replacen("[ ] No", "[X] No", 1).replacen("Other: ", "Other: later", 1)
        + "only the README\n>> hurry\n";
    assert_eq!(
        answers(&answered, &questions),
        [Some("No; later".into()), None, Some("only the README".into())]
    );
    assert_eq!(
        without_questions(&answered, &questions),
        format!("{plan}\nonly the README\n>> hurry\n")
    );
}

#[test]
fn building_keeps_an_exec_plan_up_to_date() {
    let text = "# T\n\n## Progress\n\n- [ ] Step 1: flag\n\n## Surprises & Discoveries\n\nNone yet.\n\n## Decision Log\n\n## Concrete Steps\n\n1. `a.rs`: Edit a.rs\n2. `b.rs`: Edit b.rs\n3. Edit c.rs\n";
    let report = |step, outcome, note: &str| StepReport { step, outcome, note: note.into() };
    let reports = [
        report(1, Outcome::Done, ""),
        report(2, Outcome::Adapted, "it had\n# moved"),
        report(3, Outcome::NotDone, ""),
    ];
    let recorded = record_progress(text, &reports, "noon");
    assert!(
        recorded.contains(
            "- [x] (noon) Step 1: flag\n- [x] (noon) Step 2: Edit b.rs\n- [ ] Step 3: Edit c.rs\n"
        ),
        "{recorded}"
    );
    assert!(recorded.contains("Discoveries\n\n- (noon) Step 2 met"), "{recorded}");
    assert!(
        recorded.contains("Log\n\n- (noon) Adapted step 2: it had # moved\n\n## Concrete"),
        "{recorded}"
    );
    assert_eq!(
        parse(&recorded).steps.iter().map(|step| step.done).collect::<Vec<_>>(),
        [true, true, false]
    );
    assert_eq!(record_progress("1. Edit a.rs\n", &reports, "noon"), "1. Edit a.rs\n");
}

#[test]
fn a_slug_is_a_safe_file_name() {
    for (task, name) in [
        ("Add a --verbose flag!", "add-verbose-flag"),
        ("../..", "plan"),
        ("NUL", "nul-plan"),
        ("Größe ändern", "größe-ändern"),
    ] {
        assert_eq!(slug(task), name);
    }
    assert!(slug(&"語".repeat(500)).len() <= 48);
}

#[test]
fn only_vague_or_wide_requests_are_worth_planning() {
    for request in [
        "make it better",
        "rename it in a.rs, b.rs and c.rs",
        "add a column to the schema",
        "add OAuth",
    ] {
        assert!(reason_to_plan(request).is_some(), "{request}");
    }
    for request in [
        "rename `x` to `y`",
        "fix the typo in the auth message",
        "refactor `load` in a.rs",
        "add the author to auth.rs",
    ] {
        assert_eq!(reason_to_plan(request), None, "{request}");
    }
}
