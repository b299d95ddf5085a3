//! From rows to a game. Servers and replays both start here, so whatever depends on order is the same in both.

use std::collections::BTreeSet;
use std::sync::Arc;

use bandolier::items::{Catalog, ItemId, Role};
use bandolier::{
    BodyId, Contact, Engine, Fire, Flight, Mannequin, MannequinPose, Mount, Placed, Projectile, ProjectileId,
    RagdollEffect, Tick,
};

use super::restore_stacks::{self, Stands};
use super::{BuildableRow, ProjectileRow, Rows, Settings};
use crate::{Records, Saved, SavedBuildable, SavedPlayer, Simulation, WorldError};

/// Loads `game`, with every player offline, and returns the rows that have to wait for other items.
pub(crate) fn restore<G: Simulation>(
    game: &mut G,
    catalog: &Arc<Catalog>,
    (settings, rows): (&Settings, &Rows),
    records: &mut Records,
) -> Result<Rows, WorldError> {
    if settings.game != G::NAME {
        return Err(WorldError::OtherGame { found: settings.game.clone(), expected: G::NAME });
    }
    let mut engine = Engine::new(catalog.clone(), settings.rules.clone()).starting_at(rows.clock.tick);
    engine.set_economy_key(settings.economy_key);
    engine.copy_useables(game.engine());
    let waiting = restore_engine(&mut engine, rows);

    let players =
        rows.players.iter().map(|row| SavedPlayer { player: row.seat, name: row.name.clone(), body: row.body });
    let buildables = rows.buildables.iter().filter_map(|row| {
        let placed = engine.placed(row.body)?.clone();
        let mut def = catalog[placed.item.id].buildable()?.clone();
        def.health = row.health;
        Some(SavedBuildable { body: row.body, placed, def })
    });
    let buildables = buildables.collect();
    let last_body = rows.buildables.iter().map(|row| row.body).fold(rows.clock.last_body, Ord::max);
    let handed_over = census(&engine);
    let saved = Saved { engine, players: players.collect(), buildables, last_body, records };
    game.load(saved).map_err(|cause| WorldError::Damaged(cause.to_string()))?;
    // Going on would write the game's own, empty engine over every item in the world.
    if census(game.engine()) != handed_over {
        return Err(WorldError::NotLoaded("the game's engine is not `Saved::engine`, as it was".to_owned()));
    }
    if let Some((body, _)) = game.engine().all_placed().find(|&(body, _)| game.body(body).is_none()) {
        return Err(WorldError::NotLoaded(format!("body {} of `Saved::buildables` was not made", body.0)));
    }
    Ok(waiting)
}

/// Enough to tell one engine from another.
fn census(engine: &Engine) -> (Tick, [usize; 4]) {
    let stacks = engine.players().map(|player| player.inventory().iter().count()).sum();
    (engine.now(), [engine.players().count(), stacks, engine.ground().len(), engine.all_placed().count()])
}

fn restore_engine(engine: &mut Engine, rows: &Rows) -> Rows {
    let (catalog, mut waiting) = (engine.catalog().clone(), Rows::empty(rows.clock.clone()));
    for row in &rows.players {
        engine.enroll(row.account);
        if let Some(profile) = &row.profile {
            profile.0.restore(engine, row.seat);
        }
    }
    // The engine gets chests before they are filled, and the other buildables once mannequins are dressed.
    let mut stands: Stands = rows.buildables.iter().map(|row| (row.body, placed(row, &catalog))).collect();
    let is_chest = |placed: &&Placed| catalog[placed.item.id].buildable().is_some_and(|def| def.storage.is_some());
    for (&body, placed) in &stands {
        if let Some(chest) = placed.as_ref().filter(is_chest) {
            engine.add_placed(body, chest.clone()).expect("each chest should be a buildable, and appear once");
        }
    }
    waiting.stacks = restore_stacks::restore(engine, &rows.stacks, &mut stands, &catalog);
    waiting.projectiles = restore_projectiles(engine, &rows.projectiles, &stands);
    for row in &rows.buildables {
        match stands.remove(&row.body).flatten() {
            Some(_) if engine.placed(row.body).is_some() => {}
            Some(placed) => engine.add_placed(row.body, placed).expect("each buildable should be one, and appear once"),
            None => waiting.buildables.push(BuildableRow { waiting: true, fires_at: None, ..row.clone() }),
        }
    }
    // A fire is not an item, so one whose mod is missing is simply out.
    for row in &rows.fires {
        let Some(item) = catalog.by_guid(row.item) else { continue };
        let mut fire = Fire::new(row.id, item, row.at, row.radius, row.damage, row.lit_at..row.ends_at);
        fire.instigator = row.instigator;
        _ = engine.restore_fire(fire);
    }
    engine.discard_pending_events();
    engine.discard_pending_changes();
    waiting
}

/// `None` if its item is missing, or no longer a buildable.
pub(super) fn placed(row: &BuildableRow, catalog: &Catalog) -> Option<Placed> {
    let item = row.item.resolve(catalog)?;
    let def = catalog[item.id].buildable()?;
    let mut placed = Placed::new(item, row.at, row.yaw).owned_by(row.owner, row.group);
    placed.fires_at = row.fires_at;
    placed.mount =
        row.mount.as_ref().filter(|_| def.charge().is_some()).map(|it| Mount::new(it.body, it.offset, it.yaw));
    if def.role == Role::Mannequin {
        let mut mannequin = Mannequin::default();
        mannequin.pose = row.pose.map(MannequinPose).unwrap_or_default();
        mannequin.cosmetics = row.cosmetics.as_ref().map(|json| json.0.resolve(catalog)).unwrap_or_default();
        placed.mannequin = Some(Box::new(mannequin));
    }
    Some(placed)
}

fn restore_projectiles(engine: &mut Engine, rows: &[ProjectileRow], stands: &Stands) -> Vec<ProjectileRow> {
    let (now, catalog) = (engine.now(), engine.catalog().clone());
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
        let mut projectile = projectile(row, item, contact(row, stands));
        (projectile.id, projectile.thrown_at, projectile.ends_at) =
            (id, resumed(row.thrown_at), row.ends_at.map(resumed));
        if engine.restore_projectile(projectile).is_err() {
            wait(row);
        }
    }
    waiting
}

pub(super) fn projectile(row: &ProjectileRow, item: ItemId, contact: Contact) -> Projectile {
    let mut flight = Flight::free(row.position, row.velocity);
    flight.contact = contact;
    let id = ProjectileId { thrower: row.thrower, serial: row.serial };
    let mut projectile = Projectile::new(id, item, flight, row.thrown_at, row.ends_at);
    projectile.blast = row.blast.as_ref().map(|json| Box::new(json.0.resolve()));
    projectile.bursts = row.bursts;
    projectile.ragdoll = row.ragdoll.map(RagdollEffect);
    projectile
}

/// A projectile falls if it lay on a buildable that now waits. One that is stuck notices by itself that its body is gone.
fn contact(row: &ProjectileRow, stands: &Stands) -> Contact {
    let is_there = |body: BodyId| stands.get(&body).is_none_or(Option::is_some);
    match (row.stuck_to, row.rests_on) {
        (Some((to, offset)), _) if is_there(to) => Contact::stuck(to, offset),
        (_, Some((first, second))) if is_there(first) && is_there(second) => Contact::Resting([first, second]),
        _ => Contact::Free,
    }
}
