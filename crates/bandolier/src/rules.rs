//! Every tunable number, in one value.

mod file;

use serde::{Deserialize, Serialize};

pub use self::file::RulesError;
use crate::items::{ArmorTier, GridSize};
use crate::{Millis, Ticks};

/// The numbers that the rules run on. Distances are in metres.
///
/// It deserialises from the keys of a rules file in any format, so it can be a section of a game's own settings.
///
/// ```
/// # use bandolier::Rules;
/// let rules = Rules::from_toml("preset = 'classic'\npvp = false")?;
/// assert_eq!((rules.max_selected, rules.pvp), (16, false));
/// # Ok::<(), bandolier::RulesError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "file::File", into = "file::File")]
#[non_exhaustive]
pub struct Rules {
    /// Whether blasts and other players can hurt a player.
    pub pvp: bool,
    /// Whether death drops worn clothes as well as what is carried.
    pub drop_clothes_on_death: bool,
    /// The inventory page that everyone has.
    pub hands: GridSize,
    /// Whether every item takes one cell, whatever its size, for a game with a list of slots.
    pub one_cell_items: bool,
    /// Whether a garment that comes off keeps what is on its page, as its [`contents`](crate::Item::contents).
    pub bags_keep_contents: bool,
    /// The quality that a garment loses for each point of a blast that it stops. With 0, clothes don't wear out.
    pub clothing_wear: f32,
    /// How far from the eye an item can be picked up, or a chest opened.
    pub pick_up_reach: f32,
    /// The most stacks on the ground, past which the oldest are destroyed. With 0, all are kept.
    pub max_ground_stacks: u32,
    /// The age at which a dropped stack is destroyed. With 0, none is. What a map or the game put there always stays.
    pub ground_lifetime: Millis,
    /// How long a player's body stays in the world, where it can be killed, after they leave. With 0, it goes at once.
    pub linger: Millis,
    /// How far the start of a use is heard.
    pub use_noise: f32,
    /// The furthest back in time that a useable's [`cast`](crate::UseContext::cast) looks. With 0, lag isn't compensated.
    pub max_rewind: Millis,
    /// How far from its holder a useable finds characters where they were. Beyond that it finds them where they are.
    pub rewind_range: f32,

    /// The share of a throw's use after which it is released.
    pub release_percent: u8,
    /// How far ahead a thrower looks for a wall.
    pub wall_check: f32,
    /// How far in front of that wall, or of the end of the check, a projectile starts.
    pub wall_gap: f32,
    /// Metres a second squared, on projectiles.
    pub gravity: f32,
    /// The most projectiles alive. One more removes the oldest.
    pub max_projectiles: u32,
    /// How far from the origin, on any axis, a projectile has left the world.
    pub world_extent: f32,

    /// How player damage and launch speed fall with distance. All other damage is linear.
    pub player_falloff: Falloff,
    /// Cover shields a character only if it hides both the feet and a point this far up. With 0, the feet decide.
    pub chest_height: f32,
    /// The share of a blast that a high-tier buildable takes.
    pub high_tier_armor: f32,
    /// How far a blast or a flashbang is heard.
    pub blast_noise: f32,
    /// The most fires burning. One more puts out the oldest.
    pub max_fires: u32,

    /// How far a flashbang reaches.
    pub flash_range: f32,
    /// How far a flashbang keeps its full strength.
    pub flash_full_range: f32,
    /// How long a flash of full strength lasts.
    pub flash_length: Millis,
    /// Whether the weakest flash whites the screen out as fully as the strongest, if more briefly.
    pub full_white_out: bool,

    /// How far a distraction is heard.
    pub distraction_noise: f32,
    /// The time before a distraction's first noise, and between its noises.
    pub distraction_period: Millis,
    /// Whether a distraction makes more than one noise.
    pub distraction_repeats: bool,

    /// How far away a charge can be selected.
    pub detonator_range: f32,
    /// The cosine between aim and charge above which it can be the target.
    pub target_cosine: f32,
    /// The most charges selected. One more evicts the oldest.
    pub max_selected: u32,
    /// The share of a detonator's use after which the first charge fires.
    pub cascade_percent: u8,
    /// The time between two charges of a cascade.
    pub cascade_period: Ticks,

    /// How far away a mannequin can be changed.
    pub mannequin_reach: f32,
    /// The time that must pass between two changes of a mannequin's clothes.
    pub mannequin_cooldown: Millis,
}

impl Rules {
    /// The default rules.
    pub fn standard() -> Self {
        Self {
            pvp: true,
            drop_clothes_on_death: false,
            hands: GridSize { width: 5, height: 3 },
            one_cell_items: false,
            bags_keep_contents: false,
            clothing_wear: 0.0,
            pick_up_reach: 4.0,
            max_ground_stacks: 0,
            ground_lifetime: Millis(0),
            linger: Millis(0),
            use_noise: 8.0,
            max_rewind: Millis(500),
            rewind_range: 150.0,
            release_percent: 60,
            wall_check: 1.5,
            wall_gap: 0.5,
            gravity: 9.81,
            max_projectiles: 32_768,
            world_extent: 16_384.0,
            player_falloff: Falloff::Linear,
            chest_height: 1.0,
            high_tier_armor: 0.5,
            blast_noise: 32.0,
            max_fires: 4096,
            flash_range: 32.0,
            flash_full_range: 8.0,
            flash_length: Millis(5000),
            full_white_out: false,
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
            player_falloff: Falloff::Quadratic,
            chest_height: 0.0,
            full_white_out: true,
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
