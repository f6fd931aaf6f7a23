//! Questions, consents and the offer, as the editor's native prompts. A dismissal or a failed prompt
//! answers nothing.

use std::sync::Arc;

use plan::Question;

use crate::context::{Context, News};
use crate::machine::{Choice, Post, Prompt};
use crate::pages::Pages;
use crate::{Command, Consent, Guard, Level, PageKind, Showing};

const OTHER: &str = "Something else…";
/// A prompt that had to be shortened would not show all that is agreed to.
const PROMPT_LIMIT: usize = 400;

pub(super) async fn ask(context: &Context, pages: &Pages, prompt: Prompt) -> Option<Choice> {
    match prompt {
        Prompt::Questions(questions) => answers(context, pages, &questions).await,
        Prompt::Consent(consent) => decision(context, pages, &consent).await,
    }
}

async fn answers(context: &Context, pages: &Pages, questions: &[Question]) -> Option<Choice> {
    if !pages.plan.is_open() {
        pages.show(PageKind::Plan, Showing::Suggested);
    }
    let mut answers = Vec::new();
    for asked in questions {
        let options: Vec<_> = asked.options.iter().cloned().chain([OTHER.to_owned()]).collect();
        let picked = match asked.options.is_empty() {
            true => None,
            false => context.editor.choose(&asked.question, &options).await,
        };
        let Some(option) = picked.and_then(|index| asked.options.get(index)) else {
            // The answers so far are ticked, and go with the rest.
            for (asked, option) in answers {
                let ticked = |now: &str| Some(text::apply(now, &[plan::tick(now, asked, option)?]));
                pages.plan.change(ticked).await;
            }
            let how = "Answer with a code action, or in the plan and then plan.send.";
            context
                .editor
                .notify(Level::Hint, &format!("The model asks: {} {how}", asked.question));
            return None;
        };
        answers.push((asked, option.as_str()));
    }
    let words: Vec<_> =
        answers.iter().map(|(asked, option)| format!("{} {option}", asked.question)).collect();
    Some(Choice::Answers(Post::of(&words.join("\n\n")).into()))
}

async fn decision(context: &Context, pages: &Pages, consent: &Consent) -> Option<Choice> {
    let whole = format!("{} {}", consent.question, consent.details_in_line());
    if whole.len() <= PROMPT_LIMIT
        && let Some(picked) =
            context.editor.choose(&whole, &["Allow", "Deny"].map(String::from)).await
    {
        return Some(Choice::Consent(picked == 0));
    }
    pages.show(PageKind::Conversation, Showing::Suggested);
    context.editor.notify(Level::Hint, &format!("{whole} Answer with plan.accept or plan.reject."));
    None
}

/// The answer is the user's command, for the very revision that they were shown.
pub(super) async fn offer(context: Arc<Context>, message: String, guard: Guard) {
    let options = ["Exit plan and build", "Preview", "Keep planning"].map(String::from);
    let command = match context.editor.offer(&message, &options).await {
        Some(0) => Command::Exit { mode: None, steps: None, remark: None },
        Some(1) => Command::Preview { steps: None },
        _ => return,
    };
    context.send(News::Chosen(command, guard));
}
