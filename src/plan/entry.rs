//! Where a workflow begins, and where it must arrive.

use regex::Regex;

use super::apps::PlannedApp;
use super::{Draft, priority};
use crate::config::{NEEDS_NOTHING, Page, route};
use crate::error::Result;

/// An entry with every parameter that the map gives filled in.
pub(super) struct Entry {
    pub(super) url: String,
    /// The parameters that neither the map nor a needed workflow gives.
    pub(super) missing: Vec<String>,
}

impl Draft<'_> {
    pub(super) fn entry(&self, typed: &str, needs: Option<&str>) -> Result<Entry> {
        let typed = format!("/{}", typed.trim().trim_start_matches("./").trim_start_matches('/'));
        // The `?` of an optional parameter does not begin a query.
        let is_pattern = typed.split('/').any(|segment| segment.starts_with(':') && segment.ends_with('?'));
        let path = if is_pattern { &typed } else { route::path_of(&typed) };
        if !is_pattern && route::required_params(path).is_empty() {
            return Ok(Entry { url: typed.clone(), missing: Vec::new() });
        }
        let filled = route::fill(path, |name| self.param(path, name));
        let mut missing = Vec::new();
        for name in route::required_params(&filled) {
            if !self.is_provided(name, needs)? {
                missing.push(name.to_owned());
            }
        }
        Ok(Entry { url: format!("{filled}{}", &typed[path.len()..]), missing })
    }

    /// The route's own value wins over one for a group of routes, and that over the default in `*`.
    fn param(&self, pattern: &str, name: &str) -> Option<String> {
        let params = &self.map.params;
        let groups = params
            .iter()
            .rev()
            .filter(|(key, _)| *key != "*" && route::selects(key, pattern))
            .map(|(_, values)| values);
        params
            .get(pattern)
            .into_iter()
            .chain(groups)
            .chain(params.get("*"))
            .find_map(|values| values.get(name))
            .cloned()
    }

    fn is_provided(&self, name: &str, needs: Option<&str>) -> Result<bool> {
        let Some(first) = needs.and_then(|id| self.map.workflow(id)) else { return Ok(false) };
        let call = Regex::new(&format!(r#"\bprovide\s*\(\s*['"`]{}['"`]"#, regex::escape(name)))
            .expect("an escaped name");
        for workflow in
            std::iter::successors(Some(first), |workflow| self.map.workflow(workflow.needs.as_deref()?))
        {
            if self.script_of(workflow)?.is_some_and(|script| call.is_match(&script.source)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl PlannedApp {
    /// The page that a router would show for an entry: the most literal of those that match.
    pub(crate) fn page_at(&self, entry: &str) -> Option<&str> {
        let path = route::path_of(entry);
        let path = self.base_path.as_deref().and_then(|base| route::below(base, path)).unwrap_or(path);
        let as_file = format!("{}.html", path.trim_end_matches('/'));
        let spellings = [path, path.strip_suffix("index.html").unwrap_or(path), &as_file];
        let literalness = |pattern: &&String| -> (Vec<u8>, bool) {
            let rank = |segment: &str| {
                if segment == "*" {
                    0
                } else if segment.contains(':') {
                    1
                } else {
                    2
                }
            };
            (pattern.split('/').map(rank).filter(|rank| *rank > 0).collect(), !pattern.ends_with('*'))
        };
        let best = |path: &&str| {
            self.routes.iter().filter(|pattern| route::matches(pattern, path)).max_by_key(literalness)
        };
        spellings.iter().find_map(best).map(String::as_str)
    }

    /// The pattern that an entry must still match once it has loaded. One so wide that a sign-in page could match
    /// it proves nothing, so the entry's own path stands in.
    pub(super) fn arrival(&self, entry: &str) -> String {
        let path = route::path_of(entry);
        let is_narrow = |pattern: &&str| {
            pattern.split('/').any(|segment| !segment.is_empty() && segment != "*" && !segment.contains(':'))
                && !self.routes.iter().any(|other| {
                    other != pattern && priority::is_about_signing_in(other) && route::matches(pattern, other)
                })
        };
        self.page_at(entry)
            .filter(|pattern| route::matches(pattern, path))
            .filter(is_narrow)
            .unwrap_or(path)
            .to_owned()
    }

    /// How to enter an app's error pages, which would otherwise be a false alarm or a needless question.
    fn conventions(&self, pattern: &str) -> Page {
        match pattern {
            "/*" if self.client_routed => Page { entry: Some("/no-such-page".to_owned()), ..Page::default() },
            "/404" | "/500" if self.has_error_routes => {
                Page { status: pattern[1..].parse().ok(), ..Page::default() }
            }
            _ => Page::default(),
        }
    }

    /// What `pages` says of a route. Later matches override earlier ones.
    pub(super) fn defaults(&self, pattern: &str) -> Page {
        // A key such as `/*` means the catch-all page where there is one, and otherwise all that is below it.
        let selects = |key: &String| {
            if self.routes.contains(key) { key == pattern } else { route::selects(key, pattern) }
        };
        let matching = self.config.pages.iter().filter(|(key, _)| selects(key)).map(|(_, page)| page.clone());
        let mut page = matching.fold(self.conventions(pattern), |earlier, later| Page {
            needs: later.needs.or(earlier.needs),
            checks: later.checks.or(earlier.checks),
            skip: later.skip.or(earlier.skip),
            entry: later.entry.or(earlier.entry),
            status: later.status.or(earlier.status),
            priority: later.priority.or(earlier.priority),
        });
        page.needs.take_if(|id| id == NEEDS_NOTHING);
        page.skip.take_if(|reason| reason.eq_ignore_ascii_case("false"));
        page
    }
}
