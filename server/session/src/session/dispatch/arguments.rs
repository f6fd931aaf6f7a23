//! Turns what a command names into what the machine takes: a message, a part of a draft, an answer.

use workspace::View;

use super::Dispatch;
use crate::draft::Selection;
use crate::machine::Post;
use crate::message::{self, Piece};
use crate::owner::OpenPlan;
use crate::refusal::Result;
use crate::session::showing;
use crate::{Answer, Code, Consent, Part};

impl Dispatch<'_> {
    /// While the user looks at a draft, the code that they point at is the draft's.
    pub(super) fn post(&self, plan: Option<&OpenPlan>, mut pieces: Vec<Piece>) -> Result<Post> {
        // Read first, for the secret patterns that it has now.
        let config = self.context.config();
        let mut view = self.context.view()?;
        if let Some(plan) = plan
            && let Some(draft) = plan.state().shown_draft()
        {
            view = view.with_net(&draft.stage.changes.net());
            for piece in &mut pieces {
                if let Piece::Selection(location) = piece {
                    *location = showing::in_draft(plan, draft, location.clone());
                }
            }
        }
        pieces.retain(|piece| !matches!(piece, Piece::Selection(it) if it.path.starts_with(&self.context.store.folder)));
        pieces.extend(self.images.iter().cloned().map(Piece::Image));
        let post = message::compose(pieces, &view)?;
        // The message is kept until the config is fixed, so it must not hold a file that this hides.
        match config {
            Err(broken) if post.has_attachments() => Err(broken),
            _ => Ok(post),
        }
    }

    pub(super) fn remark(&self, words: Option<String>) -> Result<Option<Post>> {
        let words = words.filter(|words| !words.trim().is_empty());
        words.map(|words| self.post(None, vec![Piece::Text(words)])).transpose()
    }

    pub(super) fn select(&self, part: Part) -> Result<Selection> {
        let file = |view: View, name: String, lines| {
            let path = view.resolve(&name)?;
            Ok(Selection::File { name: view.name(&path), path, lines })
        };
        match part {
            Part::All => Ok(Selection::All),
            Part::Step(step) => Ok(Selection::Step(step)),
            Part::File(name) => file(self.context.view()?, name, None),
            Part::Hunk { file: name, lines } => file(self.context.view()?, name, Some(lines)),
        }
    }
}

pub(super) fn choice(consent: &Consent, id: &str) -> Result<Answer> {
    let answers = consent.choices.iter().map(|choice| choice.id);
    let ids: Vec<_> = answers.clone().map(|answer| answer.to_string()).collect();
    let found = answers.into_iter().find(|answer| answer.to_string() == id);
    found.ok_or(Code::BadArgument.because(format!("Answer with one of: {}.", ids.join(", "))))
}
