//! Approvals, attempts and actions, keyed by content.
