//! Every key that the rules read: its type, limits, default and meaning.
//!
//! The loader, the suggestions for unknown keys and `bandolier items` all work from this table, and a test holds the
//! manual to it.

use std::fmt;

use super::names;
use crate::items::FireDef;

/// Metres.
const MAX_DISTANCE: f32 = 1000.0;
/// Metres a second.
pub(super) const MAX_SPEED: f32 = 1000.0;
/// Seconds: a day.
const MAX_LENGTH: f32 = 86_400.0;

pub(super) struct Key {
    /// One in a dictionary has the dictionary's name and a dot before its own.
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    /// As a file would spell it, or in words if it depends on something else.
    pub(super) default: &'static str,
    pub(super) meaning: &'static str,
}

impl Key {
    /// Its name as a file has it, without its dictionary's.
    pub(super) fn inner_name(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(_, name)| name)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// On when present, whatever its value.
    Flag,
    Bool,
    /// A number that is held within these bounds.
    Number(f32, f32),
    /// The same, but the game reads a malformed one as 0 and not as the default.
    NumberOrZero(f32, f32),
    /// A whole number. One above the upper bound is malformed; one below the lower bound is raised to it.
    Whole(u16, u16),
    /// One of these names. Anything else rejects the item.
    Choice(&'static [&'static str]),
    Name,
    Guid,
    Effect,
    /// Three numbers, each held within these bounds.
    Vector(f32, f32),
    Color,
}

use Kind::{Bool, Choice, Color, Effect, Flag, Guid, Name, Number, NumberOrZero, Vector, Whole};

/// The values that a key takes, as the manual gives them.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Flag => write!(f, "flag"),
            Bool => write!(f, "bool"),
            Number(min, max) | NumberOrZero(min, max) if min.is_finite() => write!(f, "{min} to {max}"),
            Number(_, max) | NumberOrZero(_, max) => write!(f, "up to {max}"),
            Whole(min, max) => write!(f, "whole, {min} to {max}"),
            Choice(_) | Name => write!(f, "name"),
            Guid => write!(f, "GUID"),
            Effect => write!(f, "ID or GUID"),
            Vector(min, max) => write!(f, "vector, {min} to {max}"),
            Color => write!(f, "`#rrggbb`"),
        }
    }
}

const DAMAGE: Kind = Number(0.0, 1e6);
const AREA: Kind = Number(0.0, FireDef::MAX_RADIUS);
const DISTANCE: Kind = Number(0.0, MAX_DISTANCE);
const FORCE: Kind = Number(0.0, 1e6);
const LENGTH: Kind = Number(0.0, MAX_LENGTH);
const MULTIPLIER: Kind = Number(0.0, 100.0);

macro_rules! keys {
    ($($group:ident { $($id:ident = $name:literal, $kind:expr, $default:literal, $meaning:literal;)* })*) => {$(
        $(pub(super) const $id: Key = Key { name: $name, kind: $kind, default: $default, meaning: $meaning };)*
        pub(super) const $group: &[Key] = &[$($id),*];
    )*};
}

