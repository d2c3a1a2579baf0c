//! `init`, `doctor` and `demo`.

use super::*;
use crate::support::BINARY;

#[test]
fn init_writes_a_map_that_plans_and_keeps_one_that_exists() {
    let repo = TestRepo::with(&[
        ("pnpm-lock.yaml", ""),
        (
            "apps/web/package.json",
            r#"{ "scripts": { "dev": "next dev" }, "dependencies": { "next": "16" } }"#,
        ),
        ("apps/web/app/page.tsx", "export default () => <p>Home</p>;"),
        ("apps/web/app/p/[id]/page.tsx", "export default () => <p>Item</p>;"),
    ]);
    repo.diffproof(["init"]).exits(0).says("apps/web: Next.js, 2 pages");
    let map = repo.read(MAP);
    assert!(
        map.contains("start: pnpm run dev --port $PORT") && map.contains("install: cd ../.. && pnpm install"),
        "{map}"
    );
    let plan = repo.plan_json();
    assert_eq!(
        (each(&plan["workflows"], "entry"), &plan["locks"]["findings"]),
        (vec!["/"], &serde_json::json!([]))
    );

    repo.write(MAP, "version: 1\n");
    repo.diffproof(["init"]).exits(0).says("--force");
    assert_eq!(repo.read(MAP), "version: 1\n");
}

