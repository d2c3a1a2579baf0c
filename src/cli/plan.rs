//! `diffproof plan`

use super::options::Revisions;
use super::{Exit, Output};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::report::style::{COMMAND, paint};
use crate::report::{findings, plan};
use crate::verify::Case;

/// Print the workflows that the diff puts at risk. Runs nothing, and records nothing
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    revisions: Revisions,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let case = Case::new(args.revisions.compare()?)?;
    if output.json {
        return output.report(&case.document(), String::new).map(|()| Exit::Passed);
    }
    let ledger = Ledger::read(&case.comparison.home)?;
    let status = case.status(&ledger, &case.consent(&ledger)?, None)?;
    let next = if status.next.is_empty() {
        String::new()
    } else {
        format!("\nnext: {}", paint(COMMAND, &status.next))
    };
    output.line(&(render(&case) + &next));
    Ok(Exit::Passed)
}

/// The plan, and the findings if there are any.
pub(super) fn render(case: &Case) -> String {
    let shown = plan::render(&case.plan, &case.comparison.base_name);
    if case.locks.findings.is_empty() {
        shown
    } else {
        format!("{shown}\n{}\n", findings::render(&case.locks).trim_end())
    }
}
