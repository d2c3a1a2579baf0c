//! Tests through the real binary, real git and real Chromium, in one executable.

mod agent;
mod browser;
mod coverage;
mod docs;
mod faults;
mod gate;
mod github;
mod hooks;
mod impact;
mod launch;
mod layers;
mod locks;
mod report;
mod routine;
mod support;
