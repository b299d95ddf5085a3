//! Four players who do anything at all, from a seed, in a yard full of things to do it to.

use bandolier_world::Game;
use fastrand::Rng;

use crate::prelude::*;

const NAMES: [&str; 4] = ["ash", "bo", "cy", "di"];
#[rustfmt::skip]
const GIFTS: &[&str] = &[
    "Helmet", "Heirloom", "Glued", "Pie", "Instant_Hat", "Hoodie", "Field_Jacket", "Shorts", "Vest", "Satchel",
    "Rucksack", "Bandana", "Beans", "Plank", "Frag", "Snap", "Sticky_Bomb", "Impact_Grenade", "Concussion", "Flashbang",
    "Smoke", "Cooker", "Charge", "Charge", "Cracker", "Demolition", "Detonator", "Detonator", "Mannequin", "Sandbag",
];

/// What a [`hoard`] gives out besides.
const HOARDERS_GIFTS: &[&str] =
    &["Chest", "Satchel", "Daypack", "Hoodie", "Mine", "Timed_Charge", "Cluster_Grenade", "Molotov"];

/// Vetoes one attempt or damage in seven. It has no memory, so asking it changes nothing.
pub(crate) struct Whim(pub(crate) Tick);

impl Whim {
    fn verdict(&self, salt: u64) -> Verdict {
        if (self.0.0 + salt).is_multiple_of(7) { Verdict::Veto } else { Verdict::Allow }
    }
}

impl Hooks for Whim {
    fn attempt(&mut self, player: &Player, _: &Attempt<'_>, _: &View<'_>) -> Verdict {
        self.verdict(player.id().0.into())
    }

    fn damage(&mut self, damage: &mut Damage, _: &View<'_>) -> Verdict {
        self.verdict(damage.target.0)
    }
}

pub(crate) fn yard(seed: u64) -> Game {
    yard_with(seed, |_| {})
}

fn yard_with(seed: u64, edit: impl FnOnce(&mut Rules)) -> Game {
    let mut sim = Sim::with(|rules| {
        *rules = if seed.is_multiple_of(3) { Rules::classic() } else { Rules::standard() };
        rules.drop_clothes_on_death = seed.is_multiple_of(2);
        rules.max_projectiles = 3;
        (rules.linger, rules.ground_lifetime) =
            if seed % 2 == 1 { (Millis(500), Millis(8000)) } else { Default::default() };
        edit(rules);
    });
    sim.game.spawn_points = vec![x(-2.0), x(2.0), Vec3::Z * 2.0, Vec3::Z * -2.0];
    sim.game.kit.carries = vec![(item("Detonator").into(), 1), (item("Charge").into(), 3)];
    sim.game.world.add_safe_zone(SafeZone::new(vec3(5.0, 0.0, 5.0), 3.0));
    sim.game.world.add_block(Block::solid(vec3(0.0, 0.2, 8.0), vec3(9.0, 0.4, 4.0)).turned(0.4));
    sim.spawn(TargetKind::Vehicle, x(-12.0), 2000);
    sim.wall("Metal_Wall", 7.0);
    for index in 0..4 {
        let player = sim.rejoin(NAMES[index]);
        sim.set_group(player, index as u64 / 2);
        sim.build(["Mannequin", "Metal_Mannequin"][index % 2], vec3(index as f32 * 3.0, 1.0, -9.0), Some(player));
        sim.spawn(TargetKind::Zombie, vec3(-6.0, 0.0, index as f32), 300);
    }
    sim.game
}

/// The same yard with chests, pouches and bags that keep their contents.
pub(crate) fn hoard(seed: u64) -> Game {
    let mut game = yard_with(seed, |rules| (rules.bags_keep_contents, rules.one_cell_items) = (true, seed == 2));
    for index in 0..4 {
        let (player, at) = (PlayerId(index), vec3(index as f32 * 1.5 - 2.25, 0.6, 1.0 - (index % 2 * 2) as f32));
        let chest = Placed::new(item(["Chest", "Strongbox"][index as usize / 3]), at, 0.0);
        game.build(chest.owned_by(Some(player), GroupId::NONE), None).expect("it should be a buildable");
        let belt = Pouch::new("Belt", 3, 1).for_type("Throwable").collecting();
        game.engine.set_pouch(player, Page::Pouch1, belt).expect("it should be a valid pouch");
        game.engine.set_pouch(player, Page::Pouch2, Pouch::new("Safe", 2, 2).surviving_death()).expect("and so this");
        game.engine.dress(player, item("Daypack")).expect("the slot should be free");
    }
    game
}

