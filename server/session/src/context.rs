//! What all of a workspace's plans share: the editor, the settings, the code and the store.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use config::{Config, ModelName, Sources};
use parking_lot::Mutex;
use plan::Bounds;
use tokio::sync::{mpsc, oneshot};
use workspace::{View, Workspace};

use crate::allowed_commands::{AllowedCommands, RunOn};
use crate::draft::Draft;
use crate::machine::State;
use crate::refusal::{Result, require};
use crate::store::{self, Store};
use crate::{Code, Command, Editor, EditorContext, Guard, Level, undo};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Canonical. The first is the one that paths are relative to.
    pub folders: Vec<PathBuf>,
    /// The editor's settings, which are trusted no more than the repository.
    pub settings: serde_json::Value,
    pub profile: Option<String>,
    /// From `--model`, or chosen with no plan open. A plan that is worked on takes it over.
    pub model: Option<ModelName>,
    /// Files, folders and globs that any build may change, from `--allow`.
    pub allow: Vec<String>,
}

impl Options {
    /// Where this workspace's plans are stored, and its pages are named.
    pub fn store_folder(&self) -> PathBuf {
        store::locate(&self.folders)
    }
}

/// What a plan has to tell the session, which alone knows the other plans.
pub(crate) enum ToSession {
    StateChanged(String, Arc<State>),
    /// The current plan, or a setting, is another.
    StatusChanged,
    /// The user has picked this in a prompt.
    Chosen(Command, Guard),
    /// These steps of this plan were undone or redone. It is answered once that is stored.
    Built {
        plan: String,
        steps: Vec<u64>,
        built: bool,
        done: oneshot::Sender<()>,
    },
}

pub(crate) struct Context {
    pub editor: Arc<dyn Editor>,
    pub store: Arc<Store>,
    pub undo: undo::History,
    pub models: model::Models,
    pub mcp: host::Mcp,
    /// Change sets land one at a time, in the order in which they come.
    pub apply_queue: tokio::sync::Mutex<()>,
    /// `None` in an editor with no plugin of ours.
    pub editor_context: Mutex<Option<EditorContext>>,
    /// The models that no prompt has settled, for the next list of code actions.
    pub offered_models: Mutex<Vec<String>>,
    sandbox: tokio::sync::OnceCell<host::Sandbox>,
    /// Why the last probe failed, and until when that answer is kept.
    no_sandbox: Mutex<Option<(String, Instant)>>,
    settings: Mutex<Settings>,
    focus: Mutex<Focus>,
    to_session: mpsc::UnboundedSender<ToSession>,
}

#[derive(Default)]
struct Settings {
    options: Options,
    /// The last config that could be read.
    config: Arc<Config>,
    workspace: Option<(workspace::Settings, Arc<Workspace>)>,
    told: HashSet<String>,
}

/// The editor has one progress line, which is the current plan's.
#[derive(Default)]
struct Focus {
    current: Option<String>,
    activities: HashMap<String, String>,
}

impl Context {
    pub fn new(
        editor: Arc<dyn Editor>,
        options: Options,
        to_session: mpsc::UnboundedSender<ToSession>,
    ) -> Self {
        let store = Arc::new(Store::new(&options.folders, editor.clone()));
        Self {
            undo: undo::History::new(&store.folder),
            models: model::Models::default().with_editor(editor.models()),
            mcp: host::Mcp::default(),
            apply_queue: Default::default(),
            editor_context: Mutex::default(),
            offered_models: Mutex::default(),
            sandbox: Default::default(),
            no_sandbox: Mutex::default(),
            settings: Mutex::new(Settings { options, ..Settings::default() }),
            focus: Mutex::default(),
            editor,
            store,
            to_session,
        }
    }

    pub fn send(&self, message: ToSession) {
        let _ = self.to_session.send(message);
    }

    pub fn options(&self) -> Options {
        self.settings.lock().options.clone()
    }

    pub fn change_options<T>(&self, change: impl FnOnce(&mut Options) -> T) -> T {
        let mut settings = self.settings.lock();
        let folders = settings.options.folders.clone();
        let result = change(&mut settings.options);
        if folders != settings.options.folders {
            settings.workspace = None;
        }
        result
    }

    /// Read afresh for each job, so that a changed file needs no restart.
    pub fn config(&self) -> Result<Config> {
        let Options { folders, settings, profile, model, .. } = self.options();
        let mut config = config::load(&Sources { folders, editor: settings, profile })?;
        model.inspect(|name| config.choose_model(name));
        for warning in &config.warnings {
            self.tell_once(Level::Warning, warning);
        }
        let mut settings = self.settings.lock();
        settings.config = config.clone().into();
        settings.workspace.take_if(|(known, _)| *known != workspace_settings(&config));
        Ok(config)
    }

