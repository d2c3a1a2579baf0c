//! A child and its descendants, as a process group.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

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
    /// It ends with diffproof, even after `kill -9`: a guardian then finds its pipe closed.
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut tree = Self::unguarded(command)?;
        let mut guardian =
            shell_line(r#"read -r _; kill -s TERM -- "-$0" && command -p sleep 2 && kill -s KILL -- "-$0""#);
        guardian.arg(tree.leader.id().to_string()).process_group(0);
        tree.guardian =
            Some(guardian.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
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
