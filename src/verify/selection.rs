//! Which of a plan's workflows this run records.

use std::str::FromStr;

use super::Options;
use super::history::History;
use crate::error::{Error, Result};
use crate::evidence::Status;
use crate::plan::{Cause, Plan, Workflow};
use crate::text;

/// One of several equal parts of a plan, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let numbers = typed
            .split_once('/')
            .and_then(|(index, count)| Some((index.trim().parse().ok()?, count.trim().parse().ok()?)));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err(Error::usage("a shard is written I/N, from 1/N to N/N")),
        }
    }
}

pub(super) struct Selection<'a> {
    pub(super) workflows: Vec<&'a Workflow>,
    /// Workflows that are not repeatable and have been started, without which the plan cannot be completed.
    pub(super) held: Vec<&'a Workflow>,
}

pub(super) fn select<'a>(plan: &'a Plan, history: &History, options: &Options) -> Result<Selection<'a>> {
    for id in options.only.iter().chain(&options.repeat) {
        require_planned(plan, id)?;
    }
    let is_cut_off = |run: &crate::ledger::Run| run.seal.is_none();
    let status = |workflow| history.standing(plan, workflow, is_cut_off).result.status;
    let resumed = history.unfinished().filter(|_| options.only.is_empty());
    let is_finished = |workflow: &'a Workflow| {
        resumed.is_some_and(|run| {
            run.outcomes.iter().any(|outcome| outcome.workflow == workflow.id && outcome.settled)
        }) && status(workflow) != Status::NotRun
    };
    let is_held = |workflow: &&Workflow| {
        !workflow.repeatable && history.has_started(workflow) && !options.repeat.contains(&workflow.id)
    };

    let (mut wanted, mut held): (Vec<&str>, Vec<&Workflow>) = Default::default();
    for workflow in in_shard(plan, options.shard) {
        if (!options.only.is_empty() && !options.only.contains(&workflow.id)) || is_finished(workflow) {
            continue;
        }
        match plan.with_needs(workflow).find(is_held) {
            Some(spent)
                if !matches!(status(workflow), Status::Passed | Status::Flaky)
                    && !held.iter().any(|known| known.id == spent.id) =>
            {
                held.push(spent)
            }
            Some(_) => {}
            None => wanted.extend(plan.with_needs(workflow).map(|step| step.id.as_str())),
        }
    }
    Ok(Selection {
        workflows: plan.workflows.iter().filter(|workflow| wanted.contains(&workflow.id.as_str())).collect(),
        held,
    })
}

/// Workflows are dealt out in turn. Those that start from one that is not repeatable stay together, so that it runs once.
fn in_shard(plan: &Plan, shard: Option<Shard>) -> Vec<&Workflow> {
    let Some(Shard { index, count }) = shard else { return plan.workflows.iter().collect() };
    let mut groups = indexmap::IndexSet::new();
    let mut mine = Vec::new();
    for workflow in plan.workflows.iter().filter(|workflow| workflow.cause != Cause::Needed) {
        let leader = plan.with_needs(workflow).filter(|step| !step.repeatable).last().unwrap_or(workflow);
        if groups.insert_full(&leader.id).0 % count == index - 1 {
            mine.push(workflow);
        }
    }
    mine
}

fn require_planned(plan: &Plan, id: &str) -> Result<()> {
    if plan.workflow(id).is_some() {
        return Ok(());
    }
    let ids: Vec<&str> = plan.workflows.iter().map(|workflow| workflow.id.as_str()).collect();
    let error = Error::usage(format!("`{id}` is not a workflow of this plan"));
    Err(match text::closest(id, ids.iter().copied()) {
        Some(meant) => error.hint(format!("did you mean `{meant}`?")),
        None if ids.is_empty() => error.hint("the plan has none; see `diffproof plan`"),
        None => error.hint(format!("the plan has {}", text::some_of(&ids, 10))),
    })
}
