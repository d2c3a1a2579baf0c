//! Ports on the loopback interface.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener, TcpStream};
use std::time::Duration;

use crate::error::Result;

/// Whether anything answers on this port. `localhost` can mean either address family.
pub(crate) fn is_listening(port: u16) -> bool {
    [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()].into_iter().any(|address| {
        TcpStream::connect_timeout(&(address, port).into(), Duration::from_millis(250)).is_ok()
    })
}

pub(crate) fn free_port() -> Result<u16> {
    loop {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        if !is_listening(port) {
            return Ok(port);
        }
    }
}
