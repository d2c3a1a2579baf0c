//! The daemon's life, and what is left after a `kill -9`.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use super::{Desk, chromium, eventually, failure_kinds, finish};
use crate::support::{BINARY, Ran};

const OPEN: &str = "await page.goto('/'); await expect(page.getByRole('heading')).toBeVisible()";

/// Each living process: its id, its parent's, and its command line.
fn processes() -> Vec<(u32, u32, String)> {
    let listed = Ran::of(Command::new("ps").args(["-A", "-ww", "-o", "pid=,ppid=,stat=,args="])).stdout;
    let parse = |line: &str| {
        let mut words = line.split_whitespace();
        let (pid, parent) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        (!words.next()?.starts_with('Z')).then(|| (pid, parent, words.collect::<Vec<_>>().join(" ")))
    };
    listed.lines().filter_map(parse).collect()
}

fn with_descendants(root: u32) -> Vec<u32> {
    let (all, mut family, mut next) = (processes(), vec![root], 0);
    while let Some(&parent) = family.get(next) {
        family.extend(all.iter().filter(|process| process.1 == parent).map(|process| process.0));
        next += 1;
    }
    family
}

fn browser_of(daemon: u32) -> u32 {
    processes()
        .iter()
        .find(|(_, parent, line)| *parent == daemon && line.contains("--remote-debugging-pipe"))
        .unwrap()
        .0
}

fn kill(pid: u32) {
    signal(pid, libc::SIGKILL);
}

fn signal(pid: u32, number: libc::c_int) {
    // SAFETY: `kill` reads no memory, and the process is one that this test started.
    assert_eq!(unsafe { libc::kill(pid as libc::pid_t, number) }, 0);
}

#[track_caller]
fn all_end(pids: &[u32]) {
    eventually("the processes end", || processes().iter().all(|process| !pids.contains(&process.0)));
}

