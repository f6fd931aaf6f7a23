//! A window's buffers, and what a user does to them.

use super::positions::Lines;
use super::{Kind, Window};
use serde_json::{Value, json};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use url::Url;

const MARK: &str = "\u{feff}";

/// One document, however its URI is spelled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    File(PathBuf),
    Virtual(String),
}

pub(super) struct Buffer {
    pub uri: String,
    pub text: String,
    pub version: i64,
    pub dirty: bool,
    /// Whether the server hears of it.
    pub attached: bool,
    has_mark: bool,
    /// When the file had last been written, as far as the editor knows.
    pub written: Option<SystemTime>,
}

/// A document is named by its URI, or by a path that may be relative to the workspace.
impl Window {
    pub(super) fn key(&self, name: &str) -> Key {
        match Url::parse(name) {
            Ok(uri) if uri.scheme() == "file" => Key::File(uri.to_file_path().unwrap()),
            Ok(uri) if uri.scheme() == "plan" => Key::Virtual(uri.path().to_owned()),
            _ => Key::File(crate::story::resolve(&self.root, name.as_ref())),
        }
    }

    pub fn uri(&self, name: &str) -> String {
        self.spell(&self.key(name))
    }

    fn spell(&self, key: &Key) -> String {
        match key {
            Key::File(path) => self.client.uri(path),
            Key::Virtual(path) if self.client.kind == Kind::VsCode => format!("plan:{path}"),
            Key::Virtual(path) => format!("plan://{path}"),
        }
    }

    pub fn is_open(&self, name: &str) -> bool {
        self.buffers.contains_key(&self.key(name))
    }

    #[track_caller]
    pub fn version(&self, name: &str) -> i64 {
        self.buffers[&self.key(name)].version
    }

    pub fn is_dirty(&self, name: &str) -> bool {
        self.buffers.get(&self.key(name)).is_some_and(|buffer| buffer.dirty)
    }

