//! Adds the key menu to Helix's `config.toml`, and takes it out.

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Table, TableLike};

const MENU: &str = include_str!("../../../../../editors/helix/menu.toml");

/// Helix binds none of these after Space. The menu gets the first that the user does not bind.
const KEYS: [&str; 6] = ["m", "l", "i", "n", "o", "M"];

/// Returns the key that opens the menu. A menu that is there already stays as the user has it.
pub fn add(document: &mut DocumentMut) -> Result<String> {
    let space = space(document)?;
    if let Some(key) = menu_key(space) {
        return Ok(key);
    }
    let key = KEYS.into_iter().find(|key| !space.contains_key(key)).with_context(|| {
        format!("the menu needs one of the keys {} after Space, and all are bound", KEYS.join(" "))
    })?;
    let template: DocumentMut = MENU.parse()?;
    let mut menu = Table::from_iter(template.iter().map(|(key, command)| (key, command.clone())));
    menu.set_position(Some(isize::MAX));
    space.insert(key, menu.into());
    Ok(key.to_owned())
}

/// Keys that the user bound to anything else stay.
pub fn remove(document: &mut DocumentMut) -> Result<()> {
    let mut edited = document.clone();
    let Ok(space) = space(&mut edited) else { return Ok(()) };
    let Some(key) = menu_key(space) else { return Ok(()) };
    let menu = table_at(space, &key)?;
    for (key, command) in MENU.parse::<DocumentMut>()?.iter() {
        if menu.get(key).and_then(Item::as_str) == command.as_str() {
            menu.remove(key);
        }
    }
    if menu.is_empty() {
        space.remove(&key);
    }
    *document = edited;
    Ok(())
}

fn space(document: &mut DocumentMut) -> Result<&mut dyn TableLike> {
    table_at(table_at(table_at(document.as_table_mut(), "keys")?, "normal")?, "space")
}

fn menu_key(space: &dyn TableLike) -> Option<String> {
    let exits =
        |(_, command): (&str, &Item)| command.as_str() == Some(":lsp-workspace-command plan.exit");
    let is_menu = |item: &Item| item.as_table_like().is_some_and(|menu| menu.iter().any(exits));
    space.iter().find(|(_, item)| is_menu(item)).map(|(key, _)| key.to_owned())
}

/// The table under a key. One that has to be made gets no header of its own.
pub fn table_at<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, table.into());
    }
    let table = parent.get_mut(key).and_then(Item::as_table_like_mut);
    table.with_context(|| format!("`{key}` must be a table for plan-ls to add to it"))
}
