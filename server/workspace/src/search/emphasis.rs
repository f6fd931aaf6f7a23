//! How much each word of a task matters, by where and how it stands there.

use std::ops::Range;

use regex::regex;

use super::survey::saturated;

/// A longer first line is a paragraph, as people type a task.
const TITLE_BYTES: usize = 120;
/// People say what is wrong first, and paste their logs last. So the words after the title fade: to
/// half at this many bytes.
const HALF_BYTES: f32 = 250.0;
/// What backquotes add to a word's count, wherever they stand.
const QUOTED: f32 = 0.5;
/// The count of a word in a form's headings or in a list of versions.
const BOILERPLATE: f32 = 0.02;
// What a term's weight is multiplied by, for each flag of `Uses`.
const CALLED: f32 = 1.4;
const NEVER_ALONE: f32 = 0.7;
const VAGUE: f32 = 0.6;

/// The parts of a task's text that count for more or less.
pub(super) struct Layout {
    /// The length of the first line, or if that is a paragraph, of its first sentence.
    pub title: usize,
    /// What stands between backquotes within a line, so no fenced block.
    pub quoted: Vec<Range<usize>>,
    boilerplate: Vec<Range<usize>>,
    /// About how many bytes have been read, without the boilerplate.
    told: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Emphasis {
    count: f32,
    /// The same if only the title and what is in backquotes count.
    stress: f32,
}

/// Of one term, in all its forms.
#[derive(Default)]
pub(super) struct Uses {
    emphasis: Emphasis,
    /// As in `name(`.
    pub is_called: bool,
    /// Somewhere it is a word of its own, and neither a longer identifier nor a part of one.
    pub is_alone: bool,
    /// It could stand in any task.
    pub is_vague: bool,
}

impl Layout {
    pub(super) fn of(text: &str) -> Self {
        let line = text.lines().next().unwrap_or_default();
        let sentence = (line.len() > TITLE_BYTES).then(|| first_sentence(line)).flatten();
        let title = sentence.unwrap_or(line.len());
        Self {
            title,
            quoted: backquoted(text),
            boilerplate: boilerplate(text, line.len()),
            told: title,
        }
    }

    /// Takes each word in its turn. `is_part` is as in `each_word`.
    pub(super) fn read(&mut self, word: Range<usize>, is_part: bool) -> Emphasis {
        let quoted = QUOTED * f32::from(covers(&self.quoted, word.start));
        if word.start < self.title {
            Emphasis { count: 1.0, stress: 1.0 + quoted }
        } else if covers(&self.boilerplate, word.start) {
            Emphasis { count: BOILERPLATE, stress: 0.0 }
        } else {
            self.told += if is_part { word.len() + 2 } else { 0 };
            Emphasis { count: 1.0 / (1.0 + self.told as f32 / HALF_BYTES) + quoted, stress: quoted }
        }
    }
}

impl Uses {
    pub(super) fn add(&mut self, emphasis: Emphasis) {
        self.emphasis.count += emphasis.count;
        self.emphasis.stress += emphasis.stress;
    }

    pub(super) fn weight(&self) -> f32 {
        let factors =
            [(self.is_called, CALLED), (!self.is_alone, NEVER_ALONE), (self.is_vague, VAGUE)];
        self.count() * factors.iter().filter(|it| it.0).map(|it| it.1).product::<f32>()
    }

    /// What the weight is multiplied by if only the stressed words count.
    pub(super) fn stress(&self) -> f32 {
        saturated(self.emphasis.stress, 6.0) / self.count()
    }

    /// Saying a word again adds less each time.
    fn count(&self) -> f32 {
        saturated(self.emphasis.count, 0.85)
    }
}

/// `spans` are in order.
pub(super) fn covers(spans: &[Range<usize>], at: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at))
}

fn first_sentence(line: &str) -> Option<usize> {
    line.as_bytes().windows(3).position(|it| matches!(it, [b'.' | b'?' | b'!', b' ', b'A'..=b'Z']))
}

fn backquoted(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut open) = (Vec::new(), None);
    for (at, mark) in text.match_indices(['`', '\n']) {
        if mark == "\n" {
            open = None;
        } else if !text[..at].ends_with('`') {
            match open.take() {
                Some(start) => spans.push(start..at),
                None => open = Some(at),
            }
        }
    }
    spans
}

/// What an issue's form or its reporter's machine put there, from `start` on.
fn boilerplate(text: &str, start: usize) -> Vec<Range<usize>> {
    // A task of one line does not wait for the expression to be compiled.
    if start == text.len() {
        return Vec::new();
    }
    let pattern = regex!(
        r"(?mx)
            <!--(?s:.)*?-->
          | https?://[!-~]+
          | ^(\#+\ |```|-\ \[.\]).*                         # a heading, a fence, a box to tick
          | ^\*\*.*\*\*:?\r?$                               # a heading in bold
          | ^(?-u:[\ -~]){0,40}[0-9]\.[0-9]+\.[0-9](?-u:[\ -~\r]){0,40}$  # a short line with a version"
    );
    pattern.find_iter(text).map(|it| it.range()).filter(|it| it.start >= start).collect()
}
