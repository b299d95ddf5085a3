//! Seeded throws and walks, each move of which the referee checks.

use std::cell::RefCell;
use std::f32::consts::TAU;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use bandolier::items::{Catalog, ItemSource};
use bandolier::{Account, BodyId, Command, Geometry, Hit, Host, Pose, Rules, Sweep, Swing, Target, TargetKind};
use bandolier_world::level::{Capsule, Cuboid, Level, LevelBuilder, Placement, Surface, Terrain};
use bandolier_world::{Character, Game, Motion, Steer, Vec2, World};
use fastrand::Rng;
use glam::{Vec3, vec3};

use crate::referee::Referee;

/// At the origin, and 5 km from it.
const ORIGINS: [Vec3; 2] = [Vec3::ZERO, vec3(3000.3, 0.0, -4000.1)];
const REAL_LEVELS: [&str; 4] =
    ["zdm2.glb", "truck_town/town_model.gltf", "nav_test.obj", "character_controller_demo.glb"];
/// Metres by which a walker may be in a surface.
const DEEPEST: f64 = 0.01;

struct Arena {
    level: Arc<Level>,
    referee: Referee,
    footings: Vec<Vec3>,
    rng: Rng,
}

impl Arena {
    fn new(level: Level) -> Self {
        let referee = Referee::new(&level);
        let mut arena = Self { referee, level: level.into(), footings: Vec::new(), rng: Rng::with_seed(16) };
        let tries = (2 * arena.referee.triangles.len()).max(1000);
        arena.footings = (0..tries).filter_map(|_| arena.find_footing()).collect();
        assert!(arena.footings.len() > 100, "only {} places to stand", arena.footings.len());
        arena
    }

    /// Rough ground, boxes at odd angles, and loose sheets that make wedges and knife edges.
    fn made_up(origin: Vec3) -> Self {
        let (mut builder, mut rng) = (LevelBuilder::new(), Rng::with_seed(1));
        let bowl = |x: f32, z: f32| (x - 0.5).abs().max((z - 0.5).abs()).powi(6) * 56.0 + rng.f32() * 0.12;
        builder.add_terrain(Terrain::from_fn(origin, vec3(24.0, 12.0, 24.0), [17, 17], bowl).unwrap()).unwrap();
        for _ in 0..15 {
            let mut point = || vec3(rng.f32(), rng.f32(), rng.f32());
            let (center, size) = (origin + point() * vec3(24.0, 3.0, 24.0), point() * 3.0);
            builder.add_cuboid(Surface::SOLID, Cuboid::new(center, size, point().x * TAU)).unwrap();
            let corner = origin + point() * vec3(20.0, 0.0, 20.0);
            builder.add_triangle(Surface::SOLID, [(); 3].map(|()| corner + point() * 6.0)).unwrap();
        }
        Self::new(builder.build())
    }

    fn real(name: &str, origin: Vec3) -> Self {
        let data = PathBuf::from(std::env::var_os("BANDOLIER_GAME_DATA").expect("BANDOLIER_GAME_DATA should be set"));
        let (mut builder, mut placement) = (LevelBuilder::new(), Placement::default());
        placement.at = origin;
        builder.import_meshes(&data.join("levels").join(name), placement).unwrap();
        Self::new(builder.build())
    }

    /// Tries a random triangle. Each is as likely as any other, so detail gets the most attention.
    fn find_footing(&mut self) -> Option<Vec3> {
        let [a, b, c] = self.referee.triangles[self.rng.usize(..self.referee.triangles.len())];
        let point = a.lerp(b, self.rng.f64()).lerp(c, self.rng.f64()).as_vec3();
        let feet = self.level.footing(&Capsule::HUMAN, point + Vec3::Y * 0.1, 0.2)?;
        ((b - a).cross(c - a).y > 0.0 && self.depth(feet) < 0.002).then_some(feet)
    }

    fn footing(&mut self) -> Vec3 {
        self.footings[self.rng.usize(..self.footings.len())]
    }

    fn direction(&mut self) -> Vec3 {
        (vec3(self.rng.f32(), self.rng.f32(), self.rng.f32()) - 0.5).normalize_or(Vec3::X)
    }

    /// How far a character is in the level.
    fn depth(&self, feet: Vec3) -> f64 {
        [0.4, 0.8, 1.2, 1.6]
            .map(|up| 0.4 - self.referee.clearance(feet + Vec3::Y * up, 0.4))
            .into_iter()
            .fold(0.0, f64::max)
    }

    fn throw(&mut self, throws: u32) -> String {
        let mut game = Game::new(throwables(), Rules::standard());
        game.world.set_level(Some(self.level.clone()));
        let player = game.join(Account::named("thrower"), "thrower");
        let (items, mut hits, mut fastest) =
            (game.engine.catalog().iter().map(|it| it.0).collect::<Vec<_>>(), 0, 0.0f32);
        for throw in 0..throws {
            let (feet, body) = (self.footing(), game.body(player).unwrap());
            game.world.set_motion(body, Motion::at(feet));
            game.submit(player, Command::Aim(self.direction()));
            game.tick();
            let witness = Witness { world: &game.world, sweeps: RefCell::default() };
            let path = game.engine.trajectory(player, items[self.rng.usize(..items.len())], Swing::Strong, &witness);
            fastest = fastest.max(path[0].distance(path[1]) * 50.0);

            // Each sweep starts where the last move ended, so together they are the whole path, bounces included.
            let (mut corners, touches): (Vec<_>, Vec<_>) = witness.sweeps.into_inner().into_iter().unzip();
            corners.push(path[path.len() - 1]);
            hits += u32::from(touches[2..].contains(&true));
            for pair in corners.windows(2) {
                assert!(!self.referee.is_crossed(pair[0], pair[1]), "throw {throw} passed a surface: {pair:?}");
            }
        }
        assert!(hits > throws / 4 && fastest > 299.0, "{hits} hit anything, at up to {fastest} m/s");
        format!("{throws} throws at up to {fastest:.0} m/s, of which {hits} hit the level and none passed it")
    }

