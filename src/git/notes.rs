//! Git notes, one to a reference.

use super::{CommitId, Repo, command};
use crate::error::Result;

const MAX_NOTE_BYTES: u64 = 1 << 20;

impl Repo {
    /// Makes `reference` hold one note, on `commit`.
    pub(crate) fn write_note(&self, reference: &str, commit: CommitId, text: &str) -> Result<()> {
        // A CI job often has a key and no name. The signature says who wrote the note.
        let stand_in = ["-c", "user.name=diffproof", "-c", "user.email=diffproof@localhost"];
        let is_known = self.config("user.name").and(self.config("user.email")).is_some();
        let identity: &[&str] = if is_known { &[] } else { &stand_in };
        let add = ["notes", "--ref", reference, "add", "--force", "--file=-", &commit.to_string()];
        command::run(&[identity, &add].concat(), text.as_bytes()).map(drop)
    }

    /// The text of a notes commit. None unless it holds just one note, of a reasonable size.
    pub(crate) fn read_note(&self, notes: CommitId) -> Result<Option<Vec<u8>>> {
        let only_entry = self.objects.with(|repo| -> Result<_> {
            if repo.find_header(notes)?.kind() != gix::objs::Kind::Commit {
                return Ok(None);
            }
            let tree = repo.find_commit(notes)?.tree()?;
            let mut entries = tree.iter().flatten();
            let first = entries.next().filter(|entry| entry.mode().is_blob() && entries.next().is_none());
            Ok(first.map(|entry| entry.object_id()))
        })?;
        match only_entry {
            Some(note) if self.objects.size(note)? <= MAX_NOTE_BYTES => self.objects.read(note).map(Some),
            _ => Ok(None),
        }
    }
}
