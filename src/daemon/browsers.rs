//! The browsers that the daemon keeps warm.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use tokio::sync::Mutex;

use super::BrowserChoice;
use crate::browser::{Browser, Context, Emulation};
use crate::error::Result;
use crate::sandbox::{AppAccess, Scratch};

pub(super) struct Warm {
    pub(super) browser: Rc<Browser>,
    is_borrowed: bool,
    /// Where one-off runs keep their named pages, by whether the map limits their hosts.
    shared: Mutex<HashMap<bool, Rc<Context>>>,
}

impl Warm {
    /// In the user's own browser, this is the context of their windows.
    pub(super) async fn shared_context(&self, app: &AppAccess, scratch: &Scratch) -> Result<Rc<Context>> {
        let (mut shared, hosts) = (self.shared.lock().await, app.host_rules());
        let context = match shared.entry(hosts.limits() && !self.is_borrowed) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) if self.is_borrowed => place.insert(self.browser.own_context()).clone(),
            Entry::Vacant(place) => {
                let context = self.browser.new_context(hosts.clone(), Emulation::default()).await?;
                context.download_into(&scratch.downloads());
                place.insert(context).clone()
            }
        };
        drop(shared);
        context.set_hosts(hosts).await;
        Ok(context)
    }
}

/// Each browser has a lock of its own, so that one that is slow to start holds up no other.
type Slot = Rc<Mutex<Option<Rc<Warm>>>>;

#[derive(Default)]
pub(super) struct Browsers(RefCell<HashMap<BrowserChoice, Slot>>);

impl Browsers {
    /// One that has died is replaced.
    pub(super) async fn get(&self, choice: &BrowserChoice) -> Result<Rc<Warm>> {
        let slot = self.0.borrow_mut().entry(choice.clone()).or_default().clone();
        let mut slot = slot.lock().await;
        if let Some(warm) = slot.clone().filter(|warm| warm.browser.is_alive()) {
            return Ok(warm);
        }
        let (browser, is_borrowed) = match choice {
            BrowserChoice::Connect(address) => (Browser::connect(address).await?, true),
            BrowserChoice::Launch { program, headed } => (Browser::launch(program, *headed).await?, false),
        };
        let watched = browser.clone();
        // The processes of a browser whose main one was killed go at once, not at the next command.
        tokio::task::spawn_local(async move {
            watched.gone().await;
            watched.close();
        });
        Ok(slot.insert(Rc::new(Warm { browser, is_borrowed, shared: Mutex::default() })).clone())
    }

    pub(super) fn close_all(&self) {
        for slot in self.0.take().into_values() {
            slot.try_lock().iter().flat_map(|warm| warm.as_ref()).for_each(|warm| warm.browser.close());
        }
    }
}
