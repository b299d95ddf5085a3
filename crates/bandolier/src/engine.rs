//! The engine: commands go in, a tick runs, events come out.

mod belongings;
mod explosion;
mod flying;
mod harm;
mod mannequin;
mod players;
mod restore;
mod supply;
mod turn;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashSet;

pub use self::restore::HandedBack;
pub(crate) use self::turn::Turn;
use crate::event::Journal;
use crate::host::CheckedHost;
use crate::items::{Catalog, ItemId, UseableKind};
use crate::player::Roster;
use crate::scene::{Detonation, Scene};
use crate::setup::Setup;
use crate::skins::EconomyKey;
use crate::{
    BodyId, Change, Command, Damage, Event, GroundStack, Hand, Hooks, Host, Limit, Placed, PlayerId, Projectile,
    ProjectileId, Refusal, RefusalDetail, Rules, StackId, Tick, Useable, finite,
};

/// The authority on every item: who has it, what it is doing and what it does to the world.
///
/// It does no I/O and holds no clock. Given the same calls and a deterministic [`Host`], it gives the same events.
/// See the [crate page](crate) for a tour.
///
/// No number that is not finite gets in, from a call, a hook, a useable or the host. Each method says what it does
/// with one.
///
/// # Panics
///
/// No [`Command`] can make it panic. An [`ItemId`] from another catalog can, if the game passes
/// one to a method such as [`give`](Self::give).
pub struct Engine {
    pub(crate) setup: Setup,
    pub(crate) roster: Roster,
    pub(crate) scene: Scene,
    pub(crate) now: Tick,
    inputs: Vec<Input>,
    /// Characters who have appeared or been moved since the last tick, and may be inside something.
    arrivals: Vec<BodyId>,
    /// Every stack id that has come from a save.
    restored_stacks: FxHashSet<StackId>,
    finished: Journal,
}

enum Input {
    Command(PlayerId, Command),
    /// Boxed so that the commands, of which there is one for each player, stay small.
    Hurt(Box<Damage>),
    Destroyed(BodyId, Vec3),
}

/// One tick in progress.
pub(crate) struct Pass<'a> {
    setup: &'a Setup,
    roster: &'a mut Roster,
    scene: &'a mut Scene,
    host: &'a mut dyn Host,
    hooks: &'a mut dyn Hooks,
    now: Tick,
}

impl Engine {
    /// An engine with no players, at tick 0. A rule that is NaN gets its standard value, and an infinite one its limit.
    pub fn new(catalog: impl Into<Arc<Catalog>>, rules: Rules) -> Self {
        Self {
            setup: Setup {
                catalog: catalog.into(),
                rules: rules.made_finite(),
                economy: None,
                useables: BTreeMap::new(),
            },
            roster: Roster::default(),
            scene: Scene::default(),
            now: Tick::default(),
            inputs: Vec::new(),
            arrivals: Vec::new(),
            restored_stacks: FxHashSet::default(),
            finished: Journal::default(),
        }
    }

    /// The same engine with its clock set, to go on from a save.
    #[must_use]
    pub fn starting_at(self, now: Tick) -> Self {
        Self { now, ..self }
    }

    /// Sets the key against which skin proofs are checked. Without one, every garment is plain.
    pub fn set_economy_key(&mut self, key: Option<EconomyKey>) {
        self.setup.economy = key;
    }

    /// The key against which skin proofs are checked.
    pub fn economy_key(&self) -> Option<EconomyKey> {
        self.setup.economy
    }

    /// Gives behaviour to the items whose `Useable` is `name`, in any letter case, and returns how many those are.
    ///
    /// The built-in useables can't be replaced, so for their names that is 0.
    pub fn add_useable(&mut self, name: &str, useable: impl Useable + 'static) -> usize {
        let useable: Arc<dyn Useable> = Arc::new(useable);
        let names = self.setup.catalog.iter().filter_map(|(_, def)| match &def.useable {
            Some(UseableKind::Other(spelt)) if spelt.eq_ignore_ascii_case(name) => Some(spelt),
            _ => None,
        });
        names.map(|spelt| self.setup.useables.insert(spelt.clone(), useable.clone())).count()
    }

