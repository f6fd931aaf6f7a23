//! The one fault of a Makefile that needs no running of it: a recipe line without its tab.

use std::path::Path;

use super::fault::Fault;
use crate::language;

const DIRECTIVES: &[&str] = &[
    "-include", "define", "else", "endef", "endif", "export", "ifdef", "ifeq", "ifndef", "ifneq",
    "include", "override", "private", "sinclude", "undefine", "unexport", "vpath",
];
/// Functions that are called for what they do, and leave an empty line.
const STATEMENTS: &[&str] = &["call", "error", "eval", "foreach", "if", "info", "shell", "warning"];

pub(super) fn is_makefile(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    ["Makefile", "makefile", "GNUmakefile"].contains(&&*name) || language::extension(path) == "mk"
}

pub(super) fn faults(text: &str) -> Vec<Fault> {
    let mut faults = Vec::new();
    let (mut at, mut in_rule, mut in_define, mut continued) = (0, false, false, false);
    if text.contains(".RECIPEPREFIX") {
        return faults;
    }
    for whole in text.split_inclusive('\n') {
        let (start, line) = (at, whole.trim());
        at += whole.len();
        let goes_on = std::mem::replace(&mut continued, line.ends_with('\\'));
        let mut words = line.split([' ', '\t', '(']);
        let first = words.next().unwrap_or_default();
        in_define = first == "define" || in_define && first != "endef";
        let is_statement = first == "$" && words.next().is_some_and(|it| STATEMENTS.contains(&it));
        let is_aside = line.is_empty() || line.starts_with('#') || DIRECTIVES.contains(&first);
        if goes_on || in_define || is_aside || is_statement || whole.starts_with('\t') {
            continue;
        }
        // In a command, the first `:` or `=` comes after several words, if at all.
        let separator = line.find([':', '=']).map(|at| line.split_at(at));
        let is_own = |head: &str| !head.trim_end_matches([' ', '+', '?', '!']).contains(' ');
        match separator {
            Some((head, rest)) if !whole.starts_with(' ') || !in_rule || is_own(head) => {
                in_rule = !rest.trim_start_matches(':').starts_with('=');
            }
            _ if in_rule && whole.starts_with(' ') => {
                let what = "spaces in place of the tab that starts a recipe".to_owned();
                faults.push(Fault { at: start, what });
            }
            _ => {}
        }
    }
    faults
}
