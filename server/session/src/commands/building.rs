//! Exit, preview, review and undo: the commands that lead to changed files.

use std::sync::Arc;

use agent::{Message, Order};
use config::Mode;
use text::Change;

use super::{ByUser, Done, Guard, OUTDATED, Part, Refusal, outside_plan_mode};
use crate::open_plan::{OpenPlan, PLAN_LIMIT};
use crate::work::Build;
use crate::{Phase, Session, undo};

impl Session {
    pub(super) async fn exit(
        self: &Arc<Self>,
        user: ByUser,
        mode: Option<Mode>,
        steps: Option<String>,
        guard: &Guard,
    ) -> Done {
        outside_plan_mode(mode)?;
        let plan = self.plan()?;
        let asking = plan.phase() == Phase::Asking;
        self.make_idle().await?;
        // Read once: this very text is what is checked, bounded and built.
        let text = plan.text();
        if !asking
            && guard.revision.as_ref().is_some_and(|revision| *revision != plan.revision_of(&text))
        {
            return Err(OUTDATED.into());
        }
        let parsed = plan::parse(&text);
        let build = self.build_of(&plan, &text, &parsed, steps.as_deref())?;

        self.leave_plan_mode(&user, mode);
        let bounds = parsed.bounds(steps.is_some().then_some(&build.order.steps));
        {
            let mut live = plan.live.lock();
            live.salt = Default::default();
            live.approved = bounds;
        }
        plan.forget_requests();
        plan.revisions.keep(&text);
        plan.conversation.notice("You approved the plan.");
        self.keep_beside_code(&plan);
        self.start_build(&plan, build, Some(user.into()));
        Ok(())
    }

    pub(super) async fn preview(self: &Arc<Self>, steps: Option<String>) -> Done {
        let plan = self.plan()?;
        self.make_idle().await?;
        let text = plan.text();
        let build = self.build_of(&plan, &text, &plan::parse(&text), steps.as_deref())?;
        self.enter_plan_mode();
        plan.forget_requests();
        self.start_build(&plan, build, None);
        Ok(())
    }

    /// The build of this text: the one that is staged already, or a new one.
    pub(super) fn build_of(
        &self,
        plan: &OpenPlan,
        text: &str,
        parsed: &plan::Plan,
        steps: Option<&str>,
    ) -> Result<Build, Refusal> {
        self.view()?;
        if text.trim().is_empty() {
            return Err(
                "The plan is empty. Ask for one with plan.enter, or write one yourself.".into()
            );
        } else if text.len() > PLAN_LIMIT {
            return Err("The plan is over the limit of 2 MB. Split it.".into());
        } else if !parsed.conflicts.is_empty() {
            return Err("The plan has a conflict between your text and the model's. Pick a side with its quick fix first.".into());
        } else if !parsed.notes.is_empty() {
            return Err(
                "The plan has unsent `>>` notes. Send them with plan.send, or delete them.".into(),
            );
        }

        let chosen = match steps {
            Some(steps) => plan::select_steps(parsed, steps)?,
            None if plan.is_built(parsed) => {
                return Err("This plan is built already. Name steps to build them again, or send a follow-up.".into());
            }
            None => plan.steps_left(parsed),
        };
        let kept = plan.work.lock().staged.clone();
        let same = |build: &Build| {
            build.order.approved && build.order.plan == text && build.order.steps == chosen
        };
        Ok(kept.filter(same).unwrap_or_else(|| {
            let own = parsed
                .steps
                .iter()
                .filter(|step| chosen.contains(&step.number))
                .flat_map(|step| step.files.clone());
            let files: Vec<_> = own.collect();
            let files = if files.is_empty() { parsed.mentioned_files() } else { files };
            let (plan, steps) = (text.to_owned(), chosen);
            Build::new(Order { plan, approved: true, steps, files, ..Order::default() })
        }))
    }

