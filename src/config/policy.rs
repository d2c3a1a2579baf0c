//! How strict the gate is. The presets are data, in `policies/`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map as Keys, Value};

use super::{Priority, values, yaml};
use crate::error::{Error, Result};

const PRESETS: [(&str, &str); 4] = [
    ("default", include_str!("../../policies/default.yaml")),
    ("strict", include_str!("../../policies/strict.yaml")),
    ("agents", include_str!("../../policies/agents.yaml")),
    ("advisory", include_str!("../../policies/advisory.yaml")),
];

/// `policies/default.yaml` explains each key, and holds the real defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "keys such as `extends:` and `flaky_fails:`")]
pub(crate) struct Policy {
    #[schemars(range(min = 1, max = 1))]
    #[serde(skip_serializing)]
    version: Option<u64>,
    /// The preset whose keys hold where this file has none.
    #[serde(skip_serializing)]
    extends: Option<String>,

    pub(crate) require_approval: bool,
    low_risk: LowRisk,
    pub(crate) record_before_approval: bool,
    pub(crate) approval_follows_workflows: bool,

    pub(crate) lock_new_tests: bool,
    pub(crate) allow_added_cases: bool,
    #[serde(deserialize_with = "values::list")]
    pub(crate) locked_paths: Vec<String>,
    pub(crate) review_command: Option<String>,

    pub(crate) flaky_fails: bool,
    pub(crate) questions_block: bool,
    pub(crate) left_out_p0_blocks: bool,
    pub(crate) enforce: bool,

    coverage: bool,
    #[schemars(range(max = 100), extend("type" = ["integer", "string"], "pattern" = "^(100|[0-9]{1,2})%?$"))]
    #[serde(deserialize_with = "percentage")]
    pub(crate) min_coverage: u8,
    pub(crate) untouched_p0_fails: bool,

    pub(crate) compare_passing: bool,
    #[serde(deserialize_with = "values::list")]
    pub(crate) differences_block: Vec<DifferenceKind>,

    pub(crate) pre_push: PrePush,
    pub(crate) author_may_approve: bool,
    pub(crate) require_code_owner: bool,
    pub(crate) record_forks: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("enum" = ["none", "P1", "P2", "p1", "p2"]))]
enum LowRisk {
    #[default]
    #[serde(rename = "none")]
    None,
    #[serde(alias = "p1")]
    P1,
    #[serde(alias = "p2")]
    P2,
}

/// A way in which a workflow can look different here and on the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DifferenceKind {
    Outline,
    Pixels,
    Requests,
    Console,
    Layout,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PrePush {
    #[default]
    Gate,
    Locks,
}

fn percentage<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
    let typed = Value::deserialize(deserializer)?.to_string();
    let typed = typed.trim_matches('"');
    let percent = typed.trim_end_matches('%').parse::<u8>().ok().filter(|percent| *percent <= 100);
    percent.ok_or_else(|| {
        serde::de::Error::custom(format!("`{typed}` is not a whole percentage, from 0 to 100"))
    })
}

impl Policy {
    pub(crate) fn standard() -> Self {
        Self::preset("default").expect("the default preset exists")
    }

    pub(crate) fn preset(name: &str) -> Option<Self> {
        let (name, source) = PRESETS.iter().find(|(preset, _)| preset.eq_ignore_ascii_case(name))?;
        let policy = if *name == "default" { yaml::parse(name, source) } else { Self::parse(name, source) };
        Some(policy.expect("the presets are valid"))
    }

    pub(super) fn preset_names() -> String {
        PRESETS.map(|(name, _)| name).join(", ")
    }

    /// The keys of the file `name`, over those of the preset that it extends.
    pub(super) fn parse(name: &str, source: &str) -> Result<Self> {
        let own: Self = yaml::parse(name, source)?;
        let parent = own.extends.as_deref().unwrap_or("default");
        let parent = Self::preset(parent).ok_or_else(|| {
            Error::config(format!("{name} extends `{parent}`, which is not a preset"))
                .hint(format!("the presets are {}", Self::preset_names()))
        })?;
        let written: Keys<String, Value> = yaml::parse(name, source)?;
        let mut keys = parent.keys();
        keys.extend(own.keys().into_iter().filter(|(key, _)| written.contains_key(key)));
        Ok(serde_json::from_value(keys.into())?)
    }

    /// The keys that differ from the default. A key that a later version adds changes no digest.
    pub(crate) fn differences(&self) -> Keys<String, Value> {
        let standard = Self::standard().keys();
        self.keys().into_iter().filter(|(key, value)| standard.get(key) != Some(value)).collect()
    }

    /// The most urgent priority that a plan may have and still need no approval.
    pub(crate) fn low_risk(&self) -> Option<Priority> {
        match self.low_risk {
            LowRisk::None => None,
            LowRisk::P1 => Some(Priority::P1),
            LowRisk::P2 => Some(Priority::P2),
        }
    }

    /// A policy cannot ask for coverage and not collect it.
    pub(crate) fn wants_coverage(&self) -> bool {
        self.coverage || self.min_coverage > 0 || self.untouched_p0_fails
    }

    /// This policy without what it allows on trust, for code from outside the team.
    pub(crate) fn for_forks(self) -> Self {
        Self {
            require_approval: true,
            low_risk: LowRisk::None,
            record_before_approval: false,
            approval_follows_workflows: false,
            allow_added_cases: false,
            ..self
        }
    }

    /// What the default preset says after the key's value.
    pub(super) fn comment_on(key: &str) -> Option<&'static str> {
        let line = PRESETS[0].1.lines().find(|line| line.split(':').next() == Some(key))?;
        Some(line.split_once(" # ")?.1)
    }

    pub(super) fn keys(&self) -> Keys<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(keys)) => keys,
            _ => unreachable!("a policy is a struct of plain values"),
        }
    }
}
