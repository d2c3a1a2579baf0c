//! Vite, in development and as a production build.

use super::*;
use crate::support::node_modules;

const MAIN: &str = r#"import { discount, total } from './total.js';

interface Line {
  price: number; // OLD type
}
const lines: Line[] = [{ price: 2 }, { price: 3 }];
const heading = document.querySelector('h1')!;
heading.textContent = 'OLD top';
discount(lines);
document.querySelector('button')!.onclick = async () => {
  const { receipt } = await import('./receipt');
  heading.textContent = receipt('OLD click' + total(lines));
};
heading.onclick = () => heading.append('OLD short');
"#;

const TOTAL: &str = "import './style.css';

export function total(lines) {
  if (lines.length === 0) {
    return 'OLD empty';
  }
  return 'OLD sum' + lines.length;
}

export function discount(lines) {
  if (lines.length < 9) return;
  const rate = lines.length > 20 ? 2 : 1;
  document.title = 'OLD discount' + rate;
}
";

const FILES: [(&str, &str); 6] = [
    (
        "index.html",
        "<!doctype html><title>T</title><h1>T</h1><button>Pay</button><script type=module src=/src/main.ts></script>",
    ),
    ("package.json", r#"{ "type": "module", "devDependencies": { "vite": "*" } }"#),
    ("src/main.ts", MAIN),
    ("src/total.js", TOTAL),
    ("src/style.css", "h1 { color: red; }\n"),
    ("src/receipt.ts", "export const receipt = (text: string): string => `OLD receipt ${text}`;\n"),
];

const PAY: &str = "await page.click('button'); await expect(page.locator('h1')).toContainText('receipt');";

fn vite_app(app: &str) -> TestRepo {
    let app = app.replace("vite", &node_modules().join(".bin/vite").to_string_lossy());
    changed(&app, &[("looks", EVERYTHING, ""), ("pays", EVERYTHING, PAY)], &FILES)
}

#[track_caller]
fn check_both_flows(app: &str) {
    let repo = vite_app(app);
    let results = verify(&repo).exits(0).json();
    let looks = workflow(&results, "looks");
    check(&repo, looks, "src/main.ts", &["+new top", "-new click", "-new short"]);
    check(&repo, looks, "src/total.js", &["-empty", "-sum", "-new discount"]);
    check(&repo, looks, "src/receipt.ts", &["-receipt"]);
    check(&repo, &results, "src/main.ts", &["+new top", "+new click", "-new short"]);
    check(&repo, &results, "src/total.js", &["-empty", "+sum", "-new discount"]);
    check(&repo, &results, "src/receipt.ts", &["+receipt"]);
}

#[test]
fn in_development() {
    check_both_flows("start: vite --port $PORT");
}

#[test]
fn in_a_minified_build() {
    check_both_flows("setup: vite build --sourcemap, start: vite preview --port $PORT");
}

#[test]
fn an_error_is_told_once_at_its_line_of_the_source() {
    let repo = vite_app("start: vite --port $PORT");
    let throws =
        "const error = new Error('no tea');\nreportError(error);\nconsole.error('Caught:', error);\n";
    repo.replace("src/main.ts", "const heading", &format!("{throws}const heading"));
    let ran = repo.diffproof(["verify", "--only", "looks", "--out", "../out"]).exits(1);
    ran.says("at src/main.ts:7:15").never_says("console-error").never_says("/src/main.ts");
    let report = std::fs::read_to_string(repo.outside("out/report.html")).unwrap();
    assert!(report.contains(r#"culprit"><span class="number">7</span><code data-colour>const error"#));
    assert!(report.contains(r#"href="./lcov.info""#) && repo.outside("out/lcov.info").is_file());
}

#[test]
fn a_build_without_source_maps_is_unobserved() {
    let repo = vite_app("setup: vite build, start: vite preview --port $PORT");
    check(&repo, &verify(&repo).exits(0).json(), "src/main.ts", &["?new top", "?new click", "?new short"]);
    repo.diffproof(["status"]).says("7 changed lines could not be observed").says("have no source maps");
}

#[test]
fn a_stale_build_does_not_run_the_change() {
    let repo = vite_app("static: dist");
    Ran::of(repo.program(node_modules().join(".bin/vite")).args(["build", "--sourcemap"])).exits(0);
    repo.replace("src/main.ts", "new top", "now top");
    let results = verify(&repo).exits(0).json();
    check(&repo, &results, "src/main.ts", &["?now top", "?new click", "?new short"]);
    check(&repo, &results, "src/total.js", &["-empty", "+sum", "-new discount"]);
    repo.diffproof(["status"]).says("is its build stale?");
}