    /// The config as it was last read, for what is asked at every keystroke.
    pub fn last_config(&self) -> Arc<Config> {
        self.settings.lock().config.clone()
    }

    /// Whether drafts are built ahead; `None` until the user has said.
    pub fn builds_ahead(&self) -> Option<bool> {
        self.last_config().ahead.or_else(|| self.store.preferences().ahead)
    }

    /// True only the first time that it is asked about this.
    pub fn is_first(&self, occasion: &str) -> bool {
        self.settings.lock().told.insert(occasion.to_owned())
    }

    pub fn tell_once(&self, level: Level, message: &str) {
        if self.is_first(message) {
            self.editor.notify(level, message);
        }
    }

    /// The code as it is now: open buffers over the disk.
    pub fn view(&self) -> Result<View> {
        let known = self.settings.lock().workspace.as_ref().map(|(_, it)| it.clone());
        let workspace = match known {
            Some(workspace) => workspace,
            None => {
                // Every job fails on a broken config, so these defaults serve only the user.
                let wanted = workspace_settings(&self.config().unwrap_or_default());
                let mut settings = self.settings.lock();
                let none = "No folder is open. Open your project's folder, then try again.";
                require(!settings.options.folders.is_empty(), Code::NoFolder, none)?;
                let workspace = Workspace::open(&settings.options.folders, wanted.clone())?;
                settings.workspace = Some((wanted, workspace.clone()));
                workspace
            }
        };
        Ok(workspace.view(self.editor.buffers()))
    }

    /// Probed at each need until there is one. The error says why there is none.
    pub async fn sandbox(&self) -> std::result::Result<&host::Sandbox, String> {
        let view = self.view().map_err(|refusal| refusal.message)?;
        let tops = view.tops();
        let probe = || async {
            let started = Instant::now();
            let kept = self.no_sandbox.lock().clone().filter(|(_, until)| started < *until);
            if let Some((why, _)) = kept {
                return Err(why);
            }
            let found = host::Sandbox::probe(self.store.folder.join("sandbox"), &tops).await;
            // A probe that fails slowly must not hold up every command.
            let until = Instant::now() + started.elapsed() * 4;
            *self.no_sandbox.lock() = found.as_ref().err().map(|why| (why.clone(), until));
            found
        };
        self.sandbox.get_or_try_init(probe).await
    }

    /// The plan's checks that a consent would let run in the sandbox.
    pub fn checks_to_allow(&self, plan: &plan::Plan) -> Vec<String> {
        let checks = plan.commands();
        if checks.is_empty() || cfg!(windows) || self.no_sandbox.lock().is_some() {
            return Vec::new();
        }
        AllowedCommands::for_checks(&self.last_config(), &self.store, &checks, RunOn::Sandbox)
            .lacking(&checks)
    }

    /// The files that a draft may change with no review, those of `--allow` included.
    pub fn bounds_of(&self, draft: &Draft) -> Bounds {
        let mut bounds = Bounds::allowing(&self.options().allow);
        bounds.extend(draft.bounds.clone());
        bounds
    }

    /// A command on the real files would not see what is only in a buffer.
    pub fn require_saved(&self) -> Result {
        let view = self.view()?;
        let tops = view.tops();
        let mut files: Vec<_> = view.differences().into_keys().collect();
        files.retain(|path| tops.iter().any(|top| path.starts_with(top)));
        let Some(first) = files.first().map(|path| view.name(path)) else { return Ok(()) };
        let which = match files.len() - 1 {
            0 => format!("{first} is"),
            more => format!("{first} and {more} more are"),
        };
        Err(Code::Unsaved { files }.because(format!(
            "{which} not saved, so the commands would test old text. Save all (in Helix, :write-all), then verify again."
        )))
    }

    pub fn current(&self) -> Option<String> {
        self.focus.lock().current.clone()
    }

    pub fn set_current(&self, plan: Option<String>) {
        let mut focus = self.focus.lock();
        let activity = plan.as_ref().and_then(|plan| focus.activities.get(plan));
        self.editor.progress(activity.map(String::as_str));
        focus.current = plan;
        self.send(ToSession::StatusChanged);
    }

    /// What a plan is doing; `None` when its work has ended.
    pub fn set_activity(&self, plan: &str, activity: Option<&str>) {
        let mut focus = self.focus.lock();
        let before = match activity {
            Some(activity) => focus.activities.insert(plan.to_owned(), activity.to_owned()),
            None => focus.activities.remove(plan),
        };
        if before.as_deref() != activity && focus.current.as_deref() == Some(plan) {
            self.editor.progress(activity);
        }
    }
}

fn workspace_settings(config: &Config) -> workspace::Settings {
    workspace::Settings {
        read_roots: config.read_roots.clone(),
        secret_patterns: config.secret_patterns.clone(),
        private: vec![config::state_dir(), config::user_file()],
        indexes: Some(config::state_dir().join("index")),
    }
}
