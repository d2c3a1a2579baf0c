//! The browser engine, the sandbox and sessions.

mod daemon;
mod masking;
mod parity;
mod sandbox;
mod scripts;
mod sessions;
mod site;
mod workflows;

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::support::{BINARY, Ran, TestRepo, chromium, node_modules, playwrights_browser};
use site::Site;

/// A site, and a home whose daemon stops with the test.
struct Desk {
    repo: TestRepo,
    site: Site,
}

impl Desk {
    /// Each page is a path and its body.
    fn with(pages: &[(&str, &str)]) -> Self {
        Self { repo: TestRepo::empty(), site: Site::serve(pages) }
    }

    fn spawn(&self, args: &[&str], script: &str) -> Child {
        let mut command = self.repo.program(BINARY);
        command.args(["run", "--base-url", &self.site.origin]).args(args).env("SHOP_KEY", masking::KEY);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
        child
    }

    /// Returns once the script has printed a line.
    fn spawn_until_it_prints(&self, args: &[&str], script: &str) -> Child {
        let mut child = self.spawn(args, script);
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(!line.is_empty(), "{:?}", child.wait_with_output());
        child
    }

    fn run_with(&self, args: &[&str], script: &str) -> Ran {
        finish(self.spawn(args, script))
    }

    fn run(&self, script: &str) -> Ran {
        self.run_with(&[], script)
    }

    fn start_session(&self) -> String {
        self.repo.diffproof(["session", "start", "--name", "A visit"]).exits(0).stdout.trim().to_owned()
    }

    fn step(&self, session: &str, name: &str, script: &str) -> Ran {
        self.run_with(&["--session", session, "--step", name], script)
    }

    /// Its evidence goes to `out`.
    fn end(&self, session: &str) -> Ran {
        self.repo.diffproof(["session", "end", session, "--json", "--out", "../out"])
    }

    fn out(&self, name: &str) -> PathBuf {
        self.repo.outside("out").join(name)
    }

    fn read_out(&self, name: &str) -> String {
        std::fs::read_to_string(self.out(name)).unwrap()
    }

    fn daemon_pid(&self) -> u32 {
        std::fs::read_to_string(self.repo.home.join("daemon/pid")).unwrap().parse().unwrap()
    }

    /// Runs a spec under `@playwright/test`, against the site.
    fn replay(&self, spec: &Path, environment: &[(&str, &str)]) -> Ran {
        let dir = self.repo.outside("playwright");
        std::fs::create_dir_all(&dir).unwrap();
        std::fs::copy(spec, dir.join("replay.spec.ts")).unwrap();
        let _ = std::os::unix::fs::symlink(node_modules(), dir.join("node_modules"));
        let config = serde_json::json!({ "use": { "baseURL": self.site.origin, "launchOptions": { "executablePath": playwrights_browser() } } });
        std::fs::write(dir.join("playwright.config.mjs"), format!("export default {config};")).unwrap();
        let mut playwright = self.repo.program(node_modules().join(".bin/playwright"));
        Ran::of(playwright.arg("test").current_dir(dir).envs(environment.iter().copied()))
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.repo.diffproof(["stop"]);
    }
}

fn finish(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Each file of a zip, with its name.
fn unzip(path: &Path) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
    let count = archive.len();
    let read = |index| {
        let (mut file, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (file.enclosed_name().unwrap().display().to_string(), bytes)
    };
    (0..count).map(read).collect()
}

/// The kind of each failure of the first workflow in some results.
fn failure_kinds(results: &serde_json::Value) -> Vec<&str> {
    let failures = results["workflows"][0]["failures"].as_array().unwrap();
    failures.iter().map(|failure| failure["kind"].as_str().unwrap()).collect()
}
