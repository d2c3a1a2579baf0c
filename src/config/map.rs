//! `workflow-map.yaml`: what a team knows about its apps and no import shows.

use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::paths::{self, Globs};
use super::values::{self, Priority};
use super::{Check, MAP_FILE, validate, yaml};
use crate::error::Result;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "keys such as `apps:` and `workflows:`")]
pub(crate) struct Map {
    #[serde(skip_serializing)]
    pub(crate) version: Option<u64>,
    pub(crate) policy: Option<String>,
    #[serde(deserialize_with = "values::list")]
    pub(crate) apps: Vec<App>,
    #[serde(deserialize_with = "values::list")]
    pub(crate) secrets: Vec<String>,
    /// By route pattern, or `*`; then by the parameter's name.
    pub(crate) params: IndexMap<String, IndexMap<String, String>>,
    pub(crate) ignore: Globs,
    /// Files that the app's own tools rewrite while it runs.
    pub(crate) generated: Globs,
    #[serde(deserialize_with = "values::list")]
    pub(crate) allow: Vec<Allow>,
    /// CSS selectors of what changes by itself, and is left out when pages are compared with the base.
    #[serde(deserialize_with = "values::list")]
    pub(crate) masks: Vec<String>,
    pub(crate) tests: Option<Tests>,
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an app, such as `{ root: ., start: npm run dev }`")]
pub(crate) struct App {
    #[serde(default = "repository_root", deserialize_with = "paths::inside")]
    pub(crate) root: String,
    pub(crate) install: Option<String>,
    pub(crate) setup: Option<String>,
    pub(crate) teardown: Option<String>,
    pub(crate) start: Option<String>,
    #[serde(rename = "static")]
    pub(crate) static_dir: Option<String>,
    pub(crate) url: Option<String>,
    pub(crate) ready: Option<String>,
    #[serde(deserialize_with = "values::duration")]
    pub(crate) start_timeout: Option<Duration>,
    pub(crate) port: Option<u16>,
    pub(crate) env: IndexMap<String, String>,
    #[serde(deserialize_with = "values::list")]
    pub(crate) env_files: Vec<String>,
    pub(crate) mounts: IndexMap<String, String>,
    pub(crate) hosts: Hosts,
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Hosts {
    #[serde(deserialize_with = "values::list")]
    pub(crate) first_party: Vec<String>,
    #[serde(deserialize_with = "values::list")]
    pub(crate) block: Vec<String>,
    /// With any entry here, pages reach only these hosts and the first-party ones.
    #[serde(deserialize_with = "values::list")]
    pub(crate) only: Vec<String>,
}

/// Defaults for the discovered routes that a pattern selects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Page {
    pub(crate) needs: Option<String>,
    pub(crate) checks: Option<Vec<Check>>,
    /// The reason for not entering the page.
    pub(crate) skip: Option<String>,
    pub(crate) entry: Option<String>,
    pub(crate) status: Option<u16>,
    pub(crate) priority: Option<Priority>,
}

/// A console message or a failed request that is not a failure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a rule, such as `{ console: ResizeObserver loop, reason: Noise }`"
)]
pub(crate) struct Allow {
    /// Part of the message.
    pub(crate) console: Option<String>,
    /// Part of the URL, in which `*` stands for any text.
    pub(crate) request: Option<String>,
    pub(crate) reason: Option<String>,
}

/// The team's own suite, for `locks replay`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tests {
    pub(crate) run: String,
    #[serde(deserialize_with = "paths::inside")]
    pub(crate) junit: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a workflow, such as `{ id: checkout, entry: /cart }`")]
pub(crate) struct Workflow {
    pub(crate) id: String,
    pub(crate) title: Option<String>,
    pub(crate) priority: Option<Priority>,
    pub(crate) entry: Option<String>,
    pub(crate) status: Option<u16>,
    #[serde(default, deserialize_with = "paths::optional_inside")]
    pub(crate) app: Option<String>,
    #[serde(default, deserialize_with = "values::list")]
    pub(crate) routes: Vec<String>,
    #[serde(default)]
    pub(crate) paths: Globs,
    pub(crate) needs: Option<String>,
    pub(crate) repeatable: Option<bool>,
    #[serde(default)]
    pub(crate) exclusive: bool,
    #[serde(default, deserialize_with = "values::duration")]
    pub(crate) timeout: Option<Duration>,
    #[serde(default, deserialize_with = "paths::optional_inside")]
    pub(crate) script: Option<String>,
    pub(crate) command: Option<String>,
    #[serde(default, deserialize_with = "paths::optional_inside")]
    pub(crate) junit: Option<String>,
    #[serde(default, deserialize_with = "values::list")]
    pub(crate) checks: Vec<Check>,
}
