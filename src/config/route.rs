//! Route patterns: `:name` is a parameter, `:name?` an optional one, and a final `/*` any catch-all.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// The name under which `params` gives a catch-all its value.
pub(crate) const CATCH_ALL: &str = "*";

const IN_PATH: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'?').add(b'<').add(b'>').add(b'\\').add(b':');

#[derive(Clone, Copy, PartialEq)]
enum Piece<'a> {
    Text(&'a str),
    Param { name: &'a str, optional: bool },
}

fn pieces(pattern: &str) -> impl Iterator<Item = Piece<'_>> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = pattern;
    std::iter::from_fn(move || {
        let start = rest.match_indices(':').map(|(at, _)| at).find(|at| rest[at + 1..].starts_with(is_name));
        if start != Some(0) {
            let text;
            (text, rest) = rest.split_at(start.unwrap_or(rest.len()));
            return (!text.is_empty()).then_some(Piece::Text(text));
        }
        let (name, after) = rest[1..].split_at(rest[1..].find(|c| !is_name(c)).unwrap_or(rest.len() - 1));
        rest = after.strip_prefix('?').unwrap_or(after);
        Some(Piece::Param { name, optional: after.starts_with('?') })
    })
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// A URL's path without its query and fragment. The fragment of a hash router, as in `/#/cart`, stays.
pub(crate) fn path_of(entry: &str) -> &str {
    let end =
        entry.char_indices().find(|(at, c)| *c == '?' || (*c == '#' && !entry[at + 1..].starts_with('/')));
    end.map_or(entry, |(at, _)| &entry[..at])
}

/// The rest of a path that starts with the whole segments of `prefix`.
pub(crate) fn below<'a>(prefix: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']))
}

/// How many items one part of a pattern stands for.
#[derive(Clone, Copy)]
enum Times {
    Once,
    AtMostOnce,
    Any,
}

/// Whether the parts use up exactly the items. It tracks every place that can be reached, so it never backtracks.
fn spans<Part, Item>(
    parts: impl Iterator<Item = (Part, Times)>,
    items: &[Item],
    fits: impl Fn(&Part, &Item) -> bool,
) -> bool {
    let mut reached = vec![false; items.len() + 1];
    reached[0] = true;
    for (part, times) in parts {
        let mut before = reached[0];
        reached[0] &= !matches!(times, Times::Once);
        for (index, item) in items.iter().enumerate() {
            let from = if matches!(times, Times::Any) { reached[index] } else { before };
            before = reached[index + 1];
            reached[index + 1] = (from && fits(&part, item)) || (before && !matches!(times, Times::Once));
        }
        if !reached.contains(&true) {
            return false;
        }
    }
    reached[items.len()]
}

fn parts(pattern: &str) -> impl Iterator<Item = (&str, Times)> {
    let last = segments(pattern).count();
    segments(pattern).zip(1..).map(move |(segment, number)| match segment {
        "**" => (CATCH_ALL, Times::Any),
        CATCH_ALL if number == last => (CATCH_ALL, Times::Any),
        _ => (segment, Times::Once),
    })
}

/// Whether a URL's path is a page of this pattern. `*` also stands for one segment, or part of one.
pub(crate) fn matches(pattern: &str, path: &str) -> bool {
    let is_optional = |segment: &str| segment.starts_with(':') && segment.ends_with('?');
    let parts = parts(pattern)
        .map(|(segment, times)| (segment, if is_optional(segment) { Times::AtMostOnce } else { times }));
    spans(parts, &segments(path).collect::<Vec<_>>(), |part, segment| matches_segment(part, segment))
}

fn matches_segment(part: &str, segment: &str) -> bool {
    let segment = percent_decode_str(segment).decode_utf8_lossy();
    if !part.contains([':', '*']) {
        return percent_decode_str(part).decode_utf8_lossy() == segment;
    }
    let mut wanted = Vec::new();
    for piece in pieces(part) {
        match piece {
            Piece::Text(text) => wanted.extend(
                percent_decode_str(text)
                    .map(|byte| if byte == b'*' { (None, Times::Any) } else { (Some(byte), Times::Once) }),
            ),
            Piece::Param { optional: true, .. } => wanted.push((None, Times::Any)),
            Piece::Param { .. } => wanted.extend([(None, Times::Once), (None, Times::Any)]),
        }
    }
    spans(wanted.into_iter(), segment.as_bytes(), |wanted, byte| wanted.is_none_or(|wanted| wanted == *byte))
}

/// Whether a key of `pages`, or an item of `routes`, selects a route. The names of parameters do not matter.
pub(crate) fn selects(selector: &str, pattern: &str) -> bool {
    fn unnamed(segment: &str) -> impl Iterator<Item = Option<&str>> {
        pieces(segment).map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None })
    }
    spans(parts(selector), &segments(pattern).collect::<Vec<_>>(), |wanted, segment| {
        unnamed(wanted).eq(unnamed(segment)) || (wanted.contains('*') && matches_segment(wanted, segment))
    })
}

/// The parameters that must have a value before the page can be entered.
pub(crate) fn required_params(pattern: &str) -> Vec<&str> {
    let named = pieces(pattern).filter_map(|piece| {
        if let Piece::Param { name, optional: false } = piece { Some(name) } else { None }
    });
    named.chain(pattern.ends_with("/*").then_some(CATCH_ALL)).collect()
}

/// The pattern with each known value in place. Optional parameters without one are dropped; others stay.
pub(crate) fn fill(pattern: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let encoded = |name: &str| value_of(name).map(|value| utf8_percent_encode(&value, IN_PATH).to_string());
    let piece_text = |piece| match piece {
        Piece::Text(text) => text.to_owned(),
        Piece::Param { name, optional } => {
            encoded(name).unwrap_or_else(|| if optional { String::new() } else { format!(":{name}") })
        }
    };
    let mut filled: String = pieces(pattern).map(piece_text).collect();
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
