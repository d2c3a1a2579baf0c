//! What the map and the priorities make of an impact.

use super::*;

const NEXT: (&str, &str) =
    ("package.json", r#"{ "scripts": { "dev": "next dev" }, "dependencies": { "next": "16" } }"#);

fn component(text: &str) -> String {
    format!("export default function Page() {{ return <h1>{text}</h1>; }}\n")
}

/// A Next.js app in which the branch has changed each of these pages.
fn changed_pages(folders: &[&str], map: &str) -> TestRepo {
    let repo = TestRepo::with(&[NEXT, (MAP, map), ("sign-in.js", "provide('order', 1);")]);
    let write_all = |text| {
        folders.iter().for_each(|folder| repo.write(&format!("app/{folder}/page.tsx"), component(text)))
    };
    write_all("Before");
    repo.commit_to_main();
    write_all("After");
    repo
}

#[test]
fn the_plan_reads_well() {
    let repo = TestRepo::from_example("shop");
    repo.replace(PRICES, "toFixed(2)", "toFixed(1)");
    repo.write("README.md", "Hello\n");
    repo.write("cron/backup.rb", "puts 1\n");
    let shown = repo.diffproof(["plan"]).exits(0).stdout;
    insta::assert_snapshot!(shown.replace(repo.plan_json()["digest"].as_str().unwrap(), "DIGEST"));
    assert!(!repo.home.join("ledger.sqlite").exists());
}

#[test]
fn a_readme_edit_needs_no_qa() {
    let repo = TestRepo::from_example("shop");
    repo.write("README.md", "Hello\n");
    repo.diffproof(["plan"]).exits(0).says("no browser QA needed").says("README.md");
    assert_eq!(repo.verify().exits(0).json()["verdict"], "pass");
}

#[test]
fn a_parameter_without_a_value_is_a_question_that_its_hint_answers() {
    let repo = changed_pages(&["product/[handle]"], "");
    let plan = repo.plan_json();
    assert_eq!(each(&plan["left_out"], "pattern"), ["/product/:handle"]);
    repo.write(MAP, plan["questions"][0]["hint"].as_str().unwrap().replace("VALUE", "green tea"));
    let plan = repo.plan_json();
    assert_eq!(each(&plan["workflows"], "entry"), ["/product/green%20tea"]);
    assert_eq!(plan["questions"], serde_json::json!([]));
}

#[test]
fn an_unexplained_file_is_a_question_that_its_hint_answers() {
    let repo = TestRepo::with(&[("index.html", &page("Home")), ("api/[id] a, b.rb", "one")]);
    repo.write("api/[id] a, b.rb", "two");
    let plan = repo.plan_json();
    assert_eq!(each(&plan["files"], "effect"), ["unknown"]);
    repo.write(MAP, plan["questions"][0]["hint"].as_str().unwrap());
    let plan = repo.plan_json();
    assert_eq!(plan["questions"], serde_json::json!([]));
    assert_eq!(plan["workflows"][0]["files"][0], "api/[id] a, b.rb");
}

#[test]
fn pages_gives_defaults_and_later_matches_override() {
    let map = "
params: { '*': { id: 7 } }
apps:
  - root: ./
    pages:
      /app/**: { needs: sign-in, checks: [no-text: Oops] }
      /app/help: { needs: none, priority: p2 }
      /old: { skip: Redirects to the docs }
workflows: [{ id: sign-in, entry: /login, script: sign-in.js }]";
    let plan = changed_pages(&["app/help", "app/orders/[order]", "app/users/[id]", "old"], map).plan_json();
    let summary = |workflow: &Value| {
        format!("{} {} {}", workflow["priority"], workflow["entry"], workflow["needs"]).replace('"', "")
    };
    let workflows: Vec<String> = plan["workflows"].as_array().unwrap().iter().map(summary).collect();
    assert_eq!(
        workflows,
        ["P0 /app/orders/:order sign-in", "P0 /app/users/7 sign-in", "P0 /login null", "P2 /app/help null"]
    );
    assert_eq!(plan["workflows"][3]["checks"][1], "does not show \"Oops\"");
    assert_eq!(each(&plan["left_out"], "reason"), ["Redirects to the docs"]);
}

#[test]
fn a_declared_workflow_stands_for_the_page_that_it_enters_and_no_other() {
    let plan = changed_pages(
        &["posts/new", "posts/[id]"],
        "workflows: [{ id: write, entry: /posts/new, priority: P1 }]",
    )
    .plan_json();
    assert_eq!(each(&plan["workflows"], "id"), ["write"]);
    assert_eq!(each(&plan["workflows"], "priority"), ["P1"]);
    assert_eq!(each(&plan["left_out"], "pattern"), ["/posts/:id"]);
}

#[test]
fn a_shared_change_is_sampled_and_keeps_every_p0() {
    let repo = TestRepo::with(&[NEXT, ("app/layout.tsx", &component("Before"))]);
    for folder in (0..200)
        .map(|number| format!("s{}/p{number}", number % 10))
        .chain(["checkout".into(), "u/[id]".into()])
    {
        repo.write(&format!("app/{folder}/page.tsx"), component(&folder));
    }
    repo.commit_to_main();
    repo.write("app/layout.tsx", component("After"));
    let plan = repo.plan_json();
    assert_eq!(plan["routes"].as_array().unwrap().len(), 202);
    assert_eq!(each(&plan["workflows"], "priority"), ["P0", "P2", "P2", "P2", "P2", "P2", "P2"]);
    assert_eq!(plan["unsampled"], 195);
    assert_eq!(plan["questions"], serde_json::json!([]));
}

#[test]
fn a_removed_page_is_listed_and_not_entered() {
    let repo = TestRepo::with(&[("index.html", &page("Home")), ("about.html", &page("About"))]);
    repo.remove("about.html");
    let plan = repo.plan_json();
    assert_eq!(
        (each(&plan["routes"], "pattern"), each(&plan["workflows"], "id")),
        (vec!["/about.html"], vec![])
    );
    repo.diffproof(["verify"]).exits(3).says("Removed pages");
}

#[test]
fn what_the_base_ignores_is_not_verified_here() {
    let repo = TestRepo::with(&[(MAP, "ignore: cron"), ("cron/job.rb", "one")]);
    repo.write("cron/job.rb", "two");
    repo.diffproof(["verify"]).exits(0).says("Not verified here").says("cron/job.rb");
    repo.git(["mv", "cron/job.rb", "job.rb"]);
    repo.diffproof(["verify"]).exits(3);
}

#[test]
fn a_new_workflow_needs_only_approval() {
    let repo = TestRepo::from_example("shop");
    repo.write(MAP, repo.read(MAP) + "  - { id: browse, entry: /, script: flows/browse.js }\n");
    repo.write("flows/browse.js", "await expect(page).toHaveTitle(/Catalogue/);");
    let plan = repo.plan_json();
    assert_eq!(each(&plan["workflows"], "id"), ["browse"]);
    assert_eq!(
        (&plan["questions"], &plan["locks"]["findings"]),
        (&serde_json::json!([]), &serde_json::json!([]))
    );
}

#[test]
fn a_branchs_text_cannot_drive_the_terminal() {
    let repo = TestRepo::with(&[("index.html", &page("Home"))]);
    repo.write("a\u{1b}[2J.rb", "puts 1");
    let mut plan = repo.program(crate::support::BINARY);
    Ran::of(plan.arg("plan").env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"))
        .exits(0)
        .says("\u{1b}[1m")
        .never_says("\u{1b}[2J");
}

#[test]
fn an_error_page_is_expected_to_answer_with_its_status() {
    let repo = TestRepo::with(&[NEXT, ("pages/404.tsx", &component("Before"))]);
    repo.write("pages/404.tsx", component("After"));
    assert_eq!(repo.plan_json()["workflows"][0]["status"], 404);
}
