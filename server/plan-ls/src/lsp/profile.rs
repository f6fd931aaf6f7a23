//! What the client can do and how it misbehaves, resolved once at `initialize`.

use text::Encoding;
use tower_lsp::lsp_types::{InitializeParams, PositionEncodingKind, ResourceOperationKind};

use crate::helix::Keys;

#[derive(Clone, Debug)]
pub struct Profile {
    pub encoding: Encoding,
    /// The plan and the conversation are `plan:` documents, not files.
    pub virtual_documents: bool,
    pub status_notifications: bool,
    /// A plugin draws the conversation from `plan/event`.
    pub events: bool,
    /// A plugin can show a message of several lines.
    pub multiline_messages: bool,
    /// A plugin draws questions itself.
    pub own_prompts: bool,
    /// It lends its own language models.
    pub language_models: bool,
    /// `window/showMessageRequest` works.
    pub prompts: bool,
    /// A prompt takes the keyboard until it is answered.
    pub blocking_prompts: bool,
    pub progress: bool,
    pub show_document: bool,
    pub lens_refresh: bool,
    pub nested_symbols: bool,
    pub edits: Edits,
    /// Our menu, in a Helix that has it.
    pub keys: Option<Keys>,
}

/// How the client treats a `WorkspaceEdit`.
#[derive(Clone, Debug)]
pub struct Edits {
    /// It takes `documentChanges`, and with them versions.
    pub versioned: bool,
    pub operations: Vec<ResourceOperationKind>,
    /// It stops at an entry that fails, so a deletion at the end is safe.
    pub stops_at_failure: bool,
    pub quirks: Quirks,
}

/// Editors whose ways no capability describes. `docs/changes.md` lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirks {
    Helix,
    Neovim,
    None,
}

impl Profile {
    pub fn resolve(params: &InitializeParams) -> Self {
        let name = params.client_info.as_ref().map(|info| info.name.to_lowercase());
        let quirks = match name.as_deref() {
            Some("helix") => Quirks::Helix,
            Some("neovim") => Quirks::Neovim,
            _ => Quirks::None,
        };
        let option = |name: &str| {
            params.initialization_options.as_ref().is_some_and(|options| options[name] == true)
        };
        let capabilities = &params.capabilities;
        let window = capabilities.window.clone().unwrap_or_default();
        let workspace = capabilities.workspace.clone().unwrap_or_default();
        let symbols = capabilities.text_document.as_ref().and_then(|c| c.document_symbol.as_ref());
        let edit = workspace.workspace_edit.unwrap_or_default();
        let operations = edit.resource_operations.unwrap_or_default();
        let offered =
            capabilities.general.iter().flat_map(|g| g.position_encodings.iter().flatten());
        let known = |kind| ENCODINGS.iter().find(|(known, _)| known == kind).map(|(_, ours)| *ours);
        Self {
            encoding: offered.filter_map(known).next().unwrap_or(Encoding::Utf16),
            virtual_documents: option("virtualDocuments"),
            status_notifications: option("statusNotifications") || option("virtualDocuments"),
            events: option("events"),
            multiline_messages: option("multilineMessages"),
            language_models: option("languageModels"),
            own_prompts: option("ownPrompts"),
            prompts: window.show_message.is_some(),
            blocking_prompts: quirks == Quirks::Neovim,
            progress: window.work_done_progress == Some(true),
            // Helix shows documents without advertising it.
            show_document: window.show_document.is_some_and(|s| s.support)
                || quirks == Quirks::Helix,
            lens_refresh: workspace.code_lens.is_some_and(|c| c.refresh_support == Some(true)),
            nested_symbols: symbols
                .is_some_and(|c| c.hierarchical_document_symbol_support == Some(true)),
            keys: (quirks == Quirks::Helix).then(Keys::read).flatten(),
            edits: Edits {
                // Operations travel in `documentChanges`, which Neovim does not advertise.
                versioned: edit.document_changes == Some(true) || !operations.is_empty(),
                operations,
                stops_at_failure: edit.failure_handling.is_some(),
                quirks,
            },
        }
    }

    /// The chosen encoding, for the server's capabilities.
    pub fn position_encoding(&self) -> Option<PositionEncodingKind> {
        ENCODINGS.into_iter().find(|(_, ours)| *ours == self.encoding).map(|(kind, _)| kind)
    }
}

const ENCODINGS: [(PositionEncodingKind, Encoding); 3] = [
    (PositionEncodingKind::UTF8, Encoding::Utf8),
    (PositionEncodingKind::UTF16, Encoding::Utf16),
    (PositionEncodingKind::UTF32, Encoding::Utf32),
];
