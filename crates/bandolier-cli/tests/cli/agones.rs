//! `serve` beside a mock of Agones' SDK server, which answers as the real one does.
#![cfg(test)]
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::fleet::postgres::TestDatabase;
use crate::folder::Folder;
use crate::running::{Player, Process, Server};

#[derive(Clone)]
struct Mock(Arc<Mutex<Pod>>, u16);

struct Pod {
    state: &'static str,
    annotations: Value,
    has_counter: bool,
    /// How many more connections are dropped unanswered, as if it had yet to start.
    deaf_for: u32,
    /// Each that succeeded, as its method, path and body.
    calls: Vec<String>,
}

impl Mock {
    fn start(change: impl FnOnce(&mut Pod)) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut pod =
            Pod { state: "Scheduled", annotations: Value::Null, has_counter: true, deaf_for: 0, calls: Vec::new() };
        change(&mut pod);
        let mock = Self(Arc::new(pod.into()), listener.local_addr().unwrap().port());
        let own = mock.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|stream| _ = own.answer(&stream)));
        mock
    }

    fn answer(&self, mut stream: &TcpStream) -> Option<()> {
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let header = |name| head.iter().find_map(|line| Some(line.to_lowercase().strip_prefix(name)?.to_owned()));
        let mut body = String::new();
        reader.take(header("content-length: ").map_or(0, |it| it.parse().unwrap())).read_to_string(&mut body).ok()?;
        let (route, mut pod) = (head.first()?.strip_suffix(" HTTP/1.1")?, self.0.lock().unwrap());
        if pod.deaf_for > 0 {
            pod.deaf_for -= 1;
            return None;
        }
        let is_json = header("content-type: ").as_deref() == Some("application/json") && !body.is_empty();
        let (status, answer) = match route {
            "GET /gameserver" => {
                let ports = json!([{ "name": "metrics", "port": 7000 }, { "name": "game", "port": 7777 }]);
                let status = json!({ "state": pod.state, "address": "127.0.0.1", "ports": ports, "players": null });
                (200, json!({ "object_meta": { "name": "pod", "annotations": pod.annotations }, "status": status }))
            }
            _ if !is_json => (400, Value::Null),
            "POST /health" => (200, json!({})),
            "POST /ready" => (200, (pod.state = "Ready", json!({})).1),
            "POST /allocate" => (200, (pod.state = "Allocated", json!({})).1),
            "POST /shutdown" => (200, (pod.state = "Shutdown", json!({})).1),
            "PATCH /v1beta1/counters/players" if pod.has_counter => (200, body.parse().ok()?),
            _ => (500, json!({ "code": 2, "message": "not found", "details": [] })),
        };
        if status == 200 {
            pod.calls.push(format!("{route} {body}"));
        }
        let answer = answer.to_string();
        write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{answer}", answer.len())
            .ok()
    }

    fn command(&self, folder: &Folder, args: &[&str]) -> Command {
        let mut command = folder.command(&["serve", "--listen", "127.0.0.1:0"]);
        command.args(args).env("AGONES_SDK_HTTP_PORT", self.1.to_string());
        command
    }

    fn count(&self, words: &str) -> usize {
        self.0.lock().unwrap().calls.iter().filter(|call| call.contains(words)).count()
    }

    #[track_caller]
    fn await_calls(&self, words: &str, count: usize) {
        let start = Instant::now();
        while self.count(words) < count {
            assert!(start.elapsed() < Duration::from_secs(120), "{:?}", self.0.lock().unwrap().calls);
            thread::sleep(Duration::from_millis(20));
        }
    }
}

#[test]
fn a_server_is_healthy_ready_allocated_counted_and_shut_down() {
    let (folder, mock) = (Folder::with(&[("server.toml", "max_players = 7")]), Mock::start(|pod| pod.deaf_for = 2));
    let mut server = Server::of(&mut mock.command(&folder, &["--config", "server.toml"]));
    mock.await_calls(r#"players {"count":"0","capacity":"7"}"#, 1);
    assert_eq!(mock.0.lock().unwrap().state, "Ready");

    let ash = Player::join(&server, 1, "Ash");
    mock.await_calls(r#""count":"1""#, 1);
    drop(ash);
    mock.await_calls(r#""count":"0""#, 2);
    mock.await_calls("/health", mock.count("/health") + 2);
    server.process.signal("-TERM");
    assert_eq!(server.status(), Some(0));
    assert_eq!(["/ready", "/allocate", "/shutdown"].map(|route| mock.count(route)), [1; 3]);
    assert_eq!(folder.run(&["world", "--json"]).json()[0]["players"][0]["name"], "Ash");
}

#[test]
fn an_allocated_server_is_not_put_back_and_a_missing_counter_is_only_a_warning() {
    let (folder, mock) = (Folder::with(&[]), Mock::start(|pod| (pod.state, pod.has_counter) = ("Allocated", false)));
    let mut server = Server::of(&mut mock.command(&folder, &[]));
    server.logged("which the spec must declare");
    writeln!(server.process.0.stdin.as_ref().unwrap(), "stop").unwrap();
    mock.await_calls("/shutdown", 1);
    server.process.signal("-TERM");
    assert_eq!((server.status(), mock.count("/ready")), (Some(0), 0));

    let output = mock.command(&folder, &[]).env("AGONES_SDK_HTTP_PORT", "http").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("AGONES_SDK_HTTP_PORT should be a port"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn in_a_fleet_it_waits_to_be_allocated_a_world_and_advertises_its_nodes_port() {
    let (folder, mock, database) = (Folder::with(&[]), Mock::start(|_| ()), TestDatabase::new());
    let start = || {
        let mut command = mock.command(&folder, &["--database", &database.url()]);
        Process(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    };
    let worlds = || folder.run(&["world", "--database", &database.url(), "--json"]).json().remove(0)["worlds"].take();

    // A scale-down takes one that never got a world.
    let mut spare = start();
    mock.await_calls("/ready", 1);
    spare.signal("-TERM");
    assert_eq!((spare.0.wait().unwrap().code(), worlds()), (Some(0), json!([])));

    let mut server = start();
    mock.await_calls("/ready", 2);
    let mut pod = mock.0.lock().unwrap();
    (pod.state, pod.annotations) = ("Allocated", json!({ "bandolier/world": "dunes" }));
    drop(pod);
    mock.await_calls("/counters/players", 1);
    while worlds()[0]["address"].is_null() {}
    assert_eq!((&worlds()[0]["name"], &worlds()[0]["address"]), (&json!("dunes"), &json!("127.0.0.1:7777")));
    server.signal("-TERM");
    assert_eq!((server.0.wait().unwrap().code(), mock.count("/ready")), (Some(0), 2));
}
