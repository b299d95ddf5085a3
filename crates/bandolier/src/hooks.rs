//! Where a game can veto or edit what the rules are about to do.

use glam::Vec3;

use crate::items::{ItemId, Slot};
use crate::{BodyId, Damage, Item, MannequinAction, Player, Projectile, Refusal, Swing};

/// A game's say in a tick. Every method has a default that changes nothing, and `()` is the hooks that do nothing.
///
/// A veto loses no item: the player gets [`Refusal::Vetoed`] and nothing else happens.
///
/// ```
/// use bandolier::{Attempt, Damage, Hooks, Player, TargetKind, Verdict};
///
/// struct Truce;
///
/// impl Hooks for Truce {
///     fn attempt(&mut self, _: &Player, attempt: &Attempt<'_>) -> Verdict {
///         if matches!(attempt, Attempt::Detonate { .. }) { Verdict::Veto } else { Verdict::Allow }
///     }
///
///     fn damage(&mut self, damage: &mut Damage) -> Verdict {
///         if damage.kind == TargetKind::Structure {
///             damage.amount /= 2;
///         }
///         Verdict::Allow
///     }
/// }
/// ```
pub trait Hooks {
    /// Called when an action has passed the rules' own checks and is about to start.
    ///
    /// Later releases may ask about more, so allow whatever you don't recognise.
    fn attempt(&mut self, _player: &Player, _attempt: &Attempt<'_>) -> Verdict {
        Verdict::Allow
    }

    /// Called for each damage before it is dealt. Changes to its amount, instigator and item are kept.
    fn damage(&mut self, _damage: &mut Damage) -> Verdict {
        Verdict::Allow
    }

    /// Called after a projectile is made and before its first step. Changes to all but its id and item are kept.
    fn projectile_spawned(&mut self, _thrower: &Player, _projectile: &mut Projectile) {}
}

impl Hooks for () {}

/// A hook's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub enum Verdict {
    /// Go ahead.
    Allow,
    /// Don't.
    Veto,
}

impl Verdict {
    pub(crate) fn into_result(self) -> Result<(), Refusal> {
        if self == Self::Allow { Ok(()) } else { Err(Refusal::Vetoed) }
    }
}

/// What a player is about to do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Attempt<'a> {
    /// Take an item in hand.
    #[non_exhaustive]
    Equip {
        /// The item.
        item: &'a Item,
    },
    /// Put on a garment, from the hand or from a mannequin.
    #[non_exhaustive]
    Wear {
        /// The item.
        item: &'a Item,
        /// Its slot; `None` if it is not really clothing.
        slot: Option<Slot>,
    },
    /// Start a throw.
    #[non_exhaustive]
    Throw {
        /// The throwable.
        item: ItemId,
        /// How hard.
        swing: Swing,
    },
    /// Start placing a buildable.
    #[non_exhaustive]
    Place {
        /// The buildable.
        item: ItemId,
        /// Where its centre will be.
        at: Vec3,
        /// Radians by which it will be turned about the vertical.
        yaw: f32,
    },
    /// Take a placed buildable back.
    #[non_exhaustive]
    Salvage {
        /// The buildable.
        body: BodyId,
    },
    /// Plunge a detonator.
    #[non_exhaustive]
    Detonate {
        /// The charges that will fire, in order.
        charges: &'a [BodyId],
    },
    /// Change a mannequin.
    #[non_exhaustive]
    Mannequin {
        /// The mannequin.
        body: BodyId,
        /// The change.
        action: MannequinAction,
    },
}
