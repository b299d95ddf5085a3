//! The starter pack: the item files in this crate's `starter` folder, built in.

use super::{Catalog, ItemSource};

macro_rules! files {
    ($($group:ident: $($name:ident)*;)*) => {
        &[$($(files!(@item concat!("starter/", stringify!($group), "/", stringify!($name), "/"), $name)),*),*]
    };
    (@item $folder:expr, $name:ident) => {(
        concat!($folder, stringify!($name), ".dat"),
        include_str!(concat!("../../", $folder, stringify!($name), ".dat")),
        include_str!(concat!("../../", $folder, "English.dat")),
    )};
}

/// The path, text and display text of each item, in the order in which loading the folder finds them.
///
/// An item's place here is its id, so a new one goes in a folder that sorts last.
const FILES: &[(&str, &str, &str)] = files! {
    Buildables: Brick_Wall Mannequin Metal_Mannequin Metal_Wall Sandbag Wood_Floor Wood_Wall;
    Clothing: Bandana Beanie Cap Cargo_Pants Chest_Rig Daypack Field_Jacket Gas_Mask Goggles Helmet Hoodie Jeans
        Plate_Carrier Red_Cap Rucksack Satchel Shirt Shorts Sunglasses Vest;
    Demolition: Charge Detonator Precision_Charge;
    Supplies: Bandage Beans;
    Throwables: Concussion Flashbang Frag Impact_Grenade Noisemaker Smoke Sticky_Bomb Thermite;
    Traps: Mine Timed_Charge;
    Volatiles: Cluster_Grenade Cooker Molotov;
    Warehouse: Chest Strongbox;
};

impl Catalog {
    /// The built-in items: garments for every slot, each kind of throwable, charges, a detonator and things to build.
    pub fn starter() -> Self {
        let sources = FILES.iter().map(|&(path, text, english)| ItemSource::new(path, text).with_english(english));
        Self::from_sources(sources).0
    }

    /// These items, and after them the [starter](Self::starter) items. One of those gives way to an item here that has its
    /// name, ID or GUID, as an edited copy of it would.
    #[must_use]
    pub fn with_starter_pack(&self) -> Self {
        let starter = Self::starter();
        let kept =
            starter.iter().filter(|(_, def)| !self.iter().any(|(_, own)| own.name.eq_ignore_ascii_case(&def.name)));
        let sources = self.sources().iter().chain(kept.filter_map(|(item, _)| starter.source(item)));
        Self::from_sources(sources.cloned()).0
    }
}
