//! What a game tells the rules about a player.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::items::{BlastDef, Effect, ItemId};
use crate::skins::{MythicId, SkinDefId};
use crate::{DamageTable, GroupId, Slots, finite};

/// Facts about a player that come from the rest of the game. Set with [`Engine::edit_profile`](crate::Engine::edit_profile).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Profile {
    /// Their group.
    pub group: GroupId,
    /// Whether their throws get the item's boost multiplier.
    pub olympic: bool,
    /// What a mannequin copies from them.
    pub cosmetics: Slots<ItemId>,
    /// Their own particle effect for a skin whose definition has no mythic.
    pub particle_effects: BTreeMap<SkinDefId, MythicId>,
    /// Shown on those whom their grenades and charges kill.
    pub ragdoll: Option<RagdollEffect>,
    /// Applied to each throw at its release.
    pub throw: ThrowModifiers,
}

/// Names a look that the game gives to ragdolls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RagdollEffect(pub u32);

/// Changes to the blast of whatever a player throws.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ThrowModifiers {
    /// Scales every damage value, the magazine's included.
    pub damage_multiplier: f32,
    /// A magazine's damage values, in place of the item's.
    pub magazine_damage: Option<DamageTable>,
    /// A magazine's explosion effect, in place of the item's.
    pub magazine_effect: Option<Effect>,
}

impl Default for ThrowModifiers {
    fn default() -> Self {
        Self { damage_multiplier: 1.0, magazine_damage: None, magazine_effect: None }
    }
}

impl ThrowModifiers {
    pub(crate) fn make_finite(&mut self) {
        self.damage_multiplier = finite::quantity(self.damage_multiplier);
        if let Some(table) = &mut self.magazine_damage {
            *table = DamageTable::from_fn(|kind| finite::quantity(table[kind]));
        }
    }

    /// The modified blast, or `None` if these modifiers change nothing.
    pub(crate) fn apply(&self, blast: &BlastDef) -> Option<BlastDef> {
        let damage = self.magazine_damage.unwrap_or(blast.damage);
        (*self != Self::default()).then(|| BlastDef {
            damage: DamageTable::from_fn(|kind| finite::value(damage[kind] * self.damage_multiplier)),
            effect: self.magazine_effect.or(blast.effect),
            ..*blast
        })
    }
}
