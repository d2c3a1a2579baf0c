//! The browser engine, the sandbox and sessions.
