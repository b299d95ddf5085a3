//! The engine: commands go in, a tick runs, events come out.
//!
//! Between ticks a game queues commands and damage, and changes belongings directly. A tick then runs its phases in a
//! fixed order, which [`Engine::tick_with`] spells out, and closes the journal: the tick's events, and the list of what
//! it changed. Everything in this folder runs on the server alone. What a client runs too is in `player` and `useable`.

mod commands;
mod cooking;
mod edit;
mod explosion;
mod flying;
mod harm;
mod hazards;
mod item_edit;
mod mannequin;
mod pick_up;
mod players;
mod refit;
mod reload;
mod restore;
mod server_side;
mod storage;
mod supply;
mod travel;
mod waiting;

use std::fmt;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashSet;

pub use self::edit::Edit;
pub use self::item_edit::ItemPlace;
pub use self::reload::{Reload, ReloadError};
pub use self::restore::{HandedBack, RestoreError};
use self::server_side::{ServerContext, ServerSide};
pub use self::waiting::Waiting;
use crate::event::Journal;
use crate::hooks::{DecisionLog, Referee};
use crate::host::CheckedHost;
use crate::items::{Catalog, ItemId, UseableKind};
use crate::player::Roster;
use crate::scene::{Detonation, Scene};
use crate::setup::Setup;
use crate::skins::EconomyKey;
use crate::{
    BodyId, Change, Command, Damage, Decision, Event, GroundStack, Hand, Hooks, Host, Placed, PlayerId, Pose,
    Projectile, ProjectileId, Refusal, RefusalDetail, Rules, StackId, Tick, Useable, Useables, finite,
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
/// one to a method such as [`add_to_ground`](Self::add_to_ground). [`apply`](Self::apply) refuses it instead.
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
    decisions: DecisionLog,
    reloads: reload::Reloads,
    /// The journal of the last tick.
    finished: Journal,
}

enum Input {
    Command(PlayerId, Command),
    /// Boxed so that the commands, of which there is one for each player, stay small.
    Hurt(Box<Damage>),
    Destroyed(BodyId, Vec3),
}

