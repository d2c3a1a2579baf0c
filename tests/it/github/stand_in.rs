//! A pull request on the stand-in for GitHub (`tests/node/github`), and the Action's jobs run against it.

use std::cell::{Cell, RefCell};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::{BINARY, Ran, TestRepo, node_modules, project};

pub(super) const BOT: &str = "github-actions[bot]";

/// It ends when this process does, and so closes its standard input.
static SERVER: LazyLock<(Child, String)> = LazyLock::new(|| {
    node_modules();
    let mut node = Command::new("node");
    node.arg(project("tests/node/github/server.mjs")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = node.spawn().unwrap();
    let address = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (server, address)
});

pub(super) fn address() -> &'static str {
    &SERVER.1
}

pub(super) fn client() -> ureq::Agent {
    ureq::Agent::new_with_config(ureq::Agent::config_builder().proxy(None).build())
}

/// Pull request 1, by `bo`, from `work` into `main`. `ada` and `bo` can write, and anyone else can only read.
pub(super) struct Pull {
    /// The author's clone.
    pub(super) repo: TestRepo,
    pub(super) name: String,
    event: RefCell<(&'static str, Value)>,
    run: Cell<u64>,
}

impl Pull {
    /// Pushes `main`, and the working tree as the branch.
    pub(super) fn open(repo: TestRepo) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("acme/shop-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let pull = Self { repo, name, event: RefCell::default(), run: Cell::default() };
        let origin = pull.repo.outside("origin.git");
        pull.repo.git(["init", "-q", "--bare", "-b", "main", origin.to_str().unwrap()]);
        pull.repo.git(["remote", "add", "origin", origin.to_str().unwrap()]);
        pull.repo.git(["push", "-q", "origin", "main"]);
        pull.repo.git(["clone", "-q", "--depth=1", &format!("file://{}", origin.display()), "../runner"]);
        pull.act("set", json!({ "permissions": { "ada": "admin", "bo": "write" }, "gitDir": origin }));
        pull.push();
        pull
    }

    /// One of the `actions` in `repository.mjs`.
    pub(super) fn act(&self, action: &str, args: Value) -> Value {
        let reply = client().post(format!("{}/_/{}/{action}", address(), self.name)).send(args.to_string());
        serde_json::from_str(&reply.unwrap().body_mut().read_to_string().unwrap()).unwrap()
    }

    pub(super) fn list(&self, field: &str) -> Vec<Value> {
        serde_json::from_value(self.act("state", json!({}))[field].take()).unwrap()
    }

    pub(super) fn head(&self) -> String {
        self.repo.git(["rev-parse", "HEAD"])
    }

    /// Starts a new run, with nothing left of the last.
    pub(super) fn fire(&self, name: &'static str, payload: Value) {
        self.event.replace((name, payload));
        self.run.set(self.run.get() + 1);
    }

    /// What the trigger workflow's end looks like to the gate.
    pub(super) fn wake(&self) {
        let source = self.list("pulls")[0]["source"].clone();
        let listed = if source == self.name.as_str() { json!([{ "number": 1 }]) } else { json!([]) };
        let run = json!({
            "event": "pull_request", "head_branch": "work", "head_sha": self.head(),
            "head_repository": { "full_name": source }, "pull_requests": listed,
        });
        self.fire("workflow_run", json!({ "action": "completed", "workflow_run": run }));
    }

    /// Commits the working tree, and gives the commit, which the pull request does not show yet.
    pub(super) fn upload(&self) -> String {
        self.repo.commit("Work");
        self.repo.git(["push", "-q", "-f", "origin", "HEAD:refs/pull/1/head"]);
        self.head()
    }

    pub(super) fn push(&self) {
        self.act("pull", json!({ "number": 1, "author": "bo", "branch": "work", "sha": self.upload() }));
        self.wake();
    }

    pub(super) fn comment_event(&self, action: &str, id: u64) {
        let issue = json!({ "number": 1, "pull_request": {} });
        self.fire("issue_comment", json!({ "action": action, "issue": issue, "comment": { "id": id } }));
    }

    pub(super) fn say(&self, login: &str, body: &str) -> u64 {
        let id = self.act("comment", json!({ "login": login, "body": body }))["id"].as_u64().unwrap();
        self.comment_event("created", id);
        id
    }

    pub(super) fn delete(&self, id: u64) {
        self.act("delete", json!({ "id": id }));
        self.comment_event("deleted", id);
    }

    /// The line that the comment offers for this verb.
    #[track_caller]
    pub(super) fn line(&self, verb: &str) -> String {
        let comment = self.comment();
        let line = comment.lines().find(|line| line.starts_with(&format!("/diffproof {verb} ")));
        line.unwrap_or_else(|| panic!("nothing to {verb} in:\n{comment}")).to_owned()
    }

