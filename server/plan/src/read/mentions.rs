//! Collects the paths and symbols of a plan, with the intent that their words and place give them.

use super::blocks::{Blocks, Run, Shape};
use super::names::Sort;
use super::sections::{around, topic_at};
use super::vocabulary::Verb;
use super::{intent, tokens};
use crate::{Intent, Mention, Plan, Target, Topic};

pub fn add(plan: &mut Plan, text: &str, blocks: &Blocks) {
    // What each item, and the last paragraph outside any, says of the items under it.
    let mut item_leads: Vec<Option<Verb>> = vec![None; blocks.items.len()];
    let mut paragraph_lead = None;
    let mut found = Vec::new();
    for run in &blocks.runs {
        let is_listing = || topic_at(&plan.sections, run.range.start) == Topic::Files;
        if run.shape == Shape::Code {
            plan.code.push(run.range.clone());
            if !is_listing() {
                continue;
            }
        }
        let tokens = tokens::of(text, &run.range, &blocks.spans);
        if run.shape != Shape::Code {
            plan.words += text[run.range.clone()]
                .split_whitespace()
                .filter(|word| word.contains(char::is_alphanumeric))
                .count();
        }
        let lead = match run.item.map(|item| blocks.items[item].parent) {
            Some(Some(parent)) => item_leads[parent],
            Some(None) => paragraph_lead,
            None => None,
        };
        let passage = intent::read(&tokens, lead);
        match run.item {
            Some(item) => item_leads[item] = passage.lead,
            None => paragraph_lead = passage.lead.filter(|_| introduces(text, run)),
        }
        for (token, said) in tokens.into_iter().zip(passage.said) {
            let Some(name) = token.name else { continue };
            // In a drawn tree, a folder is only the way to a file.
            if run.shape == Shape::Code && (name.sort != Sort::Path || name.name.ends_with('/')) {
                continue;
            }
            let at = name.range.start;
            let step = plan.step_at(at).map(|step| step.number);
            let struck =
                blocks.struck[..blocks.struck.partition_point(|struck| struck.start <= at)].last();
            let within = |topic| around(&plan.sections, at).any(|section| section.topic == topic);
            let intent = match topic_at(&plan.sections, at) {
                _ if within(Topic::Excluded) || struck.is_some_and(|struck| at < struck.end) => {
                    Some(Intent::Leave)
                }
                _ if said.intent == Some(Intent::Leave) => said.intent,
                Topic::Questions => Some(Intent::Read),
                Topic::Context | Topic::Surprises | Topic::Outcomes if step.is_none() => None,
                Topic::Verification | Topic::Risks => said.intent.or(Some(Intent::Read)),
                Topic::Files | Topic::Steps | Topic::Work | Topic::Phase => {
                    said.intent.or(Some(Intent::Change))
                }
                _ => said.intent.or(step.map(|_| Intent::Change)),
            };
            let mention = Mention {
                range: name.range,
                target: if name.sort == Sort::Symbol { Target::Symbol } else { Target::Path },
                name: name.name,
                line: name.line,
                step,
                intent: intent.unwrap_or(Intent::Read),
                direct: said.direct,
                maybe_new: said.maybe_new,
                tentative: said.tentative,
            };
            found.push((mention, name.sort, intent.is_none()));
        }
    }
    // A plan whose steps name no file still bounds by what it names elsewhere.
    let is_specific = found.iter().any(|(mention, sort, _)| {
        *sort == Sort::Path && mention.step.is_some() && mention.intent.touches()
    });
    for (mut mention, sort, unsaid) in found {
        if unsaid && !is_specific {
            (mention.intent, mention.direct) = (Intent::Change, false);
        }
        if sort == Sort::Guess { &mut plan.guesses } else { &mut plan.mentions }.push(mention);
    }
}

/// Whether a paragraph or heading is there for the list after it.
fn introduces(text: &str, run: &Run) -> bool {
    matches!(run.shape, Shape::Heading(..))
        || text[run.range.clone()].trim_end_matches(['*', '_']).ends_with(':')
}
