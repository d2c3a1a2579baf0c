//! What the runs of one plan on one tree add up to.

use std::path::{Path, PathBuf};

use crate::evidence::{self, Attempt, RESULTS_FILE, Status, WorkflowResult};
use crate::ledger::{Outcome, Run};
use crate::plan::{Plan, Workflow};

/// Oldest first.
pub(super) struct History(pub(super) Vec<Run>);

/// A workflow's result as it stands.
pub(super) struct Standing {
    pub(super) result: WorkflowResult,
    /// The folder of the run that has its evidence, if that is whole.
    pub(super) evidence: Option<PathBuf>,
}

impl History {
    /// `is_current` says whether a run that is not sealed yet is the caller's own, or one that it takes over.
    pub(super) fn standing(
        &self,
        plan: &Plan,
        workflow: &Workflow,
        is_current: impl Fn(&Run) -> bool,
    ) -> Standing {
        let not_run = |note: Option<String>| Standing {
            result: WorkflowResult { note, ..workflow.not_run() },
            evidence: None,
        };
        let attempted: Vec<_> = self
            .outcomes(workflow)
            .filter(|(run, _)| !run.void)
            .filter_map(|(run, outcome)| Some((run, outcome.settled, outcome.result.as_ref()?)))
            .collect();
        let Some(((run, true, last), earlier)) = attempted.split_last() else {
            return not_run(self.why_not_run(plan, workflow));
        };
        let mut result = WorkflowResult {
            title: workflow.title.clone(),
            priority: Some(workflow.priority),
            ..(*last).clone()
        };
        let damage = if is_current(run) { None } else { seal_damage(run) }.or_else(|| {
            let dir = run.dir.join(&result.dir);
            result
                .files
                .first_damaged(&dir)
                .map(|name| format!("{} is missing or altered", dir.join(name).display()))
        });
        match damage {
            // Deleting its evidence does not undo a failure.
            Some(damage) if result.status == Status::Failed => {
                return Standing { result: WorkflowResult { note: Some(damage), ..result }, evidence: None };
            }
            Some(damage) => return not_run(Some(damage)),
            None => {}
        }
        if result.status == Status::Passed
            && earlier.iter().any(|(_, settled, result)| has_failed(*settled, result))
        {
            result.status = Status::Flaky;
            result.note = Some("it failed on the same tree in an earlier run".to_owned());
        }
        Standing { result, evidence: Some(run.dir.clone()) }
    }

    /// Whether the workflow was ever started on this tree, even in a run that proves nothing.
    pub(super) fn has_started(&self, workflow: &Workflow) -> bool {
        self.outcomes(workflow).next().is_some()
    }

    /// The last run, if it was cut off.
    pub(super) fn unfinished(&self) -> Option<&Run> {
        self.0.last().filter(|run| run.seal.is_none() && !run.void)
    }

    /// The folder of the last run, if its results are as they were written.
    pub(super) fn last_results(&self) -> Option<&Path> {
        self.0.last().filter(|run| seal_damage(run).is_none()).map(|run| run.dir.as_path())
    }

    fn outcomes<'a>(&'a self, workflow: &'a Workflow) -> impl Iterator<Item = (&'a Run, &'a Outcome)> {
        self.0
            .iter()
            .flat_map(|run| run.outcomes.iter().map(move |outcome| (run, outcome)))
            .filter(|(_, outcome)| outcome.workflow == workflow.id)
    }

    fn why_not_run(&self, plan: &Plan, workflow: &Workflow) -> Option<String> {
        if !workflow.repeatable && self.has_started(workflow) {
            return Some("it was cut off, and is not repeatable".to_owned());
        }
        let failed = plan.with_needs(workflow).skip(1).find(|needed| {
            self.outcomes(needed)
                .last()
                .and_then(|(_, outcome)| outcome.result.as_ref())
                .is_some_and(|result| !result.attempt.reached_its_end())
        })?;
        Some(format!("it starts from `{}`, which failed", failed.id))
    }
}

fn seal_damage(run: &Run) -> Option<String> {
    let results = run.dir.join(RESULTS_FILE);
    match &run.seal {
        None => Some("its run was cut off".to_owned()),
        seal if evidence::digest_of(&results) != *seal => {
            Some(format!("{} is missing or altered", results.display()))
        }
        _ => None,
    }
}

/// Errors that the base was never asked about may well be old ones.
fn has_failed(settled: bool, result: &WorkflowResult) -> bool {
    if settled {
        result.status != Status::Passed
    } else {
        !result.first_attempt.iter().chain([&result.attempt]).all(Attempt::reached_its_end)
    }
}
