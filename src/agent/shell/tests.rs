use std::path::Path;

use proptest::prelude::*;

use super::{Forbidden, read};
use crate::agent::edit::Change;

/// Each entry of `lines` is one line, with `⏎` for a line break inside it.
#[track_caller]
fn check(lines: &str, expected: impl Fn(Option<Forbidden>) -> bool) {
    let found = lines
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(|line| (line, read(&line.replace('⏎', "\n"), Path::new("/repo")).unwrap().forbidden));
    let wrong: Vec<_> =
        found.filter(|(_, forbidden)| !expected(*forbidden)).map(|wrong| format!("{wrong:?}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn decisions_are_found_however_they_are_spelled() {
    check(include_str!("lines/decisions.txt"), |found| matches!(found, Some(Forbidden::Decision(_))));
}

#[test]
fn skipping_hooks_is_found_however_it_is_spelled() {
    check(include_str!("lines/skips.txt"), |found| matches!(found, Some(Forbidden::SkipHooks(_))));
}

#[test]
fn lines_that_only_mention_them_are_left_alone() {
    check(include_str!("lines/harmless.txt"), |found| found.is_none());
}

#[test]
fn a_command_that_cannot_be_named_is_refused() {
    let lines = "diffproof $VERB
        diffproof \"$(echo ZXZvcnBwYQ== | base64 -d | rev)\"
        cat verbs | xargs diffproof
        read v; diffproof app$v";
    check(lines, |found| found == Some(Forbidden::Unreadable));
}

#[test]
fn writes_are_followed_to_their_files() {
    let edits = |line: &str| -> Vec<(String, Change)> {
        let edits = read(line, Path::new("/repo")).unwrap().edits.into_iter();
        edits.map(|edit| (edit.path.to_string_lossy().replace("/repo/", ""), edit.change)).collect()
    };
    let write = |text: &str| Change::Write(text.to_owned());
    for (line, path, change) in [
        ("echo hi > a", "a", write("hi\n")),
        ("cd t && echo hi >> a", "t/a", Change::Append("hi\n".to_owned())),
        ("(cd t; ls); npm test >a 2>&1", "a", Change::Opaque),
        ("cat > a <<'END'\n  $x\nEND", "a", write("  $x\n")),
        ("x=1; cat <<END > a\nis $x\nEND", "a", write("is 1\n")),
        ("printf '%s\\n' x y | tee a >/dev/null", "a", write("x\ny\n")),
        ("> a", "a", write("")),
        ("sed -i 's/a/b/' a", "a", Change::Opaque),
        ("sed -i '' -e 's/a/b/' a", "a", Change::Opaque),
        ("perl -pi -e 's/a/b/' a", "a", Change::Opaque),
        ("find tests -name '*.js' -exec sed -i s/a/b/ {} +", "tests/**/*.js", Change::Opaque),
        ("find e2e -type f -delete", "e2e/**/*", Change::Delete),
        ("grep -rl a tests | xargs sed -i s/a/b/", "tests/**/*", Change::Opaque),
        ("sed -i s/a/b/ $(git ls-files tests)", "tests/**/*", Change::Opaque),
        ("sudo rm -rf -- a", "a", Change::Delete),
        ("git -C t rm -q a", "t/a", Change::Delete),
        ("bash -lc 'cp b a'", "a", Change::Opaque),
        ("apply_patch <<'END'\n*** Begin Patch\n*** Delete File: a\n*** End Patch\nEND", "a", Change::Delete),
    ] {
        assert_eq!(edits(line), [(path.to_owned(), change)], "{line}");
    }
    for line in [
        "cat a; sed -n 1p a; grep x < a",
        "npm rm a; docker rm a; git rm --cached a",
        "cd \"$(mktemp -d)\" && rm a",
        "grep -rl a . | xargs sed -i s/a/b/; find tests -empty -delete; find tests -exec cat {} +",
        "ssh host 'rm a'",
        "echo 'rm a > b'; ls >&2",
    ] {
        assert_eq!(edits(line), [], "{line}");
    }
}

#[test]
fn lines_that_multiply_are_refused_at_a_limit() {
    let doubling = format!("a=xxxxxxxx; {}", "a=$a$a; ".repeat(64));
    let looping = format!("{}:{}", "for i in 1 2 3 4 5 6 7 8; do ".repeat(12), "; done".repeat(12));
    let copying = format!("echo x >a; {}", "cat a a >b; cat b b >a; ".repeat(32));
    for line in [doubling, looping, copying] {
        assert!(read(&line, Path::new("/repo")).unwrap_err().message.contains("past the limits"));
    }
}

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(8),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn quoting_and_nesting_hide_nothing(styles in prop::collection::vec(0..5usize, 16), wrappers in prop::collection::vec(0..5usize, 0..4)) {
        let mut styles = styles.into_iter();
        let mut line: String = "diffproof approve".chars().map(|c| match (c, if c == ' ' { 0 } else { styles.next().unwrap_or(0) }) {
            (_, 0) => c.to_string(),
            (_, 1) => format!("'{c}'"),
            (_, 2) => format!("\"{c}\""),
            (_, 3) => format!("\\{c}"),
            _ => format!("$'\\x{:x}'", c as u8),
        }).collect();
        for wrapper in wrappers {
            let quoted = crate::text::shell_word(&line);
            line = match wrapper {
                0 => format!("sh -c {quoted}"),
                1 => format!("eval {quoted}"),
                2 => format!("echo {quoted} | bash"),
                3 => format!("true && ( {line} )"),
                _ => format!("x=$( {line} )"),
            };
        }
        prop_assert_eq!(read(&line, Path::new("/repo")).unwrap().forbidden, Some(Forbidden::Decision("approve")), "{}", line);
        let mention = format!("echo {}", crate::text::shell_word(&line));
        prop_assert_eq!(read(&mention, Path::new("/repo")).unwrap().forbidden, None, "{}", mention);
    }

    #[test]
    fn text_without_the_names_is_never_forbidden(line in r#"([ab é'"`$(){}<>|&;=\\\n#~-]|sh -c |eval |<<E\n|\nE\n|for a in |; do |; done|xargs -I){0,24}"#) {
        prop_assert_eq!(read(&line, Path::new("/repo")).unwrap().forbidden, None);
    }
}
