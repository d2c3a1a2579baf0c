//! Scans, summaries and outlines, kept by blob id. Each is a pure function of its key, so the
//! cache can only save time. One that is missing, damaged or from another build counts as empty.

use std::hash::Hasher;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHasher};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::source::Language;
use crate::error::Result;
use crate::git::{BlobId, Snapshot};

/// Past this size a repository's cache starts afresh.
const LARGEST: usize = 96 << 20;
const MOST_REPOSITORIES: usize = 32;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Scan,
    Summary,
    Outline,
    Types,
}

type Subject = (Kind, BlobId, Language);
/// A blob id's first 160 bits, the kind of entry and the language.
type Key = [u8; 22];

#[derive(Default)]
pub(super) struct Cache {
    file: Option<PathBuf>,
    /// Entries one after another: the key, the value's length in four bytes, the value.
    stored: Vec<u8>,
    places: FxHashMap<Key, Range<usize>>,
    fresh: Mutex<FxHashMap<Key, Vec<u8>>>,
}

impl Cache {
    pub(super) fn open(dir: Option<&Path>, snapshot: &Snapshot) -> Self {
        let Some(dir) = dir else { return Self::default() };
        // Top-level folders tell repositories apart well enough, and rarely change.
        let mut folders: Vec<&str> =
            snapshot.files().iter().filter_map(|file| Some(file.path.split_once('/')?.0)).collect();
        folders.dedup();
        let file = dir.join(format!("{}.summaries", crate::digest::of(&folders)));
        let stored = load(&file).unwrap_or_default();
        Self { places: places(&stored), stored, file: Some(file), fresh: Mutex::default() }
    }

    pub(super) fn was_stored(&self, subject: Subject) -> bool {
        self.places.contains_key(&key(subject))
    }

    pub(super) fn get<T: Serialize + DeserializeOwned>(
        &self,
        subject: Subject,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let key = key(subject);
        let fresh = || self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        let known = match self.places.get(&key) {
            Some(place) => postcard::from_bytes(&self.stored[place.clone()]).ok(),
            None => fresh().get(&key).and_then(|bytes| postcard::from_bytes(bytes).ok()),
        };
        if let Some(value) = known {
            return Ok(value);
        }
        let value = compute()?;
        let bytes = postcard::to_stdvec(&value);
        fresh().extend(bytes.map(|bytes| (key, bytes)));
        Ok(value)
    }

    /// A cache that cannot be written costs the next run some time, and nothing else.
    pub(super) fn save(self) {
        let fresh = self.fresh.into_inner().unwrap_or_else(PoisonError::into_inner);
        let Some(file) = self.file.filter(|_| !fresh.is_empty()) else { return };
        let mut entries = if self.stored.len() > LARGEST { Vec::new() } else { self.stored };
        for (key, value) in fresh {
            entries.extend_from_slice(&key);
            entries.extend_from_slice(&(value.len() as u32).to_le_bytes());
            entries.extend_from_slice(&value);
        }
        let _ = store(&file, &entries);
    }
}

fn key((kind, id, language): Subject) -> Key {
    let mut key: Key = [0; 22];
    key[..20].copy_from_slice(&id.as_bytes()[..20]);
    key[20..].copy_from_slice(&[kind as u8, language as u8]);
    key
}

fn places(stored: &[u8]) -> FxHashMap<Key, Range<usize>> {
    let mut at = 0;
    let next = || {
        let (key, rest) = stored.get(at..)?.split_first_chunk()?;
        let length = u32::from_le_bytes(*rest.first_chunk()?) as usize;
        at += size_of::<Key>() + size_of::<u32>() + length;
        (at <= stored.len()).then(|| (*key, at - length..at))
    };
    std::iter::from_fn(next).collect()
}

/// Ties the entries to their bytes and to this very executable, whose reading of a file they record.
fn seal(entries: &[u8]) -> Option<[u8; 8]> {
    let executable = std::env::current_exe().and_then(std::fs::metadata).ok()?;
    let mut hasher = FxHasher::default();
    std::hash::Hash::hash(
        &(env!("CARGO_PKG_VERSION"), executable.len(), executable.modified().ok()?, entries),
        &mut hasher,
    );
    Some(hasher.finish().to_le_bytes())
}

fn load(file: &Path) -> Option<Vec<u8>> {
    let mut entries = std::fs::read(file).ok()?;
    let found = entries.split_off(entries.len().checked_sub(8)?);
    (found == seal(&entries)?).then_some(entries)
}

fn store(file: &Path, entries: &[u8]) -> Option<()> {
    let dir = file.parent()?;
    std::fs::create_dir_all(dir).ok()?;
    let mut temporary = tempfile::NamedTempFile::new_in(dir).ok()?;
    temporary.write_all(entries).ok()?;
    temporary.write_all(&seal(entries)?).ok()?;
    temporary.persist(file).ok()?;
    let caches =
        std::fs::read_dir(dir).ok()?.flatten().filter(|entry| entry.path().extension() == file.extension());
    let mut by_age: Vec<_> =
        caches.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    by_age.sort();
    by_age.iter().rev().skip(MOST_REPOSITORIES).try_for_each(|(_, old)| std::fs::remove_file(old).ok())
}
