//! The world's indexes and memories only make it faster: every answer is the one that a plain search gives.

use fastrand::Rng;

use crate::prelude::*;

fn point(random: &mut Rng, center: Vec3, spread: f32) -> Vec3 {
    center + vec3(random.f32() - 0.5, random.f32() * 0.1, random.f32() - 0.5) * spread
}

fn block(random: &mut Rng, center: Vec3, spread: f32) -> Block {
    let longest = [2.0, 8.0, 30.0, 300.0][random.usize(..4)];
    let size = vec3(0.01 + random.f32(), 0.2 + 3.0 * random.f32(), longest * random.f32());
    Block::target(TargetKind::Object, point(random, center, spread), size, 1).turned(random.f32() * 7.0)
}

#[test]
fn sweeps_and_targets_are_those_of_each_block_alone() {
    let mut found = [0; 2];
    for (seed, center) in [Vec3::ZERO, vec3(-4000.0, 0.0, 4096.0)].into_iter().enumerate() {
        let (mut random, mut world, mut alone) = (Rng::with_seed(seed as u64), World::new(), Vec::new());
        for index in 0..90 {
            let block = block(&mut random, center, 60.0);
            let (id, mut single) = (world.add_block(block), World::new());
            single.put_block(id, block);
            // The rest leave gaps in the index.
            if index % 3 == 0 { world.remove_body(id) } else { alone.push((id, block, single)) }
        }
        for _ in 0..200 {
            let (from, to) = (point(&mut random, center, 70.0), point(&mut random, center, 70.0));
            let sweep = Sweep::ray(from, (to - from).normalize(), from.distance(to)).with_radius(random.f32() * 0.5);
            let hits = alone.iter().filter_map(|(.., single)| single.sweep(&sweep));
            let first = hits.min_by(|a, b| a.distance.total_cmp(&b.distance).then(a.body.cmp(&b.body)));
            assert_eq!(world.sweep(&sweep), first);

            let (radius, mut targets) = (random.f32() * 20.0, Vec::new());
            world.targets_within(from, radius, &mut targets);
            for (id, block, _) in &alone {
                let local = Pose::upright(block.center, block.yaw).rotation.conjugate() * (from - block.center);
                let distance = local.distance(local.clamp(-block.size / 2.0, block.size / 2.0));
                let times = targets.iter().filter(|target| target.body == *id).count();
                assert!((distance - radius).abs() < 0.02 || times == usize::from(distance < radius), "{id:?} {times}");
            }
            found = [found[0] + usize::from(first.is_some()), found[1] + targets.len()];
        }
    }
    assert!(found[0] > 100 && found[1] > 1000, "the queries found too little: {found:?}");
}

#[test]
fn a_walker_meets_blocks_that_come_and_go_as_a_client_predicts() {
    let (mut random, mut world, mut blocks) = (Rng::with_seed(7), World::new(), Vec::new());
    let walker = world.add_character(Character::new(TargetKind::Player, Vec3::ZERO));
    let (mut steer, mut hindered) = (Steer::default(), 0);
    for tick in 0..4000 {
        let mut motion = world.character(walker).unwrap().motion;
        match tick % 20 {
            0 => steer = Steer::walk(Vec2::from_angle(random.f32() * 7.0)).jumping(random.bool()),
            5 => blocks.push(world.add_block(block(&mut random, motion.position.with_y(0.0), 4.0))),
            15 if blocks.len() > 3 => world.remove_body(blocks.swap_remove(random.usize(..blocks.len()))),
            _ => {}
        }
        let mut unhindered = motion;
        World::new().walk(&mut unhindered, steer, 1.0);
        world.walk(&mut motion, steer, 1.0);
        world.steer(walker, steer);
        world.step(|_, _| {});
        assert_eq!(world.character(walker).unwrap().motion, motion, "on tick {tick}");
        hindered += usize::from(motion != unhindered);
    }
    assert!(hindered > 400, "blocks were in the way on only {hindered} ticks");
}
