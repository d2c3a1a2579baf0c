//! `diffproof internal`

use super::{Exit, Output};
use crate::error::Result;
use crate::home::Home;
use crate::{daemon, sandbox};

/// The processes that diffproof starts for itself
#[derive(clap::Args)]
pub(super) struct Args {
    role: Role,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Role {
    Daemon,
    Sandbox,
}

pub(super) fn run(args: Args, _output: Output) -> Result<Exit> {
    match args.role {
        Role::Daemon => daemon::serve(&Home::locate()?)?,
        Role::Sandbox => sandbox::serve()?,
    }
    Ok(Exit::Passed)
}
