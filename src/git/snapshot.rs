//! The files of one commit, or of the working tree at one moment.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::objs::tree::EntryKind;
use rustc_hash::FxHashMap;

use super::objects::Objects;
use super::{BlobId, CommitId, failed};
use crate::error::{Error, Result};
use crate::{digest, text};

/// Trees can name each other so that a few objects list billions of files.
const MAX_FILES: usize = 2_000_000;
const MAX_PATH_BYTES: usize = 4096;
const MAX_READ_BYTES: u64 = 64 << 20;
/// A pointer of Git LFS is never longer.
pub(super) const MAX_LFS_POINTER_BYTES: u64 = 1024;
pub(super) const LFS_POINTER_START: &[u8] = b"version https://git-lfs.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    File,
    Executable,
    /// Its content is the link's target.
    Symlink,
    /// It has no content, and its id is a commit of another repository.
    Submodule,
}

impl Mode {
    /// None for a folder.
    pub(super) fn of(kind: EntryKind) -> Option<Self> {
        match kind {
            EntryKind::Tree => None,
            EntryKind::Blob => Some(Self::File),
            EntryKind::BlobExecutable => Some(Self::Executable),
            EntryKind::Link => Some(Self::Symlink),
            EntryKind::Commit => Some(Self::Submodule),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct File {
    /// From the repository's root, with `/`. Bytes that are not UTF-8 are written as `\xNN`.
    pub(crate) path: String,
    pub(crate) id: BlobId,
    pub(crate) mode: Mode,
}

/// Cheap to clone, and safe to read from many threads.
#[derive(Clone)]
pub(crate) struct Snapshot {
    objects: Arc<Objects>,
    listing: Arc<Listing>,
    commit: Option<CommitId>,
}

#[derive(Default)]
pub(super) struct Listing {
    files: Vec<File>,
    /// The true names of files whose names are not UTF-8.
    raw_names: FxHashMap<String, BString>,
    /// Content that the object database may not have.
    pub(super) unstaged: FxHashMap<BlobId, Unstaged>,
}

#[derive(Clone)]
pub(super) enum Unstaged {
    Bytes(Vec<u8>),
    /// Too large to hold in memory.
    OnDisk(PathBuf),
}

impl Listing {
    pub(super) fn add(&mut self, name: &BStr, id: BlobId, mode: Mode) {
        let path = name.to_str().map(str::to_owned).unwrap_or_else(|_| {
            let escaped = name.escape_bytes().to_string();
            self.raw_names.insert(escaped.clone(), name.to_owned());
            escaped
        });
        self.files.push(File { path, id, mode });
    }

    pub(super) fn add_tree(&mut self, objects: &Objects, prefix: &BStr, root: ObjectId) -> Result<()> {
        let mut pending = vec![(prefix.to_owned(), root)];
        let mut entries = 0;
        while let Some((mut path, id)) = pending.pop() {
            let folder = path.len();
            let tree = objects.tree(id)?;
            for entry in gix::objs::TreeRefIter::from_bytes(&tree, id.kind()) {
                let entry = entry.map_err(failed)?;
                path.truncate(folder);
                path.extend_from_slice(entry.filename);
                entries += 1;
                if entries > MAX_FILES || path.len() > MAX_PATH_BYTES {
                    return Err(Error::git(format!(
                        "tree {root} is past the limits of {MAX_FILES} files and {MAX_PATH_BYTES} bytes in a path"
                    )));
                }
                match Mode::of(entry.mode.kind()) {
                    Some(mode) => self.add(path.as_ref(), entry.oid.to_owned(), mode),
                    None => pending.push(([path.as_slice(), b"/"].concat().into(), entry.oid.to_owned())),
                }
            }
        }
        Ok(())
    }
}

impl Snapshot {
    pub(super) fn new(objects: Arc<Objects>, mut listing: Listing, commit: Option<CommitId>) -> Self {
        listing.files.sort_by(|a, b| a.path.cmp(&b.path));
        Self { objects, listing: Arc::new(listing), commit }
    }

    pub(super) fn of_tree(objects: Arc<Objects>, tree: ObjectId, commit: Option<CommitId>) -> Result<Self> {
        let mut listing = Listing::default();
        listing.add_tree(&objects, "".into(), tree)?;
        Ok(Self::new(objects, listing, commit))
    }

    /// None for the working tree.
    pub(crate) fn commit(&self) -> Option<CommitId> {
        self.commit
    }

    /// Sorted by path.
    pub(crate) fn files(&self) -> &[File] {
        &self.listing.files
    }

    pub(crate) fn get(&self, path: &str) -> Option<&File> {
        let index = self.files().binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(&self.files()[index])
    }

    /// Every file below a folder, at any depth. The root is `.` or the empty string.
    pub(crate) fn under(&self, dir: &str) -> &[File] {
        if matches!(dir, "" | ".") {
            return self.files();
        }
        let prefix = format!("{}/", dir.trim_end_matches('/'));
        let rest = &self.files()[self.files().partition_point(|file| file.path < prefix)..];
        &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))]
    }

