//! A routine's parameters, and checking values against them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Routine;
use crate::error::{Error, Result};
use crate::text::{closest, shorten};

/// Sorted by name, so that the same values have the same digest in any order.
pub(crate) type Arguments = BTreeMap<String, Value>;

/// JavaScript's own words, and the names that a routine's code relies on.
const RESERVED: &str = "arguments await break case catch class const continue debugger default delete do else \
    enum eval export extends false finally for function if implements import in instanceof interface let new null \
    package private protected public return static super switch this throw true try typeof undefined var void \
    while with yield tab secrets __proto__";
/// Past this, JavaScript rounds whole numbers.
const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Type {
    #[default]
    String,
    Number,
    Integer,
    Boolean,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Param {
    #[serde(rename = "type")]
    pub(crate) kind: Type,
    #[serde(rename = "enum", skip_serializing_if = "Vec::is_empty")]
    pub(crate) choices: Vec<Value>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) default: Option<Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) optional: bool,
}

pub(super) fn is_usable_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|c| c.is_alphabetic() || c.is_ascii_digit() || c == '_')
        && !RESERVED.split_whitespace().any(|word| word == name)
}

/// A string without its quotes, and anything else as JSON.
pub(super) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// `1,234` is a thousand and more in one country, and a little over one in the next.
pub(super) fn may_be_thousands(text: &str, mark: char) -> bool {
    text.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
    })
}

/// Without the marks between thousands, where a different decimal mark or a space leaves no doubt of them.
fn ungrouped(text: &str) -> Option<String> {
    let (whole, mark) = match text.rfind([',', '.']) {
        Some(end) if text[..end].contains(',') && text[end..].starts_with('.') => (&text[..end], ','),
        Some(end) if text[..end].contains('.') && text[end..].starts_with(',') => (&text[..end], '.'),
        end => (&text[..end.unwrap_or(text.len())], ' '),
    };
    let groups: Vec<&str> = whole.split([mark, '\u{a0}', '\u{202f}']).collect();
    groups[1..].iter().all(|group| group.len() == 3).then(|| groups.concat() + &text[whole.len()..])
}

fn number(text: &str) -> Option<Value> {
    let digits = ungrouped(text).filter(|_| !may_be_thousands(text, ','))?;
    let number: f64 = digits.replacen(',', ".", 1).parse().ok()?;
    let value = if number.fract() == 0.0 { Value::from(number as i64) } else { Value::from(number) };
    (number.abs() <= LARGEST_EXACT).then_some(value)
}

impl Param {
    pub(crate) fn is_required(&self) -> bool {
        !self.optional && self.default.is_none()
    }

    pub(crate) fn choice_texts(&self) -> Vec<String> {
        self.choices.iter().map(plain).collect()
    }

    pub(super) fn accepts(&self, value: &Value) -> bool {
        match self.kind {
            _ if !self.choices.is_empty() => self.choices.contains(value),
            Type::String => value.is_string(),
            Type::Number => value.is_number(),
            Type::Integer => value.is_i64(),
            Type::Boolean => value.is_boolean(),
        }
    }

    pub(crate) fn expectation(&self) -> String {
        match self.kind {
            _ if !self.choices.is_empty() => format!("one of {}", self.choice_texts().join(", ")),
            Type::String => "text".to_owned(),
            Type::Number => "a number with no thousands separator".to_owned(),
            Type::Integer => "a whole number".to_owned(),
            Type::Boolean => "true or false".to_owned(),
        }
    }

    fn read(&self, text: &str) -> Option<Value> {
        let lower = text.trim().to_lowercase();
        let value = match self.kind {
            _ if !self.choices.is_empty() => {
                let exact = self.choices.iter().find(|choice| plain(choice) == text);
                exact.or_else(|| self.choices.iter().find(|it| plain(it).to_lowercase() == lower))?.clone()
            }
            Type::String => text.into(),
            Type::Number | Type::Integer => number(&lower)?,
            Type::Boolean => match lower.as_str() {
                "true" | "yes" | "1" => true.into(),
                "false" | "no" | "0" => false.into(),
                _ => return None,
            },
        };
        self.accepts(&value).then_some(value)
    }
}

impl Routine {
    /// The values for one run, from text. Defaults are filled in.
    pub(crate) fn arguments(&self, given: &[(String, String)]) -> Result<Arguments> {
        let params = &self.header.params;
        let mut arguments = Arguments::new();
        for (name, text) in given {
            let param = params.get(name).ok_or_else(|| self.no_such_param(name))?;
            let value = param.read(text).ok_or_else(|| {
                Error::usage(format!("`{name}` must be {}, not {:?}", param.expectation(), shorten(text, 60)))
            })?;
            if arguments.insert(name.clone(), value).is_some() {
                return Err(Error::usage(format!("`{name}` is given twice")));
            }
        }
        for (name, param) in params {
            match &param.default {
                _ if arguments.contains_key(name) => {}
                Some(default) => drop(arguments.insert(name.clone(), default.clone())),
                None if param.optional => {}
                None => {
                    return Err(Error::usage(format!("`{name}` is missing: give {}", param.expectation())));
                }
            }
        }
        Ok(arguments)
    }

    /// With and without the defaults, so that a row stays the same one when a default is added or changed.
    pub(super) fn row_digests(&self, values: &Arguments) -> [String; 2] {
        let mut given = values.clone();
        given.retain(|name, value| self.header.params[name].default.as_ref() != Some(value));
        [values, &given].map(crate::digest::of)
    }

    fn no_such_param(&self, name: &str) -> Error {
        let names: Vec<&str> = self.header.params.keys().map(String::as_str).collect();
        let error = Error::usage(format!("`{}` has no parameter {:?}", self.name, shorten(name, 60)));
        error.hint(match closest(name, names.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if names.is_empty() => "it takes none".to_owned(),
            None => format!("it takes {}", names.join(", ")),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_are_read_or_refused_but_never_guessed() {
        for (text, value) in
            [("12", json!(12)), ("-1,5", json!(-1.5)), ("0,125", json!(0.125)), ("3.0", json!(3))]
        {
            assert_eq!(number(text), Some(value), "{text}");
        }
        for text in ["1,234.5", "1.234,5", "1 234,5"] {
            assert_eq!(number(text), Some(json!(1234.5)), "{text}");
        }
        for text in ["1,234", "1,23.5", "1 2", "1,234,567", "nan", "inf", "9007199254740993", "", "12 kg"] {
            assert_eq!(number(text), None, "{text}");
        }
    }
}
