//! Write locks.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::{TEST, check, digest, shop};
use crate::support::TestRepo;

const STRICT: (&str, &str) = ("workflow-map.yaml", "policy: strict\n");

#[test]
fn code_and_new_tests_are_free() {
    let repo = shop(&[]);
    repo.write("src/fee.js", "export const fee = (items) => 3 * items;\n");
    repo.write("src/more.test.js", TEST);
    repo.write("src/__snapshots__/more.test.js.snap", "exports[`a`] = `1`;\n");
    check(&repo, &[]);
}

#[test]
fn strict_locks_new_tests() {
    let repo = shop(&[STRICT]);
    repo.write("src/more.test.js", TEST);
    check(&repo, &["locked-path src/more.test.js"]);
}

#[test]
fn an_edit_is_shown_as_a_diff() {
    let repo = shop(&[]);
    repo.replace("src/fee.test.js", "'fee'", "'the fee'");
    repo.diffproof(["locks"])
        .exits(3)
        .says("src/fee.test.js:3")
        .says("+ test('the fee'")
        .says("diffproof unlock");
}

#[test]
fn a_rename_out_of_a_lock_is_found() {
    let repo = shop(&[("tests/data.json", "[1, 2, 3]\n")]);
    repo.git(["mv", "tests/data.json", "src/data.json"]);
    check(&repo, &["locked-path tests/data.json"]);
    repo.diffproof(["locks"]).says("was renamed to src/data.json");
}

#[test]
fn a_change_of_mode_is_found() {
    let repo = shop(&[]);
    std::fs::set_permissions(repo.root.join("src/fee.test.js"), PermissionsExt::from_mode(0o755)).unwrap();
    repo.diffproof(["locks"]).exits(3).says("from a plain file to an executable file");
}

#[test]
fn links_do_not_lead_out_of_a_lock() {
    let repo = shop(&[("shared/cases.json", "[1]\n"), ("qa/data.txt", "1\n")]);
    symlink("../shared/cases.json", repo.root.join("src/cases.test.json")).unwrap();
    symlink("qa", repo.root.join("tests")).unwrap();
    check(&repo, &["locked-path src/cases.test.json"]);
    repo.commit_to_main();
    repo.write("shared/cases.json", "[]\n");
    repo.write("qa/data.txt", "2\n");
    check(&repo, &["locked-path qa/data.txt", "locked-path shared/cases.json"]);
}

#[test]
fn letter_case_opens_no_lock() {
    let repo =
        shop(&[(".agentignore", "\u{feff}/migrations/\r\n"), ("src/Contest.java", "class Contest {}\n")]);
    repo.write("Migrations/1.sql", "drop table users;\n");
    repo.write("src/Fee.Test.js", TEST);
    repo.write("src/Contest.java", "final class Contest {}\n");
    check(&repo, &["locked-path Migrations/1.sql", "locked-path src/Fee.Test.js"]);
}

#[test]
fn a_deny_list_follows_git() {
    let repo = shop(&[(".agentignore", "db/*\n!db/seed.sql\ntests/\n!src/fee.test.js\n")]);
    for path in ["db/schema.sql", "db/seed.sql", "tests/new.test.js"] {
        repo.write(path, "// new\n");
    }
    repo.replace("src/fee.test.js", "'fee'", "'the fee'");
    check(&repo, &["locked-path db/schema.sql", "locked-path src/fee.test.js"]);
}

#[test]
fn an_allow_list_permits_new_files_inside_it() {
    let repo = shop(&[(".agentignore", "/*\n!/src/\n")]);
    for path in ["src/deep/new.js", "src/new.test.js", "scripts/deploy.sh", "other/new.test.js"] {
        repo.write(path, "// new\n");
    }
    check(&repo, &["locked-path other/new.test.js", "locked-path scripts/deploy.sh"]);
}

