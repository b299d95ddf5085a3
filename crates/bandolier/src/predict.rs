//! Running one player's hands ahead of the server, for whoever writes netcode. `bandolier-net` is built on it.
//!
//! The server sends each player an [`OwnerUpdate`] when their state changes. The client
//! [`confirm`](Predictor::confirm)s it and [`step`](Predictor::step)s again through the inputs that the server had not
//! yet seen. The same useable code runs on both sides; damage, death and inventories are the server's alone.
//!
//! ```
//! use bandolier::predict::{OwnerUpdate, Predictor};
//! use bandolier::{Change, Command, Engine, Event, Geometry, Player, Tick};
//!
//! /// On the server, after each tick. A refusal calls for an update too, since the client may have gone ahead.
//! fn update_for(player: &Player, engine: &Engine) -> Option<OwnerUpdate> {
//!     let changed = |change: fn(_) -> Change| engine.changes().binary_search(&change(player.id())).is_ok();
//!     let belongings = changed(Change::Inventory) || changed(Change::Outfit);
//!     let is_refusal = |it: &Event| matches!(it, Event::Refused { .. }) && it.actor() == Some(player.id());
//!     let is_due = belongings || changed(Change::Status) || engine.events().iter().any(is_refusal);
//!     is_due.then(|| OwnerUpdate::new(player, belongings))
//! }
//!
//! /// On the client, when an update arrives. `sent` holds the commands of each tick that it has predicted.
//! /// `events` are the server's since its last update.
//! fn reconcile(
//!     hands: &mut Predictor,
//!     (at, update, events): (Tick, OwnerUpdate, &[Event]),
//!     sent: &[(Tick, Vec<Command>)],
//!     world: &dyn Geometry,
//! ) {
//!     for event in events.iter().filter(|event| hands.confirm_event(event)) {
//!         println!("animate {event:?}");
//!     }
//!     hands.confirm(at, update);
//!     for (_, commands) in sent.iter().filter(|(tick, _)| *tick > at) {
//!         if let Some(projectile) = hands.step(commands.iter().copied(), world) {
//!             println!("show {:?}, unless it is shown already", projectile.id);
//!         }
//!     }
//!     for event in hands.take_events() {
//!         println!("animate {event:?}");
//!     }
//! }
//! ```

mod ledger;

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use self::ledger::Ledger;
use crate::items::{BuildableDef, Catalog};
use crate::player::{Status, Tally};
use crate::{
    Account, BodyId, Command, Damage, Engine, Event, Geometry, Hit, Host, Inventory, Outcome, Outfit, Phase, Placed,
    Player, PlayerId, Pose, Projectile, Rules, Sweep, Target, Tick,
};

/// What a buildable is called between its predicted placing and the end of that step.
const UNCONFIRMED_BODY: BodyId = BodyId(u64::MAX);

/// A player's private state, for that player's client only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnerUpdate {
    status: Status,
    belongings: Option<Box<(Inventory, Outfit)>>,
}

impl OwnerUpdate {
    /// The player as they are now. Belongings can be left out while neither inventory nor outfit has changed.
    pub fn new(player: &Player, with_belongings: bool) -> Self {
        let belongings = with_belongings.then(|| Box::new((player.inventory.clone(), player.outfit().clone())));
        Self { status: player.status.clone(), belongings }
    }
}

/// The local player's hands, ahead of the server.
#[derive(Debug)]
pub struct Predictor {
    engine: Engine,
    confirmed: Player,
    shown: Tally,
    ledger: Ledger,
}

impl Predictor {
    /// A predictor that waits for its first update.
    pub fn new(catalog: Arc<Catalog>, rules: Rules, id: PlayerId, account: Account) -> Self {
        let confirmed = Player::new(id, account, &catalog, &rules);
        let mut engine = Engine::new(catalog, rules);
        engine.roster.seat(confirmed.clone());
        Self { engine, confirmed, shown: Tally::default(), ledger: Ledger::default() }
    }

    /// The player as the server last described them. Show inventory, outfit and life from this one.
    pub fn confirmed(&self) -> &Player {
        &self.confirmed
    }

    /// The player after the inputs that are still on their way. Show the hand from this one.
    pub fn predicted(&self) -> &Player {
        self.engine.player(self.confirmed.id).expect("the predictor should have seated its player")
    }

    /// An engine with the predicted player and the known buildables, for trajectories and charge states.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Adopts the server's state as of the end of tick `at`. The next step predicts the tick after it.
    pub fn confirm(&mut self, at: Tick, update: OwnerUpdate) {
        self.confirmed.status = update.status;
        // Sweeps rely on a unit direction. An honest one is left alone, to keep its last bit.
        if !self.confirmed.status.aim.is_normalized() {
            self.confirmed.status.aim = Vec3::X;
        }
        if let Some(belongings) = update.belongings {
            (self.confirmed.inventory, *self.confirmed.outfit) = *belongings;
        }
        for carried in self.confirmed.inventory.iter() {
            self.engine.scene.stack_ids.reserve(carried.stack.id);
        }
        self.engine.roster.seat(self.confirmed.clone());
        self.engine.now = at.next();
        self.ledger.rewind();
    }

