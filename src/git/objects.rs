//! The object database, shared between threads.

use std::sync::{Arc, Mutex, PoisonError};

use gix::ObjectId;
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};

pub(super) struct Objects {
    shared: gix::ThreadSafeRepository,
    /// A handle holds its own caches of deltas, so handles are reused.
    idle: Mutex<Vec<gix::Repository>>,
    /// Two revisions share most of their trees.
    trees: Mutex<FxHashMap<ObjectId, Arc<[u8]>>>,
}

impl Objects {
    pub(super) fn new(shared: gix::ThreadSafeRepository) -> Self {
        Self { shared, idle: Mutex::default(), trees: Mutex::default() }
    }

    pub(super) fn with<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let repo = idle.unwrap_or_else(|| self.shared.to_thread_local());
        let result = work(&repo);
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(repo);
        result
    }

    pub(super) fn read(&self, id: ObjectId) -> Result<Vec<u8>> {
        self.with(|repo| match repo.try_find_object(id)? {
            Some(mut object) => Ok(std::mem::take(&mut object.data)),
            None => Err(missing(id)),
        })
    }

    pub(super) fn size(&self, id: ObjectId) -> Result<u64> {
        self.with(|repo| Ok(repo.try_find_header(id)?.ok_or_else(|| missing(id))?.size()))
    }

    pub(super) fn tree(&self, id: ObjectId) -> Result<Arc<[u8]>> {
        if let Some(tree) = self.trees.lock().unwrap_or_else(PoisonError::into_inner).get(&id) {
            return Ok(tree.clone());
        }
        let tree: Arc<[u8]> = self.read(id)?.into();
        self.trees.lock().unwrap_or_else(PoisonError::into_inner).insert(id, tree.clone());
        Ok(tree)
    }
}

fn missing(id: ObjectId) -> Error {
    Error::git(format!("object {id} is not in this clone"))
        .note("a partial clone (`--filter`) leaves objects on the server, and diffproof never fetches")
        .hint("in a partial clone, run `git fetch --refetch --no-filter`; otherwise run `git fsck`")
}
