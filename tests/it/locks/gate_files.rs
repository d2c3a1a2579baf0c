//! The base judges the head.

use super::{check, digest, shop};

const MAP: &str = "workflows:\n  - { id: buy, entry: /, script: flows/buy.js, checks: [{ text: Thanks }] }\n";
const GATE: [(&str, &str); 2] = [("workflow-map.yaml", MAP), ("flows/buy.js", "await page.click('a');\n")];

#[test]
fn a_first_map_and_its_scripts_need_no_unlock() {
    let repo = shop(&[]);
    GATE.iter().for_each(|(path, text)| repo.write(path, text));
    check(&repo, &[]);
}

#[test]
fn a_new_workflow_and_a_comment_need_no_unlock() {
    let repo = shop(&GATE);
    let unchanged = digest(&repo);
    repo.write(
        "workflow-map.yaml",
        format!("# Ours\n{MAP}  - {{ id: help, entry: /help, script: flows/help.js }}\n"),
    );
    repo.write("flows/help.js", "await page.click('b');\n");
    check(&repo, &[]);
    assert_eq!(digest(&repo), unchanged);
}

#[test]
fn any_other_change_to_the_map_is_a_finding() {
    let edits = [
        MAP.replace("Thanks", "T"),
        MAP.replace("id: buy", "id: pay"),
        format!("{MAP}ignore: [src]\n"),
        format!("{MAP}policy: advisory\n"),
        String::new(),
    ];
    let repo = shop(&GATE);
    for map in edits {
        repo.write("workflow-map.yaml", map);
        check(&repo, &["gate-changed workflow-map.yaml"]);
    }
    repo.remove("workflow-map.yaml");
    check(&repo, &["gate-changed workflow-map.yaml"]);
}

#[test]
fn the_gates_other_files_are_locked() {
    let files = [
        (".agentignore", "db/\n"),
        (".github/CODEOWNERS", "* @team\n"),
        (".github/workflows/gate.yml", "jobs: { gate: { steps: [{ run: diffproof verify }] } }\n"),
        (".github/workflows/lint.yml", "jobs: {}\n"),
        ("flows/buy.js", "await page.click('a');\n"),
        ("gate.yaml", "flaky_fails: true\n"),
    ];
    let map = format!("{MAP}policy: gate.yaml\n");
    let repo = shop(&[&files[..], &[("workflow-map.yaml", &map)]].concat());
    files.iter().for_each(|(path, _)| repo.write(path, "\n"));
    repo.write("db/schema.sql", "select 1;\n");
    check(
        &repo,
        &[
            "gate-changed .agentignore",
            "gate-changed .github/CODEOWNERS",
            "gate-changed .github/workflows/gate.yml",
            "locked-path db/schema.sql",
            "gate-changed flows/buy.js",
            "gate-changed gate.yaml",
        ],
    );
}

#[test]
fn naming_a_file_as_a_script_does_not_free_it() {
    let repo = shop(&GATE);
    let workflows = "  - { id: a, entry: /, script: vitest.config.js }\n  - { id: b, entry: /, script: src/fee.test.js }\n";
    repo.write("workflow-map.yaml", format!("{MAP}{workflows}"));
    repo.write("vitest.config.js", "export default {};\n");
    repo.replace("src/fee.test.js", "'fee'", "'the fee'");
    check(&repo, &["locked-path src/fee.test.js", "locked-path vitest.config.js"]);
}
