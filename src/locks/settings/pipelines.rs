//! The test commands of a CI file, and the switches on the steps and jobs around them.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::{Setting, command, formats};

const COMMANDS: [&str; 8] = ["run", "script", "command", "commands", "cmd", "cmds", "bash", "entry"];
const SWITCHES: [&str; 6] =
    ["continue-on-error", "ignore_error", "continueOnError", "allow_failure", "if", "when"];

/// Jobs and steps are renamed freely, so no key names them.
pub(super) fn read(value: &Value) -> Vec<Setting> {
    match value {
        Value::Array(items) => items.iter().flat_map(read).collect(),
        Value::Object(fields) => {
            let mut settings = Vec::new();
            for (name, field) in fields {
                // Task's list may hold steps with switches of their own.
                let has_steps =
                    name == "cmds" && field.as_array().is_some_and(|all| all.iter().any(Value::is_object));
                if has_steps {
                    let step = |step: &Value| {
                        read(&if step.is_object() { step.clone() } else { json!({ "cmd": step }) })
                    };
                    settings.extend(field.as_array().into_iter().flatten().flat_map(step));
                } else if COMMANDS.contains(&name.as_str()) && !field.is_object() {
                    let scripts = formats::flatten(field).into_iter().filter(|script| {
                        command::runs_tests(&script.value) || !command::floors(&script.value).is_empty()
                    });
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

/// The scripts of a Jenkinsfile's `sh` and `bat` steps.
pub(super) fn jenkins(text: &str) -> Vec<Setting> {
    static STEP: LazyLock<Regex> = LazyLock::new(|| {
        let step = r#"\b(?:sh|bat)[ (]+(?:script: *)?(?s:'''(.*?)'''|"""(.*?)"""|'(.*?)'|"(.*?)")"#;
        Regex::new(step).expect("the pattern is valid")
    });
    let code = Vec::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//"))).join("\n");
    let scripts = STEP.captures_iter(&code).map(|step| step.extract::<1>().1[0]);
    scripts
        .filter(|script| command::runs_tests(script))
        .map(|script| Setting::new(&["run".to_owned()], script))
        .collect()
}
