//! The client of a server.

use std::fmt;
use std::time::Duration;

use bandolier::{Account, Command, Engine, Event, Geometry, Hooks, Item, PlayerId, Refusal};
use bandolier_net::quic::{self, Connection, Dialer, Identity, Pins};
use bandolier_net::{Client, Disconnect, Login, Session};
use bevy::prelude::*;

use super::Source;
use crate::mirror::{Mirror, PlayerView};
use crate::{LocalPlayer, Simulation, Walk};

/// A connection that is being made. Insert it, and it turns into a [`Simulation`] or a [`Disconnected`] message.
///
/// The first [`LocalPlayer`] gets the connection's seat. Removing the simulation leaves the server.
/// To connect again, insert another: it replaces any simulation once the server has let the player in.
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
#[derive(Resource, Debug)]
pub struct Connecting {
    connection: Connection,
    client: Client,
}

impl Connecting {
    /// Dials a host name or address, with this user's saved identity and pinned servers.
    pub fn to(server: &str, login: Login) -> Result<Self, quic::Error> {
        Ok(Self::over(Dialer::new(server, Pins::of_user()?)?.dial(&Identity::of_user()?), login))
    }

    /// Logs in over a connection that the game has dialled itself.
    pub fn over(connection: Connection, login: Login) -> Self {
        Self { connection, client: Client::new(login) }
    }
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
    let Some(Connecting { connection, client }) = ecs.get_resource_mut().map(Mut::into_inner) else { return };
    connection.receive(client);
    if let Some(reason) = client.ended().cloned() {
        ecs.remove_resource::<Connecting>();
        ecs.write_message(Disconnected { reason });
    } else if let Some(engine) = client.session().map(Session::engine) {
        let empty = Engine::new(engine.catalog().clone(), engine.rules().clone());
        if let Some(Connecting { connection, client }) = ecs.remove_resource() {
            ecs.insert_resource(Simulation::new(Remote { connection, client, empty }));
        }
    }
}

struct Remote {
    connection: Connection,
    client: Client,
    /// Stands in for the session's engine between the end of the connection and the removal of the simulation.
    empty: Engine,
}

impl Source for Remote {
    fn engine(&self) -> &Engine {
        self.client.session().map_or(&self.empty, Session::engine)
    }

    fn engine_mut(&mut self) -> Option<&mut Engine> {
        None
    }

    fn world(&self) -> Option<&bandolier_world::World> {
        self.client.session().map(Session::world)
    }

    fn seat_of(&self, _: Account) -> Option<PlayerId> {
        self.client.session().map(Session::id)
    }

    fn join(&mut self, _: Entity, player: &LocalPlayer, _: &mut Commands) -> Option<PlayerId> {
        self.seat_of(player.account)
    }

    fn leave(&mut self, player: PlayerId) {
        self.walk(player, Walk::default());
    }

    fn submit(&mut self, _: PlayerId, command: Command) {
        if let Some(session) = self.client.session_mut() {
            session.submit(command);
        }
    }

    fn walk(&mut self, _: PlayerId, walk: Walk) {
        if let Some(session) = self.client.session_mut() {
            session.steer(walk.steer());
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

    fn tick(&mut self, _: &World, _: &mut dyn Hooks, commands: &mut Commands) -> Vec<Event> {
        self.connection.receive(&mut self.client);
        self.connection.tick(&mut self.client);
        if let Some(reason) = self.client.ended() {
            commands.write_message(Disconnected { reason: reason.clone() });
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
        mirror.world(session.world(), changed, session.player().body().map(|body| (body, session.position())));
    }

    fn with_geometry(&mut self, _: &World, visit: &mut dyn FnMut(&Engine, &dyn Geometry)) {
        if let Some(session) = self.client.session() {
            visit(session.engine(), session.world());
        }
    }
}
