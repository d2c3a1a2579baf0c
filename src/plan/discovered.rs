//! Planning the affected pages that no declared workflow visits.

use super::apps::guess_app;
use super::workflow::Recipe;
use super::{Cause, Draft, Request, Workflow, priority, sample};
use crate::config::{MAP_FILE, Priority};
use crate::error::Result;
use crate::evidence::LeftOut;
use crate::impact::{AffectedRoute, Impact, RouteChange};

pub(super) struct Candidate<'a> {
    pub(super) page: &'a AffectedRoute,
    pub(super) priority: Priority,
    pub(super) way_in: WayIn,
}

pub(super) enum WayIn {
    Open(Box<Recipe>),
    Skipped(String),
    MissingParams(Vec<String>),
}

impl Draft<'_> {
    pub(super) fn add_discovered(&mut self, impact: &Impact) -> Result<()> {
        let mut candidates = Vec::new();
        for page in impact.routes.iter().filter(|page| page.change != RouteChange::Removed) {
            let mut planned =
                self.map.workflows.iter().filter(|declared| self.plan.workflow(&declared.id).is_some());
            if !planned.any(|declared| self.visits(declared, page)) {
                let (declared_priority, way_in) = self.way_in(&page.app, &page.pattern)?;
                candidates.push(Candidate {
                    page,
                    priority: declared_priority.unwrap_or_else(|| priority::of_page(page)),
                    way_in,
                });
            }
        }
        self.plan.unsampled = sample::reduce(&mut candidates);
        for Candidate { page, priority, way_in } in candidates {
            match way_in {
                WayIn::Open(recipe) => {
                    let mut workflow = Workflow::new(
                        self.id_for(&page.app, &page.pattern),
                        page.title.clone(),
                        priority,
                        Cause::Affected,
                        *recipe,
                    );
                    workflow.add_page(page);
                    self.plan.workflows.push(workflow);
                }
                WayIn::Skipped(reason) => {
                    self.plan.left_out.push(LeftOut {
                        app: page.app.clone(),
                        pattern: page.pattern.clone(),
                        priority,
                        reason,
                    });
                }
                WayIn::MissingParams(names) => self.leave_out_for_params(
                    &page.app,
                    &page.pattern,
                    priority,
                    &names,
                    &page.suggested_params,
                ),
            }
        }
        Ok(())
    }

    /// A new way to start an app is proved by loading one of its pages, if nothing else is planned for it.
    pub(super) fn add_smoke_test(&mut self, request: &Request) -> Result<()> {
        let is_first_map = request.map_before.is_none() && self.head.get(MAP_FILE).is_some();
        for app in self.apps.clone() {
            let root = &app.config.root;
            let is_edited = request.map_before.is_some_and(|before| before.app(root) != self.map.app(root));
            if !(is_first_map || is_edited)
                || self.plan.workflows.iter().any(|workflow| workflow.app == *root)
            {
                continue;
            }
            // Among several apps, one that starts as it would with no map has nothing new to prove, and a
            // person seldom has them all installed.
            if is_first_map
                && self.apps.len() > 1
                && app.config.start.is_some()
                && app.config.setup.is_none()
                && app.config.start == guess_app(self.head, root, None)?.start
            {
                continue;
            }
            let mut patterns: Vec<&str> = app.routes.iter().map(String::as_str).collect();
            patterns.sort_by_key(|pattern| pattern.len());
            for pattern in if patterns.is_empty() { vec!["/"] } else { patterns } {
                if let (_, WayIn::Open(recipe)) = self.way_in(root, pattern)? {
                    let mut workflow = Workflow::new(
                        self.id_for(root, pattern),
                        "The app starts".to_owned(),
                        Priority::P2,
                        Cause::Edited,
                        *recipe,
                    );
                    workflow.files.push(MAP_FILE.to_owned());
                    self.plan.workflows.push(workflow);
                    break;
                }
            }
        }
        Ok(())
    }

    /// How to enter a page, and the priority that `pages` gives it.
    fn way_in(&self, root: &str, pattern: &str) -> Result<(Option<Priority>, WayIn)> {
        let Some(app) = self.apps.iter().find(|app| app.config.root == root) else {
            return Ok((None, WayIn::Skipped(format!("its app, {root}, is gone"))));
        };
        let defaults = app.defaults(pattern);
        let entry = self.entry(defaults.entry.as_deref().unwrap_or(pattern), defaults.needs.as_deref())?;
        let way_in = match defaults.skip {
            Some(reason) => WayIn::Skipped(reason),
            None if !entry.missing.is_empty() => WayIn::MissingParams(entry.missing),
            None => WayIn::Open(Box::new(Recipe {
                app: root.to_owned(),
                route: Some(app.arrival(&entry.url)),
                entry: Some(entry.url),
                status: defaults.status,
                checks: defaults.checks.unwrap_or_default(),
                needs: defaults.needs,
                repeatable: true,
                ..Recipe::default()
            })),
        };
        Ok((defaults.priority, way_in))
    }

    /// The pattern, with the app's root in front where it alone would be ambiguous.
    fn id_for(&self, root: &str, pattern: &str) -> String {
        let apps_with_it =
            self.apps.iter().filter(|app| app.routes.iter().any(|route| route == pattern)).count();
        let is_taken = self.map.workflow(pattern).is_some() || self.plan.workflow(pattern).is_some();
        if apps_with_it > 1 || is_taken { format!("{root}:{pattern}") } else { pattern.to_owned() }
    }
}
