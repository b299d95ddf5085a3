//! The game's vocabulary: the names that its enums accept, and its keys that the rules don't read.

use crate::items::ItemKind;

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

    UNREAD_OF_ANY_ITEM: Actions Add_Default_Actions Amount Asset_Bundle_Version Backward Blueprints
        Bundle_Override_Path Bundle_Path_Include_Filename Bypass_Hash_Verification Bypass_ID_Limit Can_Use_Underwater
        Count_Max Count_Min Deleted_At_Zero_Quality_Audio Deleted_At_Zero_Quality_Rewards Destroy_Item_Colliders
        Econ_Icon_Use_Id Enable_Shader_Consolidation Disable_Shader_Consolidation EquipAudioClip EquipableModelParent
        EquipablePrefab Exclude_From_Master_Bundle Fishing_Catchable Ignore_NPOT Ignore_TexRW
        Instantiated_Item_Name_Override InventoryAudio Left_Handed_Characters_Mirror_Equipable Master_Bundle_Override
        Metadata Override_Show_Quality Procedurally_Animate_Inertia Quality_Max Quality_Min Shared_Skin_Apply_Visuals
        Should_Delete_At_Zero_Quality Size2_Z Size_Z Slot Use_Auto_Icon_Measurements Use_Auto_Stat_Descriptions;
    UNREAD_OF_CLOTHING: Beard Beard_Override Beard_Visible Blindfold Character_Mesh_3P_Override_LODs
        CosmeticPreviewMythicId Destroy_Clothing_Colliders Earpiece FilterDegradationRateMultiplier Hair Hair_Override
        Hair_Visible Has_1P_Character_Mesh_Override Has_Character_Material_Override Has_Fallback_Shirt Ignore_Hand
        Mirror_Left_Handed_Model Nightvision_Allowed_In_ThirdPerson Nightvision_Color Nightvision_Fog_Intensity
        Prevents_Falling_Broken_Bones Priority_Over_Cosmetic Proof_Fire Proof_Radiation Proof_Water Skin_Override
        Visible_On_Ragdoll Vision WearAudio;
    UNREAD_OF_THROWABLES: Explode_On_Impact_Destroy_On_Client Invulnerable Durability Wear;
    UNREAD_OF_BUILDABLES: Allow_Collision_While_Animating Allow_Placement_Inside_Clip_Volumes
        Allow_Placement_On_Vehicle Affected_By_Agriculture_Skill Allow_Fertilizer Burn Bypass_Claim
        Can_Players_Open Can_Zombies_Target CanVehicleHookWhileAttached Capacity Default_Contained_Items
        Delete_Contained_Items_On_Destroy Detection_Radius Display Eligible_For_Pooling Enable_Participant_Scaling
        Explosion Foliage_Cut_Radius Fuel_Capacity Grow Grow_SpawnTable Growth Harvest_Reward_Experience
        Harvest_Rewards Has_Clip_Prefab Ignore_Soil_Restrictions Infinite_Ammo Infinite_Quality
        Items_Dropped_On_Destroy Items_Recovered_On_Salvage Mode PlacementAudioClip PlacementPreviewPrefab Radius
        Rain_Affects_Growth Requires_Pillars Requires_Power Resource Rewards Salvage_Duration_Multiplier
        Should_Close_When_Outside_Range Source Storage_X Storage_Y Target_Loss_Radius Tax Terrain_Test_Height
        Unrepairable Unsalvageable Unsaveable Use_Water_Height_Transparent_Sort Vulnerable Wave Wirerange;
    /// A trap has damage keys too, but is no more than a barricade here.
    UNREAD_OF_TRAPS: Animal_Damage Barricade_Damage Broken Damage_Tires Explosion2 Explosion_Launch_Speed Explosive
        Object_Damage Player_Damage Range2 Resource_Damage Structure_Damage Trap_Cooldown Trap_Setup_Delay
        Vehicle_Damage Zombie_Damage;
    UNREAD_FLAGS: Backward Beard Blindfold Bypass_ID_Limit Damage_Tires Display Earpiece Explosive Hair Ignore_Hand
        Invulnerable Proof_Fire Proof_Radiation Proof_Water Unrepairable Unsalvageable Unsaveable Vulnerable;
    /// Keys that start like this are numbered, or come in families.
    UNREAD_PREFIXES: Action_ Beard_Override_ Blueprint_ Hair_Override_ Harvest_Reward_ Item_Dropped_On_Destroy
        Max_Items_ Min_Items_ Nightvision_Color_ Reward_ SpotLight_;
}

pub(super) fn item_types() -> impl Iterator<Item = &'static str> {
    [CLOTHING_TYPES, BARRICADE_TYPES, OTHER_ITEM_TYPES].into_iter().flatten().copied()
}

/// The keys that the game reads for this sort of item and the rules don't.
pub(super) fn unread_keys(kind: &ItemKind, type_name: &str) -> impl Iterator<Item = &'static str> + Clone + use<> {
    let of_kind = match kind {
        ItemKind::Garment(_) => UNREAD_OF_CLOTHING,
        ItemKind::Throwable(_) => UNREAD_OF_THROWABLES,
        ItemKind::Buildable(_) => UNREAD_OF_BUILDABLES,
        ItemKind::Plain | ItemKind::Detonator => &[],
    };
    [UNREAD_OF_ANY_ITEM, of_kind, if type_name == "Trap" { UNREAD_OF_TRAPS } else { &[] }]
        .into_iter()
        .flatten()
        .copied()
}

/// The usual spelling of `written`, if it is one of `names` but for letter case and padding.
pub(super) fn usual(written: &str, names: impl IntoIterator<Item = &'static str>) -> Option<&'static str> {
    names.into_iter().find(|name| name.eq_ignore_ascii_case(written.trim()))
}