    /// Takes an event from the server, and returns false if [`take_events`](Self::take_events) has already given it.
    ///
    /// Pass it all of the player's events, in the server's order, before the update that they led to.
    pub fn confirm_event(&mut self, event: &Event) -> bool {
        event.actor() != Some(self.confirmed.id) || self.ledger.confirm(event)
    }

    /// Adds, changes or removes a buildable that the server has told of.
    pub fn set_placed(&mut self, body: BodyId, placed: Option<Placed>) {
        let Engine { scene, setup, .. } = &mut self.engine;
        match placed.and_then(|placed| Some((setup.catalog[placed.item.id].buildable()?, placed))) {
            Some((def, placed)) => scene.bodies.insert(body, placed, def),
            None => drop(scene.bodies.remove(body)),
        }
    }

    /// Predicts one tick. Returns the projectile, before its first move, if this is the tick of a release.
    ///
    /// Stepping through a release again returns the projectile again, under the same id.
    pub fn step(&mut self, commands: impl IntoIterator<Item = Command>, geometry: &dyn Geometry) -> Option<Projectile> {
        // These reach beyond the player, where only the server knows the outcome.
        let shared = |it: &Command| matches!(it, Command::PickUp(_) | Command::Salvage(_) | Command::Mannequin(..));
        for command in commands.into_iter().filter(|command| !shared(command)) {
            self.engine.submit(self.confirmed.id, command);
        }
        self.engine.run(&mut Untouched(geometry), &mut (), |_| {});
        for event in self.engine.events() {
            self.ledger.predict(event);
        }

        let scene = &mut self.engine.scene;
        scene.detonations.clear();
        scene.ground = Default::default();
        scene.bodies.remove(UNCONFIRMED_BODY);
        scene.projectiles.remove(scene.projectiles.oldest()?)
    }

    /// Moves any projectile by one tick, exactly as the server does. Returns the bounce or the sticking, if any.
    pub fn fly(&self, projectile: &mut Projectile, geometry: &dyn Geometry) -> Option<Event> {
        self.engine.fly_copy(projectile, geometry)
    }

    /// The hand's newly predicted events, in order: `Equipped`, `Ready`, `UseStarted`, `Thrown`, `UseEnded`,
    /// `UseCancelled` and `PutAway`. Call it after each new step, and after the last step of a reconciliation.
    ///
    /// Each comes once, however often its tick is predicted. If the server turns out to have refused an equip or a
    /// put-away, a `PutAway` and an `Equipped` put that right, so the events always add up to the predicted hand.
    pub fn take_events(&mut self) -> Vec<Event> {
        let player = self.confirmed.id;
        self.ledger.take(player, self.engine.player(player).and_then(Player::hand))
    }

    /// The [`Equipped`](Event::Equipped) and [`UseStarted`](Event::UseStarted) cues of the hand as it is now.
    ///
    /// It needs no events from the server, but misses a use that was over before the client heard of it.
    /// [`take_events`](Self::take_events) misses nothing.
    pub fn take_cues(&mut self) -> impl Iterator<Item = Event> + use<> {
        let tally = self.predicted().status.tally;
        let shown = std::mem::replace(&mut self.shown, tally);
        let player = self.confirmed.id;
        let cues = self.predicted().hand().map(|hand| {
            let item = hand.item();
            let used = match hand.phase() {
                Phase::Using(action) if tally.uses > shown.uses => Some(Event::UseStarted { player, item, action }),
                _ => None,
            };
            [(tally.equips > shown.equips).then_some(Event::Equipped { player, item }), used]
        });
        cues.into_iter().flatten().flatten()
    }
}

/// A host that answers questions and ignores effects.
struct Untouched<'a>(&'a dyn Geometry);

impl Geometry for Untouched<'_> {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        self.0.sweep(sweep)
    }

    fn targets_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        self.0.targets_within(center, radius, found);
    }

    fn pose(&self, body: BodyId) -> Option<Pose> {
        self.0.pose(body)
    }

    fn eye(&self, body: BodyId) -> Option<Vec3> {
        self.0.eye(body)
    }

    fn is_safe(&self, point: Vec3) -> bool {
        self.0.is_safe(point)
    }

    fn is_out_of_world(&self, point: Vec3) -> bool {
        self.0.is_out_of_world(point)
    }
}

impl Host for Untouched<'_> {
    fn damage(&mut self, _: &Damage) -> Outcome {
        Outcome::Survived
    }

    fn launch(&mut self, _: BodyId, _: Vec3) {}

    fn place(&mut self, _: &Placed, _: &BuildableDef) -> BodyId {
        UNCONFIRMED_BODY
    }

    fn remove(&mut self, _: BodyId) {}
}
