//! A session's steps as a script.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::Journal;
use super::journal::ScriptedStep;
use crate::record::workflow::replay::{indent, quote, with_secrets_from_environment};
use crate::sandbox::{Line, PAGE_MARK, Verbatim};

impl Journal {
    /// What its replay and its flow check less than the session did, step by step.
    pub(crate) fn gaps(&self) -> Vec<String> {
        let of_step = |step: &ScriptedStep| {
            let with_ref = |line: &Line| line.source().is_some_and(|it| it.contains("aria-ref="));
            let mut gaps: Vec<&str> = step.lines.iter().filter_map(Line::gap).collect();
            gaps.extend(step.lines.iter().any(with_ref).then_some("a locator for one of its refs"));
            gaps.dedup();
            (!gaps.is_empty())
                .then(|| format!("the script of step `{}` lacks {}", step.name, gaps.join("; ")))
        };
        self.script.iter().filter(|step| step.verbatim.is_none()).filter_map(of_step).collect()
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
            let statements = match &step.verbatim {
                Some(script) => self.copy(script, &step.lines),
                None => self.statements(&step.lines),
            };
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
        let (code, _) = with_secrets_from_environment(&(declarations + &body));
        // A step that is copied may read secrets by itself.
        let read = Regex::new(r"(?:^|[^\w./'-])secrets\.([A-Za-z_]\w*)").expect("a valid pattern");
        let names: BTreeSet<String> = read.captures_iter(&code).map(|found| found[1].to_owned()).collect();
        (code, names.into_iter().collect())
    }

    /// A step as it was written, with its pages tied to those of the other steps.
    fn copy(&mut self, script: &Verbatim, lines: &[Line]) -> String {
        let block = |code: &str| format!("{{\n{}}}\n", indent(code));
        let source = script.source.trim();
        let source = self.origin.as_ref().map_or(source.to_owned(), |origin| relative_calls(source, origin));
        let (mut before, mut code) = (String::new(), format!("{source}\n{}", endings(&source)));
        let page = script.default_page.map(|id| self.page_name(id, &mut before));
        if let Some(page) = page.filter(|name| name != "page") {
            code = block(&format!("const page = {page};\n{}", block(&code)));
        }
        if !script.named_pages.is_empty() {
            let entry = |(name, id): (&String, &u32)| {
                format!("{}: {}", quote(name), self.page_name(*id, &mut before))
            };
            let entries = script.named_pages.iter().map(entry).collect::<Vec<_>>().join(", ");
            let _ = writeln!(before, "const pageNamed = async (name) => ({{ {entries} }})[name];");
            code = block(&code.replace("browser.getPage(", "pageNamed("));
        }
        let popup = |line: &Line| if let Line::GotPopup { page } = line { Some(*page) } else { None };
        let popups: Vec<u32> = lines.iter().filter_map(popup).collect();
        if !popups.is_empty() {
            code = block(&code);
        }
        for (index, id) in popups.iter().enumerate() {
            let _ =
                writeln!(code, "{} = context.pages().at(-{});", self.fresh_name(*id), popups.len() - index);
        }
        before + &code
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

/// Makes URLs relative where the base URL completes them. One that is only compared must stay whole.
fn relative_calls(source: &str, origin: &str) -> String {
    let methods = "goto|toHaveURL|waitFor(?:URL|Request|Response)|route|get|head|post|put|patch|delete|fetch";
    let call = format!(r#"(\.(?:{methods})\(['"`]){}(?:/|(['"`]))"#, regex::escape(origin));
    Regex::new(&call).expect("a valid pattern").replace_all(source, "$1/$2").into_owned()
}

/// A step's routes and listeners end with it. The context's other listeners may be the replay's own.
fn endings(source: &str) -> String {
    static LASTING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\b(page|context)\.(?:route\(|(?:on|once)\(['"`](\w+))"#).expect("a valid pattern")
    });
    let ending = |found: regex::Captures| match (&found[1], found.get(2).map(|event| event.as_str())) {
        (owner, None) => Some(format!("await {owner}.unrouteAll({{ behavior: 'ignoreErrors' }});\n")),
        (owner @ "page", Some(event)) | (owner, Some(event @ ("dialog" | "page"))) => {
            Some(format!("{owner}.removeAllListeners('{event}');\n"))
        }
        _ => None,
    };
    LASTING.captures_iter(source).filter_map(ending).collect::<BTreeSet<_>>().into_iter().collect()
}
