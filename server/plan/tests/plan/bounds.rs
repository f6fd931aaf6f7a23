//! The plan bounds the change.

use plan::{Bounds, parse};

use crate::Workspace;

const FILES: &[&str] = &["src/a.rs", "src/b.rs", "src/x/mod.rs", "src/y/mod.rs", "README.md"];

fn allowed(bounds: &Bounds) -> Vec<&'static str> {
    let workspace = Workspace { files: FILES, ..Workspace::default() };
    FILES.iter().copied().filter(|file| bounds.allows(file, &workspace)).collect()
}

/// Reports every plan that fails, not only the first.
fn check(plans: impl IntoIterator<Item = String>, expected: &[&str]) {
    let results = plans.into_iter().map(|plan| (allowed(&parse(&plan).bounds(None)), plan));
    let wrong: Vec<_> = results.filter(|(allowed, _)| allowed != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_file_named_to_be_changed_is_allowed_and_no_other() {
    let steps = [
        "Change a.rs without touching b.rs",
        "Without touching b.rs, change a.rs",
        "In a.rs, do not panic on empty input",
        "Do not panic on empty input in a.rs",
        "In `src/a.rs`, do not change the signature",
        "In a.rs keep the behaviour unchanged",
        "`src/a.rs`: no changes to the API, only a helper",
        "Do not forget to update a.rs",
        "Do not touch anything except a.rs",
        "Change a.rs, not b.rs",
        "Change a.rs, do not touch b.rs",
        "Change a.rs (not b.rs)",
        "Change a.rs and leave b.rs as is",
        "Change a.rs, b.rs stays unchanged",
        "Change a.rs instead of b.rs",
        "Rather than editing b.rs, edit a.rs",
        "Leave b.rs alone and fix a.rs",
        "Leave a comment in a.rs",
        "Add a flag to a.rs, as in b.rs",
        "Add a flag to a.rs, following the pattern in b.rs",
        "Change a.rs so that it suits b.rs. Do not touch b.rs.",
        "Make sure that bad input is rejected in a.rs",
        "Fix the count not being updated in a.rs",
        "Make sure it does not add duplicates in a.rs",
        "Ignore blank lines in a.rs",
        "Avoid the copy in a.rs",
        "Handle the case where no file is given in a.rs",
        "Print usage when nothing changes in a.rs",
        "Review a.rs and fix it",
        "Read a.rs and add the flag there",
        "Fix the loop (see a.rs)",
        "Edit a.rs\n2. Add a parser like b.rs\n3. Read README.md",
        "Edit a.rs\n2. Run b.rs and fix what fails",
        "Make the field in a.rs read-only",
        "Catch everything except `KeyError` in a.rs",
        "Add a cache without changing the signature (`src/a.rs`, ~10 lines)",
        "Edit a.rs without changing the parser (b.rs)",
        "修改src/a.rs文件，然后测试",
        "a.rs lacks a flag. Do not change it otherwise.",
        "a.rs lacks a flag. No changes needed in b.rs.",
        "Print \"cannot open\" in a.rs",
        "Keep a.rs up to date",
        "Edit /repo/src/a.rs and /elsewhere/src/b.rs and ../src/b.rs",
        "Edit ./src/a.rs and mod.rs",
        "Edit a.rs and ~~b.rs~~",
        "Edit a.rs\n\n## Current state\n\n`src/b.rs` calls it.\n\n## Verification\n\nRun `src/b.rs`.",
        "Edit a.rs\n\n## Questions\n\n- [ ] Change b.rs too",
    ];
    check(steps.map(|step| format!("## Steps\n\n1. {step}\n")), &["src/a.rs"]);
}

#[test]
fn a_file_to_leave_alone_is_outside_even_under_an_allowed_folder() {
    let remarks = [
        "Do not touch `src/b.rs`.",
        "Do NOT modify b.rs",
        "**Don’t** edit, move or delete b.rs.",
        "Never change the update logic in b.rs.",
        "We will not be changing b.rs.",
        "Avoid touching b.rs.",
        "Refrain from editing b.rs.",
        "Stay out of b.rs.",
        "Don't go near b.rs.",
        "This does not affect b.rs.",
        "Do not, under any circumstances, modify b.rs.",
        "b.rs is generated and must not be edited by hand.",
        "b.rs is generated: do not edit.",
        "b.rs is generated. Please do not edit it.",
        "b.rs already works, leave it alone.",
        "b.rs is fine as it is.",
        "| File | Change |\n|-|-|\n| b.rs | None |",
        "No other file, in particular b.rs, should change.",
        "## Approach\n\n- Rejected a new type in b.rs: too small.",
        "No changes to b.rs.",
        "No changes are needed in b.rs.",
        "There is no need to change b.rs.",
        "Leave b.rs as is.",
        "Leave the parser in b.rs alone.",
        "Keep b.rs unchanged.",
        "b.rs must not be modified.",
        "b.rs must not change.",
        "b.rs is not touched.",
        "b.rs needs no changes.",
        "b.rs doesn't need to change.",
        "b.rs should remain untouched.",
        "`b.rs` — do not touch",
        "b.rs (read-only)",
        "b.rs is out of scope.",
        "Rewriting b.rs is out of scope.",
        "Out of scope: fix b.rs",
        "Do not touch:\n- README.md\n- b.rs",
        "These files stay unchanged:\n\n- b.rs",
        "| File | Action |\n|-|-|\n| b.rs | no change |",
        "## Non-goals\n\n- Rewrite b.rs",
        "## Files not to change\n\n- b.rs",
        "## Alternatives considered\n\n### Inline it\n\nEdit b.rs.",
        "## Approach\n\nRejected: add it to b.rs, which is generated.",
        "## Approach\n\n- Add it to b.rs. Rejected: it is generated.",
        "## Approach\n\n- Add it to b.rs (rejected: it is generated)",
        "## Approach\n\nEditing b.rs was rejected because it is generated.",
        "## Approach\n\nWe considered changing b.rs.",
        "## Approach\n\nRejected alternatives:\n- Change b.rs: generated",
        "2. Format everything except b.rs",
    ];
    let plans =
        remarks.map(|remark| format!("## Steps\n\n1. Update the files in `src/`\n\n{remark}\n"));
    check(plans, &["src/a.rs", "src/x/mod.rs", "src/y/mod.rs"]);
}

#[test]
fn folders_and_globs_allow_what_they_hold() {
    let plans = [
        "Edit `src/*/mod.rs`",
        "Edit src/x/ and `src/y`",
        "Edit `src/{x,y}/**`",
        "Edit `**/mod.rs`",
        "Edit src/x/ and src/y/. Do not touch the rest of src/.",
    ];
    check(plans.map(String::from), &["src/x/mod.rs", "src/y/mod.rs"]);
}

#[test]
fn a_plan_without_steps_bounds_by_what_it_names() {
    let plans = [
        "The bug is in a.rs, and the README is wrong too.",
        "## Current state\n\na.rs and README.md are wrong.\n\n## Steps\n\n1. Fix both.",
    ];
    check(plans.map(String::from), &["src/a.rs", "README.md"]);
    check([String::new(), "Fix * and / and . and **".into()], &[]);
}

#[test]
fn chosen_steps_allow_only_their_own_files() {
    let plan = parse(
        "## Files\n- a.rs\n- b.rs\n- README.md\n## Steps\n1. Edit a.rs\n2. Edit b.rs\n3. Tidy src/x/\n",
    );
    assert_eq!(allowed(&plan.bounds(Some(&[2]))), ["src/b.rs", "README.md"]);
    assert_eq!(plan.step_for("src/b.rs", &[1, 2, 3]), Some(2));
    assert_eq!(plan.step_for("src/x/mod.rs", &[1, 2, 3]), Some(3));
    assert_eq!(plan.step_for("src/b.rs", &[1]), None);
}

#[test]
fn a_later_request_overrules_the_plan() {
    let mut bounds = parse("1. Edit a.rs. Do not touch b.rs.").bounds(None);
    bounds.extend(Bounds::of_request("also update b.rs, but don't touch a.rs"));
    bounds.add_file("src/x/mod.rs");
    assert_eq!(allowed(&bounds), ["src/b.rs", "src/x/mod.rs"]);
}

#[test]
fn a_name_with_spaces_may_stand_in_quotes() {
    let workspace = Workspace { files: &["my docs/to do.md"], ..Workspace::default() };
    let allows = |request| Bounds::of_request(request).allows("my docs/to do.md", &workspace);
    assert!(allows("Fix the typo in \"my docs/to do.md\"."));
    assert!(!allows("Edit “my docs/”. Do not touch “my docs/to do.md”."));
}

#[test]
fn a_new_short_name_may_lie_beside_a_named_file() {
    let workspace = Workspace { files: FILES, ..Workspace::default() };
    let bounds = Bounds::of_request("Rename src/a.rs to c.rs, and edit README.md");
    assert!(bounds.allows("src/c.rs", &workspace));
    assert!(!bounds.allows("src/x/c.rs", &workspace));
    assert!(!bounds.allows("src/README.md", &workspace));
}
