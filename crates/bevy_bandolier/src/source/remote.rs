//! The client of a server.
//!
//! The netcode's `Client` predicts this app's player and interpolates everyone else, and this module mirrors what it
//! shows. Its copy of the world is the ready-made one or an Avian server's: see [`ClientWorld`].

#[cfg(feature = "avian")]
mod avian;

use std::fmt;
use std::task::Poll;
use std::time::Duration;

use bandolier::{Account, Command, Engine, Event, Geometry, Hooks, Item, PlayerId, Refusal};
use bandolier_net::quic::{self, AssetFolder, Connection, Dialer, Identity, Pins};
use bandolier_net::{Client, ClientMailbox, ClientTransport, Disconnect, Login, Progress, Replica, Session};
use bevy::prelude::*;

use super::Source;
use crate::mirror::{Mirror, PlayerView};
use crate::{LocalPlayer, Simulation, Walk};

/// A connection that is being made. Insert it, and it turns into a [`Simulation`] or a [`Disconnected`] message.
///
/// The first [`LocalPlayer`] gets the connection's seat. Removing the simulation leaves the server.
/// To connect again, insert another: it replaces any simulation once the server has let the player in.
/// While a fleet moves the player to another world, the simulation is removed and this is inserted again.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_bandolier::prelude::*;
/// fn connect(mut commands: Commands) -> Result {
///     commands.insert_resource(Connecting::to("localhost", Login::new("Ash"))?);
///     commands.spawn(LocalPlayer::named("Ash"));
///     Ok(())
/// }
/// ```
#[derive(Resource)]
pub struct Connecting(Box<dyn PendingConnection>);

impl Connecting {
    /// Dials a host name or address, with this user's saved identity, pinned servers and cache of levels.
    ///
    /// The server must run the ready-made world, as `bandolier serve` does.
    pub fn to(server: &str, login: Login) -> Result<Self, quic::Error> {
        let client = Client::new(login).with_asset_cache(AssetFolder::of_user()?);
        Ok(Self::with_client(dial(server)?, client))
    }

    /// Logs in over a connection that the game has dialled itself.
    pub fn over(connection: Connection, login: Login) -> Self {
        Self::with_client(connection, Client::new(login))
    }

    /// Runs a client that the game has set up, over any transport.
    pub fn with_client(transport: impl ClientTransport<bandolier_world::World> + 'static, client: Client) -> Self {
        Self(Box::new(Link { transport: Box::new(transport), client }))
    }

    /// How far it has got, for a progress bar while the server's level downloads.
    pub fn progress(&self) -> Progress {
        self.0.progress()
    }
}

impl fmt::Debug for Connecting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Connecting").field(&self.progress()).finish()
    }
}

fn dial(server: &str) -> Result<Connection, quic::Error> {
    Ok(Dialer::new(server, Pins::of_user()?)?.dial(&Identity::of_user()?))
}

/// A connection failed, was refused or was lost, and its [`Connecting`] or [`Simulation`] has been removed.
///
/// It prints as a sentence for the player.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disconnected {
    /// Why.
    pub reason: Disconnect,
}

impl fmt::Display for Disconnected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.reason.fmt(f)
    }
}

pub(crate) fn finish_connecting(ecs: &mut World) {
    let Some(mut connecting) = ecs.get_resource_mut::<Connecting>() else { return };
    match connecting.0.poll() {
        Poll::Pending => {}
        Poll::Ready(Ok(empty)) => {
            if let Some(Connecting(link)) = ecs.remove_resource() {
                ecs.insert_resource(link.into_simulation(empty));
            }
        }
        Poll::Ready(Err(reason)) => {
            ecs.remove_resource::<Connecting>();
            ecs.write_message(Disconnected { reason });
        }
    }
}

/// What differs between the worlds that a client can keep a copy of.
trait ClientWorld: Replica + Send + Sync + 'static {
    fn steer(walk: Walk, player: EntityRef) -> Self::Steer;

    fn as_ready_made(&self) -> Option<&bandolier_world::World> {
        None
    }

    /// Runs when the simulation starts.
    fn start(&mut self, _ecs: &mut World) {}

    /// Runs before each tick.
    fn read_ecs(&mut self, _ecs: &World) {}

    fn mirror_bodies(session: &Session<Self>, mirror: &mut Mirror);
}

impl ClientWorld for bandolier_world::World {
    fn steer(walk: Walk, _: EntityRef) -> Self::Steer {
        walk.steer()
    }

    fn as_ready_made(&self) -> Option<&bandolier_world::World> {
        Some(self)
    }

    fn mirror_bodies(session: &Session<Self>, mirror: &mut Mirror) {
        let own = session.player().body().map(|body| (body, session.position()));
        mirror.world(session.world(), session.changed_bodies(), own);
    }
}

struct Link<R: ClientWorld> {
    transport: Box<dyn ClientTransport<R>>,
    client: Client<R>,
}

/// A [`Link`] of any kind that is not yet playing.
trait PendingConnection: Send + Sync {
    fn progress(&self) -> Progress;

    /// Once the player is in, gives an empty engine with the server's items and rules.
    fn poll(&mut self) -> Poll<Result<Engine, Disconnect>>;

