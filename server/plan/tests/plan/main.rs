//! The crate through its public interface, against a workspace that is only a list of names.

mod bounds;
mod editing;
mod lint;
mod merge;
mod properties;
mod shapes;
mod verification;

use plan::{Facts, Reading};

#[derive(Default)]
struct Workspace {
    files: &'static [&'static str],
    symbols: &'static [&'static str],
    /// `None` when there was no research.
    read: Option<&'static [(&'static str, Reading)]>,
}

impl Facts for Workspace {
    fn exists(&self, name: &str) -> bool {
        self.files.iter().any(|file| *file == name || file.starts_with(&format!("{name}/")))
    }

    fn nearest(&self, name: &str) -> Option<String> {
        let close = self.files.iter().find(|file| strsim::levenshtein(file, name) <= 2);
        close.map(|file| file.to_string())
    }

    fn ending_in(&self, suffix: &str) -> Vec<String> {
        let ends = |file: &&&str| format!("/{file}").ends_with(&format!("/{suffix}"));
        self.files.iter().filter(ends).map(|file| file.to_string()).collect()
    }

    fn relative(&self, name: &str) -> Option<String> {
        name.strip_prefix("/repo/").map(str::to_owned)
    }

    fn has_symbol(&self, symbol: &str, _: &[&str]) -> bool {
        self.symbols.contains(&symbol)
    }

    fn reading(&self, name: &str) -> Reading {
        let Some(read) = self.read else { return Reading::Unknown };
        read.iter().find(|(file, _)| *file == name).map_or(Reading::Never, |(_, reading)| *reading)
    }
}
