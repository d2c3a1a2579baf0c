//! The one folder that scripts may read and write.

use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::browser::{Fault, Outcome};
use crate::error::Result;

const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub(crate) struct Scratch {
    dir: PathBuf,
}

impl Scratch {
    pub(crate) fn at(dir: &Path) -> Result<Self> {
        Ok(Self { dir: crate::process::real_path(dir)? })
    }

    pub(crate) fn downloads(&self) -> PathBuf {
        self.dir.join("downloads")
    }

    /// `name` is relative to the folder, or a path inside it that `write` gave.
    fn place(&self, name: &str) -> Outcome<PathBuf> {
        let outside = || {
            Fault::refused(format!(
                "\"{name}\" is outside the scratch folder. Make the file with writeFile() first."
            ))
        };
        let mut path = self.dir.clone();
        for part in Path::new(name).strip_prefix(&self.dir).unwrap_or(Path::new(name)).components() {
            match part {
                Component::CurDir => {}
                Component::Normal(part) if !path.join(part).is_symlink() => path.push(part),
                _ => return Err(outside()),
            }
        }
        Some(path).filter(|path| *path != self.dir).ok_or_else(outside)
    }

    pub(super) fn write(&self, name: &str, base64: &str) -> Outcome<PathBuf> {
        let (path, bytes) =
            (self.place(name)?, STANDARD.decode(base64).map_err(|error| Fault::refused(error.to_string()))?);
        refuse_if_large(name, bytes.len() as u64)?;
        fs_err::create_dir_all(path.parent().unwrap_or(&self.dir))?;
        fs_err::write(&path, bytes)?;
        Ok(path)
    }

    pub(super) fn read(&self, name: &str) -> Outcome<Value> {
        let path = self.place(name)?;
        refuse_if_large(name, fs_err::metadata(&path)?.len())?;
        Ok(json!({
            "name": path.file_name().unwrap_or_default().display().to_string(),
            "base64": STANDARD.encode(fs_err::read(&path)?),
        }))
    }
}

fn refuse_if_large(name: &str, bytes: u64) -> Outcome<()> {
    match bytes {
        ..=MAX_FILE_BYTES => Ok(()),
        _ => Err(Fault::refused(format!("\"{name}\" is larger than {} MB", MAX_FILE_BYTES >> 20))),
    }
}
