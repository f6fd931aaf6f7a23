//! Merges with typing that happened while a revision streamed.
//!
//! The page then shows the revision's first lines above the rest of the old plan. What is typed in
//! the first part is about the new text, and what is typed in the second is about the old.

use super::align::Side;
use super::{Merged, merge, plain, units};
use crate::{conflict, lines};

/// The page's text, cut where the revision ends and the old plan begins.
struct Seam<'a> {
    settled: Vec<&'a str>,
    shown: Vec<&'a str>,
    now: Vec<&'a str>,
    /// How many lines at the end of `shown` are still the old plan's.
    old: usize,
    /// Where those start in `now`.
    cut: usize,
}

impl<'a> Seam<'a> {
    fn find(texts: &'a [String; 3]) -> Self {
        let [settled, shown, now] = texts.each_ref().map(|text| units(text));
        let old = shared_end(&shown, &settled);
        let written = shown.len() - old;
        let side = Side::of(&shown, &now);
        // A line that is added right at the seam follows, and so is about, the last new line.
        let above = side.became[..written].iter().chain(&side.added[..=written]);
        let cut = if written == 0 { 0 } else { above.map(|lines| lines.len()).sum() };
        Self { settled, shown, now, old, cut }
    }

    fn old_lines(&self) -> &[&'a str] {
        &self.shown[self.shown.len() - self.old..]
    }
}

fn shared_end(a: &[&str], b: &[&str]) -> usize {
    a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
}

/// The page with `next` in place of the partial revision `shown`. `None` if that would clash with
/// typing or pass over it: only the whole revision can say where such typing belongs.
pub fn advance_streamed(settled: &str, shown: &str, now: &str, next: &str) -> Option<String> {
    let texts = [settled, shown, now].map(plain);
    let seam = Seam::find(&texts);
    let (old, typed) = (seam.old_lines(), &seam.now[seam.cut..]);
    let passed = old.len().saturating_sub(shared_end(&units(&plain(next)), &seam.settled));
    // Blank lines, such as the one that Neovim gives an empty buffer, belong to no step.
    let [old, passed, typed] = [old, &old[..old.len().min(passed + 2)], typed]
        .map(|lines| lines.iter().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>());
    let is_clear = old == typed || passed.len() < old.len() && typed.starts_with(&passed);
    Some(merge(shown, now, next))
        .filter(|merged| is_clear && merged.clean)
        .map(|merged| merged.text)
}

/// The page with the whole revision `new` in place of the partial one, `shown`.
pub fn merge_streamed(settled: &str, shown: &str, now: &str, new: &str) -> Merged {
    let texts = [settled, shown, now].map(plain);
    let seam = Seam::find(&texts);
    let (above, below) = seam.now.split_at(seam.cut);
    if seam.cut == 0 || below == seam.old_lines() {
        return merge(shown, now, new);
    }
    let passed = &seam.settled[..seam.settled.len() - seam.old];
    let in_new = merge(shown, &[above, seam.old_lines()].concat().concat(), new);
    let in_old = merge(settled, &[passed, below].concat().concat(), new);
    let both = merge(new, &in_new.text, &in_old.text).text;
    let text = both.replace('\n', lines::ending(now));
    Merged { clean: conflict::find(&text, |_| false).is_empty(), text }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "# T\n\n1. Add the flag.\n2. Print less when it is set.\n\nThe end.\n";
    const NEW: &str = "# T\n\n1. Parse a switch.\n2. Test the switch.\n3. Print nothing when it is set.\n\nThe end.\n";
    /// The new first step stands above both old ones.
    const SHOWN: &str =
        "# T\n\n1. Parse a switch.\n1. Add the flag.\n2. Print less when it is set.\n\nThe end.\n";

    #[test]
    fn a_note_under_an_old_step_follows_that_step() {
        let now = SHOWN.replace("is set.\n", "is set.\n>> Why?\n");
        let merged = merge_streamed(OLD, SHOWN, &now, NEW);
        assert_eq!(merged.text, NEW.replace("is set.\n", "is set.\n>> Why?\n"));
        assert_eq!(advance_streamed(OLD, SHOWN, &now, NEW), None);
    }

    #[test]
    fn typing_in_an_old_line_meets_the_line_that_replaced_it() {
        let now = SHOWN.replace("the flag.", "the flag. Call it -q.");
        let merged = merge_streamed(OLD, SHOWN, &now, NEW);
        let clash = conflict::find(&merged.text, |_| false).pop().expect("a conflict");
        assert_eq!(&merged.text[clash.user], "1. Add the flag. Call it -q.\n");
        assert!(merged.text[clash.model].starts_with("1. Parse a switch.\n"));
    }

    #[test]
    fn typing_on_both_sides_of_the_seam_is_kept() {
        let typed = |text: &str| {
            text.replace("a switch.\n", "a switch.\n>> New\n").replace("end.", "end. Old")
        };
        assert_eq!(merge_streamed(OLD, SHOWN, &typed(SHOWN), NEW).text, typed(NEW));
    }

    #[test]
    fn a_stream_goes_on_above_typing_that_it_has_not_reached() {
        let typed = |text: &str| text.replace("end.", "end. Old");
        let next = OLD.replace("# T", "# U");
        assert_eq!(advance_streamed(OLD, OLD, &typed(OLD), &next), Some(typed(&next)));
    }
}
