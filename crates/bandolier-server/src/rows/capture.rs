//! From a running game to rows.

use bandolier::items::Catalog;
use bandolier::{BodyId, Carried, Contact, Engine, Fire, Placed, Player, Profile, Projectile};
use bandolier_net::Authority;
use bandolier_world::Names;

use super::json::{BlastJson, CosmeticsJson, Json, ProfileJson};
use super::{
    BuildableRow, Clock, FireRow, Key, MountColumns, Place, PlayerRow, ProjectileRow, Rows, SavedItem, Settings,
    Snapshot, StackRow,
};
use crate::{Records, Save, Simulation};

/// A game that has never been saved, whole.
pub(crate) fn snapshot<G: Simulation>(game: &G, names: &Names) -> Snapshot {
    let mut records = Records::default();
    let mut rows = capture(game, &keys(game), &mut records, true);
    super::waiting::capture(game.engine(), &mut rows);
    Snapshot { settings: settings(game, names), rows, records: records.rows() }
}

/// A game's seats, and none of its things.
pub(crate) fn roster(game: &impl Simulation, names: &Names) -> Snapshot {
    let keys: Vec<_> = game.engine().players().map(|player| Key::Player(player.id())).collect();
    Snapshot { settings: settings(game, names), rows: rows(game, &keys, &mut Records::default()), records: Vec::new() }
}

fn settings<G: Simulation>(game: &G, names: &Names) -> Settings {
    let engine = game.engine();
    Settings {
        game: G::NAME.to_owned(),
        rules: engine.rules().clone(),
        economy_key: engine.economy_key(),
        item_names: item_names(engine.catalog()).collect(),
        body_names: names.iter().map(|(body, name)| (body, name.to_owned())).collect(),
    }
}

pub(crate) fn item_names(catalog: &Catalog) -> impl Iterator<Item = (bandolier::items::Guid, String)> {
    catalog.iter().map(|(_, def)| (def.guid, def.name.clone()))
}

/// The key of everything in the game, in order.
pub(crate) fn keys(game: &impl Authority) -> Vec<Key> {
    let engine = game.engine();
    let mut keys: Vec<_> = engine.players().flat_map(|it| [Key::Player(it.id()), Key::Belongings(it.id())]).collect();
    keys.extend(game.bodies().chain(engine.all_placed().map(|(body, _)| body)).map(|body| Key::of_body(engine, body)));
    keys.extend(engine.ground().map(|ground| Key::Ground(ground.stack.id)));
    keys.extend(engine.projectiles().chain(engine.cooking()).map(|projectile| Key::Projectile(projectile.id)));
    keys.extend(engine.fires().map(|fire| Key::Fire(fire.id)));
    keys.sort_unstable();
    keys.dedup();
    keys
}

impl Key {
    pub(crate) fn of_body(engine: &Engine, body: BodyId) -> Self {
        engine.player_of_body(body).map_or(Self::Body(body), Self::Player)
    }

    /// Whether the game has anything to save under it.
    pub(crate) fn exists(self, game: &impl Authority) -> bool {
        let engine = game.engine();
        match self {
            Self::Player(player) | Self::Belongings(player) => engine.player(player).is_some(),
            Self::Body(body) => engine.placed(body).is_some() || game.body(body).is_some(),
            Self::Fire(id) => engine.fire(id).is_some(),
            Self::Ground(stack) => engine.ground_stack(stack).is_some(),
            Self::Projectile(id) => engine.projectile_or_cooking(id).is_some(),
        }
    }
}

/// The rows under these keys. What the game has of its own under them goes to `records`.
pub(crate) fn rows(game: &impl Simulation, keys: &[Key], records: &mut Records) -> Rows {
    capture(game, keys, records, false)
}