    /// Plans, has `ada` approve, and plans again. Gives her comment.
    #[track_caller]
    pub(super) fn approve(&self) -> u64 {
        assert!(!self.plan());
        let id = self.say("ada", &self.line("approve"));
        assert!(self.plan(), "{}", self.comment());
        id
    }

    fn in_run(&self, name: &str) -> PathBuf {
        let dir = self.repo.outside(&format!("run-{}", self.run.get()));
        std::fs::create_dir_all(&dir).unwrap();
        dir.join(name)
    }

    pub(super) fn evidence(&self) -> PathBuf {
        self.in_run("diffproof-evidence")
    }

    /// A job of the current run, in a shallow clone of the default branch, with its own home and its own token.
    pub(super) fn job(&self, args: &[&str]) -> Command {
        let (name, payload) = &*self.event.borrow();
        std::fs::write(self.in_run("event.json"), payload.to_string()).unwrap();
        let access = if args[0] == "record" { "read" } else { "write" };
        let mut job = self.repo.program(BINARY);
        job.arg("github").args(args).current_dir(self.repo.outside("runner"));
        job.env("DIFFPROOF_HOME", self.in_run(&args.join("-").replace('/', "-")));
        job.env("GITHUB_TOKEN", format!("{access}:{BOT}:{}", self.name)).env("GITHUB_REPOSITORY", &self.name);
        job.env("GITHUB_API_URL", address()).env("GITHUB_SERVER_URL", address());
        job.env("GITHUB_EVENT_NAME", name).env("GITHUB_EVENT_PATH", self.in_run("event.json"));
        job.env("GITHUB_RUN_ID", self.run.get().to_string()).env("RUNNER_TEMP", self.in_run(""));
        job.env("GITHUB_OUTPUT", self.in_run("output")).env("GITHUB_STEP_SUMMARY", self.in_run("summary"));
        job
    }

    /// Whatever else a test asks, every request and reply conforms to GitHub's specification.
    #[track_caller]
    pub(super) fn finish(&self, job: &mut Command) -> Ran {
        let ran = Ran::of(job);
        assert_eq!(self.list("violations"), Vec::<Value>::new(), "{ran:?}");
        ran
    }

    #[track_caller]
    pub(super) fn run<const N: usize>(&self, args: [&str; N]) -> Ran {
        self.finish(&mut self.job(&args))
    }

    /// Whether it asks for a recording.
    #[track_caller]
    pub(super) fn plan(&self) -> bool {
        self.run(["plan"]).exits(0);
        self.output("record").parse().unwrap()
    }

    #[track_caller]
    pub(super) fn record_and_publish(&self, code: i32) -> Ran {
        self.run(["record"]).exits(code);
        self.run(["publish"]).exits(code)
    }

    pub(super) fn output(&self, name: &str) -> String {
        let outputs = std::fs::read_to_string(self.in_run("output")).unwrap();
        outputs.lines().rev().find_map(|line| line.strip_prefix(&format!("{name}="))).unwrap().to_owned()
    }

    pub(super) fn summary(&self) -> String {
        std::fs::read_to_string(self.in_run("summary")).unwrap()
    }

    pub(super) fn comments_by(&self, login: &str, marker: &str) -> Vec<String> {
        let comments = self.list("comments");
        let bodies =
            comments.iter().filter(|each| each["login"] == login).map(|each| each["body"].as_str().unwrap());
        bodies.filter(|body| body.starts_with(marker)).map(str::to_owned).collect()
    }

    /// There is exactly one.
    #[track_caller]
    pub(super) fn comment(&self) -> String {
        let [comment] = self.comments_by(BOT, "<!-- diffproof -->").try_into().unwrap();
        comment
    }

    pub(super) fn replies(&self) -> Vec<String> {
        self.comments_by(BOT, "<!-- diffproof-reply -->")
    }

    /// Each as `state: description`, oldest first.
    pub(super) fn statuses_of(&self, commit: &str) -> Vec<String> {
        let text = |posted: &Value, field| posted["status"][field].as_str().unwrap().to_owned();
        let statuses = self.list("statuses");
        let own = statuses
            .iter()
            .filter(|posted| posted["sha"] == commit && text(posted, "context") == "diffproof");
        own.map(|posted| format!("{}: {}", text(posted, "state"), text(posted, "description"))).collect()
    }

    /// Checks how the head's latest status starts.
    #[track_caller]
    pub(super) fn stands(&self, start: &str) {
        let statuses = self.statuses_of(&self.head());
        assert!(statuses.last().is_some_and(|last| last.starts_with(start)), "not {start:?}: {statuses:#?}");
    }

    #[track_caller]
    pub(super) fn shows(&self, text: &str) {
        let comment = self.comment();
        assert!(comment.contains(text), "{text:?} is not in:\n{comment}");
    }
}
