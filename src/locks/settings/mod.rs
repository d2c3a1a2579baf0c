//! A configuration file as a flat list of its test settings, whatever its format.

pub(super) mod command;
mod formats;
mod pipelines;
mod scripts;

use super::patterns::file_name;
use super::role::Role;

/// A list is one setting for each of its items, all with the same key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Setting {
    /// From the file's top, as in `jest`, `coverageThreshold`, `global`, `lines`.
    pub(super) key: Vec<String>,
    pub(super) value: String,
}

impl Setting {
    pub(super) fn new(key: &[String], value: &str) -> Self {
        Self { key: key.to_vec(), value: value.trim().to_owned() }
    }

    pub(super) fn name(&self) -> &str {
        self.key.last().map_or("", String::as_str)
    }

    /// Whether it is a command under a name that its author chose.
    pub(super) fn is_script(&self) -> bool {
        matches!(self.key.first().map(String::as_str), Some("scripts" | "tasks"))
    }

    /// Whether some part of the key contains one of these words, in any letter case.
    pub(super) fn is_under(&self, words: &[&str]) -> bool {
        self.key.iter().any(|part| words.iter().any(|word| part.to_ascii_lowercase().contains(word)))
    }
}

/// Whether it is the file of a task runner, which no path rule locks.
pub(super) fn lists_tasks(path: &str) -> bool {
    ["taskfile.yml", "taskfile.yaml", "noxfile.py"]
        .iter()
        .any(|name| file_name(path).eq_ignore_ascii_case(name))
}

/// The settings that bear on tests. None if the file cannot be parsed.
pub(super) fn read(path: &str, text: &str) -> Option<Vec<Setting>> {
    let name = file_name(path).to_ascii_lowercase();
    let role = Role::of(path);
    let mut settings = match name.rsplit('.').next().unwrap_or_default() {
        "yml" | "yaml" if role == Role::Automation || lists_tasks(path) => {
            pipelines::read(&formats::yaml(text)?)
        }
        "yml" | "yaml" => formats::flatten(&formats::yaml(text)?),
        "json" | "jsonc" | "nycrc" | "c8rc" | "mocharc" => formats::flatten(&formats::json(text)?),
        "toml" => formats::flatten(&toml::from_str(text).ok()?),
        "ini" | "cfg" | "coveragerc" | "properties" => formats::ini(text),
        "xml" => formats::xml(text)?,
        "config" => vec![Setting::new(&["addopts".to_owned()], text)],
        "gradle" | "kts" => formats::gradle(text),
        "js" | "cjs" | "mjs" | "ts" | "cts" | "mts" => scripts::javascript(path, text)?,
        "jenkinsfile" => pipelines::jenkins(text),
        "py" if lists_tasks(path) => scripts::nox(path, text)?,
        "py" => scripts::python(path, text)?,
        _ => formats::recipes(text),
    };
    if role == Role::Manifest {
        settings.retain(|setting| concerns_tests(&name, setting));
    }
    Some(settings)
}

/// One line for each setting, in an order that does not depend on the file's.
pub(super) fn listing(settings: &[Setting]) -> String {
    let mut sorted: Vec<&Setting> = settings.iter().collect();
    sorted.sort_by_key(|setting| &setting.key);
    sorted.iter().map(|setting| format!("{}: {}\n", setting.key.join("."), setting.value)).collect()
}

pub(super) fn concerns_tests(manifest: &str, setting: &Setting) -> bool {
    let key: Vec<&str> = setting.key.iter().map(String::as_str).collect();
    let is_test_script = |name: &str| command::names_tests(name) || command::runs_tests(&setting.value);
    match (manifest, key.as_slice()) {
        ("package.json", ["jest" | "vitest" | "mocha" | "nyc" | "c8" | "ava" | "tap" | "cypress", ..]) => {
            true
        }
        ("package.json", ["scripts", name]) | ("deno.json" | "deno.jsonc", ["tasks", name, ..]) => {
            is_test_script(name)
        }
        ("makefile" | "justfile", [_, name]) => is_test_script(name),
        ("pyproject.toml", ["tool", "pytest" | "coverage", ..]) => true,
        ("setup.cfg" | "tox.ini", [section, ..])
            if section.contains("pytest") || section.starts_with("coverage:") =>
        {
            true
        }
        ("pyproject.toml" | "tox.ini", _) => {
            setting.is_under(&["command", "script", "task", "ignore_outcome"])
                && is_test_script(setting.name())
                || setting.name() == "ignore_outcome"
        }
        // Every Criterion benchmark turns its harness off.
        ("cargo.toml", ["bench", "harness"]) => false,
        (
            "cargo.toml",
            ["test", ..] | ["profile", "test", ..] | [_, "test" | "doctest" | "autotests" | "harness"],
        ) => true,
        ("pom.xml", [.., last]) => {
            let is_property = key.contains(&"properties")
                && ["skipTests", "skipITs", "testFailureIgnore", "test"].contains(last);
            let is_plugin = setting.is_under(&["surefire", "failsafe", "jacoco", "maven.test."])
                && setting.is_under(&["configuration", "properties", "execution"]);
            is_property || is_plugin && !last.ends_with("version")
        }
        ("build.gradle" | "build.gradle.kts", _) => {
            setting.is_under(&["test", "jacoco"]) && !setting.is_under(&["dependencies", "plugins"])
        }
        (name, key) => {
            key.contains(&"test")
                && (name.starts_with("vite.") || name.starts_with("deno.") && key[0] == "test")
        }
    }
}
