use bandolier_level::{Cuboid, LevelBuilder, Surface, Terrain, Vec3};

use crate::{ORIGINS, Site, top, v};

fn random_point(rng: &mut fastrand::Rng) -> Vec3 {
    v(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

#[test]
fn a_sphere_stops_at_a_face_an_edge_and_a_corner() {
    let level = Site::new(Vec3::ZERO).cuboid(Vec3::ZERO, Vec3::splat(2.0), 0.0).build();
    let cast = |y, z| level.sweep(v(5.0, y, z), Vec3::NEG_X, 10.0, 0.5);
    for (y, z, distance, normal) in
        [(0.0, 0.0, 3.5, Vec3::X), (1.3, 0.0, 3.6, v(0.8, 0.6, 0.0)), (1.24, 1.32, 3.7, v(0.6, 0.48, 0.64))]
    {
        let hit = cast(y, z).unwrap();
        assert!((hit.distance - distance).abs() < 1e-5 && hit.normal.abs_diff_eq(normal, 1e-5), "{hit:?}");
    }
    assert_eq!(cast(1.52, 0.0), None);
}

#[test]
fn what_starts_on_a_surface_hits_it_only_going_in() {
    for origin in ORIGINS {
        let level = Site::new(origin).floor().build();
        for radius in [0.0, 0.1] {
            let from = origin + v(0.3, radius - 0.0005, 0.4);
            assert_eq!(
                level.sweep(from, Vec3::NEG_Y, 1.0, radius).map(|hit| (hit.distance, hit.normal)),
                Some((0.0, Vec3::Y))
            );
            assert_eq!(level.sweep(from, Vec3::Y, 1.0, radius), None);
            assert_eq!(level.sweep(from, v(0.6, 0.0, 0.8), 9.0, radius), None, "it caught on a seam");
        }
    }
}

#[test]
fn no_ray_slips_between_triangles() {
    let mut rng = fastrand::Rng::with_seed(1);
    for origin in ORIGINS {
        let level = Site::new(origin).strip(&[(0.0, 0.0), (7.0, 3.0)]).build();
        let inner = |corner: &&Vec3| (corner.z - origin.z).abs() < 9.0 && (0.1..6.9).contains(&(corner.x - origin.x));
        for &corner in level.vertices().iter().filter(inner) {
            for from in [corner + Vec3::Y * 4.0, corner + Vec3::Y * 4.0 + random_point(&mut rng)] {
                let (direction, distance) = (corner - from).normalize_and_length();
                assert!((level.sweep(from, direction, 9.0, 0.0).unwrap().distance - distance).abs() < 0.002);
            }
        }
    }
}

#[test]
fn the_hierarchy_finds_what_trying_every_triangle_does() {
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut all, mut each) = (LevelBuilder::new(), Vec::new());
    for index in 0..300 {
        let (center, size) = (random_point(&mut rng) * 20.0, if index % 50 == 0 { 30.0 } else { 3.0 });
        let corners = [(); 3].map(|()| center + random_point(&mut rng) * size);
        let mut one = LevelBuilder::new();
        one.add_triangle(Surface::SOLID, corners).unwrap();
        all.add_triangle(Surface::SOLID, corners).unwrap();
        each.push(one.build());
    }
    let (all, mut hits) = (all.build(), 0);
    for round in 0..2000 {
        let (from, direction) = (random_point(&mut rng) * 25.0, random_point(&mut rng).normalize());
        let radius = [0.0, 0.3][round % 2];
        let nearest =
            each.iter().filter_map(|one| Some(one.sweep(from, direction, 30.0, radius)?.distance)).reduce(f32::min);
        assert_eq!(all.sweep(from, direction, 30.0, radius).map(|hit| hit.distance), nearest);
        hits += usize::from(nearest.is_some());
    }
    assert!(hits > 300);
}

#[test]
fn a_terrain_is_the_same_as_a_mesh_of_its_cells() {
    let mut rng = fastrand::Rng::with_seed(3);
    for origin in ORIGINS {
        let terrain = Terrain::from_fn(origin, v(40.0, 6.0, 25.0), [30, 19], |_, _| rng.f32()).unwrap();
        let (mut field, mut mesh) = (LevelBuilder::new(), LevelBuilder::new());
        for (x, z) in (0..29).flat_map(|x| (0..18).map(move |z| (x, z))) {
            let corners = [(x + 1, z), (x, z), (x, z + 1), (x + 1, z + 1)].map(|(x, z)| terrain.point(x, z));
            mesh.add_quad(Surface::SOLID, corners).unwrap();
        }
        field.add_terrain(terrain.clone()).unwrap();
        let (field, mesh, mut hits) = (field.build(), mesh.build(), 0);
        for round in 0..4000 {
            let from = origin + v(20.0, 4.0, 12.0) + random_point(&mut rng) * v(25.0, 6.0, 15.0);
            let (direction, radius) = (random_point(&mut rng).normalize(), [0.0, 0.1, 1.0][round % 3]);
            let [a, b] =
                [&field, &mesh].map(|level| level.sweep(from, direction, 60.0, radius).map_or(-1.0, |it| it.distance));
            assert!((a - b).abs() < 1e-4, "{a} on the terrain, {b} on the mesh");
            hits += usize::from(a >= 0.0);

            let above = from.with_y(origin.y + 10.0);
            if let (Some(height), Some(hit)) = (terrain.height_at(from), mesh.sweep(above, Vec3::NEG_Y, 20.0, 0.0)) {
                assert!((above.y - hit.distance - height).abs() < 0.002);
            }
        }
        assert!(hits > 1000);
    }
}

#[test]
fn a_box_overlaps_what_passes_through_it_and_not_what_it_stands_on() {
    let level = Site::new(Vec3::ZERO).floor().cuboid(v(5.0, 1.0, 0.0), v(0.1, 2.0, 4.0), 0.0).build();
    let overlaps = |center, degrees: f32| level.overlaps(&Cuboid::new(center, Vec3::ONE, degrees.to_radians()));
    assert!(!overlaps(v(0.0, 0.5, 0.0), 0.0) && overlaps(v(0.0, 0.49, 0.0), 0.0));
    assert!(!overlaps(v(4.4, 0.5, 0.0), 0.0) && overlaps(v(4.4, 0.5, 0.0), 45.0));
}

#[test]
fn only_solid_surfaces_stop_anything_and_bad_triangles_are_counted() {
    let mut builder = LevelBuilder::new();
    for (x, surface) in [(0.0, Surface::VISUAL_ONLY), (5.0, Surface::COLLISION_ONLY)] {
        builder.add_cuboid(surface, Cuboid::new(Vec3::X * x, Vec3::splat(2.0), 0.0)).unwrap();
    }
    for corners in
        [[Vec3::ZERO, Vec3::X, Vec3::X * 2.0], [Vec3::ZERO, Vec3::X, Vec3::NAN], [Vec3::INFINITY, Vec3::X, Vec3::Y]]
    {
        builder.add_triangle(Surface::SOLID, corners).unwrap();
    }
    assert_eq!(builder.skipped(), 3);
    let level = builder.build();
    assert_eq!((top(&level, 0.0, 0.0), top(&level, 5.0, 0.0), level.kill_height()), (None, Some(1.0), Some(-51.0)));
}

#[test]
fn a_point_under_a_hill_is_buried_unless_it_is_in_a_cave() {
    for flat_ground in [false, true] {
        let mut site = Site::new(Vec3::ZERO).cuboid(v(2.0, 1.0, 2.0), Vec3::ONE, 0.0);
        site.builder.add_terrain(Terrain::from_fn(Vec3::ZERO, Vec3::splat(10.0), [2, 2], |_, _| 1.0).unwrap()).unwrap();
        site.builder.set_flat_ground(flat_ground);
        let level = site.build();
        assert_eq!(level.unburied(v(5.0, 0.0, 5.0)), Some(v(5.0, 10.0, 5.0)));
        for free in [v(2.0, 1.5, 2.0), v(5.0, 11.0, 5.0), v(-1.0, 0.0, 5.0)] {
            assert_eq!(level.unburied(free), None);
        }
    }
}
