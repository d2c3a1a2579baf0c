use serde_json::{Value, json};

use super::MAP;
use crate::support::{Ran, TestRepo};

fn page(body: &str) -> String {
    format!(
        "<!doctype html><html lang=en><meta charset=utf-8><title>Test</title><body>{body}</body></html>\n"
    )
}

/// A site whose home page the branch has changed. `policy` and `map` are further keys of those files.
fn site(policy: &str, map: &str, before: &str, after: &str, more: &[(&str, &str)]) -> TestRepo {
    let (policy, before) = (format!("require_approval: false\n{policy}"), page(before));
    let map = format!("policy: gate.yaml\n{map}");
    let files = [("gate.yaml", &*policy), (MAP, &map), ("index.html", &before)];
    let repo = TestRepo::with(&[&files, more].concat());
    repo.write("index.html", page(after));
    repo
}

fn verify(repo: &TestRepo) -> Ran {
    repo.diffproof(["verify", "--out", "../out"])
}

fn workflows(repo: &TestRepo) -> Vec<Value> {
    let results: Value =
        serde_json::from_slice(&std::fs::read(repo.outside("out/results.json")).unwrap()).unwrap();
    results["workflows"].as_array().unwrap().clone()
}

fn differences(repo: &TestRepo) -> Value {
    workflows(repo)[0]["differences"].clone()
}

#[test]
fn text_pixels_requests_and_messages_are_each_told_and_block_nothing() {
    let square = |colour| {
        format!(
            "<div style='position:absolute;inset:300px 0 0 200px;width:50px;height:40px;background:{colour}'></div>"
        )
    };
    let before = format!(
        "<h1>Tea</h1>{}<script>fetch('old.json').then((it) => it.json());console.log('ready', 1)</script>",
        square("red")
    );
    let after = format!(
        "<h1>Coffee</h1>{}<script>fetch('new.json?at='+Date.now()).then((it) => it.json());console.log('ready', 2);console.warn('slow')</script>",
        square("blue")
    );
    let repo = site("", "", &before, &after, &[("old.json", "1"), ("new.json", "2")]);
    verify(&repo)
        .exits(0)
        .says("2 of 2 views differ, 1 new request, 1 request no longer made, 1 new console");

    let found = differences(&repo);
    let view = &found["views"][0];
    assert_eq!(view["outline"], json!(["- heading \"Tea\" [level=1]", "+ heading \"Coffee\" [level=1]"]));
    assert_eq!(view["regions"][1], json!({ "x": 200, "y": 300, "width": 50, "height": 40 }));
    assert_eq!(found["new_requests"], json!(["GET /new.json?at → 200"]));
    assert_eq!(found["lost_requests"], json!(["GET /old.json → 200"]));
    assert_eq!(found["new_messages"], json!(["warning: slow"]));
    repo.diffproof(["status"]).exits(0).says("2 of 2 views differ");
}

#[test]
fn the_elements_that_newly_overflow_or_are_clipped_on_a_phone_are_named() {
    let old = "<p id=old style='width:500px'>Always too wide</p>";
    let harmless = "<div style='overflow:auto'><p style='width:900px'>Scrolls in its box</p></div>\
                    <p style='width:1px;height:1px;overflow:hidden'>For screen readers</p>";
    let new = "<section id=wide style='min-width:600px'><b style='display:block'>Prices</b>Tea</section>\
               <h2 id=cut style='width:30vw;overflow:hidden;white-space:nowrap'>Jasmine green tea</h2>";
    let repo = site("", "", old, &format!("<main>{old}</main>{harmless}{new}"), &[]);
    verify(&repo).exits(0).says("2 new layout faults on a phone");
    let layout = &differences(&repo)["layout"];
    assert_eq!(layout[0], "<section id=\"wide\">Prices Tea</section> overflows by 233px");
    assert!(layout[1].as_str().unwrap().starts_with("<h2 id=\"cut\">Jasmine green tea</h2> is clipped by"));
}

