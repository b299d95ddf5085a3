//! What a plugin can do to the game. Each change is an input, so it is recorded and a replay needs no plugin.

use bandolier::{BodyId, Cause, Damage, Edit, GroupId, Item, Quality, Refusal, StackId, TargetKind, Which};
use serde_json::Value as Json;

use super::{Arguments, Context, Outcome, Reply, item_data};
use crate::host::World;
use crate::value;

const MAX_COUNT: u64 = 10_000;
/// Of health, to give or to take.
const MAX_AMOUNT: f64 = 1e9;
/// A blast is much more work for the server than any other change.
const BLAST_EFFECTS: usize = 20;
/// A transfer asks the database several times.
const TRANSFER_EFFECTS: usize = 5;

pub(super) fn give(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (player, item, count) = (arguments.player(0, context)?, item(arguments, 1, 3, context)?, count(arguments, 2)?);
    Reply::of_change(context.host(1)?.edit(Edit::Give { player, item, count }))
}

pub(super) fn dress(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (player, item) = (arguments.player(0, context)?, item(arguments, 1, 2, context)?);
    Reply::of_change(context.host(1)?.edit(Edit::Dress { player, item }))
}

/// All that is asked for, or nothing, so that it can be a price.
pub(super) fn take(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let player = arguments.player(0, context)?;
    let which = if value::number(&arguments.0[1]).is_some() {
        Which::from(stack_id(arguments, 1)?)
    } else {
        Which::from(arguments.item(1, context)?)
    };
    let (count, host) = (count(arguments, 2)?, context.host(1)?);
    let carried = host.engine().player(player).into_iter().flat_map(|player| player.inventory().iter());
    let stacks = carried.map(|carried| &carried.stack).filter(|it| which == it.id.into() || which == it.item.id.into());
    let stacks: Vec<_> = stacks.map(|stack| (stack.id, u32::from(stack.count))).collect();
    let carried: u32 = stacks.iter().map(|(_, count)| count).sum();
    if carried < count {
        let name = context.shared.roster.label(player);
        return Ok(Reply::Refused(format!("{name} has {carried}, and needs {count}")));
    }
    let mut left = count;
    Reply::of_change(stacks.into_iter().try_for_each(|(stack, has)| {
        let count = left.min(has);
        left -= count;
        if count == 0 { Ok(()) } else { host.edit(Edit::Take { player, which: stack.into(), count }) }
    }))
}

pub(super) fn drop(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (at, item, count) = (arguments.point(0)?, item(arguments, 1, 3, context)?, count(arguments, 2)? as u16);
    let (is_cosmetic, host) = (context.world.catalog()[item.id].cosmetic, context.host(1)?);
    Reply::of_change(if is_cosmetic {
        Err(Refusal::Cosmetic)
    } else {
        host.edit(Edit::AddToGround { item, count, at })
    })
}

pub(super) fn set_data(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (player, stack, data) = (arguments.player(0, context)?, stack_id(arguments, 1)?, arguments.data(2, context)?);
    let carried = context.host(1)?.engine().player(player).and_then(|player| player.inventory().get(stack));
    let Some(mut state) = carried.map(|carried| carried.stack.item.state.clone()) else {
        return Reply::of_change(Err(Refusal::NotCarried));
    };
    item_data::set(&mut state, &context.plugin.name, data)?;
    Reply::of_change(context.host(0)?.edit(Edit::SetState { player, which: stack.into(), state }))
}

pub(super) fn hurt(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (target, amount) = (target(arguments, context)?, amount(arguments)?);
    let instigator = arguments.optional(2, |place| arguments.player(place, context))?;
    let host = context.host(1)?;
    Reply::of_change(target.and_then(|(body, kind)| {
        let mut damage = Damage::new(body, kind, amount, Cause::Other);
        damage.instigator = instigator;
        host.edit(Edit::Hurt(damage))
    }))
}

pub(super) fn heal(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (body, amount) = (character(arguments, context)?, amount(arguments)?);
    let host = context.host(1)?;
    let outcome = body.and_then(|body| host.heal(body, amount));
    if let (Ok(body), World::BetweenTicks(host)) = (body, &context.world) {
        context.shared.roster.note_health(body, &**host);
    }
    Reply::of_change(outcome)
}

