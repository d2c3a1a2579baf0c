//! The one sequence that the command line, the hooks and GitHub all call.

mod comparison;

pub(crate) use comparison::Comparison;
