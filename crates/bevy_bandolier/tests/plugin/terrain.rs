//! Rays and projectiles on each kind of collider that a level is made of.

use std::sync::{Arc, Mutex};

use avian3d::prelude::*;
use bandolier::{Flight, Geometry, Sweep};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::rig::{Host, Rig};

/// Far above the rig's own ground.
const LEVEL: Vec3 = Vec3::new(0.0, 500.0, 0.0);

pub(crate) fn hills(points: usize) -> Collider {
    let height = |x: usize, z: usize| (x as f32 * 0.7).sin() + (z as f32 * 0.4).cos();
    let size = points as f32 - 1.0;
    Collider::heightfield(
        (0..points).map(|x| (0..points).map(|z| height(x, z)).collect()).collect(),
        Vec3::new(size, 1.0, size),
    )
}

pub(crate) fn flat_mesh(cells: u32) -> Collider {
    let corner = |index: u32| Vec3::new((index % (cells + 1)) as f32, 0.0, (index / (cells + 1)) as f32);
    let vertices = (0..(cells + 1).pow(2)).map(|index| corner(index) - Vec3::new(0.5, 0.0, 0.5) * cells as f32);
    let squares = (0..cells * cells).map(|cell| cell + cell / cells);
    let triangles = squares.flat_map(|it| [[it, it + cells + 1, it + 1], [it + 1, it + cells + 1, it + cells + 2]]);
    Collider::trimesh(vertices.collect(), triangles.collect())
}

fn rig_on(level: Collider) -> Rig {
    let mut rig = Rig::new(Host::Avian);
    rig.app.world_mut().spawn((RigidBody::Static, level, Transform::from_translation(LEVEL)));
    rig.frames(2);
    rig
}

/// Runs `ask` on the geometry that the rules see, which a hook is lent.
fn with_geometry<T: Send + 'static>(rig: &mut Rig, ask: impl Fn(&dyn Geometry) -> T + Send + Sync + 'static) -> T {
    let answer = Arc::new(Mutex::new(None));
    let shared = answer.clone();
    rig.app.add_attempt_hook(move |hook: Attempting| {
        shared.lock().unwrap().get_or_insert_with(|| ask(hook.view));
        Verdict::Allow
    });
    rig.draw("Cap");
    answer.lock().unwrap().take().unwrap()
}

#[test]
fn no_fast_sphere_passes_through_a_level() {
    let voxels: Vec<_> = (0..64 * 64).map(|index| IVec3::new(index % 64 - 32, -1, index / 64 - 32)).collect();
    let boxes = (-4..4).map(|x| (Vec3::X * (x as f32 * 8.0 + 4.0), Quat::IDENTITY, Collider::cuboid(8.0, 0.01, 64.0)));
    let levels = [
        hills(65),
        flat_mesh(64),
        Collider::cuboid(20_000.0, 0.01, 20_000.0),
        Collider::half_space(Vec3::Y),
        Collider::voxels(Vec3::ONE, &voxels),
        Collider::compound(boxes.collect()),
    ];
    for (index, level) in levels.into_iter().enumerate() {
        let misses = with_geometry(&mut rig_on(level), |geometry| {
            let mut random = fastrand::Rng::with_seed(1);
            let mut spread = || random.f32() * 2.0 - 1.0;
            let mut misses = |radius| {
                let (from, to) =
                    (Vec3::new(spread() * 20.0, 3.0, spread() * 20.0), Vec3::new(spread() * 8.0, -6.0, spread() * 8.0));
                let sweep = Sweep::ray((LEVEL + from).to_rules(), to.normalize().to_rules(), to.length());
                geometry.sweep(&sweep.with_radius(radius)).is_none_or(|hit| hit.normal.y <= 0.0)
            };
            (0..600).filter(|index| misses(if index % 3 == 0 { 0.0 } else { 0.1 })).count()
        });
        assert_eq!(misses, 0, "on level {index}");
    }
}

