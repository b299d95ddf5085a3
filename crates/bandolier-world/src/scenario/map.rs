//! Building a file's map into a game.

use std::sync::Arc;

use bandolier::items::{ItemId, Role};
use bandolier::{Account, BodyId, Engine, GroupId, Mannequin, Placed, Rules, TargetKind, Tick};
use bandolier_level::Level;
use glam::Vec3;

use super::error::Fault;
use super::format::{self, File, Label, text};
use super::items::Items;
use super::{Names, cast};
use crate::{Block, Character, Game, Kit, Nest, SafeZone};

/// The health of a vehicle, resource or object that doesn't give its own.
const DEFAULT_HEALTH: u32 = 100;

/// A game made from a scenario file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Map {
    /// The game, before its first tick.
    pub game: Game,
    /// What the file calls its bodies.
    pub names: Names,
    /// The items that the file uses, once each. Show their [warnings](bandolier::items::Catalog::warnings).
    pub items: Vec<ItemId>,
    /// The items that were left out under `skip_missing_items`, as the file names them. Tell the user.
    pub left_out: Vec<String>,
}

impl Map {
    pub(super) fn with_items(self, items: Items) -> Self {
        Self { items: Vec::from_iter(items.used), left_out: Vec::from_iter(items.left_out), ..self }
    }

    fn name(&mut self, body: BodyId, name: Option<&Label>) {
        if let Some(name) = name {
            self.names.insert(body, text(name));
        }
    }
}

/// `seat_players` runs before the buildables are made, so that they can have owners.
pub(super) fn build(
    file: &File,
    items: &mut Items,
    level: Option<Arc<Level>>,
    rules: Rules,
    seat_players: impl FnOnce(&mut Game, &mut Items) -> Result<(), Fault>,
) -> Result<Map, Fault> {
    let mut game = Game::new(items.catalog.clone(), rules);
    game.engine.set_economy_key(file.economy_key.map(|key| key.0));
    game.spawn_points = match &level {
        Some(level) if file.spawn_points.is_empty() => level.spawn_points().to_vec(),
        _ => file.spawn_points.iter().map(|point| point.0).collect(),
    };
    game.world.set_level(level);
    game.kit = kit(&file.kit, items, game.engine.rules())?;
    seat_players(&mut game, items)?;
    if game.spawn_points.is_empty() {
        game.spawn_points.extend(game.world.level().and_then(|level| super::level::default_spawn_point(level)));
    }

    let mut map = Map { game, names: Names::default(), items: Vec::new(), left_out: Vec::new() };
    for (kind, entry) in file.blocks() {
        let body = map.game.world.add_block(block(kind, entry));
        map.name(body, entry.name.as_ref());
    }
    for (kind, entry) in file.beasts() {
        let body = map.game.world.add_character(beast(kind, entry, map.game.world.unburied(entry.at.0)));
        map.name(body, entry.name.as_ref());
    }
    for entry in &file.buildable {
        if let Some(body) = items.unless_skipped(&entry.item, |items| buildable(entry, items, &mut map.game))? {
            map.name(body, entry.name.as_ref());
        }
    }
    for entry in &file.ground {
        if let Some((item, count)) = items.unless_skipped(&entry.item, |items| items.stack(&entry.item))? {
            map.game.engine.add_to_ground(item, count as u16, map.game.world.unburied(entry.at.0));
        }
    }
    for zone in &file.safe_zone {
        map.game.world.add_safe_zone(SafeZone::new(zone.at.0, zone.radius.0));
    }
    Ok(map)
}

/// A game leaves out in silence what doesn't fit, so the kit is tried on a stand-in first.
fn kit(entry: &format::Kit, items: &mut Items, rules: &Rules) -> Result<Kit, Fault> {
    let mut engine = Engine::new(items.catalog.clone(), rules.clone());
    let player = engine.enroll(Account::named(""));
    cast::outfit(&mut engine, player, &entry.wears, &entry.carries, items)
}

fn block(kind: Option<TargetKind>, entry: &format::Block) -> Block {
    let (at, size) = (entry.at.0, entry.size.0);
    let health = entry.health.as_ref().map_or(DEFAULT_HEALTH, |health| health.get_ref().0);
    kind.map_or(Block::solid(at, size), |kind| Block::target(kind, at, size, health)).turned(entry.yaw.0)
}

fn beast(kind: TargetKind, entry: &format::Beast, feet: Vec3) -> Character {
    let mut beast = Character::new(kind, feet);
    beast.temper = entry.temper.unwrap_or(beast.temper);
    beast.nest = entry.respawn_seconds.map(|delay| Nest::new(feet, delay.0 - Tick(0)));
    entry.health.map_or(beast, |health| beast.with_health(health.0))
}

fn buildable(entry: &format::Buildable, items: &mut Items, game: &mut Game) -> Result<BodyId, Fault> {
    let (item, catalog) = (items.one(&entry.item)?, items.catalog.clone());
    let name = &catalog[item.id].name;
    let is_not = |what: &str| Fault::at(&entry.item.item, format_args!("`{name}` is not {what}"));
    let not_buildable = || is_not("a structure, barricade, mannequin or charge");
    let def = catalog[item.id].buildable().ok_or_else(not_buildable)?;

    let owner = entry.owner.as_ref().and_then(|name| game.engine.player_of_account(Account::named(text(name))));
    let owners_group = owner.and_then(|owner| game.engine.player(owner)).map(|owner| owner.profile().group);
    let group = entry.group.map(|group| GroupId(group.0.into())).or(owners_group).unwrap_or_default();
    let mut placed = Placed::new(item, entry.at.0, entry.yaw.0).owned_by(owner, group);
    if !entry.wears.is_empty() || entry.pose.is_some() || entry.mirrored {
        if def.role != Role::Mannequin {
            return Err(is_not("a mannequin, so it has no clothes or pose"));
        }
        let mut mannequin = Mannequin::default();
        mannequin.garments = items.outfit(&entry.wears)?;
        mannequin.pose = entry.pose.unwrap_or_default().pose(entry.mirrored);
        placed.mannequin = Some(Box::new(mannequin));
    }

    if !entry.holds.is_empty() && def.storage.is_none() {
        return Err(is_not("of `Type Storage`, so it holds nothing"));
    }

    let body = game.build(placed, entry.size.map(|size| size.0)).map_err(|_| not_buildable())?;
    if let Some((health, &block)) = entry.health.zip(game.world.block(body)) {
        game.world.put_block(body, Block { health: health.0, ..block });
    }
    for stock in &entry.holds {
        items.unless_skipped(stock, |items| {
            let (item, count) = items.stack(stock)?;
            let cause = format_args!("{count} × `{}` won't fit in `{name}`", catalog[item.id].name);
            game.engine.give_to_storage(body, item, count).map_err(|_| Fault::at(&stock.item, cause))
        })?;
    }
    Ok(body)
}
