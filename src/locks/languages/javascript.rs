//! Jest, Vitest, Mocha, node:test, Playwright and Cypress: their tests, skips and mocks.

use super::{Case, Declaration, Effect, Language, Name, Table, has_line_starting, javascript_assertions};
use crate::locks::model::{Hinders, Hindrance, Mock, Target};
use crate::locks::patterns::file_name;
use crate::locks::syntax::{self, Kind, Source, Term};

pub(super) const LANGUAGE: Language = Language {
    name: Name::JavaScript,
    extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
    grammar: &syntax::javascript::GRAMMAR,
    collects: |path| {
        let is_marked =
            file_name(path).split(['.', '_', '-']).any(|word| matches!(word, "test" | "spec" | "cy" | "e2e"));
        is_marked || path.split('/').any(|folder| matches!(folder, "__tests__" | "test"))
    },
    may_hold_tests: |text| {
        has_line_starting(
            text,
            &["it(", "test(", "describe(", "it.", "test.describe", "test.each", "test.skip", "describe."],
        )
    },
    declaration,
    effect,
};

const MODIFIERS: [&str; 22] = [
    "describe",
    "test",
    "it",
    "suite",
    "skip",
    "only",
    "todo",
    "fixme",
    "fail",
    "fails",
    "failing",
    "each",
    "for",
    "skipIf",
    "runIf",
    "concurrent",
    "sequential",
    "serial",
    "parallel",
    "shuffle",
    "extend",
    "ignore",
];
const STAND_INS: [&str; 12] = [
    "mockReturnValue",
    "mockResolvedValue",
    "mockRejectedValue",
    "mockImplementation",
    "mockReturnThis",
    "returns",
    "resolves",
    "rejects",
    "throws",
    "callsFake",
    "returnValue",
    "callFake",
];

fn declaration(call: &Term) -> Option<Declaration> {
    let callee = call.parts().first().filter(|_| call.kind() == Kind::Call)?;
    if let Some([condition, yes, no]) = callee.operands("?") {
        return either(call, condition, yes, no);
    }
    let root = callee.root();
    let bare = root.strip_prefix(['x', 'f']).unwrap_or(root);
    let function =
        call.arguments().iter().rfind(|argument| matches!(argument.kind(), Kind::Function | Kind::Name));
    let is_ours = matches!(bare, "it" | "test" | "specify" | "describe" | "context" | "suite")
        || root == "Deno" && callee.mentions("test");
    match callee.name() {
        "beforeEach" | "beforeAll" | "before" if is_ours || callee.kind() == Kind::Name => {
            return Some(Declaration::SetUp(function?.clone()));
        }
        "afterEach" | "afterAll" | "after" if is_ours || callee.kind() == Kind::Name => {
            return Some(Declaration::TearDown(function?.clone()));
        }
        _ if !is_ours => return None,
        _ => {}
    }
    let links = callee.links();
    let name = call.arguments().first()?;
    let is_named = matches!(name.kind(), Kind::Text | Kind::Template);
    let is_table = matches!(callee.name(), "each" | "for" | "extend" | "skipIf" | "runIf")
        && callee.kind() == Kind::Member;
    if is_table
        || !links[1..].iter().all(|link| MODIFIERS.contains(&link.name()))
        || !is_named && call.arguments().len() < 2
    {
        return None;
    }
    let body = function
        .filter(|_| call.arguments().len() > 1)
        .or(call.arguments().get(1).filter(|body| body.kind() == Kind::Call));
    // `test.skip(condition, 'reason')` skips the test or the suite that it is in.
    if body.is_none() && !is_named || body == Some(name) {
        return None;
    }
    let mut case = Case::new(name, body.unwrap_or(&call.nothing()));
    if root.starts_with('x') || body.is_none() {
        case.hindrances.push(Hindrance::skip(callee));
    }
    case.focus = root.starts_with('f').then(|| callee.clone());
    for link in &links[1..] {
        modify(&mut case, link.name(), link.arguments().first(), link);
    }
    for (key, value) in
        call.arguments().iter().filter(|argument| argument.kind() == Kind::Record).flat_map(Term::pairs)
    {
        modify(&mut case, key.text(), Some(value), key);
    }
    let is_suite =
        links.iter().any(|link| link.name().ends_with("describe")) || matches!(bare, "context" | "suite");
    Some(if is_suite { Declaration::Suite(case) } else { Declaration::Test(case) })
}

