//! The changed lines that ran: on the terminal, and as LCOV.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::section;
use super::style::{BOLD, DIM, WAIT, paint};
use super::wording::{lines_ran, spans};
use crate::evidence::{FileCoverage, MAP_PATCH_FILE, Results};
use crate::text::{printable, shell_word};

const MAX_FILES: usize = 12;

pub(super) fn render(results: &Results) -> String {
    let (ran, not_run, unobserved) = FileCoverage::totals(&results.coverage);
    let mut shown = String::new();
    if ran + not_run + unobserved > 0 {
        let title = lines_ran(ran, not_run, unobserved);
        let rest = the_rest(results, unobserved > 0);
        shown = if rest.is_empty() { format!("\n{}\n", paint(BOLD, title)) } else { section(&title, rest) };
    }
    let patch = results.out.as_ref().map(|out| out.join(MAP_PATCH_FILE)).filter(|patch| patch.is_file());
    let command =
        patch.map(|patch| format!("git apply {}", printable(&shell_word(&patch.to_string_lossy()))));
    shown + &section("The workflows used more than the map says. To add it:", command)
}

fn the_rest(results: &Results, explain: bool) -> Vec<String> {
    let files = &results.coverage;
    let not_run = files.iter().map(|file| (WAIT, "not run", file, file.not_run.clone()));
    let in_part = files.iter().map(|file| (WAIT, "in part", file, file.ran_in_part()));
    let unobserved = files.iter().map(|file| (DIM, "unobserved", file, file.unobserved.clone()));
    let mut rows: Vec<String> = not_run
        .chain(in_part)
        .chain(unobserved)
        .filter(|(.., lines)| !lines.is_empty())
        .map(|(style, word, file, lines)| {
            format!("{}  {}:{}", paint(style, format!("{word:<10}")), printable(&file.path), spans(&lines))
        })
        .collect();
    let more = rows.len().saturating_sub(MAX_FILES);
    rows.truncate(MAX_FILES);
    rows.extend((more > 0).then(|| format!("and {more} more, in the report")));
    let blind_spots: BTreeSet<_> =
        results.workflows.iter().filter(|_| explain).flat_map(|result| &result.attempt.blind_spots).collect();
    rows.extend(blind_spots.iter().map(|spot| paint(DIM, format!("note: {}", spot.explanation()))));
    rows
}

/// LCOV has no word for a line that could not be observed, so such lines are left out.
pub(super) fn lcov(results: &Results) -> String {
    let record = |file: &FileCoverage| {
        let hits = file.ran.iter().map(|line| (line, 1)).chain(file.not_run.iter().map(|line| (line, 0)));
        let hits: BTreeMap<&usize, u8> = hits.collect();
        let lines: String = hits.iter().map(|(line, hit)| format!("DA:{line},{hit}\n")).collect();
        format!("TN:\nSF:{}\n{lines}LF:{}\nLH:{}\nend_of_record\n", file.path, hits.len(), file.ran.len())
    };
    let is_listed =
        |file: &&FileCoverage| file.ran.len() + file.not_run.len() > 0 && !file.path.contains(['\n', '\r']);
    results.coverage.iter().filter(is_listed).map(record).collect()
}
