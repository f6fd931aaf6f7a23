//! Messages: what goes with one, and where it goes in each mode and phase.

use std::collections::HashSet;
use std::sync::Arc;

use agent::Message;
use config::Mode;
use plan::Bounds;
use workspace::View;

use super::{ByUser, Command, Done, Guard, Location, Refusal};
use crate::open_plan::OpenPlan;
use crate::{Phase, Session};

/// Far above any stack trace or log that a model could use.
const MESSAGE_LIMIT: usize = 1024 * 1024;
const ATTACHMENTS: usize = 20;
/// Lines quoted on each side of a selection.
const AROUND: usize = 10;

pub(super) fn check_size(text: &str) -> Done {
    if text.len() > MESSAGE_LIMIT {
        return Err(
            "That message is over the limit of 1 MB. Put it in a file, and name the file.".into()
        );
    }
    Ok(())
}

impl OpenPlan {
    /// Whether `plan.send` has something to send even with no text.
    pub fn has_unsent(&self) -> bool {
        !gather(self, None).0.is_empty()
    }

    /// Whether the last turn stopped short, so that `plan.send` with no text continues it.
    pub fn can_continue(&self) -> bool {
        self.phase() == Phase::Idle && self.live.lock().interrupted
    }
}

impl Session {
    pub(super) fn send(
        self: &Arc<Self>,
        user: ByUser,
        text: Option<String>,
        location: Option<Location>,
    ) -> Done {
        self.view()?;
        let plan = match (self.current(), &text) {
            (None, Some(text)) => self.start_blank(text),
            _ => self.plan()?,
        };
        let (words, places, notes) = gather(&plan, text.as_deref());
        if !words.is_empty() {
            self.post(&plan, &words, &places, location.as_ref())?;
            // An answer grants nothing: its words may be the model's own.
            if self.mode() != Mode::Plan && plan.phase() != Phase::Asking {
                let typed = text.unwrap_or_else(|| plan.conversation.composed());
                self.grant(&plan, &typed, location.as_ref())?;
            }
            plan.conversation.clear_composed();
            plan.live.lock().sent_notes.extend(notes);
        } else if !plan.can_continue() {
            return Err("There is nothing to send. Give a message, add a `>>` note to the plan, or write in the conversation's compose area.".into());
        }

        match plan.phase() {
            Phase::Working => {}
            Phase::Asking if plan.decide(false) => {}
            Phase::Asking => plan.answer(),
            Phase::Review => self.revise_staged(&plan, user.into()),
            Phase::Idle if self.mode() == Mode::Plan => {
                self.start_planning(&plan);
                if !plan.page.is_open() {
                    plan.page.show(crate::Showing::Asked);
                }
            }
            Phase::Idle => self.request(&plan, user, &words, location.as_ref()),
        }
        Ok(())
    }

    /// `plan.do`.
    pub(super) async fn act(
        self: &Arc<Self>,
        user: ByUser,
        text: String,
        location: Option<Location>,
    ) -> Done {
        self.view()?;
        check_size(&text)?;
        self.make_idle().await?;
        let plan = self.plan_or_blank(&text);
        if self.mode() == Mode::Plan {
            plan.forget_requests();
        }
        // An earlier request that failed or was cancelled does not widen this one.
        plan.live.lock().requested = Bounds::default();
        self.leave_plan_mode(&user, None);
        self.post(&plan, &text, "", location.as_ref())?;
        self.grant(&plan, &text, location.as_ref())?;
        self.request(&plan, user, &text, location.as_ref());
        Ok(())
    }

    /// Allows the files that a request opens with, and the one that it was made on.
    fn grant(&self, plan: &OpenPlan, request: &str, location: Option<&Location>) -> Done {
        let (view, mut stated) = (self.view()?, Bounds::default());
        if let Some(Ok(path)) = location.map(|it| view.resolve(&it.path.to_string_lossy())) {
            stated.add_file(&view.name(&path));
        }
        stated.extend(Bounds::opening(request));
        let mut live = plan.live.lock();
        if plan.phase() == Phase::Idle && !stated.is_empty() {
            // Unlike "try again", this is a new request, and one that stopped short does not widen it.
            live.requested = Bounds::default();
        }
        live.requested.extend(stated);
        Ok(())
    }

    fn request(
        self: &Arc<Self>,
        plan: &Arc<OpenPlan>,
        user: ByUser,
        words: &str,
        location: Option<&Location>,
    ) {
        let selected = location.map(|location| location.path.to_string_lossy().into_owned());
        self.start_request(
            plan,
            user.into(),
            plan::parse_request(words).mentioned_files().into_iter().chain(selected).collect(),
        );
        if let Some(reason) =
            plan::reason_to_plan(words).filter(|_| location.is_none() && !plan.is_plan())
        {
            self.offer_planning(reason, words);
        }
    }

