//! The session in a program of your own: plans a task in the current folder, and prints the diff
//! that building it would make. Nothing is written there.

use std::process::ExitCode;
use std::sync::Arc;

use plan_ls_session::{ApplyError, Command, Editor, Guard, Landed, Level, Options, Phase, Session};
use text::Change;

struct Printer;

#[async_trait::async_trait]
impl Editor for Printer {
    async fn apply(&self, _: &[Change]) -> Result<Landed, ApplyError> {
        Err(ApplyError::Failed("This program only previews.".to_owned()))
    }

    fn notify(&self, _: Level, message: &str) {
        eprintln!("{}", text::printable(message));
    }
}

#[tokio::main]
async fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    // The sandbox starts this program again, to confine a command.
    if let Some(code) = plan_ls_session::serve_sandbox() {
        return Ok(code);
    }
    let task = std::env::args().nth(1).ok_or("give a task")?;
    let folders = vec![dunce::canonicalize(".")?];
    let session = Session::new(Arc::new(Printer), Options { folders, ..Options::default() });

    for command in
        [Command::Enter { task: Some(task), location: None }, Command::Preview { steps: None }]
    {
        session.execute(command, Guard::default()).await?;
        while session.settled().await.phase == Phase::Asking {
            let proceed = Command::Send { text: Some("proceed".to_owned()), location: None };
            session.execute(proceed, Guard::default()).await?;
        }
    }

    let status = session.status();
    println!("{}", text::printable(&status.plan));
    for file in status.staged.into_iter().flat_map(|staged| staged.files) {
        let [before, after] = [file.change.before, file.change.after]
            .map(|side| side.map(|side| side.text).unwrap_or_default());
        println!(
            "{}",
            text::printable(&format!("{}\n{}", file.path, text::unified(&before, &after)))
        );
    }
    Ok(ExitCode::SUCCESS)
}
