//! The first message of a conversation. The same text starts a plan, hands research to the
//! builder, and carries on after a compaction or a change of model.

use std::time::Duration;

use workspace::{Excerpt, Grep, Hit, View};

use crate::blocking::blocking;
use crate::event::Notice;
use crate::job::{Goal, Job};
use crate::memory::{FilePart, Memory};
use crate::message::{Message, paragraph, section};
use crate::pattern::pattern;
use crate::stage::Assignment;
use crate::tools::search::outlines;
use crate::turn::{Role, Turn};

const LIKELY_FILES: usize = 6;
/// On a huge tree the model starts with the best files found in this time.
const RANKING_BUDGET: Duration = Duration::from_millis(90);
const QUOTED_FILES: usize = 3;
const PART_LINES: usize = 40;
const PARTS_BYTES: usize = 6000;
/// The top of a larger file is seldom where the change is.
const WHOLE_FILE_BYTES: usize = 24_000;
const MATCHES_BYTES: usize = 8000;
const CONCLUSIONS: usize = 3;
const EXEC_PLAN: &str = include_str!("../prompts/exec-plan.md");

/// `room` bounds the code that is quoted, in bytes. The plan and the user's words always go whole.
pub(crate) async fn opening(
    turn: &mut Turn<'_>,
    job: &Job<'_, '_>,
    message: &Message,
    room: usize,
) -> String {
    let view = job.view(turn.user);
    let goal = job.goal();
    let mut memory = turn.memory.lock().clone();
    let query =
        memory.said.first().filter(|_| matches!(goal, Goal::Plan(_))).cloned().unwrap_or_default()
            + "\n"
            + &message.text();
    if memory.said.last() == Some(&message.words) {
        memory.said.pop();
    }
    let planned = match &goal {
        Goal::Plan(_) => Vec::new(),
        Goal::Build(assignment, _) => assignment.files.clone(),
    };
    // An approved plan says where to work, and a branch's diff says what to review.
    let rank = room > 0 && planned.is_empty() && !is_branch_review(&message.words);
    let (likely, parts, excerpts, matches) = {
        let (view, memory) = (view.clone(), memory.clone());
        blocking(move || {
            let hits = if rank {
                view.search(&query, LIKELY_FILES, Some(RANKING_BUDGET))
            } else {
                Vec::new()
            };
            let excerpts = excerpts(&view, &planned, &memory, room);
            let left = room - excerpts.iter().map(|(_, excerpt)| excerpt.text.len()).sum::<usize>();
            let matches = matches(&view, &planned, &memory, &excerpts, left.min(MATCHES_BYTES));
            let is_new = |hit: &&Hit| excerpts.iter().all(|(_, excerpt)| excerpt.path != hit.path);
            let parts =
                parts(&view, hits.iter().take(QUOTED_FILES).filter(is_new), left.min(PARTS_BYTES));
            (outlines(&view, &hits), parts, excerpts, matches)
        })
        .await
    };

    let mut text = String::new();
    section(&mut text, "The user's standing instructions", turn.instructions);
    turn.instruct(&view, view.root(), &mut text);
    let exec_plans = text.contains("PLANS.md");
    section(&mut text, "What the user said earlier", &memory.said.join("\n\n"));
    let recent = memory.conclusions.len().saturating_sub(CONCLUSIONS);
    let summary = memory.summary_of(match &goal {
        Goal::Plan(plan) => plan,
        Goal::Build(assignment, _) => &assignment.plan,
    });
    let concluded: Vec<_> =
        memory.conclusions[recent..].iter().map(String::as_str).chain(summary).collect();
    section(&mut text, "What research concluded", &concluded.join("\n\n"));
    section(&mut text, "Likely files, best first", &likely);
    for (name, part) in parts {
        turn.user.notify(Notice::Skimmed { file: name.clone() });
        turn.memory.lock().found(&name, None);
        section(&mut text, &format!("The likeliest part of {name}"), &part);
    }
    for (read, excerpt) in excerpts {
        turn.show(&view, &read, &excerpt);
        section(&mut text, &format!("{}, as it is now", read.path), &excerpt.text);
        turn.instruct(&view, excerpt.path.parent().unwrap_or(view.root()), &mut text);
    }
    section(&mut text, "Lines that research found in files not given whole", &matches);
    match &goal {
        Goal::Plan(plan) => {
            section(&mut text, "The plan as it stands", plan);
            if exec_plans && job.role() == Role::Planner && !wants_exec_plan(&goal, message) {
                paragraph(&mut text, EXEC_PLAN);
            }
        }
        Goal::Build(assignment, stage) => {
            assignment_sections(&mut text, assignment);
            let staged: Vec<_> =
                stage.changes.net().iter().map(|change| view.name(change.path())).collect();
            section(&mut text, "Files with edits that are staged already", &staged.join("\n"));
        }
    }
    section(&mut text, "The user's message", &follow_up(&goal, message));
    text
}

