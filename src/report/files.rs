//! The three files at the top of every folder of evidence.

use std::io::Write;
use std::path::Path;

use super::{html, junit};
use crate::error::Result;
use crate::evidence::{REPORT_FILE, RESULTS_FILE, Results};
use crate::git::{Change, Snapshot};
use crate::locks::Locks;
use crate::plan::Plan;

/// What a report shows beside the results. A browser session has none of it.
#[derive(Default)]
pub(crate) struct Context<'a> {
    pub(crate) plan: Option<&'a Plan>,
    pub(crate) locks: Option<&'a Locks>,
    pub(crate) diff: Option<Diff<'a>>,
}

pub(crate) struct Diff<'a> {
    pub(crate) base: &'a Snapshot,
    pub(crate) head: &'a Snapshot,
    pub(crate) changes: &'a [Change],
}

/// `results.json` comes last and at once, so that it never vouches for files that are not there.
pub(crate) fn write(dir: &Path, results: &Results, context: &Context) -> Result<()> {
    fs_err::write(dir.join("junit.xml"), junit::render(results)?)?;
    fs_err::write(dir.join(REPORT_FILE), html::render(dir, results, context)?)?;
    if !results.coverage.is_empty() {
        fs_err::write(dir.join(crate::evidence::LCOV_FILE), super::coverage::lcov(results))?;
    }
    let unfinished = dir.join(format!("{RESULTS_FILE}.part"));
    writeln!(fs_err::File::create(&unfinished)?, "{}", serde_json::to_string_pretty(results)?)?;
    Ok(fs_err::rename(unfinished, dir.join(RESULTS_FILE))?)
}
