//! A game with players on the in-memory link, and a log of what each was told.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bandolier::items::{Catalog, ItemId};
use bandolier::{Account, BodyId, Command, Event, Hooks, Phase, Placed, Player, PlayerId, Rules, TargetKind, Vec3};
use bandolier_net::memory::{Conditions, Network};
use bandolier_net::{ConnectionId, Login, Protocol, ServerConfig, Session};
use bandolier_world::{Character, Game, Motion, Steer};

static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| Catalog::starter().into());

/// How many of some events match a pattern.
macro_rules! count {
    ($events:expr, $($pattern:tt)+) => {
        $events.iter().filter(|event| matches!(event, $($pattern)+)).count()
    };
}
pub(crate) use count;

pub(crate) fn game() -> Game {
    Game::new(CATALOG.clone(), Rules::standard())
}

pub(crate) fn item(name: &str) -> ItemId {
    CATALOG.find(name).unwrap()
}

pub(crate) fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

pub(crate) fn walk(x: f32, z: f32) -> Steer {
    Steer::walk([x, z].into())
}

/// A link that only delays, by this many milliseconds each way.
pub(crate) fn clean(millis: u64) -> Conditions {
    Conditions::new(Duration::from_millis(millis), Duration::ZERO, 0.0)
}

/// A link that delays, reorders, loses and repeats.
pub(crate) fn bad() -> Conditions {
    let mut link = Conditions::new(Duration::from_millis(100), Duration::from_millis(30), 0.2);
    link.duplication = 0.2;
    link
}

