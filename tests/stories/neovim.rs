//! Real Neovim with the plugin.

use crate::sample::*;
use plan_ls_tests::real::{Neovim, Tmux};
use plan_ls_tests::*;
use std::path::Path;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// An `init.lua` that loads the plugin as a package manager would.
pub fn init(more: &str) -> String {
    format!("vim.opt.runtimepath:append([[{}]])\n{more}", repository().display())
}

/// A narrow terminal, where a careless message would wait for a key and so stall the story.
pub fn on_screen(story: &Story) -> Tmux<'_> {
    story.write(story.home.join(".config/nvim/init.lua"), init(""));
    let screen = Tmux::start(story, 100, &["nvim", "src/greet.rs"]);
    screen.wait_for("pub fn greeting");
    screen
}

fn wait_for_status(neovim: &Neovim, line: &str) {
    neovim.wait_for(&format!("require('plan-ls').statusline() == '{line}'"));
}

fn wait_for_message(neovim: &Neovim, text: &str) {
    neovim.wait_for(&format!("table.concat(messages):find([[{text}]], 1, true)"));
}

/// The cursor is in the plan, which the model has just offered.
fn with_plan<'a>(story: &'a Story, settings: &str) -> Neovim<'a> {
    story.model.will(research(PLAN));
    let neovim = Neovim::start(story, &init(settings), "src/greet.rs");
    neovim.ex(&format!("Plan enter {TASK}"));
    neovim.wait_for("vim.fn.search('cargo run', 'nw') > 0");
    wait_for_status(&neovim, "PLAN");
    neovim
}

fn wait_for_file(story: &Story, file: &str, text: &str) {
    poll(&format!("{text:?} in {file}"), || story.read(file).contains(text).then_some(()));
}

#[test]
#[ignore = "needs nvim and tmux"]
fn the_plugin_goes_from_a_task_to_an_undo() {
    let story = Story::new(PROJECT);
    let gate = Gate::new();
    story.model.will([read("src/greet.rs"), ask("Which word?", &["Hi", "Howdy"]).paused(&gate)]);
    story.model.will(research(PLAN).into_iter().chain(build()));
    let screen = on_screen(&story);

    screen.command("Plan");
    screen.wait_for("Task:");
    screen.type_text(&format!("{TASK}\r"));
    assert_has!(screen.wait_for("    Reading src/greet.rs"), ":Plan cancel");
    gate.release();
    screen.wait_for("2: Howdy");
    screen.type_text("2\r");
    assert_has!(screen.wait_for("Ready ·"), "# Greet warmly");
    assert_has!(story.model.results()[1], "Howdy");

    screen.type_text("/^Swap\roKeep the comma.\x1c\x0e:Plan preview\r");
    screen.wait_for("After: src/greet.rs");
    assert!(story.model.heard("Keep the comma."));
    screen.type_text("\t");
    screen.wait_for("It says welcome.");
    assert_lacks!(story.read("README.md"), "welcome");

    screen.command("Plan exit");
    wait_for_file(&story, "README.md", "welcome");
    assert_lacks!(screen.wait_for("EXECUTE  :Plan send"), "unsaved");
    screen.command("copen");
    screen.wait_for("README.md|3|");

    screen.command("cclose | Plan undo");
    wait_for_file(&story, "README.md", "hello");
    wait_for_file(&story, "src/greet.rs", "Hello");
}

#[test]
#[ignore = "needs nvim and tmux"]
fn review_and_history_are_native_and_long_messages_wait_for_no_key() {
    let story = Story::new(PROJECT);
    story.model.will(research(PLAN));
    story.model.will([first_step().and(stray_edit()), done(), done()]);
    let screen = on_screen(&story);
    screen.command(&format!("Plan enter {TASK}"));
    screen.wait_for("Ready ·");

    screen.command("Plan exit");
    assert_has!(screen.wait_for("Review ·"), "After: src/count.rs");
    screen.command("Plan reject src/count.rs");
    poll("the rest", || (!screen.screen().contains("After: src/count.rs")).then_some(()));
    screen.command("Plan accept");
    wait_for_file(&story, "src/greet.rs", "Welcome");
    assert_has!(story.read("src/count.rs"), "41");
    screen.wait_for("EXECUTE  :Plan send");

    screen.command("Plan clear");
    screen.wait_for("Not the current plan");
    screen.command("Plan history");
    screen.wait_for("Resume a plan");
    screen.type_text("1\r");
    screen.wait_for("preview | exit");

    screen.command(&format!("Plan {}", "wordy".repeat(12)));
    assert_lacks!(screen.wait_for("TASK."), "Press ENTER");
}

