//! The numbers of an explosion.

use serde::{Deserialize, Serialize};

use super::Guid;
use crate::DamageTable;

/// The explosion of a grenade or a charge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BlastDef {
    /// Metres at which damage falls to nothing.
    pub range: f32,
    /// Damage at the centre.
    pub damage: DamageTable,
    /// Metres a second given to a body at the centre.
    pub launch_speed: f32,
    /// Whether barricades and structures fail as cover.
    pub penetrates_buildables: bool,
    /// What the game should show.
    pub effect: Option<Effect>,
}

/// Names a visual effect that the game owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// By GUID.
    Guid(Guid),
    /// By legacy ID.
    Legacy(u16),
}
