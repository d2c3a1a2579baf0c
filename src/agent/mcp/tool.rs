//! A tool: its parameters, which give both its schema and its validation, and its answer.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::Setup;
use crate::error::{Error, Result};
use crate::ledger::CallOutcome;
use crate::text::{closest, shorten};

type Handler = Box<dyn Fn(&Call) -> Result<Answer>>;

pub(super) struct Tool {
    pub(super) name: String,
    pub(super) description: String,
    pub(super) params: Vec<Param>,
    /// Clients may call such a tool without asking the person.
    pub(super) is_read_only: bool,
    pub(super) run: Handler,
}

#[derive(Clone)]
pub(super) struct Param {
    pub(super) name: String,
    pub(super) description: String,
    pub(super) kind: Kind,
    pub(super) is_required: bool,
}

#[derive(Clone)]
pub(super) enum Kind {
    Text,
    Url,
    Flag,
    Number,
    Integer {
        min: i64,
        max: i64,
    },
    OneOf(Vec<String>),
    /// Of texts, and not empty.
    List,
}

/// One call, whose arguments have been validated.
pub(super) struct Call<'a> {
    pub(super) arguments: &'a Map<String, Value>,
    /// The folder that the agent works in.
    pub(super) dir: PathBuf,
    pub(super) setup: &'a Setup,
    pub(super) progress: &'a (dyn Fn(&str) + Sync),
}

pub(super) struct Answer {
    pub(super) outcome: CallOutcome,
    /// One line, for the log.
    pub(super) summary: String,
    /// Some clients show the model this, and others the document, so each must be enough.
    pub(super) text: String,
    pub(super) document: Value,
}

impl Param {
    pub(super) fn optional(name: &str, kind: Kind, description: &str) -> Self {
        Self { name: name.to_owned(), description: description.to_owned(), kind, is_required: false }
    }

    pub(super) fn required(name: &str, kind: Kind, description: &str) -> Self {
        Self { is_required: true, ..Self::optional(name, kind, description) }
    }
}

impl Kind {
    fn schema(&self) -> Value {
        match self {
            Self::Text | Self::Url => json!({ "type": "string" }),
            Self::Number => json!({ "type": "number" }),
            Self::Flag => json!({ "type": "boolean" }),
            Self::Integer { min, max } => json!({ "type": "integer", "minimum": min, "maximum": max }),
            Self::OneOf(choices) => json!({ "type": "string", "enum": choices }),
            Self::List => json!({ "type": "array", "items": { "type": "string" }, "minItems": 1 }),
        }
    }

    /// What the value should have been, unless it is that.
    fn objection(&self, value: &Value) -> Option<String> {
        let (fits, expected) = match self {
            Self::Text => (value.is_string(), "a string".to_owned()),
            Self::Url => (web_url(value).is_some(), "a whole URL, such as http://localhost:3000".to_owned()),
            Self::Number => (value.is_number(), "a number".to_owned()),
            Self::Flag => (value.is_boolean(), "true or false".to_owned()),
            Self::Integer { min, max } => (
                value.as_i64().is_some_and(|number| (*min..=*max).contains(&number)),
                format!("a whole number from {min} to {max}"),
            ),
            Self::OneOf(choices) => {
                (choices.iter().any(|choice| value == choice), format!("one of {}", choices.join(", ")))
            }
            Self::List => (
                value.as_array().is_some_and(|items| !items.is_empty() && items.iter().all(Value::is_string)),
                "a list of one or more strings".to_owned(),
            ),
        };
        (!fits).then_some(expected)
    }
}

fn web_url(value: &Value) -> Option<url::Url> {
    crate::text::web_url(value.as_str()?)
}

impl Tool {
    pub(super) fn new(
        name: &str,
        description: &str,
        params: Vec<Param>,
        run: impl Fn(&Call) -> Result<Answer> + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            params,
            is_read_only: false,
            run: Box::new(run),
        }
    }

    pub(super) fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }

    pub(super) fn schema(&self) -> Map<String, Value> {
        let property = |param: &Param| {
            let mut schema = param.kind.schema();
            schema["description"] = json!(param.description);
            (param.name.clone(), schema)
        };
        let required = self.params.iter().filter(|param| param.is_required).map(|param| param.name.as_str());
        let schema = [
            ("type", json!("object")),
            ("properties", self.params.iter().map(property).collect()),
            ("required", required.collect()),
            ("additionalProperties", json!(false)),
        ];
        schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// A null counts as left out: some models fill in every parameter.
    pub(super) fn validate(&self, arguments: &Map<String, Value>) -> Result<()> {
        let names = || self.params.iter().map(|param| param.name.as_str());
        if let Some(unknown) = arguments.keys().find(|key| names().all(|name| name != *key)) {
            let error = Error::usage(format!("`{}` has no argument `{}`", self.name, shorten(unknown, 60)));
            return Err(error.hint(match closest(unknown, names()) {
                Some(name) => format!("did you mean `{name}`?"),
                None => format!("it takes: {}", Vec::from_iter(names()).join(", ")),
            }));
        }
        for Param { name, description, kind, is_required } in &self.params {
            let problem = match arguments.get(name).filter(|value| !value.is_null()) {
                Some(value) => kind.objection(value).map(|expected| format!("`{name}` must be {expected}")),
                None => is_required.then(|| format!("`{name}` is missing")),
            };
            if let Some(problem) = problem {
                return Err(Error::usage(problem).note(description));
            }
        }
        Ok(())
    }
}

impl Call<'_> {
    fn value(&self, name: &str) -> &Value {
        self.arguments.get(name).unwrap_or(&Value::Null)
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.value(name).as_str().filter(|text| !text.is_empty())
    }

    pub(super) fn url(&self, name: &str) -> Option<url::Url> {
        web_url(self.value(name))
    }

    pub(super) fn flag(&self, name: &str) -> Option<bool> {
        self.value(name).as_bool()
    }

    pub(super) fn integer(&self, name: &str) -> Option<u64> {
        self.value(name).as_u64()
    }

    pub(super) fn list(&self, name: &str) -> Vec<String> {
        serde_json::from_value(self.value(name).clone()).unwrap_or_default()
    }

    pub(super) fn path(&self, name: &str) -> Option<PathBuf> {
        self.text(name).map(|path| self.dir.join(path))
    }
}

impl Answer {
    pub(super) fn of_error(error: &Error) -> Self {
        let summary = format!("error[{}]: {error}", error.kind.name());
        let notes = error.notes.iter().map(|note| format!("\nnote: {note}"));
        let text = summary.clone()
            + &notes.chain(error.hints.iter().map(|hint| format!("\nhelp: {hint}"))).collect::<String>();
        Self { outcome: CallOutcome::Error, summary, text, document: json!({ "version": 1, "error": error }) }
    }
}
