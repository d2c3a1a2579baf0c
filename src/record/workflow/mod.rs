//! Running one workflow in the browser.

mod attempt;
mod checks;
mod lookout;
pub(crate) mod replay;
mod revisit;

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

pub(crate) use self::checks::arrives;
use super::Job;
use crate::browser::{self, Browser, StorageState};
use crate::error::{Error, Result};
use crate::evidence::{Attempt, Failure, FailureKind, Step};
use crate::process;

const INTERRUPT_POLL: Duration = Duration::from_millis(100);

/// What a workflow leaves for those that need it.
#[derive(Clone, Default)]
pub(crate) struct Handover {
    /// The route parameters from `provide`.
    pub(crate) provided: BTreeMap<String, String>,
    storage: StorageState,
    /// The passwords and tokens that it came across, which the next workflow must hide too.
    mask: crate::evidence::capture::Mask,
}

enum News {
    Step(Step),
    Ended(Box<(Attempt, Handover)>),
}

struct Order {
    job: Job,
    news: mpsc::Sender<News>,
    /// Closed when the caller no longer waits.
    wanted: oneshot::Receiver<()>,
}

/// One browser, for as many attempts as are wanted, from several threads at once.
pub(crate) struct Recorder {
    orders: Option<UnboundedSender<Order>>,
    thread: Option<JoinHandle<Result<()>>>,
}

impl Recorder {
    pub(crate) fn launch(headed: bool) -> Result<Self> {
        let program = browser::find()?;
        let (orders, mut inbox) = unbounded_channel::<Order>();
        let (started, start) = mpsc::channel();
        let serve = move || async move {
            let browser = Browser::launch(&program, headed).await?;
            let _ = started.send(());
            while let Some(Order { job, news, wanted }) = inbox.recv().await {
                let (browser, steps) = (browser.clone(), news.clone());
                tokio::task::spawn_local(async move {
                    let on_step = Box::new(move |step: &Step| drop(steps.send(News::Step(step.clone()))));
                    let ended = attempt::run(&browser, &job, on_step, async { drop(wanted.await) }).await;
                    let _ = news.send(News::Ended(Box::new(ended)));
                });
            }
            browser.close();
            Ok(())
        };
        let thread =
            std::thread::Builder::new().stack_size(16 << 20).spawn(move || browser::run_local(serve())?)?;
        if start.recv().is_err() {
            return Err(thread
                .join()
                .ok()
                .and_then(Result::err)
                .unwrap_or_else(|| Error::browser("the browser did not start")));
        }
        Ok(Self { orders: Some(orders), thread: Some(thread) })
    }

    /// `progress` hears of each step as it ends.
    pub(crate) fn attempt(&self, job: &Job, progress: &(dyn Fn(&Step) + Sync)) -> (Attempt, Handover) {
        let (news, inbox) = mpsc::channel();
        let (_waiting, wanted) = oneshot::channel();
        self.orders.as_ref().and_then(|orders| orders.send(Order { job: job.clone(), news, wanted }).ok());
        let reason = loop {
            match inbox.recv_timeout(INTERRUPT_POLL) {
                Ok(News::Ended(ended)) => return *ended,
                _ if process::check_interrupt().is_err() => break "interrupted",
                Ok(News::Step(step)) => progress(&step),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break "the recorder stopped",
            }
        };
        (Attempt::failed(Failure::new(FailureKind::BrokeOff, reason)), Handover::default())
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.orders.take();
        self.thread.take().map(JoinHandle::join);
    }
}
