//! A game that remembers its events, with one-line ways to play it and look at it.

mod scene;

use bandolier_world::Game;

use crate::prelude::*;

/// A value from each event so far that fits a pattern.
macro_rules! seen {
    ($sim:expr, $pattern:pat $(if $guard:expr)? => $value:expr) => {
        $sim.log.iter().filter_map(|(_, event)| match event.clone() {
            $pattern $(if $guard)? => Some($value),
            _ => None,
        }).collect::<Vec<_>>()
    };
}

/// The tick of each event so far that fits a pattern.
macro_rules! ticks {
    ($sim:expr, $pattern:pat $(if $guard:expr)?) => {
        $sim.log.iter().filter(|(_, event)| matches!(*event, $pattern $(if $guard)?)).map(|it| it.0).collect::<Vec<_>>()
    };
}

/// Runs until an event fits a pattern, and gives its tick.
macro_rules! until {
    ($sim:expr, $pattern:pat) => {
        $sim.run_until(|event| matches!(*event, $pattern))
    };
}

/// The ticks of an event that never happened.
pub(crate) const NEVER: [u64; 0] = [];

pub(crate) struct Sim {
    pub(crate) game: Game,
    pub(crate) log: Vec<(u64, Event)>,
    pub(crate) hooks: Box<dyn Hooks>,
    /// A game that follows each tick from its inputs and decisions alone.
    pub(crate) understudy: Option<Box<Game>>,
}

impl Sim {
    pub(crate) fn new() -> Self {
        Self::with(|_| {})
    }

    pub(crate) fn classic() -> Self {
        Self::with(|rules| *rules = Rules::classic())
    }

    pub(crate) fn with(edit: impl FnOnce(&mut Rules)) -> Self {
        let mut rules = Rules::standard();
        edit(&mut rules);
        Self { game: Game::new(CATALOG.clone(), rules), log: Vec::new(), hooks: Box::new(()), understudy: None }
    }

    /// A game with one player, who stands at the origin and looks along +X.
    pub(crate) fn solo() -> (Self, PlayerId) {
        let mut sim = Self::new();
        let player = sim.join("ash", Vec3::ZERO);
        (sim, player)
    }

    // Playing.

    pub(crate) fn tick(&mut self) -> u64 {
        let tick = self.game.tick_with(&mut *self.hooks).0;
        if let Some(understudy) = &mut self.understudy {
            crate::replaying::follow(&self.game, understudy);
        }
        self.log.extend(self.game.events().iter().map(|event| (tick, event.clone())));
        tick
    }

    pub(crate) fn run(&mut self, ticks: u64) {
        self.run_to(self.now() + ticks);
    }

    /// Runs every tick before this one.
    pub(crate) fn run_to(&mut self, tick: u64) {
        while self.now() < tick {
            self.tick();
        }
    }

    #[track_caller]
    pub(crate) fn run_until(&mut self, wanted: impl Fn(&Event) -> bool) -> u64 {
        for _ in 0..2000 {
            let tick = self.tick();
            if self.game.events().iter().any(&wanted) {
                return tick;
            }
        }
        panic!("the event never came, after {:#?}", self.log.last_chunk::<3>());
    }

    /// Runs one tick with this command.
    pub(crate) fn send(&mut self, player: PlayerId, command: Command) -> Result<(), Refusal> {
        self.game.submit(player, command);
        self.tick();
        self.game.events().iter().try_for_each(|event| match *event {
            Event::Refused { reason, .. } => Err(reason),
            _ => Ok(()),
        })
    }

    /// Runs one tick with a command that must be accepted, and gives that tick.
    #[track_caller]
    pub(crate) fn act(&mut self, player: PlayerId, command: Command) -> u64 {
        assert_eq!(self.send(player, command), Ok(()), "{command:?}");
        self.now() - 1
    }

    /// Equips an item, which is given if it isn't carried, and waits until it is ready.
    #[track_caller]
    pub(crate) fn hold(&mut self, player: PlayerId, name: &str) {
        if self.count(player, name) == 0 {
            self.give(player, name, 1);
        }
        self.act(player, Equip(item(name).into()));
        while self.phase(player) == Some(Phase::Equipping) {
            self.tick();
        }
    }

    /// Holds an item and uses it to the end.
    #[track_caller]
    pub(crate) fn use_item(&mut self, player: PlayerId, name: &str) {
        self.hold(player, name);
        self.act(player, Primary);
        until!(self, Event::UseEnded { .. });
    }

    /// Holds an item and throws it hard, up to the tick of its release.
    #[track_caller]
    pub(crate) fn throw(&mut self, player: PlayerId, name: &str, aim: Vec3) -> ProjectileId {
        self.hold(player, name);
        self.act(player, Aim(aim));
        self.act(player, Primary);
        until!(self, Event::Thrown { .. });
        *seen!(self, Event::Thrown { projectile, .. } => projectile).last().expect("it has just been thrown")
    }

