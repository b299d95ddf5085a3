//! Each protocol against a service that runs in this process, with good requests and bad.
#![cfg(test)]

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};

use bandolier::items::Catalog;
use bandolier::{Account, Rules};
use bandolier_admin::metrics;
use bandolier_admin::query::Responder;
use bandolier_admin::rcon::{self, AskError};
use bandolier_net::memory::{Conditions, Listener};
use bandolier_net::{Client, ClientTransport, Login, ServerConfig};
use bandolier_server::{ConsoleCommand, Service};
use bandolier_world::Game;

const INFO: &[u8] = b"\xff\xff\xff\xffTSource Engine Query\0";

fn loopback(last: u8) -> SocketAddr {
    ([127, 0, 0, last], 0).into()
}

/// A service that this many players have joined, and their connections.
fn service(players: usize) -> (Service, impl Sized) {
    let (game, listener) = (Game::new(Catalog::starter(), Rules::standard()), Listener::new(Conditions::default(), 0));
    let names = (0..players).map(|number| format!("{number:é>32}"));
    let mut clients: Vec<(Client, _)> =
        names.map(|name| (Client::new(Login::new(&name)), listener.dialer().dial(Account::named(&name)))).collect();
    let mut service = Service::from_parts(game, None, None, listener, ServerConfig::default());
    while service.server().players().len() < players {
        clients.iter_mut().for_each(|(client, connection)| connection.receive(client));
        service.step(&mut ());
    }
    (service, clients)
}

#[test]
fn a_query_is_answered_only_for_the_address_that_proved_itself() {
    let ((mut service, _clients), responder) = (service(30), Responder::default());
    service.policy_mut().name = format!("Is\0land{}", "é".repeat(900));
    let status = service.monitor().status();
    for (query, kind) in [(INFO, b'I'), (b"\xff\xff\xff\xffU", b'D'), (b"\xff\xff\xff\xffV", b'E')] {
        let first = [query, &[0xff; 4]].concat();
        let challenge = responder.reply(&first, loopback(1), &status).unwrap();
        let second = [query, &challenge[5..]].concat();
        assert_eq!(responder.reply(&second, loopback(2), &status).unwrap()[4], b'A');

        let reply = responder.reply(&second, loopback(1), &status).unwrap();
        assert!(reply[4] == kind && reply.len() <= 1400);
        assert!(kind != b'I' || reply[6..].starts_with("Islandé".as_bytes()));
        assert!(kind != b'D' || (10..30).contains(&reply[5]));
    }
}

#[test]
fn no_reply_to_a_stranger_is_larger_than_the_request() {
    let (status, responder) = (service(0).0.monitor().status(), Responder::default());
    let (mut random, mut replies) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let mut query = INFO[..random.usize(..=INFO.len())].to_vec();
        if let Some(kind) = query.get_mut(4) {
            *kind = random.choice(*b"TUVWi").unwrap();
        }
        query.extend((0..random.usize(..6)).map(|_| random.u8(..)));
        let reply = responder.reply(&query, loopback(1), &status).unwrap_or_default();
        assert!(reply.len() <= query.len(), "{query:?}");
        replies += usize::from(!reply.is_empty());
    }
    assert!(replies > 1000);
}

#[test]
fn http_answers_two_paths_and_refuses_the_rest() {
    let monitor = service(2).0.monitor();
    let get = |request: &str| String::from_utf8(metrics::respond(request.as_bytes(), &monitor).unwrap()).unwrap();
    assert!(get("GET /metrics?x=1 HTTP/1.0\n\n").contains("\nbandolier_players_online 2\n"));
    assert!(get("HEAD /metrics HTTP/1.1\r\n\r\n").ends_with("close\r\n\r\n"));
    for (request, code) in [
        ("GET /../world HTTP/1.1\r\n\r\n", "404"),
        ("POST /metrics HTTP/1.1\r\n\r\n", "405"),
        ("GET /metrics HTTP/1.1\r\n", "400"),
        (&format!("GET /{} HTTP/1.1\r\n\r\n", "a".repeat(9000)), "400"),
        ("\0\0\0", "400"),
    ] {
        assert_eq!(&get(request)[9..12], code, "{request:.40}");
    }
}

#[test]
fn health_follows_the_ticks() {
    let (mut service, _) = service(0);
    let monitor = service.monitor();
    let health =
        || String::from_utf8(metrics::respond(&b"GET /healthz HTTP/1.1\r\n\r\n"[..], &monitor).unwrap()).unwrap();
    while !health().ends_with("not ticking\n") {
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    assert!(health().starts_with("HTTP/1.1 503"));
    (0..25).for_each(|_| service.step(&mut ()));
    assert!(health().starts_with("HTTP/1.1 200"));
}

#[test]
fn rcon_runs_a_games_own_command_for_the_password_alone() {
    let ((mut service, _), stop) = (service(0), AtomicBool::new(false));
    service.add_command(ConsoleCommand::new("saga", "", "a long tale", |_, _| Ok("né".repeat(5000))));
    assert!(rcon::serve(loopback(1), " ", service.console()).is_err());
    let address = rcon::serve(loopback(1), "secret", service.console()).unwrap();
    let answers = std::thread::scope(|scope| {
        scope.spawn(|| service.run(&stop));
        let answers = ["secret", "Secret"].map(|password| rcon::ask(address, password, "saga"));
        // A command with no login before it, and a length of two gigabytes.
        let replies = [&b"\x0e\0\0\0\x07\0\0\0\x02\0\0\0stop\0\0"[..], b"\xff\xff\xff\x7f"].map(|bytes| {
            let (mut stream, mut reply) = (TcpStream::connect(address)?, Vec::new());
            stream.write_all(bytes).and_then(|()| stream.read_to_end(&mut reply)).map(|_| reply)
        });
        let help = rcon::ask(address, "secret", "help");
        stop.store(true, Ordering::Relaxed);
        (answers, replies, help)
    });
    let ([right, wrong], replies, help) = answers;
    assert!(right.unwrap() == "né".repeat(5000) && matches!(wrong, Err(AskError::WrongPassword)));
    assert_eq!(replies.map(Result::unwrap), [&b"\x0a\0\0\0\xff\xff\xff\xff\x02\0\0\0\0\0"[..], b""]);
    assert!(help.unwrap().contains("a long tale"));
}
