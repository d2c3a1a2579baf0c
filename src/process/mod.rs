//! Children, process groups, ports and signals: all the code that differs between platforms.

mod group;
mod interrupt;
mod platform;
mod port;
mod tls;

pub(crate) use group::{Group, end_of, run, shell};
pub(crate) use interrupt::{catch_interrupts, check_interrupt, despite_interrupt, interrupt};
pub(crate) use platform::*;
pub(crate) use port::{free_port, is_listening};
pub(crate) use tls::enable_tls;
