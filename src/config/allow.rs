//! Which requests an `allow` rule names.

use regex::{Regex, escape};

use super::Allow;

impl Allow {
    /// A regular expression for `METHOD URL`, which JavaScript reads the same way.
    pub(crate) fn request_pattern(&self) -> Option<String> {
        let rule = self.request.as_deref()?.trim();
        let (method, address) = rule
            .split_once(' ')
            .filter(|(method, _)| method.chars().all(|c| c.is_ascii_alphabetic()))
            .map_or(("[^ ]+".to_owned(), rule), |(method, rest)| (method.to_uppercase(), rest.trim()));
        let wild = |text: &str, any: &str| text.split('*').map(escape).collect::<Vec<_>>().join(any);
        let (place, query) =
            address.split_once('?').map_or((address, r"(\?.*)?".to_owned()), |(place, query)| {
                (place, format!(r"\?{}", wild(query, ".*")))
            });
        let start = if place.starts_with('/') { "[a-z]+://[^/]*" } else { "([^?]*/)?" };
        Some(format!("^{method} {start}{}/?{query}$", wild(place, "[^?]*")))
    }

    pub(crate) fn names_request(&self, method: &str, url: &str) -> bool {
        let pattern = self.request_pattern().and_then(|pattern| Regex::new(&pattern).ok());
        pattern.is_some_and(|pattern| pattern.is_match(&format!("{method} {url}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_names_whole_paths() {
        for (rule, path, holds) in [
            ("/", "/?a=1", true),
            ("/", "/api/orders", false),
            ("/api", "/api/orders", false),
            ("/orders", "/api/orders", false),
            ("/api/*", "/api/orders/7", true),
            ("/*/x", "/a?next=/x", false),
            ("http://a.test", "/", true),
            ("http://a.test/", "/api/orders", false),
            ("logo.png", "/img/logo.png", true),
            ("logo.png", "/old-logo.png", false),
            ("/a?v=*", "/a?v=2", true),
            ("/a?v=*", "/a", false),
            ("GET /", "/", true),
            ("HEAD /", "/", false),
        ] {
            let allow = Allow { console: None, request: Some(rule.to_owned()), reason: None };
            assert_eq!(
                allow.names_request("GET", &format!("http://a.test{path}")),
                holds,
                "{rule} on {path}"
            );
        }
    }
}
