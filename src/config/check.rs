//! The checks that a workflow declares.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", try_from = "Typed")]
pub(crate) enum Check {
    /// The text is visible.
    Text(String),
    NoText(String),
    /// The page's URL matches this route pattern.
    Url(String),
    Role {
        role: String,
        name: Option<String>,
    },
    /// The text is visible, and still is after a reload.
    Kept(String),
}

impl Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => write!(formatter, "shows \"{text}\""),
            Self::NoText(text) => write!(formatter, "does not show \"{text}\""),
            Self::Url(pattern) => write!(formatter, "ends at {pattern}"),
            Self::Role { role, name: Some(name) } => write!(formatter, "has the {role} \"{name}\""),
            Self::Role { role, name: None } => write!(formatter, "has the role {role}"),
            Self::Kept(text) => write!(formatter, "still shows \"{text}\" after a reload"),
        }
    }
}

// YAML spells an enum with a tag, and the map with a single key.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, expecting = "a check, such as `text: Thank you`")]
#[schemars(extend("minProperties" = 1, "maxProperties" = 1), transform = with_alias)]
struct Typed {
    /// This text is visible.
    text: Option<String>,
    /// This text is not visible.
    #[serde(alias = "no_text")]
    no_text: Option<String>,
    /// The page's URL matches this route pattern.
    url: Option<String>,
    /// An element with this ARIA role, and this name, is visible.
    role: Option<Role>,
    /// This text is visible, and still is after a reload.
    kept: Option<String>,
}

fn with_alias(schema: &mut schemars::Schema) {
    if let Some(keys) = schema.get_mut("properties") {
        keys["no_text"] = serde_json::json!({ "description": "The same as `no-text`.", "type": "string" });
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a role and its name, such as `{ role: heading, name: Cart }`")]
struct Role {
    role: String,
    name: Option<String>,
}

impl TryFrom<Typed> for Check {
    type Error = &'static str;

    fn try_from(typed: Typed) -> Result<Self, Self::Error> {
        let role = typed.role.map(|Role { role, name }| Self::Role { role: role.to_lowercase(), name });
        let given = [
            typed.text.map(Self::Text),
            typed.no_text.map(Self::NoText),
            typed.url.map(Self::Url),
            role,
            typed.kept.map(Self::Kept),
        ];
        let mut given = given.into_iter().flatten();
        match (given.next(), given.next()) {
            (Some(Self::Text(value) | Self::NoText(value) | Self::Url(value) | Self::Kept(value)), None)
                if value.trim().is_empty() =>
            {
                Err("an empty check cannot fail")
            }
            (Some(check), None) => Ok(check),
            _ => Err("a check has exactly one of `text`, `no-text`, `url`, `role` and `kept`, with a value"),
        }
    }
}
