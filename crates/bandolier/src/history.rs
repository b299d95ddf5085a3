//! Lag compensation: where characters have lately been, and casting against them there.
//!
//! A player sees other characters a round trip and a little more in the past, and aims at that. So the server notes
//! the characters' positions on each tick, and a cast takes them back by the shooter's rewind. Nothing in the host is
//! moved for it. Hitting a character where it was is the same as hitting it where it is with a ray that has been shifted
//! as far as the character has, so the host's own shapes decide, whatever they are.
//!
//! Only characters near somebody who holds a game's own useable are followed, so other games pay nothing.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec3;

use crate::player::Roster;
use crate::setup::Setup;
use crate::{BodyId, Geometry, Hit, Millis, Sweep, TICK, TargetKind, Tick, Ticks};

/// Ticks between two searches for the characters around one holder. Holders take turns.
const SEARCH_PERIOD: u32 = 8;
/// Metres in one tick beyond which a character was put somewhere else. Clients show no path between, so it has no past.
const TELEPORT: f32 = 3.0;
/// Metres from its feet within which all of a character lies.
const CHARACTER_REACH: f32 = 8.0;

#[derive(Default)]
pub(crate) struct History {
    trails: BTreeMap<BodyId, Trail>,
}

struct Trail {
    kind: TargetKind,
    found_at: Tick,
    /// One for each tick, newest first. Never empty once a tick has been recorded.
    feet: VecDeque<Vec3>,
}

impl History {
    /// Notes this tick's positions, which are those that clients will be sent for it.
    pub(crate) fn record(&mut self, setup: &Setup, roster: &Roster, geometry: &dyn Geometry, now: Tick) {
        if setup.useables.is_empty() || setup.rules.max_rewind == Millis(0) {
            return self.trails.clear();
        }
        self.find_characters(setup, roster, geometry, now);
        let kept = setup.rules.max_rewind.timer().0 as usize + 1;
        self.trails.retain(|&body, trail| {
            let Some(feet) = geometry.pose(body).map(|pose| pose.position) else { return false };
            if trail.feet.front().is_some_and(|last| last.distance(feet) > TELEPORT) {
                trail.feet.clear();
            }
            trail.feet.push_front(feet);
            trail.feet.truncate(kept);
            now - trail.found_at <= Ticks(2 * SEARCH_PERIOD)
        });
    }

    fn find_characters(&mut self, setup: &Setup, roster: &Roster, geometry: &dyn Geometry, now: Tick) {
        let mut found = Vec::new();
        for player in roster.online().iter().filter_map(|&id| roster.get(id)) {
            let Some(hand) = player.hand() else { continue };
            let is_turn = now.0.wrapping_add(player.id.0.into()).is_multiple_of(SEARCH_PERIOD.into());
            if (is_turn || hand.is_just_drawn(now))
                && setup.useables.of_item(&setup.catalog[hand.item()]).is_some()
                && let Ok((_, feet)) = player.locate(geometry)
            {
                geometry.characters_within(feet, setup.rules.rewind_range, &mut found);
                for target in found.drain(..).filter(|it| it.point.distance(feet) <= setup.rules.rewind_range) {
                    let new = || Trail { kind: target.kind, found_at: now, feet: VecDeque::new() };
                    self.trails.entry(target.body).or_insert_with(new).found_at = now;
                }
            }
        }
    }

    /// Forgets where a character was, so that a shot at its last life can't hit the next.
    pub(crate) fn forget(&mut self, body: BodyId) {
        self.trails.remove(&body);
    }

    /// Sweeps with the followed characters where they were `rewind` ago, and all else where it is.
    pub(crate) fn cast(&self, sweep: &Sweep<'_>, rewind: Millis, geometry: &dyn Geometry) -> Option<Hit> {
        if rewind == Millis(0) {
            return geometry.sweep(sweep);
        }
        let is_rewound = |body, kind| self.trails.contains_key(&body) || !sweep.accepts(body, kind);
        let mut nearest = geometry.sweep(&sweep.ignoring(&is_rewound));
        for (&body, trail) in &self.trails {
            let (then, distance) = (trail.feet_before(rewind), nearest.map_or(sweep.distance, |hit| hit.distance));
            let closest =
                sweep.from + sweep.direction * (then - sweep.from).dot(sweep.direction).min(distance).max(0.0);
            if closest.distance(then) > CHARACTER_REACH + sweep.radius || !sweep.accepts(body, Some(trail.kind)) {
                continue;
            }
            let Some(pose) = geometry.pose(body) else { continue };
            let is_other = |other, _| other != body;
            let shifted = Sweep::ray(sweep.from + (pose.position - then), sweep.direction, distance);
            nearest =
                geometry.sweep(&shifted.with_radius(sweep.radius).with_mobiles(true).ignoring(&is_other)).or(nearest);
        }
        nearest
    }
}

impl Trail {
    /// Between two ticks if need be, and as far back as is known.
    fn feet_before(&self, rewind: Millis) -> Vec3 {
        let tick = TICK.as_millis() as u32;
        let at = |age: u32| self.feet[(age as usize).min(self.feet.len() - 1)];
        at(rewind.0 / tick).lerp(at(rewind.0 / tick + 1), (rewind.0 % tick) as f32 / tick as f32)
    }
}
