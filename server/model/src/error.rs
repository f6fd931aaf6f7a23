//! The error that callers see.

/// Says what happened and what to do next, and never holds a key.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub(crate) kind: Kind,
    pub(crate) message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Overflow,
    Empty,
    Other,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { kind: Kind::Other, message: message.into() }
    }

    /// The conversation does not fit in the model's context.
    pub fn is_overflow(&self) -> bool {
        self.kind == Kind::Overflow
    }

    /// The model had nothing to say, twice. After tool results, some models mean "done" by that.
    pub fn is_empty_reply(&self) -> bool {
        self.kind == Kind::Empty
    }
}
