//! The scripts behind action.yml, and this repository's own workflows.

use std::fs;
use std::process::Command;

use crate::support::{Ran, TestRepo, project};

const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));

/// The Action's home, as a folder: a repository with one release, and a commit after it.
struct Home(TestRepo);

impl Home {
    fn new() -> Self {
        let repo = TestRepo::with(&[("diffproof", "the released binary")]);
        repo.git(["tag", "-a", "-m", "Release", TAG]);
        repo.commit("After the release");
        let pack = format!(
            "mkdir -p releases/download/{TAG} && cd releases/download/{TAG} && \
             tar -czf diffproof-{TAG}-linux-x64.tar.gz -C ../../.. diffproof && sha256sum *.tar.gz >SHA256SUMS"
        );
        Ran::of(repo.program("sh").args(["-c", &pack])).exits(0);
        Self(repo)
    }

    fn install(&self, reference: &str, command: &str) -> Command {
        let _ = fs::remove_dir_all(self.0.outside("temp"));
        let mut script = self.0.program(project(".github/action/install"));
        script
            .arg("release")
            .env("GITHUB_ACTION_PATH", project(""))
            .env("RUNNER_TEMP", self.0.outside("temp"));
        script.env("GITHUB_SERVER_URL", format!("file://{}", self.0.root.parent().unwrap().display()));
        script
            .env("GITHUB_OUTPUT", self.0.outside("temp/output"))
            .env("GITHUB_PATH", self.0.outside("temp/path"));
        script.envs([("ACTION_REPOSITORY", "repo"), ("ACTION_REF", reference), ("INPUT_COMMAND", command)]);
        script.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("INPUT_CACHE", "read-only")]);
        script.envs([("INPUT_BINARY", ""), ("INPUT_SHA256", "")]);
        script
    }

    fn left(&self, path: &str) -> String {
        fs::read_to_string(self.0.outside("temp").join(path)).unwrap_or_default()
    }
}

#[test]
fn a_release_is_installed_by_tag_or_commit_if_its_checksum_matches() {
    let home = Home::new();
    for reference in [TAG, "main", &home.0.git(["rev-parse", "main"])] {
        Ran::of(&mut home.install(reference, "plan")).exits(0);
        assert_eq!(home.left("diffproof-tool/bin/diffproof"), "the released binary");
        assert_eq!(home.left("output"), "installed=true\n");
    }
    Ran::of(home.install(TAG, "plan").env("INPUT_SHA256", "00")).exits(1).says("and not 00");
    home.0.write(&format!("releases/download/{TAG}/diffproof-{TAG}-linux-x64.tar.gz"), "altered");
    Ran::of(&mut home.install(TAG, "plan")).exits(1).says("has the checksum");
    assert_eq!(home.left("diffproof-tool/bin/diffproof"), "");
}

#[test]
fn any_other_commit_is_built_and_only_a_job_that_cannot_write_trusts_the_cache() {
    let home = Home::new();
    let later = home.0.git(["rev-parse", "work"]);
    Ran::of(&mut home.install(&later, "publish")).exits(0).says("built from source");
    assert_eq!(home.left("output"), "");
    Ran::of(&mut home.install(&later, "record")).exits(0);
    assert!(home.left("output").starts_with("cache-key=diffproof-Linux-X64-"));
}

#[test]
fn this_repository_runs_the_workflows_that_it_ships() {
    for name in ["diffproof.yml", "diffproof-trigger.yml", "diffproof-nightly.yml"] {
        let read = |dir: &str| fs::read_to_string(project(dir).join(name)).unwrap();
        let shipped =
            read("src/github/workflows").replace("REPLACE-WITH-OWNER/diffproof@REPLACE-WITH-COMMIT", "./");
        assert_eq!(read(".github/workflows"), shipped, "{name}");
    }
}
