//! Each way in which a run could look green without being so.

use std::process::Stdio;

use super::*;
use crate::support::{BINARY, chromium, make_executable};

/// Approves and verifies, and gives the kinds of the first workflow's failures.
#[track_caller]
fn failure_kinds(repo: &TestRepo) -> Vec<String> {
    repo.approve();
    let results = repo.verify().exits(1).json();
    assert_eq!(results["verdict"], "fail");
    repo.diffproof(["status"]).exits(1);
    each(&results["workflows"][0]["failures"], "kind").into_iter().map(str::to_owned).collect()
}

fn with_script(script: &str) -> TestRepo {
    site(
        "<h1>After</h1><button>Go</button>",
        &[(MAP, "workflows: [{ id: home, entry: /, script: flow.js }]"), ("flow.js", script)],
    )
}

#[test]
fn an_empty_script() {
    assert_eq!(failure_kinds(&with_script("")), ["no-assertions"]);
}

#[test]
fn a_script_that_asserts_nothing() {
    assert_eq!(failure_kinds(&with_script("await page.getByRole('button').click();")), ["no-assertions"]);
}

#[test]
fn a_rejection_that_nobody_awaits() {
    let script = "await expect(page.getByRole('heading')).toBeVisible();\nPromise.reject(new Error('lost'));";
    assert_eq!(failure_kinds(&with_script(script)), ["script-error"]);
}

#[test]
fn a_page_that_throws() {
    assert_eq!(failure_kinds(&site("<h1>After</h1><script>missing()</script>", &[])), ["page-error"]);
}

#[test]
fn an_entry_that_is_missing_even_on_the_base() {
    let repo = site("<h1>After</h1>", &[(MAP, "workflows: [{ id: gone, entry: /gone.html, routes: [/] }]")]);
    assert!(failure_kinds(&repo).contains(&"entry-status".to_owned()));
}

#[test]
fn an_entry_that_redirects_to_the_sign_in_page() {
    let repo = site(
        "<h1>After</h1><script>location.replace('/login.html')</script>",
        &[("login.html", &page("<h1>Sign in</h1>"))],
    );
    assert_eq!(failure_kinds(&repo), ["did-not-arrive"]);
}

#[test]
fn a_spinner_that_becomes_an_error() {
    let body = "<p>Loading…</p><script>fetch('/slow').then(() => { document.body.textContent = 'Something went wrong'; })</script>";
    let server = "require('http').createServer((request, response) => setTimeout(
        () => response.setHeader('content-type', 'text/html; charset=utf-8').end(require('fs').readFileSync('index.html')),
        request.url === '/slow' ? 1500 : 0)).listen(process.env.PORT);";
    let map = "apps: [{ root: ., start: node server.js }]\nworkflows: [{ id: home, paths: [index.html], checks: [no-text: Something went wrong] }]";
    assert_eq!(failure_kinds(&site(body, &[(MAP, map), ("server.js", server)])), ["check-failed"]);
}

#[test]
fn a_browser_that_is_killed() {
    let repo = with_script(
        "await expect(page.getByRole('heading')).toBeVisible();\nawait step('first', () => {});\nawait page.waitForTimeout(60000);",
    );
    repo.approve();
    let wrapper = repo.outside("browser");
    std::fs::write(
        &wrapper,
        format!("#!/bin/sh\necho $$ > {}\nexec {:?} \"$@\"\n", repo.outside("pid").display(), chromium()),
    )
    .unwrap();
    make_executable(&wrapper);
    let progress = std::fs::File::create(repo.outside("progress")).unwrap();
    let mut verify = repo.program(BINARY);
    let child = verify
        .args(["verify", "--json"])
        .env("DIFFPROOF_BROWSER", wrapper)
        .stdout(Stdio::piped())
        .stderr(progress)
        .spawn()
        .unwrap();
    wait_until(|| repo.logged("progress").iter().any(|line| line.contains("first")));
    Ran::of(repo.program("kill").args(["-9", &repo.logged("pid")[0]])).exits(0);

    let results = Ran::from(child.wait_with_output().unwrap()).exits(1).json();
    assert_eq!(results["workflows"][0]["failures"][0]["kind"], "broke-off");
    repo.diffproof(["status"]).exits(1);
}

