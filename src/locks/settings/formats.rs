//! JSON, YAML, TOML, INI, XML, Gradle and Make as flat settings.

use serde_json::Value;

use super::Setting;
use crate::locks::syntax::DEEPEST;

pub(super) fn json(text: &str) -> Option<Value> {
    let mut text = text.to_owned();
    json_strip_comments::strip(&mut text).ok()?;
    serde_json::from_str(&text).ok()
}

pub(super) fn yaml(text: &str) -> Option<Value> {
    // The parser takes `version` for the version of diffproof's own format.
    crate::config::parse_yaml("", &format!("\n{text}").replace("\nversion:", "\nformat:")).ok()
}

pub(super) fn flatten(value: &Value) -> Vec<Setting> {
    let mut settings = Vec::new();
    flatten_into(value, &mut Vec::new(), &mut settings);
    settings
}

fn flatten_into(value: &Value, key: &mut Vec<String>, settings: &mut Vec<Setting>) {
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                key.push(name.clone());
                flatten_into(field, key, settings);
                key.pop();
            }
        }
        // tox writes a command as a list of its words.
        Value::Array(commands) if key.last().is_some_and(|name| name == "commands") => {
            let line = |command: &Value| {
                Vec::from_iter(flatten(command).into_iter().map(|word| word.value)).join(" ")
            };
            settings.extend(commands.iter().map(|command| Setting::new(key, &line(command))));
        }
        Value::Array(items) => items.iter().for_each(|item| flatten_into(item, key, settings)),
        Value::String(text) => settings.push(Setting::new(key, text)),
        other => settings.push(Setting::new(key, &other.to_string())),
    }
}

/// An indented line adds a value to the key above it.
pub(super) fn ini(text: &str) -> Vec<Setting> {
    let (mut key, mut settings) = ([String::new(), String::new()], Vec::new());
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        let mut value = line;
        if let Some(section) = line.strip_prefix('[') {
            key[0] = section.trim_end().trim_end_matches(']').to_owned();
            continue;
        } else if let Some((name, rest)) =
            line.split_once(['=', ':']).filter(|_| !line.starts_with([' ', '\t']))
        {
            (key[1], value) = (name.trim().to_owned(), rest);
        }
        settings.extend(Some(Setting::new(&key, value)).filter(|setting| !setting.value.is_empty()));
    }
    settings
}

/// A Maven plugin goes by its artifact's name.
pub(super) fn xml(text: &str) -> Option<Vec<Setting>> {
    let mut depth = 0usize;
    for (start, _) in text.match_indices('<') {
        let tag = text[start..].split('>').next().unwrap_or_default();
        match tag.as_bytes() {
            [_, b'/', ..] => depth = depth.saturating_sub(1),
            [_, b'!' | b'?', ..] | [.., b'/'] => {}
            _ if depth >= DEEPEST => return None,
            _ => depth += 1,
        }
    }
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text.trim_start(), options).ok()?;
    let name = |element: roxmltree::Node| {
        let artifact = element
            .children()
            .find(|child| element.has_tag_name("plugin") && child.has_tag_name("artifactId"));
        artifact.and_then(|artifact| artifact.text()).unwrap_or(element.tag_name().name()).trim().to_owned()
    };
    let leaves =
        document.descendants().filter(|node| node.is_element() && node.first_element_child().is_none());
    let setting = |leaf: roxmltree::Node| {
        let mut key: Vec<String> = leaf.ancestors().filter(roxmltree::Node::is_element).map(name).collect();
        key.reverse();
        Setting::new(&key, leaf.text().or(leaf.attribute("name")).unwrap_or_default())
    };
    Some(leaves.map(setting).collect())
}

/// Each statement, under the headers of the blocks around it.
pub(super) fn gradle(text: &str) -> Vec<Setting> {
    let (mut blocks, mut settings) = (Vec::<String>::new(), Vec::new());
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    for piece in lines.flat_map(|line| line.split_inclusive(['{', '}', ';'])) {
        let statement = piece.trim_end_matches(['{', '}', ';']).trim();
        if piece.ends_with('{') {
            if blocks.len() < DEEPEST {
                blocks.push(statement.to_owned());
            }
            continue;
        }
        if !statement.is_empty() {
            let (name, value) = statement.split_once([' ', '=', '(']).unwrap_or((statement, ""));
            let key: Vec<String> = blocks.iter().cloned().chain(name.split('.').map(str::to_owned)).collect();
            settings.push(Setting::new(&key, value.trim_matches([' ', '=', '(', ')', '"', '\''])));
        }
        if piece.ends_with('}') {
            blocks.pop();
        }
    }
    settings
}

/// The commands of a Makefile by their target, or of a shell script by none.
pub(super) fn recipes(text: &str) -> Vec<Setting> {
    let (mut target, mut settings) = (["scripts".to_owned(), String::new()], Vec::new());
    for line in text.replace("\\\n", " ").lines().map(str::trim_end) {
        match line
            .split_once(':')
            .filter(|(name, rest)| !name.contains([' ', '\t', '#', '=']) && !rest.starts_with('='))
        {
            Some((name, _)) => target[1] = name.to_owned(),
            None if line.is_empty() || line.trim_start().starts_with('#') => {}
            None if line.starts_with([' ', '\t']) => settings.push(Setting::new(&target, line)),
            None => settings.push(Setting::new(&target[..1], line)),
        }
    }
    settings
}
