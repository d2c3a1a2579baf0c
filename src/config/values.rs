//! Scalars of the map, read in each spelling that people use.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize};

/// P0 is the most urgent, and sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("enum" = ["P0", "P1", "P2", "p0", "p1", "p2"]))]
pub(crate) enum Priority {
    #[serde(alias = "p0")]
    P0,
    #[serde(alias = "p1")]
    P1,
    #[serde(alias = "p2")]
    P2,
}

impl Display for Priority {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// Converts a scalar while the parser is still at it, so that an error has the scalar's line.
pub(super) fn scalar<'de, D: Deserializer<'de>, T, E: Display>(
    deserializer: D,
    convert: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, D::Error> {
    struct Scalar<F>(F);
    impl<T, E: Display, F: FnOnce(&str) -> Result<T, E>> Visitor<'_> for Scalar<F> {
        type Value = T;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a single value")
        }

        fn visit_str<Failure: de::Error>(self, value: &str) -> Result<T, Failure> {
            (self.0)(value.trim()).map_err(Failure::custom)
        }
    }
    deserializer.deserialize_str(Scalar(convert))
}

/// Seconds, or a span such as `90s` or `2m`.
pub(super) fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    const DAY: Duration = Duration::from_secs(86_400);
    scalar(deserializer, |typed| {
        let span = if typed.parse::<f64>().is_ok() { format!("{typed}s") } else { typed.to_lowercase() };
        let parsed = span.parse::<jiff::SignedDuration>().ok().and_then(|span| Duration::try_from(span).ok());
        parsed.filter(|span| !span.is_zero() && *span <= DAY).map(Some).ok_or_else(|| {
            format!("`{typed}` is not a time of up to a day: write seconds, or a span such as `90s` or `2m`")
        })
    })
}

pub(super) fn optional_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<Vec<T>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent, bound = "T: Deserialize<'de>")]
    struct Listed<T>(#[serde(deserialize_with = "list")] Vec<T>);
    Ok(Option::<Listed<T>>::deserialize(deserializer)?.map(|listed| listed.0))
}

/// A list, or its only item without the brackets.
pub(super) fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    struct List<T>(PhantomData<T>);
    impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
        type Value = Vec<T>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a list")
        }

        fn visit_unit<E: de::Error>(self) -> Result<Vec<T>, E> {
            Ok(Vec::new())
        }

        fn visit_str<E: de::Error>(self, item: &str) -> Result<Vec<T>, E> {
            Ok(vec![T::deserialize(de::value::StrDeserializer::new(item))?])
        }

        fn visit_map<A: de::MapAccess<'de>>(self, item: A) -> Result<Vec<T>, A::Error> {
            Ok(vec![T::deserialize(de::value::MapAccessDeserializer::new(item))?])
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
            Vec::deserialize(de::value::SeqAccessDeserializer::new(items))
        }
    }
    deserializer.deserialize_any(List(PhantomData))
}
