//! From a running game to rows.

use bandolier::items::Catalog;
use bandolier::{BodyId, Contact, Item, Placed, Player, Profile, Projectile, TargetKind, Vec3};
use bandolier_world::scenario::Names;
use bandolier_world::{Block, Character, Game, Kit};

use super::json::{BlastJson, CosmeticsJson, Json, ProfileJson};
use super::{
    BlockRow, BuildableRow, Clock, CreatureRow, Cuboid, Fixed, Key, KitRow, Physique, Place, PlayerRow, ProjectileRow,
    Rows, SavedItem, Snapshot, StackRow,
};

/// The whole game.
pub(crate) fn snapshot(game: &Game, names: &Names) -> Snapshot {
    let catalog = game.engine.catalog();
    let fixed = Fixed {
        rules: game.engine.rules().clone(),
        economy_key: game.engine.economy_key(),
        item_names: catalog.iter().map(|(_, def)| (def.guid, def.name.clone())).collect(),
        body_names: names.iter().map(|(body, name)| (body, name.to_owned())).collect(),
        spawn_points: game.spawn_points.clone(),
        safe_zones: game.world.safe_zones().iter().map(|zone| (zone.center, zone.radius)).collect(),
        kit: kit(&game.kit, catalog),
    };
    Snapshot { fixed, rows: rows(game, &keys(game)) }
}

pub(crate) fn kit(kit: &Kit, catalog: &Catalog) -> Vec<KitRow> {
    let row = |item, count, worn| KitRow { item: SavedItem::of(item, catalog), count, worn };
    let worn = kit.wears.iter().map(|item| row(item, 1, true));
    worn.chain(kit.carries.iter().map(|(item, count)| row(item, *count, false))).collect()
}

/// The key of everything in the game, in order.
pub(crate) fn keys(game: &Game) -> Vec<Key> {
    let Game { engine, world, .. } = game;
    let mut keys: Vec<_> = engine.players().flat_map(|it| [Key::Player(it.id()), Key::Belongings(it.id())]).collect();
    keys.extend(world.blocks().map(|(body, _)| Key::Body(body)));
    keys.extend(world.characters().map(|(body, _)| Key::Body(body)).filter(|&key| exists(game, key)));
    keys.extend(engine.ground().map(|ground| Key::Ground(ground.stack.id)));
    keys.extend(engine.projectiles().map(|projectile| Key::Projectile(projectile.id)));
    keys.sort_unstable();
    keys
}

/// Whether the game has anything to save under a key.
pub(crate) fn exists(game: &Game, key: Key) -> bool {
    match key {
        Key::Player(player) | Key::Belongings(player) => game.engine.player(player).is_some(),
        Key::Body(body) => game.world.block(body).is_some() || creature(game, body).is_some(),
        Key::Ground(stack) => game.engine.ground_stack(stack).is_some(),
        Key::Projectile(id) => game.engine.projectile(id).is_some(),
    }
}

/// The rows under these keys.
pub(crate) fn rows(game: &Game, keys: &[Key]) -> Rows {
    let Game { engine, world, .. } = game;
    let catalog = &**engine.catalog();
    let mut rows = Rows::empty(Clock { tick: engine.now(), last_body: BodyId(world.next_id().0 - 1) });
    for &key in keys {
        match key {
            Key::Player(id) => rows.players.extend(engine.player(id).map(|player| player_row(game, player))),
            Key::Belongings(id) => engine.player(id).into_iter().for_each(|it| add_belongings(it, catalog, &mut rows)),
            Key::Body(body) => match (world.block(body), engine.placed(body)) {
                (Some(block), Some(placed)) => add_buildable(body, block, placed, catalog, &mut rows),
                (Some(block), None) => {
                    let &Block { kind, blocks_walking, .. } = block;
                    rows.blocks.push(BlockRow { body, kind, cuboid: cuboid(block), blocks_walking });
                }
                (None, _) => rows.creatures.extend(creature(game, body).map(|it| creature_row(body, it))),
            },
            Key::Ground(id) => rows.stacks.extend(engine.ground_stack(id).map(|ground| {
                stack_row(
                    &ground.stack.item,
                    ground.stack.count,
                    Place::Ground { id: Some(id), at: ground.at },
                    catalog,
                )
            })),
            Key::Projectile(id) => rows.projectiles.extend(engine.projectile(id).map(|it| projectile_row(it, catalog))),
        }
    }
    rows
}

