//! The keys that Unturned 3.26 reads, and for which types. In a key, `#` stands for a number and `*` for any ending.

/// The keys of every item.
pub(super) const COMMON: &str = "\
    Action_#_Blueprint_#_Index Action_#_Blueprint_#_Link Action_#_Blueprints Action_#_Key Action_#_Source \
    Action_#_Text Action_#_Tooltip Action_#_Type Actions Add_Default_Actions Allow_Manual_Drop Amount \
    Asset_Bundle_Version Backward Blueprint_#_Build Blueprint_#_Condition_* Blueprint_#_Conditions Blueprint_#_Level \
    Blueprint_#_Map Blueprint_#_Origin Blueprint_#_Output_#_Amount Blueprint_#_Output_#_ID \
    Blueprint_#_Output_#_Origin Blueprint_#_Outputs Blueprint_#_Product Blueprint_#_Products Blueprint_#_Reward_* \
    Blueprint_#_Rewards Blueprint_#_Searchable Blueprint_#_Skill Blueprint_#_State_Transfer \
    Blueprint_#_State_Transfer_Delete_Attachments Blueprint_#_Supplies Blueprint_#_Supply_#_AllowEmpty \
    Blueprint_#_Supply_#_Amount Blueprint_#_Supply_#_Critical Blueprint_#_Supply_#_ID \
    Blueprint_#_Supply_#_Prioritization Blueprint_#_Tool Blueprint_#_Tool_Critical Blueprint_#_Type Blueprints \
    Bundle_Override_Path Bundle_Path_Include_Filename Bypass_Hash_Verification Bypass_ID_Limit Can_Player_Equip \
    Can_Use_Underwater Count_Max Count_Min Delete_Empty Deleted_At_Zero_Quality_Audio Deleted_At_Zero_Quality_Effect \
    Deleted_At_Zero_Quality_Rewards Description_Excludes Description_Includes Destroy_Item_Colliders \
    Disable_Shader_Consolidation Econ_Icon_Use_Id Enable_Shader_Consolidation Equipable_Movement_Speed_Multiplier \
    EquipableModelParent EquipablePrefab EquipAudioClip Exclude_From_Master_Bundle Fishing_Catchable GUID ID \
    Ignore_NPOT Ignore_TexRW InspectAudioDef Instantiated_Item_Name_Override InventoryAudio \
    Left_Handed_Characters_Mirror_Equipable Master_Bundle_Override Override_Show_Quality Pro \
    Procedurally_Animate_Inertia Quality_Max Quality_Min Rarity Shared_Skin_Apply_Visuals Shared_Skin_Lookup_ID \
    Should_Delete_At_Zero_Amount Should_Delete_At_Zero_Quality Should_Drop_On_Death Size2_Z Size_X Size_Y Size_Z Slot \
    Type Use_Auto_Icon_Measurements Use_Auto_Stat_Descriptions Useable";

