//! The one sequence that the command line, the hooks and GitHub all call.

mod absent;
mod case;
mod checkup;
mod comparison;
mod consent;
mod history;
mod out_dir;
pub(crate) mod replay;
pub(crate) mod review;
mod run;
mod selection;

pub(crate) use case::Case;
pub(crate) use checkup::{Checked, checkup};
pub(crate) use comparison::Comparison;
pub(crate) use run::Options;
pub(crate) use selection::Shard;
