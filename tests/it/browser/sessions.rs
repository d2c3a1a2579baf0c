//! Sessions: their verdict, their evidence, and the scripts that they leave.

use serde_json::Value;

use super::{Desk, failure_kinds, finish, unzip};
use crate::support::{Ran, project};

const OPEN: &str = "await page.goto('/'); await expect(page.getByRole('heading')).toBeVisible()";

const TURNED_AWAY: &str =
    "await page.goto('/account?redirect=/'); await expect(page.getByRole('heading')).toBeVisible()";

const NOTES: &str = r#"<title>Notes</title><h1>Notes</h1><label>Pin <input type=password id=pin></label>
<ul><li>Milk <button onclick="confirm('Sure?') && this.parentNode.remove()">Remove</button><li>Eggs <button>Remove</button></ul>
<a href=/help target=_blank>Help</a> <input type=file aria-label=Attach onchange="fetch('/help', { method: 'POST', body: files[0] })">"#;

#[test]
fn a_session_passes_only_if_all_went_well_and_something_was_asserted() {
    let desk = Desk::with(&[
        ("/", "<h1>Home</h1>"),
        ("/broken", "<h1>Broken</h1><script>missing()</script>"),
        ("/blank", " "),
    ]);
    for (steps, kinds) in [
        (&[][..], &["no-assertions"][..]),
        (&["await page.goto('/')"], &["no-assertions"]),
        (&[OPEN, ""], &["no-assertions"]),
        (&["throw new Error('it <b>broke</b>')", OPEN], &["script-error"]),
        (&[OPEN, "await page.goto('/broken')"], &["page-error"]),
        (&["await page.goto('/missing')", OPEN], &["request-failed"]),
        (&[OPEN, "await page.goto('/blank')"], &["blank-page"]),
        (&[TURNED_AWAY], &["did-not-arrive"]),
    ] {
        let session = desk.start_session();
        for script in steps {
            desk.step(&session, "A step", script);
        }
        assert_eq!(failure_kinds(&desk.end(&session).exits(1).json()), kinds, "{steps:?}");
        assert_eq!(desk.read_out("report.html").contains("it &lt;b&gt;broke"), kinds == ["script-error"]);
    }
}

#[test]
fn an_entry_may_lead_elsewhere_if_the_session_expects_it_or_gets_there_later() {
    let desk = Desk::with(&[("/", "<h1>Sign in</h1><a href=/account>Go</a>"), ("/account", "Yours")]);
    for then in ["await expect(page).toHaveURL('/')", "await page.click('a')"] {
        let session = desk.start_session();
        desk.step(&session, "Open", &format!("{TURNED_AWAY}; {then}")).exits(0);
        desk.end(&session).exits(0);
        desk.repo.diffproof(["session", "save", &session]).exits(0).says("page.goto(").never_says("entry:");
    }
}

#[test]
fn an_edited_results_file_changes_nothing() {
    let desk = Desk::with(&[]);
    let session = desk.start_session();
    desk.step(&session, "Fail", "expect(1).toBe(2)").exits(1);
    desk.end(&session).exits(1);
    let listed = || desk.repo.diffproof(["session", "list", "--json"]).exits(0).json()["sessions"][0].clone();
    for results in
        [desk.out("results.json"), format!("{}/results.json", listed()["dir"].as_str().unwrap()).into()]
    {
        let edited = std::fs::read_to_string(&results)
            .unwrap()
            .replace("\"fail\"", "\"pass\"")
            .replace("\"failed\"", "\"passed\"");
        std::fs::write(results, edited).unwrap();
    }
    assert_eq!(listed()["status"], "failed");
    desk.end(&session).exits(1);
    desk.step(&session, "Late", OPEN).exits(2).says("has ended");
}

