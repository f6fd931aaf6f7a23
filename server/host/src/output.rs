//! Reads a command's output: what matters in it, whether two failures are the same one, and
//! whether the sandbox was in the way.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

const LINE_BYTES: usize = 400;
/// The lines kept before and after a line that tells of a failure.
const CONTEXT: (usize, usize) = (3, 12);

macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($pattern).expect("the pattern is a constant"));
        &*PATTERN
    }};
}

fn tells_of_failure(line: &str) -> bool {
    let failure = pattern!(
        r"(?i-u:error\b|exception\b|\bfail(s|ed|ure|ures|ing)?\b|\bpanic|\bassert|\bnot ok\b|traceback|\bfatal\b)|[✖✗✕×●]|^E "
    );
    // A passing test may have any of those words in its name.
    let success = pattern!(
        r"^\s*(ok |[✔✓√]|# Subtest|=== RUN|--- PASS|Compiling |Checking |Running )|\.\.\. ok$| PASSED|^test result: ok"
    );
    failure.is_match(line) && !success.is_match(line)
}

/// At most about `room` bytes: the failures with the lines around them, the end, then the start.
pub fn digest(output: &str, room: usize) -> String {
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
    let around = |at: usize| at.saturating_sub(CONTEXT.0)..(at + CONTEXT.1 + 1).min(lines.len());
    let mut failures = failures.flat_map(around).peekable();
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

/// Whether `after` tells of no failure that `before` does not. Numbers do not count, since times,
/// addresses and line numbers change from run to run.
pub fn fails_alike(before: &str, after: &str) -> bool {
    let signs = |output: &str, all: bool| -> BTreeSet<String> {
        let lines = output.lines().filter(|line| all || tells_of_failure(line));
        let varying = pattern!(r"/tmp/\S+|0x[0-9a-f]+|(?-u:\b)[0-9][0-9.]* ?m?s?|[\s=_-]+");
        lines.map(|line| varying.replace_all(line, "").into_owned()).collect()
    };
    match signs(after, false) {
        found if found.is_empty() => signs(after, true).is_subset(&signs(before, true)),
        found => found.is_subset(&signs(before, false)),
    }
}

/// Something that a failed command lacked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// Such as "the network".
    pub needs: String,
    /// False if faulty code could give the same words.
    pub certain: bool,
}

/// What the sandbox lacks, by the words with which common tools say so. `hidden` are the names of
/// the workspace's secret files.
pub fn obstacle(code: i32, output: &str, hidden: &[String]) -> Option<Obstacle> {
    let network = pattern!(
        r"(?i-u)could(n't| not) resolve host|failure in name resolution|failed to lookup address|name or service not known|network is unreachable|\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH|ENOTCACHED)\b|UnknownHostException|offline mode|--offline was specified|GOPROXY=off|network (connectivity is|was) disabled"
    );
    let service = pattern!(
        r"(?i-u)connection refused|ECONNREFUSED|(could ?not|couldn't|cannot|can't|failed to) connect to|is the (server|docker daemon) running"
    );
    let missing = pattern!(
        r"(?i-u)no such file|not found|ENOENT|not exist|missing|not set|unset|required|must be set|KeyError|NotPresent|not defined|can(not|'t) open"
    );
    let variable = pattern!(r"(?-u)\b[A-Z_]*(_KEY|TOKEN|SECRET|PASSWORD|DATABASE_URL)\b");
    let secret = || {
        output.lines().filter(|line| missing.is_match(line)).find_map(|line| {
            let words = line.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
            let file = words.into_iter().find(|word| hidden.iter().any(|name| name == word));
            file.or_else(|| Some(variable.find(line)?.as_str()))
        })
    };
    let likely = |needs: &str| Some(Obstacle { needs: needs.to_owned(), certain: false });
    if network.is_match(output) {
        Some(Obstacle { needs: "the network".to_owned(), certain: true })
    } else if service.is_match(output) {
        likely("a service")
    } else if pattern!("(?i-u)not a git repository").is_match(output) {
        likely("`.git`")
    } else if let Some(name) = secret() {
        likely(&format!("a secret ({name})"))
    } else if pattern!("(?i-u)read-only file system").is_match(output) {
        likely("to write outside the workspace")
    } else if code == 127 {
        likely("a program")
    } else {
        None
    }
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
    fn a_failure_is_the_same_whatever_its_numbers() {
        let before = "FAILED t.py::test_1 - at line 10\n=== 1 failed, 7 passed in 0.31s ===";
        let same = "FAILED t.py::test_1 - at line 12\n== 1 failed, 8 passed in 10.2s ==";
        assert!(fails_alike(before, same));
        assert!(!fails_alike(before, &format!("FAILED t.py::test_2 - at line 10\n{same}")));
        assert!(fails_alike("", "") && !fails_alike("expected a", "expected b"));
    }

    #[test]
    fn obstacles_are_told_from_faults() {
        let needs = |output| obstacle(1, output, &[".env".into()]).map(|found| found.needs);
        assert_eq!(needs("curl: (6) Could not resolve host: a.invalid").unwrap(), "the network");
        assert_eq!(needs("cat: ./.env: No such file or directory").unwrap(), "a secret (.env)");
        assert_eq!(needs("KeyError: 'STRIPE_KEY'").unwrap(), "a secret (STRIPE_KEY)");
        assert_eq!(needs("process.env is not defined\nassertion failed"), None);
    }
}
