//! A change to one file that an agent is about to make.

use std::path::{Component, Path, PathBuf};

use crate::text::with_lf;

/// How many symbolic links in a row are followed.
const LONGEST_CHAIN: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Edit {
    /// Absolute. From a shell line, it may be a glob or a folder.
    pub(super) path: PathBuf,
    pub(super) change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Change {
    Write(String),
    Append(String),
    Replace(Vec<Replacement>),
    Delete,
    /// It goes to another path, with all that is in it.
    Move,
    /// It changes in a way that cannot be known beforehand.
    Opaque,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Replacement {
    pub(super) old: String,
    pub(super) new: String,
    pub(super) everywhere: bool,
}

/// A file as an edit would leave it.
pub(super) struct Draft {
    /// None if the file is gone.
    pub(super) text: Option<String>,
    /// False where the text only stands for "something else than now".
    pub(super) is_exact: bool,
}

impl Change {
    pub(super) fn removes(&self) -> bool {
        matches!(self, Self::Delete | Self::Move)
    }

    pub(super) fn draft(&self, now: Option<&str>) -> Draft {
        let now = now.unwrap_or_default();
        let text = match self {
            Self::Delete | Self::Move => return Draft { text: None, is_exact: *self == Self::Delete },
            Self::Write(text) => Some(with_lf(text)),
            Self::Append(text) => Some(format!("{now}{}", with_lf(text))),
            Self::Replace(replacements) => {
                replacements.iter().try_fold(now.to_owned(), |text, replacement| replacement.apply(&text))
            }
            Self::Opaque => None,
        };
        Draft { is_exact: text.is_some(), text: text.or_else(|| Some(format!("{now}\n…\n"))) }
    }
}

impl Replacement {
    /// None where the old text is not there, or not there just once: agents' tools then guess.
    fn apply(&self, text: &str) -> Option<String> {
        let (old, new) = (with_lf(&self.old), with_lf(&self.new));
        if old.is_empty() {
            return text.is_empty().then_some(new);
        }
        let found = text.matches(&old).count();
        (found == 1 || found > 1 && self.everywhere).then(|| text.replace(&old, &new))
    }
}

impl Edit {
    /// The file that the edit reaches, through `..` and links. A link that is removed is not followed.
    pub(super) fn real_path(&self) -> PathBuf {
        if let (true, Some(folder), Some(name)) =
            (self.change.removes(), self.path.parent(), self.path.file_name())
        {
            return resolve(folder, LONGEST_CHAIN).join(name);
        }
        resolve(&self.path, LONGEST_CHAIN)
    }
}

/// Like `process::real_path`, for a path that need not exist yet.
fn resolve(path: &Path, links_left: usize) -> PathBuf {
    crate::process::real_path(path).unwrap_or_else(|_| {
        let mut real = PathBuf::new();
        for component in path.components() {
            match component {
                Component::ParentDir => _ = real.pop(),
                _ => real.push(component),
            }
            if let (Ok(target), Some(links_left)) = (real.read_link(), links_left.checked_sub(1)) {
                real = resolve(&real.with_file_name("").join(target), links_left);
            }
        }
        real
    })
}
