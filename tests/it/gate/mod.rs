//! Plans, approvals and verdicts.

mod approvals;
mod apps;
mod bad_input;
mod first_day;
mod no_false_pass;
mod planning;
mod repositories;
mod runs;
mod shop;

use serde_json::Value;

use crate::support::{Ran, TestRepo};

const MAP: &str = "workflow-map.yaml";
const PRICES: &str = "site/js/prices.js";

fn page(body: &str) -> String {
    format!("<!doctype html><html lang=en><title>Test</title><body>{body}</body></html>\n")
}

/// A site of plain HTML, whose home page the branch has changed to `body`.
fn site(body: &str, more: &[(&str, &str)]) -> TestRepo {
    let before = page("<h1>Before</h1>");
    let repo = TestRepo::with(&[&[("index.html", before.as_str())], more].concat());
    repo.write("index.html", page(body));
    repo
}

/// The shop, with a harmless change that reaches its checkout.
fn changed_shop() -> TestRepo {
    let repo = TestRepo::from_example("shop");
    repo.replace("site/js/cart.js", "Shipping:", "Delivery:");
    repo
}

/// A repository whose workflows are commands, so that it records without a browser. Each logs its id to `ran`,
/// and fails if `fail-ID` exists. The branch has changed a file that they all depend on.
fn commands(map_head: &str, workflows: &[(&str, &str)]) -> TestRepo {
    let mut map = format!("{map_head}\napps: [{{ root: ., static: . }}]\nworkflows:\n");
    for (id, keys) in workflows {
        map += &format!(
            "  - {{ id: {id}, paths: [server], command: sh check.sh {id}, junit: {id}.xml, {keys} }}\n"
        );
    }
    let check = r#"echo "$1" >> "$HOME/ran"
[ -e "$HOME/hang-$1" ] && { touch "$HOME/hanging"; sleep 60; }
[ -e "$HOME/fail-$1" ] && failure='<failure message="it broke"/>'
[ -e "$HOME/once" ] && rm -f "$HOME/fail-$1"
echo "<testsuite><testcase name='$1'>$failure</testcase></testsuite>" > "$1.xml"
"#;
    let repo = TestRepo::with(&[(MAP, &map), ("check.sh", check), ("server/app.rb", "one\n")]);
    repo.write("server/app.rb", "two\n");
    repo
}

impl TestRepo {
    /// Runs `verify` with its evidence in `out`, beside the repository.
    fn verify(&self) -> Ran {
        self.diffproof(["verify", "--json", "--out", "../out"])
    }

    #[track_caller]
    fn plan_json(&self) -> Value {
        self.diffproof(["plan", "--json"]).exits(0).json()
    }

    fn touch_outside(&self, name: &str) {
        std::fs::write(self.outside(name), "").unwrap();
    }

    /// The lines of a file beside the repository, sorted.
    fn logged(&self, name: &str) -> Vec<String> {
        let log = std::fs::read_to_string(self.outside(name)).unwrap_or_default();
        let mut lines: Vec<String> = log.lines().map(str::to_owned).collect();
        lines.sort();
        lines
    }
}

/// One field of each item of a JSON list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(90);
    while !holds() {
        assert!(std::time::Instant::now() < deadline, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(25));
    }
}

/// Whether a process is running, and not merely waiting to be reaped.
fn is_running(pid: &str) -> bool {
    let state = Ran::of(std::process::Command::new("ps").args(["-o", "stat=", "-p", pid])).stdout;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}
