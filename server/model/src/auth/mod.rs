//! Where a provider's key comes from, and how it is renewed.

mod chatgpt;
mod id_token;
mod key;
mod sign_in;

pub use chatgpt::Account;
pub(crate) use chatgpt::PROVIDER as CHATGPT;
pub(crate) use key::{KeySource, read_variable};
pub use sign_in::SignIn;
