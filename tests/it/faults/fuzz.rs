//! Each parser that is ours, on mutated input. CODEOWNERS and comments are in `github/fuzz.rs`.

use serde_json::{Value, json};

use super::mutation::Mutator;
use super::*;

/// Files of every kind that impact and locks read, each below a line `=== PATH`.
const SOURCES: &str = include_str!("sources.txt");
const ROUTINE: &str = "/* ---
description: Add a note
url: /notes
site: http://localhost
params:
  title: { type: string }
  price: { type: number, optional: true }
  colour: { enum: [red, green], default: red }
--- */
return title;
";

fn sources() -> impl Iterator<Item = (&'static str, &'static str)> {
    SOURCES.split("=== ").filter_map(|file| file.split_once('\n'))
}

impl TestRepo {
    fn fuzzed(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.capped(1024, args))
    }
}

#[test]
fn sources_templates_styles_lockfiles_and_tests() {
    for mut mutator in Mutator::rounds(3) {
        let repo = TestRepo::empty();
        for is_base in [true, false] {
            for (path, valid) in sources() {
                // Without its manifest an app is not found, and with no sound side there is little to compare.
                let is_kept =
                    mutator.pick(&[path.ends_with("package.json"), is_base, path.ends_with("package.json")]);
                repo.write(path, if is_kept { valid.into() } else { mutator.bytes(valid) });
            }
            if is_base {
                repo.commit("Start");
            }
        }
        let ran = repo.fuzzed(&["plan", "--json"]);
        // The files of a round that fails are kept for a look.
        let repo = std::mem::ManuallyDrop::new(repo);
        let plan = ran.survives(&[0], repo.root.to_str().unwrap()).json();
        assert_eq!(plan["qa_needed"], true);
        drop(std::mem::ManuallyDrop::into_inner(repo));
    }
}

