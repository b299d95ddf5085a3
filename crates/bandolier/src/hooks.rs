//! Where a game can veto or edit what the rules are about to do.
//!
//! [`Hooks`] are called in the middle of a tick, so they read the game through a [`View`] and change it only by their
//! answers. Each answer is kept as a [`Decision`], which is how a recording replays without them.

mod decision;
mod facts;
mod referee;
mod view;

use glam::Vec3;

pub use self::decision::Decision;
pub(crate) use self::decision::{Answer, DecisionLog};
pub(crate) use self::referee::Referee;
pub use self::view::View;
use crate::items::{ItemId, Slot};
use crate::{BodyId, Button, Damage, Item, MannequinAction, Page, Player, Projectile, Stack, Swing};

/// A game's say in a tick. Every method has a default that changes nothing, and `()` is the hooks that do nothing.
///
/// A veto loses no item: the player gets [`Refusal::Vetoed`](crate::Refusal::Vetoed) and nothing else happens.
///
/// ```
/// use bandolier::{Attempt, Damage, GroupId, Hooks, Player, Verdict, View};
///
/// struct HouseRules;
///
/// impl Hooks for HouseRules {
///     // No raids in the first hour.
///     fn attempt(&mut self, _: &Player, attempt: &Attempt<'_>, view: &View<'_>) -> Verdict {
///         match attempt {
///             Attempt::Detonate { .. } if view.now().seconds() < 3600.0 => Verdict::Veto,
///             _ => Verdict::Allow,
///         }
///     }
///
///     // No friendly fire.
///     fn damage(&mut self, damage: &mut Damage, view: &View<'_>) -> Verdict {
///         let group = |player| Some(view.player(player?)?.profile().group).filter(|&it| it != GroupId::NONE);
///         match (group(damage.instigator), group(view.player_of_body(damage.target))) {
///             (Some(ours), Some(theirs)) if ours == theirs => Verdict::Veto,
///             _ => Verdict::Allow,
///         }
///     }
/// }
/// ```
pub trait Hooks {
    /// Called when an action has passed the rules' own checks and is about to start.
    ///
    /// Later releases may ask about more, so allow whatever you don't recognise.
    fn attempt(&mut self, _player: &Player, _attempt: &Attempt<'_>, _view: &View<'_>) -> Verdict {
        Verdict::Allow
    }

    /// Called just after [`attempt`](Self::attempt) has vetoed, for words to show the player in place of the usual ones.
    ///
    /// They are cut to [`Objection::MAX_CHARS`](crate::Objection::MAX_CHARS). See
    /// [`Event::refusal_message`](crate::Event::refusal_message).
    fn veto_reason(&mut self) -> Option<String> {
        None
    }

    /// Called for each damage before it is dealt. Changes to its amount, instigator and item are kept.
    fn damage(&mut self, _damage: &mut Damage, _view: &View<'_>) -> Verdict {
        Verdict::Allow
    }

    /// Called after a projectile is made and before its first step. Changes to all but its id and item are kept.
    ///
    /// A flight that is not finite is put back as it was. A cooked throwable comes here when it leaves the hand, thrown or not.
    fn projectile_spawned(&mut self, _thrower: &Player, _projectile: &mut Projectile, _view: &View<'_>) {}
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
    /// Take off a garment: on its own, to put on another, or in a swap with a mannequin.
    #[non_exhaustive]
    TakeOff {
        /// The item.
        item: &'a Item,
        /// Its slot.
        slot: Slot,
    },
    /// Drop a carried stack.
    #[non_exhaustive]
    Drop {
        /// The stack.
        stack: &'a Stack,
    },
    /// Pick up a stack from the ground.
    #[non_exhaustive]
    PickUp {
        /// The whole stack, even if only some of it fits.
        stack: &'a Stack,
    },
    /// Start using an item that has a game's own [`Useable`](crate::Useable).
    #[non_exhaustive]
    Use {
        /// The item.
        item: ItemId,
        /// The button that was pressed.
        button: Button,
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
    /// Change a mannequin. Salvaging one that wears something counts as [`MannequinAction::Remove`] too.
    #[non_exhaustive]
    Mannequin {
        /// The mannequin.
        body: BodyId,
        /// The change.
        action: MannequinAction,
    },
    /// Open a chest or other storage. Reaching into one that is closed counts as this too.
    #[non_exhaustive]
    Open {
        /// The chest.
        storage: BodyId,
    },
    /// Put a carried stack into a chest.
    #[non_exhaustive]
    Store {
        /// The chest.
        storage: BodyId,
        /// The whole stack, even if only some of it fits.
        stack: &'a Stack,
    },
    /// Take a stack out of a chest.
    #[non_exhaustive]
    Take {
        /// The chest.
        storage: BodyId,
        /// The whole stack, even if only some of it fits.
        stack: &'a Stack,
    },
    /// Move a stack into a [`Pouch`](crate::Pouch) or out of one. What a pouch collects by itself is not asked about.
    #[non_exhaustive]
    Pouch {
        /// The stack.
        stack: &'a Stack,
        /// The pouch that it leaves.
        from: Option<Page>,
        /// The pouch that it enters.
        to: Option<Page>,
    },
}
