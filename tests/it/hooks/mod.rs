//! Git's hooks, through real pushes and merges against a bare remote.

mod install;
mod merge;
mod pre_push;
mod pre_receive;
mod shop;
mod signing;

use std::path::{Path, PathBuf};

use crate::support::{BINARY, Ran, TestRepo, make_executable};

/// One workflow, which needs no browser.
const MAP: &str = "\
apps:
  - root: .
    static: public
    install: echo installed >> \"$HOME/installs\"
workflows:
  - id: pay
    paths: [server/**]
    command: sh check.sh
    junit: junit.xml
";

/// Notes each run, and fails if the server's files say `broken`, or have two halves of a fault.
const CHECK: &str = r#"echo "$PWD" >> "$HOME/runs"
failure=
if grep -rq broken server || { [ -f server/left.txt ] && [ -f server/right.txt ]; }; then
  failure='<failure message="it is broken"/>'
fi
echo "<testsuite><testcase name=\"pays\">$failure</testcase></testsuite>" > junit.xml
"#;

const TEST_FILE: &str = "tests/price.test.js";

/// A clone on the branch `work`, whose `main` is on the bare remote `origin`. It has no hooks yet.
struct Team {
    repo: TestRepo,
    remote: PathBuf,
}

impl std::ops::Deref for Team {
    type Target = TestRepo;

    fn deref(&self) -> &TestRepo {
        &self.repo
    }
}

impl Team {
    fn new() -> Self {
        Self::under("default")
    }

    fn under(policy: &str) -> Self {
        let team = Self::unpublished(policy);
        team.git(["push", "-q", "origin", "main"]);
        team
    }

    /// The remote is still empty.
    fn unpublished(policy: &str) -> Self {
        Self::around(TestRepo::with(&[
            ("workflow-map.yaml", &format!("policy: {policy}\n{MAP}")),
            ("check.sh", CHECK),
            (".gitignore", "junit.xml\n"),
            ("public/robots.txt", "User-agent: *\n"),
            ("server/price.txt", "10\n"),
            (TEST_FILE, "test('price', () => { expect(price()).toBe(10); });\n"),
            ("README.md", "A shop\n"),
        ]))
    }

    fn around(repo: TestRepo) -> Self {
        let remote = repo.outside("remote.git");
        let format = repo.git(["rev-parse", "--show-object-format"]);
        repo.git(["init", "-q", "--bare", "-b", "main", "--object-format", &format, text(&remote)]);
        repo.git(["remote", "add", "origin", text(&remote)]);
        Self { repo, remote }
    }

    fn hooked(self) -> Self {
        self.diffproof(["hook", "install"]).exits(0);
        self
    }

    fn change(&self, path: &str, content: &str) {
        self.write(path, content);
        self.commit(&format!("Change {path}"));
    }

    fn change_price(&self, price: &str) {
        self.change("server/price.txt", &format!("{price}\n"));
    }

    fn weaken_test(&self) {
        self.change(TEST_FILE, "test('price', () => {});\n");
    }

    /// A line of shell, as a person would type it, with no terminal.
    fn sh(&self, line: &str) -> Ran {
        Ran::of(self.program("sh").args(["-c", line]))
    }

    /// Runs the command that `shown` offers for this verb, unchanged, and says yes.
    #[track_caller]
    fn paste(&self, shown: &Ran, verb: &str) -> Ran {
        let advice = shown.stderr.lines().chain(shown.stdout.lines()).filter(|line| line.contains("next: "));
        let command = advice
            .flat_map(|line| line.split('`'))
            .find(|part| part.starts_with(&format!("diffproof {verb} ")));
        let command = command.unwrap_or_else(|| panic!("no `{verb}` is offered in:\n{}", shown.stderr));
        self.typing(command, "y")
    }

    fn on_remote(&self, reference: &str) -> Option<String> {
        let listed = self.git(["ls-remote", "origin", reference]);
        listed.split_whitespace().next().map(str::to_owned)
    }

    /// Pushes, and checks that the remote's `branch` is then at `local`.
    #[track_caller]
    fn lands(&self, local: &str, branch: &str) -> Ran {
        let pushed = self.sh(&format!("git push origin '{local}:refs/heads/{branch}'")).exits(0);
        let commit = self.git(["rev-parse", local.trim_start_matches('+')]);
        assert_eq!(self.on_remote(&format!("refs/heads/{branch}")), Some(commit));
        pushed
    }

    /// Pushes, and checks that a hook kept every branch of the remote where it was.
    #[track_caller]
    fn is_refused(&self, words: &str) -> Ran {
        let before = self.git(["ls-remote", "origin"]);
        let pushed = self.sh(&format!("git push origin {words}")).exits(1);
        assert_eq!(self.git(["ls-remote", "origin"]), before);
        pushed
    }

    /// Adds a commit to a branch of the remote, which this clone then lacks.
    fn someone_else_pushes(&self, branch: &str) {
        self.sh(&format!(
            "cd .. && rm -rf other && git clone -q -b {branch} remote.git other && cd other &&
             echo more >> README.md && git commit -qam Elsewhere && git push -q"
        ))
        .exits(0);
    }

    /// The lines that the fixture's commands added to `runs` or `installs`.
    fn noted(&self, name: &str) -> Vec<String> {
        std::fs::read_to_string(self.outside(name)).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    fn script(&self, path: &str, content: &str) {
        self.write(path, content);
        make_executable(&self.root.join(path));
    }

    fn with_server(policy: &str) -> Self {
        Self::unpublished(policy).guarded_by_server()
    }

    /// A remote with pre-receive, whose `main` lists a `person`, and a `robot` that may only record.
    /// `outsider` has a key too. The clone signs as the person, and has no hooks.
    fn guarded_by_server(self) -> Self {
        self.sh("for who in person robot outsider; do ssh-keygen -q -t ed25519 -N '' -C '' -f ../$who; done")
            .exits(0);
        let key = |who: &str| self.read(&format!("../{who}.pub"));
        let (person, robot) = (key("person"), key("robot"));
        self.write(
            "allowed_signers",
            format!("person@example.com {person}robot namespaces=\"diffproof-verify\" {robot}"),
        );
        self.commit_to_main();
        self.sign_as("person");
        Ran::of(self.program(BINARY).current_dir(&self.remote).args(["hook", "install"]))
            .exits(0)
            .says("pre-receive");
        self.lands("main", "main").says("creates the base");
        self
    }

    fn sign_as(&self, who: &str) {
        self.git(["config", "diffproof.signingKey", &format!("~/{who}")]);
    }

    #[track_caller]
    fn sign(&self, verb: &str) -> Ran {
        self.answering("y", [verb, "--sign"]).exits(0)
    }

    fn push_notes(&self) {
        self.git(["push", "-q", "origin", "refs/notes/diffproof/*"]);
    }
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}