fn capture(game: &impl Simulation, keys: &[Key], records: &mut Records, is_first: bool) -> Rows {
    let (engine, catalog) = (game.engine(), &**game.engine().catalog());
    let mut rows = Rows::empty(Clock { tick: engine.now(), last_body: game.last_body() });
    for &key in keys {
        match key {
            Key::Player(id) => rows.players.extend(engine.player(id).map(|player| player_row(game, player))),
            Key::Belongings(id) => {
                if let Some(player) = engine.player(id) {
                    add_belongings(player, catalog, &mut rows);
                }
            }
            Key::Body(body) => {
                if let Some(placed) = engine.placed(body) {
                    add_buildable(game, body, placed, &mut rows);
                }
            }
            Key::Fire(id) => rows.fires.extend(engine.fire(id).map(|fire| fire_row(fire, catalog))),
            Key::Ground(id) => rows.stacks.extend(engine.ground_stack(id).map(|ground| {
                let place = Place::Ground { id: Some(id), at: ground.at };
                let row = StackRow::of(&ground.stack.item, ground.stack.count, place, catalog);
                StackRow { dropped_at: ground.dropped_at, ..row }
            })),
            Key::Projectile(id) => {
                rows.projectiles.extend(engine.projectile_or_cooking(id).map(|it| projectile_row(it, catalog)))
            }
        }
    }
    game.save(&mut Save { keys, players: &mut rows.players, records, is_first });
    rows
}

fn player_row(game: &impl Authority, player: &Player) -> PlayerRow {
    let seat = player.id();
    let is_plain = *player.profile() == Profile::default() && player.inventory().pouches().next().is_none();
    PlayerRow {
        seat,
        account: player.account(),
        name: game.name(seat).to_owned(),
        body: None,
        profile: (!is_plain).then(|| ProfileJson::of(player, game.engine().catalog())),
    }
}

fn add_belongings(owner: &Player, catalog: &Catalog, rows: &mut Rows) {
    let player = owner.id();
    for (slot, garment) in owner.outfit().iter() {
        rows.stacks.push(StackRow::of(&garment.item, 1, Place::Worn { player, slot }, catalog));
    }
    for carried in owner.inventory().iter() {
        let place = Place::Carried { id: Some(carried.stack.id), player, cell: Some(carried.cell) };
        rows.stacks.push(StackRow::of(&carried.stack.item, carried.stack.count, place, catalog));
    }
}

pub(super) fn buildable_row(body: BodyId, placed: &Placed, health: u32, catalog: &Catalog) -> BuildableRow {
    let mannequin = placed.mannequin.as_deref();
    let cosmetics = mannequin.map(|it| &it.cosmetics).filter(|slots| slots.iter().next().is_some());
    BuildableRow {
        body,
        item: SavedItem::of(&placed.item, catalog),
        at: placed.at,
        yaw: placed.yaw,
        health,
        owner: placed.owner,
        group: placed.group,
        pose: mannequin.map(|it| it.pose.0),
        cosmetics: cosmetics.map(|slots| Json(Box::new(CosmeticsJson::of(slots, catalog)))),
        waiting: false,
        mount: placed.mount.map(|it| MountColumns { body: it.body, offset: it.offset, yaw: it.yaw }),
        fires_at: placed.fires_at,
    }
}

fn add_buildable(game: &impl Authority, body: BodyId, placed: &Placed, rows: &mut Rows) {
    let catalog = game.engine().catalog();
    let (def, mannequin) = (catalog[placed.item.id].buildable(), placed.mannequin.as_deref());
    // A host may make the body a tick late.
    let health = game.body(body).map(|it| it.health).or(def.map(|def| def.health)).unwrap_or_default();
    rows.buildables.push(buildable_row(body, placed, health, catalog));
    let at = placed.at.with_y(placed.at.y - def.map_or(0.0, |def| def.size.y / 2.0));
    for (slot, item) in mannequin.iter().flat_map(|it| it.garments.iter()) {
        rows.stacks.push(StackRow::of(item, 1, Place::Mannequin { body, slot, at }, catalog));
    }
    for Carried { stack, cell, .. } in placed.stored() {
        let place = Place::Stored { id: Some(stack.id), body, cell: Some(*cell), at };
        rows.stacks.push(StackRow::of(&stack.item, stack.count, place, catalog));
    }
}

fn fire_row(
    &Fire { id, item, at, radius, damage, instigator, lit_at, ends_at, .. }: &Fire,
    catalog: &Catalog,
) -> FireRow {
    FireRow { id, item: catalog[item].guid, at, radius, damage, instigator, lit_at, ends_at }
}

pub(super) fn projectile_row(projectile: &Projectile, catalog: &Catalog) -> ProjectileRow {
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
        bursts: projectile.bursts,
    }
}