/// One tick in progress.
struct ServerTick<'a> {
    setup: &'a Setup,
    roster: &'a mut Roster,
    scene: &'a mut Scene,
    host: &'a mut dyn Host,
    referee: Referee<'a>,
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
                useables: Useables::new(),
            },
            roster: Roster::default(),
            scene: Scene::default(),
            now: Tick::default(),
            inputs: Vec::new(),
            arrivals: Vec::new(),
            restored_stacks: FxHashSet::default(),
            decisions: DecisionLog::default(),
            reloads: reload::Reloads::default(),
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
        self.setup.useables.insert(name, Arc::new(useable));
        let is_named = |kind: &UseableKind| matches!(kind, UseableKind::Other(it) if it.eq_ignore_ascii_case(name));
        self.setup.catalog.iter().filter(|(_, def)| def.useable.as_ref().is_some_and(is_named)).count()
    }

    /// Adds a whole set, such as the one that the game's clients have too.
    pub fn add_useables(&mut self, useables: &Useables) {
        self.setup.useables.extend(useables);
    }

    /// Takes a useable away, and returns whether there was one. A use of it that is under way runs out with no effect.
    pub fn remove_useable(&mut self, name: &str) -> bool {
        self.setup.useables.remove(name)
    }

    /// The useables that have been added.
    pub fn useables(&self) -> &Useables {
        &self.setup.useables
    }

    /// Whether any item has a useable that has been added.
    pub fn has_own_useables(&self) -> bool {
        let Setup { useables, catalog, .. } = &self.setup;
        !useables.is_empty() && catalog.iter().any(|(_, def)| useables.of_item(def).is_some())
    }

    /// Adds every useable of another engine, as when this one takes its place.
    pub fn copy_useables(&mut self, from: &Self) {
        self.add_useables(from.useables());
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

    /// Queues a push for the next tick: `velocity` is added to a character's or a vehicle's, as by a blast.
    ///
    /// Nothing happens to any other body, to one in a safe zone, or if `velocity` is not finite.
    pub fn launch(&mut self, body: BodyId, velocity: Vec3) {
        self.scene.detonations.push(Detonation::Launch { body, velocity });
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

    /// Runs one tick under a game's hooks: commands, then useable timers, then flight, then mines and fires, then blasts.
    pub fn tick_with(&mut self, host: &mut dyn Host, hooks: &mut dyn Hooks) -> Tick {
        let (host, now) = (&mut CheckedHost(host), self.now);
        self.finish_reload(host);
        self.scene.bodies.mark_charges(host);
        self.scene.follow_vehicles(host);
        self.free_arrivals(host);
        self.scene.bodies.forget_removed(host);
        self.scene.find_floors(host);
        self.scene.history.record(&self.setup, &self.roster, host, now);

        let referee = Referee { hooks, log: &mut self.decisions };
        let mut tick =
            ServerTick { setup: &self.setup, roster: &mut self.roster, scene: &mut self.scene, host, referee, now };
        for input in self.inputs.drain(..) {
            match input {
                Input::Command(player, command) => tick.run_command(player, command),
                Input::Hurt(damage) => tick.hurt(*damage),
                Input::Destroyed(body, at) => tick.note_destroyed(body, at),
            }
        }
        tick.run_hand_timers();
        tick.follow_cooking();
        tick.fly();
        tick.run_projectile_timers();
        tick.run_hazards();
        tick.detonate();
        tick.end_lingering();
        tick.update_open_storage();
        self.scene.settle_ground(&self.setup.rules, host, now);

        self.scene.journal.close(&mut self.finished);
        self.decisions.end_tick();
        self.now = now.next();
        now
    }

    /// What the game's hooks and useables answered in the last tick, wherever that was not the default.
    ///
    /// Stored beside a tick's inputs, these let [`follow_decisions`](Self::follow_decisions) replay it without that code.
    pub fn decisions(&self) -> &[Decision] {
        &self.decisions.last_tick
    }

    /// Has the next tick take these [`decisions`](Self::decisions) in place of the answers of game code.
    ///
    /// Hooks are still called, and a decision overrides what they say. A useable that is registered runs, and one that
    /// is not is played from the decisions.
    pub fn follow_decisions(&mut self, decisions: Vec<Decision>) {
        self.decisions.follow(decisions);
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

    /// What has changed since the last tick, in order and perhaps more than once each.
    pub fn pending_changes(&self) -> &[Change] {
        &self.scene.journal.changes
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
                host.set_pose(body, Pose { position, ..pose });
            }
        }
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("now", &self.now).field("online", &self.roster.online()).finish_non_exhaustive()
    }
}

impl ServerTick<'_> {
    fn run_hand_timers(&mut self) {
        for index in 0..self.roster.online().len() {
            let id = self.roster.online()[index];
            if self.roster.get(id).and_then(|player| player.hand()).is_some_and(Hand::has_timer)
                && let Ok(mut context) = self.context(id)
            {
                context.shared().run_timers();
            }
        }
    }

    /// The context of a player who is in a state to act.
    fn context(&mut self, id: PlayerId) -> Result<ServerContext<'_>, Refusal> {
        let (body, feet) = self.roster.get(id).ok_or(Refusal::Absent)?.locate(self.host)?;
        self.context_at(id, body, feet).ok_or(Refusal::Absent)
    }

    fn context_at(&mut self, id: PlayerId, body: BodyId, feet: Vec3) -> Option<ServerContext<'_>> {
        let (player, others) = self.roster.split_mut(id)?;
        let Self { setup, now, .. } = *self;
        let referee = self.referee.reborrow();
        let side = ServerSide { setup, others, scene: self.scene, host: self.host, referee, now };
        Some(ServerContext { player, body, feet, side })
    }
}
