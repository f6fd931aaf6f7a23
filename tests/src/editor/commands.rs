//! Running plan-ls's commands, and looking at its documents.

use super::{Editor, Status};
use crate::wait::{GLANCE, PATIENCE};
use serde_json::json;
use std::time::Instant;

/// `arguments` is a list of JSON values, or `()` for none: `["task"]`, `json!([null, "1-2"])`.
impl Editor<'_> {
    /// Runs a command and waits until its work is over.
    #[track_caller]
    pub fn run(&self, command: &str, arguments: impl serde::Serialize) -> Status {
        self.start(command, arguments);
        self.settle()
    }

    /// Runs a command and gives its immediate answer.
    #[track_caller]
    pub fn start(&self, command: &str, arguments: impl serde::Serialize) -> Status {
        match self.try_command(command, arguments) {
            Ok(status) => status,
            Err(message) => panic!("{command} was refused: {message}"),
        }
    }

    /// Asserts that a command is refused, and gives the reason.
    #[track_caller]
    pub fn refused(&self, command: &str, arguments: impl serde::Serialize) -> String {
        match self.try_command(command, arguments) {
            Ok(status) => panic!("{command} was not refused: {status:#?}"),
            Err(message) => message,
        }
    }

    #[track_caller]
    pub fn try_command(
        &self,
        command: &str,
        arguments: impl serde::Serialize,
    ) -> Result<Status, String> {
        let arguments = Some(json!(arguments)).filter(|list| !list.is_null()).unwrap_or(json!([]));
        let answer = self.try_request(
            "workspace/executeCommand",
            json!({"command": command, "arguments": arguments}),
        )?;
        Ok(serde_json::from_value(answer).expect("a status"))
    }

    #[track_caller]
    pub fn status(&self) -> Status {
        self.start("plan.status", ())
    }

    /// Waits until the phase is not `working`.
    #[track_caller]
    pub fn settle(&self) -> Status {
        self.wait_for_status("the work to end", |status| status.phase != "working")
    }

    /// Asks for the status whenever the server has sent something, and now and then besides,
    /// since an editor with no plugin is not told of changes.
    #[track_caller]
    pub fn wait_for_status(&self, what: &str, wanted: impl Fn(&Status) -> bool) -> Status {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let heard = self.window().received.len();
            let status = self.status();
            if wanted(&status) {
                return status;
            }
            assert!(Instant::now() < deadline, "gave up waiting for {what}: {status:#?}");
            self.window.within(GLANCE, |window| (window.received.len() > heard).then_some(()));
        }
    }

    /// The plan's URI, once the server has opened it in this window.
    #[track_caller]
    pub fn plan(&self) -> String {
        let uri = self.status().plan_uri.expect("a plan");
        self.wait_for("the plan to open", |window| window.is_open(&uri).then_some(()));
        uri
    }

    /// What the plan's buffer holds.
    #[track_caller]
    pub fn plan_text(&self) -> String {
        self.text(&self.plan())
    }

    /// Opens the conversation and gives its URI.
    #[track_caller]
    pub fn conversation(&self) -> String {
        let uri = self.status().conversation_uri.expect("a conversation");
        self.open(&uri);
        uri
    }

    /// Opens the diff document and gives its URI.
    #[track_caller]
    pub fn diff(&self) -> String {
        let uri = self.status().diff_uri.expect("a preview or a review");
        self.open(&uri);
        uri
    }
}
