use std::path::Path;

use plan_ls_text::{
    Change, ChangeSet, Encoding, File, Places, Position, apply, conform, diff, invert, placeholder,
    replace, unified,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use ropey::Rope;

use crate::{Tree, edit, landed, rebased, tree};

const AWKWARD: &[&str] = &[
    "a", "b", "}", " ", "  ", "\t", "\n", "\n", "\r\n", "\r", "μ", "ν", "😀", "😁", "\u{c}",
    "\u{2028}",
];

fn text(most: usize) -> impl Strategy<Value = String> {
    vec(select(AWKWARD), 0..most).prop_map(|parts| parts.concat())
}

/// Finds a position as the protocol describes it, sharing no code with the crate.
fn locate(text: &str, encoding: Encoding, wanted: Position) -> usize {
    let mut here = Position::default();
    for (at, c) in text.char_indices() {
        if here == wanted {
            assert!(!(c == '\n' && text[..at].ends_with('\r')), "a position inside a CRLF");
            return at;
        }
        here.character += match encoding {
            Encoding::Utf8 => c.len_utf8() as u32,
            Encoding::Utf16 => c.len_utf16() as u32,
            Encoding::Utf32 => 1,
        };
        if c == '\n' || c == '\r' && !text[at + 1..].starts_with('\n') {
            here = Position { line: here.line + 1, character: 0 };
        }
    }
    assert_eq!(here, wanted);
    text.len()
}

/// Stages random work on four paths, and gives the trees before and after it.
fn work() -> impl Strategy<Value = (Tree, ChangeSet, Tree)> {
    let paths = || select(&["a", "b", "c", "d"][..]);
    vec((0..3, paths(), paths(), 0..3usize), 0..12).prop_map(|actions| {
        let start = tree(&[("a", "a1\na2\n"), ("b", "b1\nb2\n"), ("c", "c1\nc2\n")]);
        let (mut now, mut set) = (start.clone(), ChangeSet::default());
        for (number, (action, path, other, step)) in actions.into_iter().enumerate() {
            let before = now.remove_entry(Path::new(path)).map(|(path, text)| File { path, text });
            let free = !now.contains_key(Path::new(other));
            let after = match (&before, action) {
                (None, _) => crate::file(path, &format!("new {number}\n")),
                (Some(_), 0) => None,
                (Some(file), 1) if free => crate::file(other, &file.text),
                (Some(file), _) if number % 2 == 0 => {
                    crate::file(path, &format!("{number}\n{}", file.text))
                }
                (Some(file), _) => crate::file(path, &format!("{}{number}\n", file.text)),
            };
            now.extend(after.clone().map(|file| (file.path, file.text)));
            set.push(Change { before, after, step: Some(step) });
        }
        (start, set, now)
    })
}

/// One line of a file: who touches it, how, and with what text.
fn fate() -> impl Strategy<Value = (usize, u8, String)> {
    (0..4usize, 0..3u8, text(4).prop_map(|text| text.replace(['\r', '\n'], "")))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn edits_sent_as_positions_give_the_staged_text(old in text(30), new in text(30)) {
        let (rope, edits) = (Rope::from(&*old), diff(&old, &new));
        prop_assert_eq!(&apply(&old, &edits), &new);
        for encoding in [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32] {
            let mut buffer = old.clone();
            for edit in edits.iter().rev() {
                let [start, end] = [edit.range.start, edit.range.end].map(|at| {
                    let position = encoding.position(&rope, at);
                    assert_eq!(encoding.offset(&rope, position), at);
                    locate(&old, encoding, position)
                });
                buffer.replace_range(start..end, &edit.new);
            }
            prop_assert_eq!(&buffer, &new);
        }
    }

    #[test]
    fn a_unified_diff_leads_to_the_new_text(old in vec("[abc]\n", 0..30), new in vec("[abc]\n", 0..30)) {
        let (mut built, mut read) = (Vec::new(), 0);
        let hunks = unified(&old.concat(), &new.concat());
        for line in hunks.split_inclusive('\n') {
            let (mark, rest) = line.split_at(1);
            if mark == "@" {
                let start = |side: &str| {
                    let number: usize = side[1..].split(',').next().unwrap().parse().unwrap();
                    number - usize::from(!side.ends_with(",0"))
                };
                let sides: Vec<usize> = line.split(' ').skip(1).take(2).map(start).collect();
                built.extend_from_slice(&old[read..sides[0]]);
                read = sides[0];
                prop_assert_eq!(built.len(), sides[1]);
                continue;
            }
            if mark != "+" {
                prop_assert_eq!(&old[read], rest);
                read += 1;
            }
            built.extend((mark != "-").then(|| rest.to_owned()));
        }
        built.extend_from_slice(&old[read..]);
        prop_assert_eq!(built, new);
    }

    #[test]
    fn undo_gives_the_original_bytes(old in text(30), new in text(30)) {
        let undo = invert(&[edit("f", &old, &new)]);
        prop_assert_eq!(rebased(&tree(&[("f", &new)]), &undo), Ok(tree(&[("f", &old)])));
    }

    #[test]
    fn typing_on_other_lines_survives_applying_and_undoing(
        fates in vec(fate(), 1..12),
        ending in select(&["\n", "\r\n"][..]),
    ) {
        const OURS: usize = 0;
        const USER: usize = 1;
        let version = |sides: &[usize]| {
            let mut text = format!("top{ending}");
            for (number, (side, how, words)) in fates.iter().enumerate() {
                let (line, new) = (format!("{number} {words}{ending}"), format!("{words}+{number}{ending}"));
                text += &match how {
                    _ if !sides.contains(side) => line,
                    0 => String::new(),
                    1 => new,
                    _ => new + &line,
                };
            }
            text
        };
        let net = [edit("f", &version(&[]), &version(&[OURS]))];
        let (typed, both) = (tree(&[("f", &version(&[USER]))]), tree(&[("f", &version(&[OURS, USER]))]));
        let sorted = |tree: &Tree| {
            let mut lines: Vec<String> = tree.values().flat_map(|t| t.split_inclusive('\n')).map(Into::into).collect();
            lines.sort();
            lines
        };
        // Lines that both sides add at one place may come in either order.
        prop_assert_eq!(rebased(&typed, &net).map(|tree| sorted(&tree)), Ok(sorted(&both)));
        if let Ok(undone) = rebased(&both, &invert(&net)) {
            prop_assert_eq!(sorted(&undone), sorted(&typed));
        }
    }

    #[test]
    fn a_rebase_never_loses_what_was_typed(base in text(20), target in text(20), at in 0..20usize) {
        let mut typed = base.clone();
        typed.insert(base.floor_char_boundary(at), 'X');
        if let Ok(merged) = rebased(&tree(&[("f", &typed)]), &[edit("f", &base, &target)]) {
            prop_assert!(merged.values().all(|text| text.matches('X').count() == 1), "{:?}", merged);
        }
    }

    #[test]
    fn net_changes_apply_undo_and_apply_only_once((start, set, end) in work()) {
        let net = set.net();
        prop_assert_eq!(rebased(&start, &net), Ok(end.clone()));
        prop_assert_eq!(rebased(&end, &net), Ok(end.clone()));
        prop_assert_eq!(rebased(&end, &invert(&net)), Ok(start));
        for (path, text) in set.overlay() {
            prop_assert_eq!(text.as_ref(), end.get(&path));
        }
    }

    #[test]
    fn the_parts_of_a_split_add_up((start, set, end) in work(), step in 0..3usize) {
        if let Ok((picked, rest)) = set.split(|change| change.step == Some(step)) {
            prop_assert_eq!(landed(&landed(&start, &picked.net()), &rest.net()), end);
            prop_assert_eq!(set.without(|change| change.step != Some(step)), Ok(picked));
        }
    }

    #[test]
    fn a_replacement_changes_nothing_but_its_match(
        file in text(20), old in text(4), new in text(6), all: bool,
    ) {
        let solid = |text: &str| text.replace([' ', '\t', '\r', '\n'], "");
        placeholder(&file, &new);
        prop_assert_eq!(solid(&conform(&file, &new)), solid(&new));
        if let Ok(result) = replace(&file, &old, &new, if all { Places::All } else { Places::One }) && !all && !old.is_empty() {
            let (file, old, new) = (solid(&file), solid(&old), solid(&new));
            let at = |at| file.split_at_checked(at).and_then(|(head, tail)| {
                Some(format!("{head}{new}{}", tail.strip_prefix(&old)?))
            });
            prop_assert!((0..=file.len()).filter_map(at).any(|made| made == solid(&result)));
        }
    }

    #[test]
    fn a_unique_exact_match_is_replaced_exactly(head in text(9), old in text(9), new in text(9), tail in text(9)) {
        let [head, old, new, tail] = [head, format!("X{old}"), new, tail].map(|t| t.replace('\r', ""));
        let result = replace(&format!("{head}{old}{tail}"), &old, &new, Places::One);
        prop_assert_eq!(result, Ok(format!("{head}{new}{tail}")));
    }
}
