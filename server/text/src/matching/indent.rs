//! Translates the model's indentation into the file's, by what the matched lines show of both.

use std::collections::BTreeMap;

use super::search::SPACE;

/// One level of indentation.
#[derive(Clone, Copy)]
pub(super) struct Step {
    fill: char,
    width: usize,
}

impl Step {
    /// The commonest way in which a line is indented further than the one before.
    pub fn of_file(text: &str) -> Self {
        let mut counts = BTreeMap::new();
        let mut previous = "";
        for indent in text.lines().filter_map(indent_of) {
            // A single space aligns a comment; it is not a level.
            if let Some(more) =
                indent.strip_prefix(previous).filter(|more| !matches!(*more, "" | " "))
            {
                *counts.entry(more).or_insert(0) += 1;
            }
            previous = indent;
        }
        match counts.into_iter().max_by_key(|(_, count)| *count) {
            Some((more, _)) if more.starts_with('\t') => Self { fill: '\t', width: 1 },
            Some((more, _)) => Self { fill: ' ', width: more.len() },
            None => Self { fill: ' ', width: 4 },
        }
    }
}

/// `None` for a blank line.
fn indent_of(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(SPACE);
    (!rest.trim().is_empty()).then(|| &line[..line.len() - rest.len()])
}

pub(super) struct Indents<'a> {
    /// The file's indentation for each width of the model's.
    known: BTreeMap<usize, &'a str>,
    /// What goes before the first line, when the model began that one after its indentation.
    lead: Option<&'a str>,
    /// This many characters of the model's indentation make one `step`.
    per_step: usize,
    step: Step,
}

impl<'a> Indents<'a> {
    pub fn learn(old: &[&str], actual: &[&'a str], new: &[&str], whole: bool, file: Step) -> Self {
        let pair =
            |(old, actual): (&&str, &&'a str)| Some((indent_of(old)?.len(), indent_of(actual)?));
        let mut pairs = old.iter().zip(actual).map(pair);
        let first = pairs.next().flatten();
        let mut known = BTreeMap::new();
        for (width, indent) in pairs.flatten() {
            known.entry(width).or_insert(indent);
        }
        // A first line without indentation is either part of a block moved to the margin, or was
        // quoted from its first word. In the second case the next lines lie too deep for it.
        let too_deep = |lead: &str| {
            known.iter().any(|(width, indent)| *width > 4 * indent.len().saturating_sub(lead.len()))
        };
        let lead = match first {
            _ if !whole => Some(""),
            Some((0, lead)) if !lead.is_empty() && too_deep(lead) => Some(lead),
            _ => None,
        };
        if lead.is_none() {
            known.extend(first);
        }

        let given = || old.iter().chain(new).filter_map(|line| indent_of(line));
        let fill_of = |indent: &str| indent.chars().next();
        let fill = known.values().copied().find_map(fill_of).unwrap_or(file.fill);
        let given_fill = given().find_map(fill_of).unwrap_or(fill);
        let mut widths: Vec<usize> = given().map(str::len).collect();
        widths.sort_unstable();
        let gaps = widths.windows(2).map(|pair| pair[1] - pair[0]);
        let given_step =
            if given_fill == '\t' { 1 } else { gaps.filter(|gap| *gap > 1).min().unwrap_or(4) };
        let file_step = if fill == '\t' { 1 } else { file.width };

        let (per_step, width) = match (known.first_key_value(), known.last_key_value()) {
            (Some((low, shallow)), Some((high, deep))) if deep.len() > shallow.len() => {
                let (given, actual) = (high - low, deep.len() - shallow.len());
                if given % actual == 0 { (given / actual, 1) } else { (given, actual) }
            }
            _ if given_fill != fill => (given_step, file_step),
            (Some((given, actual)), _)
                if *given > 0 && given * file_step == actual.len() * given_step =>
            {
                (given_step, file_step)
            }
            _ => (1, 1),
        };
        Self { known, lead, per_step, step: Step { fill, width } }
    }

    /// Writes the indentation for a new line, and returns the rest of that line.
    pub fn write<'l>(&self, out: &mut String, line: &'l str, first: bool) -> &'l str {
        if let Some(lead) = self.lead.filter(|_| first) {
            out.push_str(lead);
            return line;
        }
        let Some(width) = indent_of(line).map(str::len) else { return line };
        let Step { fill, width: step } = self.step;
        if let Some((known, indent)) = self.known.range(..=width).next_back() {
            let more = width - known;
            out.push_str(indent);
            if fill == '\t' {
                out.extend(std::iter::repeat_n(fill, more / self.per_step * step));
                out.extend(std::iter::repeat_n(' ', more % self.per_step));
            } else {
                out.extend(std::iter::repeat_n(fill, more * step / self.per_step));
            }
        } else if let Some((known, indent)) = self.known.first_key_value() {
            let less = ((known - width) * step).div_ceil(self.per_step);
            out.push_str(&indent[..indent.len().saturating_sub(less)]);
        } else {
            return line;
        }
        &line[width..]
    }
}