pub(crate) fn outage() -> Conditions {
    Conditions::new(Duration::from_millis(40), Duration::ZERO, 1.0)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Guest {
    pub(crate) link: ConnectionId,
    pub(crate) id: PlayerId,
}

pub(crate) struct Party {
    pub(crate) net: Network,
    pub(crate) hooks: Box<dyn Hooks>,
    /// Every event on the server.
    pub(crate) happened: Vec<Event>,
    protocol: Protocol,
    heard: BTreeMap<ConnectionId, Vec<Event>>,
}

impl Party {
    pub(crate) fn new(link: Conditions, seed: u64) -> Self {
        Self::with(game(), ServerConfig::default(), link, seed)
    }

    pub(crate) fn with(game: Game, config: ServerConfig, link: Conditions, seed: u64) -> Self {
        let (happened, heard) = Default::default();
        Self {
            protocol: config.protocol.clone(),
            net: Network::new(game, config, link, seed),
            hooks: Box::new(()),
            happened,
            heard,
        }
    }

    /// Logs a new player in at a place, and waits until they can move.
    pub(crate) fn join(&mut self, name: &str, feet: Vec3) -> Guest {
        self.net.game.enroll(Account::named(name), name, Character::new(TargetKind::Player, feet));
        self.log_in(name)
    }

    pub(crate) fn log_in(&mut self, name: &str) -> Guest {
        let login = Login::new(name).with_protocol(self.protocol.clone());
        let link = self.net.connect(Account::named(name), login.with_useables(self.net.game.engine.useables().clone()));
        self.until(|party| party.net.session(link).is_some_and(|session| session.motion().is_some()));
        Guest { link, id: self.net.session(link).unwrap().id() }
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.step(|_, _| {}));
    }

    /// One tick, in which `act` is called before each tick of a client.
    pub(crate) fn step(&mut self, mut act: impl FnMut(ConnectionId, &mut Session)) {
        let listen = |link, session: &mut Session| {
            self.heard.entry(link).or_default().extend_from_slice(session.events());
            act(link, session);
        };
        self.net.step_with(listen, |game| _ = game.tick_with(&mut *self.hooks));
        self.happened.extend_from_slice(self.net.game.events());
    }

    /// Returns the ticks that it took.
    #[track_caller]
    pub(crate) fn until(&mut self, done: impl Fn(&Self) -> bool) -> u32 {
        for ticks in 0..4000 {
            if done(self) {
                return ticks;
            }
            self.run(1);
        }
        panic!("it never happened");
    }

    #[track_caller]
    pub(crate) fn session(&self, guest: Guest) -> &Session {
        self.net.session(guest.link).unwrap()
    }

    pub(crate) fn heard(&self, guest: Guest) -> &[Event] {
        self.heard.get(&guest.link).map_or(&[], Vec::as_slice)
    }

    /// Why a connection ended, in words.
    pub(crate) fn farewell(&self, link: ConnectionId) -> Option<String> {
        Some(self.net.client(link)?.ended()?.to_string())
    }

    pub(crate) fn submit(&mut self, guest: Guest, command: Command) {
        self.net.session_mut(guest.link).unwrap().submit(command);
    }

    pub(crate) fn steer(&mut self, guest: Guest, steer: Steer) {
        self.net.session_mut(guest.link).unwrap().steer(steer);
    }

    /// Gives items, and waits until the client knows.
    pub(crate) fn give(&mut self, guest: Guest, name: &str, count: u32) {
        self.net.game.engine.give(guest.id, item(name), count).unwrap();
        self.until(|party| party.session(guest).player().inventory() == party.player(guest).inventory());
    }

    /// Gives one item, and waits until the client has it ready in hand.
    pub(crate) fn hold(&mut self, guest: Guest, name: &str) {
        self.give(guest, name, 1);
        self.submit(guest, Command::Equip(item(name).into()));
        self.run(2);
        self.until(|party| party.phase(guest) == Some(Phase::Idle));
    }

    /// The phase of the predicted hand.
    pub(crate) fn phase(&self, guest: Guest) -> Option<Phase> {
        Some(self.session(guest).hand()?.phase())
    }

    /// The player on the server.
    pub(crate) fn player(&self, guest: Guest) -> &Player {
        self.net.game.engine.player(guest.id).unwrap()
    }

    pub(crate) fn body(&self, guest: Guest) -> BodyId {
        self.player(guest).body().unwrap()
    }

    /// Where the server has them.
    pub(crate) fn feet(&self, guest: Guest) -> Vec3 {
        self.net.game.character(guest.id).unwrap().motion.position
    }

    pub(crate) fn teleport(&mut self, body: BodyId, feet: Vec3) {
        self.net.game.world.set_motion(body, Motion::standing(feet));
    }

    pub(crate) fn build(&mut self, name: &str, center: Vec3, owner: Option<Guest>) -> BodyId {
        let placed = Placed::new(item(name), center, 0.0).owned_by(owner.map(|it| it.id), Default::default());
        self.net.game.build(placed, None).unwrap()
    }

    pub(crate) fn kill(&mut self, guest: Guest) {
        let damage = bandolier::Damage::new(self.body(guest), TargetKind::Player, 1000, bandolier::Cause::Other);
        self.net.game.engine.hurt(damage);
    }

    /// The client has all that is near it exactly as the server does, and nothing that is gone or far away.
    #[track_caller]
    pub(crate) fn assert_in_step(&self, guest: Guest, view_distance: f32) {
        let (game, session, feet) = (&self.net.game, self.session(guest), self.feet(guest));
        let distance = |point: Vec3| (point - feet).with_y(0.0).abs().max_element();
        let check = |point: Vec3, reach: f32, known: bool, what: &dyn std::fmt::Debug| {
            assert!(known || distance(point) > view_distance * 0.875, "{guest:?} at {feet} misses {what:?} at {point}");
            let far = distance(point) > view_distance * 1.625 && reach < view_distance / 4.0;
            assert!(!known || !far, "{guest:?} at {feet} still has {what:?} at {point}");
        };

        let (told, real) = (session.player(), self.player(guest));
        assert_eq!((told.inventory(), told.outfit()), (real.inventory(), real.outfit()));
        assert_eq!((told.hand(), told.is_alive()), (real.hand(), real.is_alive()));
        assert_eq!(session.hand(), real.hand());
        assert_eq!(session.position(), feet);

        for (id, block) in game.world.blocks() {
            check(block.center, block.size.with_y(0.0).length() / 2.0, session.world().block(id).is_some(), &id);
        }
        for (id, block) in session.world().blocks() {
            assert_eq!(Some(block), game.world.block(id));
            // Compared as they are sent, because a mannequin's cooldown is the server's alone.
            let sent = |placed: Option<&Placed>| postcard::to_stdvec(&placed.map(Placed::public)).unwrap();
            assert_eq!(sent(session.engine().placed(id)), sent(game.engine.placed(id)));
        }
        assert!(session.engine().all_placed().all(|(id, _)| session.world().block(id).is_some()));

        for (id, character) in game.world.characters() {
            check(character.motion.position, 0.0, session.world().character(id).is_some(), &id);
        }
        for (id, shown) in session.world().characters() {
            let real = game.world.character(id).expect("a character should not outlive its body");
            assert_eq!(shown.health, real.health);
            assert!(shown.motion.position.distance(real.motion.position) < 0.02, "{shown:?} is not {real:?}");
            let player = game.engine.player_of_body(id).filter(|&player| player != guest.id);
            assert_eq!(session.others().find(|other| other.body == id).map(|other| other.id), player);
        }
        for other in session.others() {
            let real = game.engine.player(other.id).unwrap();
            assert_eq!((Some(other.body), &other.outfit), (real.body(), &real.outfit().public()));
            let holding = real.hand().map(|hand| (hand.item(), hand.phase()));
            assert_eq!(other.holding.map(|it| (it.item, it.phase)), holding);
            assert!(other.aim.distance(real.aim()) < 0.03, "{} is not {}", other.aim, real.aim());
        }

        for ground in game.engine.ground() {
            check(ground.at, 0.0, session.ground().any(|it| it.stack.id == ground.stack.id), ground);
        }
        for ground in session.ground() {
            assert_eq!(Some(ground), game.engine.ground_stack(ground.stack.id).map(|it| it.public()).as_ref());
        }

        for real in game.engine.projectiles() {
            check(real.flight.position, 0.0, session.projectiles().any(|it| it.projectile().id == real.id), real);
        }
        for shown in session.projectiles() {
            let real = game.engine.projectile(shown.projectile().id).expect("a projectile should not linger");
            assert_eq!(shown.projectile().ends_at, real.ends_at);
            assert!(shown.position().distance(real.flight.position) < 0.05, "{shown:?} is not {real:?}");
        }
    }
}
