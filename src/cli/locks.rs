//! `diffproof locks`

use super::options::Revisions;
use super::{Exit, Output};
use crate::error::Result;
use crate::locks::Locks;
use crate::report::style::{COMMAND, GOOD, WAIT, paint};
use crate::report::{findings, sarif};
use crate::text::count;

/// Explain the changes to tests and locked files
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    revisions: Revisions,
    /// Print the findings as SARIF
    #[arg(long)]
    sarif: bool,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let locks = args.revisions.compare()?.locks()?;
    if args.sarif {
        output.line(&serde_json::to_string_pretty(&sarif::render(&locks))?);
    } else {
        output.report(&locks, || findings::render(&locks) + &summary(&locks))?;
    }
    Ok(if locks.blocking().next().is_some() { Exit::Waiting } else { Exit::Passed })
}

fn summary(locks: &Locks) -> String {
    let unlock = paint(COMMAND, format!("diffproof unlock {}", locks.digest));
    match (locks.blocking().count(), locks.covered_paths().len()) {
        (0, 0) => paint(GOOD, "No test or locked file changed."),
        (0, files) => paint(GOOD, format!("Nothing blocks: {} checked.", count(files, "changed file"))),
        (blocking, _) => format!(
            "{} Undo the changes, or ask a person to run\n  {unlock}",
            paint(WAIT, format!("Waiting on {}.", count(blocking, "finding")))
        ),
    }
}
