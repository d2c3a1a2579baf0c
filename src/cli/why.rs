//! `diffproof why`

use super::{Exit, Output};
use crate::error::{Error, Result};

/// Show the chain from a file to the pages that it reaches
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _output: Output) -> Result<Exit> {
    Err(Error::usage("`why` is not built yet"))
}