#[test]
#[ignore = "needs nvim"]
fn exit_builds_what_was_just_typed_and_saves_only_clean_buffers() {
    for save in [true, false] {
        let story = Story::new(PROJECT);
        let neovim = with_plan(&story, &format!("vim.g.plan_ls = {{ save = {save} }}"));
        story.model.will(build());

        neovim.lua(
            "vim.fn.appendbufline('src/greet.rs', '$', '// Mine.')
            vim.fn.append(2, { 'First.' })
            vim.fn.append(2, { 'Keep the comma.' })
            vim.cmd('Plan exit')",
        );
        wait_for_status(&neovim, "EXECUTE");

        assert!(story.model.heard("Keep the comma."));
        assert_has!(neovim.text("src/greet.rs"), "Welcome");
        assert_lacks!(story.read("src/greet.rs"), "Mine");
        assert_eq!(story.read("README.md").contains("welcome"), save);
    }
}

#[test]
#[ignore = "needs nvim"]
fn saving_adds_no_final_newline() {
    let story = Story::new(PROJECT);
    story.write("old.txt", "one\ntwo");
    story.model.will([edit("old.txt", "one", "1").and(write("new.txt", "three")), done()]);
    let neovim = Neovim::start(&story, &init(""), "src/greet.rs");

    neovim.ex("Plan do `old.txt`, `new.txt`: Change one and add one");

    poll("both files", || {
        (story.exists("new.txt")
            && story.read("new.txt").contains("three")
            && story.read("old.txt").contains('1'))
        .then_some(())
    });
    assert_eq!([story.read("old.txt"), story.read("new.txt")], ["1\ntwo", "three"]);
}

#[test]
#[ignore = "needs nvim"]
fn exit_in_an_earlier_plan_does_not_build_the_current_one() {
    let story = Story::new(PROJECT);
    let neovim = with_plan(&story, "");
    neovim.lua("_G.earlier = vim.fn.bufnr(); vim.cmd('Plan fork')");
    neovim.wait_for("vim.fn.bufnr() ~= earlier");

    let fork = neovim.settle().plan_id.unwrap();

    story.model.will(build());
    neovim.lua("messages = {}; vim.cmd.buffer(earlier); vim.cmd('Plan exit')");

    wait_for_message(&neovim, "Changed");
    let status = neovim.run("plan.resume", json!([fork]));
    assert_eq!(status.is("plan", "idle").steps, json!([]));
}

#[test]
#[ignore = "needs nvim"]
fn an_edit_for_version_0_does_not_land_on_typing() {
    let story = Story::new(PROJECT);
    let neovim = Neovim::start(&story, &init(""), "src/greet.rs");
    wait_for_status(&neovim, "PLAN");

    let answer = neovim.lua(
        "vim.fn.setline(1, '// Mine.')
        local at = { line = 0, character = 0 }
        local edits = { { range = { start = at, ['end'] = at }, newText = 'stale' } }
        local document = { uri = vim.uri_from_bufnr(0), version = 0 }
        local edit = { documentChanges = { { textDocument = document, edits = edits } } }
        return vim.lsp.get_clients()[1].handlers['workspace/applyEdit'](nil, { edit = edit })",
    );

    assert_eq!(answer["applied"], false);
    assert_lacks!(neovim.text("src/greet.rs"), "stale");
}

