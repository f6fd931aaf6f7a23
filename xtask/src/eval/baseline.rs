//! The baseline: one prompt with the whole project, answered with whole files.

use std::fmt::Write;

use anyhow::Result;
use model::{Event, Model};
use tokio::sync::Notify;

use super::task::Task;

const SYSTEM: &str =
    "You are a careful programmer. You change code exactly as asked and keep the rest as it is.";
const FORMAT: &str = "For each file that you change or create, write its path on one line and then the whole file in a \
    code block, as above. Write nothing else.";

/// A reply that runs far past the size of the project is cut, and what came is scored.
pub async fn ask(model: &Model, task: &Task) -> Result<String> {
    let mut prompt = String::new();
    for (name, text) in task.files() {
        write!(prompt, "{name}:\n```\n{text}```\n\n")?;
    }
    write!(prompt, "Task: {}\n\n{FORMAT}", task.task)?;
    let mut conversation = model.converse(SYSTEM, Vec::new());
    conversation.push_user(&prompt);

    let (mut reply, runaway) = (String::new(), Notify::new());
    let mut on = |event: Event<'_>| match event {
        Event::Text(_) if reply.len() > 2 * prompt.len() + 500 => runaway.notify_one(),
        Event::Text(text) => reply.push_str(text),
        Event::Retry { .. } => reply.clear(),
        _ => {}
    };
    tokio::select! {
        outcome = model.reply(&mut conversation, None, &mut on) => drop(outcome?),
        () = runaway.notified() => {}
    }
    Ok(reply)
}

/// The files of a reply, read generously: a block belongs to the real file named last before it or
/// in its first line, and a block with no name belongs to the real file that it is most like.
pub fn files<'a>(reply: &str, task: &'a Task) -> Vec<(&'a str, String)> {
    let named = |text: &str| {
        let place = |name: &str| text.rfind(name.rsplit('/').next().unwrap_or(name));
        task.real_files().filter_map(|name| Some((place(name)?, name))).max().map(|(_, name)| name)
    };
    let most_like = |code: &str| {
        let shared = |text: &str| {
            text.lines().filter(|line| !line.trim().is_empty() && code.contains(line)).count()
        };
        let created = task.real_files().find(|name| task.files().all(|(own, _)| own != *name));
        created.or_else(|| task.files().max_by_key(|(_, text)| shared(text)).map(|(name, _)| name))
    };

    let reply = if reply.contains("```") { reply.to_owned() } else { format!("```\n{reply}\n```") };
    let parts: Vec<_> = reply.split("```").collect();
    let mut files: Vec<(&str, String)> = Vec::new();
    for pair in parts.chunks_exact(2) {
        let (label, mut code) = pair[1].split_once('\n').unwrap_or_default();
        let (first, rest) = code.split_once('\n').unwrap_or_default();
        let bare = first.trim_matches(|c: char| !c.is_alphanumeric());
        let heading = task.real_files().find(|name| name.ends_with(bare) && bare.contains('.'));
        if heading.is_some() {
            code = rest;
        }
        let name =
            heading.or_else(|| named(label)).or_else(|| named(pair[0])).or_else(|| most_like(code));
        // A small model often repeats the project before it answers.
        if task.files().any(|(_, text)| text.trim() == code.trim()) {
            continue;
        }
        // A later block for the same file is most often an example of its use.
        if let Some(name) = name.filter(|name| files.iter().all(|(earlier, _)| earlier != name)) {
            files.push((name, code.to_owned()));
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_finds_its_file_however_it_is_labelled() {
        let task =
            Task::all().unwrap().into_iter().find(|task| task.name == "tuning/py-rename").unwrap();
        for reply in [
            "receipt.py:\n```python\ndef footer(items):\n```\nUse it:\n```\ndef footer(items):\n    pass\n```",
            "```python\n# receipt.py\ndef footer(items):\n```",
            "```\ndef footer(items):\n```",
            "def footer(items):",
            "cart.py:\n```\ndef calc(items):\n    return sum(price * count for price, count in items)\n```\nreceipt.py:\n```\ndef footer(items):\n```",
        ] {
            assert_eq!(
                files(reply, &task),
                [("receipt.py", "def footer(items):\n".to_owned())],
                "{reply}"
            );
        }
    }
}
