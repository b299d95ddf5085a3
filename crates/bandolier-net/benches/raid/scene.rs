//! The raid scene: a 64 m cell for each player, with a base of 50 walls and a zombie in it.

use std::f32::consts::FRAC_PI_2;

use bandolier::items::{Catalog, ItemId, ItemSource};
use bandolier::{
    Account, BodyId, Flight, GroupId, Placed, PlayerId, Projectile, ProjectileId, Rules, TargetKind, Tick, Vec3,
};
use bandolier_world::{Block, Character, Game};

use crate::hills;

const CELL: f32 = 64.0;
const ROOMS: usize = 5;
const ROOM: f32 = 6.0;
pub(crate) const WALL: Vec3 = Vec3::new(0.3, 4.0, 6.0);
/// Metres by which the hills' flat triangles may rise above their formula.
const CLEARANCE: f32 = 0.25;
const CHARGES: usize = 512;
/// Enough that nothing dies and the load stays the same throughout.
const TOUGH: u32 = 1_000_000_000;
/// In a breach, this much health lasts a wall one near blast, or a few far ones.
const FRAIL: u32 = 40;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    /// One player to each cell, walking round its base.
    Spread,
    /// Everyone inside one room, 30 m across.
    Crowd,
    /// Spread, but walls fall and are rebuilt, and one player in four stands over their own grenades.
    Breach,
    /// Spread, on [`hills`].
    Level,
}

pub(crate) struct Scene {
    pub(crate) layout: Layout,
    /// The point that each player walks round and throws at, by seat.
    pub(crate) centers: Vec<Vec3>,
    pub(crate) grenade: ItemId,
    pub(crate) hats: [ItemId; 2],
    pub(crate) detonator: ItemId,
    /// The first player's.
    pub(crate) charges: Vec<BodyId>,
}

/// The starter pack, and a frag and two hats that are drawn quickly enough for a use every 60 ticks.
fn catalog() -> Catalog {
    let starter = Catalog::starter();
    let quick = |name: &str, like: &str| {
        let source = starter.source(starter.find(like).expect("a starter item")).expect("its source");
        let own =
            |line: &&str| !["GUID", "ID", "Stack_Size", "Equip_Length"].contains(&line.split(' ').next().unwrap_or(""));
        let keys: Vec<_> = source.text().lines().filter(own).collect();
        ItemSource::new(format!("{name}/{name}.dat"), keys.join("\n") + "\nStack_Size 250\nEquip_Length 0.14\n")
    };
    let added = [quick("Grenade", "Frag"), quick("Hat_A", "Helmet"), quick("Hat_B", "Beanie")];
    let (catalog, problems) = Catalog::from_sources(starter.sources().iter().cloned().chain(added));
    assert_eq!(problems, []);
    catalog
}

pub(crate) fn account(seat: usize) -> Account {
    Account::named(&seat.to_string())
}

impl Layout {
    /// Metres from the centre at which a player walks. Spread out, that brushes the corners of the base.
    pub(crate) fn orbit(self, seat: usize) -> f32 {
        match self {
            Self::Spread | Self::Breach | Self::Level => 21.0 + (seat % 7) as f32,
            Self::Crowd => 3.0 + (seat % 11) as f32,
        }
    }

    /// Whether this player dies again and again, and drops what they carry.
    pub(crate) fn is_doomed(self, seat: usize) -> bool {
        self == Self::Breach && seat % 4 == 1
    }

    /// The ground over or under a point.
    fn ground(self, at: Vec3) -> Vec3 {
        at.with_y(if self == Self::Level { hills::height(at.x, at.z) + CLEARANCE } else { 0.0 })
    }
}

