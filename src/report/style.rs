//! Colours for the terminal. They are dropped where the output is not one.

use anstyle::{AnsiColor, Style};

use crate::config::Priority;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const WAIT: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const COMMAND: Style = AnsiColor::Cyan.on_default();

/// Styles text that may have come from a branch or a page.
pub(crate) fn paint(style: Style, text: impl AsRef<str>) -> String {
    format!("{style}{}{style:#}", crate::text::printable(text.as_ref()))
}

pub(crate) fn priority(priority: Priority) -> String {
    let colour = match priority {
        Priority::P0 => AnsiColor::Magenta,
        Priority::P1 => AnsiColor::Blue,
        Priority::P2 => AnsiColor::BrightBlack,
    };
    paint(colour.on_default().bold(), priority.to_string())
}
