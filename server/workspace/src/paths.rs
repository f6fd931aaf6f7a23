//! Between the names that a model writes and real paths.

use std::path::{Component, Path, PathBuf};

use crate::Error;

const MAX_NAME_BYTES: usize = 4096;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The absolute path that `name` spells, with its links still in it.
pub(crate) fn spelled(root: &Path, home: Option<&Path>, name: &str) -> Result<PathBuf, Error> {
    if name.len() > MAX_NAME_BYTES {
        return Err(Error::NotAPath("it is longer than 4096 bytes"));
    }
    if name.contains(char::is_control) {
        return Err(Error::NotAPath("it holds a line break or another control character"));
    }
    // `\\?\C:\` must go while its backslashes are still there.
    let plain = name.strip_prefix(r"\\?\").filter(|rest| rest.get(1..2) == Some(":"));
    let slashed = plain.unwrap_or(name).replace('\\', "/");
    let path = match (slashed.strip_prefix("~/"), home) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => root.join(slashed),
    };
    let path = text::normalize(&path);
    Ok(if name.is_ascii() { path } else { as_on_disk(&path) })
}

/// An accent can be one character or two, which look alike. The spelling that exists is meant.
fn as_on_disk(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |folder, part| {
        let spellings = part.as_os_str().to_str().into_iter().flat_map(text::spellings);
        let mut paths = spellings.map(|name| folder.join(name));
        paths.find(|path| path.symlink_metadata().is_ok()).unwrap_or_else(|| folder.join(part))
    })
}

/// The folder that a relative name starts from: the first one. With several open, a name may also
/// start with the name of one, as editors show it, unless the first folder has a better claim.
pub(crate) fn base_of<'a>(folders: &'a [PathBuf], name: &str) -> &'a Path {
    let (root, head) = (&folders[0], name.split(['/', '\\']).next().unwrap_or_default());
    let is_named = |folder: &&PathBuf| folder.file_name().is_some_and(|own| own == head);
    let named = folders.iter().find(is_named).filter(|_| folders.len() > 1);
    // How much of the name exists under a folder.
    let depth = |base: &Path| {
        Path::new(name)
            .ancestors()
            .filter(|part| base.join(part).symlink_metadata().is_ok())
            .count()
    };
    named.and_then(|it| it.parent()).filter(|base| depth(base) > depth(root)).unwrap_or(root)
}

/// Whether Windows takes a part of the path for something other than a file of that name: a
/// device, a hidden stream of a file, or the name without its last dots and spaces.
pub(crate) fn misleads_windows(path: &Path) -> bool {
    let misleads = |name: &str| {
        let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
        let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
        name.contains(':')
            || name.ends_with(['.', ' '])
            || matches!(&*stem, "AUX" | "CON" | "CONIN$" | "CONOUT$" | "NUL" | "PRN")
            || port.is_some_and(|it| it.parse().is_ok_and(|c: char| "123456789¹²³".contains(c)))
    };
    // `C:name` depends on the current folder of that drive.
    !path.is_absolute()
        || (path.components()).any(
            |part| matches!(part, Component::Normal(name) if misleads(&name.to_string_lossy())),
        )
}

/// Whether two paths differ only in case, and the disk takes them for one file.
pub fn are_one_file(a: &Path, b: &Path) -> bool {
    text::differ_in_case(a, b) && same_file::is_same_file(a, b).unwrap_or(false)
}

/// `path` with every link resolved, also where it, or a link's target, does not exist yet.
/// `None` for a loop of links.
pub(crate) fn real(path: &Path) -> Option<PathBuf> {
    let mut path = text::normalize(path);
    for _ in 0..MAX_LINKS {
        let found = path.ancestors().find_map(|it| Some((it, dunce::canonicalize(it).ok()?)));
        let Some((existing, base)) = found else { return Some(path) };
        let mut rest = path.strip_prefix(existing).ok()?.components();
        let Some(next) = rest.next() else { return Some(text::normalize(&base)) };
        let next = base.join(next);
        path = match next.read_link() {
            Ok(target) => text::normalize(&base.join(target).join(rest)),
            Err(_) => return Some(text::normalize(&next.join(rest))),
        };
    }
    None
}

/// The way from `root` to `path`, if it climbs no higher than `ceiling`.
pub(crate) fn relative(root: &Path, ceiling: &Path, path: &Path) -> Option<String> {
    let (climbs, rest) = root
        .ancestors()
        .enumerate()
        .take_while(|(climbs, above)| *climbs == 0 || above.starts_with(ceiling))
        .find_map(|(climbs, above)| Some((climbs, path.strip_prefix(above).ok()?)))?;
    let mut name = "../".repeat(climbs);
    if climbs == 0 && rest.components().next() == Some(Component::Normal("~".as_ref())) {
        name.push_str("./");
    }
    name.push_str(&slashed(rest));
    Some(match name.trim_end_matches('/') {
        "" => ".".to_owned(),
        name => name.to_owned(),
    })
}

pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// Whether a result can give this file name so that `spelled` finds the file again.
pub(crate) fn is_nameable(name: &str) -> bool {
    !name.contains(|c: char| c == '\\' || c.is_control())
}
