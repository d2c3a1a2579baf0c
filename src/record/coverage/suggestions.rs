//! What the workflows used and the map does not say, as a patch for the map.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

use crate::config::{self, MAP_FILE, Map, route};
use crate::evidence::{Status, Usage, WorkflowResult};
use crate::plan::{Plan, Workflow};

/// Longer lists are better written as a pattern, by a person.
const MAX_ITEMS: usize = 30;

/// A pattern that finds a place in the map, and the text that goes there.
type Edit<'a> = (String, &'a dyn Fn(&str) -> String);

#[derive(Clone, Copy)]
enum List {
    Routes,
    Paths,
}

/// None if the map, whose text is `source`, says it all. The evidence is in `out`.
pub(crate) fn map_patch(source: &str, plan: &Plan, results: &[WorkflowResult], out: &Path) -> Option<String> {
    let map = parse(source)?;
    let mut edited = source.to_owned();
    for result in results.iter().filter(|result| matches!(result.status, Status::Passed | Status::Flaky)) {
        let Some((declared, workflow)) = map.workflow(&result.id).zip(plan.workflow(&result.id)) else {
            continue;
        };
        let usage = Usage::read(&out.join(&result.dir));
        for (list, items) in [
            (List::Routes, missing_routes(plan, declared, workflow, &usage)),
            (List::Paths, missing_paths(declared, workflow, result, &usage)),
        ] {
            let items: Vec<String> = items.into_iter().take(MAX_ITEMS).collect();
            edited = with_items(&edited, &declared.id, list, &items).unwrap_or(edited);
        }
    }
    let diff = crate::git::line_diff(source, &edited);
    let (old, new) = (format!("a/{MAP_FILE}"), format!("b/{MAP_FILE}"));
    // Without git's own header, `git apply` would look for the map in the current folder.
    (edited != source).then(|| format!("diff --git {old} {new}\n{}", diff.unified_diff().header(&old, &new)))
}

/// The pages that it was on, whose changes would not bring it into a plan.
fn missing_routes(
    plan: &Plan,
    declared: &config::Workflow,
    workflow: &Workflow,
    usage: &Usage,
) -> BTreeSet<String> {
    let app = plan.apps.iter().find(|app| app.config.root == workflow.app);
    let is_listed = |pattern: &str| {
        let mut entries = declared.routes.iter().chain(&workflow.entry);
        declared.routes.iter().any(|selector| route::selects(selector, pattern))
            || entries.any(|entry| app.and_then(|app| app.page_at(entry)) == Some(pattern))
    };
    // As a selector, `/*` would name every page.
    usage.pages.iter().filter(|pattern| *pattern != "/*" && !is_listed(pattern)).cloned().collect()
}

/// The server's files that it ran, and the changed files that it ran although no import led the plan to them.
fn missing_paths(
    declared: &config::Workflow,
    workflow: &Workflow,
    result: &WorkflowResult,
    usage: &Usage,
) -> BTreeSet<String> {
    let ran = result.attempt.coverage.iter().filter(|file| !file.ran.is_empty()).map(|file| &file.path);
    let surprises = ran.filter(|path| usage.page_files.contains(*path) && !workflow.files.contains(path));
    let all = usage.server_files.difference(&usage.page_files).chain(surprises);
    all.filter(|path| !declared.paths.matches(path) && !path.contains(['*', '?', '{', '}']))
        .cloned()
        .collect()
}

fn parse(source: &str) -> Option<Map> {
    Map::parse(&crate::text::with_lf(source.trim_start_matches('\u{feff}'))).ok()
}

