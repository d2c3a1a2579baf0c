//! Astro: the files of `src/pages`, content collections, and Starlight's documents.

use super::site::{Feed, Site};
use super::{Framework, pattern};
use crate::impact::paths;
use crate::impact::source::Language;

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
        site.add_page(
            pattern::of_file(&paths::without_extension(path).to_lowercase().replace(' ', "-")),
            file,
            [],
        );
    }
    site.add_to_shell(&[&format!("{src}/middleware"), &format!("{src}/middleware/index")]);
    let folder = |name: &str| project.under(&paths::join(&site.root, &format!("{src}/{name}")));
    let config = site.script(&format!("{src}/content.config")).map(|file| file..file + 1);
    let content =
        [folder("content"), folder("data")].into_iter().chain(config).map(|files| (files, "astro:content"));
    let feeds: Vec<_> = content.chain([(folder("actions"), "astro:actions")]).collect();
    site.feeds.extend(feeds.into_iter().map(|(files, module)| Feed {
        files,
        module: Some(module),
        functions: &[],
    }));
}
