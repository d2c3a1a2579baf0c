//! Local sockets: the browser's protocol pipe, and the daemon's door.

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use sha2::{Digest, Sha256};

/// The shortest limit among the platforms on the length of a socket's path.
const MAX_SOCKET_PATH: usize = 100;

/// Starts a browser in a group of its own, with one socket as its descriptors 3 and 4.
pub(crate) fn spawn_on_pipe(command: &mut Command) -> io::Result<(Child, UnixStream)> {
    let (ours, theirs) = UnixStream::pair()?;
    let descriptor = theirs.as_raw_fd();
    // SAFETY: `fcntl` and `dup2` are safe to call between fork and exec, and `theirs` outlives the spawn.
    unsafe {
        command.process_group(0).pre_exec(move || {
            // By way of a high number, since the socket may itself be 3 or 4.
            let moved = libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 10);
            if moved < 0 || libc::dup2(moved, 3) < 0 || libc::dup2(moved, 4) < 0 {
                return Err(io::Error::last_os_error());
            }
            Ok(())
        });
    }
    let child = command.spawn()?;
    ours.set_nonblocking(true)?;
    Ok((child, ours))
}

/// Ends a child that `spawn_on_pipe` started, and all that it started, at once.
pub(crate) fn kill_with_group(child: &mut Child) {
    super::platform::kill_group(child.id());
    let _ = child.wait();
}

/// Makes the command outlive its parent's terminal, and not hear its Ctrl-C.
pub(crate) fn detach(command: &mut Command) -> &mut Command {
    // SAFETY: `setsid` is safe to call between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            Ok(())
        })
    }
}

/// This very program, even once its file has been replaced.
pub(crate) fn own_executable() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// Leaves this process unable to open files or sockets, or to write a core dump.
pub(crate) fn give_up_descriptors() {
    let none = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    for resource in [libc::RLIMIT_NOFILE, libc::RLIMIT_CORE] {
        // SAFETY: `setrlimit` only reads `none`.
        unsafe { libc::setrlimit(resource, &none) };
    }
}

/// Creates a folder that only this user can enter, or makes sure that the one there is such a folder.
pub(crate) fn private_dir(dir: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    let found = fs_err::symlink_metadata(dir)?;
    // SAFETY: `geteuid` takes no arguments and cannot fail.
    if !found.is_dir() || found.uid() != unsafe { libc::geteuid() } {
        return Err(io::Error::other(format!("{} is not a folder of yours", dir.display())));
    }
    restrict(dir, 0o700)
}

pub(crate) fn restrict(path: &Path, mode: u32) -> io::Result<()> {
    fs_err::set_permissions(path, PermissionsExt::from_mode(mode))
}

/// Where the socket of a private folder lives: in it, unless that path would be too long for a socket.
pub(crate) fn socket_path(dir: &Path) -> io::Result<PathBuf> {
    let inside = dir.join("socket");
    if inside.as_os_str().len() <= MAX_SOCKET_PATH {
        return Ok(inside);
    }
    let name = hex::encode(&Sha256::digest(dir.as_os_str().as_encoded_bytes())[..8]);
    let elsewhere = Path::new("/tmp").join(format!("diffproof-{name}"));
    private_dir(&elsewhere)?;
    Ok(elsewhere.join("socket"))
}
