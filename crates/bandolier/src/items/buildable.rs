//! Things that are placed in the world: structures, barricades, mannequins and charges.

use glam::Vec3;

use super::{BlastDef, FireDef, GridSize};
use crate::{ItemState, Millis, TargetKind};

/// The keys of a structure or barricade.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BuildableDef {
    /// What it is for.
    pub role: Role,
    /// Damage that it takes before it is destroyed.
    pub health: u32,
    /// How well it resists blasts.
    pub tier: ArmorTier,
    /// Whether blasts leave it unharmed: `Proof_Explosion`, or `Can_Be_Damaged false`. It is still cover.
    pub blast_proof: bool,
    /// Metres from the eye within which it can be placed.
    pub reach: f32,
    /// Metres between the surface and a charge's centre.
    pub offset: f32,
    /// Whether only its owner and their group may use it.
    pub locked: bool,
    /// Who may take it back.
    pub pickup: Pickup,
    /// Its full extent in metres. X is its thickness: it points the way that the placer faced.
    pub size: Vec3,
    /// The grid in which it holds items, if it has `Type Storage`.
    pub storage: Option<GridSize>,
    /// How long after it is placed a charge fires by itself.
    pub timer: Option<Millis>,
    /// Metres within which a stranger sets a charge off.
    pub trigger_radius: Option<f32>,
    /// The fire that a charge leaves.
    pub fire: Option<FireDef>,
}

impl BuildableDef {
    /// Which damage value it takes.
    pub fn target_kind(&self) -> TargetKind {
        if self.role == Role::Structure { TargetKind::Structure } else { TargetKind::Barricade }
    }

    /// The health with which an item in this state is placed: at least 1, so that it stands until it is hit.
    pub fn health_with(&self, state: &ItemState) -> u32 {
        self.health.saturating_sub(state.damage()).max(1)
    }

    /// Its blast, if it is a charge.
    pub fn charge(&self) -> Option<&BlastDef> {
        match &self.role {
            Role::Charge(blast) => Some(blast),
            _ => None,
        }
    }
}

/// What a buildable is for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Role {
    /// A wall, floor or roof.
    Structure,
    /// Any other barricade. It may have [storage](BuildableDef::storage).
    Barricade,
    /// A barricade that wears clothes.
    Mannequin,
    /// A barricade that a detonator fires.
    Charge(BlastDef),
}

/// How well a buildable resists blasts. The rules give each tier's multiplier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArmorTier {
    /// Wood and cloth.
    Low,
    /// Metal and brick.
    High,
}

/// Who may take a placed buildable back into an inventory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pickup {
    /// Any player: `Bypass_Pickup_Ownership`, the default for charges.
    Anyone,
    /// Its owner and their group.
    Owner,
    /// Nobody: `Unpickupable`.
    Nobody,
}
