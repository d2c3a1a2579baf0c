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
function each() {
  early(true);
  stuck();
  hidden();
  rejects().catch(() => {});
  careful();
  note('OLD unharmed');
}
";

const MARKS: [&str; 11] = [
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
