//! The running hash of a match. It is part of the recording format: a change to what it reads needs a new version.
//!
//! It depends on the state after each tick and on nothing else: not on the order in which a game keeps its things, nor
//! on what it lists as changed. Of a game's own state it has each body's position and health. It guards against accidents and not against forgery.

use bandolier::{BodyId, Carried, Engine, Item, Page, Phase, Player, Vec3};
use bandolier_net::Authority;
use rustc_hash::FxHashMap;

use crate::rows::{Key, capture};
use crate::store::changes::touched;

/// The state's hash is the sum of its parts' hashes, so a tick costs only the parts that it may have changed.
pub(super) struct StateHash {
    parts: FxHashMap<Key, u64>,
    sum: u64,
    running: Mixer,
}

impl StateHash {
    pub(super) fn start(game: &impl Authority) -> Self {
        let mut hash = Self { parts: FxHashMap::default(), sum: 0, running: Mixer(0) };
        hash.add_state(game, capture::keys(game).into_iter());
        hash
    }

    pub(super) fn add_tick(&mut self, game: &impl Authority) {
        let aiming = game.engine().online().iter().map(|&player| Key::Player(player));
        let flying = game.engine().moving_projectiles().map(|projectile| Key::Projectile(projectile.id));
        self.add_state(game, touched(game).chain(aiming).chain(flying));
    }

    pub(super) fn value(&self) -> u64 {
        self.running.0
    }

    fn add_state(&mut self, game: &impl Authority, stale: impl Iterator<Item = Key>) {
        for key in stale {
            let new = key.exists(game).then(|| Mixer(0).part(game, key).0);
            let old = match new {
                Some(part) => self.parts.insert(key, part),
                None => self.parts.remove(&key),
            };
            self.sum = self.sum.wrapping_sub(old.unwrap_or(0)).wrapping_add(new.unwrap_or(0));
        }
        let walkers = game.walkers().map(|(body, position)| Mixer(0).word(body.0).point(position).0);
        self.running.word(game.engine().now().0).word(walkers.fold(self.sum, u64::wrapping_add));
    }
}

struct Mixer(u64);

impl Mixer {
    fn part(&mut self, game: &impl Authority, key: Key) -> &mut Self {
        let engine = game.engine();
        match key {
            Key::Player(id) => self.word(1).word(id.0.into()).each(engine.player(id), |hash, player| {
                hash.status(player).each(player.body().or(player.lingering_body()), |hash, body| hash.body(game, body))
            }),
            Key::Belongings(id) => self.word(2).word(id.0.into()).each(engine.player(id), |hash, player| {
                hash.each(player.outfit().iter(), |hash, (slot, garment)| {
                    let skin = garment.skin.map(|skin| skin.0.into());
                    hash.bytes(slot.name().as_bytes()).item(engine, &garment.item).each(skin, Self::word)
                })
                .each(player.inventory().iter(), |hash, it| hash.carried(engine, it))
            }),
            Key::Body(body) => {
                self.word(3).body(game, body);
                self.each(engine.placed(body), |hash, placed| {
                    hash.item(engine, &placed.item).each(placed.owner.map(|owner| owner.0.into()), Self::word);
                    if let Some(tick) = placed.fires_at {
                        hash.word(tick.0);
                    }
                    for stored in placed.stored() {
                        hash.carried(engine, stored);
                    }
                    hash.each(placed.mannequin.as_deref(), |hash, mannequin| {
                        hash.word(mannequin.pose.0.into())
                            .each(mannequin.garments.iter(), |hash, it| hash.item(engine, it.1))
                    })
                })
            }
            Key::Ground(id) => self.word(4).word(id.0).each(engine.ground_stack(id), |hash, ground| {
                hash.item(engine, &ground.stack.item).word(ground.stack.count.into()).point(ground.at)
            }),
            Key::Fire(id) => {
                self.word(6).word(id.0).each(engine.fire(id), |hash, it| hash.point(it.at).word(it.ends_at.0))
            }
            Key::Projectile(id) => {
                self.word(5).word(id.thrower.0.into()).word(id.serial.into());
                self.each(engine.projectile(id), |hash, it| {
                    hash.point(it.flight.position)
                        .point(it.flight.velocity)
                        .each(it.ends_at.map(|end| end.0), Self::word)
                })
            }
        }
    }

    fn status(&mut self, player: &Player) -> &mut Self {
        self.word(player.is_alive().into()).point(player.aim()).word(player.dazzle().until.0);
        self.word(player.profile().group.0).each(player.hand(), |hash, hand| {
            hash.word(hand.stack().0).word((hand.phase() == Phase::Equipping).into()).word(hand.is_busy().into());
            hash.each(hand.selected().iter().chain(hand.queued()), |hash, charge| hash.word(charge.0))
        })
    }

    /// A walker's position changes without being listed, so it is added on every tick instead.
    fn body(&mut self, game: &impl Authority, id: BodyId) -> &mut Self {
        self.word(id.0).each(game.body(id), |hash, body| {
            hash.word(body.health.into()).each((!body.walks).then_some(body.position), Self::point)
        })
    }

    fn carried(&mut self, engine: &Engine, Carried { stack, cell, .. }: &Carried) -> &mut Self {
        let page = if cell.page == Page::Hands { "" } else { cell.page.name() };
        self.word(stack.id.0).word(stack.count.into()).item(engine, &stack.item);
        self.bytes(page.as_bytes()).bytes(&[cell.x, cell.y, cell.rotated.into()])
    }

    fn item(&mut self, engine: &Engine, item: &Item) -> &mut Self {
        for packed in &item.contents {
            self.item(engine, &packed.item()).word(packed.count.into());
        }
        let guid = engine.catalog()[item.id].guid;
        self.bytes(&guid.0).word(item.quality.percent().into()).bytes(item.state.as_bytes())
    }

    fn point(&mut self, point: Vec3) -> &mut Self {
        // Adding zero turns −0 into 0, as a world file does.
        self.each((point + 0.0).to_array(), |hash, part| hash.word(part.to_bits().into()))
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.each(bytes, |hash, &byte| hash.word(byte.into()))
    }

    /// Adds some values and then how many there were, so that one list can't run into the next.
    fn each<T>(&mut self, values: impl IntoIterator<Item = T>, add: impl Fn(&mut Self, T) -> &mut Self) -> &mut Self {
        let count = values.into_iter().map(|value| _ = add(self, value)).count();
        self.word(count as u64)
    }

    fn word(&mut self, word: u64) -> &mut Self {
        // The multiplier is 2⁶⁴ over the golden ratio. The shift carries high bits down, which multiplying never does.
        let mixed = (self.0 ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0 = mixed ^ (mixed >> 32);
        self
    }
}
