//! What a path is to the locks, by the default patterns in `policies/locked-paths.txt`.

use std::sync::LazyLock;

use super::patterns::Patterns;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Gate,
    Automation,
    Runner,
    Snapshot,
    Manifest,
    Test,
    /// Anything else: the code under test.
    Code,
}

static SECTIONS: LazyLock<Vec<(Role, Patterns)>> = LazyLock::new(|| {
    let sections = include_str!("../../policies/locked-paths.txt").split("\n[").skip(1);
    let section = |section: &'static str| {
        let (name, lines) = section.split_once(']').expect("a section's name is in brackets");
        let role = match name {
            "gate" => Role::Gate,
            "automation" => Role::Automation,
            "runner" => Role::Runner,
            "snapshots" => Role::Snapshot,
            "manifests" => Role::Manifest,
            "tests" => Role::Test,
            other => unreachable!("locked-paths.txt has no section [{other}]"),
        };
        (role, Patterns::parse(lines.lines()))
    };
    sections.map(section).collect()
});

impl Role {
    pub(super) fn of(path: &str) -> Self {
        SECTIONS.iter().find(|(_, patterns)| patterns.any_match(path)).map_or(Self::Code, |(role, _)| *role)
    }
}
