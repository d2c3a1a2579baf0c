//! What the path rules say about one path, for a hook that has no time to read the whole change.

use super::paths::Touched;
use super::scope::{Lock, Scope};
use super::{Finding, Request, Unlock, view};
use crate::error::Result;

pub(crate) struct Objection {
    pub(crate) finding: Finding,
    /// The lock covers only a part of the file.
    pub(crate) is_partial: bool,
    pub(crate) is_test: bool,
}

impl Unlock {
    /// The paths that the person accepted, which the base may not have.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.checkpoint.iter().flat_map(|checkpoint| checkpoint.paths())
    }
}

/// Why the path may not be as it is at the head, judged from the latest checkpoint or else the base.
pub(crate) fn objection(request: &Request, path: &str) -> Result<Option<Objection>> {
    let scope = Scope::new(request)?;
    let Some(touched) = Touched::at(path, request, &scope)? else { return Ok(None) };
    let checkpoint = request.checkpoints.last().and_then(|unlock| unlock.checkpoint.as_ref());
    let checkpoint = checkpoint.filter(|checkpoint| checkpoint.paths().any(|accepted| accepted == path));
    let drift =
        checkpoint.map(|checkpoint| checkpoint.drift(request, &scope)).transpose()?.unwrap_or_default();
    let is_same = view::id(touched.before.as_ref()) == view::id(touched.after.as_ref());
    let is_accepted = is_same || drift.kept.contains(path);
    let drifted = drift.findings.into_iter().find(|finding| finding.path == path);
    let finding = drifted.or_else(|| touched.finding(request).filter(|_| !is_accepted));
    Ok(finding.map(|finding| Objection {
        finding,
        is_partial: matches!(touched.lock, Lock::Settings | Lock::InlineTests | Lock::Map),
        is_test: touched.lock == Lock::Test,
    }))
}
