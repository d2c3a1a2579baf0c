//! Plans, findings and results, as text for people and for other programs.

pub(crate) mod findings;
pub(crate) mod sarif;
pub(crate) mod style;
