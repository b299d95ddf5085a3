//! The tables and keys of a scenario file.

use std::collections::BTreeMap;

use bandolier::items::Slot;
use bandolier::skins::EconomyKey;
use bandolier::{Page, TargetKind};
use serde::Deserialize;
use toml::Spanned;

use super::values::{
    Amount, Bytes, Count, Dye, EffectId, Footing, Heading, Health, Id, Name, Parsed, Point, Radius, Scale, Size,
    Stance, Time, Whole, Word, Yaw,
};
use crate::Temper;

pub(super) type Label = Spanned<Name>;
pub(super) type ItemName = Spanned<Word>;
pub(super) type Byte = Whole<0, 255>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    pub(super) seconds: Option<Time>,
    /// Read apart. It is here to be listed among the keys when one is misspelt.
    #[serde(rename = "rules")]
    _rules: (),
    pub(super) economy_key: Option<Parsed<EconomyKey>>,
    pub(super) skip_missing_items: bool,
    pub(super) flat_ground: Option<bool>,
    pub(super) level: Vec<Level>,
    pub(super) terrain: Vec<Terrain>,
    pub(super) spawn_points: Vec<Footing>,
    pub(super) kit: Kit,
    pub(super) player: Vec<Spanned<Player>>,
    pub(super) zombie: Vec<Beast>,
    pub(super) animal: Vec<Beast>,
    pub(super) solid: Vec<Block>,
    pub(super) vehicle: Vec<Block>,
    pub(super) resource: Vec<Block>,
    pub(super) object: Vec<Block>,
    pub(super) buildable: Vec<Buildable>,
    pub(super) ground: Vec<Ground>,
    pub(super) safe_zone: Vec<SafeZone>,
    pub(super) portal: Vec<Portal>,
    pub(super) step: Vec<Step>,
}

impl File {
    pub(super) fn has_flat_ground(&self) -> bool {
        self.flat_ground.unwrap_or(true)
    }

    /// The files that it names.
    pub(super) fn level_files(&self) -> impl Iterator<Item = &Spanned<String>> {
        self.level.iter().map(|level| &level.file).chain(self.terrain.iter().map(|terrain| &terrain.file))
    }

    /// Where each character is to appear.
    pub(super) fn footings(&self) -> impl Iterator<Item = &Footing> {
        let characters = self.players().map(|player| &player.at).chain(self.beasts().map(|(_, beast)| &beast.at));
        self.spawn_points.iter().chain(characters)
    }

