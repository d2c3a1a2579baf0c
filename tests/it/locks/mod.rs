//! The locks on tests.
