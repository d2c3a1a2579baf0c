//! Reading YAML strictly, with errors that show the line.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use crate::error::{Error, Result};
use crate::text;

const MAX_BYTES: usize = 1 << 20;
/// Aliases multiply, so a document's size is counted again once they are expanded.
const MAX_EXPANDED_BYTES: usize = 8 << 20;
const BYTES_PER_NODE: usize = 16;
/// The parser's time grows with the square of the nesting.
const MAX_NESTING: usize = 200;
const FORMAT_VERSION: u64 = 1;

/// Parses the file `name`. An empty one gives the default.
pub(crate) fn parse<T: DeserializeOwned + Default>(name: &str, source: &str) -> Result<T> {
    if source.len() > MAX_BYTES || nesting(source) > MAX_NESTING {
        return Err(Error::config(format!(
            "{name} is past the limits of 1 MiB and {MAX_NESTING} levels of nesting"
        )));
    }
    let located = |error| explain(name, source, &error);
    Audit { budget: &Cell::new(MAX_EXPANDED_BYTES) }
        .deserialize(serde_yaml::Deserializer::from_str(source))
        .map_err(located)?;
    refuse_newer(name, source)?;
    Ok(serde_yaml::from_str::<Option<T>>(source).map_err(located)?.unwrap_or_default())
}

fn nesting(source: &str) -> usize {
    let depths = source.bytes().scan(0usize, |depth, byte| {
        match byte {
            b'[' | b'{' => *depth += 1,
            b']' | b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// A newer file would otherwise be refused for its first new key, which hides the cause.
fn refuse_newer(name: &str, source: &str) -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u64,
    }
    match serde_yaml::from_str(source) {
        Ok(Versioned { version }) if version != FORMAT_VERSION => Err(Error::config(format!(
            "{name} is in format version {version}, and this diffproof reads version {FORMAT_VERSION}"
        ))
        .hint("install a newer diffproof, or write `version: 1`")),
        _ => Ok(()),
    }
}

fn explain(name: &str, source: &str, error: &serde_yaml::Error) -> Error {
    let message = error.to_string().replace("unknown field", "unknown key");
    let mut explained = match error.location() {
        Some(at) => {
            let message = message.replacen(&format!(" at line {} column {}", at.line(), at.column()), "", 1);
            on_line(name, source, at.line(), &message)
        }
        None => Error::config(format!("{name}: {message}")),
    };
    if let Some((_, listed)) = message.split_once("unknown key") {
        let mut quoted = listed.split('`').skip(1).step_by(2);
        if let Some(meant) = quoted.next().and_then(|typed| text::closest(typed, quoted)) {
            return explained.hint(format!("did you mean `{meant}`?"));
        }
    }
    let line = error.location().and_then(|at| source.lines().nth(at.line() - 1)).unwrap_or_default();
    if line.starts_with('\t') {
        explained = explained.hint("YAML is indented with spaces, never tabs");
    } else if [" *", "[*"].iter().any(|start| line.contains(start)) {
        explained = explained.hint("put quotes around a value that starts with `*`");
    }
    explained.hint(format!("correct {name}, then run the command again"))
}

/// An error about one line of a file, counted from 1.
pub(super) fn on_line(name: &str, source: &str, line: usize, message: &str) -> Error {
    let error = Error::config(format!("{name}, line {line}: {message}"));
    match source.lines().nth(line.saturating_sub(1)) {
        Some(shown) => error.note(format!("{line} | {}", text::shorten(shown, 160))),
        None => error,
    }
}

/// Walks a document without building it, to bound its size and to find repeated keys, which serde lets through.
#[derive(Clone, Copy)]
struct Audit<'a> {
    budget: &'a Cell<usize>,
}

impl Audit<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(bytes + BYTES_PER_NODE);
        self.budget.set(left.ok_or_else(|| E::custom("its aliases expand past the limit of 8 MiB"))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Audit<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident($($type:ty)?)),*) => {$(
        fn $method<E: de::Error>(self $(, _: $type)?) -> Result<(), E> {
            self.spend(0)
        }
    )*};
}

impl<'de> Visitor<'de> for Audit<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value without a tag (put quotes around one that starts with `!`)")
    }

    scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));
    scalars!(visit_f64(f64), visit_unit(), visit_none());

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.spend(value.len())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        self.spend(0)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let mut seen = HashSet::new();
        while let Some(length) = entries.next_key_seed(NewKey(&mut seen))? {
            self.spend(length)?;
            entries.next_value_seed(self)?;
        }
        self.spend(0)
    }
}

/// Fails while the key itself is being read, so that the error has the key's line.
struct NewKey<'a>(&'a mut HashSet<String>);

impl<'de> DeserializeSeed<'de> for NewKey<'_> {
    type Value = usize;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for NewKey<'_> {
    type Value = usize;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<usize, E> {
        if self.0.insert(key.to_owned()) {
            Ok(key.len())
        } else {
            Err(E::custom(format!("repeated key `{key}`")))
        }
    }
}
