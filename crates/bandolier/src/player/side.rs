//! The line between what a client predicts and what only the server does.
//!
//! A player's actions run the same code on both ends. That code may change the player, and read everything else. For
//! anything more it asks its [`Side`]: the server does what is asked, and a predicting client drops it.

use glam::Vec3;

use crate::event::Journal;
use crate::hooks::Answer;
use crate::inventory::StackIds;
use crate::{Attempt, BodyId, Damage, DropReason, Item, Placed, Player, Projectile, Refusal, View};

/// The server, or a client that predicts.
pub(crate) trait Side {
    /// The rest of the game, with `player` in their seat.
    fn view<'a>(&'a self, player: &'a Player) -> View<'a>;

    fn journal(&mut self) -> &mut Journal;

    fn stack_ids(&mut self) -> &mut StackIds;

    fn apply(&mut self, player: &Player, effect: WorldEffect);

    /// Asks the game's hooks. A client has none, and expects to be allowed.
    fn attempt(&mut self, _player: &Player, _attempt: &Attempt<'_>) -> Result<(), Refusal> {
        Ok(())
    }

    /// Lets the game's hooks edit a new projectile.
    fn edit_projectile(&mut self, _thrower: &Player, _projectile: &mut Projectile) {}

    /// Numbers a call of a game's own useable in the log of [decisions](crate::Decision), which a client doesn't keep.
    fn open_call(&mut self) -> u32 {
        0
    }

    /// Passes that call's answer through the log.
    fn settle_call(&mut self, _call: u32, live: Option<Answer>) -> Option<Answer> {
        live
    }
}

/// What a player's action does beyond the player.
pub(crate) enum WorldEffect {
    Noise {
        at: Vec3,
        radius: f32,
    },
    /// Items fall from a point to the floor under it.
    Drop {
        item: Item,
        count: u16,
        from: Vec3,
        reason: DropReason,
    },
    /// A cookable throwable starts to burn in the hand.
    Light(Projectile),
    Throw(Projectile),
    Place(Placed),
    /// The charge goes off in this tick's last phase.
    Fire(BodyId),
    /// The damage is dealt in this tick's last phase.
    Hurt(Damage),
    /// So is the push.
    Launch(BodyId, Vec3),
}