#[test]
fn init_finds_the_server_behind_other_scripts() {
    for (scripts, config, expected) in [
        (
            r#""dev": "pnpm \"/dev:/\"", "dev:a": "velite dev", "dev:b": "vite dev""#,
            "",
            "dev\n    port: 5173 ",
        ),
        (r#""dev": "concurrently npm:dev:*", "dev:b": "vite --port=4000""#, "", "dev\n    port: 4000 "),
        (r#""dev": "run-p css web", "web": "vite""#, "{ server: { port: 3100 } }", "dev\n    port: 3100 "),
        (
            r#""dev": "npm run w", "w": "svelte-package -w", "dev:site": "vite""#,
            "",
            "dev:site -- --port $PORT\n",
        ),
        (r#""dev": "vite build && node server.js", "dev:ui": "vite""#, "", "dev\n    #"),
        (r#""dev": "npm run dev""#, "", "dev\n    #"),
    ] {
        let repo = TestRepo::with(&[
            (
                "package.json",
                &format!(r#"{{ "scripts": {{ {scripts} }}, "dependencies": {{ "vite": "6" }} }}"#),
            ),
            ("vite.config.js", &format!("export default defineConfig({config})")),
            ("index.html", "<h1>Tea</h1>"),
        ]);
        repo.diffproof(["init"]).exits(0);
        let map = repo.read(MAP);
        assert!(map.contains(&format!("start: npm run {expected}")), "{map}");
    }
}

#[test]
fn init_builds_what_an_app_imports_and_starts_the_server_behind_its_proxy() {
    let web =
        r#"{ "scripts": { "dev": "vite" }, "dependencies": { "vite": "6", "client": "*", "ui": "*" } }"#;
    let client = r#"{ "name": "client", "main": "dist/index.js", "scripts": { "build": "tsc" }, "dependencies": { "core": "*" } }"#;
    let repo = TestRepo::with(&[
        ("pnpm-lock.yaml", ""),
        ("apps/web/package.json", web),
        ("apps/web/index.html", &page("Home")),
        ("apps/web/.env", "COMMITTED=1"),
        (
            "apps/web/vite.config.ts",
            "export default { server: { proxy: { '/api': 'http://localhost:8787' } } };",
        ),
        ("apps/api/package.json", r#"{ "scripts": { "dev": "node .", "db:migrate": "node migrate" } }"#),
        ("libs/client/package.json", client),
        (
            "libs/core/package.json",
            r#"{ "name": "core", "exports": { ".": "./out/a.mjs" }, "scripts": { "build": "tsc" } }"#,
        ),
        (
            "libs/ui/package.json",
            r#"{ "name": "ui", "main": "src/index.js", "scripts": { "build": "tsc" } }"#,
        ),
        ("libs/ui/src/index.js", ""),
    ]);
    repo.diffproof(["init"]).exits(0);
    let map = repo.read(MAP);
    for line in [
        "setup: (cd ../../libs/core && pnpm run build) && (cd ../../libs/client && pnpm run build) #",
        "start: (cd ../api && PORT=8787 pnpm run dev) & pnpm run dev --port $PORT\n",
        "ready: http://localhost:8787 ",
        "(cd ../api && pnpm run db:migrate)",
    ] {
        assert!(map.contains(line), "{line}\n{map}");
    }
    assert!(!map.contains("env_files"), "the base would run with the head's variables:\n{map}");
    assert_eq!(each(&repo.plan_json()["workflows"], "entry"), ["/"]);
}

#[test]
fn among_several_apps_a_first_run_needs_only_the_edited_one_and_doctor_says_what_it_may_lack() {
    let next = r#"{ "scripts": { "dev": "next dev" }, "dependencies": { "next": "16" } }"#;
    let home = "export default () => <p>Home</p>;";
    let repo = TestRepo::with(&[
        ("one/package.json", next),
        ("one/.env.example", "API="),
        ("one/app/page.tsx", home),
        ("one/app/login/page.tsx", home),
        ("one/node_modules/.keep", ""),
        ("two/package.json", next),
        ("two/app/page.tsx", home),
    ]);
    repo.diffproof(["init"]).exits(0);
    let map = repo.read(MAP);
    assert!(map.contains("env_files: [.env]") && map.contains("/login: { needs: none }"), "{map}");
    repo.replace("one/app/page.tsx", "Home", "Start");
    assert_eq!(each(&repo.plan_json()["workflows"], "id"), ["one:/"]);
    let doctor = Ran::of(repo.program(BINARY).arg("doctor").env("DIFFPROOF_BROWSER", "/no/browser"));
    doctor.exits(2).says("copy .env.example to .env in one").says("if pages are behind /login");
}

#[test]
fn every_example_in_the_first_map_is_valid() {
    let repo = TestRepo::with(&[
        ("index.html", &page("Home")),
        ("login.html", &page("Sign in")),
        ("flows/sign-in.js", ""),
    ]);
    repo.diffproof(["init"]).exits(0);
    let example = regex::Regex::new(r"(?m)^( *)# ( *(- )?[a-z_/*-]+:( |$))").unwrap();
    repo.write(MAP, example.replace_all(&repo.read(MAP), "$1$2").as_bytes());
    assert_eq!(each(&repo.plan_json()["workflows"], "id"), ["sign-in"]);
}

#[test]
fn doctor_names_what_is_missing_and_its_cure() {
    let repo = TestRepo::from_example("shop");
    repo.diffproof(["doctor"]).exits(0).says("5 pages");
    repo.write(MAP, "apps: [{ start: no-such-server }]\nsecrets: [TOKEN]");
    let mut doctor = repo.program(BINARY);
    let found =
        Ran::of(doctor.args(["doctor", "--json"]).env("DIFFPROOF_BROWSER", "/no/browser")).exits(2).json();
    let missing: Vec<_> =
        found["checks"].as_array().unwrap().iter().filter(|check| check["ok"] == false).cloned().collect();
    assert_eq!(each(&missing.clone().into(), "name"), ["browser", "app .", "secrets"]);
    assert!(missing.iter().all(|check| check["cure"].is_string()));
}

#[test]
fn the_demo_tells_the_whole_story_without_a_terminal() {
    let repo = TestRepo::empty();
    let ran = Ran::of(repo.program(BINARY).args(["demo", "--json"]).env("TMPDIR", repo.outside("")));
    let told = ran
        .exits(0)
        .says("passes on main and fails here")
        .says("test-skipped")
        .says("the approval is stale")
        .json();
    assert!(std::path::Path::new(told["report"].as_str().unwrap()).is_file());
    assert!(!repo.home.exists(), "the demo wrote to the user's own state");
}

#[test]
fn init_sets_up_github_and_an_agent() {
    let repo = TestRepo::with(&[(".claude/settings.json", r#"{ "model": "mine" }"#)]);
    repo.diffproof(["init", "--github", "--print"]).exits(0).says("workflow_run");
    assert!(!repo.root.join(".github").exists());
    repo.diffproof(["init", "--github", "--action", "team/diffproof@abc", "--agent", "claude"]).exits(0);
    assert!(repo.read(".github/workflows/diffproof.yml").contains("uses: team/diffproof@abc"));
    let settings = repo.read(".claude/settings.json");
    assert!(settings.contains("mine") && settings.contains("hook agent"), "{settings}");
}

#[test]
fn bash_completes_a_command() {
    let complete = r#"source <(diffproof completions bash); COMP_WORDS=(diffproof ver); COMP_CWORD=1; _diffproof diffproof ver diffproof; echo "${COMPREPLY[@]}""#;
    assert_eq!(Ran::of(TestRepo::empty().program("bash").args(["-c", complete])).stdout, "verify\n");
}
