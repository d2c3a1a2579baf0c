//! The system calls behind the rest of this module.

#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command, Stdio};

    pub(crate) const SHELL: [&str; 2] = ["/bin/sh", "-c"];

    pub(crate) fn is_root() -> bool {
        // SAFETY: `geteuid` takes no arguments and cannot fail.
        unsafe { libc::geteuid() == 0 }
    }

    pub(crate) fn make_executable(path: &Path) -> io::Result<()> {
        fs_err::set_permissions(path, PermissionsExt::from_mode(0o755))
    }

    pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
        fs_err::os::unix::fs::symlink(target, link)
    }

    pub(crate) fn lead_new_group(command: &mut Command) {
        command.process_group(0);
    }

    pub(crate) fn ask_group_to_end(leader: u32) {
        signal_group(leader, libc::SIGTERM);
    }

    pub(crate) fn kill_group(leader: u32) {
        signal_group(leader, libc::SIGKILL);
    }

    pub(crate) fn group_is_alive(leader: u32) -> bool {
        signal_group(leader, 0)
    }

    fn signal_group(leader: u32, signal: libc::c_int) -> bool {
        // SAFETY: `killpg` reads no memory, and `leader` is a child that leads its own group.
        unsafe { libc::killpg(leader as libc::pid_t, signal) == 0 }
    }

    /// A process that ends the group when its pipe from diffproof closes, as it does even after `kill -9`.
    pub(crate) fn spawn_guardian(leader: u32) -> io::Result<Option<Child>> {
        Command::new(SHELL[0])
            .args(["-c", r#"read -r _; kill -s TERM -- "-$0" && sleep 2 && kill -s KILL -- "-$0""#])
            .arg(leader.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map(Some)
    }
}

#[cfg(windows)]
mod windows {
    use std::io;
    use std::os::windows::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command};

    /// Git for Windows brings it, so one map serves every platform.
    pub(crate) const SHELL: [&str; 2] = ["sh", "-c"];
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    pub(crate) fn is_root() -> bool {
        false
    }

    pub(crate) fn make_executable(_path: &Path) -> io::Result<()> {
        Ok(())
    }

    pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
        fs_err::os::windows::fs::symlink_file(target, link)
    }

    pub(crate) fn lead_new_group(command: &mut Command) {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    pub(crate) fn ask_group_to_end(leader: u32) {
        kill_group(leader);
    }

    pub(crate) fn kill_group(leader: u32) {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &leader.to_string()]).output();
    }

    pub(crate) fn group_is_alive(_leader: u32) -> bool {
        false
    }

    pub(crate) fn spawn_guardian(_leader: u32) -> io::Result<Option<Child>> {
        Ok(None)
    }
}
