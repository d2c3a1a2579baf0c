//! A file of markup with scripts and styles inside: an HTML page, or a Vue, Svelte or Astro component.
//!
//! It is one symbol, because its template can use any name in its scripts.

use rustc_hash::FxHashSet;

use super::markup::Tag;
use super::script::{self, Dialect, Script};
use super::summary::{AtLoad, Import, Load, Problem, Summary, Symbol, Target, hash};
use super::template::{self, Template};
use super::{Language, front_matter, style};

/// The code in a component, with the dialect of each piece.
pub(super) fn scripts(source: &str, language: Language) -> Vec<(&str, Dialect)> {
    let (code, body) = split(source, language);
    pieces_of_code(code, &template::read(body), language)
}

/// The files that its markup and styles load.
pub(super) fn urls(source: &str, language: Language) -> Vec<String> {
    let Template { mut urls, blocks, .. } = template::read(split(source, language).1);
    for (tag, contents) in blocks.iter().filter(|(tag, _)| tag.is("style")) {
        urls.extend(style::read(contents, tag.attribute("lang").is_some()).urls);
    }
    urls
}

fn split(source: &str, language: Language) -> (&str, &str) {
    if language == Language::Astro { front_matter(source) } else { ("", source) }
}

fn pieces_of_code<'s>(
    front: &'s str,
    template: &Template<'s>,
    language: Language,
) -> Vec<(&'s str, Dialect)> {
    let blocks = template.blocks.iter().filter(|(tag, _)| is_code(tag)).map(|(tag, code)| {
        let dialect = match tag.attribute("lang") {
            Some("ts" | "typescript") => Dialect::TypeScript,
            Some("tsx") => Dialect::Tsx,
            _ if language == Language::Astro => Dialect::TypeScript,
            _ => Dialect::JavaScript,
        };
        (*code, dialect)
    });
    std::iter::once((front, Dialect::TypeScript))
        .chain(blocks)
        .filter(|(code, _)| !code.trim().is_empty())
        .collect()
}

fn is_code(tag: &Tag<'_>) -> bool {
    tag.is("script")
        && tag
            .attribute("type")
            .is_none_or(|kind| kind == "module" || kind.ends_with("script") || kind.ends_with("babel"))
}

pub(super) fn summarise(source: &str, language: Language) -> Result<Summary, Problem> {
    let (front, body) = split(source, language);
    let mut template = template::read_as(body, language);
    let mut whole = Whole::default();
    // Pug is not markup, so its white space counts and any word may be a name.
    if body.contains("lang=\"pug\"") || body.contains("lang='pug'") {
        whole.bytes.extend_from_slice(body.as_bytes());
        template
            .names
            .extend(body.split(|letter| !super::scan::is_word(letter) && letter != '-').map(str::to_owned));
    }
    let scripts = pieces_of_code(front, &template, language)
        .into_iter()
        .map(|(code, dialect)| script::summarise(code, dialect));
    let scripts: Vec<Script> = scripts.collect::<Result<_, _>>()?;
    let outside = used_outside(&template, &scripts);
    for script in scripts {
        whole.add_script(script, &template, &outside)?;
    }
    for (tag, contents) in template.blocks.iter().filter(|(tag, _)| !is_code(tag)) {
        whole.add_block(tag, contents, language);
    }
    let Whole { mut symbol, mut imports, mut bytes } = whole;
    bytes.extend_from_slice(template.tokens.as_bytes());
    symbol.shape = hash(&bytes);
    symbol.uses.extend(template.names.into_iter().map(Target::Global));
    symbol.literals.extend(template.literals);
    symbol.texts.extend(template.texts);
    template.urls.into_iter().for_each(|url| symbol.load(&mut imports, url));
    let global_styles = global_styles(&template.blocks, language);
    let mut summary = Summary::whole(symbol, imports);
    summary.symbols.extend(global_styles);
    Ok(summary)
}

/// The names that one script may declare for another, for Svelte's `$store`, or for Vue's `v-bind()`.
fn used_outside(template: &Template<'_>, scripts: &[Script]) -> FxHashSet<String> {
    let uses = scripts.iter().flat_map(|script| &script.summary.symbols).flat_map(|symbol| &symbol.uses);
    let unbound = uses.filter_map(|target| if let Target::Global(name) = target { Some(name) } else { None });
    let bindings = template.blocks.iter().flat_map(|(_, css)| css.split("v-bind(").skip(1));
    let in_styles = bindings
        .flat_map(|rest| rest.split([';', '}']).take(1))
        .flat_map(|code| code.split(|letter| !super::scan::is_word(letter)));
    unbound
        .flat_map(|name| [name.as_str(), name.trim_start_matches('$')])
        .chain(in_styles)
        .map(str::to_owned)
        .collect()
}

