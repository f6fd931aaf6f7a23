//! The lines that belong to a definition: its own, and the comments and attributes above it.

use std::ops::Range;
use std::path::Path;

use crate::blank::blank;
use crate::language::{self, Family};
use crate::outline::{self, Definition, Parsed};
use crate::{Error, View, mask};

const NAMED_DEFINITIONS: usize = 60;
/// How far up an attribute's first line is looked for.
const ATTRIBUTE_LINES: usize = 200;

/// The definitions in a text, without parsing it.
pub fn definitions(path: &Path, text: &str) -> Vec<Definition> {
    outline::scan(path, text)
}

impl View {
    /// The lines, from 1, of each definition of `symbol` in a file; there is at least one. The
    /// symbol may be qualified, as in `Store.open`. A type comes before its `impl` blocks.
    pub fn definition_lines(&self, name: &str, symbol: &str) -> Result<Vec<Range<usize>>, Error> {
        let allowed = self.allow_name(name)?;
        self.existing(&allowed, name)?;
        let (path, text) = (allowed.path(), self.content(&allowed, name)?.text);
        let text = mask(path, &text);
        let all = Parsed::new(path, &text).definitions();

        let mut parts = symbol.rsplit(['.', ':', '#']).filter_map(|part| text::words(part).last());
        let (own, owner) = (parts.next().unwrap_or_default(), parts.next());
        let mut found: Vec<_> = all.iter().filter(|it| it.name == own).collect();
        // Go names a method's type in its header. An owner that is not here is a module.
        let is_owned = |inner: &&Definition| {
            let holds = |it: &&Definition| it.line <= inner.line && inner.end_line <= it.end_line;
            let mut headers = all.iter().filter(holds).map(|it| &it.signature);
            headers.any(|it| owner.is_some_and(|owner| text::find_word(it, owner).next().is_some()))
        };
        if found.iter().any(is_owned) || all.iter().any(|it| Some(&*it.name) == owner) {
            found.retain(is_owned);
        }
        if found.is_empty() {
            let mut names: Vec<_> = all.iter().map(|it| it.name.clone()).collect();
            names.sort_by_cached_key(|name| strsim::levenshtein(name, own));
            names.dedup();
            names.truncate(NAMED_DEFINITIONS);
            return Err(Error::NoDefinition {
                name: name.to_owned(),
                symbol: symbol.to_owned(),
                names,
            });
        }
        found.sort_by_key(|it| !it.defines(own));

        let family = language::family(path);
        let code = family.map_or_else(|| text.to_string(), |family| blank(&text, family));
        let (lines, code): (Vec<_>, Vec<_>) = (text.lines().collect(), code.lines().collect());
        let range = |it: &Definition| first_line(&lines, &code, it.line, family)..it.end_line + 1;
        Ok(found.into_iter().map(range).collect())
    }
}

/// Climbs from a definition's own line over what belongs to it. `code` has its comments and strings blanked.
fn first_line(lines: &[&str], code: &[&str], mut first: usize, family: Option<Family>) -> usize {
    let is_attribute = |line: &str| {
        ["@", "#[", "[", "template"].iter().any(|start| line.trim_start().starts_with(start))
    };
    while let Some(above) = first.checked_sub(2) {
        let (line, own_code) = (lines[above].trim(), code.get(above).map_or("", |it| it.trim()));
        let is_for_file = ["#!", "//!"].iter().any(|start| line.starts_with(start));
        let is_comment = own_code.is_empty() && (text::is_comment(line) || line.starts_with('*'));
        // In C the type can stand on the line above the name.
        let is_type = family == Some(Family::C)
            && !line.starts_with('#')
            && own_code.ends_with(|c| text::is_word(c) || c == '*');
        if line.is_empty() || is_for_file {
            break;
        }
        if is_comment || is_type {
            first -= 1;
            continue;
        }
        let mut depth = 0;
        let opens = |index: &usize| {
            let line = code.get(*index).copied().unwrap_or_default();
            depth += line.matches([')', ']']).count() as isize;
            depth -= line.matches(['(', '[']).count() as isize;
            depth <= 0
        };
        match (0..=above).rev().take(ATTRIBUTE_LINES).find(opens) {
            Some(start) if is_attribute(lines[start]) && !own_code.ends_with([';', '{', '}']) => {
                first = start + 1;
            }
            _ => break,
        }
    }
    first
}