#[test]
fn a_page_with_a_toast_is_compared() {
    let toast = "<div role=progressbar aria-label='notification timer' style='height:5px'></div>";
    let repo = site("", "", &format!("<h1>Tea</h1>{toast}"), &format!("<h1>Coffee</h1>{toast}"), &[]);
    verify(&repo).exits(0).says("2 of 2 views differ");
}

/// The static server answers with `no-store`, so Chromium never ends this request.
#[test]
fn a_step_that_leaves_a_body_unread_is_compared() {
    let body = |word| {
        format!("<button onclick=\"fetch('saved.json').then(() => (textContent = '{word}'))\">Save</button>")
    };
    let flow = "await step('Press', async () => {
        await page.click('button');
        await expect(page.locator('button')).not.toHaveText('Save');
        await page.waitForTimeout(500);
    });";
    let map = "workflows: [{ id: w, entry: /, script: flow.js, paths: [index.html] }]";
    let repo = site("", map, &body("Saved"), &body("Lost"), &[("saved.json", "1"), ("flow.js", flow)]);
    verify(&repo).exits(0);
    let found = differences(&repo);
    assert_eq!(found["views"][0]["name"], "Press", "{found}");
}

/// These two are drawn by the compositor. The head's are a second further on when the picture is taken.
#[test]
fn a_moving_transform_or_opacity_is_no_difference() {
    let body = |delay| {
        format!(
            "<style>@keyframes shrink {{ to {{ transform: scaleX(0.1) }} }} @keyframes fade {{ to {{ opacity: 0 }} }}
             p {{ height: 20px; background: teal }}</style><h1>Saved</h1>
             <p style='animation: shrink 60s linear'></p><p style='animation: fade 4s linear infinite'></p>
             <script>document.getAnimations().forEach((it) => (it.currentTime = {delay}))</script>"
        )
    };
    verify(&site("", "", &body(0), &body(1000), &[])).exits(0).says("no difference in 2 views");
}

#[test]
fn what_the_browser_fetches_by_itself_is_no_difference() {
    let icons = "<script>document.head.innerHTML += '<link rel=icon href=logo.svg><link rel=manifest href=app.json>'</script>";
    let repo = site("", "", "<h1>Tea</h1>", &format!("<h1>Tea</h1>{icons}"), &[("app.json", "not JSON")]);
    verify(&repo).exits(0).says("no difference in");
}

/// The head always errs four times, and the base as often as its list says for each visit.
#[test]
fn an_old_error_may_come_more_often_only_if_its_count_varies_on_the_base() {
    let server = |counts: &str| {
        format!(
            "const counts = {counts};
            require('http').createServer((request, response) => {{
              const times = request.url === '/shop' ? counts.shift() : 0;
              response.setHeader('content-type', 'text/html');
              response.end('<h1>Shop</h1>' + '<script>console.error(`old`)</script>'.repeat(times));
            }}).listen(process.env.PORT, '127.0.0.1');"
        )
    };
    let map = "apps: [{ root: ., start: node server.js }]\nworkflows: [{ id: w, entry: /shop, paths: [server.js] }]";
    for (on_base, code) in [("[2, 3]", 0), ("[1, 2, 1]", 1)] {
        let repo = site("", map, "", "", &[("server.js", &server(on_base))]);
        repo.write("server.js", server("[4, 4]"));
        let ran = verify(&repo).exits(code);
        if code == 0 {
            ran.says("Warnings\n  old");
        }
    }
}

#[test]
fn a_change_below_the_window_is_seen() {
    let long =
        |colour| format!("<h1>Tea</h1><div style='margin-top:1500px;height:9px;background:{colour}'></div>");
    let repo = site("", "", &long("red"), &long("green"), &[]);
    verify(&repo).exits(0).says("2 of 3 views differ");
    assert_eq!(differences(&repo)["views"][0]["name"], "The whole page at the end");
}

