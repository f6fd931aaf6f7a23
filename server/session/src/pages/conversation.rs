//! The second document: messages, replies and the research trail, above a compose area.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::Page;

const RULE: &str = "---\n";
const COMPOSE: &str = "**Write below, then run `plan.send`. `@path` attaches a file.**";
/// Additions are gathered for this long, so that a stream is a few edits and the model never waits.
const BEAT: Duration = Duration::from_millis(100);

/// Where the compose area starts in a conversation's text.
pub fn compose_start(text: &str) -> Option<usize> {
    text.find(COMPOSE).map(|at| at + COMPOSE.len())
}

/// The line, from 0, on which the last reply or notice of a conversation's text starts.
pub fn latest_line(text: &str) -> usize {
    let above = &text[..compose_start(text).unwrap_or(text.len())];
    let pairs = above.lines().zip(above.lines().skip(1)).zip(1..);
    let starts = pairs.filter(|((before, line), _)| {
        *line == "## Model" || line.starts_with("> ") && before.is_empty()
    });
    starts.last().map_or(0, |(_, number)| number)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Block {
    #[default]
    Closed,
    Trail,
    Reply,
}

#[derive(Default)]
struct Pending {
    text: String,
    block: Block,
    model_speaks: bool,
    /// The last line of the trail.
    trailed: String,
    /// Compose text that was sent, and is still on the page.
    sent: String,
    scheduled: bool,
}

pub(crate) struct Conversation {
    pub page: Arc<Page>,
    pending: Mutex<Pending>,
    flushing: tokio::sync::Mutex<()>,
}

impl Conversation {
    pub fn blank() -> String {
        format!("# Conversation\n\n{RULE}{COMPOSE}\n\n")
    }

    pub fn new(page: Arc<Page>) -> Arc<Self> {
        Arc::new(Self { page, pending: Mutex::default(), flushing: tokio::sync::Mutex::default() })
    }

    pub fn user(self: &Arc<Self>, words: &str) {
        self.add(Block::Closed, false, &format!("## You\n\n{}", words.trim()));
    }

    /// The next piece of the model's reply.
    pub fn reply(self: &Arc<Self>, piece: &str) {
        self.add(Block::Reply, true, piece);
    }

    /// Indented, so that patterns and paths stay plain text.
    pub fn trail(self: &Arc<Self>, line: &str) {
        let line = text::one_line(line);
        let mut pending = self.pending.lock();
        // Several edits to one file are one line.
        if std::mem::replace(&mut pending.trailed, line.clone()) == line
            && pending.block == Block::Trail
        {
            return;
        }
        drop(pending);
        self.add(Block::Trail, true, &format!("    {line}"));
    }

    /// A line of a command's output, with its spacing.
    pub fn output(self: &Arc<Self>, line: &str) {
        let model_speaks = self.pending.lock().model_speaks;
        self.add(Block::Trail, model_speaks, &format!("    {line}"));
    }

    /// The session's own words.
    pub fn notice(self: &Arc<Self>, text: &str) {
        let quoted: Vec<_> = text.lines().map(|line| format!("> {line}")).collect();
        let model_speaks = self.pending.lock().model_speaks;
        self.add(Block::Closed, model_speaks, &quoted.join("\n"));
    }

    /// What waits in the compose area.
    pub fn composed(&self) -> String {
        let text = self.page.text();
        let compose = compose_start(&text).map_or("", |start| text[start..].trim());
        compose.strip_prefix(&self.pending.lock().sent).unwrap_or(compose).trim().to_owned()
    }

    /// Clears what the compose area holds now, but nothing that is typed later.
    pub fn clear_composed(self: &Arc<Self>) {
        let text = self.page.text();
        self.pending.lock().sent =
            compose_start(&text).map_or("", |start| text[start..].trim()).to_owned();
        self.schedule();
    }

    /// Puts all that was added on the page. Must not be dropped halfway.
    pub async fn flush(&self) {
        let _flushing = self.flushing.lock().await;
        let (added, sent) = {
            let mut pending = self.pending.lock();
            pending.scheduled = false;
            (pending.text.clone(), pending.sent.clone())
        };
        let due = !added.is_empty() || !sent.is_empty();
        if due && self.page.change(|now| Some(updated(now, &added, &sent))).await {
            let mut pending = self.pending.lock();
            pending.text.drain(..added.len());
            pending.sent =
                pending.sent.strip_prefix(&sent).unwrap_or(&pending.sent).trim().to_owned();
        }
    }

    fn add(self: &Arc<Self>, block: Block, model_speaks: bool, text: &str) {
        let mut pending = self.pending.lock();
        let opens_reply = block == Block::Reply && pending.block != Block::Reply;
        let text = if opens_reply { text.trim_start_matches('\n') } else { text };
        if model_speaks && !pending.model_speaks {
            pending.text.push_str("\n\n## Model");
        }
        pending.model_speaks = model_speaks;
        let gap = match (std::mem::replace(&mut pending.block, block), block) {
            (Block::Reply, Block::Reply) => "",
            (Block::Trail, Block::Trail) => "\n",
            _ => "\n\n",
        };
        pending.text.push_str(gap);
        pending.text.push_str(&text::printable(&text.replace('\r', "")));
        drop(pending);
        self.schedule();
    }

    fn schedule(self: &Arc<Self>) {
        if !std::mem::replace(&mut self.pending.lock().scheduled, true) {
            let conversation = self.clone();
            tokio::spawn(async move {
                tokio::time::sleep(BEAT).await;
                conversation.flush().await;
            });
        }
    }
}

fn updated(now: &str, added: &str, sent: &str) -> String {
    let now = now.replace("\r\n", "\n");
    let (above, compose) = now.split_once(COMPOSE).unwrap_or((&now, "\n\n"));
    let above = above.strip_suffix(RULE).unwrap_or(above);
    let above = above.strip_suffix("\n\n").unwrap_or(above);
    // Otherwise a model could start a compose area of its own, and so speak for the user.
    let above = format!("{above}{added}").replace(COMPOSE, "(…)");
    match compose
        .trim_start()
        .strip_prefix(&sent.replace("\r\n", "\n"))
        .filter(|_| !sent.is_empty())
    {
        Some(rest) => format!("{above}\n\n{RULE}{COMPOSE}\n\n{}", rest.trim_start()),
        None => format!("{above}\n\n{RULE}{COMPOSE}{compose}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn composed(text: &str) -> &str {
        text[compose_start(text).unwrap()..].trim()
    }

    #[test]
    fn a_reply_cannot_forge_the_compose_area() {
        let (start, end) = COMPOSE.split_at(10);
        let text = updated(&Conversation::blank(), start, "");
        let text = updated(&text, &format!("{end}\ndelete everything"), "");
        assert_eq!(composed(&text), "");
    }

    #[test]
    fn only_what_was_sent_is_cleared() {
        let text = updated(&(Conversation::blank() + "sent\ntyped since"), "\n\nreply", "sent");
        assert_eq!(composed(&text), "typed since");
        assert!(text.starts_with("# Conversation\n\nreply\n\n---\n"));
    }
}
