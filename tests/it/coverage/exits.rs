//! Lines that V8 counts although the code left, or still waits, before them.

use super::*;

/// Runs in a page and on a server alike.
const EXITS: &str = "const note = (text) => text;
const refuse = () => JSON.parse('{');
const never = () => new Promise(() => {});
function early(leave) {
  if (leave) return;
  const sign = leave ? '-' : '+';
  note('OLD past a return' + sign);
}
async function stuck() {
  note('OLD before a wait');
  await never();
  const sign = stuck && '+';
  note('OLD past a wait' + sign);
}
async function hidden() {
  const sign = (await never()) ?? '+';
  note('OLD past a hidden wait' + sign);
}
function between() {
  note('OLD before a throw');
  refuse('OLD throwing');
  note('OLD past a throw');
}
function careful() {
  try {
    between();
  } catch {
    note('OLD caught');
  }
}
async function rejects() {
  refuse();
  note('OLD past a rejection');
}
function unhandled() {
  refuse();
  note('OLD past an uncaught error');
}
async function settled() {
  refuse();
  note('OLD past a settled rejection');
}
function* lazy() {
  note('OLD in a generator');
}
function skips(
  some = note('OLD default parameter'),
  plain = 'OLD plain default',
) {
  const {
    length = note('OLD default of a part'),
  } = some;
  some ??=
    note('OLD nullish');
  some ||=
    note('OLD falsy');
  some.none?.method(
    note('OLD past a link'),
  );
  some.none?.(
    note('OLD optional call'),
  );
  some?.map(() => {
    note('OLD callback');
  });
  for (; length < 0; note('OLD update')) {}
  do {
    if (length) break;
  } while (note('OLD condition'));
  lazy();
}
function quiet() {
  Promise.allSettled([settled()]);
  new Promise(() => {
    refuse();
    note('OLD in an executor');
  }).then(null, () => {});
}
function each() {
  skips([1], 2);
  quiet();
  early(true);
  stuck();
  hidden();
  rejects().catch(() => {});
  careful();
  note('OLD unharmed');
}
";

const MARKS: [&str; 24] = [
    "?settled rejection",
    "?in a generator",
    "?default parameter",
    "?plain default",
    "?default of a part",
    "?nullish",
    "?falsy",
    "?past a link",
    "-optional call",
    "+callback",
    "?update",
    "?condition",
    "?in an executor",
    "-past a return",
    "+before a wait",
    "-past a wait",
    "?hidden wait",
    "+before a throw",
    "+throwing",
    "?past a throw",
    "+new caught",
    "?past a rejection",
    "?uncaught error",
    "+unharmed",
];

#[test]
fn in_a_page() {
    let page = "<!doctype html><title>T</title><button onclick='each(); unhandled()'>Go</button><script src=exits.js></script>";
    let repo = changed(
        "static: .",
        &[("clicks", "paths: ['**'], repeatable: false", "await page.click('button');")],
        &[("index.html", page), ("exits.js", EXITS)],
    );
    // A page does not say where a caught error came from.
    let marks = MARKS.map(|mark| if mark == "+throwing" { "?throwing" } else { mark });
    check(&repo, &verify(&repo).exits(1).json(), "exits.js", &marks);
}

#[test]
fn a_new_line_with_a_default_has_run_unless_the_default_is_all_that_it_does() {
    let page = "<!doctype html><title>T</title><h1>T</h1><script src=new.js></script>";
    let repo = changed("static: .", &[("looks", EVERYTHING, "")], &[("index.html", page), ("new.js", "")]);
    let script = "const Badge = ({ tone = pick() }) => tone;
function Button({
  size = 'md',
  icon = pick(),
}) {
  size ??= pick();
}
Button({ icon: Badge({ tone: 1 }) });
";
    repo.write("new.js", script);
    let marks = ["+const Badge", "+function", "+'md'", "?icon =", "+??=", "+icon:"];
    check(&repo, &verify(&repo).exits(0).json(), "new.js", &marks);
}

#[test]
fn on_a_server() {
    let server = format!(
        "{EXITS}process.on('uncaughtException', () => {{}});
require('node:http').createServer((request, response) => {{
  debugger;
  response.end('Ready');
  if (request.url !== '/go') return;
  each();
  unhandled();
}}).listen(process.env.PORT);
"
    );
    let flow = "await request.get('/go');";
    let repo = changed("start: node server.js", &[("calls", EVERYTHING, flow)], &[("server.js", &server)]);
    check(&repo, &verify(&repo).exits(0).json(), "server.js", &MARKS);
}
