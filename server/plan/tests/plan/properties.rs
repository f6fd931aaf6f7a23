//! What holds for any text, and for any interleaving of typing and revisions.

use plan::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::Workspace;

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn markdown() -> impl Strategy<Value = String> {
    let pieces: Vec<&str> = "\n¦\n¦\n\n¦\r\n¦\r¦ ¦ ¦  ¦\t¦# ¦## ¦Steps¦Risks¦Files¦Progress¦This ExecPlan¦Task 1¦Phase 2¦:¦1. ¦2. ¦- ¦[x] ¦`¦```¦**¦~~¦|¦|-|¦>> ¦> ¦---¦é¦😀¦\u{feff}¦\u{a0}¦—¦a.rs¦src/¦*¦[¦](¦)¦\\¦`a.rs`¦`b/`: ¦ → ¦```verify\n¦! ¦rejected¦.¦<<<<<<< your version\n¦=======\n¦>>>>>>> the model's version\n".split('¦').collect();
    prop::collection::vec(select(pieces), 0..50).prop_map(|pieces| pieces.concat())
}

/// Inserts a word, a line or nothing, or deletes or rewrites a line, outside conflict markers.
fn edit(text: &str, (place, kind): (Index, u8), word: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let at = place.index(lines.len() + 1);
    match lines.get_mut(at).filter(|line| !line.starts_with(['<', '=', '>'])).zip(Some(kind)) {
        Some((line, 0)) => line.push_str(&format!(" {word}")),
        Some((line, 1)) => line.insert_str(0, &format!("{word} ")),
        Some((line, 2)) => *line = word.into(),
        Some((_, 3)) => drop(lines.remove(at)),
        _ => lines.insert(at, if kind == 4 { format!("  {word}") } else { word.into() }),
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_range_and_fix_fits_the_text(text in markdown()) {
        let plan = parse(&text);
        let findings = lint(&plan, &Workspace::default(), &[]);
        let ranges = (plan.steps.iter().map(|step| &step.range))
            .chain(plan.sections.iter().map(|section| &section.range))
            .chain(plan.mentions.iter().map(|mention| &mention.range))
            .chain(findings.iter().map(|finding| &finding.range))
            .chain(findings.iter().flat_map(|finding| &finding.fixes).flat_map(|fix| &fix.edits).map(|edit| &edit.range));
        for range in ranges {
            prop_assert!(text.get(range.clone()).is_some());
        }
        prop_assert!(plan.steps.is_sorted_by(|a, b| a.number < b.number && a.range.end <= b.range.start));
        for step in &plan.steps {
            prop_assert!(text::apply(&text, &drop_step(&text, &plan, step.number)).len() < text.len());
            let report = StepReport { step: step.number, outcome: Outcome::Adapted, note: String::new() };
            prop_assert_eq!(record_progress(&text, &[report], "noon").contains("noon"), plan.is_exec_plan);
        }
        let request = parse_request(&text);
        prop_assert!(request.mentions.iter().all(|mention| text.get(mention.range.clone()).is_some()));
        prop_assert_eq!(plan.substance(), parse(&format!("{text}\n")).substance());
        let notes: Vec<String> = plan.notes.iter().map(|note| note.text.clone()).collect();
        prop_assert_eq!(without_notes(&text, &notes) == text, notes.is_empty());
        prop_assert!(plan.snippet().chars().count() <= 121);
    }

    #[test]
    fn a_side_that_changed_nothing_yields(base in markdown(), other in markdown()) {
        prop_assert_eq!(&merge(&base, &other, &base).text, &other);
        if !base.contains("<<<") {
            let words = |text: &str| text.replace('\u{feff}', "").split_whitespace().collect::<Vec<_>>().join(" ");
            prop_assert_eq!(words(&merge(&base, &base, &other).text), words(&other));
        }
    }

    #[test]
    fn no_typed_word_is_lost(turns in prop::collection::vec((any::<bool>(), prop::collection::vec((any::<Index>(), 0..6u8), 1..4)), 1..14)) {
        let mut base = "# Title\n\n1. Edit a.rs now\n2. Edit b.rs later\n\n- a risk\n".to_owned();
        let mut shown = base.clone();
        let typed = |text: &str| text.split_whitespace().filter(|word| word.starts_with("typed")).map(String::from).collect::<Vec<_>>();
        for (turn, (is_user, edits)) in turns.into_iter().enumerate() {
            let (start, who) = if is_user { (&shown, "typed") } else { (&base, "model") };
            let edited = edits.into_iter().enumerate().fold(start.clone(), |text, (n, how)| edit(&text, how, &format!("{who}{turn}x{n}")));
            if is_user {
                shown = edited;
                continue;
            }
            let merged = merge(&base, &shown, &edited);
            let kept = typed(&merged.text);
            prop_assert!(typed(&shown).iter().all(|word| kept.contains(word)), "{}\nbecame\n{}", shown, merged.text);
            let fresh = format!("model{turn}x");
            prop_assert!(edited.split_whitespace().filter(|word| word.starts_with(&fresh)).all(|word| merged.text.contains(word)));
            prop_assert_eq!(merged.text.matches("<<<<<<<").count(), parse(&merged.text).conflicts.len());
            (base, shown) = (edited, merged.text);
        }
    }
}
