//! The whole loop on the example shop.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::*;
use crate::support::node_modules;

fn every_byte(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = ignore::WalkBuilder::new(dir).standard_filters(false).build().map(Result::unwrap);
    entries.map(|entry| (entry.path().to_owned(), std::fs::read(entry.path()).unwrap_or_default())).collect()
}

#[test]
fn a_pass_leaves_its_evidence_and_the_repository_untouched() {
    let repo = changed_shop();
    let before = every_byte(&repo.root);
    repo.diffproof(["plan"]).exits(0).says("checkout");
    repo.verify().exits(3);
    repo.approve();
    let results = repo.verify().exits(0).says("Review the cart").never_says("two-sugars-please").json();
    assert!(before == every_byte(&repo.root), "the repository changed");

    assert_eq!(results["verdict"], "pass");
    assert_eq!(each(&results["workflows"], "id"), ["checkout", "sign-in"]);
    assert_eq!(each(&results["workflows"], "proof"), ["exercised"; 2]);
    let out = repo.outside("out");
    assert_eq!(
        results,
        serde_json::from_slice::<Value>(&std::fs::read(out.join("results.json")).unwrap()).unwrap()
    );
    for file in ["report.html", "junit.xml", "checkout/replay.spec.ts", "checkout/network.har"] {
        assert!(out.join(file).metadata().unwrap().len() > 0, "{file}");
    }
    assert!(out.join("checkout/console.jsonl").is_file());
    assert!(out.join("checkout/steps").read_dir().unwrap().count() >= 4);

    repo.commit("Say delivery");
    repo.diffproof(["status", "--head", "HEAD"]).exits(0);
    repo.write("README.md", "Another tree");
    repo.diffproof(["status"]).exits(3).never_says("approve");
}

#[test]
fn a_bug_in_a_commit_fails_at_its_line() {
    let repo = TestRepo::from_example("shop");
    repo.replace(PRICES, "0 : 500", "0 : 50");
    repo.commit("Break shipping");
    repo.git(["switch", "-q", "main"]);
    repo.answering("y", ["approve", "--head", "work"]).exits(0);
    repo.diffproof(["verify", "--head", "work", "--only", "checkout", "--out", "../out"])
        .exits(1)
        .says("`checkout` passes on main and fails here")
        .says("flows/checkout.js:9")
        .says("$24.50");
    assert!(std::fs::read_to_string(repo.outside("out/report.html")).unwrap().contains("$24.50"));
    assert!(std::fs::read_to_string(repo.outside("out/junit.xml")).unwrap().contains("<failure"));
}

#[test]
fn playwright_replays_the_script_on_the_good_shop_and_not_the_broken_one() {
    let repo = changed_shop();
    repo.approve();
    repo.verify().exits(0);
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let config = serde_json::json!({
        "testDir": "checkout",
        "testMatch": "checkout/replay.spec.ts",
        "expect": { "timeout": 5000 },
        "use": { "baseURL": format!("http://127.0.0.1:{port}"), "launchOptions": { "executablePath": crate::support::playwrights_browser() } },
        "webServer": { "command": format!("python3 -m http.server -b 127.0.0.1 -d ../repo/site {port}"), "port": port, "stderr": "ignore" },
    });
    std::fs::write(repo.outside("out/playwright.config.mjs"), format!("export default {config};")).unwrap();
    std::os::unix::fs::symlink(node_modules(), repo.outside("out/node_modules")).unwrap();
    let playwright = || {
        let mut command = repo.program(node_modules().join(".bin/playwright"));
        Ran::of(
            command.arg("test").current_dir(repo.outside("out")).env("SHOP_PASSWORD", "two-sugars-please"),
        )
    };
    playwright().exits(0).says("1 passed");
    repo.replace(PRICES, "0 : 500", "0 : 50");
    playwright().exits(1).says("$24.50");
}

#[test]
fn an_old_error_is_a_warning_and_never_excuses_a_new_one() {
    let old = "<script>console.error('old')</script>";
    let repo = TestRepo::with(&[("index.html", &page(&format!("<h1>Before</h1>{old}")))]);
    repo.write("index.html", page(&format!("<h1>After</h1>{old}")));
    repo.approve();
    let results = repo.verify().exits(0).json();
    assert_eq!(results["workflows"][0]["status"], "passed");
    assert_eq!(each(&results["workflows"][0]["old_errors"], "kind"), ["console-error"]);

    for new in [old, "<script>console.error('new')</script>"] {
        repo.write("index.html", page(&format!("<h1>After</h1>{old}{new}")));
        repo.approve();
        repo.verify().exits(1);
    }
}

#[test]
fn a_needed_workflow_provides_a_parameter() {
    let map = "apps: [{ root: ., static: . }]
workflows:
  - { id: order, entry: /, script: order.js }
  - { id: receipt, entry: '/receipts/:number', needs: order, paths: [receipts], checks: [text: Paid] }";
    let script = "await expect(page.getByRole('heading')).toBeVisible();\nprovide('number', '7.html');";
    let repo = TestRepo::with(&[
        (MAP, map),
        ("order.js", script),
        ("index.html", &page("<h1>Shop</h1>")),
        ("receipts/7.html", &page("Due")),
    ]);
    repo.write("receipts/7.html", page("Paid"));
    repo.approve();
    repo.diffproof(["verify"]).exits(0).says("receipt");
}

#[test]
fn a_flow_calls_a_routine_that_the_approval_covers() {
    let routine = "/* ---\ndescription: Read the heading\nurl: /\n--- */\nreturn document.querySelector('h1').textContent;";
    let flow = "expect(await routine('heading', {})).toBe('After');";
    let map = "workflows: [{ id: home, entry: /, script: flow.js }]";
    let repo = site("<h1>After</h1>", &[(MAP, map), ("flow.js", flow), ("routines/heading.js", routine)]);
    repo.approve();
    repo.verify().exits(0);
    repo.replace("routines/heading.js", "return", "return 'After' ||");
    repo.diffproof(["status"]).exits(3).says("has another entry, script or checks");
}
