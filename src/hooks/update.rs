//! The lines in which git tells a hook which references are about to move.

use crate::error::{Error, Result};
use crate::git::CommitId;
use crate::text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Update {
    /// The full name of the reference that moves.
    pub(super) reference: String,
    /// None when it is created.
    pub(super) old: Option<CommitId>,
    /// None when it is deleted.
    pub(super) new: Option<CommitId>,
    /// What the user pushed, as a reference or any other revision. A server is not told.
    pub(super) source: String,
}

impl Update {
    /// Lines of `SOURCE NEW REFERENCE OLD`, where the source may have spaces.
    pub(crate) fn of_push(input: &[u8]) -> Result<Vec<Self>> {
        parse_lines(input, "LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID", |line| {
            let [old, reference, new, source] = *line.rsplitn(4, ' ').collect::<Vec<_>>() else {
                return None;
            };
            Self::new(reference, old, new, source)
        })
    }

    /// Lines of `OLD NEW REFERENCE`.
    pub(crate) fn of_receive(input: &[u8]) -> Result<Vec<Self>> {
        parse_lines(input, "OLD-ID NEW-ID REF", |line| {
            let [old, new, reference] = *line.split(' ').collect::<Vec<_>>() else { return None };
            Self::new(reference, old, new, "")
        })
    }

    fn new(reference: &str, old: &str, new: &str, source: &str) -> Option<Self> {
        let id = |hex: &str| CommitId::from_hex(hex.as_bytes()).ok().map(|id| (!id.is_null()).then_some(id));
        Some(Self {
            reference: reference.to_owned(),
            old: id(old)?,
            new: id(new)?,
            source: source.to_owned(),
        })
    }

    pub(super) fn branch(&self) -> Option<&str> {
        self.reference.strip_prefix("refs/heads/")
    }

    /// The reference as people call it.
    pub(super) fn name(&self) -> &str {
        self.branch().unwrap_or(&self.reference)
    }
}

/// A line that is not understood is an error: skipping it would let its commits through.
fn parse_lines(input: &[u8], shape: &str, parse: impl Fn(&str) -> Option<Update>) -> Result<Vec<Update>> {
    let parse = |line: &str| {
        parse(line).ok_or_else(|| {
            Error::usage(format!("`{}` is not a line of {shape}", text::printable(&text::shorten(line, 200))))
                .hint("git runs this command; set it up with `diffproof hook install`")
        })
    };
    text::decode(input).lines().filter(|line| !line.is_empty()).map(parse).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_source_is_read_back(source in "[ -~]{1,30}", id in "[1-9a-f]{40}|[1-9a-f]{64}", end in "\r?\n") {
            let zero = "0".repeat(id.len());
            let updates = Update::of_push(format!("{source} {id} refs/heads/x {zero}{end}").as_bytes()).unwrap();
            let new = CommitId::from_hex(id.as_bytes()).ok();
            prop_assert_eq!(updates, [Update { reference: "refs/heads/x".into(), old: None, new, source }]);
        }

        #[test]
        fn no_line_is_skipped(lines in prop::collection::vec("[0-9a-f ]{1,130}", 1..4)) {
            let input = lines.join("\n");
            for parsed in [Update::of_push(input.as_bytes()), Update::of_receive(input.as_bytes())] {
                prop_assert!(parsed.is_err() || parsed.unwrap().len() == lines.len());
            }
        }
    }
}
