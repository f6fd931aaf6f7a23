//! Which editor is played, and how it introduces itself.

use super::Encoding;
use serde_json::{Value, json};
use std::path::Path;
use url::Url;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Helix,
    Neovim,
    VsCode,
}

#[derive(Clone, Debug)]
pub struct Client {
    pub kind: Kind,
    pub virtual_documents: bool,
    pub(super) silent: bool,
    capabilities: Option<Value>,
    options: Value,
    encoding: Option<Encoding>,
    folders: Vec<String>,
}

pub const HELIX: Client = Client::new(Kind::Helix, false);
/// Neovim with no plugin: the plan is a file.
pub const NEOVIM: Client = Client::new(Kind::Neovim, false);
pub const NEOVIM_PLUGIN: Client = Client::new(Kind::Neovim, true);
pub const VS_CODE: Client = Client::new(Kind::VsCode, true);
pub const EDITORS: [Client; 4] = [HELIX, NEOVIM, NEOVIM_PLUGIN, VS_CODE];

impl Client {
    pub const fn new(kind: Kind, virtual_documents: bool) -> Client {
        Client {
            kind,
            virtual_documents,
            silent: false,
            capabilities: None,
            options: Value::Null,
            encoding: None,
            folders: Vec::new(),
        }
    }

    /// Adds to `initializationOptions`.
    pub fn option(mut self, name: &str, value: impl Into<Value>) -> Client {
        self.options[name] = value.into();
        self
    }

    /// Applies edits, and sends no word of the buffers that they open or change.
    pub fn silent(self) -> Client {
        Client { silent: true, ..self }
    }

    /// Advertises these capabilities instead of its own.
    pub fn advertising(self, capabilities: Value) -> Client {
        Client { capabilities: Some(capabilities), ..self }
    }

    /// Offers only this position encoding.
    pub fn encoding(self, encoding: Encoding) -> Client {
        Client { encoding: Some(encoding), ..self }
    }

    /// Opens these folders instead of the story's workspace.
    pub fn folders(self, names: &[&str]) -> Client {
        Client { folders: names.iter().map(|name| name.to_string()).collect(), ..self }
    }

    /// A path's URI, spelled as this editor spells it.
    pub(super) fn uri(&self, path: &Path) -> String {
        let uri = String::from(Url::from_file_path(path).unwrap());
        let brackets = |open, close| uri.replace('[', open).replace(']', close);
        match self.kind {
            Kind::Helix => uri,
            Kind::Neovim => brackets("%5b", "%5d"),
            Kind::VsCode => {
                let mut uri = brackets("%5B", "%5D");
                if cfg!(windows) {
                    uri[.."file:///C".len()].make_ascii_lowercase();
                }
                format!("file:{}", uri["file:".len()..].replace(':', "%3A"))
            }
        }
    }

    pub(super) fn initialize(&self, root: &Path) -> Value {
        let mut paths: Vec<_> =
            self.folders.iter().map(|name| crate::story::resolve(root, name.as_ref())).collect();
        if paths.is_empty() {
            paths.push(root.to_owned());
        }
        let folder = |path: &Path| json!({"uri": self.uri(path), "name": path.file_name().unwrap().to_str()});
        let mut options = self.options.clone();
        if self.virtual_documents {
            options["virtualDocuments"] = true.into();
        }
        let (name, version) = match self.kind {
            Kind::Helix => ("helix", "25.07.1"),
            Kind::Neovim => ("Neovim", "0.12.2"),
            Kind::VsCode => ("Visual Studio Code", "1.114.0"),
        };
        json!({
            "processId": std::process::id(),
            "clientInfo": {"name": name, "version": version},
            "rootUri": self.uri(&paths[0]),
            "workspaceFolders": paths.iter().map(|path| folder(path)).collect::<Vec<_>>(),
            "initializationOptions": options,
            "capabilities": self.capabilities.clone().unwrap_or_else(|| self.capabilities()),
        })
    }

    /// What the real editor advertises, of the parts that plan-ls could use.
    fn capabilities(&self) -> Value {
        use Encoding::{Utf8, Utf16, Utf32};
        let encodings = match (self.encoding, self.kind) {
            (Some(only), _) => vec![only],
            (None, Kind::Helix) => vec![Utf8, Utf32, Utf16],
            (None, Kind::Neovim) => vec![Utf8, Utf16, Utf32],
            (None, Kind::VsCode) => vec![Utf16],
        };
        let mut all = json!({
            "general": {"positionEncodings": encodings},
            "window": {"workDoneProgress": true},
            "workspace": {
                "applyEdit": true,
                "configuration": true,
                "workspaceFolders": true,
                "didChangeWatchedFiles": {"dynamicRegistration": self.kind != Kind::Neovim},
                "workspaceEdit": {
                    "resourceOperations": ["create", "rename", "delete"],
                    "normalizesLineEndings": self.kind != Kind::Helix,
                },
            },
            "textDocument": {
                "codeAction": {
                    "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["", "quickfix", "refactor", "source"]}},
                    "resolveSupport": {"properties": ["edit", "command"]},
                    "dataSupport": true,
                    "disabledSupport": true,
                    "isPreferredSupport": true,
                },
                "completion": {"completionItem": {"snippetSupport": true, "insertReplaceSupport": true}},
                "hover": {"contentFormat": ["markdown"]},
                "inlayHint": {},
                "publishDiagnostics": {"versionSupport": self.kind == Kind::Helix},
            },
        });
        if self.kind != Kind::Neovim {
            let edit = &mut all["workspace"]["workspaceEdit"];
            edit["documentChanges"] = true.into();
            edit["failureHandling"] =
                if self.kind == Kind::Helix { "abort" } else { "textOnlyTransactional" }.into();
        }
        if self.kind != Kind::Helix {
            all["window"]["showDocument"] = json!({"support": true});
            all["window"]["showMessage"] =
                json!({"messageActionItem": {"additionalPropertiesSupport": true}});
            all["workspace"]["workspaceEdit"]["changeAnnotationSupport"] =
                json!({"groupsOnLabel": true});
            for feature in ["codeLens", "diagnostics", "inlayHint"] {
                all["workspace"][feature] = json!({"refreshSupport": true});
            }
            let document = &mut all["textDocument"];
            for feature in ["codeLens", "diagnostic", "documentLink"] {
                document[feature] = json!({});
            }
            document["definition"] = json!({"linkSupport": true});
            document["documentSymbol"] = json!({"hierarchicalDocumentSymbolSupport": true});
            document["publishDiagnostics"]["relatedInformation"] = true.into();
            document["publishDiagnostics"]["dataSupport"] = true.into();
            document["synchronization"] = json!({"didSave": true});
        }
        all
    }
}
