//! Reading the JUnit files that other test runners write.

use std::path::Path;

use crate::error::{Error, Result};
use crate::text;

pub(crate) const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TestCase {
    /// Its `classname`, else the name of its suite.
    pub(crate) suite: String,
    pub(crate) name: String,
    pub(crate) outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Passed,
    Failed(String),
    Skipped,
}

pub(crate) fn read(path: &Path) -> Result<Vec<TestCase>> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Error::config(format!("{} is not a JUnit file: {cause}", path.display()))
    };
    if fs_err::metadata(path)?.len() > MAX_BYTES {
        return Err(unreadable(&"it is past the limit of 64 MiB"));
    }
    let bytes = fs_err::read(path)?;
    let source = text::decode(&bytes);
    let document = roxmltree::Document::parse(source.trim_start()).map_err(|error| unreadable(&error))?;
    Ok(document.descendants().filter_map(test_case).collect())
}

fn test_case(node: roxmltree::Node) -> Option<TestCase> {
    let problem = node.children().find(|child| child.has_tag_name("failure") || child.has_tag_name("error"));
    // Some runners report a file that did not load as an error of the suite itself.
    let is_broken_suite = node.has_tag_name("testsuite") && problem.is_some();
    if !node.has_tag_name("testcase") && !is_broken_suite {
        return None;
    }
    let outcome = match problem {
        Some(problem) => Outcome::Failed(
            problem.attribute("message").or(problem.text()).unwrap_or("failed").trim().to_owned(),
        ),
        None if node.children().any(|child| child.has_tag_name("skipped")) => Outcome::Skipped,
        None if matches!(node.attribute("status"), Some("notrun" | "skipped" | "disabled")) => {
            Outcome::Skipped
        }
        None => Outcome::Passed,
    };
    let suite = node.attribute("classname").or_else(|| node.parent_element()?.attribute("name"));
    Some(TestCase {
        suite: suite.unwrap_or_default().to_owned(),
        name: node.attribute("name").unwrap_or_default().to_owned(),
        outcome,
    })
}
