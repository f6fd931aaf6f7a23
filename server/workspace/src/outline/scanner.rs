//! The definitions in a file, found line by line and by their indentation.

use std::path::Path;

use super::definition::Definition;
use super::header;
use crate::blank::blank;
use crate::language::{self, Family};

const SIGNATURE_BYTES: usize = 160;
/// A longer line is data or minified code.
const LINE_BYTES: usize = 1000;

pub(crate) fn scan(path: &Path, text: &str) -> Vec<Definition> {
    let Some(family) = language::family(path) else { return Vec::new() };
    let code = blank(text, family);
    let mut found: Vec<Definition> = Vec::new();
    // The definitions that have not ended: their indentation and their place in `found`.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let (mut offset, mut last_code) = (0, 0);
    for (whole, number) in code.split_inclusive('\n').zip(1..) {
        let line = whole.trim_ascii();
        let indent = whole.len() - whole.trim_ascii_start().len();
        let start = offset + indent;
        offset += whole.len();
        if line.is_empty() {
            continue;
        }
        let role = Role::of(line, family);
        while let Some(&(depth, index)) = open.last().filter(|(depth, _)| *depth >= indent) {
            found[index].end_line = match role {
                Role::Aside => break,
                Role::Continues if depth == indent => break,
                Role::Closes if depth == indent => number,
                _ => last_code,
            };
            open.pop();
        }
        last_code = number;
        let short = Some(line).filter(|line| line.len() <= LINE_BYTES);
        let name = short.and_then(|it| header::defined(it, &code[start..], indent == 0, family));
        if let Some(name) = name {
            if role != Role::Aside {
                open.push((indent, found.len()));
            }
            let signature = signature(&text[start..], &code[start..]);
            found.push(Definition { name: name.into(), line: number, end_line: number, signature });
        }
    }
    for (_, index) in open {
        found[index].end_line = last_code;
    }
    found
}

/// What a line means for a definition that is indented as far as it is.
#[derive(PartialEq, Clone, Copy)]
enum Role {
    /// The rest of the header, as in `) -> u32 {`.
    Continues,
    Closes,
    /// A label or a preprocessor line, which stands at the margin wherever it is.
    Aside,
    Follows,
}

impl Role {
    fn of(line: &str, family: Family) -> Self {
        let first_word = line.split([' ', ')', ',']).next().unwrap_or(line);
        let is_label = line.ends_with(':') && !line.contains(' ');
        if family == Family::C && (line.starts_with('#') || is_label) {
            Self::Aside
        } else if line.starts_with([')', ']', '>', '{'])
            || (line.starts_with('}') && line.ends_with('{'))
            || matches!(first_word, "where" | "rescue" | "ensure")
        {
            Self::Continues
        } else if line.starts_with('}') || (first_word == "end" && family != Family::Python) {
            Self::Closes
        } else {
            Self::Follows
        }
    }
}

/// The first line, and those that its parameters run on to.
pub(super) fn signature(text: &str, code: &str) -> String {
    let mut depth = 0;
    let end = code.bytes().take(4 * SIGNATURE_BYTES).position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b'\n' && depth <= 0
    });
    let header = &text[..end.unwrap_or_else(|| text.floor_char_boundary(4 * SIGNATURE_BYTES))];
    let joined = header.split_whitespace().collect::<Vec<_>>().join(" ");
    let header = joined.replace("( ", "(").replace(", )", ")").replace(" )", ")");
    let header = header.trim_end_matches(['{', ':', ' ']);
    match header.len() > SIGNATURE_BYTES {
        true => format!("{}…", &header[..header.floor_char_boundary(SIGNATURE_BYTES)]),
        false => header.to_owned(),
    }
}
