//! Recording the head: each workflow once, and once more if it fails.
//!
//! A retry could pass on the data that the failed attempt left. So such retries wait until the rest has run, and then
//! meet apps that are set up and started anew.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::stage::{Baton, Extras, Stage};
use super::watch::Watch;
use super::workflow::Recorder;
use super::writers::{Round, Writers};
use super::{Entry, Event, Recording, schedule};
use crate::error::{Kind, Result};
use crate::evidence::{Attempt, Step, WorkflowResult};
use crate::plan::Workflow;

/// A result that is still to be compared with the base, and the origins of the app in its last and first attempts.
pub(super) struct Unsettled {
    pub(super) result: WorkflowResult,
    pub(super) origin: String,
    pub(super) first_origin: String,
}

struct Head<'a> {
    recording: &'a Recording<'a>,
    watch: &'a Watch<'a>,
    /// With the app or the browser gone, the remaining workflows are left unrun.
    stopped: AtomicBool,
    state: Mutex<State>,
}

/// Workflows are named by their ids.
#[derive(Default)]
struct State {
    attempted: HashSet<String>,
    writers: Writers,
    /// The failures to retry in the next round, and in this one.
    put_off: HashMap<String, Unsettled>,
    due: HashMap<String, Unsettled>,
    unsettled: Vec<Unsettled>,
}

pub(super) fn record<'a>(
    recording: &'a Recording<'a>,
    recorder: Option<&'a Recorder>,
    watch: &'a Watch<'a>,
) -> Result<(Vec<Unsettled>, Writers)> {
    let head = Head { recording, watch, stopped: AtomicBool::new(false), state: Mutex::default() };
    let start = |round: &Round| Stage::start(recording, recorder, recording.head, &round.workflows);
    let first = Round { workflows: recording.workflows.clone(), jobs: recording.jobs };
    head.play(start(&first)?, &first)?;
    while let Some(round) = head.next_round() {
        if !head.stopped.load(Ordering::Relaxed) {
            (recording.progress)(Event::Doing("retry: starting the app afresh".to_owned()));
            match start(&round) {
                Ok(stage) => head.play(stage, &round)?,
                Err(error) if error.kind == Kind::Interrupted => return Err(error),
                Err(error) => (recording.progress)(Event::Warning(format!("nothing was retried: {error}"))),
            }
        }
        // A failure that could not be retried stands.
        let left = std::mem::take(&mut head.state().due);
        for (id, failure) in left {
            recording.plan.workflow(&id).map(|workflow| head.conclude(workflow, failure)).transpose()?;
        }
    }
    let State { unsettled, writers, .. } = std::mem::take(&mut *head.state());
    Ok((unsettled, writers))
}

impl<'a> Head<'a> {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The apps end with it, which frees their ports for the next round.
    fn play(&self, stage: Stage, round: &Round) -> Result<()> {
        schedule::each(&round.workflows, round.jobs, |workflow, needed: Option<Option<Baton>>| {
            // `Some(None)` means that the workflow which this one needs did not reach its end.
            match needed.unwrap_or(Some(Baton::default())) {
                Some(needed) if !self.stopped.load(Ordering::Relaxed) => {
                    self.record(&stage, workflow, needed)
                }
                _ => Ok(None),
            }
        })
    }