fn step_names(results: &serde_json::Value) -> Vec<String> {
    let describe =
        |step: &serde_json::Value| format!("{} {}", step["name"].as_str().unwrap(), step["passed"]);
    results["workflows"][0]["steps"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_killed_client_ends_its_script_and_its_step_is_kept() {
    let desk = Desk::with(&[("/", "<h1>Home</h1>")]);
    let session = desk.start_session();
    for (name, number) in [("Cut", libc::SIGKILL), ("Ctrl-C", libc::SIGINT)] {
        let mut client = desk.spawn_until_it_prints(
            &["--session", &session, "--step", name, "--timeout", "600"],
            "await page.goto('/'); console.log(1); for (;;) {}",
        );
        signal(client.id(), number);
        client.wait().unwrap();
    }
    desk.step(&session, "Next", OPEN).exits(0);
    let results = desk.end(&session).exits(1).says("interrupted").json();
    assert_eq!(step_names(&results), ["Cut false", "Ctrl-C false", "Next true"]);
    assert!(desk.out("steps/01-cut.png").is_file());
}

#[test]
fn a_killed_daemon_leaves_no_process_and_loses_no_finished_step() {
    let desk = Desk::with(&[("/", "<h1>Home</h1>")]);
    let session = desk.start_session();
    desk.step(&session, "Open", OPEN).exits(0);
    let client = desk.spawn_until_it_prints(
        &["--session", &session, "--step", "Cut", "--timeout", "600"],
        "console.log(1); for (;;) {}",
    );
    let family = with_descendants(desk.daemon_pid());
    assert!(family.len() > 3);
    kill(desk.daemon_pid());
    finish(client).exits(1).says("the daemon went away");
    all_end(&family);

    desk.run("console.log('again')").exits(0).says("again");
    let results = desk.end(&session).exits(1).json();
    assert_eq!(
        (step_names(&results), failure_kinds(&results)),
        (vec!["Open true".to_owned(), "Cut false".to_owned()], vec!["broke-off"])
    );
    assert!(desk.out("steps/01-open.png").is_file() && desk.read_out("network.har").contains("<h1>Home"));
    assert!(desk.read_out("replay.spec.ts").contains("toBeVisible"));
}

#[test]
fn a_killed_browser_fails_the_session_and_is_replaced() {
    let desk = Desk::with(&[("/", "<h1>Home</h1>")]);
    let session = desk.start_session();
    desk.step(&session, "Open", OPEN).exits(0);
    // Catching the error does not hide that the browser has gone.
    let waiting = desk.spawn_until_it_prints(
        &[],
        "await page.goto('/'); console.log(1); await page.click('#never').catch(() => {})",
    );
    let browser = with_descendants(browser_of(desk.daemon_pid()));
    kill(browser[0]);
    finish(waiting).exits(1).says("the browser went away");
    all_end(&browser);

    desk.step(&session, "Again", OPEN).exits(0);
    let results = desk.end(&session).exits(1).json();
    assert_eq!(step_names(&results), ["Open true", "Again true"]);
    assert_eq!(failure_kinds(&results), ["broke-off"]);
}

#[test]
fn the_daemon_is_private_is_replaced_with_its_binary_and_ends_when_idle() {
    let desk = Desk::with(&[]);
    desk.repo.write("one.js", "1");
    desk.repo.diffproof(["stop"]).exits(0).says("No daemon");
    desk.repo.diffproof(["run", "one.js"]).exits(0);
    let first = with_descendants(desk.daemon_pid());
    desk.repo.diffproof(["run", "one.js"]).exits(0);
    assert_eq!(desk.daemon_pid(), first[0]);
    let mode =
        |path: &str| std::fs::metadata(desk.repo.home.join(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("daemon"), mode("daemon/socket")), (0o700, 0o600));

    let newer = desk.repo.outside("newer");
    Ran::of(Command::new("cp").arg(BINARY).arg(&newer)).exits(0);
    Ran::of(desk.repo.program(&newer).args(["run", "one.js"]).env("DIFFPROOF_IDLE_SECONDS", "1")).exits(0);
    assert_ne!(desk.daemon_pid(), first[0]);
    all_end(&[first, with_descendants(desk.daemon_pid())].concat());
}

#[test]
fn a_browser_that_cannot_start_is_an_error_with_its_cure() {
    let desk = Desk::with(&[]);
    desk.repo.write("one.js", "1");
    for (browser, says) in [("no-such-browser", "is not a program"), ("false", "did not start")] {
        for args in [["run", "one.js"], ["session", "start"]] {
            Ran::of(desk.repo.program(BINARY).args(args).env("DIFFPROOF_BROWSER", browser))
                .exits(2)
                .says(says);
        }
    }
    desk.repo.diffproof(["session", "list"]).exits(0).says("No sessions");
    desk.repo
        .diffproof(["run", "one.js", "--connect", &desk.site.origin])
        .exits(2)
        .says("no browser is there");
}

#[test]
fn connect_uses_the_users_tabs_and_cookies_and_leaves_them_open() {
    let desk = Desk::with(&[("/", "<title>Mine</title><h1>Home</h1>")]);
    let profile = desk.repo.outside("profile");
    let mut command = desk.repo.program(chromium());
    command.args([
        "--headless",
        "--remote-debugging-port=0",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    command.args([
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--password-store=basic",
    ]);
    // SAFETY: `geteuid` takes no arguments and cannot fail.
    command.args((unsafe { libc::geteuid() } == 0).then_some("--no-sandbox"));
    command
        .arg(format!("--user-data-dir={}", profile.display()))
        .arg(format!("{}/?cookie=who%3Dme", desk.site.origin));
    let mut own = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let port =
        || Some(std::fs::read_to_string(profile.join("DevToolsActivePort")).ok()?.lines().next()?.to_owned());
    eventually("the browser listens", || port().is_some() && desk.site.has_received("who%3Dme"));

    let script = "await expect.poll(async () => (await browser.listPages())[0].title, { timeout: 20000 }).toBe('Mine');
        const mine = await browser.getPage((await browser.listPages())[0].id);
        await mine.getByRole('heading').click();
        await page.goto('/'); console.log(await page.evaluate('document.cookie'))";
    let address = format!("http://127.0.0.1:{}", port().unwrap());
    let first = desk.run_with(&["--connect", &address], script);
    desk.repo.diffproof(["stop"]);
    let second = desk.run_with(
        &["--connect", &address],
        "console.log((await browser.listPages()).map((tab) => tab.title))",
    );
    own.kill().unwrap();
    own.wait().unwrap();
    first.exits(0).says("who=me");
    second.exits(0).says("[ 'Mine' ]");
}
