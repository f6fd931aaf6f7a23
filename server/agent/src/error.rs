//! Why a turn ended before the model did.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Model(#[from] model::Error),
    #[error(
        "The model was stopped because it {0}. Send a message to redirect it, or try another model."
    )]
    Stuck(String),
    #[error(
        "Stopped at the budget of {0}. Send a message to go on, or raise `[budget]` in the config."
    )]
    Budget(String),
    #[error("The change cannot be built: {0}")]
    Unbuildable(String),
}
