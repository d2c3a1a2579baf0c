//! `diffproof run`

use super::{Exit, Output};
use crate::error::{Error, Result};

/// Run one script in the sandbox
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _output: Output) -> Result<Exit> {
    Err(Error::usage("`run` is not built yet"))
}
