//! Why a file keeps its draft from landing by itself.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Hold {
    /// `name` is given if it is the file's old one.
    Outside {
        of_plan: bool,
        name: Option<String>,
    },
    Syntax {
        error: String,
    },
    /// A rewrite drops much of the file.
    Loss {
        loss: agent::Loss,
    },
    /// The model insisted on text that looks like a slip.
    Slip {
        slip: agent::Slip,
    },
    /// The file has changed under the staged edit, so that it must be built again.
    Overlap {
        lines: String,
    },
    /// It would be deleted with typing that is not saved.
    Unsaved,
    /// Typing in the draft clashed with the model's rework.
    Conflict,
}

impl Hold {
    pub(crate) fn new_conflict(change: &text::Change) -> Option<Self> {
        let clashes = |side: &Option<text::File>| {
            side.as_ref().is_some_and(|file| plan::has_conflict(&file.text))
        };
        (clashes(&change.after) && !clashes(&change.before)).then_some(Self::Conflict)
    }
}

impl From<agent::Hold> for Hold {
    fn from(hold: agent::Hold) -> Self {
        match hold {
            agent::Hold::SyntaxError(error) => Self::Syntax { error },
            agent::Hold::Loss(loss) => Self::Loss { loss },
            agent::Hold::Slip(slip) => Self::Slip { slip },
        }
    }
}

impl std::fmt::Display for Hold {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Outside { of_plan, name } => {
                let stater = if *of_plan { "the plan" } else { "your request" };
                write!(
                    f,
                    "outside {stater}, which does not state {}",
                    name.as_deref().unwrap_or("it")
                )
            }
            Self::Syntax { error } => write!(f, "new syntax error, {error}"),
            Self::Loss { loss } => write!(f, "it drops {loss}"),
            Self::Slip { slip } => slip.fmt(f),
            Self::Overlap { lines } => write!(f, "overlap: {lines}"),
            Self::Unsaved => write!(f, "it would be deleted with edits that are not saved"),
            Self::Conflict => {
                write!(f, "your edit and the model's clash, and both stand in it between markers")
            }
        }
    }
}
