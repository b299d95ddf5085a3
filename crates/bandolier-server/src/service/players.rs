//! How the owner names players, and how the server names them back.

use bandolier::support::printable;
use bandolier::{Edit, PlayerId, Profile};

use super::Service;
use crate::Simulation;

impl<G: Simulation> Service<G> {
    /// `#3 "Ash"`. Names are not unique, and the quotes keep one from posing as the rest of a line.
    pub fn label(&self, player: PlayerId) -> String {
        format!("#{} \"{}\"", player.0, printable(self.game.name(player)).replace('"', "\\\""))
    }

    pub(super) fn label_with_account(&self, player: PlayerId) -> String {
        let account = self.game.engine().player(player).map(|it| format!(" ({})", it.account()));
        self.label(player) + &account.unwrap_or_default()
    }

    pub(super) fn edit_profile(&mut self, player: PlayerId, edit: impl FnOnce(&mut Profile)) -> Result<(), String> {
        let mut profile = self.game.engine().player(player).map(|it| it.profile().clone()).unwrap_or_default();
        edit(&mut profile);
        self.edit(Edit::Profile { player, profile: Box::new(profile) }).map_err(|refusal| refusal.to_string())
    }

    /// The player whom an owner means by a seat such as `#3`, an account or a name. The error is for them to read.
    ///
    /// A seat always means the seat, so nobody can draw another's gifts by taking `#3` for a name.
    pub fn find_player(&self, wanted: &str) -> Result<PlayerId, String> {
        let engine = self.game.engine();
        if let Some(seat) = wanted.strip_prefix('#').and_then(|digits| digits.parse().ok()).map(PlayerId) {
            return engine.player(seat).map(|_| seat).ok_or_else(|| format!("nobody has seat {wanted}"));
        }
        if let Ok(account) = wanted.parse() {
            return engine.player_of_account(account).ok_or_else(|| format!("the account {account} has never joined"));
        }
        let lowercase = wanted.to_lowercase();
        let mut named: Vec<_> =
            engine.players().filter(|it| self.game.name(it.id()).to_lowercase() == lowercase).collect();
        if named.iter().any(|player| player.body().is_some()) {
            named.retain(|player| player.body().is_some());
        }
        match named[..] {
            [player] => Ok(player.id()),
            [] => Err(format!("nobody is called \"{wanted}\"")),
            _ => {
                let seats: Vec<_> = named.iter().take(10).map(|player| format!("#{}", player.id().0)).collect();
                Err(format!(
                    "{} players are called \"{wanted}\": use a seat, such as {}",
                    named.len(),
                    seats.join(", ")
                ))
            }
        }
    }
}
