//! Cuts inline Markdown into words, names and punctuation. It works on the source text, because
//! Markdown itself would read `__init__.py` and `src/**/*.rs` as emphasis.

use std::borrow::Cow;
use std::ops::Range;

use super::names::{self, Name, Sort};
use super::vocabulary::{is_extension, is_usual_folder};
use crate::document::starting_in;

pub struct Token<'a> {
    /// A word in lower case, or one of `.,;:(|` or `-` for any dash; empty for a name or other code.
    pub word: Cow<'a, str>,
    /// With its range in the whole text.
    pub name: Option<Name>,
    /// It opens a line with a capital letter, as a new thought does in a list typed without bullets.
    pub opens_line: bool,
}

impl Token<'_> {
    pub fn is_path(&self) -> bool {
        self.name.as_ref().is_some_and(|name| name.sort != Sort::Symbol)
    }
}

pub fn of<'a>(text: &'a str, range: &Range<usize>, spans: &[Range<usize>]) -> Vec<Token<'a>> {
    let mut tokens = Tokens { text, all: Vec::new() };
    let mut from = range.start;
    for span in starting_in(spans, range, |span| span.start) {
        tokens.prose(from..span.start);
        tokens.code(span);
        from = span.end;
    }
    tokens.prose(from..range.end.max(from));
    tokens.find_folders();
    tokens.all
}

struct Tokens<'a> {
    text: &'a str,
    all: Vec<Token<'a>>,
}

impl<'a> Tokens<'a> {
    /// Where a slice of the text starts.
    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn push(&mut self, word: &'a str) {
        self.all.push(Token { word: word.into(), name: None, opens_line: false });
    }

    fn push_name(&mut self, word: &str, mut name: Name) {
        let start = self.offset(word);
        name.range = start + name.range.start..start + name.range.end;
        self.all.push(Token { word: "".into(), name: Some(name), opens_line: false });
    }

    fn code(&mut self, span: &Range<usize>) {
        let code = self.text[span.clone()].trim_matches('`').trim();
        let command = code.strip_prefix("git ").unwrap_or(code);
        if let Some(("mv" | "rm" | "touch", _)) = command.split_once(' ') {
            let start = self.offset(command);
            return self.prose(start..start + command.len());
        }
        match names::read(code, true) {
            Some(name) => self.push_name(code, name),
            None => self.push(""),
        }
    }

    fn prose(&mut self, range: Range<usize>) {
        let text = self.text;
        for chunk in text[range.clone()].split_whitespace() {
            self.guess(chunk, range.end);
            // A link's label and its target are read one after the other.
            for part in chunk.split("](").flat_map(|part| part.split_inclusive(['|', '—', '→']))
            {
                self.chunk(part);
            }
        }
    }

    /// Paths that spaces do not delimit: "my notes.md" in quotes, or one amid Chinese or Japanese.
    fn guess(&mut self, chunk: &'a str, end: usize) {
        let is_unspaced = |c: char| c >= '\u{3000}';
        let rest = &self.text[self.offset(chunk)..end];
        let quoted = rest.strip_prefix(['"', '“']).and_then(|rest| {
            let (length, _) =
                rest.char_indices().take(names::LONGEST).find(|(_, c)| matches!(c, '"' | '”'))?;
            Some(&rest[..length]).filter(|inside| inside.contains(' '))
        });
        let amid = chunk.contains(is_unspaced).then(|| chunk.split(is_unspaced).map(bare));
        for word in quoted.into_iter().chain(amid.into_iter().flatten()) {
            if let Some(name) = names::read(word, false).filter(|name| name.sort == Sort::Path) {
                self.push_name(word, Name { sort: Sort::Guess, ..name });
            }
        }
    }

