//! The methods that plugins add to LSP. `docs/protocol.md` describes them.

use serde::Deserialize;
use serde_json::{Value, json};
use session::{Command, Guard, Surroundings};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Location, TextDocumentIdentifier, WorkDoneProgressCancelParams};

use super::commands::{location, refusal};
use super::documents::Key;
use super::handlers::Server;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Context {
    active: Option<Location>,
    diagnostics: Vec<Reported>,
}

#[derive(Deserialize)]
struct Reported {
    #[serde(flatten)]
    place: Location,
    severity: Option<u8>,
    message: String,
    source: Option<String>,
}

impl Server {
    pub async fn read(&self, document: TextDocumentIdentifier) -> Result<Value> {
        let connection = self.connection();
        let page = Key::of(&document.uri).and_then(|key| connection.editor.page_path(&key));
        let page = page.ok_or_else(|| refusal("That is not a document of plan-ls."))?;
        Ok(json!({ "text": connection.session.read_page(&page).map_err(refusal)? }))
    }

    pub async fn history(&self, _: Value) -> Result<Value> {
        let session = self.connection().session.clone();
        tokio::task::spawn_blocking(move || json!(session.history())).await.map_err(refusal)
    }

    pub async fn changes(&self, _: Value) -> Result<Value> {
        let connection = self.connection();
        let view = connection.session.view().map_err(refusal)?;
        let files = connection.session.status().staged.into_iter().flat_map(|staged| staged.files);
        let describe = |file: session::StagedFile| {
            let text::Change { before, after, .. } = &file.change;
            json!({
                "path": file.path,
                "uri": connection.documents.uri(&Key::File(file.change.path().to_owned())),
                "from": before.as_ref().filter(|before| before.path != file.change.path()).map(|before| view.name(&before.path)),
                "action": file.action,
                "held": file.held,
                "before": before.as_ref().map(|file| &file.text),
                "after": after.as_ref().map(|file| &file.text),
            })
        };
        Ok(files.map(describe).collect())
    }

    pub async fn context(&self, context: Context) {
        let diagnostic = |found: Reported| {
            let session::Location { path, lines } =
                location(&found.place.uri, Some(found.place.range))?;
            let message = found.source.map(|source| format!("[{source}] ")).unwrap_or_default()
                + &found.message;
            Some(session::Diagnostic {
                path,
                line: lines?.0,
                is_error: found.severity.is_none_or(|severity| severity == 1),
                message,
            })
        };
        self.connection().session.set_surroundings(Surroundings {
            active: context.active.and_then(|active| location(&active.uri, Some(active.range))),
            diagnostics: context.diagnostics.into_iter().filter_map(diagnostic).collect(),
        });
    }

    pub async fn cancel_progress(&self, _: WorkDoneProgressCancelParams) {
        let session = &self.connection().session;
        if session.phase() == session::Phase::Working {
            let _ = session.execute(Command::Cancel, Guard::default()).await;
        }
    }
}