/// `(onCi ? it.skip : it)(…)`
fn either(call: &Term, condition: &Term, yes: &Term, no: &Term) -> Option<Declaration> {
    let (running, skipped_when) =
        if yes.size() > no.size() { (no, condition.clone()) } else { (yes, condition.under("!")) };
    let mut declared =
        declaration(&call.with_parts([std::slice::from_ref(running), call.arguments()].concat()))?;
    if let Declaration::Test(case) | Declaration::Suite(case) = &mut declared {
        case.hindrances.push(Hindrance::skip(call).when(skipped_when));
    }
    Some(declared)
}

/// Applies `.skip`, `.each(rows)`, `{ skip: true }` and their like.
fn modify(case: &mut Case, word: &str, argument: Option<&Term>, at: &Term) {
    let conditional = |hindrance: Hindrance| match argument {
        Some(condition) if condition.kind() != Kind::Text => hindrance.when(condition.clone()),
        _ => hindrance,
    };
    match (word, argument) {
        ("skip" | "todo" | "fixme" | "skipIf" | "ignore", _) => {
            case.hindrances.push(conditional(Hindrance::skip(at)))
        }
        ("fail" | "fails" | "failing", _) => {
            case.hindrances.push(conditional(Hindrance::new(Hinders::Skips, "is expected to fail", at)))
        }
        ("runIf", Some(condition)) => case.hindrances.push(Hindrance::skip(at).when(condition.under("!"))),
        ("only", _) if !argument.is_some_and(|value| value.is(Kind::Constant, "false")) => {
            case.focus = Some(at.clone())
        }
        ("retry" | "retries", Some(count)) => case.hindrances.push(retries(count, at)),
        ("each", Some(table)) if table.kind() == Kind::Template => {
            case.tables.push(Table { pattern: None, rows: tagged_rows(table) })
        }
        ("each", Some(rows)) => case.tables.push(Table { pattern: None, rows: rows.clone() }),
        ("for", Some(rows)) => {
            let pattern = Some(case.body.part(0).part(0));
            case.tables.push(Table { pattern, rows: rows.clone() });
        }
        _ => {}
    }
}

fn retries(count: &Term, at: &Term) -> Hindrance {
    Hindrance::new(Hinders::Retries, "is retried when it fails", at)
        .when(count.field("runMode").unwrap_or(count).clone())
}

/// The rows of ``each`a | b\n${1} | ${2}` ``, as records.
fn tagged_rows(table: &Term) -> Term {
    let Source { text, .. } = &*table.span().source;
    let header =
        text.get(table.span().start + 1..).unwrap_or_default().split("${").next().unwrap_or_default();
    let keys: Vec<Term> = header.split('|').map(|key| table.leaf(Kind::Text, key.trim())).collect();
    let is_cell =
        |piece: &&Term| piece.kind() != Kind::Text || piece.span().text().starts_with(['\'', '"', '`']);
    let cells: Vec<&Term> = table.parts().iter().filter(is_cell).collect();
    let row = |cells: &[&Term]| {
        let fields = keys.iter().zip(cells).map(|(key, cell)| key.paired((*cell).clone()));
        table.derive(Kind::Record, "", fields.collect())
    };
    table.list(&Vec::from_iter(cells.chunks(keys.len()).map(row)))
}

fn effect(term: &Term) -> Option<Effect> {
    javascript_assertions::effect(term)
        .or_else(|| control(term))
        .or_else(|| mock(term))
        .or_else(|| providers(term))
}