    fn chunk(&mut self, chunk: &'a str) {
        match chunk {
            "-" | "--" | "–" => return self.push("-"),
            "->" | "=>" => return self.push("to"),
            "&" | "+" | "/" => return self.push("and"),
            _ if chunk.len() > names::LONGEST => return self.push(""),
            _ => {}
        }
        let word = bare(chunk);
        let start = self.offset(word) - self.offset(chunk);
        if chunk[..start].contains('(') {
            self.push("(");
        }
        let is_plain = word.bytes().all(|byte| byte.is_ascii_lowercase());
        if let Some(name) = (!is_plain).then(|| names::read(word, false)).flatten() {
            self.push_name(word, name);
        } else if is_plain && !word.is_empty() {
            self.push(word);
        } else if word.contains(char::is_alphanumeric) {
            let opens_line = word.starts_with(char::is_uppercase)
                && self.text[..self.offset(chunk)].ends_with('\n');
            self.all.push(Token {
                word: word.to_lowercase().replace('’', "'").into(),
                name: None,
                opens_line,
            });
        }
        let abbreviated = matches!(word, "e.g" | "i.e" | "E.g" | "cf" | "vs" | "etc");
        for mark in chunk[start + word.len()..].chars() {
            match mark {
                '.' | '!' | '?' if !abbreviated => self.push("."),
                ',' => self.push(","),
                ';' => self.push(";"),
                ':' => self.push(":"),
                '(' => self.push("("),
                ')' => self.push(")"),
                '|' => self.push("|"),
                '—' => self.push("-"),
                '→' => self.push("to"),
                _ => {}
            }
        }
    }

    /// Takes "the docs folder" and "under `tests`" for the folders that they are.
    fn find_folders(&mut self) {
        for index in 0..self.all.len() {
            let word = |index: usize| self.all.get(index).map_or("", |token| &*token.word);
            let (before, after) = (word(index.wrapping_sub(1)), word(index + 1));
            let called =
                [before, after].iter().any(|word| matches!(*word, "folder" | "directory" | "dir"));
            let placed = matches!(before, "under" | "in" | "inside");
            let said = matches!(after, "folder" | "directory")
                || before == "under" && word(index) != "test";
            let token = &self.all[index];
            if let Cow::Borrowed(folder) = token.word
                && said
                && is_usual_folder(folder)
            {
                let start = self.offset(folder);
                let name = Name {
                    sort: Sort::Path,
                    range: start..start + folder.len(),
                    name: folder.into(),
                    line: None,
                };
                self.all[index] = Token { word: "".into(), name: Some(name), opens_line: false };
            } else if let Some(name) = &mut self.all[index].name
                && (called && name.sort == Sort::Symbol || placed && is_usual_folder(&name.name))
            {
                name.sort = Sort::Path;
            }
        }
    }
}

/// A chunk without the punctuation and emphasis around it.
fn bare(chunk: &str) -> &str {
    let mut word = chunk;
    loop {
        let before = word.len();
        word = word.trim_start_matches(['(', '"', '\'', '“', '‘', '@', '<', '>']);
        word = word.trim_end_matches([
            '.', ',', ';', ':', '!', '?', '(', ')', '"', '\'', '”', '’', '|', '—', '→', '>', ']',
            '~',
        ]);
        word = word.strip_suffix("'s").filter(|owner| owner.contains('.')).unwrap_or(word);
        word = word.strip_prefix("~~").unwrap_or(word);
        if !word.contains(']') {
            word = word.trim_start_matches('[');
        }
        let unstarred = word.trim_start_matches('*');
        let is_glob = unstarred.starts_with('/')
            || word.len() - unstarred.len() == 1
                && unstarred.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
                && unstarred.starts_with(['.', '_']);
        if !is_glob {
            word = unstarred;
        }
        let unstarred = word.trim_end_matches('*');
        if !unstarred.ends_with('/') || chunk.starts_with("**") && !is_glob {
            word = unstarred;
        }
        if word.ends_with('_') {
            word = word.trim_matches('_');
        }
        if word.len() == before {
            return word;
        }
    }
}
