//! The table of results, printed a row at a time.

use std::time::Duration;

pub struct Table(());

impl Table {
    pub fn begin() -> Table {
        if cfg!(debug_assertions) {
            println!("This build is not optimised, so its times say little.\n");
        }
        println!("| {:<68} | {:>10} | {:>10} | {:<6} |", "Benchmark", "Measured", "Target", "");
        println!("|{:-<70}|{:->12}|{:->12}|{:-<8}|", "", ":", ":", "");
        Table(())
    }

    /// A figure that should be at most its target, if it has one.
    pub fn row(&mut self, what: &str, measured: f64, target: Option<f64>, unit: &str) {
        self.print(what, measured, target, unit, f64::le);
    }

    /// A percentage that should be at least its target.
    pub fn share(&mut self, what: &str, measured: f64, target: Option<f64>) {
        self.print(what, measured, target, "%", f64::ge);
    }

    fn print(
        &self,
        what: &str,
        measured: f64,
        target: Option<f64>,
        unit: &str,
        meets: fn(&f64, &f64) -> bool,
    ) {
        let verdict =
            target.map_or("", |target| if meets(&measured, &target) { "met" } else { "MISSED" });
        let digits = if measured < 1.0 { 3 } else { 1 };
        let target = target.map_or(String::new(), |target| format!("{target} {unit}"));
        println!(
            "| {what:<68} | {:>10} | {target:>10} | {verdict:<6} |",
            format!("{measured:.digits$} {unit}")
        );
    }

    pub fn time(&mut self, what: &str, measured: Duration, target_ms: Option<f64>) {
        self.row(what, measured.as_secs_f64() * 1000.0, target_ms, "ms");
    }

    /// How much longer ten times the work takes. Twice the linear figure allows for noise; a square is 100.
    pub fn growth(&mut self, what: &str, small: Duration, tenfold: Duration) {
        self.row(what, tenfold.div_duration_f64(small), Some(20.0), "×");
    }
}

pub fn median(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.into_iter().collect();
    times.sort();
    times[times.len() / 2]
}
