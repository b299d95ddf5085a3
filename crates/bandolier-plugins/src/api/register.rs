//! How a plugin asks to be called: handlers, commands, useables and timers.

use bandolier::items::UseableKind;
use bandolier::{TICK, Tick};
use serde_json::Value as Json;

use super::{Arguments, Context, Outcome, Reply};
use crate::plugin::{Command, Timer, Use};
use crate::topic::{self, Topic};
use crate::value;

const MAX_HANDLERS: usize = 1000;
const MAX_TIMERS: usize = 10_000;
/// In seconds: a year.
const LONGEST_TIMER: f64 = 365.0 * 86_400.0;

pub(super) fn on(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (name, handler) = (arguments.name(0, "an event's name")?, arguments.function(1)?);
    let topic = Topic::event(&name).ok_or_else(|| {
        format!("there is no event `{name}`: {}", topic::hint(&name, Topic::events().iter().copied()))
    })?;
    check_can_register(context)?;
    context.plugin.handlers.add(topic, handler);
    Ok(Reply::Nothing)
}

pub(super) fn before(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (name, handler) = (arguments.name(0, "an attempt's name")?, arguments.function(1)?);
    let topic = Topic::question(&name).ok_or_else(|| {
        format!("there is no attempt `{name}`: {}", topic::hint(&name, Topic::questions().iter().copied()))
    })?;
    check_can_register(context)?;
    context.plugin.handlers.add(topic, handler);
    Ok(Reply::Nothing)
}

pub(super) fn command(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let name = arguments.name(0, "a command's name")?.trim_start_matches('/').to_lowercase();
    if !(1..=32).contains(&name.chars().count()) || !name.chars().all(|it| it.is_alphanumeric() || "_-".contains(it)) {
        return Err(arguments.expected(0, "one word of up to 32 letters, digits, `_` and `-`"));
    }
    let options = arguments.options(1, &["usage", "help", "everyone"], context)?;
    let text = |key| options.get(key, "text", Json::as_str).map(|it| value::line(it.unwrap_or("").as_bytes(), 100));
    let command = Command {
        usage: text("usage")?,
        help: text("help")?,
        is_for_everyone: options.flag("everyone")?.unwrap_or(false),
        handler: arguments.function(2)?,
    };
    check_can_register(context)?;
    match context.shared.command_owners.get(&name).filter(|&owner| owner.as_ref() != Some(&context.plugin.name)) {
        Some(Some(plugin)) => Err(format!("{plugin}.luau has the command `{name}` already")),
        Some(None) => Err(format!("`{name}` is one of the server's own commands")),
        None => match context.plugin.handlers.commands.insert(name.clone(), command) {
            Some(_) => Err(format!("this plugin has the command `{name}` already")),
            None => Ok(Reply::Nothing),
        },
    }
}

pub(super) fn useable(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let def = &context.world.catalog()[arguments.item(0, context)?];
    let consumes = arguments.options(1, &["consumes"], context)?.flag("consumes")?.unwrap_or(true);
    let (name, handler) = (def.name.clone(), arguments.function(2)?);
    check_can_register(context)?;
    match &def.useable {
        None => return Err(format!("{name} can't be held: its file needs a line such as `Useable Consumeable`")),
        Some(UseableKind::Other(kind)) if !context.shared.games_useables.contains(&kind.to_lowercase()) => {}
        Some(_) => return Err(format!("{name} has a use of the game's own")),
    }
    if let Some(plugin) = context.shared.item_owners.get(&name).filter(|&owner| *owner != context.plugin.name) {
        return Err(format!("{plugin}.luau has given {name} a use already"));
    }
    match context.plugin.handlers.uses.insert(name.clone(), Use { consumes, handler }) {
        Some(_) => Err(format!("this plugin has given {name} a use already")),
        None => Ok(Reply::Nothing),
    }
}

pub(super) fn after(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    add_timer(context, arguments, false)
}

pub(super) fn every(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    add_timer(context, arguments, true)
}

pub(super) fn cancel(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    Reply::of(context.plugin.handlers.cancel(arguments.whole(0, 0..=value::MAX_WHOLE)?).is_some())
}

fn add_timer(context: &mut Context<'_>, arguments: &Arguments, repeats: bool) -> Outcome {
    let ticks = (arguments.number(0, 0.0..=LONGEST_TIMER)? / TICK.as_secs_f64()).round() as u64;
    let timer = Timer { period: repeats.then_some(ticks.max(1)), handler: arguments.function(1)? };
    let handlers = &mut context.plugin.handlers;
    if handlers.timers.len() >= MAX_TIMERS {
        return Err(format!("a plugin can have {MAX_TIMERS} timers at most"));
    }
    handlers.timers_made += 1;
    handlers.schedule(handlers.timers_made, Tick(context.shared.tick.0 + ticks), timer);
    Reply::of(handlers.timers_made)
}

/// A handler that added another each time that it ran would pile them up.
fn check_can_register(context: &Context<'_>) -> Result<(), String> {
    if !context.plugin.is_loading {
        Err("call this while the plugin loads, and not from a handler".to_owned())
    } else if context.plugin.handlers.count() >= MAX_HANDLERS {
        Err(format!("a plugin can have {MAX_HANDLERS} handlers at most"))
    } else {
        Ok(())
    }
}
