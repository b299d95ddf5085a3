//! Short forms of what a fight is made of: throws, their blasts and wounds. Each gives exactly what the long form would.

use bandolier::items::ItemId;
use bandolier::{
    BodyId, Cause, Engine, Event, Explosion, Flight, GoneReason, PlayerId, Projectile, ProjectileId, Tick, Ticks,
    support,
};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A projectile as it leaves the hand. It stands for both its description and its `Thrown` event.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Release {
    id: ProjectileId,
    item: ItemId,
    pub(crate) at: Vec3,
    velocity: Vec3,
    fuse: Option<Ticks>,
    thrower_body: Option<BodyId>,
}

impl Release {
    /// For a projectile that was thrown on this tick, unless there is more to say of it.
    pub(crate) fn new(thrown: &Event, projectile: &Projectile, tick: Tick) -> Option<Self> {
        let &Event::Thrown { at, velocity, .. } = thrown else { return None };
        let Projectile { id, item, ends_at, thrower_body, .. } = *projectile;
        let this = Self { id, item, at, velocity, fuse: ends_at.map(|end| end - tick), thrower_body };
        let mut rebuilt = this.projectile(tick);
        let has_event = Event::thrown(&rebuilt) == *thrown;
        // Clients fly its first tick themselves, and are never told of its blast.
        (rebuilt.flight.position, rebuilt.flight.velocity) = (projectile.flight.position, projectile.flight.velocity);
        rebuilt.blast.clone_from(&projectile.blast);
        (has_event && rebuilt == *projectile).then_some(this)
    }

    /// The projectile before the flight of that tick.
    pub(crate) fn projectile(&self, tick: Tick) -> Projectile {
        let (flight, ends_at) = (Flight::free(self.at, self.velocity), self.fuse.map(|fuse| tick + fuse));
        let mut projectile = Projectile::new(self.id, self.item, flight, tick, ends_at);
        projectile.thrower_body = self.thrower_body;
        projectile
    }
}

/// Two events that often come one straight after the other, and have much in common.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum EventPair {
    /// The projectile with this serial is gone, in this blast.
    Detonated(u32, Explosion),
    /// The item in a hand is used up, and the next of its kind is drawn.
    NextDrawn(PlayerId, ItemId),
}

impl EventPair {
    /// Unless these are any other two events.
    pub(crate) fn new(first: &Event, second: &Event) -> Option<Self> {
        let this = match (first, second) {
            (Event::ProjectileGone { projectile, .. }, Event::Exploded(explosion)) => {
                Self::Detonated(projectile.serial, explosion.clone())
            }
            (Event::PutAway { .. }, &Event::Equipped { player, item, .. }) => Self::NextDrawn(player, item),
            _ => return None,
        };
        (this.events()?.each_ref() == [first, second]).then_some(this)
    }

    pub(crate) fn events(&self) -> Option<[Event; 2]> {
        Some(match *self {
            Self::Detonated(serial, ref explosion @ Explosion { item, at, instigator, cause, .. }) => {
                let id = ProjectileId { thrower: instigator?, serial };
                let reason = if cause == Cause::Impact { GoneReason::Impact } else { GoneReason::Fuse };
                [support::projectile_gone(id, item, at, reason), Event::Exploded(explosion.clone())]
            }
            Self::NextDrawn(player, item) => support::next_drawn(player, item),
        })
    }
}

/// Projectiles, in about two bytes each: the step from the last one's thrower, and the serial.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Launches(Vec<(u32, u32)>);

impl Launches {
    /// Unless there are none. It is shortest if they are in order.
    pub(crate) fn new(ids: impl Iterator<Item = ProjectileId>) -> Option<Self> {
        let mut last = 0;
        let step =
            |id: ProjectileId| (id.thrower.0.wrapping_sub(std::mem::replace(&mut last, id.thrower.0)), id.serial);
        Some(Self(ids.map(step).collect())).filter(|launches| !launches.0.is_empty())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = ProjectileId> {
        self.0.iter().scan(0u32, |thrower, &(step, serial)| {
            *thrower = thrower.wrapping_add(step);
            Some(ProjectileId { thrower: PlayerId(*thrower), serial })
        })
    }
}

/// What a blast adds to the velocity of a projectile at a point, unless a hook has changed the blast.
pub(crate) fn launch(engine: &Engine, explosion: &Explosion, at: Vec3) -> Option<Vec3> {
    support::launch_velocity(engine.rules(), engine.catalog()[explosion.item].blast()?, explosion.at, at)
}

/// Bodies that have lost health, in about three bytes each: the step from the last one's id, and the health's low bits.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Wounds(Vec<(u64, u16)>);

/// A health, for a client that knows of one which is higher by less than [`Wound::LIMIT`].
#[derive(Clone, Copy)]
pub(crate) struct Wound(u16);

impl Wounds {
    /// It is shortest if the bodies are in order.
    pub(crate) fn new(healths: impl Iterator<Item = (BodyId, u32)>) -> Self {
        let mut last = 0;
        let step = |(BodyId(id), health)| (id.wrapping_sub(std::mem::replace(&mut last, id)), health % Wound::LIMIT);
        Self(healths.map(step).map(|(step, low_bits): (u64, u32)| (step, low_bits as u16)).collect())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (BodyId, Wound)> {
        self.0.iter().scan(0u64, |id, &(step, low_bits)| {
            *id = id.wrapping_add(step);
            Some((BodyId(*id), Wound(low_bits)))
        })
    }
}

impl Wound {
    /// What two bytes of a varint hold.
    pub(crate) const LIMIT: u32 = 1 << 14;

    pub(crate) fn health(self, known: u32) -> u32 {
        known.saturating_sub(known.wrapping_sub(self.0.into()) % Self::LIMIT)
    }
}
