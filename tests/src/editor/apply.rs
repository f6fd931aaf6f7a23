//! Applies a WorkspaceEdit as each real editor does, faults included.

use super::buffers::Key;
use super::positions::Lines;
use super::{Kind, Window};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

impl Window {
    /// Returns the answer to `workspace/applyEdit`.
    pub fn apply(&mut self, edit: &Value) -> Value {
        let kind = self.client.kind;
        let operations = operations(edit);
        let mut annotations = edit["changeAnnotations"].as_object().into_iter().flatten();
        if kind != Kind::Helix
            && annotations.any(|(_, annotation)| annotation["needsConfirmation"] == true)
        {
            // The user says no, which these editors report as success.
            return json!({"applied": true});
        }
        let doomed = |operation: &Value| {
            self.is_stale(operation) || operation["kind"].is_null() && self.is_protected(operation)
        };
        if kind == Kind::VsCode && operations.iter().any(doomed) {
            return json!({"applied": false});
        }
        for (index, operation) in operations.iter().enumerate() {
            let outcome = match operation["kind"].as_str() {
                _ if self.is_protected(operation) => Err("the file is protected".to_owned()),
                Some("create") => self.create(operation),
                Some("rename") => self.rename(operation),
                Some("delete") => self.delete(operation),
                _ => self.edit_text(operation, index),
            };
            if let Err(reason) = outcome {
                return match kind {
                    Kind::Helix => {
                        json!({"applied": false, "failureReason": reason, "failedChange": index})
                    }
                    Kind::Neovim => json!({"applied": false, "failureReason": reason}),
                    Kind::VsCode => json!({"applied": false}),
                };
            }
        }
        json!({"applied": true})
    }

    /// Makes every later operation on this file fail, as on one that is read-only.
    pub fn protect(&mut self, name: &str) {
        self.protected.push(self.key(name));
    }

    /// Whether a WorkspaceEdit does anything to this document.
    pub fn touches(&self, edit: &Value, name: &str) -> bool {
        operations(edit).iter().flat_map(uris).any(|uri| self.key(uri) == self.key(name))
    }

    fn is_protected(&self, operation: &Value) -> bool {
        uris(operation).any(|uri| self.protected.contains(&self.key(uri)))
    }

    fn is_stale(&self, operation: &Value) -> bool {
        let document = &operation["textDocument"];
        let (Some(uri), Some(version)) = (document["uri"].as_str(), document["version"].as_i64())
        else {
            return false;
        };
        self.buffers.get(&self.key(uri)).is_some_and(|buffer| match self.client.kind {
            Kind::Neovim => version > 0 && buffer.version > version,
            Kind::Helix | Kind::VsCode => buffer.version != version,
        })
    }

    fn edit_text(&mut self, operation: &Value, index: usize) -> Result<(), String> {
        let (kind, document) = (self.client.kind, &operation["textDocument"]);
        let uri = document["uri"].as_str().expect("a document's URI");
        let key = self.key(uri);
        match &key {
            _ if self.is_open(uri) => {}
            Key::File(path) if kind != Kind::VsCode || path.exists() => self.open(uri),
            _ => return Err(format!("cannot open {uri}")),
        }
        match kind {
            Kind::Helix if self.is_stale(operation) => {
                return Err("document has changed".to_owned());
            }
            Kind::Neovim if index > 0 => {}
            Kind::Neovim if document.get("version").is_none() => {
                return Err("attempt to compare nil".to_owned());
            }
            Kind::Neovim if self.is_stale(operation) => return Ok(()),
            _ => {}
        }
        let text = &self.buffers[&key].text;
        let ending = if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"))
        {
            "\r\n"
        } else {
            "\n"
        };
        let lines = Lines::new(text, self.encoding);
        let mut edits: Vec<_> = (operation["edits"].as_array().expect("edits").iter())
            .map(|edit| {
                let new = edit["newText"].as_str().expect("new text");
                let new = match kind {
                    Kind::Helix => new.to_owned(),
                    Kind::Neovim | Kind::VsCode => {
                        new.replace("\r\n", "\n").replace('\r', "\n").replace('\n', ending)
                    }
                };
                (lines.span(&edit["range"]), new)
            })
            .collect();
        edits.sort_by_key(|(span, _)| span.start);
        let had_ending = text.ends_with('\n');
        if !edits.is_empty() {
            self.change(&key, edits);
        }
        // Neovim holds lines, not text: no edit can take away the last one's ending.
        if kind == Kind::Neovim && had_ending && !self.buffers[&key].text.ends_with('\n') {
            self.append(uri, ending);
        }
        Ok(())
    }

