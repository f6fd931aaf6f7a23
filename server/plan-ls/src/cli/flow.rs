//! The terminal's commands, as sequences of the session's.

use std::cell::Cell;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use session::{Command, Guard, Level, Mode, Options, Part, Phase, Session, StagedFile, Status};

use super::prompt::{Interrupted, answer, confirm, unless_interrupted};
use super::terminal::Terminal;
use super::{Ending, print};
use crate::disk;

pub struct Flow {
    pub session: Arc<Session>,
    /// A consent was asked for, and not given.
    declined: Cell<bool>,
}

impl Flow {
    pub fn new(profile: Option<String>) -> Result<Self> {
        Self::allowing(profile, Vec::new())
    }

    /// With files, folders and globs that a build may change besides those that are stated.
    pub fn allowing(profile: Option<String>, allow: Vec<String>) -> Result<Self> {
        let folder = dunce::canonicalize(".").context("cannot find the current folder")?;
        let options = Options { folders: vec![folder], profile, allow, ..Options::default() };
        let store = options.store_folder();
        if let Some(recovery) =
            disk::recover(&store).context("cannot clear up after an apply that was interrupted")?
        {
            print::message(Level::Warning, &recovery);
        }
        let session = Session::new(Arc::new(Terminal::new(store)), options);
        Ok(Self { session, declined: Cell::new(false) })
    }

    pub async fn execute(&self, command: Command) -> Result<Status> {
        Ok(self.session.execute(command, Guard::default()).await?)
    }

    pub async fn plan(&self, task: String) -> Result<Ending> {
        ensure!(!task.trim().is_empty(), "the task is empty");
        self.planning(Command::Enter { task: Some(task), location: None }, "").await
    }

    pub async fn send(&self, message: String) -> Result<Ending> {
        let before = self.execute(Command::Resume { plan: None }).await?.plan;
        self.planning(Command::Send { text: Some(message), location: None }, &before).await
    }

    pub async fn apply(
        &self,
        plan: Option<String>,
        steps: Option<String>,
        yes: bool,
    ) -> Result<Ending> {
        self.execute(Command::Resume { plan }).await?;
        // In pair mode the change set waits, so that it can be shown first.
        self.building(Command::Exit { mode: Some(Mode::Pair), steps }, yes).await
    }

    pub async fn act(&self, text: String, yes: bool) -> Result<Ending> {
        ensure!(!text.trim().is_empty(), "the request is empty");
        self.execute(Command::Leave { mode: Some(Mode::Pair) }).await?;
        self.building(Command::Do { text, location: None }, yes).await
    }

    pub async fn verify(&self, plan: Option<String>, preview: bool) -> Result<Ending> {
        self.execute(Command::Resume { plan }).await?;
        if !preview {
            self.execute(Command::Leave { mode: Some(Mode::Pair) }).await?;
        }
        let status = match self.work(Command::Verify).await? {
            Ok(status) => status,
            Err(ending) => return Ok(ending),
        };
        if let Some(staged) = &status.staged {
            print::diff(staged, &self.session.view()?).context("cannot show the diff")?;
            print::checks(&status.checks);
        }
        let passed = status.checks.iter().all(|check| check.verdict == session::Verdict::Passed);
        Ok(if passed && !status.checks.is_empty() { Ending::Done } else { Ending::Failed })
    }

    pub async fn fix(&self, plan: Option<String>) -> Result<Ending> {
        self.execute(Command::Resume { plan }).await?;
        self.execute(Command::Leave { mode: Some(Mode::Pair) }).await?;
        self.building(Command::Fix, false).await
    }

    pub async fn undo(&self, request: session::undo::Request) -> Result<Ending> {
        Ok(match self.finish(Command::Undo(request)).await? {
            Ending::Done if self.declined.get() => Ending::NothingWritten,
            ending => ending,
        })
    }

    async fn planning(&self, command: Command, before: &str) -> Result<Ending> {
        let status = match self.work(command).await? {
            Ok(status) => status,
            Err(ending) => return Ok(ending),
        };
        if status.plan == before && !status.offer {
            print::markdown(&status.reply.unwrap_or_default())?;
            return Ok(Ending::Done);
        }
        print::markdown(&status.plan)?;
        if let Some(reply) = &status.reply {
            print::message(Level::Info, &format!("\n{reply}"));
        }
        print::message(
            Level::Hint,
            "\nNext: plan-ls apply, plan-ls edit, or plan-ls send \"what to change\"",
        );
        Ok(Ending::Done)
    }

    async fn building(&self, command: Command, yes: bool) -> Result<Ending> {
        let mut result = self.work(command).await?;
        let files =
            result.iter().flat_map(|status| &status.staged).flat_map(|staged| &staged.files);
        let overlapping: Vec<_> =
            files.filter(|file| file.overlaps).map(|file| file.path.clone()).collect();
        for path in overlapping {
            if result.is_ok() {
                print::message(Level::Info, &format!("Building {path} again."));
                result = self
                    .work(Command::Reject {
                        part: Part::File(path),
                        reason: Some(StagedFile::BUILD_AGAIN.to_owned()),
                    })
                    .await?;
            }
        }
        let status = match result {
            Ok(status) => status,
            Err(ending) => return Ok(ending),
        };
        if let Some(reply) = &status.reply {
            print::message(Level::Info, reply);
        }
        let Some(staged) = status.staged else { return Ok(Ending::NothingWritten) };

        print::diff(&staged, &self.session.view()?).context("cannot show the diff")?;
        print::checks(&staged.checks);
        let held: Vec<_> = staged
            .files
            .iter()
            .filter_map(|file| Some(format!("{}: {}", file.path, file.held.as_ref()?)))
            .collect();
        held.iter().for_each(|held| print::message(Level::Warning, held));
        let confirmed = match (yes, held.is_empty()) {
            (true, true) => true,
            (true, false) => false,
            (false, _) => match confirm("Apply these changes?").await {
                Ok(confirmed) => confirmed,
                Err(Interrupted) => return Ok(Ending::Interrupted),
            },
        };
        if !confirmed {
            let how = match yes {
                true => {
                    " To apply a held change set, run this again without --yes. --allow PATH states a file."
                }
                false => "",
            };
            print::message(Level::Info, &format!("Nothing was written.{how}"));
            return Ok(Ending::NothingWritten);
        }
        self.finish(Command::Accept { part: Part::All }).await
    }

    /// Runs a last command, whose status is of no further use.
    async fn finish(&self, command: Command) -> Result<Ending> {
        Ok(self.work(command).await?.err().unwrap_or(Ending::Done))
    }

    /// Runs a command to its end, with any questions on the way. A failure has been printed.
    async fn work(&self, command: Command) -> Result<Result<Status, Ending>> {
        self.execute(command).await?;
        loop {
            let answer = match unless_interrupted(self.session.settled()).await {
                Ok(status) if status.phase == Phase::Asking => answer(&status).await,
                Ok(status) if status.error.is_some() => return Ok(Err(Ending::Failed)),
                Ok(status) => return Ok(Ok(status)),
                Err(Interrupted) => Err(Interrupted),
            };
            let Ok(answer) = answer else {
                self.execute(Command::Cancel).await?;
                self.session.settled().await;
                return Ok(Err(Ending::Interrupted));
            };
            self.declined.set(matches!(answer, Command::Reject { .. }));
            self.execute(answer).await?;
        }
    }
}
