//! Plugins on a server that saves and records, with real clients on a link in memory.
#![cfg(test)]

use std::path::Path;

use bandolier::items::Catalog;
use bandolier::{Account, Event};
use bandolier_net::memory::{Conditions, Connection, Dialer, Listener};
use bandolier_net::{Client, ClientTransport, Login, ServerConfig, Session};
use bandolier_plugins::{Plugins, Source};
use bandolier_server::{Recorder, Replay, Service, Store, WorldSetup};
use bandolier_world::scenario::Scenario;

const MAP: &str = r#"
    spawn_points = [[0, 0, 0], [5, 0, 0], [10, 0, 0]]
    zombie = [{ name = "walker", at = [0, 0, 8], temper = "calm", health = 1000000 }]
    buildable = [{ name = "wall", item = "Metal_Wall", at = [0, 2, -8] }]
"#;

pub(crate) struct Server {
    pub(crate) service: Service,
    pub(crate) plugins: Plugins,
    pub(crate) guests: Vec<Guest>,
    pub(crate) events: Vec<Event>,
    dialer: Dialer,
}

pub(crate) struct Guest {
    pub(crate) client: Client,
    connection: Connection,
    /// Chat, and why commands were refused.
    pub(crate) heard: Vec<String>,
}

impl Server {
    /// Opens or makes the world in `folder`, and records to `match` there.
    pub(crate) fn open(folder: &Path, sources: &[Source]) -> Self {
        let scenario = Scenario::parse(MAP).unwrap();
        let map = scenario.build_map(Catalog::starter(), scenario.rules().clone()).unwrap();
        let mut setup = WorldSetup::new(map.game);
        setup.names = map.names;
        let (store, mut game) = Store::open(&folder.join("world"), setup).unwrap();
        Recorder::set_aside(&folder.join("match")).unwrap();
        let recorder = Recorder::create_for(&folder.join("match"), &mut game, store.names()).unwrap();
        let listener = Listener::new(Conditions::default(), 1);
        let dialer = listener.dialer();
        let mut service = Service::from_parts(game, Some(store), Some(recorder), listener, ServerConfig::default());
        let plugins = Plugins::new(&mut service, sources.to_vec()).unwrap();
        Self { service, plugins, guests: Vec::new(), events: Vec::new(), dialer }
    }

    /// The same `key` is the same account.
    pub(crate) fn join(&mut self, key: &str, name: &str) -> usize {
        let (client, connection) = (Client::new(Login::new(name)), self.dialer.dial(Account::named(key)));
        self.guests.push(Guest { client, connection, heard: Vec::new() });
        self.play(10);
        self.guests.len() - 1
    }

    pub(crate) fn play(&mut self, ticks: u32) {
        for _ in 0..ticks {
            for Guest { client, connection, heard } in &mut self.guests {
                connection.receive(client);
                connection.tick(client);
                if let Some(session) = client.session() {
                    heard.extend(session.chat().map(|line| line.text.clone()));
                    heard.extend(session.events().iter().filter_map(Event::refusal_message));
                }
            }
            self.service.step(&mut self.plugins);
            self.events.extend_from_slice(self.service.game().events());
        }
    }

    #[track_caller]
    pub(crate) fn session(&mut self, guest: usize) -> &mut Session {
        assert_eq!(self.guests[guest].client.ended(), None);
        self.guests[guest].client.session_mut().unwrap()
    }

    /// Types a line, and returns all that the guest hears next.
    pub(crate) fn chat(&mut self, guest: usize, line: &str) -> String {
        self.guests[guest].heard.clear();
        self.session(guest).say(line).unwrap();
        self.play(10);
        self.guests[guest].heard.join("\n")
    }

    pub(crate) fn console(&mut self, line: &str) -> String {
        let answer = self.service.run_command(line);
        self.play(1);
        answer
    }

    pub(crate) fn reload(&mut self, sources: &[Source]) {
        self.plugins.reload(sources.to_vec());
        self.play(1);
    }

    /// Stops, and checks that the recording gives the same events with no plugin.
    #[track_caller]
    pub(crate) fn close_and_verify(mut self, folder: &Path) {
        self.play(1);
        self.service.close().unwrap();
        let (mut replay, mut replayed) = (Replay::open(&folder.join("match")).unwrap(), Vec::new());
        while replay.tick().unwrap().is_some() {
            replayed.extend_from_slice(replay.events());
        }
        assert_eq!(replay.divergence(), None);
        assert!(replayed == self.events, "the replay has other events");
    }
}
