//! Servers and real clients in one thread. Every wait is for a condition, so a busy machine only takes longer.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bandolier::items::Catalog;
use bandolier::{Account, Edit, Item, PlayerId, Rules, TICK};
use bandolier_fleet::{Database, DatabaseWorld};
use bandolier_net::quic::{Connection, Dialer, Identity, Pins};
use bandolier_net::{Client, Login, Session};
use bandolier_server::{GameMode, Replay, Service, ServiceConfig, Summary, TransferError};
use bandolier_world::Game;
use tempfile::TempDir;

use crate::postgres::{Line, State, TestDatabase};

pub(crate) const ASH: u8 = 1;
pub(crate) const BO: u8 = 2;

pub(crate) fn account(key: u8) -> Account {
    Identity::from_seed([key; 32]).account()
}

/// Its kit is one can of beans.
pub(crate) fn game() -> Game {
    let mut game = Game::new(Catalog::starter(), Rules::standard());
    game.kit.carries.push((game.engine.catalog().find("Beans").unwrap().into(), 1));
    game
}

/// No test waits for this lease to run out: [`Fleet::lapse`] ends it.
pub(crate) fn world(url: &str, name: &str) -> DatabaseWorld {
    Database::connect(url).unwrap().into_world(name).unwrap().with_lease(Duration::from_secs(120))
}

pub(crate) fn config() -> ServiceConfig {
    let mut config = ServiceConfig::new("");
    config.listen.set_port(0);
    config
}

#[track_caller]
pub(crate) fn wait(mut is_over: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_over() {
        assert!(start.elapsed() < Duration::from_secs(100), "it never happened");
        std::thread::sleep(TICK);
    }
}

pub(crate) struct Fleet {
    // Servers go first, while they can still give up their leases.
    pub(crate) servers: BTreeMap<&'static str, Server>,
    pub(crate) players: BTreeMap<u8, Player>,
    pub(crate) database: TestDatabase,
    pub(crate) folder: TempDir,
}

pub(crate) struct Server {
    pub(crate) service: Service,
    pub(crate) mode: Box<dyn GameMode>,
    pub(crate) line: Line,
    /// It is not stepped, though its thread that saves runs on.
    pub(crate) is_frozen: bool,
    outcomes: Vec<Result<(), TransferError>>,
}

pub(crate) struct Player {
    pub(crate) client: Client,
    connection: Connection,
    pub(crate) heard: String,
}