    /// The retries that were put off, and the workflows that their failures kept from running.
    fn next_round(&self) -> Option<Round<'a>> {
        let mut state = self.state();
        state.due = std::mem::take(&mut state.put_off);
        let is_wanted = |workflow: &Workflow| {
            let mut chain = self.recording.plan.with_needs(workflow).map(|step| &step.id);
            chain.find(|id| state.attempted.contains(*id)).is_some_and(|id| state.due.contains_key(id))
        };
        (!state.due.is_empty()).then(|| state.writers.round(self.recording, is_wanted))
    }

    fn record(&self, stage: &Stage, workflow: &Workflow, needed: Baton) -> Result<Option<Baton>> {
        let due = self.state().due.remove(&workflow.id);
        if let Some(failure) = due {
            return self.retry(stage, workflow, needed, failure);
        }
        let is_first = self.state().attempted.insert(workflow.id.clone());
        if !is_first {
            return stage.prepare_with(workflow, needed);
        }
        (self.recording.journal)(Entry::Started(workflow))?;
        let views = self.recording.compares_when_passing(workflow);
        let (attempt, baton) = self.attempt(stage, workflow, needed.clone(), views)?;
        let may_retry =
            !attempt.passed() && !attempt.broke_off && workflow.repeatable && !self.watch.has_seen_edits();
        let (result, origin) = (WorkflowResult { attempt, ..workflow.not_run() }, stage.origin(workflow));
        let first = Unsettled { result, first_origin: origin.clone(), origin };
        if !may_retry {
            self.conclude(workflow, first)?;
            return Ok(baton);
        }
        (self.recording.journal)(Entry::Attempted(&first.result))?;
        // Merely opening a page leaves nothing, and a development server has compiled it by now.
        let acts = workflow.script.is_some() || workflow.command.is_some();
        let may_have_left_data = acts || self.state().writers.includes(workflow);
        if !may_have_left_data || !self.recording.can_start_afresh(workflow) {
            return self.retry(stage, workflow, needed, first);
        }
        self.state().put_off.insert(workflow.id.clone(), first);
        Ok(baton)
    }

    fn attempt(
        &self,
        stage: &Stage,
        workflow: &Workflow,
        needed: Baton,
        views: bool,
    ) -> Result<(Attempt, Option<Baton>)> {
        let dir = self.recording.out.join(&workflow.dir);
        let on_step = |step: &Step| (self.recording.progress)(Event::Step(&workflow.id, step));
        let ended = stage.attempt(workflow, needed, &dir, Extras { views, video: true }, &on_step)?;
        self.state().writers.note(self.recording, workflow, &dir);
        Ok(ended)
    }

    fn retry(
        &self,
        stage: &Stage,
        workflow: &Workflow,
        needed: Baton,
        Unsettled { mut result, first_origin, .. }: Unsettled,
    ) -> Result<Option<Baton>> {
        (self.recording.progress)(Event::Retrying(&result));
        let dir = self.recording.out.join(&workflow.dir);
        let aside = tempfile::tempdir_in(self.recording.out)?;
        let first_evidence = aside.path().join(WorkflowResult::FIRST_ATTEMPT_DIR);
        fs_err::rename(&dir, &first_evidence)?;
        let (second, baton) =
            self.attempt(stage, workflow, needed, self.recording.can_run_on_base(workflow))?;
        result.first_attempt = Some(std::mem::replace(&mut result.attempt, second));
        fs_err::rename(first_evidence, dir.join(WorkflowResult::FIRST_ATTEMPT_DIR))?;
        self.conclude(workflow, Unsettled { result, origin: stage.origin(workflow), first_origin })?;
        Ok(baton)
    }

    /// After a workflow's last attempt.
    fn conclude(&self, workflow: &Workflow, mut last: Unsettled) -> Result<()> {
        if self.watch.has_seen_edits() {
            self.stopped.store(true, Ordering::Relaxed);
            return Ok(());
        }
        let result = &mut last.result;
        self.stopped.fetch_or(result.attempt.broke_off, Ordering::Relaxed);

        let is_compared = self.recording.compares_when_passing(workflow);
        let awaits_base = !result.attempt.broke_off && (is_compared || !result.attempt.passed());
        // Where differences only inform, a pass stands even if the run is killed before the comparison.
        if !awaits_base || (result.attempt.passed() && self.recording.policy.differences_block.is_empty()) {
            self.recording.settle(result)?;
        } else {
            (self.recording.journal)(Entry::Attempted(result))?;
        }
        self.state().unsettled.extend(awaits_base.then_some(last));
        Ok(())
    }
}
