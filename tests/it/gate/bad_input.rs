//! Each bad input gets exit 2, its cause, and the next thing to type.

use super::*;
use crate::support::BINARY;

#[test]
fn no_repository() {
    let repo = TestRepo::empty();
    std::fs::remove_dir_all(repo.root.join(".git")).unwrap();
    let error =
        repo.diffproof(["plan", "--json"]).exits(2).says("not in a git repository").says("git init").json();
    assert_eq!(error["error"]["kind"], "git");
}

#[test]
fn no_commits() {
    TestRepo::empty().diffproof(["verify"]).exits(2).says("no commits").says("git commit");
}

#[test]
fn an_unknown_or_unrelated_base() {
    let repo = changed_shop();
    repo.diffproof(["plan", "--base", "mian"]).exits(2).says("did you mean `main`?");
    repo.diffproof(["plan", "--head", "HEAD:site"]).exits(2).says("not a commit");
    repo.git(["checkout", "-q", "--orphan", "alone"]);
    repo.commit("Alone");
    repo.diffproof(["plan"]).exits(2).says("no common ancestor");
    repo.git(["branch", "-m", "main", "trunk"]);
    repo.diffproof(["plan"]).exits(2).says("--base");
}

#[test]
fn no_browser() {
    let repo = changed_shop();
    repo.approve();
    for browser in ["/no/such/browser", "false"] {
        Ran::of(repo.program(BINARY).arg("verify").env("DIFFPROOF_BROWSER", browser))
            .exits(2)
            .says("DIFFPROOF_BROWSER");
    }
    repo.diffproof(["status"]).exits(3);
}

#[test]
fn a_broken_map() {
    let bomb = (1..12).fold("a0: &a0 [x, x, x, x, x, x, x, x]\n".to_owned(), |yaml, level| {
        format!("{yaml}a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 8].join(", "))
    });
    let cases: [(&str, &[&str]); 15] = [
        ("version: 1\nworkflow: []", &["line 2", "`workflow`", "did you mean `workflows`?"]),
        ("workflows:\n  - id: a\n    entyr: /", &["line 3", "`entyr`"]),
        ("params:\n  /a: { id: 1 }\n  /a: { id: 2 }", &["line 3", "repeated key `/a`"]),
        ("workflows:\n  - id: a\n  - id: a", &["line 3", "two workflows"]),
        ("workflows:\n  - id: a\n    priority: high", &["line 3", "P0"]),
        ("workflows:\n  - id: a\n    needs: b\n  - id: b\n    needs: a", &["circle"]),
        ("workflows:\n  - id: a\n    needs: nobody", &["line 3", "names no workflow"]),
        ("workflows: [{ id: a, checks: [text: ''] }]", &["cannot fail"]),
        ("workflows: [{ id: a, script: missing.js }]", &["missing.js"]),
        ("workflows: [{ id: a, script: ../../etc/passwd }]", &["outside the repository"]),
        ("workflows: [{ id: a, command: 'true' }]", &["junit"]),
        ("policy: lenient", &["strict, agents"]),
        ("version: 2\nnovelty: 1", &["format version 2"]),
        (&bomb, &["limit"]),
        (&"[".repeat(100_000), &["limit"]),
    ];
    let repo = site("After", &[]);
    for (map, messages) in cases {
        repo.write(MAP, map);
        messages.iter().fold(repo.diffproof(["plan"]).exits(2), |ran, message| ran.says(message));
    }
}

#[test]
fn a_broken_map_on_the_base_can_be_mended() {
    let repo = site("After", &[(MAP, "policy: advisory\nnonsense: 1")]);
    repo.write(MAP, "policy: advisory");
    repo.diffproof(["verify"]).exits(3).says("The default policy holds");
}

#[test]
fn a_map_reads_the_same_however_it_was_saved() {
    let repo = changed_shop();
    let clean = repo.read(MAP);
    let digest = repo.plan_json()["digest"].clone();
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let retyped = clean
        .replace("P0", "p0")
        .replace("script: flows/", "script: .\\flows\\")
        .replace("[SHOP_PASSWORD]", "SHOP_PASSWORD");
    for saved in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        utf16,
        format!("---\n\n{retyped}\n\n").into_bytes(),
    ] {
        repo.write(MAP, saved);
        assert_eq!(repo.plan_json()["digest"], digest);
    }
}

#[test]
fn a_policy_and_an_agentignore_read_the_same_however_they_were_saved() {
    let savings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('\n', "  \n\n").trim_end().into(),
    ];
    let repo = site("After", &[(MAP, "policy: policy.yaml")]);
    let digests = savings.map(|save| {
        repo.write("policy.yaml", save("extends: strict\nenforce: false\n"));
        repo.write(".agentignore", save("café/\n*.sql\n!free.sql\n"));
        repo.git(["add", "policy.yaml", ".agentignore"]);
        repo.git(["commit", "-qm", "Save the rules"]);
        repo.git(["branch", "-f", "main"]);
        for path in ["café/menu.txt", "locked.sql", "free.sql"] {
            repo.write(path, "new");
        }
        let plan = repo.plan_json();
        assert_eq!(each(&plan["locks"]["findings"], "path"), ["café/menu.txt", "locked.sql"]);
        repo.diffproof(["status"]).exits(0).says("advisory");
        plan["digest"].clone()
    });
    assert!(digests.iter().all(|digest| *digest == digests[0]), "{digests:?}");
}
