//! The working tree as a snapshot, read without writing to `.git` or running a filter.

use std::io::Read;
use std::path::Path;

use gix::bstr::{BStr, BString, ByteSlice};
use gix::dir::entry::{Kind as DiskKind, Status};
use gix::index::entry::{Flags, Mode as IndexMode, Stat, stat};
use sha2::{Digest, Sha256};

use super::snapshot::{LFS_POINTER_START, Listing, MAX_LFS_POINTER_BYTES, Unstaged};
use super::{BlobId, Mode, Repo, Snapshot, failed};
use crate::error::Result;

/// A larger file is hashed as a stream, as it is on disk.
const MAX_HELD_BYTES: u64 = 32 << 20;

/// Stricter than git, whatever its configuration: an edit that restores the modification time still shows.
const EVERY_FIELD: stat::Options =
    stat::Options { trust_ctime: true, check_stat: true, use_nsec: true, use_stdev: false };

pub(super) fn snapshot(repo: &Repo) -> Result<Snapshot> {
    let root = repo.root()?;
    let listing = repo.objects.with(|git| -> Result<Listing> {
        let index = git.index_or_empty()?;
        let (pipeline, attributes_index) = git.filter_pipeline(None)?;
        let (mut filters, attributes) = pipeline.into_parts();
        filters.options_mut().drivers.clear();
        let capabilities = git.filesystem_options()?;
        let mut reader = Reader {
            repo,
            root,
            filters,
            attributes,
            git,
            index: &attributes_index,
            has_symlinks: capabilities.symlink,
            has_executable_bit: capabilities.executable_bit,
            listing: Listing::default(),
        };
        let mut previous = None;
        for entry in index.entries() {
            let name = entry.path(&index);
            // A conflicted file has up to three entries.
            if previous.replace(name) != Some(name) {
                reader.add(name, Some(entry))?;
            }
        }
        for name in untracked(git, index.clone())? {
            reader.add(name.as_ref(), None)?;
        }
        Ok(reader.listing)
    })?;
    Ok(Snapshot::new(repo.objects.clone(), listing, None))
}

fn untracked(git: &gix::Repository, index: gix::worktree::Index) -> Result<Vec<BString>> {
    let options = git.dirwalk_options()?.emit_untracked(gix::dir::walk::EmissionMode::Matching);
    let mut names = Vec::new();
    for item in git.dirwalk_iter(index, [":/"], Default::default(), options)? {
        let entry = item.map_err(failed)?.entry;
        let is_content =
            matches!(entry.disk_kind, Some(DiskKind::File | DiskKind::Symlink | DiskKind::Repository));
        if entry.status == Status::Untracked && is_content {
            names.push(entry.rela_path);
        }
    }
    Ok(names)
}

struct Reader<'a> {
    repo: &'a Repo,
    git: &'a gix::Repository,
    root: &'a Path,
    index: &'a gix::index::State,
    filters: gix::filter::plumbing::Pipeline,
    attributes: gix::worktree::Stack,
    has_symlinks: bool,
    has_executable_bit: bool,
    listing: Listing,
}

