//! Rules as a file gives them: a preset, and the values that differ from it.

use std::any::Any;

use bandolier_dat::Lines;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Falloff, Rules};
use crate::items::GridSize;
use crate::{Millis, Ticks};

/// The largest distance, multiplier or count that a rules file may give.
const MAX_NUMBER: u32 = 100_000;
/// A selection is searched, and sent to its owner, whole at each change.
const MAX_SELECTION: u32 = 10_000;
/// Each character's position is kept for every tick of it.
const MAX_REWIND: Millis = Millis(2000);

impl Rules {
    /// Reads a rules file. Keys that it leaves out come from its `preset`, or else from the standard rules.
    pub fn from_toml(text: &str) -> Result<Self, RulesError> {
        toml::from_str(text).map_err(|error| RulesError {
            line: error.span().map_or(1, |span| Lines::new(text).line_of(span.start)),
            message: error.message().to_owned(),
        })
    }

    /// Every value, as a file that [`from_toml`](Self::from_toml) reads back if each is within its limits.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("rules should be a TOML table")
    }
}

/// A mistake in a rules file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct RulesError {
    /// Its line, counted from 1.
    pub line: usize,
    /// Its cause.
    pub message: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Preset {
    Standard,
    Classic,
}

/// Declares the key for each field of [`Rules`]: its name where that differs, and its limits where it has any.
macro_rules! keys {
    ($($field:ident $(as $key:literal)?: $type:ty $(| $check:literal)?,)*) => {
        #[derive(Serialize, Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a table of rules")]
        pub(super) struct File {
            preset: Option<Preset>,
            $(#[serde(default $(, rename = $key)? $(, deserialize_with = $check)?)] $field: Option<$type>,)*
        }

        impl From<File> for Rules {
            fn from(file: File) -> Self {
                let preset = match file.preset {
                    None | Some(Preset::Standard) => Self::standard(),
                    Some(Preset::Classic) => Self::classic(),
                };
                Self { $($field: file.$field.unwrap_or(preset.$field),)* }
            }
        }

        impl Rules {
            /// These rules with the standard value in place of each NaN, and the limit in place of each infinity.
            pub(crate) fn made_finite(mut self) -> Self {
                let standard = Self::standard();
                $(make_finite(&mut self.$field, &standard.$field);)*
                self
            }
        }

        impl From<Rules> for File {
            fn from(rules: Rules) -> Self {
                Self { preset: None, $($field: Some(rules.$field),)* }
            }
        }
    };
}

// Saved worlds hold these keys, so none is ever renamed. A world that lacks a new one gets its preset's value.
keys! {
    pvp: bool,
    drop_clothes_on_death: bool,
    hands: GridSize,
    one_cell_items: bool,
    bags_keep_contents: bool,
    clothing_wear: f32 | "number",
    pick_up_reach: f32 | "number",
    max_ground_stacks: u32,
    ground_lifetime as "ground_lifetime_ms": Millis,
    linger as "linger_ms": Millis,
    use_noise: f32 | "number",
    max_rewind as "max_rewind_ms": Millis | "rewind",
    rewind_range: f32 | "number",
    release_percent: u8 | "percent",
    wall_check: f32 | "number",
    wall_gap: f32 | "number",
    gravity: f32 | "number",
    max_projectiles: u32 | "count",
    world_extent: f32 | "number",
    player_falloff: Falloff,
    chest_height: f32 | "number",
    high_tier_armor: f32 | "number",
    blast_noise: f32 | "number",
    max_fires: u32 | "count",
    flash_range: f32 | "number",
    flash_full_range: f32 | "number",
    flash_length as "flash_length_ms": Millis,
    full_white_out: bool,
    distraction_noise: f32 | "number",
    distraction_period as "distraction_period_ms": Millis,
    distraction_repeats: bool,
    detonator_range: f32 | "number",
    target_cosine: f32 | "number",
    max_selected: u32 | "selection",
    cascade_percent: u8 | "percent",
    cascade_period as "cascade_period_ticks": Ticks | "period",
    mannequin_reach: f32 | "number",
    mannequin_cooldown as "mannequin_cooldown_ms": Millis,
}

/// Does nothing to a rule that is not an `f32`.
fn make_finite(rule: &mut dyn Any, standard: &dyn Any) {
    if let (Some(rule), Some(&standard)) = (rule.downcast_mut::<f32>(), standard.downcast_ref())
        && !rule.is_finite()
    {
        *rule = if rule.is_nan() { standard } else { rule.clamp(0.0, MAX_NUMBER as f32) };
    }
}

fn within<'de, D, T>(from: D, least: T, most: T) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + PartialOrd + std::fmt::Display,
{
    match Option::<T>::deserialize(from)? {
        Some(value) if !(least <= value && value <= most) => {
            Err(D::Error::custom(format_args!("{value} is not between {least} and {most}")))
        }
        value => Ok(value),
    }
}

fn number<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f32>, D::Error> {
    within(from, 0.0, MAX_NUMBER as f32)
}

fn count<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u32>, D::Error> {
    within(from, 1, MAX_NUMBER)
}

fn selection<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u32>, D::Error> {
    within(from, 1, MAX_SELECTION)
}

fn period<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Ticks>, D::Error> {
    Ok(count(from)?.map(Ticks))
}

fn rewind<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Millis>, D::Error> {
    Ok(within(from, 0, MAX_REWIND.0)?.map(Millis))
}

fn percent<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u8>, D::Error> {
    within(from, 0, 100)
}
