//! Files that are content rather than code: Markdown, data, and whatever cannot be parsed.

use super::summary::{AtLoad, Problem, Summary, Symbol, Target, hash};
use super::{Scan, front_matter, local_url, template};

/// The files that a Markdown page loads: its layout, its images and its imports.
pub(super) fn markdown_urls(source: &str) -> Vec<String> {
    let (front, body) = front_matter(source);
    let values = front
        .lines()
        .filter_map(|line| line.split_once(':'))
        .map(|(_, value)| value.trim().trim_matches(['"', '\'']));
    let paths = values.filter(|value| {
        value.contains('/') && !super::paths::extension(value).is_empty() && !value.contains(' ')
    });
    let images =
        body.split("![").skip(1).filter_map(|image| image.split_once("](")?.1.split([')', ' ']).next());
    let prose: String = body.split("```").step_by(2).collect();
    let statements = prose.split("\n\n").filter(|block| {
        block.trim_start().starts_with("import ") || block.trim_start().starts_with("export ")
    });
    // mdsvex and Vue's Markdown plugins take theirs from a `<script>`.
    let markup = template::read(&prose);
    let imports = statements.chain(markup.blocks.iter().map(|&(_, code)| code)).flat_map(|code| {
        Scan::of(code).specifiers().map(|(specifier, _)| specifier.to_owned()).collect::<Vec<_>>()
    });
    paths.chain(images).filter_map(local_url).chain(markup.urls).chain(imports).collect()
}

pub(super) fn markdown(source: &str) -> Summary {
    let body = front_matter(source).1;
    let is_plain = |line: &&str| {
        line.contains(char::is_alphabetic) && !line.contains(['[', '`', '<', '*', '_', '|', '{', '\'', '"'])
    };
    let lines = body.lines().map(|line| line.trim_start_matches(['#', '-', '>', ' '])).filter(is_plain);
    let mut symbol = Symbol {
        shape: hash(source.as_bytes()),
        texts: lines.map(str::to_owned).collect(),
        ..Symbol::default()
    };
    // Nuxt Content calls a component as `::name`.
    let blocks = body.lines().filter_map(|line| {
        line.trim_start().strip_prefix("::")?.trim_start_matches(':').split(['{', ' ']).next()
    });
    let tags = blocks
        .filter_map(|name| name.split_at_checked(1))
        .map(|(initial, rest)| initial.to_ascii_uppercase() + rest);
    symbol.uses.extend(template::read(body).names.into_iter().chain(tags).map(Target::Global));
    with_loads(symbol, markdown_urls(source))
}

pub(super) fn json(source: &str) -> Summary {
    let canonical = serde_json::from_str::<serde_json::Value>(source).map(|value| value.to_string());
    let shape = hash(canonical.as_deref().unwrap_or(source).as_bytes());
    Summary::whole(Symbol { shape, ..Symbol::default() }, Vec::new())
}

pub(super) fn with_loads(mut symbol: Symbol, specifiers: impl IntoIterator<Item = String>) -> Summary {
    let mut imports = Vec::new();
    specifiers.into_iter().for_each(|specifier| symbol.load(&mut imports, specifier));
    Summary::whole(symbol, imports)
}

/// Every byte counts, it may use all that it seems to import, and it may do anything as it loads.
pub(super) fn unparsed(source: &str, scan: &Scan, problem: Problem) -> Summary {
    let symbol = Symbol { shape: hash(source.as_bytes()), at_load: AtLoad::Acts, ..Symbol::default() };
    let specifiers = scan.specifiers().map(|(specifier, _)| specifier.to_owned());
    Summary { problem: Some(problem), ..with_loads(symbol, specifiers) }
}
