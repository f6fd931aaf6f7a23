//! Completes paths in a plan, and `@path` where a message is typed.

use session::PageKind;
use tower_lsp::lsp_types::*;

use super::page::Page;

const MOST: usize = 100;

pub fn list(page: &Page, position: Position) -> Option<CompletionResponse> {
    let text = page.rope.to_string();
    let end = page.offset(position);
    let line = text[..end].rsplit('\n').next()?;
    let is_plan = page.kind == PageKind::Plan;
    let quoted = is_plan && line.matches('`').count() % 2 == 1;
    let word = line.rsplit(|c: char| c == '`' || !quoted && c.is_whitespace()).next()?;
    let word = if quoted { word } else { word.trim_start_matches(['(', '"', '*']) };
    let attached = word.strip_prefix('@');
    let is_transcript = page.kind == PageKind::Conversation && end < session::compose_start(&text)?;
    if !is_plan && (attached.is_none() || is_transcript) {
        return None;
    }
    let word = attached.unwrap_or(word);
    // Editors ask at every word of prose, where only the start of a whole path is worth a menu.
    let is_path = quoted || attached.is_some() || word.contains('/');
    if !is_path && word.is_empty() {
        return None;
    }

    let files = page.view.files();
    let ranked = ranked(&files, word, is_path, attached.is_some());
    let is_incomplete = ranked.len() > MOST || !is_path;

    let range = page.range(&(end - word.len()..end));
    let items = ranked.iter().take(MOST).enumerate().map(|(index, name)| {
        let new =
            if name.contains(' ') && !quoted { format!("`{name}`") } else { name.to_string() };
        CompletionItem {
            label: text::printable(name).into_owned(),
            kind: Some(CompletionItemKind::FILE),
            filter_text: word.starts_with("./").then(|| format!("./{name}")),
            sort_text: Some(format!("{index:03}")),
            text_edit: Some(TextEdit::new(range, new).into()),
            ..Default::default()
        }
    });
    Some(CompletionList { is_incomplete, items: items.collect() }.into())
}

/// The files that `typed` may stand for after an `@`.
pub fn attachable<'a>(files: &'a [String], typed: &str) -> Vec<&'a String> {
    ranked(files, typed, true, true).into_iter().take(MOST).collect()
}

/// The likeliest first. `is_path` is false for a word that may be prose.
fn ranked<'a>(files: &'a [String], word: &str, is_path: bool, attached: bool) -> Vec<&'a String> {
    let typed = word.trim_start_matches("./").to_lowercase();
    let rank = |name: &str| {
        let name = name.to_lowercase();
        let in_file_name = name.rsplit('/').next()?.starts_with(&typed);
        let ways = [
            name.starts_with(&typed),
            in_file_name && (is_path || typed.contains(['.', '_'])),
            is_path && name.contains(&typed),
        ];
        ways.iter().position(|matches| *matches)
    };
    // An attached path ends at the first space.
    let fits = |name: &&String| {
        !(name.contains(|c: char| c.is_control() || c == '`') || attached && name.contains(' '))
    };
    let mut ranked: Vec<_> = files
        .iter()
        .filter(fits)
        .filter_map(|name| Some((rank(name)?, name.len(), name)))
        .collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(.., name)| name).collect()
}
