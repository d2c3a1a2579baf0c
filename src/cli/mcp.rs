//! `diffproof mcp`

use std::io::IsTerminal;

use super::{Exit, Output};
use crate::agent::mcp::{self, Setup};
use crate::error::Result;

/// Serve the gate and the browser to a coding agent, as MCP tools on standard input and output
#[derive(clap::Args)]
pub(super) struct Args {
    /// For scripts and sessions, use a Chrome that was started with --remote-debugging-port
    #[arg(long, value_name = "URL")]
    connect: Option<String>,
    /// Show the browser's window
    #[arg(long, conflicts_with = "connect")]
    headed: bool,
    /// An environment variable that scripts may read as `secrets.NAME`, besides those in the map
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    if std::io::stdin().is_terminal() {
        output.progress("Waiting for an MCP client on standard input. Ctrl-C ends it.");
    }
    let Args { connect, headed, secret } = args;
    mcp::serve(Setup { dir: std::env::current_dir()?, connect, headed, secrets: secret })?;
    Ok(Exit::Passed)
}
