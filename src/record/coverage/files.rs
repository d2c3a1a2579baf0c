//! Telling which of the repository's files a URL or a source map names.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use crate::config::{self, App};
use crate::git::Snapshot;

pub(in crate::record) struct Files<'a> {
    head: &'a Snapshot,
    by_name: HashMap<&'a str, Vec<&'a str>>,
}

pub(super) enum Match<'a> {
    /// With the lines, counted from 0, that a development server rewrote.
    Same(&'a str, Vec<u32>),
    /// The name fits, and there are no contents to compare.
    Named(&'a str),
    /// The name fits, and the contents are of another version, or of two files alike.
    Doubtful(&'a str),
}

impl<'a> Files<'a> {
    pub(in crate::record) fn of(head: &'a Snapshot) -> Self {
        let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
        for file in head.files() {
            by_name.entry(file.path.rsplit('/').next().unwrap_or_default()).or_default().push(&file.path);
        }
        Self { head, by_name }
    }

    pub(super) fn text(&self, path: &str) -> Option<String> {
        self.head.text(path).ok().flatten()
    }

    /// `name` is a URL or a path, with whatever prefix a bundler gave it.
    pub(super) fn find(&self, app: &App, name: &str, contents: Option<&str>) -> Option<Match<'a>> {
        let ranked = self.ranked(app, name);
        let named = ranked.first().filter(|(rank, _)| rank.is_whole).map(|(_, path)| *path);
        let is_tie = |first: &Rank, second: Option<&Rank>| second == Some(first);
        let Some(contents) = contents else {
            let is_tie = is_tie(&ranked.first()?.0, ranked.get(1).map(|(rank, _)| rank));
            return named.map(if is_tie { Match::Doubtful } else { Match::Named });
        };
        let mut agreeing = ranked
            .iter()
            .take(MAX_CANDIDATES)
            .filter_map(|(rank, path)| Some((rank, *path, rewritten_lines(&self.text(path)?, contents)?)));
        match agreeing.next() {
            Some((rank, path, _)) if !rank.is_exact && is_tie(rank, agreeing.next().map(|next| next.0)) => {
                Some(Match::Doubtful(path))
            }
            Some((_, path, rewritten)) => Some(Match::Same(path, rewritten)),
            None => named.map(Match::Doubtful),
        }
    }

    /// The HTML file that a static server would answer a URL with.
    pub(super) fn document(&self, app: &App, url: &str) -> Option<&'a str> {
        let url = url.split(['?', '#']).next().unwrap_or_default();
        let names = [url.to_owned(), format!("{url}.html"), format!("{url}/index.html")];
        names.iter().find_map(|name| match self.find(app, name, None)? {
            Match::Named(path) => Some(path),
            _ => None,
        })
    }

    /// The likeliest first.
    fn ranked(&self, app: &App, name: &str) -> Vec<(Rank, &'a str)> {
        let path =
            name.split_once("://").map_or(name, |(_, rest)| rest.split_once('/').unwrap_or_default().1);
        let path = percent_decode_str(path.split(['?', '#']).next().unwrap_or_default()).decode_utf8_lossy();
        let parts: Vec<&str> =
            path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
        let served = app.served_dir().unwrap_or_else(|| app.root.clone());
        let exact = config::join(&served, &parts.join("/"));
        let rank = |path: &str| {
            let shared = path.rsplit('/').zip(parts.iter().rev()).take_while(|(a, b)| a == *b).count();
            let within_app = path.strip_prefix(&app.root).and_then(|rest| rest.strip_prefix('/'));
            Rank {
                is_exact: path == exact,
                shared,
                is_whole: shared >= parts.len().min(within_app.unwrap_or(path).split('/').count()),
                is_in_app: within_app.is_some(),
            }
        };
        let candidates = parts.last().and_then(|name| self.by_name.get(name)).into_iter().flatten();
        let mut ranked: Vec<_> = candidates.map(|path| (rank(path), *path)).collect();
        ranked.sort_by(|a, b| b.0.cmp(&a.0));
        ranked
    }
}

/// Of the many files called `index.ts`, only the likeliest are read.
const MAX_CANDIDATES: usize = 6;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// It is the file at that path in the folder that is served.
    is_exact: bool,
    /// The number of names that both paths end with.
    shared: usize,
    /// One path is the end of the other.
    is_whole: bool,
    is_in_app: bool,
}

/// None unless `served` is `file`, line for line. Vite rewrites imports in place, and appends its map.
fn rewritten_lines(file: &str, served: &str) -> Option<Vec<u32>> {
    let mut served = served.trim_start_matches('\u{feff}').lines().map(str::trim_end);
    let (mut rewritten, mut is_in_import) = (Vec::new(), false);
    for (number, line) in (0..).zip(file.trim_end().lines().map(str::trim_end)) {
        let other = served.next()?;
        is_in_import = other != line
            && (other.contains("import") || line.starts_with("import") || (is_in_import && other.len() <= 1));
        if other != line {
            // A page that names no charset reads its scripts as Latin-1, which shifts the columns.
            let is_misread = other.chars().filter(char::is_ascii).eq(line.chars().filter(char::is_ascii));
            (is_in_import || is_misread).then(|| rewritten.push(number))?;
        }
    }
    served.all(|line| line.is_empty() || line.starts_with("//# source")).then_some(rewritten)
}
