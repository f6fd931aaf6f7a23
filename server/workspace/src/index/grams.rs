//! Runs of four bytes, in lower case: those that a file has, and those that a match needs.
//!
//! Each gram sets one bit of a file's signature, and about a quarter of the bits are set. So each
//! gram of a pattern lets through a quarter of the files that lack it. In the same space, that is
//! far more selective than exact lists of three-byte grams.

use std::collections::BTreeSet;

use regex_syntax::hir::{Class, Hir, HirKind};

const GRAM: usize = 4;
/// How many spellings of one part of a pattern are followed.
const MAX_SPELLINGS: usize = 16;
const MAX_ROWS: f64 = 500_000.0;

/// The bits for a file of this size. In source code, distinct grams grow about as this power.
pub(crate) fn rows_for(bytes: u64) -> usize {
    (22.0 * (bytes as f64).powf(2.0 / 3.0)).clamp(64.0, MAX_ROWS) as usize
}

pub(crate) fn row(gram: u32, rows: usize) -> usize {
    ((u64::from(gram.wrapping_mul(0x9e37_79b1)) * rows as u64) >> 32) as usize
}

pub(crate) fn each_gram(text: &[u8], mut found: impl FnMut(u32)) {
    let next = |gram: u32, byte: &u8| gram << 8 | u32::from(byte.to_ascii_lowercase());
    let Some((first, rest)) = text.split_at_checked(GRAM - 1) else { return };
    let mut gram = first.iter().fold(0, next);
    for byte in rest {
        gram = next(gram, byte);
        found(gram);
    }
}

/// What a file must have for a pattern to match in it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Need {
    Nothing,
    Gram(u32),
    All(Vec<Need>),
    Any(Vec<Need>),
}

type Spellings = BTreeSet<Vec<u8>>;

impl Need {
    pub(crate) fn text(text: &[u8]) -> Self {
        let mut grams = Vec::new();
        each_gram(text, |gram| grams.push(Self::Gram(gram)));
        Self::all(grams)
    }

    pub(crate) fn pattern(hir: &Hir) -> Self {
        match (spellings(hir), hir.kind()) {
            (Some(spellings), _) => Self::one_of(&spellings),
            (_, HirKind::Capture(capture)) => Self::pattern(&capture.sub),
            (_, HirKind::Repetition(repeated)) if repeated.min > 0 => Self::pattern(&repeated.sub),
            (_, HirKind::Alternation(parts)) => {
                Self::any(parts.iter().map(Self::pattern).collect())
            }
            (_, HirKind::Concat(parts)) => Self::sequence(parts),
            _ => Self::Nothing,
        }
    }

    fn sequence(parts: &[Hir]) -> Self {
        let (mut needs, mut run) = (Vec::new(), empty());
        for part in parts {
            let next = spellings(part);
            if let Some(longer) = next.as_ref().and_then(|next| joined(&run, next)) {
                run = longer;
                continue;
            }
            needs.push(Self::one_of(&run));
            run = match next {
                // The grams across the cut are needed too.
                Some(next) => {
                    let ends =
                        run.iter().map(|it| it[it.len().saturating_sub(GRAM - 1)..].to_vec());
                    joined(&ends.collect(), &next).unwrap_or(next)
                }
                None => {
                    needs.push(Self::pattern(part));
                    empty()
                }
            };
        }
        needs.push(Self::one_of(&run));
        Self::all(needs)
    }

    fn one_of(spellings: &Spellings) -> Self {
        Self::any(spellings.iter().map(|it| Self::text(it)).collect())
    }

    fn all(mut needs: Vec<Self>) -> Self {
        needs.retain(|need| *need != Self::Nothing);
        if needs.is_empty() { Self::Nothing } else { Self::All(needs) }
    }

    fn any(needs: Vec<Self>) -> Self {
        if needs.contains(&Self::Nothing) { Self::Nothing } else { Self::Any(needs) }
    }
}

fn empty() -> Spellings {
    Spellings::from([Vec::new()])
}

fn joined(starts: &Spellings, ends: &Spellings) -> Option<Spellings> {
    let pairs =
        starts.iter().flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat()));
    (starts.len() * ends.len() <= MAX_SPELLINGS).then(|| pairs.collect())
}

/// Everything that it can match, if that is little.
fn spellings(hir: &Hir) -> Option<Spellings> {
    let each: Vec<Vec<u8>> = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => return Some(empty()),
        HirKind::Capture(capture) => return spellings(&capture.sub),
        HirKind::Concat(parts) => {
            return parts.iter().try_fold(empty(), |run, it| joined(&run, &spellings(it)?));
        }
        HirKind::Literal(literal) => vec![literal.0.to_vec()],
        HirKind::Class(Class::Bytes(class)) => {
            class.iter().flat_map(|it| it.start()..=it.end()).map(|it| vec![it]).collect()
        }
        // A letter has at most three cases, so more than this cannot fold to few enough.
        HirKind::Class(Class::Unicode(class)) => {
            let letters = class.iter().flat_map(|it| it.start()..=it.end());
            letters.take(3 * MAX_SPELLINGS).map(|it| it.to_string().into_bytes()).collect()
        }
        HirKind::Repetition(repeated) if repeated.max == Some(1) => {
            spellings(&repeated.sub)?.into_iter().chain([Vec::new()]).collect()
        }
        HirKind::Repetition(_) => return None,
        HirKind::Alternation(parts) => {
            parts.iter().map(spellings).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect()
        }
    };
    let folded: Spellings = each.iter().map(|it| it.to_ascii_lowercase()).collect();
    (folded.len() <= MAX_SPELLINGS).then_some(folded)
}
