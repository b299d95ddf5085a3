//! A client's copy of the bodies, players, ground stacks and fires in its view.

use std::collections::BTreeMap;

use bandolier::items::Catalog;
use bandolier::support::printable;
use bandolier::{BodyId, Event, Fire, FireId, GroundStack, Holding, Outfit, Phase, PlayerId, Pose, StackId, Tick};
use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;

use super::interpolation::{Interpolator, ServerClock};
use crate::wire::messages::{Appearance, Entity};
use crate::wire::pose::PoseSample;
use crate::wire::region::Region;
use crate::{BodyState, Replica};

/// A player in view, as everyone sees them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RemotePlayer {
    /// Their seat.
    pub id: PlayerId,
    /// Their body, whose position and health are in the session's world.
    pub body: BodyId,
    /// The name that they gave. It has no control characters, and need not be unique.
    pub name: String,
    /// What they wear, without skin proofs or plugin data.
    pub outfit: Outfit,
    /// What they hold. Its times are on the clock of [`Session::server_tick`](crate::Session::server_tick).
    pub holding: Option<Holding>,
    /// The unit vector that they look along, interpolated.
    pub aim: Vec3,
}

#[derive(Debug)]
pub(super) struct Mirror<R: Replica> {
    pub(super) world: R,
    pub(super) players: BTreeMap<PlayerId, RemotePlayer>,
    pub(super) ground: BTreeMap<StackId, (Region, GroundStack)>,
    pub(super) fires: BTreeMap<FireId, (Region, Fire)>,
    pub(super) changed: Vec<BodyId>,
    pub(super) is_watching: bool,
    bodies: FxHashMap<BodyId, Body<R::Shape>>,
    walkers: FxHashMap<BodyId, Walker>,
    movers: BTreeMap<BodyId, Mover>,
}

#[derive(Debug)]
struct Body<Shape> {
    region: Region,
    /// With the pose that is on show.
    state: BodyState<Shape>,
    /// The tick of its last description, which an older pose must not undo.
    described_at: Tick,
}

/// A body that doesn't walk, while it is in motion.
#[derive(Debug)]
struct Mover {
    interpolator: Interpolator<Quat>,
    /// The exact pose of its last description, where it ends up if that was of its coming to rest.
    described: Pose,
}

#[derive(Debug)]
struct Walker {
    player: Option<PlayerId>,
    interpolator: Interpolator<Vec3>,
    shown: Vec3,
}

impl<R: Replica> Mirror<R> {
    pub(super) fn new(world: R) -> Self {
        let (players, ground, fires, changed, bodies, walkers, movers) = Default::default();
        Self { world, players, ground, fires, changed, is_watching: true, bodies, walkers, movers }
    }

    pub(super) fn put_body(
        &mut self,
        id: BodyId,
        mut state: BodyState<R::Shape>,
        appearance: Option<Appearance>,
        (region, tick): (Region, Tick),
    ) {
        let aim = appearance.as_ref().map_or(Vec3::X, |it| it.look.aim());
        if !state.walks || self.bodies.get(&id).is_some_and(|known| known.state.health == 0 && state.health > 0) {
            // One that has come back to life doesn't slide there from where it died.
            self.walkers.remove(&id);
        }
        if state.walks {
            let walker = self.walkers.entry(id).or_insert_with(|| Walker {
                player: None,
                interpolator: Interpolator::new(tick, state.position, aim),
                shown: state.position,
            });
            walker.player = appearance.as_ref().map(|it| it.id);
            walker.interpolator.push(tick, state.position, aim, false);
        }
        if let Some(Appearance { id: player, name, outfit, holding, .. }) = appearance {
            let name = printable(&name).into_owned();
            self.players.insert(player, RemotePlayer { id: player, body: id, name, outfit, holding, aim });
        }
        if state.walks {
            self.movers.remove(&id);
        } else if let Some((mover, known)) = self.movers.get_mut(&id).zip(self.bodies.get(&id)) {
            // It is still on its way there.
            mover.interpolator.push(tick, state.position, state.rotation, true);
            mover.described = state.pose();
            (state.position, state.rotation) = (known.state.position, known.state.rotation);
        }
        self.bodies.insert(id, Body { region, state, described_at: tick });
        self.show(id);
    }

    pub(super) fn set_body_region(&mut self, id: BodyId, region: Region) {
        if let Some(known) = self.bodies.get_mut(&id) {
            known.region = region;
        }
    }

    pub(super) fn change_health(&mut self, id: BodyId, change: impl FnOnce(u32) -> u32) {
        if let Some(Body { state, .. }) = self.bodies.get_mut(&id) {
            state.health = change(state.health);
            self.show(id);
        }
    }

    fn show(&mut self, id: BodyId) {
        let Some(Body { state, .. }) = self.bodies.get_mut(&id) else { return };
        state.position = self.walkers.get(&id).map_or(state.position, |walker| walker.shown);
        self.world.put(id, state);
        self.changed.push(id);
    }

    pub(super) fn push_pose(&mut self, sample: &PoseSample, tick: Tick, settled: bool) {
        // No pose follows a settled one, so it is kept for when the client watches again.
        if (self.is_watching || settled)
            && let Some(walker) = self.walkers.get_mut(&sample.body)
        {
            let aim = walker.player.map_or(Vec3::X, |_| sample.look().aim());
            walker.interpolator.push(tick, sample.position(), aim, settled);
        }
    }

