//! The edits in an `apply_patch` envelope, which is how Codex changes files.

use std::path::Path;

use super::edit::{Change, Edit, Replacement};

pub(super) fn is_patch(text: &str) -> bool {
    text.trim_start().starts_with("*** Begin Patch")
}

pub(super) fn edits(patch: &str, cwd: &Path) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for line in patch.lines() {
        let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(": "));
        let change = match header.map(|(kind, _)| kind) {
            Some("Add File") => Some(Change::Write(String::new())),
            Some("Update File") => Some(Change::Replace(Vec::new())),
            Some("Delete File") => Some(Change::Delete),
            Some("Move to") => {
                if let Some(source) = edits.last_mut() {
                    source.change = Change::Move;
                }
                Some(Change::Opaque)
            }
            _ => None,
        };
        match (header.zip(change), edits.last_mut().map(|edit| &mut edit.change)) {
            (Some(((_, path), change)), _) => edits.push(Edit { path: cwd.join(path.trim()), change }),
            (None, Some(Change::Write(text))) => {
                text.extend(line.strip_prefix('+').into_iter().flat_map(|added| [added, "\n"]));
            }
            (None, Some(Change::Replace(hunks))) if !line.starts_with("*** ") => add_line(hunks, line),
            _ => {}
        }
    }
    edits
}

fn add_line(hunks: &mut Vec<Replacement>, line: &str) {
    let starts_hunk = line.starts_with("@@");
    if hunks.last().is_none_or(|last| starts_hunk && *last != Replacement::default()) {
        hunks.push(Replacement::default());
    }
    let Some(hunk) = hunks.last_mut().filter(|_| !starts_hunk) else { return };
    let text = [line.get(1..).unwrap_or_default(), "\n"];
    if !line.starts_with('+') {
        hunk.old.extend(text);
    }
    if !line.starts_with('-') {
        hunk.new.extend(text);
    }
}
