//! A command line as words, with no shell, and which lines an `allow_commands` list admits.

/// Quotes and backslashes work as in a shell, but on Windows a backslash is part of a path.
/// Anything else that only a shell could carry out is an error, since passing it on as an argument
/// would do something that nobody meant.
pub fn split(line: &str) -> Result<Vec<String>, String> {
    let line = &escape_paths(line);
    let (mut quote, mut characters) = (None, line.trim().chars());
    while let Some(character) = characters.next() {
        match (quote, character) {
            (_, '\0') => return Err("A command cannot hold a zero byte.".to_owned()),
            (Some(open), _) if character == open => quote = None,
            (None | Some('"'), '\\') => drop(characters.next()),
            (None, '"' | '\'') => quote = Some(character),
            (None, ';' | '&' | '|' | '<' | '>' | '(' | ')' | '$' | '`' | '\n') => {
                return Err(format!(
                    "There is no shell, so {character:?} means nothing here. Give one program and its arguments, or quote it."
                ));
            }
            _ => {}
        }
    }
    match shlex::split(line) {
        None => Err("The command has a quote that is not closed.".to_owned()),
        Some(words) if words.is_empty() => Err("The command is empty.".to_owned()),
        Some(words) => Ok(words),
    }
}

/// On Windows, doubles each backslash that a Unix shell would take for an escape.
pub fn escape_paths(line: &str) -> String {
    let (mut escaped, mut quote) = (String::new(), None);
    for character in line.chars() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None | Some('"'), '\\') if cfg!(windows) => escaped.push('\\'),
            _ => {}
        }
        escaped.push(character);
    }
    escaped
}

/// Whether a command begins with all the words of an entry.
pub fn allows(entries: &[String], words: &[String]) -> bool {
    entries.iter().any(|entry| split(entry).is_ok_and(|entry| words.starts_with(&entry)))
}

/// No AutoRun script, and the line as it stands between its outer quotes.
pub(crate) const CMD: &[&str] = &["cmd", "/D", "/S", "/C"];

/// The words that have the system's shell run a line. Only for a line that the user has read.
pub fn in_shell(line: &str) -> Vec<String> {
    // `cargo test | tail` must not pass because `tail` does.
    let last = line.rsplit_once(" | ").and_then(|(_, last)| last.split_whitespace().next());
    let only_trims = matches!(last, Some("tail" | "head" | "tee" | "cat"));
    let shell: &[&str] = match (cfg!(windows), only_trims) {
        (true, _) => CMD,
        (_, true) => &["bash", "-o", "pipefail", "-c"],
        _ => &["/bin/sh", "-c"],
    };
    shell.iter().chain([&line]).map(|word| word.to_string()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_keep_what_a_shell_would_act_on() {
        let words = split(r#" grep -E 'a|b' "end$" *.rs "#).unwrap();
        assert_eq!(words, ["grep", "-E", "a|b", "end$", "*.rs"]);
    }

    #[test]
    fn a_backslash_is_part_of_a_path_on_windows_and_an_escape_elsewhere() {
        if cfg!(windows) {
            let words = split(r#".venv\Scripts\pytest "a b\" '\\c'"#).unwrap();
            assert_eq!(words, [r".venv\Scripts\pytest", r"a b\", r"\\c"]);
        } else {
            assert_eq!(split(r"echo x\;y").unwrap(), ["echo", "x;y"]);
        }
    }

    #[test]
    fn shell_syntax_is_refused() {
        for line in ["ls > f", "ls; rm f", "ls && rm f", "ls $(rm f)", "ls `rm f`", "ls\nrm f"] {
            assert!(split(line).unwrap_err().contains("no shell"), "{line}");
        }
        for line in ["", "  ", "ls 'open", "# ls", "ls \0"] {
            assert!(split(line).is_err(), "{line}");
        }
    }

    #[test]
    fn an_entry_admits_whole_words_only() {
        let entries = ["cargo test", "", "ls"].map(String::from);
        let allowed = |line| allows(&entries, &split(line).unwrap());
        assert!(allowed("cargo  test --lib") && allowed("ls"));
        assert!(!allowed("cargo") && !allowed("cargo tests") && !allowed("lsof"));
        assert!(!allowed("./ls") && !allowed("A=1 ls"));
    }
}