fn control(call: &Term) -> Option<Effect> {
    let first = call.arguments().first();
    if call.name() == "exit" && call.root() == "process" {
        return super::exits(call);
    }
    let is_context = call.receiver().is_none_or(|receiver| {
        matches!(
            receiver.name(),
            "test"
                | "t"
                | "ctx"
                | "context"
                | "testInfo"
                | "info"
                | "describe"
                | "jest"
                | "expect"
                | "assert"
                | "done"
        )
    });
    let mut case = Case::new(call, call);
    match call.name() {
        "on" if matches!(call.root(), "cy" | "Cypress")
            && matches!(first?.text(), "fail" | "uncaught:exception") =>
        {
            case.hindrances.push(Hindrance::new(
                Hinders::Swallows,
                "has its failure taken by a handler",
                call,
            ));
        }
        _ if call.kind() != Kind::Call || !is_context => return None,
        "fail" | "unreachable" if call.root() != "test" => return Some(Effect::Fails),
        "done" | "reject" if first.is_some_and(|error| !error.is_null()) => return Some(Effect::Fails),
        "extend"
            if ["toBe", "toEqual", "toStrictEqual", "toContain", "toThrow"]
                .iter()
                .any(|name| first.is_some_and(|own| own.field(name).is_some())) =>
        {
            case.hindrances.push(Hindrance::new(
                Hinders::Swallows,
                "is judged by a matcher that the file redefines",
                call,
            ));
        }
        "pending" => modify(&mut case, "skip", None, call),
        word @ ("skip" | "todo" | "fixme" | "fail" | "retries") => modify(&mut case, word, first, call),
        "retryTimes" => modify(&mut case, "retries", first, call),
        "configure" => modify(&mut case, "retries", first?.field("retries"), call),
        _ => {}
    }
    case.hindrances.pop().map(Effect::Hinders)
}

fn mock(call: &Term) -> Option<Effect> {
    let links = call.links();
    let is_stand_in =
        |link: &&Term| STAND_INS.contains(&link.name().trim_end_matches("Once")) && link.kind() == Kind::Call;
    let has_stand_in = links.iter().any(is_stand_in);
    let is_library = matches!(
        call.root(),
        "jest" | "vi" | "vitest" | "mock" | "t" | "sinon" | "sandbox" | "cy" | "spyOn" | "td"
    );
    let found = links.iter().filter(|_| is_library).find_map(|link| match (link.name(), link.arguments()) {
        ("mock" | "doMock" | "unstable_mockModule" | "module" | "setMock", [module, rest @ ..]) => {
            module_mock(module, rest.first(), call)
        }
        ("spyOn", [owner, name, ..]) if has_stand_in => Some(Mock::named(Some(owner), name.text(), call)),
        ("stub" | "replace" | "replaceProperty", [owner, name, ..]) | ("method", [owner, name, _, ..]) => {
            Some(Mock::named(Some(owner), name.text(), call))
        }
        _ => None,
    });
    found.map(|mock| Effect::Mocks(vec![mock], None))
}

/// The classes that NestJS's or Angular's test module is told to replace.
fn providers(call: &Term) -> Option<Effect> {
    let replaced = |provider: &Term| {
        let class = provider.field("provide")?;
        let other = provider.field("useValue").or(provider.field("useClass"))?;
        (other.name() != class.name()).then(|| Mock::named(None, class.name(), provider))
    };
    let mocks = |link: &Term| match (link.name(), link.arguments()) {
        ("overrideProvider", [class, ..]) => vec![Mock::named(None, class.name(), link)],
        ("createTestingModule" | "configureTestingModule", [module, ..]) => {
            module.field("providers").into_iter().flat_map(Term::parts).filter_map(replaced).collect()
        }
        _ => Vec::new(),
    };
    let mocks: Vec<Mock> = call.links().into_iter().flat_map(mocks).collect();
    (!mocks.is_empty()).then_some(Effect::Mocks(mocks, None))
}

fn module_mock(module: &Term, factory: Option<&Term>, call: &Term) -> Option<Mock> {
    let specifier = module.arguments().first().unwrap_or(module);
    if specifier.kind() != Kind::Text || factory.is_some_and(|options| options.field("spy").is_some()) {
        return None;
    }
    let exports = factory.and_then(|factory| factory.walk().find(|term| term.kind() == Kind::Record));
    let keeps_the_rest =
        exports.filter(|exports| exports.parts().iter().any(|part| part.is(Kind::Operator, "...")));
    let only = keeps_the_rest.map(|exports| exports.pairs().map(|(key, _)| key.text().to_owned()).collect());
    Some(Mock {
        target: Target::Module { specifier: specifier.text().to_owned(), only },
        span: call.span().clone(),
    })
}