    /// The work has started meanwhile, so an offer that is ignored costs nothing.
    fn offer_planning(self: &Arc<Self>, reason: &'static str, task: &str) {
        if std::mem::replace(&mut self.state.lock().offered_planning, true) {
            return;
        }
        let enter = Command::Enter { task: Some(task.to_owned()), location: None };
        let session = self.clone();
        tokio::spawn(async move {
            let message = format!(
                "This may be better planned first: {reason}. To do so, cancel and run plan.enter."
            );
            if session.editor.offer(&message, &["Plan first".to_owned(), "Go on".to_owned()]).await
                == Some(0)
            {
                session.state.lock().offered_planning = false;
                session.execute_chosen(Command::Cancel, Guard::default()).await;
                session.execute_chosen(enter, Guard::default()).await;
            }
        });
    }

    /// Runs a command that the user picked in a prompt, where no caller waits for the refusal.
    pub(crate) fn execute_chosen(
        self: &Arc<Self>,
        command: Command,
        guard: Guard,
    ) -> futures::future::BoxFuture<'_, ()> {
        Box::pin(async move {
            if let Err(refusal) = self.execute(command, guard).await {
                self.editor.notify(crate::Level::Warning, &refusal.message);
            }
        })
    }

    /// Puts a message in the plan's inbox, with the code that it selects or attaches.
    pub(super) fn post(
        &self,
        plan: &OpenPlan,
        words: &str,
        context: &str,
        location: Option<&Location>,
    ) -> Result<(), Refusal> {
        check_size(words)?;
        let view = self.view()?;
        let mut message = Message::new(words);
        message.add_context(context);

        let attached = attachments(&view, words).map(|name| (name.to_owned(), None));
        let selected =
            location.map(|location| (location.path.to_string_lossy().into_owned(), location.lines));
        let mut refused = Vec::new();
        let mut wanted = selected.into_iter().chain(attached);
        for (name, lines) in wanted.by_ref().take(ATTACHMENTS) {
            let offset = lines.map(|(first, _)| first.saturating_sub(AROUND).max(1));
            let limit = lines
                .zip(offset)
                .map(|((_, last), offset)| last.saturating_add(AROUND + 1).saturating_sub(offset));
            match view.read(&name, offset, limit) {
                Ok(excerpt) => {
                    let name = view.name(&excerpt.path);
                    let about = lines
                        .map(|(first, last)| format!(", where I selected lines {first} to {last}"));
                    message.add_context(&format!(
                        "{name}{}:\n{}",
                        about.unwrap_or_default(),
                        excerpt.text
                    ));
                    plan.memory.lock().saw(&name, offset, limit, excerpt.fingerprint);
                }
                Err(error) if error.is_missing() => {}
                Err(error) => refused.push(format!("Not attached: {error}")),
            }
        }
        refused.extend(wanted.next().map(|(name, _)| {
            format!(
                "Not attached: {name} and any after it, as a message takes {ATTACHMENTS} files."
            )
        }));

        plan.conversation.user(words);
        refused.iter().for_each(|line| plan.conversation.notice(line));
        if self.mode() == Mode::Plan {
            plan.about.lock().task.get_or_insert_with(|| {
                words.lines().next().unwrap_or_default().chars().take(100).collect()
            });
        }
        plan.work.lock().inbox.push(message);
        plan.touch();
        Ok(())
    }
}

/// The names that follow an `@`, each once. `@Override` and `@someone` are not files.
fn attachments<'a>(view: &'a View, words: &'a str) -> impl Iterator<Item = &'a str> {
    let mut seen = HashSet::new();
    let is_missing = |name: &str| view.resolve(name).is_ok_and(|path| view.kind(&path).is_none());
    let names = words.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    names
        .map(|name| name.trim_end_matches([',', '.', ';', ':', '?', '!', ')']))
        .filter(move |name| seen.insert(*name) && !is_missing(name))
}

/// All that the user has prepared: the words, the places of the notes, and the notes themselves.
fn gather(plan: &OpenPlan, text: Option<&str>) -> (String, String, Vec<String>) {
    let page = plan.text();
    let questions = plan.work.lock().questions.clone();
    let answers = questions.iter().zip(plan::answers(&page, &questions));
    let answers =
        answers.filter_map(|(asked, answer)| Some(format!("{} {}", asked.question, answer?)));

    let mut notes = plan::parse(&page).notes;
    let sent = plan.live.lock().sent_notes.clone();
    notes.retain(|note| !sent.contains(&note.text));
    let places: Vec<_> = notes
        .iter()
        .map(|note| format!("My note \"{}\" is at {}.", note.text, note.place))
        .collect();

    let mut words: Vec<String> =
        answers.chain(text.map(str::to_owned)).chain([plan.conversation.composed()]).collect();
    words.extend(notes.iter().map(|note| format!("Note on the plan: {}", note.text)));
    words.retain(|part| !part.trim().is_empty());
    (words.join("\n\n"), places.join("\n"), notes.into_iter().map(|note| note.text).collect())
}
