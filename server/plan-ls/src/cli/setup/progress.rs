//! Turns on Helix's progress text, without which research is only a spinner over an empty plan.

use anyhow::Result;
use toml_edit::{DocumentMut, Item, Table, Value};

use super::menu::table_at;

const SETTING: &str = "display-progress-messages";
const MARK: &str = " # plan-ls setup";

/// Only if the user has not chosen. An inline table has no room for the comment that marks it.
pub fn show(document: &mut DocumentMut) -> Result<()> {
    let editor = document.get("editor");
    let tables = [editor, editor.and_then(|editor| editor.get("lsp"))];
    if tables.into_iter().flatten().all(Item::is_table) {
        let lsp = table_at(table_at(document.as_table_mut(), "editor")?, "lsp")?;
        lsp.entry(SETTING).or_insert(Value::from(true).decorated(" ", MARK).into());
    }
    Ok(())
}

pub fn restore(document: &mut DocumentMut) -> Result<()> {
    let ours = |lsp: &&mut Table| {
        let comment = || lsp.get(SETTING)?.as_value()?.decor().suffix()?.as_str();
        comment() == Some(MARK)
    };
    let editor = document.get_mut("editor").and_then(Item::as_table_mut);
    if let Some(lsp) = editor.and_then(|editor| editor.get_mut("lsp")?.as_table_mut()).filter(ours)
    {
        lsp.remove(SETTING);
        let header = lsp.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
        lsp.set_implicit(!header.contains('#'));
    }
    Ok(())
}
