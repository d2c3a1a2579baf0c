//! Repositories as they come: each works, or names the cause and the cure.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::support::{BINARY, make_executable};

fn plan_in(repo: &TestRepo, dir: &str) -> Ran {
    Ran::of(repo.program(BINARY).args(["plan", "--json"]).current_dir(repo.outside(dir)))
}

/// The changed shop as a branch of `origin`, and its plan's digest.
fn origin() -> (TestRepo, Value) {
    let repo = changed_shop();
    repo.commit("Say delivery");
    let digest = repo.plan_json()["digest"].clone();
    repo.git(["config", "uploadpack.allowFilter", "true"]);
    repo.git(["switch", "-q", "main"]);
    (repo, digest)
}

fn clone(repo: &TestRepo, dir: &str, flags: &[&str]) {
    let url = format!("file://{}", repo.root.display());
    Ran::of(
        repo.program("git").args(["clone", "-q", "-b", "work"]).args(flags).arg(url).arg(repo.outside(dir)),
    )
    .exits(0);
}

/// Passes only on the branch's own file, wherever that was checked out.
const MAP_WITH_A_COMMAND: &str = "apps: [{ root: ., static: . }]
workflows: [{ id: total, paths: [le serveur], command: grep -q two 'le serveur/reçu.rb' && cp good.xml out.xml, junit: out.xml }]
";
const RECEIPT: &str = "le serveur/reçu.rb";

/// A branch of `repo`, which has no commits yet, that records without a browser.
fn with_a_branch_to_record(repo: TestRepo) -> TestRepo {
    repo.write(MAP, MAP_WITH_A_COMMAND);
    repo.write("good.xml", "<testsuite><testcase name='total'/></testsuite>\n");
    repo.write(RECEIPT, "one\n");
    repo.commit("Start");
    repo.git(["switch", "-qc", "work"]);
    repo.write(RECEIPT, "two\n");
    repo.commit("Change");
    repo
}

#[test]
fn one_approval_serves_every_kind_of_checkout_and_each_records() {
    let repo = with_a_branch_to_record(TestRepo::empty());
    repo.approve();
    let tree = repo.diffproof(["status", "--json"]).exits(3).json()["tree"].clone();
    repo.git(["switch", "-q", "main"]);
    repo.git(["config", "uploadpack.allowFilter", "true"]);
    clone(&repo, "un café", &[]);
    clone(&repo, "crlf", &["--config=core.autocrlf=true"]);
    clone(&repo, "reftable", &["--ref-format=reftable"]);
    clone(&repo, "deep-enough", &["--depth=2", "--no-single-branch"]);
    clone(&repo, "sparse", &["--sparse"]);
    clone(&repo, "bare", &["--bare"]);
    repo.git(["worktree", "add", "-q", "--detach", "../linked", "work"]);
    assert_eq!(repo.read(&format!("../crlf/{RECEIPT}")), "two\r\n");

    let verify_in = |dir: &str, flags: &[&str]| {
        Ran::of(repo.program(BINARY).args(["verify", "--json"]).args(flags).current_dir(repo.outside(dir)))
    };
    let passes = |dir: &str, flags: &[&str]| {
        let results = verify_in(dir, flags).exits(0).says("total: passed").json();
        assert_eq!(results["tree"], tree, "{dir}");
    };
    for dir in ["un café/le serveur", "crlf", "reftable", "deep-enough", "linked"] {
        passes(dir, &[]);
    }
    verify_in("bare", &[]).exits(2).says("--head");
    passes("bare", &["--head", "work"]);
    passes("sparse", &["--head", "HEAD"]);
    verify_in("sparse", &[]).exits(2).says("sparse checkout").says(RECEIPT).says("--head HEAD");
    repo.git(["-C", "../sparse", "sparse-checkout", "set", "le serveur"]);
    passes("sparse", &[]);
}

#[test]
fn every_kind_of_checkout_gives_the_same_plan() {
    let (repo, digest) = origin();
    clone(&repo, "un café", &[]);
    clone(&repo, "sparse", &["--sparse"]);
    clone(&repo, "sparse-index", &[]);
    clone(&repo, "reftable", &["--ref-format=reftable"]);
    repo.git(["-C", "../sparse-index", "sparse-checkout", "set", "--sparse-index", "flows"]);
    repo.git(["worktree", "add", "-q", "--detach", "../linked", "work"]);
    for dir in ["un café/site/js", "sparse", "sparse-index", "reftable", "linked"] {
        assert_eq!(plan_in(&repo, dir).exits(0).json()["digest"], digest, "{dir}");
    }
}

#[test]
fn a_clone_that_cannot_be_read_names_a_cure_that_works() {
    let (repo, digest) = origin();
    for (dir, flag, cause) in
        [("shallow", "--depth=1", "shallow clone"), ("partial", "--filter=blob:none", "partial clone")]
    {
        clone(&repo, dir, &[flag]);
        // What is cached need not be read.
        let _ = std::fs::remove_dir_all(&repo.home);
        let error = plan_in(&repo, dir).exits(2).says(cause).json();
        let hint = error["error"]["hints"].as_array().unwrap().last().unwrap().as_str().unwrap();
        Ran::of(
            repo.program("sh").args(["-c", hint.split('`').nth(1).unwrap()]).current_dir(repo.outside(dir)),
        )
        .exits(0);
        assert_eq!(plan_in(&repo, dir).exits(0).json()["digest"], digest, "{dir}");
    }
}

