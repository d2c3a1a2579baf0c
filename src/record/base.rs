//! Running workflows on the base: to tell this change's faults from older ones, and to see what it changed.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::differences::{self, BaseRun, Cache, Side};
use super::head::Unsettled;
use super::stage::{Baton, Extras, Stage};
use super::workflow::Recorder;
use super::{Event, Recording, schedule};
use crate::error::{Kind, Result};
use crate::evidence::{Attempt, BaseOutcome, Failure, FailureKind, OnBase, WorkflowResult};
use crate::git::Snapshot;
use crate::plan::Workflow;

struct Base<'a> {
    recording: &'a Recording<'a>,
    recorder: Option<&'a Recorder>,
    revision: &'a Snapshot,
    cache: Cache<'a>,
    /// By workflow.
    runs: Mutex<HashMap<String, BaseRun>>,
}

/// A workflow to run on the base, and whether it failed on the head.
type Wanted<'a> = (&'a Workflow, bool);

impl Recording<'_> {
    pub(super) fn can_run_on_base(&self, workflow: &Workflow) -> bool {
        let is_started_here =
            |root: &str| self.plan.apps.iter().any(|app| app.config.root == root && app.config.url.is_none());
        self.base.is_some()
            && self.base_url.is_none()
            && self.plan.with_needs(workflow).all(|step| step.repeatable && is_started_here(&step.app))
    }

    /// A command shows diffproof no page. A policy cannot block on differences and not look for them.
    pub(super) fn compares_when_passing(&self, workflow: &Workflow) -> bool {
        (self.policy.compare_passing || !self.policy.differences_block.is_empty())
            && workflow.command.is_none()
            && self.can_run_on_base(workflow)
    }

    fn base_dir(&self, folder: &str) -> PathBuf {
        self.out.join(folder).join(WorkflowResult::BASE_DIR)
    }
}

/// Settles each result, and gives notes on what could not be compared.
pub(super) fn settle<'a>(
    recording: &'a Recording<'a>,
    recorder: Option<&'a Recorder>,
    unsettled: Vec<Unsettled>,
) -> Result<Vec<String>> {
    let wanted = |head: &Unsettled| {
        let workflow = recording.plan.workflow(&head.result.id)?;
        recording.can_run_on_base(workflow).then_some((workflow, !head.result.attempt.passed()))
    };
    let wanted: Vec<Wanted> = unsettled.iter().filter_map(wanted).collect();
    let mut notes = BTreeSet::new();
    let mut runs = HashMap::new();
    if let Some((revision, name)) = recording.base.filter(|_| !wanted.is_empty()) {
        let cache = Cache::new(recording, revision);
        let base = Base { recording, recorder, revision, cache, runs: Mutex::default() };
        match base.obtain(wanted, name) {
            Err(error) if error.kind == Kind::Interrupted => return Err(error),
            Err(error) => drop(notes.insert(format!("Nothing could be compared with {name}: {error}"))),
            Ok(()) => {}
        }
        runs = base.runs.into_inner().unwrap_or_else(PoisonError::into_inner);
    }
    for Unsettled { mut result, origin } in unsettled {
        let dir = recording.out.join(&result.dir);
        match runs.remove(&result.id) {
            Some(run) if run.attempt.broke_off => {
                notes.insert(format!("`{}` broke off on the base, so it was not compared.", result.id));
            }
            Some(BaseRun { attempt, origin: base_origin }) => {
                result.differences = differences::between(
                    &Side { attempt: &attempt, dir: &recording.base_dir(&result.dir), origin: &base_origin },
                    &Side { attempt: &result.attempt, dir: &dir, origin: &origin },
                );
                compare(&mut result, &origin, attempt, &base_origin);
            }
            None => {}
        }
        let bad_masks = differences::bad_masks(&dir).into_iter();
        notes.extend(
            bad_masks.map(|mask| format!("The mask `{mask}` is not a CSS selector, and hides nothing.")),
        );
        recording.settle(&mut result)?;
    }
    Ok(notes.into_iter().collect())
}

impl Base<'_> {
    /// From the cache where the head passed, and otherwise by running.
    fn obtain(&self, mut wanted: Vec<Wanted>, name: &str) -> Result<()> {
        wanted.retain(|(workflow, failed)| {
            let dir = self.recording.base_dir(&workflow.dir);
            let kept = if *failed { None } else { self.cache.restore(workflow, &dir) };
            kept.map(|run| self.note(workflow, run)).is_none()
        });
        if wanted.is_empty() {
            return Ok(());
        }
        (self.recording.progress)(Event::Doing(format!("compare: running the same on {name}")));
        self.record(&wanted)
    }

    fn note(&self, workflow: &Workflow, run: BaseRun) {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner).insert(workflow.id.clone(), run);
    }

    fn record(&self, wanted: &[Wanted]) -> Result<()> {
        let Self { recording, recorder, revision, .. } = *self;
        let is_needed = |workflow: &&Workflow| {
            let mut chains = wanted.iter().flat_map(|(wanted, _)| recording.plan.with_needs(wanted));
            chains.any(|step| step.id == workflow.id)
        };
        let workflows: Vec<&Workflow> = recording.workflows.iter().copied().filter(is_needed).collect();
        let stage = Stage::start(recording, recorder, revision, &workflows)?;
        let scratch = tempfile::tempdir()?;
        schedule::each(&workflows, recording.jobs, |workflow, needed: Option<Option<Baton>>| {
            let Some(needed) = needed.unwrap_or(Some(Baton::default())) else { return Ok(None) };
            let Some((_, failed)) = wanted.iter().find(|(wanted, _)| wanted.id == workflow.id) else {
                let (dir, bare) = (scratch.path().join(&workflow.dir), Extras { views: false, video: false });
                return Ok(stage.attempt(workflow, needed, &dir, bare, &|_| {})?.1);
            };
            let (dir, extras) = (recording.base_dir(&workflow.dir), Extras { views: true, video: *failed });
            let (attempt, baton) = stage.attempt(workflow, needed, &dir, extras, &|_| {})?;
            let run = BaseRun { attempt, origin: stage.app(workflow).address.base.authority().to_owned() };
            if !run.attempt.broke_off
                && workflow.command.is_none()
                && let Err(error) = self.cache.keep(workflow, &run, &dir)
            {
                (recording.progress)(Event::Warning(format!("the base's run could not be cached: {error}")));
            }
            self.note(workflow, run);
            Ok(baton)
        })
    }
}

/// A failure without what differs between two starts of one app.
fn signature(failure: &Failure, origin: &str) -> (FailureKind, String) {
    let port = origin.rsplit(':').next().unwrap_or(origin);
    (failure.kind, failure.message.replace(&format!("localhost:{port}"), "localhost"))
}

fn compare(result: &mut WorkflowResult, origin: &str, base: Attempt, base_origin: &str) {
    if result.attempt.passed() {
        let outcome = if base.passed() { BaseOutcome::Passes } else { BaseOutcome::FailsDifferently };
        result.on_base = Some(OnBase { outcome, attempt: base });
        return;
    }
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