    fn create(&mut self, operation: &Value) -> Result<(), String> {
        let path = self.file(&operation["uri"]);
        if path.exists() && !flag(operation, "overwrite") {
            if flag(operation, "ignoreIfExists") {
                return Ok(());
            } else if self.client.kind == Kind::VsCode {
                return Err("the file exists".to_owned());
            }
        }
        make_folder_of(&path).and_then(|()| fs::write(&path, "")).map_err(|error| error.to_string())
    }

    fn rename(&mut self, operation: &Value) -> Result<(), String> {
        let (kind, from, to) =
            (self.client.kind, self.file(&operation["oldUri"]), self.file(&operation["newUri"]));
        if to.exists() && !flag(operation, "overwrite") {
            match kind {
                _ if flag(operation, "ignoreIfExists") => return Ok(()),
                Kind::Helix => {}
                Kind::Neovim => return Ok(()),
                Kind::VsCode => return Err("the target exists".to_owned()),
            }
        }
        if kind != Kind::Helix {
            make_folder_of(&to).map_err(|error| error.to_string())?;
        }
        // Helix and Neovim pass over a file that is not on disk.
        if from.exists() || kind == Kind::VsCode {
            fs::rename(&from, &to).map_err(|error| error.to_string())?;
        } else if kind == Kind::Neovim {
            return Ok(());
        }
        if let Some(buffer) = self.take(&Key::File(from)) {
            self.take(&Key::File(to.clone()));
            self.place(Key::File(to.clone()), buffer);
            if kind == Kind::Neovim {
                self.save(to.to_str().unwrap());
            }
        }
        Ok(())
    }

    fn delete(&mut self, operation: &Value) -> Result<(), String> {
        let (kind, path) = (self.client.kind, self.file(&operation["uri"]));
        if path.exists() || !(kind == Kind::Helix || flag(operation, "ignoreIfNotExists")) {
            let removed = if path.is_dir() && flag(operation, "recursive") {
                fs::remove_dir_all(&path)
            } else {
                fs::remove_file(&path)
            };
            removed.map_err(|error| error.to_string())?;
        }
        // Helix keeps the buffer, so saving brings the file back.
        if kind != Kind::Helix {
            self.take(&Key::File(path));
        }
        Ok(())
    }

    fn file(&self, uri: &Value) -> PathBuf {
        match self.key(uri.as_str().expect("a URI")) {
            Key::File(path) => path,
            Key::Virtual(_) => panic!("{uri} is not a file"),
        }
    }
}

/// The edit's `documentChanges`, or its `changes` in that form.
fn operations(edit: &Value) -> Vec<Value> {
    let changes = edit["changes"].as_object().into_iter().flatten();
    let unversioned = changes
        .map(|(uri, edits)| json!({"textDocument": {"uri": uri, "version": null}, "edits": edits}));
    edit["documentChanges"].as_array().cloned().unwrap_or_else(|| unversioned.collect())
}

fn uris(operation: &Value) -> impl Iterator<Item = &str> {
    ["/textDocument/uri", "/uri", "/oldUri", "/newUri"]
        .into_iter()
        .filter_map(|at| operation.pointer(at)?.as_str())
}

fn flag(operation: &Value, name: &str) -> bool {
    operation["options"][name] == true
}

fn make_folder_of(path: &Path) -> std::io::Result<()> {
    fs::create_dir_all(path.parent().unwrap())
}
