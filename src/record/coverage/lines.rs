//! Ruling on each changed line, from what one workflow was seen to run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::changed::ChangedFile;
use super::counts::{Fate, Seen};
use super::layout::SpotId;
use super::syntax;
use crate::evidence::{BlindSpot, Branch, FileCoverage};

/// Files that no framework sends to the browser, or runs while it renders a page ahead of time.
static HANDLER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|/)(app/(.*/)?route|\+server)\.\w+$|(^|/)(pages|server)/api/").expect("a valid pattern")
});
/// Service workers and shared workers belong to no page.
static PAGELESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\bself\.(addEventListener|on\w+|__\w+)|\bonconnect\b").expect("a valid pattern")
});

/// By function, then by branch: the column of its first changed token, and the fates of all.
type Line = BTreeMap<Option<usize>, BTreeMap<usize, (u32, Vec<Fate>)>>;

pub(super) struct Sight {
    pub(super) page: Seen,
    pub(super) server: Seen,
    /// Why the page, or the server, may have run any file unobserved.
    pub(super) page_blindness: Option<BlindSpot>,
    pub(super) server_blindness: Option<BlindSpot>,
    pub(super) is_prerendered: bool,
}

impl Sight {
    /// `is_app_code` says whether the plan takes a file to be part of an app, and not a tool's.
    pub(super) fn rule(
        &self,
        changed: &[ChangedFile],
        is_app_code: impl Fn(&str) -> bool,
    ) -> (Vec<FileCoverage>, Vec<BlindSpot>) {
        let mut blind_spots = BTreeSet::new();
        let mut files = Vec::new();
        for (index, file) in changed.iter().enumerate() {
            let mut lines: BTreeMap<u32, Line> = BTreeMap::new();
            let if_unseen = self.fate_if_unseen(file, is_app_code(&file.path));
            for (number, spot) in file.spots.iter().enumerate() {
                let fate = self.fate((index, number), &file.path, if_unseen).unwrap_or_else(|blind_spot| {
                    blind_spots.insert(blind_spot);
                    Fate::Unknown
                });
                let branches = lines.entry(spot.line).or_default().entry(spot.token.function).or_default();
                branches.entry(spot.token.branch).or_insert((spot.column, Vec::new())).1.push(fate);
            }
            let mut coverage = FileCoverage { path: file.path.clone(), ..FileCoverage::default() };
            let fates = lines.iter().map(|(line, functions)| (*line, fate_of_line(functions)));
            for (line, fate) in fates.chain(file.other_lines.iter().map(|line| (*line, Fate::Unknown))) {
                let list = match fate {
                    Fate::Ran => &mut coverage.ran,
                    Fate::NotRun => &mut coverage.not_run,
                    Fate::Unknown | Fate::Unseen => &mut coverage.unobserved,
                };
                list.push(line as usize + 1);
            }
            coverage.unobserved.sort_unstable();
            coverage.untaken = lines.iter().flat_map(|(line, functions)| untaken(*line, functions)).collect();
            coverage.untaken.sort_unstable();
            files.push(coverage);
        }
        (files, Vec::from_iter(blind_spots))
    }

    fn fate(&self, spot: SpotId, path: &str, if_unseen: Result<Fate, BlindSpot>) -> Result<Fate, BlindSpot> {
        let (in_page, on_server) = (self.page.fate(spot), self.server.fate(spot));
        let lost =
            |side: &Seen, fate| (side.is_incomplete && fate == Fate::NotRun).then_some(BlindSpot::LostCounts);
        match in_page.max(on_server) {
            Fate::Unseen => if_unseen,
            Fate::NotRun => {
                let may_be_shared = in_page == Fate::Unseen && !self.server.verbatim.contains(path);
                let elsewhere = self.outside_the_server(path).filter(|_| may_be_shared);
                lost(&self.page, in_page)
                    .or(lost(&self.server, on_server))
                    .or(elsewhere)
                    .map_or(Ok(Fate::NotRun), Err)
            }
            fate => Ok(fate),
        }
    }

    /// A file that nothing loaded did not run, provided that all which was loaded could be told apart.
    fn fate_if_unseen(&self, file: &ChangedFile, is_app_code: bool) -> Result<Fate, BlindSpot> {
        let path = file.path.as_str();
        if self.page.holds(path) || self.server.holds(path) {
            return Ok(Fate::Unseen);
        }
        if self.page.doubtful.contains(path) || self.server.doubtful.contains(path) {
            return Err(BlindSpot::StaleBuild);
        }
        let is_component = syntax::is_script(path) || path.ends_with(".vue") || path.ends_with(".svelte");
        let may_be_filled_in =
            !is_component && (self.page.has_unknown_inline || !self.page.mapped.is_empty());
        if !is_app_code || path.contains(".config.") || may_be_filled_in || PAGELESS.is_match(&file.text) {
            return Ok(Fate::Unknown);
        }
        self.outside_the_server(path).or(self.server_blindness).map_or(Ok(Fate::NotRun), Err)
    }

    fn outside_the_server(&self, path: &str) -> Option<BlindSpot> {
        let ahead_of_time = self.is_prerendered.then_some(BlindSpot::Prerendered);
        self.page_blindness.or(ahead_of_time).filter(|_| !HANDLER.is_match(path))
    }
}

/// A line ran if, in each function that has a changed token on it, the changed tokens of some branch all ran.
/// So a handler that is written inside its element must be called, and not only rendered.
fn fate_of_line(functions: &Line) -> Fate {
    let of_function = |branches: &BTreeMap<_, (_, Vec<Fate>)>| {
        branches.values().filter_map(|(_, tokens)| seen(tokens).min()).max().unwrap_or(Fate::Unknown)
    };
    functions.values().map(of_function).min().unwrap_or_default()
}

/// Empty where none of the line ran, which `not_run` says already.
fn untaken(line: u32, functions: &Line) -> Vec<Branch> {
    let best =
        functions.values().flat_map(BTreeMap::values).map(|(column, tokens)| (column, seen(tokens).max()));
    let is_begun = best.clone().any(|(_, fate)| fate > Some(Fate::NotRun));
    let skipped = best.filter(|(_, fate)| is_begun && *fate == Some(Fate::NotRun));
    skipped.map(|(column, _)| Branch { line: line as usize + 1, column: *column as usize + 1 }).collect()
}

fn seen(tokens: &[Fate]) -> impl Iterator<Item = Fate> {
    tokens.iter().copied().filter(|fate| *fate != Fate::Unseen)
}
