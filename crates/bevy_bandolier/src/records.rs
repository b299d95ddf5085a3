//! Players' components that a server saves.

use bandolier::Account;
use bandolier_server::Record;
use bevy::prelude::*;

use crate::runner::{AfterStep, BeforeStep};
use crate::{Player, Simulation};

/// Has a server keep a game's own components in its world file.
pub trait RecordAppExt: sealed::Sealed {
    /// Gives each player who joins a server their saved `T`, or the default, and saves it whenever it changes.
    ///
    /// A change made in [`AfterTick`](crate::AfterTick) is in one transaction with that tick's items and gifts. For
    /// anything that is not a player's, use [`Simulation::records`].
    fn save_with_players<T: Component + Record<Key = Account> + Default>(&mut self) -> &mut Self;
}

mod sealed {
    /// Keeps [`RecordAppExt`](super::RecordAppExt) open to more methods.
    pub trait Sealed {}

    impl Sealed for bevy::app::App {}
}

impl RecordAppExt for App {
    fn save_with_players<T: Component + Record<Key = Account> + Default>(&mut self) -> &mut Self {
        // One cached system for both, so that whichever first sees a new player loads, and neither saves before that.
        let run = |ecs: &mut World| -> Result { Ok(ecs.run_system_cached(load_or_save::<T>)?) };
        self.add_systems(BeforeStep, run).add_systems(AfterStep, run)
    }
}

type PlayerAndValue<T> = (Entity, Ref<'static, Player>, Option<Ref<'static, T>>);
type JoinedOrChanged<T> = Or<(Changed<Player>, Changed<T>)>;

fn load_or_save<T: Component + Record<Key = Account> + Default>(
    mut commands: Commands,
    mut simulation: ResMut<Simulation>,
    players: Query<PlayerAndValue<T>, JoinedOrChanged<T>>,
) {
    for (entity, player, value) in &players {
        let account = simulation.engine().player(player.0).map(|player| player.account());
        let Some((account, records)) = account.zip(simulation.records()) else { continue };
        if player.is_changed() {
            commands.entity(entity).try_insert(records.get::<T>(&account).unwrap_or_default());
        } else if let Some(Err(error)) = value.map(|value| records.put(&account, &*value)) {
            error!("{error}");
        }
    }
}
