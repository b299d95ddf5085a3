//! Running one player's hands ahead of the server, for whoever writes netcode. `bandolier-net` is built on it.
//!
//! A press takes half a round trip to reach the server, and its answer as long to come back. So that hands don't lag,
//! the client *predicts*: it runs the player's commands at once, through the same useable code as the server, and keeps
//! them. The server sends an [`OwnerUpdate`] whenever the player's state changes. That state is some ticks old when it
//! arrives, so the client *reconciles*: it adopts the state with [`confirm`](Predictor::confirm), and
//! [`step`](Predictor::step)s again through the commands that the server had not yet seen. A right prediction ends where
//! it was, and a wrong one, such as a throw that a hook vetoed, is put right.
//!
//! A prediction changes the player and nothing else. Whatever reaches further (noise, damage, a placed wall, a dropped
//! stack) is the server's alone, and so are the commands that are not [predicted](Command::is_predicted).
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
use crate::event::Journal;
use crate::inventory::StackIds;
use crate::items::Catalog;
use crate::player::{Counters, PlayerContext, Seats, Side, Status, WorldEffect};
use crate::scene::Scene;
use crate::setup::Setup;
use crate::{
    Account, BodyId, Command, Engine, Event, Geometry, Hand, Inventory, OpenStorage, Outfit, Placed, Player, PlayerId,
    Projectile, Rules, Tick, Useables, View,
};

/// A player's private state, for that player's client only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnerUpdate {
    status: Status,
    belongings: Option<Box<Belongings>>,
}

type Belongings = (Inventory, Outfit, Option<Box<OpenStorage>>);

impl OwnerUpdate {
    /// The player as they are now. Belongings can be left out while neither inventory nor outfit has changed.
    pub fn new(player: &Player, with_belongings: bool) -> Self {
        let belongings = with_belongings
            .then(|| Box::new((player.inventory.clone(), player.outfit().clone(), player.opened.clone())));
        Self { status: player.status.clone(), belongings }
    }
}

/// The local player's hands, ahead of the server.
#[derive(Debug)]
pub struct Predictor {
    /// It holds the predicted player and the known buildables, and is never ticked.
    engine: Engine,
    stack_ids: StackIds,
    confirmed: Player,
    shown: Counters,
    ledger: Ledger,
    thrown: Vec<Projectile>,
}

impl Predictor {
    /// A predictor that waits for its first update.
    pub fn new(catalog: Arc<Catalog>, rules: Rules, id: PlayerId, account: Account) -> Self {
        let confirmed = Player::new(id, account, &catalog, &rules);
        let mut engine = Engine::new(catalog, rules);
        engine.roster.seat(confirmed.clone());
        Self {
            engine,
            stack_ids: StackIds::default(),
            confirmed,
            shown: Counters::default(),
            ledger: Ledger::default(),
            thrown: Vec::new(),
        }
    }

