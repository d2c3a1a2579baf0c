//! What differs between two snapshots, with renames found as git finds them.

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BlobId, File, Mode, Snapshot};
use crate::error::Result;
use crate::text;

/// Git's own threshold.
const MIN_SIMILARITY: f32 = 0.5;
/// Past these limits only exact renames are found; the rest are a deletion and an addition.
const MAX_RENAME_PAIRS: usize = 250_000;
const MAX_RENAME_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeKind {
    Added,
    /// In content or in mode.
    Modified,
    Deleted,
    /// Perhaps with edits.
    Renamed,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// The path at the head, or at the base for a deletion.
    pub(crate) path: String,
    /// Set for a rename.
    pub(crate) old_path: Option<String>,
    pub(crate) kind: ChangeKind,
    pub(crate) old: Option<File>,
    pub(crate) new: Option<File>,
}

impl Change {
    fn new(kind: ChangeKind, named: &File, old: Option<&File>, new: Option<&File>) -> Self {
        let old_path = old.filter(|_| kind == ChangeKind::Renamed).map(|old| old.path.clone());
        Self { path: named.path.clone(), old_path, kind, old: old.cloned(), new: new.cloned() }
    }

    /// Its path, and its old path if it has one.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.old_path.as_deref())
    }

    /// The text before and after; none for a binary file or one too large to show.
    pub(crate) fn texts(&self, base: &Snapshot, head: &Snapshot) -> Result<Option<(String, String)>> {
        let read = |snapshot, file: &Option<File>| {
            file.as_ref().map_or(Ok(Some(String::new())), |file| text_of(snapshot, file))
        };
        Ok(read(base, &self.old)?.zip(read(head, &self.new)?))
    }
}

/// Sorted by path.
pub(crate) fn diff(base: &Snapshot, head: &Snapshot) -> Result<Vec<Change>> {
    let (mut changes, mut deleted, mut added) = (Vec::new(), Vec::new(), Vec::new());
    let mut before = base.files().iter().peekable();
    for new in head.files() {
        deleted.extend(std::iter::from_fn(|| before.next_if(|old| old.path < new.path)));
        match before.next_if(|old| old.path == new.path) {
            Some(old) if old == new => {}
            Some(old) => changes.push(Change::new(ChangeKind::Modified, new, Some(old), Some(new))),
            None => added.push(new),
        }
    }
    deleted.extend(before);

    changes.extend(take_renames(exact_pairs(&deleted, &added), &mut deleted, &mut added));
    changes.extend(take_renames(similar_pairs(base, &deleted, head, &added)?, &mut deleted, &mut added));
    changes.extend(deleted.into_iter().map(|old| Change::new(ChangeKind::Deleted, old, Some(old), None)));
    changes.extend(added.into_iter().map(|new| Change::new(ChangeKind::Added, new, None, Some(new))));
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(changes)
}

struct Pair<'a> {
    old: &'a File,
    new: &'a File,
    similarity: f32,
}

/// The most similar pairs win, and among equals those that kept their file name.
fn take_renames<'a>(
    mut pairs: Vec<Pair<'a>>,
    deleted: &mut Vec<&'a File>,
    added: &mut Vec<&'a File>,
) -> Vec<Change> {
    let keeps_name = |pair: &Pair| pair.old.path.rsplit('/').next() == pair.new.path.rsplit('/').next();
    pairs.sort_by(|a, b| b.similarity.total_cmp(&a.similarity).then(keeps_name(b).cmp(&keeps_name(a))));
    let mut taken = FxHashSet::default();
    let mut renames = Vec::new();
    for Pair { old, new, .. } in pairs {
        if !taken.contains(&old.path) && !taken.contains(&new.path) {
            taken.extend([&old.path, &new.path]);
            renames.push(Change::new(ChangeKind::Renamed, new, Some(old), Some(new)));
        }
    }
    deleted.retain(|file| !taken.contains(&file.path));
    added.retain(|file| !taken.contains(&file.path));
    renames
}

fn exact_pairs<'a>(deleted: &[&'a File], added: &[&'a File]) -> Vec<Pair<'a>> {
    let key = |file: &File| (file.id, file.mode == Mode::Symlink);
    let mut by_content: FxHashMap<(BlobId, bool), Vec<&File>> = FxHashMap::default();
    for old in deleted.iter().filter(|old| !old.id.is_empty_blob()) {
        by_content.entry(key(old)).or_default().push(old);
    }
    added
        .iter()
        .flat_map(|new| {
            by_content.get(&key(new)).into_iter().flatten().map(|old| Pair { old, new, similarity: 1.0 })
        })
        .take(MAX_RENAME_PAIRS)
        .collect()
}

fn similar_pairs<'a>(
    base: &Snapshot,
    deleted: &[&'a File],
    head: &Snapshot,
    added: &[&'a File],
) -> Result<Vec<Pair<'a>>> {
    if !(1..=MAX_RENAME_PAIRS).contains(&(deleted.len() * added.len())) {
        return Ok(Vec::new());
    }
    let (before, after) = (line_sets(base, deleted)?, line_sets(head, added)?);
    let mut pairs = Vec::new();
    for (old, old_lines) in &before {
        for (new, new_lines) in &after {
            let similarity = old_lines.similarity(new_lines);
            if similarity >= MIN_SIMILARITY {
                pairs.push(Pair { old, new, similarity });
            }
        }
    }
    Ok(pairs)
}

/// A file's lines as sorted (hash, length) pairs: comparing two takes linear time, where a diff would not.
struct Lines {
    sorted: Vec<(u64, usize)>,
    bytes: usize,
}

impl Lines {
    fn of(text: &str) -> Self {
        use std::hash::BuildHasher;
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut sorted: Vec<_> =
            lines.map(|line| (rustc_hash::FxBuildHasher.hash_one(line), line.len())).collect();
        sorted.sort_unstable();
        Self { bytes: sorted.iter().map(|line| line.1).sum(), sorted }
    }

    fn similarity(&self, other: &Self) -> f32 {
        let mut theirs = other.sorted.iter().peekable();
        let mut shared = 0;
        for line in &self.sorted {
            while theirs.next_if(|other| *other < line).is_some() {}
            shared += theirs.next_if_eq(&line).map_or(0, |line| line.1);
        }
        shared as f32 / self.bytes.max(other.bytes).max(1) as f32
    }
}

fn line_sets<'a>(snapshot: &Snapshot, files: &[&'a File]) -> Result<Vec<(&'a File, Lines)>> {
    let mut sets = Vec::new();
    for file in files.iter().filter(|file| matches!(file.mode, Mode::File | Mode::Executable)) {
        sets.extend(text_of(snapshot, file)?.map(|text| (*file, Lines::of(&text))));
    }
    Ok(sets)
}

fn text_of(snapshot: &Snapshot, file: &File) -> Result<Option<String>> {
    if snapshot.size(file)? > MAX_RENAME_BYTES {
        return Ok(None);
    }
    let text = text::with_lf(&text::decode(&snapshot.content(file)?));
    Ok((!text.contains('\0')).then_some(text))
}

/// The line diff of two texts. One that takes too long is coarser, never wrong.
pub(crate) fn line_diff<'a>(before: &'a str, after: &'a str) -> similar::TextDiff<'a, 'a, str> {
    similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(before, after)
}
