//! One-off scripts: how they end, what they are told, and snapshots with refs.

use super::Desk;

const LIST: &str = r#"<h1>Fruit</h1><ul><li><span>Apple</span> <button onclick="this.parentNode.remove()">Remove</button>
<li><span>Pear</span> <button>Remove</button></ul><input type=password aria-label=Pin value=hunter22>
<iframe src="ELSEWHERE/inner"></iframe>"#;

#[test]
fn a_failure_fails_the_script_however_it_is_reached() {
    let desk = Desk::with(&[("/", "<h1>Here</h1>")]);
    for (script, says) in [
        (" // Nothing yet\n", "the script is empty"),
        ("\n\nthrow new RangeError('too far')", "<stdin>:3:"),
        ("throw 'bare'", "bare"),
        ("let = = 1", "SyntaxError"),
        ("Promise.reject(new Error('unawaited'))", "unawaited"),
        ("setTimeout(() => expect(1).toBe(2), 50)", "Expected: 2"),
        ("queueMicrotask(() => { throw new Error('small') })", "small"),
        ("expect.soft(1).toBe(2); console.log('went on')", "went on"),
        ("step('later', async () => expect('a').toBe('b'))", "Received: \"a\""),
        ("expect(page.getByText('Gone')).toBeVisible({ timeout: 50 })", "getByText('Gone')"),
        (
            "page.on('load', () => { throw new Error('in a listener') }); await page.goto('/')",
            "in a listener",
        ),
        (
            "await page.route('**', () => { throw new Error('in a route') }); await page.goto('/')",
            "in a route",
        ),
        ("await page.coverage.startJSCoverage()", "page.coverage is not supported"),
        ("await expect(page).toHaveScreenshot()", "toHaveScreenshot is not supported"),
        (
            "expect.extend({ toBeLate: async () => ({ pass: false, message: () => 'too soon' }) }); expect(1).toBeLate()",
            "too soon",
        ),
        ("await page.locator('a').click({ forse: true })", "the option \"forse\" is not supported"),
        ("await expect(page.locator('body')).toMatchAriaSnapshot('')", "An empty snapshot"),
        ("(1.5).toLocaleString('de-DE')", "toLocaleString for \"de-DE\" is not supported"),
        ("'é'.localeCompare('f')", "not ASCII is not supported"),
        ("new Date().toLocaleDateString()", "toLocaleDateString is not supported"),
        ("secrets.MISSPELT", "secrets.MISSPELT is not set"),
    ] {
        desk.run(script).exits(1).says(says);
    }
    desk.run("const late = Promise.reject(1); await null; late.catch(() => {}); setInterval(() => {}, 5)")
        .exits(0);
}

/// It moves so slowly that two frames less than a millisecond apart show it in one place.
#[test]
fn an_animated_element_is_never_clicked() {
    let desk = Desk::with(&[("/", "<button style=position:relative>Pay</button>")]);
    let script = "await page.goto('/');
        const button = page.locator('button');
        await button.evaluate((it) => it.animate({ left: ['0', '900px'] }, { duration: 1e5, delay: -99 }).ready);
        await button.click({ timeout: 4000 })";
    desk.run(script).exits(1).says("element is not stable");
}

#[test]
fn a_timeout_says_what_was_waited_for() {
    let desk =
        Desk::with(&[("/", r#"<button>Pay</button><div id=promo style="position:fixed;inset:0"></div>"#)]);
    desk.run("await page.goto('/');\nawait page.getByRole('button').click({ timeout: 4000 })")
        .exits(1)
        .says("locator.click: Timeout 4000ms exceeded")
        .says("× <div id=\"promo\"> intercepts pointer events")
        .says("<stdin>:2:");
}

#[test]
fn a_script_saved_on_windows_runs_and_reports_as_json() {
    let desk = Desk::with(&[]);
    desk.repo.write(
        "flow.js",
        "\u{feff}console.log('é', { a: [1] });\r\nexpect(1).toBe(1);\r\nexpect(1).toBe(2);\r\n",
    );
    let report = desk.repo.diffproof(["run", "flow.js", "--json"]).exits(1).json();
    assert_eq!((&report["output"][0], &report["assertions"]), (&"é { a: [ 1 ] }".into(), &1.into()));
    assert_eq!(report["failures"][0]["source"]["line"], 3);
    desk.repo.diffproof(["run", "missing.js"]).exits(2);
    desk.repo.diffproof(["run", "flow.js", "--timeout", "0"]).exits(2);
    desk.repo.diffproof(["run", "flow.js", "--session", "../none"]).exits(2).says("there is no session");
}

#[test]
fn named_pages_and_files_outlive_a_script_as_in_canary() {
    let desk = Desk::with(&[("/", "<title>Home</title><script>document.cookie = 'a=1'</script>")]);
    let first = "const page = await browser.getPage('main'); await page.goto('/'); await browser.newPage();
        await saveScreenshot(await page.screenshot(), 'home.png'); await writeFile('state.json', '[7]'); return;";
    desk.run(first).exits(0);
    let second = "const [tab, ...others] = await browser.listPages();
        console.log(tab.name, tab.title, others.length, await (await browser.getPage(tab.id)).title(), await readFile('state.json'));
        console.log((await context.cookies()).length, (await readFile('home.png', null))[1]);
        await browser.closePage('main'); console.log(await browser.listPages())";
    assert_eq!(desk.run(second).exits(0).stdout, "main Home 0 Home [7]\n0 80\n[]\n");
}

#[test]
fn a_ref_works_as_a_locator_until_it_is_stale() {
    let desk = Desk::with(&[
        ("/", LIST),
        ("/inner", "<button onclick=\"this.textContent = 'Done'\">Inner</button>"),
    ]);
    let run = |script: &str| desk.run(&format!("const page = await browser.getPage('main'); {script}"));
    let outline =
        run("await page.goto('/'); console.log((await page.snapshotForAI({ track: 'a' })).full)").exits(0);
    assert_eq!(
        outline.stdout.lines().collect::<Vec<_>>(),
        [
            "- heading \"Fruit\" [level=1] [ref=e1]",
            "- list [ref=e2]:",
            "  - listitem [ref=e3]:",
            "    - text: Apple",
            "    - button \"Remove\" [ref=e4]",
            "  - listitem [ref=e5]:",
            "    - text: Pear",
            "    - button \"Remove\" [ref=e6]",
            "- textbox \"Pin\" [ref=e7]: \"{{password}}\"",
            "- iframe [ref=e8]:",
            "  - button \"Inner\" [ref=e9]",
        ]
    );
    let changes = "await page.locator('aria-ref=e9').click(); await page.locator('aria-ref=e4').click();
        console.log((await page.snapshotForAI({ track: 'a' })).incremental)";
    run(changes).exits(0).says("-     text: Apple").says("button \"Done\"").never_says("Pear");
    run("await page.locator('aria-ref=e4').click()").exits(1).says("The ref e4 is stale");
    // A framework reuses the row for another item.
    let reuse = "await page.getByText('Pear').evaluate((it) => (it.textContent = 'Plum')); await page.locator('aria-ref=e6').click()";
    run(reuse).exits(1).says("The ref e6 is stale");
    run("await page.reload(); await page.snapshotForAI(); await page.locator('aria-ref=e1').click()")
        .exits(1)
        .says("stale");
}
