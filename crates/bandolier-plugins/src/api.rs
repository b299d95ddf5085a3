//! The functions of `bandolier`, as a script calls them.
//!
//! A wrong argument is an error in the script. What the game won't do just now, such as giving to a full inventory, is
//! no error: the function returns `false` and the reason.

mod arguments;
mod change;
mod item_data;
mod read;
mod register;
mod save;
mod speak;

use mlua::{IntoLuaMulti, Lua, MultiValue, Table, Value};
use serde_json::Value as Json;

use self::arguments::Arguments;
pub(crate) use self::speak::chat_lines;
use crate::host::{Host, World};
use crate::plugin::State;
use crate::runtime::Shared;
use crate::sandbox::{Meter, Request};
use crate::{topic, value};

/// What each call costs besides the values that it returns.
const CALL_STEPS: usize = 5;

type Outcome = Result<Reply, String>;
type ApiFunction = fn(&mut Context<'_>, &Arguments) -> Outcome;

const FUNCTIONS: &[(&str, ApiFunction)] = &[
    ("on", register::on),
    ("before", register::before),
    ("command", register::command),
    ("useable", register::useable),
    ("after", register::after),
    ("every", register::every),
    ("cancel", register::cancel),
    ("settings", save::settings),
    ("store.get", save::get),
    ("store.set", save::set),
    ("store.keys", save::keys),
    ("time", read::time),
    ("players", read::players),
    ("player", read::player),
    ("inventory", read::inventory),
    ("count", read::count),
    ("body", read::body),
    ("near", read::near),
    ("ground", read::ground),
    ("item", read::item),
    ("give", change::give),
    ("dress", change::dress),
    ("take", change::take),
    ("drop", change::drop),
    ("set_data", change::set_data),
    ("hurt", change::hurt),
    ("heal", change::heal),
    ("launch", change::launch),
    ("teleport", change::teleport),
    ("transfer", change::transfer),
    ("blast", change::blast),
    ("set_group", change::set_group),
    ("say", speak::say),
    ("tell", speak::tell),
    ("kick", speak::kick),
    ("log", speak::log),
    ("show", speak::show),
];

pub(crate) struct Context<'a> {
    pub(crate) plugin: &'a mut State,
    pub(crate) shared: &'a mut Shared,
    pub(crate) world: World<'a>,
    pub(crate) lua: &'a Lua,
    pub(crate) meter: &'a Meter,
}

enum Reply {
    Nothing,
    Value(Json),
    /// With about how many values it has. What plugins ask for most is built as it is, since JSON allocates every key.
    Table(mlua::Result<Table>, usize),
    Refused(String),
}

pub(crate) fn names() -> Vec<&'static str> {
    FUNCTIONS.iter().map(|&(name, _)| name).collect()
}

/// Returns `true` and the results, or `false` and an error, which the prelude raises at the script's line.
pub(crate) fn serve(context: &mut Context<'_>, lua: &Lua, (number, a, b, c, d): Request) -> mlua::Result<MultiValue> {
    let Some(&(name, function)) = FUNCTIONS.get(number.wrapping_sub(1)) else {
        return (false, no_such_function(&a)).into_lua_multi(lua);
    };
    let outcome = function(context, &Arguments([a, b, c, d])).and_then(|reply| {
        let values = match &reply {
            Reply::Value(json) => value::size(json),
            Reply::Table(_, values) => *values,
            Reply::Nothing | Reply::Refused(_) => 0,
        };
        context.meter.add_steps(CALL_STEPS + values).map(|()| reply)
    });
    match outcome {
        Ok(Reply::Nothing) => true.into_lua_multi(lua),
        Ok(Reply::Value(json)) => (true, value::to_lua(lua, &json)?).into_lua_multi(lua),
        Ok(Reply::Table(table, _)) => (true, table?).into_lua_multi(lua),
        Ok(Reply::Refused(reason)) => (true, false, reason).into_lua_multi(lua),
        Err(cause) => (false, format!("bandolier.{name}: {cause}")).into_lua_multi(lua),
    }
}

fn no_such_function(name: &Value) -> String {
    let name = name.as_string().map(|name| value::line(&name.as_bytes(), 40)).unwrap_or_default();
    let known = names().into_iter().filter(|&known| known != "show");
    format!("there is no `bandolier.{name}`: {}", topic::hint(&name, known))
}

impl Context<'_> {
    /// The game, to change, at the cost of so many effects.
    fn host(&mut self, effects: usize) -> Result<&mut dyn Host, String> {
        const LATER: &str = "do it in `bandolier.after(0, function() ... end)`";
        match &mut self.world {
            _ if self.plugin.is_loading => Err(format!("the game can't be changed while a plugin loads: {LATER}")),
            World::MidTick(_) => Err(format!("the game can't be changed from a `before` handler: {LATER}")),
            World::BetweenTicks(host) => self.meter.add_effects(effects).map(|()| &mut **host as &mut dyn Host),
        }
    }
}

impl Reply {
    fn of(json: impl Into<Json>) -> Outcome {
        Ok(Self::Value(json.into()))
    }

    fn of_change(outcome: Result<(), impl ToString>) -> Outcome {
        Ok(outcome.map_or_else(|refusal| Self::Refused(refusal.to_string()), |()| Self::Value(true.into())))
    }
}
