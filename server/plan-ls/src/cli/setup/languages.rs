//! Adds plan-ls to Helix's `languages.toml`, and takes it out.
//!
//! A language's `language-servers` replaces Helix's own list, so each gets an entry that repeats that
//! list with plan-ls last. These come before the user's entries, which therefore win. A comment over
//! each holds its fingerprint: one that the user has edited is the user's from then on.

use anyhow::{Context, Result, bail};
use toml_edit::{Array, ArrayOfTables, Decor, DocumentMut, Item, Table, TableLike, Value, value};

use super::installed::Language;

const SERVER: &str = "plan-ls";
const SERVERS: &str = "language-servers";
const MARK: &str = "# plan-ls setup ";
const OURS: &str = include_str!("../../../../../editors/helix/languages.toml");

pub fn add(document: &mut DocumentMut, defaults: &[Language], program: &str) -> Result<()> {
    let template: DocumentMut = OURS.parse()?;
    remove_marked(document);

    // The names of the user's entries, and whether any of them has a list.
    let mut theirs: Vec<(String, bool)> = Vec::new();
    for entry in entries(document)? {
        let name = entry.get("name").and_then(Item::as_str).context("a language has no name")?;
        theirs.push((name.to_owned(), entry.contains_key(SERVERS)));
        if let Some(list) = entry.get_mut(SERVERS) {
            append(list.as_array_mut().context("`language-servers` must be a list")?);
        }
    }
    let own = template["language"].as_array_of_tables().context("no languages of ours")?;
    let mut named: Vec<_> = own.iter().filter_map(|table| table["name"].as_str()).collect();
    let mut fresh: Vec<Table> = own.iter().cloned().collect();
    let invented = theirs.iter().map(|(name, _)| (name, &[][..]));
    for (name, servers) in defaults.iter().map(|it| (&it.name, &it.servers[..])).chain(invented) {
        if !named.contains(&name.as_str()) && !theirs.contains(&(name.clone(), true)) {
            named.push(name);
            let list = servers.iter().map(String::as_str).chain([SERVER]);
            fresh.push(Table::from_iter([
                ("name", value(name)),
                (SERVERS, value(Array::from_iter(list))),
            ]));
        }
    }

    // Before the languages, which is where a second run would leave it.
    let servers = super::menu::table_at(document.as_table_mut(), "language-server")?;
    if !servers.contains_key(SERVER) {
        let args = template["language-server"][SERVER]["args"].clone();
        servers
            .insert(SERVER, Table::from_iter([("command", value(program)), ("args", args)]).into());
    }
    prepend(document, fresh);
    Ok(())
}

pub fn remove(document: &mut DocumentMut) -> Result<()> {
    remove_marked(document);
    for entry in entries(document)? {
        if let Some(list) = entry.get_mut(SERVERS).and_then(Item::as_array_mut) {
            withdraw(list);
        }
    }
    if let Some(servers) = document.get_mut("language-server").and_then(Item::as_table_like_mut) {
        servers.remove(SERVER);
    }
    Ok(())
}

/// The entries, whether written as `[[language]]` or as `language = [{…}]`.
fn entries(document: &mut DocumentMut) -> Result<Vec<&mut dyn TableLike>> {
    let misshapen = "`language` must be a list of tables, each under [[language]]";
    if !document.contains_key("language") {
        return Ok(Vec::new());
    }
    match &mut document["language"] {
        Item::ArrayOfTables(tables) => Ok(tables.iter_mut().map(|table| table as _).collect()),
        Item::Value(Value::Array(list)) => list
            .iter_mut()
            .map(|entry| Ok(entry.as_inline_table_mut().context(misshapen)? as _))
            .collect(),
        _ => bail!(misshapen),
    }
}

fn mark(entry: &str) -> String {
    format!("{MARK}{:06x}", text::fingerprint(entry.trim()) & 0xff_ffff)
}

fn prefix(decor: &Decor) -> &str {
    decor.prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default()
}

fn remove_marked(document: &mut DocumentMut) {
    if !document.contains_key("language") {
        return;
    }
    match &mut document["language"] {
        Item::ArrayOfTables(tables) => {
            tables.retain(|table| prefix(table.decor()).trim() != mark(&table.to_string()));
        }
        Item::Value(Value::Array(list)) => list.retain(|entry| {
            prefix(entry.decor()).trim() != mark(&entry.clone().decorated("", "").to_string())
        }),
        _ => {}
    }
}

fn prepend(document: &mut DocumentMut, fresh: Vec<Table>) {
    match document.entry("language").or_insert(ArrayOfTables::new().into()) {
        Item::ArrayOfTables(tables) => {
            let position = tables.get(0).and_then(Table::position);
            let fresh = fresh.into_iter().map(|mut table| {
                *table.decor_mut() = Decor::new(format!("\n{}\n", mark(&table.to_string())), "");
                table.set_position(position.or(Some(isize::MAX)));
                table
            });
            *tables = fresh.chain(std::mem::take(tables)).collect();
        }
        Item::Value(Value::Array(list)) => {
            for (index, table) in fresh.into_iter().enumerate() {
                let entry = Value::from(table.into_inline_table()).decorated("", "");
                let comment = format!("\n  {}\n  ", mark(&entry.to_string()));
                list.insert_formatted(index, entry.decorated(comment, ""));
            }
        }
        _ => {}
    }
}

fn is_ours(server: &Value) -> bool {
    let name = server.as_inline_table().and_then(|table| table.get("name")).unwrap_or(server);
    name.as_str() == Some(SERVER)
}

/// What stood between the last name and the bracket stays before the bracket.
fn append(list: &mut Array) {
    if list.iter().any(is_ours) {
        return;
    }
    let mut ours = Value::from(SERVER);
    if let Some(last) = list.iter_mut().last() {
        let suffix = last.decor().suffix().cloned().unwrap_or_default();
        last.decor_mut().set_suffix("");
        ours = ours.decorated(" ", suffix);
    }
    list.push_formatted(ours);
}

fn withdraw(list: &mut Array) {
    let Some(index) = list.iter().position(is_ours) else { return };
    let ours = list.remove(index);
    if index == list.len()
        && let Some(last) = list.iter_mut().last()
    {
        last.decor_mut().set_suffix(ours.decor().suffix().cloned().unwrap_or_default());
    }
}
