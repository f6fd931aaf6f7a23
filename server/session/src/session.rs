//! The session: the mode, the current plan, and the settings and workspace that turns run with.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use config::{Config, Mode, Sources};
use parking_lot::Mutex;
use workspace::{View, Workspace};

use crate::commands::{ByUser, Refusal};
use crate::open_plan::{Content, OpenPlan};
use crate::pages::{self, Page, PageKind};
use crate::store::{self, Entry, Store, UndoStack};
use crate::{Editor, Level, Phase, Status};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Canonical. The first is the one that paths are relative to, and that plans are stored under.
    pub folders: Vec<PathBuf>,
    /// The editor's settings, which are trusted no more than the repository.
    pub settings: serde_json::Value,
    pub profile: Option<String>,
}

impl Options {
    /// Where this workspace's plans are stored, and its pages are named.
    pub fn store_folder(&self) -> PathBuf {
        let root = self.folders.first().map(|root| root.to_string_lossy()).unwrap_or_default();
        let name = plan::slug(root.rsplit(['/', '\\']).next().unwrap_or_default());
        let state =
            std::path::absolute(config::state_dir()).unwrap_or_else(|_| config::state_dir());
        // Open documents are keyed by canonical path, and the folder may not exist yet.
        let real = state.ancestors().find_map(|part| {
            Some(dunce::canonicalize(part).ok()?.join(state.strip_prefix(part).ok()?))
        });
        real.unwrap_or(state)
            .join("workspaces")
            .join(format!("{name}-{:016x}", text::fingerprint(&root)))
    }
}

pub struct Session {
    pub(crate) editor: Arc<dyn Editor>,
    pub(crate) store: Arc<Store>,
    pub(crate) undo: UndoStack,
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
            undo: UndoStack::new(store.clone()),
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
        let Options { folders, settings, profile } = self.state.lock().options.clone();
        let config =
            config::load(&Sources { root: folders.first().cloned(), editor: settings, profile })?;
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

    /// Returns once the session waits for the user.
    pub async fn settled(&self) -> Status {
        if let Some(plan) = self.current() {
            let _ = plan.phase.subscribe().wait_for(|phase| *phase != Phase::Working).await;
        }
        self.status()
    }

    pub fn status(&self) -> Status {
        // Work changes the phase last, so the rest is at least as new as the phase.
        let current = self.current();
        let phase = current.as_ref().map_or(Phase::Idle, |plan| plan.phase());
        let (model, profile, profiles) = {
            let state = self.state.lock();
            (state.model.clone(), state.options.profile.clone(), state.profiles.clone())
        };
        let text = current.as_ref().map(|plan| plan.text()).unwrap_or_default();
        let parsed = plan::parse(&text);
        let mut status = Status {
            mode: self.mode(),
            phase,
            plan_uri: None,
            plan: text.to_string(),
            error: None,
            plan_id: None,
            title: parsed.title.clone(),
            revision: None,
            conversation_uri: None,
            diff_uri: None,
            offer: false,
            reply: None,
            questions: Vec::new(),
            consent: None,
            staged: None,
            checks: Vec::new(),
            steps: Vec::new(),
            tokens: model::Usage::default(),
            model,
            profile,
            profiles,
        };
        let Some(plan) = current else { return status };
        status.plan_id = Some(plan.id.clone());
        status.plan_uri = Some(plan.page.uri());
        status.conversation_uri = Some(plan.conversation.page.uri());
        status.revision = Some(plan.revision_of(&text));
        status.steps = plan.outcomes(&parsed);
        let previewed = {
            let work = plan.work.lock();
            status.tokens = work.tokens;
            status.checks.clone_from(&work.results.checks);
            if phase == Phase::Asking {
                status.questions.clone_from(&work.questions);
            }
            work.staged.as_ref().is_some_and(|build| build.order.plan == *text)
        };
        let live = plan.live.lock();
        status.error.clone_from(&live.error);
        status.consent = live.consent.as_ref().map(|(consent, _)| consent.clone());
        status.reply.clone_from(&live.reply);
        status.offer = phase == Phase::Idle
            && status.mode == Mode::Plan
            && live.offer == status.revision
            && parsed.conflicts.is_empty();
        status.staged = live.staged.clone().filter(|staged| !staged.preview || previewed);
        status.staged.iter().for_each(|staged| status.checks.clone_from(&staged.checks));
        status.diff_uri = status.staged.as_ref().map(|_| plan.diff.page.uri());
        status
    }

    pub(crate) fn publish(&self) -> Status {
        // Under a lock, so that the last status sent is the newest.
        let _publishing = self.publishing.lock();
        let status = self.status();
        self.editor.status_changed(&status);
        status
    }

    /// The workspace's plans, newest first.
    pub fn history(&self) -> Vec<Entry> {
        self.save();
        self.store.entries().collect()
    }

    /// Whether there is a change set to take back.
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    /// Stores all typing now. Blocks.
    pub fn save(&self) {
        let open: Vec<_> = self.state.lock().open.values().cloned().collect();
        open.iter().for_each(|plan| plan.save_texts());
    }

    /// Stores `content` under a new id.
    pub(crate) fn create(&self, content: Content) -> Arc<OpenPlan> {
        let mut content = Some(content);
        loop {
            let id = format!("{:08x}", RandomState::new().hash_one(()) as u32);
            if !self.store.folder.join(&id).exists()
                && let Some(plan) =
                    self.hold(&id, || content.take().expect("a plan is opened once"))
            {
                plan.touch();
                return plan;
            }
        }
    }