#[test]
fn maps_policies_and_route_patterns() {
    let valid = json!({
        "policy": "policy.yaml",
        "params": { "/p/:id/:tab?": { "id": "a b" }, "*": { "*": "a/b" } },
        "ignore": ["cron/**"],
        "workflows": [{
            "id": "buy", "entry": "/p/7?from=a#/b", "routes": ["/@:user/*", "/:lang?/caf%C3%A9/**"],
            "paths": ["app/[id]/*.tsx"], "checks": [{ "url": "/orders/:id/*" }], "timeout": "3m",
        }],
    });
    let repo = TestRepo::with(&[("package.json", r#"{ "dependencies": { "next": "15" } }"#)]);
    for page in ["p/[id]/[[...tab]]", "[lang]/café", "[...rest]"] {
        repo.write(&format!("app/{page}/page.tsx"), "export default () => <p />;");
    }
    let policy = include_str!("formats/policy.yaml");
    let plan = |map: &[u8], policy: &[u8], codes: &[i32]| {
        repo.write(MAP, map);
        repo.write("policy.yaml", policy);
        repo.fuzzed(&["plan"]).survives(codes, [map, policy].concat());
    };
    let yaml = serde_yaml::to_string(&valid).unwrap();
    plan(yaml.as_bytes(), policy.as_bytes(), &[0]);
    for mut mutator in Mutator::rounds(4) {
        let mut map = mutator.json(&valid);
        let pattern = format!("/{}", mutator.text("p/:id/:tab?/*"));
        map["apps"] = json!([{ "root": ".", "pages": { pattern.clone(): { "priority": "P0" } } }]);
        map["workflows"][0]["routes"][0] = pattern.into();
        plan(map.to_string().as_bytes(), policy.as_bytes(), &[0, 2]);
        plan(&mutator.bytes(&yaml), b"", &[0, 2]);
        plan(yaml.as_bytes(), &mutator.bytes(policy), &[0, 2]);
    }
}

#[test]
fn hook_payloads_shell_lines_and_patches() {
    let lines = [
        r#"f() { for x in a{1,2} "$@"; do sed -i "s/é/${x:-b}/" $(echo 'src/'*.js) 2>&1 >>log; done; }; f $'\x61\u00e9' ~/a"#,
        "cat <<EOF | env -i A=1 xargs -n1 bash -c 'git -C . commit -m \"$0\"'\n`printf '%s\\n' ${A[0]%%b}`\nEOF",
        "cd src && npx --yes node -e 'console.log(1)' || (find . -name '*.js' -exec cp {} b \\; ; tee -a c <<< $((1 + 2)))",
    ];
    let patch = "*** Begin Patch\n*** Update File: a.test.js\n@@ é\n-one\n+two\n three\n*** Move to: b.js\n\
                 *** Add File: c.js\n+é\n*** Update File: package.json\n@@\n-{}\n+{ }\n*** Delete File: d.js\n*** End Patch";
    let repo = TestRepo::with(&[("a.test.js", "one\nthree\n"), ("package.json", "{}\n")]);
    let call = |tool: &str, input: Value| json!({ "hook_event_name": "PreToolUse", "cwd": repo.root, "tool_name": tool, "tool_input": input });
    let edit = call("Edit", json!({ "file_path": "package.json", "old_string": "{}", "new_string": "{ }" }));
    for mut mutator in Mutator::rounds(6) {
        let line = mutator.pick(&lines);
        for payload in [
            call("Bash", json!({ "command": mutator.text(line) })).to_string().into_bytes(),
            call("apply_patch", json!({ "command": mutator.text(patch) })).to_string().into_bytes(),
            mutator.json(&edit).to_string().into_bytes(),
            mutator.bytes(&edit.to_string()),
        ] {
            repo.feed(&mut repo.capped(1024, &["hook", "agent"]), &payload).survives(&[0, 2], payload);
        }
    }
}

#[test]
fn sheets_routines_and_recordings() {
    let sheet = "Notes for May\n\nTitle;Price;Colour\n\"Té; \"\"green\"\"\";1.234,5;Green\r\nMilk;-2e3;\n";
    let har: Value = serde_json::from_str(include_str!("formats/add-note.har")).unwrap();
    let repo = TestRepo::empty();
    let rehearse = |routine: &[u8], sheet: &[u8], codes: &[i32]| {
        repo.write("note.js", routine);
        repo.write("rows.csv", sheet);
        let ran = repo.fuzzed(&["routine", "batch", "note.js", "rows.csv", "--dry-run"]);
        ran.survives(codes, [routine, sheet].concat());
    };
    rehearse(ROUTINE.as_bytes(), sheet.as_bytes(), &[0]);
    for mut mutator in Mutator::rounds(6) {
        rehearse(ROUTINE.as_bytes(), &mutator.bytes(sheet), &[0, 2]);
        rehearse(&mutator.bytes(ROUTINE), sheet.as_bytes(), &[0, 2]);
        let recording = mutator.json(&har).to_string();
        repo.write("task.har", &recording);
        let _ = std::fs::remove_dir_all(repo.root.join("routines"));
        repo.fuzzed(&["routine", "new", "task.har"]).survives(&[0, 2], recording);
    }
}

#[test]
fn junit_files_and_source_maps() {
    const EACH_ROUND: usize = 8;
    let junit = r#"<?xml version="1.0"?><testsuites><testsuite name="é"><testcase classname="a" name="b &amp; c"/>
<testcase name="d"><skipped/></testcase><system-out><![CDATA[<a>]]></system-out></testsuite></testsuites>"#;
    let source = "function total(price) {\n  return price + 2;\n}\ntotal(1);\n";
    let map = json!({
        "version": 3, "sources": ["../total.js"], "sourcesContent": [source], "names": ["total"],
        "mappings": "AAAA,SAASA,MAAM;EACb,OAAO,QAAQ;AACjB;AACAA,MAAM",
    });
    let server = format!(
        "for (let n = 0; n < {EACH_ROUND}; n++) require(`./built/${{n}}.js`);
         require('http').createServer((_, response) => response.end()).listen(process.env.PORT);"
    );
    let workflow =
        |n| format!("{{ id: w{n}, paths: [total.js], command: cp built/{n}.xml ., junit: {n}.xml }}");
    let workflows = Vec::from_iter((0..EACH_ROUND).map(workflow)).join(", ");
    let rules =
        format!("policy: advisory\napps: [{{ root: ., start: node server.js }}]\nworkflows: [{workflows}]");
    let repo =
        TestRepo::with(&[(MAP, &rules), ("server.js", &server), ("total.js", ""), (".gitignore", "built")]);
    repo.write("total.js", source);
    for mut mutator in Mutator::rounds(1) {
        // The first of each is sound, which shows that they are read.
        for n in 0..EACH_ROUND {
            let mut mutated = mutator.json(&map);
            mutated["mappings"] = mutator.text(map["mappings"].as_str().unwrap()).into();
            repo.write(&format!("built/{n}.js"), format!("{source}//# sourceMappingURL={n}.map\n"));
            repo.write(&format!("built/{n}.map"), if n == 0 { &map } else { &mutated }.to_string());
            repo.write(&format!("built/{n}.xml"), if n == 0 { junit.into() } else { mutator.bytes(junit) });
        }
        let ran = Ran::of(&mut repo.capped(4096, &["verify", "--json", "--out", "../out"]));
        let results = ran.survives(&[0], "the round's files").json();
        assert_eq!(results["workflows"][0]["status"], "passed");
        assert_ne!(results["coverage"][0]["ran"], json!([]), "{}", results["coverage"]);
    }
}

#[test]
fn signed_statements() {
    let (repo, digest) = super::formats::with_an_edited_test();
    let valid = include_str!("formats/note.txt");
    let (statement, signature) = valid.split_once('\n').unwrap();
    for mut mutator in Mutator::rounds(1) {
        let mut notes = Vec::from_iter((0..4).map(|_| format!("{}\n{signature}", mutator.text(statement))));
        notes.retain(|note| {
            !note.starts_with(&format!("{statement}\n")) && !note.starts_with(&format!("{statement}\r\n"))
        });
        notes.push(format!("{statement} \n{}", mutator.text(signature)));
        for (name, note) in notes.iter().enumerate() {
            repo.note(&digest, &name.to_string(), note.as_bytes());
        }
        repo.pre_push().survives(&[3], notes.concat());
    }
}
