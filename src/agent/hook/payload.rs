//! What the four agents send to a hook, read into one shape.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::agent::edit::{Change, Edit, Replacement};
use crate::agent::{Agent, patch};
use crate::error::{Error, Result};
use crate::text::{self, shell_word};

/// Tools' names are compared in lower case and without underscores.
const SHELL_TOOLS: [&str; 7] =
    ["bash", "shell", "powershell", "runshellcommand", "shellcommand", "execcommand", "localshell"];
const EDIT_TOOLS: [&str; 12] = [
    "write",
    "writefile",
    "createfile",
    "edit",
    "editfile",
    "multiedit",
    "replace",
    "strreplace",
    "searchreplace",
    "notebookedit",
    "editnotebook",
    "tabwrite",
];
const DELETE_TOOLS: [&str; 2] = ["delete", "deletefile"];
const PATH_KEYS: [&str; 6] =
    ["file_path", "path", "notebook_path", "target_file", "target_notebook", "filePath"];

pub(super) struct Payload {
    pub(super) agent: Agent,
    pub(super) session: String,
    pub(super) cwd: PathBuf,
    pub(super) event: Event,
}

pub(super) enum Event {
    Tool(Tool),
    Stop {
        /// The hook has already sent the agent back once, or the person stopped it.
        is_final: bool,
    },
    /// One that the hook has nothing to say about.
    Other,
}

pub(super) struct Tool {
    pub(super) name: String,
    pub(super) action: Action,
}

pub(super) enum Action {
    Shell {
        line: String,
        cwd: PathBuf,
    },
    Edits(Vec<Edit>),
    /// Another server's tool posts this text, perhaps on a pull request.
    Post(String),
    Other,
}

#[derive(Deserialize)]
struct Wire {
    hook_event_name: Option<String>,
    #[serde(alias = "conversation_id")]
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    turn_id: Option<Value>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    command: Option<String>,
    stop_hook_active: Option<bool>,
    loop_count: Option<u64>,
    status: Option<String>,
}

impl Payload {
    pub(super) fn parse(input: &[u8]) -> Result<Self> {
        let unreadable = |error| Error::usage(format!("the hook's input cannot be read: {error}"));
        let mut fields: serde_json::Map<String, Value> =
            serde_json::from_str(&text::decode(input)).map_err(unreadable)?;
        // Cursor sends both names.
        if fields.contains_key("conversation_id") {
            fields.remove("session_id");
        }
        let wire: Wire = serde_json::from_value(fields.into()).map_err(unreadable)?;
        let name = wire.hook_event_name.as_deref().or(wire.tool_name.as_ref().map(|_| "PreToolUse"));
        let name = name.ok_or_else(|| missing("hook_event_name"))?;
        let agent = match name {
            // Cursor also runs the hooks in Claude Code's settings, with its own payloads.
            _ if wire.workspace_roots.is_some() || name.starts_with(char::is_lowercase) => Agent::Cursor,
            "BeforeTool" | "AfterAgent" => Agent::Gemini,
            _ if wire.turn_id.is_some() => Agent::Codex,
            _ => Agent::Claude,
        };
        let mut folders = wire.cwd.iter().chain(wire.workspace_roots.iter().flatten());
        let cwd = folders.find(|folder| !folder.as_os_str().is_empty());
        let cwd = cwd.map_or_else(std::env::current_dir, std::path::absolute)?;
        let event = match name.to_lowercase().as_str() {
            "pretooluse" | "beforetool" | "beforemcpexecution" => {
                let name = wire.tool_name.ok_or_else(|| missing("tool_name"))?;
                Event::Tool(Tool { action: action(&name, &wire.tool_input, &cwd)?, name })
            }
            "beforeshellexecution" => {
                let line = wire.command.ok_or_else(|| missing("command"))?;
                Event::Tool(Tool {
                    name: "Shell".to_owned(),
                    action: Action::Shell { line, cwd: cwd.clone() },
                })
            }
            "stop" | "afteragent" => Event::Stop {
                is_final: wire.stop_hook_active == Some(true)
                    || wire.loop_count.is_some_and(|count| count > 0)
                    || wire.status.is_some_and(|status| status != "completed"),
            },
            _ if wire.tool_name.is_some() && !is_after_a_tool(name) => {
                return Err(Error::usage(format!("`{name}` is not an event that the hook knows")));
            }
            _ => Event::Other,
        };
        Ok(Self { agent, session: wire.session_id.unwrap_or_default(), cwd, event })
    }
}

