//! From a diff to its pages.

mod assets;
mod bad_input;
mod commands;
mod dependencies;
mod file_routes;
mod moves;
mod network;
mod no_effect;
mod parsers;
mod properties;
mod resolving;
mod route_tables;
mod symbols;
mod types;
mod unimported;
mod workflows;

use serde_json::Value;

use crate::support::TestRepo;

/// One step of a change to the working tree.
#[derive(Clone, Copy, Debug)]
enum Edit<'a> {
    Replace(&'a str, &'a str, &'a str),
    Write(&'a str, &'a str),
    Delete(&'a str),
    Move(&'a str, &'a str),
}

/// A committed app. Each check edits its working tree, reads the plan, and undoes the edits.
struct App(TestRepo);

impl App {
    /// Each file of the fixture starts at a line `--- path`, and may follow on that line.
    fn new(fixture: &str) -> Self {
        let files: Vec<(&str, &str)> = fixture
            .split("\n--- ")
            .skip(1)
            .map(|file| file.split_once(char::is_whitespace).unwrap())
            .collect();
        Self(TestRepo::with(&files))
    }

    /// A Next.js app with the given files besides its manifest and its `@/` alias.
    fn next(fixture: &str) -> Self {
        Self::new(&format!(
            r#"
--- package.json {{ "dependencies": {{ "next": "15.0.0" }} }}
--- tsconfig.json {{ "compilerOptions": {{ "paths": {{ "@/*": ["./*"] }} }} }}{fixture}"#
        ))
    }

    fn plan(&self, edits: &[Edit]) -> Value {
        for &edit in edits {
            match edit {
                Edit::Replace(path, from, to) => self.0.replace(path, from, to),
                Edit::Write(path, content) => self.0.write(path, content),
                Edit::Delete(path) => self.0.remove(path),
                Edit::Move(from, to) => {
                    self.0.write(to, self.0.read(from));
                    self.0.remove(from);
                }
            }
        }
        let plan = self.0.diffproof(["plan", "--json"]).exits(0).json();
        self.0.git(["checkout", "-q", "."]);
        self.0.git(["clean", "-qfd"]);
        plan
    }

    /// The edits reach exactly these patterns, sorted and with spaces between, and raise no doubt.
    #[track_caller]
    fn check(&self, edits: &[Edit], expected: &str) -> Value {
        let plan = self.plan(edits);
        assert_eq!(column(&plan["routes"], "pattern"), expected, "{edits:?}\n{:#}", plan["files"]);
        assert!(!column(&plan["files"], "effect").contains("unknown"), "{edits:?}\n{:#}", plan["files"]);
        assert_eq!(plan["qa_needed"], !expected.is_empty(), "{edits:?}\n{:#}", plan["files"]);
        plan
    }

    #[track_caller]
    fn edit(&self, path: &str, from: &str, to: &str, expected: &str) -> Value {
        self.check(&[Edit::Replace(path, from, to)], expected)
    }

    /// The first app has exactly these pages.
    #[track_caller]
    fn has_pages(&self, expected: &str) {
        let routes = self.0.diffproof(["routes", "--json"]).exits(0).json();
        assert_eq!(column(&routes["apps"][0]["routes"], "pattern"), expected);
    }
}

/// One field of each item, with spaces between.
fn column(items: &Value, field: &str) -> String {
    let values = items.as_array().into_iter().flatten().map(|item| item[field].as_str().unwrap());
    values.collect::<Vec<_>>().join(" ")
}