/// The branch changes only a file that no page loads, so both revisions serve the same site.
#[test]
fn a_revision_compared_with_itself_shows_no_difference_twenty_times_in_twenty() {
    let body = "<style>@keyframes turn { to { rotate: 1turn } } @keyframes fill { from { width: 0 } }
        i { display: block; width: 40px; height: 40px; background: teal; animation: turn 1.5s steps(5) infinite }
        hr { width: 200px; animation: fill 60s steps(200) } input { border-radius: 9px; transition: all 0.15s }
        input:focus { background: gold }</style>
        <h1>Tea at <time></time></h1><i></i><hr><input aria-label=Name autofocus><a>Order</a>
        <svg width=99 height=20><circle r=9 cy=9><animate attributeName=cx values='9;30;60' calcMode=discrete dur=1s repeatCount=indefinite /></svg>
        <script>const tick = () => (document.querySelector('time').textContent = Date.now());
        tick(); document.querySelector('a').href = location.origin + '/orders/' + crypto.randomUUID();
        document.querySelector('a').search = 'job=' + crypto.randomUUID().slice(0, 6);
        fetch('stock.json?at=' + Date.now()).then((it) => it.json());
        console.log('Ready in', performance.now(), 'at', location.href)</script>";
    let list = (0..20).map(|id| format!("  - {{ id: w{id}, entry: /, paths: [server] }}\n"));
    let map = format!("masks: [time]\nworkflows:\n{}", String::from_iter(list));
    let repo = site("", &map, body, body, &[("stock.json", "1"), ("server/a.rb", "1")]);
    repo.write("server/a.rb", "2");
    repo.diffproof(["verify", "--jobs", "2", "--out", "../out"]).exits(0);

    let all = workflows(&repo);
    assert_eq!(all.len(), 20);
    for found in all.iter().map(|workflow| &workflow["differences"]) {
        assert!(found["compared"].as_u64() >= Some(2), "{found:?}");
        for list in ["views", "new_requests", "lost_requests", "new_messages", "layout"] {
            assert_eq!(found[list], json!([]), "{found:?}");
        }
    }
}

#[test]
fn the_policy_chooses_which_differences_wait_for_a_person() {
    let policy = "compare_passing: false\ndifferences_block: [outline, layout]";
    let repo = site(policy, "", "<h1>Tea</h1>", "<h1 style='color:red'>Tea</h1>", &[]);
    verify(&repo).exits(0).says("2 of 2 views differ");
    repo.write("index.html", page("<h1>Coffee</h1>"));
    verify(&repo).exits(3).says("accept the differences in `/`").says("diffproof waive");
    repo.diffproof(["status"]).exits(3);
    repo.answering("y", ["waive", "--reason", "The new name"]).exits(0);
    repo.diffproof(["status"]).exits(0).says("waived");
}

#[test]
fn with_compare_passing_off_only_a_failure_is_compared_and_it_stays_one() {
    let repo = site("compare_passing: false", "masks: ['h1[']", "<h1>Tea</h1>", "<h1>Coffee</h1>", &[]);
    verify(&repo).exits(0).never_says("ompare");
    repo.write("index.html", page("<h1>Coffee</h1><script>console.error('no beans')</script>"));
    verify(&repo).exits(1).says("1 new console message").says("`h1[` is not a CSS selector");
}

