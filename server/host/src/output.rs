//! Reads a command's output: what matters in it, how many tests passed, and
//! whether the sandbox may have been in the way.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;

use regex::{Captures, Regex, regex};

const LINE_BYTES: usize = 400;
/// The lines kept before and after a line that tells of a failure.
const CONTEXT: (usize, usize) = (3, 12);

fn tells_of_failure(line: &str) -> bool {
    let failure = regex!(
        r"(?i-u:error\b|exception\b|\bfail(s|ed|ure|ures|ing)?\b|\bpanic|\bassert|\bnot ok\b|traceback|\bfatal\b)|[✖✗✕×●]|^E "
    );
    // A passing test may have any of those words in its name.
    let success = regex!(
        r"^\s*(ok |[✔✓√]|# Subtest|=== RUN|--- PASS|Compiling |Checking |Running )|\.\.\. ok$| PASSED|^test result: ok"
    );
    failure.is_match(line) && !success.is_match(line)
}

/// Of a run of lines that say only which package is being fetched or built, the last is enough.
/// Each must match whole, so none can hold an error.
fn without_progress(output: &str) -> Cow<'_, str> {
    let run = regex!(
        r"(?m-u)(^ *(go: )?(?i:compiling|checking|downloading|downloaded|fresh) [\w./-]+ v\d[\w.+-]*( \(/[\w./-]*\))?\n){4,}"
    );
    run.replace_all(output, |found: &Captures| {
        format!("[{} lines of progress left out]\n{}", found[0].lines().count() - 1, &found[1])
    })
}

/// At most about `room` bytes: the failures with the lines around them, the end, then the start.
pub fn digest(output: &str, room: usize) -> String {
    let output = without_progress(output);
    let output = output.trim_end();
    if output.len() <= room {
        return output.to_owned();
    }
    let lines: Vec<_> =
        output.lines().map(|line| &line[..line.floor_char_boundary(LINE_BYTES)]).collect();
    let (mut kept, mut used) = (BTreeSet::new(), 0);
    let mut keep = |wanted: &mut dyn Iterator<Item = usize>, up_to: usize| {
        for index in wanted {
            let cost = if kept.contains(&index) { 0 } else { lines[index].len() + 1 };
            if used + cost > up_to {
                break;
            }
            used += cost;
            kept.insert(index);
        }
    };
    keep(&mut (0..lines.len()).rev(), room / 4);
    let failures = (0..lines.len()).filter(|index| tells_of_failure(lines[*index]));
    // A runner lists its verdicts first, and a long list would crowd out the reasons.
    let verdict = regex!(r"(\.\.\. (FAILED|FAIL|ERROR)| FAILED +\[ *[0-9]+%\])$");
    let mut failures: Vec<_> = failures.collect();
    failures.sort_by_key(|index| verdict.is_match(lines[*index]));
    let around = |at: usize| at.saturating_sub(CONTEXT.0)..(at + CONTEXT.1 + 1).min(lines.len());
    let mut failures = failures.into_iter().flat_map(around).peekable();
    match failures.peek() {
        Some(_) => keep(&mut failures, room),
        None => keep(&mut (0..lines.len()), room),
    }

    let (mut text, mut next) = (String::new(), 0);
    for index in kept {
        if index > next {
            text += &format!("[{} lines left out]\n", index - next);
        }
        text.extend([lines[index], "\n"]);
        next = index + 1;
    }
    text.trim_end().to_owned()
}

/// The same for two outputs that differ only in how long things took, and at what time.
pub fn gist(output: &str) -> u64 {
    let times =
        regex!(r"(?-u:\b)[0-9]+(\.[0-9]+)? ?(s|ms|seconds)(?-u:\b)|[0-9]{2}:[0-9]{2}:[0-9]{2}");
    text::fingerprint(&times.replace_all(output, ""))
}

/// How many tests passed, where the output of a common test runner says so.
pub fn passed(output: &str) -> Option<u64> {
    let summaries = [
        // Cargo prints one for each binary; then pytest and nextest; Jest and Vitest; Mocha and AVA.
        regex!(r"(?m-u)^test result: ok\. (\d+) passed"),
        regex!(r"(?m)^(?:=+ | *Summary .* run: )?([0-9]+) passed.*(?: in [0-9.]+s|skipped)"),
        regex!(r"(?m-u)^\s*Tests:? +(?:\d+ \w+[,| ]+)*?(\d+) passed"),
        regex!(r"(?m-u)^\s*(\d+) (?:passing|tests? passed)\b"),
        // Node's runner and tape; unittest.
        regex!(r"(?m)^[#ℹ] pass +([0-9]+)$"),
        regex!(r"(?m)^Ran ([0-9]+) tests? in .*\n\nOK$"),
    ];
    let sum = |summary: &&Regex| {
        let counts = summary.captures_iter(output).filter_map(|found| found[1].parse().ok());
        counts.reduce(u64::saturating_add)
    };
    // Go names each test, if it is asked to.
    let named = output.lines().filter(|line| line.starts_with("--- PASS")).count() as u64;
    summaries
        .iter()
        .filter_map(sum)
        .reduce(u64::saturating_add)
        .or(Some(named).filter(|it| *it > 0))
}

