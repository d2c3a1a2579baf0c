//! The repository's `package.json` files.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::impact::files::Files;
use crate::impact::{paths, roles};

pub(crate) const DEPENDENCY_FIELDS: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

/// Manifests by their folder. One that is not valid JSON is `null`.
pub(crate) struct Packages(pub BTreeMap<String, Value>);

impl Packages {
    pub(crate) fn read(files: &Files<'_>) -> Self {
        let is_manifest = |path: &str| paths::name(path) == "package.json" && !path.contains("node_modules/");
        let manifests = files.all().filter(|&file| is_manifest(files.path(file))).map(|file| {
            let path = files.path(file);
            let manifest: Value = serde_json::from_str(&files.text(file)).unwrap_or_default();
            if !manifest.is_object() && !roles::is_test(path) {
                files.note(format!("{path} is not valid JSON, so its dependencies and exports are unknown"));
            }
            (paths::dir(path).to_owned(), manifest)
        });
        Self(manifests.collect())
    }

    /// The folder of the innermost package that holds `path`, or the repository's root.
    pub(crate) fn holding<'p>(&self, path: &'p str) -> &'p str {
        paths::ancestors(path).find(|dir| self.0.contains_key(*dir)).unwrap_or("")
    }

    /// The version range of `package` that the innermost manifest at or above `dir` asks for.
    pub(crate) fn version(&self, dir: &str, package: &str) -> Option<&str> {
        let manifest = self.0.get(self.holding(&paths::join(dir, "package.json")))?;
        DEPENDENCY_FIELDS[..2].iter().find_map(|&field| manifest[field][package].as_str())
    }

    pub(crate) fn dependencies(manifest: &Value) -> impl Iterator<Item = (&String, &Value)> {
        DEPENDENCY_FIELDS.iter().filter_map(|&field| manifest[field].as_object()).flatten()
    }
}
