//! Real Neovim with the plugin, and a server that was installed apart from it.
#![cfg(unix)]

use crate::neovim::init;
use crate::sample::*;
use plan_ls_tests::real::Neovim;
use plan_ls_tests::*;

fn health(neovim: &Neovim) -> String {
    neovim.ex("checkhealth plan-ls");
    neovim.lua("return table.concat(vim.fn.getline(1, '$'), '\\n')").to_string()
}

#[test]
#[ignore = "needs nvim"]
fn the_plugin_finds_a_server_that_was_installed_where_path_does_not_lead() {
    for (folder, settings) in [
        (".local/bin", ""),
        (".cargo/bin", ""),
        ("tools", "vim.env.UV_TOOL_BIN_DIR = vim.env.HOME .. '/tools'"),
    ] {
        let story = Story::new(PROJECT);
        let installed = story.home.join(folder).join("plan-ls");
        std::fs::create_dir_all(story.home.join(folder)).unwrap();
        story.link(installed.to_str().unwrap(), binary());

        let settings = format!("vim.env.PATH = ''\n{settings}");
        let neovim = Neovim::start(&story, &init(&settings), "src/greet.rs");

        neovim.wait_for("require('plan-ls').statusline() == 'PLAN'");
        let health = health(&neovim);
        assert_has!(health, installed.to_str().unwrap());
        assert_has!(health, concat!("both version ", env!("CARGO_PKG_VERSION")));
    }
}

#[test]
#[ignore = "needs nvim"]
fn the_health_check_says_when_plugin_and_server_do_not_match() {
    let story = Story::new(PROJECT);
    let settings = "vim.cmd.runtime('plugin/plan-ls.lua')
        vim.g.plan_ls = { autostart = false }
        program = require('plan-ls.program')";
    let neovim = Neovim::start(&story, &init(settings), "src/greet.rs");

    neovim.ex("lua program.protocol = 0");
    neovim.ex("Plan status");
    neovim.wait_for("#messages > 0");
    assert_has!(health(&neovim), "and this plugin 0. Update both");

    neovim.ex("lua program.version = '99.0.0'");
    assert_has!(health(&neovim), "Update the program");
    neovim.ex("lua program.version = '0.0.1'");
    assert_has!(health(&neovim), "Update the plugin");
    neovim.ex("lua vim.lsp.config('plan-ls', { cmd = { 'false' } })");
    assert_has!(health(&neovim), "gave no version");
}
