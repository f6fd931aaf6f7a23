//! Real Neovim, headless, driven through its own remote interface.

use crate::{Running, Status, Story, poll};
use serde_json::{Value, json};
use std::path::PathBuf;

/// Attaches plan-ls with no plugin. Prompts are dismissed, as nobody is there to answer.
const PLAIN: &str = "
vim.lsp.config('plan-ls', { cmd = { 'plan-ls', '--stdio' }, root_dir = vim.fn.getcwd() })
vim.lsp.enable('plan-ls')
vim.lsp.handlers['window/showMessageRequest'] = function() return vim.NIL end
";

/// Keeps notifications instead of printing them, which could wait for a key.
const QUIET: &str = "
vim.o.swapfile = false
_G.messages = {}
vim.notify = function(text) table.insert(_G.messages, text) end
vim.lsp.handlers['window/showMessage'] = function(_, params) vim.notify(params.message) end
";

pub struct Neovim<'a> {
    story: &'a Story,
    socket: PathBuf,
    _process: Running,
}

impl<'a> Neovim<'a> {
    /// Opens a file with no plugin, and waits until the server is attached.
    pub fn open(story: &'a Story, file: &str) -> Neovim<'a> {
        let neovim = Neovim::start(story, PLAIN, file);
        neovim.wait_for("#vim.lsp.get_clients({ bufnr = 0 }) > 0");
        neovim
    }

    /// Opens a file with this `init.lua`. Notifications gather in the Lua list `messages`.
    pub fn start(story: &'a Story, init: &str, file: &str) -> Neovim<'a> {
        let (socket, config) = (story.home.join("nvim.sock"), story.home.join("init.lua"));
        story.write(&config, format!("{QUIET}{init}"));
        // A Neovim that was killed leaves its socket behind.
        let _ = std::fs::remove_file(&socket);
        let mut nvim = super::command(story, "nvim");
        nvim.args(["--headless", "-i", "NONE", "-u"])
            .arg(config)
            .arg("--listen")
            .arg(&socket)
            .arg(file);
        let neovim = Neovim { story, _process: Running::start(&mut nvim), socket };
        poll("Neovim to listen", || neovim.socket.exists().then_some(()));
        neovim.wait_for("vim.v.vim_did_enter == 1");
        neovim
    }

    /// Runs a chunk of Lua and gives what it returns.
    #[track_caller]
    pub fn lua(&self, chunk: &str) -> Value {
        self.call(chunk, Value::Null)
    }

    /// Runs a chunk of Lua that gets `argument` as `...`.
    #[track_caller]
    pub fn call(&self, chunk: &str, argument: Value) -> Value {
        let file = self.story.home.join("call.json");
        self.story.write(&file, json!([chunk, argument]).to_string());
        let lua = "vim.json.encode({ (assert(loadstring(_A[1]))(_A[2])) })";
        let expression = format!("luaeval('{lua}', json_decode(readfile('{}')))", file.display());
        let mut nvim = super::command(self.story, "nvim");
        nvim.args(["--clean", "--headless", "--server"])
            .arg(&self.socket)
            .args(["--remote-expr", &expression]);
        let printed = Running::start(&mut nvim).finish().exits(0).stdout;
        serde_json::from_str::<Value>(&printed).expect("JSON from Neovim")[0].clone()
    }

    /// Runs an Ex command, such as `wall`.
    #[track_caller]
    pub fn ex(&self, command: &str) {
        self.call("vim.cmd(...)", command.into());
    }

    /// Waits until a Lua expression is true.
    #[track_caller]
    pub fn wait_for(&self, condition: &str) {
        poll(condition, || {
            (self.lua(&format!("return not not ({condition})")) == true).then_some(())
        });
    }

    /// Runs a command of plan-ls and gives its immediate answer.
    #[track_caller]
    pub fn start_command(&self, command: &str, arguments: Value) -> Status {
        let chunk = "local client = vim.lsp.get_clients({ name = 'plan-ls' })[1]
            for buffer in pairs(client.attached_buffers) do require('vim.lsp._changetracking').flush(client, buffer) end
            return client:request_sync('workspace/executeCommand', ..., 60000)";
        let mut answer = self.call(chunk, json!({"command": command, "arguments": arguments}));
        assert!(answer["err"].is_null(), "{command} was refused: {}", answer["err"]["message"]);
        serde_json::from_value(answer["result"].take()).expect("a status")
    }

    /// Runs a command of plan-ls and waits until its work is over.
    #[track_caller]
    pub fn run(&self, command: &str, arguments: Value) -> Status {
        self.start_command(command, arguments);
        self.settle()
    }

    #[track_caller]
    pub fn settle(&self) -> Status {
        poll("the work to end", || {
            Some(self.start_command("plan.status", json!([])))
                .filter(|status| status.phase != "working")
        })
    }

    /// The lines of a buffer, named by path or URI, each ended by `\n`. Loads it if need be.
    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        let chunk = "local name = ...
            local buffer = name:find('^%a+:/') and vim.uri_to_bufnr(name) or vim.fn.bufadd(name)
            vim.fn.bufload(buffer)
            return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\\n') .. '\\n'";
        self.call(chunk, name.into()).as_str().unwrap().to_owned()
    }
}
