//! `diffproof routes`

use super::{Exit, Output};
use crate::error::{Error, Result};

/// List the apps and their pages
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _output: Output) -> Result<Exit> {
    Err(Error::usage("`routes` is not built yet"))
}
