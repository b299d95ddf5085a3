//! A folder with a world in it, a crowd that does everything, and a way to compare two games.

use std::path::PathBuf;
use std::time::Duration;

use bandolier::items::{Catalog, Slot};
use bandolier::{
    Account, Cell, Command, GroupId, Item, ItemState, MannequinAction, MannequinPose, Page, Placed, PlayerId, Profile,
    Rules, TargetKind, Vec3, Which,
};
use bandolier_fleet::Database;
use bandolier_server::{Store, WorldSetup};
use bandolier_world::scenario::Scenario;
use bandolier_world::{Game, Input, Steer};
use tempfile::TempDir;

const WORLD: &str = "my wörld.db";

/// `.ci/fleet` runs these tests a second time, with each new world in PostgreSQL.
fn database() -> Option<Database> {
    let is_wanted = std::env::var("BANDOLIER_TEST_STORE").is_ok_and(|store| store == "database");
    is_wanted.then(|| Database::connect(&std::env::var("BANDOLIER_TEST_DATABASE").unwrap()).unwrap())
}

pub(crate) struct Folder(pub(crate) TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// For a world in the database, this is a copy of it as it is now.
    pub(crate) fn world(&self) -> PathBuf {
        let Some(Ok(image)) = database().map(|mut database| database.read(&self.name())) else {
            return self.file(WORLD);
        };
        let copy = self.file(&format!("copy {}", fastrand::u64(..)));
        image.write_file(&copy).unwrap();
        copy
    }

    fn name(&self) -> String {
        self.0.path().file_name().unwrap().to_string_lossy().into_owned()
    }

    pub(crate) fn open(&self, setup: WorldSetup) -> Live {
        if let Some(database) = database().filter(|_| !self.file(WORLD).exists()) {
            let ((mut game, options), world) = (setup.into_parts(), database.into_world(&self.name()).unwrap());
            let store = Store::open_in(world.with_lease(Duration::from_secs(120)), &mut game, options).unwrap();
            return Live { store, game };
        }
        let (store, game) = Store::open(&self.world(), setup).unwrap();
        Live { store, game }
    }

    pub(crate) fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.world()).unwrap()
    }
}

pub(crate) struct Live {
    pub(crate) store: Store,
    pub(crate) game: Game,
}

