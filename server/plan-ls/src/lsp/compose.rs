//! Messages that are typed in a buffer, for an editor with no prompt that takes any text.
//!
//! Each kind of message has a page of its own, so the buffer holds only the user's words, and still
//! means the same after a restart.

use std::collections::HashMap;
use std::path::PathBuf;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use session::{Code, Command, Editor, Guard, Level, Mode, PageKind, Refusal, Status};
use tower_lsp::lsp_types::{Range, Url};

use super::connection::Connection;
use super::documents::Key;

pub const COMMAND: &str = "plan.compose";
pub const USAGE: &str = r#""task"|"message"|"question"|"request"|"rework"|"remark""#;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Task,
    Message,
    Question,
    Request,
    Rework,
    Remark,
}

impl Kind {
    const ALL: [Self; 6] =
        [Self::Task, Self::Message, Self::Question, Self::Request, Self::Rework, Self::Remark];

    /// Its name, the command that sends it, and what to type.
    fn about(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Task => ("task", "plan.enter", "the task to plan"),
            Self::Message => ("message", "plan.send", "your message"),
            Self::Question => ("question", "plan.ask", "your question"),
            Self::Request => ("request", "plan.do", "the change to make directly"),
            Self::Rework => ("rework", "plan.rework", "what to change in the draft"),
            Self::Remark => ("remark", "plan.exit", "a remark to approve the plan with"),
        }
    }

    fn page(self, connection: &Connection) -> PathBuf {
        let name = format!("{}.plan-ls.md", self.about().0);
        connection.editor.pages.join(session::MESSAGES).join(name)
    }

    pub fn of(connection: &Connection, document: &Key) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| Key::File(kind.page(connection)) == *document)
    }

    fn text(self, connection: &Connection) -> Option<String> {
        let buffer = connection.documents.get(&Key::File(self.page(connection)))?;
        Some(buffer.text.to_string()).filter(|text| !text.trim().is_empty())
    }
}

/// Where the user was when they began a message.
#[derive(Clone)]
pub struct Origin {
    pub document: Option<Key>,
    /// What the message is about.
    pub uri: Option<Url>,
    pub range: Option<Range>,
    pub draft: Option<String>,
}

#[derive(Default)]
pub struct Compose {
    origins: Mutex<HashMap<Kind, Origin>>,
    latest: Mutex<Option<Kind>>,
}

/// A message on its way.
pub struct Typed {
    kind: Kind,
    text: String,
    origin: Option<Origin>,
}

impl Compose {
    pub fn open(&self, connection: &Connection, kind: Kind, origin: Origin) -> Result<(), Refusal> {
        connection.session.view()?;
        if kind == Kind::Rework && connection.session.status().staged.is_none() {
            return Err(
                Code::NoDraft.because("There is no draft to rework. plan.preview builds one.")
            );
        }
        let page = kind.page(connection);
        if !page.exists() {
            session::write_private(&page, b"").map_err(|error| {
                Code::NotStored.because(format!("Cannot write {}: {error}.", page.display()))
            })?;
        }
        if origin.document != Some(Key::File(page.clone())) {
            self.origins.lock().insert(kind, origin);
        }
        *self.latest.lock() = Some(kind);
        connection.editor.show_at(&page, None);
        let how = format!("Type {} here. plan.send sends it.", kind.about().2);
        connection.editor.notify(Level::Info, &how);
        Ok(())
    }

    /// The kind that was begun last, if it has text.
    pub fn unsent(&self, connection: &Connection) -> Option<Kind> {
        self.latest.lock().filter(|kind| kind.text(connection).is_some())
    }

    pub fn typed(&self, connection: &Connection, kind: Kind) -> Result<Typed, Refusal> {
        let empty = format!("There is nothing to send. Type {} first.", kind.about().2);
        let text = kind.text(connection).ok_or(Code::NothingToSend.because(empty))?;
        Ok(Typed { kind, text, origin: self.origins.lock().get(&kind).cloned() })
    }
}

impl Typed {
    /// The command that sends it, and its arguments.
    pub fn command(&self) -> (&'static str, Vec<Value>) {
        let text = json!(self.text.replace("\r\n", "\n").trim());
        let extras = match &self.origin {
            Some(Origin { uri, range, draft, .. }) => {
                json!({ "uri": uri, "range": range, "draft": draft })
            }
            // It may have been begun in a diff before a restart, so no code counts as seen.
            None => json!({ "draft": "" }),
        };
        let arguments = match self.kind {
            Kind::Remark => vec![Value::Null, Value::Null, text, extras],
            _ => vec![text, extras],
        };
        (self.kind.about().1, arguments)
    }

    /// Leaves the page for where the answer will be, and empties it.
    pub async fn sent(self, connection: &Connection, status: &Status) {
        let Connection { session, editor, .. } = connection;
        let show = |page| session.execute(Command::Show { page }, Guard::default());
        let back = self.origin.and_then(|origin| origin.document);
        match (self.kind, back.filter(|it| Kind::of(connection, it).is_none())) {
            (Kind::Task, _) => {}
            (Kind::Message, _) if status.mode == Mode::Plan => drop(show(PageKind::Plan).await),
            (Kind::Question, _) | (_, None | Some(Key::Virtual(_))) => {
                drop(show(PageKind::Conversation).await)
            }
            (_, Some(Key::File(path))) => editor.show_at(&path, None),
        }
        editor.rewrite(&self.kind.page(connection), &self.text, "").await;
    }
}