#[test]
fn no_step_is_lost_to_another_of_the_same_name_or_at_the_same_time() {
    let home = "<h1>Home</h1><iframe src=ELSEWHERE/inner></iframe><canvas></canvas>
        <script>console.log('hello'); fetch('ELSEWHERE/none').catch(() => {})</script>";
    let desk = Desk::with(&[("/", home), ("/inner", "Framed")]);
    let session = desk.start_session();
    let at_once = [OPEN; 3].map(|script| desk.spawn(&["--session", &session, "--step", "Same"], script));
    at_once.into_iter().for_each(|child| drop(finish(child).exits(0)));
    let results = desk.end(&session).exits(0).json();
    let steps = results["workflows"][0]["steps"].as_array().unwrap();
    let pictures: Vec<&str> = steps.iter().map(|step| step["screenshot"].as_str().unwrap()).collect();
    assert_eq!(pictures, ["steps/01-same.png", "steps/02-same.png", "steps/03-same.png"]);
    assert!(pictures.iter().all(|path| std::fs::read(desk.out(path)).unwrap().starts_with(b"\x89PNG")));
    assert_eq!(&std::fs::read(desk.out("video.mp4")).unwrap()[4..8], b"ftyp");
    assert!(desk.read_out("console.jsonl").contains(r#""text":"hello""#));

    let har: Value = serde_json::from_str(&desk.read_out("network.har")).unwrap();
    let entries = har["log"]["entries"].as_array().unwrap();
    assert!(
        entries
            .iter()
            .any(|entry| entry["response"]["content"]["text"].as_str().is_some_and(|it| it.contains("Home")))
    );
    assert!(entries.iter().any(|entry| entry["response"]["_failureText"].is_string()));
    let trace: std::collections::HashMap<_, _> = unzip(&desk.out("trace.zip")).into_iter().collect();
    assert!(trace.contains_key("trace.network"));
    assert!(String::from_utf8_lossy(&trace["trace.trace"]).contains("background-image: url(data:image/png"));

    let mut viewer = desk.repo.program("node");
    viewer
        .arg(project("tests/parity/open-trace.mjs"))
        .arg(desk.out("trace.zip"))
        .args(["toBeVisible", "Home > Framed"]);
    Ran::of(viewer.env("DIFFPROOF_BROWSER", super::playwrights_browser())).exits(0);
}

#[test]
fn a_session_becomes_a_playwright_test_and_a_flow() {
    let desk = Desk::with(&[("/", NOTES), ("/help", "<h1>Help</h1>")]);
    let session = desk.start_session();
    let step = |name, script: &str| desk.step(&session, name, script);
    let open = format!(
        "await page.goto('{}/'); console.log(await page.snapshotForAI(), await page.evaluate(() => document.title))",
        desk.site.origin
    );
    step("Open", &open).exits(0).says("button \"Remove\" [ref=e6]");
    step("Look around", "console.log(await page.locator('li').allInnerTexts())").exits(0);
    let remove = "await page.locator('aria-ref=e3').fill('s3cret-pin');
        await page.getByText('Nowhere').click({ timeout: 50 }).catch(() => {});
        page.once('dialog', (dialog) => dialog.accept());
        await page.locator('aria-ref=e6').click();
        expect(await page.getByRole('listitem').count()).toBe(1)";
    step("Remove one", remove).exits(0);
    let help = "await page.getByLabel('Attach').setInputFiles(await writeFile('a.bin', new Uint8Array([0, 255, 254, 128])));
        const [help] = await Promise.all([page.waitForEvent('popup'), (await page.$('a')).click()]);
        await expect(help.getByRole('heading')).toHaveText('Help')";
    step("Ask for help", help).exits(0);
    desk.end(&session).exits(0);
    assert!(desk.site.has_received(b"\r\n\r\n\x00\xff\xfe\x80"));

    let spec = desk.read_out("replay.spec.ts");
    let calls: Vec<&str> = spec.lines().filter_map(|line| line.strip_prefix("    ")).take(9).collect();
    assert_eq!(
        calls,
        [
            "await page.goto('/');",
            "await page.getByRole('textbox', { name: 'Pin' }).fill(secrets.PASSWORD);",
            "page.once('dialog', (dialog) => dialog.accept());",
            "await page.getByRole('listitem').filter({ hasText: 'Milk' }).getByRole('button', { name: 'Remove' }).click();",
            "await expect.poll(() => page.getByRole('listitem').count()).toBe(1);",
            "await page.getByLabel('Attach').setInputFiles([{ name: 'a.bin', mimeType: 'application/octet-stream', buffer: Buffer.from('AP/+gA==', 'base64') }]);",
            "const page2Opens = page.waitForEvent('popup');",
            "await page.getByRole('link', { name: 'Help' }).click();",
            "page2 = await page2Opens;",
        ]
    );
    assert!(!spec.contains("Look around"));
    desk.replay(&desk.out("replay.spec.ts"), &[("PASSWORD", "s3cret-pin")]).exits(0);

    desk.repo.write(
        "workflow-map.yaml",
        format!(
            "# Ours\r\napps:\r\n  - {{ root: ., url: '{}', env: {{ PASSWORD: s3cret-pin }} }}\r\n",
            desk.site.origin
        ),
    );
    std::fs::write(
        desk.repo.outside("flow.patch"),
        desk.repo.diffproof(["session", "save", &session]).exits(0).stdout,
    )
    .unwrap();
    desk.repo.git(["apply", "../flow.patch"]);
    desk.repo.commit("Add the flow");
    desk.repo.diffproof(["verify", "--all"]).exits(0).says("a-visit");
    desk.repo.diffproof(["session", "save", &session]).exits(2).says("already");
}

const TILL: &str = r#"<h1>Shop</h1><button onclick="fetch('/order.json')">Buy</button><p>Total 12</p>
<button onclick="confirm('Delete one?')">Delete</button><input type=password aria-label=Pin>
<div><div><iframe srcdoc="<button>Inner</button>"></iframe></div></div>"#;

#[test]
fn a_saved_flow_checks_all_that_its_session_did_or_says_what_it_lacks() {
    let desk = Desk::with(&[("/", TILL), ("/order.json", "{}"), ("/stock.json", r#"{"n":1}"#)]);
    let session = desk.start_session();
    let open = format!(
        "await page.goto('{}/'); expect(Number((await page.textContent('p')).slice(6))).toBe(12);
        console.log((await page.snapshotForAI()).full)",
        desk.site.origin
    );
    for (name, script) in [
        ("Total", &*open),
        (
            "Order",
            "await Promise.all([page.waitForResponse('**/order.json', { timeout: 9000 }), page.click('aria-ref=e2')])",
        ),
        (
            "Stock",
            "const { n } = await (await request.get('/stock.json')).json(); await page.locator('h1').count();
            expect(n).toBe(1); await expect(await request.get('/stock.json')).toBeOK()",
        ),
        (
            "Dialog",
            "await page.getByLabel('Pin').fill(\"s3cret-pin\");
            page.on('dialog', (it) => { expect(it.message()).toBe('Delete one?'); it.accept(); });
            await page.locator('aria-ref=e4').click()",
        ),
        (
            "Again",
            "page.once('dialog', (it) => it.accept()); await page.click('aria-ref=e4'); await page.click('aria-ref=e7')",
        ),
        ("Tab", "const page = await browser.getPage('tab'); await page.goto('/')"),
        (
            "Poll",
            "const page = await browser.getPage('tab'); await expect.poll(() => page.locator('h1').count()).toBe(1)",
        ),
        ("Made up", "expect((await page.textContent('aria-ref=e' + 1)).length).toBe(4)"),
    ] {
        desk.step(&session, name, script).exits(0);
    }
    let lacks = "the script of step `Made up` lacks expect(received).toBe()";
    let warnings = &desk.end(&session).exits(0).says(lacks).json()["workflows"][0]["warnings"];
    assert_eq!(warnings.as_array().unwrap().len(), 1, "{warnings}");
    desk.replay(&desk.out("replay.spec.ts"), &[("PASSWORD", "s3cret-pin")]).exits(0);

    let app =
        format!("apps: [{{ root: ., url: '{}', env: {{ PASSWORD: s3cret-pin }} }}]\n", desk.site.origin);
    desk.repo.write("workflow-map.yaml", app);
    let saved = desk.repo.diffproof(["session", "save", &session]).exits(0).says(lacks);
    let saved = saved.says("reads the secret PASSWORD").says("fill(secrets.PASSWORD)");
    let saved =
        saved.says("page.locator('iframe').contentFrame()").says("waitForResponse").says("it.message()");
    std::fs::write(desk.repo.outside("flow.patch"), saved.says("slice(6)").stdout).unwrap();
    desk.repo.git(["apply", "../flow.patch"]);
    desk.repo.commit("Add the flow");
    desk.repo.diffproof(["verify", "--all"]).exits(0);
    desk.site.put("/stock.json", r#"{"n":0}"#);
    desk.repo.diffproof(["verify", "--all"]).exits(1).says("toBe");
}
