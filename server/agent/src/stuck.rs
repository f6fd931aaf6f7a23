//! Notices a model that goes round in circles.

use std::collections::HashMap;

use model::{Call, ToolResult};

/// A few refusals are normal, so the model is first warned, and stopped only later.
const WARN_AT: u32 = 3;
const SAME_FAILURES: u32 = 5;
const TURNS_OF_FAILURES: u32 = 12;
const SAME_TURNS: u32 = 30;

#[derive(Default)]
pub(crate) struct Watch {
    /// For each call that failed in the last turn, how many turns in a row it has.
    failures: HashMap<(String, String), u32>,
    failed_turns: u32,
    last_turn: Vec<(String, String)>,
    same_turns: u32,
}

impl Watch {
    /// Adds warnings to the results. An error says what the model kept doing.
    pub fn check(&mut self, calls: &[Call], results: &mut [ToolResult]) -> Result<(), String> {
        let turn: Vec<_> =
            calls.iter().map(|call| (call.name.clone(), call.arguments.clone())).collect();
        let before = std::mem::take(&mut self.failures);
        for (key, result) in turn.iter().zip(&mut *results).filter(|(_, result)| result.is_error) {
            let count = before.get(key).unwrap_or(&0) + 1;
            if count >= SAME_FAILURES {
                let why = result.content.lines().next().unwrap_or_default();
                return Err(format!(
                    "made the same failing call to {} {count} times ({why})",
                    key.0
                ));
            }
            if count >= WARN_AT {
                result.content.push_str(
                    "\nThis call keeps failing. Do something else, or you will be stopped.",
                );
            }
            self.failures.insert(key.clone(), count);
        }

        let failed = results.iter().all(|result| result.is_error);
        self.failed_turns = if failed { self.failed_turns + 1 } else { 0 };
        self.same_turns = if turn == self.last_turn { self.same_turns + 1 } else { 1 };
        self.last_turn = turn;
        if self.failed_turns >= TURNS_OF_FAILURES {
            Err(format!("got nothing right for {TURNS_OF_FAILURES} turns"))
        } else if self.same_turns >= SAME_TURNS {
            Err(format!("repeated itself for {SAME_TURNS} turns"))
        } else {
            Ok(())
        }
    }
}
