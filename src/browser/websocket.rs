//! Reaching a browser that somebody else started.

use std::rc::Rc;
use std::time::Duration;

use async_tungstenite::tungstenite::Message;
use async_tungstenite::tungstenite::protocol::WebSocketConfig;
use futures::StreamExt;
use tokio::task::{spawn_blocking, spawn_local};

use super::cdp::Connection;
use crate::error::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(10);

/// `address` is the `http:` or `ws:` URL of a browser started with `--remote-debugging-port`.
pub(super) async fn connect(address: &str) -> Result<Rc<Connection>> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::browser(format!("could not connect to {address}: {cause}")).hint(
            "start Chrome with `--remote-debugging-port=9222 --user-data-dir=DIR`, and give that port's URL",
        )
    };
    let mut url = address.to_owned();
    if !address.starts_with("ws") {
        let version = format!("{}/json/version", address.trim_end_matches('/'));
        let ask = move || super::http::agent(PATIENCE).get(version).call()?.body_mut().read_to_string();
        let answer =
            spawn_blocking(ask).await.map_err(|error| failed(&error))?.map_err(|error| failed(&error))?;
        let version: serde_json::Value = serde_json::from_str(&answer).unwrap_or_default();
        url = version["webSocketDebuggerUrl"]
            .as_str()
            .ok_or_else(|| failed(&"no browser is there"))?
            .to_owned();
    }
    let unlimited = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
    let opening = async_tungstenite::tokio::connect_async_with_config(url, Some(unlimited));
    let opened = tokio::time::timeout(PATIENCE, opening).await.map_err(|error| failed(&error))?;
    let (mut writer, mut reader) = opened.map_err(|error| failed(&error))?.0.split();

    let (connection, mut to_write) = Connection::new();
    spawn_local(async move {
        while let Some(text) = to_write.recv().await {
            if writer.send(Message::text(text)).await.is_err() {
                break;
            }
        }
    });
    let receiver = connection.clone();
    spawn_local(async move {
        while let Some(Ok(message)) = reader.next().await {
            receiver.receive(message.to_text().unwrap_or_default());
        }
        receiver.close();
    });
    Ok(connection)
}
