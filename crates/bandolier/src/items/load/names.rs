//! The game's vocabulary: the names that its enums accept.

/// Declares a list of names compactly.
macro_rules! names {
    ($($(#[$doc:meta])* $list:ident: $($name:ident)*;)*) => {
        $($(#[$doc])* pub(super) const $list: &[&str] = &[$(stringify!($name)),*];)*
    };
}

names! {
    RARITIES: Common Uncommon Rare Epic Legendary Mythical;
    TIERS: Low High;
    CONSTRUCTS: Floor Floor_Poly Pillar Post Rampart Roof Roof_Poly Wall;
    BUILDS: Barrel_Rain Barricade Barricade_Wall Beacon Bed Cage Campfire Charge Claim Clock Door Farm Fortification
        Freeform Gate Generator Glass Hatch Ladder Library Mannequin Note Oil Oven Oxygenator Safezone Sentry
        Sentry_Freeform Shutter Sign Sign_Wall Spike Spot Stereo Storage Storage_Wall Tank Torch Vehicle Wire;

    /// In the order of [`Slot::ALL`](crate::items::Slot::ALL).
    CLOTHING_TYPES: Shirt Pants Hat Backpack Vest Mask Glasses;
    BARRICADE_TYPES: Barricade Beacon Charge Farm Generator Library Oil_Pump Sentry Storage Tank Trap;
    OTHER_ITEM_TYPES: Throwable Detonator Structure Arrest_End Arrest_Start Barrel Box Cloud Compass Filter Fisher Food
        Fuel Grip Grower Gun Key Magazine Map Medical Melee Optic Refill Sight Supply Tactical Tire Tool
        Vehicle_Lockpick_Tool Vehicle_Paint_Tool Vehicle_Repair_Tool Water;
    /// Assets that share a mod's folders with its items.
    NON_ITEM_TYPES: Animal Decal Dialogue Effect Large Medium Mythic NPC Quest Redirector Resource RewardsList Road
        ServerCuration Skin Small Spawn Tag Vehicle Vendor;
    /// Classes that are named as those of items are.
    NON_ITEM_CLASSES: ItemCurrencyAsset;
    USEABLES: Clothing Throwable Detonator Barricade Structure Arrest_End Arrest_Start Battery_Vehicle Carjack
        Carlockpick Cloud Consumeable Filter Fisher Fuel Grower Gun Housing_Planner Melee Optic Refill Tire
        Vehicle_Paint Walkie_Talkie;

    /// Flags of the game that the rules don't read.
    UNREAD_FLAGS: Backward Beard Blindfold Bypass_ID_Limit Damage_Tires Display Earpiece Explosive Hair Ignore_Hand
        Invulnerable Proof_Fire Proof_Radiation Proof_Water Unrepairable Unsalvageable Unsaveable Vulnerable;
}

pub(super) fn item_types() -> impl Iterator<Item = &'static str> {
    [CLOTHING_TYPES, BARRICADE_TYPES, OTHER_ITEM_TYPES].into_iter().flatten().copied()
}

/// The usual spelling of `written`, if it is one of `names` but for letter case and padding.
pub(super) fn usual<'n>(written: &str, names: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    names.into_iter().find(|name| name.eq_ignore_ascii_case(written.trim()))
}
