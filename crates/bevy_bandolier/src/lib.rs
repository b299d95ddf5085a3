//! [Bandolier](bandolier)'s clothing, throwables and remote charges as a Bevy plugin.
//!
//! Add [`BandolierPlugin`] and insert a [`Simulation`]. From then on you write [`Request`]s, read [`Happened`] messages,
//! and draw the entities that the plugin keeps up to date. It needs `MinimalPlugins` and nothing else.
//!
//! # Throw a grenade
//!
//! Spawning a [`LocalPlayer`] joins the game. This one is given a grenade, takes it in hand, and throws it as soon as
//! the equip phase is over.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_bandolier::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, BandolierPlugin))
//!     .insert_resource(Simulation::local(Game::new(Catalog::starter(), Rules::standard())))
//!     .add_systems(Startup, join)
//!     .add_systems(Update, react);
//! # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(bandolier::TICK));
//! app.run();
//!
//! fn join(mut commands: Commands, simulation: Res<Simulation>) -> Result {
//!     let frag = simulation.catalog().find("Frag")?;
//!     let player = commands.spawn((LocalPlayer::named("Ash"), Aim(Dir3::NEG_Z))).id();
//!     commands.write_message(Give::new(player, frag, 1));
//!     commands.write_message(Request::new(player, Intent::Equip(frag.into())));
//!     Ok(())
//! }
//!
//! fn react(mut events: MessageReader<Happened>, mut requests: MessageWriter<Request>, mut exit: MessageWriter<AppExit>) {
//!     for happened in events.read() {
//!         match (&happened.event, happened.actor) {
//!             (GameEvent::Ready { .. }, Some(player)) => {
//!                 requests.write(Request::new(player, Intent::Primary));
//!             }
//!             (GameEvent::Exploded(explosion), _) => {
//!                 let at: Vec3 = explosion.at.to_bevy();
//!                 assert!(at.z < -10.0);
//!                 exit.write(AppExit::Success);
//!             }
//!             _ => {}
//!         }
//!     }
//! }
//! ```
//!
//! # Draw it
//!
//! Whatever lasts is an entity, so a game attaches its art with `Added`, by when the entity is whole. Things that move
//! get a `Transform` that is interpolated between ticks. Garments and held items are related to their player.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_bandolier::prelude::*;
//! fn describe(players: Query<(&Name, &Wears)>, garments: Query<&ItemType>, simulation: Res<Simulation>) {
//!     for (name, wears) in &players {
//!         for item in garments.iter_many(wears.iter()) {
//!             info!("{name} wears {}", simulation.catalog()[item.0].display_name);
//!         }
//!     }
//! }
//! # App::new().add_systems(Update, describe);
//! ```
//!
//! | Entity | Components |
//! |---|---|
//! | Player | [`Player`], `Name`, [`Aim`], [`Holds`], [`Wears`], [`Thrown`]; if local, [`Carrying`] and [`Dazzled`] |
//! | Held item | [`HeldItem`], [`ItemType`], [`HeldBy`], perhaps [`HeldState`] |
//! | Garment | [`Garment`], [`ItemType`], [`WornBy`] |
//! | Projectile | [`Projectile`], [`ItemType`], [`Motion`], [`ThrownBy`], perhaps [`Smoke`] |
//! | Buildable | [`Buildable`], [`ItemType`], [`Block`], perhaps [`Charge`] or [`Mannequin`] |
//! | Stack on the ground | [`GroundItem`], [`ItemType`] |
//! | Anything that a blast can hurt | [`Target`], [`Health`] |
//!
//! # Have a say
//!
//! A hook is a read-only system that runs in the middle of a tick. See [`HookAppExt`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_bandolier::prelude::*;
//! #[derive(Component)]
//! struct Handcuffed;
//!
//! fn no_hands(hook: Attempting, cuffed: Query<(), With<Handcuffed>>) -> Verdict {
//!     if cuffed.contains(hook.player) { Verdict::Veto } else { Verdict::Allow }
//! }
//!
//! App::new().add_plugins(BandolierPlugin).add_attempt_hook(no_hands);
//! ```
//!
//! # Choose a world
//!
//! The same systems work with each of these.
//!
//! | Feature | Start with | Bodies and health |
//! |---|---|---|
//! | `world` (default) | `Simulation::local` | The ready-made world's, mirrored as entities |
//! | `avian` | `Simulation::avian` | Your own colliders, [`Target`] and [`Health`] |
//! | `quic` | `Connecting` | A server's, with your own player predicted |
//! | `server` | `Simulation::server` | Your own colliders, served to clients and saved |
//!
//! # Time
//!
//! Ticks run at 50 Hz on `Time<Real>`, so pausing or scaling virtual time changes no timer. To pause a local game,
//! give [`BandolierSystems::Tick`] a run condition.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![cfg_attr(not(any(feature = "world", feature = "avian")), expect(dead_code, reason = "each source is a feature"))]

