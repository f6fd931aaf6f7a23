//! Makes the paths that a plan states, and those that it strikes, stand out from its other code.

use session::PageKind;
use tower_lsp::lsp_types::*;

use super::page::Page;
use crate::lsp::profile::{Profile, Quirks};

const GREEN: Color = Color { red: 0.25, green: 0.73, blue: 0.31, alpha: 1.0 };
const RED: Color = Color { red: 0.97, green: 0.32, blue: 0.29, alpha: 1.0 };

/// Helix has no semantic tokens, but draws a square before each colour that a server reports.
pub(super) fn capabilities(profile: &Profile) -> ServerCapabilities {
    if profile.edits.quirks == Quirks::Helix {
        return ServerCapabilities { color_provider: Some(true.into()), ..Default::default() };
    }
    // VS Code takes a document's tokens from one server only, so we must not claim source files.
    let plans =
        DocumentFilter { language: None, scheme: None, pattern: Some("**/*.plan.md".into()) };
    let options = SemanticTokensRegistrationOptions {
        text_document_registration_options: TextDocumentRegistrationOptions {
            document_selector: Some(vec![plans]),
        },
        semantic_tokens_options: SemanticTokensOptions {
            // A standard type, which every theme colours.
            legend: SemanticTokensLegend {
                token_types: vec![SemanticTokenType::CLASS],
                token_modifiers: vec!["stated".into(), SemanticTokenModifier::DEPRECATED],
            },
            full: Some(SemanticTokensFullOptions::Bool(true)),
            ..Default::default()
        },
        static_registration_options: Default::default(),
    };
    ServerCapabilities { semantic_tokens_provider: Some(options.into()), ..Default::default() }
}

/// In order, each on one line, with whether it may change.
fn paths(page: &Page) -> Option<Vec<(Range, bool)>> {
    let plan = (page.kind == PageKind::Plan).then(|| page.parse())?;
    let marked = plan.mentions.iter().filter(|mention| mention.role.is_some());
    Some(marked.map(|path| (page.range(&path.range), path.is_granted())).collect())
}

pub fn tokens(page: &Page) -> Option<SemanticTokensResult> {
    let mut last = Position::default();
    let token = |(Range { start, end }, is_granted): (Range, bool)| {
        let before = std::mem::replace(&mut last, start);
        SemanticToken {
            delta_line: start.line - before.line,
            delta_start: start.character
                - if start.line == before.line { before.character } else { 0 },
            length: end.character.saturating_sub(start.character),
            token_type: 0,
            token_modifiers_bitset: if is_granted { 1 } else { 2 },
        }
    };
    let data = paths(page)?.into_iter().map(token).collect();
    Some(SemanticTokens { result_id: None, data }.into())
}

pub fn colors(page: &Page) -> Option<Vec<ColorInformation>> {
    let square = |(range, is_granted)| ColorInformation {
        range,
        color: if is_granted { GREEN } else { RED },
    };
    Some(paths(page)?.into_iter().map(square).collect())
}
