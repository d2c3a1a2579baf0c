//! The objects of a push that the server has not accepted yet.

use std::sync::Arc;

use super::Repo;
use crate::error::Result;

/// A repository that also sees the objects being pushed, for as long as this lives.
pub(crate) struct Quarantine {
    pub(crate) repo: Repo,
    _store: tempfile::TempDir,
}

impl Quarantine {
    /// Git names the new objects' folder in `GIT_OBJECT_DIRECTORY`, which gix does not read. So objects
    /// come from an empty store that borrows from both folders.
    pub(crate) fn open() -> Result<Self> {
        let store = tempfile::tempdir()?;
        let repo = Repo::discover_and(&std::env::current_dir()?, |shared| {
            let own = crate::process::real_path(shared.objects.path())?;
            let pushed =
                std::env::var_os("GIT_OBJECT_DIRECTORY").map(crate::process::real_path).transpose()?;
            let folders = [&own].into_iter().chain(pushed.iter().filter(|pushed| **pushed != own));
            let lines: Vec<_> = folders.map(|folder| folder.as_os_str().as_encoded_bytes()).collect();
            fs_err::create_dir(store.path().join("info"))?;
            fs_err::write(store.path().join("info/alternates"), lines.join(&b'\n'))?;
            // Anyone can push to `refs/replace/`, and must not thereby choose which commit is judged.
            let mut no_replacements = std::iter::empty();
            shared.objects = Arc::new(gix::odb::Store::at_opts(
                store.path().to_owned(),
                shared.objects.object_hash(),
                &mut no_replacements,
                Default::default(),
            )?);
            Ok(())
        })?;
        Ok(Self { repo, _store: store })
    }
}
