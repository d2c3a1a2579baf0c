//! Keeping tests, and the gate's own files, out of the author's reach.
//!
//! The path rules say that something locked changed. The syntax rules say how: `syntax` lowers five
//! languages to one tree, `reader` and `languages` turn that into tests, `compare` follows each test to
//! the head, and `rules` judge the difference.

mod checkpoint;
mod finding;
mod paths;
mod patterns;
mod role;
mod scope;
mod settings;
mod syntax;
mod view;

use std::collections::BTreeSet;

use serde::Serialize;

use crate::config::Settings;
use crate::digest;
use crate::error::{Error, Kind, Result};
use crate::git::{Change, Snapshot};
use checkpoint::Standing;
pub(crate) use checkpoint::{Checkpoint, Unlock};
pub(crate) use finding::{Finding, Rule, Unchecked};
use scope::Scope;

/// Room for the deepest tree that is read, in a build without optimisation.
const STACK_BYTES: usize = 64 << 20;

pub(crate) struct Request<'a> {
    /// The merge base.
    pub(crate) base: &'a Snapshot,
    pub(crate) head: &'a Snapshot,
    pub(crate) changes: &'a [Change],
    pub(crate) settings: &'a Settings,
    /// The unlocks that stand, oldest first.
    pub(crate) checkpoints: &'a [Unlock],
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Locks {
    pub(crate) version: u32,
    /// Covers the changes to tests and locked files, and the findings on them.
    pub(crate) digest: String,
    pub(crate) findings: Vec<Finding>,
    pub(crate) unchecked: Vec<Unchecked>,
    #[serde(skip)]
    checkpoint: Checkpoint,
}

impl Locks {
    /// The findings that still wait for `unlock`.
    pub(crate) fn blocking(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.unlocked)
    }

    /// Whether a change to the gate's own files waits for `unlock`. Nothing runs until it has one.
    pub(crate) fn gate_changed(&self) -> bool {
        self.blocking().any(|finding| finding.rule == paths::GATE_CHANGED.id)
    }

    /// The tests and locked files that the branch added or changed: what an `unlock` would cover.
    pub(crate) fn covered_paths(&self) -> Vec<&str> {
        let found = self.findings.iter().map(|finding| finding.path.as_str());
        Vec::from_iter(self.checkpoint.paths().chain(found).collect::<BTreeSet<_>>())
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        self.checkpoint.clone()
    }
}

/// Every rule, the two path rules first.
pub(crate) fn all_rules() -> impl Iterator<Item = &'static Rule> {
    [&paths::LOCKED_PATH, &paths::GATE_CHANGED].into_iter()
}

pub(crate) fn check(request: &Request) -> Result<Locks> {
    on_deep_stacks(|| judge(request))?
}

fn on_deep_stacks<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    Ok(pool.map_err(|error| Error::caused_by(Kind::Io, &error))?.install(work))
}

fn judge(request: &Request) -> Result<Locks> {
    let scope = Scope::new(request)?;
    let touched = paths::touched(request, &scope)?;
    let mut findings: Vec<Finding> = touched.iter().filter_map(|touched| touched.finding(request)).collect();
    let ids: Vec<_> =
        touched.iter().map(|t| (&t.path, view::id(t.before.as_ref()), view::id(t.after.as_ref()))).collect();
    let digest = digest::of(&ids);
    match checkpoint::standing(request.checkpoints, &digest, touched.is_empty()) {
        Standing::Locked => {}
        Standing::Unlocked => findings.iter_mut().for_each(|finding| finding.unlocked = true),
        Standing::Since(checkpoint) => {
            let drift = checkpoint.drift(request, &scope)?;
            findings.retain(|finding| !drift.earlier.contains_key(finding.path.as_str()));
            findings
                .iter_mut()
                .for_each(|finding| finding.unlocked = drift.kept.contains(finding.path.as_str()));
            findings.extend(drift.findings);
        }
    }
    Ok(Locks {
        version: 1,
        digest,
        findings,
        unchecked: Vec::new(),
        checkpoint: Checkpoint::new(&touched, BTreeSet::new()),
    })
}
