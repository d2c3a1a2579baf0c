//! `diffproof view`

use std::io::IsTerminal;

use super::{Exit, Output};
use crate::error::Result;
use crate::home::Home;
use crate::ledger::Ledger;
use crate::report::viewer::Viewer;

/// Browse past runs and browser sessions
#[derive(clap::Args)]
pub(super) struct Args {
    /// Listen on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let ledger = Ledger::open(&Home::locate()?)?;
    if let Err(error) = ledger.prune() {
        output.progress(&format!("warning: old evidence could not be pruned: {error}"));
    }
    let viewer = Viewer::bind(ledger, args.port.unwrap_or(0))?;
    let url = viewer.url();
    output.report(&serde_json::json!({ "version": 1, "url": url }), || url.clone())?;
    output.progress("Press Ctrl-C to stop.");
    if !args.no_open && std::io::stdout().is_terminal() {
        // With no browser to open, the address is on the screen.
        let _ = open::that_detached(&url);
    }
    viewer.serve()?;
    Ok(Exit::Passed)
}
