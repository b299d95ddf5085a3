//! The simulation: players who walk, zombies that bite, and loot that spawns. It is deterministic.

use std::collections::BTreeMap;

use bandolier::items::{Catalog, ItemId, ItemSource};
use bandolier::{
    Account, BodyId, Cause, Damage, Engine, Event, Hooks, Host, PlayerId, Rules, TargetKind, Useables, Vec3,
};

use crate::hills::ground_at;
use crate::medkit::{HEAL, MEDKIT_FILE, Medkit};
use crate::pistol::{BULLET_FILE, PISTOL_FILE, Pistol};
use crate::valley::{Body, Form, Heading, Valley, heading};

const HEALTH: u32 = 100;
const MAX_ZOMBIES: usize = 12;
/// Loot stops spawning at this many stacks on the ground.
const MAX_STACKS: usize = 40;
/// Ticks between two zombies, two stacks of loot, or two bites of one zombie.
const PERIOD: u64 = 25;
/// In metres.
const BITE_REACH: f32 = 1.5;
const BITE_DAMAGE: u32 = 5;
/// As a share of a player's.
const ZOMBIE_SPEED: f32 = 0.6;

/// What a player starts each life with.
const KIT: [(&str, u32); 4] = [("Impact_Grenade", 6), ("Pistol", 1), ("Bullet", 24), ("Medkit", 2)];

/// The game's own useables. The server and its clients need the same.
pub fn useables() -> Useables {
    Useables::new().with("Pistol", Pistol).with("Medkit", Medkit)
}

/// The whole game, as the server has it.
#[derive(Debug)]
pub struct Outpost {
    pub(crate) engine: Engine,
    pub(crate) valley: Valley,
    pub(crate) seats: BTreeMap<PlayerId, Seat>,
    /// The bodies that the last tick changed.
    pub(crate) changed: Vec<BodyId>,
    pub(crate) kills: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Seat {
    pub(crate) name: String,
    pub(crate) heading: Heading,
    /// The body of a player who is offline.
    pub(crate) parked: Option<Body>,
}

impl Default for Outpost {
    fn default() -> Self {
        let mut rules = Rules::standard();
        rules.pvp = false;
        Self::with_rules(rules)
    }
}

impl Outpost {
    /// A new valley. Under the [default](Self::default) rules, friends can't hurt each other.
    pub fn with_rules(rules: Rules) -> Self {
        let tooth = "Type Supply\nSize_X 1\nSize_Y 1";
        let own = [("Tooth", tooth), ("Pistol", PISTOL_FILE), ("Bullet", BULLET_FILE), ("Medkit", MEDKIT_FILE)];
        let own = own.map(|(name, text)| ItemSource::new(format!("{name}.dat"), text));
        let (catalog, _) = Catalog::from_sources(Catalog::starter().sources().iter().cloned().chain(own));
        let mut engine = Engine::new(catalog, rules);
        engine.add_useables(&useables());
        Self::new(engine)
    }

    pub(crate) fn new(engine: Engine) -> Self {
        Self { engine, valley: Valley::default(), seats: BTreeMap::new(), changed: Vec::new(), kills: 0 }
    }

    /// How many zombies have ever died here. Each dropped one tooth.
    pub fn kills(&self) -> u32 {
        self.kills
    }

    pub(crate) fn item(&self, name: &str) -> Option<ItemId> {
        self.engine.catalog().find(name).ok()
    }

    /// A player's body, online or not.
    pub(crate) fn body_of(&self, player: PlayerId) -> Option<&Body> {
        match self.engine.player(player)?.body() {
            Some(id) => self.valley.bodies.get(&id),
            None => self.seats.get(&player)?.parked.as_ref(),
        }
    }

    pub(crate) fn enter(&mut self, account: Account, name: &str) -> PlayerId {
        let player = self.engine.enroll(account);
        self.exit(player);
        let earlier = self.seats.insert(player, Seat { name: name.to_owned(), ..Seat::default() });
        let body = earlier.and_then(|seat| seat.parked).unwrap_or(Body::walking(Form::Player, Vec3::ZERO, 0));
        self.engine.join(account, self.valley.add(body));
        self.revive(player);
        player
    }

    pub(crate) fn exit(&mut self, player: PlayerId) {
        let Some(id) = self.engine.player(player).and_then(|it| it.body()) else { return };
        self.seats.entry(player).or_default().parked = self.valley.bodies.get(&id).cloned();
        self.engine.leave(player);
        self.valley.remove(id);
    }

