//! The part of a file that its lock covers.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::scope::Lock;
use super::settings;
use super::syntax::rust;
use crate::config::Map;
use crate::error::Result;
use crate::git::{File, Mode, Snapshot};
use crate::{digest, text};

/// Larger files are locked whole, by their id, and are neither shown nor parsed.
pub(super) const LARGEST_FILE: u64 = 2 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct View {
    /// Names the covered part and its mode.
    pub(super) id: String,
    pub(super) mode: String,
    /// The whole file, unless it is binary or too large.
    pub(super) text: Option<String>,
    /// The covered part, where that is not the whole file.
    part: Option<String>,
}

impl View {
    /// None if there is no such file, or nothing in it that the lock covers.
    pub(super) fn of(
        snapshot: &Snapshot,
        path: &str,
        lock: &Lock,
        earlier_map: Option<&Map>,
    ) -> Result<Option<Self>> {
        let Some(file) = snapshot.get(path) else { return Ok(None) };
        let text = readable_text(snapshot, file)?;
        let part = match (lock, text.as_deref().filter(|_| file.mode != Mode::Symlink)) {
            (Lock::Map, Some(text)) => earlier_map.and_then(|earlier| without_new_workflows(text, earlier)),
            (Lock::Settings, Some(text)) => {
                settings::read(path, text).map(|settings| settings::listing(&settings))
            }
            (Lock::InlineTests, Some(text)) => {
                Some(inline_tests(path, text).into_iter().flat_map(|item| [&text[item], "\n"]).collect())
            }
            _ => None,
        };
        if part.as_deref() == Some("") {
            return Ok(None);
        }
        let mode = match file.mode {
            Mode::Symlink => "a symbolic link",
            Mode::Submodule => "a submodule",
            Mode::Executable if part.is_none() => "an executable file",
            _ => "a plain file",
        };
        let content = part.clone().or_else(|| text.clone()).unwrap_or_else(|| file.id.to_string());
        // Text that is not UTF-8 loses bytes when it is decoded.
        let undecoded =
            (part.is_none() && content.contains('\u{fffd}')).then(|| snapshot.content(file)).transpose()?;
        let undecoded =
            undecoded.map(|bytes| Vec::from_iter(bytes.into_iter().filter(|byte| *byte != b'\r')));
        let id = digest::of(&(mode, content, undecoded));
        Ok(Some(Self { id, mode: mode.to_owned(), text, part }))
    }

    /// What a diff shows of it.
    pub(super) fn shown(&self) -> Option<&str> {
        self.part.as_deref().or(self.text.as_deref())
    }

    pub(super) fn is_link(&self) -> bool {
        self.mode == "a symbolic link"
    }
}

pub(super) fn id(view: Option<&View>) -> Option<&str> {
    view.map(|view| view.id.as_str())
}

pub(super) fn readable_text(snapshot: &Snapshot, file: &File) -> Result<Option<String>> {
    if file.mode == Mode::Submodule || snapshot.size(file)? > LARGEST_FILE {
        return Ok(None);
    }
    let text = text::with_lf(&text::decode(&snapshot.content(file)?));
    Ok((!text.contains('\0')).then_some(text))
}

/// The map in one spelling, with the earlier map's workflows alone, in its order.
fn without_new_workflows(text: &str, earlier: &Map) -> Option<String> {
    let mut map = Map::parse(text).ok()?;
    map.workflows =
        earlier.workflows.iter().filter_map(|workflow| map.workflow(&workflow.id).cloned()).collect();
    let mut value = serde_json::to_value(map).ok()?;
    prune(&mut value, 0);
    serde_yaml::to_string(&value).ok()
}

/// Drops the keys that were left out. Deep in the map an empty list can override a default, so it stays.
fn prune(value: &mut Value, depth: usize) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| prune(item, depth + 1)),
        Value::Object(keys) => keys.retain(|key, value| {
            prune(value, depth + 1);
            let is_empty = value.as_array().is_some_and(Vec::is_empty)
                || value.as_object().is_some_and(|keys| keys.is_empty());
            !(value.is_null() || is_empty && (depth <= 2 || key != "checks"))
        }),
        _ => {}
    }
}

/// The bytes of the items that only tests compile, with their attributes.
pub(super) fn inline_tests(path: &str, text: &str) -> Vec<Range<usize>> {
    let tree = rust::may_hold_tests(text).then(|| rust::GRAMMAR.tree(path, text)).flatten();
    let mut pending = Vec::from_iter(tree.as_ref().map(|tree| tree.root_node()));
    let mut tests = Vec::new();
    while let Some(node) = pending.pop() {
        let attributes = rust::attributes(node);
        let is_item = node.kind() != "attribute_item" && !node.is_extra();
        if is_item && attributes.iter().any(|attribute| rust::marks_test(&text[attribute.byte_range()])) {
            tests.push(attributes[0].start_byte()..node.end_byte());
        } else if matches!(node.kind(), "source_file" | "mod_item" | "declaration_list" | "ERROR") {
            let children: Vec<_> = node.named_children(&mut node.walk()).collect();
            pending.extend(children.into_iter().rev());
        }
    }
    tests
}
