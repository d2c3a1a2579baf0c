//! A US keyboard. Text that it has no key for is inserted, as an input method would.

use std::cell::RefCell;
use std::rc::Rc;

use chromiumoxide::cdp::browser_protocol::input::{self, DispatchKeyEventType};
use futures::future::join_all;
use serde::Deserialize;

use super::cdp::Reply;
use super::frame::Realm;
use super::mouse::pause;
use super::{Fault, Outcome, Page};
use crate::evidence::capture::Mask;

/// Each key that types a sign: its code, its virtual key, and what it types without and with Shift.
const SIGNS: [(&str, i64, char, char); 12] = [
    ("Backquote", 192, '`', '~'),
    ("Minus", 189, '-', '_'),
    ("Equal", 187, '=', '+'),
    ("BracketLeft", 219, '[', '{'),
    ("BracketRight", 221, ']', '}'),
    ("Backslash", 220, '\\', '|'),
    ("Semicolon", 186, ';', ':'),
    ("Quote", 222, '\'', '"'),
    ("Comma", 188, ',', '<'),
    ("Period", 190, '.', '>'),
    ("Slash", 191, '/', '?'),
    ("Space", 32, ' ', ' '),
];

/// With Num Lock off: each key's code, its virtual key, and its name or its sign.
const KEYPAD: [(&str, i64, &str); 15] = [
    ("NumpadAdd", 107, "+"),
    ("NumpadSubtract", 109, "-"),
    ("NumpadMultiply", 106, "*"),
    ("NumpadDivide", 111, "/"),
    ("NumpadDecimal", 46, "Delete"),
    ("Numpad0", 45, "Insert"),
    ("Numpad1", 35, "End"),
    ("Numpad2", 40, "ArrowDown"),
    ("Numpad3", 34, "PageDown"),
    ("Numpad4", 37, "ArrowLeft"),
    ("Numpad5", 12, "Clear"),
    ("Numpad6", 39, "ArrowRight"),
    ("Numpad7", 36, "Home"),
    ("Numpad8", 38, "ArrowUp"),
    ("Numpad9", 33, "PageUp"),
];

/// In the order of their bits in the protocol.
const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];

#[derive(Debug, PartialEq)]
struct Key {
    key: String,
    code: String,
    virtual_key: i64,
    text: Option<String>,
}

impl Key {
    /// `name` is a character, a key such as `Enter`, or a code such as `KeyA`, which alone heeds Shift.
    fn named(name: &str, shift: bool) -> Option<Self> {
        let letters = ('A'..='Z').map(|it| (format!("Key{it}"), it as i64, it.to_ascii_lowercase(), it));
        let digits = ('0'..='9')
            .zip(")!@#$%^&*(".chars())
            .map(|(it, upper)| (format!("Digit{it}"), it as i64, it, upper));
        let signs =
            SIGNS.map(|(code, virtual_key, lower, upper)| (code.to_owned(), virtual_key, lower, upper));
        for (code, virtual_key, lower, upper) in letters.chain(digits).chain(signs) {
            let by_code = (code == name).then_some(if shift { upper } else { lower });
            if let Some(sign) = by_code.or([lower, upper].into_iter().find(|sign| name.chars().eq([*sign]))) {
                return Some(Self { key: sign.to_string(), code, virtual_key, text: Some(sign.to_string()) });
            }
        }
        if let Some(&(code, virtual_key, key)) = KEYPAD.iter().find(|(code, ..)| *code == name) {
            let digit = code.strip_prefix("Numpad").filter(|_| shift).and_then(|it| it.parse::<i64>().ok());
            let (key, virtual_key) =
                digit.map_or((key, virtual_key), |digit| (&code["Numpad".len()..], 96 + digit));
            let text = (key.len() == 1).then(|| key.to_owned());
            return Some(Self { key: key.to_owned(), code: code.to_owned(), virtual_key, text });
        }
        let key = match name {
            "\n" | "\r" | "NumpadEnter" => "Enter",
            "ControlOrMeta" => crate::process::SHORTCUT_KEY,
            _ => MODIFIERS
                .into_iter()
                .find(|it| [format!("{it}Left"), format!("{it}Right")].contains(&name.to_owned()))
                .unwrap_or(name),
        };
        let known = chromiumoxide::keys::get_key_definition(key).filter(|_| key.chars().count() > 1)?;
        let code = match key {
            _ if key != name && name.len() > 1 && name != "ControlOrMeta" => name.to_owned(),
            _ if MODIFIERS.contains(&key) => format!("{key}Left"),
            _ => key.to_owned(),
        };
        Some(Self {
            key: key.to_owned(),
            code,
            virtual_key: known.key_code,
            text: (key == "Enter").then(|| "\r".to_owned()),
        })
    }
}

#[derive(Default)]
pub(super) struct Keyboard {
    held: Vec<Key>,
}

impl Keyboard {
    fn holds(&self, key: &str) -> bool {
        self.held.iter().any(|held| held.key == key)
    }