#[cfg(feature = "avian")]
mod avian;
mod clock;
mod components;
#[cfg(all(feature = "avian", feature = "quic"))]
mod controller;
mod convert;
mod entities;
mod hooks;
mod messages;
mod mirror;
#[cfg(all(feature = "avian", feature = "quic"))]
mod net;
mod plugin;
#[cfg(feature = "quic")]
mod protocol;
#[cfg(feature = "server")]
mod records;
mod runner;
mod seats;
mod simulation;
mod source;
mod viewpoint;

pub use bandolier;
#[cfg(feature = "quic")]
pub use bandolier_net;
#[cfg(feature = "server")]
pub use bandolier_server;
#[cfg(feature = "world")]
pub use bandolier_world;
pub use clock::TickClock;
pub use components::*;
#[cfg(all(feature = "avian", feature = "quic"))]
pub use controller::{Controller, Obstacles, StandardController, StandardState};
pub use convert::{ToBevy, ToRules};
pub use entities::EntityMap;
pub use hooks::{Attempting, Damaging, HookAppExt, Throwing};
pub use messages::{Give, Happened, Intent, Request};
#[cfg(feature = "server")]
pub use net::AvianGame;
#[cfg(all(feature = "avian", feature = "quic"))]
pub use net::{AvianMap, AvianReplica, AvianShape};
pub use plugin::{AfterTick, BandolierPlugin, BandolierSystems};
#[cfg(feature = "quic")]
pub use protocol::{FromPlayer, FromServer, GameProtocol, ToPlayers, ToServer};
#[cfg(feature = "server")]
pub use records::RecordAppExt;
pub use simulation::Simulation;
#[cfg(feature = "quic")]
pub use source::remote::{Connecting, Disconnected};

/// What most systems need. No name here clashes with Bevy's prelude or Avian's.
pub mod prelude {
    pub use bandolier::items::{Catalog, ItemId, Slot};
    pub use bandolier::{
        Account, Attempt, ChargeState, Engine, Event as GameEvent, Phase, Refusal, Rules, Swing, TargetKind, Verdict,
    };
    #[cfg(feature = "world")]
    pub use bandolier_world::Game;

    pub use crate::components::*;
    pub use crate::{
        AfterTick, Attempting, BandolierPlugin, BandolierSystems, Damaging, EntityMap, Give, Happened, HookAppExt,
        Intent, Request, Simulation, Throwing, TickClock, ToBevy, ToRules,
    };
    #[cfg(feature = "server")]
    pub use crate::{AvianGame, RecordAppExt};
    #[cfg(feature = "quic")]
    pub use crate::{
        Connecting, Disconnected, FromPlayer, FromServer, GameProtocol, ToPlayers, ToServer,
        bandolier_net::Login,
        bandolier_net::chat::{ChatLine, ChatRequest},
    };
    #[cfg(feature = "server")]
    pub use bandolier_server::{Record, Service, ServiceConfig};
}
