//! Paths and globs, as they are typed in the map.

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::values;

/// `./a\b/` as `a/b`, and the root as `.`.
fn normalise(typed: &str) -> String {
    let mut names: Vec<&str> = Vec::new();
    for name in typed.trim().split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")) {
        match names.last() {
            Some(last) if name == ".." && *last != ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    if names.is_empty() { ".".to_owned() } else { names.join("/") }
}

/// A path relative to `dir`, as a path from the repository's root.
pub(crate) fn join(dir: &str, path: &str) -> String {
    normalise(&format!("{dir}/{path}"))
}

/// A path from the repository's root, which may not leave it.
pub(super) fn inside<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    values::scalar(deserializer, |typed| match normalise(typed) {
        path if path.split('/').next() == Some("..") => Err(format!("`{typed}` is outside the repository")),
        path => Ok(path),
    })
}

pub(super) fn optional_inside<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<String>, D::Error> {
    inside(deserializer).map(Some)
}

/// Patterns from the repository's root. `*` stays within a folder, `**` crosses folders, and a folder's name
/// matches all that is in it.
#[derive(Clone, Debug, Default, Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub(crate) struct Globs {
    pub(crate) patterns: Vec<String>,
    #[serde(skip)]
    set: GlobSet,
}

impl Globs {
    pub(crate) fn matches(&self, path: &str) -> bool {
        self.set.is_match(path)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    fn new(typed: &[String]) -> Result<Self, globset::Error> {
        let patterns: Vec<String> = typed.iter().map(|pattern| normalise(pattern)).collect();
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            // In web apps brackets are far more often a folder's name, as in `app/[id]`, than a class of characters.
            let literal_brackets: String = pattern
                .chars()
                .map(|c| if matches!(c, '[' | ']') { format!("[{c}]") } else { c.to_string() })
                .collect();
            let inside = if pattern == "." { "**".to_owned() } else { format!("{literal_brackets}/**") };
            for glob in [literal_brackets, inside] {
                set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
            }
        }
        Ok(Self { patterns, set: set.build()? })
    }
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.patterns == other.patterns
    }
}

impl<'de> Deserialize<'de> for Globs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(&values::list::<_, String>(deserializer)?).map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::Globs;

    #[track_caller]
    fn check(pattern: &str, path: &str, expected: bool) {
        assert_eq!(Globs::new(&[pattern.to_owned()]).unwrap().matches(path), expected);
    }

    #[test]
    fn globs_match_as_people_mean_them() {
        check("./server/**", "server/a/b.py", true);
        check("server/", "server/a/b.py", true);
        check("server\\a", "server/a/b.py", true);
        check("server", "server2/b.py", false);
        check("*.py", "server/b.py", false);
        check("**/*.{py,rb}", "server/b.py", true);
        check("app/[id]/*", "app/[id]/page.tsx", true);
        check("app/[id]/*", "app/i/page.tsx", false);
    }
}
