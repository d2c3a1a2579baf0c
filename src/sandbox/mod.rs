//! QuickJS in a child process, and the Page API as scripts see it.
