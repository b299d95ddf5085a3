//! A scene behind a real [`Server`], ticked and timed.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bandolier::{BodyId, Event, Placed, PlayerId, Tick, Ticks};
use bandolier_net::{Client, ConnectionId, Goodbye, Login, Outbox, Server, ServerConfig};
use bandolier_world::Game;

use crate::hills;
use crate::scene::{self, Layout, Scene};
use crate::script::{Script, WARM_UP};

/// How long a wall stays down.
const REBUILDING: Ticks = Ticks(50);

pub(crate) struct Served {
    pub(crate) game: Game,
    scene: Scene,
    server: Server,
    scripts: Vec<Script>,
    arrived: Vec<u8>,
    sink: Sink,
    /// In a breach, what stands, and what has fallen and when.
    standing: HashMap<BodyId, Placed>,
    fallen: VecDeque<(Tick, Placed)>,
    pub(crate) laps: Vec<Lap>,
    pub(crate) work: Work,
}

/// The time of each phase of one tick.
#[derive(Clone, Copy)]
pub(crate) struct Lap {
    pub(crate) inputs: Duration,
    pub(crate) movement: Duration,
    pub(crate) rules: Duration,
    pub(crate) packets: Duration,
}

impl Lap {
    pub(crate) fn sim(&self) -> Duration {
        self.movement + self.rules
    }

    pub(crate) fn full(&self) -> Duration {
        self.inputs + self.sim() + self.packets
    }
}

/// What happened during the timed ticks.
#[derive(Default)]
pub(crate) struct Work {
    pub(crate) throws: u64,
    pub(crate) blasts: u64,
    pub(crate) hits: u64,
    pub(crate) covered: u64,
    pub(crate) garments: u64,
    pub(crate) charges: u64,
    pub(crate) refusals: u64,
    pub(crate) walls_felled: u64,
    pub(crate) deaths: u64,
    pub(crate) drops: u64,
    /// Summed over ticks.
    pub(crate) alive: u64,
    pub(crate) moving: u64,
    pub(crate) bytes_in: u64,
    pub(crate) bytes_out: u64,
}

/// Keeps a tick's packets, as a transport would until it has sent them.
#[derive(Default)]
struct Sink {
    messages: Vec<(ConnectionId, Arc<[u8]>)>,
    datagrams: Vec<u8>,
}

impl Outbox for Sink {
    fn message(&mut self, to: ConnectionId, bytes: Arc<[u8]>) {
        self.messages.push((to, bytes));
    }

    fn datagram(&mut self, _: ConnectionId, bytes: &[u8]) {
        self.datagrams.extend_from_slice(bytes);
    }

    fn close(&mut self, to: ConnectionId, reason: &Goodbye) {
        panic!("the server dropped {to:?}: {reason}");
    }
}

impl Served {
    /// Builds the scene, logs everyone in, and runs until the load is steady.
    pub(crate) fn new(players: usize, layout: Layout, threads: usize) -> Self {
        let (mut game, scene) = scene::build(players, layout);
        let mut config = ServerConfig::default();
        (config.max_players, config.threads) = (players, threads);
        let server = Server::new(&game, config);
        // The server has taken no note of it, so no client has to download it first.
        game.world.set_level((layout == Layout::Level).then(|| hills::level().into()));
        let walls =
            game.engine.all_placed().filter(|(body, _)| layout == Layout::Breach && !scene.charges.contains(body));
        let standing = walls.map(|(body, placed)| (body, placed.clone())).collect();
        let scripts = (0..players).map(|_| Script::default()).collect();
        let mut this = Self {
            game,
            scene,
            server,
            scripts,
            arrived: Vec::new(),
            sink: Sink::default(),
            standing,
            fallen: VecDeque::new(),
            laps: Vec::new(),
            work: Work::default(),
        };
        this.log_in();
        (0..WARM_UP).for_each(|_| this.tick());
        (this.laps, this.work) = Default::default();
        this
    }

