//! Planning the workflows that the map declares.

use super::apps::PlannedApp;
use super::workflow::{Recipe, extend_distinct};
use super::{Cause, Draft, Request, Script, Workflow, priority};
use crate::config::{self, MAP_FILE, NEEDS_NOTHING, Priority, route};
use crate::error::{Error, Result};
use crate::impact::{AffectedRoute, RouteChange};
use crate::routine;

const MAX_SCRIPT_BYTES: usize = 1 << 20;

impl Draft<'_> {
    pub(super) fn add_affected_declared(&mut self, request: &Request) -> Result<()> {
        for declared in &self.map.workflows {
            let pages: Vec<_> =
                request.impact.routes.iter().filter(|page| self.visits(declared, page)).collect();
            let calls = |pattern| declared.routes.iter().any(|selector| route::selects(selector, pattern));
            let endpoints: Vec<_> =
                request.impact.endpoints.iter().filter(|endpoint| calls(&endpoint.pattern)).collect();
            let claimed = self.plan.files.iter().filter(|file| file.claimed_by.contains(&declared.id));
            let claimed: Vec<String> = claimed.map(|file| file.path.clone()).collect();
            let edited = edited_files(declared, request);

            let is_named = !(endpoints.is_empty() && claimed.is_empty() && edited.is_empty());
            let earned = pages
                .iter()
                .map(|page| priority::of_page(page))
                .chain(is_named.then_some(Priority::P1))
                .min();
            let Some(earned) = earned else { continue };
            let cause = if edited.is_empty() { Cause::Affected } else { Cause::Edited };
            if let Some(workflow) = self.add_declared(declared, earned, cause)? {
                pages.iter().for_each(|page| workflow.add_page(page));
                endpoints.iter().for_each(|endpoint| workflow.add_reasons(&endpoint.because));
                extend_distinct(&mut workflow.files, claimed.iter().chain(&edited));
            }
        }
        Ok(())
    }

    /// Adds the workflows that planned ones start from.
    pub(super) fn add_needed(&mut self) -> Result<()> {
        let mut next = 0;
        while let Some(workflow) = self.plan.workflows.get(next) {
            let needed = workflow.needs.as_deref().filter(|id| self.plan.workflow(id).is_none());
            if let Some(declared) = needed.and_then(|id| self.map.workflow(id)) {
                let id = workflow.id.clone();
                if self.add_declared(declared, workflow.priority, Cause::Needed)?.is_none() {
                    return Err(Error::config(format!(
                        "`{id}` needs `{}`, whose entry has a parameter with no value",
                        declared.id
                    ))
                    .hint(format!("give it one under `params` in {MAP_FILE}")));
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// None if the workflow cannot be entered, and is left out.
    pub(super) fn add_declared(
        &mut self,
        declared: &config::Workflow,
        earned: Priority,
        cause: Cause,
    ) -> Result<Option<&mut Workflow>> {
        let app = self.app_of(declared)?;
        let title = declared.title.clone().unwrap_or_else(|| declared.id.clone());
        let typed_entry = entry_of(declared);
        let priority = declared.priority.unwrap_or_else(|| {
            priority::raised(earned, &[&declared.id, &title, typed_entry.unwrap_or_default()])
        });
        let needs = declared.needs.clone().filter(|id| id != NEEDS_NOTHING);
        let entry = typed_entry.map(|typed| self.entry(typed, needs.as_deref())).transpose()?;
        let root = app.config.root.clone();
        if let Some((typed, entry)) =
            typed_entry.zip(entry.as_ref()).filter(|(_, entry)| !entry.missing.is_empty())
        {
            self.leave_out_for_params(&root, typed, priority, &entry.missing, &[]);
            return Ok(None);
        }
        let recipe = Recipe {
            app: root,
            route: entry.as_ref().map(|entry| app.arrival(&entry.url)),
            entry: entry.map(|entry| entry.url),
            status: declared.status,
            checks: declared.checks.clone(),
            script: self.script_of(declared)?,
            command: declared.command.clone(),
            junit: declared.junit.clone(),
            needs,
            repeatable: declared.repeatable.unwrap_or(true),
            exclusive: declared.exclusive,
            timeout: declared.timeout,
        };
        self.plan.workflows.push(Workflow::new(declared.id.clone(), title, priority, cause, recipe));
        Ok(self.plan.workflows.last_mut())
    }

    /// Whether a declared workflow enters this page, or lists it among its routes.
    pub(super) fn visits(&self, declared: &config::Workflow, page: &AffectedRoute) -> bool {
        let Some(app) = self.app_of(declared).ok().filter(|app| app.config.root == page.app) else {
            return false;
        };
        let enters = |entry: &str| match page.change {
            RouteChange::Removed => route::matches(&page.pattern, route::path_of(entry)),
            _ => app.page_at(entry) == Some(&page.pattern),
        };
        let lists = |selector: &String| {
            route::selects(selector, &page.pattern) || (!selector.contains(['*', ':']) && enters(selector))
        };
        entry_of(declared).is_some_and(enters) || declared.routes.iter().any(lists)
    }

    fn app_of(&self, declared: &config::Workflow) -> Result<&PlannedApp> {
        let has_its_pages = |app: &&PlannedApp| {
            entry_of(declared).is_some_and(|entry| app.page_at(entry).is_some())
                || declared
                    .routes
                    .iter()
                    .any(|selector| app.routes.iter().any(|pattern| route::selects(selector, pattern)))
        };
        let candidates: Vec<_> = match &declared.app {
            Some(root) => self.apps.iter().filter(|app| app.config.root == *root).collect(),
            None if self.apps.len() == 1 => self.apps.iter().collect(),
            None => self.apps.iter().filter(has_its_pages).collect(),
        };
        match candidates[..] {
            [app] => Ok(app),
            _ => {
                let roots: Vec<&str> = self.apps.iter().map(|app| app.config.root.as_str()).collect();
                Err(Error::config(format!(
                    "{MAP_FILE}: it is not clear which app the workflow `{}` belongs to",
                    declared.id
                ))
                .hint(format!("give it `app:` with one of {}", roots.join(", "))))
            }
        }
    }

    /// Refuses a map with a workflow that belongs to no app, which nothing could ever affect.
    pub(super) fn check_apps(&self) -> Result<()> {
        self.map.workflows.iter().try_for_each(|declared| self.app_of(declared).map(drop))
    }

    pub(super) fn script_of(&self, declared: &config::Workflow) -> Result<Option<Script>> {
        let Some(path) = &declared.script else { return Ok(None) };
        let source = self.head.text(path)?.ok_or_else(|| {
            Error::config(format!("the script of the workflow `{}`, {path}, is not in the repository", declared.id))
                .hint(format!("create it, or correct `script:` in {MAP_FILE}; the path starts at the repository's root, and git must not ignore it"))
        })?;
        if source.len() > MAX_SCRIPT_BYTES {
            return Err(Error::config(format!("{path} is past the limit of 1 MiB for a script")));
        }
        // Only the repository's own routines, so that the digest covers them.
        let source = routine::link(&source, |name| self.head.text(&routine::path_in_repository(name)))?;
        Ok(Some(Script { path: path.clone(), source }))
    }
}

/// A script or a command opens its own first page. Any other workflow begins at the first page that it names.
fn entry_of(declared: &config::Workflow) -> Option<&str> {
    if declared.entry.is_some() || declared.command.is_some() {
        return declared.entry.as_deref();
    }
    let named = declared
        .routes
        .iter()
        .chain([&declared.id])
        .map(String::as_str)
        .find(|name| name.starts_with('/') && !name.contains('*'));
    if declared.script.is_some() { None } else { named.or(Some("/")) }
}

/// The gate's own files through which the branch adds or edits this workflow.
fn edited_files(declared: &config::Workflow, request: &Request) -> Vec<String> {
    let is_new_or_edited = request.map_before.and_then(|map| map.workflow(&declared.id)) != Some(declared);
    let script =
        declared.script.iter().filter(|script| request.changes.iter().any(|change| change.path == **script));
    script.cloned().chain(is_new_or_edited.then(|| MAP_FILE.to_owned())).collect()
}
