//! From a diff to the pages that it reaches.

use std::path::Path;

use serde::Serialize;

use crate::error::Result;
use crate::git::{Change, Snapshot};

pub(crate) struct Request<'a> {
    pub(crate) base: &'a Snapshot,
    pub(crate) head: &'a Snapshot,
    pub(crate) changes: &'a [Change],
    /// Empty to discover them.
    pub(crate) apps: &'a [DeclaredApp],
    /// A folder that may not exist yet, and may not be writable.
    pub(crate) cache: Option<&'a Path>,
}

#[derive(Clone, Debug)]
pub(crate) struct DeclaredApp {
    /// `.` or `apps/web`.
    pub(crate) root: String,
    /// The folder that diffproof serves, from the repository's root.
    pub(crate) static_dir: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Impact {
    pub(crate) apps: Vec<App>,
    /// One for each change.
    pub(crate) files: Vec<FileImpact>,
    pub(crate) routes: Vec<AffectedRoute>,
    pub(crate) endpoints: Vec<AffectedEndpoint>,
    /// Where the analysis fell back to something coarser, and why.
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct App {
    pub(crate) root: String,
    /// Its name as people know it, such as `Next.js`. Plain HTML is `HTML`.
    pub(crate) framework: &'static str,
    /// For plain HTML, the folder that is `/`, from the repository's root.
    pub(crate) static_dir: Option<String>,
    /// Its router runs in the browser.
    pub(crate) client_routed: bool,
    /// Every page at the head.
    pub(crate) routes: Vec<Route>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Route {
    pub(crate) pattern: String,
    /// The page's own file.
    pub(crate) file: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Effect {
    Runtime,
    None,
    /// Nothing explains the file, or some changed part of it: the plan asks.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct FileImpact {
    pub(crate) path: String,
    pub(crate) effect: Effect,
    pub(crate) reason: String,
    /// The change cannot matter, whoever loads the file.
    pub(crate) inert: bool,
    /// (symbol, hash of its changed tokens), for the plan's digest. Empty where the whole blob must stand in.
    pub(crate) fingerprints: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RouteChange {
    Added,
    Removed,
    Changed,
}

/// Sorts most direct first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    OwnPage,
    Specific,
    /// Only through something that most pages share.
    Shared,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Because {
    /// The changed file.
    pub(crate) path: String,
    pub(crate) symbol: String,
    /// The chain from the changed symbol to the page.
    pub(crate) via: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct AffectedRoute {
    pub(crate) app: String,
    pub(crate) pattern: String,
    pub(crate) change: RouteChange,
    pub(crate) reach: Reach,
    pub(crate) because: Vec<Because>,
    pub(crate) title: String,
    /// Texts that the diff adds to this page.
    pub(crate) look_for: Vec<String>,
    /// (name, value), from existing specs and from links in the code.
    pub(crate) suggested_params: Vec<(String, String)>,
    pub(crate) specs: Vec<Spec>,
}

/// A Playwright or Cypress spec that visits a route.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Spec {
    pub(crate) path: String,
    /// Runs it from the app's root, and writes `junit`.
    pub(crate) command: String,
    /// From the repository's root.
    pub(crate) junit: String,
}

#[derive(Clone, Debug)]
pub(crate) struct AffectedEndpoint {
    pub(crate) app: String,
    pub(crate) pattern: String,
    pub(crate) because: Vec<Because>,
    pub(crate) has_known_caller: bool,
}

pub(crate) fn analyse(request: &Request) -> Result<Impact> {
    let unknown = |change: &Change| FileImpact {
        path: change.path.clone(),
        effect: Effect::Unknown,
        reason: "no page is known to load it".to_owned(),
        inert: false,
        fingerprints: Vec::new(),
    };
    Ok(Impact { files: request.changes.iter().map(unknown).collect(), ..Impact::default() })
}

/// The apps of a revision, and their pages.
pub(crate) fn discover(
    _snapshot: &Snapshot,
    _apps: &[DeclaredApp],
    _cache: Option<&Path>,
) -> Result<Vec<App>> {
    Ok(Vec::new())
}

/// The (path, symbol) pairs that both the branch and the base's `tip` have changed since `request.base`.
pub(crate) fn overlap(_request: &Request, _tip: &Snapshot) -> Result<Vec<(String, String)>> {
    Ok(Vec::new())
}
