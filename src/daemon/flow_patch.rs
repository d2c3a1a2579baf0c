//! A finished session as a patch: its flow script, and its entry in the map.

use std::path::Path;

use regex::Regex;
use similar::TextDiff;

use super::Journal;
use super::client::map_root;
use super::writer::Writer;
use crate::browser::recording::slug;
use crate::config::{MAP_FILE, Map};
use crate::error::{Error, Result};
use crate::text;

pub(crate) struct FlowPatch {
    pub(crate) patch: String,
    /// What whoever applies it must know.
    pub(crate) warnings: Vec<String>,
}

/// `dir` is in the repository that the patch is for. `id` names the workflow and its script.
pub(crate) fn flow_patch(journal: &Journal, dir: &Path, id: Option<&str>) -> Result<FlowPatch> {
    let root = map_root(dir).unwrap_or(dir);
    let id = slug(id.unwrap_or(&journal.name));
    let path = format!("flows/{id}.js");
    let old = fs_err::read(root.join(MAP_FILE)).ok();
    let map = Map::parse(&text::decode(old.as_deref().unwrap_or_default()))?;
    if map.workflow(&id).is_some() || root.join(&path).exists() {
        return Err(Error::usage(format!("there is a workflow `{id}` already"))
            .hint("choose another name with `--id`"));
    }
    let (script, secrets) = Writer::new(journal).script(&journal.script);
    let (entry, script) =
        if journal.entry_moves { (None, script.trim_start().to_owned()) } else { take_entry(&script) };
    if script.trim().is_empty() {
        return Err(Error::usage("the session did nothing that a flow could repeat"));
    }

    let yaml = |text: &str| serde_json::Value::from(text).to_string();
    let mut fields =
        vec![format!("id: {id}"), format!("title: {}", yaml(&journal.name)), format!("script: {path}")];
    fields.splice(2..2, entry.map(|entry| format!("entry: {}", yaml(&entry))));
    // The bytes stay as they are, a byte-order mark included, or git would not find the lines.
    let old = old.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let mut new = add_item(old.as_deref().unwrap_or_default(), "workflows", &fields);
    let mut warnings = journal.gaps();
    for secret in secrets.into_iter().filter(|secret| !map.secrets.contains(secret)) {
        warnings.push(format!(
            "the flow reads the secret {secret}: set it in the environment of `diffproof verify`"
        ));
        new = add_item(&new, "secrets", &[secret]);
    }
    Map::parse(new.trim_start_matches('\u{feff}'))
        .map_err(|error| error.note("the patch would leave the map like that"))?;
    let patch = file_patch(&path, None, &script) + &file_patch(MAP_FILE, old.as_deref(), &new);
    Ok(FlowPatch { patch, warnings })
}

/// A workflow's entry is loaded before its script, so a `goto` that comes first moves there.
fn take_entry(script: &str) -> (Option<String>, String) {
    let mut lines: Vec<&str> = script.trim_start().lines().collect();
    let first = lines.iter().position(|line| line.starts_with("await step(")).map_or(0, |step| step + 1);
    // In a step that is copied as it was written, the line may hold more.
    let goto =
        Regex::new(r"^  await page\.goto\('(/[^'\\]*)'(, \{[^{}();]*\})?\);?$").expect("a valid pattern");
    let entry = lines.get(first).and_then(|line| Some(goto.captures(line)?[1].to_owned()));
    if entry.is_some() {
        let leaves_step_empty = lines.get(first + 1) == Some(&"});");
        lines.drain(if leaves_step_empty { first - 1..first + 2 } else { first..first + 1 });
    }
    (entry, format!("{}\n", lines.join("\n").trim()))
}

/// Adds an item to a top-level list, in the style that the list has, leaving comments and all else as they are.
fn add_item(map: &str, key: &str, fields: &[String]) -> String {
    let newline = if map.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = map.lines().map(str::to_owned).collect();
    let head = format!("{key}:");
    let at = lines
        .iter()
        .position(|line| line.trim_start_matches('\u{feff}').starts_with(&head))
        .unwrap_or_else(|| {
            lines.push(head);
            lines.len() - 1
        });
    let (before, rest) = lines[at].split_once(':').unwrap_or_default();
    let (value, comment) = rest.split_at(rest.find(" #").unwrap_or(rest.len()));
    if value.trim().is_empty() {
        let is_inside = |line: &&String| line.is_empty() || line.starts_with([' ', '-', '#']);
        let block: Vec<&String> = lines[at + 1..].iter().take_while(is_inside).collect();
        let margin = block
            .iter()
            .find_map(|line| line.split_once('-').map(|it| it.0).filter(|it| it.trim().is_empty()))
            .unwrap_or("  ");
        let end = at
            + 1
            + block
                .iter()
                .rposition(|line| !line.trim().is_empty() && !line.starts_with('#'))
                .map_or(0, |last| last + 1);
        let item = format!("{margin}- {}", fields.join(&format!("{newline}{margin}  ")));
        lines.insert(end, item);
    } else {
        let item = if let [only] = fields { only.clone() } else { format!("{{ {} }}", fields.join(", ")) };
        let items =
            value.trim().strip_prefix('[').map_or_else(|| format!("{}]", value.trim()), str::to_owned);
        let comma = if items.trim_start().starts_with(']') { "" } else { ", " };
        lines[at] = format!("{before}: [{item}{comma}{items}{comment}");
    }
    lines.join(newline) + newline
}

fn file_patch(path: &str, old: Option<&str>, new: &str) -> String {
    let (mode, from) = match old {
        Some(_) => ("", format!("a/{path}")),
        None => ("new file mode 100644\n", "/dev/null".to_owned()),
    };
    let diff = TextDiff::from_lines(old.unwrap_or_default(), new);
    format!("diff --git a/{path} b/{path}\n{mode}{}", diff.unified_diff().header(&from, &format!("b/{path}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(map: &str, key: &str, fields: &[&str], wanted: &str) {
        assert_eq!(add_item(map, key, &fields.iter().map(ToString::to_string).collect::<Vec<_>>()), wanted);
    }

    #[test]
    fn an_item_joins_a_list_in_its_own_style() {
        check("", "workflows", &["id: a", "entry: /"], "workflows:\n  - id: a\n    entry: /\n");
        check(
            "workflows:\r\n- id: a\r\n\r\n# End\r\nallow: []",
            "workflows",
            &["id: b"],
            "workflows:\r\n- id: a\r\n- id: b\r\n\r\n# End\r\nallow: []\r\n",
        );
        check("workflows: []\n", "workflows", &["id: a", "entry: /"], "workflows: [{ id: a, entry: / }]\n");
        check("secrets: [A] # kept\n", "secrets", &["B"], "secrets: [B, A] # kept\n");
        check("secrets: A\n", "secrets", &["B"], "secrets: [B, A]\n");
    }

    #[test]
    fn the_first_goto_becomes_the_entry() {
        let (entry, script) = take_entry(
            "\nawait step('a', async () => {\n  await page.goto('/cart');\n});\n\nawait step('b');\n",
        );
        assert_eq!((entry.as_deref(), script.as_str()), (Some("/cart"), "await step('b');\n"));
    }
}