keys! {
    OF_ANY_ITEM {
        TYPE = "Type", Name, "required", "What the item is";
        GUID = "GUID", Guid, "derived from the name", "The lasting identity, under which it is saved";
        ID = "ID", Whole(0, u16::MAX), "0", "The legacy ID; 0 is none";
        USEABLE = "Useable", Name, "Clothing for a garment, else none", "What pressing does; without one it can't be held";
        PRO = "Pro", Flag, "off", "A cosmetic, with no armour, storage or other effect";
        RARITY = "Rarity", Choice(names::RARITIES), "Common", "Checked, and otherwise left to the game";
        SIZE_X = "Size_X", Whole(1, 255), "1", "Columns covered in an inventory";
        SIZE_Y = "Size_Y", Whole(1, 255), "1", "Rows covered in an inventory";
        STACK_SIZE = "Stack_Size", Whole(1, u16::MAX), "1", "How many identical items share a cell";
        EQUIP_LENGTH = "Equip_Length", LENGTH, "0.4", "Seconds to draw it";
        USE_LENGTH = "Use_Length", LENGTH, "1", "Seconds to use it";
        CAN_EQUIP = "Can_Player_Equip", Bool, "true with a Useable", "Whether it can be held";
        DROP_ON_DEATH = "Should_Drop_On_Death", Bool, "true", "If false, its owner's death destroys it";
        MANUAL_DROP = "Allow_Manual_Drop", Bool, "true", "Whether a player can drop it";
        HELD_SPEED = "Equipable_Movement_Speed_Multiplier", Number(0.0, 10.0), "1", "Scales walking speed while held";
        SKIN_LOOKUP = "Shared_Skin_Lookup_ID", Whole(0, u16::MAX), "its own ID", "The ID whose skins it uses";
        COLOR = "Color", Color, "from its name or type", "Its colour, and that of its smoke";
    }
    OF_CLOTHING {
        ARMOR = "Armor", NumberOrZero(0.0, 100.0), "1", "The share of a direct hit that gets through";
        ARMOR_EXPLOSION = "Armor_Explosion", NumberOrZero(0.0, 100.0), "Armor", "The share of a blast that gets through";
        WIDTH = "Width", Whole(0, 255), "0", "Columns of storage";
        HEIGHT = "Height", Whole(0, 255), "0", "Rows of storage";
        WORN_SPEED = "Movement_Speed_Multiplier", Number(0.0, 10.0), "1", "Scales walking speed while worn";
        FALL_DAMAGE = "Falling_Damage_Multiplier", MULTIPLIER, "1", "Scales the damage of a fall";
    }
    OF_THROWABLES {
        EXPLOSIVE = "Explosive", Flag, "off", "It explodes";
        FLASH = "Flash", Flag, "off", "It blinds and deafens, unless it is explosive";
        STICKY = "Sticky", Flag, "off", "It stays on the first thing that it hits";
        IMPACT = "Explode_On_Impact", Flag, "off", "A hit sets it off, unless it is a distraction";
        FUSE = "Fuse_Length", NumberOrZero(f32::NEG_INFINITY, MAX_LENGTH), "180 for a distraction, else 2.5", "Seconds from release; a negative fuse never ends";
        STRONG_FORCE = "Strong_Throw_Force", FORCE, "1100", "Newtons, for one tick, of a primary throw";
        WEAK_FORCE = "Weak_Throw_Force", FORCE, "600", "Newtons, for one tick, of a secondary throw";
        BOOST = "Boost_Throw_Force_Multiplier", MULTIPLIER, "1.4", "Scales the force of an Olympic player";
        MASS = "Mass", Number(0.01, 1000.0), "1", "Kilograms";
        PROJECTILE_RADIUS = "Projectile_Radius", Number(0.01, 1.0), "0.1", "Metres";
        DRAG = "Drag", Number(0.0, 50.0), "0", "The share of its speed that the air takes each second";
        BOUNCE = "Bounce", Number(0.0, 1.0), "0.3", "The share of its speed into a surface that it keeps";
        FRICTION = "Friction", Number(0.0, 10.0), "0.6", "The coefficient of friction";
        SMOKE_RADIUS = "Smoke_Radius", DISTANCE, "6 if the name contains Smoke, else 0", "Metres of smoke around a distraction";
        BLAST_RANGE = "Range", DISTANCE, "0", "The blast radius, in metres";
        EFFECT = "Explosion", Effect, "none", "The blast's visual effect";
    }
    OF_BLASTS {
        PLAYER_DAMAGE = "Player_Damage", DAMAGE, "0", "Damage to a player at the centre";
        ZOMBIE_DAMAGE = "Zombie_Damage", DAMAGE, "0", "Damage to a zombie at the centre";
        ANIMAL_DAMAGE = "Animal_Damage", DAMAGE, "0", "Damage to an animal at the centre";
        BARRICADE_DAMAGE = "Barricade_Damage", DAMAGE, "0", "Damage to a barricade at the centre";
        STRUCTURE_DAMAGE = "Structure_Damage", DAMAGE, "0", "Damage to a structure at the centre";
        VEHICLE_DAMAGE = "Vehicle_Damage", DAMAGE, "0", "Damage to a vehicle at the centre";
        RESOURCE_DAMAGE = "Resource_Damage", DAMAGE, "0", "Damage to a tree or rock at the centre";
        OBJECT_DAMAGE = "Object_Damage", NumberOrZero(0.0, 1e6), "Resource_Damage", "Damage to a map object at the centre";
        LAUNCH_SPEED = "Explosion_Launch_Speed", Number(0.0, MAX_SPEED), "0.1 × Player_Damage", "Metres a second given to a body at the centre";
        PENETRATES = "Explosion_Penetrates_Buildables", Bool, "false", "Whether barricades and structures fail as cover";
    }
    OF_BUILDABLES {
        BUILD = "Build", Choice(names::BUILDS), "required", "The sort of barricade";
        CONSTRUCT = "Construct", Choice(names::CONSTRUCTS), "required", "The sort of structure";
        HEALTH = "Health", Whole(0, u16::MAX), "0", "Damage that destroys it";
        ARMOR_TIER = "Armor_Tier", Choice(names::TIERS), "High if the name contains Metal (or Brick, for a structure), else Low", "How well it resists blasts";
        BLAST_PROOF = "Proof_Explosion", Flag, "off", "Blasts leave it unharmed";
        CAN_BE_DAMAGED = "Can_Be_Damaged", Bool, "true", "If false, blasts leave it unharmed";
        REACH = "Range", DISTANCE, "0", "Metres within which it can be placed";
        OFFSET = "Offset", DISTANCE, "0", "Metres between a surface and a barricade placed on it";
        LOCKED = "Locked", Flag, "off", "Only its owner and their group may use a barricade";
        UNPICKUPABLE = "Unpickupable", Flag, "off", "Nobody can pick it up";
        ANYONE_PICKS_UP = "Bypass_Pickup_Ownership", Bool, "true for a charge, else false", "Whether anyone can pick a barricade up";
        PLACED_SIZE = "Placed_Size", Vector(0.01, 100.0), "by Build or Construct", "Thickness, height and width in metres";
    }
    OF_CHARGES {
        CHARGE_RANGE = "Range2", DISTANCE, "0", "The blast radius, in metres";
        CHARGE_EFFECT = "Explosion2", Effect, "none", "The blast's visual effect";
    }
    OF_STORAGE {
        STORAGE_X = "Storage_X", Whole(1, 255), "1", "Columns of the grid that it holds";
        STORAGE_Y = "Storage_Y", Whole(1, 255), "1", "Rows of the grid that it holds";
    }
    IN_DICTIONARY {
        COOKABLE = "Bandolier.Cookable", Bool, "false", "The fuse starts at the press, and the swing at the release";
        BURSTS = "Bandolier.Bursts", Whole(1, 100), "1", "How many times it goes off";
        BURST_INTERVAL = "Bandolier.Burst_Interval", LENGTH, "0.5", "Seconds between two bursts";
        FIRE_RADIUS = "Bandolier.Fire_Radius", AREA, "0", "Metres of fire that it leaves";
        FIRE_LENGTH = "Bandolier.Fire_Length", LENGTH, "0", "Seconds for which the fire burns";
        FIRE_DAMAGE = "Bandolier.Fire_Damage", Whole(0, u16::MAX), "0", "Damage each second to a character in the fire";
        TIMER = "Bandolier.Timer", LENGTH, "none", "Seconds from being placed until it fires";
        TRIGGER_RADIUS = "Bandolier.Trigger_Radius", AREA, "0", "Metres within which a stranger in sight fires it";
    }
}

pub(super) const GROUPS: [&[Key]; 8] =
    [OF_ANY_ITEM, OF_CLOTHING, OF_THROWABLES, OF_BLASTS, OF_BUILDABLES, OF_CHARGES, OF_STORAGE, IN_DICTIONARY];

pub(super) fn all() -> impl Iterator<Item = &'static Key> {
    GROUPS.into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs docs/, which is not in the published crate"]
    fn the_manual_lists_every_key_and_name_as_the_loader_has_them() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/items.md")).unwrap();
        let rows =
            all().map(|key| format!("| `{}` | {} | {} | {} |", key.inner_name(), key.kind, key.default, key.meaning));
        let choices = all().flat_map(|key| if let Choice(choices) = key.kind { choices } else { &[] }).copied();
        let names = choices.chain(names::item_types()).map(|name| format!("`{name}`"));
        let missing: Vec<_> = rows.chain(names).filter(|text| !manual.contains(text)).collect();
        assert!(missing.is_empty(), "docs/items.md lacks:\n{}", missing.join("\n"));
    }
}
