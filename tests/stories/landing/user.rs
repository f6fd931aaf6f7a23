//! The few things that these stories ask of a user, in any editor or in the terminal.

use std::collections::BTreeMap;

use plan_ls_tests::real::{Helix, Neovim};
use plan_ls_tests::*;

pub trait User {
    fn open_file(&self, name: &str);
    /// Asks for a change, and accepts it if it waits in review.
    fn ask(&self, request: &str);
    fn undo(&self);
    /// Saves every buffer. Helix keeps those of `deleted` files, so there the user closes them first.
    fn save_everything(&self, deleted: &[&str]);
}

/// Scripts a turn of tool calls and the end of the build.
pub fn script(story: &Story, calls: impl IntoIterator<Item = Turn>) {
    story.model.will([calls.into_iter().fold(Turn::default(), Turn::and), say("Done.")]);
}

/// The workspace's files on disk, escaped as in a snapshot.
pub fn files(story: &Story) -> BTreeMap<String, String> {
    story.snapshot().into_iter().filter(|(_, content)| content != "(folder)").collect()
}

pub fn escaped<'a>(
    files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
) -> BTreeMap<String, String> {
    files.into_iter().map(|(name, bytes)| (name.into(), bytes.escape_ascii().to_string())).collect()
}

impl User for Editor<'_> {
    fn open_file(&self, name: &str) {
        self.open(name);
    }

    fn ask(&self, request: &str) {
        let status = self.run("plan.do", [request]);
        if status.phase == "review" { self.run("plan.accept", ()) } else { status }
            .is("execute", "idle");
    }

    fn undo(&self) {
        self.run("plan.undo", ()).is("execute", "idle");
    }

    fn save_everything(&self, deleted: &[&str]) {
        deleted.iter().for_each(|name| self.close(name));
        self.save_all();
    }
}

/// Neovim with its habit of adding a final newline turned off, so that the disk shows our edits alone.
pub fn neovim(story: &Story) -> Neovim<'_> {
    let neovim = Neovim::open(story, HOME_BUFFER);
    neovim.ex("set nofixendofline");
    neovim
}

impl User for Neovim<'_> {
    fn open_file(&self, name: &str) {
        self.call("vim.cmd.edit(vim.fn.fnameescape(...))", name.into());
    }

    fn ask(&self, request: &str) {
        let status = self.run("plan.do", json!([request]));
        let held = status.phase == "review";
        if held { self.run("plan.accept", json!([])) } else { status }.is("execute", "idle");
    }

    fn undo(&self) {
        self.run("plan.undo", json!([])).is("execute", "idle");
    }

    fn save_everything(&self, _: &[&str]) {
        self.ex("silent wall");
    }
}

/// Helix, likewise.
pub fn helix(story: &Story) -> Helix<'_> {
    story
        .write(story.home.join(".config/helix/config.toml"), "editor.insert-final-newline = false");
    Helix::open(story, HOME_BUFFER)
}

/// A buffer that the server is attached to, and that no story changes or saves.
const HOME_BUFFER: &str = "scratch.md";

/// Runs a command of plan-ls in Helix, and gives its answer as Helix logs it.
pub fn command_in(helix: &Helix, line: &str) -> Status {
    helix.command(&format!("open {HOME_BUFFER}"));
    let seen = helix.log().len();
    helix.command(&format!("lsp-workspace-command {line}"));
    poll("Helix to get an answer", || {
        let log = helix.log();
        let (_, answer) = log.get(seen..)?.split_once(r#"<- {"jsonrpc":"2.0","result":{"mode""#)?;
        let (fields, _) = answer.split_once('\n')?.0.rsplit_once(r#","id":"#)?;
        Some(serde_json::from_str(&format!(r#"{{"mode"{fields}"#)).expect("a status"))
    })
}

pub fn settle_in(helix: &Helix) -> Status {
    poll("the work to end", || {
        Some(command_in(helix, "plan.status")).filter(|s| s.phase != "working")
    })
}

impl User for Helix<'_> {
    fn open_file(&self, name: &str) {
        self.command(&format!("open '{name}'"));
    }

    fn ask(&self, request: &str) {
        command_in(self, &format!("plan.do \"{request}\""));
        if settle_in(self).phase == "review" {
            command_in(self, "plan.accept");
        }
        settle_in(self).is("execute", "idle");
    }

    fn undo(&self) {
        command_in(self, "plan.undo");
        settle_in(self).is("execute", "idle");
    }

    fn save_everything(&self, deleted: &[&str]) {
        for name in deleted {
            self.open_file(name);
            self.command("buffer-close!");
        }
        self.command("write-all");
    }
}

pub struct Terminal<'a>(pub &'a Story);

impl User for Terminal<'_> {
    fn open_file(&self, _: &str) {}

    fn ask(&self, request: &str) {
        let outcome = self.0.spawn(&["do", request]).input("y\n").finish();
        outcome.exits(0);
    }

    fn undo(&self) {
        self.0.run(&["undo"]).exits(0);
    }

    fn save_everything(&self, _: &[&str]) {}
}

/// A simulated editor, or with `None` the terminal.
pub fn start(story: &Story, client: Option<Client>) -> Box<dyn User + '_> {
    match client {
        Some(client) => Box::new(story.open(client)),
        None => Box::new(Terminal(story)),
    }
}

/// Asserts what the workspace holds once the editor is done saving, which Helix does in the background.
#[track_caller]
pub fn eventually(story: &Story, expected: BTreeMap<String, String>) {
    let deadline = std::time::Instant::now() + PATIENCE / 4;
    let is_over = || std::time::Instant::now() > deadline;
    let found =
        poll("the files", || Some(files(story)).filter(|found| *found == expected || is_over()));
    let names = found.keys().chain(expected.keys());
    for name in names.filter(|name| found.get(*name) != expected.get(*name)) {
        assert_eq!(found.get(name), expected.get(name), "in {name}");
    }
}