pub(super) fn launch(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (target, velocity) = (target(arguments, context)?, arguments.point(1)?);
    let host = context.host(1)?;
    Reply::of_change(target.and_then(|(body, kind)| {
        if kind.is_mobile() { host.edit(Edit::Launch { body, velocity }) } else { Err(Refusal::Invalid) }
    }))
}

pub(super) fn teleport(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (body, to) = (character(arguments, context)?, arguments.point(1)?);
    let host = context.host(1)?;
    Reply::of_change(body.and_then(|body| host.teleport(body, to)))
}

pub(super) fn transfer(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (player, world) = (arguments.player(0, context)?, arguments.query(1, "a world's name")?);
    let exit = arguments.optional(2, |place| arguments.point(place))?;
    Reply::of_change(context.host(TRANSFER_EFFECTS)?.transfer(player, &world, exit))
}

pub(super) fn blast(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (at, item) = (arguments.point(0)?, arguments.item(1, context)?);
    let instigator = arguments.optional(2, |place| arguments.player(place, context))?;
    let def = &context.world.catalog()[item];
    if def.blast().is_none() {
        return Err(format!("{} doesn't explode", def.name));
    }
    Reply::of_change(context.host(BLAST_EFFECTS)?.edit(Edit::SetOff { item, at, instigator }))
}

pub(super) fn set_group(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let player = arguments.player(0, context)?;
    let spelt = arguments.0[1].as_string().and_then(|text| text.to_str().ok()?.parse().ok());
    let group = GroupId(spelt.map_or_else(|| arguments.whole(1, 0..=value::MAX_WHOLE), Ok)?);
    let host = context.host(1)?;
    let mut profile = Box::new(host.engine().player(player).map(|it| it.profile().clone()).unwrap_or_default());
    profile.group = group;
    Reply::of_change(host.edit(Edit::Profile { player, profile }))
}

fn item(arguments: &Arguments, place: usize, options: usize, context: &Context<'_>) -> Result<Item, String> {
    let (mut item, options) =
        (Item::new(arguments.item(place, context)?), arguments.options(options, &["quality", "data"], context)?);
    let quality = |json: &Json| Quality::try_from(u8::try_from(json.as_u64()?).ok()?).ok();
    item.quality = options.get("quality", "a whole number from 0 to 100", quality)?.unwrap_or_default();
    if let Some(data) = options.get("data", "plain data", Some)? {
        item_data::set(&mut item.state, &context.plugin.name, data.clone())?;
    }
    Ok(item)
}

fn count(arguments: &Arguments, place: usize) -> Result<u32, String> {
    Ok(arguments.optional(place, |place| arguments.whole(place, 1..=MAX_COUNT))?.unwrap_or(1) as u32)
}

fn stack_id(arguments: &Arguments, place: usize) -> Result<StackId, String> {
    arguments.whole(place, 0..=value::MAX_WHOLE).map(StackId).map_err(|_| arguments.expected(place, "a stack's `id`"))
}

fn amount(arguments: &Arguments) -> Result<u32, String> {
    Ok(arguments.number(1, 0.0..=MAX_AMOUNT)?.round() as u32)
}

/// The first argument. One that is dead, offline or gone is refused, and is no error.
fn target(arguments: &Arguments, context: &Context<'_>) -> Result<Result<(BodyId, TargetKind), Refusal>, String> {
    let Some(body) = arguments.body(0, context)? else { return Ok(Err(Refusal::Absent)) };
    let missing = if context.world.player_of_body(body).is_some() { Refusal::Dead } else { Refusal::Gone };
    Ok(context.world.kind(body).map(|kind| (body, kind)).ok_or(missing))
}

fn character(arguments: &Arguments, context: &Context<'_>) -> Result<Result<BodyId, Refusal>, String> {
    let target = target(arguments, context)?;
    Ok(target.and_then(|(body, kind)| if kind.is_character() { Ok(body) } else { Err(Refusal::Invalid) }))
}
