//! What an approval names. It holds no commit ids, line numbers, times, machine paths or line endings.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Cause, Plan};
use crate::config::{Map, Priority, Settings};
use crate::{digest, text};

/// The ledger keeps it beside each approval, to say what has changed since.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Subject {
    scope: Scope,
    priorities: BTreeMap<String, Priority>,
    /// By path, then by symbol.
    changes: BTreeMap<String, BTreeMap<String, String>>,
    /// Keeps a run of `verify --all` apart from any diff's.
    all: bool,
}

/// What will run, and what will not. The values are digests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Scope {
    policy: String,
    map: String,
    apps: BTreeMap<String, String>,
    workflows: BTreeMap<String, String>,
    questions: BTreeSet<String>,
    /// Pages that are left out or removed.
    not_entered: BTreeSet<String>,
}

impl Subject {
    pub(super) fn of(plan: &Plan, settings: &Settings, map: &Map) -> Self {
        let workflows = plan.workflows.iter().map(|workflow| {
            let source = workflow.script.as_ref().map(|script| &script.source);
            (workflow.id.clone(), digest::of(&(&workflow.recipe, &workflow.checks, source, workflow.timeout)))
        });
        let left_out =
            plan.left_out.iter().map(|page| format!("{} {} ({})", page.app, page.pattern, page.reason));
        let removed = plan.removed_pages().map(|page| format!("{} {} (removed)", page.app, page.pattern));
        let scope = Scope {
            policy: digest::of(&(settings.policy.differences(), &settings.allow)),
            map: digest::of(&(&map.secrets, &map.generated, &map.masks)),
            apps: plan.apps.iter().map(|app| (app.config.root.clone(), digest::of(&app.config))).collect(),
            workflows: workflows.collect(),
            questions: plan.questions.iter().map(|question| question.text.clone()).collect(),
            not_entered: left_out.chain(removed).collect(),
        };
        let changed = plan.files.iter().filter(|file| file.needs_qa());
        Self {
            scope,
            priorities: plan
                .workflows
                .iter()
                .map(|workflow| (workflow.id.clone(), workflow.priority))
                .collect(),
            changes: changed.map(|file| (file.path.clone(), file.fingerprints.clone())).collect(),
            all: plan.workflows.iter().any(|workflow| workflow.cause == Cause::All),
        }
    }

    pub(super) fn digest(&self) -> String {
        digest::of(self)
    }

    /// Whether the two plans run the same workflows and ask the same questions, whatever code changed.
    pub(crate) fn has_scope_of(&self, other: &Self) -> bool {
        self.scope == other.scope
    }

    /// What differs from an earlier plan, in words.
    pub(crate) fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let mut said = Vec::new();
        for (path, before, after) in differing(&earlier.changes, &self.changes) {
            let empty = BTreeMap::new();
            let symbols = differing(before.unwrap_or(&empty), after.unwrap_or(&empty));
            let named: Vec<String> = symbols
                .filter(|(symbol, ..)| !symbol.is_empty())
                .map(|(symbol, ..)| format!("`{symbol}`"))
                .collect();
            said.push(match after {
                None => format!("{path} is no longer changed"),
                Some(_) if named.is_empty() => format!("{path} changed"),
                Some(_) => format!("{path} changed {}", text::some_of(&named, 3)),
            });
        }
        let (before, after) = (&earlier.scope, &self.scope);
        said.extend(differing(&before.workflows, &after.workflows).map(|change| match change {
            (id, None, _) => format!("the workflow `{id}` is new to the plan"),
            (id, _, None) => format!("the workflow `{id}` has left the plan"),
            (id, ..) => format!("the workflow `{id}` has another entry, script or checks"),
        }));
        let edited_apps = differing(&before.apps, &after.apps)
            .filter(|(_, before, after)| before.is_some() && after.is_some());
        said.extend(edited_apps.map(|(root, ..)| format!("the app at {root} is set up differently")));
        let others = [
            (before.policy != after.policy, "the policy changed"),
            (before.map != after.map, "the map's `secrets`, `generated` or `masks` changed"),
            (before.questions != after.questions, "the questions changed"),
            (before.not_entered != after.not_entered, "other pages are left out"),
            (said.is_empty() && earlier.priorities != self.priorities, "the priorities changed"),
        ];
        said.extend(
            others.into_iter().filter(|(differs, _)| *differs).map(|(_, sentence)| sentence.to_owned()),
        );
        said
    }
}

fn differing<'a, V: PartialEq>(
    before: &'a BTreeMap<String, V>,
    after: &'a BTreeMap<String, V>,
) -> impl Iterator<Item = (&'a String, Option<&'a V>, Option<&'a V>)> {
    let keys: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    keys.into_iter()
        .map(|key| (key, before.get(key), after.get(key)))
        .filter(|(_, before, after)| before != after)
}
