//! A comparison with its plan and findings: all that the gate rules on.

use super::Comparison;
use crate::config::{MAP_FILE, Map};
use crate::error::{Error, Result};
use crate::evidence::{Results, Verdict, WorkflowResult};
use crate::gate::{Consent, Findings, Gate, Need};
use crate::git::{self, Change, Snapshot};
use crate::impact;
use crate::ledger::RunKey;
use crate::locks::Locks;
use crate::plan::{self, Plan};
use crate::text::{shell_word, some_of};

pub(crate) struct Case {
    pub(crate) comparison: Comparison,
    pub(crate) plan: Plan,
    pub(crate) locks: Locks,
    /// `verify --all`: the base's own workflows, which need no approval.
    pub(crate) replays_all: bool,
}

impl Case {
    pub(crate) fn new(comparison: Comparison) -> Result<Self> {
        let locks = comparison.locks()?;
        Self::with_locks(comparison, locks)
    }

    pub(crate) fn with_locks(comparison: Comparison, locks: Locks) -> Result<Self> {
        Ok(Self { plan: plan_of(&comparison)?, comparison, locks, replays_all: false })
    }

    pub(crate) fn of_all(mut comparison: Comparison) -> Result<Self> {
        let map = comparison.settings.base_map.clone().filter(|map| !map.workflows.is_empty()).ok_or_else(
            || {
                Error::config(format!(
                    "{} has no readable {MAP_FILE} with workflows to replay",
                    comparison.base_name
                ))
                .hint("merge a map first, or name the branch that has one with `--base REV`")
            },
        )?;
        comparison.settings.map = map;
        comparison.settings.policy.require_approval = false;
        comparison.changes.clear();
        let apps = impact::discover(
            &comparison.head,
            &comparison.declared_apps(),
            Some(&comparison.impact_cache()),
        )?;
        let plan = Plan::of_all(&comparison.settings.map, &comparison.tip, &apps, &comparison.settings)?;
        Ok(Self { plan, locks: comparison.locks_given(&[])?, comparison, replays_all: true })
    }

