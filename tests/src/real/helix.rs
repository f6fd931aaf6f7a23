//! Real Helix, in a tmux of its own: keys go in and the screen comes out.

use crate::{Outcome, Running, Story, poll};
use std::process::Command;

const LANGUAGES: &str = r#"
language-server.plan-ls = { command = "plan-ls", args = ["--stdio"] }
language = [
    { name = "rust", language-servers = ["plan-ls"] },
    { name = "python", language-servers = ["plan-ls"] },
    { name = "markdown", language-servers = ["plan-ls"] },
    { name = "diff", language-servers = ["plan-ls"] },
]
"#;

pub struct Helix<'a> {
    story: &'a Story,
}

impl<'a> Helix<'a> {
    /// Opens a Rust, Python or Markdown file with plan-ls as the only server.
    pub fn open(story: &'a Story, file: &str) -> Helix<'a> {
        story.write(story.home.join(".config/helix/languages.toml"), LANGUAGES);
        Helix::start(story, file)
    }

    /// Opens a file with the configuration in the story's home, and waits until a server has it.
    pub fn start(story: &'a Story, file: &str) -> Helix<'a> {
        let (helix, log) = (Helix { story }, story.home.join("helix.log"));
        story.write(&log, "");
        let size = ["new-session", "-d", "-x", "200", "-y", "50"];
        helix
            .tmux(&[&size[..], &["hx", "-v", "--log", log.to_str().unwrap(), file]].concat())
            .exits(0);
        helix.wait_for_log("textDocument/didOpen");
        helix
    }

    /// Types text as it is.
    pub fn type_text(&self, text: &str) {
        // As bytes, because tmux takes a final `;` for the end of its own command.
        let bytes: Vec<_> = text.bytes().map(|byte| format!("{byte:x}")).collect();
        let arguments: Vec<_> =
            ["send-keys", "-H"].into_iter().chain(bytes.iter().map(String::as_str)).collect();
        self.tmux(&arguments).exits(0);
    }

    /// Presses a key by tmux's name for it, such as `Enter` or `C-w`.
    pub fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]).exits(0);
    }

    /// Leaves insert mode. Without the wait, Escape and the next key would read as Alt and that key.
    pub fn escape(&self) {
        self.wait_for(" INS ");
        self.press("Escape");
        poll("normal mode", || (!self.screen().contains(" INS ")).then_some(()));
    }

    /// Runs a typed command, such as `write-all` or `lsp-workspace-command plan.exit`.
    pub fn command(&self, line: &str) {
        self.type_text(&format!(":{line}\r"));
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"]).exits(0).stdout
    }

    /// Waits until the screen shows `text`, and gives all of it.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        poll(&format!("{text:?} on the screen"), || {
            Some(self.screen()).filter(|screen| screen.contains(text))
        })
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

    fn tmux(&self, arguments: &[&str]) -> Outcome {
        Running::start(self.client().args(arguments)).finish()
    }

    fn client(&self) -> Command {
        let mut tmux = super::command(self.story, "tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.story.home.join("tmux.sock"));
        // Some packages of Helix find their grammars only through this.
        tmux.envs(std::env::var_os("HELIX_RUNTIME").map(|folder| ("HELIX_RUNTIME", folder)));
        tmux
    }
}

impl Drop for Helix<'_> {
    fn drop(&mut self) {
        // Failures are passed over: tmux may be missing or gone, and the story says which.
        if std::thread::panicking()
            && let Ok(screen) = self.client().args(["capture-pane", "-p"]).output()
        {
            eprintln!(
                "── Helix's screen ──\n{}",
                String::from_utf8_lossy(&screen.stdout).trim_end()
            );
        }
        let _ = self.client().arg("kill-server").output();
    }
}