impl Reader<'_> {
    fn add(&mut self, name: &BStr, staged: Option<&gix::index::Entry>) -> Result<()> {
        if let Some(entry) = staged.filter(|entry| entry.mode.is_sparse()) {
            return self.listing.add_tree(&self.repo.objects, name, entry.id);
        }
        let path = self.root.join(name.to_path_lossy());
        let Ok(metadata) = gix::index::fs::Metadata::from_path_no_follow(&path) else {
            // A sparse checkout leaves files out without deleting them.
            if let Some(entry) = staged.filter(|entry| entry.flags.contains(Flags::SKIP_WORKTREE)) {
                self.listing.add(name, entry.id, mode_of(entry.mode));
            }
            return Ok(());
        };
        let staged_mode = staged.map(|entry| mode_of(entry.mode));
        if metadata.is_dir() {
            if matches!(staged_mode, None | Some(Mode::Submodule))
                && let Some(id) = self.submodule_state(&path)?.or(staged.map(|entry| entry.id))
            {
                self.listing.add(name, id, Mode::Submodule);
            }
            return Ok(());
        }
        let mode = match staged_mode {
            _ if metadata.is_symlink() => Mode::Symlink,
            _ if !metadata.is_file() => return Ok(()),
            Some(Mode::Symlink) if !self.has_symlinks => Mode::Symlink,
            Some(Mode::Executable) if !self.has_executable_bit => Mode::Executable,
            _ if self.has_executable_bit && metadata.is_executable() => Mode::Executable,
            _ => Mode::File,
        };
        let id = match staged {
            Some(entry) if self.is_untouched(entry, &metadata) => entry.id,
            _ if metadata.is_symlink() => {
                self.hold(fs_err::read_link(&path)?.into_os_string().into_encoded_bytes())?
            }
            Some(entry) if self.is_checked_out_lfs_file(entry.id, &path, metadata.len())? => entry.id,
            _ => self.hash_file(name, &path, metadata.len())?,
        };
        self.listing.add(name, id, mode);
        Ok(())
    }

    /// `assume-unchanged` is ignored on purpose: it would hide an edit from the gate.
    fn is_untouched(&self, entry: &gix::index::Entry, metadata: &gix::index::fs::Metadata) -> bool {
        let whole_seconds = stat::Options { use_nsec: false, ..EVERY_FIELD };
        entry.stage_raw() == 0
            && Stat::from_fs(metadata).is_ok_and(|now| now.matches(&entry.stat, EVERY_FIELD))
            && !entry.stat.is_racy(self.index.timestamp(), whole_seconds)
    }

    fn is_checked_out_lfs_file(&self, staged: BlobId, path: &Path, length: u64) -> Result<bool> {
        if !self.repo.objects.size(staged).is_ok_and(|size| size != length && size < MAX_LFS_POINTER_BYTES) {
            return Ok(false);
        }
        let pointer = self.repo.objects.read(staged)?;
        if !pointer.starts_with(LFS_POINTER_START) {
            return Ok(false);
        }
        let oid = hex::encode(Sha256::digest(fs_err::read(path)?));
        Ok(pointer.contains_str(format!("\noid sha256:{oid}\n")))
    }

    fn hash_file(&mut self, name: &BStr, path: &Path, length: u64) -> Result<BlobId> {
        let mut file = fs_err::File::open(path)?;
        if length > MAX_HELD_BYTES {
            let id = gix::objs::compute_stream_hash(
                self.git.object_hash(),
                gix::objs::Kind::Blob,
                &mut file,
                length,
                &mut gix::progress::Discard,
                &Default::default(),
            )
            .map_err(failed)?;
            self.listing.unstaged.insert(id, Unstaged::OnDisk(path.to_owned()));
            return Ok(id);
        }
        let relative = name.to_path_lossy();
        let attributes = self.attributes.at_path(relative.as_ref(), None, &self.git.objects)?;
        let (objects, index) = (&self.repo.objects, self.index);
        let mut bytes = Vec::new();
        self.filters
            .convert_to_git(
                file,
                &relative,
                &mut |_, matched| {
                    attributes.matching_attributes(matched);
                },
                // Git leaves the line endings of a file alone if it was committed with CRLF.
                &mut |staged| {
                    let content = index.entry_by_path(name).and_then(|entry| objects.read(entry.id).ok());
                    Ok(content.map(|content| *staged = content))
                },
            )
            .map_err(failed)?
            .read_to_end(&mut bytes)?;
        self.hold(bytes)
    }

    fn hold(&mut self, bytes: Vec<u8>) -> Result<BlobId> {
        let id = self.hash(&bytes)?;
        if !self.git.has_object(id) {
            self.listing.unstaged.insert(id, Unstaged::Bytes(bytes));
        }
        Ok(id)
    }

    fn hash(&self, bytes: &[u8]) -> Result<BlobId> {
        gix::objs::compute_hash(self.git.object_hash(), gix::objs::Kind::Blob, bytes).map_err(failed)
    }

    /// The commit that a submodule is at, or an id of its content if it has been edited since.
    fn submodule_state(&self, dir: &Path) -> Result<Option<BlobId>> {
        if !dir.join(".git").exists() {
            return Ok(None);
        }
        let submodule = Repo::open(dir)?;
        let on_disk = submodule.working_tree()?.tree_digest(|_| true);
        match submodule.find("HEAD") {
            Some(head) if submodule.snapshot(head)?.tree_digest(|_| true) == on_disk => Ok(Some(head)),
            _ => self.hash(on_disk.as_bytes()).map(Some),
        }
    }
}

pub(super) fn mode_of(mode: IndexMode) -> Mode {
    match mode {
        IndexMode::FILE_EXECUTABLE => Mode::Executable,
        IndexMode::SYMLINK => Mode::Symlink,
        IndexMode::COMMIT => Mode::Submodule,
        _ => Mode::File,
    }
}
