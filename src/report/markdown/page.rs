//! Markdown that never outgrows its limit. Only whole items are left out, so no fence or element stays open.

/// Kept free, for closing a section and saying what it leaves out.
const RESERVE: usize = 200;

pub(super) struct Page {
    text: String,
    limit: usize,
}

impl Page {
    pub(super) fn new(limit: usize) -> Self {
        Self { text: String::new(), limit }
    }

    pub(super) fn paragraph(&mut self, text: &str) {
        if !text.is_empty() && self.text.len() + text.len() + RESERVE <= self.limit {
            self.text += text.trim_end();
            self.text += "\n\n";
        }
    }

    /// Takes at most `percent` of the page, and nothing if there are no items.
    pub(super) fn section(&mut self, head: &str, items: impl IntoIterator<Item = String>, percent: usize) {
        self.enclosed(head, items, "", percent);
    }

    pub(super) fn folded(
        &mut self,
        summary: &str,
        head: &str,
        items: impl IntoIterator<Item = String>,
        percent: usize,
    ) {
        self.enclosed(
            &format!("<details><summary>{summary}</summary>\n\n{head}"),
            items,
            "</details>\n\n",
            percent,
        );
    }

    fn enclosed(&mut self, head: &str, items: impl IntoIterator<Item = String>, foot: &str, percent: usize) {
        let mut items = items.into_iter().peekable();
        let end = self.limit.min(self.text.len() + self.limit * percent / 100).saturating_sub(RESERVE);
        if items.peek().is_none() || self.text.len() + head.len() > end {
            return;
        }
        self.text += head;
        let mut left_out = 0;
        for item in items {
            if self.text.len() + item.len() < end {
                self.text += &item;
                self.text += "\n";
            } else {
                left_out += 1;
            }
        }
        if left_out > 0 {
            self.text += &format!("\n_And {left_out} more, for which there is no room here._\n");
        }
        self.text += "\n";
        self.text += foot;
    }

    pub(super) fn finish(self) -> String {
        self.text
    }
}
