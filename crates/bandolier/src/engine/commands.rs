//! Where each command runs. A new one needs an arm in each match here, and none has a wildcard.

use super::ServerTick;
use super::server_side::ServerContext;
use crate::player::PlayerContext;
use crate::{Button, Command, Limit, PlayerId, PutAwayReason, Refusal, RefusalDetail};

impl Command {
    /// Whether a client runs it ahead of the server. The others take from the world, where two players may race.
    pub fn is_predicted(self) -> bool {
        match self {
            Self::Aim(_)
            | Self::Equip(_)
            | Self::PutAway
            | Self::Primary
            | Self::Secondary
            | Self::Select(_)
            | Self::Deselect(_)
            | Self::TakeOff(_)
            | Self::Move(..)
            | Self::Drop(_)
            | Self::Release(_) => true,
            Self::PickUp(_)
            | Self::Salvage(_)
            | Self::Mannequin(..)
            | Self::Open(_)
            | Self::Close
            | Self::Store(..)
            | Self::Take(..)
            | Self::Arrange(..)
            | Self::Rewind(_) => false,
        }
    }
}

impl PlayerContext<'_> {
    /// Runs a command that [is predicted](Command::is_predicted), on either end.
    pub(crate) fn run_command(&mut self, command: Command) -> Result<(), Refusal> {
        self.finish_equipping();
        match command {
            Command::Aim(direction) => self.player.set_aim(direction),
            Command::Equip(which) => self.equip(which),
            Command::PutAway => {
                self.player.hand().ok_or(Refusal::EmptyHands)?;
                self.player.check_uncommitted()?;
                self.put_away(PutAwayReason::Requested);
                Ok(())
            }
            Command::Primary => self.press(Button::Primary),
            Command::Secondary => self.press(Button::Secondary),
            Command::Select(charge) => self.select(charge),
            Command::Deselect(charge) => self.deselect(charge),
            Command::TakeOff(slot) => self.take_off(slot),
            Command::Move(which, to) => self.move_stack(which, to),
            Command::Drop(which) => self.drop_stack(which),
            Command::Release(button) => {
                self.release(button);
                Ok(())
            }
            Command::PickUp(_)
            | Command::Salvage(_)
            | Command::Mannequin(..)
            | Command::Open(_)
            | Command::Close
            | Command::Store(..)
            | Command::Take(..)
            | Command::Arrange(..)
            | Command::Rewind(_) => {
                unreachable!("{command:?} is not predicted, and runs in a `ServerContext`")
            }
        }
    }
}

impl ServerContext<'_> {
    fn run_command(&mut self, command: Command) -> Result<(), Refusal> {
        self.shared().finish_equipping();
        match command {
            Command::PickUp(stack) => self.pick_up(stack),
            Command::Salvage(body) => self.salvage(body),
            Command::Mannequin(body, action) => self.change_mannequin(body, action),
            Command::Open(storage) => self.open(storage),
            Command::Close => {
                self.close();
                Ok(())
            }
            Command::Store(storage, which, to) => self.store(storage, which, to),
            Command::Take(storage, which, to) => self.take(storage, which, to),
            Command::Arrange(storage, which, to) => self.arrange(storage, which, to),
            Command::Rewind(rewind) => {
                self.player.rewind = rewind.min(self.side.setup.rules.max_rewind);
                Ok(())
            }
            Command::Aim(_)
            | Command::Equip(_)
            | Command::PutAway
            | Command::Primary
            | Command::Secondary
            | Command::Select(_)
            | Command::Deselect(_)
            | Command::TakeOff(_)
            | Command::Move(..)
            | Command::Drop(_)
            | Command::Release(_) => self.shared().run_command(command),
        }
    }
}

impl ServerTick<'_> {
    pub(super) fn run_command(&mut self, player: PlayerId, command: Command) {
        let outcome = if let Command::Aim(direction) = command {
            self.roster.get_mut(player).ok_or(Refusal::Absent).and_then(|player| player.set_aim(direction))
        } else {
            self.context(player).and_then(|mut context| context.run_command(command))
        };
        // A button may come up at any time, as after a death.
        if let Err(reason) = outcome
            && !matches!(command, Command::Release(_) | Command::Rewind(_))
        {
            // `Use_Length` explains nothing of a use that is held, or has a length of its own.
            let holding = self.roster.get(player).and_then(|it| it.hand()).map(|hand| hand.holding());
            let held = holding.filter(|it| !it.held && it.own_length.is_none()).map(|it| &self.setup.catalog[it.item]);
            let limit = Limit::of(reason, command, held, &self.setup.rules);
            self.scene.journal.refuse(RefusalDetail { player, reason, command: Some(command), limit });
        }
    }
}