    /// A stored plan. If another window holds it, a copy, so that neither harms the other.
    pub(crate) fn load(&self, id: &str) -> Result<Arc<OpenPlan>, Refusal> {
        if let Some(plan) = self.load_unless_held(id)? {
            return Ok(plan);
        }
        self.editor.notify(Level::Info, "That plan is open in another window, so this is a copy.");
        let copy = self.create(self.content(id)?);
        copy.save();
        Ok(copy)
    }

    pub(crate) fn load_unless_held(&self, id: &str) -> Result<Option<Arc<OpenPlan>>, Refusal> {
        if let Some(plan) = self.state.lock().open.get(id) {
            return Ok(Some(plan.clone()));
        }
        let content = self.content(id)?;
        Ok(self.hold(id, || content))
    }

    pub(crate) fn content(&self, id: &str) -> Result<Content, Refusal> {
        let open = self.state.lock().open.get(id).cloned();
        match (open, self.store.about(id)) {
            (Some(plan), _) => Ok(plan.content()),
            (None, Some(about)) if about.format <= store::FORMAT => {
                Ok(Content::read(&self.store, id, about))
            }
            (None, Some(_)) => {
                Err(format!("Plan {id} was stored by a newer plan-ls. Upgrade to open it.").into())
            }
            (None, None) => {
                Err(format!("This workspace has no plan {id}. History lists its plans.").into())
            }
        }
    }

    fn hold(&self, id: &str, content: impl FnOnce() -> Content) -> Option<Arc<OpenPlan>> {
        let plan = OpenPlan::open(id, content, &self.store, &self.editor)?;
        self.state.lock().open.insert(id.to_owned(), plan.clone());
        Some(plan)
    }

    pub(crate) fn make_current(&self, plan: Option<Arc<OpenPlan>>) {
        let earlier = std::mem::replace(&mut self.state.lock().current, plan.clone());
        if let Some(plan) = plan {
            plan.page.publish();
            plan.conversation.page.publish();
        }
        if let Some(earlier) = earlier {
            earlier.save_texts();
            self.release(&earlier);
        }
    }

    /// Lets go of a plan that nothing needs, so that another window can take it.
    pub(crate) fn release(&self, plan: &OpenPlan) {
        let in_use = plan.page.is_open() || plan.conversation.page.is_open();
        let mut state = self.state.lock();
        if !in_use && state.current.as_ref().is_none_or(|current| current.id != plan.id) {
            state.open.remove(&plan.id);
        }
    }

    /// Which of the session's pages a path is, and its plan if this process holds that.
    pub fn page_at(&self, path: &Path) -> Option<(PageKind, Option<Arc<OpenPlan>>)> {
        let (kind, id) = pages::identify(&self.store.folder, path)?;
        Some((kind, self.state.lock().open.get(id).cloned()))
    }

    /// A page's text, for an editor that is about to open it.
    pub fn read_page(&self, path: &Path) -> Result<Arc<str>, Refusal> {
        Ok(self.page(path)?.0.text())
    }

    /// The editor has opened a page. With no current plan, its plan becomes current.
    pub fn page_opened(&self, path: &Path) {
        let (page, plan) = match self.page(path) {
            Ok(found) => found,
            Err(refusal) => return self.tell_once(Level::Warning, &refusal.message),
        };
        page.opened();
        let Some(plan) = plan else { return };
        plan.touch();
        if self.current().is_none() && page.path == plan.page.path && !plan.about.lock().archived {
            self.make_current(Some(plan));
            self.publish();
        }
    }

    /// Some editors start a server for each root, and so give a plan to one that does not own it.
    pub fn file_opened(&self, path: &Path) {
        let in_store = self.store.folder.parent().is_some_and(|all| path.starts_with(all));
        if in_store && path.to_string_lossy().ends_with(pages::PLAN_SUFFIX) {
            let message = "This plan belongs to the plan-ls of another workspace, which sees it only as saved. Attach that server to this buffer.";
            self.tell_once(Level::Warning, message);
        }
    }

    pub fn page_changed(&self, path: &Path) {
        if let Some((_, Some(plan))) = self.page_at(path) {
            plan.touch();
        }
    }

    /// To be called before the editor's buffer is forgotten.
    pub fn page_closing(&self, path: &Path) {
        let Ok((page, plan)) = self.page(path) else { return };
        page.closing();
        if let Some(plan) = plan {
            plan.save_texts();
            self.release(&plan);
        }
    }

    fn page(&self, path: &Path) -> Result<(Arc<Page>, Option<Arc<OpenPlan>>), Refusal> {
        let (kind, id) = pages::identify(&self.store.folder, path)
            .ok_or("That is not a document of plan-ls.")?;
        if kind == PageKind::History {
            return Ok((self.history.clone(), None));
        }
        let held = "That plan is open in another window, so what you type in it here is not stored. Resume it to get a copy.";
        let plan = self.load_unless_held(id)?.ok_or(held)?;
        let page = [&plan.page, &plan.conversation.page, &plan.diff.page]
            .into_iter()
            .find(|page| page.path == path);
        Ok((page.ok_or("That plan has no such document.")?.clone(), Some(plan)))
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
