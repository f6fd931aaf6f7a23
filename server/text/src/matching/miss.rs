//! Why a replacement was refused, in words that let a model fix its call.

use std::collections::{HashMap, HashSet};

const MOST_PLACES: usize = 20;
const MOST_LINES: usize = 40;
const MOST_COLUMNS: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Miss {
    #[error(
        "`old` is empty. Quote the text to replace; to insert, quote a neighbouring line and repeat it in `new`."
    )]
    Empty,
    #[error(
        "`old` matches {count} places, at lines {}{}. Quote more of the surrounding lines so that only one matches, or set `replace_all`.",
        lines.iter().map(usize::to_string).collect::<Vec<_>>().join(", "),
        if *count > lines.len() { " and later" } else { "" }
    )]
    Ambiguous { count: usize, lines: Vec<usize> },
    #[error(
        "`old` is not in the file.{} {}",
        if *done { " `new` is, so this edit may have been made already." } else { "" },
        closest.as_ref().map_or("Read the file again and quote it exactly.".into(), |lines| {
            format!("Quote the file exactly, without line numbers. The closest lines are:\n{lines}")
        })
    )]
    Absent { closest: Option<String>, done: bool },
}

impl Miss {
    pub(super) fn ambiguous(text: &str, starts: impl ExactSizeIterator<Item = usize>) -> Self {
        let count = starts.len();
        let (mut line, mut counted) = (1, 0);
        let number = |start: usize| {
            line += text[counted..start].matches('\n').count();
            counted = start;
            line
        };
        Self::Ambiguous { count, lines: starts.take(MOST_PLACES).map(number).collect() }
    }

    pub(super) fn absent(text: &str, old: &str, new: &str) -> Self {
        let lines: Vec<&str> = text.lines().collect();
        let wanted: Vec<&str> = old.lines().collect();
        let closest =
            by_lines(&lines, &wanted).or_else(|| by_letters(&lines, &wanted)).map(|start| {
                let shown = lines.iter().copied().enumerate().skip(start.saturating_sub(1));
                numbered(shown.take((wanted.len() + 2).min(MOST_LINES)))
            });
        // A short `new` is in most files by chance.
        Self::Absent { closest, done: new.trim().len() > 20 && text.contains(new.trim()) }
    }
}

/// Lines with their numbers, which count from 0 on the way in and from 1 on the way out.
pub(crate) fn numbered<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> String {
    let show = |(index, line): (usize, &str)| {
        format!("{}: {}", index + 1, &line[..line.floor_char_boundary(MOST_COLUMNS)])
    };
    lines.map(show).collect::<Vec<_>>().join("\n")
}

/// The start at which most of the wanted text lines up, if that is a fair part of it.
fn by_lines(lines: &[&str], wanted: &[&str]) -> Option<usize> {
    let places: HashMap<&str, usize> =
        wanted.iter().enumerate().rev().map(|(place, line)| (line.trim(), place)).collect();
    let mut votes = vec![0; lines.len()];
    for (index, line) in lines.iter().map(|line| line.trim()).enumerate() {
        if let Some(place) = places.get(line) {
            votes[index.saturating_sub(*place)] += line.len();
        }
    }
    let (start, most) = votes.into_iter().enumerate().rev().max_by_key(|(_, votes)| *votes)?;
    (most * 5 > wanted.iter().map(|line| line.trim().len()).sum()).then_some(start)
}

/// The start that puts the longest wanted line on the line that shares most letter pairs with it.
fn by_letters(lines: &[&str], wanted: &[&str]) -> Option<usize> {
    let (place, longest) =
        wanted.iter().map(|l| l.trim()).enumerate().max_by_key(|(_, l)| l.len())?;
    let pairs: HashSet<&[u8]> = longest.as_bytes().windows(2).collect();
    let likeness = |line: &&str| {
        let line = line.trim().as_bytes();
        let shared = line.windows(2).filter(|pair| pairs.contains(pair)).count();
        200 * shared.min(longest.len()) / (line.len() + longest.len()).max(1)
    };
    let (index, percent) = lines.iter().map(likeness).enumerate().rev().max_by_key(|(_, p)| *p)?;
    (percent >= 30).then(|| index.saturating_sub(place))
}
