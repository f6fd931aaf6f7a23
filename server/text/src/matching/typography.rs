//! The last stage of matching: accents that are composed or not, and quotes that are curly or not.
//! What the model did not change keeps the file's spelling.

use similar::{Algorithm, DiffTag, capture_diff_slices};
use unicode_normalization::UnicodeNormalization;

use super::Miss;
use crate::edit::{line_ops, lines};

/// The text as it is, with its accents composed, and with them decomposed.
pub fn spellings(text: &str) -> [String; 3] {
    [text.to_owned(), text.nfc().collect(), text.nfd().collect()]
}

/// `None` if `old` is not in the text in any spelling.
pub(super) fn retry(
    text: &str,
    old: &str,
    new: &str,
    replace: impl Fn(&str, &str, &str) -> Result<String, Miss>,
) -> Option<Result<String, Miss>> {
    if text.is_ascii() && old.is_ascii() {
        return None;
    }
    let found = |result: &Result<String, Miss>| !matches!(result, Err(Miss::Absent { .. }));
    let mut pairs: Vec<_> = spellings(old).into_iter().zip(spellings(new)).collect();
    pairs.dedup_by(|next, earlier| next.0 == earlier.0);
    let respelled = pairs[1..].iter().map(|(old, new)| replace(text, old, new));
    let plain = straighten(text);
    let requoted = pairs.iter().map(|(old, new)| {
        let replaced = replace(&plain, &straighten(old), new)?;
        Ok(with_own_quotes(text, &plain, &replaced, straighten(old) != *old))
    });
    respelled.chain(requoted).find(found)
}

fn straight(character: char) -> char {
    match character {
        '‘' | '’' | '‚' => '\'',
        '“' | '”' | '„' => '"',
        other => other,
    }
}

fn straighten(text: &str) -> String {
    text.chars().map(straight).collect()
}

/// Carries a change of `plain` over to `text`, which differs from it only in its quotes. Where the
/// model `curls` quotes that the file has straight, its new ones are made straight too.
fn with_own_quotes(text: &str, plain: &str, replaced: &str, curls: bool) -> String {
    let straight_replaced = straighten(replaced);
    let [own, from, given, to] =
        [text, plain, replaced, &straight_replaced].map(|it| lines(it).collect::<Vec<_>>());
    let mut result = String::with_capacity(text.len());
    for op in line_ops(&from, &to) {
        let (own, from) = (own[op.old_range()].concat(), from[op.old_range()].concat());
        if op.tag() == DiffTag::Equal {
            result += &own;
            continue;
        }
        let to = to[op.new_range()].concat();
        let given = if curls && own == from { to.clone() } else { given[op.new_range()].concat() };
        let [own, from, given, to] =
            [own, from, given, to].map(|it| it.chars().collect::<Vec<_>>());
        for op in capture_diff_slices(Algorithm::Myers, &from, &to) {
            let is_kept = op.tag() == DiffTag::Equal;
            result.extend(if is_kept { &own[op.old_range()] } else { &given[op.new_range()] });
        }
    }
    result
}
