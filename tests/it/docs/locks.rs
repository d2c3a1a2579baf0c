//! The examples of the locks, as changes to a repository.

use super::{examples, own_blocks};
use crate::support::TestRepo;

/// For each rule, a file around its example, which goes in the place of `…`.
const SURROUNDINGS: [(&str, &str, &str); 10] = [
    ("gate-changed", "workflow-map.yaml", "workflows:\n  - id: checkout\n…"),
    (
        "assertion-loosened",
        "a.test.js",
        "test('limit', async () => {\nconst response = await call();\n…});\n",
    ),
    ("assertion-removed", "test_fee.py", "…"),
    (
        "expectation-changed",
        "a_test.go",
        "package a\nfunc TestFee(t *testing.T) {\ncases := []struct{ name, ship string; want int }{\n…}\n\
         for _, c := range cases {\nif got := Fee(c.ship); got != c.want {\nt.Errorf(\"got %d\", got)\n}\n}\n}\n",
    ),
    ("test-skipped", "tests/a.rs", "…assert!(parse(\"\").is_err());\n}\n"),
    ("test-deleted", "ATest.java", "class ATest {\n…assertFalse(book(0));\n}\n}\n"),
    ("subject-mocked", "desk.test.js", "import * as desk from './desk.js';\ntest('left', () => {\n…});\n"),
    ("failure-swallowed", "a.spec.js", "test('alert', async ({ page }) => {\n…});\n"),
    ("config-weakened", "package.json", "{ \"scripts\": {\n…} }\n"),
    ("test-special-cased", "label.py", "…"),
];

const LABEL_TEST: &str =
    "from label import label\ndef test_label():\n    assert label(\"winter rye\") == \"Winter Rye\"\n";

fn findings(repo: &TestRepo, key: &str) -> Vec<String> {
    let report = repo.diffproof(["locks", "--json"]).exits(3).json();
    report["findings"].as_array().unwrap().iter().map(|it| it[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_rule_finds_its_example() {
    let blocks = own_blocks();
    assert_eq!(blocks.len(), SURROUNDINGS.len());
    for block in blocks {
        let (rule, path, around) = SURROUNDINGS.iter().find(|(rule, ..)| *rule == block.heading).unwrap();
        let without = |sign: char| {
            let lines = block.text.split_inclusive('\n').filter(|line| !line.starts_with(sign));
            around.replace('…', &lines.map(|line| &line[1..]).collect::<String>())
        };
        let repo = TestRepo::with(&[(path, &without('+')), ("test_label.py", LABEL_TEST)]);
        repo.write(path, without('-'));
        let found = findings(&repo, "rule");
        assert!(found.iter().any(|it| it == rule), "{}: {found:?}", block.place);
    }
}

#[test]
fn the_documented_lists_lock_what_they_say() {
    let locked_by = |list: &str| {
        let repo = TestRepo::with(&[(".agentignore", list)]);
        for path in ["db/schema.sql", "db/seed.sql", "migrations/2.sql", "src/a.js"] {
            repo.write(path, "1");
        }
        findings(&repo, "path")
    };
    let [deny, allow] = examples();
    assert_eq!(locked_by(&deny), ["db/schema.sql", "migrations/2.sql"]);
    assert_eq!(locked_by(&allow), ["db/schema.sql", "db/seed.sql", "migrations/2.sql"]);
}
