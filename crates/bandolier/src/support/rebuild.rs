//! What a client needs to work out events and launches that its server only hints at.

use glam::Vec3;

use crate::items::{BlastDef, ItemId};
use crate::{Event, GoneReason, PlayerId, ProjectileId, PutAwayReason, Rules};

/// An [`Event::ProjectileGone`].
pub fn projectile_gone(projectile: ProjectileId, item: ItemId, at: Vec3, reason: GoneReason) -> Event {
    Event::ProjectileGone { projectile, item, at, reason }
}

/// The events of a hand that has used up its item, and draws the next of the kind.
pub fn next_drawn(player: PlayerId, item: ItemId) -> [Event; 2] {
    [Event::PutAway { player, item, reason: PutAwayReason::Consumed }, Event::Equipped { player, item }]
}

/// What a blast at `center` adds to the velocity of a loose projectile that it reaches, unless that is nothing.
pub fn launch_velocity(rules: &Rules, blast: &BlastDef, center: Vec3, at: Vec3) -> Option<Vec3> {
    let speed = crate::blast::launch_speed(rules, blast, at.distance(center).into());
    (speed > 0.0).then(|| (at - center).normalize_or(Vec3::Y) * speed)
}
