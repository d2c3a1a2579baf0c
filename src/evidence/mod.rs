//! What a run leaves behind: its types, its files, and the masking of secrets in them.

mod attempt;
pub(crate) mod junit;

pub(crate) use attempt::{Attempt, Failure, FailureKind, Proof, Sighting, SourceLine, Step};
