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
        ("`src/mian.rs`: change it", "missing-file"),
        ("`args.rs`: add a flag", "missing-file"),
        ("`src/args.rs:40`: add a flag", "missing-file"),
        ("`src/gone.rs` → `src/new.rs`: move it", "missing-file"),
        ("`src/`, ~~`src/mian.rs`~~: tidy", "missing-file"),
        ("`src/args.rs` → `src/main.rs`: move it", "file-exists"),
        ("`src/{a,b.rs`: tidy", "bad-glob"),
        ("`src/args.rs`: change `read_args`", "unknown-symbol"),
        ("`src/main.rs`: call `args::frob`", "unknown-symbol"),
        ("`src/main.rs`: tidy\n2. Sort out the rest", "step-without-file"),
        ("`src/main.rs`: tidy\n2. Move `a.rs` to `b.rs`, unchanged", "step-without-file"),
    ] {
        assert_eq!(codes(&with_steps(&format!("1. {step}"))), [code], "{step}");
    }
}

#[test]
fn sound_steps_raise_no_alarm() {
    for steps in [
        "1. `src/log.rs`, `src/a.rs`: create them\n2. `src/log.rs`: extend it",
        "1. `src/args.rs` → `src/arg.rs`: rename it\n2. `src/arg.rs`: edit it",
        "1. `src/main.rs`: delete it\n2. `src/args.rs` → `src/main.rs`: move it",
        "1. `src/main.rs`: write `out/report.json`, as `src/gone.rs` did",
        "1. `src/**/*.rs`, `~/.config/tool.toml`: edit them",
        "1. `src/main.rs`: add `log_line`\n2. `src/args.rs`: call `log_line`",
        "1. `src/args.rs`: rename `parse_args` to `read_args`",
        "1. `src/main.rs`: call `std::mem::take`",
        "1. `src/main.rs`: call `log_line`:\n   ```\n   fn log_line() {}\n   ```",
        "1. [x] `src/mian.rs`: edit it\n2. [x] Commit",
    ] {
        assert_eq!(codes(&with_steps(steps)), [""; 0], "{steps}");
    }
}

#[test]
fn built_steps_are_not_checked_against_what_they_changed() {
    let plan = parse(&with_steps("1. `a.rs` → `b.rs`: move it\n2. `src/mian.rs`: delete it"));
    assert_eq!(lint(&plan, &WORKSPACE, &[1]).len(), 1);
    assert!(lint(&plan, &WORKSPACE, &[1, 2]).is_empty());
}

#[test]
fn fixes_end_what_they_report() {
    for written in ["src/mian.rs", "main.rs", "src/main.rs:3"] {
        let plan = |path: &str| with_steps(&format!("1. `{path}`: change it"));
        assert_eq!(fixed(&plan(written)), plan("src/main.rs"));
    }
    let bare = "# T\r\n\r\n### Steps\r\n1. `src/main.rs`: edit it";
    assert_eq!(codes(bare), ["missing-risks", "missing-verification"]);
    let whole = fixed(&fixed(bare));
    let added = "\n\n### Risks\n\n- \n\n### Verification\n\n```verify\n\n```\n";
    assert_eq!(whole, bare.to_owned() + &added.replace('\n', "\r\n"));
    assert_eq!(codes(&whole), [""; 0]);
}

#[test]
fn a_plan_that_states_no_files_is_offered_those_that_it_mentions() {
    for (steps, stated) in [
        (
            "1. Edit args.rs and the README\n2. [ ] In `src/`, add `src/log.rs`; test `log.rs`",
            "1. `src/args.rs`, `README.md`: Edit args.rs and the README\n2. [ ] `src/log.rs`: In `src/`, add `src/log.rs`; test `log.rs`",
        ),
        (
            "### Task 1: Flag\nLike `README.md`.\n\n**Files:**\n- `src/args.rs:3`",
            "### Task 1: Flag\n\n`src/args.rs`:\n\nLike `README.md`.\n\n**Files:**\n- `src/args.rs:3`",
        ),
        ("**Step 1:** Edit `src/main.rs`", "**Step 1:** `src/main.rs`: Edit `src/main.rs`"),
    ] {
        assert_eq!(codes(&with_steps(steps))[0], "no-stated-files");
        assert_eq!(fixed(&with_steps(steps)), with_steps(stated));
        assert_eq!(codes(&with_steps(stated)), [""; 0], "{stated}");
    }
    assert_eq!(parse(&fixed("The bug is in main.rs.")).files(), ["src/main.rs"]);
}

#[test]
fn a_verify_block_is_verification_enough() {
    assert_eq!(codes("1. `src/main.rs`: edit it\n\n```verify\nmake\n```\n"), ["missing-risks"]);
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
        "- Keine.",
        "- 脚本可能会失效。保留旧的名称作为别名。",
        "- It may break; keep an alias",
        "- It may break\n  - Keep an alias",
        "- It may break\n- Mitigation: an alias",
    ] {
        assert_eq!(check(risk), [""; 0], "{risk}");
    }
}

#[test]
fn research_must_have_read_a_planned_file_as_it_is() {
    let plan = parse(&with_steps("1. `src/main.rs`, `src/args.rs`, `README.md`: edit them"));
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
        "# T\n\n## Purpose\n\n{words}\n\n## Progress\n\n- [ ] `a.rs`: start\n\n## Plan of Work\n\nSlowly.\n"
    );
    assert_eq!(codes(&text), ["missing-section"; 5]);
    for _ in 0..5 {
        text = fixed(&text);
    }
    assert_eq!(codes(&text), [""; 0]);
    assert_eq!(codes(&text.replace("- [ ] `a.rs`: ", "")), ["progress-without-checkboxes"]);
}
