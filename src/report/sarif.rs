//! Lock findings as SARIF 2.1.0, for code scanning and editors.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::locks::{self, Finding, Locks};

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn render(locks: &Locks) -> Value {
    let rule = |rule: &locks::Rule| {
        json!({
            "id": rule.id,
            "shortDescription": { "text": rule.why },
            "fullDescription": { "text": rule.why },
            "help": { "text": rule.remedy },
            "defaultConfiguration": { "level": "error" },
        })
    };
    let unchecked = |file: &locks::Unchecked| {
        json!({
            "level": "warning",
            "message": { "text": plain(&format!("Unchecked: {}", file.reason)) },
            "locations": [location(&file.path, 1)],
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "diffproof",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(locks::all_rules().map(rule)),
            } },
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": Vec::from_iter(locks.unchecked.iter().map(unchecked)),
            }],
            "results": Vec::from_iter(locks.findings.iter().map(result)),
            "properties": { "digest": locks.digest },
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let unlock = json!({ "kind": "external", "status": "accepted", "justification": "Unlocked by a person" });
    json!({
        "ruleId": finding.rule,
        "level": if finding.unlocked { "note" } else { "error" },
        "message": { "text": plain(&finding.message) },
        "locations": [location(&finding.path, finding.line)],
        "partialFingerprints": { "diffproof/v1": finding.fingerprint() },
        "suppressions": Vec::from_iter(finding.unlocked.then_some(unlock)),
        "properties": { "before": finding.before, "after": finding.after },
    })
}

/// In a SARIF message, `[text](target)` is a link.
fn plain(text: &str) -> String {
    text.replace("](", "\\](")
}

fn location(path: &str, line: usize) -> Value {
    let uri = utf8_percent_encode(path, ESCAPED_IN_PATH).to_string();
    json!({ "physicalLocation": {
        "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": line },
    } })
}
