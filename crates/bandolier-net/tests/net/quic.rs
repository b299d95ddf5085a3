//! The real transport, on loopback.

mod addresses;
mod assets;
mod congestion;
mod files;
mod impostors;
mod transfers;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use bandolier::Event;
use bandolier_net::quic::{Connection, Dialer, Identity, Listener, Pins};
use bandolier_net::{Client, Disconnect, Goodbye, Login, Notice, Outbox, Server, ServerConfig};
use bandolier_world::Game;

use crate::party::{game, item, walk};

fn identity(seed: u8) -> Identity {
    Identity::from_seed([seed; 32])
}

struct Host {
    game: Game,
    server: Server,
    listener: Listener,
}

struct Player {
    connection: Connection,
    client: Client,
}

impl Host {
    fn new(identity: &Identity) -> Self {
        Self::behind(Listener::bind(SocketAddr::from(([127, 0, 0, 1], 0)), identity).unwrap())
    }

    fn behind(listener: Listener) -> Self {
        let game = game();
        Self { server: Server::new(&game, ServerConfig::default()), game, listener }
    }

    fn address(&self) -> String {
        self.listener.local_addr().to_string()
    }

    fn dial(&self, identity: &Identity, login: Login, pins: Pins) -> Player {
        Player { connection: Dialer::new(&self.address(), pins).unwrap().dial(identity), client: Client::new(login) }
    }

    /// Dials, and waits to be let in or turned away.
    fn visit(&mut self, identity: &Identity, pins: Pins) -> Player {
        self.visit_by(Dialer::new(&self.address(), pins).unwrap(), identity)
    }

    fn visit_by(&mut self, dialer: Dialer, identity: &Identity) -> Player {
        let mut player = Player { connection: dialer.dial(identity), client: Client::new(Login::new("Ash")) };
        self.until(&mut player, |_, client| client.session().is_some() || client.ended().is_some());
        player
    }

    fn tick(&mut self) {
        self.listener.receive(&mut self.server);
        self.server.feed(&mut self.game);
        self.game.tick();
        self.server.publish(&self.game, &mut self.listener);
    }

    #[track_caller]
    fn until(&mut self, player: &mut Player, mut done: impl FnMut(&Game, &Client) -> bool) {
        wait(|| {
            self.tick();
            player.tick();
            done(&self.game, &player.client)
        });
    }
}

impl Player {
    fn tick(&mut self) {
        self.connection.receive(&mut self.client);
        self.connection.tick(&mut self.client);
    }

    #[track_caller]
    fn farewell(&mut self) -> String {
        wait(|| (self.tick(), self.client.ended().is_some()).1);
        self.client.ended().unwrap().to_string()
    }
}

