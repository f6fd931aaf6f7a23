//! Runs the model's commands in the sandbox, as far as the user allows them.

use std::sync::atomic::{AtomicBool, Ordering};

use agent::{Command, Ending, Ran};
use config::{Config, Role};
use host::{Job, Rehearsed};
use workspace::View;

use super::permits::Permits;
use super::worker::Worker;
use crate::Level;

const OUTPUT_ROOM: usize = 24_000;

#[derive(Default)]
pub(super) struct Runner {
    permits: Permits,
    has_run: AtomicBool,
}

impl Runner {
    /// With what the model is told of its commands. `None` if no command is allowed, or there is no sandbox.
    pub async fn open(worker: &Worker, config: &Config, role: Role) -> Option<(Runner, String)> {
        let building = matches!(role, Role::Build);
        let permits = match building {
            true => Permits::for_checks(
                config,
                &worker.context.store,
                &worker.pages.parsed().commands(),
            ),
            false => Permits::for_planning(config),
        };
        if permits.is_empty() {
            return None;
        }
        if let Err(why) = worker.context.sandbox().await {
            let message = format!("The model cannot run commands, as there is no sandbox: {why}.");
            worker.context.tell_once(Level::Warning, &message);
            return None;
        }
        let allowed = permits.describe();
        Some((Runner { permits, has_run: AtomicBool::new(false) }, allowed))
    }

    pub async fn run(
        &self,
        worker: &Worker,
        config: &Config,
        command: Command<'_>,
        view: View,
    ) -> Result<Ran, String> {
        let words = self.permits.words(command.line)?;
        if let Ok([git, rest @ ..]) = host::split(command.line).as_deref()
            && git == "git"
        {
            let rest = rest.to_vec();
            let answer = tokio::task::spawn_blocking(move || view.git(&rest)).await;
            let output =
                answer.map_err(|error| error.to_string())?.map_err(|error| error.to_string())?;
            return Ok(Ran { ending: Ending::Answered, output, changed: Vec::new() });
        }
        let fresh = !self.has_run.swap(true, Ordering::Relaxed) || command.fresh;
        let job =
            Job { stdin: command.stdin.map(str::to_owned), ..Job::new(words, view, config, fresh) };
        let ran = worker.context.sandbox().await?.run(job, &mut |_| {}).await;
        let Rehearsed { ran, changed, .. } =
            ran.map_err(|why| format!("The sandbox could not run it: {why}"))?;
        let ending = match ran.ending {
            host::Ending::Exit(code) => Ending::Exit(code),
            host::Ending::Stopped(limit) => Ending::Stopped(limit.to_string()),
        };
        Ok(Ran { ending, output: shown(&ran.output, OUTPUT_ROOM), changed })
    }
}

/// Output as a model may see it. It is masked first, since a cut could split a token.
pub(super) fn shown(output: &str, room: usize) -> String {
    if workspace::holds_private_key(output.as_bytes()) {
        return "[The output is withheld, because it holds a private key.]".to_owned();
    }
    host::digest(&workspace::mask_output(output), room)
}
