//! Running failed workflows on the base, to tell this change's faults from older ones.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::head::Unsettled;
use super::stage::{Baton, Stage};
use super::workflow::Recorder;
use super::{Event, Recording, schedule};
use crate::error::{Kind, Result};
use crate::evidence::{Attempt, BaseOutcome, Failure, FailureKind, OnBase, WorkflowResult};
use crate::git::Snapshot;
use crate::plan::Workflow;

/// By workflow: its attempt, and the origin of the base's app.
type Attempts = HashMap<String, (Attempt, String)>;

/// Settles each failure, and gives notes on what could not be compared.
pub(super) fn settle<'a>(
    recording: &'a Recording<'a>,
    recorder: Option<&'a Recorder>,
    unsettled: Vec<Unsettled>,
) -> Result<Vec<String>> {
    let is_compared = |workflow: &Workflow| {
        unsettled.iter().any(|failed| failed.result.id == workflow.id) && can_run_on_base(recording, workflow)
    };
    let compared: Vec<&Workflow> =
        recording.workflows.iter().copied().filter(|workflow| is_compared(workflow)).collect();
    let mut notes = Vec::new();
    let mut on_base = Attempts::new();
    if let Some((base, name)) = recording.base.filter(|_| !compared.is_empty()) {
        (recording.progress)(Event::Doing(format!("compare: running the same on {name}")));
        match record(recording, recorder, base, &compared) {
            Ok(attempts) => on_base = attempts,
            Err(error) if error.kind == Kind::Interrupted => return Err(error),
            Err(error) => notes.push(format!("Nothing could be compared with {name}: {error}")),
        }
    }
    for Unsettled { mut result, origin } in unsettled {
        if let Some((base, base_origin)) = on_base.remove(&result.id).filter(|(base, _)| !base.broke_off) {
            compare(&mut result, &origin, base, &base_origin);
        }
        recording.settle(&mut result)?;
    }
    Ok(notes)
}

fn can_run_on_base(recording: &Recording, workflow: &Workflow) -> bool {
    let is_started_here = |root: &str| {
        recording.plan.apps.iter().any(|app| app.config.root == root && app.config.url.is_none())
    };
    recording.base_url.is_none()
        && recording.plan.with_needs(workflow).all(|step| step.repeatable && is_started_here(&step.app))
}

fn record<'a>(
    recording: &'a Recording<'a>,
    recorder: Option<&'a Recorder>,
    base: &Snapshot,
    compared: &[&Workflow],
) -> Result<Attempts> {
    let is_needed = |workflow: &&Workflow| {
        compared
            .iter()
            .flat_map(|wanted| recording.plan.with_needs(wanted))
            .any(|step| step.id == workflow.id)
    };
    let workflows: Vec<&Workflow> = recording.workflows.iter().copied().filter(is_needed).collect();
    let stage = Stage::start(recording, recorder, base, &workflows)?;
    let scratch = tempfile::tempdir()?;
    let attempts = Mutex::new(Attempts::new());
    schedule::each(&workflows, recording.jobs, |workflow, needed: Option<Option<Baton>>| {
        let Some(needed) = needed.unwrap_or(Some(Baton::default())) else { return Ok(None) };
        let is_compared = compared.iter().any(|wanted| wanted.id == workflow.id);
        let dir = if is_compared { recording.out } else { scratch.path() }
            .join(&workflow.dir)
            .join(WorkflowResult::BASE_DIR);
        let (attempt, baton) = stage.attempt(workflow, needed, &dir, &|_| {})?;
        let origin = stage.app(workflow).address.base.authority().to_owned();
        attempts
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(workflow.id.clone(), (attempt, origin));
        Ok(baton)
    })?;
    Ok(attempts.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// A failure without what differs between two starts of one app.
fn signature(failure: &Failure, origin: &str) -> (FailureKind, String) {
    let port = origin.rsplit(':').next().unwrap_or(origin);
    (failure.kind, failure.message.replace(&format!("localhost:{port}"), "localhost"))
}

fn compare(result: &mut WorkflowResult, origin: &str, base: Attempt, base_origin: &str) {
    let old: Vec<_> = base.failures.iter().map(|failure| signature(failure, base_origin)).collect();
    let on_head: Vec<_> = result.attempt.failures.iter().map(|failure| signature(failure, origin)).collect();
    for attempt in std::iter::once(&mut result.attempt).chain(&mut result.first_attempt) {
        excuse_old_errors(attempt, origin, &old);
    }
    let remaining = || result.attempt.failures.iter().map(|failure| signature(failure, origin));
    let outcome = if base.assertions > 0
        && old.iter().all(|failure| failure.0.can_be_old() && on_head.contains(failure))
    {
        BaseOutcome::Passes
    } else if remaining().all(|failure| old.contains(&failure)) {
        BaseOutcome::FailsAlike
    } else {
        BaseOutcome::FailsDifferently
    };
    result.on_base = Some(OnBase { outcome, attempt: base });
}

/// An error is old only if the base has it at least as often.
fn excuse_old_errors(attempt: &mut Attempt, origin: &str, old: &[(FailureKind, String)]) {
    let here: Vec<_> = attempt.failures.iter().map(|failure| signature(failure, origin)).collect();
    let is_old = |failure: &Failure| {
        let wanted = signature(failure, origin);
        let times = |all: &[(FailureKind, String)]| all.iter().filter(|other| **other == wanted).count();
        failure.kind.can_be_old() && times(&here) <= times(old)
    };
    let excused: Vec<Failure> = attempt.failures.extract_if(.., |failure| is_old(failure)).collect();
    attempt.old_errors.extend(excused);
    if attempt.failures.is_empty() && !attempt.passed() {
        attempt.failures.push(Failure::new(FailureKind::NoAssertions, "the workflow asserted nothing"));
    }
}
