//! What a run leaves behind: its types, its files, and the masking of secrets in them.

mod attempt;
pub(crate) mod capture;
mod coverage;
mod differences;
pub(crate) mod junit;
mod manifest;
mod results;
pub(crate) mod traffic;

pub(crate) use attempt::{Attempt, Failure, FailureKind, Proof, Sighting, SourceLine, Step};
pub(crate) use coverage::{BlindSpot, LCOV_FILE, MAP_PATCH_FILE, Usage};
pub(crate) use differences::{Differences, Region, ViewDifference};
pub(crate) use manifest::{Manifest, digest_of};
pub(crate) use results::{
    BaseOutcome, Branch, FileCoverage, LeftOut, OnBase, REPORT_FILE, RESULTS_FILE, Results, Signoff, Status,
    Verdict, WorkflowResult,
};