    /// Whether `content` would refuse it.
    pub(crate) fn is_too_large(&self, file: &File) -> Result<bool> {
        Ok(self.size(file)? > MAX_READ_BYTES)
    }

    pub(crate) fn content(&self, file: &File) -> Result<Vec<u8>> {
        if self.is_too_large(file)? {
            let message = format!("{} is past the limit of 64 MiB for a file that is read", file.path);
            return Err(Error::config(message).hint("split it, or keep it out of git"));
        }
        self.content_of_any_size(file)
    }

    pub(super) fn content_of_any_size(&self, file: &File) -> Result<Vec<u8>> {
        match self.listing.unstaged.get(&file.id) {
            _ if file.mode == Mode::Submodule => Ok(Vec::new()),
            Some(Unstaged::Bytes(bytes)) => Ok(bytes.clone()),
            Some(Unstaged::OnDisk(path)) => Ok(fs_err::read(path)?),
            None => self.objects.read(file.id),
        }
    }

    /// The length of a file's content, without reading it.
    pub(crate) fn size(&self, file: &File) -> Result<u64> {
        match self.listing.unstaged.get(&file.id) {
            _ if file.mode == Mode::Submodule => Ok(0),
            Some(Unstaged::Bytes(bytes)) => Ok(bytes.len() as u64),
            Some(Unstaged::OnDisk(path)) => Ok(fs_err::metadata(path)?.len()),
            None => self.objects.size(file.id),
        }
    }

    pub(crate) fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.get(path).map(|file| self.content(file)).transpose()
    }

    /// A file as text, with LF line endings.
    pub(crate) fn text(&self, path: &str) -> Result<Option<String>> {
        Ok(self.read(path)?.map(|bytes| text::with_lf(&text::decode(&bytes))))
    }

    /// Names the content of the files that `counts` accepts: the same for a commit and its clean checkout.
    pub(crate) fn tree_digest(&self, counts: impl Fn(&str) -> bool) -> String {
        let mut listing = Vec::new();
        for file in self.files().iter().filter(|file| counts(&file.path)) {
            listing.extend_from_slice(file.path.as_bytes());
            listing.extend([0, file.mode as u8]);
            listing.extend_from_slice(file.id.as_bytes());
        }
        digest::of_bytes(&listing)
    }

    /// This snapshot, with the paths that `taken` accepts as they are in the commit `other`.
    pub(crate) fn with_files_of(&self, other: &Self, taken: impl Fn(&str) -> bool) -> Self {
        let kept = self.files().iter().filter(|file| !taken(&file.path));
        let files = kept.chain(other.files().iter().filter(|file| taken(&file.path))).cloned().collect();
        let listing = Listing {
            files,
            raw_names: self.listing.raw_names.clone(),
            unstaged: self.listing.unstaged.clone(),
        };
        Self::new(self.objects.clone(), listing, self.commit)
    }

    /// Whether a checkout has the file at all.
    pub(crate) fn is_in(&self, checkout: &Path, file: &File) -> bool {
        checkout.join(self.raw_name(file).to_path_lossy()).symlink_metadata().is_ok()
    }

    pub(crate) fn is_lfs_pointer(&self, file: &File) -> bool {
        self.size(file).is_ok_and(|size| size < MAX_LFS_POINTER_BYTES)
            && self.content(file).is_ok_and(|content| content.starts_with(LFS_POINTER_START))
    }

    pub(super) fn raw_name<'a>(&'a self, file: &'a File) -> &'a BStr {
        self.listing.raw_names.get(&file.path).map_or(file.path.as_str().into(), AsRef::as_ref)
    }
}
