//! The workflows that leave data on the server, which those after them then meet.

use std::collections::HashSet;
use std::path::Path;

use super::Recording;
use crate::evidence::traffic;
use crate::plan::Workflow;

/// By id. Only those that can run again count.
#[derive(Default)]
pub(super) struct Writers(HashSet<String>);

/// What to run on one start of the apps.
pub(super) struct Round<'a> {
    pub(super) workflows: Vec<&'a Workflow>,
    pub(super) jobs: usize,
}

impl Recording<'_> {
    /// Whether starting its app anew may reset something, and the workflow can then be reached again.
    pub(super) fn can_start_afresh(&self, workflow: &Workflow) -> bool {
        let mut apps = self.plan.apps.iter().map(|app| &app.config).filter(|app| app.root == workflow.app);
        self.base_url.is_none()
            && apps.any(|app| app.setup.is_some() || (app.url.is_none() && app.static_dir.is_none()))
            && self.plan.with_needs(workflow).all(|step| step.repeatable)
    }
}

impl Writers {
    /// `dir` holds the evidence of an attempt.
    pub(super) fn note(&mut self, recording: &Recording, workflow: &Workflow, dir: &Path) {
        if wrote(recording, workflow, dir) {
            self.0.insert(workflow.id.clone());
        }
    }

    /// Whether the attempt in `dir` wrote data, although the workflow wrote none on the head.
    pub(super) fn misses(&self, recording: &Recording, workflow: &Workflow, dir: &Path) -> bool {
        !self.includes(workflow) && wrote(recording, workflow, dir)
    }

    pub(super) fn includes(&self, workflow: &Workflow) -> bool {
        self.0.contains(&workflow.id)
    }

    /// A writer that may run beside `workflow`, which then meets its data or not by chance.
    /// One that others need is taken for a sign-in, which leaves nothing to see.
    pub(super) fn rival<'a>(&self, recording: &Recording<'a>, workflow: &Workflow) -> Option<&'a Workflow> {
        let is_needed = |id: &String| recording.workflows.iter().any(|it| it.needs.as_ref() == Some(id));
        let waits = |other: &Workflow| recording.plan.with_needs(other).any(|step| step.id == workflow.id);
        let others = recording.workflows.iter().copied().filter(|other| other.app == workflow.app);
        let mut beside = others.filter(|other| !other.exclusive && !waits(other));
        let rival = beside.find(|other| self.includes(other) && !is_needed(&other.id));
        rival.filter(|_| recording.jobs > 1 && !workflow.exclusive)
    }

    /// The wanted workflows, after all that gave them their sign-in and their data the first time.
    pub(super) fn round<'a>(
        &self,
        recording: &Recording<'a>,
        is_wanted: impl Fn(&Workflow) -> bool,
    ) -> Round<'a> {
        let (mut ids, mut apps) = (HashSet::new(), HashSet::new());
        let mut jobs = recording.jobs;
        for workflow in recording.workflows.iter().rev() {
            if is_wanted(workflow) {
                apps.insert(&workflow.app);
            } else if self.includes(workflow) && apps.contains(&workflow.app) {
                // With the others left out, it would run beside the workflow that is to meet its data.
                jobs = 1;
            } else {
                continue;
            }
            ids.extend(recording.plan.with_needs(workflow).map(|step| step.id.as_str()));
        }
        let workflows = recording.workflows.iter().copied().filter(|it| ids.contains(it.id.as_str()));
        Round { workflows: workflows.collect(), jobs }
    }
}

fn wrote(recording: &Recording, workflow: &Workflow, dir: &Path) -> bool {
    recording.can_start_afresh(workflow) && traffic::exchanges(dir).iter().any(traffic::Exchange::writes)
}