#[test]
fn the_base_runs_once_for_a_tree_and_afresh_for_a_failure() {
    let map = "apps: [{ root: ., static: ., setup: 'grep -o Tea index.html >> $HOME/starts; true' }]";
    let repo = site("", map, "<h1>Tea</h1>", "<h1>Coffee</h1>", &[]);
    let starts = || std::fs::read_to_string(repo.outside("starts")).unwrap().lines().count();
    verify(&repo).exits(0);
    repo.write("index.html", page("<h1>Cocoa</h1>"));
    verify(&repo).exits(0);
    assert_eq!(starts(), 1);
    assert_eq!(differences(&repo)["views"][0]["outline"][1], "+ heading \"Cocoa\" [level=1]");
    assert!(
        repo.outside("out/home").join(differences(&repo)["views"][0]["before"].as_str().unwrap()).exists()
    );

    repo.write("index.html", page("<h1>Cocoa</h1><script>throw 1</script>"));
    verify(&repo).exits(1);
    assert_eq!(starts(), 2);

    repo.write("index.html", page("<h1>Tea for two</h1>"));
    repo.commit_to_main();
    repo.write("index.html", page("<h1>Cocoa</h1>"));
    verify(&repo).exits(0);
    assert_eq!(differences(&repo)["views"][0]["outline"][0], "- heading \"Tea for two\" [level=1]");
}

#[test]
fn a_base_that_cannot_start_is_a_note() {
    let map = "apps: [{ root: ., static: ., setup: grep -q Coffee index.html }]";
    let repo = site("", map, "<h1>Tea</h1>", "<h1>Coffee</h1>", &[]);
    verify(&repo).exits(0).says("Nothing could be compared with main").never_says("`install`");
}

