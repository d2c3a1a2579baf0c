//! Looking for the plan's texts after each step, since a flow may leave the page that shows them.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use tokio::time::timeout;

use super::checks;
use crate::browser::Page;
use crate::browser::recording::Photographer;
use crate::evidence::Sighting;
use crate::record::differences::Camera;

/// The flow waits meanwhile.
const GLANCE: Duration = Duration::from_secs(2);

pub(super) struct Lookout {
    pub(super) sightings: RefCell<Vec<Sighting>>,
    camera: Option<Rc<Camera>>,
}

impl Lookout {
    pub(super) fn new(texts: &[String], camera: Option<Rc<Camera>>) -> Rc<Self> {
        let unseen = texts.iter().map(|text| Sighting { text: text.clone(), seen: false });
        Rc::new(Self { sightings: RefCell::new(unseen.collect()), camera })
    }

    pub(super) async fn look(&self, page: &Rc<Page>, patience: Duration) {
        let all = self.sightings.borrow().clone();
        let look = async {
            for (index, wanted) in all.iter().enumerate().filter(|(_, it)| !it.seen) {
                let is_shown = matches!(checks::shows(page, &wanted.text).await, Ok(true));
                self.sightings.borrow_mut()[index].seen |= is_shown;
            }
        };
        let _ = timeout(patience, look).await;
    }
}

impl Photographer for Lookout {
    fn picture<'a>(&'a self, page: &'a Rc<Page>, step: usize) -> LocalBoxFuture<'a, Option<String>> {
        let take = async move {
            self.look(page, GLANCE).await;
            self.camera.as_ref()?.picture(page, step).await
        };
        take.boxed_local()
    }
}
