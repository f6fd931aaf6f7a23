//! A way to get the next calls out of a model.

use async_trait::async_trait;
use model::{Reply, ToolResult};

use crate::error::Error;
use crate::job::Job;
use crate::message::Message;
use crate::thread::Thread;
use crate::turn::Turn;

/// What a strategy is told before it is asked for the next calls.
#[derive(Default)]
pub(crate) struct News {
    pub results: Vec<ToolResult>,
    pub message: Message,
}

#[async_trait]
pub(crate) trait Strategy: Send {
    /// Is also called when the turn ends on a call, so that the results are not lost.
    fn record(&mut self, _thread: &mut Thread, _news: &mut News) {}
    async fn next(
        &mut self,
        turn: &mut Turn<'_>,
        job: &Job<'_, '_>,
        news: News,
    ) -> Result<Reply, Error>;
}