    pub(super) fn beasts(&self) -> impl Iterator<Item = (TargetKind, &Beast)> {
        let kinds = [(TargetKind::Zombie, &self.zombie), (TargetKind::Animal, &self.animal)];
        kinds.into_iter().flat_map(|(kind, beasts)| beasts.iter().map(move |beast| (kind, beast)))
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = (Option<TargetKind>, &Block)> {
        let kinds = [
            (None, &self.solid),
            (Some(TargetKind::Vehicle), &self.vehicle),
            (Some(TargetKind::Resource), &self.resource),
            (Some(TargetKind::Object), &self.object),
        ];
        kinds.into_iter().flat_map(|(kind, blocks)| blocks.iter().map(move |block| (kind, block)))
    }

    pub(super) fn players(&self) -> impl Iterator<Item = &Player> {
        self.player.iter().map(Spanned::get_ref)
    }

    /// The steps by time, and in file order within a tick.
    pub(super) fn steps_in_order(&self) -> Vec<&Step> {
        let mut steps: Vec<_> = self.step.iter().collect();
        steps.sort_by_key(|step| step.time.get_ref().0);
        steps
    }
}

pub(super) fn text(label: &Label) -> &str {
    &label.get_ref().0
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[cfg_attr(not(feature = "import"), expect(dead_code, reason = "the keys are checked all the same"))]
pub(super) struct Level {
    pub(super) file: Spanned<String>,
    pub(super) at: Option<Point>,
    #[serde(default)]
    pub(super) yaw: Yaw,
    pub(super) scale: Option<Scale>,
    pub(super) up: Option<Up>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[cfg_attr(not(feature = "import"), expect(dead_code, reason = "the keys are checked all the same"))]
pub(super) struct Terrain {
    pub(super) file: Spanned<String>,
    pub(super) size: Size,
    pub(super) at: Option<Point>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Up {
    #[serde(alias = "Y")]
    Y,
    #[serde(alias = "Z")]
    Z,
}

/// An item and what is special about it. A bare name has become `{ item = NAME }` by the time this is read.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an item's name or ID, or a table with `item`")]
pub(super) struct Stock {
    pub(super) item: ItemName,
    pub(super) count: Option<Spanned<Count>>,
    pub(super) quality: Option<Whole<0, 100>>,
    pub(super) state: Option<Bytes>,
    pub(super) dye: Option<Dye>,
    pub(super) proof: Option<Bytes>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(super) struct Kit {
    pub(super) wears: Vec<Stock>,
    pub(super) carries: Vec<Stock>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct Player {
    pub(super) name: Label,
    pub(super) at: Footing,
    pub(super) health: Option<Health>,
    pub(super) group: Option<Id>,
    #[serde(default)]
    pub(super) olympic: bool,
    #[serde(default)]
    pub(super) wears: Vec<Stock>,
    #[serde(default)]
    pub(super) carries: Vec<Stock>,
    #[serde(default)]
    pub(super) cosmetics: Vec<Stock>,
    #[serde(default)]
    pub(super) particle_effects: Vec<ParticleEffect>,
    pub(super) ragdoll: Option<Id>,
    #[serde(default)]
    pub(super) throw: Throw,
    #[serde(default)]
    pub(super) pouches: Vec<Pouch>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct Pouch {
    pub(super) name: Label,
    pub(super) width: Whole<1, 255>,
    pub(super) height: Whole<1, 255>,
    #[serde(default)]
    pub(super) types: Vec<String>,
    #[serde(default)]
    pub(super) flags: Vec<String>,
    #[serde(default)]
    pub(super) items: Vec<ItemName>,
    #[serde(default)]
    pub(super) collects: bool,
    #[serde(default)]
    pub(super) kept_on_death: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct ParticleEffect {
    pub(super) definition: Id,
    pub(super) mythic: Id,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct Throw {
    pub(super) damage_multiplier: Option<Amount>,
    pub(super) magazine_damage: Option<BTreeMap<TargetKind, Amount>>,
    pub(super) magazine_effect: Option<EffectId>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct Beast {
    pub(super) name: Option<Label>,
    pub(super) at: Footing,
    pub(super) health: Option<Health>,
    pub(super) temper: Option<Temper>,
    pub(super) respawn_seconds: Option<Time>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct Block {
    pub(super) name: Option<Label>,
    pub(super) at: Point,
    pub(super) size: Size,
    #[serde(default)]
    pub(super) yaw: Yaw,
    pub(super) health: Option<Spanned<Health>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct Buildable {
    pub(super) name: Option<Label>,
    pub(super) item: Stock,
    pub(super) at: Point,
    pub(super) size: Option<Size>,
    #[serde(default)]
    pub(super) yaw: Yaw,
    pub(super) health: Option<Health>,
    pub(super) owner: Option<Label>,
    pub(super) group: Option<Id>,
    #[serde(default)]
    pub(super) wears: Vec<Stock>,
    pub(super) pose: Option<Stance>,
    #[serde(default)]
    pub(super) mirrored: bool,
    #[serde(default)]
    pub(super) holds: Vec<Stock>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct Ground {
    pub(super) at: Footing,
    pub(super) item: Stock,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct SafeZone {
    pub(super) at: Point,
    pub(super) radius: Radius,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct Portal {
    pub(super) at: Point,
    pub(super) radius: Radius,
    pub(super) world: Label,
    pub(super) exit: Option<Point>,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "a table")]
pub(super) struct Step {
    pub(super) time: Spanned<Time>,
    pub(super) player: Label,
    #[serde(rename = "do")]
    pub(super) action: Spanned<Action>,
}

/// What a step does. Its other keys have been moved under the value of `do` by the time this is read.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Action {
    Equip { item: ItemName, nth: Option<Count> },
    PutAway {},
    Primary { places: Option<Label> },
    Secondary {},
    Release {},
    Aim { at: Spanned<Point> },
    TakeOff { slot: Slot },
    Select { charge: Label },
    Deselect { charge: Label },
    Move { item: ItemName, nth: Option<Count>, page: Page, x: Byte, y: Byte, rotated: Option<bool> },
    Drop { item: ItemName, nth: Option<Count> },
    PickUp { item: ItemName },
    Salvage { target: Label },
    Mannequin { target: Label, mode: Mode },
    Pose { target: Label, pose: Stance, mirrored: Option<bool> },
    Open { target: Label },
    Close {},
    Store { target: Label, item: ItemName, nth: Option<Count> },
    Take { target: Label, item: ItemName, nth: Option<Count> },
    Walk { to: Option<Point>, direction: Option<Heading>, sprint: Option<bool> },
    Stop {},
    Jump {},
    Respawn {},
    SetGroup { group: Id },
    Give { item: Box<Stock> },
    Join {},
    Disconnect {},
    Reconnect {},
    Chat { text: String, admin: Option<bool> },
}

impl Action {
    /// The item, body or slot that it names.
    pub(super) fn target(&self) -> Option<&str> {
        match self {
            Self::Equip { item, .. }
            | Self::Move { item, .. }
            | Self::Drop { item, .. }
            | Self::PickUp { item }
            | Self::Store { item, .. }
            | Self::Take { item, .. } => Some(&item.get_ref().0),
            Self::Give { item } => Some(&item.item.get_ref().0),
            Self::Select { charge: name }
            | Self::Deselect { charge: name }
            | Self::Salvage { target: name }
            | Self::Open { target: name }
            | Self::Mannequin { target: name, .. }
            | Self::Pose { target: name, .. } => Some(text(name)),
            Self::Primary { places } => places.as_ref().map(text),
            Self::TakeOff { slot } => Some(slot.name()),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    Add,
    Remove,
    Swap,
    Cosmetics,
}
