//! What holds on every tick, whatever anyone does.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use bandolier_world::Game;
use fastrand::Rng;

use crate::chaos::{hoard, next_inputs, step, yard};
use crate::prelude::*;

const SEEDS: u64 = 6;
const TICKS: u32 = 2500;

/// Each seed, with the game that it starts from.
fn games() -> impl Iterator<Item = (u64, Game)> {
    (0..SEEDS).map(|seed| (seed, yard(seed))).chain((0..SEEDS / 2).map(|seed| (seed, hoard(seed))))
}

/// Everything that the rules hold.
#[derive(Debug, PartialEq)]
struct State {
    players: Vec<Player>,
    placed: BTreeMap<BodyId, Placed>,
    ground: BTreeMap<StackId, GroundStack>,
    projectiles: BTreeMap<ProjectileId, Projectile>,
    fires: BTreeMap<FireId, Fire>,
}

impl State {
    fn of(Game { engine, .. }: &Game) -> Self {
        Self {
            players: engine.players().cloned().collect(),
            placed: engine.all_placed().map(|(body, placed)| (body, placed.clone())).collect(),
            ground: engine.ground().map(|ground| (ground.stack.id, ground.clone())).collect(),
            projectiles: engine.projectiles().map(|projectile| (projectile.id, projectile.clone())).collect(),
            fires: engine.fires().map(|fire| (fire.id, fire.clone())).collect(),
        }
    }

    fn stacks(&self) -> impl Iterator<Item = &Stack> {
        let carried = self.players.iter().flat_map(|player| player.inventory().iter().map(|it| &it.stack));
        let stored = self.placed.values().flat_map(Placed::stored).map(|it| &it.stack);
        carried.chain(stored).chain(self.ground.values().map(|ground| &ground.stack))
    }

    /// How many there are of each item, told apart by quality and state too, but for the damage that salvaging notes.
    fn census(&self) -> HashMap<Item, i64> {
        let worn = self.players.iter().flat_map(|player| player.outfit().iter().map(|(_, garment)| &garment.item));
        let mannequins = self.placed.values().flat_map(|placed| &placed.mannequin);
        let shown = mannequins.flat_map(|mannequin| mannequin.garments.iter().map(|(_, item)| item));
        let single = worn.chain(shown).chain(self.placed.values().map(|placed| &placed.item)).map(|item| (item, 1));
        let mut census = HashMap::new();
        for (item, count) in single.chain(self.stacks().map(|stack| (&stack.item, stack.count))) {
            let inside = item.contents.iter().map(|packed| (packed.item(), packed.count));
            for (mut item, count) in inside.chain([(item.clone().with_contents([]), count)]) {
                item.state.remove_record(ItemState::DAMAGE);
                *census.entry(item).or_default() += i64::from(count);
            }
        }
        census
    }
}

/// Plays every seed, and shows `check` the state before and after each tick, and what was given in between.
fn on_every_tick(mut check: impl FnMut(&Game, &State, &State, Vec<(Item, u32)>)) {
    for (seed, mut game) in games() {
        let mut rng = Rng::with_seed(seed);
        game.tick();
        let mut before = State::of(&game);
        for _ in 0..TICKS {
            let inputs = next_inputs(&game, &mut rng);
            let given = step(&mut game, &inputs);
            let after = State::of(&game);
            check(&game, &before, &after, given);
            before = after;
        }
    }
}

