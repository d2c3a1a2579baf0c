//! Who owns a path, by the base's CODEOWNERS.

use globset::{GlobBuilder, GlobMatcher};

use crate::error::Result;
use crate::git::Snapshot;

/// In the order in which GitHub looks.
const PLACES: [&str; 3] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

#[derive(Default)]
pub(super) struct CodeOwners(Vec<Rule>);

struct Rule {
    globs: Vec<GlobMatcher>,
    /// As `user` or `org/team`. An e-mail address stays as it is, and matches nobody.
    owners: Vec<String>,
}

impl CodeOwners {
    pub(super) fn read(tip: &Snapshot) -> Result<Self> {
        let Some(path) = PLACES.into_iter().find(|path| tip.get(path).is_some()) else {
            return Ok(Self::default());
        };
        Ok(Self::parse(&tip.text(path)?.unwrap_or_default()))
    }

    fn parse(source: &str) -> Self {
        Self(source.lines().filter_map(Rule::parse).collect())
    }

    /// The last matching rule decides. For a path that nobody owns, any owner in the file may speak.
    pub(super) fn of(&self, path: &str) -> Vec<&str> {
        let rule = self.0.iter().rev().find(|rule| rule.globs.iter().any(|glob| glob.is_match(path)));
        let rules = rule.filter(|rule| !rule.owners.is_empty()).map_or(&self.0[..], std::slice::from_ref);
        let owners = rules.iter().flat_map(|rule| &rule.owners).map(String::as_str);
        Vec::from_iter(owners.collect::<indexmap::IndexSet<_>>())
    }
}

impl Rule {
    fn parse(line: &str) -> Option<Self> {
        let line = line.replace("\\ ", "\0");
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        let pattern = words.next()?.replace('\0', " ");
        let owners = words.map(|owner| owner.trim_start_matches('@').to_owned()).collect();

        let is_anchored = pattern.trim_end_matches('/').contains('/');
        // Brackets and braces are plain characters here, as in `app/[id]/`.
        let literal = |c: char| if "[]{}".contains(c) { format!("\\{c}") } else { c.to_string() };
        let stem: String = pattern.trim_matches('/').chars().map(literal).collect();
        let stem = if is_anchored { stem } else { format!("**/{stem}") };
        let itself = (!pattern.ends_with('/')).then(|| stem.clone());
        // Unlike in .gitignore, `docs/*` leaves out what is in the folders of `docs`.
        let below = (!pattern.ends_with("/*")).then(|| format!("{}/**", stem.trim_end_matches('/')));
        let compile = |glob: String| {
            let built = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build();
            Some(built.ok()?.compile_matcher())
        };
        Some(Self { globs: itself.into_iter().chain(below).filter_map(compile).collect(), owners })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(pattern: &str, path: &str, matches: bool) {
        let owners = CodeOwners::parse(&format!("# Owners\n* @everyone\n{pattern} @ada @org/qa # why\n"));
        let expected: &[&str] = if matches { &["ada", "org/qa"] } else { &["everyone"] };
        assert_eq!(owners.of(path), expected, "{pattern} on {path}");
    }

    #[test]
    fn patterns_match_as_on_github() {
        check("*.js", "a/b.js", true);
        check("*.js", "a/b.ts", false);
        check("tests/", "web/tests/a/b.js", true);
        check("tests/", "tests", false);
        check("/tests/", "web/tests/b.js", false);
        check("/tests", "tests/a/b.js", true);
        check("docs/*", "docs/a.md", true);
        check("docs/*", "docs/deep/a.md", false);
        check("**/logs", "a/b/logs/c", true);
        check("app/[id]/", "app/[id]/page.tsx", true);
        check("app/[id]/", "app/i/page.tsx", false);
        check("my\\ tests/", "my tests/a.js", true);
        check("/Tests/", "tests/a.js", false);
    }

    #[test]
    fn any_owner_speaks_for_a_path_that_nobody_owns() {
        let owners = CodeOwners::parse("/a/ @ada\n/b/ @bo @ada\n/a/free\n");
        assert_eq!(owners.of("c"), ["ada", "bo"]);
        assert_eq!(owners.of("a/free"), ["ada", "bo"]);
        assert!(CodeOwners::default().of("c").is_empty());
    }
}
