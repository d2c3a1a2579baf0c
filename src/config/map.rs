//! `workflow-map.yaml`: what a team knows about its apps and no import shows.

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paths::{self, Globs};
use super::values::{self, Priority};
use super::{Check, MAP_FILE, validate, yaml};
use crate::error::Result;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "keys such as `apps:` and `workflows:`")]
pub(crate) struct Map {
    #[schemars(range(min = 1, max = 1))]
    #[serde(skip_serializing)]
    pub(crate) version: Option<u64>,
    /// A preset (default, strict, agents or advisory), or the path of a policy file. Read from the base.
    pub(crate) policy: Option<String>,
    /// Listing any turns off the discovery of others.
    #[serde(deserialize_with = "values::list")]
    pub(crate) apps: Vec<App>,
    /// Environment variables that scripts may read. They are masked in all evidence.
    #[serde(deserialize_with = "values::list")]
    pub(crate) secrets: Vec<String>,
    /// Values for route parameters: by route pattern, or `*`; then by the parameter's name.
    #[schemars(with = "BTreeMap<String, BTreeMap<String, String>>")]
    pub(crate) params: IndexMap<String, IndexMap<String, String>>,
    /// Paths that are not this gate's job. Read from the base.
    pub(crate) ignore: Globs,
    /// Files that the app's own tools rewrite while it runs.
    pub(crate) generated: Globs,
    /// Errors that are only warnings. Read from the base.
    #[serde(deserialize_with = "values::list")]
    pub(crate) allow: Vec<Allow>,
    /// CSS selectors of what changes by itself, and is left out when pages are compared with the base.
    #[serde(deserialize_with = "values::list")]
    pub(crate) masks: Vec<String>,
    pub(crate) tests: Option<Tests>,
    /// Flows with a name, a script or checks.
    #[serde(deserialize_with = "values::list")]
    pub(crate) workflows: Vec<Workflow>,
}

impl Map {
    pub(crate) fn parse(source: &str) -> Result<Self> {
        let map = yaml::parse(MAP_FILE, source)?;
        validate::map(&map, source)?;
        Ok(map)
    }

    pub(crate) fn workflow(&self, id: &str) -> Option<&Workflow> {
        self.workflows.iter().find(|workflow| workflow.id == id)
    }

    pub(crate) fn app(&self, root: &str) -> Option<&App> {
        self.apps.iter().find(|app| app.root == root)
    }

    /// Whether a run may rewrite this file: it is `generated`, or the results of a `command`.
    pub(crate) fn is_regenerated(&self, path: &str) -> bool {
        self.generated.matches(path)
            || self.workflows.iter().any(|workflow| workflow.junit.as_deref() == Some(path))
    }

    /// The flow scripts, from the repository's root.
    pub(crate) fn scripts(&self) -> impl Iterator<Item = &str> {
        self.workflows.iter().filter_map(|workflow| workflow.script.as_deref())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "an app, such as `{ root: ., start: npm run dev }`")]
pub(crate) struct App {
    /// The app's folder, in which its commands run.
    #[serde(default = "repository_root", deserialize_with = "paths::inside")]
    pub(crate) root: String,
    /// A command that runs only in an exported copy of a revision.
    pub(crate) install: Option<String>,
    /// A command that runs before each start: builds, services, migrations.
    pub(crate) setup: Option<String>,
    /// A command that always follows `setup`.
    pub(crate) teardown: Option<String>,
    /// A command that stays in the foreground and listens on `$PORT`.
    pub(crate) start: Option<String>,
    /// Instead of `start`: a folder that diffproof serves.
    #[serde(rename = "static")]
    pub(crate) static_dir: Option<String>,
    /// Instead of `start`: an app that is already running.
    pub(crate) url: Option<String>,
    /// A path that is polled until it answers below 400.
    pub(crate) ready: Option<String>,
    /// Seconds, or a span such as `3m`.
    #[schemars(with = "Option<String>")]
    #[serde(deserialize_with = "values::duration")]
    pub(crate) start_timeout: Option<Duration>,
    /// Fixes the port.
    pub(crate) port: Option<u16>,
    /// More variables. They may refer to `$PORT`, `$RUN_DIR` and others.
    #[schemars(with = "BTreeMap<String, String>")]
    pub(crate) env: IndexMap<String, String>,
    /// Files of variables, read from the checkout and never copied.
    #[serde(deserialize_with = "values::list")]
    pub(crate) env_files: Vec<String>,
    /// From a route prefix to a URL, for hosts and base paths.
    #[schemars(with = "BTreeMap<String, String>")]
    pub(crate) mounts: IndexMap<String, String>,
    pub(crate) hosts: Hosts,
    /// Defaults for discovered routes, by pattern. Later matches override earlier ones.
    #[schemars(with = "BTreeMap<String, Page>")]
    pub(crate) pages: IndexMap<String, Page>,
}

