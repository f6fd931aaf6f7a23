//! A program in a tmux of its own: keys go in and the screen comes out.

use crate::{Outcome, Running, Story, poll};
use std::process::Command;

pub struct Tmux<'a> {
    pub(super) story: &'a Story,
}

impl<'a> Tmux<'a> {
    pub fn start(story: &'a Story, columns: u16, command: &[&str]) -> Tmux<'a> {
        let (tmux, columns) = (Tmux { story }, columns.to_string());
        tmux.tmux(&[&["new-session", "-d", "-x", &columns, "-y", "50"], command].concat()).exits(0);
        tmux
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

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        // Failures are passed over: tmux may be missing or gone, and the story says which.
        if std::thread::panicking()
            && let Ok(screen) = self.client().args(["capture-pane", "-p"]).output()
        {
            eprintln!("── The screen ──\n{}", String::from_utf8_lossy(&screen.stdout).trim_end());
        }
        let _ = self.client().arg("kill-server").output();
    }
}
