//! Astro: the files of `src/pages`, content collections, and Starlight's documents.

use super::site::{Feed, Site};
use super::{Framework, pattern};
use crate::impact::evaluate::At;
use crate::impact::files::FileId;
use crate::impact::paths;
use crate::impact::source::{Language, Value, front_matter};

pub(super) const ASTRO: Framework = Framework { name: "Astro", packages: &["astro"], aliases: &[], read };

fn read(site: &mut Site<'_>) {
    let project = site.project;
    let src = site.option("astro.config", "srcDir").unwrap_or_else(|| "src".to_owned());
    let shown = |dir: &str| {
        site.under(&format!("{src}/{dir}"))
            .into_iter()
            .filter(|(_, path)| !path.split('/').any(|name| name.starts_with('_')))
            .collect::<Vec<_>>()
    };
    let documents = if site.depends_on("@astrojs/starlight") { shown("content/docs") } else { Vec::new() };
    for (file, path) in shown("pages") {
        let address = pattern::of_file(paths::without_extension(path));
        match project.language(file) {
            Language::Astro | Language::Markdown | Language::Html => site.add_page(address, file, []),
            Language::JavaScript | Language::TypeScript => site.add_endpoint(address, None, file),
            _ => {}
        }
    }
    for (file, path) in
        documents.into_iter().filter(|&(file, _)| project.language(file) == Language::Markdown)
    {
        let by_path = || paths::without_extension(path).to_lowercase().replace(' ', "-");
        site.add_page(pattern::of_file(&slug(site, file).unwrap_or_else(by_path)), file, []);
    }
    let config = site
        .script(&format!("{src}/content.config"))
        .or_else(|| site.script(&format!("{src}/content/config")));
    if site.depends_on("@astrojs/starlight") {
        let translations = site.under(&format!("{src}/content/i18n"));
        site.shell.extend(translations.into_iter().map(|(file, _)| file).chain(config));
    }
    let loaded = config.map(|config| collections(site, config)).unwrap_or_default();
    site.feeds.extend(loaded);
    site.add_to_shell(&[&format!("{src}/middleware"), &format!("{src}/middleware/index")]);
    let folder = |name: &str| project.under(&paths::join(&site.root, &format!("{src}/{name}")));
    let config = config.map(|file| file..file + 1);
    let content =
        [folder("content"), folder("data")].into_iter().chain(config).map(|files| (files, "astro:content"));
    let feeds: Vec<_> = content.chain([(folder("actions"), "astro:actions")]).collect();
    site.feeds.extend(feeds.into_iter().map(|(files, module)| Feed {
        files,
        module: Some(module),
        functions: &[],
        collection: None,
    }));
}

fn slug(site: &Site<'_>, document: FileId) -> Option<String> {
    let text = site.project.scan(document).may_mention("slug").then(|| site.project.text(document))?;
    let slug = front_matter(&text).0.lines().find_map(|line| line.strip_prefix("slug:"))?;
    Some(slug.trim_matches([' ', '\'', '"']).to_owned())
}

/// The collections whose loaders name their files, which may lie anywhere.
fn collections(site: &Site<'_>, config: FileId) -> Vec<Feed> {
    let project = site.project;
    let Some(all @ At { value: Value::Record { fields, .. }, .. }) =
        At::export(project, config, "collections").map(At::resolve)
    else {
        return Vec::new();
    };
    let feed = |(name, _): &(String, Value)| {
        let (_, options) = all.field(name)?.resolve().call()?;
        let (loader, arguments) = options.first()?.field("loader")?.resolve().call()?;
        let argument = arguments.first()?;
        let files = if loader == "glob" {
            let [base, pattern] =
                ["base", "pattern"].map(|key| argument.field(key).and_then(At::text).unwrap_or_default());
            let fixed = paths::dir(pattern.split(['*', '{', '[', '(']).next()?);
            project.under(&paths::join(&site.root, &format!("{base}/{fixed}")))
        } else {
            site.file(&argument.text()?).map(|file| file..file + 1)?
        };
        Some(Feed { files, module: Some("astro:content"), functions: &[], collection: Some(name.clone()) })
    };
    fields.iter().filter_map(feed).collect()
}
