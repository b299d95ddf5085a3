//! Any bytes as an RCON packet, a query, an HTTP request and a console line. None panics, and no stranger is amplified.
#![no_main]

use std::cell::RefCell;

use bandolier::items::Catalog;
use bandolier::{Account, Rules};
use bandolier_admin::query::Responder;
use bandolier_admin::{metrics, rcon};
use bandolier_net::ServerConfig;
use bandolier_net::memory::{Conditions, Listener};
use bandolier_server::Service;
use bandolier_world::Game;

thread_local! {
    static SERVICE: RefCell<Service> = RefCell::new(service());
}

fn service() -> Service {
    let mut game = Game::new(Catalog::starter(), Rules::standard());
    game.join(Account::named("ash"), "Ash");
    Service::from_parts(game, None, None, Listener::new(Conditions::default(), 0), ServerConfig::default())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    SERVICE.with_borrow_mut(|service| {
        let monitor = service.monitor();
        _ = rcon::Packet::read(bytes);
        assert!(metrics::respond(bytes, &monitor).is_ok_and(|response| response.starts_with(b"HTTP/1.1 ")));
        // A new responder has a new secret, so these bytes can't hold its challenge.
        let reply = Responder::default().reply(bytes, ([192, 0, 2, 1], 1).into(), &monitor.status());
        assert!(reply.is_none_or(|reply| reply.len() <= bytes.len()));

        let answer = service.run_command(&String::from_utf8_lossy(bytes));
        assert!(!answer.contains(|it: char| it.is_control() && it != '\n'));
        service.step(&mut ());
    });
});
