//! Tests accepted first: what a person unlocked, and what has drifted from it since.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Request;
use super::explain::Edit;
use super::finding::Finding;
use super::paths::Touched;
use super::scope::Scope;
use super::view::{self, View};
use crate::error::Result;
use crate::git::Snapshot;

/// A person's `unlock`.
pub(crate) struct Unlock {
    pub(crate) digest: String,
    pub(crate) on_this_branch: bool,
    /// None where only the digest is known, as for a comment on a pull request.
    pub(crate) checkpoint: Option<Checkpoint>,
}

/// The tests and locked files as a person accepted them, path by path.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    files: BTreeMap<String, Accepted>,
    /// The fingerprints of the syntax findings that the person was shown.
    findings: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Accepted {
    /// The file's id at the base. Once the base has moved on, as after a merge, the entry is spent.
    base: Option<String>,
    /// None for a deletion.
    view: Option<View>,
}

/// What the unlocks say about the changes as they now are.
pub(super) enum Standing<'a> {
    Locked,
    /// A person accepted exactly these.
    Unlocked,
    /// A person accepted an earlier state of this branch.
    Since(&'a Checkpoint),
}

/// The latest word stands: going back to tests that were accepted before it is a further edit.
pub(super) fn standing<'a>(unlocks: &'a [Unlock], digest: &str, is_empty: bool) -> Standing<'a> {
    let standing = |unlock: &'a Unlock| {
        // Every branch without changes has the same digest, so another branch's word on it means nothing.
        if unlock.digest == digest && (unlock.on_this_branch || !is_empty) {
            return Some(Standing::Unlocked);
        }
        unlock.checkpoint.as_ref().filter(|_| unlock.on_this_branch).map(Standing::Since)
    };
    unlocks.iter().rev().find_map(standing).unwrap_or(Standing::Locked)
}

/// A checkpoint's paths, sorted into those that still hold and those that changed.
#[derive(Default)]
pub(super) struct Drift<'a> {
    pub(super) kept: BTreeSet<&'a str>,
    /// Each changed path's text at the checkpoint; none if it was absent or unreadable.
    pub(super) earlier: BTreeMap<&'a str, Option<&'a str>>,
    pub(super) findings: Vec<Finding>,
}

impl<'a> Drift<'a> {
    /// The drifted paths, and those of the branch's edits that the checkpoint does not cover.
    pub(super) fn edits(&self, request: &Request, from_base: &[Edit<'a>]) -> Vec<Edit<'a>> {
        let drifted = self.earlier.iter().map(|(path, text)| Edit {
            old: text.map(|_| *path),
            new: request.head.get(path).map(|_| *path),
        });
        let is_covered = |path: &str| self.kept.contains(path) || self.earlier.contains_key(path);
        let others = from_base.iter().filter(|edit| !is_covered(edit.path()));
        drifted
            .chain(others.map(|edit| Edit { old: edit.old.filter(|old| !is_covered(old)), new: edit.new }))
            .collect()
    }
}

impl Checkpoint {
    pub(super) fn new(touched: &[Touched], findings: BTreeSet<String>) -> Self {
        let accepted = |touched: &Touched| {
            let base = view::id(touched.before.as_ref()).map(str::to_owned);
            (touched.path.clone(), Accepted { base, view: touched.after.clone() })
        };
        Self { files: touched.iter().map(accepted).collect(), findings }
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Whether a commit has the accepted files, so that whatever descends from it is bound by them.
    pub(crate) fn is_held_by(&self, commit: &Snapshot) -> bool {
        let is_held = |(path, accepted): (&String, &Accepted)| match &accepted.view {
            Some(view) if view.text.is_some() => commit.text(path).is_ok_and(|text| text == view.text),
            view => commit.get(path).is_some() == view.is_some(),
        };
        !self.files.is_empty() && self.files.iter().all(is_held)
    }

    pub(super) fn accepts(&self, finding: &Finding) -> bool {
        self.findings.contains(&finding.fingerprint())
    }

    /// Looks at every accepted path, not only those in the diff: deleting a new test leaves no trace there.
    pub(super) fn drift(&self, request: &Request, scope: &Scope) -> Result<Drift<'_>> {
        let mut drift = Drift::default();
        for (path, accepted) in &self.files {
            let Some(now) = Touched::at(path, request, scope)? else { continue };
            if view::id(now.before.as_ref()) != accepted.base.as_deref() {
                continue;
            }
            let how = match (&accepted.view, &now.after) {
                (then, after) if view::id(then.as_ref()) == view::id(after.as_ref()) => {
                    drift.kept.insert(path);
                    continue;
                }
                (_, None) => "deleted",
                (None, _) => "added again",
                _ => "edited",
            };
            let message = format!("{} was {how} after a person accepted it", now.what());
            drift.findings.push(now.changed_from(accepted.view.as_ref(), message));
            drift.earlier.insert(path, accepted.view.as_ref().and_then(|view| view.text.as_deref()));
        }
        Ok(drift)
    }
}
