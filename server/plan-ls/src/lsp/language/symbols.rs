//! A plan's outline: its sections, with its steps inside them.
#![expect(deprecated, reason = "the protocol's types have a deprecated field that must be given")]

use std::cmp::Reverse;
use std::ops::Range;

use plan::Section;
use session::PageKind;
use tower_lsp::lsp_types::{
    DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind,
};

use super::page::Page;
use crate::lsp::editor::label;

pub fn list(page: &Page) -> Option<DocumentSymbolResponse> {
    if page.kind != PageKind::Plan {
        return None;
    }
    let plan = page.parse();
    let symbol = |name: &str, kind, detail, bytes: &Range<usize>| {
        let line = plan.text()[bytes.clone()].lines().next().unwrap_or_default();
        let (range, selection_range) =
            (page.range(bytes), page.range(&(bytes.start..bytes.start + line.len())));
        DocumentSymbol {
            name: label(name),
            detail,
            kind,
            tags: None,
            deprecated: None,
            range,
            selection_range,
            children: None,
        }
    };
    // A step's own heading and labels are not listed again, and VS Code refuses an empty name.
    let is_listed = |section: &&Section| {
        let step = plan.step_at(section.range.start);
        !section.title.is_empty()
            && step.is_none_or(|step| {
                step.range.start < section.range.start && section.level != Section::LABEL
            })
    };
    let sections = plan
        .sections
        .iter()
        .filter(is_listed)
        .map(|section| symbol(&section.title, SymbolKind::NAMESPACE, None, &section.range));
    let steps = plan.steps.iter().map(|step| {
        let files = (!step.files.is_empty()).then(|| label(&step.files.join(", ")));
        symbol(&format!("{}. {}", step.number, step.title), SymbolKind::EVENT, files, &step.range)
    });
    let mut all: Vec<_> = sections.chain(steps).collect();
    all.sort_by_key(|symbol| (symbol.range.start, Reverse(symbol.range.end)));

    if page.connection.profile.nested_symbols {
        return Some(nest(all).into());
    }
    let uri = page.uri();
    let flat = all.into_iter().map(|DocumentSymbol { name, kind, range, .. }| {
        let location = Location::new(uri.clone(), range);
        SymbolInformation {
            name,
            kind,
            tags: None,
            deprecated: None,
            location,
            container_name: None,
        }
    });
    Some(DocumentSymbolResponse::Flat(flat.collect()))
}

fn nest(ordered: Vec<DocumentSymbol>) -> Vec<DocumentSymbol> {
    let mut roots: Vec<DocumentSymbol> = Vec::new();
    for symbol in ordered {
        let mut siblings = &mut roots;
        while siblings.last().is_some_and(|last| symbol.range.end <= last.range.end) {
            let last = siblings.len() - 1;
            siblings = siblings[last].children.get_or_insert_default();
        }
        siblings.push(symbol);
    }
    roots
}