#[test]
#[ignore = "needs nvim"]
fn mappings_cycle_the_mode_and_pass_a_range_to_the_one_server() {
    let story = Story::new(PROJECT);
    story.write("vendor/lib/.git/HEAD", "");
    story.write("vendor/lib/NOTES", "Nested, with no file type.\n");
    let settings = "vim.lsp.enable('plan-ls')\nvim.ui.input = function(_, reply) reply('Why?') end";
    let neovim = Neovim::start(&story, &init(settings), "vendor/lib/NOTES");
    wait_for_status(&neovim, "PLAN");
    for mode in ["PAIR", "EXECUTE", "PLAN"] {
        neovim.ex(r#"execute "normal \<Plug>(plan-cycle)""#);
        wait_for_status(&neovim, mode);
    }
    assert_eq!(
        neovim.lua("return vim.fn.getcompletion('Plan mode p', 'cmdline')"),
        json!(["pair"])
    );

    story.model.will([say("It counts.")]);
    neovim.ex(r#"new src/count.rs | execute "normal 2GV\<Plug>(plan-enter)""#);

    assert_has!(story.model.request(0).text(), "41");
    assert_eq!(neovim.lua("return #vim.lsp.get_clients()"), 1);
}

#[test]
#[ignore = "needs nvim and tmux"]
fn a_plan_that_was_just_typed_in_does_not_block_quitting_and_is_kept() {
    let story = Story::new(PROJECT);
    story.model.will(research(PLAN));
    let screen = on_screen(&story);
    screen.command(&format!("Plan enter {TASK}"));
    screen.wait_for("Ready ·");

    screen.type_text("GoLast words.\x1c\x0e:autocmd VimLeave * call writefile([], 'left')\r:qa\r");

    poll("Neovim to quit", || story.exists("left").then_some(()));
    assert_has!(story.run(&["show"]).exits(0).stdout, "Last words.");
}

#[test]
#[cfg(unix)]
#[ignore = "needs nvim"]
fn a_crash_gets_one_message_and_the_plan_survives() {
    const CRASH: &str = "messages = {}
        local server = vim.api.nvim_get_proc_children(vim.fn.getpid())[1]
        vim.uv.kill(server, 'sigkill')
        vim.fn.append(2, { ... })";
    let story = Story::new(PROJECT);
    let neovim = with_plan(&story, "");

    neovim.call(CRASH, json!("Typed as it fell."));
    wait_for_message(&neovim, "It was restarted");
    neovim.wait_for("((require('plan-ls').status() or {}).plan or ''):find('Typed as it fell')");
    assert_eq!(neovim.lua("return #messages"), 1);
    poll("the typing to be stored", || story.stored("Typed as it fell.").then_some(()));

    neovim.call(CRASH, json!("Typed with no server."));
    wait_for_message(&neovim, "The next :Plan starts it again");
    neovim.ex("bdelete");
    wait_for_message(&neovim, "saved to");
    let file = neovim.lua("return messages[#messages]:match('saved to (.*)')");
    assert_has!(story.read(file.as_str().unwrap()), "Typed with no server.");

    neovim.ex("Plan show");
    neovim.wait_for("vim.fn.search('Typed as it fell', 'nw') > 0");
}

#[test]
#[cfg(unix)]
#[ignore = "needs nvim"]
fn a_server_that_cannot_be_used_gets_one_message_and_only_when_asked_for() {
    for (settings, fault) in [
        ("vim.lsp.config('plan-ls', { cmd = { 'no-such-server' } })", "cargo install"),
        // Only the repository has a program of that name.
        ("vim.env.PATH = '.'", "was not found"),
        ("vim.env.HOME = vim.fn.getcwd() .. '/src'", "No project is open"),
        (
            "vim.g.plan_ls = { autostart = false }; require('plan-ls.program').protocol = 0",
            "Update",
        ),
    ] {
        let story = Story::new(PROJECT);
        story.link("plan-ls", binary());
        let settings = format!("vim.cmd.runtime('plugin/plan-ls.lua')\n{settings}");
        let neovim = Neovim::start(&story, &init(&settings), "src/greet.rs");

        neovim.ex("Plan enter anything");

        wait_for_message(&neovim, fault);
        neovim.wait_for("#vim.lsp.get_clients() == 0");
        assert_eq!(neovim.lua("return #messages"), 1);
    }
}

#[test]
#[ignore = "needs nvim and git"]
fn the_plugin_installs_from_a_git_url_with_its_help_and_health_check() {
    let story = Story::new(PROJECT);
    let origin = story.home.join("plan-ls");
    let (origin, source) = (origin.to_str().unwrap(), repository().to_str().unwrap());
    let git = |arguments: &[&str]| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        Running::start(story.command("git").args(identity).args(arguments)).finish().exits(0);
    };
    git(&["init", origin]);
    git(&["-C", origin, "--work-tree", source, "add", ":/plugin", ":/editors/nvim"]);
    git(&["-C", origin, "commit", "-m", "Plugin"]);

    let install = format!("vim.pack.add({{ 'file://{origin}' }}, {{ confirm = false }})");
    let neovim = Neovim::start(&story, &install, "src/greet.rs");

    wait_for_status(&neovim, "PLAN");
    let shown = |command: &str| {
        neovim.ex(command);
        neovim.lua("return table.concat(vim.fn.getline(1, '$'), '\\n')").to_string()
    };
    assert_has!(shown("help plan-ls"), ":Plan exit");
    assert_has!(shown("checkhealth plan-ls"), "serves");

    // Package managers index only a top-level `doc`, so the index is committed.
    let tags = neovim.lua(
        "local tags = vim.api.nvim_get_runtime_file('doc/plan-ls.txt', false)[1]:gsub('plan%-ls.txt$', 'tags')
        vim.cmd.helptags(vim.fs.dirname(tags))
        return tags",
    );
    let committed = story.read(repository().join("editors/nvim/doc/tags"));
    assert_eq!(story.read(tags.as_str().unwrap()), committed, "run :helptags editors/nvim/doc");
}

#[test]
#[ignore = "needs nvim and tmux"]
fn an_answer_gets_the_empty_plans_room_and_its_links_open_beside_it() {
    let story = Story::new(PROJECT);
    let points: String = (1..=14).map(|number| format!("- Point {number}.\n")).collect();
    let points = points + "See `src/count.rs:2`.";
    story.model.will([say(&points)].into_iter().chain(research(PLAN)));
    let screen = on_screen(&story);

    screen.command("Plan enter What does it do?");
    screen.wait_for("No plan yet");
    assert_has!(screen.wait_for("count.rs:2"), "Point 1.");

    screen.type_text("\x17j?count.rs\rgd");
    assert_has!(screen.wait_for("pub fn visitors"), "Point 14.");

    screen.command(&format!("Plan send {TASK}"));
    assert_has!(screen.wait_for("Ready ·"), "## Steps");
}