    /// Has a bystander, 40 m away, set off a throwable or a charge exactly `at`. The log starts afresh before it.
    #[track_caller]
    pub(crate) fn set_off(&mut self, name: &str, at: Vec3) -> PlayerId {
        let bomber = self.join("bomber", at.with_y(0.0) - Vec3::X * 40.0);
        if CATALOG[item(name)].throwable().is_some() {
            let hooks = std::mem::replace(&mut self.hooks, Box::new(Pin(at)));
            self.throw(bomber, name, Vec3::X);
            self.hooks = hooks;
        } else {
            let charge = self.build(name, at, Some(bomber));
            self.hold(bomber, "Detonator");
            self.act(bomber, Select(charge));
            self.act(bomber, Primary);
        }
        self.log.clear();
        until!(self, Event::Exploded(_) | Event::FlashWentOff { .. } | Event::FireStarted { .. });
        self.apply(Input::Leave(bomber));
        bomber
    }

    pub(crate) fn hurt(&mut self, body: BodyId, kind: TargetKind, amount: u32) {
        self.game.engine.hurt(Damage::new(body, kind, amount, Cause::Other));
        self.tick();
    }

    pub(crate) fn kill(&mut self, player: PlayerId) {
        self.hurt(self.body(player), TargetKind::Player, 1000);
    }

    // Looking.

    pub(crate) fn now(&self) -> u64 {
        self.game.engine.now().0
    }

    pub(crate) fn player(&self, player: PlayerId) -> &Player {
        self.game.engine.player(player).expect("the player should have a seat")
    }

    pub(crate) fn body(&self, player: PlayerId) -> BodyId {
        self.game.body(player).expect("the player should be online")
    }

    pub(crate) fn feet(&self, body: BodyId) -> Vec3 {
        self.game.world.character(body).expect("it should be a character").motion.position
    }

    pub(crate) fn phase(&self, player: PlayerId) -> Option<Phase> {
        self.player(player).hand().map(Hand::phase)
    }

    pub(crate) fn count(&self, player: PlayerId, name: &str) -> u32 {
        self.player(player).inventory().count(item(name))
    }

    #[track_caller]
    pub(crate) fn carried(&self, player: PlayerId, name: &str) -> &Carried {
        self.player(player).inventory().find(item(name)).expect("the item should be carried")
    }

    pub(crate) fn worn(&self, player: PlayerId, slot: Slot) -> Option<&'static str> {
        self.player(player).outfit()[slot].as_ref().map(|garment| CATALOG[garment.item.id].name.as_str())
    }

    pub(crate) fn on_ground(&self, name: &str) -> u32 {
        let stacks = self.game.engine.ground().filter(|ground| ground.stack.item.id == item(name));
        stacks.map(|ground| u32::from(ground.stack.count)).sum()
    }

    pub(crate) fn stored(&self, chest: BodyId, name: &str) -> u32 {
        let contents = self.game.engine.placed(chest).and_then(|placed| placed.storage.as_deref());
        contents.expect("it should be a chest").count(item(name))
    }

    #[track_caller]
    pub(crate) fn flight(&self, id: ProjectileId) -> Flight {
        self.game.engine.projectile(id).expect("the projectile should exist").flight
    }

    pub(crate) fn damage_to(&self, body: BodyId) -> u32 {
        seen!(self, Event::Damaged(damage) if damage.target == body => damage.amount).iter().sum()
    }

    pub(crate) fn spared(&self, body: BodyId) -> Option<Protection> {
        seen!(self, Event::Spared { target, reason, .. } if target == body => reason).pop()
    }
}

/// Holds each new projectile still at one point.
struct Pin(Vec3);

impl Hooks for Pin {
    fn projectile_spawned(&mut self, _: &Player, projectile: &mut Projectile, _: &View<'_>) {
        let contact = Contact::Resting([World::GROUND; 2]);
        projectile.flight = Flight::free(self.0, Vec3::ZERO);
        projectile.flight.contact = contact;
    }
}

/// A point on the ground, along the X axis.
pub(crate) fn x(metres: f32) -> Vec3 {
    Vec3::X * metres
}

pub(crate) fn cell(page: Page, x: u8, y: u8) -> Cell {
    Cell { page, x, y, rotated: false }
}

/// An item that can be told from others, with a dye, plugin data and a tail that is no record.
pub(crate) fn marked(name: &str, mark: u8) -> Item {
    let state = ItemState::from_bytes(vec![1, 3, 0, mark, 2, 3, 200, 1, 0, mark, 255, 9]).expect("it should fit");
    Item::new(item(name)).with_quality((mark % 101).try_into().expect("it should be a quality")).with_state(state)
}

#[track_caller]
pub(crate) fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(actual.distance(expected) <= tolerance, "{actual} is not {expected}");
}

#[track_caller]
pub(crate) fn assert_about(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}
