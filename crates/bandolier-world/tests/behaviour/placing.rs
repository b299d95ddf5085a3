//! Where a buildable may stand, what it keeps when it is salvaged, and charges on vehicles.

use bandolier::items::BuildableDef;

use crate::prelude::*;

/// Aims at a point and places an item. Gives the new body.
fn place(sim: &mut Sim, player: PlayerId, name: &str, at: Vec3) -> Result<BodyId, Refusal> {
    sim.hold(player, name);
    sim.act(player, Aim(at - sim.feet(sim.body(player)) - Vec3::Y * EYE_HEIGHT));
    sim.send(player, Primary)?;
    until!(sim, Event::Placed { .. });
    Ok(seen!(sim, Event::Placed { body, .. } => body).pop().expect("it has just been placed"))
}

fn center(sim: &Sim, body: BodyId) -> Vec3 {
    sim.game.engine.placed(body).expect("it should be a buildable").at
}

#[test]
fn what_is_aimed_at_a_side_or_a_ceiling_stands_on_the_ground_below() {
    for height in [0.05, 1.0, 3.9] {
        let (mut sim, ash) = Sim::solo();
        sim.wall("Wood_Wall", 4.0);
        let wall = place(&mut sim, ash, "Wood_Wall", vec3(4.0, height, 0.0)).unwrap();
        assert_near(center(&sim, wall), vec3(3.85, 2.0, 0.0), 1e-4);
    }
    let (mut sim, ash) = Sim::solo();
    sim.game.world.add_block(Block::solid(vec3(0.0, 3.1, 0.0), vec3(20.0, 0.2, 20.0)));
    let stand = place(&mut sim, ash, "Mannequin", vec3(2.0, 3.0, 0.0)).unwrap();
    assert_near(center(&sim, stand), vec3(2.0, 1.0, 0.0), 1e-4);
    assert_eq!(place(&mut sim, ash, "Wood_Wall", x(-3.0)), Err(Refusal::Obstructed));
}

#[test]
fn nothing_passes_more_than_30_cm_into_a_solid_a_vehicle_or_a_buildable() {
    // A floor aimed at x = 4 reaches to 7, and a wall reaches 3 m to each side.
    for kind in [None, Some(TargetKind::Vehicle), Some(TargetKind::Structure)] {
        for (name, way, edge) in [("Wood_Floor", Vec3::X, x(7.0)), ("Wood_Wall", Vec3::Z, vec3(4.0, 0.0, 3.0))] {
            for (depth, thickness, fits) in [(0.28, 2.0, true), (0.32, 2.0, false), (1.5, 0.01, false)] {
                let (mut sim, ash) = Sim::solo();
                let middle = edge + way * (thickness / 2.0 - depth) + Vec3::Y;
                let mut block = Block::solid(middle, Vec3::splat(2.0) + way * (thickness - 2.0));
                block.kind = kind;
                sim.game.world.add_block(block);
                let outcome = place(&mut sim, ash, name, x(4.0)).map(|_| ());
                assert_eq!(outcome, if fits { Ok(()) } else { Err(Refusal::Obstructed) }, "{name} {kind:?} {depth}");
            }
        }
    }
}

#[test]
fn a_small_thing_is_not_built_inside_a_vehicle() {
    let (mut sim, ash) = Sim::solo();
    sim.game.world.add_block(Block::target(TargetKind::Vehicle, vec3(3.0, 1.5, 0.0), vec3(3.0, 3.0, 6.0), 100));
    assert_eq!(place(&mut sim, ash, "Sandbag", x(3.0)), Err(Refusal::Obstructed));
}

#[test]
fn nothing_is_built_over_a_stack_or_a_charge() {
    let (mut sim, ash) = Sim::solo();
    let helmet = sim.game.engine.add_to_ground(item("Helmet"), 1, vec3(6.8, 0.0, 2.8));
    assert_eq!(place(&mut sim, ash, "Wood_Floor", x(4.0)), Err(Refusal::Obstructed));
    sim.game.engine.take_from_ground(helmet, 1).unwrap();
    let charge = sim.build("Charge", vec3(2.0, 0.05, 0.0), None);
    assert_eq!(place(&mut sim, ash, "Wood_Floor", x(4.0)), Err(Refusal::Obstructed));
    sim.act(ash, Salvage(charge));
    // One that arrives during the use counts too, and costs nothing.
    sim.act(ash, Primary);
    sim.game.engine.add_to_ground(item("Helmet"), 1, x(5.0));
    until!(sim, Event::Refused { reason: Refusal::Obstructed, .. });
    assert_eq!(sim.count(ash, "Wood_Floor"), 1);
}

/// The ready-made world on a slope that rises 1 m in 3 along +X. It tells no health, as a host need not.
struct Hillside(World);

