//! Adding the hook to each agent's settings, beside whatever they already hold.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::Agent;
use crate::error::{Error, Result};
use crate::text;

const COMMAND: &str = "diffproof hook agent";

/// The settings files that change, each with its path from the root and its whole new content.
pub(crate) fn install(root: &Path, which: &[Agent]) -> Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for agent in which {
        let path = agent.settings_file();
        let written = match fs_err::read(root.join(path)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        let file = agent.merge_into(&text::decode(&written))?.map(|content| (path.to_owned(), content));
        files.extend(file.filter(|file| !files.contains(file)));
    }
    Ok(files)
}

impl Agent {
    fn settings_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Cursor => ".cursor/hooks.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }

    /// Each event with its entry. No entry has a matcher, so a tool that an agent gains later is seen too.
    fn hooks(self) -> [(&'static str, Value); 2] {
        let group = json!({ "hooks": [{ "type": "command", "command": COMMAND }] });
        match self {
            Self::Claude | Self::Codex => [("PreToolUse", group.clone()), ("Stop", group)],
            Self::Gemini => [("BeforeTool", group.clone()), ("AfterAgent", group)],
            Self::Cursor => [
                ("preToolUse", json!({ "command": COMMAND, "failClosed": true })),
                ("stop", json!({ "command": COMMAND })),
            ],
        }
    }

    /// None if the hook is there already.
    fn merge_into(self, written: &str) -> Result<Option<String>> {
        let refuse = |problem: String| {
            let by_hand = Value::from_iter(self.hooks().map(|(event, entry)| (event, json!([entry]))));
            Error::config(format!("{}: {problem}", self.settings_file()))
                .hint(format!("mend it, or add this under \"hooks\" by hand: {by_hand}"))
        };
        let source = if written.trim().is_empty() { "{}" } else { written };
        let mut without_comments = source.to_owned();
        json_strip_comments::strip(&mut without_comments)?;
        let mut settings: Map<String, Value> =
            serde_json::from_str(&without_comments).map_err(|error| refuse(error.to_string()))?;
        let before = settings.clone();
        if self == Self::Cursor {
            settings.entry("version").or_insert(json!(1));
        }
        let hooks = settings.entry("hooks").or_insert(json!({})).as_object_mut();
        let hooks = hooks.ok_or_else(|| refuse("`hooks` is not an object".to_owned()))?;
        for (event, entry) in self.hooks() {
            let entries = hooks.entry(event).or_insert(json!([])).as_array_mut();
            let entries = entries.ok_or_else(|| refuse(format!("`hooks.{event}` is not a list")))?;
            if !entries.iter().any(|entry| entry.to_string().contains(COMMAND)) {
                entries.push(entry);
            }
        }
        if settings == before {
            return Ok(None);
        }
        if without_comments.matches('/').count() != source.matches('/').count() {
            return Err(refuse("it has comments, which rewriting it would lose".to_owned()));
        }
        formatted_like(written, &settings).map(Some)
    }
}

/// With the indentation and line endings of the file as it was, so that its diff shows the hook alone.
fn formatted_like(written: &str, settings: &Map<String, Value>) -> Result<String> {
    let indents = written.lines().map(|line| &line[..line.len() - line.trim_start().len()]);
    let indent = { indents }.find(|indent| !indent.is_empty()).unwrap_or("  ");
    let mut bytes = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes());
    serde::Serialize::serialize(
        settings,
        &mut serde_json::Serializer::with_formatter(&mut bytes, formatter),
    )?;
    let content = format!("{}\n", text::decode(&bytes));
    Ok(if written.contains("\r\n") { content.replace('\n', "\r\n") } else { content })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: [Agent; 4] = [Agent::Claude, Agent::Codex, Agent::Cursor, Agent::Gemini];

    #[test]
    fn installing_twice_changes_nothing() {
        let root = tempfile::tempdir().unwrap();
        let files = install(root.path(), &[ALL, ALL].concat()).unwrap();
        assert_eq!(files.len(), 4);
        for (path, content) in files {
            let path = root.path().join(path);
            std::fs::create_dir(path.parent().unwrap()).unwrap();
            std::fs::write(path, format!("\u{feff}{content}")).unwrap();
        }
        assert_eq!(install(root.path(), &ALL).unwrap(), []);
    }

    #[test]
    fn what_the_file_held_stays_as_it_was() {
        let written = "{\r\n\t\"z\": \"http://a\",\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"lint\"}]}]}\r\n}";
        let merged = Agent::Claude.merge_into(written).unwrap().unwrap();
        assert!(merged.starts_with("{\r\n\t\"z\": \"http://a\",\r\n\t\"hooks\""), "{merged}");
        let hooks = &serde_json::from_str::<Value>(&merged).unwrap()["hooks"];
        assert_eq!(hooks["Stop"][0]["hooks"][0]["command"], "lint");
        assert_eq!(hooks["Stop"][1]["hooks"][0]["command"], COMMAND);
        assert_eq!(hooks["PreToolUse"][0]["hooks"][0]["command"], COMMAND);
    }

    #[test]
    fn a_file_that_would_lose_something_is_refused_with_the_lines_to_add() {
        for written in ["{ // mine\n}", "{", "[]", r#"{"hooks": []}"#, r#"{"hooks": {"BeforeTool": 1}}"#] {
            let error = Agent::Gemini.merge_into(written).unwrap_err();
            assert!(error.message.starts_with(".gemini/settings.json: "), "{error}");
            assert!(error.hints[0].contains(COMMAND));
        }
    }

    #[test]
    fn the_plugin_has_the_same_hooks() {
        let shared = include_str!("../../plugin/hooks/hooks.json");
        let cursor = include_str!("../../plugin/hooks/cursor.json");
        for (agent, plugin) in [(Agent::Claude, shared), (Agent::Codex, shared), (Agent::Cursor, cursor)] {
            assert_eq!(agent.merge_into("").unwrap().unwrap(), plugin);
        }
    }
}
