//! What turns the head into the head's code under the base's tests, for `locks replay`.

use serde_json::Value;

use super::patterns::file_name;
use super::role::Role;
use super::scope::Scope;
use super::settings::{self, Setting, command};
use super::{Request, view};
use crate::error::Result;
use crate::git::File;

pub(crate) enum Restoration {
    Remove(String),
    /// The base's own file.
    Put(File),
    /// A file of the head, with the base's tests or test settings in it.
    Write {
        path: String,
        text: String,
    },
}

/// Removals come first, since a file may stand where the base had a folder.
pub(crate) fn restorations(request: &Request) -> Result<Vec<Restoration>> {
    super::on_deep_stacks(|| {
        let scope = Scope::new(request)?;
        let mut steps = Vec::new();
        for change in request.changes {
            let new = change.new.as_ref().map(|file| file.path.as_str());
            let is_whole = |path: &str| {
                matches!(scope.role(path), Role::Test | Role::Runner | Role::Snapshot)
                    || path.ends_with(".sh") && command::names_tests(file_name(path))
            };
            steps.extend(new.filter(|path| is_whole(path)).map(|path| Restoration::Remove(path.to_owned())));
            match (&change.old, new) {
                (Some(old), _) if is_whole(&old.path) => steps.push(Restoration::Put(old.clone())),
                (old, Some(path)) if !is_whole(path) => {
                    steps.extend(part_of(request, old.as_ref(), path, scope.role(path))?)
                }
                _ => {}
            }
        }
        steps.sort_by_key(|step| !matches!(step, Restoration::Remove(_)));
        Ok(steps)
    })?
}

fn part_of(request: &Request, old: Option<&File>, path: &str, role: Role) -> Result<Option<Restoration>> {
    if role != Role::Manifest && !path.ends_with(".rs") {
        return Ok(None);
    }
    let before = old.map(|old| request.base.text(&old.path)).transpose()?.flatten().unwrap_or_default();
    let after = request.head.text(path)?.unwrap_or_default();
    let write = |text| Restoration::Write { path: path.to_owned(), text };
    let listing = |text: &str| {
        settings::read(path, text).map(|settings| settings::listing(&settings)).unwrap_or_default()
    };
    Ok(match old {
        _ if role != Role::Manifest => Some(write(with_inline_tests(path, &before, &after))),
        _ if listing(&before) == listing(&after) => None,
        _ if file_name(path) == "package.json" => with_test_keys(&before, &after).map(write),
        Some(old) => Some(Restoration::Put(old.clone())),
        None => Some(Restoration::Remove(path.to_owned())),
    })
}

/// Each of the base's test items takes the place of one of the head's. Those left over go at the end.
fn with_inline_tests(path: &str, before: &str, after: &str) -> String {
    let mut earlier = view::inline_tests(path, before).into_iter().map(|item| &before[item]);
    let (mut text, mut copied) = (String::new(), 0);
    for item in view::inline_tests(path, after) {
        text.extend([&after[copied..item.start], earlier.next().unwrap_or_default()]);
        copied = item.end;
    }
    text.push_str(&after[copied..]);
    text.extend(earlier.flat_map(|item| ["\n", item]));
    text
}

/// The head's dependencies and exports, with the base's runner keys and test scripts.
fn with_test_keys(before: &str, after: &str) -> Option<String> {
    let earlier: Value = serde_json::from_str(before).unwrap_or_default();
    let mut package: Value = serde_json::from_str(after).ok()?;
    for parent in [None, Some("scripts")] {
        let is_test_key = |name: &str, value: &Value| {
            let key: Vec<String> = parent.into_iter().chain([name]).map(str::to_owned).collect();
            settings::concerns_tests("package.json", &Setting::new(&key, value.as_str().unwrap_or_default()))
        };
        let top = package.as_object_mut()?;
        let keys = match parent {
            Some(parent) => top.entry(parent).or_insert_with(|| serde_json::json!({})).as_object_mut()?,
            None => top,
        };
        keys.retain(|name, value| !is_test_key(name, value));
        let theirs = parent.map_or(&earlier, |parent| &earlier[parent]).as_object().into_iter().flatten();
        keys.extend(
            theirs
                .filter(|(name, value)| is_test_key(name, value))
                .map(|(name, value)| (name.clone(), value.clone())),
        );
    }
    serde_json::to_string_pretty(&package).ok()
}
