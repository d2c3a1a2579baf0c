//! `github record`: run the approved commit, with a token that can only read.

use super::job::NO_PULL_REQUEST;
use super::review::Review;
use super::target::Target;
use super::{Job, Outcome, evidence};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::verify::{self, Shard};

impl Job<'_> {
    pub(crate) fn record(&self, shard: Option<Shard>) -> Result<Outcome> {
        let Some(target) = Target::find(self)? else { return Ok(Outcome::idle(NO_PULL_REQUEST)) };
        if self.options.commit.as_ref().is_some_and(|planned| planned != target.commit()) {
            return Ok(Outcome::idle("a newer commit has been pushed, and has a run of its own"));
        }
        // The approval is checked here too: this job can be re-run long after it was withdrawn.
        let review = Review::of(self, &target)?;
        if !review.calls_for_recording() {
            return Ok(Outcome::of(&review, review.unrecorded()));
        }
        let mut out = self.evidence_dir()?;
        out.extend(shard.map(evidence::shard_folder));
        let options = verify::Options {
            out: Some(out),
            shard,
            base_url: review.preview.url().cloned(),
            ..Default::default()
        };
        let ledger = Ledger::open(&review.case.comparison.home)?;
        let results = review.case.verify(&ledger, &review.consent, &options, self.progress)?;
        // `publish` annotates, once it has checked the evidence.
        Ok(Outcome { annotations: Vec::new(), ..Outcome::of(&review, results) })
    }
}
