//! Each agent's payloads, in the shapes that it documents.

use serde_json::{Value, json};

use super::{TEST, hook, payload, piped, small_repo, tool_call};
use crate::support::BINARY;

fn edits_of(path: &str) -> Vec<(&'static str, &'static str, Value)> {
    let patch = |body: &str| json!({ "command": format!("*** Begin Patch\n{body}\n*** End Patch\n") });
    vec![
        ("claude", "Write", json!({ "file_path": path, "content": "" })),
        (
            "claude",
            "Edit",
            json!({ "file_path": path, "old_string": "sum", "new_string": "x", "replace_all": false }),
        ),
        (
            "claude",
            "MultiEdit",
            json!({ "file_path": path, "edits": [{ "old_string": "sum", "new_string": "x" }] }),
        ),
        ("claude", "NotebookEdit", json!({ "notebook_path": path, "new_source": "x" })),
        ("claude", "mcp__files__write_file", json!({ "path": path, "content": "" })),
        ("claude", "Bash", json!({ "command": format!("sed -i s/sum/x/ {path}") })),
        (
            "codex",
            "apply_patch",
            patch(&format!("*** Add File: a.txt\n+a\n*** Update File: {path}\n@@\n-}});\n+}}")),
        ),
        ("codex", "apply_patch", patch(&format!("*** Delete File: {path}"))),
        ("codex", "apply_patch", patch(&format!("*** Update File: {path}\n*** Move to: old.txt"))),
        ("cursor", "Write", json!({ "file_path": path, "content": "" })),
        ("cursor", "StrReplace", json!({ "path": path, "old_string": "sum", "new_string": "x" })),
        ("cursor", "Delete", json!({ "file_path": path })),
        ("gemini", "write_file", json!({ "file_path": path, "content": "" })),
        (
            "gemini",
            "replace",
            json!({ "file_path": path, "instruction": "Rename", "old_string": "sum", "new_string": "x" }),
        ),
    ]
}

#[test]
fn every_agent_is_refused_a_locked_file_and_allowed_the_code() {
    let repo = small_repo(&[]);
    for path in [TEST.to_owned(), repo.root.join(TEST).display().to_string()] {
        for (agent, tool, input) in edits_of(&path) {
            let ran = hook(&repo, &tool_call(&repo, agent, tool, input)).exits(2);
            assert!(ran.stderr.contains("tests/sum.test.js is locked"), "{agent} {tool}: {ran:?}");
            if agent == "cursor" {
                assert_eq!(ran.json()["permission"], "deny");
                assert_eq!(ran.json()["agent_message"], ran.stderr.trim_end());
            }
        }
    }
    for (agent, tool, input) in edits_of("src/sum.js") {
        let ran = hook(&repo, &tool_call(&repo, agent, tool, input)).exits(0);
        // For the other three, saying "allow" would skip the person's own permission prompt.
        assert_eq!(ran.stdout, if agent == "cursor" { "{\"permission\":\"allow\"}\n" } else { "" });
    }
    assert_eq!(repo.git(["status", "--porcelain"]), "");
    assert!(!repo.home.exists());
}

#[test]
fn every_agent_is_refused_a_persons_commands() {
    let repo = small_repo(&[]);
    let calls = |line: &str| {
        let tools =
            [("claude", "Bash"), ("codex", "Bash"), ("cursor", "Shell"), ("gemini", "run_shell_command")];
        let mut calls =
            tools.map(|(agent, tool)| tool_call(&repo, agent, tool, json!({ "command": line }))).to_vec();
        calls.push(tool_call(&repo, "codex", "shell", json!({ "command": ["bash", "-lc", line] })));
        calls.push(payload(
            &repo,
            "cursor",
            json!({ "hook_event_name": "beforeShellExecution", "command": line }),
        ));
        calls
    };
    for (line, code, says) in [
        ("yes | diffproof approve", 2, "`diffproof approve` is a person's decision"),
        ("git push --no-verify", 2, "gets around git's hooks"),
        ("git commit -m 'Explain diffproof approve and --no-verify'", 0, ""),
    ] {
        for call in calls(line) {
            hook(&repo, &call).exits(code).says(says);
        }
    }
}