/// The inputs before one tick, with at most one command.
pub(crate) fn next_inputs(game: &Game, rng: &mut Rng) -> Vec<Input> {
    let index = rng.u32(..NAMES.len() as u32) as usize;
    let (name, id) = (NAMES[index], PlayerId(index as u32));
    let player = game.engine.player(id).expect("everyone should have a seat");
    let (mut inputs, hoards) = (Vec::new(), game.engine.rules().bags_keep_contents);
    match rng.u32(..200) {
        0 => inputs.push(Input::Leave(id)),
        1 => inputs.push(Input::Join(player.account(), name.into())),
        2..20 if player.body().is_none() => inputs.push(Input::Join(player.account(), name.into())),
        2..20 => inputs.push(Input::Respawn(id)),
        20..45 => {
            let gifts = if hoards && rng.u8(..3) == 0 { HOARDERS_GIFTS } else { GIFTS };
            let gift = marked(gifts[rng.u32(..gifts.len() as u32) as usize], rng.u8(..3));
            inputs.push(Input::Give(id, gift, rng.u32(1..3)));
        }
        45..60 => {
            let homewards = game.character(id).map_or(Vec3::ZERO, |it| -it.motion.position / 6.0);
            let heading = homewards + direction(rng);
            inputs.push(Input::Steer(id, Steer::walk(Vec2::new(heading.x, heading.z) / 3.0).jumping(rng.u8(..8) == 0)));
        }
        _ => {}
    }
    // Left alone most of the time, a use gets to its end.
    if player.hand().is_none_or(|hand| hand.phase() == Phase::Idle) || rng.u8(..6) == 0 {
        let choose = if hoards && rng.u8(..3) == 0 { hoarders_command } else { command };
        inputs.push(Input::Command(id, choose(game, player, rng)));
    }
    inputs
}

fn direction(rng: &mut Rng) -> Vec3 {
    vec3(rng.f32() - 0.5, rng.f32() * 0.6 - 0.5, rng.f32() - 0.5) * 2.0
}

/// One of the ids, or now and then one that means nothing.
fn pick<T: Ord + Copy>(ids: impl Iterator<Item = T>, unknown: T, rng: &mut Rng) -> T {
    let mut ids: Vec<_> = ids.collect();
    ids.sort_unstable();
    ids.get(rng.u32(..) as usize % ids.len().max(1)).copied().filter(|_| rng.u8(..20) > 0).unwrap_or(unknown)
}

fn command(game: &Game, player: &Player, rng: &mut Rng) -> Command {
    use MannequinAction::{Add, Cosmetics, Remove, Swap};
    let placed = |mannequin: bool| {
        game.engine.all_placed().filter(move |(_, it)| it.mannequin.is_some() == mannequin).map(|(body, _)| body)
    };
    let stack = pick(player.inventory().iter().map(|it| it.stack.id), StackId(0), rng).into();
    let (buildable, mannequin) = (pick(placed(false), BodyId(0), rng), pick(placed(true), BodyId(0), rng));
    let holds_detonator = player.hand().is_some_and(|hand| hand.item() == item("Detonator"));
    match rng.u32(..40) {
        0..14 if holds_detonator => Select(buildable),
        0..4 => Equip(stack),
        4..7 => Aim(direction(rng)),
        7 => PutAway,
        8 => TakeOff(Slot::ALL[rng.u32(..7) as usize]),
        9 => Command::Drop(stack),
        10..14 => PickUp(pick(game.engine.ground().map(|it| it.stack.id), StackId(0), rng)),
        14..17 => {
            let page = Page::ALL[rng.u32(..Page::ALL.len() as u32) as usize];
            Command::Move(stack, Cell { page, x: rng.u8(..5), y: rng.u8(..3), rotated: rng.bool() })
        }
        17..22 => {
            let pose = MannequinAction::Pose(MannequinPose(rng.u8(..)));
            Command::Mannequin(mannequin, [Add, Add, Add, Remove, Swap, Swap, Cosmetics, pose][rng.u32(..8) as usize])
        }
        22 => Salvage(if rng.u8(..4) == 0 { mannequin } else { buildable }),
        23 => Deselect(buildable),
        24..26 => Secondary,
        26..32 if player.hand().is_some_and(Hand::is_busy) => Command::Release(Button::Primary),
        _ if player.hand().is_none() => Equip(stack),
        _ => Primary,
    }
}

fn hoarders_command(game: &Game, player: &Player, rng: &mut Rng) -> Command {
    let chests = game.engine.all_placed().filter(|(_, it)| it.storage.is_some()).map(|(body, _)| body);
    let chest = pick(chests, BodyId(0), rng);
    let stored = game.engine.placed(chest).into_iter().flat_map(Placed::stored);
    let stored = pick(stored.map(|it| it.stack.id), StackId(0), rng).into();
    let carried = pick(player.inventory().iter().map(|it| it.stack.id), StackId(0), rng).into();
    let full_bag = player.inventory().iter().find(|it| it.stack.item.is_packed()).map(|it| it.stack.id.into());
    let carried = full_bag.filter(|_| rng.bool()).unwrap_or(carried);
    let page = [Page::Storage, Page::Storage, Page::Hands, Page::Backpack, Page::Pouch1, Page::Pouch2];
    let to = Cell { page: page[rng.u32(..6) as usize], x: rng.u8(..3), y: rng.u8(..2), rotated: rng.bool() };
    let anywhere_or_there = rng.bool().then_some(to);
    match rng.u32(..16) {
        0..2 => Command::Open(chest),
        2 => Command::Close,
        3..7 => Command::Store(chest, carried, anywhere_or_there),
        7..10 => Command::Take(chest, stored, anywhere_or_there),
        10 => Command::Arrange(chest, stored, to),
        11 => TakeOff(Slot::Backpack),
        12 => Salvage(chest),
        _ => Command::Move(carried, to),
    }
}

/// Applies the inputs and runs a tick. Gives the items that were really given.
pub(crate) fn step(game: &mut Game, inputs: &[Input]) -> Vec<(Item, u32)> {
    let mut given = Vec::new();
    for input in inputs {
        if let (Ok(()), Input::Give(_, item, count)) = (game.apply(input.clone()), input) {
            given.push((item.clone(), *count));
        }
    }
    game.tick_with(&mut Whim(game.engine.now()));
    given
}
