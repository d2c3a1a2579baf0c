//! Plain and inline scripts.

use super::*;

const APP: &str = r#"// OLD comment 😀
const title = '😀😀😀 OLD top';
const show = (text) => (document.querySelector('p').textContent = text);
const on = (id, handler) => document.getElementById(id).addEventListener('click', handler);
on('block', function () {
  show('OLD block');
  if (title.length > 99) {
    show('OLD branch');
  }
});
on('short', () => show('OLD short'));
on('risky', () => {
  try {
    JSON.parse('{');
    show('OLD after a throw');
  } catch {
    show('OLD caught');
  }
});
on('leave', () => {
  localStorage.note = 'OLD before leaving';
  location.href = '/other.html';
});
debugger;
"#;

const HOME: &str = r#"<!doctype html><meta charset=utf-8><title>Home</title><link rel=stylesheet href=site.css>
<h1>OLD heading</h1><p>Nothing</p>
<button id=block>Block</button><button id=short>Short</button><button id=risky>Risky</button>
<button id=leave>Leave</button><button id=inline>Inline</button><a href=other.html target=_blank>Tab</a>
<script>document.title = 'OLD inline top';
  document.getElementById('inline').onclick = () => {
    document.title = 'OLD inline handler';
  };
</script>
<script src=app.js></script>
"#;

const OTHER: &str =
    "<!doctype html><title>Other</title><h1>Other</h1><script type=module src=other.js></script>\n";

fn site(flows: &[(&str, &str, &str)], app: &str) -> TestRepo {
    let files = [
        ("index.html", HOME),
        ("app.js", app),
        ("other.html", OTHER),
        ("other.js", "document.querySelector('h1').textContent = 'OLD other';\n"),
        ("site.css", "h1 { font-family: OLD; }\n"),
    ];
    changed("static: .", flows, &files)
}

const CLICK_ALL: &str =
    "for (const id of ['block', 'short', 'risky', 'inline', 'leave']) await page.click('#' + id);
await expect(page.locator('h1')).toHaveText('new other');";

#[test]
fn a_handler_has_not_run_until_it_is_clicked_and_counts_survive_a_navigation() {
    let saved_on_windows = format!("\u{feff}{}", APP.replace('\n', "\r\n"));
    for app in [APP, &saved_on_windows] {
        let repo = site(&[("looks", EVERYTHING, ""), ("clicks", EVERYTHING, CLICK_ALL)], app);
        let results = verify(&repo).exits(0).json();
        let looks = workflow(&results, "looks");
        let unclicked =
            ["+new top", "-new block", "-new branch", "-new short", "-a throw", "-caught", "-leaving"];
        check(&repo, looks, "app.js", &unclicked);
        check(&repo, looks, "index.html", &["?heading", "+inline top", "-inline handler"]);
        check(&repo, looks, "other.js", &["-other"]);

        let clicked =
            ["+new top", "+new block", "-new branch", "+new short", "?a throw", "+caught", "+leaving"];
        for holder in [workflow(&results, "clicks"), &results] {
            check(&repo, holder, "app.js", &clicked);
            check(&repo, holder, "index.html", &["?heading", "+inline top", "+inline handler"]);
            check(&repo, holder, "other.js", &["+other"]);
            check(&repo, holder, "site.css", &["?font"]);
        }
    }
}

#[test]
fn shards_add_up_in_status_on_the_terminal_and_in_lcov() {
    let reloads =
        "await page.click('#block'); await page.reload(); await page.click('#short'); await page.goto('/');";
    let opens_a_tab = "const [tab] = await Promise.all([context.waitForEvent('page'), page.click('a')]);
await expect(tab.locator('h1')).toHaveText('new other'); await page.click('#inline');";
    let repo = site(&[("reloads", EVERYTHING, reloads), ("tab", EVERYTHING, opens_a_tab)], APP);
    let only = |id| repo.diffproof(["verify", "--only", id, "--json", "--out", "../out"]).json();
    check(&repo, &only("reloads"), "other.js", &["-other"]);
    only("tab");
    let status = repo.diffproof(["status", "--json"]).json();
    let marks = ["+new top", "+new block", "-new branch", "+new short", "-a throw", "-caught", "-leaving"];
    check(&repo, &status, "app.js", &marks);
    check(&repo, &status, "other.js", &["+other"]);
    repo.diffproof(["status"])
        .says("6 of 12 changed lines ran")
        .says("not run     app.js:8, 15, 17, 21")
        .says("unobserved  site.css:1");
    let lcov = std::fs::read_to_string(repo.outside("out/lcov.info")).unwrap();
    assert!(lcov.contains("SF:index.html\nDA:5,1\nDA:7,1\nLF:2\nLH:2\nend_of_record\n"), "{lcov}");
    assert!(lcov.contains("DA:8,0\n") && !lcov.contains("site.css"), "{lcov}");
}

