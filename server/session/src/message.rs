//! What the user sends, as a list of pieces, and how a model is given it.

use std::collections::HashSet;
use std::path::Path;

use model::Image;
use plan::Bounds;
use workspace::View;

use crate::command::with_lines;
use crate::machine::{Quote, State, Submission};
use crate::pages::Pages;
use crate::refusal::{Result, require};
use crate::{Code, Location, PastedImage};

/// Far above any stack trace or log that a model could use.
const MESSAGE_LIMIT: usize = 1024 * 1024;
const ATTACHMENTS: usize = 20;
/// Lines quoted on each side of a selection.
const AROUND: usize = 10;

pub(crate) enum Piece {
    /// Given with the command.
    Text(String),
    /// From the compose area.
    Composed(String),
    Answer {
        question: String,
        answer: String,
    },
    Note(plan::Note),
    /// The code that the command was given on.
    Selection(Location),
    Image(PastedImage),
}

impl Piece {
    pub fn given(text: Option<String>, location: Option<Location>) -> Vec<Self> {
        text.map(Self::Text).into_iter().chain(location.map(Self::Selection)).collect()
    }
}

/// All that the user has prepared on the pages: answers, the compose area and notes.
pub(crate) fn prepared(pages: &Pages, state: &State) -> Vec<Piece> {
    let (plan, questions) = (pages.parsed(), &state.record.questions);
    let answers = questions.iter().zip(plan::answers(plan.text(), questions));
    let answers = answers.filter_map(|(asked, answer)| {
        Some(Piece::Answer { question: asked.question.clone(), answer: answer? })
    });
    let composed = Some(pages.conversation.composed()).filter(|text| !text.is_empty());
    let notes = plan.notes.iter().filter(|note| !state.record.is_in_inbox(&note.text));
    answers.chain(composed.map(Piece::Composed)).chain(notes.cloned().map(Piece::Note)).collect()
}

/// Puts the pieces together, with the code that they select or attach. Only what was typed as the
/// message, and the selection, state files: an attachment, an answer and a note grant nothing.
pub(crate) fn compose(mut pieces: Vec<Piece>, view: &View) -> Result<Submission> {
    pieces.sort_by_key(|piece| !matches!(piece, Piece::Answer { .. }));
    let (mut sent, mut words, mut files) = (Submission::default(), Vec::new(), Vec::new());
    let (mut typed, mut names) = (HashSet::new(), Vec::new());
    for piece in pieces {
        match piece {
            Piece::Text(text) | Piece::Composed(text) => {
                sent.bounds.extend(Bounds::opening(&text));
                sent.files.extend(plan::parse_request(&text).mentioned_files());
                typed.extend(after_at_signs(&text).map(|(name, _)| name.to_owned()));
                words.push(text);
            }
            Piece::Image(PastedImage { data, name }) => {
                let name = name.unwrap_or_else(|| "The pasted image".to_owned());
                let image = Image::from_base64(&data).map_err(|why| format!("{name} {why}."));
                image
                    .and_then(|image| add_image(&mut sent, &name, image))
                    .map_err(|why| Code::BadArgument.because(why))?;
                names.push(name);
            }
            Piece::Answer { question, answer } => words.push(format!("{question} {answer}")),
            Piece::Note(plan::Note { text, place, .. }) => {
                words.push(format!("Note on the plan: {text}"));
                sent.message.add_context(&format!("My note \"{text}\" is at {place}."));
                sent.message.notes.push(text);
            }
            Piece::Selection(Location { path, lines }) => {
                let name = path.to_string_lossy().into_owned();
                match view.read(&name, None, Some(1)) {
                    Err(error) if error.is_missing() => return Err(error.into()),
                    _ => view
                        .resolve(&name)
                        .iter()
                        .for_each(|path| sent.bounds.add_file(&view.name(path))),
                }
                sent.files.push(name.clone());
                files.push((name, lines));
            }
        }
    }
    words.retain(|words| !words.trim().is_empty());
    if words.is_empty() && !names.is_empty() {
        words.push("Look at this image.".to_owned());
    }
    let words = words.join("\n\n");
    let too_large = "That message is over the limit of 1 MB. Put it in a file, and name the file.";
    require(words.len() <= MESSAGE_LIMIT, Code::TooLarge, too_large)?;
    if words.is_empty() {
        return Ok(Submission::default());
    }

    let mut wanted = files.into_iter().chain(attachments(view, &words));
    let mut refused = Vec::new();
    for (name, lines) in wanted.by_ref().take(ATTACHMENTS) {
        // A model can write a question or a note, so a name in those does not reach outside.
        let is_outside = typed.contains(&name) && view.resolve(&name).is_err();
        let view = if is_outside { &view.clone().with_full_paths() } else { view };
        let attached = match Image::has_extension(&name) {
            true => attach_image(&mut sent, view, name),
            false => quote(&mut sent, view, &name, lines, is_outside).map_err(for_user),
        };
        attached.map_or_else(|why| refused.push(why), |name| names.push(name));
    }
    refused.extend(wanted.next().map(|(name, _)| {
        format!("{name} and any after it, as a message takes {ATTACHMENTS} files.")
    }));
    drop(wanted);
    sent.warnings = refused.iter().map(|why| format!("Not attached: {why}")).collect();
    sent.warnings.iter().for_each(|warning| sent.message.add_context(warning));
    sent.attachments = names;
    sent.message.words = words;
    Ok(sent)
}

