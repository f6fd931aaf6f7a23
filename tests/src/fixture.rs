//! One string that describes a whole workspace.

/// Drops an opening line break and the spaces that all lines start with, so that a text can be
/// indented like the code around it.
pub fn unindent(text: &str) -> String {
    let text = text.strip_prefix('\n').unwrap_or(text).trim_end_matches(' ');
    let spaces = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = text.lines().filter(|line| !line.trim().is_empty()).map(spaces).min().unwrap_or(0);
    text.split_inclusive('\n').map(|line| &line[margin.min(spaces(line))..]).collect()
}

/// The files of a fixture. Each starts at a line `//- name`.
pub(crate) fn files(fixture: &str) -> Vec<(String, String)> {
    let mut files: Vec<(String, String)> = Vec::new();
    for line in unindent(fixture).split_inclusive('\n') {
        match line.strip_prefix("//- ") {
            Some(name) => files.push((name.trim().to_owned(), String::new())),
            None => files.last_mut().expect("a fixture starts with `//- name`").1.push_str(line),
        }
    }
    files
}

#[test]
fn a_fixture_keeps_relative_indentation_and_blank_lines() {
    let found = files("\n    //- a.py\n    if x:\n        y\n\n    //- empty\n  ");
    assert_eq!(
        found,
        [("a.py".into(), "if x:\n    y\n\n".into()), ("empty".into(), String::new())]
    );
}
