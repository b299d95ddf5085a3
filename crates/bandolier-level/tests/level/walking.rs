use bandolier_level::{Capsule, Cuboid, Level, Vec3, Walker};

use crate::{ORIGINS, Site, v};

const TICK: f32 = 0.02;

/// Every state, relative to `origin`, of one who speeds up to `wish` as a player does.
fn walk_among(level: &Level, boxes: &[Cuboid], origin: Vec3, from: Vec3, wish: Vec3, ticks: usize) -> Vec<Walker> {
    let mut walker = Walker::new(origin + from, Vec3::ZERO, true);
    let step = |_| {
        let grip = if walker.grounded { 60.0 } else { 10.0 };
        let level_velocity = walker.velocity.with_y(0.0).move_towards(wish, grip * TICK);
        walker.velocity = level_velocity.with_y(walker.velocity.y - 29.43 * TICK);
        level.walk(&Capsule::HUMAN, &mut walker, TICK, boxes);
        Walker::new(walker.position - origin, walker.velocity, walker.grounded)
    };
    (0..ticks).map(step).collect()
}

fn walk(level: &Level, origin: Vec3, from: Vec3, wish: Vec3, ticks: usize) -> Vec<Walker> {
    walk_among(level, &[], origin, from, wish, ticks)
}

fn end(path: &[Walker]) -> Vec3 {
    path[path.len() - 1].position
}

fn hill(origin: Vec3, degrees: f32, height: f32) -> Level {
    let run = height / degrees.to_radians().tan();
    Site::new(origin).strip(&[(-20.0, 0.0), (0.0, 0.0), (run, height), (run + 20.0, height)]).build()
}

fn stairs(origin: Vec3, rise: f32, tread: f32) -> Level {
    let steps =
        (0..6u8).map(f32::from).flat_map(|step| [(step * tread, step * rise), (step * tread, (step + 1.0) * rise)]);
    let profile: Vec<_> = [(-20.0, 0.0)].into_iter().chain(steps).chain([(30.0, 6.0 * rise)]).collect();
    Site::new(origin).strip(&profile).build()
}

#[test]
fn gentle_slopes_are_walked_up_and_down_at_full_speed_without_leaving_the_ground() {
    for (origin, degrees) in ORIGINS.into_iter().flat_map(|it| [5.0, 30.0, 45.0, 49.0].map(|degrees| (it, degrees))) {
        let (level, run) = (hill(origin, degrees, 1.5), 1.5 / f32::to_radians(degrees).tan());
        for (from, wish, height) in
            [(v(-2.0, 0.0, -3.0), v(6.8, 0.0, 1.0), 1.5), (v(run + 2.0, 1.5, 3.0), v(-6.8, 0.0, -1.0), 0.0)]
        {
            let path = walk(&level, origin, from, wish, 155);
            assert!((end(&path).y - height).abs() < 0.003, "{degrees}°: {}", end(&path));
            for pair in path[6..].windows(2) {
                let stride = (pair[1].position - pair[0].position).with_y(0.0);
                assert!(pair[1].grounded && stride.abs_diff_eq(wish * TICK, 0.002), "{degrees}°: {pair:?}");
            }
        }
    }
}

#[test]
fn one_who_stands_on_a_slope_stays_put() {
    for origin in ORIGINS {
        let path = walk(&hill(origin, 45.0, 4.0), origin, v(2.0, 2.0, 0.3), Vec3::ZERO, 200);
        assert!(path[20..].iter().all(|walker| *walker == path[20] && walker.grounded));
        assert!(end(&path).distance(v(2.0, 2.0, 0.3)) < 0.2);
    }
}

#[test]
fn steep_slopes_are_not_climbed_but_slid_off() {
    for (origin, degrees) in ORIGINS.into_iter().flat_map(|it| [52.0, 60.0, 80.0].map(|degrees| (it, degrees))) {
        let level = hill(origin, degrees, 6.0);
        for wish in [v(7.0, 0.0, 0.0), v(5.0, 0.0, 2.0)] {
            let path = walk(&level, origin, v(-2.0, 0.0, -5.0), wish, 150);
            assert!(
                path.iter().all(|walker| walker.position.y < 0.01 && walker.grounded),
                "{degrees}°: {}",
                end(&path)
            );
            assert!(end(&path).z >= -5.01 + wish.z, "{degrees}°: {}", end(&path));
        }
        let path = walk(&level, origin, v(2.0 / f32::to_radians(degrees).tan(), 4.0, 0.0), Vec3::ZERO, 100);
        assert!(end(&path).y.abs() < 0.003 && path[99].grounded, "{degrees}°: {}", end(&path));
    }
}

#[test]
fn stairs_are_climbed_and_descended_on_the_ground() {
    let flights = [(0.18, 0.28), (0.25, 0.25), (0.4, 0.4), (0.5, 0.5), (0.5, 1.0)];
    for (origin, (rise, tread)) in ORIGINS.into_iter().flat_map(|it| flights.map(|flight| (it, flight))) {
        let level = stairs(origin, rise, tread);
        for (speed, aside) in [(1.0, 0.0), (4.5, 0.0), (4.5, 2.0), (7.0, 0.0)] {
            let ticks = (10.0 / speed / TICK) as usize;
            let up = walk(&level, origin, v(-1.0, 0.0, -3.0), v(speed, 0.0, aside), ticks);
            let down = walk(&level, origin, v(7.0, 6.0 * rise, -3.0), v(-speed, 0.0, aside), ticks);
            let case = format!("{rise} by {tread} at {speed}: up to {}, down to {}", end(&up), end(&down));
            assert!(
                (end(&up).y - 6.0 * rise).abs() < 0.003 && end(&up).x > 8.4 && end(&down).y.abs() < 0.003,
                "{case}"
            );
            assert!(up.iter().all(|walker| walker.grounded), "{case}");
            assert!(down.iter().all(|walker| walker.grounded) || speed > 4.5, "{case}");
        }
    }
}

