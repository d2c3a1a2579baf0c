//! Reads a script's symbols once all its names are known, and settles what depends on their uses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::Reader;
use super::tree::Node;
use super::{Dialect, Module, Script};
use crate::impact::source::summary::{ANY, AtLoad, Load, Summary, Symbol, Target, hash};

impl<'t> Module<'t> {
    pub(super) fn finish(self, root: Node<'t>, dialect: Dialect) -> Script {
        let Self { mut summary, bindings, exported, keeps_types, is_esm, is_commonjs, .. } = self;
        // A name that is not bound is a type.
        let bound = exported
            .into_iter()
            .filter_map(|(name, local)| Some((name, bindings.targets.get(local)?.clone())));
        summary.exports.extend(bound);
        let mut reader = Reader::new(&bindings, &mut summary, root, keeps_types);
        for (at, nodes) in bindings.nodes.iter().enumerate() {
            reader.read(at, nodes);
        }
        if is_commonjs && summary.export(ANY).is_none() {
            let (names, uses): (Vec<_>, Vec<_>) = summary.exports.iter().cloned().unzip();
            // One export may call another as `exports.other()`.
            let is_the_module = |target: &Target| matches!(target, Target::Global(name) if name == "exports" || name == "module");
            let all = Target::Symbol(summary.symbols.len());
            summary
                .symbols
                .iter_mut()
                .filter(|symbol| symbol.uses.iter().any(is_the_module))
                .for_each(|symbol| symbol.uses.push(all.clone()));
            summary.exports.push(("default".to_owned(), Target::Symbol(summary.symbols.len())));
            summary.symbols.push(gathering("module.exports", &names, uses, AtLoad::Nothing));
        } else if !is_esm && !is_commonjs && !summary.symbols.is_empty() {
            // A classic script's names are global, so any other script on the page may use them.
            let declared = summary.symbols.iter().take(bindings.nodes.len()).enumerate();
            let (names, uses): (Vec<_>, Vec<_>) =
                declared.map(|(at, symbol)| (symbol.name.clone(), Target::Symbol(at))).unzip();
            summary.symbols.push(gathering("(globals)", &names, uses, AtLoad::Acts));
        }
        settle(&mut summary, dialect);
        let mut names: Vec<_> =
            bindings.targets.into_iter().map(|(name, target)| (name.to_owned(), target)).collect();
        names.sort_by(|a, b| a.0.cmp(&b.0));
        Script { summary, names }
    }
}

fn gathering(name: &str, names: &[String], uses: Vec<Target>, at_load: AtLoad) -> Symbol {
    Symbol {
        name: name.to_owned(),
        shape: hash(names.join(" ").as_bytes()),
        uses,
        at_load,
        ..Symbol::default()
    }
}

/// Decides what could not be known until every use was seen.
fn settle(summary: &mut Summary, dialect: Dialect) {
    let mut used = vec![false; summary.symbols.len()];
    let uses = summary
        .symbols
        .iter()
        .enumerate()
        .flat_map(|(at, symbol)| symbol.uses.iter().map(move |target| (Some(at), target)));
    for (user, target) in uses.chain(summary.exports.iter().map(|(_, target)| (None, target))) {
        match *target {
            Target::Symbol(at) if user != Some(at) => used[at] = true,
            Target::Import { import, .. } if summary.imports[import].load == Load::Elided => {
                summary.imports[import].load = Load::Static
            }
            _ => {}
        }
    }
    for import in summary
        .imports
        .iter_mut()
        .filter(|import| import.load == Load::Elided && dialect == Dialect::JavaScript)
    {
        import.load = Load::Static;
    }
    let mut taken = FxHashMap::<String, usize>::default();
    for (symbol, used) in summary.symbols.iter_mut().zip(used) {
        if symbol.part.is_some() {
            symbol.at_load = AtLoad::Nothing;
            let count = taken.entry(symbol.name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                symbol.name = format!("{} ({count})", symbol.name);
            }
        } else if symbol.at_load == AtLoad::Calls && !used {
            // A value that nothing reads is there for what computing it does.
            symbol.at_load = AtLoad::Acts;
        }
        let mut seen = FxHashSet::default();
        symbol.texts.retain(|text| text.contains(char::is_alphabetic) && seen.insert(text.clone()));
    }
}
