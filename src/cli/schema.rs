//! `diffproof schema`

use super::{Exit, Output};
use crate::config::schema;
use crate::error::Result;

/// Print the JSON Schema of the map or of a policy, for an editor
#[derive(clap::Args)]
pub(super) struct Args {
    file: File,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    Map,
    Policy,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let schema = match args.file {
        File::Map => schema::of_map(),
        File::Policy => schema::of_policy(),
    };
    output.line(&serde_json::to_string_pretty(&schema)?);
    Ok(Exit::Passed)
}
