//! No NaN or infinity from game code reaches an event or the state, whichever way it comes.

use bandolier::blast::Exposure;
use bandolier::items::{BuildableDef, Catalog, ItemSource};
use bandolier_world::Game;

use crate::prelude::*;

const BAD: [f32; 4] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e38];

/// Runs a tick, and checks all that a server would save or send.
#[track_caller]
fn tick(game: &mut Game, hooks: &mut dyn Hooks) -> String {
    game.tick_with(hooks);
    let Game { engine, world, .. } = &*game;
    let players = Vec::from_iter(engine.players().map(|it| (it, game.character(it.id()))));
    let things =
        (Vec::from_iter(engine.ground()), Vec::from_iter(engine.projectiles()), Vec::from_iter(engine.all_placed()));
    let bodies = (Vec::from_iter(world.blocks()), Vec::from_iter(world.characters()), world.safe_zones());
    let all = format!("{:?}", (engine.events(), players, things, bodies));
    assert!(!["NaN", "inf", "e38"].iter().any(|word| all.contains(word)), "{all}");
    all
}

#[test]
fn through_the_engine_and_the_game() {
    for bad in BAD {
        let (mut sim, ash) = Sim::solo();
        let (at, body, frag) = (Vec3::splat(bad), sim.body(ash), item("Frag"));
        let game = &mut sim.game;
        game.engine.add_to_ground(frag, 1, at);
        game.engine.set_off(frag, at, None);
        assert!(
            game.engine
                .restore_ground(GroundStack::new(Stack { id: StackId(9), item: frag.into(), count: 1 }, at))
                .is_err()
        );
        let id = ProjectileId { thrower: ash, serial: 0 };
        for flight in [Flight::free(at, Vec3::ZERO), Flight::free(Vec3::ONE, at)] {
            assert!(game.engine.restore_projectile(Projectile::new(id, frag, flight, Tick(0), None)).is_err());
        }
        for placed in [Placed::new(item("Charge"), at, 0.0), Placed::new(item("Charge"), Vec3::ONE, bad)] {
            assert!(game.build(placed, None).is_err());
        }
        game.build(Placed::new(item("Charge"), x(50.0), 0.0), Some(at)).unwrap();
        game.engine.edit_profile(ash, |profile| {
            profile.throw.damage_multiplier = bad;
            profile.throw.magazine_damage = Some(DamageTable::from_fn(|_| bad));
        });
        let mut damage = Damage::new(body, TargetKind::Player, 1, Cause::Other);
        let blast = CATALOG[frag].blast().unwrap();
        damage.exposure = Some(Exposure::new(&Rules::standard(), blast, TargetKind::Player, bad.into(), 1.0));
        game.engine.hurt(damage);
        assert!(tick(game, &mut ()).contains("Damaged"));

        let mut wild = Character::new(TargetKind::Zombie, Vec3::ZERO);
        (wild.motion.position, wild.motion.velocity, wild.speed_multiplier) = (at, at, bad);
        wild.nest = Some(bandolier_world::Nest::new(at, Ticks(1)));
        game.world.add_character(wild);
        game.world.set_motion(body, wild.motion);
        game.world.add_safe_zone(SafeZone::new(at, bad));
        game.enroll(Account::named("bo"), "bo", wild);
        game.spawn_points = vec![at];
        game.join(Account::named("cy"), "cy");
        game.engine.report_destroyed(body, at);
        assert!(tick(game, &mut ()).contains("Died"));
        tick(game, &mut ());
    }
}

struct Saboteur(f32);

impl Useable for Saboteur {
    fn commit(&self, using: &mut UseContext<'_>) {
        using.signal("level", self.0);
        using.noise(self.0);
    }
}

impl Hooks for Saboteur {
    fn projectile_spawned(&mut self, _: &Player, projectile: &mut Projectile, _: &View<'_>) {
        let mut blast = CATALOG[item("Frag")].blast().expect("a frag should have a blast").clone();
        (blast.range, blast.launch_speed, blast.damage) = (self.0, self.0, DamageTable::from_fn(|_| self.0));
        projectile.blast = Some(Box::new(blast));
        projectile.flight.contact = Contact::stuck(BodyId(1), Vec3::splat(self.0));
    }
}

#[test]
fn through_a_useable_a_hook_or_the_rules() {
    let own = [
        ItemSource::new("Horn.dat", "Type Tool\nUseable Horn\nEquip_Length 0\nUse_Length 0"),
        ItemSource::new(
            "Bomb.dat",
            "Type Throwable\nUseable Throwable\nExplosive\nEquip_Length 0\nUse_Length 0\nFuse_Length 0.1",
        ),
    ];
    for bad in BAD {
        let mut rules = Rules::standard();
        if !bad.is_finite() {
            (rules.gravity, rules.use_noise, rules.wall_check) = (bad, bad, bad);
        }
        let mut game = Game::new(Catalog::from_sources(own.clone()).0, rules);
        game.engine.add_useable("Horn", Saboteur(bad));
        let (ash, mut all) = (game.join(Account::named("ash"), "ash"), String::new());
        for name in ["Horn", "Bomb"] {
            let item = game.engine.catalog().find(name).unwrap();
            game.give(ash, item, 1).unwrap();
            for command in [Equip(item.into()), Primary] {
                game.submit(ash, command);
                all.extend((0..10).map(|_| tick(&mut game, &mut Saboteur(bad))));
            }
        }
        assert!(all.contains("Signal") && all.contains("Thrown") && all.contains("ProjectileGone"));
    }
}

#[test]
fn through_a_host_whose_physics_has_blown_up() {
    struct BlownUp;
    impl Geometry for BlownUp {
        fn sweep(&self, _: &Sweep<'_>) -> Option<Hit> {
            Some(Hit::new(BodyId(0), None, f32::NAN, Vec3::NAN))
        }
        fn targets_within(&self, _: Vec3, _: f32, found: &mut Vec<Target>) {
            found.push(Target::new(BodyId(7), TargetKind::Zombie, Vec3::NAN));
        }
        fn pose(&self, _: BodyId) -> Option<Pose> {
            Some(Pose::upright(Vec3::NAN, 0.0))
        }
    }
    impl Host for BlownUp {
        fn damage(&mut self, _: &Damage) -> Outcome {
            Outcome::Destroyed
        }
        fn launch(&mut self, _: BodyId, _: Vec3) {}
        fn place(&mut self, _: &Placed, _: &BuildableDef) -> BodyId {
            BodyId(9)
        }
        fn remove(&mut self, _: BodyId) {}
    }

    let (mut sim, ash) = Sim::solo();
    sim.hold(ash, "Frag");
    let pebble = sim.launch("Pebble", Vec3::ONE, x(9.0));
    sim.game.submit(ash, Primary);
    sim.game.engine.set_off(item("Frag"), Vec3::ZERO, None);
    sim.game.engine.tick(&mut BlownUp);
    let all = format!("{:?}", (sim.game.events(), sim.flight(pebble)));
    assert!(all.contains("Absent") && all.contains("Bounced") && !all.contains("NaN"), "{all}");
}
