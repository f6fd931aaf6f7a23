//! Something that needs the user's consent, and how they may answer.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Consent {
    pub question: String,
    /// Exactly what would be done.
    pub details: Vec<String>,
    /// The one that grants least comes first, and "no" last.
    #[serde(default)]
    pub choices: Vec<ConsentChoice>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConsentChoice {
    pub id: Answer,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Yes,
    Once,
    Always,
    No,
}

impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Consent {
    pub(crate) fn new(question: impl Into<String>, details: Vec<String>) -> Self {
        Self::with_choices(question, details, [(Answer::Yes, "Allow")])
    }

    pub(crate) fn with_choices<'a>(
        question: impl Into<String>,
        details: Vec<String>,
        choices: impl IntoIterator<Item = (Answer, &'a str)>,
    ) -> Self {
        let choices = choices.into_iter().chain([(Answer::No, "Deny")]);
        let choices = choices.map(|(id, label)| ConsentChoice { id, label: label.to_owned() });
        Self { question: question.into(), details, choices: choices.collect() }
    }

    pub fn details_in_line(&self) -> String {
        in_line(&self.details)
    }
}

/// Numbered, since a mark between two commands would read as a part of one.
pub fn in_line(commands: &[String]) -> String {
    if let [only] = commands {
        return only.clone();
    }
    let numbered = (1..).zip(commands).map(|(number, it)| format!("({number}) {it}"));
    numbered.collect::<Vec<_>>().join(" ")
}
