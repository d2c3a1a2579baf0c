//! A child and everything that it starts, ended together.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use super::{Tree, check_interrupt, shell_line};
use crate::error::{Error, Kind, Result};
use crate::text;

/// How long a group has to end by itself before it is killed.
const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);
/// Only the end of a longer output is kept.
const MAX_OUTPUT_BYTES: u64 = 4 << 20;

/// Git sets these for its hooks; a user's command in another folder must not inherit them.
const HOOK_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"];

/// A command line from the map or the policy, to be run in `dir`.
pub(crate) fn shell(line: &str, dir: &Path) -> Command {
    let mut command = shell_line(line);
    command.current_dir(dir);
    for variable in HOOK_VARIABLES {
        command.env_remove(variable);
    }
    command
}

/// Ends when dropped, and when diffproof is killed.
pub(crate) struct Group(Tree);

impl Group {
    pub(crate) fn spawn(command: &mut Command) -> Result<Self> {
        Tree::spawn(command).map(Self).map_err(|error| {
            Error::new(Kind::Io, format!("could not start `{}`: {error}", command.get_program().display()))
        })
    }

    /// How the first process ended, if it has.
    pub(crate) fn status(&mut self) -> Option<ExitStatus> {
        self.0.status()
    }

    /// Whether any process of the group is left.
    pub(crate) fn is_alive(&mut self) -> bool {
        self.0.is_alive()
    }

    /// None if the first process is still running after `timeout`.
    pub(crate) fn wait(&mut self, timeout: Duration) -> Result<Option<ExitStatus>> {
        let started = Instant::now();
        while self.status().is_none() && started.elapsed() < timeout {
            check_interrupt()?;
            std::thread::sleep(POLL);
        }
        Ok(self.status())
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if self.is_alive() {
            self.0.ask_to_end();
            let asked = Instant::now();
            while self.is_alive() && asked.elapsed() < GRACE {
                std::thread::sleep(POLL);
            }
        }
    }
}

pub(crate) struct Finished {
    /// None if it ran out of time.
    pub(crate) status: Option<ExitStatus>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Finished {
    pub(crate) fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

/// Runs a command to its end, and leaves none of its processes behind.
pub(crate) fn run(command: &mut Command, input: &[u8], timeout: Duration) -> Result<Finished> {
    // Files, unlike pipes, neither fill up nor stay open in a grandchild.
    let (mut stdin, mut stdout, mut stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let status = Group::spawn(command)?.wait(timeout)?;
    Ok(Finished { status, stdout: end_of(&mut stdout)?, stderr: end_of(&mut stderr)? })
}

/// The end of what a child wrote to a file.
pub(crate) fn end_of(file: &mut std::fs::File) -> Result<String> {
    file.seek(std::io::SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_OUTPUT_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(text::decode(&bytes).into_owned())
}
