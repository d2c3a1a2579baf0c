//! The tokens of strings and numbers, whose spelling does not matter, and the strings that name things.

use super::strings;
use super::tokens::Reader;
use super::tree::Node;
use crate::impact::source::media_in;
use crate::impact::source::summary::{ANY_ADDRESS, Literal};

const LONGEST: usize = 400;

impl<'t> Reader<'_, 't> {
    pub(super) fn string(&mut self, value: &str) {
        self.draft.bytes.push(0xfa);
        self.token(value);
    }

    pub(super) fn numeral(&mut self, text: &str) {
        let digits = text.replace('_', "").to_ascii_lowercase();
        let is_octal = digits.starts_with('0') && digits.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
        let value = digits.parse::<f64>().ok().filter(|_| !is_octal);
        self.token(&value.map_or(digits, |value| value.to_string()));
    }

    /// Records a string that may name something, unless it is a piece of a longer one.
    pub(super) fn literal(&mut self, node: Node<'t>) {
        let parent = node.wrapped().parent();
        if strings::is_sum(parent)
            || parent.kind() == "template_substitution" && node.kind() == "identifier"
            || node.text().len() > LONGEST && !may_be_a_long_address(node.text())
        {
            return;
        }
        let mut text = strings::pattern(node, &|name| self.bindings.constants.get(name).cloned());
        // A query may hold spaces.
        if text.starts_with(['/', '*']) && text.contains(char::is_whitespace) {
            text.truncate(text.find('?').unwrap_or(text.len()));
        }
        let may_name = text.contains(['/', '.']) || strings::is_name(node);
        let says_something =
            text.contains(char::is_alphanumeric) || text == ANY_ADDRESS && strings::is_fetched(node);
        if may_name && !text.contains(char::is_whitespace) && says_something {
            self.draft.symbol.literals.push(Literal { text, usage: strings::usage(node) });
        }
    }

    pub(super) fn text(&mut self, node: Node<'t>) {
        if node.kind() != "binary_expression" || strings::is_sum(node) {
            self.literal(node);
        }
        let is_tagged = node.role() == "arguments";
        match strings::value(node).filter(|_| !is_tagged) {
            Some(value) => {
                self.string(&value);
                self.draft.symbol.literals.extend(strings::stylesheets(&value).chain(media_in(&value)));
                if strings::is_label(node) {
                    self.draft.symbol.texts.push(value);
                }
            }
            None => {
                if node.kind() == "template_string" && node.text().contains('/') {
                    self.draft.symbol.literals.extend(media_in(&strings::pattern(node, &|_| None)));
                }
                self.nested(node);
            }
        }
    }
}

/// An address is long for its query, or for the code that computes it.
fn may_be_a_long_address(code: &str) -> bool {
    let mut start = code.bytes().take(LONGEST).take_while(|byte| !byte.is_ascii_whitespace());
    code.len() < 10 * LONGEST
        && start.any(|byte| byte == b'/')
        && start.any(|byte| matches!(byte, b'?' | b'$'))
}
