//! What clients are told of bodies.
//!
//! A body is described in full, reliably, when it appears and when its shape or role changes. Movement is streamed
//! instead: each tick's pose goes into the snapshots, where a lost one is simply replaced by the next. Once a body has
//! stopped, one reliable record says where, and it costs nothing until it moves again.
//!
//! Walkers are characters, which the game lists on every tick. Movers are any other bodies while they are in motion.

use std::collections::BTreeMap;

use bandolier::BodyId;
use bandolier::support::IdMap;
use glam::Vec3;
use rustc_hash::FxHashSet;

use super::regions::{Mobility, RegionIndex, Regions};
use super::walkers::{Walker, Walkers};
use crate::wire::brief::{Wound, Wounds};
use crate::wire::messages::{Appearance, Entity, Record, Role};
use crate::wire::pose::{Look, PoseSample};
use crate::wire::region::Region;
use crate::{Authority, BodyState, Replica, wire};

/// Ticks for which a body that has stopped goes on sending poses, so that a short pause costs no reliable record.
const SETTLING_TICKS: u8 = 10;
/// Ticks between two reports of the wounds in a busy region. A victim and an attacker hear of each at once all the same.
const WOUND_PERIOD: u64 = 8;

pub(super) struct Bodies<R: Replica> {
    /// Each body as clients last heard of it.
    known: IdMap<BodyId, (RegionIndex, BodyState<R::Shape>)>,
    walkers: Walkers,
    /// With the ticks since each one last moved.
    movers: BTreeMap<BodyId, u8>,
    /// Bodies whose wounds wait for the next report, with the last health that all clients were told.
    wounded: BTreeMap<BodyId, u32>,
    /// Bodies that clients can't be told of, because the game gave them a value such as NaN.
    withheld: FxHashSet<BodyId>,
    /// Those of them that the server's log has yet to mention.
    pub(super) newly_withheld: Vec<BodyId>,
}

impl<R: Replica> Bodies<R> {
    pub(super) fn new() -> Self {
        let (known, walkers, movers, wounded, withheld, newly_withheld) = Default::default();
        Self { known, walkers, movers, wounded, withheld, newly_withheld }
    }

    pub(super) fn region_of(&self, body: BodyId) -> Option<RegionIndex> {
        self.walkers.get(body).map(|walker| walker.index).or_else(|| Some(self.known.get(&body)?.0))
    }

    /// Tells clients of a body that the tick changed, as cheaply as the change allows.
    pub(super) fn update<A: Authority<Replica = R>>(
        &mut self,
        game: &A,
        id: BodyId,
        role_changed: bool,
        regions: &mut Regions,
    ) {
        let Some(state) = self.fetch(game, id) else { return self.remove(id, regions) };
        let mobility = self.mobility(id, state.walks);
        let Some((index, known)) = self.known.get_mut(&id).filter(|(_, known)| known.walks == state.walks) else {
            self.remove(id, regions);
            return self.describe(game, id, state, regions);
        };
        let has_moved = !state.walks && known.pose() != state.pose();
        // The rules list a charge as changed whenever its vehicle carries it along.
        let is_carried = has_moved && game.engine().placed(id).is_some_and(|placed| placed.mount.is_some());
        // A character that comes back to life is somewhere else at once.
        let is_revived = state.walks && known.health == 0 && state.health > 0;
        if known.shape != state.shape || (role_changed && !is_carried) || is_revived {
            return self.describe(game, id, state, regions);
        }
        if state.walks && state.health == known.health && regions.is_busy(*index) {
            // It has only been pushed, which its poses show.
            return;
        }
        let told = self.wounded.remove(&id).unwrap_or(known.health);
        let is_wounded = (1..known.health).contains(&state.health) && told - state.health < Wound::LIMIT;
        if is_wounded && regions.is_busy(*index) {
            self.wounded.insert(id, told);
            regions.amend_baseline(*index, id, mobility, state.health);
        } else if !has_moved || known.health != state.health || told != state.health {
            regions.record_health(*index, id, mobility, state.health);
        }
        if has_moved && self.movers.insert(id, 0).is_none() {
            regions.set_mobility(Entity::Body(id), *index, Mobility::Dynamic);
        }
        *known = state;
    }

    /// Puts the poses of everything that is in motion into its region.
    pub(super) fn stream_poses<A: Authority<Replica = R>>(&mut self, game: &A, regions: &mut Regions) {
        self.stream_walkers(game, regions);
        self.stream_movers(game, regions);
    }

    pub(super) fn has_unreported_wound(&self, body: BodyId) -> bool {
        self.wounded.contains_key(&body)
    }

    pub(super) fn report_wounds(&mut self, regions: &mut Regions) {
        if !regions.tick.0.is_multiple_of(WOUND_PERIOD) {
            return;
        }
        let locate = |id| self.known.get(&id).map(|(index, state)| (*index, id, state.health));
        let mut wounded: Vec<_> = std::mem::take(&mut self.wounded).into_keys().filter_map(locate).collect();
        wounded.sort_unstable();
        for group in wounded.chunk_by(|a, b| a.0 == b.0) {
            let wounds = Wounds::new(group.iter().map(|&(_, id, health)| (id, health)));
            regions.record::<()>(group[0].0, &Record::Wounds(wounds));
        }
    }

    pub(super) fn is_moving(&self, body: BodyId) -> bool {
        self.movers.contains_key(&body) || self.walkers.get(body).is_some()
    }

