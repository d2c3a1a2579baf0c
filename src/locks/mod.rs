//! Keeping tests, and the gate's own files, out of the author's reach.
//!
//! The path rules say that something locked changed. The syntax rules say how: `syntax` lowers five
//! languages to one tree, `reader` and `languages` turn that into tests, `compare` follows each test to
//! the head, and `rules` judge the difference.

mod additions;
mod checkpoint;
mod code;
mod compare;
mod explain;
mod finding;
mod helpers;
mod languages;
mod model;
mod objection;
mod paths;
mod patterns;
mod reader;
mod restore;
mod revision;
mod role;
mod rules;
mod scope;
mod settings;
mod syntax;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::config::Settings;
use crate::digest;
use crate::error::{Error, Kind, Result};
use crate::git::{Change, Snapshot};
use checkpoint::Standing;
pub(crate) use checkpoint::{Checkpoint, Unlock};
use explain::{Edit, Explanation};
pub(crate) use finding::{Finding, Rule, Unchecked};
pub(crate) use objection::{Objection, objection};
pub(crate) use restore::{Restoration, restorations};
use revision::Revision;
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
    [&paths::LOCKED_PATH, &paths::GATE_CHANGED].into_iter().chain(rules::RULES.map(|(rule, _)| rule))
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
    let edits: Vec<Edit> = request.changes.iter().map(edit_of).collect();
    let (touched, explanation) = rayon::join(
        || paths::touched(request, &scope),
        || explain(request, &scope, &BTreeMap::new(), &edits),
    );
    let (touched, Explanation { findings: mut syntax, unchecked, only_gained_cases }) =
        (touched?, explanation?);
    let is_allowed = |touched: &&paths::Touched| {
        request.settings.policy.allow_added_cases
            && touched.may_gain_cases()
            && only_gained_cases.contains(&touched.path)
    };
    let mut by_path: Vec<Finding> = touched
        .iter()
        .filter(|touched| !is_allowed(touched))
        .filter_map(|touched| touched.finding(request))
        .collect();

    let fingerprints: BTreeSet<String> = syntax.iter().map(Finding::fingerprint).collect();
    let ids = touched
        .iter()
        .map(|file| (&file.path, view::id(file.before.as_ref()), view::id(file.after.as_ref())));
    let digest = digest::of(&(Vec::from_iter(ids), &fingerprints));

    match checkpoint::standing(request.checkpoints, &digest, touched.is_empty() && syntax.is_empty()) {
        Standing::Locked => {}
        Standing::Unlocked => {
            by_path.iter_mut().chain(&mut syntax).for_each(|finding| finding.unlocked = true)
        }
        Standing::Since(checkpoint) => {
            let drift = checkpoint.drift(request, &scope)?;
            let has_drifted = |finding: &Finding| drift.earlier.contains_key(finding.path.as_str());
            by_path.retain(|finding| !has_drifted(finding));
            by_path
                .iter_mut()
                .for_each(|finding| finding.unlocked = drift.kept.contains(finding.path.as_str()));
            syntax.iter_mut().for_each(|finding| finding.unlocked = checkpoint.accepts(finding));
            if !drift.earlier.is_empty() {
                let since = explain(request, &scope, &drift.earlier, &drift.edits(request, &edits))?;
                syntax.retain(|finding| finding.unlocked || !has_drifted(finding));
                syntax.extend(since.findings.into_iter().filter(has_drifted));
            }
            by_path.extend(drift.findings);
        }
    }
    let mut findings = [syntax, by_path].concat();
    let is_by_path =
        |finding: &Finding| [paths::LOCKED_PATH.id, paths::GATE_CHANGED.id].contains(&finding.rule);
    findings.sort_by_cached_key(|finding| (finding.path.clone(), is_by_path(finding), finding.line));
    Ok(Locks { version: 1, digest, findings, unchecked, checkpoint: Checkpoint::new(&touched, fingerprints) })
}

fn edit_of(change: &Change) -> Edit<'_> {
    Edit {
        old: change.old.as_ref().map(|file| file.path.as_str()),
        new: change.new.as_ref().map(|file| file.path.as_str()),
    }
}

/// Runs the syntax rules from the base, with the `earlier` texts in place of its own, to the head.
fn explain(
    request: &Request,
    scope: &Scope,
    earlier: &BTreeMap<&str, Option<&str>>,
    edits: &[Edit],
) -> Result<Explanation> {
    let role = |path: &str| scope.role(path);
    let read = |snapshot: &Snapshot, path: &str| {
        snapshot.get(path).map_or(Ok(None), |file| view::readable_text(snapshot, file))
    };
    let mut paths: Vec<&str> = request
        .base
        .files()
        .iter()
        .map(|file| file.path.as_str())
        .filter(|path| !earlier.contains_key(path))
        .collect();
    paths.extend(earlier.iter().filter(|(_, text)| text.is_some()).map(|(path, _)| *path));
    let before = |path: &str| {
        earlier.get(path).map_or_else(|| read(request.base, path), |text| Ok(text.map(str::to_owned)))
    };
    let before = Revision::new(paths, &role, Box::new(before));
    let paths = request.head.files().iter().map(|file| file.path.as_str()).collect();
    let after = Revision::new(paths, &role, Box::new(|path| read(request.head, path)));
    explain::explain(&before, &after, edits)
}
