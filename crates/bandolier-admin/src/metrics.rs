//! HTTP for monitoring: `/metrics` in Prometheus's text format, and `/healthz`.

use std::io::{self, Read, Write};
use std::net::SocketAddr;
use std::time::Duration;

use bandolier_server::{Monitor, Status};
use prometheus::{Counter, Gauge, Registry, TEXT_FORMAT, TextEncoder};

use crate::tcp::{self, Until};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_REQUEST_BYTES: usize = 8192;
/// A server is unhealthy once it has not ticked, or not saved, for this long.
const UNHEALTHY_AFTER: Duration = Duration::from_secs(5);

/// Answers requests, one for each connection, and returns the address that was bound.
pub fn serve(address: SocketAddr, monitor: Monitor) -> io::Result<SocketAddr> {
    tcp::serve("metrics", address, move |mut stream, _| {
        stream.write_all(&respond(Until::new(stream, REQUEST_TIMEOUT), &monitor)?)
    })
}

/// The protocol without a socket: reads one request, which may be anything, and returns the response.
pub fn respond(mut from: impl Read, monitor: &Monitor) -> io::Result<Vec<u8>> {
    let (mut bytes, mut length) = ([0; MAX_REQUEST_BYTES], 0);
    loop {
        let read = from.read(&mut bytes[length..])?;
        length += read;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        let (code, body) = match request.parse(&bytes[..length]) {
            Ok(httparse::Status::Partial) if read > 0 => continue,
            Ok(httparse::Status::Complete(_)) => route(&request, &monitor.status()),
            _ => ("400 Bad Request", "this is not a request that fits\n".to_owned()),
        };
        let head = format!(
            "HTTP/1.1 {code}\r\nContent-Type: {TEXT_FORMAT}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
            body.len()
        );
        return Ok(if request.method == Some("HEAD") { head } else { head + &body }.into_bytes());
    }
}

fn route(request: &httparse::Request<'_, '_>, status: &Status) -> (&'static str, String) {
    const UNHEALTHY: &str = "503 Service Unavailable";
    match request.path.and_then(|path| path.split('?').next()) {
        _ if !matches!(request.method, Some("GET" | "HEAD")) => ("405 Method Not Allowed", "use GET\n".to_owned()),
        Some("/healthz") if status.updated.elapsed() > UNHEALTHY_AFTER => (UNHEALTHY, "not ticking\n".to_owned()),
        Some("/healthz") if status.unsaved > UNHEALTHY_AFTER => (UNHEALTHY, "not saving\n".to_owned()),
        Some("/healthz") => ("200 OK", "ok\n".to_owned()),
        Some("/metrics") => ("200 OK", metrics(status).expect("the metrics should have valid and distinct names")),
        _ => ("404 Not Found", "there are /metrics and /healthz\n".to_owned()),
    }
}

fn metrics(status: &Status) -> prometheus::Result<String> {
    let registry = Registry::new_custom(Some("bandolier".to_owned()), None)?;
    for (name, help, value) in [
        ("players_online", "Players who are connected.", status.players.len() as f64),
        ("players_max", "The most players who may be.", status.max_players as f64),
        ("save_lag_seconds", "How much of the game a crash would lose.", status.unsaved.as_secs_f64()),
        ("world_log_bytes", "The length of the world's write-ahead log.", status.log_bytes as f64),
    ] {
        let gauge = Gauge::new(name, help)?;
        gauge.set(value);
        registry.register(Box::new(gauge))?;
    }
    for (name, help, value) in [
        ("ticks_total", "Ticks that have run.", status.ticks as f64),
        ("slow_ticks_total", "Ticks that took longer than their 20 ms.", status.slow_ticks as f64),
        ("tick_seconds_total", "The time that all ticks took.", status.tick_time.as_secs_f64()),
        ("sent_bytes_total", "Bytes sent to players.", status.bytes_sent as f64),
        ("received_bytes_total", "Bytes received from players.", status.bytes_received as f64),
    ] {
        let counter = Counter::new(name, help)?;
        counter.inc_by(value);
        registry.register(Box::new(counter))?;
    }
    TextEncoder::new().encode_to_string(&registry.gather())
}
