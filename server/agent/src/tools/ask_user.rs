//! `ask_user`: questions that the turn waits on.

use std::sync::Arc;

use plan::Question;
use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Access, Context, Effect, Runnable, Running, Tool, at_once};

const MOST_QUESTIONS: usize = 10;

/// Ask the user, and wait. Put the option that you recommend first; a free answer is always possible.
#[derive(Deserialize, JsonSchema)]
pub(super) struct AskUser {
    questions: Vec<Asked>,
}

#[derive(Deserialize, JsonSchema)]
struct Asked {
    question: String,
    #[schemars(required)]
    options: Option<Vec<String>>,
}

impl Tool for AskUser {
    const NAME: &str = "ask_user";
    const ACCESS: Access = Access::Ask;
}

impl Runnable for AskUser {
    fn run(self: Arc<Self>, _: Context<'_>) -> Running<'_> {
        if !(1..=MOST_QUESTIONS).contains(&self.questions.len()) {
            return at_once(Err(format!("Ask between 1 and {MOST_QUESTIONS} questions.")));
        }
        let question = |asked: &Asked| Question {
            question: asked.question.clone(),
            options: asked.options.clone().unwrap_or_default(),
        };
        at_once(Ok(Effect::Ask(self.questions.iter().map(question).collect())))
    }
}
