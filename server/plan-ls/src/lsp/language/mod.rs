//! Language features for plans, one request to a file. In any other document they answer nothing,
//! so that other servers' answers stand; source files get only the hints that lead to a step.

pub mod completion;
pub mod definition;
mod diagnostics;
mod facts;
pub mod fixes;
pub mod highlights;
mod hints;
pub mod hover;
pub mod lenses;
pub mod links;
mod news;
mod opinion;
mod page;
pub mod steps;
pub mod symbols;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use session::PageKind;
use tokio::sync::Notify;
use tower_lsp::lsp_types::*;

use self::facts::Answers;
pub use self::page::answer;
use super::connection::Connection;
use super::documents::Key;
use super::profile::Profile;

/// The `source` of our diagnostics.
pub const SOURCE: &str = "plan-ls";
/// How often planned files are looked at unasked: Helix and Neovim report no outside changes.
const POLL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Language {
    /// The open plans, each with what is known of the names in it.
    plans: Mutex<HashMap<Key, Arc<Answers>>>,
    /// The other open files.
    sources: Mutex<HashSet<Key>>,
    diagnostics_due: Notify,
    hints_due: Notify,
}

/// The capabilities of this module, and no others.
pub fn capabilities(profile: &Profile) -> ServerCapabilities {
    ServerCapabilities {
        definition_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(["/", "@", "`"].map(String::from).into()),
            ..Default::default()
        }),
        ..highlights::capabilities(profile)
    }
}

/// Starts the tasks that keep diagnostics, hints and lenses fresh.
pub fn start(connection: &Arc<Connection>) {
    tokio::spawn(diagnostics::publish(connection.clone()));
    tokio::spawn(hints::publish(connection.clone()));
    let (connection, watcher) = (connection.clone(), connection.clone());
    tokio::spawn(async move {
        loop {
            watcher.editor.trail_news.notified().await;
            watcher.language.diagnostics_due.notify_one();
        }
    });
    tokio::spawn(async move {
        loop {
            let news = connection.editor.status_news.notified();
            if tokio::time::timeout(POLL, news).await.is_ok() {
                connection.language.workspace_changed();
                lenses::refresh(&connection);
            } else {
                connection.language.revisit(Answers::poll);
            }
        }
    });
}

impl Connection {
    pub fn document_opened(&self, key: &Key) {
        match self.page(key) {
            Some((PageKind::Plan, _)) => {
                drop(self.language.plans.lock().insert(key.clone(), Arc::default()))
            }
            Some(_) => return,
            None => drop(self.language.sources.lock().insert(key.clone())),
        }
        self.language.changed(key);
    }

    pub fn document_closed(&self, key: &Key) {
        // The same file may still be open under another name.
        if self.documents.reported(key).is_none() {
            self.language.plans.lock().remove(key);
            self.language.sources.lock().remove(key);
        }
        self.language.changed(key);
        self.language.diagnostics_due.notify_one();
        self.language.hints_due.notify_one();
    }
}

impl Language {
    pub fn changed(&self, key: &Key) {
        let plans = self.plans.lock();
        let is_planned =
            |answers: &&Arc<Answers>| matches!(key, Key::File(path) if answers.file_changed(path));
        if plans.contains_key(key) || plans.values().filter(is_planned).count() > 0 {
            self.diagnostics_due.notify_one();
        }
        if plans.contains_key(key) || self.sources.lock().contains(key) {
            self.hints_due.notify_one();
        }
    }

    /// A file was saved, or a turn began or ended: anything may be different.
    pub fn workspace_changed(&self) {
        self.revisit(Answers::doubt);
        self.hints_due.notify_one();
    }

    fn revisit(&self, how: fn(&Answers)) {
        for answers in self.plans.lock().values() {
            how(answers);
            self.diagnostics_due.notify_one();
        }
    }
}
