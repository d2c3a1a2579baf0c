//! A throw-away repository with its own `DIFFPROOF_HOME`, and the binary under test.

mod ran;
mod terminal;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub(crate) use ran::Ran;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_diffproof");

/// A path in this project's own checkout.
pub(crate) fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The packages of `tests/node`, which `scripts/test` installs.
pub(crate) fn node_modules() -> PathBuf {
    let modules = project("tests/node/node_modules");
    assert!(modules.is_dir(), "run `npm ci` in tests/node, or use scripts/test");
    modules
}

pub(crate) struct TestRepo {
    temp: tempfile::TempDir,
    pub(crate) root: PathBuf,
    pub(crate) home: PathBuf,
}

impl TestRepo {
    /// No commits yet, on `main`.
    pub(crate) fn empty() -> Self {
        let temp = tempfile::Builder::new().prefix("dp").tempdir().unwrap();
        let repo = Self { root: temp.path().join("repo"), home: temp.path().join("home"), temp };
        std::fs::create_dir(&repo.root).unwrap();
        let identity = "[user]\nname = Tester\nemail = tester@example.com\n[maintenance]\nauto = false\n";
        std::fs::write(repo.outside(".gitconfig"), identity).unwrap();
        repo.git(["init", "-q", "-b", "main"]);
        repo
    }

    /// These files committed on `main`, with the branch `work` checked out.
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        for (path, content) in files {
            repo.write(path, content);
        }
        repo.start_branch()
    }

    /// A folder of `examples/` committed on `main`, with the branch `work` checked out.
    pub(crate) fn from_example(name: &str) -> Self {
        let repo = Self::empty();
        Ran::of(Command::new("cp").arg("-R").arg(project(&format!("examples/{name}/."))).arg(&repo.root))
            .exits(0);
        repo.start_branch()
    }

    fn start_branch(self) -> Self {
        self.commit("Start");
        self.git(["switch", "-q", "-c", "work"]);
        self
    }

    /// Commits the working tree, and moves `main` up to it.
    pub(crate) fn commit_to_main(&self) {
        self.commit("Change the base");
        self.git(["branch", "-f", "main"]);
    }

    /// A path beside the repository, deleted with it.
    pub(crate) fn outside(&self, name: &str) -> PathBuf {
        self.temp.path().join(name)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    #[track_caller]
    pub(crate) fn replace(&self, path: &str, from: &str, to: &str) {
        let content = self.read(path);
        assert!(content.contains(from), "{path} does not contain {from:?}");
        self.write(path, content.replacen(from, to, 1));
    }

    pub(crate) fn remove(&self, path: &str) {
        std::fs::remove_file(self.root.join(path)).unwrap();
    }

    pub(crate) fn commit(&self, message: &str) {
        self.git(["add", "-A"]);
        self.git(["commit", "-q", "--allow-empty", "-m", message]);
    }

    /// Any program, in the repository, with a clean environment and the binary under test first on PATH.
    pub(crate) fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).stdin(Stdio::null()).env_clear();
        let path =
            format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        command.env("PATH", path).env("HOME", self.temp.path()).env("DIFFPROOF_HOME", &self.home);
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("NO_COLOR", "1");
        command.envs(std::env::var_os("DIFFPROOF_BROWSER").map(|browser| ("DIFFPROOF_BROWSER", browser)));
        terminal::detach(&mut command);
        command
    }

    /// Runs git, which must succeed, and gives its trimmed output.
    #[track_caller]
    pub(crate) fn git<const N: usize>(&self, args: [&str; N]) -> String {
        Ran::of(self.program("git").args(args)).exits(0).stdout.trim().to_owned()
    }

    /// Runs diffproof with no terminal.
    pub(crate) fn diffproof<const N: usize>(&self, args: [&str; N]) -> Ran {
        Ran::of(self.program(BINARY).args(args))
    }

    /// Runs diffproof on a terminal where a person types `answer`. All that it shows is in `stdout`.
    pub(crate) fn answering<const N: usize>(&self, answer: &str, args: [&str; N]) -> Ran {
        terminal::run(self.program(BINARY).args(args), answer)
    }

    /// As `answering`, for a line of shell.
    pub(crate) fn typing(&self, line: &str, answer: &str) -> Ran {
        terminal::run(self.program("sh").args(["-c", line]), answer)
    }

    #[track_caller]
    pub(crate) fn approve(&self) {
        self.answering("y", ["approve"]).exits(0);
    }

    #[track_caller]
    pub(crate) fn unlock(&self) {
        self.answering("y", ["unlock"]).exits(0);
    }
}

pub(crate) fn make_executable(path: &Path) {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
}

/// The browser under test, for Playwright to launch too.
pub(crate) fn chromium() -> PathBuf {
    which::which(std::env::var_os("DIFFPROOF_BROWSER").unwrap_or("chromium".into())).unwrap()
}

/// For Playwright where it is not being compared with diffproof. The headless shell, its usual browser, costs less.
pub(crate) fn playwrights_browser() -> PathBuf {
    which::which("chromium-headless-shell").unwrap_or_else(|_| chromium())
}