    pub(crate) fn players(&self) -> usize {
        self.scripts.len()
    }

    pub(crate) fn tick(&mut self) {
        for (seat, script) in self.scripts.iter_mut().enumerate() {
            let feet = self.game.character(PlayerId(seat as u32)).expect("every player has a body").motion.position;
            script.advance(seat, feet, &self.scene);
        }
        self.mend();
        self.serve(true);
    }

    /// Keeps a breach going: the dead come back at once, and walls a second later.
    fn mend(&mut self) {
        let (now, game) = (self.game.engine.now(), &mut self.game);
        for event in game.events().to_vec() {
            match event {
                Event::Died(death) => death.player.into_iter().for_each(|player| game.respawn(player)),
                Event::Destroyed(wall) => self.fallen.extend(self.standing.remove(&wall.target).map(|it| (now, it))),
                _ => {}
            }
        }
        while let Some((_, wall)) = self.fallen.pop_front_if(|(fell, _)| *fell + REBUILDING <= now) {
            let body = game.world.next_id();
            scene::rebuild_wall(game, &wall);
            self.standing.insert(body, wall);
        }
    }

    fn log_in(&mut self) {
        for seat in 0..self.players() {
            let login = <Client>::new(Login::new(format!("raider {seat}"))).take_message().expect("a login");
            self.server.connect(ConnectionId(seat as u64), scene::account(seat));
            self.server.receive_message(ConnectionId(seat as u64), &login);
        }
        while self.server.players().len() < self.players() {
            // Those who are in already only have to show that they are still there.
            self.serve(self.game.engine.now().0.is_multiple_of(100));
        }
    }

    fn serve(&mut self, with_datagrams: bool) {
        // A socket hands over datagrams that were just written, not ones that are scattered over the heap.
        let (mut arrived, mut ends) = (std::mem::take(&mut self.arrived), Vec::with_capacity(self.players()));
        arrived.clear();
        for script in self.scripts.iter().filter(|_| with_datagrams) {
            script.write_datagram(&mut arrived);
            ends.push(arrived.len());
        }

        let mut clock = Instant::now();
        let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed();
        let mut start = 0;
        for (seat, &end) in ends.iter().enumerate() {
            self.server.receive_datagram(ConnectionId(seat as u64), &arrived[std::mem::replace(&mut start, end)..end]);
        }
        self.server.feed(&mut self.game);
        let inputs = lap();
        self.game.move_bodies();
        let movement = lap();
        self.game.run_rules(&mut ());
        let rules = lap();
        self.server.publish(&self.game, &mut self.sink);
        self.laps.push(Lap { inputs, movement, rules, packets: lap() });

        self.work.bytes_in += arrived.len() as u64;
        self.arrived = arrived;
        self.count_work();
    }

    fn count_work(&mut self) {
        let work = &mut self.work;
        for (to, message) in self.sink.messages.drain(..) {
            self.scripts[to.0 as usize].messages_read += 1;
            work.bytes_out += message.len() as u64;
        }
        work.bytes_out += self.sink.datagrams.drain(..).len() as u64;
        work.alive += self.game.engine.projectiles().len() as u64;
        work.moving += self.game.engine.moving_projectiles().len() as u64;
        for event in self.game.events() {
            match event {
                Event::Thrown { .. } => work.throws += 1,
                Event::Exploded(_) => work.blasts += 1,
                Event::Damaged(_) => work.hits += 1,
                Event::Spared { .. } => work.covered += 1,
                Event::Worn { .. } => work.garments += 1,
                Event::ChargeFired { .. } => work.charges += 1,
                Event::Refused { .. } => work.refusals += 1,
                Event::Destroyed(_) => work.walls_felled += 1,
                Event::Died(_) => work.deaths += 1,
                Event::Dropped { .. } => work.drops += 1,
                _ => {}
            }
        }
    }
}
