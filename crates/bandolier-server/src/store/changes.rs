//! What has changed since the last save. It holds keys and not values, so it never outgrows the world.

use bandolier::{BodyId, Change, Contact, ProjectileId, Tick, Vec3};
use bandolier_net::{Authority, Replica};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Simulation;
use crate::rows::{Key, capture};

/// A walker's position, and its motion if the game has one for it.
type Stride<G> = (Vec3, Option<<<G as Authority>::Replica as Replica>::Motion>);

pub(super) struct Changes<G: Simulation> {
    dirty: FxHashSet<Key>,
    /// What the file has rows for. Something that comes and goes between two saves is in neither set.
    stored: FxHashSet<Key>,
    /// Each walker as last saved, because a game doesn't list walking as a change.
    walkers: FxHashMap<BodyId, Stride<G>>,
    /// Where each projectile that is stuck to something was last saved. One on a wall never needs saving again.
    stuck: FxHashMap<ProjectileId, Vec3>,
    /// The game's clock when its changes were last noted.
    noted: Tick,
}

impl<G: Simulation> Changes<G> {
    /// For a game that is saved as it stands.
    pub(super) fn new(game: &G) -> Self {
        Self {
            dirty: FxHashSet::default(),
            stored: capture::keys(game).into_iter().collect(),
            walkers: walkers(game).collect(),
            stuck: stuck(game).collect(),
            noted: game.engine().now(),
        }
    }

    /// Notes what the last tick touched, and what has been done since.
    pub(super) fn note(&mut self, game: &G) {
        let engine = game.engine();
        // Saving only some of what changed could leave an item in two places, or in none.
        let has_missed_a_tick = (engine.now() - std::mem::replace(&mut self.noted, engine.now())).0 > 1;
        if has_missed_a_tick {
            self.dirty.extend(self.stored.iter().copied().chain(capture::keys(game)));
        }
        let pending = keys_of(game, engine.pending_changes(), game.pending_bodies());
        for key in touched(game).chain(pending) {
            if self.stored.contains(&key) || key.exists(game) {
                self.dirty.insert(key);
            } else {
                self.dirty.remove(&key);
            }
        }
    }

    /// The keys to save now, in order. From here on they count as saved.
    pub(super) fn take(&mut self, game: &G) -> Vec<Key> {
        let before = std::mem::replace(&mut self.walkers, walkers(game).collect());
        let moved = self.walkers.iter().filter(|&(body, stride)| before.get(body) != Some(stride));
        self.dirty.extend(moved.map(|(&body, _)| Key::of_body(game.engine(), body)));
        let before = std::mem::replace(&mut self.stuck, stuck(game).collect());
        let moving = game.engine().moving_projectiles().filter(|it| before.get(&it.id) != Some(&it.flight.position));
        let moving = moving.chain(game.engine().cooking());
        self.dirty.extend(moving.map(|projectile| Key::Projectile(projectile.id)));

        let mut keys: Vec<_> = self.dirty.drain().collect();
        keys.sort_unstable();
        for &key in &keys {
            if key.exists(game) {
                self.stored.insert(key);
            } else {
                self.stored.remove(&key);
            }
        }
        keys
    }
}

fn walkers<G: Authority>(game: &G) -> impl Iterator<Item = (BodyId, Stride<G>)> {
    game.walkers().map(|(body, position)| (body, (position, game.motion(body))))
}

/// The keys of what the last tick changed, walking and plain flight aside. Some come twice.
pub(crate) fn touched(game: &impl Authority) -> impl Iterator<Item = Key> {
    keys_of(game, game.engine().changes(), game.changed_bodies())
}

fn keys_of(game: &impl Authority, changes: &[Change], bodies: &[BodyId]) -> impl Iterator<Item = Key> {
    let of_rules = changes.iter().map(|&change| match change {
        Change::Status(player) => Key::Player(player),
        Change::Inventory(player) | Change::Outfit(player) => Key::Belongings(player),
        Change::Fire(id) => Key::Fire(id),
        Change::Placed(body) | Change::Storage(body) => Key::Body(body),
        Change::Ground(stack) => Key::Ground(stack),
        Change::Projectile(id) => Key::Projectile(id),
        other => unreachable!("the crates are released together, so {other:?} should have a key"),
    });
    of_rules.chain(bodies.iter().map(|&body| Key::of_body(game.engine(), body)))
}

fn stuck<G: Simulation>(game: &G) -> impl Iterator<Item = (ProjectileId, Vec3)> {
    let stuck = game.engine().moving_projectiles().filter(|it| matches!(it.flight.contact, Contact::Stuck { .. }));
    stuck.map(|it| (it.id, it.flight.position))
}

#[cfg(test)]
mod tests {
    use bandolier::items::Catalog;
    use bandolier::{Account, Command, Rules};
    use bandolier_world::Game;

    use super::*;

    #[test]
    fn what_comes_and_goes_between_saves_takes_no_memory() {
        let mut game = Game::new(Catalog::starter(), Rules::standard());
        let beans = game.engine.catalog().find("Beans").unwrap();
        let mut changes = Changes::new(&game);
        let player = game.join(Account::named("ash"), "Ash");
        game.engine.give(player, beans, 1).unwrap();
        for _ in 0..1000 {
            let lying = game.engine.ground().next().map(|ground| ground.stack.id);
            game.submit(player, lying.map_or(Command::Drop(beans.into()), Command::PickUp));
            game.tick();
            changes.note(&game);
            assert_ne!(game.engine.ground().len(), usize::from(lying.is_some()));
        }
        assert_eq!(changes.take(&game), [Key::Player(player), Key::Belongings(player)]);
        assert_eq!(changes.take(&game), []);
    }
}