/// Some types, and the keys that they share. A type is in as many rows as it has sorts of key.
#[rustfmt::skip]
pub(super) const BY_TYPE: &[(&str, &str)] = &[
    ("Barricade Beacon Charge Farm Generator Library Oil_Pump Sentry Storage Structure Tank Trap",
        "Can_Zombies_Target ExplosionEffect_CopyModelPosition ExplosionEffect_CopyModelRotation \
         Item_Dropped_On_Destroy Items_Dropped_On_Destroy Items_Recovered_On_Salvage \
         Items_Recovered_On_Salvage_Full_Health Max_Items_Dropped_On_Destroy Max_Items_Recovered_On_Salvage \
         Max_Items_Recovered_On_Salvage_Full_Health Min_Items_Dropped_On_Destroy Min_Items_Recovered_On_Salvage \
         Min_Items_Recovered_On_Salvage_Full_Health PlaceableProvidesCraftingTags SalvageItem SalvageItem_FullHealth"),
    ("Barricade Beacon Charge Farm Generator Library Oil_Pump Sentry Storage Tank Trap",
        "Allow_Collision_While_Animating Allow_Placement_Inside_Clip_Volumes Allow_Placement_On_Vehicle Armor_Tier \
         Build Bypass_Claim Bypass_Pickup_Ownership Can_Be_Damaged CanParentVehicleBePickedUp \
         CanVehicleHookWhileAttached Eligible_For_Pooling Explosion Has_Clip_Prefab Health Locked Offset \
         PlacementAudioClip PlacementPreviewPrefab Proof_Explosion Radius Range \
         RequiresHeatSourceCraftingTagConversion Salvage_Duration_Multiplier Unpickupable Unrepairable Unsalvageable \
         Unsaveable Use_Water_Height_Transparent_Sort Vulnerable"),
    ("Backpack Glasses Hat Mask Pants Shirt Vest",
        "Armor Armor_Explosion Beard_Visible Destroy_Clothing_Colliders Falling_Damage_Multiplier Hair_Visible \
         Mirror_Left_Handed_Model Movement_Speed_Multiplier Prevents_Falling_Broken_Bones Priority_Over_Cosmetic \
         Proof_Fire Proof_Radiation Proof_Water Skin_Override Visible_On_Ragdoll WearAudio"),
    ("Food Gun Medical Melee Throwable Water",
        "Allow_Flesh_Fx Animal_Damage Animal_Leg_Multiplier Animal_Skull_Multiplier Animal_Spine_Multiplier \
         Barricade_Damage BladeID BladeID_# BladeIDs Bypass_Allowed_To_Damage_Player Durability Invulnerable \
         Object_Damage Player_Arm_Multiplier Player_Damage Player_Damage_Bleeding Player_Damage_Bones \
         Player_Damage_Food Player_Damage_Hallucination Player_Damage_Virus Player_Damage_Water Player_Leg_Multiplier \
         Player_Skull_Multiplier Player_Spine_Multiplier Range Resource_Damage Structure_Damage Stun_Zombie_Always \
         Stun_Zombie_Never Vehicle_Damage Wear Zombie_Arm_Multiplier Zombie_Damage Zombie_Leg_Multiplier \
         Zombie_Ragdoll_Force_Multiplier Zombie_Skull_Multiplier Zombie_Spine_Multiplier"),
    ("Barrel Grip Magazine Sight Tactical",
        "Aim_Duration_Multiplier Aiming_Movement_Speed_Multiplier Aiming_Recoil_Multiplier \
         Ballistic_Damage_Multiplier Ballistic_Drop Bipod Caliber_# Calibers Damage Destroy_Attachment_Colliders \
         Firerate Instantiated_Attachment_Name_Override Invulnerable N Paintable Recoil_X Recoil_Y Shake Spread Sway"),
    ("Tire Tool Vehicle_Lockpick_Tool Vehicle_Paint_Tool Vehicle_Repair_Tool", "UseAudioClip"),
    ("Backpack Pants Shirt Vest", "Height Width"),
    ("Food Medical Water",
        "Aid Bleeding Bleeding_Modifier Bones_Modifier Broken ConsumeAudioClip Disinfectant Energy Experience \
         Explosion Food Health Item_Reward_Spawn_ID Max_Item_Rewards Min_Item_Rewards Oxygen Quest_Reward_* \
         Quest_Rewards Randomize_Consume_Audio_Pitch Should_Delete_After_Use Virus Vision Warmth Water"),
    ("Glasses Hat Mask",
        "Beard Beard_Override Beard_Override_NonGoldColor Hair Hair_Override Hair_Override_NonGoldColor"),
    ("Compass Map", "Enables_Chart Enables_Compass Enables_Map"),
    ("Sentry Storage",
        "Can_Players_Open Default_Contained_Items Delete_Contained_Items_On_Destroy Display \
         Should_Close_When_Outside_Range Storage_X Storage_Y"),
    ("Arrest_End", "Recover"),
    ("Arrest_Start", "Strength"),
    ("Barrel", "Braked Durability Gunshot_Rolloff_Distance_Multiplier Silenced Volume"),
    ("Beacon", "Enable_Participant_Scaling Reward_ID Rewards Wave"),
    ("Box", "Contains_Bonus_Items Destroy Drop_# Drops Generate Item_Origin Probability_Model"),
    ("Charge",
        "Animal_Damage Barricade_Damage Explosion2 Explosion_Launch_Speed Object_Damage Player_Damage Range2 \
         Resource_Damage Structure_Damage Vehicle_Damage Zombie_Damage"),
    ("Cloud", "Gravity"),
    ("Farm",
        "Affected_By_Agriculture_Skill Allow_Fertilizer Grow Grow_SpawnTable Growth Harvest_Reward_* \
         Harvest_Reward_Experience Harvest_Rewards Ignore_Soil_Restrictions Rain_Affects_Growth"),
    ("Fisher",
        "Capture_Duration CatchChallenge_Acceleration CatchChallenge_CaptureSpeed CatchChallenge_CursorSize \
         CatchChallenge_Enabled CatchChallenge_EscapeSpeed CatchChallenge_Gravity CatchChallenge_LowerRestitution \
         CatchChallenge_UpperRestitution Escape_Duration Fish_Bite_Interval_Multiplier Fishing_Reward_Mode \
         Lower_Restitution Max_Downward_Acceleration Max_Downward_Speed Max_Relocate_Interval Max_Target_Delta \
         Max_Target_Position Max_Upward_Acceleration Max_Upward_Speed Min_Relocate_Interval Min_Target_Delta \
         Min_Target_Position Quest_Reward_* Quest_Rewards Reward_Experience_Max Reward_Experience_Min Reward_ID \
         Spring_Damping Spring_Stiffness Upper_Restitution"),
    ("Fuel", "Always_Spawn_Full Delete_After_Filling_Target Fuel"),
    ("Generator", "Burn Capacity Wirerange"),
    ("Glasses",
        "Blindfold Nightvision_Allowed_In_ThirdPerson Nightvision_Color Nightvision_Color_* Nightvision_Fog_Intensity \
         SpotLight_* Vision"),
    ("Gun",
        "Action Aim_In_Duration AimAudioClip Aiming_Movement_Speed_Multiplier Aiming_Recoil_Multiplier Alert_Radius \
         Allow_Magazine_Change Ammo_Max Ammo_Min Ammo_Per_Shot Attachment_Caliber_# Attachment_Calibers Auto \
         Ballistic_Drop Ballistic_Force Ballistic_Steps Ballistic_Travel Barrel Bullet_Gravity_Multiplier Bursts \
         Caliber Can_Aim_During_Sprint Can_Ever_Jam CasingEjectCountAfterRechamberingAfterShooting \
         CasingEjectCountAfterReload ChamberJammedAudioClip Damage_Falloff_Max_Range Damage_Falloff_Multiplier \
         Damage_Falloff_Range Delete_Empty_Magazines DriverTurretViewmodelMode EjectAfterHammerDelay \
         EjectAfterReloadDelay EjectCasingAfterShooting Explosion Fire_Delay_Seconds FireDelayAudioClip Firerate Grip \
         Gunshot_Rolloff_Distance Hammer_Time HammerAudioClip Hook_Barrel Hook_Grip Hook_Sight Hook_Tactical \
         Infinite_Ammo Instakill_Headshots Jam_Max_Chance Jam_Quality_Threshold Magazine Magazine_Caliber_# \
         Magazine_Calibers Magazine_Replacement_#_ID Magazine_Replacement_#_Map Magazine_Replacements \
         MinigunAudioClip Must_Aim_To_Shoot Muzzle Projectile_Explosion_Launch_Speed Projectile_Lifespan \
         Projectile_Penetrate_Buildables Range Range_Rangefinder RechamberAfterMagazineAttached \
         RechamberAfterMagazineDetached RechamberAfterShotCount RechamberAfterShotDelay Recoil_Crouch Recoil_Max_X \
         Recoil_Max_Y Recoil_Midair Recoil_Min_X Recoil_Min_Y Recoil_Prone Recoil_Sprint Recoil_Swimming Recover_X \
         Recover_Y Reload_Time ReloadAudioClip Replace Requires_NonZero_Attachment_Caliber Safety \
         Scale_Aim_Animation_Speed Semi Shake_Max_X Shake_Max_Y Shake_Max_Z Shake_Min_X Shake_Min_Y Shake_Min_Z Shell \
         Shoot_Quest_Reward_* Shoot_Quest_Rewards ShootAudioClip Should_Delete_Empty_Magazines Sight Spread_Aim \
         Spread_Angle_Degrees Spread_Crouch Spread_Hip Spread_Midair Spread_Prone Spread_Sprint Spread_Swimming \
         Stop_Aiming_After_Shooting Tactical Turret Unjam_Chamber_Anim Unplace"),
    ("Key", "Exchange_With_Target_Item"),
    ("Library", "Capacity Tax"),
    ("Magazine",
        "Animal_Damage Barricade_Damage Explosion Explosion_Launch_Speed Explosion_Penetrate_Buildables \
         Explosion_Plays_Impact_Effects Explosive Impact Object_Damage Pellets Player_Damage \
         Projectile_Blast_Radius_Multiplier Projectile_Damage_Multiplier Projectile_Launch_Force_Multiplier Range \
         Resource_Damage Should_Fill_After_Detach Spawn_Explosion_On_Dedicated_Server Speed Structure_Damage Stuck \
         Tracer Vehicle_Damage Zombie_Damage"),
    ("Mask", "CosmeticPreviewMythicId Earpiece FilterDegradationRateMultiplier"),
    ("Melee",
        "Alert_Radius AttackAudioClip ImpactAudioDef Light Repair Repeated SpotLight_* Stamina Strength Strong \
         Strong_Attack_Quest_Reward_* Strong_Attack_Quest_Rewards Weak Weak_Attack_Quest_Reward_* \
         Weak_Attack_Quest_Rewards"),
    ("Oil_Pump", "Fuel_Capacity"),
    ("Optic", "Zoom"),
    ("Refill",
        "Clean_Food Clean_Health Clean_Oxygen Clean_Stamina Clean_Virus Clean_Water ConsumeAudioClip Dirty_Food \
         Dirty_Health Dirty_Oxygen Dirty_Stamina Dirty_Virus Dirty_Water Salty_Food Salty_Health Salty_Oxygen \
         Salty_Stamina Salty_Virus Salty_Water Water"),
    ("Sentry",
        "AmmoConsumptionProbability Detection_Radius Infinite_Ammo Infinite_Quality Mode \
         QualityConsumptionProbability React_To_Attacks Requires_Power Sentry_Bypasses_PvE Sweep_Period Sweep_Yaw \
         Target_Acquired_Effect Target_Animals Target_Loss_Radius Target_Lost_Effect Target_Players Target_Vehicles \
         Target_Zombies"),
    ("Shirt",
        "Character_Mesh_3P_Override_LODs Has_1P_Character_Mesh_Override Has_Character_Material_Override Ignore_Hand"),
    ("Sight",
        "AimAlignment_LocalOffset AimAlignment_LocalOffset_* AimAlignment_Owner AimAlignment_Path DistanceMarkers \
         Holographic Nightvision_Color Nightvision_Color_* Nightvision_Fog_Intensity \
         Offset_Scope_Overlay_By_One_Texel ThirdPerson_Zoom Vision Zoom Zoom_Using_Eyes"),
    ("Structure",
        "Armor_Tier Can_Be_Damaged Construct Eligible_For_Pooling Explosion Foliage_Cut_Radius Has_Clip_Prefab Health \
         PlacementAudioClip PlacementPreviewPrefab Proof_Explosion Range Requires_Pillars Salvage_Duration_Multiplier \
         Terrain_Test_Height Unpickupable Unrepairable Unsalvageable Unsaveable Vulnerable"),
    ("Tactical",
        "Laser Laser_Color Laser_Color_* Light Melee Melee_Animal_Damage Melee_Animal_Leg_Multiplier \
         Melee_Animal_Skull_Multiplier Melee_Animal_Spine_Multiplier Melee_Player_Arm_Multiplier Melee_Player_Damage \
         Melee_Player_Damage_Bleeding Melee_Player_Damage_Bones Melee_Player_Leg_Multiplier \
         Melee_Player_Skull_Multiplier Melee_Player_Spine_Multiplier Melee_Range Melee_Stun_Zombie_Always \
         Melee_Stun_Zombie_Never Melee_Zombie_Arm_Multiplier Melee_Zombie_Damage Melee_Zombie_Leg_Multiplier \
         Melee_Zombie_Ragdoll_Force_Multiplier Melee_Zombie_Skull_Multiplier Melee_Zombie_Spine_Multiplier \
         Rangefinder SpotLight_*"),
    ("Tank", "Resource Source"),
    ("Throwable",
        "Boost_Throw_Force_Multiplier Explode_On_Impact Explode_On_Impact_Destroy_On_Client Explosion \
         Explosion_Launch_Speed Explosive Flash Fuse_Length Sticky Strong_Throw_Force Weak_Throw_Force"),
    ("Tire", "Mode"),
    ("Trap",
        "Animal_Damage Barricade_Damage Broken Damage_Tires Explosion2 Explosion_Launch_Speed Explosive Object_Damage \
         Player_Damage Range2 Requires_Power Resource_Damage Structure_Damage Trap_Cooldown Trap_Setup_Delay \
         Vehicle_Damage Zombie_Damage"),
    ("Vehicle_Lockpick_Tool", "FailureEffect FailureProbability"),
    ("Vehicle_Paint_Tool", "PaintColor"),
    ("Vest", "Fallback_Shirt Has_Fallback_Shirt"),
];