    /// Starts a dead or new player afresh at the camp, with the kit.
    pub(crate) fn revive(&mut self, player: PlayerId) {
        let Some(id) = self.engine.player(player).and_then(|it| it.body()) else { return };
        let Some(body) = self.valley.bodies.get_mut(&id).filter(|body| body.health == 0) else { return };
        (body.position, body.health) = (ground_at(Vec3::X * (player.0 % 8) as f32), HEALTH);
        self.valley.touched.push(id);
        self.engine.respawn(player);
        for (name, count) in KIT {
            _ = self.item(name).map(|item| self.engine.give(player, item, count));
        }
    }

    pub(crate) fn heal(&mut self, player: PlayerId, amount: u32) {
        let Some(id) = self.engine.player(player).and_then(|it| it.body()) else { return };
        if let Some(body) = self.valley.bodies.get_mut(&id).filter(|body| body.health > 0) {
            body.health = body.health.saturating_add(amount).min(HEALTH);
            self.valley.touched.push(id);
        }
    }

    pub(crate) fn advance(&mut self, hooks: &mut dyn Hooks) {
        self.spawn();
        self.move_players();
        self.move_zombies();
        self.engine.tick_with(&mut self.valley, hooks);
        self.apply_medkits();
        self.drop_teeth();
        self.changed = std::mem::take(&mut self.valley.touched);
        self.changed.sort_unstable();
        self.changed.dedup();
    }

    fn spawn(&mut self) {
        let now = self.engine.now().0;
        if !now.is_multiple_of(PERIOD) {
            return;
        }
        // Seeded by the clock, randomness needs no saving and is the same in a replay.
        let mut random = fastrand::Rng::with_seed(now);
        let mut around_camp = |metres: f32| {
            let direction = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5).normalize_or(Vec3::X);
            ground_at(direction * metres * (1.0 + random.f32()))
        };
        if self.valley.bodies.values().filter(|body| body.shape == Form::Zombie).count() < MAX_ZOMBIES {
            self.valley.add(Body::walking(Form::Zombie, around_camp(12.0), HEALTH));
        }
        let (loot, count) = if now.is_multiple_of(4 * PERIOD) { ("Bullet", 12) } else { ("Impact_Grenade", 3) };
        if let Some(loot) = self.item(loot).filter(|_| self.engine.ground().len() < MAX_STACKS) {
            self.engine.add_to_ground(loot, count, around_camp(4.0));
        }
    }

    fn move_players(&mut self) {
        for player in self.engine.online().iter().filter_map(|&id| self.engine.player(id)) {
            let (Some(id), Some(seat)) = (player.body().filter(|_| player.is_alive()), self.seats.get(&player.id()))
            else {
                continue;
            };
            self.valley.step(id, seat.heading, player.speed_multiplier(self.engine.catalog()));
        }
    }

    /// Each makes for the nearest player, and bites when it is there.
    fn move_zombies(&mut self) {
        let living = |form| -> Vec<_> {
            let bodies = self.valley.bodies.iter().filter(|(_, body)| body.shape == form && body.health > 0);
            bodies.map(|(&id, body)| (id, body.position)).collect()
        };
        let (players, zombies) = (living(Form::Player), living(Form::Zombie));
        for (zombie, feet) in zombies {
            let nearest = players.iter().min_by(|a, b| a.1.distance(feet).total_cmp(&b.1.distance(feet)));
            let Some(&(prey, at)) = nearest else { return };
            if at.distance(feet) > BITE_REACH {
                self.valley.step(zombie, heading(at - feet), ZOMBIE_SPEED);
            } else if (self.engine.now().0 + zombie.0).is_multiple_of(PERIOD) {
                let mut bite = Damage::new(prey, TargetKind::Player, BITE_DAMAGE, Cause::Other);
                bite.attacker = Some(zombie);
                self.engine.hurt(bite);
            }
        }
    }

    fn apply_medkits(&mut self) {
        let heals = self.engine.events().iter().filter_map(|event| match *event {
            Event::Signal { player, ref name, value, .. } if name == HEAL => Some((player, value as u32)),
            _ => None,
        });
        for (player, amount) in heals.collect::<Vec<_>>() {
            self.heal(player, amount);
        }
    }

    fn drop_teeth(&mut self) {
        let deaths = self.engine.events().iter().filter_map(|event| match event {
            Event::Died(death) if death.kind == TargetKind::Zombie => Some(death.at),
            _ => None,
        });
        for at in deaths.collect::<Vec<_>>() {
            let Some(tooth) = self.item("Tooth") else { return };
            self.engine.add_to_ground(tooth, 1, at);
            self.kills += 1;
        }
    }
}
