//! Real Helix, in tmux.

use super::Tmux;
use crate::{Story, poll};

const LANGUAGES: &str = r#"
language-server.plan-ls = { command = "plan-ls", args = ["--stdio"] }
language = [
    { name = "rust", language-servers = ["plan-ls"] },
    { name = "python", language-servers = ["plan-ls"] },
    { name = "markdown", language-servers = ["plan-ls"] },
    { name = "diff", language-servers = ["plan-ls"] },
]
"#;

pub struct Helix<'a>(Tmux<'a>);

impl<'a> Helix<'a> {
    /// Opens a Rust, Python or Markdown file with plan-ls as the only server.
    pub fn open(story: &'a Story, file: &str) -> Helix<'a> {
        story.write(story.home.join(".config/helix/languages.toml"), LANGUAGES);
        Helix::start(story, file)
    }

    /// Opens a file with the configuration in the story's home, and waits until a server has it.
    pub fn start(story: &'a Story, file: &str) -> Helix<'a> {
        keep_other_servers_out(story);
        let log = story.home.join("helix.log");
        story.write(&log, "");
        let command = ["hx", "-v", "--log", log.to_str().unwrap(), file];
        let helix = Helix(Tmux::start(story, 200, &command));
        helix.wait_for_log("textDocument/didOpen");
        helix
    }

    /// Leaves insert mode. Without the wait, Escape and the next key would read as Alt and that key.
    pub fn escape(&self) {
        self.wait_for(" INS ");
        self.press("Escape");
        poll("normal mode", || (!self.screen().contains(" INS ")).then_some(()));
    }

    /// Opens a message's buffer by its key of the menu, types there and sends it.
    #[track_caller]
    pub fn compose(&self, key: char, text: &str) {
        self.type_text(&format!(" m{key}"));
        self.wait_for(" here. Space m Enter sends it.");
        self.wait_for("/new/");
        self.type_text(&format!("i{text}"));
        self.escape();
        self.type_text(" m\r");
    }

    /// Restarts the server, and waits until the new one has a document.
    pub fn restart_server(&self) {
        let opened = || self.log().matches("textDocument/didOpen").count();
        let before = opened();
        self.command("lsp-restart");
        poll("the new server", || (opened() > before).then_some(()));
    }

    /// Helix's log, which holds every LSP message.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.story.home.join("helix.log")).unwrap())
            .into_owned()
    }

    #[track_caller]
    pub fn wait_for_log(&self, text: &str) {
        poll(&format!("{text:?} in Helix's log"), || self.log().contains(text).then_some(()));
    }
}

/// `plan-ls setup helix` keeps each language's own servers. One that this machine has, such as
/// rustup's stub for rust-analyzer, would write over the status line that a story waits for.
fn keep_other_servers_out(story: &Story) {
    let path = story.home.join(".config/helix/languages.toml");
    let alone = |line: &str| match line.split_once("language-servers = [") {
        Some(("", servers)) if servers.contains("\"plan-ls\"") => {
            "language-servers = [\"plan-ls\"]\n".to_owned()
        }
        _ => format!("{line}\n"),
    };
    story.write(&path, story.read(&path).lines().map(alone).collect::<String>());
}

impl<'a> std::ops::Deref for Helix<'a> {
    type Target = Tmux<'a>;

    fn deref(&self) -> &Tmux<'a> {
        &self.0
    }
}
