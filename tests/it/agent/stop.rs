//! The agent's stop: sent back when the next step is its own, and let go when it is a person's.

use serde_json::{Value, json};

use super::{hook, payload};
use crate::support::{Ran, TestRepo};

/// A workflow that is a command, and passes while the page says "Hello".
const MAP: &str = r#"
apps:
  - { root: ., static: site }
workflows:
  - id: greeting
    paths: [site/**]
    command: sh check.sh
    junit: out/junit.xml
"#;
const CHECK: &str = r#"mkdir -p out
grep -q Hello site/index.html || failure='<failure message="no greeting"/>'
echo "<testsuite><testcase name=\"greets\">$failure</testcase></testsuite>" > out/junit.xml
"#;

fn changed_site(policy: &str, text: &str) -> TestRepo {
    let map = format!("policy: {policy}{MAP}");
    let files = [
        ("workflow-map.yaml", map.as_str()),
        ("check.sh", CHECK),
        (".gitignore", "out\n"),
        ("site/index.html", "<p>Hello"),
    ];
    let repo = TestRepo::with(&files);
    repo.write("site/index.html", text);
    repo
}

fn stop_of(repo: &TestRepo, agent: &str, again: bool) -> Value {
    let own = match agent {
        "cursor" => {
            json!({ "hook_event_name": "stop", "status": "completed", "loop_count": u8::from(again) })
        }
        "gemini" => {
            json!({ "hook_event_name": "AfterAgent", "prompt": "", "prompt_response": "", "stop_hook_active": again })
        }
        _ => json!({ "hook_event_name": "Stop", "stop_hook_active": again }),
    };
    payload(repo, agent, own)
}

fn stop(repo: &TestRepo, agent: &str, again: bool) -> Ran {
    hook(repo, &stop_of(repo, agent, again))
}

#[test]
fn the_agent_stops_for_a_person_and_is_sent_back_to_record() {
    let repo = changed_site("default", "<p>Hello there");
    let told = stop(&repo, "claude", false).exits(0).json();
    assert!(told["systemMessage"].as_str().unwrap().contains("a person runs `diffproof approve "), "{told}");

    repo.approve();
    for agent in ["claude", "codex", "gemini"] {
        stop(&repo, agent, false).exits(2).says("no passing evidence").says("run `diffproof verify`");
    }
    let followup = stop(&repo, "cursor", false).exits(0).json();
    assert!(followup["followup_message"].as_str().unwrap().contains("diffproof verify"), "{followup}");

    repo.diffproof(["verify"]).exits(0);
    assert_eq!(stop(&repo, "claude", false).exits(0).stdout, "");
}

#[test]
fn it_is_sent_back_once_for_each_state() {
    let repo = changed_site("agents", "<p>Goodbye");
    for agent in ["claude", "codex", "gemini"] {
        stop(&repo, agent, true).exits(0).says("no passing evidence");
    }
    assert_eq!(stop(&repo, "cursor", true).exits(0).json(), json!({}));

    repo.write("site/index.html", "<p>Farewell");
    stop(&repo, "claude", false).exits(2).says("before the approval");
    stop(&repo, "claude", false).exits(0).says("no passing evidence");
    repo.diffproof(["verify"]).exits(1);
    stop(&repo, "claude", false).exits(2).says("`greeting` failed");
}

#[test]
fn an_error_sends_it_back_but_never_in_a_loop() {
    let repo = changed_site("default", "<p>Hello");
    repo.write("workflow-map.yaml", "workflows: [");
    stop(&repo, "claude", false).exits(2).says("workflow-map.yaml");
    stop(&repo, "claude", true).exits(0).says("workflow-map.yaml");
}

#[test]
fn nothing_holds_an_agent_that_has_nothing_to_prove() {
    assert_eq!(stop(&changed_site("default", "<p>Hello"), "claude", false).exits(0).stdout, "");
    assert_eq!(stop(&TestRepo::empty(), "claude", false).exits(0).stdout, "");
    stop(&changed_site("advisory", "<p>Goodbye"), "claude", false).exits(0).says("no passing evidence");

    let repo = changed_site("agents", "<p>Goodbye");
    let mut aborted = stop_of(&repo, "cursor", false);
    aborted["status"] = json!("aborted");
    assert_eq!(hook(&repo, &aborted).exits(0).json(), json!({}));
}