/// Keeps the map's comments and layout. Each place that might be the right one is tried, until the map means
/// what it did before and the new items.
fn with_items(source: &str, id: &str, list: List, items: &[String]) -> Option<String> {
    let mut wanted = parse(source).filter(|_| !items.is_empty())?;
    let workflow = wanted.workflows.iter_mut().find(|workflow| workflow.id == id)?;
    let (key, known) = match list {
        List::Routes => ("routes", &mut workflow.routes),
        List::Paths => ("paths", &mut workflow.paths.patterns),
    };
    known.splice(0..0, items.iter().cloned());

    let newline = if source.contains("\r\n") { "\r\n" } else { "\n" };
    let words: Vec<String> = items.iter().map(|item| yaml_word(item)).collect();
    let (inline, id) = (words.join(", "), regex::escape(id));
    let as_block = |indent: &str| words.iter().map(|word| format!("- {word}{newline}{indent}")).collect();
    // Each pattern ends where text goes in. Its group, if it has one, is what the text depends on.
    let edits: [Edit; 6] = [
        (format!(r"\b{key}:\s*\["), &|_| inline.clone()),
        (format!(r"\b{key}:\s*\["), &|_| format!("{inline}, ")),
        (format!(r"\b{key}:(?:[ \t\r]*(?:#.*)?\n)+(?<indent> *)"), &as_block),
        (format!(r#"\b{key}: +(?<item>"[^"\n]*"|'[^'\n]*'|[^\s,\[\]{{}}]+)"#), &|item| {
            format!("[{inline}, {item}]")
        }),
        (format!(r#"(?m)^(?<indent>[ -]*)id: +["']?{id}[^\r\n]*"#), &|indent| {
            format!("{newline}{}{key}: [{inline}]", " ".repeat(indent.len()))
        }),
        (format!(r#"\bid: +["']?{id}["']?"#), &|_| format!(", {key}: [{inline}]")),
    ];
    edits.iter().find_map(|(pattern, text)| {
        Regex::new(pattern).ok()?.captures_iter(source).find_map(|found| {
            let end = found.get(0)?.end();
            let start = found.name("item").map_or(end, |item| item.start());
            let text = text(found.get(1).map_or("", |group| group.as_str()));
            let edited = [&source[..start], &text, &source[end..]].concat();
            (parse(&edited)? == wanted).then_some(edited)
        })
    })
}

fn yaml_word(item: &str) -> String {
    let is_plain =
        item.contains(['/', '.']) && item.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    if is_plain { item.to_owned() } else { serde_json::Value::from(item).to_string() }
}

#[cfg(test)]
mod tests {
    use super::{List, with_items};

    /// Adds two routes to the workflow `b`, which `before` describes.
    #[track_caller]
    fn check(before: &str, after: &str) {
        let map = |workflow: &str| format!("workflows:\n  - {{ id: a, routes: [/a] }} # kept\n{workflow}");
        let items = ["/new".to_owned(), "/p/:id".to_owned()];
        for newline in ["\n", "\r\n"] {
            let edited = with_items(&map(before).replace('\n', newline), "b", List::Routes, &items);
            assert_eq!(edited, Some(map(after).replace("NEW", r#"/new, "/p/:id""#).replace('\n', newline)));
        }
    }

    #[test]
    fn items_are_added_in_the_style_of_the_map() {
        check("  - id: b # why\n    entry: /\n", "  - id: b # why\n    routes: [NEW]\n    entry: /\n");
        check("  - entry: /\n    id: 'b'", "  - entry: /\n    id: 'b'\n    routes: [NEW]");
        check("  - { id: b }\n", "  - { id: b, routes: [NEW] }\n");
        check("  - id: b\n    routes: [/old]\n", "  - id: b\n    routes: [NEW, /old]\n");
        check("  - id: b\n    routes: []\n", "  - id: b\n    routes: [NEW]\n");
        check("  - id: b\n    routes: /old\n", "  - id: b\n    routes: [NEW, /old]\n");
        check(
            "  - id: b\n    routes: # pages\n    - /old\n",
            "  - id: b\n    routes: # pages\n    - /new\n    - \"/p/:id\"\n    - /old\n",
        );
    }
}
