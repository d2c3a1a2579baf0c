//! Input past each limit that the docs state, under a cap on memory that most of it would not fit in.

use serde_json::json;

use super::*;

const CAP_MEGABYTES: u32 = 200;

impl TestRepo {
    #[track_caller]
    fn refuses(&self, args: &[&str], limit: &str) {
        Ran::of(&mut self.capped(CAP_MEGABYTES, args)).exits(2).says(limit);
    }

    /// A file of zeros, which takes no room on the disk.
    fn hollow(&self, path: &str, megabytes: u64) {
        std::fs::File::create(self.root.join(path)).unwrap().set_len(megabytes << 20).unwrap();
    }
}

#[test]
fn a_huge_file_in_a_commit_is_never_read() {
    let repo = TestRepo::with(&[
        (MAP, "policy: policy.yaml\nworkflows: [{ id: home, entry: /, script: flow.js }]"),
        ("policy.yaml", ""),
        ("flow.js", ""),
        ("index.html", "<script src=app.js></script><video src=film.mp4></video><a href=data.json>Data</a>"),
        ("app.js", "import './data.json';"),
        ("data.json", "1"),
        ("film.mp4", "1"),
    ]);
    repo.hollow("../huge", u64::from(CAP_MEGABYTES));
    let blob = repo.git(["-c", "core.compression=1", "hash-object", "-w", "../huge"]);
    let plan_with = |path: &str| {
        repo.git(["reset", "-q", "main"]);
        repo.git(["update-index", "--add", "--cacheinfo", &format!("100644,{blob},{path}")]);
        repo.git(["commit", "-qm", "Grow"]);
        Ran::of(&mut repo.capped(CAP_MEGABYTES, &["plan", "--json", "--head", "HEAD"]))
    };
    for path in [MAP, "policy.yaml", "flow.js", "app.js"] {
        plan_with(path).exits(2).says(&format!("{path} is past the limit"));
    }
    for path in ["film.mp4", "data.json"] {
        assert_eq!(plan_with(path).exits(0).json()["routes"][0]["pattern"], "/", "{path}");
    }
    plan_with("tests/test_a.py").exits(0).says("larger than 2 MiB");
}

#[test]
fn a_map_and_a_flow() {
    let repo = TestRepo::with(&[("index.html", "One")]);
    let aliases = format!("a: &a [{}]\nb: [{}]", "x,".repeat(5000), "*a,".repeat(5000));
    for map in ["# \n".repeat(400_000), "{a: ".repeat(201), "- ".repeat(300_000), aliases] {
        repo.write(MAP, map);
        repo.refuses(&["plan"], "limit");
    }
    repo.write(MAP, "workflows: [{ id: home, entry: /, script: flow.js }]");
    repo.write("flow.js", " ".repeat((1 << 20) + 1));
    repo.refuses(&["plan"], "1 MiB");
}

#[test]
fn a_test_whose_terms_double_with_each_level() {
    let repo = TestRepo::with(&[("a.test.js", "test('a', () => { expect(a).toBe(1); });")]);
    repo.write("a.test.js", format!("test('a', () => {{ {}a{}; }});", "b[".repeat(60), "++]".repeat(60)));
    Ran::of(&mut repo.capped(CAP_MEGABYTES, &["locks"])).exits(3).says("levels deep");
}

#[test]
fn a_sheet_a_recording_and_a_script() {
    let repo = TestRepo::empty();
    repo.write(
        "a.js",
        "/* ---\ndescription: A\nurl: http://localhost/\nparams: { a: { type: string } }\n--- */\nreturn a;",
    );
    for name in ["huge.csv", "huge.xlsx", "huge.har", "huge.js"] {
        repo.hollow(name, 4096);
    }
    repo.write("long.csv", "a\n".repeat(16_000_000));
    for (sheet, limit) in [("huge.csv", "32 MiB"), ("huge.xlsx", "32 MiB"), ("long.csv", "200")] {
        repo.refuses(&["routine", "batch", "a.js", sheet, "--dry-run"], limit);
    }
    repo.refuses(&["routine", "rank", "huge.har"], "256 MiB");
    repo.refuses(&["routine", "run", "huge.js"], "limit");
    repo.refuses(&["run", "huge.js"], "4 MB");
}

#[test]
fn what_a_hook_is_given() {
    let repo = TestRepo::with(&[("a.txt", "")]);
    let endless = std::fs::File::open("/dev/zero").unwrap();
    Ran::of(repo.capped(CAP_MEGABYTES, &["hook", "agent"]).stdin(endless)).exits(2).says("past the limit");
    let doubling = format!("a=0123456789abcdef; {}", "a=$a$a; ".repeat(60));
    for line in ["$(".repeat(1100) + &")".repeat(1100), doubling] {
        let call = json!({ "hook_event_name": "PreToolUse", "cwd": repo.root, "tool_name": "Bash", "tool_input": { "command": line } });
        let mut hook = repo.capped(CAP_MEGABYTES, &["hook", "agent"]);
        repo.feed(&mut hook, call.to_string().as_bytes()).exits(2).says("could not check this");
    }
}

#[test]
fn a_junit_file() {
    let map = "policy: advisory\napps: [{ root: ., static: . }]\nworkflows:
  - { id: huge, paths: [a.rb], command: ln -f ../huge.xml ., junit: huge.xml }
  - { id: deep, paths: [a.rb], command: cp ../deep.xml ., junit: deep.xml }";
    let repo = TestRepo::with(&[(MAP, map), ("a.rb", "one"), (".gitignore", "*.xml")]);
    repo.write("a.rb", "two");
    repo.hollow("../huge.xml", 4096);
    repo.write("../deep.xml", "<testsuite>".repeat(100_000));
    let ran = Ran::of(&mut repo.capped(CAP_MEGABYTES, &["verify", "--json"])).says("limit of 64 MiB");
    let results = ran.json();
    assert!(results["workflows"].as_array().unwrap().iter().all(|workflow| workflow["status"] == "failed"));
}