    pub(super) fn push_rigid_pose(&mut self, id: BodyId, position: Vec3, rotation: Quat, tick: Tick) {
        let Some(Body { state, .. }) = self.bodies.get(&id).filter(|it| !it.state.walks && it.described_at < tick)
        else {
            return;
        };
        let set_off = || Mover {
            interpolator: Interpolator::setting_off(tick, state.position, state.rotation),
            described: state.pose(),
        };
        self.movers.entry(id).or_insert_with(set_off).interpolator.push(tick, position, rotation, false);
    }

    /// Moves every body that is in motion and doesn't walk on by a tick, and tells `moved` where each now is.
    pub(super) fn advance_movers(&mut self, clock: &ServerClock, mut moved: impl FnMut(BodyId, Vec3)) {
        self.movers.retain(|&id, mover| {
            let Some(Body { state, .. }) = self.bodies.get_mut(&id) else { return false };
            let next = mover.interpolator.advance(clock);
            if next.is_none() && !mover.interpolator.is_resting() {
                return true;
            }
            (state.position, state.rotation) = next.unwrap_or((mover.described.position, mover.described.rotation));
            self.world.move_body(id, state);
            self.changed.push(id);
            moved(id, state.position);
            next.is_some()
        });
    }

    pub(super) fn remove_body(&mut self, id: BodyId) {
        self.movers.remove(&id);
        self.bodies.remove(&id);
        // A player who has logged in again has a new body already.
        if let Some(player) = self.walkers.remove(&id).and_then(|walker| walker.player)
            && self.players.get(&player).is_some_and(|player| player.body == id)
        {
            self.players.remove(&player);
        }
        self.world.forget(id);
        self.changed.push(id);
    }

    /// The bodies, stacks and fires in regions that are not seen.
    pub(super) fn outside(&self, seen: impl Fn(Region) -> bool) -> Vec<Entity> {
        let bodies = self.bodies.iter().map(|(&id, known)| (Entity::Body(id), known.region));
        let ground = self.ground.iter().map(|(&id, known)| (Entity::Ground(id), known.0));
        let fires = self.fires.iter().map(|(&id, known)| (Entity::Fire(id), known.0));
        bodies.chain(ground).chain(fires).filter(|&(_, region)| !seen(region)).map(|(entity, _)| entity).collect()
    }

    /// Updates a player's hand or clothes from an event at `tick`. Returns false for a cue that is to be ignored.
    pub(super) fn apply_event(&mut self, event: &Event, tick: Tick, catalog: &Catalog) -> bool {
        let Some(player) = event.actor().and_then(|id| self.players.get_mut(&id)) else {
            return !matches!(event, Event::UseStarted { witnessed: false, .. });
        };
        match *event {
            Event::Equipped { item, .. } => player.holding = Some(Holding::new(item, Phase::Equipping, tick)),
            Event::PutAway { .. } => player.holding = None,
            Event::Worn { slot, ref garment, .. } | Event::GarmentChanged { slot, ref garment, .. } => {
                player.outfit[slot] = Some(garment.clone())
            }
            Event::TookOff { slot, .. } => player.outfit[slot] = None,
            Event::UseCancelled { item, .. } => player.holding = Some(Holding::new(item, Phase::Idle, tick)),
            Event::Released { item, action, .. } => {
                let own_length = player.holding.and_then(|holding| holding.own_length);
                player.holding.insert(Holding::new(item, Phase::Using(action), tick)).own_length = own_length;
            }
            Event::UseStarted { item, action, held, own_length, witnessed: true, .. } => {
                let holding = player.holding.insert(Holding::new(item, Phase::Using(action), tick));
                (holding.held, holding.own_length) = (held, own_length);
            }
            Event::UseStarted { item, action, own_length, .. } => {
                // A cue can overtake the news of the equip that it belongs to, or be overtaken by that of its end.
                let Some(holding) = player.holding.as_mut().filter(|it| it.item == item && it.since <= tick) else {
                    return false;
                };
                finish_phase(holding, tick, catalog);
                if holding.phase == Phase::Equipping {
                    return false;
                }
                *holding = Holding::new(item, Phase::Using(action), tick);
                holding.own_length = own_length;
            }
            _ => {}
        }
        true
    }

    /// The server's tick at which the moving character nearest to a line of sight is shown. In a crowd each has its own.
    pub(super) fn shown_along(&self, eye: Vec3, aim: Vec3, own: BodyId) -> Option<f64> {
        if !self.is_watching {
            return None;
        }
        let moving = self.walkers.iter().filter(|(id, _)| **id != own).filter_map(|(id, walker)| {
            let towards = (walker.shown + Vec3::Y - eye).normalize_or(aim);
            Some((towards.dot(aim), id, walker.interpolator.shown()?))
        });
        moving.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1))).map(|(.., shown)| shown)
    }

    /// Moves every character but the player's own on by a tick.
    pub(super) fn advance(&mut self, clock: &ServerClock, own: Option<BodyId>, catalog: &Catalog) {
        if !self.is_watching {
            return;
        }
        for (&id, walker) in self.walkers.iter_mut().filter(|(id, _)| Some(**id) != own) {
            let Some((position, aim)) = walker.interpolator.advance(clock) else { continue };
            walker.shown = position;
            self.world.set_position(id, position);
            if let Some(player) = walker.player.and_then(|player| self.players.get_mut(&player)) {
                player.aim = aim;
            }
        }
        for holding in self.players.values_mut().filter_map(|player| player.holding.as_mut()) {
            finish_phase(holding, clock.now, catalog);
        }
    }
}

/// The end of a phase is never sent: its length is known.
fn finish_phase(holding: &mut Holding, now: Tick, catalog: &Catalog) {
    let Some(length) = holding.length(catalog) else { return };
    let end = holding.since + length.timer();
    if now >= end {
        *holding = Holding::new(holding.item, Phase::Idle, end);
    }
}