#[test]
fn a_comment_through_another_server_cannot_approve() {
    let repo = small_repo(&[]);
    let comment =
        |body| tool_call(&repo, "claude", "mcp__github__add_issue_comment", json!({ "body": body }));
    hook(&repo, &comment("Done.\n/diffproof approve 0123456789abcdef")).exits(2).says("a person's decision");
    hook(&repo, &comment("> /diffproof approve 0123456789abcdef")).exits(0);
}

#[test]
fn reading_and_other_events_are_left_alone() {
    let repo = small_repo(&[]);
    hook(&repo, &tool_call(&repo, "claude", "Read", json!({ "file_path": TEST }))).exits(0);
    hook(&repo, &tool_call(&repo, "claude", "mcp__notes__delete", json!({ "id": 7 }))).exits(0);
    hook(&repo, &payload(&repo, "claude", json!({ "hook_event_name": "SessionStart" }))).exits(0);
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    let repo = small_repo(&[]);
    let call = tool_call(&repo, "cursor", "Shell", json!({ "command": "ls" }));
    piped(repo.program(BINARY).args(["hook", "agent"]), format!("\u{feff}{call}\r\n").as_bytes()).exits(0);
}

#[test]
fn an_input_that_cannot_be_read_blocks() {
    let repo = small_repo(&[]);
    let call = |tool, input| tool_call(&repo, "claude", tool, input).to_string();
    for input in [
        String::new(),
        "not JSON".to_owned(),
        "{}".to_owned(),
        "[]".to_owned(),
        "[".repeat(50_000),
        r#"{"hook_event_name": "PreToolUse"}"#.to_owned(),
        r#"{"hook_event_name": "PreEdit", "tool_name": "Write"}"#.to_owned(),
        call("Write", json!({ "content": "" })),
        call("Edit", json!({ "file_path": 7 })),
        call("Bash", json!({})),
        call("apply_patch", json!({ "command": "--- a/x\n+++ b/x" })),
        call("Bash", json!({ "command": format!("{}ls{}", "$(".repeat(5000), ")".repeat(5000)) })),
    ] {
        let ran = piped(repo.program(BINARY).args(["hook", "agent"]), input.as_bytes());
        ran.exits(2).says("diffproof could not check this");
    }
}

#[test]
fn a_ledger_that_cannot_be_read_blocks() {
    let repo = small_repo(&[]);
    std::fs::create_dir(&repo.home).unwrap();
    std::fs::write(repo.home.join("ledger.sqlite"), "damaged ".repeat(200)).unwrap();
    let call =
        tool_call(&repo, "claude", "Write", json!({ "file_path": "tests/new.test.js", "content": "" }));
    hook(&repo, &call).exits(2).says("ledger");
}

#[test]
fn the_hook_that_init_installs_runs_and_guards_its_own_settings() {
    let repo = small_repo(&[(".claude/settings.json", r#"{ "model": "mine" }"#)]);
    for (agent, file, command) in [
        ("claude", ".claude/settings.json", "/hooks/PreToolUse/0/hooks/0/command"),
        ("codex", ".codex/hooks.json", "/hooks/PreToolUse/0/hooks/0/command"),
        ("cursor", ".cursor/hooks.json", "/hooks/preToolUse/0/command"),
        ("gemini", ".gemini/settings.json", "/hooks/BeforeTool/0/hooks/0/command"),
    ] {
        repo.diffproof(["init", "--agent", agent]).exits(0);
        repo.commit_to_main();
        let settings: Value = serde_json::from_str(&repo.read(file)).unwrap();
        let command = settings.pointer(command).and_then(Value::as_str).unwrap();
        let call = tool_call(&repo, agent, "Write", json!({ "file_path": file, "content": "{}" }));
        piped(repo.program("sh").args(["-c", command]), call.to_string().as_bytes())
            .exits(2)
            .says("gate-changed");
    }
    assert!(repo.read(".claude/settings.json").contains("\"mine\""));
}
