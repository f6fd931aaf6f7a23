//! Any Markdown is a plan.

use plan::{Target, parse};

fn steps(text: &str) -> Vec<String> {
    parse(text)
        .steps
        .iter()
        .map(|step| format!("{} {}", step.number, step.files.join(",")))
        .collect()
}

#[test]
fn steps_are_found_in_every_shape() {
    for text in [
        "# T\n\n## Steps\n\n1. A\n2. B\n\n## Risks\n\n- C\n",
        "\u{feff}# T\r\n\r\n#### STEPS:\r\n* A\r\n* B\r\n",
        "---\ntitle: T\nsee: c.rs\n---\n## Breakdown\n1) A\n1) B\n",
        "T\n=\n\nFiles to change\n---\n- A\n- B\n",
        "**Steps**\n1. A\n2. B\n\n**Risks**\n- C\n",
        "Steps:\n- A\n- B\nRisks: C\n",
        "## Steps\n\n| # | What |\n|-|-|\n| 1 | A |\n| 2 | B |\n",
        "# T\n### Task 1: A\n**Files:**\n- C\n\n- [ ] **Step 1: Test**\n### Task 2: Help\nB\n",
        "## Milestone A:\nA\n## Milestone B:\nB\n",
        "Step 1: A\nStep 2: B\n",
        "**Step 1:** A\n\n**Step 2**: B\n",
        "## Steps\n### 1. Flag\nA\n1. this\n2. that\n### 2. B\n",
        "## Steps\nA\n\nB\n",
        "## Phase 1\n1. A\n## Phase 2\n1. B\n",
        "1. A\n\n```md\n## Steps\n1. C\n```\n\n2. B",
        "- [ ] A\n- [ ] B\n",
        "##\u{a0}Steps\r1.\u{a0}A\r>> C\r2. B\r",
        "- A\n- B\n",
        "```markdown\n# T\n## Steps\n1. A\n2. B\n```\n",
        "## Ziele\n1. Ruhe\n## Schritte\n1. A\n## Danach\n2. B\n## Risiken\n1. C\n",
        "## Steps\n1. A\n2. B\n## Out of scope\n3. C\n",
    ] {
        // Each capital that ends a line or a cell is a step that states its file.
        let text = [("A", "a"), ("B", "b"), ("C", "c")].iter().fold(
            text.to_owned(),
            |text, (mark, name)| {
                let ends = ["\n", "\r", " |"].iter().fold(text + "\n", |text, end| {
                    text.replace(&format!("{mark}{end}"), &format!("`{name}.rs`: edit it{end}"))
                });
                ends.trim_end_matches('\n').to_owned() + "\n"
            },
        );
        assert_eq!(steps(&text), ["1 a.rs", "2 b.rs"], "{text}");
    }
}

#[test]
fn bullets_under_two_unknown_headings_state_nothing() {
    assert_eq!(steps("## Stand\n- `a.rs`: liest\n## Schritte\n- `b.rs`: ändern\n"), [""; 0]);
}

#[test]
fn a_step_keeps_the_number_that_the_user_sees_and_is_titled_by_its_words() {
    let text = "1. `a.rs`: edit it. Then rest.\n3. `b.rs`:\n";
    assert_eq!(steps(text), ["1 a.rs", "3 b.rs"]);
    let titles: Vec<_> = parse(text).steps.into_iter().map(|step| step.title).collect();
    assert_eq!(titles, ["edit it", "b.rs"]);
}

#[test]
fn a_fingerprint_ignores_number_tick_and_wrapping() {
    let print = |text| parse(text).steps[0].fingerprint;
    assert_eq!(print("1. [ ] Edit a.rs now"), print("7. [x] Edit a.rs\n   now"));
    assert_ne!(print("1. Edit a.rs"), print("1. Edit b.rs"));
    assert!(parse("1. [x] Edit a.rs").steps[0].done);
}

#[test]
fn paths_are_read_however_they_are_written() {
    for (written, name, line) in [
        ("src/a.rs.", "src/a.rs", None),
        ("`src/a.rs:12-20`", "src/a.rs", Some(12)),
        ("(src/a.rs:7)", "src/a.rs", Some(7)),
        ("**src/a.rs**", "src/a.rs", None),
        ("[the parser](src/a.rs#L3)", "src/a.rs", Some(3)),
        ("`a b/[id].ts`", "a b/[id].ts", None),
        ("`app/(shop)/page.tsx`", "app/(shop)/page.tsx", None),
        ("Makefile,", "Makefile", None),
        (".gitignore", ".gitignore", None),
        ("pkg/__init__.py", "pkg/__init__.py", None),
        ("__init__.py", "__init__.py", None),
        ("src/**/*.rs", "src/**/*.rs", None),
        ("`.\\src\\é.rs`", "src/é.rs", None),
        ("docs/C#/a.cs:3", "docs/C#/a.cs", Some(3)),
        ("修改src/a.rs文件", "src/a.rs", None),
        ("@docs/a.md", "docs/a.md", None),
        ("`tests/a.py::test_b`", "tests/a.py", None),
    ] {
        let plan = parse(&format!("1. Edit {written} today"));
        let found: Vec<_> =
            plan.mentions.iter().map(|found| (&*found.name, found.line, found.target)).collect();
        assert_eq!(found, [(name, line, Target::Path)], "{written}");
    }
    let prose =
        "1. Use Node.js and/or v1.2, e.g. https://example.com/a.rs, `python a.py` or `self.lock`";
    assert_eq!(parse(prose).mentioned_files(), [""; 0]);
}

#[test]
fn notes_know_their_place_and_are_not_found_in_code() {
    let plan = parse(
        "# T\n>> shorter\n## Steps\n1. Add the flag\n\n  >> why?\n```sh\n>> log\n```\n## Risks\n>>more\n",
    );
    let notes: Vec<_> =
        plan.notes.iter().map(|note| format!("{}: {}", note.place, note.text)).collect();
    assert_eq!(
        notes,
        [
            "the plan as a whole: shorter",
            "step 1 (\"Add the flag\"): why?",
            "the section \"Risks\": more"
        ]
    );
}

#[test]
fn a_plan_has_a_title_and_a_snippet() {
    let plan = parse("# Add `--quiet`\n\n## Current state\n\nIt is **loud**\nin `a.rs`.\n\nMore.");
    assert_eq!(plan.title.as_deref(), Some("Add --quiet"));
    assert_eq!(plan.snippet(), "It is loud in a.rs.");
}