#[test]
fn fast_grenades_stay_on_a_height_field() {
    let mut rig = rig_on(hills(129));
    let random = Mutex::new(fastrand::Rng::with_seed(2));
    rig.app.add_throw_hook(move |hook: Throwing| {
        let turn = Quat::from_rotation_y(random.lock().unwrap().f32() * std::f32::consts::TAU);
        let (from, velocity) = (turn * Vec3::new(-40.0, 3.0, 0.0), turn * Vec3::new(150.0, -40.0, 0.0));
        hook.projectile.flight = Flight::free((LEVEL + from).to_rules(), velocity.to_rules());
    });
    let throwers: Vec<_> =
        (0..60).map(|index| rig.app.world_mut().spawn(LocalPlayer::named(&format!("{index}"))).id()).collect();
    let frag = rig.item("Frag");
    for &thrower in &throwers {
        rig.app.world_mut().write_message(Give::new(thrower, frag, 1));
        rig.app.world_mut().write_message(Request::new(thrower, Intent::Equip(frag.into())));
    }
    rig.until(|event| matches!(event, GameEvent::Ready { .. }));
    rig.app.world_mut().write_message_batch(throwers.iter().map(|&thrower| Request::new(thrower, Intent::Primary)));
    rig.until(|event| matches!(event, GameEvent::Thrown { .. }));
    rig.frames(20);
    let heights: Vec<_> = rig.engine().projectiles().map(|it| it.flight.position.y - LEVEL.y).collect();
    assert!(heights.len() == 60 && heights.iter().all(|&height| height > -2.0), "{heights:?}");
}

#[test]
fn a_sphere_slides_over_the_seams_of_a_flat_mesh() {
    let hits = with_geometry(&mut rig_on(flat_mesh(32)), |geometry| {
        let slide = |step: u8| {
            let direction = Quat::from_rotation_y(f32::from(step) * 0.1) * Vec3::X;
            let sweep = Sweep::ray((LEVEL + Vec3::Y * 0.125).to_rules(), direction.to_rules(), 12.0);
            geometry.sweep(&sweep.with_radius(0.125))
        };
        (0..63).filter_map(slide).map(|hit| hit.normal.y).fold(1.0, f32::min)
    });
    assert!(hits > 1.0_f32.to_radians().cos(), "a seam has a normal whose Y is {hits}");
}

#[test]
fn a_ray_that_starts_on_a_surface_hits_only_if_it_heads_in() {
    for level in
        [flat_mesh(4), Collider::compound(vec![(Vec3::NEG_Y, Quat::IDENTITY, Collider::cuboid(4.0, 2.0, 4.0))])]
    {
        let hits = with_geometry(&mut rig_on(level), |geometry| {
            let from = (LEVEL + Vec3::X * 0.3).to_rules();
            [Vec3::Y, Vec3::NEG_Y]
                .map(|way| geometry.sweep(&Sweep::ray(from, way.to_rules(), 5.0)).map(|hit| hit.distance))
        });
        assert_eq!(hits, [None, Some(0.0)]);
    }
}

#[test]
fn bodies_are_found_where_they_are_after_any_coming_and_going() {
    let mut rig = Rig::new(Host::Avian);
    let mut random = fastrand::Rng::with_seed(3);
    let mut posts: [Option<(Entity, f32)>; 12] = default();
    for _ in 0..300 {
        let (lane, x) = (random.usize(..posts.len()), random.f32() * 100.0 + 1.0);
        let (world, at) = (rig.app.world_mut(), LEVEL + Vec3::new(x, 0.0, lane as f32 * 2.0));
        posts[lane] = match posts[lane] {
            Some((post, _)) if random.bool() => (world.despawn(post), None).1,
            Some((post, _)) => Some((world.entity_mut(post).insert(Position(at)).id(), x)),
            None => Some((world.spawn((RigidBody::Kinematic, Collider::sphere(0.5), Position(at))).id(), x)),
        };
        rig.frames(1);
    }
    let found = with_geometry(&mut rig, |geometry| {
        let ray = |lane| Sweep::ray((LEVEL + Vec3::Z * lane as f32 * 2.0).to_rules(), Vec3::X.to_rules(), 200.0);
        std::array::from_fn::<_, 12, _>(|lane| geometry.sweep(&ray(lane)))
    });
    for (hit, post) in found.into_iter().zip(posts) {
        assert_eq!(hit.map(|hit| hit.body), post.map(|(post, _)| Body::of(post).0));
        assert!(hit.zip(post).is_none_or(|(hit, (_, x))| (hit.distance + 0.5 - x).abs() < 0.01));
    }
}
