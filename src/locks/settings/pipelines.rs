//! The test commands of a CI file, and the switches on the steps and jobs around them.

use serde_json::Value;

use super::{Setting, command, formats};

const COMMANDS: [&str; 6] = ["run", "script", "command", "commands", "bash", "entry"];
const SWITCHES: [&str; 5] = ["continue-on-error", "continueOnError", "allow_failure", "if", "when"];

/// Jobs and steps are renamed freely, so no key names them.
pub(super) fn read(value: &Value) -> Vec<Setting> {
    match value {
        Value::Array(items) => items.iter().flat_map(read).collect(),
        Value::Object(fields) => {
            let mut settings = Vec::new();
            for (name, field) in fields {
                if COMMANDS.contains(&name.as_str()) && !field.is_object() {
                    let scripts = formats::flatten(field)
                        .into_iter()
                        .filter(|script| command::runs_tests(&script.value));
                    settings.extend(scripts.map(|script| Setting::new(&["run".to_owned()], &script.value)));
                } else {
                    settings.extend(read(field));
                }
            }
            if !settings.is_empty() {
                for (name, field) in fields.iter().filter(|(name, _)| SWITCHES.contains(&name.as_str())) {
                    let values = formats::flatten(field);
                    settings.extend(
                        values.iter().map(|switch| Setting::new(std::slice::from_ref(name), &switch.value)),
                    );
                }
            }
            settings
        }
        _ => Vec::new(),
    }
}
