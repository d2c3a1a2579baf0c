use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use super::MAP;
use crate::support::{BINARY, TestRepo};

struct Viewer {
    child: Child,
    url: url::Url,
}

impl Viewer {
    fn start(repo: &TestRepo) -> Self {
        let mut command = repo.program(BINARY);
        let mut child = command.arg("view").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
        Self { child, url: line.unwrap().unwrap().parse().unwrap() }
    }

    /// `request` is a method and a path, in which `~` stands for the viewer's root.
    fn ask(&self, request: &str, headers: &[&str], body: &str) -> String {
        let mut stream = TcpStream::connect(self.url.authority()).unwrap();
        let own_host = format!("Host: {}", self.url.authority());
        let has_host = headers.iter().any(|header| header.starts_with("Host"));
        let headers = Vec::from_iter(headers.iter().copied().chain((!has_host).then_some(&*own_host)));
        let request = request.replace('~', self.url.path().trim_end_matches('/'));
        let head =
            format!("{request} HTTP/1.0\r\n{}\r\nContent-Length: {}", headers.join("\r\n"), body.len());
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    fn status(&self, request: &str, headers: &[&str]) -> u16 {
        self.ask(request, headers, "")[9..12].parse().unwrap()
    }

    fn origin(&self) -> String {
        format!("Origin: http://{}", self.url.authority())
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// Its one workflow is a command, which fails while `server/state` says so.
fn repo_with_a_command() -> TestRepo {
    let map = "policy: advisory\napps: [{ root: ., static: . }]\n\
               workflows: [{ id: orders, paths: [server], command: sh check.sh, junit: out.xml }]\n";
    let check = r#"grep -q broken server/state && failure='<failure message="the &lt;b&gt;total is wrong"/>'
echo "<testsuite><testcase name='t'>$failure</testcase></testsuite>" > out.xml"#;
    let repo =
        TestRepo::with(&[(MAP, map), ("check.sh", check), ("server/state", ""), (".gitignore", "out.xml")]);
    repo.write("server/state", "fine");
    repo
}

#[test]
fn a_person_searches_filters_tags_deletes_and_follows_a_workflow() {
    let repo = repo_with_a_command();
    repo.diffproof(["verify"]).says("1 workflow passed");
    repo.git(["switch", "-qc", "discount"]);
    repo.write("server/state", "broken");
    repo.diffproof(["verify", "--out", "../out"]).says("`orders` failed");
    repo.browse("viewer.mjs", &[Viewer::start(&repo).url.as_str()]);
}

#[test]
fn other_origins_cannot_call_it() {
    let repo = repo_with_a_command();
    repo.diffproof(["verify"]).exits(0);
    let viewer = Viewer::start(&repo);
    let other_name = format!("Host: other.example:{}", viewer.url.port().unwrap());
    assert_eq!(viewer.status("GET ~/", &[]), 200);
    assert_eq!(viewer.status("GET /", &[]), 404);
    assert_eq!(viewer.status("GET ~/", &[&other_name]), 403);
    assert_eq!(viewer.status("GET ~/", &["Origin: http://127.0.0.1:1"]), 403);
    assert_eq!(viewer.status("GET ~/", &["Sec-Fetch-Site: same-site", "Sec-Fetch-Mode: no-cors"]), 403);
    for headers in [&[][..], &["Origin: null"], &["Origin: http://other.example"]] {
        assert_eq!(viewer.status("POST ~/recordings/1/delete", headers), 403);
    }
    assert_eq!(viewer.status("GET ~/recordings/1/delete", &[]), 405);
    assert!(viewer.ask("GET ~/", &[], "").contains("1 recording"));
    assert!(viewer.ask("GET ~/recordings/1/files/report.html", &[], "").contains("policy: sandbox"));
    assert_eq!(viewer.status("POST ~/recordings/1/delete", &[&viewer.origin()]), 303);
}

#[test]
fn it_serves_evidence_and_no_other_file() {
    let repo = repo_with_a_command();
    repo.diffproof(["verify", "--out", "../out"]).exits(0);
    std::fs::write(repo.outside("out/private.txt"), "mine").unwrap();
    std::fs::write(repo.outside("beside.png"), "mine").unwrap();
    let viewer = Viewer::start(&repo);
    let status = |name: &str| viewer.status(&format!("GET ~/recordings/1/files/{name}"), &[]);
    assert_eq!(["results.json", "orders/junit.xml"].map(status), [200, 200]);
    assert_eq!(["private.txt", "../beside.png", "%2e%2e%2fbeside.png"].map(status), [404; 3]);
    assert_eq!(viewer.status("GET ~/recordings/2", &[]), 404);
}

#[test]
fn bad_input_is_explained() {
    let repo = repo_with_a_command();
    let viewer = Viewer::start(&repo);
    assert!(viewer.ask("GET ~/?page=-1&from=%ff", &[], "").contains("Nothing has been recorded yet"));
    repo.diffproof(["verify"]).exits(0);
    let long_tag = format!("tags={}", "x".repeat(41));
    assert!(viewer.ask("POST ~/recordings/1", &[&viewer.origin()], &long_tag).contains("40 characters"));
    repo.replace(MAP, "static: .", "static: nowhere");
    repo.commit_to_main();
    repo.write("server/state", "finer");
    repo.diffproof(["verify"]);
    let errors = viewer.ask("GET ~/?verdict=error", &[], "");
    assert!(errors.contains("nowhere is not in") && errors.contains("status error"), "{errors}");
    assert_eq!(viewer.status("GET ~/recordings/2", &[]), 200);
    let port = viewer.url.port().unwrap().to_string();
    repo.diffproof(["view", "--port", &port]).exits(2).says("leave out `--port`");
}

#[test]
fn verify_prunes_old_evidence_and_leaves_the_pass_and_the_named_folder() {
    let repo = repo_with_a_command();
    let out_of = |ran: crate::support::Ran| ran.json()["out"].as_str().map(std::path::PathBuf::from).unwrap();
    let passed = out_of(repo.diffproof(["verify", "--json"]));
    repo.write("server/state", "broken");
    let named = out_of(repo.diffproof(["verify", "--json", "--out", "../out"]));
    let failed = out_of(repo.diffproof(["verify", "--json"]));

    // Three days pass, in which 20 more runs are made.
    let ledger = rusqlite::Connection::open(repo.home.join("ledger.sqlite")).unwrap();
    let age = "SET at = strftime('%FT%TZ', at, '-3 days')";
    let one_more = "INSERT INTO catalogue (managed, repo, at) SELECT 1, repo, at FROM catalogue LIMIT 1;";
    ledger
        .execute_batch(&format!("UPDATE runs {age}; UPDATE catalogue {age}; {}", one_more.repeat(20)))
        .unwrap();
    repo.write("server/state", "also fine");
    repo.diffproof(["verify"]).exits(0);

    assert_eq!([&passed, &named, &failed].map(|dir| dir.exists()), [true, true, false]);
    repo.write("server/state", "fine");
    repo.diffproof(["status"]).says("1 workflow passed");
    repo.write("server/state", "broken");
    repo.diffproof(["status"]).says("`orders` failed");
}

#[test]
fn a_browser_session_is_listed_once_with_its_report() {
    let repo = TestRepo::with(&[("step.js", "await page.setContent('<h1>Tea</h1>'); expect(1).toBe(1);")]);
    let id = repo.diffproof(["session", "start", "--name", "Look around"]).exits(0).stdout;
    repo.diffproof(["run", "step.js", "--session", id.trim(), "--step", "Draw a heading"]).exits(0);
    for _ in 0..2 {
        repo.diffproof(["session", "end", id.trim(), "--stop-daemon"]).exits(0);
    }
    let viewer = Viewer::start(&repo);
    let list = viewer.ask("GET ~/?show=sessions", &[], "");
    assert!(list.contains("Session Look around") && list.contains("1 recording"), "{list}");
    let report = viewer.ask("GET ~/recordings/1/files/report.html", &[], "");
    assert!(report.contains("the page after Draw a heading") && report.contains("data:image/png"));
}
