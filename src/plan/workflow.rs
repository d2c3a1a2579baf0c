//! One thing that will be recorded.

use std::collections::HashSet;
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::config::{Check, Priority};
use crate::impact::{AffectedRoute, Because};

const MAX_FOLDER_NAME: usize = 60;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Workflow {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) priority: Priority,
    pub(crate) cause: Cause,
    #[serde(flatten)]
    pub(crate) recipe: Recipe,
    /// The changed files that put it at risk.
    pub(crate) files: Vec<String>,
    pub(crate) because: Vec<Because>,
    pub(crate) look_for: Vec<String>,
    /// The name of its folder in the evidence.
    #[serde(skip)]
    pub(crate) dir: String,
}

/// Why a workflow is in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    /// The diff reaches it.
    Affected,
    /// The branch adds or edits it, its script, or how its app starts.
    Edited,
    /// Another workflow starts from it.
    Needed,
    /// `verify --all`.
    All,
}

/// How a workflow runs: all of it that an approval covers.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Recipe {
    pub(crate) app: String,
    /// It still holds the parameters that `needs` will provide.
    pub(crate) entry: Option<String>,
    /// The pattern that the entry must arrive at.
    #[serde(skip)]
    pub(crate) route: Option<String>,
    pub(crate) status: Option<u16>,
    /// The declared checks. In JSON they are sentences, and the built-in ones come first.
    #[serde(serialize_with = "describe")]
    pub(crate) checks: Vec<Check>,
    pub(crate) script: Option<Script>,
    pub(crate) command: Option<String>,
    pub(crate) junit: Option<String>,
    pub(crate) needs: Option<String>,
    pub(crate) repeatable: bool,
    pub(crate) exclusive: bool,
    #[serde(skip)]
    pub(crate) timeout: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Script {
    /// From the repository's root.
    pub(crate) path: String,
    pub(crate) source: String,
}

impl Serialize for Script {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.path.serialize(serializer)
    }
}

fn describe<S: Serializer>(checks: &[Check], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(
        std::iter::once("runs without errors".to_owned()).chain(checks.iter().map(Check::to_string)),
    )
}

impl std::ops::Deref for Workflow {
    type Target = Recipe;

    fn deref(&self) -> &Recipe {
        &self.recipe
    }
}

impl Workflow {
    pub(crate) fn new(id: String, title: String, priority: Priority, cause: Cause, recipe: Recipe) -> Self {
        Self {
            id,
            title,
            priority,
            cause,
            recipe,
            files: Vec::new(),
            because: Vec::new(),
            look_for: Vec::new(),
            dir: String::new(),
        }
    }

    pub(super) fn add_page(&mut self, page: &AffectedRoute) {
        self.add_reasons(&page.because);
        extend_distinct(&mut self.look_for, &page.look_for);
    }

    pub(super) fn add_reasons(&mut self, reasons: &[Because]) {
        for reason in reasons {
            if !self.because.iter().any(|known| known.path == reason.path && known.symbol == reason.symbol) {
                self.because.push(reason.clone());
            }
            extend_distinct(&mut self.files, [&reason.path]);
        }
    }

    /// What it checks, as a person would say it.
    pub(crate) fn check_summary(&self) -> Vec<String> {
        let first = match (&self.command, &self.script, self.status) {
            (Some(command), ..) => format!("every test of `{command}` passes"),
            (_, Some(script), _) => format!("{} runs without errors", script.path),
            (.., Some(status)) => format!("answers {status} without errors"),
            _ => "loads without errors".to_owned(),
        };
        std::iter::once(first).chain(self.checks.iter().map(Check::to_string)).collect()
    }
}

pub(super) fn extend_distinct<'a, T: Clone + PartialEq + 'a>(
    list: &mut Vec<T>,
    items: impl IntoIterator<Item = &'a T>,
) {
    for item in items {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}

/// Gives each workflow a folder name that is safe on every file system, and its own.
pub(super) fn name_folders(workflows: &mut [Workflow]) {
    let mut taken = HashSet::new();
    for workflow in workflows {
        let words: Vec<&str> = workflow
            .id
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .collect();
        let mut stem = if words.is_empty() { "home".to_owned() } else { words.join("-").to_lowercase() };
        stem.truncate(MAX_FOLDER_NAME);
        workflow.dir.clone_from(&stem);
        for number in 2.. {
            if taken.insert(workflow.dir.clone()) {
                break;
            }
            workflow.dir = format!("{stem}-{number}");
        }
    }
}