    pub(super) fn modifiers(&self) -> i64 {
        MODIFIERS.iter().enumerate().map(|(bit, name)| i64::from(self.holds(name)) << bit).sum()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum How {
    Down,
    Up,
    Press,
    Type,
    Insert,
}

#[derive(Deserialize)]
pub(crate) struct Keys {
    how: How,
    text: String,
    /// In milliseconds.
    delay: Option<f64>,
}

/// `Control+Shift+a` is three keys, and `Control++` two.
fn chord(text: &str) -> Vec<&str> {
    match text.strip_suffix('+').filter(|rest| rest.is_empty() || rest.ends_with('+')) {
        Some(rest) => rest.split_terminator('+').chain(["+"]).collect(),
        None => text.split('+').collect(),
    }
}

impl Page {
    /// Teaches `mask` what is typed into a password field.
    pub(crate) async fn use_keys(self: &Rc<Self>, keys: &Keys, mask: &RefCell<Mask>) -> Outcome<()> {
        let Keys { how, text, delay } = keys;
        if matches!(how, How::Type | How::Insert) {
            let secret = mask.borrow().mask_typed(text) != text.as_str();
            let worlds: Vec<_> =
                self.worlds.borrow().iter().filter(|it| it.realm == Realm::Isolated).cloned().collect();
            let answers =
                join_all(worlds.iter().map(|world| world.call::<bool, _>("prepareTyping", secret, None)))
                    .await;
            if answers.into_iter().any(|is_password| is_password.unwrap_or(false)) {
                mask.borrow_mut().learn_password(text);
            }
        }
        match how {
            How::Down => self.input_done(self.key(text, true)?).await,
            How::Up => self.input_done(self.key(text, false)?).await,
            How::Insert => self.insert_text(text).await,
            How::Type => self.type_text(text, *delay).await,
            How::Press => {
                self.press(text, *delay).await?;
                self.main_frame().follow_input().await
            }
        }
    }

    fn key(&self, name: &str, down: bool) -> Outcome<Reply> {
        let mut keyboard = self.keyboard.borrow_mut();
        let named = || {
            Key::named(name, keyboard.holds("Shift"))
                .ok_or_else(|| Fault::refused(format!("Unknown key: \"{name}\"")))
        };
        let (key, again) = (named()?, named()?);
        let repeats = keyboard.held.iter().any(|held| held.code == key.code);
        keyboard.held.retain(|held| held.code != key.code);
        keyboard.held.extend(down.then_some(again));
        let modifiers = keyboard.modifiers();
        drop(keyboard);
        if down && key.key == "Escape" {
            self.cancel_drag();
        }
        // With any modifier but Shift, a key is a shortcut and types nothing.
        let text = key.text.filter(|_| down && modifiers & 0b111 == 0);
        let kind = match (down, &text) {
            (false, _) => DispatchKeyEventType::KeyUp,
            (true, None) => DispatchKeyEventType::RawKeyDown,
            (true, Some(_)) => DispatchKeyEventType::KeyDown,
        };
        let side = [("Left", 1), ("Right", 2)]
            .into_iter()
            .find(|(side, _)| key.code.strip_suffix(side) == Some(&key.key));
        Ok(self.session.send(input::DispatchKeyEventParams {
            modifiers: Some(modifiers),
            windows_virtual_key_code: Some(key.virtual_key),
            location: side.map(|(_, location)| location),
            is_keypad: Some(key.code.starts_with("Numpad")),
            auto_repeat: Some(down && repeats),
            unmodified_text: text.clone(),
            text,
            code: Some(key.code),
            key: Some(key.key),
            ..input::DispatchKeyEventParams::new(kind)
        }))
    }

    pub(super) async fn press(&self, text: &str, delay: Option<f64>) -> Outcome<()> {
        let keys = chord(text);
        if let Some(unknown) = keys.iter().find(|key| Key::named(key, false).is_none()) {
            return Err(Fault::refused(format!("Unknown key: \"{unknown}\"")));
        }
        for key in &keys {
            self.input_done(self.key(key, true)?).await?;
        }
        pause(delay).await;
        self.release_keys(&keys).await
    }

    pub(super) async fn release_keys(&self, keys: &[impl AsRef<str>]) -> Outcome<()> {
        for key in keys.iter().rev() {
            // The key may have closed the page on its way down.
            let _ = self.key(key.as_ref(), false)?.done().await;
        }
        Ok(())
    }

    /// Gives those that were not held already.
    pub(super) async fn hold_modifiers<'a>(&self, wanted: &'a [String]) -> Outcome<Vec<&'a String>> {
        let fresh: Vec<_> = wanted.iter().filter(|name| !self.keyboard.borrow().holds(name)).collect();
        for name in &fresh {
            self.key(name, true)?.done().await?;
        }
        Ok(fresh)
    }

    pub(super) async fn insert_text(&self, text: &str) -> Outcome<()> {
        self.input_done(self.session.send(input::InsertTextParams::new(text))).await
    }

    async fn type_text(&self, text: &str, delay: Option<f64>) -> Outcome<()> {
        for sign in text.chars().map(String::from) {
            if Key::named(&sign, false).is_some() {
                self.press(&sign, delay).await?;
            } else {
                pause(delay).await;
                self.insert_text(&sign).await?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_found_by_sign_name_or_code() {
        let check = |name, shift, wanted: &str| {
            let found =
                Key::named(name, shift).map(|key| format!("{} {} {}", key.key, key.code, key.virtual_key));
            assert_eq!(found.unwrap_or_default(), wanted, "{name}");
        };
        check("a", true, "a KeyA 65");
        check("KeyA", true, "A KeyA 65");
        check("?", false, "? Slash 191");
        check("\n", false, "Enter Enter 13");
        check("ShiftRight", false, "Shift ShiftRight 16");
        check("ArrowLeft", false, "ArrowLeft ArrowLeft 37");
        check("é", false, "");
    }

    #[test]
    fn a_chord_may_end_in_a_plus() {
        assert_eq!(
            [chord("Control+a"), chord("Control++"), chord("+")],
            [vec!["Control", "a"], vec!["Control", "+"], vec!["+"]]
        );
    }
}
