//! `diffproof stop`

use super::{Exit, Output};
use crate::daemon::Client;
use crate::error::Result;
use crate::home::Home;

/// Stop the daemon and its browsers. Open sessions are closed, and `session end` still reports on them
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, output: Output) -> Result<Exit> {
    let stopped = Client::new(&Home::locate()?)?.stop()?;
    let text = || if stopped { "The daemon has stopped." } else { "No daemon was running." }.to_owned();
    output.report(&serde_json::json!({ "version": 1, "stopped": stopped }), text)?;
    Ok(Exit::Passed)
}
