//! The netcode serves a world that is not the ready-made one: beads that slide along a wire, in empty space.

use std::collections::BTreeMap;
use std::sync::Arc;

use bandolier::items::{BuildableDef, Catalog};
use bandolier::{
    Account, BodyId, Command, Damage, Engine, Event, Geometry, Hit, Host, Outcome, Phase, Placed, PlayerId, Pose,
    Rules, Sweep, Target, Vec3,
};
use bandolier_net::memory::Network;
use bandolier_net::{Asset, Authority, BodyState, Client, LoadedAsset, Login, Replica, ServerConfig};

use crate::party::{at, bad, count, game, item};
use crate::wired::Wired;

#[derive(Debug, Default)]
pub(crate) struct Beads {
    /// Metres a tick.
    speed: f32,
    pub(crate) level: Option<Arc<Vec<u8>>>,
    pub(crate) places: BTreeMap<BodyId, f32>,
}

impl Geometry for Beads {
    fn sweep(&self, _: &Sweep<'_>) -> Option<Hit> {
        None
    }

    fn targets_within(&self, _: Vec3, _: f32, _: &mut Vec<Target>) {}

    fn pose(&self, body: BodyId) -> Option<Pose> {
        Some(Pose::upright(at(*self.places.get(&body)?, 0.0), 0.0))
    }
}

impl Host for Beads {
    fn damage(&mut self, _: &Damage) -> Outcome {
        Outcome::Survived
    }

    fn launch(&mut self, _: BodyId, _: Vec3) {}

    fn place(&mut self, _: &Placed, _: &BuildableDef) -> BodyId {
        unreachable!("there is no surface to build on")
    }

    fn remove(&mut self, _: BodyId) {}
}

impl Replica for Beads {
    type Map = f32;
    type Shape = ();
    type Steer = bool;
    type Motion = f32;

    const VERSION: u32 = 3;

    fn from_map(speed: f32) -> Self {
        Self { speed, ..Self::default() }
    }

    fn load_asset(bytes: &[u8]) -> Result<LoadedAsset, String> {
        if bytes.starts_with(b"junk") { Err("this is not a level".into()) } else { Ok(Arc::new(bytes.to_vec())) }
    }

    fn set_asset(&mut self, asset: LoadedAsset) {
        self.level = asset.downcast().ok();
    }

    fn reach((): &()) -> f32 {
        0.0
    }

    fn put(&mut self, id: BodyId, body: &BodyState<()>) {
        self.set_position(id, body.position);
    }

    fn forget(&mut self, id: BodyId) {
        self.places.remove(&id);
    }

    fn set_position(&mut self, id: BodyId, position: Vec3) {
        self.set_motion(id, position.x);
    }

    fn set_motion(&mut self, id: BodyId, place: f32) {
        self.places.insert(id, place);
    }

    fn predict(&self, place: &mut f32, slides: bool, _: f32) {
        *place += if slides { self.speed } else { 0.0 };
    }

    fn position(place: &f32) -> Vec3 {
        at(*place, 0.0)
    }
}

pub(crate) struct Abacus {
    pub(crate) engine: Engine,
    pub(crate) beads: Beads,
    players: BTreeMap<PlayerId, (String, bool)>,
    joins: u64,
    pub(crate) changing: Vec<BodyId>,
    changed: Vec<BodyId>,
}

impl Abacus {
    pub(crate) fn new() -> Self {
        let engine = Engine::new(Catalog::starter(), Rules::standard());
        let (players, joins, changing, changed) = Default::default();
        Self { engine, beads: Beads::from_map(0.25), players, joins, changing, changed }
    }

    pub(crate) fn tick(&mut self) {
        for (&player, &(_, slides)) in &self.players {
            let body = self.engine.player(player).unwrap().body().unwrap();
            let mut place = self.beads.places[&body];
            self.beads.predict(&mut place, slides, 1.0);
            self.beads.set_motion(body, place);
        }
        self.engine.tick(&mut self.beads);
        self.changed = std::mem::take(&mut self.changing);
        self.changed.sort();
    }
}

