//! Quotes code for the model, and makes what it writes back fit the place that it came from.

use std::collections::HashSet;

pub(super) struct Block<'a> {
    pub code: &'a str,
    /// What follows the closing fence; `None` while the block is open.
    pub after: Option<&'a str>,
}

/// The fence is longer than any in the code.
pub(super) fn quote(title: &str, code: &str) -> String {
    let fence = text::fence(code);
    format!("{title}:\n{fence}\n{code}{fence}\n\n")
}

/// The first fenced block of a reply. Blocks inside it that name a language, as in a README, are part of it.
pub(super) fn block(reply: &str) -> Option<Block<'_>> {
    let (mut opened, mut inner, mut offset) = (None, false, 0);
    for line in reply.split_inclusive('\n') {
        let ticks = line.len() - line.trim_start_matches('`').len();
        let is_bare = line[ticks..].trim().is_empty();
        match opened {
            None if ticks >= 3 => opened = Some((offset + line.len(), ticks)),
            Some((start, fence)) if ticks >= fence && is_bare && !inner => {
                return Some(Block {
                    code: &reply[start..offset],
                    after: Some(&reply[offset + line.len()..]),
                });
            }
            Some((_, fence)) if ticks >= fence => inner = !is_bare,
            _ => {}
        }
        offset += line.len();
    }
    opened.map(|(start, _)| Block { code: &reply[start..], after: None })
}

/// The indentation that all lines share, and the code without it.
pub(super) fn dedent(code: &str) -> (String, String) {
    let margins = code.lines().filter(|line| !line.trim().is_empty());
    let margins =
        margins.map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
    let shared = |a: &str, b: &str| a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let margin = margins.reduce(|a, b| &a[..shared(a, b)]).unwrap_or_default();
    (
        margin.to_owned(),
        code.lines().flat_map(|line| [line.strip_prefix(margin).unwrap_or(line), "\n"]).collect(),
    )
}

pub(super) fn indent(code: &str, margin: &str) -> Vec<String> {
    code.lines()
        .map(
            |line| if line.trim().is_empty() { line.to_owned() } else { format!("{margin}{line}") },
        )
        .collect()
}

/// The code of a reply that was to replace `old`, less the slips that small models make: a heading with the
/// file's name, and leaving out the imports above or the functions below the change.
pub(super) fn fit(old: &str, reply: &str, name: &str, may_remove: bool) -> String {
    let (_, code) = dedent(block(reply).map_or(reply, |block| block.code));
    let is_heading = |line: &str| {
        let label = line.trim_matches([' ', '#', '/', '*', '-', ':']);
        !old.contains(line) && (label == name || name.rsplit('/').next() == Some(label))
    };
    let code = code
        .split_once('\n')
        .filter(|(first, _)| is_heading(first))
        .map_or(&*code, |(_, rest)| rest);
    let code = code.trim_start_matches('\n').trim_end();
    if may_remove || code.is_empty() {
        return code.to_owned();
    }

    let paragraphs = paragraphs(old);
    let written: HashSet<_> = text::words(code).collect();
    let is_absent = |&(start, end): &(usize, usize)| {
        let others: HashSet<_> =
            text::words(&old[..start]).chain(text::words(&old[end..])).collect();
        let mut own =
            text::words(&old[start..end]).filter(|word| !others.contains(word)).peekable();
        own.peek().is_some() && own.all(|word| !written.contains(word))
    };
    let mut present = paragraphs.iter().filter(|paragraph| !is_absent(paragraph));
    let Some(first) = present.next() else { return code.to_owned() };
    let last = present.next_back().unwrap_or(first);
    format!("{}{code}{}", &old[..first.0], &old[last.1..])
}

/// The start and end of each run of lines that begins at the margin after a blank line.
fn paragraphs(code: &str) -> Vec<(usize, usize)> {
    let (mut paragraphs, mut offset, mut after_blank) = (Vec::<(usize, usize)>::new(), 0, true);
    for line in code.split_inclusive('\n') {
        let (is_blank, end) = (line.trim().is_empty(), offset + line.trim_end().len());
        match paragraphs.last_mut() {
            _ if is_blank => {}
            Some(last) if !after_blank || line.starts_with([' ', '\t', '}', ')', ']']) => {
                last.1 = end
            }
            _ => paragraphs.push((offset, end)),
        }
        (offset, after_blank) = (offset + line.len(), is_blank);
    }
    paragraphs
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "import os\n\n\ndef one():\n    return 1\n\n\ndef two():\n    return 2\n";

    #[test]
    fn what_a_reply_leaves_out_around_its_change_is_kept() {
        let reply = "Sure:\n```python\n# a.py\ndef one():\n    return 11\n```\nThat is all.";
        assert_eq!(fit(OLD, reply, "src/a.py", false), OLD.replace("return 1\n", "return 11\n"));
        assert_eq!(fit(OLD, reply, "src/a.py", true), "def one():\n    return 11");
    }

    #[test]
    fn a_reply_with_no_fence_is_the_code() {
        let new = OLD.replace("os", "os, sys");
        assert_eq!(fit(OLD, &new, "a.py", false), new);
    }

    #[test]
    fn fences_inside_a_file_do_not_end_its_block() {
        let readme = "Run:\n```sh\nmake\n```\nDone.\n";
        assert_eq!(block(&quote("README.md", readme)).unwrap().code, readme);
        assert_eq!(block(&format!("```markdown\n{readme}```")).unwrap().code, readme);
        assert!(block("```\nopen").unwrap().after.is_none());
    }

    #[test]
    fn a_method_goes_back_at_its_own_depth() {
        let (margin, code) = dedent("\tdef f():\n\n\t\tpass\n");
        assert_eq!(code, "def f():\n\n\tpass\n");
        assert_eq!(indent(&code, &margin), ["\tdef f():", "", "\t\tpass"]);
    }
}
