//! What the policy asks of the changed lines. A line that could not be observed never counts against a change.

use super::Gate;
use crate::config::Priority;
use crate::evidence::{FileCoverage, Status, WorkflowResult};
use crate::plan::Workflow;
use crate::text::{count, some_of};

impl Gate<'_> {
    /// What the planned workflows that have run add up to.
    pub(crate) fn coverage(&self, results: &[WorkflowResult]) -> Vec<FileCoverage> {
        FileCoverage::merged(self.recorded(results).flat_map(|(workflow, result)| {
            result.attempt.coverage.iter().map(|file| (file, workflow.files.contains(&file.path)))
        }))
    }

    /// Why too little of the change ran, if so.
    pub(super) fn shortfall(&self, results: &[WorkflowResult]) -> Option<String> {
        self.untouched_p0(results).or_else(|| self.below_floor(results))
    }

    fn recorded<'a>(
        &'a self,
        results: &'a [WorkflowResult],
    ) -> impl Iterator<Item = (&'a Workflow, &'a WorkflowResult)> {
        let with_result = |workflow: &'a Workflow| {
            Some((workflow, results.iter().find(|it| it.id == workflow.id && it.status != Status::NotRun)?))
        };
        self.plan.workflows.iter().filter_map(with_result)
    }

    fn untouched_p0(&self, results: &[WorkflowResult]) -> Option<String> {
        let is_untouched = |(workflow, result): &(&Workflow, &WorkflowResult)| {
            let own = result.attempt.coverage.iter().filter(|file| workflow.files.contains(&file.path));
            workflow.priority == Priority::P0 && matches!(FileCoverage::totals(own), (0, 1.., _))
        };
        let ids: Vec<String> = self
            .recorded(results)
            .filter(is_untouched)
            .map(|(workflow, _)| format!("`{}`", workflow.id))
            .collect();
        let whose = if ids.len() == 1 { "its" } else { "their" };
        (self.policy.untouched_p0_fails && !ids.is_empty()).then(|| {
            format!(
                "{} ran none of {whose} changed lines, which the policy does not allow at P0",
                some_of(&ids, 3)
            )
        })
    }

    /// Until every workflow has run, another may still reach the floor.
    fn below_floor(&self, results: &[WorkflowResult]) -> Option<String> {
        let (ran, not_run, _) = FileCoverage::totals(&self.coverage(results));
        let floor = usize::from(self.policy.min_coverage);
        let is_whole = self.recorded(results).count() == self.plan.workflows.len();
        (is_whole && ran * 100 < floor * (ran + not_run)).then(|| {
            let lines = count(ran + not_run, "observable changed line");
            format!("{ran} of {lines} ran, and the policy asks for {floor}%")
        })
    }
}
