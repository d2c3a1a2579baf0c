//! `diffproof session`

use super::{Exit, Output};
use crate::error::{Error, Result};

/// Record a browser session, step by step
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _output: Output) -> Result<Exit> {
    Err(Error::usage("`session` is not built yet"))
}
