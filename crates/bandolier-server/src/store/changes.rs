//! What has changed since the last save. It holds keys and not values, so it never outgrows the world.

use bandolier::{BodyId, Change, Tick};
use bandolier_world::{Game, Motion};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rows::{Key, capture};

pub(super) struct Changes {
    dirty: FxHashSet<Key>,
    /// What the file has rows for. Something that comes and goes between two saves is in neither set.
    stored: FxHashSet<Key>,
    /// Each character as last saved, because the game doesn't list walking as a change.
    motions: FxHashMap<BodyId, Motion>,
    /// The game's clock when its changes were last noted.
    noted: Tick,
}

impl Changes {
    /// For a game that is saved as it stands.
    pub(super) fn new(game: &Game) -> Self {
        let motions = game.world.characters().map(|(body, character)| (body, character.motion)).collect();
        let stored = capture::keys(game).into_iter().collect();
        Self { dirty: FxHashSet::default(), stored, motions, noted: game.engine.now() }
    }

    /// Notes what the last tick touched.
    pub(super) fn note(&mut self, game: &Game) {
        // Saving only some of what changed could leave an item in two places, or in none.
        let missed = (game.engine.now() - std::mem::replace(&mut self.noted, game.engine.now())).0 > 1;
        if missed || game.engine.has_pending_changes() {
            self.dirty.extend(self.stored.iter().copied().chain(capture::keys(game)));
        }
        for key in touched(game) {
            if self.stored.contains(&key) || capture::exists(game, key) {
                self.dirty.insert(key);
            } else {
                self.dirty.remove(&key);
            }
        }
    }

    /// The keys to save now, in order. From here on they count as saved.
    pub(super) fn take(&mut self, game: &Game) -> Vec<Key> {
        self.motions.retain(|&body, _| game.world.character(body).is_some());
        for (body, character) in game.world.characters() {
            if self.motions.insert(body, character.motion) != Some(character.motion) {
                self.dirty.insert(key_of_body(game, body));
            }
        }
        self.dirty.extend(game.engine.moving_projectiles().map(|projectile| Key::Projectile(projectile.id)));

        let mut keys: Vec<_> = self.dirty.drain().collect();
        keys.sort_unstable();
        for &key in &keys {
            if capture::exists(game, key) {
                self.stored.insert(key)
            } else {
                self.stored.remove(&key)
            };
        }
        keys
    }
}

/// The keys of what the last tick changed, walking and plain flight aside. Some come twice.
pub(crate) fn touched(game: &Game) -> impl Iterator<Item = Key> {
    let of_rules = game.engine.changes().iter().filter_map(|&change| match change {
        Change::Status(player) => Some(Key::Player(player)),
        Change::Inventory(player) | Change::Outfit(player) => Some(Key::Belongings(player)),
        Change::Placed(body) => Some(Key::Body(body)),
        Change::Ground(stack) => Some(Key::Ground(stack)),
        Change::Projectile(id) => Some(Key::Projectile(id)),
        _ => None,
    });
    of_rules.chain(game.changed_bodies().iter().map(|&body| key_of_body(game, body)))
}

fn key_of_body(game: &Game, body: BodyId) -> Key {
    game.engine.player_of_body(body).map_or(Key::Body(body), Key::Player)
}

#[cfg(test)]
mod tests {
    use bandolier::items::Catalog;
    use bandolier::{Account, Command, Rules};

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