#[test]
fn a_base_without_packages_names_the_key_that_installs_them() {
    let map = "apps: [{ root: ., static: ., setup: test -d node_modules }]";
    let files =
        [("package.json", r#"{ "devDependencies": { "vite": "8" } }"#), (".gitignore", "node_modules")];
    let repo = site("", map, "<h1>Tea</h1>", "<h1>Coffee</h1>", &files);
    repo.write("node_modules/vite/index.js", "");
    verify(&repo).exits(0).says("Nothing could be compared with main").says("the map gives no `install`");
}

#[test]
fn what_is_not_repeatable_never_runs_on_the_base() {
    let map = "workflows: [{ id: pay, entry: /, routes: [/], repeatable: false }]";
    let repo = site("", map, "<h1>Tea</h1>", "<h1>Coffee</h1>", &[]);
    verify(&repo).exits(0).never_says("ompare");
    assert!(!repo.outside("out/pay/base").exists());
}

#[test]
fn taking_a_view_ends_no_animation_and_shows_no_secret() {
    let body = |title| {
        format!(
            "<h1>{title}</h1><style>@keyframes wait {{ to {{ opacity: 0.5 }} }}</style><input aria-label=Key>
             <p style='animation: wait 100s' onanimationend='this.remove()'>Saved</p>"
        )
    };
    let flow = "await step('Type', () => page.getByLabel('Key').fill(secrets.KEY));
        await expect(page.getByText('Saved')).toBeVisible();
        const [rate, time] = await page.evaluate(() => document.getAnimations().flatMap((it) => [it.playbackRate, it.currentTime]));
        expect([rate, time < 90000]).toEqual([1, true]);";
    let map = "apps: [{ root: ., static: ., env: { KEY: open-sesame } }]\nsecrets: [KEY]\n\
               workflows: [{ id: w, entry: /, routes: [/], script: flow.js }]";
    let repo = site("", map, &body("Tea"), &body("Coffee"), &[("flow.js", flow)]);
    repo.write(".env.local", "TOKEN=open-sesame");
    verify(&repo).exits(0).never_says("flaky");
    for name in ["w/views.json", "w/base/views.json", "results.json", "report.html"] {
        let text = std::fs::read_to_string(repo.outside("out").join(name)).unwrap();
        assert!(text.contains("textbox") && !text.contains("open-sesame"), "{name}");
    }
}

/// `add` stores a job under a short random id, and `list` shows all jobs.
fn job_board() -> TestRepo {
    let server = "const jobs = [];
        require('http').createServer((request, response) => {
          if (request.method === 'POST') jobs.push('a' + String(process.pid).padStart(4, '0'));
          const isBroken = jobs.length && request.url === '/list' && require('fs').readFileSync('list', 'utf8') === 'bad';
          response.writeHead(isBroken ? 500 : 200, { 'content-type': 'text/html' });
          response.end('<h1>Jobs</h1>' + jobs.map((id) => `<a href=/jobs/${id}>Job</a>`).join(''));
        }).listen(process.env.PORT, '127.0.0.1');";
    let flow =
        "expect(await page.evaluate(async () => (await fetch('/', { method: 'POST' })).ok)).toBe(true);";
    let map = "policy: gate.yaml\napps: [{ root: ., start: node server.js }]\nworkflows:
  - { id: add, priority: P0, entry: /add, paths: [add], script: flow.js }
  - { id: list, priority: P1, entry: /list, paths: [list], script: look.js }";
    let files = [("server.js", server), ("flow.js", flow), ("add", ""), ("list", ""), (MAP, map)];
    let repo = TestRepo::with(&[&files[..], &[("gate.yaml", "require_approval: false")]].concat());
    repo.write("look.js", "await expect(page.getByText('Jobs')).toBeVisible();");
    repo.commit_to_main();
    repo
}

#[test]
fn the_base_and_a_retry_meet_the_data_of_this_plans_workflows() {
    let repo = job_board();
    let verify = || repo.diffproof(["verify", "--jobs", "1", "--out", "../out"]);
    repo.write("list", "good");
    for add in ["changed", ""] {
        repo.write("add", add);
        verify().exits(0).says("no difference in").never_says(" of 2 views");
    }
    repo.write("add", "changed");
    repo.write("list", "bad");
    verify().exits(1).says("`list` passes on main and fails here");
}

#[test]
fn a_base_that_met_data_which_the_head_never_wrote_is_not_kept() {
    let repo = job_board();
    let verify = || repo.diffproof(["verify", "--jobs", "1", "--out", "../out"]);
    let server = repo.read("server.js");
    let is_dead = "if (request.url === '/add') return response.writeHead(404).end();\n if (request.method";
    repo.write("server.js", server.replace("if (request.method", is_dead));
    repo.write("add", "changed");
    repo.write("list", "good");
    verify().exits(1).says("`add` passes on main and fails here");

    repo.write("server.js", server);
    repo.write("add", "");
    verify().exits(0).says("no difference in").never_says(" of 2 views");
}

#[test]
fn a_comparison_says_that_the_base_stopped_early() {
    let flow = "expect(await page.locator('h1').textContent()).toBe('Coffee');";
    let map = "workflows: [{ id: w, entry: /, routes: [/], script: flow.js }]";
    let repo = site("", map, "<h1>Tea</h1>", "<h1>Coffee</h1>", &[("flow.js", flow)]);
    verify(&repo).exits(0).says("the base stopped before the end");
    let report = std::fs::read_to_string(repo.outside("out/report.html")).unwrap();
    assert!(report.contains("the base stopped before the end"));
}

#[test]
fn a_countdown_is_not_compared_wherever_it_was_paused() {
    let bar = |label, seconds| {
        format!(
            "<style>@keyframes drain {{ to {{ scale: 0 1 }} }}</style><h1>Tea</h1>
             <div role=progressbar aria-valuenow=1 aria-label='{label}'
                  style='height: 9px; background: teal; animation: drain 5s -{seconds}s paused'></div>"
        )
    };
    for (label, outcome) in [("notification timer", "no difference in"), ("Upload", "2 of 2 views differ")] {
        verify(&site("", "", &bar(label, 1), &bar(label, 2), &[])).exits(0).says(outcome);
    }
}

/// The page starts to move as soon as it finds its other animation held.
#[test]
fn a_view_in_which_an_animation_begins_is_not_compared() {
    let body = |title| {
        format!(
            "<h1>{title}</h1><hr><script>const held = document.body.animate({{ color: 'black' }}, 1e6);
             setInterval(() => held.playbackRate < 1 && document.querySelector('hr').animate({{ scale: 0 }}, 9e3), 1)</script>"
        )
    };
    verify(&site("", "", &body("Tea"), &body("Coffee"), &[])).exits(0).says("would not hold still");
}

#[test]
fn a_text_is_seen_on_a_page_that_the_flow_leaves() {
    let flow = "await page.goto('/other.html'); await expect(page.getByText('Other')).toBeVisible();";
    let map = "workflows: [{ id: w, entry: /, script: flow.js }]";
    let more = [("flow.js", flow), ("other.html", &page("Other"))];
    let repo = site("compare_passing: false", map, "<h1>Tea</h1>", "<h1>Post a Job</h1>", &more);
    verify(&repo).exits(0).says("saw \"Post a Job\"");
}

/// The flow signs in, after which its entry leads elsewhere.
#[test]
fn the_entry_is_seen_on_a_phone_though_the_flow_leaves_it() {
    let form = |style| {
        format!(
            "<script>if (localStorage.user) location = '/home.html'</script>
             <form id=login style='{style}' action=/home.html onsubmit='localStorage.user = 1'><button>Enter</button></form>"
        )
    };
    let flow = "await page.getByRole('button').click(); await expect(page.getByText('Home')).toBeVisible();";
    let map = "workflows: [{ id: w, entry: /, script: flow.js }]";
    let more = [("flow.js", flow), ("home.html", &page("Home"))];
    let repo = site("", map, &form(""), &form("min-width:600px"), &more);
    verify(&repo).exits(0).says("1 new layout fault on a phone");
    let found = differences(&repo);
    assert_eq!(found["layout"], json!(["<form id=\"login\">Enter</form> overflows by 233px at the entry"]));

    repo.write("index.html", page(&form("min-width:200px")));
    verify(&repo).exits(0).says("no difference in");
}

#[test]
fn an_entry_that_writes_is_opened_only_once() {
    let server = "require('http').createServer((request, response) => {
          if (request.method === 'POST') require('fs').appendFileSync(process.env.HOME + '/drafts', 'x');
          response.setHeader('content-type', 'text/html');
          response.end(request.url === '/new' ? `<h1>New</h1><script>fetch('/', { method: 'POST' })</script>` : 'Home');
        }).listen(process.env.PORT, '127.0.0.1');";
    let flow = "await page.goto('/home'); await expect(page.getByText('Home')).toBeVisible();";
    let map = "apps: [{ root: ., start: node server.js }]
workflows: [{ id: w, entry: /new, paths: [note], script: flow.js }]";
    let repo = site("", map, "", "", &[("server.js", server), ("flow.js", flow), ("note", "1")]);
    repo.write("note", "2");
    verify(&repo).exits(0).says("no difference in");
    assert_eq!(std::fs::read_to_string(repo.outside("drafts")).unwrap(), "xx", "once on each revision");
}

#[test]
fn a_writer_that_runs_beside_a_workflow_that_differs_is_named() {
    let server = "require('http').createServer((request, response) => {
          response.setHeader('content-type', 'text/html');
          response.end(require('fs').readFileSync('title'));
        }).listen(process.env.PORT, '127.0.0.1');";
    let flow =
        "expect(await page.evaluate(async () => (await fetch('/', { method: 'POST' })).ok)).toBe(true);";
    for (exclusive, is_named) in [(false, true), (true, false)] {
        let map = format!(
            "apps: [{{ root: ., start: node server.js }}]\nworkflows:
  - {{ id: add, entry: /add, paths: [title], script: flow.js, exclusive: {exclusive} }}
  - {{ id: list, entry: /list, paths: [title] }}"
        );
        let repo = site("", &map, "", "", &[("server.js", server), ("flow.js", flow), ("title", "Tea")]);
        repo.write("title", "Coffee");
        repo.diffproof(["verify", "--jobs", "2", "--out", "../out"]).exits(0);
        let results = std::fs::read_to_string(repo.outside("out/results.json")).unwrap();
        assert_eq!(results.contains("`add` writes data beside other workflows"), is_named);
    }
}