    /// Whether any useable has been added.
    pub fn has_own_useables(&self) -> bool {
        !self.setup.useables.is_empty()
    }

    /// Adds every useable of another engine, as when this one takes its place.
    pub fn copy_useables(&mut self, from: &Self) {
        self.setup.useables.extend(from.setup.useables.clone());
    }

    /// The items that exist.
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.setup.catalog
    }

    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        &self.setup.rules
    }

    /// The tick that runs next.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// Queues a player's request for the next tick. Requests run in the order in which they were submitted.
    pub fn submit(&mut self, player: PlayerId, command: Command) {
        self.inputs.push(Input::Command(player, command));
    }

    /// Queues damage from the rest of the game, so that it passes safe zones and hooks and can end in a death.
    ///
    /// For a player or a buildable, the `kind` is corrected to what the rules know it to be.
    pub fn hurt(&mut self, damage: Damage) {
        self.inputs.push(Input::Hurt(Box::new(damage)));
    }

    /// Queues an item's blast or flash for the next tick, as of a barrel or a trap. No item is used up.
    ///
    /// Nothing happens if the item has neither, or `at` is not finite.
    pub fn set_off(&mut self, item: ItemId, at: Vec3, instigator: Option<PlayerId>) {
        if finite::is_valid(at) {
            self.scene.detonations.push(Detonation::Item { item, at, instigator });
        }
    }

    /// Tells the next tick that the game itself killed or removed a body, last seen `at`.
    ///
    /// A player dies, a buildable breaks, and whatever rested on the body falls. A NaN in `at` counts as 0.
    pub fn report_destroyed(&mut self, body: BodyId, at: Vec3) {
        self.inputs.push(Input::Destroyed(body, finite::point(at)));
    }

    /// Has the next tick move a character to the nearest free spot, through [`Host::set_pose`], if it is inside a solid,
    /// a buildable or a vehicle. Call it after a teleport. Joining and respawning call it themselves.
    pub fn unstick(&mut self, body: BodyId) {
        self.arrivals.push(body);
    }

    /// Runs one tick and returns its number. Call it every [`TICK`](crate::TICK) of real time.
    pub fn tick(&mut self, host: &mut dyn Host) -> Tick {
        self.tick_with(host, &mut ())
    }

    /// Runs one tick under a game's hooks: commands, then useable timers, then flight, then blasts.
    pub fn tick_with(&mut self, host: &mut dyn Host, hooks: &mut dyn Hooks) -> Tick {
        let host = &mut CheckedHost(host);
        self.scene.follow_vehicles(host);
        self.free_arrivals(host);
        self.run(host, hooks, |pass| {
            pass.fly();
            pass.ring_alarms();
            pass.detonate();
            pass.end_lingering();
            pass.scene.settle_ground(&pass.setup.rules, pass.host, pass.now);
        })
    }

    /// What happened in the last tick, and through calls such as [`give`](Self::give) just before it.
    pub fn events(&self) -> &[Event] {
        &self.finished.events
    }

    /// The command and the limit behind each [`Refused`](Event::Refused) among the [`events`](Self::events), in order.
    pub fn refusals(&self) -> &[RefusalDetail] {
        &self.finished.refusals
    }

    /// Forgets the events of the calls since the last tick, so that setting a scene is not reported as part of a match.
    pub fn discard_pending_events(&mut self) {
        self.scene.journal.events.clear();
    }

    /// Forgets the changes that have been made since the last tick, as after restoring what is saved already.
    pub fn discard_pending_changes(&mut self) {
        self.scene.journal.changes.clear();
    }

    /// Whether anything has changed since the last tick, and so has yet to be listed in [`changes`](Self::changes).
    pub fn has_pending_changes(&self) -> bool {
        !self.scene.journal.changes.is_empty()
    }

    /// The state that the last tick's events touched, sorted and listed once each.
    pub fn changes(&self) -> &[Change] {
        &self.finished.changes
    }

    /// One buildable.
    pub fn placed(&self, body: BodyId) -> Option<&Placed> {
        self.scene.bodies.placed(body)
    }

    /// Every buildable, in no promised order.
    pub fn all_placed(&self) -> impl Iterator<Item = (BodyId, &Placed)> {
        self.scene.bodies.all_placed()
    }

    /// One stack on the ground.
    pub fn ground_stack(&self, id: StackId) -> Option<&GroundStack> {
        self.scene.ground.get(id)
    }

    /// Every stack on the ground, oldest first.
    pub fn ground(&self) -> impl ExactSizeIterator<Item = &GroundStack> {
        self.scene.ground.all()
    }

    /// One projectile.
    pub fn projectile(&self, id: ProjectileId) -> Option<&Projectile> {
        self.scene.projectiles.get(id)
    }

    /// Every projectile, in no promised order.
    pub fn projectiles(&self) -> impl ExactSizeIterator<Item = &Projectile> {
        self.scene.projectiles.all()
    }

    /// The projectiles that are not at rest: those that can move without a [`Change`].
    pub fn moving_projectiles(&self) -> impl ExactSizeIterator<Item = &Projectile> {
        self.scene.projectiles.awake()
    }

    fn free_arrivals(&mut self, host: &mut dyn Host) {
        for body in self.arrivals.drain(..) {
            let Some(pose) = host.pose(body) else { continue };
            let free_spot = self.scene.bodies.obstacles(host).free_character(pose.position);
            if let Some(position) = free_spot {
                host.set_pose(body, crate::Pose { position, ..pose });
            }
        }
    }

    /// Runs the players' part of a tick, which is all that a client predicts, and then `rest`.
    pub(crate) fn run(&mut self, host: &mut dyn Host, hooks: &mut dyn Hooks, rest: impl FnOnce(&mut Pass<'_>)) -> Tick {
        let now = self.now;
        self.scene.bodies.forget_removed(host);
        self.scene.find_floors(host);
        let mut pass = Pass { setup: &self.setup, roster: &mut self.roster, scene: &mut self.scene, host, hooks, now };
        for input in self.inputs.drain(..) {
            match input {
                Input::Command(player, command) => pass.obey(player, command),
                Input::Hurt(damage) => pass.hurt(*damage),
                Input::Destroyed(body, at) => pass.note_destroyed(body, at),
            }
        }
        pass.run_timers();
        rest(&mut pass);
        self.scene.journal.close(&mut self.finished);
        self.now = now.next();
        now
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("now", &self.now).field("online", &self.roster.online()).finish_non_exhaustive()
    }
}

