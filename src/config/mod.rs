//! The map and the policy, typed and validated.

mod allow;
mod check;
mod map;
mod paths;
mod policy;
pub(crate) mod route;
pub(crate) mod schema;
mod settings;
mod validate;
mod values;
mod yaml;

pub(crate) use check::Check;
pub(crate) use map::{Allow, App, Hosts, Map, Page, Tests, Workflow};
pub(crate) use paths::{Globs, join};
pub(crate) use policy::{DifferenceKind, Policy, PrePush};
pub(crate) use settings::Settings;
pub(crate) use validate::NEEDS_NOTHING;
pub(crate) use values::Priority;
pub(crate) use yaml::parse as parse_yaml;

pub(crate) const MAP_FILE: &str = "workflow-map.yaml";
pub(crate) const AGENTIGNORE_FILE: &str = ".agentignore";
