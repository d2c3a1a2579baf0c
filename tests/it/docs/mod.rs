//! Every fenced block of README.md and docs/ is run. docs/contributing.md says how a block is marked.

mod generated;
mod hooks;
mod locks;
mod plain;
mod schemas;

use std::collections::HashMap;
use std::path::PathBuf;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::Regex;

use crate::support::{BINARY, Ran, TestRepo, project};

struct Block {
    /// The page and the line.
    place: String,
    /// The text of the heading above.
    heading: String,
    language: String,
    /// The other words on the fence's line, such as `exit=1`.
    marks: HashMap<String, String>,
    text: String,
}

impl Block {
    fn is_covered_elsewhere(&self) -> bool {
        ["test", "script", "diagram"].iter().any(|mark| self.marks.contains_key(*mark))
    }
}

fn files_under(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = ignore::Walk::new(project(folder)).map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

/// Each page's name and text.
fn pages() -> Vec<(String, String)> {
    let paths = [project("README.md")].into_iter().chain(files_under("docs", "md"));
    let read = |path: PathBuf| {
        let name = path.strip_prefix(project("")).unwrap().display().to_string();
        (name, std::fs::read_to_string(path).unwrap())
    };
    paths.map(read).collect()
}

fn blocks_of(page: &str, markdown: &str) -> Vec<Block> {
    let (mut blocks, mut heading) = (Vec::new(), String::new());
    let mut events = Parser::new(markdown).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let mut inner_text = || -> String {
            let pieces = events.by_ref().map_while(|(event, _)| match event {
                Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                _ => None,
            });
            pieces.collect()
        };
        match event {
            Event::Start(Tag::Heading { .. }) => heading = inner_text(),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let mut words = info.split_whitespace();
                let language = words.next().unwrap_or_default().to_owned();
                let marks = words.map(|word| word.split_once('=').unwrap_or((word, "")));
                blocks.push(Block {
                    place: format!("{page}:{}", markdown[..range.start].matches('\n').count() + 1),
                    heading: heading.clone(),
                    language,
                    marks: marks.map(|(mark, value)| (mark.to_owned(), value.to_owned())).collect(),
                    text: inner_text(),
                });
            }
            _ => {}
        }
    }
    blocks
}

fn blocks() -> Vec<Block> {
    pages().iter().flat_map(|(page, markdown)| blocks_of(page, markdown)).collect()
}

/// The blocks that name the test which calls this, in their order.
fn own_blocks() -> Vec<Block> {
    let thread = std::thread::current();
    let test = thread.name().unwrap().rsplit("::").next().unwrap();
    let names_it =
        |block: &Block| block.marks.get("test").is_some_and(|it| it.split(',').any(|name| name == test));
    blocks().into_iter().filter(names_it).collect()
}

/// The texts of the `N` blocks that name the test which calls this.
#[track_caller]
pub(crate) fn examples<const N: usize>() -> [String; N] {
    let texts: Vec<String> = own_blocks().into_iter().map(|block| block.text).collect();
    texts.try_into().unwrap_or_else(|texts| panic!("expected {N} blocks that name this test: {texts:#?}"))
}

/// Types the lines on a terminal, where a person agrees to everything. The first that fails ends them.
fn type_in(repo: &TestRepo, lines: &str) -> Ran {
    repo.write("../example.sh", lines);
    repo.typing("bash -e -o pipefail ../example.sh", "y\ny\ny")
}

/// What is wrong with the way in which a block is said to be covered.
fn fault_of(block: &Block, tests: &str) -> Option<String> {
    let is_test = |name: &str| tests.contains(&format!("#[test]\nfn {name}("));
    let is_sound = |(mark, value): &(&String, &String)| match mark.as_str() {
        "test" => value.split(',').all(is_test),
        "script" => value.split(',').all(|name| project("scripts").join(name).is_file()),
        "diagram" => block.language == "text",
        "exit" => block.language == "sh",
        _ => false,
    };
    if let Some((mark, value)) = block.marks.iter().find(|mark| !is_sound(mark)) {
        return Some(format!("{}: `{mark}={value}` names nothing", block.place));
    }
    let is_run = block.is_covered_elsewhere() || plain::LANGUAGES.contains(&block.language.as_str());
    (!is_run).then(|| format!("{}: no test runs this `{}` block", block.place, block.language))
}

#[test]
fn every_block_is_covered() {
    let sources = files_under("tests/it", "rs").into_iter();
    let tests: String = sources.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let faults = |blocks: Vec<Block>| blocks.iter().filter_map(|it| fault_of(it, &tests)).collect::<Vec<_>>();
    assert_eq!(faults(blocks()), [""; 0], "see docs/contributing.md");
    assert_eq!(
        faults(blocks_of("a.md", "```toml\n```\n- item\n  ```sh test=gone\n  ```\n")),
        ["a.md:1: no test runs this `toml` block", "a.md:4: `test=gone` names nothing"]
    );
}

#[test]
fn every_command_and_flag_that_is_taught_exists() {
    let taught = Regex::new(r"(?m)(?:`|^    |\$\()diffproof ([^`#|;&\n]*)").unwrap();
    let plugin = files_under("plugin", "md").into_iter().map(|path| std::fs::read_to_string(path).unwrap());
    let texts: Vec<String> = pages().into_iter().map(|(_, text)| text).chain(plugin).collect();
    let (repo, mut helps) = (TestRepo::empty(), HashMap::new());
    let mut help_of = |command: &[&str]| -> String {
        let ask = || Ran::of(repo.program(BINARY).args(command).arg("-h")).exits(0).stdout;
        helps.entry(command.join(" ")).or_insert_with(ask).clone()
    };
    for found in texts.iter().flat_map(|text| taught.captures_iter(text)) {
        let words: Vec<&str> = found[1].split_whitespace().collect();
        let mut depth = 0;
        while words.get(depth).is_some_and(|word| word.starts_with(char::is_lowercase))
            && help_of(&words[..depth]).contains("\nCommands:")
        {
            depth += 1;
        }
        let help = help_of(&words[..depth]);
        for flag in words.iter().filter(|word| word.starts_with("--")) {
            let is_known = help.split_whitespace().any(|word| Some(word) == flag.split('=').next());
            assert!(is_known, "`diffproof {}` has no {flag}", words[..depth].join(" "));
        }
    }
    assert!(helps.len() > 25, "{:?}", helps.keys());
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let pages = pages();
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let mut broken = Vec::new();
    // The generated page links to its own headings, as its generator spells them.
    for (page, markdown) in pages.iter().filter(|(page, _)| page != "docs/cli.md") {
        for event in Parser::new(markdown) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else {
                continue;
            };
            let (path, wanted) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if path.is_empty() { project(page) } else { project(page).with_file_name(path) };
            let has_heading = || {
                let text = std::fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            if !(path.contains("://") || target.exists() && (wanted.is_empty() || has_heading())) {
                broken.push(format!("{page}: {dest_url}"));
            }
        }
    }
    let unlisted = pages[1..].iter().filter(|(page, _)| !pages[0].1.contains(&format!("({page})")));
    broken.extend(unlisted.map(|(page, _)| format!("README.md does not list {page}")));
    assert_eq!(broken, [""; 0]);
}
