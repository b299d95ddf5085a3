use bandolier::items::{
    ArmorTier, Ballistics, Catalog, Effect, GridSize, Guid, ItemKind, Payload, Pickup, Rgb, Role, SettingValue, Slot,
    UseableKind,
};
use bandolier::{Millis, TargetKind};

use crate::{GRENADE, def, load_named, source};

#[test]
fn a_bare_item_has_the_defaults() {
    let item = def("Type Food\nID 7");
    assert_eq!((&item.kind, &item.useable, item.stack_size), (&ItemKind::Plain, &None, 1));
    assert_eq!((item.size, item.display_name.as_str()), (GridSize { width: 1, height: 1 }, "Thing"));
    assert_eq!((item.equip_length, item.use_length), (Millis(400), Millis(1000)));
    assert_eq!((item.drops_on_death, item.allows_manual_drop, item.held_speed_multiplier), (true, true, 1.0));
    assert_eq!((item.legacy_id, item.skin_lookup_id), (Some(7), Some(7)));
}

#[test]
fn the_keys_of_any_item_are_read() {
    let item = def("Type Food\nUseable Snack\nSize_X 2\nSize_Y 3\nStack_Size 9\nEquip_Length 0\nUse_Length 0.29\n\
        Should_Drop_On_Death false\nAllow_Manual_Drop false\nEquipable_Movement_Speed_Multiplier 0.5\n\
        Shared_Skin_Lookup_ID 12\nColor #010203");
    assert_eq!((item.size, item.stack_size), (GridSize { width: 2, height: 3 }, 9));
    assert_eq!((item.equip_length, item.use_length), (Millis(0), Millis(290)));
    assert_eq!((item.drops_on_death, item.allows_manual_drop, item.held_speed_multiplier), (false, false, 0.5));
    assert_eq!((item.skin_lookup_id, item.color), (Some(12), Rgb([1, 2, 3])));
    assert_eq!(item.useable, Some(UseableKind::Other("Snack".into())));
    assert_eq!(def(&format!("{GRENADE}Can_Player_Equip false")).useable, None);
}

#[test]
fn each_clothing_type_has_its_slot_and_only_four_have_storage() {
    for slot in Slot::ALL {
        let item = def(&format!("Type {slot}\nWidth 4\nHeight 2\nArmor 0.5"));
        let garment = item.garment().unwrap();
        let has_storage = !matches!(slot, Slot::Hat | Slot::Mask | Slot::Glasses);
        assert_eq!((garment.slot, garment.explosion_armor), (slot, 0.5));
        assert_eq!(garment.storage, if has_storage { GridSize { width: 4, height: 2 } } else { GridSize::default() });
    }
}

#[test]
fn a_garment_needs_no_useable_to_be_worn() {
    assert_eq!(def("Type Shirt").useable, Some(UseableKind::Clothing));
}

#[test]
fn a_cosmetic_has_no_effects() {
    let item = def("Type Vest\nPro\nArmor 0.5\nWidth 4\nHeight 2");
    let garment = item.garment().unwrap();
    assert_eq!((item.cosmetic, garment.explosion_armor, garment.storage), (true, 1.0, GridSize::default()));
}

#[test]
fn a_throwable_has_the_defaults() {
    let item = def(&format!("{GRENADE}Resource_Damage 40"));
    let (throwable, blast) = (item.throwable().unwrap(), item.blast().unwrap());
    assert_eq!((throwable.strong_force, throwable.weak_force, throwable.boost_multiplier), (1100.0, 600.0, 1.4));
    assert_eq!(
        (throwable.fuse, throwable.mass, throwable.ballistics),
        (Some(Millis(2500)), 1.0, Ballistics::default())
    );
    assert_eq!((blast.launch_speed, blast.damage[TargetKind::Object]), (10.0, 40.0));
    assert_eq!((blast.penetrates_buildables, blast.effect), (false, None));
}

#[test]
fn each_kind_of_target_has_its_own_damage_key() {
    for kind in TargetKind::ALL {
        let item = def(&format!("Type Throwable\nExplosive\nObject_Damage 0\n{kind}_Damage 7"));
        for other in TargetKind::ALL {
            assert_eq!(item.blast().unwrap().damage[other], if other == kind { 7.0 } else { 0.0 });
        }
    }
}

