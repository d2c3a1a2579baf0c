//! `diffproof status`

use super::options::{Revisions, web_url};
use super::{Exit, Output};
use crate::error::Result;
use crate::evidence::{Results, Verdict};
use crate::ledger::Ledger;
use crate::report::verdict;
use crate::verify::Case;

/// Give the verdict as it stands, and the next thing to type. Runs nothing
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    revisions: Revisions,
    /// Count the runs against this app, instead of those that diffproof started
    #[arg(long, value_name = "URL", value_parser = web_url)]
    base_url: Option<url::Url>,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let case = Case::new(args.revisions.compare()?)?;
    let ledger = Ledger::read(&case.comparison.home)?;
    let results = case.status(&ledger, &case.consent(&ledger)?, args.base_url.as_ref())?;
    output.report(&results, || verdict::render(&results, &case.plan))?;
    Ok(exit_for(&case, &results))
}

pub(super) fn exit_for(case: &Case, results: &Results) -> Exit {
    match results.verdict {
        _ if !case.comparison.settings.policy.enforce => Exit::Passed,
        Verdict::Pass | Verdict::Waived => Exit::Passed,
        Verdict::Fail => Exit::Failed,
        Verdict::Waiting => Exit::Waiting,
    }
}
