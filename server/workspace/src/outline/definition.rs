//! One entry of an outline.

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    /// From 1.
    pub line: usize,
    /// Its last line.
    pub end_line: usize,
    /// Its header on one line, without indentation.
    pub signature: String,
}

impl Definition {
    /// An `impl` block bears its type's name, but is not where the type is defined.
    pub fn defines(&self, name: &str) -> bool {
        let first_word = self.signature.trim_start_matches("unsafe ").split([' ', '<']).next();
        self.name == name && first_word != Some("impl")
    }
}