#[test]
fn a_stale_approval() {
    let repo = changed_shop();
    repo.approve();
    repo.replace(PRICES, "0 : 500", "0 : 600");
    repo.diffproof(["verify"])
        .exits(3)
        .says("the approval is stale")
        .says("site/js/prices.js changed `shipping`");
}

#[test]
fn evidence_that_is_deleted_or_edited() {
    let repo = commands("", &[("a", "")]);
    repo.approve();
    let damages: [(&str, Option<&str>); 4] = [
        ("out/results.json", None),
        ("out/results.json", Some("{\"verdict\":\"pass\"}")),
        ("out/a/junit.xml", None),
        ("out/a/junit.xml", Some("")),
    ];
    for (file, content) in damages {
        repo.verify().exits(0);
        repo.diffproof(["status"]).exits(0);
        match content {
            Some(content) => std::fs::write(repo.outside(file), content).unwrap(),
            None => std::fs::remove_file(repo.outside(file)).unwrap(),
        }
        repo.diffproof(["status"]).exits(3).says("is missing or altered");
    }
}

#[test]
fn a_failure_that_is_edited_into_a_pass() {
    let repo = commands("", &[("a", "")]);
    repo.touch_outside("fail-a");
    repo.approve();
    repo.verify().exits(1);
    let results = repo.outside("out/results.json");
    let forged = std::fs::read_to_string(&results)
        .unwrap()
        .replace("\"failed\"", "\"passed\"")
        .replace("\"fail\"", "\"pass\"");
    std::fs::write(results, forged).unwrap();
    repo.diffproof(["status"]).exits(1);
}

#[test]
fn workflows_that_only_or_shard_leaves_unrun() {
    for (first, second) in [(["--only", "a"], ["--only", "b"]), (["--shard", "1/2"], ["--shard", "2/2"])] {
        let repo = commands("", &[("a", ""), ("b", "")]);
        repo.approve();
        let results = repo.diffproof(["verify", "--json", first[0], first[1]]).exits(3).json();
        assert_eq!(each(&results["workflows"], "status"), ["passed", "not-run"]);
        repo.diffproof(["status"]).exits(3);
        repo.diffproof(["verify", second[0], second[1]]).exits(0);
        assert_eq!(repo.logged("ran"), ["a", "b"]);
    }
}

#[test]
fn a_branch_that_loosens_its_own_policy() {
    for loosening in ["policy: advisory", "ignore: [server]", "generated: [server]"] {
        let repo = commands("", &[("a", "")]);
        repo.write(MAP, format!("{loosening}\n{}", repo.read(MAP)));
        repo.answering("y", ["approve"]);
        repo.diffproof(["verify"]).exits(3).says("gate-changed");
        assert_eq!(repo.logged("ran"), [""; 0], "{loosening}");
    }
}

#[test]
fn a_first_map_that_loosens_the_policy() {
    let repo = site("<h1>After</h1>", &[]);
    repo.write(MAP, "policy: advisory\nignore: ['**']\n");
    assert_eq!(each(&repo.plan_json()["workflows"], "id"), ["/"]);
    repo.diffproof(["verify"]).exits(3).says("is read from main");
}

#[test]
fn a_command_that_leaves_no_results_of_its_own() {
    let cases = [
        ("true", "no-evidence"),
        ("echo '<testsuite/>' > a.xml", "no-assertions"),
        ("echo '<testcase name=\"a\"/>' > a.xml; exit 1", "test-failed"),
    ];
    for (check, kind) in cases {
        let repo = commands("", &[("a", "")]);
        repo.write("check.sh", check);
        repo.write("a.xml", "<testsuite><testcase name='old'/></testsuite>");
        assert_eq!(failure_kinds(&repo), [kind]);
    }
}

#[test]
fn an_edit_that_git_was_told_to_overlook() {
    let repo = TestRepo::from_example("shop");
    repo.git(["update-index", "--assume-unchanged", PRICES]);
    repo.replace(PRICES, "0 : 500", "0 : 600");
    repo.diffproof(["verify"]).exits(3);
}