    /// What `plan --json` prints.
    pub(crate) fn document(&self) -> impl serde::Serialize {
        #[derive(serde::Serialize)]
        struct Document<'a> {
            version: u32,
            base: &'a str,
            #[serde(flatten)]
            plan: &'a Plan,
            locks: &'a Locks,
        }
        Document { version: 1, base: &self.comparison.base_name, plan: &self.plan, locks: &self.locks }
    }

    pub(crate) fn gate<'a>(&'a self, consent: &'a Consent) -> Gate<'a> {
        let findings = Findings {
            total: self.locks.findings.len(),
            blocking: self.locks.blocking().count(),
            gate_changed: self.locks.gate_changed(),
        };
        Gate { plan: &self.plan, policy: &self.comparison.settings.policy, findings, consent }
    }

    pub(crate) fn key(&self, base_url: Option<&url::Url>) -> RunKey {
        let Comparison { head, settings, .. } = &self.comparison;
        RunKey {
            digest: self.plan.digest.clone(),
            tree: head.tree_digest(|path| !settings.map.is_regenerated(path)),
            base_url: base_url.map(ToString::to_string),
        }
    }

    /// The verdict on these results, with what to type next.
    pub(crate) fn results(&self, consent: &Consent, key: &RunKey, workflows: Vec<WorkflowResult>) -> Results {
        let Comparison { settings, head, .. } = &self.comparison;
        let gate = self.gate(consent);
        let ruling = gate.rule(&workflows);
        let mut notes = Vec::new();
        if !gate.is_approved() && !consent.stale.is_empty() && self.plan.qa_needed {
            notes.push(format!("Since the approval, {}.", some_of(&consent.stale, 6)));
        }
        if gate.is_low_risk() && consent.approval.is_none() {
            notes.push("The policy lets a plan of this low a risk go without approval.".to_owned());
        }
        let ignored: Vec<&str> =
            self.plan.files.iter().filter(|file| file.ignored).map(|file| file.path.as_str()).collect();
        if !ignored.is_empty() {
            notes.push(format!("Not verified here, as the map ignores them: {}.", some_of(&ignored, 5)));
        }
        if !settings.policy.enforce && matches!(ruling.verdict, Verdict::Fail | Verdict::Waiting) {
            notes.push("The policy is advisory, so this blocks nothing.".to_owned());
        }
        let declared_urls = self.plan.apps.iter().filter_map(|app| app.config.url.clone());
        Results {
            version: 1,
            digest: self.plan.digest.clone(),
            verdict: ruling.verdict,
            reason: ruling.reason,
            next: self.next(&ruling.needs, key),
            notes,
            tree: key.tree.clone(),
            base: self.comparison.base_name.clone(),
            branch: self.comparison.branch.clone(),
            commit: head.commit().map(|commit| commit.to_string()),
            policy: settings.policy_name.clone(),
            external_urls: key.base_url.clone().map_or_else(|| declared_urls.collect(), |url| vec![url]),
            approval: consent.approval.clone(),
            waiver: consent.waiver.clone(),
            left_out: self.plan.left_out.clone(),
            coverage: gate.coverage(&workflows),
            workflows,
            ..Results::default()
        }
    }

    /// A command about this same comparison.
    pub(crate) fn command(&self, words: &str) -> String {
        format!("diffproof {words}{}", self.comparison.flags)
    }

    fn next(&self, needs: &[Need], key: &RunKey) -> String {
        let url =
            key.base_url.as_deref().map(|url| format!(" --base-url {}", shell_word(url))).unwrap_or_default();
        let verify = self.command(&format!("verify{}{url}", if self.replays_all { " --all" } else { "" }));
        let approve = self.command(&format!("approve {}", self.plan.digest));
        let unlock = self.command(&format!("unlock {}", self.locks.digest));
        let waive = self.command(&format!("waive {} --reason TEXT", self.plan.digest));
        match needs {
            [] => String::new(),
            [Need::Fix, ..] => format!("fix the failure, then run `{verify}`"),
            [Need::Unlock, Need::Approval, ..] => format!("a person runs `{unlock}` and `{approve}`"),
            [Need::Unlock, ..] => format!("a person runs `{unlock}`"),
            [Need::Answers, ..] => {
                format!(
                    "add to {MAP_FILE} what `{}` asks for, or a person runs `{waive}`",
                    self.command("plan")
                )
            }
            [Need::Approval, ..] => format!("a person runs `{approve}`"),
            [Need::Review, ..] => {
                format!("a person reads the report's before and after, then runs `{waive}`")
            }
            [Need::Recording, ..] => format!("run `{verify}`"),
        }
    }
}

fn plan_of(comparison: &Comparison) -> Result<Plan> {
    let Comparison { base, tip, settings, .. } = comparison;
    let (head, changes) = without_regenerated(comparison)?;
    let is_judged = |change: &&Change| !change.paths().all(|path| settings.ignore.matches(path));
    let judged: Vec<Change> = changes.iter().filter(is_judged).cloned().collect();
    let (apps, cache) = (comparison.declared_apps(), comparison.impact_cache());
    let request = impact::Request { base, head: &head, changes: &judged, apps: &apps, cache: Some(&cache) };
    let impact = impact::analyse(&request)?;
    let overlap = if tip.commit() == base.commit() { Vec::new() } else { impact::overlap(&request, tip)? };
    let map_before = base.text(MAP_FILE)?.and_then(|source| Map::parse(&source).ok());
    Plan::new(&plan::Request {
        head: &head,
        changes: &changes,
        impact: &impact,
        settings,
        map_before: map_before.as_ref(),
        overlap,
    })
}

/// What the app's own tools rewrite is planned as it was committed, so that a run does not change its own plan.
fn without_regenerated(comparison: &Comparison) -> Result<(Snapshot, Vec<Change>)> {
    let Comparison { repo, base, head, changes, settings, .. } = comparison;
    if head.commit().is_some()
        || (settings.map.generated.is_empty()
            && settings.map.workflows.iter().all(|workflow| workflow.junit.is_none()))
    {
        return Ok((head.clone(), changes.clone()));
    }
    let committed = repo.snapshot(repo.resolve("HEAD")?.commit)?;
    let head = head.with_files_of(&committed, |path| settings.map.is_regenerated(path));
    let changes = git::diff(base, &head)?;
    Ok((head, changes))
}