impl Pass<'_> {
    fn obey(&mut self, player: PlayerId, command: Command) {
        let outcome = match command {
            // The most frequent command needs nothing from the host, and the dead may look around.
            Command::Aim(direction) => self.roster.aim(player, direction),
            _ => self.turn(player).and_then(|mut turn| turn.obey(command)),
        };
        if let Err(reason) = outcome {
            let held = self.roster.get(player).and_then(|it| it.hand()).map(|hand| &self.setup.catalog[hand.item()]);
            let limit = Limit::of(reason, command, held, &self.setup.rules);
            self.scene.journal.refuse(RefusalDetail { player, reason, command: Some(command), limit });
        }
    }

    fn run_timers(&mut self) {
        for index in 0..self.roster.online().len() {
            let id = self.roster.online()[index];
            if self.roster.get(id).and_then(|player| player.hand()).is_some_and(Hand::has_timer)
                && let Ok(mut turn) = self.turn(id)
            {
                turn.run_timers();
            }
        }
    }

    fn turn(&mut self, id: PlayerId) -> Result<Turn<'_>, Refusal> {
        let player = self.roster.get(id).ok_or(Refusal::Absent)?;
        let body = player.body().ok_or(Refusal::Absent)?;
        if !player.is_alive() {
            return Err(Refusal::Dead);
        }
        let feet = self.host.pose(body).ok_or(Refusal::Absent)?.position;
        self.turn_at(id, feet).ok_or(Refusal::Absent)
    }

    fn turn_at(&mut self, id: PlayerId, feet: Vec3) -> Option<Turn<'_>> {
        let (player, others) = self.roster.single_out(id)?;
        let Self { setup, now, .. } = *self;
        Some(Turn {
            body: player.body().or(player.lingering_body())?,
            player,
            others,
            feet,
            setup,
            scene: self.scene,
            host: self.host,
            hooks: self.hooks,
            now,
        })
    }
}