fn is_after_a_tool(event: &str) -> bool {
    let event = event.to_lowercase();
    ["post", "after", "permission"].iter().any(|prefix| event.starts_with(prefix))
}

fn missing(field: &str) -> Error {
    Error::usage(format!("the hook's input has no `{field}`"))
}

fn first_text<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| input[key].as_str())
}

fn action(tool: &str, input: &Value, cwd: &Path) -> Result<Action> {
    // Cursor sends some inputs as JSON inside a string.
    let nested = input.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let input = nested.as_ref().unwrap_or(input);
    // Another server's tool is `mcp__server__tool` or `MCP:tool`.
    let own_name = tool.rsplit("__").next().and_then(|name| name.rsplit(':').next()).unwrap_or(tool);
    let name = own_name.to_lowercase().replace('_', "");
    let name = name.as_str();
    let text = input.as_str().or_else(|| first_text(input, &["command", "cmd", "patch", "input"]));
    let known = if name == "applypatch" || text.is_some_and(patch::is_patch) {
        let edits = patch::edits(text.unwrap_or_default(), cwd);
        if edits.is_empty() { file_edit(input, cwd, false) } else { Ok(Action::Edits(edits)) }
    } else if SHELL_TOOLS.contains(&name) {
        let folder = first_text(input, &["workdir", "dir_path", "working_directory", "cwd"]);
        let line = text.map(str::to_owned).or_else(|| joined(&input["command"]));
        let line = line.ok_or_else(|| missing("tool_input.command"));
        line.map(|line| Action::Shell { line, cwd: cwd.join(folder.unwrap_or_default()) })
    } else if EDIT_TOOLS.contains(&name) || DELETE_TOOLS.contains(&name) {
        file_edit(input, cwd, DELETE_TOOLS.contains(&name))
    } else {
        Ok(first_text(input, &["body"]).map_or(Action::Other, |body| Action::Post(body.to_owned())))
    };
    // A server may well have an `edit` or a `delete` that is not about files.
    known.or_else(|error| if own_name == tool { Err(error) } else { Ok(Action::Other) })
}

/// A command that is given as a list of words.
fn joined(words: &Value) -> Option<String> {
    let words: Option<Vec<_>> = words.as_array()?.iter().map(|word| word.as_str().map(shell_word)).collect();
    Some(words?.join(" "))
}

fn file_edit(input: &Value, cwd: &Path, deletes: bool) -> Result<Action> {
    let path = first_text(input, &PATH_KEYS).filter(|path| !path.is_empty());
    let path = path.ok_or_else(|| missing("tool_input.file_path"))?;
    let path = match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => cwd.join(path),
    };
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let change = match first_text(input, &["content", "contents"]) {
        _ if deletes => Change::Delete,
        Some(content) => Change::Write(content.to_owned()),
        None => edits.iter().map(replacement).collect::<Option<_>>().map_or(Change::Opaque, Change::Replace),
    };
    Ok(Action::Edits(vec![Edit { path, change }]))
}

fn replacement(edit: &Value) -> Option<Replacement> {
    Some(Replacement {
        old: first_text(edit, &["old_string", "oldText"])?.to_owned(),
        new: first_text(edit, &["new_string", "newText"])?.to_owned(),
        everywhere: edit["replace_all"] == true || edit["allow_multiple"] == true,
    })
}