#[test]
fn a_high_step_is_a_wall_but_a_sloping_kerb_and_a_thin_rail_are_not() {
    for origin in ORIGINS {
        let reached = |level: Level| end(&walk(&level, origin, v(-0.41, 0.0, 0.3), Vec3::X * 4.5, 50));
        assert!(reached(stairs(origin, 0.55, 1.0)).abs_diff_eq(v(-0.4, 0.0, 0.3), 0.003));
        assert!(reached(hill(origin, 65.0, 0.45)).x > 3.5);
        assert!(reached(hill(origin, 65.0, 0.7)).x < 0.0);
        assert!(reached(Site::new(origin).floor().strip(&[(0.0, 0.0), (0.0, 0.4)]).build()).x > 3.5);
    }
}

#[test]
fn a_wall_of_many_pieces_is_slid_along_without_a_catch() {
    for origin in ORIGINS {
        let along = v(0.8, 0.0, -0.6);
        let pieces = (-6..12).map(|piece| along * piece as f32 + v(0.0, 1.5, 0.0));
        let degrees = 0.6f32.asin().to_degrees();
        let level =
            pieces.fold(Site::new(origin).floor(), |site, at| site.cuboid(at, v(1.0, 3.0, 0.2), degrees)).build();
        let path = walk(&level, origin, along * -4.0 + v(0.36, 0.0, 0.48), along * 4.0 - v(0.6, 0.0, 0.8), 150);
        for pair in path[40..].windows(2) {
            assert!((pair[1].position - pair[0].position).dot(along) > 3.8 * TICK, "{pair:?}");
        }
    }
}

#[test]
fn the_joints_of_a_wall_are_no_ledges() {
    for origin in ORIGINS {
        let courses = (0..12u8).map(|course| v(1.0, f32::from(course) * 0.7 + 0.35, 0.0));
        let level = courses.fold(Site::new(origin).floor(), |site, at| site.cuboid(at, v(1.0, 0.7, 9.0), 10.0)).build();
        let path = walk(&level, origin, v(0.0, 6.0, 0.0), Vec3::X * 4.5, 50);
        assert!(path.iter().all(|walker| walker.grounded == (walker.position.y == 0.0)) && end(&path).y == 0.0);
    }
}

#[test]
fn a_door_is_passed_only_if_it_is_wide_and_high_enough() {
    for origin in ORIGINS {
        let passes = |width: f32, height: f32, sill: f32| {
            let site = Site::new(origin).floor().cuboid(v(3.0, height + 1.0, 0.0), v(0.3, 2.0, 9.0), 0.0);
            let site = site.cuboid(v(3.0, sill - 0.5, 0.0), v(0.3, 1.0, 9.0), 0.0);
            let side = |site: Site, z: f32| site.cuboid(v(3.0, 2.0, z * (width / 2.0 + 2.0)), v(0.3, 4.0, 4.0), 0.0);
            end(&walk(&side(side(site, 1.0), -1.0).build(), origin, v(0.0, 0.0, 0.03), Vec3::X * 4.5, 100)).x > 4.0
        };
        assert!(passes(0.85, 2.05, 0.0) && passes(1.0, 2.35, 0.3));
        assert!(!passes(0.75, 2.5, 0.0) && !passes(1.0, 1.9, 0.0) && !passes(1.0, 2.2, 0.3));
    }
}

#[test]
fn a_gully_between_steep_slopes_is_stood_in_and_walked_along() {
    for origin in ORIGINS {
        let level = Site::new(origin).strip(&[(-2.0, 5.0), (0.0, 0.0), (2.0, 5.0)]).build();
        let fallen = walk(&level, origin, v(0.5, 4.0, 0.0), Vec3::ZERO, 100);
        assert!(fallen[99].grounded);
        let path = walk(&level, origin, end(&fallen), Vec3::Z * 4.5, 50);
        assert!(end(&path).z > 4.0 && path.iter().all(|walker| walker.grounded));
    }
}

#[test]
fn a_fall_at_any_speed_lands_on_a_sheet() {
    for origin in ORIGINS {
        let level = Site::new(origin).floor().build();
        let mut walker = Walker::new(origin + Vec3::Y * 5.0, v(20.0, -1000.0, 0.0), false);
        assert_eq!(level.walk(&Capsule::HUMAN, &mut walker, TICK, &[]), Some(1000.0));
        assert_eq!((walker.position.y, walker.grounded), (origin.y, true));
    }
}

#[test]
fn one_who_is_put_into_the_floor_or_a_box_comes_out() {
    let level = Site::new(Vec3::ZERO).floor().build();
    for depth in [0.01, 0.3, 0.4, 1.0] {
        assert_eq!(end(&walk(&level, Vec3::ZERO, v(0.3, -depth, 0.3), Vec3::ZERO, 30)).y, 0.0);
    }
    let wall = [Cuboid::new(v(0.0, 2.0, 0.0), v(0.3, 4.0, 4.0), 0.0)];
    let freed = end(&walk_among(&level, &wall, Vec3::ZERO, v(0.1, 0.0, 0.0), Vec3::ZERO, 30));
    assert!(freed.x.abs() > 0.547 && freed.y == 0.0, "{freed}");
}
