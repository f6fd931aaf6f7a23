//! Runs the calls of one reply. Neighbouring calls that only look run side by side; the others run
//! in order, so that a read sees the edit before it.

use futures::StreamExt;
use model::Call;
use plan::Question;
use serde::Deserialize;
use workspace::{Excerpt, View};

use crate::briefing::section;
use crate::tools::research::{Found, Lookup, ReadFile, matched_files};
use crate::tools::{self, Outcome, arguments, blocking};
use crate::turn::{Job, Turn};
use crate::{Event, User, explorer, instructions};

pub(crate) const QUESTION_ROUNDS: u32 = 4;
const QUESTIONS_PER_ROUND: usize = 10;
const SIDE_BY_SIDE: usize = 16;
const LISTED_EDITS: usize = 50;
const ASSUME: &str = "Ask nothing more. Go on with your best assumptions, and state them.";

impl Turn<'_> {
    pub(crate) async fn run_calls(
        &mut self,
        job: &mut dyn Job,
        calls: &[Call],
        rounds_left: &mut u32,
    ) -> Vec<Outcome> {
        let mut outcomes = Vec::with_capacity(calls.len());
        while let Some(call) = calls.get(outcomes.len()) {
            let looks = |call: &&Call| tools::only_looks(self, job.role(), &call.name);
            let looking: Vec<_> = calls[outcomes.len()..].iter().take_while(looks).collect();
            if looking.is_empty() {
                outcomes.push(self.act(job, call, rounds_left).await);
                continue;
            }
            let view = job.view(self.user);
            let looks: Vec<_> =
                looking.into_iter().map(|call| self.look(call, view.clone())).collect();
            let found: Vec<_> = futures::stream::iter(looks).buffered(SIDE_BY_SIDE).collect().await;
            outcomes.extend(found.into_iter().map(|found| Ok(self.present(&view, found?))));
        }
        outcomes
    }

    async fn look(&self, call: &Call, view: View) -> Result<Found, String> {
        self.admit(call).await?;
        let found = match Lookup::parse(call) {
            Some(Err(error)) => Err(error),
            Some(Ok(lookup)) => {
                let what = lookup.describe();
                self.user.tell(Event::Activity(&what));
                let found = blocking(move || lookup.run(&view)).await;
                trail(self.user, &what, found.as_ref().err());
                found
            }
            None if call.name == "explore" => {
                explorer::explore(self, call, view).await.map(Found::Text)
            }
            None => self.outside.call(call, view).await.map(Found::Text),
        };
        self.release(
            call,
            &found.as_ref().map(|found| found.text().to_owned()).map_err(Clone::clone),
        )
        .await?;
        found
    }

    async fn act(&mut self, job: &mut dyn Job, call: &Call, rounds_left: &mut u32) -> Outcome {
        self.admit(call).await?;
        let offered = tools::names(self, job.role()).any(|name| name == call.name);
        let outside = self.outside.tools().iter().any(|outside| outside.tool.name == call.name);
        let outcome = match &*call.name {
            "ask_user" if offered => self.ask(call, rounds_left).await,
            _ if offered && outside => self.reach_out(job, call).await,
            _ => job.call(self, call).await,
        };
        self.release(call, &outcome).await?;
        outcome
    }

    /// What a formatter or a generator changed is staged as the model's own edits would be.
    async fn reach_out(&mut self, job: &mut dyn Job, call: &Call) -> Outcome {
        let mut text = self.outside.call(call, job.view(self.user)).await?;
        for (index, edit) in self.outside.take_edits().iter().enumerate() {
            let outcome = match self.admit(edit).await {
                Ok(()) => job.call(self, edit).await,
                denied => denied.map(|()| String::new()),
            };
            if index < LISTED_EDITS || outcome.is_err() {
                text.extend([
                    "\n",
                    &outcome.unwrap_or_else(|error| format!("Not staged: {error}")),
                ]);
            }
        }
        Ok(text)
    }

    async fn admit(&self, call: &Call) -> Result<(), String> {
        self.outside
            .before(call)
            .await
            .inspect_err(|denial| trail(self.user, &call.name, Some(denial)))
    }

    async fn release(&self, call: &Call, outcome: &Outcome) -> Result<(), String> {
        self.outside
            .after(call, outcome)
            .await
            .inspect_err(|denial| trail(self.user, &call.name, Some(denial)))
    }

    fn present(&mut self, view: &View, found: Found) -> String {
        match found {
            Found::Text(text) => text,
            Found::Matches { pattern, text } => {
                let mut memory = self.memory.lock();
                matched_files(&text).for_each(|name| memory.glimpse(name, [pattern.clone()]));
                text
            }
            Found::Excerpt(read, excerpt) if self.show(view, &read, &excerpt) => {
                let mut text = String::new();
                self.instruct(view, excerpt.path.parent().unwrap_or(view.root()), &mut text);
                if text.is_empty() { excerpt.text } else { format!("{}\n\n{text}", excerpt.text) }
            }
            Found::Excerpt(read, _) => {
                format!("{} is unchanged since you were given it above.", read.path)
            }
        }
    }

    /// Notes that the model is shown an excerpt. False if the conversation holds it already.
    pub(crate) fn show(&mut self, view: &View, read: &ReadFile, excerpt: &Excerpt) -> bool {
        self.memory.lock().saw(
            &view.name(&excerpt.path),
            read.offset,
            read.limit,
            excerpt.fingerprint,
        );
        self.thread.send(excerpt)
    }

    /// Adds the instructions for a folder that the conversation does not hold yet.
    pub(crate) fn instruct(&mut self, view: &View, folder: &std::path::Path, text: &mut String) {
        if !self.thread.folders.insert(folder.to_owned()) {
            return;
        }
        for file in instructions::for_folder(view, folder) {
            if self.thread.send(&file) {
                trail(self.user, &format!("Following {}", view.name(&file.path)), None);
                section(text, &instructions::title(view, &file), &file.text);
            }
        }
    }

    async fn ask(&mut self, call: &Call, rounds_left: &mut u32) -> Outcome {
        #[derive(Deserialize)]
        struct Ask {
            questions: Vec<Asked>,
        }
        #[derive(Deserialize)]
        struct Asked {
            question: String,
            options: Option<Vec<String>>,
        }

        let Ask { questions } = arguments(call)?;
        if *rounds_left == 0 {
            return Err(ASSUME.to_owned());
        }
        if !(1..=QUESTIONS_PER_ROUND).contains(&questions.len()) {
            return Err(format!("Ask between 1 and {QUESTIONS_PER_ROUND} questions."));
        }
        let questions: Vec<_> = questions
            .into_iter()
            .map(|asked| Question {
                question: asked.question,
                options: asked.options.unwrap_or_default(),
            })
            .collect();
        let asked: Vec<_> = questions.iter().map(|question| question.question.clone()).collect();
        let answer = self.user.ask(questions).await;
        self.memory.lock().hear(&format!("(Asked: {})\n{}", asked.join(" "), answer.words));
        *rounds_left = if answer.says_proceed() { 0 } else { *rounds_left - 1 };
        Ok(if *rounds_left == 0 { format!("{}\n\n{ASSUME}", answer.text()) } else { answer.text() })
    }
}

/// Adds a call to the trail, with the first line of its error.
pub fn trail(user: &dyn User, what: &str, error: Option<&String>) {
    match error.and_then(|error| error.lines().next()) {
        Some(error) => user.tell(Event::Trail(&format!("{what}: {error}"))),
        None => user.tell(Event::Trail(what)),
    }
}
