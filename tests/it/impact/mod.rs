//! From a diff to its pages.
