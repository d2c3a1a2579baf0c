//! `diffproof internal`

use super::{Exit, Output};
use crate::error::{Error, Result};

/// The processes that diffproof starts for itself
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _output: Output) -> Result<Exit> {
    Err(Error::usage("`internal` is not built yet"))
}
