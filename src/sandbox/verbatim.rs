//! A script as it was written, for a replay that its calls alone cannot make.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Verbatim {
    /// With locators in place of refs.
    pub(crate) source: String,
    /// What the global `page` was, if the script read it.
    pub(crate) default_page: Option<u32>,
    /// What `browser.getPage` gave.
    pub(crate) named_pages: BTreeMap<String, u32>,
}

/// A ref as the first argument of a method.
static REF_CALL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\.(\w+)\(\s*['"`]aria-ref=(\w+)['"`]\s*(\)|,\s*)"#).expect("a valid pattern")
});

/// `uses` has each ref's locator at each of its uses. None if some ref has no one locator that can take its place.
pub(super) fn without_refs(source: &str, uses: &HashMap<String, Vec<String>>) -> Option<String> {
    let mut seen = HashMap::<String, usize>::new();
    let mut rewrite = |call: &Captures| {
        let (method, name, end) = (&call[1], &call[2], &call[3]);
        let locators = uses.get(name)?;
        let earlier = *seen.entry(name.to_owned()).and_modify(|count| *count += 1).or_default();
        // An element's words may change between uses, and its locator with them.
        let is_steady = locators.iter().all(|it| *it == locators[0]);
        let mentions = REF_CALL.captures_iter(source).filter(|it| &it[2] == name).count();
        let locator = if is_steady {
            &locators[0]
        } else {
            locators.get(earlier).filter(|_| mentions == locators.len())?
        };
        match (method, end) {
            ("locator", ")") => Some(format!(".{locator}")),
            ("locator" | "frameLocator" | "waitForSelector" | "dragAndDrop", _) => None,
            (_, ")") => Some(format!(".{locator}.{method}()")),
            _ => Some(format!(".{locator}.{method}(")),
        }
    };
    let source =
        REF_CALL.replace_all(source, |call: &Captures| rewrite(call).unwrap_or_else(|| call[0].to_owned()));
    (!source.contains("aria-ref=")).then(|| source.into_owned())
}