fn creature(game: &Game, body: BodyId) -> Option<&Character> {
    game.world.character(body).filter(|character| character.kind != TargetKind::Player)
}

fn physique(&Character { motion, health, max_health, .. }: &Character) -> Physique {
    Physique { position: motion.position, velocity: motion.velocity, grounded: motion.grounded, health, max_health }
}

fn cuboid(&Block { center, size, yaw, health, .. }: &Block) -> Cuboid {
    Cuboid { center, size, yaw, health }
}

fn stack_row(item: &Item, count: u16, place: Place, catalog: &Catalog) -> StackRow {
    StackRow { item: SavedItem::of(item, catalog), count, place, waiting: false }
}

fn player_row(game: &Game, player: &Player) -> PlayerRow {
    let (seat, profile) = (player.id(), player.profile());
    PlayerRow {
        seat,
        account: player.account(),
        name: game.name(seat).to_owned(),
        physique: game.character(seat).map(physique),
        profile: (*profile != Profile::default()).then(|| ProfileJson::of(profile, game.engine.catalog())),
    }
}

fn creature_row(body: BodyId, character: &Character) -> CreatureRow {
    CreatureRow {
        body,
        kind: character.kind,
        physique: physique(character),
        speed_multiplier: character.speed_multiplier,
        temper: Some(character.temper),
        nest: character.nest.map(|nest| (nest.at, nest.delay.0)),
    }
}

fn add_belongings(owner: &Player, catalog: &Catalog, rows: &mut Rows) {
    let player = owner.id();
    for (slot, garment) in owner.outfit().iter() {
        rows.stacks.push(stack_row(&garment.item, 1, Place::Worn { player, slot }, catalog));
    }
    for carried in owner.inventory().iter() {
        let place = Place::Carried { id: Some(carried.stack.id), player, cell: Some(carried.cell) };
        rows.stacks.push(stack_row(&carried.stack.item, carried.stack.count, place, catalog));
    }
}

fn add_buildable(body: BodyId, block: &Block, placed: &Placed, catalog: &Catalog, rows: &mut Rows) {
    let mannequin = placed.mannequin.as_deref();
    let cosmetics = mannequin.map(|it| &it.cosmetics).filter(|slots| slots.iter().next().is_some());
    rows.buildables.push(BuildableRow {
        body,
        item: SavedItem::of(&placed.item, catalog),
        cuboid: cuboid(block),
        owner: placed.owner,
        group: placed.group,
        pose: mannequin.map(|it| it.pose.0),
        cosmetics: cosmetics.map(|slots| Json(Box::new(CosmeticsJson::of(slots, catalog)))),
        waiting: false,
    });
    let at = block.center - Vec3::Y * block.size.y / 2.0;
    for (slot, item) in mannequin.iter().flat_map(|it| it.garments.iter()) {
        rows.stacks.push(stack_row(item, 1, Place::Mannequin { body, slot, at }, catalog));
    }
}

fn projectile_row(projectile: &Projectile, catalog: &Catalog) -> ProjectileRow {
    let (rests_on, stuck_to) = match projectile.flight.contact {
        Contact::Resting([first, second]) => (Some((first, second)), None),
        Contact::Stuck { to, offset, .. } => (None, Some((to, offset))),
        _ => (None, None),
    };
    ProjectileRow {
        thrower: projectile.id.thrower,
        serial: projectile.id.serial,
        item: catalog[projectile.item].guid,
        position: projectile.flight.position,
        velocity: projectile.flight.velocity,
        rests_on,
        stuck_to,
        thrown_at: projectile.thrown_at,
        ends_at: projectile.ends_at,
        blast: projectile.blast.as_deref().map(BlastJson::of),
        ragdoll: projectile.ragdoll.map(|effect| effect.0),
        waiting_since: None,
    }
}
