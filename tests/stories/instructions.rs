//! `AGENTS.md`, `CLAUDE.md` and the user's own instructions.

use crate::sample::*;
use plan_ls_tests::*;

#[test]
fn instructions_come_up_front_and_nested_ones_with_their_folder() {
    let story = Story::new(PROJECT);
    story.write("../config/AGENTS.md", "Rule of the user.");
    story.write("AGENTS.md", "Rule of the agents.");
    story.write("CLAUDE.md", "Rule of the other name.");
    story.write("docs/AGENTS.md", "Rule of the docs.");
    story.write("docs/deep/page.md", "Text.");
    story.write("node_modules/pad/AGENTS.md", "Rule of a stranger.");
    story.write("node_modules/pad/index.js", "// Pads.");
    story.model.will([read("docs/deep/page.md").and(read("node_modules/pad/index.js")), done()]);

    story.open(HELIX).run("plan.enter", [TASK]).is("plan", "idle");

    let (first, all) = (story.model.request(0).text(), story.model.last().text());
    for rule in ["Rule of the user.", "Rule of the agents.", "Rule of the other name."] {
        assert_has!(first, rule);
        assert_eq!(all.matches(rule).count(), 1);
    }
    assert_lacks!(first, "Rule of the docs.");
    assert_has!(all, "Rule of the docs.");
    assert_has!(all, "// Pads.");
    assert_lacks!(all, "Rule of a stranger.");
}

#[test]
fn the_builder_gets_the_instructions_for_the_files_that_it_will_edit() {
    let story = Story::new(PROJECT);
    story.write("src/AGENTS.md", "Rule of the source.");
    let editor = planned(&story, HELIX);
    story.model.will(build());
    let first = story.model.asked();

    editor.run("plan.exit", ()).is("execute", "idle");

    assert_has!(story.model.request(first).text(), "Rule of the source.");
}

#[test]
#[cfg(unix)]
fn an_instruction_file_is_no_way_to_a_secret() {
    let story = Story::new(PROJECT);
    story.write(".env", "KEY=dummy-secret");
    story.write("../outside.md", "dummy-outside");
    story.write("../AGENTS.md", "dummy-above");
    story.write("RULES.md", "Rule behind a link.");
    story.link("AGENTS.md", ".env");
    story.link("src/AGENTS.md", "../../outside.md");
    story.link("CLAUDE.md", "RULES.md");

    planned(&story, HELIX);

    assert!(story.model.heard("Rule behind a link."));
    assert!(!story.model.heard("dummy-"));
}

#[test]
fn claude_codes_other_files_and_imports_reach_the_model() {
    let story = Story::new(PROJECT);
    story.write(
        "CLAUDE.md",
        "See @docs/house_rules.md. Not `@docs/span.md`.\n```\n@docs/block.md\n```\n",
    );
    story.write("docs/house_rules.md", "Rule imported.\n- @deeper.md\n- @../CLAUDE.md\n");
    story.write("docs/deeper.md", "Rule imported twice. @house_rules.md");
    story.write("docs/span.md", "Rule in code.");
    story.write("docs/block.md", "Rule in code.");
    story.write(".claude/CLAUDE.md", "Rule in the folder.");
    story.write("CLAUDE.local.md", "Rule of this clone.");

    planned(&story, HELIX);

    let first = story.model.request(0).text();
    for rule in ["imported.", "imported twice.", "in the folder.", "of this clone."] {
        assert_eq!(first.matches(&format!("Rule {rule}")).count(), 1, "{rule}");
    }
    assert_lacks!(first, "Rule in code.");
}

#[test]
fn an_import_is_no_way_to_a_secret() {
    let story = Story::new(PROJECT);
    story.write(".env", "KEY=dummy-secret");
    story.write("../outside.md", "dummy-outside");
    story.write(story.home.join("notes.md"), "dummy-home");
    story.write("CLAUDE.md", "Rule. @.env @../outside.md @~/notes.md @missing.md @src");

    planned(&story, HELIX);

    assert!(story.model.heard("Rule."));
    assert!(!story.model.heard("dummy-"));
}

#[test]
fn the_builder_gets_the_instructions_for_a_file_that_it_will_create() {
    for file in ["s/new.py", "s/deep/er/new.py"] {
        let story = Story::new("//- s/AGENTS.md\nRule of s.\n");
        story.model.will([write_plan(&format!("# Add\n\n## Steps\n1. `{file}`: create it.\n"))]);
        story.model.otherwise(|_| done());
        let editor = story.open(HELIX);
        editor.run("plan.enter", ["Add a module"]);
        let first = story.model.asked();

        editor.run("plan.exit", ());

        assert_has!(story.model.request(first).text(), "Rule of s.");
    }
}
