//! Writing a routine from a recording, by rules alone.

mod dom;
mod request;

use std::path::Path;

use serde_json::Value;
use url::{Position, Url};

pub(super) use request::form_fields;
use request::is_token_name;

use super::har::{Deed, DomEvent, Exchange};
use super::params::{Param, is_usable_name};
use super::{Recording, Routine, is_write, rank};
use crate::error::{Error, Result};
use crate::text;

/// Written code uses these itself, so a parameter may not hide them.
const NAMES_IN_USE: [&str; 4] = ["response", "location", "document", "landed"];

pub(crate) struct Wishes {
    pub(crate) description: String,
    /// Which request of the ranking, from 1.
    pub(crate) request: Option<usize>,
    pub(crate) dom_only: bool,
}

pub(crate) struct Written {
    pub(crate) source: String,
    pub(crate) routine: Routine,
    /// How it works, and what to check.
    pub(crate) notes: Vec<String>,
}

/// A value that was typed, and the parameter or secret that takes its place.
struct Input {
    name: String,
    field: String,
    target: Value,
    value: String,
    is_secret: bool,
    param: Param,
    is_used: bool,
}

impl Input {
    fn expression(&self) -> String {
        if self.is_secret { format!("secrets.{}", self.name) } else { self.name.clone() }
    }
}

#[derive(Default)]
struct Inputs(Vec<Input>);

impl Inputs {
    /// The last value of each field that was typed into or chosen from.
    fn of(events: &[DomEvent]) -> Self {
        let mut inputs = Self::default();
        for event in events.iter().filter(|event| matches!(event.kind, Deed::Type | Deed::Select)) {
            let Some(value) = event.value.as_str() else { continue };
            match inputs.0.iter_mut().find(|input| input.target == event.target) {
                Some(input) => value.clone_into(&mut input.value),
                None => {
                    let input = inputs.add(&event.field, &event.label, value, event.secret);
                    input.target = event.target.clone();
                    input.param.choices = event.choices.clone();
                }
            }
        }
        inputs.0.retain(|input| !input.value.is_empty());
        inputs
    }

    fn add(&mut self, field: &str, label: &str, value: &str, is_secret: bool) -> &mut Input {
        let words = if field.is_empty() { label } else { field };
        let words: Vec<&str> =
            words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let stem = match words.join("_") {
            stem if is_secret => stem.to_uppercase(),
            stem if field.is_empty() => stem.to_lowercase(),
            stem => stem,
        };
        let is_usable = is_usable_name(&stem) && !NAMES_IN_USE.contains(&stem.as_str());
        let stem = if is_usable { stem } else { format!("value_{stem}").trim_end_matches('_').to_owned() };
        let mut candidates =
            [stem.clone()].into_iter().chain((2..=self.0.len() + 2).map(|n| format!("{stem}_{n}")));
        let name = candidates.find(|name| self.0.iter().all(|input| input.name != *name)).unwrap_or_default();
        let param =
            Param { description: label.trim_end_matches([':', '*', ' ']).to_owned(), ..Param::default() };
        let (field, value, index) = (field.to_owned(), value.to_owned(), self.0.len());
        self.0.push(Input { name, field, target: Value::Null, value, is_secret, param, is_used: false });
        &mut self.0[index]
    }
}

/// The page that a routine runs in, its inputs and its code.
struct Draft {
    page: Url,
    inputs: Inputs,
    code: String,
    /// Whether a run must end in a write, where its code cannot see one.
    writes: bool,
    /// What every run repeats as it was recorded.
    fixed: Vec<String>,
}

/// A string as JavaScript and YAML both read it.
fn literal(text: &str) -> String {
    Value::from(text).to_string()
}

/// What came after signing in, unless signing in is all that was done.
fn task_events(recording: &Recording) -> &[DomEvent] {
    let events = recording.events.as_slice();
    let Some(password) = events.iter().position(|event| event.secret) else { return events };
    let is_sign_in =
        events.iter().filter(|event| event.document == events[password].document && event.secret).count()
            == 1;
    let sent = events[password..].iter().position(|event| matches!(event.kind, Deed::Click | Deed::Enter));
    let rest = sent.map_or(&[][..], |sent| &events[password + sent + 1..]);
    if is_sign_in && rest.iter().any(|event| event.kind == Deed::Type && !event.secret) {
        rest
    } else {
        events
    }
}

