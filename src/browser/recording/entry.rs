//! What became of the first address that a script opened. For a session, that is its entry.

use std::rc::{Rc, Weak};

use super::{Call, CallKind, Recording};
use crate::browser::Page;

const MAX_PLACES: usize = 1000;

#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) url: String,
    page: Weak<Page>,
    /// Where it had left its page when the script next acted, and each place that a page went to afterwards.
    pub(crate) places: Vec<String>,
    /// The script has said where it expects a page to be, and was right.
    pub(crate) url_was_checked: bool,
}

impl Entry {
    fn land(&mut self) {
        if self.places.is_empty() {
            self.places.extend(self.page.upgrade().map(|page| page.url()));
        }
    }
}

impl Recording {
    pub(crate) fn note_opened(&self, page: &Rc<Page>, url: &str) {
        let mut entry = self.entry.borrow_mut();
        if entry.is_none() && url.starts_with("http") {
            let (url, page) = (url.to_owned(), Rc::downgrade(page));
            *entry = Some(Entry { url, page, places: Vec::new(), url_was_checked: false });
        }
    }

    pub(crate) fn entry(&self) -> Option<Entry> {
        self.entry.borrow_mut().iter_mut().for_each(Entry::land);
        self.entry.borrow().clone()
    }

    pub(super) fn note_call_began(&self, call: &Call) {
        if call.kind == CallKind::Action {
            self.entry.borrow_mut().iter_mut().for_each(Entry::land);
        }
    }

    pub(super) fn note_call_held(&self, call: &Call) {
        if let Some(entry) = &mut *self.entry.borrow_mut() {
            entry.url_was_checked |= matches!(&*call.api, "expect.toHaveURL" | "page.waitForURL");
        }
    }

    pub(super) fn note_place(&self, page: &Rc<Page>) {
        if let Some(entry) = &mut *self.entry.borrow_mut()
            && (1..MAX_PLACES).contains(&entry.places.len())
        {
            entry.places.push(page.url());
        }
    }
}
