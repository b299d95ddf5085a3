//! Every tunable number, in one value that loads from TOML.

use bandolier_dat::Lines;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::items::{ArmorTier, GridSize};
use crate::{Millis, Ticks};

/// The largest distance, multiplier or count that a rules file may give.
const MAX_NUMBER: f32 = 100_000.0;

/// The numbers that the rules run on. Distances are in metres.
///
/// ```
/// # use bandolier::Rules;
/// let rules = Rules::from_toml("preset = 'classic'\npvp = false")?;
/// assert_eq!((rules.max_selected, rules.pvp), (16, false));
/// # Ok::<(), bandolier::RulesError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rules {
    /// The preset that the other values started from.
    preset: Preset,
    /// Whether blasts and other players can hurt a player.
    pub pvp: bool,
    /// Whether death drops worn clothes as well as what is carried.
    pub drop_clothes_on_death: bool,
    /// The inventory page that everyone has.
    pub hands: GridSize,
    /// How far from the eye an item can be picked up.
    #[serde(deserialize_with = "number")]
    pub pick_up_reach: f32,
    /// The most stacks on the ground, past which the oldest are destroyed. With 0, all are kept.
    pub max_ground_stacks: u32,
    /// How far the start of a use is heard.
    #[serde(deserialize_with = "number")]
    pub use_noise: f32,

    /// The share of a throw's use after which it is released.
    #[serde(deserialize_with = "percent")]
    pub release_percent: u8,
    /// How far ahead a thrower looks for a wall.
    #[serde(deserialize_with = "number")]
    pub wall_check: f32,
    /// How far in front of that wall, or of the end of the check, a projectile starts.
    #[serde(deserialize_with = "number")]
    pub wall_gap: f32,
    /// Metres a second squared, on projectiles.
    #[serde(deserialize_with = "number")]
    pub gravity: f32,
    /// The most projectiles alive. One more removes the oldest.
    #[serde(deserialize_with = "count")]
    pub max_projectiles: u32,
    /// How far from the origin, on any axis, a projectile has left the world.
    #[serde(deserialize_with = "number")]
    pub world_extent: f32,

    /// How player damage and launch speed fall with distance. All other damage is linear.
    pub player_falloff: Falloff,
    /// The share of a blast that a high-tier buildable takes.
    #[serde(deserialize_with = "number")]
    pub high_tier_armor: f32,
    /// How far a blast or a flashbang is heard.
    #[serde(deserialize_with = "number")]
    pub blast_noise: f32,

    /// How far a flashbang reaches.
    #[serde(deserialize_with = "number")]
    pub flash_range: f32,
    /// How far a flashbang keeps its full strength.
    #[serde(deserialize_with = "number")]
    pub flash_full_range: f32,
    /// How long a flash of full strength lasts.
    #[serde(rename = "flash_length_ms")]
    pub flash_length: Millis,

    /// How far a distraction is heard.
    #[serde(deserialize_with = "number")]
    pub distraction_noise: f32,
    /// The time before a distraction's first noise, and between its noises.
    #[serde(rename = "distraction_period_ms")]
    pub distraction_period: Millis,
    /// Whether a distraction makes more than one noise.
    pub distraction_repeats: bool,

    /// How far away a charge can be selected.
    #[serde(deserialize_with = "number")]
    pub detonator_range: f32,
    /// The cosine between aim and charge above which it can be the target.
    #[serde(deserialize_with = "number")]
    pub target_cosine: f32,
    /// The most charges selected. One more evicts the oldest.
    #[serde(deserialize_with = "count")]
    pub max_selected: u32,
    /// The share of a detonator's use after which the first charge fires.
    #[serde(deserialize_with = "percent")]
    pub cascade_percent: u8,
    /// The time between two charges of a cascade.
    #[serde(rename = "cascade_period_ticks", deserialize_with = "period")]
    pub cascade_period: Ticks,

    /// How far away a mannequin can be changed.
    #[serde(deserialize_with = "number")]
    pub mannequin_reach: f32,
    /// The time that must pass between two changes of a mannequin's clothes.
    #[serde(rename = "mannequin_cooldown_ms")]
    pub mannequin_cooldown: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Preset {
    Standard,
    Classic,
}

