//! From the impact of a diff to the workflows that will be recorded.

mod apps;
mod declared;
mod dev_script;
mod discovered;
mod entry;
mod files;
mod first_map;
mod priority;
mod questions;
mod sample;
mod subject;
mod workflow;
mod workspace;

use serde::Serialize;

pub(crate) use apps::{PlannedApp, resolve_apps};
pub(crate) use first_map::{first_map, missing_env_file};
pub(crate) use questions::Question;
pub(crate) use subject::Subject;
pub(crate) use workflow::{Cause, Script, Workflow};

use crate::config::{Map, Priority, Settings};
use crate::error::Result;
use crate::evidence::LeftOut;
use crate::git::{Change, Snapshot};
use crate::impact::{self, Because, Impact, RouteChange};
use files::FileEntry;
use questions::OfferedSpec;

pub(crate) struct Request<'a> {
    pub(crate) head: &'a Snapshot,
    /// Every change, the ignored ones too.
    pub(crate) changes: &'a [Change],
    pub(crate) impact: &'a Impact,
    pub(crate) settings: &'a Settings,
    /// The map where the branch began. Workflows that differ from it are planned.
    pub(crate) map_before: Option<&'a Map>,
    /// The (path, symbol) pairs that the base has changed too.
    pub(crate) overlap: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Plan {
    pub(crate) digest: String,
    pub(crate) qa_needed: bool,
    pub(crate) files: Vec<FileEntry>,
    pub(crate) routes: Vec<Reached>,
    pub(crate) endpoints: Vec<Reached>,
    /// Most urgent first.
    pub(crate) workflows: Vec<Workflow>,
    pub(crate) left_out: Vec<LeftOut>,
    /// The number of affected pages for which the recorded ones stand in.
    pub(crate) unsampled: usize,
    pub(crate) questions: Vec<Question>,
    /// The team's own specs that visit an affected page, and that no workflow runs.
    pub(crate) offered_specs: Vec<OfferedSpec>,
    /// Symbols that the base has changed too since the branch began, as `path: symbol`.
    pub(crate) overlap: Vec<String>,
    pub(crate) notes: Vec<String>,
    /// The apps that the workflows run against.
    #[serde(skip)]
    pub(crate) apps: Vec<PlannedApp>,
    #[serde(skip)]
    pub(crate) subject: Subject,
}

/// An affected page or API handler.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Reached {
    pub(crate) app: String,
    pub(crate) pattern: String,
    pub(crate) change: RouteChange,
    pub(crate) because: Vec<Because>,
}

/// A plan while it is being made.
struct Draft<'a> {
    head: &'a Snapshot,
    map: &'a Map,
    apps: Vec<PlannedApp>,
    plan: Plan,
}

impl Plan {
    pub(crate) fn new(request: &Request) -> Result<Self> {
        let Request { impact, settings, .. } = *request;
        let mut draft = Draft::new(request.head, &settings.map, &impact.apps)?;
        draft.check_apps()?;
        draft.plan.files = files::classify(request);
        draft.add_affected_declared(request)?;
        draft.add_discovered(impact)?;
        draft.add_smoke_test(request)?;
        draft.ask_about_changes(impact);
        draft.offer_specs(impact);

        let mut plan = draft.finish()?;
        let reached = |app: &str, pattern: &str, change, because: &[Because]| Reached {
            app: app.to_owned(),
            pattern: pattern.to_owned(),
            change,
            because: because.to_vec(),
        };
        plan.routes = impact
            .routes
            .iter()
            .map(|page| reached(&page.app, &page.pattern, page.change, &page.because))
            .collect();
        plan.endpoints = impact
            .endpoints
            .iter()
            .map(|api| reached(&api.app, &api.pattern, RouteChange::Changed, &api.because))
            .collect();
        plan.overlap = request.overlap.iter().map(|(path, symbol)| format!("{path}: {symbol}")).collect();
        plan.notes.extend(settings.notes.iter().chain(&impact.notes).cloned());
        plan.qa_needed = plan.files.iter().any(FileEntry::needs_qa)
            || !(plan.workflows.is_empty()
                && plan.left_out.is_empty()
                && plan.questions.is_empty()
                && plan.routes.is_empty());
        Ok(plan.sealed(settings, &settings.map))
    }

    /// Every workflow of a map, whatever has changed. `scripts` is the revision that the map came from.
    pub(crate) fn of_all(
        map: &Map,
        scripts: &Snapshot,
        apps: &[impact::App],
        settings: &Settings,
    ) -> Result<Self> {
        let mut draft = Draft::new(scripts, map, apps)?;
        for declared in &map.workflows {
            draft.add_declared(declared, Priority::P1, Cause::All)?;
        }
        Ok(Self { qa_needed: true, ..draft.finish()? }.sealed(settings, map))
    }

    fn sealed(mut self, settings: &Settings, map: &Map) -> Self {
        self.subject = Subject::of(&self, settings, map);
        self.digest = self.subject.digest();
        self
    }

    pub(crate) fn workflow(&self, id: &str) -> Option<&Workflow> {
        self.workflows.iter().find(|workflow| workflow.id == id)
    }

    /// A workflow, then the one that it needs, and so on.
    pub(crate) fn with_needs<'a>(&'a self, workflow: &'a Workflow) -> impl Iterator<Item = &'a Workflow> {
        std::iter::successors(Some(workflow), |current| self.workflow(current.needs.as_deref()?))
    }

    pub(crate) fn removed_pages(&self) -> impl Iterator<Item = &Reached> {
        self.routes.iter().filter(|route| route.change == RouteChange::Removed)
    }

    pub(crate) fn leaves_out_p0(&self) -> bool {
        self.left_out.iter().any(|page| page.priority == Priority::P0)
    }
}

impl<'a> Draft<'a> {
    fn new(head: &'a Snapshot, map: &'a Map, found: &[impact::App]) -> Result<Self> {
        Ok(Self { head, map, apps: resolve_apps(head, map, found)?, plan: Plan::default() })
    }

    fn finish(mut self) -> Result<Plan> {
        self.add_needed()?;
        let Self { mut plan, mut apps, .. } = self;
        plan.workflows.sort_by_key(|workflow| workflow.priority);
        workflow::name_folders(&mut plan.workflows);
        plan.left_out.sort_by_key(|page| page.priority);
        apps.retain(|app| plan.workflows.iter().any(|workflow| workflow.app == app.config.root));
        plan.apps = apps;
        Ok(plan)
    }
}
