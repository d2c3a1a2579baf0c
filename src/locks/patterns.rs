//! Lists of patterns in git's ignore syntax.

use gix::glob::Pattern;
use gix::glob::pattern::Case;
use gix::glob::wildmatch::Mode;

#[derive(Default)]
pub(super) struct Patterns(Vec<Pattern>);

impl Patterns {
    pub(super) fn parse<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let patterns = lines.into_iter().flat_map(|line| gix::ignore::parse(line.as_bytes(), false));
        Self(patterns.map(|(pattern, ..)| pattern).collect())
    }

    /// The pattern that locks a path, by git's rules: the last match wins, and nothing inside a locked
    /// folder can be freed. A path is locked if it would be in any letter case, since on some file systems
    /// those are one file.
    pub(super) fn locking(&self, path: &str) -> Option<&Pattern> {
        [Case::Sensitive, Case::Fold].into_iter().find_map(|case| {
            levels(path).find_map(|level| {
                self.0
                    .iter()
                    .rfind(|pattern| level.matches(pattern, case))
                    .filter(|pattern| !pattern.is_negative())
            })
        })
    }

    /// Whether a `!` pattern frees the path from a lock that is not in this list.
    pub(super) fn exempts(&self, path: &str) -> bool {
        levels(path).any(|level| {
            let mut matching =
                self.0.iter().filter(|pattern| level.matches(pattern, Case::Sensitive)).peekable();
            matching.peek().is_some() && matching.all(Pattern::is_negative)
        })
    }

    /// For a list with no `!`. Capitals in a pattern are exact, so that `*Test.java` leaves `Contest.java` alone.
    pub(super) fn any_match(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| {
            let case =
                if pattern.text.iter().any(u8::is_ascii_uppercase) { Case::Sensitive } else { Case::Fold };
            levels(path).any(|level| level.matches(pattern, case))
        })
    }
}

/// A path, or one of the folders above it.
struct Level<'a> {
    path: &'a str,
    is_folder: bool,
}

fn levels(path: &str) -> impl Iterator<Item = Level<'_>> {
    let folders = path.match_indices('/').map(|(end, _)| Level { path: &path[..end], is_folder: true });
    folders.chain([Level { path, is_folder: false }])
}

impl Level<'_> {
    fn matches(&self, pattern: &Pattern, case: Case) -> bool {
        let name_start = self.path.rfind('/').map(|slash| slash + 1);
        let mode = Mode::NO_MATCH_SLASH_LITERAL;
        pattern.matches_repo_relative_path(self.path.into(), name_start, Some(self.is_folder), case, mode)
    }
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folder that holds a path; the empty string for the root.
pub(super) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A file's name up to its first dot.
pub(super) fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

/// The name by which a file is imported: its own, or its folder's for `index.js` and its like.
pub(super) fn module_name(path: &str) -> &str {
    match stem(path) {
        "index" | "mod" | "__init__" => file_name(folder(path)),
        own => own,
    }
}
