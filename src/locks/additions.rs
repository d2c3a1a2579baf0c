//! Whether a test file did nothing but gain cases, which a policy may allow.

use rustc_hash::FxHashMap;

use super::model::Test;
use super::revision::Revision;
use super::syntax::{Kind, Term};

/// Names under which a runner calls a function by itself.
const HOOKS: [&str; 7] = ["setup", "teardown", "before", "after", "init", "testmain", "pytest"];

/// All that the file had must be there, unchanged and in order. What is new must be a test, a suite, an
/// import, or a definition that nothing old can see.
pub(super) fn only_cases(
    before: &Revision,
    after: &Revision,
    path: &str,
    old: &[Test],
    new: &[Test],
) -> bool {
    let Some((was, is)) = before.parsed(path).zip(after.parsed(path)).filter(|_| new.len() > old.len())
    else {
        return false;
    };
    let growth = Growth { earlier: &was.root, old, new };
    growth.keeps_imports(&is.root) && growth.only_grew(&was.root, &is.root)
}

struct Growth<'a> {
    earlier: &'a Term,
    old: &'a [Test],
    new: &'a [Test],
}

fn imports(root: &Term) -> FxHashMap<&str, (&str, &str)> {
    let statements = root.walk().filter(|term| term.kind() == Kind::Import);
    statements
        .flat_map(|import| import.pairs().map(|(local, name)| (local.text(), (import.text(), name.text()))))
        .collect()
}

fn is_import(term: &Term) -> bool {
    term.kind() == Kind::Import || term.kind() == Kind::Block && term.parts().iter().all(is_import)
}

impl Growth<'_> {
    fn keeps_imports(&self, root: &Term) -> bool {
        let (was, is) = (imports(self.earlier), imports(root));
        was.iter().all(|(local, source)| is.get(local) == Some(source))
            && is.keys().all(|local| was.contains_key(local) || !self.earlier.mentions(local))
    }

    fn only_grew(&self, was: &Term, is: &Term) -> bool {
        if was == is {
            return true;
        }
        let is_test = self.old.iter().any(|test| test.body == *was);
        if is_test || was.kind() != is.kind() || was.text() != is.text() {
            return false;
        }
        if was.kind() != Kind::Block {
            return was.parts().len() == is.parts().len()
                && was.parts().iter().zip(is.parts()).all(|(was, is)| self.only_grew(was, is));
        }
        // In Rust, the code beside the tests is free.
        let is_rust_file = was == self.earlier
            && was.span().path().ends_with(".rs")
            && was.parts().iter().any(|item| item.kind() == Kind::Class && super::code::is_test_item(item));
        let counts = |statement: &&Term| {
            let is_attribute = statement.kind() == Kind::Call
                && statement.span().path().ends_with(".rs")
                && statement.span().source.text[..statement.span().start].ends_with("#[");
            !is_import(statement)
                && !is_attribute
                && !statement.is_nothing()
                && (!is_rust_file || super::code::is_test_item(statement))
        };
        let holds_tests = self.old.iter().any(|test| within(test, was));
        let mut waiting = was.parts().iter().filter(counts).peekable();
        for statement in is.parts().iter().filter(counts) {
            if waiting.next_if(|old| self.only_grew(old, statement)).is_none()
                && !(holds_tests && self.is_harmless(statement))
            {
                return false;
            }
        }
        waiting.next().is_none()
    }

    fn is_harmless(&self, statement: &Term) -> bool {
        let is_unseen = |name: &str| {
            let is_defined = self
                .earlier
                .walk()
                .any(|term| matches!(term.kind(), Kind::Function | Kind::Class) && term.text() == name);
            !name.is_empty()
                && !is_defined
                && !self.earlier.mentions(name)
                && !HOOKS.iter().any(|hook| name.to_lowercase().replace('_', "").starts_with(hook))
        };
        let holds_test = self.new.iter().any(|test| within(test, statement));
        match statement.kind() {
            Kind::Function | Kind::Class => {
                let acts_alone = statement.part(2).parts().iter().any(|mark| {
                    mark.field("autouse").is_some()
                        || HOOKS.iter().any(|hook| mark.name().to_lowercase().starts_with(hook))
                });
                is_unseen(statement.text()) && !acts_alone
            }
            Kind::Block => statement.parts().iter().all(|inner| self.is_harmless(inner)),
            Kind::Let => {
                is_unseen(statement.part(0).text())
                    && (statement.part(1).is_literal() || statement.part(1).kind() == Kind::Function)
            }
            kind => holds_test && matches!(kind, Kind::Call | Kind::For),
        }
    }
}

fn within(test: &Test, term: &Term) -> bool {
    (term.span().start..=term.span().end).contains(&test.heading.start)
}
