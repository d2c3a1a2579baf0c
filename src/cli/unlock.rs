//! `diffproof unlock`

use super::decision::{Proposal, Target, decide};
use super::{Exit, Output};
use crate::error::Result;
use crate::ledger::DecisionKind;
use crate::report::findings;
use crate::text::{count, printable};
use crate::verify::Case;

/// Accept the changes to tests and locked files. For a person, at a terminal
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    decide(DecisionKind::Unlock, args.target, None, propose, output)
}

fn propose(case: &Case) -> Result<Proposal> {
    let paths = case.locks.covered_paths();
    if paths.is_empty() {
        return Ok(Proposal::Nothing("no test or locked file has changed"));
    }
    let listed: String = paths.iter().flat_map(|path| ["\n  ".to_owned(), printable(path)]).collect();
    let opinion = case.comparison.reviews()?.last().map(|last| super::locks::opinion(&case.comparison, last));
    let shown = findings::render(&case.locks) + &opinion.unwrap_or_default();
    Ok(Proposal::Ask {
        covers: format!("{}\n\nAny later edit to these blocks again:{listed}", shown.trim_end()),
        question: format!("Accept the changes to {}?", count(paths.len(), "file")),
    })
}