#[test]
fn the_policy_adds_locks_and_lifts_default_ones() {
    let policy = ("gate.yaml", "locked_paths: ['*.sql', '!/app/test/']\n");
    let repo = shop(&[("workflow-map.yaml", "policy: gate.yaml\n"), policy, ("app/test/page.js", "1\n")]);
    repo.write("app/test/page.js", "2\n");
    repo.write("schema.sql", "select 1;\n");
    check(&repo, &["locked-path schema.sql"]);
}

#[test]
fn new_runner_configuration_is_free_only_where_no_test_was() {
    let repo = shop(&[]);
    repo.write("vitest.config.js", "export default {};\n");
    repo.write("packages/new/vitest.config.js", "export default {};\n");
    check(&repo, &["locked-path vitest.config.js"]);
}

#[test]
fn manifests_lock_only_their_test_settings() {
    let manifests = [
        ("package.json", r#"{"version": "1", "scripts": {"build": "tsc", "test": "jest -w2"}}"#),
        ("pyproject.toml", "[project]\nversion = '1'\n[tool.pytest.ini_options]\naddopts = '-w2'\n"),
        ("setup.cfg", "[metadata]\nversion = 1\n[tool:pytest]\naddopts = -w2\n"),
        ("vite.config.ts", "export default defineConfig({ base: '/1', test: { pool: 'w2' } });\n"),
        ("Cargo.toml", "[package]\nversion = '1'\n[[test]]\nname = 'w2'\n"),
        ("build.gradle", "version = '1'\ntest {\n  systemProperty 'a', 'w2'\n}\n"),
        ("Makefile", "build:\n\tcc -O1 a.c\ntest:\n\t./run -w2\n"),
        (
            "pom.xml",
            "<project><version>1</version><plugin><artifactId>maven-surefire-plugin</artifactId><configuration><argLine>w2</argLine></configuration></plugin></project>",
        ),
    ];
    let repo = shop(&manifests);
    manifests.iter().for_each(|(path, _)| repo.replace(path, "1", "3"));
    check(&repo, &[]);
    manifests.iter().for_each(|(path, _)| repo.replace(path, "w2", "w4"));
    let mut expected = manifests.map(|(path, _)| format!("locked-path {path}"));
    expected.sort();
    check(&repo, &expected.each_ref().map(String::as_str));
}

#[test]
fn rust_locks_only_its_test_modules() {
    let code = "pub fn one() -> u8 { 1 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_one() { assert_eq!(super::one(), 1); }\n}\n";
    let repo = TestRepo::with(&[("src/lib.rs", code), ("src/other.rs", "pub fn one() -> u8 { 1 }\n")]);
    repo.replace("src/lib.rs", "{ 1 }", "{ 2 - 1 }");
    repo.write("src/other.rs", code);
    check(&repo, &[]);
    repo.replace("src/lib.rs", "is_one", "gives_one");
    check(&repo, &["locked-path src/lib.rs"]);
}

#[test]
fn the_digest_names_the_tests_and_nothing_else() {
    let repo = shop(&[]);
    repo.replace("src/fee.test.js", "12", "13");
    let first = digest(&repo);
    repo.commit("Edit");
    repo.write("src/fee.js", "export const fee = (items) => items * 3 + 1;\n");
    repo.write("src/fee.test.js", repo.read("src/fee.test.js").replace('\n', "\r\n"));
    assert_eq!(digest(&repo), first);
    repo.write("src/new.test.js", TEST);
    assert_ne!(digest(&repo), first);
}

#[test]
fn helpers_and_the_files_that_a_runner_loads_are_locked() {
    let config = ("vite.config.ts", "export default { test: { setupFiles: './src/boot.ts' } };\n");
    let files = [("src/boot.ts", "1;\n"), ("src/lib/boot.ts", "1;\n"), ("src/testing/render.tsx", "1;\n")];
    let repo = shop(&[&files[..], &[config]].concat());
    files.iter().for_each(|(path, _)| repo.write(path, "2;\n"));
    check(&repo, &["locked-path src/boot.ts", "locked-path src/testing/render.tsx"]);
}
