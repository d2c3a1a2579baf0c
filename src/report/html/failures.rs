//! What went wrong in a workflow: each failure with its step, its screenshot and its line of source.

use serde::Serialize;

use super::Context;
use super::code::MAX_LINE_CHARS;
use super::media::{Media, MediaId, Need};
use super::recordings::folder_of;
use crate::evidence::{Attempt, Failure, Results, SourceLine, Status, Step, WorkflowResult};
use crate::report::plan::reasons;
use crate::report::wording::comparison_with_base;
use crate::text::{self, shorten};

const MAX_FAILURES: usize = 20;
const LINES_AROUND: usize = 3;

#[derive(Serialize)]
pub(super) struct Card<'a> {
    number: usize,
    result: &'a WorkflowResult,
    blame: String,
    because: Vec<String>,
    places: Vec<Place<'a>>,
    unlisted: usize,
}

/// The failures of one step.
#[derive(Serialize)]
struct Place<'a> {
    index: Option<usize>,
    step: Option<&'a Step>,
    steps: usize,
    picture: Option<MediaId>,
    on_base: Option<MediaId>,
    faults: Vec<Fault<'a>>,
}

#[derive(Serialize)]
struct Fault<'a> {
    failure: &'a Failure,
    times: usize,
    excerpt: Option<Excerpt>,
}

#[derive(Serialize)]
struct Excerpt {
    path: String,
    lines: Vec<(usize, String)>,
}

/// A flaky workflow gets a card too, for the attempt that failed.
pub(super) fn card<'a>(
    number: usize,
    result: &'a WorkflowResult,
    results: &Results,
    context: &Context,
    media: &mut Media,
) -> Option<Card<'a>> {
    let (attempt, subfolder, blame) = match (result.status, &result.first_attempt) {
        (Status::Failed, _) => (&result.attempt, "", comparison_with_base(result, &results.base)),
        (Status::Flaky, Some(first)) if !first.passed() => {
            (first, WorkflowResult::FIRST_ATTEMPT_DIR, "failed, then passed on the same tree".to_owned())
        }
        _ => return None,
    };
    let mut faults = distinct(attempt);
    let unlisted = faults.len().saturating_sub(MAX_FAILURES);
    faults.truncate(MAX_FAILURES);

    let mut places: Vec<Place> = Vec::new();
    for mut fault in faults {
        fault.excerpt = fault.failure.source.as_ref().and_then(|at| excerpt(at, result, context));
        let index = fault.failure.step.filter(|index| *index < attempt.steps.len());
        if let Some(place) = places.iter_mut().find(|place| place.index == index) {
            place.faults.push(fault);
            continue;
        }
        let shown = index.or(attempt.steps.len().checked_sub(1));
        let mut picture = |attempt: &Attempt, subfolder, name: &str| {
            let step = attempt.steps.get(shown?).filter(|step| step.name == name)?;
            media.want(&folder_of(result, subfolder), step.screenshot.as_ref()?, Need::Failure)
        };
        let name = shown.map_or("", |index| &attempt.steps[index].name);
        places.push(Place {
            index,
            step: index.map(|index| &attempt.steps[index]),
            steps: attempt.steps.len(),
            picture: picture(attempt, subfolder, name),
            on_base: result
                .on_base
                .as_ref()
                .and_then(|base| picture(&base.attempt, WorkflowResult::BASE_DIR, name)),
            faults: vec![fault],
        });
    }
    let because = context.plan.and_then(|plan| Some(reasons(plan, plan.workflow(&result.id)?)));
    Some(Card { number, result, blame, because: because.unwrap_or_default(), places, unlisted })
}

fn distinct(attempt: &Attempt) -> Vec<Fault<'_>> {
    let mut faults = indexmap::IndexMap::new();
    for failure in &attempt.failures {
        let first = Fault { failure, times: 0, excerpt: None };
        faults.entry((failure.kind, &failure.message)).or_insert(first).times += 1;
    }
    faults.into_values().collect()
}

fn excerpt(at: &SourceLine, result: &WorkflowResult, context: &Context) -> Option<Excerpt> {
    let (path, source) = source_of(at, result, context)?;
    let lines = (1..).zip(source.lines()).filter(|(number, _)| at.line.abs_diff(*number) <= LINES_AROUND);
    let lines: Vec<_> = lines.map(|(number, line)| (number, shorten(line, MAX_LINE_CHARS).into())).collect();
    lines.iter().any(|(number, _)| *number == at.line).then_some(Excerpt { path, lines })
}

/// The flow script, the file that an error was traced to, or a page that diffproof served as it is.
fn source_of(at: &SourceLine, result: &WorkflowResult, context: &Context) -> Option<(String, String)> {
    let plan = context.plan?;
    let workflow = plan.workflow(&result.id)?;
    if let Some(script) = workflow.script.as_ref().filter(|script| script.path == at.path) {
        return Some((script.path.clone(), script.source.clone()));
    }
    let app = plan.apps.iter().find(|app| app.config.root == workflow.app)?;
    let index = if at.path.ends_with('/') { "index.html" } else { "" };
    let path = match at.path.strip_prefix('/') {
        Some(served) => format!("{}/{served}{index}", app.config.served_dir()?),
        None => at.path.clone(),
    };
    let path = path.trim_start_matches("./").trim_start_matches('/');
    let source = context.diff.as_ref()?.head.text(path).ok()??;
    Some((path.to_owned(), text::with_lf(&source)))
}