#[test]
fn sha256_repositories_work() {
    let repo = TestRepo::empty();
    std::fs::remove_dir_all(repo.root.join(".git")).unwrap();
    repo.git(["init", "-q", "-b", "main", "--object-format=sha256"]);
    let repo = with_a_branch_to_record(repo);
    repo.approve();
    repo.diffproof(["verify", "--head", "HEAD"]).exits(0).says("total: passed");
    repo.diffproof(["status"]).exits(0);
    repo.write("index.html", page("New"));
    assert!(each(&repo.plan_json()["workflows"], "id").contains(&"/"));
}

#[test]
fn an_edit_inside_a_submodule_is_a_change() {
    let library = TestRepo::with(&[("lib.rb", "one")]);
    let repo = TestRepo::with(&[("index.html", &page("Home"))]);
    repo.git([
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        library.root.to_str().unwrap(),
        "library",
    ]);
    repo.commit_to_main();
    assert_eq!(repo.plan_json()["qa_needed"], false);
    repo.write("library/lib.rb", "two");
    let plan = repo.plan_json();
    assert_eq!((each(&plan["files"], "path"), &plan["qa_needed"]), (vec!["library"], &Value::Bool(true)));
}

#[test]
fn a_checked_out_lfs_file_is_no_change_and_no_filter_runs() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824\nsize 5\n";
    let repo = TestRepo::with(&[("film.bin", pointer), (".gitattributes", "*.bin filter=lfs -text")]);
    repo.git(["config", "filter.lfs.clean", "touch ../filtered; cat"]);
    repo.write("film.bin", "hello");
    assert_eq!(repo.plan_json()["files"], serde_json::json!([]));
    repo.write("film.bin", "other");
    assert_eq!(each(&repo.plan_json()["files"], "path"), ["film.bin"]);
    assert!(!repo.outside("filtered").exists());
}

#[test]
fn a_commit_that_fails_without_its_submodule_or_lfs_files_says_so() {
    let repo = with_a_branch_to_record(TestRepo::empty());
    let commit = repo.git(["rev-parse", "HEAD"]);
    repo.write(RECEIPT, "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 5\n");
    repo.git(["update-index", "--add", "--cacheinfo", &format!("160000,{commit},library")]);
    repo.git(["add", RECEIPT]);
    repo.git(["commit", "-qm", "Move the receipt out"]);
    repo.answering("y", ["approve", "--head", "HEAD"]).exits(0);
    repo.diffproof(["verify", "--head", "HEAD"])
        .exits(1)
        .says("submodules and Git LFS files")
        .says(&format!("{RECEIPT}, library"))
        .says("without `--head`");
}

#[test]
fn renames_deletions_modes_and_binary_files_are_seen() {
    let long = (0..20).map(|line| format!("line number {line}\n")).collect::<String>();
    let repo = TestRepo::with(&[("a.rb", &long), ("b.rb", "gone"), ("c.sh", "run"), ("d.bin", "\0one")]);
    repo.remove("a.rb");
    repo.write("moved/a.rb", long + "more\n");
    repo.remove("b.rb");
    make_executable(&repo.root.join("c.sh"));
    repo.write("d.bin", b"\0\xff");
    let plan = repo.plan_json();
    assert_eq!(each(&plan["files"], "change"), ["deleted", "modified", "modified", "renamed"]);
    assert_eq!(plan["files"][3]["old_path"], "a.rb");
}

#[test]
fn the_working_tree_is_the_tree_that_git_would_commit() {
    let paths = prop::sample::select(&["a.rb", "b/c.rb", "b/d e.rb", "é.txt", "ignored/f.rb", "g.crlf"][..]);
    let contents = prop::option::of(prop::sample::select(&["", "one\n", "two\r\n", "\0"][..]));
    let edits = prop::collection::vec((paths, contents, any::<bool>()), 1..6);
    let config =
        Config { cases: 12, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() };
    let repo = TestRepo::with(&[(".gitignore", "ignored"), (".gitattributes", "*.crlf text eol=crlf")]);
    let tree = |head: &[&str]| {
        Ran::of(repo.program(BINARY).args(["status", "--json"]).args(head)).json()["tree"].clone()
    };
    let outcome = TestRunner::new(config).run(&edits, |edits| {
        for (path, content, is_staged) in edits {
            match content {
                Some(content) => repo.write(path, content),
                None => drop(std::fs::remove_file(repo.root.join(path))),
            }
            if is_staged {
                repo.git(["add", "-A"]);
            }
        }
        let on_disk = tree(&[]);
        repo.commit("Edit");
        prop_assert!(on_disk.is_string());
        prop_assert_eq!(on_disk, tree(&["--head", "HEAD"]));
        Ok(())
    });
    outcome.unwrap();
}