#[test]
fn items_are_conserved_byte_for_byte_and_the_events_account_for_each() {
    let mut happened = String::new();
    on_every_tick(|game, before, after, given| {
        let mut lost = before.census();
        let kits = game.events().iter().filter(|event| matches!(event, Event::Respawned { .. })).count();
        for (item, count) in &given {
            *lost.entry(item.clone()).or_default() += i64::from(*count);
        }
        for (item, count) in after.census() {
            *lost.entry(item).or_default() -= count;
        }
        let mut balance = BTreeMap::<_, i64>::new();
        for (item, count) in lost {
            let from_kit = kits > 0 && game.kit.carries.iter().any(|(kit, _)| *kit == item);
            assert!(count >= 0 || from_kit, "{item:?} came from nowhere: {:#?}", game.events());
            *balance.entry(item.id).or_default() -= count;
        }
        for (item, count) in given {
            *balance.entry(item.id).or_default() += i64::from(count);
        }
        for event in game.events() {
            match *event {
                Event::ItemCreated { item, count, .. } => *balance.entry(item).or_default() -= i64::from(count),
                Event::ItemDestroyed { item, count, .. } => *balance.entry(item).or_default() += i64::from(count),
                _ => {}
            }
            happened += &format!("{event:?}");
        }
        let has_bag = |mut stacks: Box<dyn Iterator<Item = &Stack> + '_>| stacks.any(|stack| stack.item.is_packed());
        if has_bag(Box::new(after.ground.values().map(|it| &it.stack))) {
            happened += "a full bag on the ground";
        }
        if has_bag(Box::new(after.placed.values().flat_map(Placed::stored).map(|it| &it.stack))) {
            happened += "a full bag in a chest";
        }
        assert!(balance.values().all(|&count| count == 0), "{balance:?}: {:#?}", game.events());
    });

    // The run proves little unless it takes items down every path.
    let paths = "Worn, TookOff, Moved, PickedUp, Salvaged, Thrown, ChargeFired, Left, Died, UseCancelled, action: Add, \
        action: Remove, action: Swap, action: Cosmetics, reason: Mannequin, reason: NoRoom, reason: Death, \
        reason: Broken, reason: Unwearable, reason: Vetoed, reason: Expired, LingerEnded, Opened, Closed, \
        Stored, Taken {, reason: Spilled, reason: NotEmpty, reason: NotAccepted, ChargeTriggered, FireStarted, \
        a full bag on the ground, a full bag in a chest";
    assert_eq!(paths.split(", ").filter(|path| !happened.contains(path)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn stacks_have_their_own_ids_and_cells_within_pages_that_match_the_outfit() {
    on_every_tick(|game, _, state, _| {
        let mut ids = HashSet::new();
        for stack in state.stacks() {
            assert!(ids.insert(stack.id) && (1..=CATALOG[stack.item.id].stack_size).contains(&stack.count));
        }
        for player in &state.players {
            let mut covered = HashSet::new();
            for Carried { cell, covers, stack, .. } in player.inventory().iter() {
                assert!(!stack.item.is_packed() || cell.page == Page::Hands, "a bag is in a bag: {player:#?}");
                let size = match cell.page.slot() {
                    Some(slot) => CATALOG[player.outfit()[slot].as_ref().unwrap().item.id].garment().unwrap().storage,
                    None => player.inventory().pouch(cell.page).map_or(game.engine.rules().hands, |pouch| pouch.size),
                };
                for (x, y) in (0..covers.width).flat_map(|x| (0..covers.height).map(move |y| (cell.x + x, cell.y + y)))
                {
                    assert!(x < size.width && y < size.height && covered.insert((cell.page, x, y)), "{player:#?}");
                }
            }
            let in_hand = player.hand().filter(|hand| !hand.is_committed());
            assert!(in_hand.is_none_or(|hand| player.inventory().get(hand.stack()).is_some()), "{player:#?}");
        }
    });
}

fn differences<K: Ord + Copy, V>(a: &BTreeMap<K, V>, b: &BTreeMap<K, V>, same: fn(&V, &V) -> bool) -> BTreeSet<K> {
    let keys = a.keys().chain(b.keys()).copied();
    keys.filter(|key| !a.get(key).zip(b.get(key)).is_some_and(|(a, b)| same(a, b))).collect()
}

#[test]
fn everything_that_changes_is_listed() {
    on_every_tick(|game, before, after, _| {
        let mut changed = Vec::new();
        for (a, b) in before.players.iter().zip(&after.players) {
            let status = |it: &Player| {
                let hand = it.hand().map(|it| (it.holding(), it.stack(), it.is_committed(), it.selected().to_vec()));
                (it.body(), it.lingering_body(), it.is_alive(), it.dazzle(), it.profile().clone(), hand)
            };
            changed.extend((status(a) != status(b)).then_some(Change::Status(a.id())));
            let same_sight = a.inventory() == b.inventory() && a.open_storage() == b.open_storage();
            changed.extend((!same_sight).then_some(Change::Inventory(a.id())));
            changed.extend((a.outfit() != b.outfit()).then_some(Change::Outfit(a.id())));
        }
        let same_outside = |a: &Placed, b: &Placed| {
            let mut b = b.clone();
            b.storage.clone_from(&a.storage);
            *a == b
        };
        changed.extend(differences(&before.placed, &after.placed, same_outside).into_iter().map(Change::Placed));
        let refilled =
            before.placed.iter().filter(|(body, a)| after.placed.get(body).is_some_and(|b| a.storage != b.storage));
        changed.extend(refilled.map(|(&body, _)| Change::Storage(body)));
        changed.extend(differences(&before.fires, &after.fires, Fire::eq).into_iter().map(Change::Fire));
        changed.extend(differences(&before.ground, &after.ground, GroundStack::eq).into_iter().map(Change::Ground));
        // Gravity, drag and friction never add half a metre a second in a tick.
        let coasts = |a: &Projectile, b: &Projectile| {
            a.flight.contact == b.flight.contact && b.flight.velocity.length() < a.flight.velocity.length() + 0.5
        };
        let projectiles = differences(&before.projectiles, &after.projectiles, coasts);
        changed.extend(projectiles.into_iter().map(Change::Projectile));

        let listed = game.engine.changes();
        assert!(listed.is_sorted_by(|a, b| a < b));
        assert!(changed.iter().all(|change| listed.contains(change)), "{changed:?} against {listed:?}");
        for event in game.events() {
            if let Event::Damaged(Damage { target: body, .. }) | Event::Placed { body, .. } = event {
                assert!(game.changed_bodies().contains(body));
            }
        }
    });
}

#[test]
fn a_game_that_never_hears_the_refused_commands_stays_the_same() {
    let mut reasons = HashSet::new();
    for ((seed, mut game), (_, mut twin)) in games().zip(games()) {
        let mut rng = Rng::with_seed(seed);
        for _ in 0..TICKS {
            let mut inputs = next_inputs(&game, &mut rng);
            step(&mut game, &inputs);
            let mut previous = None;
            for event in game.events() {
                // A refusal that follows the end of a use is a timer's, not the command's.
                let timed = matches!(previous, Some(&Event::UseCancelled { .. } | &Event::PutAway { .. }));
                if let (Event::Refused { reason, .. }, false) = (event, timed) {
                    reasons.insert(*reason);
                    inputs.retain(|input| !matches!(input, Input::Command(..)));
                }
                previous = Some(event);
            }
            step(&mut twin, &inputs);
            assert!(State::of(&game) == State::of(&twin), "{:#?}", game.events());
        }
    }
    assert!(reasons.len() >= 20, "{reasons:?}");
}
