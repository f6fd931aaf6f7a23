//! From a path or a symbol to the code.

use ropey::Rope;
use tower_lsp::lsp_types::*;
use workspace::Kind;

use super::page::Page;
use crate::lsp::documents::{Key, range_of};

pub fn find(page: &Page, position: Position) -> Option<GotoDefinitionResponse> {
    let plan = page.parse();
    let mention = plan.mention_at(page.offset(position))?;
    let (path, line) =
        page.target(&plan, mention).filter(|(path, _)| page.view.kind(path) == Some(Kind::File))?;
    let place = line.zip(page.view.text(&path).ok()).map(|(line, text)| {
        let start = word_in_line(&text, line, mention.identifier()).start;
        range_of(&Rope::from(&*text), start..start, page.connection.profile.encoding)
    });
    let uri = page.connection.documents.uri(&Key::File(path));
    Some(Location::new(uri, place.unwrap_or_default()).into())
}

/// Where `word` is in a line (from 1; the last if there are fewer), or else the line's own text.
pub fn word_in_line(text: &str, line: usize, word: &str) -> std::ops::Range<usize> {
    let starts =
        std::iter::once(0).chain(text.trim_end().match_indices('\n').map(|(at, _)| at + 1));
    let start = starts.take(line).last().unwrap_or(0);
    let line = text[start..].lines().next().unwrap_or_default().trim_end();
    let found = text::find_word(line, word).next().map(|at| at..at + word.len());
    let within = found.unwrap_or(line.len() - line.trim_start().len()..line.len());
    start + within.start..start + within.end
}