impl Live {
    pub(crate) fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.game.tick();
            self.store.follow(&self.game);
        }
    }

    pub(crate) fn wait_for_disk(&self) {
        while self.store.is_writing() {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    pub(crate) fn close(mut self) -> Game {
        self.run(1);
        self.store.close(&self.game).unwrap();
        self.game
    }
}

pub(crate) fn bare() -> WorldSetup {
    WorldSetup::new(Game::new(Catalog::starter(), Rules::standard()))
}

pub(crate) fn playground() -> WorldSetup {
    let map = Scenario::playground().build_map(Catalog::starter(), Rules::standard()).unwrap();
    let mut setup = WorldSetup::new(map.game);
    setup.names = map.names;
    setup
}

/// The same, with bags that keep their contents and a chest within reach of every spawn point.
pub(crate) fn hoarders_playground() -> WorldSetup {
    let mut rules = Rules::standard();
    (rules.bags_keep_contents, rules.clothing_wear) = (true, 0.5);
    let mut game = Scenario::playground().build_map(Catalog::starter(), rules).unwrap().game;
    for feet in game.spawn_points.clone() {
        game.build(Placed::new(marked(&game, "Chest"), feet + Vec3::new(1.5, 0.4, 0.0), 0.0), None).unwrap();
    }
    WorldSetup::new(game)
}

/// An item with a quality and state bytes that are not the defaults, the last of which form no record.
pub(crate) fn marked(game: &Game, name: &str) -> Item {
    let state = ItemState::from_bytes(vec![1, 3, 0, 200, 30, 30, 250, 0xff, 0xff, 0]).unwrap();
    Item::new(game.engine.catalog().find(name).unwrap()).with_quality(37.try_into().unwrap()).with_state(state)
}

/// Gives a tick's worth of random inputs, of every kind, for up to eight players.
pub(crate) fn brawl(game: &mut Game, random: &mut fastrand::Rng) {
    let number = random.u32(0..8);
    let account = Account::named(&number.to_string());
    match game.engine.player_of_account(account).filter(|&player| game.body(player).is_some()) {
        Some(player) => (0..2).for_each(|_| _ = game.apply(whim(game, player, random))),
        None => _ = game.join(account, &format!("Player {number}")),
    }
}

pub(crate) fn whim(game: &Game, player: PlayerId, random: &mut fastrand::Rng) -> Input {
    let (engine, feet) = (&game.engine, game.character(player).unwrap().motion.position);
    let carried: Vec<_> = engine.player(player).unwrap().inventory().iter().collect();
    let which = random.choice(carried).map_or(Which::Stack(bandolier::StackId(1)), |it| match random.bool() {
        true => it.stack.id.into(),
        false => it.stack.item.id.into(),
    });
    let mut placed: Vec<_> = engine.all_placed().filter(|(_, it)| it.at.distance(feet) < 20.0).map(|it| it.0).collect();
    placed.sort_unstable();
    let body = random.choice(placed).unwrap_or(bandolier::BodyId(1));
    let nearest = engine.ground().min_by(|a, b| a.at.distance(feet).total_cmp(&b.at.distance(feet)));
    let direction = Vec3::from_array([(); 3].map(|()| random.f32() - 0.5));
    let pose = MannequinAction::Pose(MannequinPose::LIE);
    let actions =
        [MannequinAction::Add, MannequinAction::Remove, MannequinAction::Swap, MannequinAction::Cosmetics, pose];
    let (any_item, def) =
        random.choice(Vec::from_iter(engine.catalog().iter().filter(|(_, def)| !def.retired))).unwrap();
    let chests = engine.all_placed().filter(|(_, it)| it.storage.is_some());
    let chest = chests.min_by(|a, b| a.1.at.distance(feet).total_cmp(&b.1.at.distance(feet)).then(a.0.cmp(&b.0)));
    let stored = random.choice(Vec::from_iter(chest.iter().flat_map(|(_, it)| it.stored()).map(|it| it.stack.id)));
    let (chest, stored) = (chest.map_or(body, |it| it.0), stored.map_or(which, Which::Stack));

    let command = match random.u32(0..108) {
        0 => return Input::Leave(player),
        1..6 => return Input::Respawn(player),
        6..10 => return Input::Give(player, marked(game, &def.name), 2),
        10..20 => {
            return Input::Steer(
                player,
                Steer::from_heading([random.i8(..), random.i8(..)]).sprinting(true).jumping(random.bool()),
            );
        }
        20 => {
            let mut profile = Profile::default();
            (profile.group, profile.throw.damage_multiplier) = (GroupId(u64::MAX), 0.7);
            profile.cosmetics[Slot::Hat] = Some(any_item);
            return Input::Profile(player, Box::new(profile));
        }
        21..30 => Command::Aim(direction),
        30..38 => Command::Equip(which),
        38..64 => Command::Primary,
        64..68 => Command::Secondary,
        68..72 => Command::Drop(which),
        72..80 => nearest.map_or(Command::PutAway, |it| Command::PickUp(it.stack.id)),
        80..82 => Command::TakeOff(random.choice(Slot::ALL).unwrap()),
        82..85 => Command::Move(which, Cell { page: Page::Backpack, x: random.u8(..4), y: 1, rotated: random.bool() }),
        85..88 => Command::Select(body),
        88 => Command::Deselect(body),
        89..92 => Command::Salvage(body),
        92..94 => Command::Open(chest),
        94..97 => Command::Store(chest, which, None),
        97..99 => Command::Take(chest, stored, None),
        99 => Command::Arrange(chest, stored, Cell { page: Page::Storage, x: random.u8(..4), y: 2, rotated: false }),
        _ => Command::Mannequin(body, random.choice(actions).unwrap()),
    };
    Input::Command(player, command)
}

/// Everything that a world promises to keep, as sorted lines.
pub(crate) fn lasting(game: &Game) -> Vec<String> {
    let Game { engine, world, .. } = game;
    // A world file doesn't tell −0 from 0.
    let moving = |position: Vec3, velocity: Vec3| (position + 0.0, velocity + 0.0);
    let mut lines = vec![format!("{:?} {:?} {:?} {:?}", engine.now(), game.spawn_points, game.kit, world.safe_zones())];
    for player in engine.players() {
        let body = game.character(player.id()).map(|it| (moving(it.motion.position, it.motion.velocity), it.health));
        let (name, account, profile) = (game.name(player.id()), player.account(), player.profile());
        lines.push(format!("{name} {account} {body:?} {profile:?} {:?} {:?}", player.outfit(), player.inventory()));
    }
    lines.extend(world.blocks().map(|block| format!("{block:?}").replace("-0.0", "0.0")));
    for (body, it) in world.characters().filter(|(_, it)| it.kind != TargetKind::Player) {
        let motion = moving(it.motion.position, it.motion.velocity);
        lines.push(format!(
            "{body:?} {} {motion:?} {} {} {:?} {:?} {} {}",
            it.kind, it.health, it.max_health, it.temper, it.nest, it.speed_multiplier, it.motion.grounded
        ));
    }
    for (body, it) in engine.all_placed() {
        let mannequin = it.mannequin.as_ref().map(|it| (&it.garments, &it.cosmetics, it.pose));
        let placed = (&it.item, it.at + 0.0, it.owner, it.group, it.mount, it.fires_at);
        lines.push(format!("{body:?} {placed:?} {mannequin:?} {:?}", it.storage));
    }
    lines.extend(engine.fires().map(|fire| format!("{fire:?}").replace("-0.0", "0.0")));
    lines.extend(engine.ground().map(|ground| format!("{ground:?}")));
    for it in engine.projectiles().chain(engine.cooking()) {
        let flight = moving(it.flight.position, it.flight.velocity);
        lines.push(format!(
            "{:?} {:?} {flight:?} {:?} {:?}",
            it.id,
            it.item,
            (it.thrown_at, it.ends_at, it.bursts),
            it.blast
        ));
    }
    lines.sort();
    lines
}

/// Names the lines that differ, where `assert_eq!` would print two whole worlds.
#[track_caller]
pub(crate) fn assert_same(found: &[String], expected: &[String]) {
    let only = |these: &[String], those: &[String]| -> Vec<String> {
        these.iter().filter(|line| !those.contains(line)).cloned().collect()
    };
    assert_eq!(only(found, expected), only(expected, found));
    assert_eq!(found.len(), expected.len());
}
