//! The tokens of markup inside a script: JSX, and the options of Angular's decorators.

use super::strings;
use super::tokens::Reader;
use super::tree::Node;
use crate::impact::source::summary::{Literal, Target, Usage};
use crate::impact::source::{beside, template};

impl<'t> Reader<'_, 't> {
    pub(super) fn element(&mut self, node: Node<'t>) {
        let tag = node.field("open_tag").unwrap_or(node);
        self.group("element", |reader| {
            for child in tag.children() {
                match child.kind() {
                    "identifier" if child.text().starts_with(char::is_lowercase) => {
                        reader.string(child.text())
                    }
                    "jsx_attribute" => reader.group("attribute", |reader| {
                        child.children().for_each(|piece| reader.embedded(piece))
                    }),
                    _ => reader.visit(child),
                }
            }
            reader.token(">");
            if tag != node {
                reader.contents(node, tag);
                // The grammar lets a closing tag have any name.
                let [opened, closed] =
                    [Some(tag), node.field("close_tag")].map(|tag| Some(tag?.field("name")?.text()));
                if opened != closed {
                    reader.token(closed.unwrap_or(""));
                }
            }
        });
    }

    fn embedded(&mut self, node: Node<'t>) {
        match node.kind() {
            "jsx_expression" => node.children().for_each(|inner| self.visit(inner)),
            _ => self.visit(node),
        }
    }

    /// Text is read from between the other children.
    fn contents(&mut self, element: Node<'t>, mut previous: Node<'t>) {
        let mut text = String::new();
        for child in element.children().skip(1) {
            text.push_str(&strings::jsx_text(previous.text_until(child)));
            previous = child;
            let constant = || {
                child.first().map_or(Some(String::new()), |inner| {
                    strings::value(inner).filter(|value| !value.contains('\\'))
                })
            };
            if let Some(constant) = (child.kind() == "jsx_expression").then(constant).flatten() {
                text.push_str(&constant);
                continue;
            }
            if !text.is_empty() {
                self.string(&text);
                self.draft.symbol.texts.push(std::mem::take(&mut text));
            }
            if child.kind() != "jsx_closing_element" {
                self.embedded(child);
            }
        }
    }

    /// Reads one option of a decorator. Returns whether its tokens are then accounted for.
    pub(super) fn decorator_option(&mut self, decorator: &str, option: Node<'t>) -> bool {
        let Some(value) = option.field("value").map(Node::bare) else { return false };
        let text = strings::value(value);
        match (decorator, option.key()) {
            ("NgModule", "declarations" | "exports" | "entryComponents") => {
                self.token(option.key());
                self.listing = true;
                self.visit(value);
                self.listing = false;
                return true;
            }
            ("Component" | "Directive", "selector") | ("Pipe", "name") => {
                self.draft.symbol.provides.extend(text.iter().flat_map(|selector| names_in(selector)));
            }
            ("Component", "template") => {
                let markup = text.unwrap_or_else(|| {
                    strings::pattern(value, &|name| self.bindings.constants.get(name).cloned())
                });
                let found = template::read(&markup);
                found.names.into_iter().for_each(|name| self.refer(Target::Global(name)));
                // The scan does not look into a template, so its files are found by name.
                let files = found.urls.into_iter().map(|text| Literal { text, usage: Usage::Other });
                self.draft.symbol.literals.extend(found.literals.into_iter().chain(files));
                self.draft.symbol.texts.extend(found.texts);
            }
            ("Component", "templateUrl" | "styleUrl" | "styleUrls") => {
                self.token(option.key());
                let paths: Vec<String> = value.descendants().filter_map(strings::value).collect();
                paths.iter().for_each(|path| self.load(beside(path), None));
                return !paths.is_empty();
            }
            _ => {}
        }
        false
    }
}

/// The most telling name in each alternative of a selector: `appTip` in `button[appTip]`.
fn names_in(selector: &str) -> impl Iterator<Item = String> {
    selector.split(',').filter_map(|alternative| {
        let positive = alternative.split(":not").next()?.trim();
        let name = positive.split_once('[').map_or(positive, |(_, attribute)| attribute);
        name.trim_start_matches('.').split([']', '=', '.']).next().map(str::to_owned)
    })
}
