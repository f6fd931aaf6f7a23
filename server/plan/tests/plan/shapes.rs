//! Any Markdown is a plan.

use plan::{Intent, Target, parse};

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
        "# T\n\n## Steps\n\n1. Edit `a.rs`\n2. Edit `b.rs`\n\n## Risks\n\n- `c.rs` is big\n",
        "\u{feff}# T\r\n\r\n#### STEPS:\r\n* Edit a.rs\r\n* Edit b.rs\r\n",
        "---\ntitle: T\nsee: c.rs\n---\n## Breakdown\n1) Edit a.rs\n1) Edit b.rs\n",
        "T\n=\n\nFiles to change\n---\n- `a.rs`: the flag\n- `b.rs`: its help\n",
        "**Steps**\n1. Edit a.rs\n2. Edit b.rs\n\n**Risks**\n- c.rs is big\n",
        "Steps:\n- Edit a.rs\n- Edit b.rs\nRisks: c.rs is big\n",
        "## Steps\n\n| # | File | What |\n|-|-|-|\n| 1 | `a.rs` | flag |\n| 2 | b.rs | help |\n",
        "# T\n### Task 1: Flag\n**Files:**\n- Modify: `a.rs`\n\n- [ ] **Step 1: Test**\n### Task 2: Help\nIn b.rs.\n",
        "## Milestone A\nEdit a.rs\n## Milestone B\nEdit b.rs\n",
        "Step 1: edit a.rs\nStep 2: edit b.rs\n",
        "## Steps\n### 1. Flag\nIn `a.rs`:\n1. this\n2. that\n### 2. Help\nIn `b.rs`\n",
        "## Phase 1\n1. Edit a.rs\n## Phase 2\n1. Edit b.rs\n",
        "1. Edit a.rs\n\n```md\n## Steps\n1. Edit c.rs\n```\n\n2. Edit b.rs",
        "- [ ] a.rs needs a flag\n- [ ] b.rs needs help\n",
        "##\u{a0}Steps\r1.\u{a0}Edit a.rs\r>> and c.rs?\r2. Edit b.rs\r",
        "- add a flag to a.rs\n- fix b.rs\n",
        "```markdown\n# T\n## Steps\n1. Edit a.rs\n2. Edit b.rs\n```\n",
        "## Steps\n1. Edit a.rs\n>> and c.rs?\n2. Edit b.rs\n",
    ] {
        assert_eq!(steps(text), ["1 a.rs", "2 b.rs"], "{text}");
    }
}

#[test]
fn a_step_keeps_the_number_that_the_user_sees() {
    assert_eq!(steps("1. Edit a.rs\n3. Edit b.rs\n"), ["1 a.rs", "3 b.rs"]);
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
    assert_eq!(parse(prose).files(), [""; 0]);
}

#[test]
fn each_mention_has_its_intent() {
    use Intent::*;
    for (step, intents) in [
        ("Create `a.rs` and `b.rs`, then delete `c.rs`", &[Create, Create, Delete][..]),
        ("Remove the flag from `a.rs`", &[Change]),
        ("Rename `a.rs` to `b.rs`", &[Move, Create]),
        ("`git mv a.rs b.rs`", &[Move, Create]),
        ("`a.rs` (new): like `b.rs`", &[Create, Read]),
        ("Read `a.rs`, then read the variable in `b.rs`", &[Read, Change]),
        ("Delete:\n   - a.rs\n   - b.rs", &[Delete, Delete]),
    ] {
        let found: Vec<_> =
            parse(&format!("1. {step}")).mentions.iter().map(|found| found.intent).collect();
        assert_eq!(found, intents, "{step}");
    }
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
