//! One revision's files, each scanned or parsed at most once, and only when something asks.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cache::{Cache, Kind};
use super::source::summary::Summary;
use super::source::{self, Language, Outline, Scan, Types};
use crate::error::{Error, Result};
use crate::git::{Mode, Snapshot};

const FEWEST_SHARED_OUT: usize = 24;

/// A file's place in its snapshot's sorted list.
pub(super) type FileId = usize;

#[derive(Default)]
struct Readings {
    language: OnceLock<Language>,
    scan: OnceLock<Scan>,
    summary: OnceLock<Box<Summary>>,
    outline: OnceLock<Box<Outline>>,
    types: OnceLock<Box<Types>>,
}

pub(super) struct Files<'a> {
    pub snapshot: &'a Snapshot,
    cache: &'a Cache,
    readings: Vec<Readings>,
    by_path: FxHashMap<&'a str, FileId>,
    notes: Mutex<BTreeSet<String>>,
    /// The first file that could not be read. It stands as empty until `finish` refuses the result.
    failure: Mutex<Option<Error>>,
}

impl<'a> Files<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, cache: &'a Cache) -> Self {
        let readings = snapshot.files().iter().map(|_| Readings::default()).collect();
        let by_path = snapshot.files().iter().map(|file| file.path.as_str()).zip(0..).collect();
        Self { snapshot, cache, readings, by_path, notes: Mutex::default(), failure: Mutex::default() }
    }

    pub(super) fn path(&self, file: FileId) -> &'a str {
        &self.snapshot.files()[file].path
    }

    pub(super) fn find(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).copied()
    }

    pub(super) fn all(&self) -> Range<FileId> {
        0..self.readings.len()
    }

    pub(super) fn under(&self, dir: &str) -> Range<FileId> {
        let files = self.snapshot.under(dir);
        let start = files.first().and_then(|first| self.find(&first.path)).unwrap_or(0);
        start..start + files.len()
    }

    pub(super) fn language(&self, file: FileId) -> Language {
        *self.readings[file].language.get_or_init(|| match self.snapshot.files()[file].mode {
            Mode::File | Mode::Executable => Language::of(self.path(file)),
            Mode::Symlink | Mode::Submodule => Language::Other,
        })
    }

    pub(super) fn text(&self, file: FileId) -> String {
        source::text(&self.or_empty(self.bytes(file))).into_owned()
    }

    pub(super) fn scan(&self, file: FileId) -> &Scan {
        self.readings[file].scan.get_or_init(|| {
            let is_read = self.language(file).can_import() && !self.path(file).contains("node_modules/");
            if is_read { self.read(Kind::Scan, file, source::scan) } else { Scan::default() }
        })
    }

    pub(super) fn summary(&self, file: FileId) -> &Summary {
        self.readings[file].summary.get_or_init(|| {
            let entry = &self.snapshot.files()[file];
            let is_large = || self.or_empty(self.snapshot.size(entry)) > source::LARGEST_PARSED as u64;
            if self.language(file) == Language::Other && (entry.mode == Mode::Submodule || is_large()) {
                return Box::new(source::summarise(entry.id.as_bytes(), Language::Other));
            }
            Box::new(self.read(Kind::Summary, file, source::summarise))
        })
    }

    pub(super) fn outline(&self, file: FileId) -> &Outline {
        self.readings[file].outline.get_or_init(|| Box::new(self.read(Kind::Outline, file, source::outline)))
    }

    pub(super) fn types(&self, file: FileId) -> &Types {
        self.readings[file].types.get_or_init(|| Box::new(self.read(Kind::Types, file, source::types)))
    }

    /// The files among `within` whose scan passes `test`, in order.
    pub(super) fn scanned(&self, within: Range<FileId>, test: impl Fn(&Scan) -> bool) -> Vec<FileId> {
        let unread = within.clone().filter(|&file| self.readings[file].scan.get().is_none());
        self.read_ahead(Kind::Scan, unread, |file| _ = self.scan(file));
        within.filter(|&file| test(self.scan(file))).collect()
    }

    /// Says that the summaries of these files are about to be needed.
    pub(super) fn will_summarise(&self, files: impl IntoIterator<Item = FileId>) {
        let unread = files.into_iter().filter(|&file| self.readings[file].summary.get().is_none());
        self.read_ahead(Kind::Summary, unread, |file| _ = self.summary(file));
    }

    /// Shares out what the cache lacks, if that is worth waking other threads for.
    fn read_ahead(
        &self,
        kind: Kind,
        files: impl Iterator<Item = FileId>,
        read: impl Fn(FileId) + Send + Sync,
    ) {
        let is_missing = |&file: &FileId| {
            let language = self.language(file);
            language.can_import() && !self.cache.was_stored((kind, self.snapshot.files()[file].id, language))
        };
        let missing: Vec<FileId> = files.filter(is_missing).collect();
        if missing.len() >= FEWEST_SHARED_OUT {
            missing.into_par_iter().for_each(read);
        }
    }

    /// Whether the file holds this text. The scan spares most files from being read.
    pub(super) fn contains(&self, file: FileId, text: &str) -> bool {
        self.scan(file).may_mention(text) && self.text(file).contains(text)
    }

    /// Records that the analysis fell back to something coarser.
    pub(super) fn note(&self, note: String) {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).insert(note);
    }

    /// The notes, or the error of a file that could not be read.
    pub(super) fn finish(&self) -> Result<Vec<String>> {
        let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        failure.map_or_else(
            || Ok(self.notes.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()),
            Err,
        )
    }

    fn bytes(&self, file: FileId) -> Result<Vec<u8>> {
        let (language, file) = (self.language(file), &self.snapshot.files()[file]);
        // A film or a data set imports nothing, so its id says all that matters.
        if !language.can_import() && self.snapshot.is_too_large(file)? {
            return Ok(file.id.to_string().into_bytes());
        }
        self.snapshot.content(file)
    }

    fn read<T>(&self, kind: Kind, file: FileId, reader: fn(&[u8], Language) -> T) -> T
    where
        T: Default + serde::Serialize + serde::de::DeserializeOwned,
    {
        let language = self.language(file);
        let key = (kind, self.snapshot.files()[file].id, language);
        self.or_empty(self.cache.get(key, || Ok(reader(&self.bytes(file)?, language))))
    }

    fn or_empty<T: Default>(&self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            T::default()
        })
    }
}
