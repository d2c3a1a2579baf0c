//! Plans, approvals and verdicts.
