//! Gives names their intent, from the rule in force and the words that follow them.

use super::{OUT_OF_SCOPE, Reader, Rule, Said, UNCHANGED};
use crate::Intent;
use crate::read::vocabulary::{Form, Verb, is_filler, is_link, is_negation, verb};

impl Reader<'_> {
    /// Reads a list of names such as "`a`, `b` and `c`" and returns where it ends.
    pub(super) fn names(&mut self, start: usize) -> usize {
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
        let is_subject = said.intent.is_none() && start <= self.clause + 2;
        let predicate =
            || self.predicate(end).or_else(|| self.later_ban(end).filter(|_| is_subject));
        // "Make the field in `a.rs` read-only" says it of the field.
        let is_outcome = said.intent == Some(Intent::Change)
            && members.len() == 1
            && self.at(end, &["read-only", "read only", "frozen", "the same"]);
        if let Some(intent) = (is_path && !is_outcome).then(predicate).flatten() {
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
        // "Add a cache without changing the signature (`a.rs`, 10 lines)": a size is of a change.
        let is_sized = is_path
            && before == "("
            && self.text(end) == ","
            && (end + 2..end + 4).any(|at| self.at(at, &["lines )", "line )"]));
        let rule = match self.aside.or(self.rule) {
            Some(Rule { verb: Verb::Leave, fresh: false, .. }) if is_sized && self.orders => {
                Some(Rule::new(Verb::Change))
            }
            rule => rule,
        };
        let Some(Rule { verb, fresh, first }) = rule else {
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
        // So does "add a flag to `Args` in `a.rs`" that file.
        let holds_existing = before == "in"
            && start.checked_sub(2).is_some_and(|at| {
                !self.tokens[at].is_path() && self.said[at].direct && !self.said[at].maybe_new
            });
        let maybe_new = match verb {
            Verb::Create | Verb::Add | Verb::Insert if !is_path => !is_placed,
            Verb::Create => true,
            Verb::Add => !matches!(before, "to" | "from" | "of") && !holds_existing,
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

    /// "`a.rs` is generated and must not be edited by hand", "`a.rs` is generated. Do not edit it."
    fn later_ban(&self, end: usize) -> Option<Intent> {
        let breaks = |at: usize| matches!(self.text(at), "." | ";" | ":" | "-");
        let stop = (end..end + 12).find(|at| breaks(*at) || self.text(*at).is_empty());
        // A clause of its own counts only if it speaks of nothing else.
        let is_bare = |start: usize| {
            let mut clause = (start..).take_while(|at| !breaks(*at));
            clause
                .all(|at| !matches!(self.text(at), "" | "otherwise" | "else" | "elsewhere" | "for"))
        };
        let joints = (end..=stop.unwrap_or(end + 11)).filter(|at| match self.text(*at) {
            "and" | "so" => true,
            word => (word == "," || breaks(*at)) && is_bare(at + 1),
        });
        let mut said = joints.filter_map(|at| self.predicate(at + 1));
        said.find(|intent| *intent == Intent::Leave)
    }

    /// What the words after a path say of it: "stays as it is", "must not change", "(new)".
    pub(super) fn predicate(&self, end: usize) -> Option<Intent> {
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
        if self.before(at) == "|" && self.at(at, &["none |", "nothing |", "n/a |"]) {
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
}
