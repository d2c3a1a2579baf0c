//! The built-in and declared checks of a workflow, and what it hands to the next.

use serde_json::Value;

use super::Desk;

/// Runs every workflow of a map that is on `main`, against the site, and gives the results.
fn verify(desk: &Desk, rest_of_map: &str) -> Value {
    desk.repo.write(
        "workflow-map.yaml",
        format!("apps: [{{ root: ., url: '{}' }}]\n{rest_of_map}", desk.site.origin),
    );
    desk.repo.commit("Start");
    desk.repo.diffproof(["verify", "--all", "--json", "--out", "../out"]).json()
}

/// Each case is a page, more keys for its workflow, and the kinds of its failures.
fn check(cases: &[(&str, &str, &str)]) {
    let desk = Desk::with(&[
        ("/ok", "<h1>Fine</h1>"),
        ("/login", "<h1>Sign in</h1>"),
        ("/ad.js", "throw new Error('ad')"),
    ]);
    ('a'..='l').for_each(|name| desk.site.put(&format!("/{name}/ok.js"), ""));
    let mut map =
        "allow: [{ console: Known noise }, { request: /optional/* }, { request: HEAD / }]\nworkflows:\n"
            .to_owned();
    for (index, (body, keys, _)) in cases.iter().enumerate() {
        desk.site.put(&format!("/{index}"), &format!("<!doctype html>{body}"));
        let keys = if keys.contains("entry") {
            keys.replace("HERE", &index.to_string())
        } else {
            format!("entry: /{index}, {keys}")
        };
        map += &format!("  - {{ id: w{index:02}, repeatable: false, {keys} }}\n");
    }
    let results = verify(&desk, &map);
    let workflows = results["workflows"].as_array().unwrap_or_else(|| panic!("{results}"));
    assert_eq!(workflows.len(), cases.len());
    for workflow in workflows {
        let (body, keys, wanted) = cases[workflow["id"].as_str().unwrap()[1..].parse::<usize>().unwrap()];
        let kinds: Vec<&str> =
            workflow["failures"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()).collect();
        assert_eq!(kinds.join(" "), wanted, "{body} {keys}: {}", workflow["failures"]);
        assert_eq!(workflow["status"], if wanted.is_empty() { "passed" } else { "failed" });
    }
}

#[test]
fn the_built_in_checks_catch_a_broken_page() {
    check(&[
        ("Hi<script>console.error('bad'); console.error('bad')</script>", "", "console-error console-error"),
        ("Hi<script>setTimeout(() => Promise.reject(new Error('late')), 700)</script>", "", "page-error"),
        ("Hi<script>fetch('/ok?delay=600&status=500')</script>", "", "request-failed"),
        (
            "Hi<script>fetch('/'); fetch('/orders', { method: 'HEAD' })</script>",
            "",
            "request-failed request-failed",
        ),
        ("<div style=width:2000px>Wide</div>", "", "overflow"),
        ("<div id=app></div><p hidden>Hi</p>", "", "blank-page"),
        ("Hi<script>setTimeout(() => location.href = '/login', 300)</script>", "", "did-not-arrive"),
        ("Hi", "entry: '/HERE?status=500'", "entry-status"),
        ("<h1>Shop</h1><vite-error-overlay></vite-error-overlay>", "", "blank-page"),
        ("<nav>Menu</nav><main><progress></progress></main>", "", "page-error"),
        ("Hi", "status: 404", "entry-status"),
        (
            "<h1>Shop</h1><p id=s>Loading…</p><script>setTimeout(() => s.textContent = 'It went wrong', 3500)</script>",
            "checks: [{ no-text: went wrong }]",
            "check-failed",
        ),
        ("<p hidden>Thanks</p>Hi", "checks: [{ text: Thanks }]", "check-failed"),
        (
            "Hi<script>if (!sessionStorage.n++) document.write('Once'), sessionStorage.n = 1</script>",
            "checks: [{ kept: Once }]",
            "check-failed",
        ),
    ]);
}

#[test]
fn a_new_error_is_not_lost_among_many_repeats() {
    let noisy = "Hi<script>for (let n = 0; n < 250; n++) console.error('old'); missing()</script>";
    check(&[(noisy, "", &format!("{}page-error", "console-error ".repeat(200)))]);
}

#[test]
fn a_page_that_loads_slowly_is_waited_for_and_never_passed_early() {
    let chain = "for (const name of 'abcdefghijkl') await import(`/${name}/ok.js?delay=1000`);";
    let slices = "const { port1, port2 } = new MessageChannel(), end = Date.now() + 4000;
        port1.onmessage = () => (Date.now() < end ? port2.postMessage(0) : missing()); port2.postMessage(0);";
    check(&[
        (&format!("<nav>Menu</nav><script type=module>{chain} missing()</script>"), "", "page-error"),
        (&format!("<body><script type=module>{chain} document.body.append('Done')</script>"), "", ""),
        (
            "<body><script>import('/a/ok.js?delay=14000').then(() => document.body.append('Compiled'))</script>",
            "",
            "",
        ),
        (&format!("<nav>Menu</nav><script>{slices}</script>"), "", "page-error"),
        (
            "Hi<script>(function poll() { fetch(`/ok?delay=200&at=${Date.now()}`).then(poll); })()</script>",
            "",
            "",
        ),
    ]);
}