fn repository_root() -> String {
    ".".to_owned()
}

impl App {
    /// The folder that diffproof serves, from the repository's root.
    pub(crate) fn served_dir(&self) -> Option<String> {
        self.static_dir.as_ref().map(|dir| paths::join(&self.root, dir))
    }
}

/// Host names, in which `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Hosts {
    /// Hosts whose failures count.
    #[serde(deserialize_with = "values::list")]
    pub(crate) first_party: Vec<String>,
    /// Hosts that pages may not reach.
    #[serde(deserialize_with = "values::list")]
    pub(crate) block: Vec<String>,
    /// With any entry here, pages reach only these hosts and the first-party ones.
    #[serde(deserialize_with = "values::list")]
    pub(crate) only: Vec<String>,
}

/// Defaults for the discovered routes that a pattern selects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Page {
    /// The workflow whose cookies and storage it starts from, or `none`.
    pub(crate) needs: Option<String>,
    #[serde(deserialize_with = "values::optional_list")]
    pub(crate) checks: Option<Vec<Check>>,
    /// The reason for not entering the page.
    pub(crate) skip: Option<String>,
    /// The path to load.
    pub(crate) entry: Option<String>,
    /// The answer to expect, such as 404.
    pub(crate) status: Option<u16>,
    pub(crate) priority: Option<Priority>,
}

/// A console message or a failed request that is not a failure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a rule, such as `{ console: ResizeObserver loop, reason: Noise }`"
)]
pub(crate) struct Allow {
    /// Part of the message.
    pub(crate) console: Option<String>,
    /// A whole path or URL, in which `*` stands for any text, perhaps after a method: `HEAD /`, `/api/*`.
    pub(crate) request: Option<String>,
    pub(crate) reason: Option<String>,
}

/// The team's own suite, for `locks replay`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tests {
    /// The command that runs it.
    pub(crate) run: String,
    /// The JUnit file that it writes, or a folder of them.
    #[serde(deserialize_with = "paths::inside")]
    pub(crate) junit: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a workflow, such as `{ id: checkout, entry: /cart }`")]
pub(crate) struct Workflow {
    pub(crate) id: String,
    pub(crate) title: Option<String>,
    /// Its priority whenever it is affected.
    pub(crate) priority: Option<Priority>,
    /// The path that is loaded first.
    pub(crate) entry: Option<String>,
    /// The entry's expected answer, such as 404.
    pub(crate) status: Option<u16>,
    /// Its app's root, where there are several.
    #[serde(default, deserialize_with = "paths::optional_inside")]
    pub(crate) app: Option<String>,
    /// Other pages and endpoints that it visits.
    #[serde(default, deserialize_with = "values::list")]
    pub(crate) routes: Vec<String>,
    /// Files that it depends on and no import shows.
    #[serde(default)]
    pub(crate) paths: Globs,
    /// The workflow whose cookies, storage and provided values it starts from.
    pub(crate) needs: Option<String>,
    /// If false, it is never retried, and never run on the base.
    pub(crate) repeatable: Option<bool>,
    /// It runs alone.
    #[serde(default)]
    pub(crate) exclusive: bool,
    /// Seconds, or a span such as `3m`.
    #[schemars(with = "Option<String>")]
    #[serde(default, deserialize_with = "values::duration")]
    pub(crate) timeout: Option<Duration>,
    /// A flow script, in Playwright's API.
    #[serde(default, deserialize_with = "paths::optional_inside")]
    pub(crate) script: Option<String>,
    /// Instead of a script: a run of your own Playwright or Cypress, judged by `junit`.
    pub(crate) command: Option<String>,
    /// The JUnit file that `command` writes.
    #[serde(default, deserialize_with = "paths::optional_inside")]
    pub(crate) junit: Option<String>,
    /// They run last.
    #[serde(default, deserialize_with = "values::list")]
    pub(crate) checks: Vec<Check>,
}