    fn into_simulation(self: Box<Self>, empty: Engine) -> Simulation;
}

impl<R: ClientWorld> PendingConnection for Link<R> {
    fn progress(&self) -> Progress {
        self.client.progress()
    }

    fn poll(&mut self) -> Poll<Result<Engine, Disconnect>> {
        self.transport.receive(&mut self.client);
        match (self.client.ended(), self.client.session().map(Session::engine)) {
            (Some(reason), _) => Poll::Ready(Err(reason.clone())),
            (None, Some(engine)) => Poll::Ready(Ok(Engine::new(engine.catalog().clone(), engine.rules().clone()))),
            (None, None) => Poll::Pending,
        }
    }

    fn into_simulation(self: Box<Self>, empty: Engine) -> Simulation {
        Simulation::new(Remote { transport: Some(self.transport), client: self.client, empty })
    }
}

struct Remote<R: ClientWorld> {
    /// `None` once it has been handed on to connect to another world.
    transport: Option<Box<dyn ClientTransport<R>>>,
    client: Client<R>,
    /// Stands in for the session's engine between the end of the connection and the removal of the simulation.
    empty: Engine,
}

impl<R: ClientWorld> Source for Remote<R> {
    fn engine(&self) -> &Engine {
        self.client.session().map_or(&self.empty, Session::engine)
    }

    fn engine_mut(&mut self) -> Option<&mut Engine> {
        None
    }

    fn world(&self) -> Option<&bandolier_world::World> {
        self.client.session()?.world().as_ready_made()
    }

    fn client_mailbox(&mut self) -> Option<&mut ClientMailbox> {
        Some(self.client.session_mut()?.mailbox_mut())
    }

    fn start(&mut self, ecs: &mut World) {
        if let Some(session) = self.client.session_mut() {
            session.world_mut().start(ecs);
        }
    }

    fn seat_of(&self, _: Account) -> Option<PlayerId> {
        self.client.session().map(Session::id)
    }

    fn join(&mut self, _: Entity, player: &LocalPlayer, _: &mut Commands) -> Option<PlayerId> {
        self.seat_of(player.account)
    }

    fn leave(&mut self, _: PlayerId) {
        if let Some(session) = self.client.session_mut() {
            session.steer(default());
        }
    }

    fn submit(&mut self, _: PlayerId, command: Command) {
        if let Some(session) = self.client.session_mut() {
            session.submit(command);
        }
    }

    fn walk(&mut self, _: PlayerId, walk: Walk, entity: EntityRef) {
        if let Some(session) = self.client.session_mut() {
            session.steer(R::steer(walk, entity));
        }
    }

    fn respawn(&mut self, _: PlayerId, _: &mut Commands) {
        if let Some(session) = self.client.session_mut() {
            session.respawn();
        }
    }

    fn give(&mut self, _: PlayerId, _: Item, _: u32) -> Result<(), Refusal> {
        Err(Refusal::Vetoed)
    }

    fn tick_interval(&self) -> Duration {
        self.client.tick_interval()
    }

    fn tick(&mut self, ecs: &World, _: &mut dyn Hooks, commands: &mut Commands) -> Vec<Event> {
        if let Some(session) = self.client.session_mut() {
            session.world_mut().read_ecs(ecs);
        }
        if let Some(transport) = &mut self.transport {
            transport.receive(&mut self.client);
            transport.tick(&mut self.client);
        }
        if let Some(reason) = self.client.ended() {
            commands.write_message(Disconnected { reason: reason.clone() });
            commands.remove_resource::<Simulation>();
        } else if self.client.session().is_none()
            && let Some(transport) = self.transport.take()
        {
            let client = std::mem::replace(&mut self.client, Client::new(Login::default()));
            commands.insert_resource(Connecting(Box::new(Link { transport, client })));
            commands.remove_resource::<Simulation>();
        }
        self.client.session().map_or_else(Vec::new, |session| session.events().to_vec())
    }

    fn mirror(&self, mirror: &mut Mirror) {
        let Some(session) = self.client.session() else { return };
        let own = PlayerView::of(session.player(), session.name(session.id()), session.server_tick())
            .map(|view| PlayerView { holding: session.hand().map(|hand| hand.holding()), ..view });
        let others = session.others().map(|other| PlayerView {
            id: other.id,
            body: other.body,
            name: Some(&other.name),
            aim: other.aim,
            outfit: &other.outfit,
            holding: other.holding,
            private: None,
        });
        mirror.players(own.into_iter().chain(others));
        mirror.projectiles(session.projectiles().map(|shown| (shown.projectile(), shown.position())));
        mirror.fires(session.fires());
        mirror.ground(session.ground());

        let (engine, changed) = (session.engine(), session.changed_bodies());
        if mirror.everything {
            for (body, placed) in engine.all_placed() {
                mirror.placed(body, placed);
            }
        }
        for (body, placed) in changed.iter().filter_map(|&body| Some((body, engine.placed(body)?))) {
            mirror.placed(body, placed);
        }
        R::mirror_bodies(session, mirror);
    }

    fn with_geometry(&mut self, _: &World, visit: &mut dyn FnMut(&Engine, &dyn Geometry)) {
        if let Some(session) = self.client.session() {
            visit(session.engine(), session.world());
        }
    }
}