#[test]
fn a_function_that_waits_across_a_reading_does_not_vouch_for_the_handlers_in_it() {
    let script = "async function later() {
  await new Promise((resolve) => (document.querySelector('button').onclick = resolve));
  const title = document.title || 'None';
  document.body.onkeydown = () => {
    document.title = 'OLD key' + title;
  };
  const worker = new Worker('worker.js'); // OLD worker
  worker.onmessage = () => (document.querySelector('button').textContent = 'OLD done');
}
later();
";
    let files = [
        ("index.html", "<!doctype html><title>T</title><button>Go</button><script src=app.js></script>"),
        ("app.js", script),
        ("worker.js", "postMessage('OLD start');\nonmessage = () => postMessage('OLD reply');\n"),
    ];
    // Closing any page has the counts of all of them read.
    let flow = "await (await context.newPage()).close(); await page.click('button');
await expect(page.locator('button')).toHaveText('new done');";
    let repo = changed("static: .", &[("waits", EVERYTHING, flow)], &files);
    let results = verify(&repo).exits(0).json();
    check(&repo, &results, "app.js", &["-new key", "+new worker", "+done"]);
    check(&repo, &results, "worker.js", &["+start", "-reply"]);
}

#[test]
fn a_popup_in_the_same_process_wipes_no_counts() {
    let flow = "await page.click('#short');
const [tab] = await Promise.all([context.waitForEvent('page'), page.evaluate(() => void open('other.html'))]);
await expect(tab.locator('h1')).toHaveText('new other');";
    let repo = site(&[("opens", EVERYTHING, flow)], APP);
    let results = verify(&repo).exits(0).json();
    let marks = ["+new top", "-new block", "-new branch", "+new short", "-a throw", "-caught", "-leaving"];
    check(&repo, &results, "app.js", &marks);
    check(&repo, &results, "other.js", &["+other"]);
}

#[test]
fn a_killed_run_keeps_the_lines_that_ran() {
    let hangs = "if ((await request.get('/dist/go')).status() === 404) await page.waitForTimeout(100_000);
await page.click('#short');";
    let flows =
        [("a", "paths: ['**'], priority: P0", "await page.click('#block');"), ("b", EVERYTHING, hangs)];
    let repo = site(&flows, APP);
    let mut command = repo.program(crate::support::BINARY);
    let mut run =
        command.args(["verify", "--jobs", "1"]).stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut progress = std::io::BufRead::lines(std::io::BufReader::new(run.stderr.take().unwrap()));
    assert!(progress.any(|line| line.unwrap().contains("b › Open")));
    run.kill().unwrap();
    run.wait().unwrap();

    repo.write("dist/go", "");
    let resumed = verify(&repo).exits(0).never_says("a › Open");
    let marks = ["+new top", "+new block", "-new branch", "+new short", "-a throw", "-caught", "-leaving"];
    check(&repo, &resumed.json(), "app.js", &marks);
}

#[test]
fn a_copy_of_a_changed_file_does_not_run_it() {
    // The page names no charset, so the browser misreads the comment.
    let script = "// Café\ndocument.title = 'OLD';\n";
    let files = [
        ("index.html", "<!doctype html><title>T</title><h1>Home</h1><script src=a/app.js></script>"),
        ("a/app.js", script),
        ("b/app.js", script),
    ];
    let repo = changed("static: .", &[("looks", EVERYTHING, "")], &files);
    let results = verify(&repo).exits(0).json();
    check(&repo, &results, "a/app.js", &["+title"]);
    check(&repo, &results, "b/app.js", &["-title"]);
}

#[test]
fn a_line_ran_in_part_until_some_workflow_takes_each_of_its_changed_branches() {
    let app = "document.getElementById('block').onclick = () => (document.title = location.hash ? 'OLD a' : 'OLD b');
document.getElementById('short').onclick = () => (document.title = 'OLD c'.trim() || 'OLD d');
document.getElementById('risky').onclick = () => (document.title = 'OLD e' ? 'OLD f' : 'unchanged');
";
    let all = "for (const id of ['block', 'short', 'risky']) await page.click('#' + id);";
    let other = "await page.evaluate(() => (location.hash = 'x')); await page.click('#block');";
    let repo = site(&[("all", EVERYTHING, all), ("other", EVERYTHING, other)], app);
    let results = verify(&repo).exits(0).json();
    check(&repo, workflow(&results, "all"), "app.js", &["+new a", "+new c", "+new e", "~'new a", "~'new d"]);
    check(&repo, &results, "app.js", &["+new a", "+new c", "+new e", "~'new d"]);
    repo.diffproof(["status"]).exits(0).says("in part     app.js:2\n");
    let report = std::fs::read_to_string(repo.outside("out/report.html")).unwrap();
    assert_eq!(report.matches("<span class=\"fate\">ran in part</span>").count(), 1);
}
