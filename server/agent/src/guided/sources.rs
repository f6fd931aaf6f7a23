//! Research on the model's behalf: picks the files for a request, and quotes as much as fits.

use std::time::Duration;

use plan::{Facts, Role, Target};
use workspace::{Kind, View};

use super::ask::Asker;
use super::pieces::{Lines, Source};
use super::{phrases, splice};
use crate::event::{Event, Notice};
use crate::facts::WorkspaceFacts;
use crate::memory::Memory;
use crate::message::{Attachment, Message};

const MOST_FILES: usize = 4;
/// A weaker match only tempts the model to change it.
const WEAKEST_MATCH: f32 = 0.001;
/// Nothing beside the model's time.
const RANKING_BUDGET: Duration = Duration::from_secs(3);

/// What to research.
#[derive(Clone, Default)]
pub(super) struct Topic {
    pub words: String,
    /// Files that are known to matter, with the lines that the user selected.
    pub files: Vec<(String, Option<Lines>)>,
}

#[derive(Default)]
pub(super) struct Sources {
    /// For the prompt.
    pub quoted: String,
    /// The quoted files that may be changed.
    pub files: Vec<String>,
    /// Files that the words name, and that do not exist yet.
    pub missing: Vec<String>,
}

pub(super) async fn gather(asker: &Asker<'_>, topic: Topic) -> Sources {
    asker.user.tell(Event::Activity("Choosing the files"));
    let room = asker.room();
    let (sources, read) = asker.with_view(move |view| quote(view, &topic, room)).await;
    for (name, fingerprint) in read {
        asker.user.notify(Notice::Read { file: name.clone() });
        asker.memory.lock().saw(&name, None, None, fingerprint);
    }
    sources
}

/// The files that a message selects or attaches, with the selected lines from 0.
pub(super) fn attached(message: &Message) -> Vec<(String, Option<Lines>)> {
    let file = |Attachment { name, lines }: &Attachment| {
        (name.clone(), lines.as_ref().map(|it| it.start().saturating_sub(1)..*it.end()))
    };
    message.attachments.iter().map(file).collect()
}

/// The existing file or folder that a plan or request means by `name`, or else the new file.
pub(super) fn locate(view: &View, name: &str) -> Option<String> {
    let facts = WorkspaceFacts { view, memory: &Memory::default() };
    plan::locate(name, &facts).or_else(|| facts.relative(name))
}

pub(super) fn kind(view: &View, name: &str) -> Option<Kind> {
    view.kind(&view.resolve(name).ok()?)
}

fn quote(view: &View, topic: &Topic, mut room: usize) -> (Sources, Vec<(String, u64)>) {
    let mentions = plan::parse_request(&topic.words).mentions;
    let paths =
        mentions.iter().filter(|mention| mention.target == Target::Path && !mention.is_glob());
    let named: Vec<_> = paths
        .filter_map(|path| Some((locate(view, &path.name)?, path.role == Some(Role::KeptOut))))
        .collect();
    let is_new = |name: &str| kind(view, name).is_none() && view.resolve_for_change(name).is_ok();
    let missing = named.iter().filter(|(name, is_struck)| !is_struck && is_new(name));
    let mut sources =
        Sources { missing: missing.map(|(name, _)| name.clone()).collect(), ..Sources::default() };

    let known = named.iter().map(|(name, _)| name).chain(topic.files.iter().map(|(name, _)| name));
    let mut files: Vec<Source> = Vec::new();
    for name in known.filter_map(|name| locate(view, name)).chain(likely(view, &topic.words)) {
        if files.len() < MOST_FILES && files.iter().all(|file| file.name != name) {
            files.extend(Source::read(view, &name));
        }
    }
    for (index, file) in files.iter().enumerate() {
        // The best file gets half of the room, and each leaves what it does not need to the next.
        let share = if index + 1 == files.len() { room } else { room / 2 };
        let selected = topic
            .files
            .iter()
            .find(|(name, _)| *name == file.name)
            .and_then(|(_, lines)| lines.as_ref());
        let excerpt = excerpt(file, &topic.words, selected, share);
        room = room.saturating_sub(excerpt.len());
        sources.quoted += &excerpt;
        let spared = named.iter().any(|(name, is_struck)| *name == file.name && *is_struck);
        if !spared && view.resolve_for_change(&file.name).is_ok() {
            sources.files.push(file.name.clone());
        }
    }
    (sources, files.into_iter().map(|file| (file.name, file.fingerprint)).collect())
}

fn likely(view: &View, words: &str) -> Vec<String> {
    let hits = view.search(words, MOST_FILES, Some(RANKING_BUDGET));
    let Some(best) = hits.first() else {
        // With no word in common, the files nearest the top say most about the project.
        let mut files = view.files().to_vec();
        files.sort_by_key(|name| (name.starts_with('.'), name.matches('/').count()));
        return files.into_iter().take(2 * MOST_FILES).collect();
    };
    // A file that defines a name of the request matters, however few other words it shares.
    let is_code =
        |word: &&str| phrases::names(words, word) || phrases::renamed(words) == Some(word);
    let names: Vec<_> = text::words(words).filter(is_code).collect();
    let defines = |path| view.outline(path).iter().any(|it| names.contains(&&*it.name));
    hits.iter()
        .filter(|hit| hit.score >= best.score * WEAKEST_MATCH || defines(&hit.path))
        .map(|hit| view.name(&hit.path))
        .collect()
}

/// The file under its name: all of it, or the pieces that suit `words` best within `room` bytes.
pub(super) fn excerpt(
    file: &Source,
    words: &str,
    selected: Option<&Lines>,
    mut room: usize,
) -> String {
    if file.bytes(&file.all()) <= room {
        return splice::quote(&file.name, &file.text(&file.all()));
    }
    let mut pieces = file.ranked(words, selected);
    pieces.truncate(8);
    pieces
        .retain(|piece| room.checked_sub(file.bytes(piece)).inspect(|left| room = *left).is_some());
    pieces.sort_by_key(|piece| piece.start);
    let pieces: Vec<_> = pieces.iter().map(|piece| file.text(piece)).collect();
    splice::quote(&format!("Parts of {}", file.name), &pieces.join("\n"))
}
