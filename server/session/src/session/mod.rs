//! The session: the mode, the current plan, and the settings and workspace that turns run with.

mod documents;
mod holding;
mod reporting;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use config::{Config, Mode, Sources};
use parking_lot::Mutex;
use workspace::{View, Workspace};

use crate::commands::ByUser;
use crate::open_plan::OpenPlan;
use crate::pages::{self, Page};
use crate::store::{Store, canonical};
use crate::undo;
use crate::{Editor, Level, Phase, Refusal};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Canonical. The first is the one that paths are relative to, and that plans are stored under.
    pub folders: Vec<PathBuf>,
    /// The editor's settings, which are trusted no more than the repository.
    pub settings: serde_json::Value,
    pub profile: Option<String>,
    /// Files, folders and globs that any build may change, from `--allow`.
    pub allow: Vec<String>,
}

impl Options {
    /// Where this workspace's plans are stored, and its pages are named.
    pub fn store_folder(&self) -> PathBuf {
        let root = self.folders.first().map(|root| root.to_string_lossy()).unwrap_or_default();
        let name = plan::slug(root.rsplit(['/', '\\']).next().unwrap_or_default());
        let state =
            std::path::absolute(config::state_dir()).unwrap_or_else(|_| config::state_dir());
        // Open documents are keyed by canonical path, and the folder may not exist yet.
        canonical(&state)
            .join("workspaces")
            .join(format!("{name}-{:016x}", text::fingerprint(&root)))
    }
}

pub struct Session {
    pub(crate) editor: Arc<dyn Editor>,
    pub(crate) store: Arc<Store>,
    pub(crate) undo: undo::History,
    pub(crate) models: model::Models,
    pub(crate) mcp: host::Mcp,
    pub(crate) sandbox: tokio::sync::OnceCell<Result<host::Sandbox, String>>,
    pub(crate) history: Arc<Page>,
    /// Commands, and the end of a turn, happen one at a time.
    pub(crate) in_order: tokio::sync::Mutex<()>,
    pub(crate) state: Mutex<State>,
    /// Apart from `state`, and private, so that only the methods below can change it.
    modes: Mutex<Modes>,
    publishing: Mutex<()>,
}

struct Modes {
    now: Mode,
    /// What leaving plan mode restores.
    earlier: Mode,
}

#[derive(Default)]
pub(crate) struct State {
    pub options: Options,
    pub current: Option<Arc<OpenPlan>>,
    pub model: Option<String>,
    pub offered_planning: bool,
    /// `None` in an editor with no plugin of ours.
    pub surroundings: Option<crate::Surroundings>,
    /// The current plan, and others whose pages are open.
    open: HashMap<String, Arc<OpenPlan>>,
    workspace: Option<(workspace::Settings, Arc<Workspace>)>,
    profiles: Vec<String>,
    told: HashSet<String>,
}

impl Session {
    /// Must be called inside a Tokio runtime. Reads the config, and nothing else until a command.
    pub fn new(editor: Arc<dyn Editor>, options: Options) -> Arc<Self> {
        let store = Arc::new(Store::new(options.store_folder(), editor.clone()));
        let session = Arc::new(Self {
            history: Page::new(
                store.folder.join(pages::HISTORY),
                "",
                editor.clone(),
                store.clone(),
            ),
            undo: undo::History::new(&store.folder),
            models: model::Models::default(),
            mcp: host::Mcp::default(),
            sandbox: tokio::sync::OnceCell::new(),
            in_order: tokio::sync::Mutex::default(),
            state: Mutex::new(State { options, ..State::default() }),
            modes: Mutex::new(Modes { now: Mode::Plan, earlier: Mode::Execute }),
            publishing: Mutex::default(),
            editor,
            store,
        });
        match session.config() {
            Ok(config) => session.modes.lock().now = config.default_mode,
            Err(error) => session.editor.notify(Level::Error, &error.message),
        }
        session
    }

    pub fn mode(&self) -> Mode {
        self.modes.lock().now
    }

    pub(crate) fn enter_plan_mode(&self) {
        let mut modes = self.modes.lock();
        if modes.now != Mode::Plan {
            *modes = Modes { now: Mode::Plan, earlier: modes.now };
        }
        drop(modes);
        if let Some(plan) = self.current() {
            let mut live = plan.live.lock();
            (live.approved, live.requested) = Default::default();
        }
    }

    /// Promise 2: this takes a value that only a user's command has.
    pub(crate) fn leave_plan_mode(&self, _: &ByUser, mode: Option<Mode>) {
        let mut modes = self.modes.lock();
        modes.now = mode.unwrap_or(if modes.now == Mode::Plan { modes.earlier } else { modes.now });
    }

    pub fn set_folders(&self, folders: Vec<PathBuf>) {
        let mut state = self.state.lock();
        state.options.folders = folders;
        state.workspace = None;
    }

    pub fn set_settings(&self, settings: serde_json::Value) {
        self.state.lock().options.settings = settings;
        let _ = self.config();
    }

    /// Read afresh for each turn, so that a changed file needs no restart.
    pub(crate) fn config(&self) -> Result<Config, Refusal> {
        let Options { folders, settings, profile, .. } = self.state.lock().options.clone();
        let config = config::load(&Sources { folders, editor: settings, profile })?;
        for warning in &config.warnings {
            self.tell_once(Level::Warning, warning);
        }
        let mut state = self.state.lock();
        state.profiles.clone_from(&config.profiles);
        state.workspace.take_if(|(settings, _)| *settings != reach(&config));
        Ok(config)
    }

    pub(crate) fn tell_once(&self, level: Level, message: &str) {
        if self.state.lock().told.insert(message.to_owned()) {
            self.editor.notify(level, message);
        }
    }

    /// The code as it is now: open buffers over the disk.
    pub fn view(&self) -> Result<View, Refusal> {
        let known = self.state.lock().workspace.as_ref().map(|(_, workspace)| workspace.clone());
        let workspace = match known {
            Some(workspace) => workspace,
            None => {
                // No turn starts on a broken config, so these defaults serve only the user.
                let config = self.config().unwrap_or_default();
                let mut state = self.state.lock();
                if state.options.folders.is_empty() {
                    return Err(
                        "No folder is open. Open your project's folder, then try again.".into()
                    );
                }
                let workspace = Workspace::open(&state.options.folders, reach(&config))?;
                state.workspace = Some((reach(&config), workspace.clone()));
                workspace
            }
        };
        Ok(workspace.view(self.editor.buffers()))
    }

    pub fn current(&self) -> Option<Arc<OpenPlan>> {
        self.state.lock().current.clone()
    }

    pub fn phase(&self) -> Phase {
        self.current().map_or(Phase::Idle, |plan| plan.phase())
    }
}

fn reach(config: &Config) -> workspace::Settings {
    workspace::Settings {
        read_roots: config.read_roots.clone(),
        secret_patterns: config.secret_patterns.clone(),
        private: vec![config::state_dir(), config::user_file()],
        indexes: Some(config::state_dir().join("index")),
    }
}
