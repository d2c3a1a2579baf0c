//! Rules by which one address is answered from another, as `rewrites` in `next.config` has them.

use super::{Site, pattern};
use crate::impact::evaluate::At;
use crate::impact::source::Value;

pub(crate) struct Rewrite {
    source: String,
    /// Its path alone.
    destination: String,
    /// It names a host, which may be another app of the repository.
    pub may_leave: bool,
}

/// A request follows a redirect too, so any record with a `source` and a `destination` counts.
pub(super) fn read(site: &Site<'_>) -> Vec<Rewrite> {
    let tables = ["rewrites", "redirects"].into_iter().flat_map(|key| site.options("next.config", key));
    let mut files: Vec<_> =
        tables.map(At::resolve).flat_map(|table| [Some(table.file), table.module()]).flatten().collect();
    files.sort_unstable();
    files.dedup();
    let is_rule = |value: &Value| matches!(value, Value::Record { fields, .. } if fields.iter().any(|(key, _)| key == "destination"));
    files
        .into_iter()
        .flat_map(|file| At::search(site.project, file, is_rule))
        .filter_map(Rewrite::of)
        .collect()
}

impl Rewrite {
    fn of(rule: At<'_>) -> Option<Self> {
        let destination = rule.field("destination")?.resolve();
        let url = match destination.value {
            // What is computed at the start is a host.
            Value::Join(pieces) if destination.text().is_none() => {
                let rest = pieces.iter().skip(1).map(|piece| destination.with(piece).text());
                format!("http://localhost{}", rest.collect::<Option<String>>()?)
            }
            _ => destination.text()?,
        };
        let path = match url.split_once("://") {
            Some((_, rest)) if rest.starts_with("localhost") || rest.starts_with("127.") => {
                &rest[rest.find('/')?..]
            }
            Some(_) => return None,
            None => &url,
        };
        Some(Self {
            source: rule.field("source")?.text()?,
            destination: path.split('?').next()?.to_owned(),
            may_leave: !url.starts_with('/'),
        })
    }

    /// The pattern of the addresses that this rule sends to `handler`, if there are any.
    pub(crate) fn source_of(&self, handler: &str) -> Option<String> {
        let mut served = handler.split('/').filter(|segment| !segment.is_empty()).peekable();
        let mut bound: Vec<(&str, String)> = Vec::new();
        for wanted in self.destination.split('/').filter(|segment| !segment.is_empty()) {
            if served.peek() == Some(&"*") {
                break;
            }
            match parameter(wanted) {
                Some(name) if wanted.ends_with(['*', '+']) => {
                    bound.push((name, served.by_ref().collect::<Vec<_>>().join("/")));
                }
                Some(name) => bound.push((name, served.next()?.to_owned())),
                None => drop(served.next().filter(|&given| given == wanted || given.contains(':'))?),
            }
        }
        served.all(|rest| rest == "*" || rest.ends_with('?')).then_some(())?;
        let filled = self.source.split('/').map(|segment| {
            let value = bound.iter().find(|(name, _)| Some(*name) == parameter(segment));
            value.map_or(segment, |(_, value)| value)
        });
        Some(pattern::nested("", &filled.collect::<Vec<_>>().join("/")))
    }
}

/// `path` of `:path*` or `:path(.*)`.
fn parameter(segment: &str) -> Option<&str> {
    segment.strip_prefix(':')?.split(['*', '+', '?', '(']).next()
}
