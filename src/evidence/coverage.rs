//! What became of the changed lines, and what a workflow used on its way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Branch, FileCoverage, traffic};
use crate::error::Result;

pub(crate) const LCOV_FILE: &str = "lcov.info";
pub(crate) const MAP_PATCH_FILE: &str = "workflow-map.patch";
const USAGE_FILE: &str = "usage.json";

/// Why lines that may have run could not be observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BlindSpot {
    PageWithoutMaps,
    ServerWithoutMaps,
    /// It is not Node, or diffproof did not start it.
    OtherServer,
    /// A `command` drives a browser of its own.
    OtherBrowser,
    /// The app ran a file of that name, with other contents.
    StaleBuild,
    Prerendered,
    LostCounts,
}

impl BlindSpot {
    pub(crate) fn explanation(self) -> &'static str {
        match self {
            Self::PageWithoutMaps => {
                "the page's scripts have no source maps (Vite: `build.sourcemap`; Next.js: `productionBrowserSourceMaps`)"
            }
            Self::ServerWithoutMaps => "the server's scripts have no source maps",
            Self::OtherServer => "the server is not a Node process that diffproof started",
            Self::OtherBrowser => "a `command` workflow drives a browser of its own",
            Self::StaleBuild => "the app ran another version of a changed file; is its build stale?",
            Self::Prerendered => "pages were rendered by the app's build, before the run",
            Self::LostCounts => "a page or a process did not hand over its counts",
        }
    }
}

/// `usage.json`, in a workflow's folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Usage {
    /// The patterns of the app's pages that it was on.
    pub(crate) pages: BTreeSet<String>,
    /// The requests that the page's code made, as `POST /api/orders`.
    pub(crate) calls: BTreeSet<String>,
    /// The repository's files whose code the page loaded.
    pub(crate) page_files: BTreeSet<String>,
    /// The files in which an unbundled server ran code for it. Empty if another workflow ran meanwhile.
    pub(crate) server_files: BTreeSet<String>,
}

impl Usage {
    pub(crate) fn read(dir: &Path) -> Self {
        serde_json::from_slice(&traffic::read(dir, USAGE_FILE)).unwrap_or_default()
    }

    pub(crate) fn write(&self, dir: &Path) -> Result<()> {
        Ok(fs_err::write(dir.join(USAGE_FILE), serde_json::to_string_pretty(self)? + "\n")?)
    }
}

impl FileCoverage {
    /// What several workflows add up to. Each file comes with whether its workflow was planned for it: where
    /// such a workflow could not be observed, the line may well have run.
    pub(crate) fn merged<'a>(files: impl IntoIterator<Item = (&'a Self, bool)>) -> Vec<Self> {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        enum Claim {
            Unseen,
            NotRun,
            MayHaveRun,
            Ran,
        }
        let mut claims: BTreeMap<&str, BTreeMap<usize, Claim>> = BTreeMap::new();
        let mut by_path: BTreeMap<&str, Vec<(&Self, bool)>> = BTreeMap::new();
        for (file, is_planned) in files {
            by_path.entry(&file.path).or_default().push((file, is_planned));
            let unobserved = if is_planned { Claim::MayHaveRun } else { Claim::Unseen };
            let known = claims.entry(&file.path).or_default();
            for (lines, claim) in
                [(&file.ran, Claim::Ran), (&file.not_run, Claim::NotRun), (&file.unobserved, unobserved)]
            {
                for line in lines {
                    known.entry(*line).and_modify(|known| *known = claim.max(*known)).or_insert(claim);
                }
            }
        }
        let settle = |(path, lines): (&str, BTreeMap<usize, Claim>)| {
            let with = |wanted: &[Claim]| {
                lines.iter().filter(|(_, claim)| wanted.contains(claim)).map(|(line, _)| *line).collect()
            };
            let ran: Vec<usize> = with(&[Claim::Ran]);
            Self {
                path: path.to_owned(),
                untaken: untaken_by_all(&by_path[path], &ran),
                ran,
                not_run: with(&[Claim::NotRun]),
                unobserved: with(&[Claim::Unseen, Claim::MayHaveRun]),
            }
        };
        claims.into_iter().map(settle).collect()
    }

    /// The lines that ran, but not all of whose changed branches did.
    pub(crate) fn ran_in_part(&self) -> Vec<usize> {
        let lines = BTreeSet::from_iter(self.untaken.iter().map(|branch| branch.line));
        self.ran.iter().copied().filter(|line| lines.contains(line)).collect()
    }

    /// The numbers of lines that ran, did not run, and were not observed.
    pub(crate) fn totals<'a>(files: impl IntoIterator<Item = &'a Self>) -> (usize, usize, usize) {
        files.into_iter().fold((0, 0, 0), |sum, file| {
            (sum.0 + file.ran.len(), sum.1 + file.not_run.len(), sum.2 + file.unobserved.len())
        })
    }
}

/// One workflow may take the branch that another leaves out.
fn untaken_by_all(files: &[(&FileCoverage, bool)], ran: &[usize]) -> Vec<Branch> {
    let ran = BTreeSet::from_iter(ran);
    let all = files.iter().flat_map(|(file, _)| &file.untaken);
    let mut left = BTreeSet::from_iter(all.filter(|branch| ran.contains(&branch.line)));
    for (file, is_planned) in files {
        let own = BTreeSet::from_iter(&file.untaken);
        let unobserved = file.unobserved.iter().filter(|_| *is_planned);
        let begun = file.ran.iter().chain(unobserved).chain(own.iter().map(|branch| &branch.line));
        let begun = BTreeSet::from_iter(begun);
        left.retain(|branch| own.contains(branch) || !begun.contains(&branch.line));
    }
    left.into_iter().copied().collect()
}
