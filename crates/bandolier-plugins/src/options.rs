//! A plugin's settings file: the plugin's own keys, and under `[plugin]` what the owner allows it.

use std::num::{NonZeroU16, NonZeroU32};

use bandolier_dat::{Lines, pasted_character_hint, printable};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Source, topic};

/// The table that is the owner's and not the plugin's.
const OWNERS_TABLE: &str = "plugin";

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) limits: Limits,
    settings: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Limits {
    pub(crate) on_error: OnError,
    /// For one call, and for the calls of one tick.
    pub(crate) steps: NonZeroU32,
    /// Likewise.
    pub(crate) effects: NonZeroU32,
    /// Of processor time, for one call.
    pub(crate) milliseconds: NonZeroU16,
    pub(crate) memory_megabytes: NonZeroU16,
    pub(crate) store_megabytes: NonZeroU16,
}

/// What becomes of an attempt when the handler that should judge it can't.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OnError {
    Allow,
    Refuse,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            on_error: OnError::Allow,
            steps: const { NonZeroU32::new(100_000).expect("it is not 0") },
            effects: const { NonZeroU32::new(2000).expect("it is not 0") },
            milliseconds: const { NonZeroU16::new(250).expect("it is not 0") },
            memory_megabytes: const { NonZeroU16::new(32).expect("it is not 0") },
            store_megabytes: const { NonZeroU16::new(8).expect("it is not 0") },
        }
    }
}

impl Options {
    pub(crate) fn of(source: &Source) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            plugin: Limits,
        }

        let (file, text) = (source.settings_file(), source.settings.as_ref()?);
        let locate = |error: toml::de::Error| {
            let line = Lines::new(text).line_of(error.span().unwrap_or_default().start);
            let hint = pasted_character_hint(text.lines().nth(line - 1).unwrap_or_default());
            format!("{file}:{line}: {}{hint}", printable(error.message()))
        };
        let limits = toml::from_str::<File>(text).map_err(locate)?.plugin;
        let table = toml::from_str::<toml::Table>(text).map_err(locate)?;
        let own = table.into_iter().filter(|(key, _)| key != OWNERS_TABLE).map(|(key, value)| match to_json(value) {
            Some(value) => Ok((key, value)),
            None => Err(format!("{file}: `{key}` has a number that is not finite")),
        });
        Ok(Self { limits, settings: own.collect::<Result<_, _>>()? })
    }

    /// A key that the owner has set, if there is any.
    pub(crate) fn any_setting(&self) -> Option<&str> {
        self.settings.keys().next().map(String::as_str)
    }

    /// The defaults, with the owner's values in their place. Each of those must have a default of its own type.
    pub(crate) fn over(&self, mut defaults: Map<String, Value>, file: &str) -> Result<Map<String, Value>, String> {
        for (key, value) in &self.settings {
            let Some(default) = defaults.get_mut(key) else {
                let hint = topic::hint(key, defaults.keys().map(String::as_str));
                return Err(format!("{file} has `{key}`, which is not one of these settings: {hint}"));
            };
            if type_name(default) != type_name(value) {
                return Err(format!("{file} has {} for `{key}`, which takes {}", type_name(value), type_name(default)));
            }
            *default = value.clone();
        }
        Ok(defaults)
    }
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "nothing",
        Value::Bool(_) => "true or false",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) | Value::Object(_) => "a list or table",
    }
}

/// A date or a time becomes its text.
fn to_json(value: toml::Value) -> Option<Value> {
    Some(match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => serde_json::Number::from_f64(number)?.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(parts) => parts.into_iter().map(to_json).collect::<Option<_>>()?,
        toml::Value::Table(table) => {
            table.into_iter().map(|(key, value)| Some((key, to_json(value)?))).collect::<Option<_>>()?
        }
    })
}
