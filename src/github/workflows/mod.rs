//! The workflows that `init --github` prints or writes.

/// Stands where the workflows name the Action, until the user puts in the repository and commit to trust.
pub(crate) const ACTION_PLACEHOLDER: &str = "REPLACE-WITH-OWNER/diffproof@REPLACE-WITH-COMMIT";

const FILES: [(&str, &str); 3] = [
    (".github/workflows/diffproof-trigger.yml", include_str!("diffproof-trigger.yml")),
    (".github/workflows/diffproof.yml", include_str!("diffproof.yml")),
    (".github/workflows/diffproof-nightly.yml", include_str!("diffproof-nightly.yml")),
];

/// Each file's path from the repository's root, and its content.
pub(crate) fn workflow_files() -> Vec<(&'static str, String)> {
    FILES.into_iter().map(|(path, content)| (path, crate::text::with_lf(content))).collect()
}
