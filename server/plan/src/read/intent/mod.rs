//! Reads what a passage means to do with each name in it. This decides what a plan authorises, so
//! a doubt falls on the side of leaving a file alone: that costs a review, the other side a file.

mod names;
mod words;

use std::ops::Range;

use super::tokens::Token;
use super::vocabulary::{Verb, is_negation};
use crate::Intent;

/// What is said of one name.
#[derive(Clone, Copy, Default)]
pub struct Said {
    /// `None` when no verb governs it.
    pub intent: Option<Intent>,
    pub direct: bool,
    pub maybe_new: bool,
    pub tentative: bool,
}

pub struct Passage {
    /// One for each token.
    pub said: Vec<Said>,
    /// What it says of the list that it introduces, as "Do not touch:" does.
    pub lead: Option<Verb>,
}

/// The verb in force.
#[derive(Clone, Copy)]
struct Rule {
    verb: Verb,
    /// Only filler has come since the verb, so a name here is its object.
    fresh: bool,
    /// No path has come since the verb.
    first: bool,
}

struct Reader<'a> {
    tokens: &'a [Token<'a>],
    said: Vec<Said>,
    rule: Option<Rule>,
    /// Holds for its direct object only (for [`Verb::Refer`], the next path); then `rule` resumes.
    aside: Option<Rule>,
    /// Where the clause began.
    clause: usize,
    tentative: bool,
    /// A path was just moved, so the next is where it goes.
    moving: bool,
    /// Something is ordered, not only forbidden.
    orders: bool,
}

/// `lead` is what the passage that introduces this one says of it.
pub fn read(tokens: &[Token], lead: Option<Verb>) -> Passage {
    let mut reader = Reader {
        tokens,
        said: vec![Said::default(); tokens.len()],
        rule: lead.map(Rule::new),
        aside: None,
        clause: 0,
        tentative: false,
        moving: false,
        orders: false,
    };
    let mut at = 0;
    let mut dismissed = lead == Some(Verb::Leave);
    while at < tokens.len() && !dismissed {
        dismissed = reader.dismisses_rest(at);
        if !dismissed {
            at = if tokens[at].name.is_some() { reader.names(at) } else { reader.word(at) };
        }
    }
    if dismissed {
        // "Put it in `b.rs`. Rejected: too slow." dismisses what came before.
        let names_more = tokens[at..].iter().any(Token::is_path);
        let is_verdict = reader.at(at, &["rejected"]) && !names_more;
        let sentence =
            |end: usize| (0..end).rfind(|at| reader.text(*at) == ".").map_or(0, |at| at + 1);
        let from = if is_verdict { sentence(at.saturating_sub(1)) } else { at };
        reader.leave(from..tokens.len());
        return Passage { said: reader.said, lead: Some(Verb::Leave) };
    }
    let lead = reader.lead();
    Passage { said: reader.said, lead }
}

impl Rule {
    fn new(verb: Verb) -> Rule {
        Rule { verb, fresh: true, first: true }
    }
}

const UNCHANGED: &[&str] = &[
    "unchanged",
    "untouched",
    "unmodified",
    "unaffected",
    "alone",
    "intact",
    "as is",
    "as-is",
    "as it is",
    "as they are",
    "the same",
    "off limits",
    "off-limits",
    "frozen",
    "read-only",
    "read only",
    "stays put",
];
const OUT_OF_SCOPE: &[&str] = &[
    "out of scope",
    "out-of-scope",
    "not in scope",
    "outside the scope",
    "beyond the scope",
    "not part of this",
];

impl<'a> Reader<'a> {
    fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or(".", |token| &token.word)
    }

    fn before(&self, at: usize) -> &'a str {
        self.text(at.wrapping_sub(1))
    }

    /// Where one of these phrases ends, if it starts at `at`.
    fn phrase(&self, at: usize, phrases: &[&str]) -> Option<usize> {
        let first = self.text(at);
        phrases.iter().filter(|phrase| phrase.starts_with(first)).find_map(|phrase| {
            phrase.split(' ').try_fold(at, |at, word| (self.text(at) == word).then_some(at + 1))
        })
    }

    fn at(&self, at: usize, phrases: &[&str]) -> bool {
        self.phrase(at, phrases).is_some()
    }

    fn is_mark(&self, at: usize) -> bool {
        matches!(self.text(at), "." | "," | ";" | ":" | "(" | ")" | "|" | "-")
            || self.tokens[at].opens_line
    }

    fn forbids(&self) -> bool {
        self.rule.is_some_and(|rule| rule.verb == Verb::Leave)
    }

    fn leave(&mut self, range: Range<usize>) {
        self.said[range].fill(Said { intent: Some(Intent::Leave), ..Said::default() });
    }

    fn lead(&self) -> Option<Verb> {
        let last = self.tokens.len().checked_sub(1)?;
        let names_paths = self.tokens.iter().any(Token::is_path);
        let says_unchanged = (0..last)
            .any(|at| self.phrase(at, UNCHANGED).is_some_and(|end| end >= last))
            || (last.saturating_sub(4)..last)
                .any(|at| is_negation(self.text(at)) && self.predicate(at) == Some(Intent::Leave));
        match self.aside.or(self.rule) {
            _ if self.text(last) != ":" && last > 3 || names_paths => None,
            _ if says_unchanged && !self.orders => Some(Verb::Leave),
            Some(rule) if rule.verb == Verb::Leave && !self.orders => Some(Verb::Leave),
            Some(rule) if rule.fresh => Some(rule.verb),
            _ => None,
        }
    }
}
