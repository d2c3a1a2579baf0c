//! JSON Schemas of the map and the policy, for editors.

use schemars::generate::SchemaSettings;
use schemars::transform::transform_subschemas;
use schemars::{JsonSchema, Schema, json_schema};
use serde_json::{Value, json};

use super::{Map, Policy};

pub(crate) fn of_map() -> Value {
    generate::<Map>()
}

/// The default preset already has each key's default, and a comment on it.
pub(crate) fn of_policy() -> Value {
    let mut schema = generate::<Policy>();
    for (key, default) in Policy::standard().keys() {
        schema["properties"][&key]["default"] = default;
        if let Some(comment) = Policy::comment_on(&key) {
            schema["properties"][&key]["description"] = comment.into();
        }
    }
    schema["properties"]["extends"]["examples"] = Policy::preset_names().split(", ").collect();
    schema
}

/// In draft 7, which is the one that every editor reads.
fn generate<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with_transform(loosen);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    // An empty file is a valid one.
    schema["type"] = json!(["object", "null"]);
    schema
}

/// Accepts what the parser does: any scalar as a text, an empty value as an empty list or table, and a list's
/// only item without the brackets.
fn loosen(schema: &mut Schema) {
    transform_subschemas(&mut loosen, schema);
    for noise in ["default", "writeOnly", "format"] {
        schema.remove(noise);
    }
    let types = match schema.get("type") {
        Some(Value::Array(types)) => types.clone(),
        single => single.into_iter().cloned().collect(),
    };
    if let Some(item) = schema.remove("items") {
        let description = schema.remove("description");
        *schema = json_schema!({ "anyOf": [{ "type": ["array", "null"], "items": item }, item] });
        schema.ensure_object().extend(description.map(|text| ("description".to_owned(), text)));
    } else if types.contains(&json!("string")) && schema.get("enum").is_none() {
        schema.insert("type".to_owned(), [types, vec![json!("number"), json!("boolean")]].concat().into());
    } else if schema.get("additionalProperties").is_some_and(Value::is_object) {
        schema.insert("type".to_owned(), json!(["object", "null"]));
    }
}
