//! Reading a script's arguments. Each reader takes a place, from 0, and its error says what belongs there.

use std::ops::RangeInclusive;

use bandolier::items::ItemId;
use bandolier::{BodyId, PlayerId, Vec3};
use mlua::{Function, Value};
use serde_json::{Map, Value as Json};

use super::Context;
use crate::{topic, value};

/// Metres from the origin, on each axis. The rules take no more.
const MAX_COORDINATE: f64 = 1e6;
/// Of a name or a key.
const MAX_NAME_BYTES: usize = 256;

pub(super) struct Arguments(pub(super) [Value; 4]);

impl Arguments {
    pub(super) fn expected(&self, place: usize, what: &str) -> String {
        format!("argument {} should be {what}, not {}", place + 1, value::describe(&self.0[place]))
    }

    /// `None` if it was left out.
    pub(super) fn optional<T>(
        &self,
        place: usize,
        read: impl FnOnce(usize) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        if self.0[place].is_nil() { Ok(None) } else { read(place).map(Some) }
    }

    pub(super) fn name(&self, place: usize, what: &str) -> Result<String, String> {
        match &self.0[place] {
            Value::String(text) if text.as_bytes().len() > MAX_NAME_BYTES => {
                Err(format!("argument {} is over {MAX_NAME_BYTES} bytes, which is too long for {what}", place + 1))
            }
            Value::String(text) => text.to_str().map(|it| it.to_owned()).map_err(|_| self.expected(place, "UTF-8")),
            _ => Err(self.expected(place, what)),
        }
    }

    /// Text that players may have typed, which names nothing if it is too long.
    pub(super) fn query(&self, place: usize, what: &str) -> Result<String, String> {
        let text = self.0[place].as_string().ok_or_else(|| self.expected(place, what))?;
        Ok(value::line(&text.as_bytes(), MAX_NAME_BYTES))
    }

    pub(super) fn function(&self, place: usize) -> Result<Function, String> {
        self.0[place].as_function().cloned().ok_or_else(|| self.expected(place, "a function"))
    }

    pub(super) fn number(&self, place: usize, range: RangeInclusive<f64>) -> Result<f64, String> {
        let number = value::number(&self.0[place]).filter(|number| range.contains(number));
        number.ok_or_else(|| self.expected(place, &format!("a number from {} to {}", range.start(), range.end())))
    }

    pub(super) fn whole(&self, place: usize, range: RangeInclusive<u64>) -> Result<u64, String> {
        let number = value::number(&self.0[place]).filter(|&number| number >= 0.0 && number.fract() == 0.0);
        let whole = number.map(|number| number as u64).filter(|whole| range.contains(whole));
        whole.ok_or_else(|| self.expected(place, &format!("a whole number from {} to {}", range.start(), range.end())))
    }

    pub(super) fn point(&self, place: usize) -> Result<Vec3, String> {
        let point = value::point(&self.0[place], MAX_COORDINATE).map(|parts| parts.map(|part| part as f32).into());
        point.ok_or_else(|| {
            self.expected(
                place,
                "a point such as {1, 2, 3}, with no names for its three numbers and none past a million",
            )
        })
    }

    /// Anything that can be saved.
    pub(super) fn data(&self, place: usize, context: &Context<'_>) -> Result<Json, String> {
        let json = value::to_json(&self.0[place]);
        let json = json.map_err(|cause| format!("argument {} is not plain data: {cause}", place + 1))?;
        context.meter.add_steps(value::size(&json)).map(|()| json)
    }

    pub(super) fn table(&self, place: usize, context: &Context<'_>) -> Result<Map<String, Json>, String> {
        match self.0[place].is_table().then(|| self.data(place, context)).transpose()? {
            Some(Json::Object(fields)) => Ok(fields),
            Some(Json::Array(list)) if list.is_empty() => Ok(Map::new()),
            _ => Err(self.expected(place, "a table with names for keys")),
        }
    }

    /// A table that may be left out, and has no keys but these.
    pub(super) fn options(&self, place: usize, keys: &[&str], context: &Context<'_>) -> Result<Options, String> {
        let fields = self.optional(place, |place| self.table(place, context))?.unwrap_or_default();
        match fields.keys().find(|key| !keys.contains(&key.as_str())).map(|key| value::line(key.as_bytes(), 40)) {
            Some(key) => Err(format!("there is no option `{key}`: {}", topic::hint(&key, keys.iter().copied()))),
            None => Ok(Options(fields)),
        }
    }

    pub(super) fn player(&self, place: usize, context: &Context<'_>) -> Result<PlayerId, String> {
        let name = self.query(place, "a player's name")?;
        context
            .shared
            .roster
            .find_player(&name, &context.world)
            .ok_or_else(|| format!("no player is called \"{name}\""))
    }

    /// `None` for a player who is offline.
    pub(super) fn body(&self, place: usize, context: &Context<'_>) -> Result<Option<BodyId>, String> {
        let name = self.query(place, "the name of a player or another body")?;
        context.shared.roster.find_body(&name, &context.world).ok_or_else(|| format!("nothing is called \"{name}\""))
    }

    pub(super) fn item(&self, place: usize, context: &Context<'_>) -> Result<ItemId, String> {
        let name = self.name(place, "an item's name")?;
        context.world.catalog().find(&name).map_err(|error| error.to_string())
    }
}

pub(super) struct Options(Map<String, Json>);

impl Options {
    pub(super) fn get<'a, T>(
        &'a self,
        key: &str,
        what: &str,
        read: impl FnOnce(&'a Json) -> Option<T>,
    ) -> Result<Option<T>, String> {
        self.0.get(key).map(|value| read(value).ok_or_else(|| format!("`{key}` should be {what}"))).transpose()
    }

    pub(super) fn flag(&self, key: &str) -> Result<Option<bool>, String> {
        self.get(key, "true or false", Json::as_bool)
    }
}
