//! A module imports only from the rows above its own.

use std::sync::LazyLock;

use regex::Regex;

use crate::support::project;

const ROWS: [&[&str]; 10] = [
    &["digest", "error", "home", "text"],
    &["config", "evidence", "git", "ledger", "process"],
    &["browser", "impact", "locks"],
    &["routine"],
    &["plan", "sandbox"],
    &["gate", "record"],
    &["report"],
    &["daemon", "verify"],
    &["agent", "github", "hooks"],
    &["cli"],
];

fn row_of(module: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&module))
}

/// Each source file's path, module and text.
fn sources() -> Vec<(String, String, String)> {
    let root = project("src");
    let files = ignore::Walk::new(&root)
        .map(Result::unwrap)
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "rs"));
    let described = files.map(|entry| {
        let path = entry.path().strip_prefix(&root).unwrap().to_string_lossy().into_owned();
        let module = path.split(['/', '.']).next().unwrap().to_owned();
        (path, module, std::fs::read_to_string(entry.path()).unwrap())
    });
    described.filter(|(_, module, _)| module != "lib" && module != "main").collect()
}

/// The top-level modules that a file names after `crate::`, in braces or not.
fn imports(source: &str) -> Vec<String> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [r#"(?s)r#".*?"\#|//[^\n]*"#, r"\bcrate::(\w+|\{[^;]*)", r"(?:^\{?|, ?)\s*(\w+)", r"::\{[^{}]*\}"]
            .map(|pattern| Regex::new(pattern).unwrap())
    });
    let [not_code, paths, first_names, inner] = &*PATTERNS;
    let code = not_code.replace_all(source, "");
    let names = |path: &str| {
        first_names
            .captures_iter(&inner.replace_all(path, ""))
            .map(|name| name[1].to_owned())
            .collect::<Vec<_>>()
    };
    paths.captures_iter(&code).flat_map(|path| names(&path[1])).collect()
}

#[test]
fn imports_are_read_in_every_spelling() {
    assert_eq!(
        imports("use crate::git::Repo;\nuse crate::{cli::{a, b}, plan};\nlet x = crate::gate::f(1, y);"),
        ["git", "cli", "plan", "gate"]
    );
}

#[test]
fn imports_point_upwards() {
    let mut faults = Vec::new();
    for (path, module, source) in sources() {
        let row = row_of(&module).unwrap_or_else(|| panic!("{module} is in no row"));
        // The two first rows are plain types and I/O, and may use each other's.
        let is_allowed = |used: &String| {
            *used == module || row_of(used).is_none_or(|other| other < row || (other == row && row <= 1))
        };
        faults.extend(
            imports(&source)
                .into_iter()
                .filter(|used| !is_allowed(used))
                .map(|used| format!("{path} imports {used}")),
        );
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn only_the_command_line_prints_or_exits() {
    let printing = Regex::new(r"(?m)^\s*(e?print(ln)?!|dbg!|(std::)?process::exit\()").unwrap();
    let faults: Vec<String> = sources()
        .into_iter()
        .filter(|(_, module, source)| module != "cli" && printing.is_match(source))
        .map(|(path, ..)| path)
        .collect();
    assert_eq!(faults, [""; 0]);
}

#[test]
fn platform_code_is_in_one_place() {
    let platform = Regex::new(
        r"\b(os::(unix|windows|linux|macos|fd)|libc::|windows_sys|signal_hook|tokio::signal|Unix(Stream|Listener)|named_pipe)|\.(process_group|pre_exec|arg0|creation_flags)\(|\bcanonicalize[()]|cfg(_attr)?!?\(.*\b(unix|windows|target_\w+)\b",
    )
    .unwrap();
    // The resolver's trait has a `canonicalize` of its own, which is for a git tree.
    let is_fault = |line: &&str| platform.is_match(line) && !line.contains("fn canonicalize");
    let (inside, outside): (Vec<_>, Vec<_>) =
        sources().into_iter().partition(|(_, module, _)| module == "process");
    let faults = |files: Vec<(String, String, String)>| -> Vec<String> {
        let of_file = |(path, _, source): &(String, String, String)| {
            source.lines().filter(is_fault).map(|line| format!("{path}: {}", line.trim())).collect::<Vec<_>>()
        };
        files.iter().flat_map(of_file).collect()
    };
    assert!(!faults(inside).is_empty());
    assert_eq!(faults(outside), [""; 0], "use what `process` gives, or add to it");
}
