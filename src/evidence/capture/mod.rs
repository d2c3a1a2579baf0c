//! The files of a recording, and the masking of secrets in them.

mod mask;
mod spool;

pub(crate) use mask::Mask;
pub(crate) use spool::{Spool, Stream};
