//! `report.html`: one file that opens offline, and can be read with scripts turned off.

mod code;
mod failures;
mod media;
mod recordings;
pub(super) mod templates;
#[cfg(test)]
mod tests;

use std::path::Path;

use minijinja::value::Serde;
use serde::Serialize;

use super::Context;
use crate::error::Result;
use crate::evidence::{Results, Status};
use crate::locks::Locks;
use crate::plan::Plan;
use media::Media;
pub(super) use media::is_evidence_file;

#[derive(Serialize)]
struct Page<'a> {
    results: &'a Results,
    plan: Option<&'a Plan>,
    locks: Option<&'a Locks>,
    failures: Vec<failures::Card<'a>>,
    code: code::Changes<'a>,
    recordings: Vec<recordings::Recording<'a>>,
}

pub(super) fn render(dir: &Path, results: &Results, context: &Context) -> Result<String> {
    let mut media = Media::new(dir);
    let mut workflows: Vec<_> = results.workflows.iter().enumerate().collect();
    workflows.sort_by_key(|(_, result)| match result.status {
        Status::Failed => 0,
        Status::Flaky => 1,
        Status::NotRun => 2,
        Status::Passed => 3,
    });
    let page = Page {
        results,
        plan: context.plan,
        locks: context.locks,
        failures: workflows
            .iter()
            .filter_map(|&(number, result)| failures::card(number, result, results, context, &mut media))
            .collect(),
        code: code::changes(results, context)?,
        recordings: workflows
            .iter()
            .map(|&(number, result)| recordings::recording(number, result, results, context, &mut media))
            .collect(),
    };
    let mut environment = templates::environment();
    media.embed_in(&mut environment);
    templates::render(&environment, "report.html", Serde(page))
}