/// What the sandbox lacks, by the words with which common tools say so. `hidden` are
/// the workspace's secret files, and `stand_ins` those that were shown without their keys.
pub fn obstacle(output: &str, hidden: &[PathBuf], stand_ins: &[PathBuf]) -> Option<String> {
    let network = regex!(
        r"(?i-u)could(n't| not) resolve host|failure in name resolution|failed to lookup address|name or service not known|network is unreachable|\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH|ENOTCACHED)\b|UnknownHostException|offline mode|--offline was specified|GOPROXY=off|network (connectivity is|was) disabled"
    );
    let service = regex!(
        r"(?i-u)connection refused|ECONNREFUSED|(could ?not|couldn't|cannot|can't|failed to) connect to|is the (server|docker daemon) running"
    );
    let missing = regex!(
        r"(?i-u)no such file|not found|ENOENT|not exist|missing|not set|unset|required|must be set|KeyError|NotPresent|not defined|can(not|'t) open"
    );
    let variable = regex!(r"(?-u)\b[A-Z_]*(_KEY|TOKEN|SECRET|PASSWORD|DATABASE_URL)\b");
    let secret = || {
        output.lines().filter(|line| missing.is_match(line)).find_map(|line| {
            let words = line.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
            let file = words
                .into_iter()
                .find(|word| hidden.iter().any(|file| file.file_name() == Some(word.as_ref())));
            file.or_else(|| Some(variable.find(line)?.as_str()))
        })
    };
    // A test that needs the key fails in that file, or in whatever parses the key.
    let key = || {
        let names = || stand_ins.iter().filter_map(|file| file.file_name()?.to_str());
        let is_blamed = |name: &&str| {
            [":", "\", line"].iter().any(|it| output.contains(&format!("{name}{it}")))
        };
        let parser = regex!(r"(?i-u)(?-i:\bPEM\b)|private ?key|key data|DECODER routines");
        names().find(is_blamed).or_else(|| names().next().filter(|_| parser.is_match(output)))
    };
    let needs = if network.is_match(output) {
        "the network"
    } else if service.is_match(output) {
        "a service"
    } else if let Some(name) = secret().or_else(key) {
        return Some(format!("a secret ({name})"));
    } else if regex!("(?i-u)read-only file system").is_match(output) {
        "to write outside the workspace"
    } else {
        return None;
    };
    Some(needs.to_owned())
}

/// Whether it has the error that the copy gives a command for a socket, on Linux or on macOS.
pub fn was_denied_a_socket(output: &str) -> bool {
    regex!(r"(?i-u)network is unreachable|ENETUNREACH|\b(listen|bind)\b[ -~]*(EPERM|not permitted)")
        .is_match(output)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_keeps_the_failure_and_the_end() {
        let noise = "test an_error_is_reported ... ok\n".repeat(2000);
        let output = format!("{noise}panicked at a.rs:3\n  left: 1\n{noise}1 of 4001 went wrong");
        let digest = digest(&output, 4000);
        assert!(digest.len() < 4200 && digest.starts_with("[1997 lines left out]"), "{digest}");
        assert!(digest.contains("panicked at a.rs:3\n  left: 1") && digest.ends_with("wrong"));
    }

    #[test]
    fn a_reason_comes_before_a_long_list_of_verdicts() {
        let verdicts = "test wires::a_call_is_sent ... FAILED\n".repeat(200);
        let output = format!("{verdicts}panicked at a.rs:3\nno network\n{}", "note\n".repeat(900));
        assert!(digest(&output, 2000).contains("panicked at a.rs:3\nno network"));
    }

    #[test]
    fn a_run_of_progress_lines_leaves_its_last_and_whatever_says_more() {
        let run = "   Compiling serde v1.0.230\n".repeat(90) + "   Compiling app v0.1.0 (/w/app)\n";
        let errors = "Compiling a v1.0 failed\n".repeat(5) + &"Missing b v2.0\n".repeat(5);
        let short = "[90 lines of progress left out]\n   Compiling app v0.1.0 (/w/app)\n";
        assert_eq!(
            digest(&format!("{run}{errors}{run}end"), 8000),
            format!("{short}{errors}{short}end")
        );
    }

    #[test]
    fn a_pass_is_counted_where_the_runner_counts() {
        for (output, count) in [
            ("test result: ok. 3 passed; 0 failed\ntest result: ok. 4 passed; 0 failed", Some(7)),
            ("===== 12 passed, 1 skipped in 0.31s =====", Some(12)),
            ("....\n12 passed in 0.31s", Some(12)),
            (" Test Files  2 passed (2)\n      Tests  9 passed | 1 skipped (10)", Some(9)),
            ("Test Suites: 2 passed, 2 total\nTests:       1 skipped, 9 passed, 10 total", Some(9)),
            ("  21 passing (9ms)", Some(21)),
            ("ℹ tests 5\nℹ pass 5\nℹ fail 0", Some(5)),
            ("Ran 2 tests in 0.001s\n\nOK", Some(2)),
            ("--- PASS: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\nok", Some(1)),
            ("ok  \texample.invalid/a\t0.002s", None),
        ] {
            assert_eq!(passed(output), count, "{output}");
        }
    }

    #[test]
    fn obstacles_are_told_from_faults() {
        let needs = |output| obstacle(output, &[".env".into()], &[]);
        assert_eq!(needs("curl: (6) Could not resolve host: a.invalid").unwrap(), "the network");
        assert_eq!(needs("cat: ./.env: No such file or directory").unwrap(), "a secret (.env)");
        assert_eq!(needs("KeyError: 'STRIPE_KEY'").unwrap(), "a secret (STRIPE_KEY)");
        assert_eq!(needs("process.env is not defined\nassertion failed"), None);

        let files = ["tests/tls.rs".into()];
        let needs = |output| obstacle(output, &files, &files);
        assert_eq!(needs("panicked at tests/tls.rs:3:9").unwrap(), "a secret (tls.rs)");
        assert_eq!(needs("failed to find any PEM data in key input").unwrap(), "a secret (tls.rs)");
        assert_eq!(
            needs("Compiling pem v4.0.1\nRunning tests/tls.rs (x)\npanicked at a.rs:1"),
            None
        );
    }
}
