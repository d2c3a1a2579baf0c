//! The Action's three jobs, against a stand-in that holds them to GitHub's OpenAPI description.

mod action;
mod approvals;
mod comment;
mod evidence;
mod fuzz;
mod life;
mod network;
mod places;
mod shop;
mod stand_in;

use stand_in::Pull;

use crate::support::TestRepo;

/// Passes unless the code says "broken", or the job sets BREAK. It needs no browser.
const CHECK: &str = r#"env >"$HOME/ran"
if grep -q broken "$1" || [ -n "$BREAK" ]; then problem='<failure message="the total is wrong"/>'; fi
echo "<testsuite><testcase name='adds up'>$problem</testcase></testsuite>" >"$2"
"#;

fn workflow(id: &str) -> String {
    format!(
        "  - {{ id: {id}, paths: [server/**], command: sh check.sh server/total.txt {id}.xml, junit: {id}.xml }}\n"
    )
}

/// A base with this policy and these files, and a branch that changes what `totals` checks.
fn project_with(policy: &str, files: &[(&str, &str)]) -> TestRepo {
    let map = format!(
        "policy: policy.yaml\napps: [{{ root: ., static: site }}]\nworkflows:\n{}",
        workflow("totals")
    );
    let policy = format!("version: 1\n{policy}\n");
    let base = [
        ("workflow-map.yaml", map.as_str()),
        ("policy.yaml", &policy),
        ("check.sh", CHECK),
        ("site/index.html", "<h1>Shop</h1>\n"),
        ("server/total.txt", "one\n"),
        ("tests/total.test.js", "test('adds', () => { expect(1).toBe(1); });\n"),
    ];
    let repo = TestRepo::with(&[&base, files].concat());
    repo.write("server/total.txt", "two\n");
    repo
}

fn pull_under(policy: &str) -> Pull {
    Pull::open(project_with(policy, &[]))
}

fn pull() -> Pull {
    pull_under("")
}

impl Pull {
    fn push_file(&self, path: &str, content: &str) {
        self.repo.write(path, content);
        self.push();
    }

    /// Whether the branch's own command has run.
    fn has_run(&self) -> bool {
        self.repo.outside("ran").exists()
    }
}
