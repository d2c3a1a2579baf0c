//! Opening a script's entry once more, on a phone.
//!
//! Resizing the page under the script could fold a menu that it needs, and by its end it may be signed in and sent
//! elsewhere. So this is a context of its own, which starts as the workflow's did and is not recorded.

use std::cell::OnceCell;
use std::rc::Rc;

use jiff::Timestamp;
use url::Url;

use super::checks::arrives;
use crate::browser::{Browser, CallLog, Context, HostRules, LoadState, Page};
use crate::evidence::traffic::{self, Exchange};
use crate::record::Job;
use crate::record::differences::Camera;

/// Its page stays open until it is dropped.
pub(super) struct Revisit<'a> {
    job: &'a Job,
    url: Url,
    /// When the first visit had settled, and the script began.
    entered_at: Timestamp,
    context: OnceCell<Rc<Context>>,
}

impl<'a> Revisit<'a> {
    /// `page` has just entered. An entry that redirects may be an action, such as signing out, and gets none.
    pub(super) fn of(job: &'a Job, page: &Rc<Page>) -> Option<Self> {
        let url = job.base_url.join(job.script.as_ref().and(job.entry.as_ref())?).ok()?;
        let revisit = Self { job, url, entered_at: Timestamp::now(), context: OnceCell::new() };
        revisit.has_arrived(page).then_some(revisit)
    }

    /// None if opening it writes data, or if the script has used it up, as by deleting what it showed.
    pub(super) async fn open(&self, browser: &Rc<Browser>, hosts: HostRules) -> Option<Rc<Page>> {
        let is_the_entrys = |it: &&Exchange| it.started_date_time.is_none_or(|at| at <= self.entered_at);
        if traffic::exchanges(&self.job.dir).iter().filter(is_the_entrys).any(Exchange::writes) {
            return None;
        }
        let context = browser.new_context(hosts, Camera::phone()?).await.ok()?;
        let context = self.context.get_or_init(|| context);
        let (page, log) = (context.new_page().await.ok()?, CallLog::default());
        context.restore(&self.job.handover.storage, Some(&page)).await.ok()?;
        let request =
            page.main_frame().goto(self.url.as_str(), LoadState::DomContentLoaded, None, &log).await;
        request.ok()??.status().filter(|status| *status < 400 || Some(*status) == self.job.status)?;
        page.settle(&log).await.ok()?;
        self.has_arrived(&page).then_some(page)
    }

    fn has_arrived(&self, page: &Rc<Page>) -> bool {
        Url::parse(&page.url()).is_ok_and(|now| arrives(&self.url, self.job.route.as_deref(), &now))
    }
}

impl Drop for Revisit<'_> {
    fn drop(&mut self) {
        if let Some(context) = self.context.take() {
            tokio::task::spawn_local(async move { context.close().await });
        }
    }
}
