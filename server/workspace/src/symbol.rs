//! Where a name is defined, or failing that, used.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use memchr::{memchr_iter, memmem};

use crate::disk::{MAX_FILE_BYTES, Reader};
use crate::language::is_word_byte;
use crate::scan::scan;
use crate::walk::{Batch, Walk};
use crate::{View, outline, secret};

struct Place {
    path: PathBuf,
    line: usize,
    defines: bool,
}

impl View {
    /// A file and a line, from 1. A definition in `first` is taken before one elsewhere.
    /// Of a qualified name such as `Store::open()`, the last part is looked for.
    pub fn find_symbol(&self, name: &str, first: &[PathBuf]) -> Option<(PathBuf, usize)> {
        let name = name.trim_end_matches("()").rsplit(['.', ':', '#']).next()?;
        if name.is_empty() {
            return None;
        }
        let mut places: Vec<_> = first
            .iter()
            .filter_map(|path| place(path, self.readable(path)?.as_bytes(), name))
            .collect();

        let defined = AtomicBool::new(places.iter().any(|place| place.defines));
        let worker = || {
            let (mut reader, defined) = (Reader::default(), &defined);
            move |batch: Batch<'_>, places: &mut Vec<Place>| {
                for file in &batch.files {
                    let look = |content: &[u8]| place(&file.path, content, name);
                    if let Ok(Some(place)) = batch.read(file, (&mut reader, MAX_FILE_BYTES), look) {
                        defined.fetch_or(place.defines, Relaxed);
                        places.push(place);
                    }
                }
            }
        };
        places.extend(scan(Walk::of_repositories(self), || defined.load(Relaxed), worker));
        places.into_iter().min_by_key(|place| !place.defines).map(|place| (place.path, place.line))
    }
}

fn place(path: &Path, content: &[u8], name: &str) -> Option<Place> {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| !is_word_byte(byte));
    let used = memmem::find_iter(content, name)
        .find(|&at| is_edge(content[..at].last()) && is_edge(content.get(at + name.len())))?;
    if secret::holds_private_key(content) {
        return None;
    }
    let definitions = outline::definitions(path, &String::from_utf8_lossy(content));
    // An `impl` block bears its type's name, but is not where the type is defined.
    let defined =
        definitions.iter().find(|it| it.name == name && !it.signature.starts_with("impl"));
    let line =
        defined.map_or_else(|| memchr_iter(b'\n', &content[..used]).count() + 1, |it| it.line);
    Some(Place { path: path.to_owned(), line, defines: defined.is_some() })
}
