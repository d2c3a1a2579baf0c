//! Nuxt's layouts and middleware, which a page picks by name.

use super::nuxt::meta;
use super::site::{Root, Site};
use crate::impact::evaluate::At;
use crate::impact::files::FileId;
use crate::impact::paths;
use crate::impact::source::{Value, same_tag};

/// Gives each layout or middleware to the pages that name it. If none does, code may pick it for any.
pub(super) fn add_named(site: &mut Site<'_>, dir: &str, key: &str) {
    let choices: Vec<Vec<At<'_>>> = site
        .pages
        .values()
        .map(|page| {
            page.own
                .iter()
                .chain(&page.around)
                .filter_map(|root| meta(site, root.file(), key))
                .flat_map(At::items)
                .collect()
        })
        .collect();
    let pickers =
        site.mentioning(&["NuxtLayout", "nuxt-layout", "setPageLayout", "appLayout", "appMiddleware"]);
    let pickers: Vec<(FileId, String)> =
        pickers.into_iter().map(|file| (file, site.project.text(file))).collect();
    for (file, path) in site.under(dir) {
        let name = paths::without_extension(path).trim_end_matches("/index").replace('/', "-");
        let is_it = |choice: &At<'_>| choice.text().is_some_and(|text| same_tag(&text, &name));
        let is_computed = |choice: &At<'_>| {
            key == "layout" && choice.text().is_none() && !matches!(choice.value, Value::Bool(_))
        };
        let is_default = key == "layout" && name == "default";
        let picking: Vec<FileId> = pickers
            .iter()
            .filter(|(_, source)| may_pick(source, key, &name))
            .map(|&(file, _)| file)
            .collect();
        let is_a_page = |&file: &FileId| site.pages.values().any(|page| page.file == file);
        let is_chosen = (is_default || choices.iter().flatten().any(is_it)) && picking.iter().all(is_a_page);
        for (page, choices) in site.pages.values_mut().zip(&choices) {
            // A `<NuxtLayout>` without a name shows the default one.
            let falls_back =
                || pickers.iter().any(|(file, source)| *file == page.file && source.contains("<NuxtLayout>"));
            if !is_chosen
                || is_default && (choices.is_empty() || falls_back())
                || choices.iter().any(|choice| is_it(choice) || is_computed(choice))
                || page.own.iter().chain(&page.around).any(|root| picking.contains(&root.file()))
            {
                page.around.push(Root::File(file));
            }
        }
    }
}

/// Whether a file picks a layout or a middleware by other means than `definePageMeta`.
fn may_pick(source: &str, key: &str, name: &str) -> bool {
    let after = |start: &'static str| source.split(start).skip(1).map(str::trim_start);
    // What is not a plain string may be any name.
    let may_be_it = |value: &str| {
        let text = value.strip_prefix(['"', '\'']).and_then(|rest| rest.split(['"', '\'']).next());
        !value.starts_with("false") && text.is_none_or(|text| same_tag(text, name))
    };
    if key != "layout" {
        return after("appMiddleware:").any(may_be_it);
    }
    let tags = after("<NuxtLayout").chain(after("<nuxt-layout")).filter_map(|rest| rest.split('>').next());
    let mut names = tags.map(|tag| match tag.split_once("name=") {
        Some((before, value)) => before.ends_with(':') || may_be_it(value),
        None => tag.contains(":name") || tag.contains("v-bind"),
    });
    names.any(|is_it| is_it) || after("setPageLayout(").chain(after("appLayout:")).any(may_be_it)
}
