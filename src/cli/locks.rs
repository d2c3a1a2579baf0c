//! `diffproof locks`

use super::{Exit, Output};
use crate::error::{Error, Result};

/// Explain the changes to tests and locked files
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _output: Output) -> Result<Exit> {
    Err(Error::usage("`locks` is not built yet"))
}
