//! Random apps, checked against a model of their graph and against themselves.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::Value;

use super::{App, column};

const FILES: usize = 4;
const FUNCTIONS: usize = 12;

/// A use of a function, and which of the ways of importing it is taken.
type Use = (usize, u8);

fn file_of(function: usize) -> usize {
    function % FILES
}

/// The import and the expression with which code outside the function's file reaches it.
fn import((function, way): Use, alias: &str) -> (String, String) {
    let file = file_of(function);
    match way {
        0 => (format!("import {{ f{function} as {alias} }} from '@/lib/m{file}';\n"), alias.to_owned()),
        1 => (format!("import {{ f{function} as {alias} }} from '../lib';\n"), alias.to_owned()),
        2 => (format!("import * as {alias} from '../lib/m{file}.js';\n"), format!("{alias}.f{function}")),
        3 => (format!("import {{ m{file} as {alias} }} from '@/lib';\n"), format!("{alias}.f{function}")),
        _ => (String::new(), format!("(await import('@/lib/m{file}')).f{function}")),
    }
}

fn declare(name: &str, uses: &[Use]) -> String {
    let (imports, calls): (String, Vec<String>) =
        uses.iter().enumerate().map(|(at, &used)| import(used, &format!("{name}_{at}"))).unzip();
    format!("{imports}export async function {name}() {{ return ['{name} before', {}]; }}\n", calls.join(", "))
}

fn fixture(functions: &[Vec<Use>], pages: &[Vec<Use>]) -> String {
    let mut fixture = String::from("\n--- lib/index.ts ");
    fixture.extend(
        (0..FILES).map(|file| format!("export * from './m{file}'; export * as m{file} from './m{file}';\n")),
    );
    for file in 0..FILES {
        fixture += &format!("\n--- lib/m{file}.ts ");
        fixture.extend(
            (0..FUNCTIONS)
                .filter(|&at| file_of(at) == file)
                .map(|at| declare(&format!("f{at}"), &functions[at])),
        );
    }
    fixture.extend(
        pages.iter().enumerate().map(|(at, uses)| format!("\n--- pages/p{at}.tsx {}", declare("Page", uses))),
    );
    fixture
}

fn reaches(functions: &[Vec<Use>], uses: &[Use], changed: &BTreeSet<usize>) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), uses.to_vec());
    while let Some((function, _)) = pending.pop() {
        if seen.insert(function) {
            pending.extend(&functions[function]);
        }
    }
    !seen.is_disjoint(changed)
}

fn plan(app: &App, head: &[&str]) -> Value {
    let plan =
        crate::support::Ran::of(app.0.program(crate::support::BINARY).args(["plan", "--json"]).args(head))
            .exits(0)
            .json();
    ["digest", "qa_needed", "files", "routes", "endpoints", "workflows", "questions", "notes"]
        .iter()
        .map(|&key| plan[key].clone())
        .collect()
}

fn cache_files(app: &App) -> Vec<std::path::PathBuf> {
    let found = ignore::Walk::new(&app.0.home).flatten().map(ignore::DirEntry::into_path);
    found.filter(|path| path.extension().is_some_and(|extension| extension == "summaries")).collect()
}

fn runner(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 50, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

#[test]
fn plans_are_exact_and_the_same_from_any_cache_and_from_the_working_tree() {
    let uses = || prop::collection::vec((0..FUNCTIONS, 0..5u8), 0..3);
    let apps = (
        prop::collection::vec(uses(), FUNCTIONS),
        prop::collection::vec(uses(), 5),
        prop::collection::btree_set(0..FUNCTIONS, 1..3),
        any::<usize>(),
    );
    let outcome = runner(24).run(&apps, |(functions, pages, changed, noise)| {
        let app = App::next(&fixture(&functions, &pages));
        for &function in &changed {
            app.0.replace(
                &format!("lib/m{}.ts", file_of(function)),
                &format!("'f{function} before'"),
                "'after'",
            );
        }
        let working_tree = plan(&app, &[]);
        let expected: Vec<String> = (0..pages.len())
            .filter(|&at| reaches(&functions, &pages[at], &changed))
            .map(|at| format!("/p{at}"))
            .collect();
        prop_assert_eq!(column(&working_tree[3], "pattern"), expected.join(" "));

        app.0.commit("Change");
        prop_assert_eq!(&plan(&app, &["--head", "HEAD"]), &working_tree, "warm");
        let [cache] = &cache_files(&app)[..] else { panic!("the run left no cache") };
        let mut bytes = std::fs::read(cache).unwrap();
        let at = noise % bytes.len();
        bytes[at] ^= 1;
        std::fs::write(cache, bytes).unwrap();
        prop_assert_eq!(&plan(&app, &["--head", "HEAD"]), &working_tree, "damaged");
        std::fs::remove_file(cache).unwrap();
        prop_assert_eq!(&plan(&app, &["--head", "HEAD"]), &working_tree, "cold");
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn nonsense_in_any_language_is_read_and_its_line_endings_have_no_effect() {
    const PIECES: &str = "import |export |default |from |const |a|é|😀|'|\"|`|${|{|}|(|)|[|]|<|>|</|/>|<script>|</script>|<style>|<!--|/*|*/|//|\n|\n---\n| |=|=>|&|,|;|:|\\|*|./|@use |url(|#{|![|](|path|require(|module.exports|<Route ";
    const EXTENSIONS: [&str; 11] =
        ["ts", "tsx", "js", "vue", "svelte", "astro", "html", "scss", "sass", "mdx", "json"];
    let piece = prop::sample::select(PIECES.split('|').collect::<Vec<_>>());
    let texts =
        prop::collection::vec(prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat()), 220);
    let outcome = runner(4).run(&texts, |texts| {
        let app = App::next("\n--- pages/index.ts export default import.meta.glob('../any/*');");
        let write = |ending| {
            for (at, (text, extension)) in texts.iter().zip(EXTENSIONS.iter().cycle()).enumerate() {
                app.0.write(&format!("any/{at}.{extension}"), text.replace('\n', ending));
            }
        };
        write("\n");
        prop_assert_eq!(column(&plan(&app, &[])[3], "pattern"), "/");
        app.0.commit_to_main();
        write("\r\n");
        prop_assert_eq!(&plan(&app, &[])[1], false);
        Ok(())
    });
    outcome.unwrap();
}
