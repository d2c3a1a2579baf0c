//! One run of one workflow.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Attempt {
    /// Empty only if the workflow ran to its end and every check held.
    pub(crate) failures: Vec<Failure>,
    /// Third-party failures, and what `allow:` excuses.
    pub(crate) warnings: Vec<Failure>,
    /// Errors of the page that the base has too.
    pub(crate) old_errors: Vec<Failure>,
    pub(crate) assertions: usize,
    pub(crate) proof: Proof,
    pub(crate) steps: Vec<Step>,
    /// The texts that the plan suggested looking for. They never fail a workflow.
    pub(crate) sightings: Vec<Sighting>,
    /// The changed lines, as this attempt alone left them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) coverage: Vec<super::FileCoverage>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) blind_spots: Vec<super::BlindSpot>,
    /// The browser or the app went away, so there is nothing to retry with.
    pub(crate) broke_off: bool,
    pub(crate) duration_ms: u64,
}

impl Attempt {
    pub(crate) fn failed(failure: Failure) -> Self {
        Self { broke_off: failure.kind == FailureKind::BrokeOff, failures: vec![failure], ..Self::default() }
    }

    /// Whether it did all that it set out to do, whatever errors the page had on the way.
    pub(crate) fn reached_its_end(&self) -> bool {
        !self.broke_off
            && self.assertions > 0
            && self.failures.iter().all(|failure| failure.kind.can_be_old())
    }

    /// So that whatever has not passed has a failure to show.
    pub(crate) fn fail_if_it_asserted_nothing(&mut self) {
        if self.failures.is_empty() && !self.passed() {
            self.failures.push(Failure::new(FailureKind::NoAssertions, "the workflow asserted nothing"));
        }
    }

    pub(crate) fn passed(&self) -> bool {
        self.failures.is_empty() && !self.broke_off && self.assertions > 0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Proof {
    /// A script or a command acted on the page.
    Exercised,
    #[default]
    LoadOnly,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub(crate) kind: FailureKind,
    pub(crate) message: String,
    /// An index into the attempt's steps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) step: Option<usize>,
    /// The line of the flow script, or of the app's own code, that it came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<SourceLine>,
    /// What was waited for, or the stack.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) log: Vec<String>,
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), step: None, source: None, log: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FailureKind {
    /// A declared check, or an `expect`.
    CheckFailed,
    ScriptError,
    /// The script ran out of time or memory.
    Limit,
    NoAssertions,
    EntryStatus,
    BlankPage,
    DidNotArrive,
    PageError,
    ConsoleError,
    RequestFailed,
    Overflow,
    BrokeOff,
    /// The workflow that this one needs did not pass.
    NeedFailed,
    /// A test of a `command:` workflow.
    TestFailed,
    /// The evidence is missing, empty or altered.
    NoEvidence,
}

impl FailureKind {
    /// Whether it is only a warning when the base has it too. A failed check or entry never is.
    pub(crate) fn can_be_old(self) -> bool {
        matches!(self, Self::PageError | Self::ConsoleError | Self::RequestFailed | Self::Overflow)
    }

    /// As in JSON.
    pub(crate) fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SourceLine {
    /// From the repository's root; or a URL's path, for code in the page that could not be traced to a file.
    pub(crate) path: String,
    /// Counted from 1, as is the column.
    pub(crate) line: usize,
    pub(crate) column: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Step {
    pub(crate) name: String,
    pub(crate) passed: bool,
    /// Since the attempt, and its video, began.
    pub(crate) started_ms: u64,
    pub(crate) duration_ms: u64,
    /// Relative to the attempt's folder, as in `steps/01-open.png`.
    pub(crate) screenshot: Option<String>,
    /// Where the page was when the step ended.
    pub(crate) url: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sighting {
    pub(crate) text: String,
    pub(crate) seen: bool,
}
