//! This process, its signals, and the copies of it that serve as the daemon and the sandbox.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Arc;

use tokio::signal::unix::{SignalKind, signal};

pub(super) fn user() -> libc::uid_t {
    // SAFETY: `geteuid` takes no arguments and cannot fail.
    unsafe { libc::geteuid() }
}

pub(crate) fn is_root() -> bool {
    user() == 0
}

/// This very program, on Linux even once its file has been replaced.
pub(crate) fn own_executable() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// This program again, with no environment, and deaf to the terminal's Ctrl-C.
pub(crate) fn bare_copy() -> io::Result<Command> {
    let mut command = Command::new(own_executable()?);
    command.arg0("diffproof").env_clear().current_dir("/").process_group(0);
    Ok(command)
}

/// Starts a command that outlives its parent's terminal, and does not hear its Ctrl-C.
pub(crate) fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    // SAFETY: `setsid` is safe to call between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            Ok(())
        });
    }
    command.spawn()
}

/// Leaves this process unable to open files or sockets, or to write a core dump.
pub(crate) fn confine_self() {
    let none = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    for resource in [libc::RLIMIT_NOFILE, libc::RLIMIT_CORE] {
        // SAFETY: `setrlimit` only reads `none`.
        unsafe { libc::setrlimit(resource, &none) };
    }
}

/// Running out of stack or memory ends this process with the exit code 2.
pub(crate) fn exit_2_on_abort() -> io::Result<()> {
    signal_hook::flag::register_conditional_shutdown(libc::SIGABRT, 2, Arc::new(true.into())).map(drop)
}

/// Completes when the user or the system asks this process to end, at any time after this call.
pub(crate) fn asked_to_end() -> io::Result<impl Future<Output = ()>> {
    let (mut terminated, mut interrupted) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminated.recv() => {}
            _ = interrupted.recv() => {}
        }
    })
}
