//! What a task cost, and how long a user would have waited. docs/performance.md gives the model.

use crate::eval::usage::Usage;

const SECONDS_PER_REQUEST: f64 = 1.5;
const FRESH_TOKENS_PER_SECOND: f64 = 10_000.0;
const OUTPUT_TOKENS_PER_SECOND: f64 = 60.0;
/// For this long the user reads a plan, and a build ahead costs no wait.
const READING_SECONDS: f64 = 60.0;

// In input tokens.
const FRESH_PRICE: f64 = 1.25;
const CACHED_PRICE: f64 = 0.1;
const OUTPUT_PRICE: f64 = 5.0;

pub const HEADER: &str = "\
| Task | Check passes | Held for review | Requests: plan + revise + build | Fresh input | Cached input | Output | Cost | Modelled seconds: plan + revise + build | Wait | Wait, building ahead |
|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|";

#[derive(Default)]
pub struct Figures {
    pub passed: bool,
    /// Whether the change had to be accepted in review before the hidden check.
    pub held: bool,
    /// The requests of planning, revising and building.
    pub stages: [Vec<Usage>; 3],
}

impl Figures {
    fn seconds(&self, stage: usize) -> f64 {
        let request = |usage: &Usage| {
            SECONDS_PER_REQUEST
                + fresh(usage) / FRESH_TOKENS_PER_SECOND
                + usage.output as f64 / OUTPUT_TOKENS_PER_SECOND
        };
        self.stages[stage].iter().map(request).fold(0.0, |sum, more| sum + more)
    }
}

fn fresh(usage: &Usage) -> f64 {
    usage.input.saturating_sub(usage.cached) as f64
}

/// One task's row, or the sum of several.
pub fn row(name: &str, tasks: &[Figures]) -> String {
    let sum = |of: &dyn Fn(&Figures) -> f64| tasks.iter().map(of).sum::<f64>();
    let by_stage = |of: &dyn Fn(&Figures, usize) -> f64| {
        let parts = [0, 1, 2].map(|stage| sum(&|task| of(task, stage)));
        (parts.iter().sum::<f64>(), parts.map(|part| format!("{part:.0}")).join(" + "))
    };
    let total = |of: fn(&Usage) -> f64| sum(&|task| task.stages.iter().flatten().map(of).sum());
    let (fresh, cached, output) =
        (total(fresh), total(|it| it.cached as f64), total(|it| it.output as f64));
    let cost = FRESH_PRICE * fresh + CACHED_PRICE * cached + OUTPUT_PRICE * output;
    let [fresh, cached, output, cost] = [fresh, cached, output, cost].map(|tokens| tokens / 1000.0);
    let (all, requests) = by_stage(&|task, stage| task.stages[stage].len() as f64);
    let (wait, seconds) = by_stage(&Figures::seconds);
    let ahead = wait - sum(&|task| task.seconds(2).min(READING_SECONDS));
    let (passed, count) = (tasks.iter().filter(|task| task.passed).count(), tasks.len());
    let held = tasks.iter().filter(|task| task.held).count();
    format!(
        "| {name} | {passed} of {count} | {held} | {requests} = {all} | {fresh:.1}k | {cached:.1}k \
         | {output:.2}k | {cost:.1}k | {seconds} | {wait:.0} | {ahead:.0} |"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::usage::logged;

    #[test]
    fn building_ahead_hides_up_to_a_minute_of_each_build() {
        let task = |passed, built: u64| Figures {
            passed,
            held: !passed,
            stages: [
                logged("INFO usage: input_tokens=5000 cached_tokens=0 output_tokens=480\nother"),
                Vec::new(),
                logged(&format!("input_tokens=15000 cached_tokens=10000 output_tokens={built}")),
            ],
        };
        assert_eq!(
            row("both", &[task(true, 480), task(false, 4680)]),
            "| both | 1 of 2 | 1 | 2 + 0 + 2 = 4 | 20.0k | 20.0k | 6.12k | 57.6k | 20 + 0 + 90 | 110 | 40 |"
        );
    }
}
