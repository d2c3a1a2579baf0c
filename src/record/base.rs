//! Running workflows on the base: to tell this change's faults from older ones, and to see what it changed.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::differences::{self, BaseRun, Cache, Side};
use super::head::Unsettled;
use super::stage::{Baton, Extras, Stage};
use super::workflow::Recorder;
use super::writers::Writers;
use super::{Event, Recording, blame, schedule};
use crate::error::{Kind, Result};
use crate::evidence::WorkflowResult;
use crate::git::Snapshot;
use crate::plan::Workflow;

/// How many more runs the base gets, to show whether the count of an old error varies.
const RECOUNTS: usize = 2;

struct Base<'a> {
    recording: &'a Recording<'a>,
    recorder: Option<&'a Recorder>,
    revision: &'a Snapshot,
    writers: &'a Writers,
    cache: Cache<'a>,
    /// By workflow.
    runs: Mutex<HashMap<String, BaseRun>>,
}

/// A workflow to run on the base, and how it fared on the head.
type Wanted<'a> = (&'a Workflow, &'a Unsettled);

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
    writers: &'a Writers,
) -> Result<Vec<String>> {
    let wanted = unsettled.iter().filter_map(|head| {
        let workflow = recording.plan.workflow(&head.result.id)?;
        recording.can_run_on_base(workflow).then_some((workflow, head))
    });
    let wanted: Vec<Wanted> = wanted.collect();
    let mut notes = BTreeSet::new();
    let mut runs = HashMap::new();
    if let Some((revision, name)) = recording.base.filter(|_| !wanted.is_empty()) {
        let cache = Cache::new(recording, revision, writers);
        let base = Base { recording, recorder, revision, writers, cache, runs: Mutex::default() };
        match base.obtain(wanted, name) {
            Err(error) if error.kind == Kind::Interrupted => return Err(error),
            Err(error) => drop(notes.insert(format!("Nothing could be compared with {name}: {error}"))),
            Ok(()) => {}
        }
        runs = base.runs.into_inner().unwrap_or_else(PoisonError::into_inner);
    }
    for mut head in unsettled {
        let Unsettled { result, origin, .. } = &mut head;
        let dir = recording.out.join(&result.dir);
        match runs.remove(&result.id) {
            Some(run) if run.attempt.broke_off => {
                notes.insert(format!("`{}` broke off on the base, so it was not compared.", result.id));
            }
            Some(run) => {
                result.differences = differences::between(
                    &Side {
                        attempt: &run.attempt,
                        dir: &recording.base_dir(&result.dir),
                        origin: &run.origin,
                    },
                    &Side { attempt: &result.attempt, dir: &dir, origin },
                );
                blame::assign(&mut head, run);
            }
            None => {}
        }
        let workflow = recording.plan.workflow(&head.result.id);
        let differs = head.result.differences.as_ref().is_some_and(|found| !found.views.is_empty());
        if let Some(Workflow { id, .. }) =
            workflow.filter(|_| differs).and_then(|it| writers.rival(recording, it))
        {
            notes.insert(format!(
                "`{id}` writes data beside other workflows, whose views may differ for that reason alone. \
                 Give it `exclusive: true` to rule that out."
            ));
        }
        let bad_masks = differences::bad_masks(&dir).into_iter();
        notes.extend(
            bad_masks.map(|mask| format!("The mask `{mask}` is not a CSS selector, and hides nothing.")),
        );
        recording.settle(&mut head.result)?;
    }
    Ok(notes.into_iter().collect())
}

impl Base<'_> {
    /// From the cache where the head passed, and otherwise by running.
    fn obtain(&self, mut wanted: Vec<Wanted>, name: &str) -> Result<()> {
        wanted.retain(|(workflow, head)| {
            let dir = self.recording.base_dir(&workflow.dir);
            let kept = if head.result.attempt.passed() { self.cache.restore(workflow, &dir) } else { None };
            kept.map(|run| self.note(workflow, run)).is_none()
        });
        if wanted.is_empty() {
            return Ok(());
        }
        (self.recording.progress)(Event::Doing(format!("compare: running the same on {name}")));
        self.record(&wanted)?;
        self.keep(&wanted);
        Ok(())
    }

    /// The cache's key names the head's writers, so it does not describe runs that met another one's data.
    fn keep(&self, wanted: &[Wanted]) {
        let Self { recording, writers, .. } = *self;
        let dirs = wanted.iter().map(|(workflow, _)| (*workflow, recording.base_dir(&workflow.dir)));
        if dirs.clone().any(|(workflow, dir)| writers.misses(recording, workflow, &dir)) {
            return;
        }
        let runs = self.runs.lock().unwrap_or_else(PoisonError::into_inner);
        for (workflow, dir) in dirs.filter(|(workflow, _)| workflow.command.is_none()) {
            if let Some(run) = runs.get(&workflow.id).filter(|run| !run.attempt.broke_off)
                && let Err(error) = self.cache.keep(workflow, run, &dir)
            {
                (recording.progress)(Event::Warning(format!("the base's run could not be cached: {error}")));
            }
        }
    }

    fn note(&self, workflow: &Workflow, run: BaseRun) {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner).insert(workflow.id.clone(), run);
    }

    fn record(&self, wanted: &[Wanted]) -> Result<()> {
        let Self { recording, recorder, revision, .. } = *self;
        let round =
            self.writers.round(recording, |workflow| wanted.iter().any(|(it, _)| it.id == workflow.id));
        let stage = Stage::start(recording, recorder, revision, &round.workflows)?;
        schedule::each(&round.workflows, round.jobs, |workflow, needed: Option<Option<Baton>>| {
            let Some(needed) = needed.unwrap_or(Some(Baton::default())) else { return Ok(None) };
            let run_in = |dir: &Path, extras| stage.attempt(workflow, needed.clone(), dir, extras, &|_| {});
            let Some((_, head)) = wanted.iter().find(|(wanted, _)| wanted.id == workflow.id) else {
                return stage.prepare_with(workflow, needed);
            };
            let dir = recording.base_dir(&workflow.dir);
            let extras = Extras { views: true, video: !head.result.attempt.passed() };
            let (attempt, baton) = run_in(&dir, extras)?;
            let mut run = BaseRun { attempt, origin: stage.origin(workflow), recounts: Vec::new() };
            for _ in 0..RECOUNTS {
                if run.attempt.reached_its_end() && blame::hangs_on_a_count(head, &run) {
                    let (again, _) = run_in(tempfile::tempdir()?.path(), extras)?;
                    run.recounts.extend(again.reached_its_end().then_some(again.failures));
                }
            }
            self.note(workflow, run);
            Ok(baton)
        })
    }
}
