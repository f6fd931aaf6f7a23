//! Follows the verbs, negations and labels that decide which rule is in force.

use super::{OUT_OF_SCOPE, Reader, Rule};
use crate::read::tokens::Token;
use crate::read::vocabulary::{Form, Verb, is_filler, is_negation, precedes_verb, verb};

impl Reader<'_> {
    /// Whether a label such as "Rejected:" or "Out of scope:" starts here.
    pub(super) fn dismisses_rest(&self, at: usize) -> bool {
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
        matches!(self.text(end), ":" | "-" | "(" | "a" | "an" | "the")
            || self.tokens.get(end).is_some_and(Token::is_path)
            || at == 0 && end == self.tokens.len()
            || verb(self.text(end)).is_some_and(|(_, form)| form == Form::Gerund)
    }

    /// Reads the word at `at` and returns where to go on.
    pub(super) fn word(&mut self, at: usize) -> usize {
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
            // "Catch everything except `KeyError` in `a.rs`" spares no file.
            let is_code = self.tokens.get(end).is_some_and(|token| !token.is_path())
                && self.at(end, &[" in"]);
            if forbids || word.starts_with("ex") && !is_code {
                (self.rule, self.aside) = (rule, None);
            } else {
                self.aside = rule;
            }
            return end;
        } else if let Some(end) =
            self.phrase(at, &["stay out of", "keep out of", "hands off", "away from", "clear of"])
        {
            self.aside = Some(Rule::new(Verb::Leave));
            return end;
        } else if let Some(end) =
            self.phrase(at, &["instead of", "rather than", "refrain from", "decided against"])
        {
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
            || word == "," && self.text(at + 1) == "in" && self.text(at + 2) != "particular"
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
            ":",
            "go",
            "near",
            "affect",
            "affecting",
            "involve",
            "require",
        ];
        let next = (end..end + 7).find(|at| !skipped.contains(&self.text(*at))).unwrap_or(end);
        let word = self.text(next);
        let is_edit = matches!(word, "changes" | "edits" | "modifications" | "modification")
            && self.before(at) != "when"
            || matches!(word, "files" | "file") && (at == self.clause || self.text(end) == "other")
            || self.text(at) == "nothing"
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
}