impl Authority for Abacus {
    type Replica = Beads;

    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn map(&self) -> f32 {
        self.beads.speed
    }

    fn asset(&self) -> Option<Asset> {
        self.beads.level.as_ref().map(|level| Asset::new(level.as_slice()).unwrap())
    }

    fn join(&mut self, account: Account, name: &str) -> PlayerId {
        self.joins += 1;
        let body = BodyId(self.joins);
        self.beads.set_motion(body, 0.0);
        self.changing.push(body);
        let player = self.engine.join(account, body);
        self.engine.give(player, item("Frag"), 1).unwrap();
        self.players.insert(player, (name.to_owned(), false));
        player
    }

    fn leave(&mut self, player: PlayerId) {
        let body = self.engine.player(player).unwrap().body().unwrap();
        self.engine.leave(player);
        self.players.remove(&player);
        self.beads.forget(body);
        self.changing.push(body);
    }

    fn name(&self, player: PlayerId) -> &str {
        &self.players[&player].0
    }

    fn submit(&mut self, player: PlayerId, command: Command) {
        self.engine.submit(player, command);
    }

    fn steer(&mut self, player: PlayerId, slides: bool) {
        self.players.get_mut(&player).unwrap().1 = slides;
    }

    fn respawn(&mut self, _: PlayerId) {}

    fn motion(&self, body: BodyId) -> Option<f32> {
        self.beads.places.get(&body).copied()
    }

    fn body(&self, id: BodyId) -> Option<BodyState<()>> {
        Some(BodyState::walking((), self.beads.pose(id)?.position, 1))
    }

    fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.beads.places.keys().copied()
    }

    fn changed_bodies(&self) -> &[BodyId] {
        &self.changed
    }

    fn walkers(&self) -> impl Iterator<Item = (BodyId, Vec3)> {
        self.beads.places.iter().map(|(&id, &place)| (id, at(place, 0.0)))
    }
}

#[test]
fn players_slide_throw_and_leave() {
    let mut net = Network::new(Abacus::new(), ServerConfig::default(), bad(), 0);
    let [ash, bo] = ["Ash", "Bo"].map(|name| net.connect(Account::named(name), Login::new(name)));

    let mut heard = Vec::new();
    for _ in 0..500 {
        let act = |link, session: &mut bandolier_net::Session<Beads>| {
            if link == bo {
                return heard.extend_from_slice(session.events());
            }
            session.steer((100..140).contains(&session.stats().frames));
            match session.hand().map(|hand| hand.phase()) {
                None if session.stats().frames == 100 => session.submit(Command::Equip(item("Frag").into())),
                Some(Phase::Idle) => session.submit(Command::Primary),
                _ => {}
            }
        };
        net.step_with(act, Abacus::tick);
    }

    let (own, witness) = (net.session(ash).unwrap(), net.session(bo).unwrap());
    let other = witness.others().next().unwrap();
    let place = net.game.beads.places[&other.body];
    assert!((10.0..11.0).contains(&place), "{place}");
    assert_eq!((own.motion(), witness.world().places[&other.body], &*other.name), (Some(&place), place, "Ash"));
    assert_eq!(count!(heard, Event::Thrown { .. } | Event::Exploded(_)), 2);

    net.disconnect(ash);
    (0..100).for_each(|_| net.step_with(|_, _| {}, Abacus::tick));
    assert_eq!(net.session(bo).unwrap().world().places.len(), 1);
}

#[test]
fn another_version_of_the_game_is_refused_in_words() {
    let mut wired = Wired::new(game(), ServerConfig::default());
    let ash = wired.connect("Ash");
    wired.server.receive_message(ash, &Client::<Beads>::new(Login::new("Ash")).take_message().unwrap());
    wired.run(1);
    let words = "the server has version 0 of the game, but the client has 3: update the server";
    assert_eq!(wired.line(ash).closed.as_ref().unwrap().to_string(), words);
}