#[test]
fn a_throwable_is_explosive_else_flash_else_a_distraction() {
    let throwable =
        |name, flags| load_named(name, &format!("Type Throwable\n{flags}")).0.unwrap().throwable().cloned().unwrap();
    assert!(throwable("A", "Flash\nExplosive").blast().is_some());
    assert_eq!(throwable("Smoke", "Flash").payload, Payload::Flash);
    assert!(matches!(throwable("Red_Smoke", "").payload, Payload::Distraction { smoke_radius: 6.0, .. }));
    assert!(matches!(throwable("Flare", "").payload, Payload::Distraction { smoke_radius: 0.0, .. }));
    assert_eq!(throwable("Flare", "").fuse, Some(Millis(180_000)));
    assert_eq!(throwable("Flare", "Fuse_Length -1").fuse, None);
}

#[test]
fn a_charge_blasts_by_its_second_range_and_effect() {
    let guid = Guid([0xab; 16]);
    let item =
        def(&format!("Type Charge\nBuild Charge\nRange 4\nRange2 9\nOffset 0.05\nExplosion 1\nExplosion2 {guid}"));
    let (charge, blast) = (item.buildable().unwrap(), item.blast().unwrap());
    assert_eq!((charge.reach, charge.offset, charge.pickup), (4.0, 0.05, Pickup::Anyone));
    assert_eq!((blast.range, blast.effect), (9.0, Some(Effect::Guid(guid))));
    assert_eq!(def(&format!("{GRENADE}Explosion 34")).blast().unwrap().effect, Some(Effect::Legacy(34)));
}

#[test]
fn the_tier_follows_the_name_unless_it_is_set() {
    let (wall, door) = ("Type Structure\nConstruct Wall", "Type Barricade\nBuild Door");
    let tier = |name, text: &str| load_named(name, text).0.unwrap().buildable().unwrap().tier;
    assert_eq!([tier("Brick", wall), tier("A_Metal", wall), tier("Metal", door)], [ArmorTier::High; 3]);
    assert_eq!(
        [tier("Brick", door), tier("metal", wall), tier("Metal", &format!("{wall}\nArmor_Tier low"))],
        [ArmorTier::Low; 3]
    );
}

#[test]
fn buildables_take_their_role_size_and_protection_from_their_keys() {
    let buildable = |text: &str| def(text).buildable().cloned().unwrap();
    let wall = buildable("Type Structure\nConstruct Wall\nHealth 900\nCan_Be_Damaged false\nLocked");
    assert_eq!((wall.role, wall.health, wall.size.to_array()), (Role::Structure, 900, [0.3, 4.0, 6.0]));
    assert_eq!((wall.blast_proof, wall.locked, wall.pickup), (true, false, Pickup::Owner));
    let dummy = buildable("Type Barricade\nBuild Mannequin\nLocked\nUnpickupable\nPlaced_Size (1, 2, 3)");
    assert_eq!((dummy.role, dummy.locked, dummy.pickup), (Role::Mannequin, true, Pickup::Nobody));
    assert_eq!(dummy.size.to_array(), [1.0, 2.0, 3.0]);
    for type_name in ["Storage", "Farm", "Trap", "Sentry", "Library", "Generator", "Tank", "Beacon", "Oil_Pump"] {
        assert_eq!(buildable(&format!("Type {type_name}\nBuild Freeform")).role, Role::Barricade);
    }
}

#[test]
fn a_colour_word_in_the_name_gives_the_colour() {
    let color = |name| load_named(name, "Type Hat").0.unwrap().color.0;
    let [red, green, blue] = color("Cap_Red");
    assert!(red > 2 * green && red > 2 * blue);
    assert_eq!(color("Armored_Cap"), color("Cap"));
}

#[test]
fn a_game_reads_its_own_keys() {
    let item = def("Type Medical\nHeal 2.5\nLoud\nSound gulp\nSlow false\nBad Infinity");
    assert_eq!((item.number("HEAL"), item.text("sound"), item.bool("Slow")), (Some(2.5), Some("gulp"), Some(false)));
    assert_eq!(
        (item.flag("Loud"), item.flag("Quiet"), item.text("Loud"), item.number("Bad")),
        (true, false, None, None)
    );
}

#[test]
fn settings_give_the_value_in_effect_and_where_it_came_from() {
    let (catalog, _) = Catalog::from_sources([source("A", &format!("{GRENADE}Mass 0"))]);
    let settings = catalog.settings(catalog.find("A").unwrap());
    let setting = |key| settings.iter().find(|it| it.key == key).map(|it| (it.value.clone(), it.is_default));
    assert_eq!(setting("Mass"), Some((SettingValue::Number(0.01), false)));
    assert_eq!(setting("Fuse_Length"), Some((SettingValue::Number(2.5), true)));
    assert_eq!(setting("Armor"), None);
}
