//! Formats with one strict reader, which stops at the first fault.

use serde::de::IgnoredAny;

use super::fault::Fault;

/// A template becomes YAML only once it is filled in.
pub(super) fn yaml(text: &str) -> Option<Fault> {
    let is_template = |line: &str| {
        line.contains("{%") || line.contains("<%") || line.replace("${{", "").contains("{{")
    };
    let mut events = saphyr_parser::Parser::new_from_str(text);
    let error = events.find_map(Result::err).filter(|_| !text.lines().any(is_template))?;
    Some(Fault { at: line_start(text, error.marker().line()), what: error.info().to_owned() })
}

pub(super) fn json(text: &str) -> Option<Fault> {
    let error = serde_json::from_str::<IgnoredAny>(text).err().filter(|_| !text.is_empty())?;
    let at = line_start(text, error.line()) + error.column().saturating_sub(1);
    Some(Fault { at: at.min(text.len()), what: "invalid JSON".to_owned() })
}

/// Of a line from 1; past the end, of the last.
fn line_start(text: &str, line: usize) -> usize {
    let breaks = text.trim_end().match_indices('\n').take(line.saturating_sub(1));
    breaks.last().map_or(0, |(at, _)| at + 1)
}
