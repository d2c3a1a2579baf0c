//! From a changed type to the code that a compiler makes from it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::versions::Pair;
use super::{Cause, Reader};
use crate::impact::files::FileId;
use crate::impact::graph::Node;
use crate::impact::roles;
use crate::impact::source::summary::Hash;
use crate::impact::source::{Declaration, Depth, Source, Types};

/// A type, and how much of it must be looked at to see that it has changed.
type Changed<'p> = (&'p str, Depth);

impl<'p> Reader<'p> {
    pub(crate) fn compiled_types(&self, pair: Pair) -> Option<Cause> {
        let (base, head) = (self.versions.base, self.head.project);
        let new =
            pair.new.filter(|&new| head.language(new).is_script() || head.path(new).ends_with(".vue"))?;
        head.resolver.compiles_types(new).then_some(())?;
        let (before, after) = (pair.old.map(|old| base.types(old)), head.types(new));
        let is_moved = |declared: &Declaration| {
            let was =
                before.iter().flat_map(|types| types.named(&declared.name)).next().map(|was| &was.source);
            let (Some(old), Some(Source::Specifier(was)), Source::Specifier(is)) =
                (pair.old, was, &declared.source)
            else {
                return false;
            };
            was != is && {
                let (from, to) =
                    (base.resolver.resolve(old, was).files, head.resolver.resolve(new, is).files);
                to.is_empty() || !self.versions.are_same_files(&from, &to)
            }
        };
        let mut changed = BTreeSet::new();
        for (declared, depth) in
            after.declarations.iter().flat_map(|declared| Depth::BOTH.map(|depth| (declared, depth)))
        {
            let is_same = before.is_some_and(|before| {
                shapes(before, &declared.name, depth) == shapes(after, &declared.name, depth)
            });
            changed.extend((!is_same || is_moved(declared)).then_some((declared.name.as_str(), depth)));
        }
        let content: Vec<_> =
            changed.iter().map(|&(name, depth)| (name, shapes(after, name, depth))).collect();
        let nodes = self.made_from(new, changed);
        (!nodes.is_empty()).then(|| Cause::new("(types)", &content, nodes))
    }

    fn made_from(&self, origin: FileId, changed: BTreeSet<Changed<'p>>) -> Vec<Node> {
        let project = self.head.project;
        let mut pending: Vec<_> = changed.into_iter().map(|changed| (origin, changed)).collect();
        let (mut seen, mut nodes, mut users) = (BTreeSet::new(), BTreeSet::new(), FxHashMap::default());
        while let Some((file, changed @ (name, _))) = pending.pop() {
            if !seen.insert((file, changed)) {
                continue;
            }
            let types = project.types(file);
            if types.named(name).iter().any(|declared| declared.source == Source::Compiled) {
                let at = project.summary(file).symbols.iter().position(|symbol| symbol.name == name);
                nodes.extend(at.map(|at| Node::Symbol(file, at)));
                continue;
            }
            let within = users.entry(file).or_insert_with(|| users_within(types)).get(&changed);
            pending.extend(within.into_iter().flatten().map(|&user| (file, user)));
            pending.extend(self.seeing(file, name).into_iter().map(|user| (user, changed)));
        }
        nodes.into_iter().collect()
    }

    /// The other files in which `name` may mean what it means in `file`.
    fn seeing(&self, file: FileId, name: &str) -> Vec<FileId> {
        let (project, types) = (self.head.project, self.head.project.types(file));
        let mut users = Vec::new();
        if types.may_export(name) {
            let importers = self.head.index.importers(file).iter();
            let may_take =
                importers.filter(|user| !user.by_name || project.scan(user.file).may_mention(name));
            users.extend(may_take.map(|user| user.file));
        }
        // A type may be global, or imported automatically.
        if project.language(file).is_script()
            && types.named(name).iter().any(|declared| declared.source == Source::Here)
        {
            users.extend(project.scanned(project.all(), |scan| scan.may_mention(name)));
        }
        let takes_it = |user: FileId, declared: &Declaration| {
            let Source::Specifier(specifier) = &declared.source else { return false };
            let leads_here = || match &*project.resolver.resolve(user, specifier).files {
                // No import resolves to a declaration file.
                [] => roles::is_declarations(project.path(file)),
                files => files.contains(&file),
            };
            declared.reading(Depth::Members).names.iter().any(|(taken, _)| taken == name) && leads_here()
        };
        users.retain(|&user| {
            let types = project.types(user);
            types.named(name).is_empty() || types.declarations.iter().any(|declared| takes_it(user, declared))
        });
        users
    }
}

/// For each type that a file names, those of the file that it is part of.
fn users_within(types: &Types) -> FxHashMap<Changed<'_>, Vec<Changed<'_>>> {
    let mut users = FxHashMap::<_, Vec<_>>::default();
    for (user, depth) in types.declarations.iter().flat_map(|user| Depth::BOTH.map(|depth| (user, depth))) {
        for (name, used_at) in &user.reading(depth).names {
            users.entry((name.as_str(), *used_at)).or_default().push((user.name.as_str(), depth));
        }
    }
    users
}

fn shapes(types: &Types, name: &str, depth: Depth) -> Vec<Hash> {
    types.named(name).iter().map(|declared| declared.reading(depth).shape).collect()
}
