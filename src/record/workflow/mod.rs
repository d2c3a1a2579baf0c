//! Running one workflow in the browser.

use std::collections::BTreeMap;

use super::Job;
use crate::error::{Error, Result};
use crate::evidence::{Attempt, Failure, FailureKind, Step};

/// What a workflow leaves for those that need it.
#[derive(Clone, Default)]
pub(crate) struct Handover {
    /// The route parameters from `provide`.
    pub(crate) provided: BTreeMap<String, String>,
}

/// One browser, for as many attempts as are wanted, from several threads at once.
pub(crate) struct Recorder;

impl Recorder {
    pub(crate) fn launch(_headed: bool) -> Result<Self> {
        Err(Error::browser("recording is not built yet"))
    }

    /// `progress` hears of each step as it ends.
    pub(crate) fn attempt(&self, _job: &Job, _progress: &(dyn Fn(&Step) + Sync)) -> (Attempt, Handover) {
        (
            Attempt::failed(Failure::new(FailureKind::BrokeOff, "recording is not built yet")),
            Handover::default(),
        )
    }
}
