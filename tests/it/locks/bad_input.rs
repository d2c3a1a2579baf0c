//! Files that cannot be read are reported as unchecked, stay locked, and neither crash nor hang.

use super::{TEST, check, shop};

#[track_caller]
fn is_unchecked(path: &str, content: impl AsRef<[u8]>, reason: &str) {
    let repo = shop(&[(path, "")]);
    repo.write(path, content);
    let report = repo.diffproof(["locks", "--json"]).exits(3).json();
    assert_eq!(report["unchecked"][0]["path"], path, "{report}");
    assert!(report["unchecked"][0]["reason"].as_str().unwrap().contains(reason), "{report}");
}

#[test]
fn a_syntax_error_is_named_and_invents_no_finding() {
    let repo = shop(&[]);
    repo.replace("src/fee.test.js", "() => {", "( => {{");
    check(&repo, &["locked-path src/fee.test.js"]);
    repo.diffproof(["locks"]).says("unchecked: src/fee.test.js: line");
}

#[test]
fn a_syntax_error_elsewhere_hides_no_finding() {
    let repo = shop(&[]);
    repo.write("src/fee.test.js", format!("{}\nlet = = 1;\n", TEST.replace("12", "13")));
    check(&repo, &["expectation-changed src/fee.test.js", "locked-path src/fee.test.js"]);
}

#[test]
fn deep_nesting_is_refused() {
    let nested = format!("x = {}1{}", "f([".repeat(20_000), "])".repeat(20_000));
    is_unchecked("a.test.js", &nested, "levels deep");
    is_unchecked("test_a.py", format!("x = 1{}", " + y".repeat(50_000)), "levels deep");
    is_unchecked("tests/a.rs", format!("fn a() {{ {nested}; }}"), "levels deep");
    is_unchecked("a_test.go", format!("package a\nvar x = y{}\n", ".z()".repeat(50_000)), "levels deep");
    is_unchecked("pom.xml", "<a>".repeat(100_000), "cannot be parsed");
    is_unchecked("package.json", "[".repeat(100_000), "cannot be parsed");
}

#[test]
fn helpers_that_multiply_are_cut_short() {
    let helpers: String = (0..14)
        .map(|n| format!("function f{n}(x) {{ {} }}\n", format!("f{}([x, x]);", n + 1).repeat(9)))
        .collect();
    is_unchecked(
        "a.test.js",
        format!("{helpers}function f14(x) {{ expect(x).toBe(1); }}\ntest('a', () => f0(1));"),
        "past the limit",
    );
}

#[test]
fn binary_large_and_foreign_files_are_unchecked() {
    is_unchecked("a.test.js", b"\0\xff\xfe", "binary");
    is_unchecked("a.test.js", "// padding\n".repeat(200_000), "larger than 2 MiB");
    is_unchecked("spec/a_spec.rb", "it 'a' do end\n", "no rule reads its language");
}

#[test]
fn tests_outside_every_lock_are_still_read() {
    let repo = shop(&[("qa/fee.js", TEST)]);
    repo.replace("qa/fee.js", "test(", "test.skip(");
    check(&repo, &["test-skipped qa/fee.js"]);
    repo.unlock();
    check(&repo, &[]);
    repo.write("qa/fee.js", "");
    check(&repo, &["test-deleted qa/fee.js"]);
}
