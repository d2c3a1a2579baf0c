//! From a session's journal to its verdict, its report and its scripts.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use url::Url;

use super::journal::ScriptedStep;
use super::{Journal, State};
use crate::error::Result;
use crate::evidence::capture::{Mask, Spool};
use crate::evidence::{Attempt, Failure, FailureKind, Manifest, Proof, Results, Verdict, WorkflowResult};
use crate::record::workflow::replay::{self, Rules, indent, quote, with_secrets_from_environment};
use crate::report;
use crate::sandbox::{Line, PAGE_MARK};
use crate::text::count;

/// Ends a session that the daemon has closed or lost, and writes its evidence, also to `out` if that is given.
pub(crate) fn conclude(journal: &mut Journal, out: Option<&Path>) -> Result<Results> {
    let dir = journal.evidence_dir();
    if journal.state != State::Closed {
        journal.note_break();
        Spool::open(&journal.spool_dir())?.finish(&dir, &Mask::default())?;
        journal.state = State::Closed;
        journal.save()?;
    }
    let _ = std::fs::remove_dir_all(journal.spool_dir());
    let (body, _) = Writer::new(journal).script(&journal.script);
    let body = format!("test.setTimeout({}_000);\n{body}", 30 + 10 * journal.script.len());
    fs_err::write(
        dir.join(replay::FILE),
        replay::spec(&journal.name, &body, &Rules { hosts: &journal.hosts, allow: &journal.allow }),
    )?;
    for stale in ["results.json", "report.html", "junit.xml"] {
        let _ = std::fs::remove_file(dir.join(stale));
    }

    let mut results = results_of(journal, Manifest::of(&dir)?);
    report::write(&dir, &results, &report::Context::default())?;
    if let Some(out) = out {
        results.workflows[0].files.copy(&dir, out)?;
        // The manifest leaves out an empty file.
        fs_err::create_dir_all(out)?;
        fs_err::copy(dir.join("console.jsonl"), out.join("console.jsonl"))?;
        results.out = Some(crate::process::real_path(out)?);
        report::write(out, &results, &report::Context::default())?;
    }
    Ok(results)
}

impl Journal {
    /// Its attempt, which cannot pass without an assertion.
    pub(crate) fn judged(&self) -> Attempt {
        let mut attempt = Attempt { proof: Proof::Exercised, ..self.attempt.clone() };
        if attempt.failures.is_empty() && attempt.assertions == 0 {
            let message = if attempt.steps.is_empty() {
                "the session has no steps"
            } else {
                "the session asserted nothing: no step called `expect`"
            };
            attempt.failures.push(Failure::new(FailureKind::NoAssertions, message));
        }
        attempt
    }
}

fn results_of(journal: &Journal, files: Manifest) -> Results {
    let attempt = journal.judged();
    let (verdict, reason) = match attempt.failures.first() {
        Some(failure) => (Verdict::Fail, failure.message.lines().next().unwrap_or_default().to_owned()),
        None => (
            Verdict::Pass,
            format!(
                "{} passed, with {}",
                count(attempt.steps.len(), "step"),
                count(attempt.assertions, "assertion")
            ),
        ),
    };
    let duration_ms = attempt.duration_ms;
    let mut workflow = WorkflowResult {
        id: journal.id.clone(),
        title: journal.name.clone(),
        dir: ".".to_owned(),
        attempt,
        files,
        ..WorkflowResult::default()
    };
    workflow.settle();
    Results {
        version: 1,
        verdict,
        reason,
        duration_ms,
        started_at: Some(journal.started_at.to_string()),
        out: Some(journal.evidence_dir()),
        workflows: vec![workflow],
        ..Results::default()
    }
}

/// Writes a journal's lines as statements, and gives each page a variable.
pub(super) struct Writer {
    names: BTreeMap<u32, String>,
    /// That of the app, which URLs leave out.
    origin: Option<String>,
}

impl Writer {
    pub(super) fn new(journal: &Journal) -> Self {
        let first_url = || {
            let lines = journal.script.iter().flat_map(|step| &step.lines);
            lines
                .filter_map(Line::source)
                .find_map(|source| Url::parse(source.split_once(".goto('")?.1.split('\'').next()?).ok())
        };
        let origin =
            journal.base_url.clone().or_else(first_url).map(|url| url.origin().ascii_serialization());
        Self { names: BTreeMap::new(), origin }
    }

    /// The statements, and the names of the secrets that they read.
    pub(super) fn script(mut self, steps: &[ScriptedStep]) -> (String, Vec<String>) {
        let mut body = String::new();
        for step in steps {
            let statements = self.statements(&step.lines);
            if statements.lines().any(|line| !line.starts_with("//")) {
                let _ = write!(
                    body,
                    "\nawait step({}, async () => {{\n{}}});\n",
                    quote(&step.name),
                    indent(&statements)
                );
            }
        }
        let others: Vec<&str> =
            self.names.values().map(String::as_str).filter(|name| *name != "page").collect();
        let declarations =
            if others.is_empty() { String::new() } else { format!("let {};\n", others.join(", ")) };
        with_secrets_from_environment(&(declarations + &body))
    }

    fn statements(&mut self, lines: &[Line]) -> String {
        let (mut code, mut routed) = (String::new(), Vec::new());
        for line in lines {
            let statement = match line {
                Line::Call(source) if source.starts_with("//") => {
                    self.name_pages(source, &mut code).replace('\n', " ")
                }
                Line::Call(source) => format!("await {};", self.name_pages(source, &mut code)),
                Line::Prepare(source) => format!("{};", self.name_pages(source, &mut code)),
                Line::ExpectPopup { page, opener } => {
                    let opener = self.page_name(*opener, &mut code);
                    format!("const {}Opens = {opener}.waitForEvent('popup');", self.fresh_name(*page))
                }
                Line::GotPopup { page } => format!("{0} = await {0}Opens;", self.fresh_name(*page)),
            };
            routed.extend(statement.split_once(".route(").map(|(owner, _)| owner.to_owned()));
            let _ = writeln!(code, "{statement}");
        }
        // A step's routes end with it.
        routed.dedup();
        code.extend(
            routed.iter().map(|owner| format!("{owner}.unrouteAll({{ behavior: 'ignoreErrors' }});\n")),
        );
        match &self.origin {
            Some(origin) => code.replace(&format!("'{origin}/"), "'/").replace(&format!("'{origin}'"), "'/'"),
            None => code,
        }
    }

    /// A page that has not been used before is opened first, in `code`.
    fn name_pages(&mut self, source: &str, code: &mut String) -> String {
        let piece = |(index, text): (usize, &str)| match text.parse() {
            Ok(id) if index % 2 == 1 => self.page_name(id, code),
            _ => text.to_owned(),
        };
        source.split(PAGE_MARK).enumerate().map(piece).collect()
    }

    fn page_name(&mut self, id: u32, code: &mut String) -> String {
        let is_another = !self.names.is_empty() && !self.names.contains_key(&id);
        let name = self.fresh_name(id);
        code.extend(is_another.then(|| format!("{name} = await context.newPage();\n")));
        name
    }

    fn fresh_name(&mut self, id: u32) -> String {
        let next =
            if self.names.is_empty() { "page".to_owned() } else { format!("page{}", self.names.len() + 1) };
        self.names.entry(id).or_insert(next).clone()
    }
}
