//! The routines of the repository and of the user, and calling them from scripts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, json};

use super::Routine;
use crate::config::MAP_FILE;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::text;

const FOLDER: &str = "routines";

pub(crate) fn path_in_repository(name: &str) -> String {
    format!("{FOLDER}/{name}.js")
}

pub(crate) struct Library {
    /// The repository's, then the user's. The first to have a name wins.
    pub(crate) folders: [PathBuf; 2],
}

impl Library {
    pub(crate) fn around(dir: &Path) -> Result<Self> {
        let root = dir.ancestors().find(|dir| dir.join(MAP_FILE).is_file() || dir.join(".git").exists());
        Ok(Self { folders: [root.unwrap_or(dir).join(FOLDER), Home::locate()?.data.join(FOLDER)] })
    }

    fn file_of(&self, name: &str) -> Option<PathBuf> {
        self.folders.iter().map(|folder| folder.join(format!("{name}.js"))).find(|file| file.is_file())
    }

    fn names(&self) -> BTreeSet<String> {
        let entries = self.folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
        entries
            .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".js")?.to_owned()))
            .collect()
    }

    /// A file that cannot be read gives its error, and hides no other.
    pub(crate) fn all(&self) -> Vec<Result<Routine>> {
        self.names().iter().filter_map(|name| self.file_of(name)).map(|file| Routine::load(&file)).collect()
    }

    /// By its path, or else by its name.
    pub(crate) fn find(&self, wanted: &str) -> Result<Routine> {
        let file = Some(PathBuf::from(wanted)).filter(|file| file.is_file()).or_else(|| self.file_of(wanted));
        let missing = || {
            let names = self.names();
            let error = Error::usage(format!("there is no routine `{}`", text::printable(wanted)));
            error.hint(match text::closest(wanted, names.iter().map(String::as_str)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "name its file, or see `diffproof routine list`".to_owned(),
            })
        };
        Routine::load(&file.ok_or_else(missing)?)
    }

    /// The one that a routine `needs`: beside it, or else in the library.
    pub(crate) fn needed_by(&self, routine: &Routine) -> Result<Option<Routine>> {
        let load = |name: &String| match routine.path.with_file_name(format!("{name}.js")) {
            beside if beside.is_file() => Routine::load(&beside),
            _ => self.find(name),
        };
        routine.header.needs.as_ref().map(load).transpose()
    }

    pub(crate) fn link(&self, script: &str) -> Result<String> {
        link(script, |name| {
            let read = |file: PathBuf| Ok(text::decode(&super::read_up_to(&file, 1)?).into_owned());
            self.file_of(name).map(read).transpose()
        })
    }
}

/// The script, followed by a `routine` function that holds each routine which the script calls by name.
/// The declaration is hoisted, so the script's own lines keep their numbers.
pub(crate) fn link(script: &str, source_of: impl Fn(&str) -> Result<Option<String>>) -> Result<String> {
    static CALL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)\broutine\(\s*['"`]([\w.-]+)['"`]"#).expect("a valid pattern"));
    if !script.contains("routine(") || script.contains("function routine(") {
        return Ok(script.to_owned());
    }
    let mut known = Map::new();
    for name in BTreeSet::from_iter(CALL.captures_iter(script).map(|call| call[1].to_owned())) {
        let Some(source) = source_of(&name)? else { continue };
        let routine = Routine::parse(Path::new(&path_in_repository(&name)), &source)?;
        known.insert(name, json!({ "header": routine.header, "functions": routine.functions() }));
    }
    if known.is_empty() {
        return Ok(script.to_owned());
    }
    let call = crate::browser::bundle(&[include_str!("call.js"), "return callRoutine;"]);
    let known = serde_json::Value::Object(known);
    Ok(format!("{script}\n;function routine(name, values) {{ return {call}({known}, name, values); }}"))
}
