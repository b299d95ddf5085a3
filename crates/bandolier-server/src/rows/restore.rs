//! From rows to a game. Servers and replays both start here, so whatever depends on order is the same in both.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bandolier::items::{Catalog, Role};
use bandolier::{
    BodyId, Contact, Engine, Flight, Mannequin, MannequinPose, Placed, Projectile, ProjectileId, RagdollEffect,
    TargetKind, Tick, Ticks,
};
use bandolier_world::{Block, Character, Game, Motion, Nest, SafeZone, World};

use super::restore_stacks::{self, Stands};
use super::{BuildableRow, Cuboid, Fixed, Physique, ProjectileRow, Rows, Snapshot};

/// Returns the game, with every player offline, and the rows that have to wait for other items.
pub(crate) fn restore(snapshot: &Snapshot, catalog: &Arc<Catalog>) -> (Game, Rows) {
    let Snapshot { fixed, rows } = snapshot;
    let mut engine = Engine::new(catalog.clone(), fixed.rules.clone()).starting_at(rows.clock.tick);
    engine.set_economy_key(fixed.economy_key);
    let mut game = Game::from_parts(engine, World::new());
    let mut waiting = Rows::empty(rows.clock.clone());

    game.world.reserve_id(rows.clock.last_body);
    restore_fixed(&mut game, fixed, catalog);
    restore_characters(&mut game, rows, catalog);
    let mut stands = restore_boxes(&mut game, rows, catalog, &mut waiting);
    waiting.stacks = restore_stacks::restore(&mut game, &rows.stacks, &mut stands, catalog);
    for (body, placed) in stands {
        let added = placed.map_or(Ok(()), |placed| game.engine.add_placed(body, placed));
        added.expect("each body should be a buildable, and appear once");
    }
    waiting.projectiles = restore_projectiles(&mut game, &rows.projectiles, catalog);

    game.engine.discard_pending_events();
    game.engine.discard_pending_changes();
    game.world.take_changes(&mut Vec::new());
    (game, waiting)
}

fn restore_fixed(game: &mut Game, fixed: &Fixed, catalog: &Catalog) {
    game.spawn_points.clone_from(&fixed.spawn_points);
    for &(center, radius) in &fixed.safe_zones {
        game.world.add_safe_zone(SafeZone::new(center, radius));
    }
    for row in &fixed.kit {
        let Some(item) = row.item.resolve(catalog) else { continue };
        if row.worn { game.kit.wears.push(item) } else { game.kit.carries.push((item, row.count)) }
    }
}

fn character(kind: TargetKind, physique: &Physique) -> Character {
    let mut character = Character::new(kind, physique.position).with_health(physique.max_health);
    character.health = physique.health;
    character.motion = Motion::standing(physique.position);
    character.motion.velocity = physique.velocity;
    character.motion.grounded = physique.grounded;
    character
}

fn restore_characters(game: &mut Game, rows: &Rows, catalog: &Catalog) {
    for row in &rows.players {
        match &row.physique {
            Some(physique) => game.enroll(row.account, &row.name, character(TargetKind::Player, physique)),
            None => game.engine.enroll(row.account),
        };
        if let Some(profile) = &row.profile {
            game.engine.edit_profile(row.seat, |old| *old = profile.0.resolve(catalog));
        }
    }
    for row in &rows.creatures {
        let mut creature = character(row.kind, &row.physique);
        creature.speed_multiplier = row.speed_multiplier;
        creature.temper = row.temper.unwrap_or(creature.temper);
        creature.nest = row.nest.map(|(home, delay)| Nest::new(home, Ticks(delay)));
        game.world.put_character(row.body, creature);
    }
}