#[test]
fn a_slow_body_is_waited_for_however_it_is_read() {
    let readers = [
        "const it = await get(); await it.text()",
        "const it = await get(); await it.clone().text()",
        "const it = await get(); await it.body.getReader().read()",
        "await get(); const it = await get(); await it.text()",
    ];
    let get = "const get = () => fetch('/ok?cache=no-store&stall=4000');";
    let pages = readers.map(|read| format!("Hi<script type=module>{get} {read}; missing()</script>"));
    check(&pages.each_ref().map(|page| (page.as_str(), "", "page-error")));
}

#[test]
fn a_fetch_that_fails_unhandled_is_a_page_error() {
    check(&[("Hi<script>fetch('/ok', { integrity: 'sha256-AAAA' })</script>", "", "page-error")]);
}

#[test]
fn an_error_in_the_evidence_is_in_the_verdict() {
    let desk = Desk::with(&[("/", "<h1>Home</h1>")]);
    // No wait can foresee an interval, so its errors begin at any point up to the very end.
    let mut map = "workflows:\n".to_owned();
    for delay in [150, 250, 400, 600, 900] {
        desk.site
            .put(&format!("/{delay}"), &format!("Hi<script>setInterval(() => missing(), {delay})</script>"));
        map += &format!("  - {{ id: w{delay}, entry: /{delay}, repeatable: false }}\n");
    }
    for workflow in verify(&desk, &map)["workflows"].as_array().unwrap() {
        let console = desk.read_out(&format!("{}/console.jsonl", workflow["dir"].as_str().unwrap()));
        assert_eq!(
            console.matches("pageerror").count(),
            workflow["failures"].as_array().unwrap().len(),
            "{workflow}"
        );
    }
}

#[test]
fn the_built_in_checks_leave_a_healthy_page_alone() {
    check(&[
        ("Hi<img src=ELSEWHERE/none><script src=ELSEWHERE/ad.js></script>", "", ""),
        (
            "Hi<script>console.error('%cKnown %s', 'color: red', 'noise'); console.warn('w'); fetch('/optional/x'); fetch('/?a', { method: 'HEAD' })</script>",
            "",
            "",
        ),
        (
            "Hi<script>const stop = new AbortController(); fetch('/ok?delay=900', stop).catch(() => {}); stop.abort()</script>",
            "",
            "",
        ),
        (
            "Hi<script>const late = Promise.reject(1); setTimeout(() => late.catch(() => {}), 200)</script>",
            "",
            "",
        ),
        (
            "<p id=t>0</p><script>(function tick() { t.textContent++; setTimeout(tick, 40); })()</script>",
            "",
            "",
        ),
        ("<div style=overflow:auto><div style=width:2000px>Wide</div></div>", "", ""),
        ("No such page", "entry: '/HERE?status=404', status: 404, checks: [{ kept: No such }]", ""),
        (
            "Hi",
            "entry: '/HERE?redirect=/login', checks: [{ url: /login }, { role: { role: heading, name: Sign in } }]",
            "",
        ),
        ("<main><h1>Upload</h1><progress></progress></main>", "", ""),
        ("<p>Total</p><p>12 kr</p>", "checks: [{ text: Total 12 kr }]", ""),
    ]);
}

#[test]
fn a_workflow_starts_from_what_the_one_that_it_needs_left() {
    let sign_in = "<input type=password id=p><button onclick=\"localStorage.a = p.value == 'admin' ? 'L' : ''; sessionStorage.b = 'S'; document.cookie = 'c=C'\">Go</button>";
    let order = "<h1 id=h></h1><script>h.textContent = [localStorage.a, sessionStorage.b, document.cookie].join()</script>";
    let desk = Desk::with(&[("/", sign_in), ("/orders/7", order)]);
    desk.repo.write(
        "flows/in.js",
        "const admin = page.locator('input'); // It's the only one.
        await admin.fill('admin');
        await expect(admin).toHaveValue(/^admin$/);
        await expect(admin).toHaveValue(`admin`);
        await page.click('button');
        provide('id', 7);",
    );
    let map = "workflows:
  - { id: in, entry: /, script: flows/in.js }
  - { id: order, entry: '/orders/:id', needs: in, checks: [{ text: 'L,S,c=C' }, { url: '/orders/:id' }, { no-text: undefined }] }";
    let results = verify(&desk, map);
    assert_eq!(results["verdict"], "pass", "{results}");
    let replay = desk.out("order/replay.spec.ts");
    assert_eq!(desk.read_out("order/replay.spec.ts").matches("secrets.PASSWORD").count(), 3);
    desk.replay(&replay, &[("PASSWORD", "admin")]).exits(0);
    desk.site.put("/orders/7", &format!("{order}<script>missing()</script>"));
    desk.replay(&replay, &[("PASSWORD", "admin")]).exits(1).says("missing is not defined");
}