    /// What the user would see: the buffer, else the file.
    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        let key = self.key(name);
        match (self.buffers.get(&key), key) {
            (Some(buffer), _) => buffer.text.clone(),
            (None, Key::File(path)) if path.exists() => disk_text(&path).0,
            _ => panic!("{name} is neither open nor on disk"),
        }
    }

    /// The LSP range of the first `text` in a document.
    #[track_caller]
    pub fn range_of(&self, name: &str, text: &str) -> Value {
        Lines::new(&self.text(name), self.encoding).range(self.find(name, text))
    }

    /// The text in an LSP range of a document.
    pub fn text_in(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[Lines::new(&text, self.encoding).span(range)].to_owned()
    }

    #[track_caller]
    fn find(&self, name: &str, part: &str) -> Range<usize> {
        let text = self.text(name);
        let Some(start) = text.find(part) else { panic!("{part:?} is not in {name}:\n{text}") };
        start..start + part.len()
    }

    /// Types `new` over the first `old`.
    #[track_caller]
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        self.open(name);
        self.type_over(name, self.find(name, old), new);
    }

    #[track_caller]
    pub fn type_after(&mut self, name: &str, anchor: &str, text: &str) {
        self.open(name);
        let end = self.find(name, anchor).end;
        self.type_over(name, end..end, text);
    }

    pub fn append(&mut self, name: &str, text: &str) {
        self.open(name);
        let end = self.text(name).len();
        self.type_over(name, end..end, text);
    }

    pub fn set_text(&mut self, name: &str, text: &str) {
        self.open(name);
        self.type_over(name, 0..self.text(name).len(), text);
    }

    /// Types over a range of bytes in an open buffer.
    pub fn type_over(&mut self, name: &str, span: Range<usize>, text: &str) {
        self.change(&self.key(name), vec![(span, text.to_owned())]);
    }

    /// Makes ordered edits as one step, and reports them last first, so that each position holds.
    pub(super) fn change(&mut self, key: &Key, edits: Vec<(Range<usize>, String)>) {
        let buffer = self.buffers.get_mut(key).expect("an open buffer");
        let lines = Lines::new(&buffer.text, self.encoding);
        let changes: Vec<_> = edits
            .iter()
            .rev()
            .map(|(span, text)| json!({"range": lines.range(span.clone()), "text": text}))
            .collect();
        let (mut text, mut done) = (String::new(), 0);
        for (span, new) in &edits {
            assert!(done <= span.start, "edits to {} overlap", buffer.uri);
            text += &buffer.text[done..span.start];
            text += new;
            done = span.end;
        }
        buffer.text = text + &buffer.text[done..];
        buffer.dirty = true;
        // Neovim's version is a counter that other things advance too.
        buffer.version += if self.client.kind == Kind::Neovim { 3 } else { 1 };
        if buffer.attached {
            let document = json!({"uri": buffer.uri, "version": buffer.version});
            self.notify(
                "textDocument/didChange",
                json!({"textDocument": document, "contentChanges": changes}),
            );
        }
    }

    /// Opens a file, unless it is open.
    pub fn open(&mut self, name: &str) {
        let key = self.key(name);
        if self.buffers.contains_key(&key) {
            return;
        }
        let Key::File(path) = &key else { panic!("{name} is not open; `Editor::open` fetches it") };
        let (text, has_mark) = match self.client.kind {
            _ if path.exists() => disk_text(path),
            Kind::VsCode => (String::new(), false),
            Kind::Helix | Kind::Neovim => ("\n".to_owned(), false),
        };
        self.adopt(key, text, has_mark);
    }

    pub(super) fn adopt(&mut self, key: Key, mut text: String, has_mark: bool) {
        if self.client.kind == Kind::Neovim && text.is_empty() {
            text.push('\n');
        }
        let version = i64::from(self.client.kind == Kind::VsCode);
        let buffer = Buffer {
            uri: String::new(),
            text,
            version,
            dirty: false,
            attached: false,
            has_mark,
            written: None,
        };
        self.place(key, buffer);
    }

    /// Gives a buffer its name, and tells the server.
    pub(super) fn place(&mut self, key: Key, mut buffer: Buffer) {
        buffer.uri = self.spell(&key);
        // Helix attaches servers by language, and has none for plain text.
        buffer.attached = !(self.client.kind == Kind::Helix && buffer.uri.ends_with(".txt"));
        buffer.written = written(&key);
        self.buffers.insert(key.clone(), buffer);
        self.announce(&key);
    }

    pub(super) fn announce(&mut self, key: &Key) {
        let buffer = self.buffers.get_mut(key).unwrap();
        if self.client.kind == Kind::Neovim {
            buffer.version = 0;
        }
        let language = match buffer.uri.rsplit('.').next().unwrap() {
            "rs" => "rust",
            "md" => "markdown",
            "py" => "python",
            "ts" => "typescript",
            other => other,
        };
        if buffer.attached {
            let document = json!({"uri": buffer.uri, "languageId": language, "version": buffer.version, "text": buffer.text});
            self.notify("textDocument/didOpen", json!({"textDocument": document}));
        }
    }

    /// Closes a buffer without saving it.
    pub fn close(&mut self, name: &str) {
        self.take(&self.key(name));
    }

    pub(super) fn take(&mut self, key: &Key) -> Option<Buffer> {
        let buffer = self.buffers.remove(key)?;
        if buffer.attached {
            self.notify("textDocument/didClose", json!({"textDocument": {"uri": buffer.uri}}));
        }
        Some(buffer)
    }

    pub fn save(&mut self, name: &str) {
        let key = self.key(name);
        let buffer = self.buffers.get_mut(&key).unwrap_or_else(|| panic!("{name} is not open"));
        if let Key::File(path) = &key {
            let changed = written(&key).is_some_and(|time| Some(time) != buffer.written);
            assert!(
                !(changed && self.client.kind == Kind::Helix),
                "Helix refuses to save {name}: it changed on disk"
            );
            // Neovim shows an empty buffer as one line, and writes it as none.
            let is_empty = self.client.kind == Kind::Neovim && buffer.text == "\n";
            let text = if is_empty { "" } else { &buffer.text };
            crate::story::write(path, format!("{}{text}", if buffer.has_mark { MARK } else { "" }));
        }
        (buffer.dirty, buffer.written) = (false, written(&key));
        if buffer.attached {
            let document = json!({"uri": buffer.uri});
            self.notify("textDocument/didSave", json!({"textDocument": document}));
        }
    }

    pub fn save_all(&mut self) {
        let dirty: Vec<_> = self
            .buffers
            .values()
            .filter(|buffer| buffer.dirty)
            .map(|buffer| buffer.uri.clone())
            .collect();
        dirty.iter().for_each(|uri| self.save(uri));
    }

    /// Another program writes a file. Only VS Code notices: it says so, and reloads a clean buffer.
    pub fn change_on_disk(&mut self, name: &str, text: &str) {
        let key = self.key(name);
        let Key::File(path) = &key else { panic!("{name} is not a file") };
        let created = !path.exists();
        crate::story::write(path, text);
        if self.client.kind != Kind::VsCode {
            return;
        }
        if self.is_open(name) && !self.is_dirty(name) {
            self.set_text(name, &disk_text(path).0);
            self.buffers.get_mut(&key).unwrap().dirty = false;
        }
        let change = json!({"uri": self.uri(name), "type": if created { 1 } else { 2 }});
        self.notify("workspace/didChangeWatchedFiles", json!({"changes": [change]}));
    }
}

/// A file's text, and whether a byte order mark was taken off it.
fn disk_text(path: &Path) -> (String, bool) {
    let bytes = fs::read(path).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    (text.strip_prefix(MARK).unwrap_or(&text).to_owned(), text.starts_with(MARK))
}

fn written(key: &Key) -> Option<SystemTime> {
    let Key::File(path) = key else { return None };
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}
