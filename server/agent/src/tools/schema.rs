//! A tool's description and schema, from its type. Every request pays for each byte of them.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

pub(super) fn of<T: JsonSchema>(name: &str) -> model::Tool {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.meta_schema = None;
        settings.inline_subschemas = true;
    });
    let generator = settings.with_transform(RecursiveTransform(trim)).into_generator();
    let mut schema = generator.into_root_schema_for::<T>();
    let description = schema.remove("description").unwrap_or_default();
    let description = description.as_str().unwrap_or_default().to_owned();
    schema.ensure_object().entry("properties").or_insert(json!({}));
    model::Tool { name: name.to_owned(), description, parameters: schema.to_value() }
}

/// Leaves one plain type for each argument, which is also all that some providers accept.
fn trim(schema: &mut Schema) {
    for keyword in ["title", "format", "minimum", "default"] {
        schema.remove(keyword);
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = text::one_line(description);
    }
    if let Some(types) = schema.get_mut("type").filter(|types| types.is_array()) {
        *types = types[0].take();
    }
}
