//! Starting and ending the app under test.

use std::net::TcpListener;
use std::process::Stdio;

use super::*;
use crate::support::BINARY;

const SERVER: &str = "
const fs = require('fs');
fs.appendFileSync(`${process.env.HOME}/pids`, `${process.pid}\\n`);
require('http').createServer((request, response) => {
  if (request.url === '/die') process.exit(7);
  response.end(JSON.stringify({ cwd: process.cwd(), ...process.env }));
}).listen(process.env.PORT);
";
/// Asks the app for the path `$1`, and keeps its answer.
const CHECK: &str = r#"node -e 'fetch(process.argv[1]).then((reply) => reply.text()).then(console.log)' "$DIFFPROOF_BASE_URL$1" >> "$HOME/answers"
echo '<testsuite><testcase name="asked"/></testsuite>' > results.xml"#;

fn app(keys: &str, path: &str) -> TestRepo {
    let map = format!(
        "apps: [{{ root: ., {keys} }}]\nworkflows: [{{ id: a, paths: [data], command: sh check.sh {path}, junit: results.xml }}]"
    );
    let repo = TestRepo::with(&[
        (MAP, &map),
        ("server.js", SERVER),
        ("check.sh", CHECK),
        ("data", "one"),
        (".gitignore", ".env\nnode_modules\n"),
    ]);
    repo.write("data", "two");
    repo.approve();
    repo
}

