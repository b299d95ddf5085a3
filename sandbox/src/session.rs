//! Starting a game, here or on a server.

mod local;
mod map;
mod reload;
mod remote;

use bevy::prelude::*;
use bevy_bandolier::prelude::*;

pub(crate) use self::local::Tailor;
pub(crate) use self::reload::Reloaded;
use crate::{Me, Options};

pub(crate) fn begin(app: &mut App, options: &Options) -> Result<(), String> {
    let player = LocalPlayer::named(&options.name);
    match &options.connect {
        Some(server) => remote::begin(app, server, options).map_err(|error| error.to_string())?,
        None => local::begin(app, &player, options)?,
    }
    app.world_mut().spawn((Me, player, Viewpoint::default()));
    app.add_message::<Reloaded>().add_systems(Update, log_events);
    Ok(())
}

/// `RUST_LOG=sandbox=debug` shows these.
fn log_events(mut events: MessageReader<Happened>, me: Single<Entity, With<Me>>) {
    for Happened { event, actor, .. } in events.read() {
        debug!("{} {event:?}", if *actor == Some(*me) { "mine:" } else { "seen:" });
    }
}
