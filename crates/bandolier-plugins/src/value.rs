//! Between a script's values and JSON. Whatever comes from a script is checked here, and bounded.

use mlua::{Lua, Table, Value};
use serde_json::{Map, Value as Json};

/// Of one value as JSON, roughly.
const MAX_BYTES: usize = 64 << 10;
const MAX_DEPTH: usize = 32;
/// Up to here a Luau number holds every whole number.
pub(crate) const MAX_WHOLE: u64 = 1 << 53;

/// A null becomes `nil`.
pub(crate) fn to_lua(lua: &Lua, json: &Json) -> mlua::Result<Value> {
    Ok(match json {
        Json::Null => Value::Nil,
        Json::Bool(flag) => Value::Boolean(*flag),
        Json::Number(number) => number.as_f64().map_or(Value::Nil, Value::Number),
        Json::String(text) => Value::String(lua.create_string(text)?),
        Json::Array(parts) => {
            let table = lua.create_table_with_capacity(parts.len(), 0)?;
            for (index, part) in parts.iter().enumerate() {
                table.raw_set(index + 1, to_lua(lua, part)?)?;
            }
            Value::Table(table)
        }
        Json::Object(fields) => Value::Table(to_table(lua, fields)?),
    })
}

pub(crate) fn to_table(lua: &Lua, fields: &Map<String, Json>) -> mlua::Result<Table> {
    let table = lua.create_table_with_capacity(0, fields.len())?;
    for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        table.raw_set(key.as_str(), to_lua(lua, value)?)?;
    }
    Ok(table)
}

/// How many values it is made of.
pub(crate) fn size(json: &Json) -> usize {
    1 + match json {
        Json::Array(parts) => parts.iter().map(size).sum(),
        Json::Object(fields) => fields.values().map(size).sum(),
        _ => 0,
    }
}

/// No metamethod runs. An empty table is an empty list, and a table's keys come out sorted.
pub(crate) fn to_json(value: &Value) -> Result<Json, String> {
    convert(value, MAX_DEPTH, &mut { MAX_BYTES })
}

fn convert(value: &Value, depth: usize, room: &mut usize) -> Result<Json, String> {
    let bytes = if let Value::String(text) = value { text.as_bytes().len() + 3 } else { 4 };
    *room = room.checked_sub(bytes).ok_or_else(|| format!("it is over {} KiB", MAX_BYTES >> 10))?;
    Ok(match value {
        Value::Nil => Json::Null,
        Value::Boolean(flag) => (*flag).into(),
        Value::Integer(_) | Value::Number(_) => {
            number(value).map(number_to_json).ok_or_else(|| format!("it holds {}", describe(value)))?
        }
        Value::String(text) => text.to_str().map_err(|_| "it holds text that is not UTF-8")?.to_owned().into(),
        Value::Table(table) => {
            let depth = depth.checked_sub(1).ok_or(format!("it holds itself, or is over {MAX_DEPTH} tables deep"))?;
            convert_table(table, depth, room)?
        }
        other => return Err(format!("it holds {}", describe(other))),
    })
}

fn convert_table(table: &Table, depth: usize, room: &mut usize) -> Result<Json, String> {
    const MIXED: &str = "a table must be a list with no gaps, or have only text for keys";
    let (mut list, mut fields) = (Vec::new(), Vec::new());
    for pair in table.pairs::<Value, Value>() {
        let (key, value) = pair.map_err(|error| error.to_string())?;
        let value = convert(&value, depth, room)?;
        match (&key, number(&key)) {
            (_, Some(index)) => list.push((index, value)),
            (Value::String(_), _) => {
                fields.extend(convert(&key, depth, room)?.as_str().map(|key| (key.to_owned(), value)));
            }
            _ => return Err(MIXED.to_owned()),
        }
    }
    list.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    fields.sort_by(|(a, _), (b, _)| a.cmp(b));
    let is_list = list.iter().enumerate().all(|(place, (index, _))| *index == (place + 1) as f64);
    match (list.is_empty(), fields.is_empty()) {
        (_, true) if is_list => Ok(list.into_iter().map(|(_, value)| value).collect()),
        (true, _) => Ok(fields.into_iter().collect()),
        _ => Err(MIXED.to_owned()),
    }
}

/// A whole number is written without a point.
pub(crate) fn number_to_json(number: f64) -> Json {
    if number.fract() == 0.0 && number.abs() <= MAX_WHOLE as f64 { (number as i64).into() } else { number.into() }
}

/// A finite number. Text is not one, whatever it spells.
pub(crate) fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(number) => Some(number as f64),
        Value::Number(number) => Some(number).filter(|number| number.is_finite()),
        _ => None,
    }
}

/// `{x, y, z}` or a vector, with each part within ±`limit`.
pub(crate) fn point(value: &Value, limit: f64) -> Option<[f64; 3]> {
    let parts = match value {
        Value::Vector(vector) => [vector.x(), vector.y(), vector.z()].map(f64::from),
        Value::Table(table) if table.raw_len() == 3 => {
            let part = |index: u8| number(&table.raw_get(index).ok()?);
            [part(1)?, part(2)?, part(3)?]
        }
        _ => return None,
    };
    parts.iter().all(|part| part.abs() <= limit).then_some(parts)
}

/// What a value is, for an error.
pub(crate) fn describe(value: &Value) -> String {
    match value {
        Value::Nil => "nil".to_owned(),
        Value::Boolean(flag) => flag.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => format!("{number:?}"),
        Value::String(text) => format!("the text \"{}\"", line(&text.as_bytes(), 40)),
        other => format!("a {}", other.type_name()),
    }
}

/// A script's bytes as one line of at most so many characters, which is safe to print.
pub(crate) fn line(bytes: &[u8], max_chars: usize) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * (max_chars + 1))]);
    let text = bandolier_dat::printable(&text);
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into_owned(),
    }
}
