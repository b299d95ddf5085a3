//! What a plugin can see of the game. Each answer is a copy.

use bandolier::{BodyId, GroupId, Stack, TargetKind, Vec3};
use bandolier_server::json::{Naming, short};
use serde_json::{Value, json};

use super::{Arguments, Context, Outcome, Reply, item_data};
use crate::{topic, value};

/// In metres.
const MAX_RADIUS: f64 = 500.0;
/// Looking over this many stacks on the ground costs a step.
const STACKS_A_STEP: usize = 16;
const PLAYER_FIELDS: usize = 11;
const ITEM_FIELDS: usize = 5;

pub(super) fn time(context: &mut Context<'_>, _: &Arguments) -> Outcome {
    Reply::of(context.shared.time())
}

pub(super) fn players(context: &mut Context<'_>, _: &Arguments) -> Outcome {
    let roster = &context.shared.roster;
    Reply::of(roster.online().iter().map(|&player| roster.label(player)).collect::<Vec<_>>())
}

pub(super) fn player(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (roster, world) = (&context.shared.roster, &context.world);
    let found = roster.find_player(&arguments.query(0, "a player's name")?, world);
    let Some(player) = found.and_then(|player| world.player(player)) else { return Reply::of(Value::Null) };
    let held = player.hand().and_then(|hand| player.inventory().get(hand.stack()));
    let (held, lua) = (held.map_or(Value::Null, |carried| stack(&carried.stack, context)), context.lua);
    let at = player.body().and_then(|body| world.geometry().pose(body)).map_or(Value::Null, |it| point(it.position));
    let parts = [("at", at), ("aim", point(player.aim())), ("group", group(player.profile().group)), ("holds", held)];
    let wears = player.outfit().iter().map(|(slot, it)| (slot.name(), world.catalog()[it.item.id].name.as_str()));
    let table = lua.create_table_with_capacity(0, PLAYER_FIELDS).and_then(|table| {
        table.raw_set("name", &*roster.label(player.id()))?;
        table.raw_set("display_name", roster.display_name(player.id()))?;
        table.raw_set("account", player.account().to_string())?;
        table.raw_set("online", player.body().is_some())?;
        table.raw_set("alive", player.is_alive())?;
        table.raw_set("health", player.body().and_then(|body| roster.health(body, world)).unwrap_or(0))?;
        table.raw_set("wears", lua.create_table_from(wears)?)?;
        for (key, part) in &parts {
            table.raw_set(*key, value::to_lua(lua, part)?)?;
        }
        Ok(table)
    });
    let inner = parts.iter().map(|(_, part)| value::size(part) - 1).sum::<usize>() + player.outfit().iter().count();
    Ok(Reply::Table(table, 1 + PLAYER_FIELDS + inner))
}

pub(super) fn inventory(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let player = context.world.player(arguments.player(0, context)?);
    let carried = player.into_iter().flat_map(|player| player.inventory().iter());
    Reply::of(carried.map(|carried| stack(&carried.stack, context)).collect::<Vec<_>>())
}

pub(super) fn count(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (player, item) = (arguments.player(0, context)?, arguments.item(1, context)?);
    Reply::of(context.world.player(player).map_or(0, |player| player.inventory().count(item)))
}

pub(super) fn body(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let name = arguments.query(0, "the name of a player or another body")?;
    let body = context.shared.roster.find_body(&name, &context.world).flatten();
    Reply::of(body.and_then(|body| describe(body, context.world.kind(body), context)))
}

pub(super) fn near(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (center, radius) = (arguments.point(0)?, arguments.number(1, 0.0..=MAX_RADIUS)? as f32);
    let kind = arguments.optional(2, |place| {
        let (name, names) = (arguments.name(place, "a kind")?, TargetKind::ALL.map(TargetKind::name));
        let kind = TargetKind::ALL.into_iter().find(|kind| kind.name() == name);
        kind.ok_or_else(|| format!("there is no kind `{name}`: {}", topic::hint(&name, names)))
    })?;
    let mut targets = Vec::new();
    context.world.geometry().targets_within(center, radius, &mut targets);
    context.meter.add_steps(targets.len())?;
    targets.retain(|target| target.point.distance(center) <= radius && kind.is_none_or(|kind| kind == target.kind));
    targets.sort_by(|a, b| a.point.distance(center).total_cmp(&b.point.distance(center)).then(a.body.cmp(&b.body)));
    let mut found = Vec::new();
    for target in targets {
        context.meter.add_steps(1)?;
        if let Some(mut body) = describe(target.body, Some(target.kind), context) {
            body["distance"] = short(json!(target.point.distance(center)));
            found.push(body);
        }
    }
    Reply::of(found)
}

pub(super) fn ground(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (center, radius) = (arguments.point(0)?, arguments.number(1, 0.0..=MAX_RADIUS)? as f32);
    context.meter.add_steps(context.world.ground().len() / STACKS_A_STEP)?;
    let mut near: Vec<_> = context.world.ground().filter(|ground| ground.at.distance(center) <= radius).collect();
    near.sort_by(|a, b| a.at.distance(center).total_cmp(&b.at.distance(center)).then(a.stack.id.cmp(&b.stack.id)));
    let described = near.into_iter().map(|ground| {
        let mut fields = stack(&ground.stack, context);
        fields["at"] = point(ground.at);
        fields
    });
    Reply::of(described.collect::<Vec<_>>())
}

pub(super) fn item(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let catalog = context.world.catalog();
    let Ok(item) = catalog.find(&arguments.query(0, "an item's name")?) else { return Reply::of(Value::Null) };
    let (def, lua) = (&catalog[item], context.lua);
    let table = lua.create_table_with_capacity(0, ITEM_FIELDS).and_then(|table| {
        table.raw_set("name", def.name.as_str())?;
        table.raw_set("display_name", def.display_name.as_str())?;
        table.raw_set("type", def.type_name.as_str())?;
        table.raw_set("stack_size", def.stack_size)?;
        let keys = def.keys().map(|(key, value)| (key.to_lowercase(), value.unwrap_or("")));
        table.raw_set("keys", lua.create_table_from(keys)?)?;
        Ok(table)
    });
    Ok(Reply::Table(table, 1 + ITEM_FIELDS + def.keys().count()))
}

fn describe(body: BodyId, kind: Option<TargetKind>, context: &Context<'_>) -> Option<Value> {
    let (roster, world) = (&context.shared.roster, &context.world);
    let (at, placed, naming) = (world.geometry().pose(body)?.position, world.placed(body), roster.naming(world));
    let player = world.player_of_body(body).and_then(|player| world.player(player));
    Some(json!({
        "name": naming.body(body),
        "kind": kind.map_or("solid", TargetKind::name),
        "at": point(at),
        "health": roster.health(body, world),
        "item": placed.map(|placed| naming.item(placed.item.id)),
        "owner": placed.and_then(|placed| placed.owner).map(|owner| roster.label(owner)),
        "group": group(placed.map(|it| it.group).or(player.map(|it| it.profile().group)).unwrap_or_default()),
    }))
}

fn stack(stack: &Stack, context: &Context<'_>) -> Value {
    json!({
        "id": stack.id.0,
        "item": context.world.catalog()[stack.item.id].name,
        "count": stack.count,
        "quality": stack.item.quality.percent(),
        "data": item_data::get(&stack.item.state, &context.plugin.name),
    })
}

fn point(point: Vec3) -> Value {
    short(json!(point))
}

/// As text, if a number would lose digits and so equal another group's.
fn group(group: GroupId) -> Value {
    if group.0 <= value::MAX_WHOLE { group.0.into() } else { group.0.to_string().into() }
}