/// Puts the boxes in the world, in the order of their ids. The rules get the buildables once mannequins are dressed.
fn restore_boxes(game: &mut Game, rows: &Rows, catalog: &Catalog, waiting: &mut Rows) -> Stands {
    let shaped = |mut block: Block, cuboid: &Cuboid| {
        (block.size, block.yaw, block.health) = (cuboid.size, cuboid.yaw, cuboid.health);
        block
    };
    let (mut boxes, mut stands) = (BTreeMap::new(), Stands::new());
    for row in &rows.blocks {
        let mut block = shaped(Block::solid(row.cuboid.center, row.cuboid.size), &row.cuboid);
        (block.kind, block.blocks_walking) = (row.kind, row.blocks_walking);
        boxes.insert(row.body, block);
    }
    for row in &rows.buildables {
        let Cuboid { center, yaw, .. } = row.cuboid;
        let Some((def, item)) = row.item.resolve(catalog).and_then(|item| Some((catalog[item.id].buildable()?, item)))
        else {
            game.world.reserve_id(row.body);
            waiting.buildables.push(BuildableRow { waiting: true, ..row.clone() });
            stands.insert(row.body, None);
            continue;
        };
        let mut placed = Placed::new(item, center, yaw).owned_by(row.owner, row.group);
        if def.role == Role::Mannequin {
            let mut mannequin = Mannequin::default();
            mannequin.pose = row.pose.map(MannequinPose).unwrap_or_default();
            mannequin.cosmetics = row.cosmetics.as_ref().map(|json| json.0.resolve(catalog)).unwrap_or_default();
            placed.mannequin = Some(Box::new(mannequin));
        }
        boxes.insert(row.body, shaped(Block::buildable(def, center), &row.cuboid));
        stands.insert(row.body, Some(placed));
    }
    boxes.into_iter().for_each(|(body, block)| game.world.put_block(body, block));
    stands
}

fn restore_projectiles(game: &mut Game, rows: &[ProjectileRow], catalog: &Catalog) -> Vec<ProjectileRow> {
    let now = game.engine.now();
    let mut rows: Vec<_> = rows.iter().collect();
    rows.sort_by_key(|row| (row.waiting_since.is_some(), row.thrower, row.serial));
    let (mut waiting, mut taken) = (Vec::new(), BTreeSet::new());
    let mut wait = |row: &ProjectileRow| {
        waiting.push(ProjectileRow { waiting_since: row.waiting_since.or(Some(now)), ..row.clone() })
    };
    for row in rows {
        let Some(item) = catalog.by_guid(row.item).filter(|&item| catalog[item].throwable().is_some()) else {
            wait(row);
            continue;
        };
        // While it waited, its thrower may have used its id again.
        let mut id = ProjectileId { thrower: row.thrower, serial: row.serial };
        if taken.contains(&id) {
            let last = taken.range(..=ProjectileId { serial: u32::MAX, ..id }).next_back().unwrap_or(&id);
            id.serial = last.serial.wrapping_add(1);
        }
        taken.insert(id);

        let paused = row.waiting_since.map_or(0, |since| now.0.saturating_sub(since.0));
        let resumed = |tick: Tick| Tick(tick.0 + paused);
        let mut flight = Flight::free(row.position, row.velocity);
        flight.contact = contact(row, &game.world);
        let mut projectile = Projectile::new(id, item, flight, resumed(row.thrown_at), row.ends_at.map(resumed));
        projectile.blast = row.blast.as_ref().map(|json| Box::new(json.0.resolve()));
        projectile.ragdoll = row.ragdoll.map(RagdollEffect);
        if game.engine.restore_projectile(projectile).is_err() {
            wait(row);
        }
    }
    waiting
}

/// What held a projectile may not be back: a player who is offline, or a wall of a missing mod.
fn contact(row: &ProjectileRow, world: &World) -> Contact {
    let is_there = |body: BodyId| body == World::GROUND || world.block(body).is_some() || world.health(body) > 0;
    match (row.stuck_to, row.rests_on) {
        (Some((to, offset)), _) if is_there(to) => Contact::stuck(to, offset),
        (_, Some((first, second))) if is_there(first) && is_there(second) => Contact::Resting([first, second]),
        _ => Contact::Free,
    }
}
