//! Verifying a plan, handing a failure to the model, and withdrawing consents.

use std::sync::Arc;

use config::Mode;

use super::{ByUser, Done, Refusal};
use crate::open_plan::OpenPlan;
use crate::work::Build;
use crate::{Level, Phase, Session, checks};

impl Session {
    pub(super) async fn verify(self: &Arc<Self>, user: ByUser) -> Done {
        let plan = self.plan()?;
        let reviewed = self.in_review().ok().map(|(_, build)| build);
        let text = plan.text();
        let parsed = plan::parse(reviewed.as_ref().map_or(&text, |build| &build.order.plan));
        let commands = parsed.commands();
        if commands.is_empty() {
            return Err(
                "The plan has no checks. Add them under Verification, one on each line of a `verify` block."
                    .into(),
            );
        }
        if reviewed.is_none() {
            self.make_idle().await?;
            if self.mode() != Mode::Plan {
                self.refuse_unsaved()?;
                self.start_verifying(&plan, commands);
                return Ok(());
            }
        }
        self.sandbox().await.map_err(|why| {
            format!("Nothing can be rehearsed, as there is no sandbox: {why}. Once the change is applied, plan.verify runs on the real files.")
        })?;
        if let Some(build) = reviewed {
            self.start_build(&plan, build.for_verifying(true), Some(user.into()));
        } else if plan.is_built(&parsed) {
            self.start_verifying(&plan, commands);
        } else {
            let build = match self.previewed(&plan) {
                Some(build) => build,
                None => self.build_of(&plan, &text, &parsed, None)?,
            };
            plan.forget_requests();
            self.start_build(&plan, build.for_verifying(false), None);
        }
        Ok(())
    }

    /// The build of the plan as it stands, whichever steps it is for.
    fn previewed(&self, plan: &OpenPlan) -> Option<Build> {
        let text = plan.text();
        plan.work
            .lock()
            .staged
            .clone()
            .filter(|build| build.order.approved && build.order.plan == *text)
    }

    /// A command on the real files would not see what is only in a buffer.
    pub(crate) fn refuse_unsaved(&self) -> Done {
        let view = self.view()?;
        let tops = view.tops();
        let mut unsaved: Vec<_> = view.differences().into_keys().collect();
        unsaved.retain(|path| tops.iter().any(|top| path.starts_with(top)));
        let Some(first) = unsaved.first().map(|path| view.name(path)) else { return Ok(()) };
        let which = match unsaved.len() - 1 {
            0 => format!("{first} is"),
            more => format!("{first} and {more} more are"),
        };
        let message = format!(
            "{which} not saved, so the commands would test old text. Save all (in Helix, :write-all), then verify again."
        );
        Err(Refusal { message, unsaved })
    }

    pub(super) async fn fix(self: &Arc<Self>, user: ByUser) -> Done {
        let plan = self.plan()?;
        let results = plan.work.lock().results.clone();
        let failed = results.checks.iter().filter(|check| check.verdict.holds());
        let output =
            checks::for_model(failed).ok_or("No command has failed. plan.verify runs them.")?;
        let post = || self.post(&plan, "Fix what makes the verification fail.", &output, None);
        if plan.phase() == Phase::Review {
            post()?;
            self.revise_staged(&plan, user.into());
            return Ok(());
        }
        self.make_idle().await?;
        if self.mode() != Mode::Plan {
            post()?;
            self.start_request(&plan, user.into(), plan::parse(&plan.text()).mentioned_files());
            return Ok(());
        }
        let build =
            self.previewed(&plan).filter(|build| !results.of(&build.stage.changes).is_empty());
        let mut build = build.ok_or("That failure is not the current preview's. Run plan.verify again, or leave plan mode to fix your files.")?;
        plan.forget_requests();
        post()?;
        build.complete = false;
        self.start_build(&plan, build, None);
        Ok(())
    }

    /// The commands that the user has allowed in this workspace.
    pub fn consents(&self) -> Vec<String> {
        self.store.consents().into_iter().collect()
    }

    pub(super) fn revoke(&self, command: Option<String>) -> Done {
        let (gone, kept): (std::collections::BTreeSet<_>, _) = (self.store.consents().into_iter())
            .partition(|line| command.as_ref().is_none_or(|command| command.trim() == line));
        let quoted = |lines: &std::collections::BTreeSet<String>| {
            lines.iter().map(|line| format!("`{line}`")).collect::<Vec<_>>().join(", ")
        };
        let message = match (gone.is_empty(), kept.is_empty()) {
            (true, true) => "No consent is remembered for this workspace.".to_owned(),
            (true, false) => {
                return Err(format!(
                    "There is no consent for that. There is for: {}.",
                    quoted(&kept)
                )
                .into());
            }
            _ if self.store.set_consents(&kept) => {
                format!("Withdrew the consent for {}.", quoted(&gone))
            }
            _ => {
                return Err(
                    "The consent stands, because the state folder cannot be written.".into()
                );
            }
        };
        self.editor.notify(Level::Info, &message);
        Ok(())
    }
}
