//! Reads values across files without running them: enough for route tables and configuration.

use super::files::FileId;
use super::project::Project;
use super::source::Value;

/// How many references one look-up follows. Cycles end here too.
const FUEL: usize = 200;

/// A value, and the file whose names it uses.
#[derive(Clone, Copy)]
pub(super) struct At<'p> {
    pub project: &'p Project<'p>,
    pub file: FileId,
    pub value: &'p Value,
}

impl<'p> At<'p> {
    pub(super) fn export(project: &'p Project<'p>, file: FileId, name: &str) -> Option<Self> {
        export(project, file, name, &mut { FUEL })
    }

    /// Every value in a file, at any depth, that passes `test`; but none inside one that does.
    pub(super) fn search(project: &'p Project<'p>, file: FileId, test: impl Fn(&Value) -> bool) -> Vec<Self> {
        project.outline(file).values().flat_map(|value| Self { project, file, value }.inside(&test)).collect()
    }

    pub(super) fn inside(self, test: impl Fn(&Value) -> bool) -> Vec<Self> {
        let mut found = Vec::new();
        self.value.walk(&mut |value| {
            let passes = test(value);
            found.extend(passes.then(|| self.with(value)));
            !passes
        });
        found
    }

    pub(super) fn with(self, value: &'p Value) -> Self {
        Self { value, ..self }
    }

    /// The value behind any names, imports and members, or the last reference that could be followed.
    pub(super) fn resolve(self) -> Self {
        self.follow(&mut { FUEL })
    }

    fn follow(mut self, fuel: &mut usize) -> Self {
        while let Some(next) = self.step(fuel) {
            self = next;
        }
        self
    }

    fn step(self, fuel: &mut usize) -> Option<Self> {
        *fuel = fuel.checked_sub(1)?;
        match self.value {
            Value::Name(name) => {
                let binding =
                    self.project.outline(self.file).bindings.iter().find(|(bound, _)| bound == name);
                binding.map(|(_, value)| self.with(value))
            }
            Value::Import { name: Some(name), .. } => export(self.project, self.module()?, name, fuel),
            Value::Member(object, key) => self.with(object).follow(fuel).member(key, fuel),
            Value::Call(callee, arguments) if callee.name() == "freeze" || is_definer(callee.name()) => {
                arguments.first().map(|value| self.with(value))
            }
            _ => None,
        }
    }

    fn member(self, key: &str, fuel: &mut usize) -> Option<Self> {
        match self.value {
            Value::Import { name: None, .. } => export(self.project, self.module()?, key, fuel),
            Value::Record { fields, .. } => {
                fields.iter().rev().find_map(|(name, value)| match name.as_str() {
                    "..." if *fuel > 0 => self.with(value).follow(fuel).member(key, fuel),
                    name => (name == key).then(|| self.with(value)),
                })
            }
            _ => None,
        }
    }

    /// The file that an import names.
    pub(super) fn module(self) -> Option<FileId> {
        let Value::Import { specifier, .. } = self.value else { return None };
        self.project.resolver.resolve(self.file, specifier).files.first().copied()
    }

    /// A record's field, as it is written.
    pub(super) fn field(self, key: &str) -> Option<Self> {
        self.resolve().member(key, &mut { FUEL })
    }

    pub(super) fn text(self) -> Option<String> {
        self.text_within(&mut { FUEL })
    }

    fn text_within(self, fuel: &mut usize) -> Option<String> {
        let at = self.follow(fuel);
        *fuel = fuel.checked_sub(1)?;
        match at.value {
            Value::Text(text) => Some(text.clone()),
            Value::Join(pieces) => pieces.iter().map(|piece| at.with(piece).text_within(fuel)).collect(),
            Value::Call(callee, arguments) if arguments.is_empty() => {
                at.with(callee).follow(fuel).returned()?.text_within(fuel)
            }
            _ => None,
        }
    }

    /// What a function first returns.
    pub(super) fn returned(self) -> Option<Self> {
        let Value::Function { returns, .. } = self.value else { return None };
        returns.first().map(|value| self.with(value))
    }

    /// A list's items, or the value alone.
    pub(super) fn items(self) -> Vec<Self> {
        let at = self.resolve();
        match at.value {
            Value::List(items) => items.iter().map(|item| at.with(item)).collect(),
            _ => vec![at],
        }
    }

    /// A call's name and arguments.
    pub(super) fn call(self) -> Option<(&'p str, Vec<Self>)> {
        let Value::Call(callee, arguments) = self.value else { return None };
        Some((callee.name(), arguments.iter().map(|argument| self.with(argument)).collect()))
    }
}

/// `defineConfig` and its kin return what they are given.
fn is_definer(name: &str) -> bool {
    name.starts_with("define") && name.ends_with("Config")
}

fn export<'p>(project: &'p Project<'p>, file: FileId, name: &str, fuel: &mut usize) -> Option<At<'p>> {
    *fuel = fuel.checked_sub(1)?;
    let outline = project.outline(file);
    if let Some((_, value)) = outline.exports.iter().find(|(exported, _)| exported == name) {
        return Some(At { project, file, value });
    }
    let starred = outline
        .stars
        .iter()
        .filter_map(|specifier| project.resolver.resolve(file, specifier).files.first().copied());
    let may_hold = |&file: &FileId| {
        project.scan(file).may_mention(name) || super::paths::stem(project.path(file)) == "index"
    };
    starred.filter(may_hold).find_map(|file| export(project, file, name, fuel))
}

pub(super) fn is_call_to(value: &Value, names: &[&str]) -> bool {
    matches!(value, Value::Call(callee, _) if names.contains(&callee.name()))
}
