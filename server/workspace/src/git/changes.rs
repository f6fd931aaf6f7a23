//! Git's raw lists of changed files.

/// A file in a commit, in the index, or on disk.
pub(super) struct Version {
    /// From the repository's top.
    pub path: String,
    pub mode: String,
    /// `None` for the file on disk.
    pub blob: Option<String>,
}

pub(super) struct Change {
    pub old: Option<Version>,
    pub new: Option<Version>,
}

/// Reads the output of `--raw -z --no-abbrev`.
pub(super) fn parse(raw: &str) -> impl Iterator<Item = Change> {
    let mut fields = raw.split('\0');
    std::iter::from_fn(move || {
        let header = fields.find_map(|field| field.trim_start().strip_prefix(':'))?;
        let [old_mode, new_mode, old_id, new_id, status] =
            header.split(' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let old_path = fields.next()?;
        let new_path = if status.starts_with(['R', 'C']) { fields.next()? } else { old_path };
        let given = |field: &str| field.bytes().any(|it| it != b'0').then(|| field.to_owned());
        let version = |path: &str, mode, id| {
            Some(Version { path: path.to_owned(), mode: given(mode)?, blob: given(id) })
        };
        let (old, new) = (version(old_path, old_mode, old_id), version(new_path, new_mode, new_id));
        Some(Change { old, new })
    })
}
