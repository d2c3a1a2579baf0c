//! Rules by which one address is answered from another, as `rewrites` in `next.config` has them.

use super::{Site, pattern, proxies};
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
        .chain(proxies::read(site))
        .collect()
}

impl Rewrite {
    fn of(rule: At<'_>) -> Option<Self> {
        Self::new(rule.field("source")?.text()?, &Self::url(rule.field("destination")?)?)
    }

    pub(super) fn url(destination: At<'_>) -> Option<String> {
        let destination = destination.resolve();
        match destination.value {
            // What is computed at the start is a host.
            Value::Join(pieces) if destination.text().is_none() => {
                let rest = pieces.iter().skip(1).map(|piece| destination.with(piece).text());
                Some(format!("http://localhost{}", rest.collect::<Option<String>>()?))
            }
            _ => destination.text(),
        }
    }

    /// None if it leads to somebody else's server.
    pub(super) fn new(source: String, url: &str) -> Option<Self> {
        let path = match url.split_once("://") {
            Some((_, rest)) => {
                let (host, path) = rest.split_at(rest.find('/')?);
                // A name with no dot is `localhost`, or a container beside this one.
                (!host.contains('.') || host.starts_with("127.") || host.starts_with("0.")).then_some(path)?
            }
            None => url,
        };
        Some(Self {
            source,
            destination: path.split('?').next()?.to_owned(),
            may_leave: !url.starts_with('/'),
        })
    }

    /// Whether a parameter of the source spans several segments.
    fn repeats(&self, name: &str) -> bool {
        let is_rest = |segment: &str| segment.ends_with(['*', '+']) || segment.contains("(.");
        self.source.split('/').any(|segment| parameter(segment) == Some(name) && is_rest(segment))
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
                Some(name) if wanted.ends_with(['*', '+']) || self.repeats(name) => {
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
