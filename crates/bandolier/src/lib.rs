//! Held items for multiplayer survival games: clothing, throwables and remote charges.
//!
//! Players draw an item, press a button, and a moment later wear it, throw it or fire what it is wired to. This crate
//! decides all of that: inventories, timers, flight, blasts and who gets the credit. It has no clock, does no I/O and
//! depends on no physics engine. Your game keeps its own world, and lends it to the [`Engine`] once a tick.
//!
//! # A first grenade
//!
//! A world is a [`Geometry`], which answers questions, and a [`Host`], which takes effects. This one is a flat field
//! with characters standing on it. The rest is one player throwing a grenade at a zombie.
//!
//! ```
//! use bandolier::items::{BuildableDef, Catalog};
//! use bandolier::*;
//!
//! const GROUND: BodyId = BodyId(u64::MAX);
//!
//! struct Character {
//!     kind: TargetKind,
//!     feet: Vec3,
//!     health: u32,
//! }
//!
//! /// A character's place in the list is its `BodyId`.
//! struct Field(Vec<Character>);
//!
//! impl Geometry for Field {
//!     // What does a ray, or a moving sphere, touch first? Here only the ground is solid.
//!     fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
//!         let distance = ((sweep.from.y - sweep.radius) / -sweep.direction.y).max(0.0);
//!         let hits = sweep.direction.y < 0.0 && distance <= sweep.distance && sweep.accepts(GROUND, None);
//!         hits.then(|| Hit::new(GROUND, None, distance, Vec3::Y))
//!     }
//!
//!     // What might a blast reach? The rules measure, sort and check cover, so too many is fine.
//!     fn targets_within(&self, _center: Vec3, _radius: f32, found: &mut Vec<Target>) {
//!         found.extend((0..).zip(&self.0).map(|(id, it)| Target::new(BodyId(id), it.kind, it.feet)));
//!     }
//!
//!     fn pose(&self, body: BodyId) -> Option<Pose> {
//!         Some(Pose::upright(self.0.get(body.0 as usize)?.feet, 0.0))
//!     }
//! }
//!
//! impl Host for Field {
//!     fn damage(&mut self, damage: &Damage) -> Outcome {
//!         let health = &mut self.0[damage.target.0 as usize].health;
//!         *health = health.saturating_sub(damage.amount);
//!         if *health == 0 { Outcome::Destroyed } else { Outcome::Survived }
//!     }
//!
//!     // Nobody here can be knocked back, and nobody is given anything to build with.
//!     fn launch(&mut self, _body: BodyId, _velocity: Vec3) {}
//!     fn place(&mut self, _placed: &Placed, _buildable: &BuildableDef) -> BodyId {
//!         unreachable!("no buildable was handed out")
//!     }
//!     fn remove(&mut self, _body: BodyId) {}
//! }
//!
//! let mut field = Field(vec![
//!     Character { kind: TargetKind::Player, feet: Vec3::ZERO, health: 100 },
//!     Character { kind: TargetKind::Zombie, feet: Vec3::X * 13.0, health: 100 },
//! ]);
//!
//! // Items come from files. A starter pack is built in.
//! let catalog = Catalog::starter();
//! let frag = catalog.find("Frag")?;
//! let mut engine = Engine::new(catalog, Rules::standard());
//! let ash = engine.join(Account::named("ash"), BodyId(0));
//! engine.give(ash, frag, 2)?;
//!
//! // Commands go in, a tick runs, events come out. A game does this 50 times a second.
//! engine.submit(ash, Command::Equip(frag.into()));
//! let mut deaths = Vec::new();
//! while engine.now() < Tick(200) {
//!     if engine.now() == Tick(25) {
//!         engine.submit(ash, Command::Secondary); // a soft throw
//!     }
//!     let tick = engine.tick(&mut field);
//!     for event in engine.events() {
//!         match event {
//!             Event::Refused { reason, .. } => println!("tell the player: {reason}"),
//!             Event::Exploded(explosion) => println!("draw a fireball at {}", explosion.at),
//!             Event::Died(death) => deaths.push((tick, death.kind, death.killer)),
//!             _ => {}
//!         }
//!     }
//! }
//!
//! // It left the hand on tick 56, bounced, slid, and went off 2.5 s later.
//! assert_eq!(deaths, [(Tick(182), TargetKind::Zombie, Some(ash))]);
//! assert_eq!(engine.player(ash).map(|player| player.inventory().count(frag)), Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Clothing and charges take the same two commands: [`Equip`](Command::Equip), then [`Primary`](Command::Primary).
//! A [`Command`] holds no position or force, so a server can submit whatever a client sends. One that can't be obeyed
//! changes nothing and comes back as a [`Refusal`].
//!
//! # Where next
//!
//! | To | See |
//! |---|---|
//! | Load or define items | [`items`] |
//! | Change items or rules during play | [`Engine::reload`] |
//! | Change the numbers | [`Rules`] |
//! | Draw hands, clothes, grenades and charges | [`Player`], [`Engine::projectiles`], [`ChargeSight`] |
//! | Fill chests, give pouches, or change an item where it is | [`Engine::give_to_storage`], [`Pouch`], [`Engine::edit_item`] |
//! | Veto an action or edit damage | [`Hooks`] |
//! | Add a bandage or another useable | [`Useable`] |
//! | Save or replicate what changed | [`Engine::changes`] |
//! | Record a match and replay it | [`StoredCommand`], [`Edit`], [`Engine::decisions`] |
//! | Predict on a client | [`predict`] |
//! | Sell skins | [`skins`] |
//! | Skip writing a host | the `bandolier-world` crate |

