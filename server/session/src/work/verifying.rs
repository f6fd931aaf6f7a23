//! `plan.verify` with no change staged: on the real files, or while planning, on a copy of them.

use std::sync::Arc;

use config::Mode;
use text::ChangeSet;
use workspace::View;

use super::rehearsal::{Baseline, OUTPUT_ROOM, ended, skipped};
use super::run_tool::shown;
use super::{Run, Stop};
use crate::checks::summary;
use crate::open_plan::OpenPlan;
use crate::{Check, Level, Phase, Session, Showing, Verdict};

/// How many of a command's lines go to the conversation as they come.
const LIVE_LINES: usize = 400;
const LINE_BYTES: usize = 400;
/// A variable with one of these in its name holds a secret.
const SECRET_WORDS: &[&str] =
    &["KEY", "TOKEN", "SECRET", "PASSW", "CREDENTIAL", "DATABASE_URL", "DSN"];

impl Session {
    pub(crate) fn start_verifying(
        self: &Arc<Self>,
        plan: &Arc<OpenPlan>,
        commands: Vec<plan::Command>,
    ) {
        self.start(plan, async move |run| {
            if !run.ask_leave(&commands).await? {
                run.plan.work.lock().results = Default::default();
                run.announce(Level::Info, "Nothing was run.");
                return Ok(Phase::Idle);
            }
            let view = run.session.view()?;
            let checks = if run.session.mode() == Mode::Plan {
                let checks = run.check_all(&commands, view, &mut Baseline::default()).await?;
                run.keep_results(&checks, Some(&ChangeSet::default()));
                checks
            } else {
                // The user may have typed while they were asked.
                run.session.refuse_unsaved()?;
                let checks = run.verify_for_real(&commands, view).await?;
                run.record(&checks).await;
                checks
            };
            let failed = checks.iter().any(|check| check.verdict.holds());
            let offer = if failed && run.session.mode() != Mode::Plan {
                " plan.fix hands the output to the model."
            } else {
                ""
            };
            let level = if failed { Level::Warning } else { Level::Info };
            run.session.editor.notify(level, &format!("{}{offer}", summary(&checks).trim_start()));
            Ok(Phase::Idle)
        });
    }
}

impl Run {
    async fn verify_for_real(
        &self,
        commands: &[plan::Command],
        view: View,
    ) -> Result<Vec<Check>, Stop> {
        let Self { session, plan, .. } = self;
        let config = session.config()?;
        let leave = session.leave_for(&config, commands);
        let withheld = model::key_variables(&config);
        plan.conversation.page.show(Showing::Asked);
        let mut checks = Vec::new();
        for command in commands {
            let Ok(words) = leave.for_check(command) else {
                checks.push(skipped(command));
                continue;
            };
            session.editor.progress(Some(&format!("Running {}", command.line)));
            let show = |line: &str| {
                plan.conversation.output(line);
                session.editor.output(line);
            };
            show(&format!("$ {}", command.line));
            let (secrets, mut lines) = (Secrets::of(&view).await?, 0);
            let mut on_line = |line: &str| {
                lines += 1;
                if lines <= LIVE_LINES {
                    let line = shown(&secrets.hide(line), usize::MAX);
                    show(&line[..line.floor_char_boundary(LINE_BYTES)]);
                }
            };
            let run =
                host::run_for_real(&words, view.root(), &withheld, config.limits, &mut on_line);
            let ran = match self.unless_cancelled(run).await? {
                Ok(ran) => ran,
                Err(why) => {
                    checks.push(Check::new(&command.line, Verdict::Failed, format!("as {why}")));
                    continue;
                }
            };
            // The command may have written a secret file of its own.
            let output =
                shown(&Secrets::of(&view).await?.hide(&secrets.hide(&ran.output)), OUTPUT_ROOM);
            if lines > LIVE_LINES {
                show(&format!("[Of its {lines} lines, these matter most:]"));
                output.lines().for_each(show);
            }
            let (verdict, note) = ended(command, &ran.ending);
            let output = if verdict == Verdict::Passed { String::new() } else { output };
            checks.push(Check { output, ..Check::new(&command.line, verdict, note) });
        }
        Ok(checks)
    }

    async fn record(&self, checks: &[Check]) {
        let Self { session, plan, .. } = self;
        self.keep_results(checks, None);
        let results: Vec<_> = checks.iter().map(ToString::to_string).collect();
        let time = crate::wording::utc_now();
        let was_built = plan.work.lock().built_text == Some(text::fingerprint(&plan.text()));
        plan.page.change(|now| Some(plan::record_results(now, &results, &time))).await;
        let recorded = plan.text();
        if was_built {
            plan.work.lock().built_text = Some(text::fingerprint(&recorded));
        }
        plan.revisions.keep(&recorded);
        session.update_copy(plan);
    }
}

/// What a command outside the sandbox can read, and no model may: the values in the workspace's
/// secret files and in secret variables. The longest come first, so that none is left in part.
struct Secrets(Vec<String>);

impl Secrets {
    async fn of(view: &View) -> Result<Self, Stop> {
        let view = view.clone();
        let found = tokio::task::spawn_blocking(move || view.secret_values()).await;
        let found = found.map_err(std::io::Error::from).flatten();
        let mut values =
            found.map_err(|error| format!("The workspace cannot be read: {error}."))?;
        values.extend(std::env::vars_os().filter_map(|(name, value)| {
            let name = name.to_string_lossy().to_uppercase();
            let is_secret = SECRET_WORDS.iter().any(|word| name.contains(word));
            value.into_string().ok().filter(|value| is_secret && value.len() >= 6)
        }));
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Ok(Self(values))
    }

    fn hide(&self, text: &str) -> String {
        let hide = |text: String, value: &String| {
            if text.contains(value) { text.replace(value, "[masked]") } else { text }
        };
        self.0.iter().fold(text.to_owned(), hide)
    }
}
