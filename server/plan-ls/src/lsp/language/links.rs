//! Every path of an existing file is a link.

use std::collections::HashMap;

use plan::{Mention, Target};
use tower_lsp::lsp_types::*;
use workspace::Kind;

use super::page::Page;
use crate::lsp::documents::Key;

pub fn list(page: &Page) -> Option<Vec<DocumentLink>> {
    let plan = page.parse();
    let uri = |mention: &Mention| {
        let path = page.path_of(mention).filter(|path| page.view.kind(path) == Some(Kind::File))?;
        Some(page.connection.documents.uri(&Key::File(path)))
    };
    let mut uris = HashMap::new();
    let paths = plan.mentions.iter().filter(|mention| mention.target == Target::Path);
    let links = paths.filter_map(|mention| {
        let mut target = uris
            .entry((&mention.name, mention.is_granted()))
            .or_insert_with(|| uri(mention))
            .clone()?;
        target.set_fragment(mention.line.map(|line| format!("L{line}")).as_deref());
        Some(DocumentLink {
            range: page.range(&mention.range),
            target: Some(target),
            tooltip: None,
            data: None,
        })
    });
    Some(links.collect())
}
