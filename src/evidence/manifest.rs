//! The digests of a workflow's evidence, by which a missing or altered file is noticed.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::error::{Error, Kind, Result};

/// By path within the workflow's folder. Empty files are not evidence, and are not listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Manifest(BTreeMap<String, String>);

impl Manifest {
    pub(crate) fn of(dir: &Path) -> Result<Self> {
        let mut files = BTreeMap::new();
        for entry in ignore::WalkBuilder::new(dir).standard_filters(false).build() {
            let entry = entry.map_err(|error| Error::caused_by(Kind::Io, &error))?;
            if let Some(digest) = digest_of(entry.path()) {
                let name = entry.path().strip_prefix(dir).unwrap_or(entry.path());
                files.insert(name.to_string_lossy().replace('\\', "/"), digest);
            }
        }
        Ok(Self(files))
    }

    /// Whether it lists what a run must leave: a command's test results, or a script to replay and a picture.
    pub(crate) fn is_complete(&self) -> bool {
        let has_picture = self.0.keys().any(|name| name.starts_with("steps/"));
        self.contains("junit.xml") || (self.contains("replay.spec.ts") && has_picture)
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The first listed file that is missing from `dir`, altered, or not inside it.
    pub(crate) fn first_damaged(&self, dir: &Path) -> Option<&str> {
        let is_intact = |name: &str, expected: &String| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
                && digest_of(&dir.join(name)).as_ref() == Some(expected)
        };
        self.0.iter().find(|(name, expected)| !is_intact(name, expected)).map(|(name, _)| name.as_str())
    }

    pub(crate) fn copy(&self, from: &Path, to: &Path) -> Result<()> {
        for name in self.names() {
            let target = to.join(name);
            fs_err::create_dir_all(target.parent().unwrap_or(to))?;
            fs_err::copy(from.join(name), target)?;
        }
        Ok(())
    }
}

/// None unless the path is a regular file with something in it.
pub(crate) fn digest_of(path: &Path) -> Option<String> {
    path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() > 0)?;
    Some(digest::of_bytes(&std::fs::read(path).ok()?))
}
