//! The records of harm: a hit, the reason for no hit, an explosion and a death.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::blast::Exposure;
use crate::items::{Effect, ItemId};
use crate::{BodyId, PlayerId, RagdollEffect, TargetKind};

/// Health taken from one body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Damage {
    /// Who or what is hurt.
    pub target: BodyId,
    /// Its kind.
    pub kind: TargetKind,
    /// How much, even if that is more than the health left.
    pub amount: u32,
    /// The player who caused it, online or not.
    pub instigator: Option<PlayerId>,
    /// The item that did it.
    pub item: Option<ItemId>,
    /// How it came about.
    pub cause: Cause,
    /// For a blast, the numbers behind the amount, before any hook changed it.
    pub exposure: Option<Exposure>,
    /// The body that dealt it, such as a zombie that bit. A blast has none.
    #[serde(default)]
    pub attacker: Option<BodyId>,
}

impl Damage {
    /// Damage from no player and no item, for [`Engine::hurt`](crate::Engine::hurt).
    pub fn new(target: BodyId, kind: TargetKind, amount: u32, cause: Cause) -> Self {
        Self { target, kind, amount, instigator: None, item: None, cause, exposure: None, attacker: None }
    }
}

/// How damage came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// A projectile's fuse ended.
    Fuse,
    /// A projectile hit something.
    Impact,
    /// A detonator fired a charge.
    Detonator,
    /// A character hit the ground.
    Fall,
    /// Something of the game's own.
    Other,
    /// A character stood in a fire.
    Fire,
    /// A charge's timer ended.
    Timer,
    /// A character came near a mine.
    Proximity,
}

/// Why something within a blast's range took no damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Protection {
    /// This body was in between.
    Cover(BodyId),
    /// It is in a safe zone.
    SafeZone,
    /// It is a player and PvP is off.
    PvpOff,
    /// It is a buildable that blasts can't harm.
    BlastProof,
    /// Falloff and armour, or a hook, left less than 1.
    Negligible,
    /// A hook said no.
    Vetoed,
}

/// A grenade or a charge going off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explosion {
    /// What exploded.
    pub item: ItemId,
    /// The centre.
    pub at: Vec3,
    /// How far it reaches.
    pub range: f32,
    /// Who threw or fired it, or placed a charge that fires by itself. The game can [set one off](crate::Engine::set_off) that is nobody's.
    pub instigator: Option<PlayerId>,
    /// What set it off.
    pub cause: Cause,
    /// What the game should show.
    pub effect: Option<Effect>,
}

/// The end of a character, or of anything else with health.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Death {
    /// The body.
    pub target: BodyId,
    /// Its kind.
    pub kind: TargetKind,
    /// The player whose body it is.
    pub player: Option<PlayerId>,
    /// Where it was.
    pub at: Vec3,
    /// Who gets the credit. Nobody does for killing themselves.
    pub killer: Option<PlayerId>,
    /// The item that did it.
    pub item: Option<ItemId>,
    /// How it came about.
    pub cause: Cause,
    /// What the blast gives the ragdoll or the wreck.
    pub velocity: Vec3,
    /// The instigator's ragdoll effect.
    pub ragdoll: Option<RagdollEffect>,
    /// The body that dealt the last damage, if that named one.
    #[serde(default)]
    pub attacker: Option<BodyId>,
}
