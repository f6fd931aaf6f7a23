//! Runs the model's commands in the sandbox, as far as the user allows them.

use std::sync::atomic::{AtomicBool, Ordering};

use agent::{Command, Ending, Ran};
use config::{Config, Role};
use host::{Installing, Job};
use workspace::View;

use super::worker::Worker;
use super::{consent, sandboxed};
use crate::Level;
use crate::allowed_commands::{AllowedCommands, RunOn};
use crate::draft::Install;

const OUTPUT_ROOM: usize = 24_000;
/// What the sandbox's stand-in for the repository answers. The rest goes to the `git` tool.
const GIT_IN_SANDBOX: &[&str] = &["describe", "ls-files", "rev-parse"];

#[derive(Default)]
pub(super) struct Runner {
    is_building: bool,
    has_run: AtomicBool,
    /// The user is asked one thing at a time, also by sub-agents.
    asking: tokio::sync::Mutex<()>,
}

impl Runner {
    /// With what the model is told of its commands. `None` if it can run none.
    pub async fn open(
        worker: &Worker,
        config: &Config,
        role: Role,
        view: &View,
    ) -> Option<(Runner, String)> {
        let runner = Runner { is_building: matches!(role, Role::Build), ..Runner::default() };
        let permits = runner.permits(worker, config);
        if permits.is_empty() && !runner.is_building {
            return None;
        }
        let sandbox = match worker.context.sandbox().await {
            Ok(sandbox) => sandbox,
            Err(_) if permits.is_empty() => return None,
            Err(why) => {
                let news = format!("The model cannot run commands, as there is no sandbox: {why}.");
                worker.context.tell_once(Level::Warning, &news);
                return None;
            }
        };
        let said = [
            Some(permits.describe()).filter(|allowed| !allowed.is_empty()),
            runner.is_building.then(|| "Others ask the user, so be sparing.".to_owned()),
            (!sandbox.has_loopback())
                .then(|| "No test can start a server, here or in the plan's checks.".to_owned()),
            host::project_tools(view),
        ];
        Some((runner, said.into_iter().flatten().collect::<Vec<_>>().join(" ")))
    }

    /// Read for each command, since the user may have just given a consent or withdrawn one.
    fn permits(&self, worker: &Worker, config: &Config) -> AllowedCommands {
        if !self.is_building {
            return AllowedCommands::for_planning(config);
        }
        let checks = worker.pages.parsed().commands();
        AllowedCommands::for_checks(config, &worker.context.store, &checks, RunOn::Sandbox)
    }

    pub async fn run(
        &self,
        worker: &Worker,
        config: &Config,
        command: Command<'_>,
        view: View,
    ) -> Result<Ran, String> {
        if let Ok([git, rest @ ..]) = host::split(command.line).as_deref()
            && git == "git"
            && rest.first().is_none_or(|word| !GIT_IN_SANDBOX.contains(&word.as_str()))
        {
            // Nobody is asked for what the model has a tool for.
            if !self.is_building {
                self.allowed(worker, config, command).await?;
            }
            let rest = rest.to_vec();
            let answer = tokio::task::spawn_blocking(move || view.git(&rest)).await;
            let output =
                answer.map_err(|error| error.to_string())?.map_err(|error| error.to_string())?;
            return Ok(Ran { ending: Ending::Answered, output, changed: Vec::new() });
        }
        let network = command.network && self.is_building;
        let (words, afterwards) = if network {
            let installing = Installing::of(command.line)?;
            let _alone = self.asking.lock().await;
            consent::for_network(worker, installing.line, command.stdin).await?;
            (installing.words, installing.afterwards)
        } else {
            (self.allowed(worker, config, command).await?, None)
        };
        let install = {
            let install = &mut worker.commands.lock().install;
            if network {
                Some(&*install.get_or_insert_with(Install::new))
            } else {
                install.as_ref()
            }
            .map(|install| install.id)
        };
        let fresh = !self.has_run.swap(true, Ordering::Relaxed) || command.fresh;
        let stdin = command.stdin.map(str::to_owned);
        let job = Job { stdin, network, install, ..Job::new(words, view.clone(), config, fresh) };
        let run = sandboxed::run(worker, job, &mut |_| {})
            .await
            .map_err(|why| format!("It was not run: {why}."))?;

        let mut log = worker.commands.lock();
        let mut output = sandboxed::shown(&run.ran.output, OUTPUT_ROOM);
        let hidden = sandboxed::hidden(&run, &view);
        if run.ran.ending == host::Ending::Exit(0) {
            log.passed.insert(command.line.to_owned(), host::passed(&run.ran.output));
            log.install
                .iter_mut()
                .for_each(|install| install.afterwards.extend(afterwards.clone()));
        } else if !hidden.is_empty() {
            output += &format!("\n[Hidden from commands, as secrets: {}]", hidden.join(", "));
        }
        let ending = match run.ran.ending {
            host::Ending::Exit(code) => Ending::Exit(code),
            host::Ending::Stopped(limit) => Ending::Stopped(limit.to_string()),
        };
        Ok(Ran { ending, output: log.unless_repeated(command.line, output), changed: run.changed })
    }

    async fn allowed(
        &self,
        worker: &Worker,
        config: &Config,
        command: Command<'_>,
    ) -> Result<Vec<String>, String> {
        let _alone = self.asking.lock().await;
        let permits = self.permits(worker, config);
        if let Some(words) = permits.words(command.line)? {
            return Ok(words);
        }
        if !self.is_building {
            return Err(format!("That command is not allowed. {}", permits.describe()));
        }
        let words = host::split(command.line)?;
        consent::for_command(worker, command, &words).await.map(|()| words)
    }
}