impl Rules {
    /// The default rules.
    pub fn standard() -> Self {
        Self {
            preset: Preset::Standard,
            pvp: true,
            drop_clothes_on_death: false,
            hands: GridSize { width: 5, height: 3 },
            pick_up_reach: 4.0,
            max_ground_stacks: 0,
            use_noise: 8.0,
            release_percent: 60,
            wall_check: 1.5,
            wall_gap: 0.5,
            gravity: 9.81,
            max_projectiles: 32_768,
            world_extent: 16_384.0,
            player_falloff: Falloff::Linear,
            high_tier_armor: 0.5,
            blast_noise: 32.0,
            flash_range: 32.0,
            flash_full_range: 8.0,
            flash_length: Millis(5000),
            distraction_noise: 24.0,
            distraction_period: Millis(2500),
            distraction_repeats: true,
            detonator_range: 64.0,
            target_cosine: 0.98,
            max_selected: 512,
            cascade_percent: 33,
            cascade_period: Ticks(1),
            mannequin_reach: 20.0,
            mannequin_cooldown: Millis(500),
        }
    }

    /// Unturned's numbers where they differ, for testing item files made for that game.
    pub fn classic() -> Self {
        Self {
            preset: Preset::Classic,
            player_falloff: Falloff::Quadratic,
            max_selected: 16,
            cascade_period: Ticks(8),
            distraction_repeats: false,
            ..Self::standard()
        }
    }

    /// The preset called `standard` or `classic`.
    pub fn preset(name: &str) -> Option<Self> {
        match name {
            "standard" => Some(Self::standard()),
            "classic" => Some(Self::classic()),
            _ => None,
        }
    }

    /// Reads a rules file. Keys that it leaves out come from its `preset`, or else from the standard rules.
    pub fn from_toml(text: &str) -> Result<Self, RulesError> {
        let locate = |error: toml::de::Error| RulesError {
            line: error.span().map_or(1, |span| Lines::new(text).line_of(span.start)),
            message: error.message().to_owned(),
        };
        // Reading the text itself first puts each mistake on its line, which a merged table can't.
        let rules: Self = toml::from_str(text).map_err(locate)?;
        if rules.preset == Preset::Standard {
            return Ok(rules);
        }
        let mut merged = toml::Table::try_from(Self::classic()).expect("rules should be a TOML table");
        merged.extend(toml::from_str::<toml::Table>(text).map_err(locate)?);
        merged.try_into().map_err(locate)
    }

    /// Every value, as a file that [`from_toml`](Self::from_toml) reads back.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("rules should be a TOML table")
    }

    /// The share of a blast that a buildable of this tier takes.
    pub fn tier_armor(&self, tier: ArmorTier) -> f32 {
        match tier {
            ArmorTier::Low => 1.0,
            ArmorTier::High => self.high_tier_armor,
        }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::standard()
    }
}

/// How an effect weakens with x, the distance as a share of the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Falloff {
    /// 1 − x.
    Linear,
    /// 1 − x².
    Quadratic,
}

impl Falloff {
    /// The share that is left at `distance`: 1 at the centre, and 0 from `range` on.
    pub fn at(self, distance: f64, range: f32) -> f64 {
        let x = distance / f64::from(range);
        match self {
            Self::Linear if x < 1.0 => 1.0 - x,
            Self::Quadratic if x < 1.0 => 1.0 - x * x,
            _ => 0.0,
        }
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

fn within<'de, D, T>(from: D, least: T, most: T) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + PartialOrd + std::fmt::Display,
{
    let value = T::deserialize(from)?;
    if least <= value && value <= most {
        Ok(value)
    } else {
        Err(D::Error::custom(format_args!("{value} is not between {least} and {most}")))
    }
}

fn number<'de, D: Deserializer<'de>>(from: D) -> Result<f32, D::Error> {
    within(from, 0.0, MAX_NUMBER)
}

fn count<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    within(from, 1, MAX_NUMBER as u32)
}

fn period<'de, D: Deserializer<'de>>(from: D) -> Result<Ticks, D::Error> {
    count(from).map(Ticks)
}

fn percent<'de, D: Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
    within(from, 0, 100)
}
