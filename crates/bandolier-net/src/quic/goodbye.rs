//! Telling a client why its connection ends.
//!
//! QUIC's close packet carries a reason, but it is never retransmitted, and quinn holds it back behind unsent data on a
//! congested link. So the server first sends the reason on a stream of its own, and closes once that is acknowledged.

use std::time::Duration;

use quinn::{Connection, VarInt};
use serde::{Deserialize, Serialize};

use crate::{Disconnect, Goodbye};

/// How long a server tries to get its reason through.
const PATIENCE: Duration = Duration::from_secs(10);
/// A client shows fewer characters than this.
const MAX_CHARS: usize = 1000;

#[derive(Serialize, Deserialize)]
enum Message {
    Closed(String),
    Redirected(String),
    Transferred(String),
}

/// Closes at once, with a reason that may be lost.
pub(super) fn close(connection: &Connection, reason: &Goodbye) {
    connection.close(VarInt::default(), reason.to_string().as_bytes());
}

/// Sends the reason reliably, and then closes. The caller has reset its other stream, so nothing is ahead of it.
pub(super) async fn send(connection: &Connection, reason: &Goodbye) {
    let shorten = |text: &str| text.chars().take(MAX_CHARS).collect();
    let message = match reason {
        Goodbye::Redirected(address) => Message::Redirected(shorten(address)),
        Goodbye::Transferred(address) => Message::Transferred(shorten(address)),
        _ => Message::Closed(shorten(&reason.to_string())),
    };
    let deliver = async {
        let mut stream = connection.open_uni().await.ok()?;
        stream.write_all(&postcard::to_stdvec(&message).ok()?).await.ok()?;
        stream.finish().ok()?;
        stream.stopped().await.ok()
    };
    _ = tokio::time::timeout(PATIENCE, deliver).await;
    close(connection, reason);
}

/// Waits for the server's reason. Returns `None` if the connection ends without one.
pub(super) async fn receive(connection: &Connection) -> Option<Disconnect> {
    let bytes = connection.accept_uni().await.ok()?.read_to_end(8 * MAX_CHARS).await.ok()?;
    Some(match postcard::from_bytes(&bytes).ok()? {
        Message::Closed(reason) => Disconnect::closed(&reason),
        Message::Redirected(address) => Disconnect::redirected(&address),
        Message::Transferred(address) => Disconnect::from(&Goodbye::Transferred(address)),
    })
}
