//! Plans, findings and results, as text for people and for other programs.

mod coverage;
mod files;
pub(crate) mod findings;
mod html;
mod junit;
pub(crate) mod markdown;
pub(crate) mod plan;
pub(crate) mod sarif;
pub(crate) mod style;
pub(crate) mod verdict;
pub(crate) mod viewer;
pub(crate) mod wording;

pub(crate) use files::{Context, Diff, write};