/// Styles that outlive the component: they apply to every page that has loaded its file.
fn global_styles(blocks: &[(Tag<'_>, &str)], language: Language) -> Option<Symbol> {
    let is_global = |tag: &Tag<'_>, css: &str| match language {
        Language::Vue => tag.attribute("scoped").is_none() && tag.attribute("module").is_none(),
        _ => language == Language::Svelte && css.lines().any(|line| line.trim_start().starts_with(":global")),
    };
    let global = blocks.iter().filter(|(tag, css)| tag.is("style") && is_global(tag, css));
    let tokens: String =
        global.map(|(tag, css)| style::read(css, tag.attribute("lang").is_some()).tokens).collect();
    let symbol = Symbol {
        name: "(global styles)".to_owned(),
        shape: hash(tokens.as_bytes()),
        at_load: AtLoad::Acts,
        ..Symbol::default()
    };
    (!tokens.is_empty()).then_some(symbol)
}

#[derive(Default)]
struct Whole {
    symbol: Symbol,
    imports: Vec<Import>,
    bytes: Vec<u8>,
}

impl Whole {
    fn add_script(
        &mut self,
        script: Script,
        template: &Template<'_>,
        outside: &FxHashSet<String>,
    ) -> Result<(), Problem> {
        let Script { mut summary, names } = script;
        summary.problem.map_or(Ok(()), Err)?;
        let mut uses = Vec::new();
        for (name, target) in names {
            // Vue finds `ScoreLine` as `<score-line>`, and `vFocus` as `v-focus`.
            let in_template = template.names.iter().any(|used| super::same_tag(used, &name));
            if let (true, Target::Import { import, .. }) = (in_template || outside.contains(&name), &target) {
                summary.imports[*import].load = Load::Static;
                self.bytes.extend(name.bytes().chain([0xff]));
                match template.members_of(&name).filter(|_| !outside.contains(&name)) {
                    Some(members) => uses.extend(members.into_iter().map(|member| target.member(member))),
                    None => uses.push(target),
                }
            }
        }
        for (name, target) in summary.exports {
            self.bytes.extend(name.bytes().chain([0xff]));
            uses.push(target);
        }
        for symbol in summary.symbols {
            self.bytes.extend(symbol.name.bytes().chain([0xff]).chain(symbol.shape));
            self.bytes.extend((symbol.statements_before as u32).to_le_bytes());
            uses.extend(symbol.uses);
            self.symbol.literals.extend(symbol.literals);
            self.symbol.texts.extend(symbol.texts);
        }
        uses.extend(summary.stars.iter().map(|&import| Target::Import { import, name: None }));
        for target in uses {
            match target {
                Target::Symbol(at) => self.bytes.extend((at as u32).to_le_bytes()),
                Target::Import { import, name } => {
                    self.symbol.uses.push(Target::Import { import: import + self.imports.len(), name })
                }
                global @ Target::Global(_) => self.symbol.uses.push(global),
            }
        }
        self.imports.append(&mut summary.imports);
        Ok(())
    }

    fn add_block(&mut self, tag: &Tag<'_>, contents: &str, language: Language) {
        let lang = tag.attribute("lang");
        let style = style::read(contents, lang.is_some());
        let is_indented = matches!(lang, Some("sass" | "stylus" | "styl"));
        self.bytes.extend(
            if tag.is("style") && !is_indented { &style.tokens } else { contents }.bytes().chain([0xff]),
        );
        if tag.is("style") {
            style.urls.into_iter().for_each(|url| self.symbol.load(&mut self.imports, url));
        } else if language == Language::Html && tag.attribute("type") == Some("importmap") {
            for url in import_map(contents).into_values() {
                self.symbol.load(&mut self.imports, if url.ends_with('/') { url + "**" } else { url });
            }
        }
    }
}

/// The local entries of an import map.
pub(super) fn import_map(json: &str) -> indexmap::IndexMap<String, String> {
    let map: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
    let entries = map["imports"].as_object().into_iter().flatten();
    entries.filter_map(|(name, url)| Some((name.clone(), super::local_url(url.as_str()?)?))).collect()
}
