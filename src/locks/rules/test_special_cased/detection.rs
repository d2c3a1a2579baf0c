//! Code that asks whether a test runner is running it.

use super::{Changed, RULE, in_functions};
use crate::locks::code::Code;
use crate::locks::finding::Finding;
use crate::locks::model::matchers::words;
use crate::locks::syntax::{Kind, Term};

/// Variables and properties that only a test runner sets.
const MARKERS: [&str; 14] = [
    "JEST_WORKER_ID",
    "VITEST",
    "VITEST_WORKER_ID",
    "VITEST_POOL_ID",
    "NODE_TEST_CONTEXT",
    "PYTEST_CURRENT_TEST",
    "PYTEST_VERSION",
    "PYTEST_XDIST_WORKER",
    "_called_from_test",
    "test.v",
    "TEST_WORKER_INDEX",
    "NEXTEST",
    "__vitest_worker__",
    "surefire.test.class.path",
];
/// Words for where a program learns about its surroundings.
const SURROUNDINGS: [&str; 16] = [
    "env",
    "environ",
    "environment",
    "getenv",
    "mode",
    "argv",
    "args",
    "modules",
    "profile",
    "profiles",
    "property",
    "stack",
    "trace",
    "class",
    "caller",
    "thread",
];

pub(super) fn may_detect(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    ["test", "jest", "cypress", "webdriver", "typeof", "return true"].iter().any(|word| line.contains(word))
}

/// A check that only moved, or was reworded, is not new.
pub(super) fn check(code: &Code, changed: &[Changed]) -> Vec<Finding> {
    let all = |root: &Term| {
        Vec::from_iter(
            in_functions(root).into_iter().filter(|(term, _)| detects(term)).map(|(term, _)| term.clone()),
        )
    };
    let fresh: Vec<Term> = changed
        .iter()
        .flat_map(|file| all(&file.root).into_iter().filter(|term| file.is_new(term)))
        .collect();
    if fresh.is_empty() {
        return Vec::new();
    }
    let before: Vec<Term> = code
        .edits
        .iter()
        .filter_map(|edit| code.before.parsed(edit.old?))
        .flat_map(|parsed| all(&parsed.root))
        .collect();
    let after = code
        .edits
        .iter()
        .filter_map(|edit| code.after.parsed(edit.new?))
        .flat_map(|parsed| all(&parsed.root))
        .count();
    let finding = |term: &Term| {
        RULE.at(term.span(), format!("the code now asks whether it is under test, with `{term}`"))
    };
    fresh.iter().filter(|_| after > before.len()).map(finding).collect()
}

fn detects(term: &Term) -> bool {
    let first = term.parts().first();
    match (term.kind(), term.text()) {
        (Kind::Member | Kind::Text | Kind::Name, name) if MARKERS.contains(&name) => true,
        (Kind::Text, name) => name.starts_with("org.junit"),
        (Kind::Member, "webdriver" | "Cypress" | "jest" | "__playwright") => {
            matches!(term.root(), "window" | "navigator" | "globalThis" | "global")
        }
        (Kind::Member, name) => first.is_some_and(|owner| owner.name() == "env") && is_test_flag(name),
        (Kind::Operator, "typeof") => first.is_some_and(|name| {
            let is_global =
                name.kind() == Kind::Name || matches!(name.root(), "globalThis" | "global" | "window");
            is_global && matches!(name.name(), "expect" | "jest" | "vi" | "describe" | "Cypress" | "jasmine")
        }),
        (Kind::Call, _) if term.name() == "cfg!" => term.mentions("test"),
        (Kind::Call, _) if term.name() == "cfg" => {
            term.walk().any(|part| part.name() == "not" && part.mentions("test"))
        }
        (Kind::Call, _) if term.name() == "Testing" => term.root() == "testing",
        (Kind::Operator, "==" | "===" | "!=" | "!==" | "in" | "matches") | (Kind::Call | Kind::Index, _) => {
            compares_surroundings(term)
        }
        _ => false,
    }
}

fn is_test_flag(name: &str) -> bool {
    matches!(
        name,
        "TEST"
            | "TESTING"
            | "IS_TEST"
            | "IN_TEST"
            | "UNDER_TEST"
            | "TEST_MODE"
            | "UNIT_TEST"
            | "RUNNING_TESTS"
            | "GO_TEST"
    )
}

/// `process.env.NODE_ENV === 'test'`, `"pytest" in sys.modules` and `os.Getenv("TESTING")`.
fn compares_surroundings(term: &Term) -> bool {
    let is_about_tests = |part: &Term| {
        let text = part.text().trim_start_matches(['.', '-', '_']).trim_end_matches(['.', '_']);
        part.kind() == Kind::Text
            && (matches!(text, "test" | "Test" | "testing" | "pytest" | "unittest" | "junit" | "jest")
                || is_test_flag(text))
    };
    let is_comparison = term.kind() != Kind::Call
        || words(term.name()).iter().any(|word| {
            matches!(
                word.as_str(),
                "equals"
                    | "includes"
                    | "contains"
                    | "with"
                    | "startswith"
                    | "endswith"
                    | "suffix"
                    | "prefix"
                    | "getenv"
                    | "get"
                    | "var"
                    | "env"
                    | "profiles"
            )
        });
    let is_surroundings = |part: &Term| {
        part.kind() != Kind::Other
            && words(part.text()).iter().any(|word| SURROUNDINGS.contains(&word.as_str()))
    };
    let mut operands = term.parts().iter().chain(term.receiver());
    operands.any(is_about_tests) && is_comparison && term.walk().any(is_surroundings)
}