/// A message in a conversation that is under way.
pub(crate) fn follow_up(goal: &Goal<'_>, message: &Message) -> String {
    let mut text = message.text();
    if wants_exec_plan(goal, message) {
        paragraph(&mut text, EXEC_PLAN);
    }
    text
}

fn is_branch_review(words: &str) -> bool {
    pattern!(r"(?i-u)^\s*(please )?review (\w+ ){0,3}(branch|diff|commits?|changes|PR)\b")
        .is_match(words)
}

fn wants_exec_plan(goal: &Goal<'_>, message: &Message) -> bool {
    matches!(goal, Goal::Plan(_))
        && message.words.to_lowercase().replace([' ', '-'], "").contains("execplan")
}

fn assignment_sections(text: &mut String, assignment: &Assignment) {
    let title = if assignment.approved {
        "The approved plan, which overrides all of the above"
    } else {
        "The latest plan, for reference only: build just what the message asks for"
    };
    section(text, title, &assignment.plan);
}

/// The lines around each file's best one, as far as they fit. A short file has no part that stands
/// out, and its outline says most of what is in it.
fn parts<'a>(
    view: &View,
    hits: impl Iterator<Item = &'a Hit>,
    mut room: usize,
) -> Vec<(String, String)> {
    let part = |hit: &Hit| {
        view.text(&hit.path).ok()?.lines().nth(PART_LINES)?;
        let (name, first) =
            (view.name(&hit.path), hit.lines.first()?.saturating_sub(PART_LINES / 4));
        let excerpt = view.read(&name, Some(first), Some(PART_LINES)).ok()?;
        room = room.checked_sub(excerpt.text.len())?;
        Some((name, excerpt.text))
    };
    hits.filter_map(part).collect()
}

/// Fresh text of the planned files, then of what research read, latest first, as far as it fits.
fn excerpts(
    view: &View,
    planned: &[String],
    memory: &Memory,
    mut room: usize,
) -> Vec<(FilePart, Excerpt)> {
    let has_known_parts = |name: &String| {
        memory.reads.iter().any(|read| read.name == *name)
            || memory.searched.get(name).is_some_and(|patterns| !patterns.is_empty())
    };
    let is_large = |name: &String| {
        let text = view.resolve(name).and_then(|path| view.text(&path));
        text.is_ok_and(|text| text.len() > WHOLE_FILE_BYTES)
    };
    let whole = planned
        .iter()
        .filter(|name| !(has_known_parts(name) && is_large(name)))
        .map(|name| FilePart { path: name.clone(), offset: None, limit: None });
    let (own, other): (Vec<_>, Vec<_>) = memory
        .reads
        .iter()
        .rev()
        .map(|read| FilePart { path: read.name.clone(), offset: read.offset, limit: read.limit })
        .partition(|read| planned.contains(&read.path));
    let mut excerpts: Vec<(FilePart, Excerpt)> = Vec::new();
    for read in whole.chain(own).chain(other) {
        if room == 0 {
            break;
        }
        let Ok(excerpt) = view.read(&read.path, read.offset, read.limit) else { continue };
        let given = |(_, earlier): &(FilePart, Excerpt)| {
            earlier.path == excerpt.path && covers(earlier, &excerpt)
        };
        if excerpt.text.len() <= room && !excerpts.iter().any(given) {
            room -= excerpt.text.len();
            excerpts.push((read, excerpt));
        }
    }
    excerpts
}

/// Research's searches, made again in the planned files that are not quoted whole.
fn matches(
    view: &View,
    planned: &[String],
    memory: &Memory,
    excerpts: &[(FilePart, Excerpt)],
    mut room: usize,
) -> String {
    let is_quoted = |name: &String| {
        excerpts.iter().any(|(read, excerpt)| {
            read.path == *name
                && view.text(&excerpt.path).is_ok_and(|all| excerpt.text.len() >= all.len())
        })
    };
    let search = |name: &String| {
        let patterns = memory.searched.get(name).filter(|patterns| !patterns.is_empty())?;
        let pattern = patterns.iter().cloned().collect::<Vec<_>>().join("|");
        let found =
            view.grep(&Grep { pattern, path: Some(name.clone()), ..Grep::default() }).ok()?;
        found.files.first()?;
        room = room.checked_sub(found.text.len())?;
        Some(found.text)
    };
    planned.iter().filter(|name| !is_quoted(name)).filter_map(search).collect()
}

/// Lines are numbered, so an excerpt that holds another's first and last line holds all of it.
fn covers(outer: &Excerpt, inner: &Excerpt) -> bool {
    let numbered = |line: &&str| line.trim_start().starts_with(|c: char| c.is_ascii_digit());
    let mut lines = inner.text.lines().filter(numbered);
    [lines.next(), lines.next_back()]
        .into_iter()
        .flatten()
        .all(|line| outer.text.lines().any(|own| own == line))
}