/// Without the advice that is meant for a model.
fn for_user(error: workspace::Error) -> String {
    match error {
        workspace::Error::Missing { name, nearest: None } => format!("`{name}` does not exist."),
        workspace::Error::Withheld { name, why } => format!("`{name}` is refused: {why}."),
        workspace::Error::Outside(name) => {
            format!("`{name}` is outside the workspace, or a link that leads out of it.")
        }
        error => error.to_string(),
    }
}

fn attach_image(
    sent: &mut Submission,
    view: &View,
    name: String,
) -> std::result::Result<String, String> {
    let bytes = view.bytes(&name).map_err(for_user)?;
    add_image(sent, &name, Image::new(&bytes).map_err(|why| format!("{name} {why}."))?)?;
    Ok(name)
}

fn add_image(sent: &mut Submission, name: &str, image: Image) -> std::result::Result<(), String> {
    let images = &mut sent.message.images;
    images.push(image);
    if !Image::fit_together(images) {
        images.pop();
        return Err(format!("{name} is one too many: a message takes 10 images, of 12 MB in all."));
    }
    Ok(())
}

/// Gives the file's name.
fn quote(
    sent: &mut Submission,
    view: &View,
    name: &str,
    lines: Option<(usize, usize)>,
    is_outside: bool,
) -> std::result::Result<String, workspace::Error> {
    let offset = lines.map(|(first, _)| first.saturating_sub(AROUND).max(1));
    let limit = lines
        .zip(offset)
        .map(|((_, last), offset)| last.saturating_add(AROUND + 1).saturating_sub(offset));
    let excerpt = view.read(name, offset, limit)?;
    let name = view.name(&excerpt.path);
    let about = lines.map(|(first, last)| format!(", where I selected lines {first} to {last}"));
    let quoted = format!("{name}{}:\n{}", about.unwrap_or_default(), excerpt.text);
    if is_outside {
        sent.message.outside.push(quoted);
        return Ok(name);
    }
    sent.message.add_context(&quoted);
    let lines = lines.map(|(first, last)| first..=last);
    sent.message.attachments.push(agent::Attachment { name: name.clone(), lines });
    sent.reads.push(Quote { name: name.clone(), offset, limit, fingerprint: excerpt.fingerprint });
    Ok(name)
}

/// The names that follow an `@`, each once. `@Override` and `@pytest.fixture` are not files, but a
/// name with a slash, with the extension of a file here, or close to a file's, is a misspelt one.
fn attachments<'a>(
    view: &'a View,
    words: &'a str,
) -> impl Iterator<Item = (String, Option<(usize, usize)>)> + 'a {
    let mut seen = HashSet::new();
    let mut searches = 0..ATTACHMENTS;
    let has_known_extension = |name: &str| {
        let extension = Path::new(name).extension();
        extension.is_some() && view.files().iter().any(|it| Path::new(it).extension() == extension)
    };
    let mut is_meant = move |name: &str| {
        !view.resolve(name).is_ok_and(|path| view.kind(&path).is_none())
            || name.contains('/')
            || name.contains('.')
                && searches.next().is_some()
                && (has_known_extension(name) || view.nearest(name).is_some())
    };
    after_at_signs(words)
        .filter(move |wanted| !wanted.0.is_empty() && seen.insert(*wanted) && is_meant(wanted.0))
        .map(|(name, lines)| (name.to_owned(), lines))
}

/// Each word that opens with `@`, with its lines. A name with spaces stands in double quotes.
fn after_at_signs(words: &str) -> impl Iterator<Item = (&str, Option<(usize, usize)>)> {
    let opens_word =
        |at: &usize| words[..*at].chars().next_back().is_none_or(|c| c.is_whitespace() || c == '(');
    words.match_indices('@').map(|(at, _)| at).filter(opens_word).map(|at| {
        let rest = &words[at + 1..];
        let quoted = rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let word = rest.split(char::is_whitespace).next().unwrap_or_default();
        with_lines(
            quoted.map_or(word.trim_end_matches([',', '.', ';', ':', '?', '!', ')']), |it| it.0),
        )
    })
}