#[track_caller]
fn wait(mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_player_is_their_key_and_can_play_leave_and_return() {
    let mut host = Host::new(&identity(0));
    host.game.kit.carries.push((item("Frag").into(), 1));
    let mut ash = host.visit(&identity(1), Pins::in_memory());
    let session = ash.client.session_mut().unwrap();
    let id = session.id();
    assert_eq!(host.game.engine.player_of_account(identity(1).account()), Some(id));

    session.steer(walk(1.0, 0.0));
    session.submit(bandolier::Command::Drop(item("Frag").into()));
    host.until(&mut ash, |_, client| {
        client.session().unwrap().events().iter().any(|it| matches!(it, Event::Dropped { .. }))
    });
    host.until(&mut ash, |game, _| game.character(id).unwrap().motion.position.x > 1.0);
    assert!(ash.connection.traffic().bytes_received > 0);

    drop(ash);
    wait(|| (host.tick(), host.game.engine.online().is_empty()).1);
    let again = host.visit(&identity(1), Pins::in_memory());
    let session = again.client.session().unwrap();
    assert_eq!((session.id(), session.ground().len()), (id, 1));
}

#[test]
fn the_same_name_with_another_key_is_another_player() {
    let mut host = Host::new(&identity(0));
    let [first, second] = [1, 2].map(|seed| host.visit(&identity(seed), Pins::in_memory()));
    assert_ne!(first.client.session().unwrap().id(), second.client.session().unwrap().id());
    assert_eq!(host.server.players().len(), 2);
}

#[test]
fn reasons_arrive_in_words() {
    let mut host = Host::new(&identity(0));
    let [mut replaced, mut kicked, mut last] = [1, 1, 2].map(|seed| host.visit(&identity(seed), Pins::in_memory()));
    assert_eq!(replaced.farewell(), "the server closed the connection: this player logged in from somewhere else");

    let link = host.server.connection_of(kicked.client.session().unwrap().id()).unwrap();
    host.server.disconnect(link, Goodbye::Kicked);
    host.tick();
    assert_eq!(kicked.farewell(), "the server closed the connection: kicked by the server's owner");
    assert_eq!(host.listener.remote_addr(link), None);

    drop(host);
    assert_eq!(last.farewell(), "the server closed the connection: the server is shutting down");
}

#[test]
fn an_oversized_login_is_refused() {
    let mut host = Host::new(&identity(0));
    let mut ash = host.dial(&identity(1), Login::new("Ash").with_password("x".repeat(1 << 20)), Pins::in_memory());
    host.until(&mut ash, |_, client| client.ended().is_some());
    assert!(ash.farewell().ends_with("too long: a login holds 1024 bytes"));
    assert!(host.visit(&identity(1), Pins::in_memory()).client.session().is_some());
}

#[test]
fn a_client_is_dropped_once_eight_mebibytes_wait_for_it() {
    for (mebibytes, reason) in [(9, None), (10, Some(Goodbye::TooSlow))] {
        let mut host = Host::new(&identity(0));
        let _ash = host.visit(&identity(1), Pins::in_memory());
        let (link, _) = host.server.players().next().unwrap();
        // Nothing is written before a flush. The first is the one being written, and the rest wait behind it.
        (0..mebibytes).for_each(|_| host.listener.message(link, vec![0; (1 << 20) - 8192].into()));
        host.listener.receive(&mut host.server);
        host.server.feed(&mut host.game);
        let left = |it: &Notice| if let Notice::Left { reason, .. } = it { Some(reason.clone()) } else { None };
        assert_eq!(host.server.notices().iter().find_map(left), reason);
    }
}

#[test]
fn a_server_is_pinned_on_first_use_and_refused_if_its_key_changes() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("new folder/known_servers");
    let mut host = Host::new(&identity(0));
    for _ in 0..2 {
        assert!(host.visit(&identity(1), Pins::load(&file).unwrap()).client.session().is_some());
    }
    let pinned = std::fs::read_to_string(&file).unwrap();
    assert_eq!((pinned.lines().count(), pinned.split(' ').next()), (1, Some(&*host.address())));

    let mut other = Host::new(&identity(9));
    let pinned = pinned.replace(&host.address(), &other.address());
    std::fs::write(&file, &pinned).unwrap();
    let words = other.visit(&identity(1), Pins::load(&file).unwrap()).farewell();
    assert!(words.starts_with(&format!("the certificate of {} has changed", other.address())), "{words}");
    assert!(words.contains(&format!("delete its line in {}", file.display())), "{words}");
    assert_eq!((other.game.engine.players().count(), std::fs::read_to_string(&file).unwrap()), (0, pinned));
}

#[test]
fn a_redirect_arrives_with_its_address() {
    let mut host = Host::new(&identity(0));
    let mut ash = host.visit(&identity(1), Pins::in_memory());
    let (link, _) = host.server.players().next().unwrap();
    host.server.disconnect(link, Goodbye::Redirected("north.test:9".into()));
    host.until(&mut ash, |_, client| client.ended().is_some());
    assert_eq!(ash.client.ended(), Some(&Disconnect::redirected("north.test:9")));
}

#[test]
fn a_player_who_drops_or_closes_the_connection_has_left_and_not_timed_out() {
    for leave in [drop, Connection::close] {
        let mut host = Host::new(&identity(0));
        leave(host.visit(&identity(1), Pins::in_memory()).connection);
        wait(|| (host.tick(), !host.server.notices().is_empty()).1);
        let notices = host.server.notices();
        assert!(matches!(notices, [Notice::Left { reason: Goodbye::Left, .. }]), "{notices:?}");
    }
}

#[test]
fn a_dropped_listener_frees_its_port() {
    let mut host = Host::new(&identity(0));
    let (address, _ash) = (host.listener.local_addr(), host.visit(&identity(1), Pins::in_memory()));
    drop(host);
    assert_eq!(Listener::bind(address, &identity(0)).unwrap().local_addr(), address);
}

#[test]
fn a_games_own_messages_go_both_ways() {
    use crate::messages::{Said, Say, config, login};
    let mut host = Host::new(&identity(0));
    host.server = Server::new(&host.game, config());
    let mut ash = host.dial(&identity(1), login("Ash"), Pins::in_memory());
    host.until(&mut ash, |_, client| client.session().is_some());
    let sent: Vec<_> = (0..10).map(|n| "x".repeat(n * 100)).collect();
    for text in &sent {
        ash.client.session_mut().unwrap().request(&Say(text.clone())).unwrap();
    }
    let mut heard = Vec::new();
    wait(|| {
        host.tick();
        for (player, Say(text)) in host.server.mailbox().requests() {
            host.server.mailbox_mut().notify(bandolier_net::To::Player(player), &Said(text)).unwrap();
        }
        ash.tick();
        heard.extend(ash.client.session().unwrap().notices::<Said>().map(|said| said.0.clone()));
        heard.len() >= sent.len()
    });
    assert_eq!(heard, sent);
}
