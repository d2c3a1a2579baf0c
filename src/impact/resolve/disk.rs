//! A snapshot as the file system that `oxc_resolver` would find after an install and a build.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use rustc_hash::FxHashMap;

use crate::git::Snapshot;
use crate::impact::files::FileId;
use crate::impact::paths;

const MOST_LINKS: usize = 16;
const BUILD_FOLDERS: [&str; 7] = ["dist", "build", "lib", "out", "esm", "cjs", "es"];
pub(super) const EXTENSIONS: [&str; 14] =
    ["tsx", "ts", "jsx", "js", "mjs", "mts", "cjs", "cts", "vue", "svelte", "json", "mdx", "scss", "css"];

pub(super) struct Layout {
    pub snapshot: Snapshot,
    /// Symbolic links, and `node_modules/NAME` for each of the workspace's packages.
    pub links: FxHashMap<String, String>,
    pub has_symlinks: bool,
}

impl Layout {
    /// The path without links in it. None if they loop.
    pub(super) fn real(&self, path: &str) -> Option<String> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let may_be_linked = self.has_symlinks || path.starts_with("node_modules/");
            let mut ends =
                path.match_indices('/').map(|(end, _)| end).chain([path.len()]).take_while(|_| may_be_linked);
            match ends.find_map(|end| Some((self.links.get(&path[..end])?, end))) {
                Some((target, end)) => path = paths::join(target, &path[end..]),
                None => return Some(path),
            }
        }
        None
    }

    pub(super) fn file(&self, path: &str) -> Option<FileId> {
        let real = self.real(path)?;
        self.position(&real)
            .or_else(|| path.starts_with("node_modules/").then(|| self.source_of(path)).flatten())
    }

    fn position(&self, path: &str) -> Option<FileId> {
        self.snapshot.files().binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    /// The source from which a workspace package would build `path`.
    fn source_of(&self, path: &str) -> Option<FileId> {
        let inside = path.strip_prefix("node_modules/")?;
        let package = paths::package(inside);
        let dir = self.links.get(&format!("node_modules/{package}"))?;
        let mut segments = paths::below(package, inside)?.split('/').peekable();
        segments.next_if(|first| BUILD_FOLDERS.contains(first))?;
        while segments.next_if(|next| BUILD_FOLDERS[4..].contains(next) || *next == "src").is_some() {}
        let built = segments.collect::<Vec<_>>().join("/");
        // Without an extension it is a folder, or a name that the resolver has yet to complete.
        (!paths::extension(&built).is_empty()).then_some(())?;
        let stems = [
            paths::without_extension(&built).to_owned(),
            paths::join(paths::dir(&built), paths::stem(&built)),
        ];
        let bases = ["src", "lib", "src/lib", ""]
            .into_iter()
            .flat_map(|source| stems.iter().map(move |stem| paths::join(dir, &format!("{source}/{stem}"))));
        let extensions = if built.ends_with("css") { &EXTENSIONS[12..] } else { &EXTENSIONS[..12] };
        let candidates = bases.flat_map(|base| [base.clone(), base + "/index"]);
        candidates
            .flat_map(|base| extensions.iter().map(move |extension| format!("{base}.{extension}")))
            .find_map(|candidate| self.position(&candidate))
    }

    fn is_folder(&self, path: &str) -> bool {
        let is_scope = path.strip_prefix("node_modules/@").is_some_and(|scope| !scope.contains('/'));
        path == "node_modules"
            || is_scope
            || self.real(path).is_some_and(|real| !self.snapshot.under(&real).is_empty())
    }
}

/// Empty only because the trait asks for a constructor without arguments.
#[derive(Clone)]
pub(super) struct Disk(pub Option<Arc<Layout>>);

pub(super) fn inside(path: &Path) -> &str {
    path.to_str().unwrap_or("").trim_matches('/')
}

impl FileSystem for Disk {
    fn new() -> Self {
        Self(None)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let layout = self.0.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let file = layout.file(inside(path)).ok_or(io::ErrorKind::NotFound)?;
        let bytes =
            layout.snapshot.content(&layout.snapshot.files()[file]).map_err(|_| io::ErrorKind::NotFound)?;
        let text = crate::text::decode(&bytes).into_owned();
        // A broken manifest would make every import near it fail, relative ones too.
        let is_broken =
            path.ends_with("package.json") && serde_json::from_str::<serde::de::IgnoredAny>(&text).is_err();
        Ok(if is_broken { "{}".to_owned() } else { text })
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let layout = self.0.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let is_file = layout.file(inside(path)).is_some();
        let exists = is_file || layout.is_folder(inside(path));
        exists
            .then(|| FileMetadata::new(is_file, !is_file, false))
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}
