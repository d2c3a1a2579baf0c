//! The templates of the report and the viewer, which escape all that they are given.

use base64::Engine;
use include_dir::{Dir, include_dir};
use minijinja::{Environment, Value};
use sha2::{Digest, Sha256};

use crate::error::{Error, Kind, Result};
use crate::report::wording::{lines_ran, seconds};
use crate::text;

static TEMPLATES: [Dir; 2] = [
    include_dir!("$CARGO_MANIFEST_DIR/src/report/html/templates"),
    include_dir!("$CARGO_MANIFEST_DIR/src/report/viewer/templates"),
];

const THEME: &str = include_str!("assets/theme.css");
const REPORT_STYLE: &str = include_str!("assets/report.css");
const SCRIPT: &str = concat!(
    include_str!("assets/controls.js"),
    include_str!("assets/player.js"),
    include_str!("assets/colours.js")
);

pub(in crate::report) fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_loader(|name| {
        Ok(TEMPLATES.iter().find_map(|dir| dir.get_file(name)).and_then(|file| file.contents_utf8()))
    });
    environment.set_undefined_behavior(minijinja::UndefinedBehavior::Chainable);
    // Control characters are spelled out: in a diff, they could make a line read as another.
    environment.set_formatter(|out, state, value| match value.as_str().filter(|_| !value.is_safe()) {
        Some(text) => Ok(out.write_str(&html_escape::encode_quoted_attribute(&text::printable(text)))?),
        None => minijinja::escape_formatter(out, state, value),
    });
    let script = text::with_lf(SCRIPT);
    let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(&script));
    for (name, source) in [("theme", THEME), ("report_style", REPORT_STYLE), ("script", &script)] {
        environment.add_global(name, Value::from_safe_string(source.to_owned()));
    }
    environment.add_global("script_hash", hash);
    environment.add_global("version", env!("CARGO_PKG_VERSION"));
    environment.add_filter("counted", |number: usize, noun: &str| text::count(number, noun));
    environment.add_filter("shorten", |text: &str, limit: usize| text::shorten(text, limit).into_owned());
    environment.add_function("lines_ran", lines_ran);
    environment.add_filter("duration", duration);
    environment.add_filter("size", size);
    environment.add_filter("moment", moment);
    environment.add_filter("prose", prose);
    environment
}

pub(in crate::report) fn render(
    environment: &Environment,
    name: &str,
    context: impl Into<Value>,
) -> Result<String> {
    let rendered = environment.get_template(name).and_then(|template| template.render(context));
    rendered.map_err(|error| Error::caused_by(Kind::Io, &error))
}

fn duration(milliseconds: u64) -> String {
    match milliseconds {
        ..1000 => format!("{milliseconds} ms"),
        1000..120_000 => seconds(milliseconds),
        _ => format!("{} min {} s", milliseconds / 60_000, milliseconds / 1000 % 60),
    }
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

fn moment(time: &str) -> String {
    let parsed = time.parse::<jiff::Timestamp>();
    parsed.map_or_else(|_| time.to_owned(), |time| time.strftime("%-d %b %Y, %H:%M UTC").to_string())
}

/// A sentence of diffproof's own, in which backticks enclose code.
fn prose(sentence: &str) -> Value {
    let escaped = html_escape::encode_quoted_attribute(&text::printable(sentence)).into_owned();
    if escaped.matches('`').count() % 2 == 1 {
        return Value::from_safe_string(escaped);
    }
    let parts = escaped.split('`').enumerate();
    let marked =
        parts.map(|(at, part)| if at % 2 == 1 { format!("<code>{part}</code>") } else { part.into() });
    Value::from_safe_string(marked.collect())
}
