//! `diffproof stop`

use super::{Exit, Output};
use crate::error::{Error, Result};

/// Stop the daemon
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _output: Output) -> Result<Exit> {
    Err(Error::usage("`stop` is not built yet"))
}
