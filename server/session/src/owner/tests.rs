//! A panic ends the work that it happens in, and the plan goes on. The faults are the editor's here.
#![expect(clippy::disallowed_methods, reason = "each test runs in a process of its own")]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use futures::stream::BoxStream;
use model::{EditorModel, EditorModels, Part};

use crate::{
    ApplyError, Code, Command, Editor, Event, Guard, Landed, Level, Options, Phase, Refusal,
    Session, Status,
};

/// Panics once in each place for which its flag is set.
#[derive(Default)]
struct Faulty {
    in_job: bool,
    in_transition: AtomicBool,
}

#[async_trait::async_trait]
impl Editor for Faulty {
    async fn apply(&self, _: &[text::Change]) -> Result<Landed, ApplyError> {
        unreachable!("nothing is built")
    }

    fn notify(&self, _: Level, _: &str) {}

    fn event(&self, _: &str, _: u64, _: &Event) {
        assert!(!self.in_transition.swap(false, SeqCst));
    }

    fn models(&self) -> Option<Arc<dyn EditorModels>> {
        Some(Arc::new(NoModels { panics: self.in_job.into() }))
    }
}

struct NoModels {
    panics: AtomicBool,
}

#[async_trait::async_trait]
impl EditorModels for NoModels {
    async fn list(&self) -> Vec<EditorModel> {
        assert!(!self.panics.swap(false, SeqCst));
        Vec::new()
    }

    fn chat(&self, _: serde_json::Value) -> BoxStream<'static, Result<Part, model::Error>> {
        unreachable!("there is no model")
    }
}

/// A session finds its folders in the environment, so the test is started again in an empty one.
/// Only there does it get a session.
fn session(editor: Faulty) -> Option<Arc<Session>> {
    const CHILD: &str = "IN_OWN_PROCESS";
    if let Some(folder) = std::env::var_os(CHILD) {
        let options = Options { folders: vec![folder.into()], ..Options::default() };
        return Some(Session::new(Arc::new(editor), options));
    }
    let [home, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let config = home.path().join("config.toml");
    std::fs::write(&config, "plan.model = 'vscode/m'").unwrap();
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env_clear()
        .env(CHILD, dunce::canonicalize(folder.path()).unwrap())
        .envs([
            ("HOME", home.path()),
            ("PLAN_LS_STATE_DIR", home.path()),
            ("PLAN_LS_CONFIG", &config),
        ])
        .env("PLAN_LS_DISCOVER", "none")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains(" 1 passed"), "{report}");
    None
}

async fn send(session: &Session) -> Result<Status, Refusal> {
    let send = Command::Send { text: Some("Add a flag".to_owned()), location: None };
    session.execute(send, Guard::default()).await?;
    Ok(tokio::time::timeout(Duration::from_secs(30), session.settled()).await.unwrap())
}

/// With no model, a job that runs ends in this error.
async fn assert_goes_on(session: &Session) {
    assert_eq!(session.settled().await.phase, Phase::Idle);
    let status = send(session).await.unwrap();
    assert_eq!(status.phase, Phase::Idle);
    assert!(matches!(status.error_data, Some(Code::Model { .. })), "{status:?}");
}

#[tokio::test]
async fn a_job_that_panics_fails_and_the_next_one_runs() {
    let Some(session) = session(Faulty { in_job: true, ..Faulty::default() }) else {
        return;
    };
    assert_eq!(send(&session).await.unwrap().error, Some(Refusal::panicked().message));
    assert_goes_on(&session).await;
}

#[tokio::test]
async fn a_transition_that_panics_is_refused_and_leaves_no_job_to_wait_for() {
    let editor = Faulty { in_transition: true.into(), ..Faulty::default() };
    let Some(session) = session(editor) else { return };
    assert_eq!(send(&session).await.unwrap_err().message, Refusal::panicked().message);
    assert_goes_on(&session).await;
}
