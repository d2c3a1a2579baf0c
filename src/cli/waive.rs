//! `diffproof waive`

use super::decision::{Target, decide};
use super::{Exit, Output, approve};
use crate::error::{Error, Result};
use crate::ledger::DecisionKind;

/// Let a plan through without a pass. For a person, at a terminal
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    /// Why; every report of this plan shows it
    #[arg(long, value_name = "TEXT", required_unless_present = "revoke")]
    reason: Option<String>,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    if args.reason.as_ref().is_some_and(|reason| reason.trim().is_empty()) {
        return Err(Error::usage("a waiver needs a reason").hint("say why with `--reason TEXT`"));
    }
    let propose = |case: &_| Ok(approve::propose(case, "Let this change through without a pass?"));
    decide(DecisionKind::Waive, args.target, args.reason, propose, output)
}
