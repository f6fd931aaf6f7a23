//! What research starts with: the files and names that the task gives, and the definitions that it
//! most likely changes.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use workspace::{Grep, Lead, Quote, View, is_code};

use super::code::{Code, add_rest, with_up_to};

/// On a huge tree the model starts with the best files found in this time.
const RANKING_BUDGET: Duration = Duration::from_millis(90);
const PASSAGES_BYTES: usize = 8000;
/// Up to here, a file that the task names is given whole.
const NAMED_FILE_BYTES: usize = 4000;
/// The same for a file of which some part is likely.
const LIKELY_FILE_BYTES: usize = 1500;
/// For each name. It may only describe the task.
const USES_BYTES: usize = 1600;
const MANIFESTS_BYTES: usize = 2000;
const OTHER_DEFINITIONS: usize = 3;
const OUTLINE_DEFINITIONS: usize = 40;
const TOP_ENTRIES: usize = 50;
const SAMPLE_ENTRIES: usize = 5;

pub(super) fn add(code: &mut Code, view: &View, task: &str, room: &mut usize) {
    let leads = view.leads(task, PASSAGES_BYTES.min(*room), Some(RANKING_BUDGET));
    let mut files = String::new();
    let is_quoted = |lead: &Lead| lead.is_named || !lead.passages.is_empty();
    let likeliest = leads.files.iter().position(|lead| !lead.passages.is_empty());
    for (place, lead) in leads.files.iter().enumerate() {
        let _ = write!(files, "{}", view.name(&lead.path));
        let quote = is_quoted(lead).then(|| code.quote(view, &lead.path)).flatten();
        let outline = quote.and_then(|quote| choose(quote, lead, Some(place) == likeliest, room));
        let others = || {
            let others = lead.others.iter().take(OTHER_DEFINITIONS);
            others.map(|(name, line)| format!("{name} {line}")).collect()
        };
        match outline.unwrap_or_else(others).join(", ") {
            none if none.is_empty() => files.push('\n'),
            some => files.extend([": ", &some, "\n"]),
        }
    }
    code.lists.push(top_folder(view));
    add_named_folders(code, view, task);
    code.lists.push(("Likely files, best first, with definitions and their lines".into(), files));
    for name in &leads.names {
        code.add_uses(view, name, USES_BYTES, room);
    }
    for word in &leads.strings {
        let grep =
            Grep { pattern: format!("[\"']{}[\"']", regex::escape(word)), ..Grep::default() };
        if let Ok(found) = view.grep(&grep)
            && !found.files.is_empty()
        {
            code.add_matches(grep, found, USES_BYTES, room);
        }
    }
    with_up_to(MANIFESTS_BYTES, room, |room| {
        for lead in leads.files.iter().filter(|lead| is_quoted(lead)) {
            add_manifest(code, view, &lead.path, room);
        }
    });
}

/// It says how the project is built and tested, so in a crowded one the source files give way.
fn top_folder(view: &View) -> (String, String) {
    let (mut title, mut entries) =
        ("The workspace's top folder".to_owned(), view.entries(view.root()));
    let is_source = |name: &String| !name.ends_with('/') && is_code(Path::new(name));
    if entries.len() > TOP_ENTRIES && entries.iter().any(is_source) {
        let sources = entries.extract_if(.., |name| is_source(name)).count();
        title += &format!(", without its {}", text::count(sources, "source file"));
    }
    (title, sample(&entries, TOP_ENTRIES))
}

/// What a plan's checks need and a model would guess: an npm package's scripts, or the name that
/// `cargo -p` takes.
fn add_manifest(code: &mut Code, view: &View, file: &Path, room: &mut usize) -> Option<bool> {
    let (name, opens, closes) = match file.extension()?.to_str()? {
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "vue" | "svelte" => {
            ("package.json", "\"scripts\"", "}")
        }
        "rs" => ("Cargo.toml", "[package]", "name"),
        _ => return None,
    };
    let folders = file.ancestors().skip(1).take_while(|it| it.starts_with(view.root()));
    let manifest = folders.map(|it| it.join(name)).find(|it| view.kind(it).is_some())?;
    let quote = code.quote(view, &manifest)?;
    let starting = |start| quote.matching(|line| line.trim_start().starts_with(start));
    let first = *starting(opens).first()?;
    let last = starting(closes).into_iter().find(|line| *line > first)?;
    Some(quote.add(first..last + 1, room))
}

/// Chooses a file's lines. Gives the definitions to list, unless those are the likeliest others.
fn choose(
    quote: &mut Quote,
    lead: &Lead,
    is_likeliest: bool,
    room: &mut usize,
) -> Option<Vec<String>> {
    let whole = if lead.is_named { NAMED_FILE_BYTES } else { LIKELY_FILE_BYTES };
    if quote.bytes() <= whole && quote.add(quote.all(), room) {
        return Some(Vec::new());
    }
    if let Some(lines) = lead.named_line.and_then(|line| quote.around(line)) {
        with_up_to(PASSAGES_BYTES, room, |room| quote.add(lines, room));
    }
    for lines in &lead.passages {
        quote.add(lines.clone(), room);
    }
    if is_likeliest && add_rest(quote, room) {
        return Some(Vec::new());
    }
    let outline = quote.outermost().map(|it| format!("{} {}-{}", it.name, it.line, it.end_line));
    Some(outline.collect::<Vec<_>>())
        .filter(|all| lead.is_named && all.len() <= OUTLINE_DEFINITIONS)
}

/// Of a top folder that a message names, such as `changelog`, some entries show how to name one.
pub(super) fn add_named_folders(code: &mut Code, view: &View, message: &str) {
    let is_named = |folder: &&str| {
        message.split_whitespace().any(|word| word.trim_matches(['`', '/', ',', '.']) == *folder)
    };
    let top = view.entries(view.root());
    for folder in top.iter().filter_map(|name| name.strip_suffix('/')).filter(is_named) {
        let entries = view.entries(&view.root().join(folder));
        code.lists.push((format!("In {folder}/"), sample(&entries, SAMPLE_ENTRIES)));
    }
}

fn sample(names: &[String], most: usize) -> String {
    let some = names.iter().step_by(names.len().div_ceil(most).max(1));
    let more =
        if names.len() > most { format!(" … ({} in all)", names.len()) } else { String::new() };
    some.map(String::as_str).collect::<Vec<_>>().join(" ") + &more
}