impl Fleet {
    pub(crate) fn of(worlds: &[&'static str]) -> Self {
        let (database, folder) = (TestDatabase::new(), TempDir::new().unwrap());
        let mut fleet = Self { servers: BTreeMap::new(), players: BTreeMap::new(), database, folder };
        for name in worlds {
            fleet.start(name);
        }
        fleet
    }

    pub(crate) fn start(&mut self, name: &'static str) {
        self.start_with(name, game(), config());
    }

    pub(crate) fn start_with(&mut self, name: &'static str, game: Game, mut config: ServiceConfig) {
        config.record = Some(self.folder.path().join(name));
        let line = self.database.line();
        let service = Service::open_in(world(&line.url, name), game, config).unwrap();
        self.servers.insert(name, Server { service, mode: Box::new(()), line, is_frozen: false, outcomes: Vec::new() });
        let mut database = self.connect();
        self.until(|_| database.worlds().unwrap().iter().any(|world| world.name == name && world.address.is_some()));
    }

    /// Its recording must verify.
    pub(crate) fn stop(&mut self, name: &str) {
        let server = self.servers.remove(name).unwrap();
        server.service.close().unwrap();
        let mut replay = Replay::open(&self.folder.path().join(name)).unwrap();
        while replay.tick().unwrap().is_some() {}
        assert_eq!((replay.divergence(), replay.is_complete()), (None, true), "{name}");
    }

    /// Nothing more of it reaches the database, and its lease is over.
    pub(crate) fn kill(&mut self, name: &str) {
        self.servers[name].line.set(State::Cut);
        self.lapse(name);
        self.servers.remove(name);
    }

    pub(crate) fn lapse(&self, name: &str) {
        self.database.sql(&format!("UPDATE bandolier.worlds SET lease = '-1 hour' WHERE name = '{name}'"));
    }

    pub(crate) fn connect(&self) -> Database {
        Database::connect(&self.database.url()).unwrap()
    }

    pub(crate) fn server(&mut self, name: &str) -> &mut Server {
        self.servers.get_mut(name).unwrap()
    }

    pub(crate) fn service(&mut self, name: &str) -> &mut Service {
        &mut self.server(name).service
    }

    pub(crate) fn step(&mut self) {
        for server in self.servers.values_mut().filter(|server| !server.is_frozen) {
            server.service.step(&mut *server.mode);
            server.outcomes.extend(server.service.transfers().iter().map(|it| it.outcome.clone()));
        }
        for Player { client, connection, heard } in self.players.values_mut() {
            connection.receive(client);
            connection.tick(client);
            heard.extend(client.session().into_iter().flat_map(Session::chat).map(ToString::to_string));
        }
    }

    #[track_caller]
    pub(crate) fn until(&mut self, mut holds: impl FnMut(&mut Self) -> bool) {
        wait(|| {
            self.step();
            holds(self)
        });
    }

    pub(crate) fn dial(&mut self, key: u8, world: &str) {
        let address = self.service(world).local_addr().unwrap().to_string();
        let connection = Dialer::new(&address, Pins::in_memory()).unwrap().dial(&Identity::from_seed([key; 32]));
        let client = Client::new(Login::new(["Ash", "Bo", "Cy"][usize::from(key) - 1]));
        self.players.insert(key, Player { client, connection, heard: String::new() });
    }

    #[track_caller]
    pub(crate) fn join(&mut self, key: u8, world: &str) {
        self.dial(key, world);
        self.until_playing(key, world);
    }

    #[track_caller]
    pub(crate) fn until_playing(&mut self, key: u8, world: &str) {
        self.until(|fleet| {
            let (Player { client, connection, .. }, server) = (&fleet.players[&key], &fleet.servers[world]);
            assert_eq!(client.ended(), None);
            client.session().is_some() && connection.server_addr() == server.service.local_addr()
        });
    }

    #[track_caller]
    pub(crate) fn farewell(&mut self, key: u8) -> String {
        self.until(|fleet| fleet.players[&key].client.ended().is_some());
        self.players[&key].client.ended().unwrap().to_string()
    }

    pub(crate) fn session(&mut self, key: u8) -> &mut Session {
        self.players.get_mut(&key).unwrap().client.session_mut().unwrap()
    }

    pub(crate) fn seat(&self, key: u8, world: &str) -> PlayerId {
        self.servers[world].service.game().engine.player_of_account(account(key)).unwrap()
    }

    pub(crate) fn item(&self, world: &str, name: &str) -> Item {
        self.servers[world].service.game().engine.catalog().find(name).unwrap().into()
    }

    pub(crate) fn give(&mut self, key: u8, world: &str, name: &str, count: u32) {
        let (player, item) = (self.seat(key, world), self.item(world, name));
        self.service(world).edit(Edit::Give { player, item, count }).unwrap();
    }

    pub(crate) fn carried(&self, key: u8, world: &str, name: &str) -> u32 {
        let player = self.servers[world].service.game().engine.player(self.seat(key, world)).unwrap();
        player.inventory().count(self.item(world, name).id)
    }

    /// Waits for the outcome at the world that they leave.
    #[track_caller]
    pub(crate) fn transfer(&mut self, key: u8, from: &str, to: &str) -> Result<(), TransferError> {
        let player = self.seat(key, from);
        self.service(from).transfer(player, to)?;
        self.outcome(from)
    }

    #[track_caller]
    pub(crate) fn outcome(&mut self, from: &str) -> Result<(), TransferError> {
        self.until(|fleet| !fleet.servers[from].outcomes.is_empty());
        self.server(from).outcomes.remove(0)
    }

    /// Waits until the database has all that has happened in a world so far.
    #[track_caller]
    pub(crate) fn save(&mut self, world: &str) {
        let now = self.service(world).game().engine.now();
        self.until(|fleet| {
            let service = fleet.service(world);
            service.store().unwrap().unsaved(service.game()) < service.game().engine.now() - now
        });
    }

    pub(crate) fn summaries(&self) -> Vec<(String, Summary)> {
        self.connect().read_all().unwrap().into_iter().map(|(name, image)| (name, image.summary().unwrap())).collect()
    }

    /// How many of an item each world has in the database, in the order of their names.
    pub(crate) fn totals(&self, item: &str) -> Vec<u64> {
        let total = |summary: Summary| summary.items.iter().filter(|it| it.item == item).map(|it| it.total).sum();
        self.summaries().into_iter().map(|(_, summary)| total(summary)).collect()
    }
}
