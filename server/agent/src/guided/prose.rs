//! Keeps a small model's prose to whole sentences, each said once.

use std::collections::HashSet;

use super::steps::line;

/// The shortest limit that the schema puts on a field of prose, in characters.
pub(super) const LENGTH: usize = 200;
const TOKEN: usize = 15;

#[derive(Default)]
pub(super) struct Prose(HashSet<String>);

impl Prose {
    /// What a field adds to those before it, which may be nothing.
    pub fn fresh(&mut self, field: &str) -> String {
        let text = line(field);
        let mut sentences: Vec<_> = text.split_inclusive(". ").map(str::trim).collect();
        // Within a token of its limit, the schema ends a field wherever it stands.
        if field.chars().count() + TOKEN >= LENGTH && sentences.len() > 1 && !text.ends_with('.') {
            sentences.pop();
        }
        sentences.retain(|sentence| self.0.insert((*sentence).to_owned()));
        sentences.join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_and_cut_sentences_go() {
        let mut prose = Prose::default();
        assert_eq!(prose.fresh("It fails. See a.rs"), "It fails. See a.rs");
        assert_eq!(
            prose.fresh(&format!("It fails. Check first. To {}", "x".repeat(LENGTH - 30))),
            "Check first."
        );
        assert_eq!(prose.fresh("Check first."), "");
    }
}
