//! A check as the plan gives it: a line that must exit with 0.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// As the user reads it, and consents to it.
    pub line: String,
    /// It opens with `!`. That is not left to a shell, which would take a missing program for a pass.
    negated: bool,
}

impl Command {
    /// `scene` is what must run first, such as `cd web && `.
    pub(crate) fn new(scene: &str, check: &str) -> Command {
        // A list's `!` is about its first command only, which is for the shell to work out.
        let negated =
            check.starts_with('!') && split_unquoted(check, &["&&", "||", ";"]).len() == 1;
        let line = match negated {
            true => format!("! {scene}{}", check[1..].trim_start()),
            false => format!("{scene}{check}"),
        };
        // What a consent shows must be all that runs.
        Command { line: text::printable(&line).into_owned(), negated }
    }

    /// The line without its `!`.
    pub fn to_run(&self) -> &str {
        if self.negated { &self.line[2..] } else { &self.line }
    }

    pub fn passes(&self, exit_code: i32) -> bool {
        // From 126 on, the program did not start, was killed or, like git, could not work at all.
        if self.negated { (1..126).contains(&exit_code) } else { exit_code == 0 }
    }
}

/// The parts of a shell line between these operators, where no quote or backslash hides them.
pub(crate) fn split_unquoted<'a>(line: &'a str, operators: &[&str]) -> Vec<&'a str> {
    let (mut parts, mut from, mut quote) = (Vec::new(), 0, None);
    let mut characters = line.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (None | Some('"'), '\\') => drop(characters.next()),
            (None, '"' | '\'') => quote = Some(character),
            (None, _) if at >= from => {
                if let Some(operator) = operators.iter().find(|it| line[at..].starts_with(**it)) {
                    parts.push(line[from..at].trim());
                    from = at + operator.len();
                }
            }
            _ => {}
        }
    }
    parts.push(line[from..].trim());
    parts
}
