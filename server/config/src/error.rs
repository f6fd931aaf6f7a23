//! Mistakes in settings, worded so that they can be fixed.

use std::path::Path;

/// A mistake in a file of settings. The message names the file, the key and the fix.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(file: &Path, line: Option<usize>, what: String) -> Self {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let stop = if what.ends_with(['.', '?']) { "" } else { "." };
        Self(format!("{}{line}: {what}{stop}", file.display()))
    }
}

pub(crate) fn line_of(text: &str, error: &toml::de::Error) -> Option<usize> {
    let before = text.as_bytes().get(..error.span()?.start)?;
    Some(before.iter().filter(|&&byte| byte == b'\n').count() + 1)
}

/// Rewords one of serde's messages. The offending value is left out, as it may be a key.
pub(crate) fn explain(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return message.into();
    };
    let choices = || expected.split('`').skip(1).step_by(2);
    let written = found.split('`').nth(1).unwrap_or_default();
    let fix = || match nearest(written, choices()) {
        Some(choice) => format!("Did you mean `{choice}`?"),
        None => format!("Use {expected}"),
    };
    if found.starts_with("unknown field") && written == "api_key" {
        "keys are not kept in this file. Use `api_key_env` or `api_key_command`".into()
    } else if found.starts_with("unknown field") {
        format!("there is no such key. {}", fix())
    } else if found.starts_with("unknown variant") {
        format!("`{}` is not one of its values. {}", excerpt(written, 12), fix())
    } else {
        let expected = match expected {
            "a sequence" => "a list, such as [\"a\", \"b\"]",
            "a map" => "a table",
            number if number.starts_with("a nonzero") => "a whole number above 0",
            other => other,
        };
        format!("its value must be {expected}")
    }
}

fn nearest<'a>(written: &str, choices: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let written = excerpt(written, 40).to_lowercase();
    choices
        .map(|choice| (strsim::damerau_levenshtein(&written, choice), choice))
        .filter(|(distance, choice)| *distance <= choice.len().div_ceil(3))
        .min()
        .map(|(_, choice)| choice)
}

/// The start of `text`, safe to show on one line.
pub(crate) fn excerpt(text: &str, length: usize) -> String {
    let start: String = text.chars().take(length).collect();
    let more = if start.len() < text.len() { "…" } else { "" };
    format!("{}{more}", start.escape_debug())
}
