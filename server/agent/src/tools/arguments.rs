//! A call's arguments. Slips whose meaning is plain are forgiven, since a refusal costs a turn.

use model::Call;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The names that other tools have taught models, and ours.
const ALIASES: [(&str, &str); 5] = [
    ("file_path", "path"),
    ("old_string", "old"),
    ("new_string", "new"),
    ("old_str", "old"),
    ("new_str", "new"),
];

/// The arguments, with the names and types that the tool's `schema` has for them.
pub(super) fn repaired(call: &Call, schema: &Value) -> Result<Value, String> {
    let json = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    let mut arguments = serde_json::from_str(json).map_err(|error| invalid(&call.name, error))?;
    repair(&mut arguments, schema);
    Ok(arguments)
}

pub(super) fn parse<T: DeserializeOwned>(tool: &str, arguments: Value) -> Result<T, String> {
    if !arguments.is_object() {
        return Err(invalid(tool, "they are not an object"));
    }
    serde_path_to_error::deserialize(arguments).map_err(|error| invalid(tool, error))
}

/// Some models fill in every optional argument, with nothing.
pub(super) fn given(argument: &Option<String>) -> Option<String> {
    argument.clone().filter(|text| !text.is_empty())
}

fn invalid(tool: &str, error: impl std::fmt::Display) -> String {
    format!(
        "Invalid arguments for {tool}: {error}. Send one JSON object that fits the tool's schema."
    )
}

fn repair(value: &mut Value, schema: &Value) {
    let wanted = schema["type"].as_str().unwrap_or("string");
    if let Some(text) = value.as_str().filter(|_| wanted != "string") {
        let spelled = if wanted == "boolean" { text.to_lowercase() } else { text.to_owned() };
        match (serde_json::from_str(&spelled), wanted) {
            (Ok(list @ Value::Array(_)), _) => *value = list,
            (_, "array") => *value = Value::Array(vec![value.take()]),
            (Ok(parsed), _) => *value = parsed,
            (Err(_), _) => {}
        }
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| repair(item, &schema["items"])),
        Value::Object(fields) => {
            let properties = &schema["properties"];
            for (alias, name) in ALIASES {
                let is_meant = properties.get(name).is_some() && properties.get(alias).is_none();
                if is_meant && !fields.contains_key(name) {
                    let value = fields.shift_remove(alias);
                    fields.extend(value.map(|value| (name.to_owned(), value)));
                }
            }
            fields.iter_mut().for_each(|(name, value)| repair(value, &properties[name]));
        }
        _ => {}
    }
}
