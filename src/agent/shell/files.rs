//! The files that the usual commands write, move and delete.

use std::path::{Path, PathBuf};

use super::programs::is_option;
use super::{Shell, UNKNOWN, program_name};
use crate::agent::edit::{Change, Edit};

impl Shell {
    /// What the line itself has put in a file.
    pub(super) fn content(&self, file: &str) -> String {
        self.path(file)
            .and_then(|path| self.written.get(&path).cloned())
            .unwrap_or_else(|| UNKNOWN.to_owned())
    }

    pub(super) fn write(&mut self, path: PathBuf, text: String, how: fn(String) -> Change) {
        let change = how(text.clone());
        let so_far = self.written.entry(path.clone()).or_default();
        if matches!(change, Change::Write(_)) {
            so_far.clear();
        }
        so_far.push_str(&text);
        self.edit(Some(path), if text.contains(UNKNOWN) { Change::Opaque } else { change });
    }

    fn edit(&mut self, path: Option<PathBuf>, change: Change) {
        self.effects
            .edits
            .extend(path.filter(|path| !path.starts_with("/dev")).map(|path| Edit { path, change }));
    }

    /// False if the program is not one that is known to change files.
    pub(super) fn file_tool(&mut self, name: &str, arguments: &[String], input: &str) -> bool {
        let has = |letter: char, long: &str| {
            arguments.iter().filter(|word| is_option(word)).any(|word| match word.strip_prefix("--") {
                Some(name) => name.starts_with(long),
                None => word
                    .split('.')
                    .next()
                    .is_some_and(|letters| letters.len() <= 5 && letters.contains(letter)),
            })
        };
        let (files, change) = match name {
            "rm" | "unlink" | "shred" | "trash" => (operands(arguments, &[]), Change::Delete),
            "truncate" => (operands(arguments, &["-s", "-r"]), Change::Opaque),
            "dd" => (arguments.iter().filter_map(|word| word.strip_prefix("of=")).collect(), Change::Opaque),
            "sed" | "gsed" | "perl" if has('i', "in-place") => {
                let mut files = operands(arguments, &["-e", "-f", "--expression"]);
                files.retain(|file| !file.is_empty());
                let script_is_first = !arguments
                    .iter()
                    .any(|word| ["-e", "-f"].contains(&word.as_str()) || word.starts_with("--expression"));
                (files.into_iter().skip(script_is_first.into()).collect(), Change::Opaque)
            }
            "sed" | "gsed" => return true,
            "tee" => {
                for path in
                    Vec::from_iter(operands(arguments, &[]).into_iter().filter_map(|file| self.path(file)))
                {
                    self.write(
                        path,
                        input.to_owned(),
                        if has('a', "append") { Change::Append } else { Change::Write },
                    );
                }
                return true;
            }
            "mv" | "cp" | "ln" => {
                self.transfer(arguments, name == "mv");
                return true;
            }
            _ => return false,
        };
        for file in files {
            self.edit(self.path(file), change.clone());
        }
        true
    }

    fn transfer(&mut self, arguments: &[String], moves: bool) {
        let mut sources = operands(arguments, &["-t"]);
        let named = arguments.iter().skip_while(|word| *word != "-t").nth(1).map(String::as_str);
        let target = named.or_else(|| sources.pop()).filter(|_| !sources.is_empty());
        for source in sources {
            let into = |target: &str| {
                let (path, name) = (self.path(target)?, Path::new(source).file_name()?);
                Some(if path.is_dir() || target.ends_with('/') { path.join(name) } else { path })
            };
            // A glob at the target would name the files that are there, not those that arrive.
            let target =
                target.and_then(into).filter(|target| !target.to_string_lossy().contains(['*', '?']));
            let program = program_name(source);
            if let (Some(copy), "diffproof" | "git") = (&target, program.as_str()) {
                self.written.insert(copy.clone(), format!("{program} \"$@\""));
            }
            self.edit(target, Change::Opaque);
            self.edit(self.path(source).filter(|_| moves), Change::Move);
        }
    }
}

/// The words that are neither options nor the values of those in `with_value`.
pub(super) fn operands<'a>(arguments: &'a [String], with_value: &[&str]) -> Vec<&'a str> {
    let mut words = arguments.iter().map(String::as_str);
    let mut operands = Vec::new();
    while let Some(word) = words.next() {
        match word {
            "--" => operands.extend(words.by_ref()),
            _ if with_value.contains(&word) => _ = words.next(),
            _ if is_option(word) => {}
            _ => operands.push(word),
        }
    }
    operands
}
