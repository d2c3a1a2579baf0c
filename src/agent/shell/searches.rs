//! Commands that list files for another to change, such as `find tests -exec sed -i …`.

use super::files::operands;
use super::programs::is_option;
use super::{Shell, UNKNOWN};
use crate::error::Result;

/// A search that is not aimed at tests may well find none, so only the check on the diff judges it.
const TEST_WORDS: [&str; 5] = ["test", "spec", "e2e", "cypress", "flows"];

impl Shell {
    /// Gives the files that a search lists, as globs, and follows what `find` does to them.
    pub(super) fn search(&mut self, name: &str, arguments: &[String]) -> Result<Option<String>> {
        let mut globs = listed(name, arguments).unwrap_or_default();
        globs.retain(|glob| TEST_WORDS.iter().any(|word| glob.contains(word)) && !glob.contains(UNKNOWN));
        if globs.is_empty() {
            return Ok(None);
        }
        for (index, word) in arguments.iter().enumerate().filter(|_| name == "find") {
            let command = match word.as_str() {
                "-delete" => vec!["rm", "{}"],
                "-exec" | "-execdir" => {
                    let words = arguments[index + 1..].iter().map(String::as_str);
                    words.take_while(|word| !matches!(*word, ";" | "+")).collect()
                }
                _ => continue,
            };
            for glob in &globs {
                self.call(&Vec::from_iter(command.iter().map(|word| word.replace("{}", glob))), UNKNOWN)?;
            }
        }
        Ok(Some(globs.join("\n")))
    }
}

fn listed(name: &str, arguments: &[String]) -> Option<Vec<String>> {
    let below = |places: &[&str], pattern: &str| {
        let glob = |place: &&str| match place.trim_end_matches('/') {
            glob if glob.contains('*') => format!("**/{glob}"),
            folder => format!("{folder}/**/{pattern}"),
        };
        places.iter().map(glob).collect()
    };
    let lists_files = |word: &String| is_option(word) && !word.starts_with("--") && word.contains('l');
    match name {
        "find" => {
            let filters = arguments.iter().take_while(|word| !word.starts_with("-exec"));
            let known = ["-name", "-type", "-print", "-print0", "-delete"];
            let is_plain =
                filters.clone().all(|word| word != "!" && (!is_option(word) || known.contains(&&**word)));
            let pattern = filters.skip_while(|word| *word != "-name").nth(1).map_or("*", String::as_str);
            let places =
                Vec::from_iter(arguments.iter().map(String::as_str).take_while(|word| !is_option(word)));
            is_plain.then(|| below(&places, pattern))
        }
        "grep" | "rg" if arguments.iter().any(lists_files) => {
            Some(below(operands(arguments, &[]).get(1..)?, "*"))
        }
        "git" if arguments.first()? == "ls-files" => Some(below(&operands(&arguments[1..], &[]), "*")),
        _ => None,
    }
}
