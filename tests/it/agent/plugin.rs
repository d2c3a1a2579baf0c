//! The plugin, `--help` and the commands stay in step.

use serde_json::Value;

use crate::support::{TestRepo, project};

fn read(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

fn json(path: &str) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

/// The front matter and the text of a skill, a command or a subagent.
fn parts(path: &str) -> (Value, String) {
    let text = read(path);
    let (front, body) = text.strip_prefix("---\n").unwrap().split_once("---\n").unwrap();
    (serde_yaml::from_str(front).unwrap(), body.trim().to_owned())
}

fn markdown_files() -> Vec<String> {
    let paths = ignore::Walk::new(project("plugin")).map(|entry| entry.unwrap().into_path());
    paths
        .map(|path| path.display().to_string())
        .filter(|path| path.ends_with(".md") && !path.ends_with("README.md"))
        .collect()
}

#[test]
fn help_is_the_skill() {
    let (_, skill) = parts("plugin/skills/diffproof/SKILL.md");
    let guide = skill.strip_prefix("# diffproof\n").unwrap().trim();
    TestRepo::empty().diffproof(["--help"]).exits(0).says(guide);
}

#[test]
fn every_part_is_named_and_described() {
    for path in markdown_files() {
        let (front, _) = parts(&path);
        let name = path.trim_end_matches("/SKILL.md").trim_end_matches(".md").rsplit('/').next();
        assert_eq!(front["name"].as_str(), name);
        assert!(
            front["description"].as_str().is_some_and(|text| (20..=1024).contains(&text.len())),
            "{path}"
        );
    }
}

#[test]
fn codex_has_the_same_subagents() {
    for name in ["test-author", "qa-explorer", "reviewer"] {
        let (front, body) = parts(&format!("plugin/agents/{name}.md"));
        let codex: toml::Table = read(&format!("plugin/codex/agents/{name}.toml")).parse().unwrap();
        assert_eq!(codex["name"].as_str(), Some(name));
        assert_eq!(codex["description"].as_str(), front["description"].as_str());
        assert_eq!(codex["developer_instructions"].as_str().map(str::trim), Some(body.as_str()));
    }
}

#[test]
fn the_manifests_name_this_version_and_files_that_exist() {
    for vendor in ["claude", "cursor", "codex"] {
        let manifest = json(&format!("plugin/.{vendor}-plugin/plugin.json"));
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
        let paths = manifest
            .as_object()
            .unwrap()
            .values()
            .filter_map(Value::as_str)
            .filter(|text| text.starts_with("./"));
        for path in paths {
            assert!(project("plugin").join(path).exists(), "{vendor}: {path}");
        }
    }
    for folder in [".claude-plugin", ".cursor-plugin", ".agents/plugins"] {
        let source = &json(&format!("{folder}/marketplace.json"))["plugins"][0]["source"];
        assert_eq!(source.as_str().or(source["path"].as_str()), Some("./plugin"));
    }
}
