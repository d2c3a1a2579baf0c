//! Recording the head: each workflow once, and once more if it fails.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use super::stage::{Baton, Extras, Stage};
use super::watch::Watch;
use super::workflow::Recorder;
use super::{Entry, Event, Recording, schedule};
use crate::error::Result;
use crate::evidence::{Step, WorkflowResult};
use crate::plan::Workflow;

/// A result that is still to be compared with the base, and the origin of the app that it came from.
pub(super) struct Unsettled {
    pub(super) result: WorkflowResult,
    pub(super) origin: String,
}

struct Head<'a> {
    recording: &'a Recording<'a>,
    stage: Stage<'a>,
    watch: &'a Watch<'a>,
    /// With the app or the browser gone, the remaining workflows are left unrun.
    stopped: AtomicBool,
    unsettled: Mutex<Vec<Unsettled>>,
}

pub(super) fn record<'a>(
    recording: &'a Recording<'a>,
    recorder: Option<&'a Recorder>,
    watch: &'a Watch<'a>,
) -> Result<Vec<Unsettled>> {
    let stage = Stage::start(recording, recorder, recording.head, &recording.workflows)?;
    let head = Head { recording, stage, watch, stopped: AtomicBool::new(false), unsettled: Mutex::default() };
    schedule::each(&recording.workflows, recording.jobs, |workflow, needed| head.record(workflow, needed))?;
    Ok(head.unsettled.into_inner().unwrap_or_else(PoisonError::into_inner))
}

impl Head<'_> {
    /// `needed` is `Some(None)` where the workflow that this one needs did not reach its end.
    fn record(&self, workflow: &Workflow, needed: Option<Option<Baton>>) -> Result<Option<Baton>> {
        if self.stopped.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let mut result = workflow.not_run();
        let Some(needed) = needed.unwrap_or(Some(Baton::default())) else {
            return Ok(None);
        };
        (self.recording.journal)(Entry::Started(workflow))?;
        let dir = self.recording.out.join(&workflow.dir);
        let on_step = |step: &Step| (self.recording.progress)(Event::Step(&workflow.id, step));
        let is_compared = self.recording.compares_when_passing(workflow);
        let mut extras = Extras { views: is_compared, video: true };
        let mut baton;
        (result.attempt, baton) = self.stage.attempt(workflow, needed.clone(), &dir, extras, &on_step)?;

        if !result.attempt.passed()
            && !result.attempt.broke_off
            && workflow.repeatable
            && !self.watch.has_seen_edits()
        {
            (self.recording.journal)(Entry::Attempted(&result))?;
            (self.recording.progress)(Event::Retrying(&result));
            let aside = tempfile::tempdir_in(self.recording.out)?;
            let first_evidence = aside.path().join(WorkflowResult::FIRST_ATTEMPT_DIR);
            fs_err::rename(&dir, &first_evidence)?;
            let second;
            extras.views = self.recording.can_run_on_base(workflow);
            (second, baton) = self.stage.attempt(workflow, needed, &dir, extras, &on_step)?;
            result.first_attempt = Some(std::mem::replace(&mut result.attempt, second));
            fs_err::rename(first_evidence, dir.join(WorkflowResult::FIRST_ATTEMPT_DIR))?;
        }
        if self.watch.has_seen_edits() {
            self.stopped.store(true, Ordering::Relaxed);
            return Ok(None);
        }
        self.stopped.fetch_or(result.attempt.broke_off, Ordering::Relaxed);

        let awaits_base = !result.attempt.broke_off && (is_compared || !result.attempt.passed());
        // Where differences only inform, a pass stands even if the run is killed before the comparison.
        if !awaits_base || (result.attempt.passed() && self.recording.policy.differences_block.is_empty()) {
            self.recording.settle(&mut result)?;
        } else {
            (self.recording.journal)(Entry::Attempted(&result))?;
        }
        if awaits_base {
            let origin = self.stage.app(workflow).address.base.authority().to_owned();
            self.unsettled.lock().unwrap_or_else(PoisonError::into_inner).push(Unsettled { result, origin });
        }
        Ok(baton)
    }
}
