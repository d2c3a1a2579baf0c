//! The usage guide. The plugin's skill is its one source, for `--help` and for the MCP server too.

const SKILL: &str = include_str!("../../plugin/skills/diffproof/SKILL.md");

/// From its first section on, without the front matter and the title.
pub(crate) fn whole() -> &'static str {
    SKILL.find("## ").map_or(SKILL, |start| &SKILL[start..])
}

/// The first section.
pub(super) fn the_loop() -> &'static str {
    whole().split("\n## ").next().unwrap_or_default()
}
