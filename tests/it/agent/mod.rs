//! What coding agents meet: the hook, the MCP server and the plugin.

mod edits;
mod mcp;
mod payloads;
mod plugin;
mod stop;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{BINARY, Ran, TestRepo};

const TEST: &str = "tests/sum.test.js";
const TEST_TEXT: &str = "test('adds', () => {\n  expect(sum(1, 2)).toBe(3);\n});\n";

fn small_repo(more: &[(&str, &str)]) -> TestRepo {
    TestRepo::with(
        &[&[("src/sum.js", "export const sum = (a, b) => a + b;\n"), (TEST, TEST_TEXT)], more].concat(),
    )
}

fn piped(command: &mut Command, input: &[u8]) -> Ran {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap().into()
}

fn hook(repo: &TestRepo, payload: &Value) -> Ran {
    piped(repo.program(BINARY).args(["hook", "agent"]), payload.to_string().as_bytes())
}

/// The fields that an agent sends with every event, and `own` on top.
fn payload(repo: &TestRepo, agent: &str, own: Value) -> Value {
    let cwd = &repo.root;
    let mut common = match agent {
        "claude" => {
            json!({ "session_id": "a", "transcript_path": "/tmp/a.jsonl", "cwd": cwd, "permission_mode": "default" })
        }
        "codex" => {
            json!({ "session_id": "b", "turn_id": "1", "transcript_path": null, "cwd": cwd, "model": "m", "permission_mode": "default" })
        }
        "cursor" => {
            json!({ "conversation_id": "c", "session_id": "c", "generation_id": "1", "cursor_version": "3.7.21", "cwd": "", "workspace_roots": [cwd] })
        }
        _ => {
            json!({ "session_id": "d", "transcript_path": "/tmp/d.json", "cwd": cwd, "timestamp": "2026-01-01T00:00:00Z" })
        }
    };
    common.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
    common
}

fn tool_call(repo: &TestRepo, agent: &str, tool: &str, input: Value) -> Value {
    let event = match agent {
        "cursor" => "preToolUse",
        "gemini" => "BeforeTool",
        _ => "PreToolUse",
    };
    payload(repo, agent, json!({ "hook_event_name": event, "tool_name": tool, "tool_input": input }))
}
