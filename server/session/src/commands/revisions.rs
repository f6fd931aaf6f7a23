//! What a revision changed, and going back to one.

use std::sync::Arc;

use super::Done;
use crate::open_plan::OpenPlan;
use crate::{Level, Phase, Refusal, Session, Showing};

impl Session {
    pub(super) fn show_revision(&self, number: Option<usize>) -> Done {
        let plan = self.plan()?;
        let number = number.unwrap_or(plan.revisions.count());
        revision(&plan, number)?;
        tokio::spawn(async move {
            plan.diff.show_revision(&plan.revisions, number).await;
            plan.diff.page.show(Showing::Asked);
        });
        Ok(())
    }

    pub(super) async fn restore(self: &Arc<Self>, number: Option<usize>) -> Done {
        let plan = self.plan()?;
        self.make_idle().await?;
        let number = number.unwrap_or(plan.revisions.count().saturating_sub(1));
        let earlier = revision(&plan, number)?;
        let now = plan.text();
        plan.revisions.keep(&now);
        self.start(&plan, async move |run| {
            if !run.plan.page.merge(&now, &earlier).await {
                return Err("The editor refused to change the plan.".into());
            }
            run.plan.revisions.keep(&run.plan.text());
            run.announce(
                Level::Info,
                &format!(
                    "Went back to revision {number}. The text that you had is kept as a revision."
                ),
            );
            Ok(Phase::Idle)
        });
        Ok(())
    }
}

fn revision(plan: &OpenPlan, number: usize) -> Result<String, Refusal> {
    plan.revisions.get(number).ok_or_else(|| match plan.revisions.count() {
        0 => "The plan has no revisions yet.".into(),
        1 => format!("The plan has no revision {number}. It has only one.").into(),
        count => format!("The plan has no revision {number}. It has 1 to {count}.").into(),
    })
}
