//! What a script cannot reach, and how long it may take.

use super::{Desk, finish};

#[test]
fn a_script_has_no_modules_no_process_and_no_files_but_its_own() {
    let desk = Desk::with(&[]);
    let absent = "console.log([typeof require, typeof process, typeof fetch, typeof WebSocket, typeof std, typeof os].join())";
    desk.run(absent).exits(0).says(&["undefined"; 6].join(","));
    desk.run("import fs from 'fs'").exits(1).says("cannot import");
    desk.run("await import('fs')").exits(1);

    let private = desk.repo.outside("private.txt");
    std::fs::write(&private, "not for scripts").unwrap();
    std::os::unix::fs::symlink(&private, desk.repo.home.join("scratch/link")).unwrap();
    let private = private.display();
    for script in [
        format!("await readFile('{private}')"),
        format!("await page.locator('input').setInputFiles('{private}')"),
        "await readFile('../../private.txt')".to_owned(),
        "await readFile('link')".to_owned(),
        "await writeFile('a/../../escaped', 'x')".to_owned(),
        "await page.screenshot({ path: '../shot.png' })".to_owned(),
    ] {
        desk.run(&script).exits(1).says("outside the scratch folder");
    }
    for url in [&format!("file://{private}"), "chrome://version", &format!("view-source:file://{private}")] {
        desk.run(&format!("await page.goto('{url}')")).exits(1).says("may not open");
    }
}

#[test]
fn the_map_limits_the_hosts_that_a_page_reaches() {
    let desk = Desk::with(&[
        ("/", "<img src=ELSEWHERE/far-picture><img src=/near-picture>"),
        ("/worker.js", "fetch('ELSEWHERE/far-worker').finally(() => postMessage(1))"),
    ]);
    let far = desk.site.origin.replace("127.0.0.1", "localhost");
    let script = format!(
        "await page.goto('/');
        await page.evaluate(() => new Promise((done) => (new Worker('/worker.js').onmessage = done)));
        for (const url of ['{socket}/far-socket', '/near-socket'])
            await page.evaluate((url) => new Promise((done) => (new WebSocket(url).onclose = done)), url);
        for (const go of [() => page.request.get('/?redirect={far}/far-api'), () => page.goto('{far}/far-page'), () => page.goto('/?redirect={far}/far-hop')])
            await expect(go()).rejects.toThrow();",
        socket = far.replace("http", "ws"),
    );
    for hosts in ["block: [local*]", "only: [cdn.example]"] {
        desk.repo
            .write("workflow-map.yaml", format!("apps: [{{ root: ., static: ., hosts: {{ {hosts} }} }}]"));
        desk.run(&script).exits(0);
    }
    assert!(desk.site.has_received("GET /near-picture") && desk.site.has_received("GET /near-socket"));
    for path in ["picture", "worker", "socket", "api", "page", "hop"] {
        assert!(!desk.site.has_received(format!("GET /far-{path}")), "{path}");
    }
}

#[test]
fn every_kind_of_hang_ends_at_the_timeout() {
    let desk = Desk::with(&[("/", "<button onclick=\"alert(1)\">Go</button>")]);
    let hangs = [
        "for (;;) {}",
        "/^(a+)+$/.test('a'.repeat(60) + 'b')",
        "await new Promise(() => {})",
        "await page.evaluate(() => { for (;;) {} })",
        "await page.route('**', () => {}); await page.goto('/')",
        "await page.goto('/'); page.on('dialog', () => {}); await page.click('button', { timeout: 0 })",
    ];
    for script in hangs {
        desk.run_with(&["--timeout", "1"], script)
            .exits(1)
            .says("error[limit]: the script ran for more than 1 s");
    }
    // A page that is kept is freed for the next script.
    let kept = "const page = await browser.getPage('main');";
    desk.run_with(&["--timeout", "2"], &format!("{kept} await page.evaluate(() => {{ for (;;) {{}} }})"))
        .exits(1);
    desk.run(&format!("{kept} console.log(await page.evaluate('6 * 7'))")).exits(0).says("42");
}

#[test]
fn memory_and_stack_are_limited() {
    let desk = Desk::with(&[]);
    desk.run("const all = []; for (;;) all.push(new Uint8Array(1 << 24))").exits(1).says("error[limit]");
    desk.run("(function again() { again(); })()").exits(1).says("stack");
}

#[test]
fn a_stuck_script_does_not_stall_another() {
    let desk = Desk::with(&[]);
    let mut stuck = desk.spawn_until_it_prints(&["--timeout", "600"], "console.log('spinning'); for (;;) {}");
    desk.run("console.log('free')").exits(0).says("free");
    assert!(stuck.try_wait().unwrap().is_none());
    desk.repo.diffproof(["stop"]).exits(0);
    finish(stuck).exits(1).says("the daemon was stopped");
}
