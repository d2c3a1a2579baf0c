//! Route patterns: `:name` is a parameter, `:name?` an optional one, and a final `/*` any catch-all.

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use regex::Regex;

/// The name under which `params` gives a catch-all its value.
pub(crate) const CATCH_ALL: &str = "*";

static PARAMETER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r":(\w+)(\?)?").expect("a valid pattern"));

const IN_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'?').add(b'<').add(b'>').add(b'\\');

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// A URL's path without its query and fragment. The fragment of a hash router, as in `/#/cart`, stays.
pub(crate) fn path_of(entry: &str) -> &str {
    let end =
        entry.char_indices().find(|(at, c)| *c == '?' || (*c == '#' && !entry[at + 1..].starts_with('/')));
    end.map_or(entry, |(at, _)| &entry[..at])
}

/// Whether a URL's path is a page of this pattern. `*` also stands for one segment, or part of one.
pub(crate) fn matches(pattern: &str, path: &str) -> bool {
    let parts: Vec<&str> = segments(pattern).collect();
    let mut expression = String::from("^");
    for (index, part) in parts.iter().enumerate() {
        if *part == "**" || (*part == CATCH_ALL && index + 1 == parts.len()) {
            expression.push_str("(/.*)?");
        } else if is_optional(part) {
            expression.push_str("(/[^/]+)?");
        } else {
            let literal = |text: &str| {
                regex::escape(&percent_decode_str(text).decode_utf8_lossy()).replace(r"\*", "[^/]*")
            };
            expression.push('/');
            expression.push_str(&PARAMETER.split(part).map(literal).collect::<Vec<_>>().join("[^/]+"));
        }
    }
    let path: String =
        segments(&percent_decode_str(path).decode_utf8_lossy()).flat_map(|part| ["/", part]).collect();
    Regex::new(&format!("{expression}$")).is_ok_and(|expression| expression.is_match(&path))
}

fn is_optional(segment: &str) -> bool {
    segment.starts_with(':') && segment.ends_with('?')
}

/// Whether a key of `pages`, or an item of `routes`, selects a route. The names of parameters do not matter.
pub(crate) fn selects(selector: &str, pattern: &str) -> bool {
    fn select(selector: &[&str], pattern: &[&str]) -> bool {
        match (selector, pattern) {
            (["**" | "*"], _) | ([], []) => true,
            (["**", rest @ ..], _) => (0..=pattern.len()).any(|skipped| select(rest, &pattern[skipped..])),
            ([wanted, selector @ ..], [segment, pattern @ ..]) => {
                let unnamed = |segment| PARAMETER.replace_all(segment, ":");
                let is_same = *wanted == "*"
                    || unnamed(wanted) == unnamed(segment)
                    || (wanted.contains('*') && matches(wanted, segment));
                is_same && select(selector, pattern)
            }
            _ => false,
        }
    }
    let mut selector: Vec<&str> = segments(selector).collect();
    selector.dedup_by(|a, b| *a == "**" && *b == "**");
    select(&selector, &segments(pattern).collect::<Vec<_>>())
}

/// The parameters that must have a value before the page can be entered.
pub(crate) fn required_params(pattern: &str) -> Vec<&str> {
    let named = PARAMETER.captures_iter(pattern).filter(|found| found.get(2).is_none());
    let mut names: Vec<&str> = named.filter_map(|found| Some(found.get(1)?.as_str())).collect();
    names.extend(pattern.ends_with("/*").then_some(CATCH_ALL));
    names
}

/// The pattern with each known value in place. Optional parameters without one are dropped; others stay.
pub(crate) fn fill(pattern: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let encoded = |name: &str| {
        value_of(name).map(|value| utf8_percent_encode(&value, IN_PATH).to_string().replace(':', "%3A"))
    };
    let mut filled = PARAMETER
        .replace_all(pattern, |found: &regex::Captures| match encoded(&found[1]) {
            Some(value) => value,
            None if found.get(2).is_some() => String::new(),
            None => found[0].to_owned(),
        })
        .into_owned();
    if let (Some(prefix), Some(rest)) = (filled.strip_suffix("/*"), encoded(CATCH_ALL)) {
        filled = format!("{prefix}/{rest}");
    }
    format!("/{}", segments(&filled).collect::<Vec<_>>().join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_match_their_patterns() {
        for (pattern, path) in [
            ("/", "/"),
            ("/cart", "/cart/"),
            ("/profile/@:user", "/profile/%40ada"),
            ("/:lang?/about", "/about"),
            ("/orders/*", "/orders/1/items"),
            ("/café", "/caf%C3%A9"),
        ] {
            assert!(matches(pattern, path), "{pattern} {path}");
        }
        for (pattern, path) in
            [("/", "/login"), ("/a.html", "/aXhtml"), ("/p/:id", "/p"), ("/orders/*", "/orders2")]
        {
            assert!(!matches(pattern, path), "{pattern} {path}");
        }
    }

    #[test]
    fn selectors_select_patterns() {
        assert!(selects("/app/**", "/app"));
        assert!(selects("/app/**", "/app/users/:id"));
        assert!(selects("/p/:slug", "/p/:id"));
        assert!(selects("/**/edit", "/p/:id/edit"));
        assert!(!selects("/p/:id", "/p/new"));
        assert!(!selects("/app/**", "/apple"));
    }

    #[test]
    fn values_stay_within_their_segment() {
        let value = |name: &str| (name == "id").then(|| "a b?c:d".to_owned());
        assert_eq!(fill("/:lang?/p/:id/:tab", value), "/p/a%20b%3Fc%3Ad/:tab");
        assert_eq!(required_params("/:lang?/p/:id/*"), ["id", "*"]);
    }
}
