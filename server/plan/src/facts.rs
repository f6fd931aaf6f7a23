//! What bounds and diagnostics need to know of the workspace.

pub trait Facts {
    /// Whether this workspace-relative name is a file or a folder.
    fn exists(&self, name: &str) -> bool;
    /// The existing file most likely meant.
    fn nearest(&self, name: &str) -> Option<String>;
    /// The files whose last path parts are these.
    fn ending_in(&self, suffix: &str) -> Vec<String>;
    /// An absolute or `./` spelling as the workspace names it.
    fn relative(&self, name: &str) -> Option<String>;
    /// The same for a name that starts with that of an open folder, as in `back/demo.py`.
    fn in_named_folder(&self, _name: &str) -> Option<String> {
        None
    }
    /// The files in `first` are looked at first.
    fn has_symbol(&self, symbol: &str, first: &[&str]) -> bool;
    fn reading(&self, name: &str) -> Reading;
}

/// What research knows of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// There was no research: the plan was written by hand.
    Unknown,
    Never,
    Current,
    Changed,
}

/// The existing file or folder that a plan means by `name`. A short name stands for a deeper file
/// only when there is just one.
pub fn locate(name: &str, facts: &dyn Facts) -> Option<String> {
    let name = relative(name, facts)?;
    if facts.exists(&name) {
        return Some(name);
    }
    // "Update the README."
    let manual = format!("{name}.md");
    if name.starts_with(char::is_uppercase) && facts.exists(&manual) {
        return Some(manual);
    }
    <[String; 1]>::try_from(facts.ending_in(&name)).ok().map(|[only]| only)
}

/// `name` as the workspace would spell it, or `None` if it leads outside.
pub(crate) fn relative(name: &str, facts: &dyn Facts) -> Option<String> {
    let name = name.trim_end_matches('/');
    if is_rooted(name) {
        facts.relative(name)
    } else {
        facts.in_named_folder(name).or_else(|| Some(name.to_owned()))
    }
}

/// Whether only the workspace can say where this spelling leads.
pub(crate) fn is_rooted(name: &str) -> bool {
    name.starts_with(['/', '~'])
        || name.get(1..3) == Some(":/")
        || name.contains('\\')
        || name.split('/').any(|part| matches!(part, "." | ".."))
}
