//! What Linux says of a running server.

use plan_ls_tests::*;
use std::time::Duration;

/// A number from one of its files in `/proc`.
pub fn field(editor: &Editor, file: &str, name: &str) -> f64 {
    let text = std::fs::read_to_string(format!("/proc/{}/{file}", editor.process_id())).unwrap();
    text.split(name).nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

pub fn peak_megabytes(editor: &Editor) -> f64 {
    field(editor, "status", "VmHWM:") / 1024.0
}

/// Of all its threads, in the kernel's ticks of 10 ms.
pub fn processor_time(editor: &Editor) -> Duration {
    let text = std::fs::read_to_string(format!("/proc/{}/stat", editor.process_id())).unwrap();
    let fields = text.rsplit(") ").next().unwrap().split(' ');
    Duration::from_millis(fields.skip(11).take(2).map(|it| 10 * it.parse::<u64>().unwrap()).sum())
}