    /// A body, unless it is gone or must be withheld.
    fn fetch<A: Authority<Replica = R>>(&mut self, game: &A, id: BodyId) -> Option<BodyState<R::Shape>> {
        let state = game.body(id);
        if state.as_ref().is_none_or(|state| wire::is_sane(state, game.engine().catalog().len())) {
            self.withheld.remove(&id);
            return state;
        }
        if self.withheld.insert(id) {
            self.newly_withheld.push(id);
        }
        None
    }

    fn mobility(&self, id: BodyId, walks: bool) -> Mobility {
        if walks || self.movers.contains_key(&id) { Mobility::Dynamic } else { Mobility::Static }
    }

    fn remove(&mut self, id: BodyId, regions: &mut Regions) {
        let Some((index, known)) = self.known.remove(&id) else { return };
        regions.relocate(Entity::Body(id), self.mobility(id, known.walks), Some(index), None);
        self.walkers.remove(id);
        self.movers.remove(&id);
        self.wounded.remove(&id);
    }

    fn describe<A: Authority<Replica = R>>(
        &mut self,
        game: &A,
        id: BodyId,
        state: BodyState<R::Shape>,
        regions: &mut Regions,
    ) {
        let is_large = !state.walks && R::reach(&state.shape) > regions.width / 2.0;
        let region = if is_large { Region::Everywhere } else { Region::at(state.position, regions.width) };
        let index = regions.index(region);
        if state.walks {
            let player = game.engine().player_of_body(id);
            let last = PoseSample::new(id, state.position, Look::default());
            let still_for = if self.walkers.get(id).is_some() { 0 } else { SETTLING_TICKS };
            self.walkers.insert(Walker { region, index, player, aim: Vec3::X, last, still_for });
        }
        self.wounded.remove(&id);
        let before = self.known.insert(id, (index, state.clone())).map(|known| known.0);
        regions.relocate(Entity::Body(id), self.mobility(id, state.walks), before, Some(index));
        regions.record(index, &describe_body(game, id, state));
    }

    fn stream_walkers<A: Authority<Replica = R>>(&mut self, game: &A, regions: &mut Regions) {
        let mut place = 0;
        for (id, position) in game.walkers() {
            // Walking is not a change, so nothing else would notice that a character has gone wrong or come right.
            if !wire::is_sane(&position, 0) || (!self.withheld.is_empty() && self.withheld.contains(&id)) {
                self.update(game, id, true, regions);
            }
            let Some(walker) = self.walkers.visit(id, place) else { continue };
            place += 1;
            let aim = walker.player.and_then(|player| game.engine().player(player)).map_or(Vec3::X, |it| it.aim());
            let look = if aim == walker.aim { walker.last.look() } else { Look::new(aim) };
            let sample = PoseSample::new(id, position, look);
            walker.still_for = if sample == walker.last { walker.still_for.saturating_add(1) } else { 0 };
            (walker.aim, walker.last) = (aim, sample);
            if walker.still_for > SETTLING_TICKS {
                continue;
            }

            let region = walker.region.following(position, regions.width);
            if region != walker.region
                && let Some(state) = sendable_body(game, id)
            {
                let index = regions.index(region);
                self.known.insert(id, (index, state.clone()));
                regions.cross(Entity::Body(id), (walker.index, index), &describe_body(game, id, state));
                (walker.region, walker.index) = (region, index);
            }
            if walker.still_for == SETTLING_TICKS {
                regions.record::<()>(walker.index, &Record::Settled(sample));
            } else {
                regions.pose(walker.index, id, position, &sample);
            }
        }
    }

    fn stream_movers<A: Authority<Replica = R>>(&mut self, game: &A, regions: &mut Regions) {
        self.movers.retain(|&id, still_for| {
            let Some((index, state)) = self.known.get_mut(&id) else { return false };
            if *still_for == SETTLING_TICKS {
                // Players are predicted against it, so clients need its pose to the last bit.
                regions.set_mobility(Entity::Body(id), *index, Mobility::Static);
                regions.record(*index, &describe_body(game, id, state.clone()));
                return false;
            }
            *still_for += 1;
            let was = regions.name(*index);
            let region = if was == Region::Everywhere { was } else { was.following(state.position, regions.width) };
            if region != was {
                let from = std::mem::replace(index, regions.index(region));
                regions.cross(Entity::Body(id), (from, *index), &describe_body(game, id, state.clone()));
            }
            regions.pose(*index, id, state.position, &PoseSample::rigid(id, state.pose()));
            true
        });
    }
}

/// A body, unless it is gone or has a value that clients would not take.
pub(super) fn sendable_body<A: Authority>(game: &A, id: BodyId) -> Option<BodyState<<A::Replica as Replica>::Shape>> {
    game.body(id).filter(|state| wire::is_sane(state, game.engine().catalog().len()))
}

pub(super) fn describe_body<A: Authority, Shape>(game: &A, id: BodyId, state: BodyState<Shape>) -> Record<Shape> {
    let engine = game.engine();
    let player = if state.walks { engine.player_of_body(id).and_then(|player| engine.player(player)) } else { None };
    let role = match player {
        Some(player) => Role::Player(Box::new(Appearance {
            id: player.id(),
            name: game.name(player.id()).to_owned(),
            outfit: player.outfit().public(),
            holding: player.hand().map(|hand| hand.holding()),
            look: Look::new(player.aim()),
        })),
        None => engine.placed(id).map_or(Role::Scenery, |placed| Role::Placed(placed.public())),
    };
    Record::Body(id, state, role)
}
