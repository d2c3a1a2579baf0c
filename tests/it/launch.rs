//! Starting Chromium as a user who is not root.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::{BINARY, Ran, TestRepo, chromium, make_executable};

const NOBODY: u32 = 65534;

#[test]
fn the_browsers_sandbox_stays_on_and_its_failure_is_explained() {
    let repo = TestRepo::empty();
    std::fs::set_permissions(repo.outside(""), PermissionsExt::from_mode(0o777)).unwrap();
    // The build may be in a folder that only its owner can enter.
    Ran::of(Command::new("cp").arg(BINARY).arg(repo.outside("diffproof"))).exits(0);
    repo.write("../script.js", "console.log(await page.evaluate(() => 6 * 7))");
    let run_with = |flags: &str| {
        let wrapper =
            format!("#!/bin/sh\necho \"$@\" >\"$HOME/flags\"\nexec {:?} {flags} \"$@\"\n", chromium());
        repo.write("../browser", wrapper);
        make_executable(&repo.outside("browser"));
        let mut command = repo.program("sh");
        command.args(["-c", "trap './diffproof stop' EXIT; ./diffproof run script.js"]);
        command.current_dir(repo.outside("")).env("DIFFPROOF_BROWSER", repo.outside("browser"));
        // SAFETY: `geteuid` takes no arguments and cannot fail.
        if unsafe { libc::geteuid() } == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        Ran::of(&mut command)
    };
    run_with("").exits(0).says("42");
    assert!(!repo.read("../flags").contains("sandbox"));
    run_with("--disable-setuid-sandbox --disable-namespace-sandbox")
        .exits(2)
        .says("its sandbox cannot be set up here")
        .says("apt-get install chromium-sandbox");
}
