//! The part of a turn that differs between planning, building and answering.

use workspace::View;

use crate::builder::Builder;
use crate::planner::Planner;
use crate::stage::{Assignment, Stage};
use crate::turn::Role;
use crate::user::User;

pub(crate) enum Job<'a, 'b> {
    Plan(&'b mut Planner<'a>),
    Build(&'b mut Builder<'a>),
    /// With the plan that the question may be about.
    Answer(&'a str),
    Critique(&'a str, &'b mut Vec<Objection>),
    Explore,
}

/// A fault that a second opinion sees in the plan.
#[derive(Clone, Debug)]
pub struct Objection {
    /// `None` for the plan as a whole.
    pub step: Option<usize>,
    pub text: String,
}

/// What a strategy is to work towards.
pub(crate) enum Goal<'a> {
    /// Holds the plan as it stands.
    Plan(String),
    Build(&'a Assignment, &'a Stage),
}

impl Job<'_, '_> {
    pub fn role(&self) -> Role {
        match self {
            Self::Plan(_) => Role::Planner,
            Self::Build(_) => Role::Builder,
            Self::Answer(_) => Role::Answerer,
            Self::Critique(..) => Role::Critic,
            Self::Explore => Role::Explorer,
        }
    }

    pub fn goal(&self) -> Goal<'_> {
        match self {
            Self::Plan(planner) => Goal::Plan(planner.page.text()),
            Self::Build(builder) => Goal::Build(builder.assignment, builder.stage),
            Self::Answer(plan) | Self::Critique(plan, _) => Goal::Plan((*plan).to_owned()),
            Self::Explore => Goal::Plan(String::new()),
        }
    }

    pub fn planner(&self) -> Option<&Planner<'_>> {
        match self {
            Self::Plan(planner) => Some(planner),
            _ => None,
        }
    }

    pub fn view(&self, user: &dyn User) -> View {
        match self {
            Self::Build(builder) => builder.view(),
            _ => user.view(),
        }
    }

    /// Sees a call's name and arguments while they stream; `None` withdraws what it saw.
    pub fn stream(&self, call: Option<(&str, &str)>) {
        if let Some(planner) = self.planner() {
            planner.stream(call);
        }
    }

    /// Whether the work is handed in, so that only a closing word is missing.
    pub fn is_handed_in(&self) -> bool {
        match self {
            Self::Plan(planner) => planner.written.is_some(),
            Self::Build(builder) => builder.has_reported_every_step(),
            _ => false,
        }
    }
}
