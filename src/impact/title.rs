//! A page's title, from its route and from what its own file calls it.

use super::source::front_matter;

/// "Account orders", or "Cart: Your basket" where the page has a name of its own.
pub(super) fn of(pattern: &str, source: Option<&str>) -> String {
    let route = from_route(pattern);
    match source.and_then(from_source) {
        Some(name) if name.to_lowercase().contains(&route.to_lowercase()) => name,
        Some(name) if !route.to_lowercase().contains(&name.to_lowercase()) => format!("{route}: {name}"),
        _ => route,
    }
}

fn from_route(pattern: &str) -> String {
    let segments = || pattern.split('/').filter(|segment| !segment.is_empty());
    let fixed = segments().filter(|segment| !segment.contains([':', '*']));
    let mut words: Vec<String> =
        fixed.map(|segment| segment.trim_end_matches(".html").replace(['-', '_'], " ")).collect();
    match segments().next_back() {
        None => return "Home".to_owned(),
        Some("*") if words.is_empty() => return "Any other page".to_owned(),
        Some(last) if words.is_empty() => words.push(last.trim_matches([':', '?', '@']).to_owned()),
        Some(last) if last.contains([':', '*']) => words.push("detail".to_owned()),
        Some(_) => {}
    }
    let joined = words.join(" ");
    let mut letters = joined.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn from_source(source: &str) -> Option<String> {
    let element = |tag: &str| {
        source
            .split_once(tag)?
            .1
            .split_once('>')?
            .1
            .split_once('<')
            .filter(|(_, after)| after.starts_with('/'))
            .map(|(text, _)| text)
    };
    let declared = || {
        let start = ["metadata", "useHead(", "useSeoMeta(", " meta", "head:"]
            .iter()
            .find_map(|sign| source.find(sign))?;
        let value = source[start..].split_once("title:")?.1.trim_start();
        value.strip_prefix(['\'', '"'])?.split(&value[..1]).next()
    };
    let in_front = front_matter(source)
        .0
        .lines()
        .find_map(|line| line.strip_prefix("title:"))
        .map(|title| title.trim().trim_matches(['\'', '"']));
    let names = [in_front, declared(), element("<h1"), element("<title")].into_iter().flatten();
    let mut names = names.map(|name| {
        html_escape::decode_html_entities(&name.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
    });
    names.find(|name| {
        name.contains(char::is_alphabetic) && name.chars().count() <= 60 && !name.contains(['{', '}', '%'])
    })
}
