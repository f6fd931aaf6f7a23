//! Decides which plan a task or a message goes to, and when it starts a new one.

use std::sync::Arc;

use super::arguments;
use super::core::{Dispatch, Outcome};
use crate::draft::Draft;
use crate::machine::{Action, Submission};
use crate::message::{self, Piece};
use crate::owner::OpenPlan;
use crate::refusal::Result;
use crate::session::showing;
use crate::{Code, Guard, Location, PageKind, Phase, Showing};

const FROM_SELECTION: &str =
    "Plan a change to the selected code. If it does not make plain what is wanted, ask me.";
const FROM_IMAGE: &str = "Plan what this image calls for. If that is not plain, ask me.";
/// How much of a built plan the next one's planner is given.
const EARLIER_PLAN: usize = 4096;

pub(super) async fn enter(
    mut dispatch: Dispatch<'_>,
    target: Option<Arc<OpenPlan>>,
    task: Option<String>,
    location: Option<Location>,
) -> Result<Outcome> {
    dispatch.context.view()?;
    let task = task.or(dispatch.images.first().map(|_| FROM_IMAGE.to_owned()));
    let Some(task) = task.or(location.as_ref().map(|_| FROM_SELECTION.to_owned())) else {
        let plan = match target.filter(|plan| plan.pages.is_plan() || plan.state().is_busy()) {
            Some(plan) => plan,
            None => match dispatch.plans.latest()?.or_else(|| dispatch.plans.current()) {
                // It has just been brought back, and what it waits for is not in the way.
                Some(plan) => return dispatch.switch_to(plan).await,
                None => dispatch.plans.start_blank("plan"),
            },
        };
        dispatch.notice_undone(&plan).await;
        let outcome = dispatch.act(plan.clone(), Action::Enter(None)).await?;
        plan.pages.show(PageKind::Plan, Showing::Asked);
        return Ok(outcome);
    };
    dispatch.guard = Guard::default();
    start_plan(
        &dispatch,
        arguments::submission(&dispatch, None, Piece::given(Some(task), location))?,
    )
    .await
}

/// The earlier plan works on in the background.
async fn start_plan(dispatch: &Dispatch<'_>, task: Submission) -> Result<Outcome> {
    let plan = dispatch.plans.start_blank(&task.message.words);
    plan.pages.about.lock().note_task(&task.message.words);
    let outcome = dispatch.act(plan.clone(), Action::Enter(Some(task))).await?;
    plan.pages.show(PageKind::Plan, Showing::Asked);
    Ok(outcome)
}

pub(super) async fn send(
    mut dispatch: Dispatch<'_>,
    target: Option<Arc<OpenPlan>>,
    text: Option<String>,
    location: Option<Location>,
) -> Result<Outcome> {
    let Dispatch { context, plans, .. } = dispatch;
    context.view()?;
    let is_meant = |plan: &OpenPlan| {
        plan.state().modes.is_planning() && (plans.modes().is_planning() || plan.can_continue())
    };
    let plan = match (target.or_else(|| plans.reopen_latest(is_meant)), &text) {
        (Some(plan), _) => plan,
        (None, Some(text)) => plans.start_blank(text),
        (None, None) => {
            return Err(Code::NothingToSend.because(
                "There is nothing to send, and no plan is open. Start one with plan.enter.",
            ));
        }
    };
    let mut pieces = Piece::given(text, location);
    pieces.extend(message::prepared(&plan.pages, &plan.state()));
    let composed = pieces.iter().find_map(|piece| {
        if let Piece::Composed(text) = piece { Some(text.clone()) } else { None }
    });
    let is_planning = plan.state().modes.is_planning() && plan.state().phase() == Phase::Idle;
    let mut sent = arguments::submission(&dispatch, Some(&*plan).filter(|_| !is_planning), pieces)?;
    if is_planning && !sent.message.is_empty() {
        dispatch.notice_undone(&plan).await;
    }

    let (record, parsed) = (&plan.state().record, plan.parsed());
    let is_over = record.has_built() && record.is_built(&parsed) && parsed.notes.is_empty();
    let outcome = if is_planning && is_over && !sent.message.is_empty() {
        let earlier = &parsed.text()[..parsed.text().floor_char_boundary(EARLIER_PLAN)];
        sent.message.add_context(&format!(
            "This is a new task. The plan before it is built, and was:\n{earlier}"
        ));
        dispatch.guard = Guard::default();
        start_plan(&dispatch, sent).await?
    } else {
        let words = sent.message.words.clone();
        let is_request = sent.bounds.is_empty()
            && !plan.state().modes.is_planning()
            && plan.state().phase() == Phase::Idle;
        if is_planning && !words.is_empty() {
            plan.pages.about.lock().note_task(&words);
        }
        let outcome = dispatch.act(plan.clone(), Action::Send(sent)).await?;
        if is_planning && !plan.pages.plan.is_open() {
            plan.pages.show(PageKind::Plan, Showing::Asked);
        }
        if is_request {
            showing::offer_planning(context, &plan, words);
        }
        outcome
    };
    composed.inspect(|sent| plan.pages.conversation.clear_composed(sent));
    Ok(outcome)
}

/// `plan.do`.
pub(super) async fn request(
    dispatch: &Dispatch<'_>,
    target: Option<Arc<OpenPlan>>,
    text: String,
    location: Option<Location>,
) -> Result<Outcome> {
    let plans = dispatch.plans;
    // The same request again means the code that was held for it.
    let is_held = |review: &Draft| review.request == text;
    if let Some(plan) = target.is_none().then(|| plans.reopen_review(is_held)).flatten() {
        return Ok(Some((plan.clone(), plan.state())));
    }
    let is_vague = location.is_none();
    let sent = arguments::submission(dispatch, None, Piece::given(Some(text.clone()), location))?;
    let plan =
        target.or_else(|| plans.reopen_requests()).unwrap_or_else(|| plans.start_blank(&text));
    let outcome = dispatch.act(plan.clone(), Action::Do(sent)).await?;
    if is_vague {
        showing::offer_planning(dispatch.context, &plan, text);
    }
    Ok(outcome)
}
