//! Promises 2 and 3, in the types. Only [`crate::Session::execute`] makes a [`ByUser`]; leaving plan
//! mode needs one, and so does an [`Approval`], which applying a change set consumes.

/// Proof that a user's command is being carried out.
pub(crate) struct ByUser(());

impl ByUser {
    pub(super) fn new() -> Self {
        Self(())
    }
}

/// Leave to change files once. It cannot be cloned or stored.
#[must_use]
pub(crate) struct Approval(());

impl From<ByUser> for Approval {
    fn from(_: ByUser) -> Self {
        Self(())
    }
}
