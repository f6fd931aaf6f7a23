//! Adds the key menu to Helix's `config.toml`, and takes it out.

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::helix::menu_key;

const FIRST_MENU: &str = include_str!("first_menu.toml");
const MENU: &str = include_str!("../../../../../editors/helix/menu.toml");

/// Helix binds none of these after Space. The menu gets the first that the user does not bind.
const KEYS: [&str; 6] = ["m", "l", "i", "n", "o", "M"];

/// Helix does not escape a buffer's name, and a path of Windows is not JSON.
fn template() -> Result<DocumentMut> {
    Ok(if cfg!(windows) { MENU.replace("%{buffer_name}", "").parse() } else { MENU.parse() }?)
}

/// Returns the key that opens the menu. What the user has changed in it stays.
pub fn add(document: &mut DocumentMut) -> Result<String> {
    let space = space(document)?;
    if let Some(key) = menu_key(space) {
        upgrade(table_at(space, &key)?)?;
        return Ok(key);
    }
    let key = KEYS.into_iter().find(|key| !space.contains_key(key)).with_context(|| {
        format!("the menu needs one of the keys {} after Space, and all are bound", KEYS.join(" "))
    })?;
    let template = template()?;
    let mut menu = Table::from_iter(template.iter().map(|(key, command)| (key, command.clone())));
    menu.set_position(Some(isize::MAX));
    space.insert(key, menu.into());
    Ok(key.to_owned())
}

/// Gives the keys of the first menu their new commands, and adds the keys that it lacked.
fn upgrade(menu: &mut dyn TableLike) -> Result<()> {
    let (first, template) = (FIRST_MENU.parse::<DocumentMut>()?, template()?);
    let is_bound = |menu: &dyn TableLike, key: &str, to: &Item| {
        menu.get(key).and_then(Item::as_str) == to.as_str()
    };
    let outdated: Vec<_> = first
        .iter()
        .filter(|(key, old)| is_bound(menu, key, old) && !is_bound(template.as_table(), key, old))
        .map(|(key, _)| key)
        .collect();
    for (key, command) in template.iter().filter(|_| !outdated.is_empty()) {
        match menu.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) if outdated.contains(&key) => {
                let comment = old.decor().clone();
                *old = command.as_value().context("a key has no command")?.clone();
                *old.decor_mut() = comment;
            }
            None if !first.contains_key(key) => drop(menu.entry(key).or_insert(command.clone())),
            _ => {}
        }
    }
    Ok(())
}

/// Keys that the user bound to anything else stay.
pub fn remove(document: &mut DocumentMut) -> Result<()> {
    let mut edited = document.clone();
    let Ok(space) = space(&mut edited) else { return Ok(()) };
    let Some(key) = menu_key(space) else { return Ok(()) };
    let menu = table_at(space, &key)?;
    for (key, command) in template()?.iter().chain(FIRST_MENU.parse::<DocumentMut>()?.iter()) {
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
