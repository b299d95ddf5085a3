//! A game's own messages, as Bevy messages, components and resources.
//!
//! Each type in a [`GameProtocol`] gets two small systems: one that runs before each tick and hands over what the game
//! has written, and one that runs after it and writes what has arrived. On a listen server the local player has no
//! connection, so its messages go straight from one to the other, and the same game code works for everyone.

use std::fmt;

use bandolier_net::chat::{ChatLine, ChatRequest};
use bandolier_net::{ClientMailbox, Message as Wire, Protocol};
use bevy::prelude::*;

use crate::runner::{AfterStep, BeforeStep};
use crate::{LocalPlayer, Player, Simulation, messages};

/// A game's own requests, notices and state. Add it as a plugin to both the server's app and the clients'.
///
/// Give [`protocol`](Self::protocol) to the server's config and to each client's login. A client whose types differ is
/// refused in words. Chat needs no protocol: write `ToServer<ChatRequest>` and read `FromServer<ChatLine>`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_bandolier::prelude::*;
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Emote(String);
///
/// fn wave(mut requests: MessageWriter<ToServer<Emote>>) {
///     requests.write(ToServer(Emote("wave".into())));
/// }
///
/// fn pass_on(mut requests: MessageReader<FromPlayer<Emote>>, mut notices: MessageWriter<ToPlayers<Emote>>) {
///     for FromPlayer { request, .. } in requests.read() {
///         notices.write(ToPlayers::all(request.clone()));
///     }
/// }
///
/// let protocol = GameProtocol::new("yard").request::<Emote>().notice::<Emote>();
/// App::new().add_plugins((BandolierPlugin, protocol)).add_systems(Update, (wave, pass_on));
/// ```
#[derive(Resource, Clone)]
pub struct GameProtocol {
    protocol: Protocol,
    plugins: Vec<fn(&mut App)>,
}

impl GameProtocol {
    /// A protocol with no messages yet, for the game of this name.
    pub fn new(game: &str) -> Self {
        Self { protocol: Protocol::new(game), plugins: Vec::new() }
    }

    /// Adds a reliable request: a client writes [`ToServer<T>`], and the server reads [`FromPlayer<T>`].
    #[must_use]
    pub fn request<T: Wire + Clone>(mut self) -> Self {
        self.plugins.push(add_request::<T>);
        Self { protocol: self.protocol.request::<T>(), ..self }
    }

    /// Adds a reliable notice: the server writes [`ToPlayers<T>`], and a client reads [`FromServer<T>`].
    #[must_use]
    pub fn notice<T: Wire + Clone>(mut self) -> Self {
        self.plugins.push(add_notice::<T>);
        Self { protocol: self.protocol.notice::<T>(), ..self }
    }

    /// Adds a component that is copied from a [`Player`] on the server to that player's own [`LocalPlayer`].
    #[must_use]
    pub fn state<T: Wire + Clone + Component>(mut self) -> Self {
        self.plugins.push(|app| {
            app.add_systems(AfterStep, receive_state::<T>);
            #[cfg(feature = "server")]
            app.add_systems(BeforeStep, server::send_state::<T>);
        });
        Self { protocol: self.protocol.state::<T>(), ..self }
    }

    /// Adds a resource that is copied from the server to every client.
    #[must_use]
    pub fn shared_state<T: Wire + Clone + Resource>(mut self) -> Self {
        self.plugins.push(|app| {
            app.add_systems(AfterStep, receive_shared_state::<T>);
            #[cfg(feature = "server")]
            app.add_systems(BeforeStep, server::send_shared_state::<T>);
        });
        Self { protocol: self.protocol.shared_state::<T>(), ..self }
    }

    /// The netcode's form of it, for `ServerConfig::protocol` and `Login::with_protocol`.
    pub fn protocol(&self) -> Protocol {
        self.protocol.clone()
    }
}

/// Adds chat, which is in every protocol.
pub(crate) fn plugin(app: &mut App) {
    add_request::<ChatRequest>(app);
    add_notice::<ChatLine>(app);
}

fn add_request<T: Wire + Clone>(app: &mut App) {
    app.add_plugins((messages::plugin::<ToServer<T>>, messages::plugin::<FromPlayer<T>>))
        .add_systems(BeforeStep, send_requests::<T>);
    #[cfg(feature = "server")]
    app.add_systems(AfterStep, server::receive_requests::<T>);
}

fn add_notice<T: Wire + Clone>(app: &mut App) {
    app.add_plugins((messages::plugin::<ToPlayers<T>>, messages::plugin::<FromServer<T>>))
        .add_systems(BeforeStep, send_notices::<T>)
        .add_systems(AfterStep, receive_notices::<T>);
}

impl Plugin for GameProtocol {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.clone());
        for plugin in &self.plugins {
            plugin(app);
        }
    }
}

impl fmt::Debug for GameProtocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.protocol.fmt(f)
    }
}

/// A request of this app's [`LocalPlayer`], for the server.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct ToServer<T: Wire>(pub T);

/// A player's request, as the server reads it. It can hold any value of its type, so check it.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FromPlayer<T: Wire> {
    /// Who sent it.
    pub player: Entity,
    /// What they sent.
    pub request: T,
}

/// A notice that the server sends.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct ToPlayers<T: Wire> {
    audience: Audience,
    notice: T,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Audience {
    One(Entity),
    Near(Vec3, f32),
    All,
}

impl<T: Wire> ToPlayers<T> {
    /// For one player.
    pub fn one(player: Entity, notice: T) -> Self {
        Self { audience: Audience::One(player), notice }
    }

