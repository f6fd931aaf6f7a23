//! Where each of the user's paths is in the copy, and how what names one is pointed there.
//!
//! The copy repeats the whole path below its own folder, so that `../other` leads where it did.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::sandbox::scene::outermost;

/// Python runs it after it has read the editable installs of whichever environment it is in.
const SITE: &str = include_str!("sitecustomize.py");

pub(super) struct Mirror {
    pub folder: PathBuf,
    /// The folders that are copied. None lies inside another.
    pub tops: Vec<PathBuf>,
}

impl Mirror {
    pub fn new(folder: PathBuf, tops: Vec<PathBuf>) -> Self {
        Self { folder, tops: outermost(tops) }
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.tops.iter().any(|top| path.starts_with(top))
    }

    pub fn copy_of(&self, path: &Path) -> PathBuf {
        self.folder.join(within(path))
    }

    /// The text with each path into the workspace turned into the copy's.
    pub fn redirect(&self, text: &str) -> String {
        let in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
        let mut starts = Vec::new();
        for top in self.tops.iter().filter_map(|top| top.to_str()) {
            let is_whole = |at: &usize| {
                !text[..*at].ends_with(in_name) && !text[at + top.len()..].starts_with(in_name)
            };
            starts.extend(text.match_indices(top).map(|(at, _)| at).filter(is_whole));
        }
        starts.sort();
        let mut text = text.to_owned();
        starts.iter().rev().for_each(|at| text.insert_str(*at, &self.folder.to_string_lossy()));
        text
    }

    /// Where the copy of a link must lead.
    pub fn target(&self, link: &Path, target: &Path) -> PathBuf {
        let absolute = text::normalize(&link.parent().unwrap_or(link).join(target));
        match (self.holds(&absolute), target.is_relative()) {
            (true, true) => target.to_owned(),
            (true, false) => self.copy_of(&absolute),
            (false, _) => absolute,
        }
    }

    /// For an environment outside the workspace, whose files cannot be rewritten.
    pub fn redirect_python(&self, folder: &Path) -> io::Result<()> {
        let tops: Vec<_> = self.tops.iter().map(|top| top.to_string_lossy()).collect();
        let places = serde_json::json!([self.folder.to_string_lossy(), tops]);
        fs::create_dir_all(folder)?;
        fs::write(folder.join("sitecustomize.py"), format!("{SITE}\n\nredirect(*{places})\n"))
    }
}

/// An absolute path as it is named in the copy's folder.
pub(super) fn within(path: &Path) -> &Path {
    path.strip_prefix("/").unwrap_or(path)
}

/// Whether package managers write the project's path into such a file of a dependency folder:
/// a script's first line, or an editable install.
pub(super) fn names_the_project(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.parent().is_some_and(|it| it.ends_with("bin") || it.ends_with(".bin"))
        || name.contains("_editable")
        || [".pth", ".egg-link", "direct_url.json", "pyvenv.cfg"]
            .iter()
            .any(|it| name.ends_with(it))
        || [".modules.yaml", ".pnpm-workspace-state"].iter().any(|it| name.starts_with(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_into_the_workspace_are_redirected() {
        let mirror = Mirror::new("/c".into(), vec!["/w/app".into()]);
        assert_eq!(mirror.redirect("#!/w/app/bin/x:/w/app"), "#!/c/w/app/bin/x:/c/w/app");
        assert_eq!(mirror.redirect("file:///w/app"), "file:///c/w/app");
        assert_eq!(mirror.redirect("/w/apple /x/w/app ./w/app"), "/w/apple /x/w/app ./w/app");
    }
}
