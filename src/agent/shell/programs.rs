//! What each program does with its words: runs them, prints them, or only reads them.

use super::words::unescape_c;
use super::{Forbidden, Shell, UNKNOWN, program_name};
use crate::agent::patch;
use crate::error::Result;

const SHELLS: &str = "sh bash zsh dash ksh ash fish csh tcsh pwsh powershell cmd su";
/// They run their other words as a command, on this machine's files.
const PREFIXES: &str =
    "sudo doas env command builtin exec time timeout nice nohup stdbuf setsid busybox coproc";
/// They take a whole line in one word.
const LINE_RUNNERS: &str =
    "script tmux screen ssh watch flock parallel entr hyperfine concurrently nix-shell npx socat";
const INTERPRETERS: &str =
    "python python2 python3 node bun deno perl ruby php expect osascript lua tclsh awk";
/// Whatever their words say, they do not run them.
const READERS: &str = "grep egrep fgrep rg ag ack man info tldr help less more head tail wc sort uniq cut tr \
    jq yq diff ls stat file pgrep history whereis apropos";

fn is_in(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

pub(super) fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

impl Shell {
    /// Follows one command, and gives its output.
    pub(super) fn call(&mut self, words: &[String], input: &str) -> Result<String> {
        let Some((program, arguments)) = words.split_first() else { return Ok(String::new()) };
        self.deeper(|shell| {
            // Taken out meanwhile, so that a function that calls itself ends.
            if let Some(body) = shell.scope.functions.remove(program) {
                let outer = std::mem::replace(&mut shell.scope.arguments, words.to_vec());
                let output = shell.run(&body, input);
                shell.scope.arguments = outer;
                shell.scope.functions.insert(program.clone(), body);
                return output;
            }
            let file = shell.path(program).filter(|_| program.contains('/'));
            if let Some(script) = file.and_then(|path| shell.written.get(&path).cloned()) {
                shell.script(&script, words, input)?;
            }
            let name = program_name(program);
            match shell.builtin(&name, arguments, input)? {
                Some(output) => Ok(output),
                None => shell.program(&name, arguments, input).map(|()| UNKNOWN.to_owned()),
            }
        })
    }

    /// The commands whose output is known, and those that change the shell itself.
    fn builtin(&mut self, name: &str, arguments: &[String], input: &str) -> Result<Option<String>> {
        // `echo` prints any option but its own three.
        let is_own = |word: &str| name != "echo" || word.chars().skip(1).all(|letter| "neE".contains(letter));
        let options = arguments.iter().take_while(|word| is_option(word) && is_own(word)).count();
        let (options, operands) = arguments.split_at(options);
        let has = |letter| options.iter().any(|option| option.contains(letter));
        Ok(Some(match name {
            "echo" => {
                let line = operands.join(" ") + if has('n') { "" } else { "\n" };
                if has('e') { unescape_c(&line) } else { line }
            }
            "printf" => printf(operands),
            "cat" if operands.is_empty() => input.to_owned(),
            "cat" => operands.iter().map(|file| self.content(file)).collect(),
            _ if is_in("true false : test [ mkdir touch chmod", name) => String::new(),
            "pwd" => self.variable("PWD"),
            "which" | "type" | "realpath" | "readlink" => operands.join("\n"),
            "command" if has('v') || has('V') => operands.join("\n"),
            "eval" => self.run(&arguments.join(" "), input)?,
            "source" | "." => {
                self.run(&operands.first().map(|file| self.content(file)).unwrap_or_default(), input)?
            }
            "trap" => self.run(operands.first().map_or("", String::as_str), input)?,
            "cd" | "pushd" | "popd" => {
                self.scope.cwd =
                    operands.first().filter(|folder| *folder != "-").and_then(|folder| self.path(folder));
                String::new()
            }
            "set" if options.last().is_some_and(|option| option == "--") => {
                self.scope.arguments = [&[name.to_owned()], operands].concat();
                String::new()
            }
            "alias" => {
                for (name, line) in operands.iter().filter_map(|operand| operand.split_once('=')) {
                    self.define(name, &format!("{line} \"$@\""))?;
                }
                String::new()
            }
            _ if is_in(SHELLS, name) => self.nested_shell(arguments, input)?,
            _ if is_in(PREFIXES, name) => self.prefixed(name, arguments, input)?,
            _ => return self.search(name, arguments),
        }))
    }

    fn program(&mut self, name: &str, arguments: &[String], input: &str) -> Result<()> {
        match name {
            "diffproof" => self.forbid(Forbidden::in_own_command(arguments)),
            "git" => self.git(arguments)?,
            "gh" | "curl" | "http" => self.post(arguments, input),
            "xargs" => self.xargs(arguments, input)?,
            "apply_patch" | "applypatch" => {
                let patch = arguments.first().map_or(input, String::as_str);
                self.effects.edits.extend(self.scope.cwd.iter().flat_map(|cwd| patch::edits(patch, cwd)));
            }
            "cargo" if arguments.first().is_some_and(|verb| verb == "run") => {
                let mut halves = arguments.splitn(2, |word| word == "--");
                if halves.next().is_some_and(|own| own.iter().any(|word| word.contains("diffproof"))) {
                    self.forbid(halves.next().and_then(Forbidden::in_own_command));
                }
            }
            _ if is_in(READERS, name) || self.file_tool(name, arguments, input) => {}
            _ if name.contains(UNKNOWN) => {
                self.forbid(Forbidden::in_unknown_command(arguments));
                self.git(arguments)?;
                self.wrapped(arguments, input)?;
            }
            _ => {
                if is_in(INTERPRETERS, name.split('.').next().unwrap_or(name)) {
                    let codes = arguments.iter().map(|word| format!("{word}\n{}", self.content(word)));
                    self.forbid(codes.chain([input.to_owned()]).find_map(|code| Forbidden::in_code(&code)));
                }
                if is_in(LINE_RUNNERS, name) {
                    let lines =
                        arguments.iter().map(String::as_str).chain([input]).filter(|word| word.contains(' '));
                    for line in lines {
                        let line =
                            line.strip_prefix("--command=").or(line.strip_prefix("EXEC:")).unwrap_or(line);
                        self.elsewhere(|shell| shell.run(line, UNKNOWN))?;
                    }
                }
                self.wrapped(arguments, input)?;
            }
        }
        Ok(())
    }

    /// Any program may be a wrapper, such as `npx`, `direnv exec` or `find -exec`, so its words are tried as commands.
    pub(super) fn wrapped(&mut self, arguments: &[String], input: &str) -> Result<()> {
        for (index, word) in arguments.iter().enumerate() {
            if word.contains(' ') {
                if index > 0 && is_in("-c --command --call --run", &arguments[index - 1]) {
                    self.elsewhere(|shell| shell.run(word, input))?;
                }
                continue;
            }
            let name = program_name(word);
            if is_in("echo printf grep rg man", &name) {
                break;
            }
            if name == "diffproof" {
                self.forbid(Forbidden::in_wrapped_command(&arguments[index + 1..]));
            } else if is_in("git gh", &name)
                || [SHELLS, INTERPRETERS, LINE_RUNNERS].iter().any(|list| is_in(list, &name))
            {
                return self.elsewhere(|shell| shell.call(&arguments[index..], input));
            }
        }
        Ok(())
    }

    /// For a command that may run in another folder, or on another machine.
    pub(super) fn elsewhere(&mut self, work: impl FnOnce(&mut Self) -> Result<String>) -> Result<()> {
        self.in_subshell(|shell| {
            shell.scope.cwd = None;
            work(shell).map(drop)
        })
    }

    fn prefixed(&mut self, name: &str, arguments: &[String], input: &str) -> Result<String> {
        self.in_subshell(|shell| {
            let mut rest = arguments;
            while let Some((word, after)) = rest.split_first() {
                rest = match (word.as_str(), word.split_once('=')) {
                    ("-S" | "--split-string", _) if name == "env" => {
                        return shell.run(&after.join(" "), input);
                    }
                    ("-C" | "--chdir" | "-D", _) => {
                        shell.scope.cwd = after.first().and_then(|folder| shell.path(folder));
                        after.get(1..).unwrap_or_default()
                    }
                    ("-u" | "-g" | "-a" | "--user" | "--unset" | "--signal", _) => {
                        after.get(1..).unwrap_or_default()
                    }
                    ("-s", _) if name == "timeout" => after.get(1..).unwrap_or_default(),
                    _ if word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => after,
                    (_, Some((name, value))) => {
                        shell.assign(name, value.to_owned());
                        after
                    }
                    _ => break,
                };
            }
            shell.call(rest, input)
        })
    }

    fn nested_shell(&mut self, arguments: &[String], input: &str) -> Result<String> {
        let takes_line = |word: &String| {
            word.strip_prefix('-').is_some_and(|letters| !letters.starts_with('-') && letters.contains('c'))
                || ["-command", "--command", "/c"].contains(&word.to_lowercase().as_str())
        };
        let flag = arguments.iter().position(takes_line);
        let rest = &arguments[flag.unwrap_or(0)..];
        let operand = (0..rest.len()).find(|index| {
            !is_option(&rest[*index])
                && !takes_line(&rest[*index])
                && rest[*index] != "-"
                && !rest[..*index].last().is_some_and(|option| is_option(option) && option.ends_with('o'))
        });
        match operand.map(|index| &rest[index..]) {
            Some([line, arguments @ ..]) if flag.is_some() => self.script(line, arguments, input),
            Some(words @ [file, ..]) if !rest.contains(&"-s".to_owned()) => {
                self.script(&self.content(file), words, input)
            }
            _ => self.script(input, &[], UNKNOWN),
        }
    }

    fn script(&mut self, script: &str, arguments: &[String], input: &str) -> Result<String> {
        self.in_subshell(|shell| {
            shell.scope.arguments = arguments.to_vec();
            shell.run(script, input)
        })
    }

    fn xargs(&mut self, arguments: &[String], input: &str) -> Result<()> {
        let (mut rest, mut placeholder) = (arguments, None);
        while let Some((option, mut after)) = rest.split_first().filter(|(word, _)| is_option(word)) {
            let mut value = option.get(2..);
            if is_in("-I -n -P -L -d -s -a -E", option) {
                (value, after) = (after.first().map(String::as_str), after.get(1..).unwrap_or_default());
            }
            placeholder = value.filter(|value| option.starts_with("-I") && !value.is_empty()).or(placeholder);
            rest = after;
        }
        let words: Vec<String> = match placeholder {
            Some(placeholder) => {
                self.spend(rest.iter().map(|word| word.matches(placeholder).count() * input.len()).sum())?;
                rest.iter().map(|word| word.replace(placeholder, input.trim())).collect()
            }
            None => rest.iter().cloned().chain(input.split_whitespace().map(str::to_owned)).collect(),
        };
        if rest.is_empty() { Ok(()) } else { self.call(&words, UNKNOWN).map(drop) }
    }

    /// A comment on a pull request decides as the command does.
    fn post(&mut self, arguments: &[String], input: &str) {
        let texts = arguments.iter().flat_map(|word| {
            let value = word.split_once('=').map_or(word.as_str(), |(_, value)| value);
            let body = serde_json::from_str::<serde_json::Value>(word).ok();
            let body = body.and_then(|json| Some(json["body"].as_str()?.to_owned()));
            [
                word.clone(),
                value.to_owned(),
                self.content(value.trim_start_matches('@')),
                body.unwrap_or_default(),
            ]
        });
        let only_reads = arguments.iter().take(2).any(|word| is_in("search list view", word));
        let found = texts.chain([input.to_owned()]).find_map(|text| Forbidden::in_comment(&text));
        self.forbid(found.filter(|_| !only_reads));
    }
}

/// `%s` is followed; any other conversion makes the output unknown.
fn printf(operands: &[String]) -> String {
    let Some((format, mut values)) = operands.split_first() else { return String::new() };
    let format = unescape_c(format);
    let pieces: Vec<&str> = format.split("%s").collect();
    if pieces.iter().any(|piece| piece.contains('%')) || format.len() * values.len() > super::MAX_WORK {
        return UNKNOWN.to_owned();
    }
    let mut output = String::new();
    loop {
        output += pieces[0];
        for piece in &pieces[1..] {
            output.extend([values.split_off_first().map_or("", String::as_str), piece]);
        }
        if values.is_empty() || pieces.len() == 1 {
            return output;
        }
    }
}