    /// For those within `radius` metres of a point.
    pub fn near(point: Vec3, radius: f32, notice: T) -> Self {
        Self { audience: Audience::Near(point, radius), notice }
    }

    /// For everyone who is online.
    pub fn all(notice: T) -> Self {
        Self { audience: Audience::All, notice }
    }
}

/// A notice, as a client reads it.
#[derive(Message, Clone, Debug, PartialEq, Deref)]
pub struct FromServer<T: Wire>(pub T);

type Seated = (With<LocalPlayer>, With<Player>);

fn client_mailbox(simulation: &mut Simulation) -> Option<&mut ClientMailbox> {
    simulation.source_mut().client_mailbox()
}

fn log_unsent<T>(outcome: Result<(), impl fmt::Display>) {
    if let Err(error) = outcome {
        error!("a `{}` was not sent: {error}", std::any::type_name::<T>());
    }
}

fn send_requests<T: Wire + Clone>(
    mut simulation: ResMut<Simulation>,
    mut requests: MessageReader<ToServer<T>>,
    mut delivered: MessageWriter<FromPlayer<T>>,
    local: Query<Entity, With<LocalPlayer>>,
) {
    for ToServer(request) in requests.read() {
        if let Some(mailbox) = client_mailbox(&mut simulation) {
            log_unsent::<T>(mailbox.request(request));
        } else if let Some(player) = local.iter().next() {
            delivered.write(FromPlayer { player, request: request.clone() });
        }
    }
}

fn send_notices<T: Wire + Clone>(
    mut simulation: ResMut<Simulation>,
    mut notices: MessageReader<ToPlayers<T>>,
    mut delivered: MessageWriter<FromServer<T>>,
    players: Query<(Entity, &Player, &Transform, Has<LocalPlayer>)>,
) {
    if simulation.engine_mut().is_none() {
        return notices.clear();
    }
    for ToPlayers { audience, notice } in notices.read() {
        let is_for_us = players.iter().any(|(entity, _, at, is_local)| match *audience {
            Audience::One(player) => is_local && player == entity,
            Audience::Near(point, radius) => is_local && at.translation.distance(point) <= radius,
            Audience::All => is_local,
        });
        if is_for_us {
            delivered.write(FromServer(notice.clone()));
        }
        #[cfg(feature = "server")]
        if let Some(server) = simulation.source_mut().as_server() {
            use bandolier_net::To;
            let to = match *audience {
                Audience::One(entity) => players.get(entity).ok().map(|(_, player, ..)| To::Player(player.0)),
                Audience::Near(point, radius) => Some(To::Near(crate::ToRules::to_rules(point), radius)),
                Audience::All => Some(To::All),
            };
            if let Some(to) = to {
                log_unsent::<T>(server.mailbox().notify(to, notice));
            }
        }
    }
}

fn receive_notices<T: Wire + Clone>(mut simulation: ResMut<Simulation>, mut notices: MessageWriter<FromServer<T>>) {
    if let Some(mailbox) = client_mailbox(&mut simulation) {
        notices.write_batch(mailbox.notices::<T>().cloned().map(FromServer));
    }
}

fn receive_state<T: Wire + Clone + Component>(
    mut commands: Commands,
    mut simulation: ResMut<Simulation>,
    player: Single<(Entity, Has<T>), Seated>,
) {
    let (Some(mailbox), (player, has_state)) = (client_mailbox(&mut simulation), *player) else { return };
    match mailbox.state::<T>() {
        Some(state) if !has_state || mailbox.state_changed::<T>() => _ = commands.entity(player).insert(state.clone()),
        None if has_state => _ = commands.entity(player).remove::<T>(),
        _ => {}
    }
}

fn receive_shared_state<T: Wire + Clone + Resource>(
    mut commands: Commands,
    mut simulation: ResMut<Simulation>,
    known: Option<Res<T>>,
) {
    if let Some(mailbox) = client_mailbox(&mut simulation)
        && let Some(state) = mailbox.state::<T>()
        && (known.is_none() || mailbox.state_changed::<T>())
    {
        commands.insert_resource(state.clone());
    }
}

#[cfg(feature = "server")]
mod server {
    use super::*;

    pub(super) fn receive_requests<T: Wire>(
        mut simulation: ResMut<Simulation>,
        map: Res<crate::EntityMap>,
        mut requests: MessageWriter<FromPlayer<T>>,
    ) {
        let Some(server) = simulation.source_mut().as_server() else { return };
        for (player, request) in server.mailbox().requests::<T>() {
            if let Some(player) = map.player(player) {
                requests.write(FromPlayer { player, request });
            }
        }
    }

    pub(super) fn send_state<T: Wire + Component>(
        mut simulation: ResMut<Simulation>,
        players: Query<(Ref<Player>, Option<Ref<T>>)>,
    ) {
        let Some(server) = simulation.source_mut().as_server() else { return };
        for (player, state) in &players {
            match state {
                Some(state) if state.is_changed() || player.is_changed() => {
                    log_unsent::<T>(server.mailbox().set_state(player.0, &*state));
                }
                Some(_) => {}
                None => log_unsent::<T>(server.mailbox().remove_state::<T>(player.0)),
            }
        }
    }

    pub(super) fn send_shared_state<T: Wire + Resource>(mut simulation: ResMut<Simulation>, state: If<Res<T>>) {
        // Not only when it has changed, since the simulation may be new. The same bytes are never sent twice.
        if let Some(server) = simulation.source_mut().as_server() {
            log_unsent::<T>(server.mailbox().set_shared_state(&**state));
        }
    }
}
