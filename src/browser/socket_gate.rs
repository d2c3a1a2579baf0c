//! Holds WebSockets to the map's hosts. The protocol cannot pause them, so they go through a proxy.

use std::cell::RefCell;
use std::rc::Rc;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, spawn_local};

use super::HostRules;

const MAX_HEAD_BYTES: u64 = 16 << 10;

/// Listens on loopback until it is dropped.
pub(super) struct SocketGate {
    /// For the browser. It sends WebSockets to the `socks` proxy, whatever that proxy's own scheme is.
    pub(super) proxy_rules: String,
    task: JoinHandle<()>,
}

impl SocketGate {
    pub(super) async fn open(hosts: Rc<RefCell<HostRules>>) -> std::io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let proxy_rules = format!("http=direct://;https=direct://;socks=http://{}", listener.local_addr()?);
        let task = spawn_local(async move {
            while let Ok((client, _)) = listener.accept().await {
                spawn_local(tunnel(client, hosts.borrow().clone()));
            }
        });
        Ok(Self { proxy_rules, task })
    }
}

impl Drop for SocketGate {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// A tunnel that is not allowed is simply closed.
async fn tunnel(mut client: TcpStream, hosts: HostRules) -> Option<()> {
    let (mut reader, mut head) = (BufReader::new((&mut client).take(MAX_HEAD_BYTES)), String::new());
    while reader.read_line(&mut head).await.ok()? > "\r\n".len() {}
    let url = hosts.admit(&format!("http://{}", head.strip_prefix("CONNECT ")?.split(' ').next()?)).ok()?;
    // The browser resolves the subdomains of `localhost` itself, and the system may not.
    let host = url.host_str().map(|host| if host.ends_with(".localhost") { "localhost" } else { host })?;
    let mut server = TcpStream::connect(format!("{host}:{}", url.port_or_known_default()?)).await.ok()?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.ok()?;
    tokio::io::copy_bidirectional(&mut client, &mut server).await.ok().map(drop)
}
