//! `diffproof verify`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::options::{Revisions, web_url};
use super::{Exit, Output, plan, sign, status};
use crate::error::Result;
use crate::hooks::signed::{self, Signer};
use crate::ledger::Ledger;
use crate::report::verdict;
use crate::verify::{Case, Options, Shard};

/// Run the gate: plan, check the locks and the approval, record, and give the verdict
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    revisions: Revisions,
    /// Write the evidence here [default: a new folder in DIFFPROOF_HOME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Record only this workflow, and what it needs; may be repeated
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Record against an app that is already running, such as a preview deployment
    #[arg(long, value_name = "URL", value_parser = web_url)]
    base_url: Option<url::Url>,
    /// Record part I of N
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Replay every workflow in the base's map, with no diff and no approval
    #[arg(long)]
    all: bool,
    /// Run a workflow again although it is not repeatable; asks first
    #[arg(long, value_name = "ID")]
    repeat: Vec<String>,
    /// Record this many workflows at once [default: one for each core, up to 4]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Show the browser
    #[arg(long)]
    headed: bool,
    /// Sign the result with your SSH key, in a git note, for a server's pre-receive hook
    #[arg(long, conflicts_with_all = ["base_url", "all"])]
    sign: bool,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let Args { revisions, out, only, base_url, shard, all, repeat, jobs, headed, sign } = args;
    let comparison = revisions.compare()?;
    let case = if all { Case::of_all(comparison) } else { Case::new(comparison) }?;
    if !repeat.is_empty()
        && !output.confirm(&format!("Run {} again, with all that it does?", repeat.join(" and ")))?
    {
        return Ok(Exit::Waiting);
    }
    let ledger = Ledger::open(&case.comparison.home)?;
    let consent = case.consent(&ledger)?;
    let signer = sign.then(|| Signer::of(&case.comparison.repo)).transpose()?;
    let (case, consent) = if sign { signed::add_decisions(case, consent)? } else { (case, consent) };
    let options = Options { out, only, shard, repeat, base_url, jobs: jobs.map(usize::from), headed };
    let mut results =
        case.verify(&ledger, &consent, &options, &|event| output.progress(&verdict::progress(&event)))?;
    if let Some(signer) = signer {
        sign::results(&signer, &case, &mut results, output)?;
    }

    let gate = case.gate(&consent);
    let awaits_a_person = (!gate.is_approved() && consent.waiver.is_none()) || gate.findings.blocking > 0;
    output.report(&results, || {
        let shown = verdict::render(&results, &case.plan);
        if awaits_a_person { format!("{}\n{shown}", plan::render(&case)) } else { shown }
    })?;
    Ok(status::exit_for(&case, &results))
}