pub mod blast;
pub mod items;
pub mod predict;
pub mod skins;
#[doc(hidden)]
pub mod support;

mod command;
mod engine;
mod event;
mod history;
mod hooks;
mod host;
mod ids;
mod inventory;
mod player;
mod projectile;
mod rules;
mod scene;
mod setup;
mod time;
mod useable;

pub use blast::damage::{Cause, Damage, Death, Explosion, Protection};
pub use blast::target::{DamageTable, TargetKind};
pub use command::{Button, Command, Limit, Refusal, RefusalDetail, StoredCommand, Which};
pub use engine::{Edit, Engine, HandedBack, ItemPlace, Reload, ReloadError, RestoreError, Waiting};
pub use event::{Audience, Change, DestroyReason, DropReason, Event, GoneReason, Place, PutAwayReason, Subject};
pub use glam::{Quat, Vec3};
pub use hooks::{Attempt, Decision, Hooks, Verdict, View};
pub use host::{EYE_HEIGHT, Geometry, Hit, Host, Outcome, Pose, Sweep, Target};
pub use ids::{Account, BodyId, FireId, GroupId, ParseKeyError, PlayerId, ProjectileId, StackId};
pub use inventory::{
    Carried, Cell, Garment, GroundStack, Inventory, Item, ItemState, Outfit, Packed, Page, Pouch, Quality,
    QualityTooHigh, Slots, Stack, StateTooLarge,
};
pub use player::{Dazzle, Player, Profile, RagdollEffect, ThrowModifiers};
pub use projectile::{Contact, Flight, Projectile, Swing};
pub use rules::{Falloff, Rules, RulesError};
pub use scene::{Fire, Mannequin, MannequinAction, MannequinPose, Mount, OpenStorage, Placed};
use support::{finite, hex_bytes};
pub use time::{Millis, TICK, TICK_SECONDS, Tick, Ticks};
pub use useable::custom::{Objection, Signal, UseContext, UsePlan, Useable, Useables};
pub use useable::detonator::sight::{ChargeSight, ChargeState};
pub use useable::{Action, Hand, Holding, Phase};
