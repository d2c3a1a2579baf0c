//! A Rust file keeps its tests, and no `mod` declares it any more.

use super::RULE;
use crate::config;
use crate::locks::finding::Finding;
use crate::locks::patterns::{folder, stem};
use crate::locks::revision::Revision;
use crate::locks::rules::Evidence;

pub(super) fn check(Evidence { code, edits, .. }: &Evidence) -> Vec<Finding> {
    let kept: Vec<String> =
        edits.iter().filter_map(|edit| edit.new).flat_map(|path| declared(code.after, path)).collect();
    let mut findings = Vec::new();
    for (edit, old) in edits.iter().filter_map(|edit| Some((edit, edit.old?))) {
        for file in declared(code.before, old).into_iter().filter(|file| !kept.contains(file)) {
            // Cargo finds what is directly in `tests/` by itself.
            let is_target = folder(&file).rsplit('/').next() == Some("tests") && !file.contains("src/");
            if !is_target && code.after.has(&file) && !code.after.tests(&file).0.is_empty() {
                let message = format!("no `mod` declares {file} any more, so its tests are not built");
                findings.push(RULE.finding(edit.path(), 1, message));
            }
        }
    }
    findings
}

/// The files that the `mod name;` lines of a file stand for.
fn declared(revision: &Revision, path: &str) -> Vec<String> {
    let Some(source) = path.ends_with(".rs").then(|| revision.source(path)).flatten() else {
        return Vec::new();
    };
    let mut files = Vec::new();
    for line in source.text.lines().filter_map(|line| line.split("//").next()) {
        if let Some(file) = line.trim().strip_prefix("#[path").and_then(|rest| rest.split('"').nth(1)) {
            files.push(config::join(folder(path), file));
        }
        let Some((_, name)) = line.trim().strip_suffix(';').and_then(|line| line.rsplit_once("mod ")) else {
            continue;
        };
        let places = [format!("{}/{name}", stem(path)), name.to_owned()];
        let candidates = places.iter().flat_map(|place| [format!("{place}.rs"), format!("{place}/mod.rs")]);
        files
            .extend(candidates.map(|file| config::join(folder(path), &file)).find(|file| revision.has(file)));
    }
    files
}
