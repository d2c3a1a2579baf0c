//! What the branch's own text can do to the comment.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Pull, pull, workflow};

/// The comment's prose, and the HTML tags in it that are not diffproof's own.
fn read(pull: &Pull) -> (String, Vec<String>) {
    let own = regex::Regex::new(
        r"^(</?(details|summary|code|sub|br)>|<!-- (diffproof|plan|base|shows)\b[^<>]*-->)$",
    )
    .unwrap();
    let (tag, comment) = (regex::Regex::new("<[^>]*>").unwrap(), pull.comment());
    let (mut prose, mut tags, mut is_fenced) = (String::new(), Vec::new(), false);
    for event in Parser::new_ext(&comment, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_fenced = true,
            Event::End(TagEnd::CodeBlock) => is_fenced = false,
            Event::Start(Tag::Image { dest_url, .. }) => tags.push(dest_url.to_string()),
            Event::Text(text) if !is_fenced => prose += &text,
            Event::Html(html) | Event::InlineHtml(html) => tags.extend(
                tag.find_iter(&html).map(|tag| tag.as_str().to_owned()).filter(|tag| !own.is_match(tag)),
            ),
            _ => {}
        }
    }
    (prose, tags)
}

#[test]
fn text_from_the_branch_mentions_nobody_and_stays_in_its_place() {
    let pull = pull();
    let hostile = "@acme/all </details> | <img src=x> ![](x) ``` <!--";
    let check = "echo '<testsuite><testcase name=\"@acme/all\"><failure>```\n::stop-commands::x\n@acme/all</failure></testcase></testsuite>' >x.xml".to_owned();
    let added = format!(
        "  - {{ id: x, title: {hostile:?}, paths: [server/**], command: {check:?}, junit: x.xml }}\n"
    );
    pull.repo.write("server/@acme <b>|`.txt", "1\n");
    pull.repo.write("odd/@acme\n::stop-commands::x.bin", "1\n");
    pull.push_file("workflow-map.yaml", &(pull.repo.read("workflow-map.yaml") + &added));
    pull.approve();
    let planned = read(&pull);
    pull.run(["record"]).exits(1).never_says("\n::stop-commands");
    pull.run(["publish"]).exits(1).never_says("\n::stop-commands");
    for (prose, tags) in [planned, read(&pull)] {
        assert!(prose.contains("acme/all </details> | <img src=x>") && !prose.contains("@acme"), "{prose}");
        assert_eq!(tags, Vec::<String>::new());
    }
}

#[test]
fn a_huge_plan_fits_and_keeps_the_lines_to_paste() {
    let pull = pull();
    let workflows = String::from_iter((0..500).map(|number| workflow(&format!("workflow-{number}"))));
    for number in 0..200 {
        pull.repo.write(&format!("odd-{number}/{}.bin", "é".repeat(100)), "1\n");
    }
    pull.repo.write("tests/total.test.js", "// ``` a long line\n".repeat(5000));
    pull.push_file("workflow-map.yaml", &(pull.repo.read("workflow-map.yaml") + &workflows));
    pull.plan();
    assert!(pull.comment().len() <= 65_536);
    assert!(read(&pull).0.contains("more, for which there is no room here"));
    assert_ne!(pull.line("approve"), pull.line("unlock"));
    assert!(pull.summary().contains("workflow-499"));
}
