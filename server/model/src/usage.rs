//! What requests took, in tokens and in money.

use std::fmt;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// Tokens, as the provider counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Includes the cached ones.
    pub input: u64,
    pub output: u64,
    pub cached: u64,
    /// `None` if any of the tokens has no known price: part of a sum would pass for the whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub microdollars: Option<u64>,
}

impl Usage {
    pub fn dollars(&self) -> Option<f64> {
        self.microdollars.map(|cost| cost as f64 / 1e6)
    }

    fn is_empty(&self) -> bool {
        self.input == 0 && self.output == 0
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        if self.is_empty() {
            self.microdollars = more.microdollars;
        } else if !more.is_empty() {
            self.microdollars =
                self.microdollars.zip(more.microdollars).map(|(a, b)| a.saturating_add(b));
        }
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
        self.cached = self.cached.saturating_add(more.cached);
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { input, output, cached, .. } = self;
        write!(f, "{input} tokens in ({cached} cached), {output} out")?;
        match self.dollars() {
            Some(dollars) if dollars < 0.005 => write!(f, ", under $0.01"),
            Some(dollars) => write!(f, ", about ${dollars:.2}"),
            None => Ok(()),
        }
    }
}

/// The part of the input that was written to a cache, which some providers charge more for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CacheWrites {
    pub all: u64,
    pub for_an_hour: u64,
}
