//! The code that an opening shows, before it is put into words.

use std::path::Path;

use workspace::{Grep, Matches, Quote, View};

use crate::memory::Memory;

/// A name in more files than fit in this is better searched with a purpose.
const FILES_BYTES: usize = 800;
const REST_BYTES: usize = 4000;

#[derive(Default)]
pub(super) struct Code {
    /// Titles and texts, which come before the quotes.
    pub lists: Vec<(String, String)>,
    pub quotes: Vec<Quote>,
    /// Patterns, each with what `grep` gave for it.
    pub matches: Vec<(Grep, Matches)>,
    /// Names, each with all the files that hold it.
    pub holders: Vec<(String, Vec<String>)>,
}

impl Code {
    /// The one quote of a file. `None` for what cannot be read.
    pub fn quote(&mut self, view: &View, path: &Path) -> Option<&mut Quote> {
        let place = self.quotes.iter().position(|quote| quote.path == path).or_else(|| {
            self.quotes.push(view.quote(path)?);
            Some(self.quotes.len() - 1)
        })?;
        Some(&mut self.quotes[place])
    }

    /// Fresh text of what the model read: in the files that are quoted already, then in others,
    /// and the latest first.
    pub fn add_reads(&mut self, view: &View, memory: &Memory, room: &mut usize) {
        let reads = memory.reads.iter().rev();
        let mut reads: Vec<_> =
            reads.filter_map(|it| Some((view.resolve(&it.name).ok()?, it))).collect();
        reads.sort_by_key(|(path, _)| {
            !self.quotes.iter().any(|it| it.path == *path && !it.is_empty())
        });
        for (path, read) in reads {
            if *room > 0
                && let Some(quote) = self.quote(view, &path)
            {
                quote.add(read.lines(), room);
            }
        }
    }

    /// Adds the lines that hold a name, or if they take more than `most` bytes, the files that do.
    pub fn add_uses(&mut self, view: &View, name: &str, most: usize, room: &mut usize) {
        let grep = Grep { pattern: whole_words(&[name]), ..Grep::default() };
        let Some(found) = view.grep(&grep).ok().filter(|found| !found.is_cut) else { return };
        let files = found.files.clone();
        let bytes = files.join(" ").len();
        // The files that hold a plain word, such as `util` or `Value`, have little in common.
        let is_telling = name.chars().skip(1).any(|c| !c.is_lowercase());
        if !self.add_matches(grep, found, most, room)
            && is_telling
            && bytes <= FILES_BYTES.min(*room)
        {
            *room -= bytes;
            self.holders.push((name.to_owned(), files));
        }
    }

    /// Adds every match of a search, or none: the model would take some for all.
    pub fn add_matches(
        &mut self,
        grep: Grep,
        found: Matches,
        most: usize,
        room: &mut usize,
    ) -> bool {
        let fits = !found.is_cut && found.text.len() <= most.min(*room);
        if fits {
            *room -= found.text.len();
            self.matches.push((grep, found));
        }
        fits
    }
}

/// Adds the rest of a file if that is short: a model would spend a turn to read it.
pub(super) fn add_rest(quote: &mut Quote, room: &mut usize) -> bool {
    with_up_to(REST_BYTES, room, |room| quote.add(quote.all(), room))
}

/// A pattern for any of these as a whole word.
pub(super) fn whole_words(names: &[&str]) -> String {
    let names: Vec<_> = names.iter().map(|name| regex::escape(name)).collect();
    format!(r"\b({})\b", names.join("|"))
}

/// Lets `spend` use up to `most` of `room`.
pub(super) fn with_up_to<T>(
    most: usize,
    room: &mut usize,
    spend: impl FnOnce(&mut usize) -> T,
) -> T {
    let given = most.min(*room);
    let mut left = given;
    let result = spend(&mut left);
    *room -= given - left;
    result
}