impl Geometry for Hillside {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        let normal = vec3(-1.0, 3.0, 0.0).normalize();
        let distance = ((sweep.from.dot(normal) - sweep.radius) / -sweep.direction.dot(normal)).max(0.0);
        let hits = sweep.direction.dot(normal) < 0.0 && distance <= sweep.distance && sweep.accepts(BodyId(999), None);
        let slope = hits.then(|| Hit::new(BodyId(999), None, distance, normal));
        self.0.sweep(sweep).into_iter().chain(slope).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn targets_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        self.0.targets_within(center, radius, found);
    }

    fn pose(&self, body: BodyId) -> Option<Pose> {
        self.0.pose(body)
    }
}

impl Host for Hillside {
    fn damage(&mut self, damage: &Damage) -> Outcome {
        self.0.damage(damage)
    }

    fn launch(&mut self, _: BodyId, _: Vec3) {}

    fn place(&mut self, placed: &Placed, buildable: &BuildableDef) -> BodyId {
        self.0.place(placed, buildable)
    }

    fn remove(&mut self, body: BodyId) {
        self.0.remove(body);
    }
}

#[test]
fn on_another_host_a_slope_is_no_obstacle_and_damage_stays() {
    for name in ["Wood_Floor", "Wood_Wall"] {
        let (mut sim, ash) = Sim::solo();
        sim.hold(ash, name);
        let (mut host, engine) = (Hillside(sim.game.world.clone()), &mut sim.game.engine);
        for health in [420, 320] {
            for command in [Equip(item(name).into()), Aim(vec3(4.0, -0.25, 2.0)), Primary] {
                engine.submit(ash, command);
                (0..60).for_each(|_| _ = engine.tick(&mut host));
            }
            let (body, _) = engine.all_placed().next().expect("it should have been placed");
            assert_eq!(host.0.health(body), health);
            engine.hurt(Damage::new(body, TargetKind::Structure, 100, Cause::Other));
            engine.submit(ash, Salvage(body));
        }
    }
}

#[test]
fn damage_stays_with_a_wall_through_salvaging_dropping_and_placing() {
    let (mut sim, ash) = Sim::solo();
    let wall = sim.build("Metal_Wall", vec3(3.0, 2.0, 0.0), Some(ash));
    sim.hurt(wall, TargetKind::Structure, 882);
    sim.act(ash, Salvage(wall));
    sim.act(ash, Command::Drop(item("Metal_Wall").into()));
    sim.act(ash, PickUp(seen!(sim, Event::Dropped { stack, .. } => stack)[0]));
    sim.give(ash, "Metal_Wall", 1);
    let damage = |sim: &Sim| Vec::from_iter(sim.player(ash).inventory().iter().map(|it| it.stack.item.state.damage()));
    assert_eq!(damage(&sim), [882, 0]);
    let wall = place(&mut sim, ash, "Metal_Wall", x(3.0)).unwrap();
    assert_eq!(sim.game.world.health(wall), 318);

    // One that the game has repaired stacks with new ones again.
    let mut repaired = *sim.game.world.block(wall).unwrap();
    repaired.health = 1200;
    sim.game.world.put_block(wall, repaired);
    sim.act(ash, Salvage(wall));
    assert_eq!((damage(&sim), sim.count(ash, "Metal_Wall")), (vec![0], 2));
}

#[test]
fn a_charge_goes_on_a_vehicle_follows_it_and_outlasts_it() {
    let (mut sim, ash) = Sim::solo();
    let parked = |at, yaw| Block::target(TargetKind::Vehicle, at, vec3(2.0, 2.0, 5.0), 5000).turned(yaw);
    let truck = sim.game.world.add_block(parked(vec3(2.5, 1.0, 0.0), 0.0));
    let charge = place(&mut sim, ash, "Charge", vec3(1.5, 0.8, 0.0)).unwrap();
    assert_near(center(&sim, charge), vec3(1.45, 0.8, 0.0), 1e-4);
    sim.tick();
    assert!(!sim.game.engine.changes().contains(&Change::Placed(charge)));

    sim.game.world.put_block(truck, parked(vec3(30.0, 1.0, 0.0), std::f32::consts::FRAC_PI_2));
    sim.tick();
    let there = vec3(30.0, 0.8, 1.05);
    assert_near(center(&sim, charge), there, 1e-4);
    assert_near(sim.game.world.block(charge).unwrap().center, there, 1e-4);
    assert!(sim.game.engine.changes().contains(&Change::Placed(charge)));

    sim.hurt(truck, TargetKind::Vehicle, 5000);
    sim.hold(ash, "Detonator");
    assert_eq!(sim.game.engine.placed(charge).unwrap().mount, None);
    sim.act(ash, Select(charge));
    sim.act(ash, Primary);
    until!(sim, Event::Exploded(_));
    assert_near(seen!(sim, Event::Exploded(blast) => blast.at)[0], there, 1e-4);
}
