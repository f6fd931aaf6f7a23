//! What is reported, and above all what is not.

use plan::{Finding, Reading, lint, parse};

use crate::Workspace;

const WORKSPACE: Workspace = Workspace {
    files: &["src/main.rs", "src/args.rs", "README.md"],
    symbols: &["parse_args"],
    read: None,
};

fn with_steps(steps: &str) -> String {
    format!("# T\n\n## Steps\n\n{steps}\n\n## Risks\n\nNone.\n\n## Verification\n\n`cargo test`\n")
}

fn findings(text: &str) -> Vec<Finding> {
    lint(&parse(text), &WORKSPACE, &[])
}

fn codes(text: &str) -> Vec<&'static str> {
    findings(text).iter().map(|finding| finding.code).collect()
}

/// Applies the first fix of the first finding.
fn fixed(text: &str) -> String {
    text::apply(text, &findings(text)[0].fixes[0].edits)
}

#[test]
fn an_empty_plan_has_no_findings() {
    for text in
        ["", "\n", "# Add a flag\n", "# T\n\n>> a note\n", "# T\n\n## Questions\n\n- [ ] Yes\n"]
    {
        assert_eq!(codes(text), [""; 0], "{text}");
    }
}

#[test]
fn each_fault_of_a_step_is_found() {
    for (step, code) in [
        ("Change `src/mian.rs`", "missing-file"),
        ("Speed up parsing in src/gone.rs", "missing-file"),
        ("Add a flag to `src/gone.rs`", "missing-file"),
        ("Add a flag in `src/arg.rs`", "missing-file"),
        ("Delete `gone.rs`, that is `src/gone.rs`", "missing-file"),
        ("Add a flag to `parse_args` in `src/gone.rs`", "missing-file"),
        ("Create `src/args.rs`", "file-exists"),
        ("`src/args.rs` (new)", "file-exists"),
        ("Change `read_args` in `src/args.rs`", "unknown-symbol"),
        ("In `src/args.rs`, add a flag to `Args::read()`", "unknown-symbol"),
        ("Call `args::frob` from `src/main.rs`", "unknown-symbol"),
        ("Update the docs", "step-without-file"),
        ("Sort out the rest", "step-without-file"),
    ] {
        assert_eq!(codes(&with_steps(&format!("1. {step}"))), [code], "{step}");
    }
}

#[test]
fn sound_steps_raise_no_alarm() {
    for steps in [
        "1. Change `parse_args` in `args.rs` and update the README",
        "1. Create `src/log.rs`\n2. Extend `log.rs`",
        "1. Create `src/log/`\n2. Change `src/log/mod.rs`",
        "1. Rename `src/args.rs` to `src/cli.rs`\n2. Edit `src/cli.rs`",
        "1. Delete `src/args.rs`\n2. Create `src/args.rs` afresh",
        "1. Add tests in `tests/cli.rs`",
        "1. Edit `src/main.rs` so that it writes `out/report.json`",
        "1. Edit `src/**/*.rs` and `~/.config/tool.toml`",
        "1. Add `log_line` to `src/main.rs`\n2. Call `log_line` in `src/args.rs`",
        "1. In `src/args.rs`, rename `parse_args` to `read_args`",
        "1. In `src/args.rs`, change `parse_args` to return `ArgError`, using `OnceLock`",
        "1. In `src/main.rs`, call `std::mem::take`",
        "1. In `src/main.rs`, call `log_line`:\n   ```\n   fn log_line() {}\n   ```",
        "1. Run the tests\n2. Final verification\n3. Commit\n4. ",
        "1. [x] Create `src/args.rs`",
    ] {
        assert_eq!(codes(&with_steps(steps)), [""; 0], "{steps}");
    }
}

#[test]
fn built_steps_are_not_checked_against_what_they_changed() {
    let plan = parse(&with_steps("1. Create `src/args.rs`\n2. Delete `src/gone.rs`"));
    assert_eq!(lint(&plan, &WORKSPACE, &[1]).len(), 1);
    assert!(lint(&plan, &WORKSPACE, &[1, 2]).is_empty());
}

#[test]
fn fixes_mend_what_they_report() {
    assert_eq!(
        fixed(&with_steps("1. Change `src/mian.rs:3`")),
        with_steps("1. Change `src/main.rs:3`")
    );
    assert_eq!(
        fixed(&with_steps("1. Create `src/args.rs`")),
        with_steps("1. Change `src/args.rs`")
    );
    let bare = "# T\r\n\r\n### Steps\r\n1. Edit src/main.rs";
    assert_eq!(codes(bare), ["missing-risks", "missing-verification"]);
    let whole = fixed(&fixed(bare));
    assert_eq!(
        whole,
        format!("{bare}\r\n\r\n### Risks\r\n\r\n- \r\n\r\n### Verification\r\n\r\n- \r\n")
    );
    assert_eq!(codes(&whole), [""; 0]);
}

#[test]
fn a_plan_may_verify_within_its_steps() {
    assert_eq!(
        codes("## Task 1: Flag\n\nEdit src/main.rs.\n\nExpected: the tests pass\n"),
        ["missing-risks"]
    );
}

#[test]
fn a_risk_needs_a_mitigation() {
    let check = |risks: &str| codes(&format!("## Risks\n\n{risks}\n"));
    for risk in
        ["- Scripts may break.", "- Risk: scripts\n  may break", "- **Scripts**: nobody tests them"]
    {
        assert_eq!(check(risk), ["risk-without-mitigation"], "{risk}");
    }
    for risk in [
        "- None.",
        "- It may break; keep an alias",
        "- It may break\n  - Keep an alias",
        "- It may break\n- Mitigation: an alias",
    ] {
        assert_eq!(check(risk), [""; 0], "{risk}");
    }
}

#[test]
fn research_must_have_read_a_planned_file_as_it_is() {
    let plan = parse(&with_steps("1. Edit `src/main.rs`, `args.rs`, `README.md` and `src/`"));
    let read = Some(&[("src/main.rs", Reading::Current), ("src/args.rs", Reading::Changed)][..]);
    let found = lint(&plan, &Workspace { read, ..WORKSPACE }, &[]);
    assert_eq!(
        found.iter().map(|finding| finding.code).collect::<Vec<_>>(),
        ["changed-file", "unread-file"]
    );
}

#[test]
fn only_an_exec_plan_may_be_long_and_it_has_all_its_sections() {
    let words = "word ".repeat(801);
    assert_eq!(codes(&words), ["too-long"]);
    assert_eq!(codes(&format!("```\n{words}\n```")), [""; 0]);

    let mut text = format!(
        "# T\n\n## Purpose\n\n{words}\n\n## Progress\n\n- [ ] Start\n\n## Plan of Work\n\nSlowly.\n"
    );
    assert_eq!(codes(&text), ["missing-section"; 5]);
    for _ in 0..5 {
        text = fixed(&text);
    }
    assert_eq!(codes(&text), [""; 0]);
    assert_eq!(codes(&text.replace("- [ ] ", "")), ["progress-without-checkboxes"]);
}
