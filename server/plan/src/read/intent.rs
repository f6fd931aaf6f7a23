//! Reads what a passage means to do with each name in it. This decides what a plan authorises, so
//! a doubt falls on the side of leaving a file alone: that costs a review, the other side a file.

use std::ops::Range;

use super::tokens::Token;
use super::vocabulary::{Form, Verb, is_filler, is_link, is_negation, precedes_verb, verb};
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

    /// Whether a label such as "Rejected:" or "Out of scope:" starts here.
    fn dismisses_rest(&self, at: usize) -> bool {
        const LABELS: &[&str] = &[
            "rejected alternatives",
            "rejected alternative",
            "rejected option",
            "rejected approach",
            "alternatives considered",
            "alternative considered",
            "alternatives rejected",
            "alternative rejected",
            "alternatives",
            "alternative",
            "rejected",
            "non-goals",
            "non-goal",
            "ruled out",
            "not chosen",
            "not doing",
            "considered",
            "discarded",
        ];
        if at > 0 && !self.is_mark(at - 1) && !self.tokens[at].opens_line {
            return self.at(at, &["rejected", "considered"])
                && matches!(self.before(at), "we" | "i");
        }
        if self.at(at, &["why not", "alternatively"]) {
            return true;
        }
        let Some(end) = self.phrase(at, LABELS).or(self.phrase(at, OUT_OF_SCOPE)) else {
            return false;
        };
        matches!(self.text(end), ":" | "-" | "(")
            || at == 0 && end == self.tokens.len()
            || verb(self.text(end)).is_some_and(|(_, form)| form == Form::Gerund)
    }

    /// Reads the word at `at` and returns where to go on.
    fn word(&mut self, at: usize) -> usize {
        let word = self.text(at);
        let (before, next) = (self.before(at), self.text(at + 1));
        let is_verdict = word == "rejected"
            && (matches!(before, "was" | "were" | "(" | "-" | "," | ":" | "but")
                || matches!(next, "because" | "since" | ":"))
            && (self.is_mark(at + 1) || matches!(next, "because" | "since" | "as" | "for"));
        if is_verdict || self.at(at, OUT_OF_SCOPE) {
            self.leave(self.clause..at);
            (self.rule, self.aside) = (Some(Rule::new(Verb::Leave)), None);
        } else if matches!(word, "." | ";") {
            (self.rule, self.aside, self.clause) = (None, None, at + 1);
            (self.tentative, self.moving) = (false, false);
        } else if let Some(end) = self.phrase(
            at,
            &[
                "except for",
                "except",
                "excluding",
                "other than",
                "apart from",
                "outside of",
                "outside",
                "besides",
                "anything but",
                "everything but",
                "all but",
            ],
        ) {
            let forbids =
                self.forbids() || self.aside.is_some_and(|aside| aside.verb == Verb::Leave);
            let rule = Some(Rule::new(if forbids { Verb::Change } else { Verb::Leave }));
            if forbids || word.starts_with("ex") {
                (self.rule, self.aside) = (rule, None);
            } else {
                self.aside = rule;
            }
            return end;
        } else if let Some(end) = self.phrase(at, &["instead of", "rather than"]) {
            return self.negation(at, end);
        } else if is_negation(word) {
            return self.negation(at, at + 1);
        } else if let Some(end) = self.phrase(
            at,
            &[
                "similar to",
                "same as",
                "as in",
                "as done in",
                "based on",
                "modelled on",
                "modeled on",
                "according to",
                "described in",
                "pattern in",
                "pattern from",
                "the way",
                "like",
                "unlike",
                "per",
                "cf",
            ],
        ) {
            self.aside = Some(Rule::new(Verb::Refer)).filter(|_| !self.forbids());
            return end;
        } else if !self.verb(at) {
            self.other(at);
        }
        at + 1
    }

    fn other(&mut self, at: usize) {
        let word = self.text(at);
        let keeps_fresh = is_filler(word) || word.starts_with('-') && word.len() > 1;
        let hedges = matches!(
            word,
            "e.g"
                | "example"
                | "such"
                | "if"
                | "or"
                | "maybe"
                | "perhaps"
                | "possibly"
                | "optionally"
                | "either"
                | "likely"
                | "probably"
        );
        let turns = word == "but"
            || word == "," && self.text(at + 1) == "in"
            || word == ")" && self.rule.is_some_and(|rule| !rule.first);
        let ends_aside = matches!(word, "," | ")" | "and" | "then");
        self.tentative |= hedges;
        if turns && self.forbids() {
            self.rule = None;
        }
        if !keeps_fresh {
            self.rule = self.rule.map(|rule| Rule { fresh: false, ..rule });
            self.aside = self.aside.filter(|aside| aside.verb == Verb::Refer && !ends_aside);
        }
    }

    /// "Do not touch", "without changing", "no changes to", "not in". Any other negation, such as
    /// "do not panic", is about the code and not about a file.
    fn negation(&mut self, at: usize, end: usize) -> usize {
        let describes = matches!(self.text(at), "doesn't" | "isn't")
            || matches!(self.before(at), "does" | "is");
        let skipped = [
            "need",
            "to",
            "ever",
            "directly",
            "be",
            "any",
            "further",
            "code",
            "other",
            "even",
            "yet",
            "want",
            "going",
            "in",
            "make",
            "making",
            "needed",
            ",",
            "under",
            "circumstances",
        ];
        let next = (end..end + 5).find(|at| !skipped.contains(&self.text(*at))).unwrap_or(end);
        let word = self.text(next);
        let is_edit = matches!(
            word,
            "changes" | "edits" | "modifications" | "modification" | "files" | "file"
        ) || self.text(at) == "nothing"
            && matches!(self.text(end), "in" | "under" | "else" | "outside")
            || verb(word).is_some_and(|(verb, form)| {
                verb.touches() && matches!(form, Form::Base | Form::Gerund)
            });
        let is_path = self.tokens.get(next).is_some_and(Token::is_path);
        if is_edit && !describes {
            (self.rule, self.aside) = (Some(Rule::new(Verb::Leave)), None);
        } else if is_edit || is_path || word == "the" {
            self.aside = Some(Rule::new(Verb::Leave));
        } else {
            self.other(at);
            return end;
        }
        if verb(word).is_some() { next + 1 } else { next }
    }

    /// Takes the word at `at` as the verb in force, if it is one.
    fn verb(&mut self, at: usize) -> bool {
        let Some((verb, form)) = verb(self.text(at)) else { return false };
        let before = self.before(at);
        let opens = self.tokens[at].opens_line || precedes_verb(before);
        let follows_name = at > 0 && self.tokens[at - 1].name.is_some();
        if verb.touches() {
            let is_order = form == Form::Base && (opens || follows_name)
                || form == Form::Gerund && before == "by"
                || form != Form::Gerund
                    && (at == 0 || matches!(before, "plan" | "change" | "this"));
            // "Do not edit, move or delete `a.rs`" forbids all three.
            let continues = !self.tokens[at].opens_line
                && (matches!(before, "or" | "to" | "by" | ":")
                    || self.rule.is_some_and(|rule| rule.first)
                        && self::verb(self.text(at.wrapping_sub(2))).is_some());
            if !is_order {
                return false;
            } else if self.forbids() && continues {
                self.rule = Some(Rule::new(Verb::Leave));
            } else {
                (self.rule, self.aside) = (Some(Rule::new(verb)), None);
                (self.orders, self.moving, self.clause) = (true, false, at);
            }
        } else if form == Form::Past || !opens && form == Form::Base || self.forbids() && !opens {
            return false;
        } else {
            self.aside = Some(Rule::new(verb));
        }
        true
    }

    /// Reads a list of names such as "`a`, `b` and `c`" and returns where it ends.
    fn names(&mut self, start: usize) -> usize {
        let is_path = self.tokens[start].is_path();
        let mut members = vec![start];
        let mut end = start + 1;
        let moves = self.rule.is_some_and(|rule| rule.verb == Verb::Move);
        while let Some(next) =
            (end..end + 3).find(|at| !matches!(self.text(*at), "," | "and" | "or" | "nor"))
            && self
                .tokens
                .get(next)
                .is_some_and(|token| token.name.is_some() && token.is_path() == is_path)
            && (next > end || !moves)
        {
            members.push(next);
            end = next + 1;
        }
        let said = self.governed(start, end, is_path);
        for member in &members {
            self.said[*member] = said;
        }
        if let Some(intent) = self.predicate(end).filter(|_| is_path) {
            let ordered = said.direct && said.intent.is_some_and(Intent::touches);
            // In "change `a.rs`, `b.rs` stays as it is" the list is no list.
            let split = ordered && intent == Intent::Leave && members.len() > 1;
            let is_moved = said.intent == Some(Intent::Move);
            let forbidden =
                said.intent == Some(Intent::Leave) && self.forbids() && intent.touches();
            for member in
                members.iter().skip(usize::from(split)).filter(|_| !is_moved && !forbidden)
            {
                self.said[*member] = Said { intent: Some(intent), direct: true, ..said };
            }
        }
        self.moving = is_path && said.intent == Some(Intent::Move);
        self.aside = self.aside.filter(|aside| !is_path && aside.verb == Verb::Refer);
        self.rule =
            self.rule.map(|rule| Rule { fresh: false, first: rule.first && !is_path, ..rule });
        end
    }

    /// What the words before a list of names say of it.
    fn governed(&self, start: usize, end: usize, is_path: bool) -> Said {
        let before = self.before(start);
        let is_new = (start.saturating_sub(3)..start).any(|at| {
            self.text(at) == "new"
                && (at + 1..start).all(|at| is_filler(self.text(at)) && self.text(at) != "to")
        });
        let tentative = self.tentative || self.at(end, &["or", "( or", "if", "( if", ", if"]);
        let Some(Rule { verb, fresh, first }) = self.aside.or(self.rule) else {
            return Said {
                intent: is_new.then_some(Intent::Create),
                direct: is_path && start == 0,
                maybe_new: false,
                tentative,
            };
        };
        let is_object = fresh && before != "to";
        // "Add a flag to `parse_args`" takes that function for granted.
        let is_placed =
            matches!(before, "in" | "inside" | "from") || before == "to" && verb == Verb::Add;
        let intent = match verb {
            Verb::Leave | Verb::Keep => Intent::Leave,
            Verb::Read | Verb::Refer => Intent::Read,
            _ if is_new || self.moving && matches!(before, "to" | "as" | "") => Intent::Create,
            Verb::Create if is_object => Intent::Create,
            Verb::Add
                if is_object
                    && self.before(start) == "add"
                    && (!is_path || self.is_mark(end) || self.at(end, &["with", "containing"])) =>
            {
                Intent::Create
            }
            Verb::Delete if is_object && !(is_path && self.text(end) == "from") => Intent::Delete,
            Verb::Move if is_object => Intent::Move,
            _ => Intent::Change,
        };
        let maybe_new = match verb {
            Verb::Create | Verb::Add | Verb::Insert if !is_path => !is_placed,
            Verb::Create => true,
            Verb::Add => !matches!(before, "to" | "from" | "of"),
            _ => {
                matches!(before, "into" | "as")
                    || before == "to" && (verb == Verb::Move || !is_path)
                    || before == "with" && !is_path
            }
        };
        let direct = match verb {
            Verb::Leave => fresh,
            Verb::Keep => false,
            _ if is_path => first,
            Verb::Read | Verb::Refer => false,
            _ => is_object || is_placed,
        };
        Said { intent: Some(intent), direct, maybe_new, tentative }
    }

    /// What the words after a path say of it: "stays as it is", "must not change", "(new)".
    fn predicate(&self, end: usize) -> Option<Intent> {
        let at = (end..end + 6).find(|at| !is_link(self.text(*at)) || self.at(*at, UNCHANGED))?;
        let closes = |at: usize| {
            self.is_mark(at)
                || self.at(
                    at,
                    &[
                        "it",
                        "them",
                        "this file",
                        "needed",
                        "required",
                        "necessary",
                        "here",
                        "there",
                        "because",
                        "since",
                        "at all",
                        "for",
                        "in this",
                        "by",
                        "and",
                        "but",
                        "either",
                        "so",
                        "while",
                    ],
                )
        };
        if self.at(at, &["in sync", "up to date", "up-to-date", "current"]) {
            return Some(Intent::Change);
        }
        if self.phrase(at, UNCHANGED).is_some_and(closes) || self.at(at, OUT_OF_SCOPE) {
            return Some(Intent::Leave);
        }
        if self.at(at, &["for reference", "reference only", "as a reference", "for context"]) {
            return Some(Intent::Read);
        }
        if is_negation(self.text(at)) {
            let next =
                (at + 1..at + 5).find(|at| !is_link(self.text(*at)) && self.text(*at) != "any")?;
            let is_edit = matches!(self.text(next), "modifications" | "affected")
                || verb(self.text(next)).is_some_and(|(verb, _)| {
                    matches!(verb, Verb::Change | Verb::Delete | Verb::Move)
                });
            // "Update `a.rs` without changing it otherwise" still updates it.
            return (is_edit && closes(next + 1) && self.text(at) != "without")
                .then_some(Intent::Leave);
        }
        if at == end {
            // "Review `a.rs` and fix it."
            let acts = verb(self.text(at + 1)).is_some_and(|(verb, _)| verb == Verb::Change);
            return (self.text(at) == "and" && acts && self.at(at + 2, &["it", "them"]))
                .then_some(Intent::Change);
        }
        let alone = self.is_mark(at + 1) || self.text(at + 1) == "file" && self.is_mark(at + 2);
        match verb(self.text(at)) {
            _ if self.text(at) == "new" && (alone || self.at(at + 1, &["module", "file"])) => {
                Some(Intent::Create)
            }
            Some((Verb::Create, _)) if alone => Some(Intent::Create),
            Some((Verb::Delete, _)) if alone => Some(Intent::Delete),
            Some((Verb::Read, _)) if alone && self.text(at) == "read" => Some(Intent::Read),
            Some((verb, form))
                if verb.touches()
                    && self.before(at) != ","
                    && (form == Form::Base || self.before(at) == "be") =>
            {
                Some(Intent::Change)
            }
            _ => None,
        }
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