pub(crate) fn build(players: usize, layout: Layout) -> (Game, Scene) {
    let mut rules = Rules::standard();
    rules.max_projectiles = 100_000;
    let mut game = Game::new(catalog(), rules);
    let item = |name| game.engine.catalog().find(name).expect("an item of the scene");
    let (wall, charge) = (item("Metal_Wall"), item("Charge"));
    let (grenade, hats, detonator) = (item("Grenade"), [item("Hat_A"), item("Hat_B")], item("Detonator"));
    game.kit.carries = [(hats[1], 1), (detonator, 1), (grenade, 250)].map(|(it, count)| (it.into(), count)).into();

    let side = players.isqrt() + 1;
    let mut centers = Vec::new();
    for seat in 0..players {
        let cell =
            Vec3::new((seat % side) as f32, 0.0, (seat / side) as f32) - Vec3::new(1.0, 0.0, 1.0) * (side / 2) as f32;
        let center = if layout == Layout::Crowd { Vec3::ZERO } else { cell * CELL };
        centers.push(center);
        let (sin, cos) = (seat as f32).sin_cos();
        let outward = Vec3::new(cos, 0.0, sin) * layout.orbit(seat);
        let (feet, health) = (layout.ground(center + outward), if layout.is_doomed(seat) { 100 } else { TOUGH });
        game.spawn_points.push(feet);
        let body = Character::new(TargetKind::Player, feet).with_health(health);
        let player = game.enroll(account(seat), "", body);
        game.engine.dress(player, hats[0]).expect("a bare head");
        for (item, count) in game.kit.carries.clone() {
            game.engine.give(player, item, count).expect("room for the kit");
        }
        match layout {
            Layout::Crowd if seat == 0 => add_room(&mut game, wall),
            Layout::Crowd => {}
            _ => {
                add_base(&mut game, wall, center, layout);
                let zombie = Character::new(TargetKind::Zombie, layout.ground(center - outward));
                game.world.add_character(zombie.with_health(TOUGH));
            }
        }
    }

    let place_charge = |index: usize| {
        let offset = Vec3::new((index % 32) as f32 - 15.5, 0.0, (index / 32) as f32 * 2.0 - 15.5);
        let at = layout.ground(centers[0] + offset) + Vec3::Y * 0.05;
        game.build(Placed::new(charge, at, 0.0).owned_by(Some(PlayerId(0)), GroupId::NONE), None).expect("a buildable")
    };
    let charges = (0..if layout == Layout::Crowd { 0 } else { CHARGES }).map(place_charge).collect();
    (game, Scene { layout, centers, grenade, hats, detonator, charges })
}

/// A game in which nothing moves: `bases` of 50 walls each, and 20 smoke grenades lying in each for good.
pub(crate) fn build_idle(bases: usize) -> Game {
    let mut rules = Rules::classic();
    rules.max_projectiles = 100_000;
    let mut game = Game::new(catalog(), rules);
    let [wall, smoke] = ["Metal_Wall", "Smoke"].map(|name| game.engine.catalog().find(name).expect("a starter item"));
    for base in 0..bases {
        let center = Vec3::new((base % 32) as f32, 0.0, (base / 32) as f32) * CELL;
        add_base(&mut game, wall, center, Layout::Spread);
        for index in 0..20 {
            let id = ProjectileId { thrower: PlayerId(base as u32), serial: index };
            let position = center + Vec3::new(index as f32 - 9.5, 1.0, 1.0);
            let flight = Flight::free(position, Vec3::ZERO);
            game.engine
                .restore_projectile(Projectile::new(id, smoke, flight, Tick(0), None))
                .expect("it should be a new throwable");
        }
    }
    game
}

/// 5,120 blast-proof charges on 14 × 15 m around the origin, and the item that goes off among them.
pub(crate) fn build_charge_field() -> (Game, ItemId) {
    let mut game = Game::new(catalog(), Rules::standard());
    let charge = game.engine.catalog().find("Charge").expect("a starter item");
    for (x, z) in (0..64).flat_map(|x| (0..80).map(move |z| (x as f32 / 64.0 - 0.5, z as f32 / 80.0 - 0.5))) {
        game.build(Placed::new(charge, Vec3::new(x * 14.0, 0.05, z * 15.0), 0.0), None).expect("a buildable");
    }
    (game, charge)
}

fn add_base(game: &mut Game, wall: ItemId, center: Vec3, layout: Layout) {
    let health = if layout == Layout::Breach { FRAIL } else { TOUGH };
    for room in 0..ROOMS * ROOMS {
        let middle = center + Vec3::new((room % ROOMS) as f32 - 2.0, 0.0, (room / ROOMS) as f32 - 2.0) * ROOM;
        add_wall(game, wall, layout.ground(middle - Vec3::X * ROOM / 2.0), 0.0, health);
        add_wall(game, wall, layout.ground(middle - Vec3::Z * ROOM / 2.0), FRAC_PI_2, health);
    }
}

fn add_room(game: &mut Game, wall: ItemId) {
    for along in (0..ROOMS).map(|index| (index as f32 - 2.0) * ROOM) {
        for edge in [-15.0, 15.0] {
            add_wall(game, wall, Vec3::new(edge, 0.0, along), 0.0, TOUGH);
            add_wall(game, wall, Vec3::new(along, 0.0, edge), FRAC_PI_2, TOUGH);
        }
    }
}

pub(crate) fn rebuild_wall(game: &mut Game, &Placed { ref item, at, yaw, .. }: &Placed) {
    add_wall(game, item.id, at - Vec3::Y * WALL.y / 2.0, yaw, FRAIL);
}

fn add_wall(game: &mut Game, wall: ItemId, foot: Vec3, yaw: f32, health: u32) {
    let center = foot + Vec3::Y * WALL.y / 2.0;
    let body = game.world.add_block(Block::target(TargetKind::Structure, center, WALL, health).turned(yaw));
    game.engine.add_placed(body, Placed::new(wall, center, yaw)).expect("a new wall");
}