fn answers(repo: &TestRepo) -> Vec<Value> {
    std::fs::read_to_string(repo.outside("answers"))
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[track_caller]
fn assert_all_ended(repo: &TestRepo) {
    assert!(!repo.logged("pids").is_empty());
    wait_until(|| !repo.logged("pids").iter().any(|pid| is_running(pid)));
}

#[test]
fn an_app_gets_its_environment_and_is_torn_down_with_its_children() {
    let keys = r#"install: exit 1, setup: 'echo $DB > $RUN_DIR/seeded; cp $RUN_DIR/seeded $HOME', teardown: touch $HOME/torn-down,
        start: 'sleep 600 & echo $! >> $HOME/pids; node server.js', ready: /health, env: { DB: "file:$RUN_DIR/qa.db" }, env_files: .env"#;
    let repo = app(keys, "/");
    repo.write(".env", "\u{feff}# Local\r\nexport GREETING=\"hello there\"\r\n");
    repo.verify().exits(0);
    let seen = &answers(&repo)[0];
    assert_eq!(seen["GREETING"], "hello there");
    assert_eq!(seen["DB"], format!("file:{}/qa.db", seen["RUN_DIR"].as_str().unwrap()));
    assert!(repo.logged("seeded")[0].ends_with("/qa.db"));
    assert!(repo.outside("torn-down").exists());
    assert_all_ended(&repo);
}

#[test]
fn a_commit_runs_from_an_export_whose_install_is_kept_until_the_lockfile_changes() {
    let repo = app(
        "install: 'echo x >> $HOME/installs; mkdir node_modules', setup: 'test ! -e built && touch built', start: node server.js, env_files: [.env]",
        "/",
    );
    repo.write(".env", "GREETING=hello");
    for (data, lockfile, installs) in [("two", None, 1), ("three", None, 1), ("four", Some("{}"), 2)] {
        repo.write("data", data);
        lockfile.inspect(|content| repo.write("package-lock.json", content));
        repo.commit("Change");
        repo.approve();
        repo.diffproof(["verify", "--head", "HEAD"]).exits(0);
        assert_eq!(repo.logged("installs").len(), installs);
    }
    let seen = &answers(&repo)[0];
    let export = std::path::Path::new(seen["cwd"].as_str().unwrap());
    assert!(export.starts_with(&repo.home) && !export.join(".env").exists());
    assert_eq!(seen["GREETING"], "hello");
}

#[test]
fn the_base_gets_a_copy_of_the_checkouts_packages_only_where_an_install_would_make_the_same() {
    // The workflow fails everywhere, so that the base runs. A script stands in for `bun`.
    let map = "apps: [{ install: bun install, setup: sh look.sh, static: . }]
workflows: [{ id: a, paths: [lib], command: 'false', junit: results.xml }]";
    let look =
        "echo $(cat node_modules/lib/data) $(cat node_modules/tea/data) $(ls -A node_modules) >> $HOME/seen
case $PWD in */exports/*) echo spoilt > node_modules/tea/data; esac";
    let copied = "one green .bin lib tea";
    for (manifest, edited, on_base) in [
        (r#"{ "scripts": { "prepare": "husky" } }"#, None, copied),
        (r#"{ "scripts": { "prepare": "husky && tsc" } }"#, None, "installed"),
        (r#"{ "dependencies": { "lib": "file:lib" } }"#, None, "installed"),
        ("{}", Some("bun.lock"), "installed"),
    ] {
        let repo = TestRepo::with(&[
            (MAP, map),
            ("look.sh", look),
            ("package.json", manifest),
            ("lib/data", "one"),
            (".gitignore", "node_modules\n"),
        ]);
        repo.write("lib/data", "two");
        edited.inspect(|path| repo.write(path, "{}"));
        repo.write("node_modules/tea/data", "green");
        repo.write("node_modules/.vite/compiled", "");
        repo.write(
            "node_modules/.bin/bun",
            "#!/bin/sh\nmkdir -p node_modules/tea node_modules/lib; echo installed > node_modules/lib/data",
        );
        let prepare = "chmod +x node_modules/.bin/bun; ln -s \"$(pwd -P)/lib\" node_modules/lib";
        Ran::of(repo.program("sh").args(["-c", prepare])).exits(0);
        repo.approve();
        let path =
            format!("{}:{}", repo.root.join("node_modules/.bin").display(), std::env::var("PATH").unwrap());
        Ran::of(repo.program(BINARY).arg("verify").env("PATH", path)).exits(1);
        let seen = repo.logged("seen");
        // The head is set up once more for its retry.
        assert!(seen.len() == 3 && seen[0].starts_with(on_base), "{manifest}: {seen:?}");
        assert_eq!(repo.read("node_modules/tea/data"), "green");
    }
}

#[test]
fn a_second_server_is_waited_for_and_its_port_must_be_free() {
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = holder.local_addr().unwrap().port();
    let keys = format!(
        "start: '(sleep 1; PORT={port} node api.js) & node server.js', ready: 'http://localhost:{port}'"
    );
    let repo = app(&keys, "/ && test -e $HOME/asked");
    let api = "require('http').createServer((request, response) => {
        require('fs').writeFileSync(`${process.env.HOME}/asked`, '');
        response.writeHead(404).end();
    }).listen(process.env.PORT);";
    repo.write("api.js", api);
    repo.approve();
    repo.verify().exits(2).says(&format!("port {port} is already in use"));
    drop(holder);
    repo.verify().exits(0);
}

#[test]
fn an_app_that_never_starts_is_an_error_with_its_output() {
    let repo = app("start: 'echo no database; exit 4', teardown: touch $HOME/torn-down", "/");
    repo.verify().exits(2).says("exit status: 4").says("no database");
    assert!(repo.outside("torn-down").exists());

    let repo = app("start: 'echo $$ > $HOME/pids; exec sleep 600', start_timeout: 500ms", "/");
    repo.verify().exits(2).says("was not ready").says("$PORT");
    assert_all_ended(&repo);

    let repo = app("start: 'echo Local: http://localhost:5173/; exec sleep 600', start_timeout: 2s", "/");
    repo.verify().exits(2).says("set `port: 5173`");

    let repo =
        app("setup: 'echo no seed >&2; false', start: node server.js, teardown: touch $HOME/torn-down", "/");
    repo.verify().exits(2).says("no seed");
    assert!(repo.outside("torn-down").exists());
    repo.diffproof(["status"]).exits(3);
}

#[test]
fn an_app_that_dies_halfway_fails_the_run() {
    let results = app("start: exec node server.js", "/die").verify().exits(1).says("exit status: 7").json();
    assert_eq!(results["workflows"][0]["failures"][0]["kind"], "broke-off");
}

#[test]
fn a_port_that_is_held_is_an_error() {
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = holder.local_addr().unwrap().port();
    let repo = app(&format!("start: node server.js, port: {port}"), "/");
    repo.verify().exits(2).says(&format!("port {port} is already in use"));
    assert!(!repo.outside("answers").exists());
}

#[test]
fn a_run_against_a_url_names_it_and_stands_in_for_no_other() {
    let repo = app("start: exit 1", "/");
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let url = format!("http://localhost:{port}");
    let mut server = repo.program("node").arg("server.js").env("PORT", port.to_string()).spawn().unwrap();
    let verified = repo.diffproof(["verify", "--base-url", &url]);
    server.kill().unwrap();
    server.wait().unwrap();
    verified.exits(0).says(&url);
    repo.diffproof(["status", "--base-url", &url]).exits(0);
    repo.diffproof(["status"]).exits(3);
}

#[test]
fn the_app_ends_however_verify_is_ended() {
    for (signal, is_torn_down) in [("-INT", true), ("-KILL", false)] {
        let repo = app("start: node server.js, teardown: touch $HOME/torn-down", "/; sleep 600");
        let mut verify =
            repo.program(BINARY).arg("verify").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| !repo.logged("answers").is_empty());
        Ran::of(repo.program("kill").args([signal, &verify.id().to_string()])).exits(0);
        assert!(!verify.wait().unwrap().success());
        assert_all_ended(&repo);
        assert_eq!(repo.outside("torn-down").exists(), is_torn_down);
        repo.diffproof(["status"]).exits(3);
    }
}

#[test]
fn a_static_site_keeps_its_hidden_files() {
    let repo = app("static: .", "/%2egit/HEAD");
    repo.verify().exits(0);
    assert!(repo.logged("answers").iter().all(|answer| !answer.contains("refs/heads")));
    let repo = app("static: .", "/data");
    repo.verify().exits(0);
    assert!(repo.logged("answers").contains(&"two".to_owned()));
}

#[test]
fn a_secret_that_a_script_reads_must_be_set() {
    let repo = changed_shop();
    repo.replace(MAP, "SHOP_PASSWORD: two", "OTHER: two");
    repo.commit_to_main();
    repo.replace(PRICES, "0 : 500", "0 : 600");
    repo.approve();
    repo.verify().exits(2).says("the secret SHOP_PASSWORD is not set");
}

#[test]
fn a_page_that_answers_500_shows_what_its_server_printed() {
    let server = "require('http').createServer((request, response) => {
        console.error('TypeError: no such tea, at shelf.js:3');
        response.writeHead(500).end('Sorry');
    }).listen(process.env.PORT);";
    let map = "apps: [{ start: node server.js }]\nworkflows: [{ id: home, paths: [index.html], repeatable: false }]";
    let repo = site("After", &[(MAP, map), ("server.js", server)]);
    repo.approve();
    repo.diffproof(["verify"]).exits(1).says("answered 500").says("no such tea, at shelf.js:3");
}