    pub(super) fn accept(self: &Arc<Self>, user: ByUser, part: &Part) -> Done {
        if self.current().is_some_and(|plan| plan.decide(true)) {
            return Ok(());
        }
        let (plan, build) = self.in_review()?;
        let (picked, rest) =
            build.stage.changes.split(self.picker(&build, part)?).map_err(entangled)?;
        self.start_accept(&plan, build, picked, rest, user.into());
        Ok(())
    }

    pub(super) fn reject(
        self: &Arc<Self>,
        user: ByUser,
        part: &Part,
        reason: Option<String>,
    ) -> Done {
        if let Some(plan) = self.current().filter(|plan| plan.live.lock().consent.is_some()) {
            reason.map(|reason| self.post(&plan, &reason, "", None)).transpose()?;
            plan.decide(false);
            return Ok(());
        }
        let (plan, mut build) = self.in_review()?;
        let picker = self.picker(&build, part)?;
        let rest = build.stage.changes.without(&picker).map_err(entangled)?;
        let what = match part {
            Part::All => "all your staged changes".to_owned(),
            Part::Step(step) => format!("your changes for step {step}"),
            Part::File(name) => format!("your changes to {name}"),
        };
        if let Some(reason) = &reason {
            self.post(&plan, reason, &format!("That is why I rejected {what}."), None)?;
        }

        // A reason for one part, or for a direct request, asks the builder for another try.
        let again =
            reason.is_some() && (*part != Part::All || !build.order.approved || build.has_landed());
        if rest.is_empty() && !again {
            build.rejected(reason.as_deref());
            self.end_review(&plan, build, reason.is_some());
            return Ok(());
        }
        build.drop_changes(&picker, rest, again);
        build.pending.join(&Message {
            words: String::new(),
            context: format!("I rejected {what}, which are no longer staged."),
        });
        plan.work.lock().staged = Some(build.clone());
        if again {
            self.revise_staged(&plan, user.into());
        } else {
            self.start_review(&plan, build);
        }
        Ok(())
    }

    pub(super) fn in_review(&self) -> Result<(Arc<OpenPlan>, Build), Refusal> {
        let plan = self.current().filter(|plan| plan.phase() == Phase::Review);
        let build = plan.as_ref().and_then(|plan| plan.work.lock().staged.clone());
        plan.zip(build).ok_or("Nothing waits in review.".into())
    }

    /// Says which changes a part stands for.
    fn picker(
        &self,
        build: &Build,
        part: &Part,
    ) -> Result<impl Fn(&Change) -> bool + use<>, Refusal> {
        let mut paths = Vec::new();
        if let Part::File(name) = part {
            paths.push(self.view()?.resolve(name)?);
            // A moved file is one part, under either name.
            let moved = build
                .stage
                .changes
                .net()
                .into_iter()
                .find(|change| change.paths().any(|path| path == paths[0]));
            paths.extend(moved.iter().flat_map(|change| change.paths().map(ToOwned::to_owned)));
        }
        let wanted = part.clone();
        let picker = move |change: &Change| match wanted {
            Part::All => true,
            Part::Step(step) => change.step == Some(step),
            Part::File(_) => change.paths().any(|path| paths.iter().any(|own| own == path)),
        };
        match part {
            _ if build.stage.changes.changes().iter().any(&picker) => Ok(picker),
            Part::Step(step) => Err(format!("Nothing in review belongs to step {step}.").into()),
            Part::File(name) => Err(format!(
                "Nothing in review changes {name}. Give \"all\", a step's number or a path."
            )
            .into()),
            Part::All => Ok(picker),
        }
    }

    pub(super) async fn take_back(self: &Arc<Self>, user: ByUser, request: undo::Request) -> Done {
        self.view()?;
        self.make_idle().await?;
        self.start_undo(request, user.into())
    }
}

fn entangled(overlap: text::Overlap) -> Refusal {
    let name = overlap.path.file_name().unwrap_or_default().to_string_lossy();
    format!("That part and another build on each other in {name}. Decide the steps in order, or that file as a whole.").into()
}
