//! Which packages differ between two lockfiles of npm, pnpm, Yarn or Bun.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::impact::paths;

#[derive(Default)]
struct Package {
    /// What the lockfile says of each installed copy.
    copies: BTreeSet<String>,
    needs: BTreeSet<String>,
}

type Lock = BTreeMap<String, Package>;

pub(super) const NAMES: [&str; 6] =
    ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"];

pub(super) fn is_one(path: &str) -> bool {
    NAMES.contains(&paths::name(path))
}

/// The packages that changed, and those that depend on them. None if a side cannot be read.
pub(super) fn changed(path: &str, before: &str, after: &str) -> Option<BTreeSet<String>> {
    let (before, after) = (parse(path, before)?, parse(path, after)?);
    let copies = |lock: &'_ Lock, name: &str| lock.get(name).map(|package| package.copies.clone());
    let differing =
        before.keys().chain(after.keys()).filter(|name| copies(&before, name) != copies(&after, name));
    Some(with_dependents(differing.collect(), &[&before, &after]))
}

/// A package, and those that depend on it in a lockfile.
pub(super) fn dependents(path: &str, text: &str, package: &String) -> BTreeSet<String> {
    with_dependents(vec![package], &[&parse(path, text).unwrap_or_default()])
}

fn with_dependents<'l>(mut pending: Vec<&'l String>, locks: &[&'l Lock]) -> BTreeSet<String> {
    let mut needed_by = BTreeMap::<&String, Vec<&String>>::new();
    for (name, package) in locks.iter().copied().flatten() {
        package.needs.iter().for_each(|need| needed_by.entry(need).or_default().push(name));
    }
    let mut changed = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if changed.insert(name.clone()) && !name.starts_with("@types/") {
            pending.extend(needed_by.get(name).into_iter().flatten());
        }
    }
    changed
}

fn parse(path: &str, text: &str) -> Option<Lock> {
    let mut lock = Lock::new();
    match paths::name(path) {
        _ if text.is_empty() => {}
        "bun.lockb" => return None,
        "yarn.lock" | "pnpm-lock.yaml" if text.contains("\n<<<<<<<") => return None,
        "yarn.lock" => indented(text.lines(), 0, "", &mut lock),
        "pnpm-lock.yaml" => pnpm(text, &mut lock),
        "bun.lock" => {
            for (key, entry) in super::manifest::relaxed_json(text)?["packages"].as_object()? {
                add(
                    &mut lock,
                    name_in(entry[0].as_str().unwrap_or(key)),
                    format!("{key} {}", entry[0]),
                    &[&entry[2]["dependencies"], &entry[2]["optionalDependencies"]],
                );
            }
        }
        _ => npm(&serde_json::from_str(text).ok()?, &mut lock),
    }
    // A format that yields nothing is one that is not understood.
    (!lock.is_empty() || text.lines().count() < 30).then_some(lock)
}

fn add(lock: &mut Lock, name: &str, copy: String, needs: &[&Value]) {
    let package = lock.entry(name.to_owned()).or_default();
    package.copies.insert(copy);
    package
        .needs
        .extend(needs.iter().filter_map(|needs| needs.as_object()).flat_map(|needs| needs.keys().cloned()));
}

fn npm(document: &Value, lock: &mut Lock) {
    let is_flat = document["packages"].is_object();
    for (key, entry) in
        document[if is_flat { "packages" } else { "dependencies" }].as_object().into_iter().flatten()
    {
        let Some(name) = key.rsplit_once("node_modules/").map(|(_, name)| name).or((!is_flat).then_some(key))
        else {
            continue;
        };
        // The registry's address alone is no change, where a checksum shows the content.
        let content = entry.get("integrity").unwrap_or(&entry["resolved"]);
        add(
            lock,
            name,
            format!("{key} {} {content}", entry["version"]),
            &[&entry["dependencies"], &entry["optionalDependencies"], &entry["requires"]],
        );
        if !is_flat {
            npm(entry, lock);
        }
    }
}

fn pnpm(text: &str, lock: &mut Lock) {
    for (section, body) in blocks(text.lines(), 0) {
        match section.trim_end_matches(':') {
            "importers" => blocks(body.into_iter(), 2)
                .into_iter()
                .for_each(|(importer, body)| indented(body.into_iter(), 6, importer, lock)),
            "packages" | "snapshots" | "dependencies" | "devDependencies" | "patchedDependencies" => {
                indented(body.into_iter(), 2, "", lock)
            }
            _ => {}
        }
    }
}

/// Reads entries that start with a package's name at one depth, and go on below it.
fn indented<'t>(lines: impl Iterator<Item = &'t str>, depth: usize, place: &str, lock: &mut Lock) {
    for (header, body) in blocks(lines, depth) {
        let package = lock.entry(name_in(header).to_owned()).or_default();
        // A formatter may wrap and requote the YAML.
        let is_layout = |letter: char| letter.is_whitespace() || matches!(letter, '\'' | '"' | ',');
        package.copies.insert([place, header, &body.concat()].concat().replace(is_layout, ""));
        let lists = blocks(body.into_iter(), depth + 2)
            .into_iter()
            .filter(|(key, _)| matches!(*key, "dependencies:" | "optionalDependencies:"));
        package.needs.extend(lists.flat_map(|(_, needs)| needs).map(|need| name_in(need.trim()).to_owned()));
    }
}

/// Each line at a depth, with the deeper lines after it.
fn blocks<'t>(lines: impl Iterator<Item = &'t str>, depth: usize) -> Vec<(&'t str, Vec<&'t str>)> {
    let mut blocks: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in lines.filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        match (line.len() - line.trim_start().len()).cmp(&depth) {
            std::cmp::Ordering::Equal => blocks.push((line.trim(), Vec::new())),
            std::cmp::Ordering::Greater => {
                blocks.last_mut().into_iter().for_each(|(_, body)| body.push(line))
            }
            std::cmp::Ordering::Less => {}
        }
    }
    blocks
}

/// The package in `"@scope/name@^1.0.0":`, `/name/1.0.0:` or `name "1.0.0"`.
fn name_in(text: &str) -> &str {
    let text = text.trim_start_matches(['"', '\'', '/']);
    let end = text.bytes().skip(1).position(|byte| b"@:\"' ".contains(&byte));
    paths::package(end.map_or(text, |end| &text[..=end]))
}
