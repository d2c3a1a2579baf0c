//! What each changed file means for the plan, once the map has had its say.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::Request;
use crate::config::{AGENTIGNORE_FILE, MAP_FILE, Map};
use crate::git::{Change, ChangeKind};
use crate::impact::{Effect, FileImpact};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct FileEntry {
    pub(crate) path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) old_path: Option<String>,
    pub(crate) change: ChangeKind,
    pub(crate) effect: Effect,
    pub(crate) reason: String,
    /// The base's `ignore:` leaves it to some other check.
    pub(crate) ignored: bool,
    /// The ids of the workflows whose `paths` name it.
    #[serde(skip)]
    pub(super) claimed_by: Vec<String>,
    /// The hash of each changed symbol's tokens.
    #[serde(skip)]
    pub(super) fingerprints: BTreeMap<String, String>,
}

impl FileEntry {
    pub(crate) fn needs_qa(&self) -> bool {
        self.effect != Effect::None
    }
}

pub(super) fn classify(request: &Request) -> Vec<FileEntry> {
    let analysed: HashMap<&str, &FileImpact> =
        request.impact.files.iter().map(|file| (file.path.as_str(), file)).collect();
    request
        .changes
        .iter()
        .map(|change| entry(request, change, analysed.get(change.path.as_str()).copied()))
        .collect()
}

fn entry(request: &Request, change: &Change, impact: Option<&FileImpact>) -> FileEntry {
    let map = &request.settings.map;
    let ignored = change.paths().all(|path| request.settings.ignore.matches(path));
    let mut claimed_by = Vec::new();
    if !ignored && !impact.is_some_and(|file| file.inert) {
        let claiming =
            map.workflows.iter().filter(|workflow| change.paths().any(|path| workflow.paths.matches(path)));
        claimed_by.extend(claiming.map(|workflow| workflow.id.clone()));
    }
    let is_gate_file =
        |path| is_gate_file(map, path) || request.map_before.is_some_and(|map| is_gate_file(map, path));
    let (effect, reason) = match impact {
        _ if ignored => (Effect::None, "not verified here: the map ignores it".to_owned()),
        Some(file) if file.effect == Effect::Runtime => (file.effect, file.reason.clone()),
        _ if !claimed_by.is_empty() => {
            (Effect::Runtime, format!("in the `paths` of {}", claimed_by.join(", ")))
        }
        _ if change.paths().all(is_gate_file) => (Effect::None, "one of the gate's own files".to_owned()),
        Some(file) => (file.effect, file.reason.clone()),
        None => (Effect::Unknown, "it was not analysed".to_owned()),
    };
    FileEntry {
        path: change.path.clone(),
        old_path: change.old_path.clone(),
        change: change.kind,
        effect,
        reason,
        ignored,
        claimed_by,
        fingerprints: fingerprints(change, impact),
    }
}

fn is_gate_file(map: &Map, path: &str) -> bool {
    [MAP_FILE, AGENTIGNORE_FILE].contains(&path)
        || map.scripts().any(|script| script == path)
        || map.policy_file().as_deref() == Some(path)
}

fn fingerprints(change: &Change, impact: Option<&FileImpact>) -> BTreeMap<String, String> {
    let mut by_symbol: BTreeMap<String, String> = BTreeMap::new();
    for (symbol, hash) in impact.iter().flat_map(|file| &file.fingerprints) {
        by_symbol.entry(symbol.clone()).or_default().push_str(hash);
    }
    if by_symbol.is_empty() {
        let blob =
            change.new.as_ref().map_or("deleted".to_owned(), |file| format!("{} {:?}", file.id, file.mode));
        by_symbol.insert(String::new(), blob);
    }
    by_symbol
}
