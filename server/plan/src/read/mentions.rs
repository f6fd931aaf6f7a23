//! Collects the paths and symbols of a plan. It works on the source text, because Markdown itself
//! would read `__init__.py` and `src/**/*.rs` as emphasis.

use std::ops::Range;

use super::blocks::{Blocks, Shape, any_holds};
use super::names::{self, Name};
use super::sections::topic_at;
use crate::document::starting_in;
use crate::{Mention, Plan, Role, Target, Topic};

pub fn add(plan: &mut Plan, text: &str, blocks: &Blocks) {
    let mut mentions = Vec::new();
    for step in &plan.steps {
        for name in &step.files {
            plan.stated.add(name, Some(step.number));
        }
        mentions.extend(step.paths.iter().map(|path| Mention {
            range: path.range.clone(),
            target: Target::Path,
            name: path.name.clone(),
            line: None,
            step: Some(step.number),
            role: Some(path.role),
        }));
    }
    let stated: Vec<_> = mentions.iter().map(|mention| mention.range.clone()).collect();

    for run in &blocks.runs {
        let is_code = run.shape == Shape::Code;
        if is_code {
            plan.code.push(run.range.clone());
            if topic_at(&plan.sections, run.range.start) != Topic::Files {
                continue;
            }
        } else {
            let words = text[run.range.clone()].split_whitespace();
            plan.words += words.filter(|word| word.contains(char::is_alphanumeric)).count();
        }
        for Name { target, range, name, line } in names_in(text, &run.range, blocks) {
            // In a drawn tree, a folder is only the way to a file.
            if any_holds(&stated, range.start) || is_code && name.ends_with('/') {
                continue;
            }
            let is_struck = target == Target::Path && any_holds(&blocks.struck, range.start);
            let step = plan.step_at(range.start).map(|step| step.number);
            let role = is_struck.then_some(Role::KeptOut);
            mentions.push(Mention { range, target, name, line, step, role });
        }
    }
    mentions.sort_by_key(|mention| mention.range.start);
    plan.mentions = mentions;
}

/// With their ranges in the whole text, in no particular order.
fn names_in(text: &str, run: &Range<usize>, blocks: &Blocks) -> Vec<Name> {
    let (mut prose, mut words, mut from) = (Vec::new(), Vec::new(), run.start);
    for span in starting_in(&blocks.spans, run, |span| span.range.start) {
        prose.push(&text[from..span.range.start]);
        words.push((text[span.range.clone()].trim_matches('`').trim(), true));
        from = span.range.end;
    }
    prose.push(&text[from..run.end.max(from)]);
    // Chinese and Japanese put no space around a path, and a link's label and target are two words.
    let parts = |c: char| c.is_whitespace() || matches!(c, '|' | '—' | '→' | '\u{3000}'..);
    let chunks = prose.iter().flat_map(|it| it.split(parts)).flat_map(|chunk| chunk.split("]("));
    let chunks = chunks.filter(|chunk| !chunk.bytes().all(|byte| byte.is_ascii_lowercase()));
    words.extend(chunks.map(|chunk| (names::bare(chunk), false)));
    let read = |(word, quoted): (&str, bool)| {
        let name = names::read(word, quoted)?;
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Some(Name { range: start + name.range.start..start + name.range.end, ..name })
    };
    words.into_iter().filter_map(read).collect()
}
