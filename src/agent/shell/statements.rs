//! Following a line's statements: lists, pipes, loops, functions and redirections.

use tree_sitter::Node;

use super::{Shell, UNKNOWN};
use crate::agent::edit::Change;
use crate::error::Result;

/// What a command's redirections add to it.
#[derive(Default)]
struct Redirections<'tree> {
    input: Option<String>,
    /// Each file, whether it is appended to, and whether it gets the standard output.
    outputs: Vec<(String, bool, bool)>,
    /// The grammar hangs the words after a redirection on it.
    words: Vec<Node<'tree>>,
    /// It does the same with what follows the start of a here-document on its line.
    rest: Vec<Node<'tree>>,
}

pub(super) fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn field<'tree>(node: Node<'tree>, name: &str) -> Vec<Node<'tree>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

impl Shell {
    /// Gives the statement's output.
    pub(super) fn statement(&mut self, node: Node, source: &str, input: &str) -> Result<String> {
        self.redirected(node, Vec::new(), source, input)
    }

    fn redirected<'tree>(
        &mut self,
        node: Node<'tree>,
        mut redirects: Vec<Node<'tree>>,
        source: &str,
        input: &str,
    ) -> Result<String> {
        self.deeper(|shell| {
            let mut parts = children(node);
            match node.kind() {
                "redirected_statement" if node.child_by_field_name("body").is_some() => {
                    let body = parts.remove(0);
                    parts.append(&mut redirects);
                    return shell.redirected(body, parts, source, input);
                }
                // The grammar gives the whole of `a && b >file` the redirection that is the last command's.
                "list" | "pipeline" | "negated_command" => {
                    let (mut output, mut piped) = (String::new(), input.to_owned());
                    for (index, part) in parts.iter().enumerate() {
                        let own = if index + 1 == parts.len() {
                            std::mem::take(&mut redirects)
                        } else {
                            Vec::new()
                        };
                        let printed = shell.redirected(*part, own, source, &piped)?;
                        if node.kind() == "pipeline" {
                            piped.clone_from(&printed);
                            output.clear();
                        }
                        output += &printed;
                    }
                    return Ok(output);
                }
                "command" | "redirected_statement" => {
                    redirects.extend(parts.iter().filter(|part| part.kind().ends_with("_redirect")));
                }
                _ => {}
            }
            shell.with_redirections(node, &redirects, source, input)
        })
    }

    fn with_redirections(
        &mut self,
        node: Node,
        redirects: &[Node],
        source: &str,
        input: &str,
    ) -> Result<String> {
        let mut found = Redirections::default();
        for redirect in redirects {
            self.note_redirection(*redirect, source, &mut found)?;
        }
        let outputs: Vec<_> = found
            .outputs
            .iter()
            .filter_map(|(file, appends, is_main)| Some((self.path(file)?, *appends, *is_main)))
            .collect();
        let input = found.input.as_deref().unwrap_or(input);
        let mut output = match node.kind() {
            "command" => self.command(node, &found.words, source, input)?,
            "redirected_statement" => String::new(),
            _ => self.compound(node, source, input)?,
        };
        self.spend(output.len())?;
        for (path, appends, is_main) in outputs {
            let text = if is_main { std::mem::take(&mut output) } else { UNKNOWN.to_owned() };
            self.write(path, text, if appends { Change::Append } else { Change::Write });
        }
        for rest in found.rest {
            output = self.statement(rest, source, &output)?;
        }
        Ok(output)
    }

    fn note_redirection<'tree>(
        &mut self,
        node: Node<'tree>,
        source: &str,
        found: &mut Redirections<'tree>,
    ) -> Result<()> {
        let parts = children(node);
        match node.kind() {
            "herestring_redirect" => {
                let word = parts.last().map(|word| self.text(*word, source)).transpose()?;
                found.input = Some(word.unwrap_or_default() + "\n");
            }
            "heredoc_redirect" => {
                found.input = Some(self.here_document(&parts, source)?);
                found.words.extend(field(node, "argument"));
                found.rest.extend(parts.iter().filter(|part| part.kind() == "pipeline"));
                found.rest.extend(field(node, "right"));
                for redirect in field(node, "redirect") {
                    self.note_redirection(redirect, source, found)?;
                }
            }
            "file_redirect" => {
                let targets = field(node, "destination");
                let Some((target, words)) = targets.split_first() else { return Ok(()) };
                found.words.extend(words);
                let file = self.text(*target, source)?;
                let operator = source[node.start_byte()..target.start_byte()].trim();
                let is_descriptor =
                    operator.ends_with('&') && file.chars().all(|c| c.is_ascii_digit() || c == '-');
                if !operator.contains('>') {
                    found.input = Some(self.content(&file));
                } else if !is_descriptor {
                    found.outputs.push((
                        file,
                        operator.contains(">>"),
                        operator.starts_with(['>', '1', '&']),
                    ));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn command(&mut self, node: Node, more: &[Node], source: &str, input: &str) -> Result<String> {
        let mut nodes = [field(node, "name"), field(node, "argument"), more.to_vec()].concat();
        nodes.sort_by_key(Node::start_byte);
        let words = self.words(&nodes, source)?;
        // `time (…)` and the like.
        for part in children(node).into_iter().filter(|part| part.kind() == "subshell") {
            self.statement(part, source, input)?;
        }
        let assignments: Vec<_> =
            children(node).into_iter().filter(|part| part.kind() == "variable_assignment").collect();
        if assignments.is_empty() {
            return self.call(&words, input);
        }
        self.in_subshell(|shell| {
            for assignment in assignments {
                shell.statement(assignment, source, input)?;
            }
            shell.call(&words, input)
        })
    }

    fn compound(&mut self, node: Node, source: &str, input: &str) -> Result<String> {
        let named = |name| node.child_by_field_name(name).map_or("", |part| &source[part.byte_range()]);
        let each = |shell: &mut Self, parts: Vec<Node>| -> Result<String> {
            parts.into_iter().map(|part| shell.statement(part, source, input)).collect()
        };
        match node.kind() {
            "comment" | "heredoc_body" => {}
            "variable_assignment" => {
                let name = named("name");
                let appends = source[node.start_byte() + name.len()..].starts_with('+');
                let mut value = if appends { self.variable(name) } else { String::new() };
                for part in field(node, "value") {
                    value += &self.text(part, source)?;
                }
                self.assign(name, value);
            }
            "for_statement" => {
                let mut values = self.words(&field(node, "value"), source)?;
                values.resize(values.len().max(1), UNKNOWN.to_owned());
                let mut output = String::new();
                for value in values {
                    self.assign(named("variable"), value);
                    output += &each(self, field(node, "body"))?;
                }
                return Ok(output);
            }
            "function_definition" => self.define(named("name"), named("body"))?,
            "subshell" | "command_substitution" | "process_substitution" => {
                return self.in_subshell(|shell| each(shell, children(node)));
            }
            _ => return each(self, children(node)),
        }
        Ok(String::new())
    }

    pub(super) fn assign(&mut self, name: &str, value: String) {
        self.scope.variables.insert(name.to_owned(), value);
    }

    /// Some agents keep one shell for all their calls, so a function is checked even if this line never calls it.
    pub(super) fn define(&mut self, name: &str, body: &str) -> Result<()> {
        let edits = self.effects.edits.len();
        self.in_subshell(|shell| {
            shell.scope.arguments = vec![name.to_owned(), String::new()];
            shell.run(body, UNKNOWN)
        })?;
        self.effects.edits.truncate(edits);
        self.scope.functions.insert(name.to_owned(), body.to_owned());
        Ok(())
    }
}
