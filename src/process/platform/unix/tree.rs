//! A child and its descendants, as a process group.

use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

const GUARDIAN: &str = r#"read -r id || exit; read -r _; kill -s TERM -- "-$id" && command -p sleep 2 && kill -s KILL -- "-$id""#;

pub(crate) fn shell_line(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

/// Killed when dropped.
pub(crate) struct Tree {
    leader: Child,
    guardian: Option<Child>,
}

impl Tree {
    /// It ends with diffproof, even after `kill -9`: a guardian then finds its pipe closed. The guardian starts
    /// first, and the child reports to it before it runs, so that no moment is unguarded.
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let report = writer.try_clone()?;
        let mut guardian = shell_line(GUARDIAN)
            .stdin(reader)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        guardian.stdin = Some(OwnedFd::from(writer).into());
        // SAFETY: `getpid` and `write` are safe to call between fork and exec, and nothing is allocated.
        unsafe { command.pre_exec(move || writeln!(&report, "{}", std::process::id())) };
        let mut tree = Self::unguarded(command).inspect_err(|_| {
            let _ = guardian.kill().and_then(|()| guardian.wait());
        })?;
        tree.guardian = Some(guardian);
        Ok(tree)
    }

    pub(super) fn unguarded(command: &mut Command) -> io::Result<Self> {
        Ok(Self { leader: command.process_group(0).spawn()?, guardian: None })
    }

    /// How the first process ended, if it has.
    pub(crate) fn status(&mut self) -> Option<ExitStatus> {
        self.leader.try_wait().ok().flatten()
    }

    /// Whether any process is left.
    pub(crate) fn is_alive(&mut self) -> bool {
        self.status().is_none() || self.signal(0)
    }

    pub(crate) fn ask_to_end(&mut self) {
        self.signal(libc::SIGTERM);
    }

    fn signal(&self, signal: libc::c_int) -> bool {
        // SAFETY: `killpg` reads no memory, and the leader is a child that leads its own group.
        unsafe { libc::killpg(self.leader.id() as libc::pid_t, signal) == 0 }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if self.is_alive() {
            self.signal(libc::SIGKILL);
        }
        for child in self.guardian.iter_mut().chain([&mut self.leader]) {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
