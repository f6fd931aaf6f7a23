//! The user's side of a turn.

use std::time::Duration;

use async_trait::async_trait;
use plan::Question;
use workspace::View;

use crate::event::{Event, Notice};
use crate::message::Message;

/// It has no way to leave plan mode or to apply a change.
#[async_trait]
pub trait User: Send + Sync {
    /// The code as it is now.
    fn view(&self) -> View;
    /// Must not block: it is called between the model's tokens.
    fn tell(&self, event: Event<'_>);
    /// What the user sent since the last call.
    fn messages(&self) -> Vec<Message>;
    async fn ask(&self, questions: Vec<Question>) -> Message;
}

impl dyn User + '_ {
    pub(crate) fn notify(&self, notice: Notice) {
        self.tell(Event::Notice(notice));
    }

    pub(crate) fn tell_shortfall(&self, what: impl Into<String>) {
        self.notify(Notice::Shortfall { what: what.into() });
    }

    pub(crate) fn tell_retry(&self, wait: Duration, reason: &str) {
        let seconds = wait.as_secs_f32().ceil() as u64;
        let retrying = Notice::Retrying { seconds, reason: reason.to_owned() };
        self.notify(retrying.clone());
        self.tell(Event::Activity(&retrying.to_string()));
    }
}
