//! The browsers that the daemon keeps warm.

use std::collections::HashMap;
use std::rc::Rc;

use tokio::sync::Mutex;

use super::BrowserChoice;
use crate::browser::{Browser, Context, Emulation, HostRules};
use crate::error::Result;
use crate::sandbox::Scratch;

/// A browser, with the context in which one-off runs keep their named pages.
pub(super) type Warm = (Rc<Browser>, Rc<Context>);

#[derive(Default)]
pub(super) struct Browsers {
    /// Each has a lock of its own, so that one that is slow to start holds up no other.
    slots: std::cell::RefCell<HashMap<BrowserChoice, Rc<Mutex<Option<Warm>>>>>,
}

impl Browsers {
    /// One that has died is replaced.
    pub(super) async fn get(&self, choice: &BrowserChoice, scratch: &Scratch) -> Result<Warm> {
        let slot = self.slots.borrow_mut().entry(choice.clone()).or_default().clone();
        let mut slot = slot.lock().await;
        match slot.take() {
            Some(warm) if warm.0.is_alive() => return Ok(slot.insert(warm).clone()),
            Some((dead, _)) => dead.close(),
            None => {}
        }
        let warm = match choice {
            BrowserChoice::Connect(address) => {
                let browser = Browser::connect(address).await?;
                (browser.clone(), browser.own_context())
            }
            BrowserChoice::Launch { program, headed } => {
                let browser = Browser::launch(program, *headed).await?;
                let context = browser.new_context(HostRules::default(), Emulation::default()).await?;
                context.download_into(&scratch.downloads());
                (browser, context)
            }
        };
        let browser = warm.0.clone();
        // The processes of a browser whose main one was killed go at once, not at the next command.
        tokio::task::spawn_local(async move {
            browser.gone().await;
            browser.close();
        });
        Ok(slot.insert(warm).clone())
    }

    pub(super) fn close_all(&self) {
        for slot in self.slots.take().into_values() {
            slot.try_lock().iter().flat_map(|warm| warm.as_ref()).for_each(|(browser, _)| browser.close());
        }
    }
}
