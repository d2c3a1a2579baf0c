//! Keeping secrets out of the log of calls.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Map, Value};

use crate::daemon;
use crate::evidence::capture::Mask;
use crate::text::shorten;

/// The longest text of one argument that the log keeps.
const LOGGED_CHARACTERS: usize = 10_000;
const LITERAL: &str = r#"(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)"#;

/// What a script types. Its source does not say which of the fields is for a password, so all of it is masked.
static TYPED: LazyLock<Regex> = LazyLock::new(|| {
    let call = r"\.(?:fill|type|pressSequentially|insertText)\(\s*";
    let named = r#"(?i:passw(?:or)?d|secret|token|api[-_]?key|authorization)\w*['"]?\s*[:=]\s*"#;
    Regex::new(&format!(r"({call}(?:{LITERAL}\s*,\s*)?|{named})({LITERAL})")).expect("a valid pattern")
});
static URL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:https?://|/)[^\s'"`]+"#).expect("a valid pattern"));

pub(super) struct Secrets(Mask);

impl Secrets {
    /// Those that the map declares, and those that the environment or the arguments name as such.
    pub(super) fn around(dir: &Path, declared: &[String], arguments: &Map<String, Value>) -> Self {
        // A broken map is for the tool to report, and the call is logged all the same.
        let declared = daemon::access_from_map(dir, declared).map(|(app, _)| app.secrets).unwrap_or_default();
        let mut mask = Mask::new(&declared);
        for (name, value) in std::env::vars_os() {
            mask.learn_stored(&name.to_string_lossy(), &value.to_string_lossy());
        }
        mask.learn_fields(&Value::from(arguments.clone()).to_string());
        for text in arguments.values().filter_map(Value::as_str) {
            let urls = URL
                .find_iter(text)
                .filter_map(|found| url::Url::parse("http://app").ok()?.join(found.as_str()).ok());
            for url in urls {
                mask.learn_password(url.password().unwrap_or_default());
                url.query().iter().chain(&url.fragment()).for_each(|fields| mask.learn_fields(fields));
            }
            for typed in TYPED.captures_iter(text) {
                mask.learn_password(&typed[2][1..typed[2].len() - 1]);
            }
        }
        Self(mask)
    }

    pub(super) fn hide(&self, text: &str) -> String {
        let text = TYPED.replace_all(text, |typed: &Captures| format!("{}'{{{{typed}}}}'", &typed[1]));
        shorten(&self.0.mask_typed(&text), LOGGED_CHARACTERS).into_owned()
    }

    pub(super) fn hide_in(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.hide(text).into(),
            Value::Array(items) => items.iter().map(|item| self.hide_in(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(name, value)| (self.hide(name), self.hide_in(value))).collect()
            }
            _ => value.clone(),
        }
    }
}
