//! `results.json`: the verdict, and what it rests on.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Attempt, Differences, Manifest};
use crate::config::Priority;

pub(crate) const RESULTS_FILE: &str = "results.json";
pub(crate) const REPORT_FILE: &str = "report.html";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Results {
    pub(crate) version: u32,
    pub(crate) digest: String,
    pub(crate) verdict: Verdict,
    /// Why the verdict is what it is, in one sentence.
    pub(crate) reason: String,
    /// What to type next; empty when nothing is left to do.
    pub(crate) next: String,
    pub(crate) notes: Vec<String>,
    /// The digest of the files that the evidence belongs to.
    pub(crate) tree: String,
    pub(crate) base: String,
    pub(crate) branch: Option<String>,
    pub(crate) commit: Option<String>,
    pub(crate) policy: String,
    /// The apps under test that diffproof did not start.
    pub(crate) external_urls: Vec<String>,
    pub(crate) approval: Option<Signoff>,
    pub(crate) waiver: Option<Signoff>,
    pub(crate) started_at: Option<String>,
    pub(crate) duration_ms: u64,
    /// The folder of the evidence, if there is any.
    pub(crate) out: Option<PathBuf>,
    pub(crate) left_out: Vec<LeftOut>,
    pub(crate) workflows: Vec<WorkflowResult>,
    pub(crate) coverage: Vec<FileCoverage>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Pass,
    Fail,
    #[default]
    Waiting,
    Waived,
}

/// Who accepted which digest, and when.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Signoff {
    pub(crate) digest: String,
    pub(crate) person: String,
    pub(crate) reason: Option<String>,
    pub(crate) at: String,
}

/// An affected page that cannot be entered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LeftOut {
    pub(crate) app: String,
    pub(crate) pattern: String,
    pub(crate) priority: Priority,
    pub(crate) reason: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WorkflowResult {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) priority: Option<Priority>,
    pub(crate) status: Status,
    /// Its folder, relative to the results.
    pub(crate) dir: String,
    /// The last attempt.
    #[serde(flatten)]
    pub(crate) attempt: Attempt,
    /// The failure before the retry, whose evidence is in `FIRST_ATTEMPT_DIR`.
    pub(crate) first_attempt: Option<Attempt>,
    /// The same workflow on the base, whose evidence is in `BASE_DIR`.
    pub(crate) on_base: Option<OnBase>,
    /// What users see here and did not on the base. None where the two were not compared.
    pub(crate) differences: Option<Differences>,
    /// Why it has not run, or why it counts as flaky.
    pub(crate) note: Option<String>,
    pub(crate) files: Manifest,
}

impl WorkflowResult {
    /// Folders within the workflow's own.
    pub(crate) const FIRST_ATTEMPT_DIR: &str = "first-attempt";
    pub(crate) const BASE_DIR: &str = "base";

    /// Sets the status from the attempts.
    pub(crate) fn settle(&mut self) {
        self.status = match &self.first_attempt {
            _ if !self.attempt.passed() => Status::Failed,
            Some(first) if !first.passed() => Status::Flaky,
            _ => Status::Passed,
        };
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    Passed,
    Failed,
    Flaky,
    #[default]
    NotRun,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OnBase {
    pub(crate) outcome: BaseOutcome,
    pub(crate) attempt: Attempt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BaseOutcome {
    /// Errors that both revisions have aside.
    Passes,
    FailsAlike,
    FailsDifferently,
}

/// What became of a file's changed lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileCoverage {
    pub(crate) path: String,
    pub(crate) ran: Vec<usize>,
    pub(crate) not_run: Vec<usize>,
    pub(crate) unobserved: Vec<usize>,
    /// On lines of which something ran, where the changed branches start that did not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) untaken: Vec<Branch>,
}

/// Both are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Branch {
    pub(crate) line: usize,
    pub(crate) column: usize,
}
