//! A host that, like an ECS, still has a body for a while after it is destroyed. This one never removes any.

use std::collections::BTreeMap;

use bandolier::items::BuildableDef;

use crate::prelude::*;

#[derive(Default)]
struct Late {
    world: World,
    damage: BTreeMap<BodyId, u32>,
}

impl Geometry for Late {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        self.world.sweep(sweep)
    }

    fn targets_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        // As if each body had two colliders.
        (0..2).for_each(|_| self.world.targets_within(center, radius, found));
    }

    fn pose(&self, body: BodyId) -> Option<Pose> {
        self.world.pose(body)
    }
}

impl Host for Late {
    fn damage(&mut self, &Damage { target: body, amount, .. }: &Damage) -> Outcome {
        let taken = self.damage.entry(body).or_default();
        assert!(*taken < self.world.health(body), "{body:?} was already destroyed");
        *taken += amount;
        if *taken < self.world.health(body) { Outcome::Survived } else { Outcome::Destroyed }
    }

    fn launch(&mut self, _: BodyId, _: Vec3) {}

    fn place(&mut self, placed: &Placed, buildable: &BuildableDef) -> BodyId {
        self.world.place(placed, buildable)
    }

    fn remove(&mut self, _: BodyId) {}
}

impl Late {
    /// Takes over the world of a scene that has been set.
    fn of(sim: &mut Sim) -> Self {
        Self { world: sim.game.world.clone(), ..Self::default() }
    }

    fn run(&mut self, sim: &mut Sim, ticks: u32) {
        for _ in 0..ticks {
            let tick = sim.game.engine.tick(self).0;
            sim.log.extend(sim.game.events().iter().map(|event| (tick, event.clone())));
        }
    }
}

fn plunge(sim: &mut Sim, charges: usize, at: Vec3) -> PlayerId {
    let bomber = sim.join("bomber", x(-30.0));
    sim.hold(bomber, "Detonator");
    for _ in 0..charges {
        let charge = sim.build("Charge", at, Some(bomber));
        sim.act(bomber, Select(charge));
    }
    sim.act(bomber, Primary);
    bomber
}

#[test]
fn what_is_destroyed_is_neither_cover_nor_a_target_nor_a_support() {
    let mut sim = Sim::new();
    let (wall, zombie) = (sim.wall("Wood_Wall", 1.0), sim.spawn(TargetKind::Zombie, x(3.0), 100));
    let deer = sim.spawn(TargetKind::Animal, x(4.0), 1000);
    let stuck = sim.launch("Sticky_Bomb", vec3(0.5, 3.0, 0.0), x(10.0));
    plunge(&mut sim, 2, Vec3::ZERO);
    Late::of(&mut sim).run(&mut sim, 300);

    assert_eq!(seen!(sim, Event::Damaged(damage) => damage.target), [wall, zombie, deer, deer]);
    assert_about(sim.flight(stuck).position.y, 0.1, 0.002);
}

#[test]
fn a_dead_players_body_counts_again_only_after_respawning() {
    let (mut sim, ash) = Sim::solo();
    plunge(&mut sim, 3, x(1.0));
    let mut host = Late::of(&mut sim);
    host.run(&mut sim, 18);
    assert_eq!((ticks!(sim, Event::Exploded(_)).len(), ticks!(sim, Event::Died(_)).len()), (2, 1));
    host.damage.clear();
    sim.game.engine.respawn(ash);
    host.run(&mut sim, 1);
    assert_eq!(ticks!(sim, Event::Died(_)).len(), 2);
}

#[test]
fn the_body_of_a_player_who_has_left_counts_again_only_if_they_return_to_it() {
    let (mut sim, ash) = Sim::solo();
    let body = sim.body(ash);
    plunge(&mut sim, 2, x(1.0));
    let mut host = Late::of(&mut sim);
    sim.game.engine.leave(ash);
    host.run(&mut sim, 17);
    assert_eq!((ticks!(sim, Event::Exploded(_)).len(), sim.damage_to(body)), (1, 0));
    sim.game.engine.join(Account::named("ash"), body);
    host.run(&mut sim, 1);
    assert!(!sim.player(ash).is_alive());
}

#[test]
fn a_salvaged_buildable_is_taken_once_and_is_no_surface() {
    let (mut sim, ash) = Sim::solo();
    let wall = sim.build("Wood_Wall", vec3(2.0, 2.0, 0.0), Some(ash));
    sim.hold(ash, "Charge");
    let mut host = Late::of(&mut sim);
    for command in [Primary, Salvage(wall), Salvage(wall)] {
        sim.game.submit(ash, command);
    }
    host.run(&mut sim, 60);
    sim.game.submit(ash, Primary);
    host.run(&mut sim, 1);
    let refusals = seen!(sim, Event::Refused { reason, .. } => reason);
    assert_eq!(refusals, [Refusal::Gone, Refusal::NoSurface, Refusal::NoSurface]);
    assert_eq!((sim.count(ash, "Wood_Wall"), sim.count(ash, "Charge")), (1, 1));
}

#[test]
fn feet_that_a_physics_engine_has_let_sink_are_not_hidden_by_the_floor() {
    let (mut sim, ash) = Sim::solo();
    plunge(&mut sim, 1, vec3(6.0, 0.05, 0.0));
    let (mut host, mut sunk) = (Late::of(&mut sim), Motion::standing(Vec3::ZERO));
    sunk.position.y = -0.005;
    host.world.set_motion(sim.body(ash), sunk);
    host.run(&mut sim, 20);
    assert_eq!(sim.damage_to(sim.body(ash)), 54);
}

#[test]
fn a_hook_sees_through_what_is_destroyed() {
    /// For each damage, what lies first along +X, how many targets are near, and whether the first zombie is there.
    #[derive(Default)]
    struct Looker(Vec<(Option<BodyId>, usize, bool)>);
    impl Hooks for Looker {
        fn damage(&mut self, _: &mut Damage, view: &View<'_>) -> Verdict {
            let first = view.sweep(&Sweep::ray(Vec3::Y, Vec3::X, 9.0).with_mobiles(true)).map(|hit| hit.body);
            let mut near = Vec::new();
            view.targets_within(Vec3::ZERO, 9.0, &mut near);
            self.0.push((first, near.len() / 2, view.pose(BodyId(1)).is_some()));
            Verdict::Allow
        }
    }
    let (mut sim, mut looker) = (Sim::new(), Looker::default());
    let [near, far] = [1.0, 2.0].map(|at| sim.spawn(TargetKind::Zombie, x(at), 10));
    sim.game.engine.set_off(item("Frag"), Vec3::ZERO, None);
    let mut host = Late::of(&mut sim);
    sim.game.engine.tick_with(&mut host, &mut looker);
    assert_eq!(looker.0, [(Some(near), 2, true), (Some(far), 1, false)]);
}
