//! The first message of a conversation. The same text starts a plan, hands research to the
//! builder, and carries on after a compaction or a change of model.

mod code;
mod steps;
mod task;

use regex::regex;
use workspace::{Kind, View};

use self::code::{Code, with_up_to};
use crate::blocking::blocking;
use crate::event::Notice;
use crate::job::{Goal, Job};
use crate::memory::FilePart;
use crate::message::{Message, paragraph, section};
use crate::stage::Assignment;
use crate::turn::{Role, Turn};

/// Of what research read, beyond what the steps need. Most of it was only looked through.
const BUILD_READS_BYTES: usize = 4000;
/// Of the uses of a later message's names, which are as a rule what it is about.
const USES_BYTES: usize = 5000;
const EXEC_PLAN: &str = include_str!("../prompts/exec-plan.md");

/// `room` bounds the code that is quoted, in bytes. The plan and the user's words always go whole.
pub(crate) async fn opening(
    turn: &mut Turn<'_>,
    job: &Job<'_, '_>,
    message: &Message,
    mut room: usize,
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
    let assignment = match &goal {
        Goal::Plan(_) => None,
        Goal::Build(assignment, _) => Some((*assignment).clone()),
    };
    // An approved plan says where to work, and a branch's diff says what to review.
    let is_placed = assignment.as_ref().is_some_and(|assignment| !assignment.files.is_empty());
    let rank = room > 0 && !is_placed && !is_branch_review(&message.words);
    let code = {
        let (view, memory, words) = (view.clone(), memory.clone(), message.words.clone());
        blocking(move || {
            let mut code = Code::default();
            if let Some(assignment) = &assignment {
                steps::add(&mut code, &view, assignment, &words, &memory, &mut room);
            }
            let most = if assignment.is_some() { BUILD_READS_BYTES } else { room };
            with_up_to(most, &mut room, |room| code.add_reads(&view, &memory, room));
            if rank {
                task::add(&mut code, &view, &query, &mut room);
            }
            code
        })
        .await
    };

    let mut text = String::new();
    section(&mut text, "The user's standing instructions", turn.instructions);
    turn.instruct(&view, view.root(), &mut text);
    let exec_plans = text.contains("PLANS.md");
    section(&mut text, "What the user said earlier", &memory.said.join("\n\n"));
    section(&mut text, "What research concluded", &memory.latest_conclusions().join("\n\n"));
    let summary = memory.summary_of(match &goal {
        Goal::Plan(plan) => plan,
        Goal::Build(assignment, _) => &assignment.plan,
    });
    section(&mut text, "What the user was told about the plan", summary.unwrap_or_default());
    present(turn, &view, code, &goal, &mut text);
    match &goal {
        Goal::Plan(plan) => {
            section(&mut text, "The plan as it stands", plan);
            if exec_plans && job.role() == Role::Planner && !wants_exec_plan(&goal, message) {
                paragraph(&mut text, EXEC_PLAN);
            }
        }
        Goal::Build(assignment, stage) => {
            for path in assignment.files.iter().filter_map(|name| view.resolve(name).ok()) {
                let folder = path.parent().filter(|_| view.kind(&path) != Some(Kind::Folder));
                turn.instruct(&view, folder.unwrap_or(&path), &mut text);
            }
            assignment_sections(&mut text, assignment);
            let staged: Vec<_> =
                stage.changes.net().iter().map(|change| view.name(change.path())).collect();
            section(&mut text, "Files with edits that are staged already", &staged.join("\n"));
        }
    }
    section(&mut text, "The user's message", &request(&goal, message));
    text
}

/// Puts the code into words, and notes what the model has then seen.
fn present(turn: &mut Turn<'_>, view: &View, code: Code, goal: &Goal<'_>, text: &mut String) {
    code.lists.iter().for_each(|(title, list)| turn.thread.send_section(text, title, list));
    for quote in code.quotes.iter().filter(|quote| !quote.is_empty()) {
        let name = view.name(&quote.path);
        let was_read = turn.memory.lock().reads.iter().any(|read| read.name == name);
        let whole = quote.is_whole().then(|| view.read(&name, None, None).ok()).flatten();
        let mut title = match whole {
            Some(_) => format!("{name}, whole, as it is now"),
            None => format!("{name}, parts of its {} lines, as they are now", quote.all().len()),
        };
        if whole.is_none() && !quote.names().is_empty() {
            title += &format!(", with every line that holds {}", quote.names().join(", "));
        }
        let excerpt = whole.clone().unwrap_or_else(|| quote.excerpt());
        if matches!(goal, Goal::Plan(_)) && !was_read {
            // It is our guess, which the builder is not to be given as something that research chose.
            turn.user.notify(Notice::Skimmed { file: name.clone() });
            turn.memory.lock().found(&name, None);
        } else if whole.is_some() {
            turn.show(view, &FilePart { path: name, offset: None, limit: None }, &excerpt);
        } else {
            turn.thread.send(&excerpt);
        }
        section(text, &title, &excerpt.text);
        turn.instruct(view, quote.path.parent().unwrap_or(view.root()), text);
    }
    for (grep, found) in &code.matches {
        found.files.iter().for_each(|name| turn.memory.lock().found(name, None));
        let place =
            grep.glob.as_ref().or(grep.path.as_ref()).map_or("the workspace", String::as_str);
        let title = format!("Every match of {} in {place}", grep.pattern);
        turn.thread.send_section(text, &title, &found.text);
    }
    for (name, files) in &code.holders {
        files.iter().for_each(|file| turn.memory.lock().found(file, None));
        turn.thread.send_section(text, &format!("Every file that holds {name}"), &files.join(" "));
    }
}

/// A message in a conversation that is under way, after the folders and the uses of the names in
/// it: the model would spend a turn on looking for them.
pub(crate) async fn follow_up(
    turn: &mut Turn<'_>,
    job: &Job<'_, '_>,
    message: &Message,
    room: usize,
) -> String {
    let (view, goal) = (job.view(turn.user), job.goal());
    let code = {
        let (view, words) = (view.clone(), message.words.clone());
        blocking(move || {
            let mut code = Code::default();
            task::add_named_folders(&mut code, &view, &words);
            let mut room = room.min(USES_BYTES);
            for name in view.names_in(&words) {
                code.add_uses(&view, &name, USES_BYTES, &mut room);
            }
            code
        })
        .await
    };
    let mut text = String::new();
    present(turn, &view, code, &goal, &mut text);
    if text.is_empty() {
        return request(&goal, message);
    }
    section(&mut text, "The user's message", &request(&goal, message));
    text
}

fn request(goal: &Goal<'_>, message: &Message) -> String {
    let mut text = message.text();
    if wants_exec_plan(goal, message) {
        paragraph(&mut text, EXEC_PLAN);
    }
    text
}

fn is_branch_review(words: &str) -> bool {
    regex!(r"(?i-u)^\s*(please )?review (\w+ ){0,3}(branch|diff|commits?|changes|PR)\b")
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
