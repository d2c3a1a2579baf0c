//! A warm browser for `run` and sessions.
