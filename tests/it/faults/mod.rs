//! The worst day: faults, damaged and old files, mutated input, and input past the limits.

mod formats;
mod fuzz;
mod limits;
pub(crate) mod mutation;
mod run;

use std::io::Write;
use std::process::Command;

use crate::support::{BINARY, Ran, TestRepo};

const MAP: &str = "workflow-map.yaml";

impl TestRepo {
    /// diffproof with `megabytes` of memory and a minute of CPU time, which a loaded machine does not use up.
    fn capped(&self, megabytes: u32, args: &[&str]) -> Command {
        let mut command = self.program("sh");
        let caps = format!("ulimit -d {}; ulimit -t 60; exec \"$@\"", megabytes << 10);
        // Each thread's stack counts as memory, so the number of cores must not matter.
        command.args(["-c", &caps, "sh", BINARY]).args(args).env("RAYON_NUM_THREADS", "2");
        command
    }

    fn feed(&self, command: &mut Command, input: &[u8]) -> Ran {
        let mut file = tempfile::NamedTempFile::new_in(self.outside("")).unwrap();
        file.write_all(input).unwrap();
        Ran::of(command.stdin(file.reopen().unwrap()))
    }

    /// Makes `text` the one note of `refs/notes/diffproof/DIGEST/NAME`.
    fn note(&self, digest: &str, name: &str, text: &[u8]) {
        let blob = self.feed(self.program("git").args(["hash-object", "-w", "--stdin"]), text).stdout;
        self.git(["notes", "--ref", &format!("diffproof/{digest}/{name}"), "add", "-f", "-C", blob.trim()]);
    }

    /// The hook's word on pushing `work`.
    fn pre_push(&self) -> Ran {
        let line = format!(
            "refs/heads/work {} refs/heads/work {}\n",
            self.git(["rev-parse", "work"]),
            "0".repeat(40)
        );
        self.feed(&mut self.capped(1024, &["hook", "pre-push", "origin", "elsewhere"]), line.as_bytes())
    }
}
