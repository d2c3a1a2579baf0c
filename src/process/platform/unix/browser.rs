//! Where Chromium is installed, and how it is handed its protocol pipe.

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};

use super::Tree;

/// What tells the browser where to keep its temporary files.
pub(crate) const BROWSER_TEMP_VARIABLES: [&str; 2] = ["TMPDIR", "MAC_CHROMIUM_TMPDIR"];

/// Where a browser that is not on PATH would be.
pub(crate) fn browser_places() -> Vec<PathBuf> {
    let folders = ["/".into()].into_iter().chain(std::env::home_dir()).filter(|_| cfg!(target_os = "macos"));
    let apps = |folder: PathBuf| {
        ["Google Chrome", "Chromium", "Microsoft Edge"]
            .map(|name| folder.join(format!("Applications/{name}.app/Contents/MacOS/{name}")))
    };
    folders.flat_map(apps).collect()
}

/// Starts a browser with one socket as its descriptors 3 and 4. It ends by itself when that closes.
pub(crate) fn spawn_on_pipe(command: &mut Command) -> io::Result<(Tree, OwnedReadHalf, OwnedWriteHalf)> {
    let (ours, theirs) = UnixStream::pair()?;
    let descriptor = theirs.as_raw_fd();
    // SAFETY: `fcntl` and `dup2` are safe to call between fork and exec, and `theirs` outlives the spawn.
    unsafe {
        command.pre_exec(move || {
            // By way of a high number, since the socket may itself be 3 or 4.
            let moved = libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 10);
            if moved < 0 || libc::dup2(moved, 3) < 0 || libc::dup2(moved, 4) < 0 {
                return Err(io::Error::last_os_error());
            }
            Ok(())
        });
    }
    let tree = Tree::unguarded(command)?;
    ours.set_nonblocking(true)?;
    let (reader, writer) = tokio::net::UnixStream::from_std(ours)?.into_split();
    Ok((tree, reader, writer))
}