    /// The same predictor, running those of a game's own useables that [are predicted](crate::Useable::is_predicted).
    #[must_use]
    pub fn with_useables(mut self, useables: &Useables) -> Self {
        self.engine.add_useables(&useables.predicted());
        self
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
            (self.confirmed.inventory, *self.confirmed.outfit, self.confirmed.opened) = *belongings;
        }
        for carried in self.confirmed.inventory.iter() {
            self.stack_ids.reserve(carried.stack.id);
        }
        self.engine.roster.seat(self.confirmed.clone());
        self.engine.now = at.next();
        self.ledger.rewind();
    }

    /// Takes an event from the server, and returns false if [`take_events`](Self::take_events) has already given it.
    ///
    /// Give it all of the player's events, in the server's order, before the update that they led to.
    pub fn confirm_event(&mut self, event: &Event) -> bool {
        event.actor() != Some(self.confirmed.id) || self.ledger.confirm(event)
    }

    /// Adopts the server's items and rules after a [reload](Engine::reload). An update of the player should follow.
    ///
    /// Returns false, and changes nothing, unless the catalog [keeps the ids](Catalog::keeps_ids_of) of the last.
    #[must_use]
    pub fn reload(&mut self, catalog: Arc<Catalog>, rules: Rules) -> bool {
        let keeps_ids = catalog.keeps_ids_of(self.engine.catalog());
        if keeps_ids {
            self.engine.setup.replace(catalog, rules.made_finite());
        }
        keeps_ids
    }

    /// Adds, changes or removes a buildable that the server has told of.
    pub fn set_placed(&mut self, body: BodyId, placed: Option<Placed>) {
        let Engine { scene, setup, .. } = &mut self.engine;
        match placed.and_then(|placed| Some((setup.catalog[placed.item.id].buildable()?, placed))) {
            Some((def, placed)) => scene.bodies.insert(body, placed, def),
            None => _ = scene.bodies.remove(body),
        }
    }

    /// Predicts one tick. Returns the projectile, before its first move, if this is the tick of a release.
    ///
    /// Stepping through a release again returns the projectile again, under the same id. A game's own useable may throw
    /// several in one tick: this is the first, and [`thrown`](Self::thrown) has them all.
    pub fn step(&mut self, commands: impl IntoIterator<Item = Command>, geometry: &dyn Geometry) -> Option<Projectile> {
        self.thrown.clear();
        let Engine { setup, roster, scene, now, .. } = &mut self.engine;
        let (player, others) = roster.split_mut(self.confirmed.id)?;
        let (stack_ids, journal, now) = (&mut self.stack_ids, Journal::default(), std::mem::replace(now, now.next()));
        let mut side = ClientSide { setup, others, scene, geometry, now, stack_ids, journal, thrown: &mut self.thrown };

        // A refusal changes nothing, and the server will tell of it.
        for command in commands.into_iter().filter(|command| command.is_predicted()) {
            if let Command::Aim(direction) = command {
                _ = player.set_aim(direction);
            } else if let Some(mut context) = side.context(player) {
                _ = context.run_command(command);
            }
        }
        if player.hand().is_some_and(Hand::has_timer)
            && let Some(mut context) = side.context(player)
        {
            context.run_timers();
        }
        for event in &side.journal.events {
            self.ledger.predict(event);
        }
        self.thrown.first().cloned()
    }

    /// Every projectile that the last [`step`](Self::step) released.
    pub fn thrown(&self) -> &[Projectile] {
        &self.thrown
    }

    /// Moves any projectile by one tick, exactly as the server does. Returns the bounce or the sticking, if any.
    pub fn fly(&self, projectile: &mut Projectile, geometry: &dyn Geometry) -> Option<Event> {
        self.engine.fly_copy(projectile, geometry)
    }

    /// The hand's newly predicted events, in order: `Equipped`, `Ready`, `UseStarted`, `Released`, `Signal`, `Thrown`,
    /// `UseEnded`, `UseCancelled` and `PutAway`. Call it after each new step, and after the last step of a reconciliation.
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
        let counters = self.predicted().status.counters;
        let shown = std::mem::replace(&mut self.shown, counters);
        let player = self.confirmed.id;
        let mut cues = Vec::new();
        if let Some(hand) = self.predicted().hand() {
            let item = hand.item();
            if counters.equips > shown.equips {
                cues.push(Event::Equipped { player, item });
            }
            if counters.uses > shown.uses {
                cues.extend(hand.use_cue(player));
            }
        }
        cues.into_iter()
    }
}

/// The [`Side`] of a client, which can read the world and has no means to change it.
struct ClientSide<'a> {
    setup: &'a Setup,
    others: Seats<'a>,
    scene: &'a Scene,
    geometry: &'a dyn Geometry,
    now: Tick,
    stack_ids: &'a mut StackIds,
    journal: Journal,
    thrown: &'a mut Vec<Projectile>,
}

impl ClientSide<'_> {
    fn context<'a>(&'a mut self, player: &'a mut Player) -> Option<PlayerContext<'a>> {
        let (body, feet) = player.locate(self.geometry).ok()?;
        Some(PlayerContext { player, body, feet, setup: self.setup, now: self.now, side: self })
    }
}

impl Side for ClientSide<'_> {
    fn view<'a>(&'a self, player: &'a Player) -> View<'a> {
        View::new(self.setup, self.others.with(player), self.scene, self.geometry, self.now)
    }

    fn journal(&mut self) -> &mut Journal {
        &mut self.journal
    }

    fn stack_ids(&mut self) -> &mut StackIds {
        self.stack_ids
    }

    fn apply(&mut self, _: &Player, effect: WorldEffect) {
        if let WorldEffect::Throw(projectile) = effect {
            self.thrown.push(projectile);
        }
    }
}
