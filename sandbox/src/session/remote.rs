//! Joining a server, and saying why if that fails or ends.

use bandolier_net::Client;
use bandolier_net::quic::{self, AssetFolder, Dialer, Identity, Pins};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::Options;

pub(super) fn begin(app: &mut App, server: &str, options: &Options) -> Result<(), quic::Error> {
    let identity = options.identity.as_ref().map_or_else(Identity::of_user, Identity::load_or_create)?;
    let dialer = Dialer::new(server, Pins::of_user()?)?;
    let levels = AssetFolder::of_user()?;
    let login = Login::new(&options.name).with_password(options.password.clone().unwrap_or_default());
    // Dialled once the window is up, because a server doesn't wait long for a login.
    app.add_systems(Startup, move |mut commands: Commands| {
        let client = Client::new(login.clone()).with_asset_cache(levels.clone());
        commands.insert_resource(Connecting::with_client(dialer.dial(&identity), client));
    });
    app.add_systems(Update, quit_when_disconnected);
    Ok(())
}

fn quit_when_disconnected(mut ends: MessageReader<Disconnected>, mut exit: MessageWriter<AppExit>) {
    for reason in ends.read() {
        eprintln!("error: {reason}");
        exit.write(AppExit::error());
    }
}