pub(crate) fn write(recording: &Recording, path: &Path, wishes: &Wishes) -> Result<Written> {
    let events = task_events(recording);
    if events.iter().any(|event| event.kind == Deed::Upload) {
        return Err(Error::usage("the task uploads a file, which a routine cannot read"));
    }
    let mut notes = Vec::new();
    if events.len() < recording.events.len() {
        notes.push(
            "Signing in is left out: run it with --connect, or with --needs and a routine that signs in."
                .to_owned(),
        );
    }
    let began = events.first().map_or(f64::MIN, |event| event.at);
    let ranked: Vec<&Exchange> = rank(recording).iter().map(|it| &recording.exchanges[it.index]).collect();
    let chosen = match wishes.request {
        Some(place) => Some(
            *ranked
                .get(place.wrapping_sub(1))
                .ok_or_else(|| Error::usage(format!("there is no request {place}")))?,
        ),
        None => ranked.iter().copied().find(|exchange| exchange.at >= began),
    };
    let as_request = match chosen {
        _ if wishes.dom_only => Err(Error::usage("--dom asks for it")),
        Some(exchange) => request::draft(recording, events, exchange, wishes.request.is_some()),
        None => Err(Error::usage("the task made no request")),
    };
    let draft = match (as_request, chosen) {
        (Ok(draft), Some(exchange)) => {
            notes.push(format!("It sends {} {}.", exchange.method, exchange.url.path()));
            let is_other = |it: &&&Exchange| {
                it.at >= began
                    && is_write(&it.method)
                    && it.is_first_party(recording)
                    && it.url != exchange.url
            };
            notes.extend(ranked.iter().filter(is_other).take(5).map(|other| {
                format!(
                    "It does not send {} {}. If the task needs that, use --dom.",
                    other.method,
                    other.url.path()
                )
            }));
            draft
        }
        (Err(reason), _) if events.is_empty() => {
            return Err(
                reason.hint("record the task with `diffproof routine record`, which also keeps the clicks")
            );
        }
        (as_request, _) => {
            notes.extend(
                as_request.err().map(|reason| format!("It clicks through the page, because {reason}.")),
            );
            notes.push("End it with a `tab.waitFor` for what shows that the task is done.".to_owned());
            dom::draft(recording, events)
        }
    };
    if !draft.fixed.is_empty() {
        let fixed = text::some_of(&draft.fixed, 8);
        notes.push(format!("Every run repeats {fixed} as recorded. Make a parameter of what should vary."));
    }
    let source = render(&draft, &wishes.description)?;
    Ok(Written { routine: Routine::parse(path, &source)?, source, notes })
}

fn render(Draft { page, inputs, code, writes, .. }: &Draft, description: &str) -> Result<String> {
    let (secrets, params): (Vec<&Input>, Vec<&Input>) = inputs.0.iter().partition(|input| input.is_secret);
    let mut page = page.clone();
    let query: Vec<_> = page.query_pairs().into_owned().collect();
    if query.iter().any(|(name, _)| is_token_name(name)) {
        page.query_pairs_mut().clear().extend_pairs(query.iter().filter(|(name, _)| !is_token_name(name)));
    }
    let mut header = format!(
        "description: {}\nsite: {}\nurl: {}\n",
        literal(description),
        literal(&page.origin().ascii_serialization()),
        literal(&page[Position::BeforePath..]),
    );
    header += if *writes { "writes: true\n" } else { "" };
    if !secrets.is_empty() {
        header +=
            &format!("secrets: {}\n", Value::from_iter(secrets.iter().map(|input| input.name.as_str())));
    }
    header += if params.is_empty() { "" } else { "params:\n" };
    for input in params {
        header += &format!("  {}: {}\n", input.name, inline(&serde_json::to_value(&input.param)?));
    }
    Ok(format!("/* ---\n{}--- */\n{code}", header.replace("*/", r"*\/")))
}

/// An object on one line, as a person would write it.
fn inline(object: &Value) -> String {
    let entry = |(key, value): (&String, &Value)| format!("{}: {value}", property(key));
    format!("{{ {} }}", Vec::from_iter(object.as_object().into_iter().flatten().map(entry)).join(", "))
}

fn property(key: &str) -> String {
    match key {
        "__proto__" => format!("[{}]", literal(key)),
        _ if key.starts_with(|c: char| c.is_ascii_alphabetic())
            && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') =>
        {
            key.to_owned()
        }
        _ => literal(key),
    }
}

/// A test of `subject`, a path, that holds for this one with any id or typed value in it.
fn path_test(subject: &str, url: &Url, inputs: &Inputs) -> String {
    let varies = |segment: &str| {
        let slug =
            |text: &str| text.to_lowercase().replace("%20", "").replace(|c: char| !c.is_alphanumeric(), "");
        segment.contains(|c: char| c.is_ascii_digit() || c == '{')
            || inputs.0.iter().any(|it| slug(&it.value) == slug(segment))
    };
    let pattern = |segment: &str| if varies(segment) { "[^/]*".to_owned() } else { regex::escape(segment) };
    if !url.path().split('/').any(varies) {
        return format!("{subject} === {}", literal(url.path()));
    }
    format!("/^{}$/.test({subject})", Vec::from_iter(url.path().split('/').map(pattern)).join(r"\/"))
}
