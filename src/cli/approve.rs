//! `diffproof approve`

use super::decision::{Proposal, Target, decide};
use super::{Exit, Output};
use crate::error::Result;
use crate::ledger::DecisionKind;
use crate::report::plan;
use crate::verify::Case;

/// Accept the plan, so that it may be recorded. For a person, at a terminal
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    decide(DecisionKind::Approve, args.target, None, |case| Ok(propose(case, "Approve this plan?")), output)
}

pub(super) fn propose(case: &Case, question: &str) -> Proposal {
    if !case.plan.qa_needed {
        return Proposal::Nothing("no browser QA needed");
    }
    let covers = plan::render(&case.plan, &case.comparison.base_name) + &plan::commands(&case.plan);
    Proposal::Ask { covers, question: question.to_owned() }
}