    fn walk(&mut self, walkers: usize, ticks: u32) -> String {
        let mut world = World::new();
        world.set_level(Some(self.level.clone()));
        let mut crowd: Vec<_> = (0..walkers)
            .map(|_| (world.add_character(Character::new(TargetKind::Player, self.footing())), 0))
            .collect();
        let (mut deepest, mut metres, mut fell_off) = (0.0f64, 0.0, 0);
        for tick in 0..ticks {
            for &(body, _) in &crowd {
                if self.rng.u32(..60) == 0 {
                    let steer = Steer::walk(Vec2::from_angle(self.rng.f32() * TAU) * self.rng.f32() * 4.0);
                    world.steer(body, steer.sprinting(self.rng.bool()).jumping(self.rng.u8(..5) == 0));
                }
                if self.rng.u32(..1500) == 0 {
                    world.launch(body, self.direction() * 40.0 * self.rng.f32());
                }
            }
            let before: Vec<_> =
                crowd.iter().map(|&(body, _)| world.character(body).unwrap().motion.position).collect();
            world.step(|_, _| {});
            for ((body, ticks_hanging), from) in crowd.iter_mut().zip(before) {
                let Motion { position: to, grounded, .. } = world.character(*body).unwrap().motion;
                let place = format_args!("{body:?} at tick {tick}, from {from} to {to}");
                assert!(!self.referee.is_crossed(from + Vec3::Y, to + Vec3::Y), "fell through: {place}");
                if tick % 10 == 0 {
                    deepest = deepest.max(self.depth(to));
                    assert!(deepest < DEEPEST, "{deepest} m inside: {place}");
                }
                *ticks_hanging = if !grounded && from.distance(to) < 0.001 { *ticks_hanging + 1 } else { 0 };
                assert!(*ticks_hanging < 250, "hanging in the air: {place}");
                metres += f64::from((to - from).with_y(0.0).length());
                if world.is_out_of_world(to) {
                    fell_off += 1;
                    world.set_motion(*body, Motion::at(self.footing()));
                }
            }
        }
        let speed = metres * 50.0 / f64::from(ticks) / walkers as f64;
        assert!(speed > 2.0, "they hardly moved: {speed} m/s");
        let mut report = format!("{walkers} walkers for {} s at {speed:.1} m/s: none fell through, ", ticks / 50);
        _ = write!(report, "the deepest was {:.1} mm in, and {fell_off} went over an edge", deepest * 1000.0);
        report
    }
}

/// Small and large, dead and lively, from a lob to 300 m/s.
fn throwables() -> Catalog {
    let speeds = [5, 22, 60, 120, 200, 300].into_iter();
    let kinds =
        speeds.flat_map(|speed| [(0.01, 0.3), (0.1, 0.0), (0.1, 0.3), (0.1, 0.9), (0.3, 0.3)].map(|it| (speed, it)));
    let sources = (1..).zip(kinds).map(|(id, (speed, (radius, bounce)))| {
        let keys = format!(
            "Strong_Throw_Force {}\nBandolier\n{{\nProjectile_Radius {radius}\nBounce {bounce}\n}}",
            speed * 50
        );
        ItemSource::new(format!("T{id}"), format!("Type Throwable\nUseable Throwable\nID {id}\nFuse_Length 3\n{keys}"))
    });
    Catalog::from_sources(sources).0
}

/// A world that notes where each sweep starts, and whether it hits.
struct Witness<'a> {
    world: &'a World,
    sweeps: RefCell<Vec<(Vec3, bool)>>,
}

impl Geometry for Witness<'_> {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        let hit = self.world.sweep(sweep);
        self.sweeps.borrow_mut().push((sweep.from, hit.is_some()));
        hit
    }

    fn targets_within(&self, _: Vec3, _: f32, _: &mut Vec<Target>) {}

    fn pose(&self, body: BodyId) -> Option<Pose> {
        self.world.pose(body)
    }
}

#[test]
fn the_referee_sees_a_crossing_and_an_overlap() {
    let mut arena = Arena::made_up(Vec3::ZERO);
    let feet = arena.footing();
    assert!(arena.referee.is_crossed(feet + Vec3::Y, feet - Vec3::Y) && arena.depth(feet - Vec3::Y * 0.1) > 0.05);
}

#[test]
fn no_throw_passes_a_surface() {
    for origin in ORIGINS {
        Arena::made_up(origin).throw(150);
    }
}

#[test]
fn no_walker_falls_through_or_sticks() {
    for origin in ORIGINS {
        Arena::made_up(origin).walk(15, 1000);
    }
}

fn on_every_level(run: impl Fn(&mut Arena) -> String) {
    for origin in ORIGINS {
        for name in REAL_LEVELS {
            println!("{name}, at {origin}: {}", run(&mut Arena::real(name, origin)));
        }
    }
}

#[test]
#[ignore = "needs real levels, and minutes"]
fn a_hundred_thousand_throws_on_each_real_level() {
    on_every_level(|arena| arena.throw(100_000));
}

#[test]
#[ignore = "needs real levels, and minutes"]
fn two_hundred_walkers_for_ten_minutes_on_each_real_level() {
    on_every_level(|arena| arena.walk(200, 30_000));
}
