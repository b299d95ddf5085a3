//! A warning is true, and following its hint makes the item better.

use bandolier::items::{Diagnostic, Loader};

use crate::{CHARGE, GRENADE, WALL, codes, load};

const SIGN: &str = "Type Barricade\nUseable Barricade\nBuild Note\nRange 4\n";
const SMOKE: &str = "Type Throwable\nUseable Throwable\n";

#[track_caller]
fn only_warning(text: &str) -> Diagnostic {
    let (_, mut diagnostics) = load(text);
    assert_eq!(diagnostics.len(), 1, "{text:?}: {diagnostics:?}");
    diagnostics.remove(0)
}

#[test]
fn the_keys_of_a_gun_are_known_and_a_slip_in_one_is_found() {
    assert_eq!(load("Type Gun\nUseable Gun\nAction Trigger\nMagazine_Caliber_12 3\nShoot_Quest_Reward_0_ID 1").1, []);
    assert_eq!(only_warning("Type Gun\nFirerat 3").fix, "did you mean `Firerate`?");
    assert_eq!(only_warning("Type Hat\nBlueprint_3_Suply_1_ID 4").fix, "did you mean `Blueprint_3_Supply_1_ID`?");
}

#[test]
fn a_key_of_another_type_is_named_as_such() {
    for (text, words) in [
        ("Type Gun\nFuse_Length 3", "belongs to `Throwable`, and does nothing with `Type Gun`"),
        ("Type Hat\nWidth 2", "`Backpack`, `Pants`, `Shirt` and `Vest`"),
        ("Type Hat\nLocked", "belongs to barricades"),
        ("Type Hat\nMass 2", "belongs to `Throwable`"),
        (&format!("{SIGN}Storage_X 2"), "`Sentry` and `Storage`"),
    ] {
        let warning = only_warning(text);
        assert!(warning.code == "no-effect" && warning.cause.contains(words), "{warning}");
    }
    assert_eq!(load("Type Gun\nUseable Blaster\nFuse_Length 3").1, [], "a game's own useable may read it");
}

#[test]
fn a_hint_never_says_the_opposite() {
    assert_eq!(only_warning(&format!("{SIGN}Invulnerable")).fix, "write `Can_Be_Damaged false`");
    for (base, key) in [
        (SIGN, "Unlocked"),
        (SIGN, "Pickupable"),
        (SIGN, "Repairable"),
        (SIGN, "Salvageable"),
        (SIGN, "Unvulnerable"),
        (SIGN, "Cant_Be_Damaged true"),
        (SIGN, "Invulnerable false"),
        (GRENADE, "Unsticky"),
        (GRENADE, "Impact false"),
        ("Type Hat\n", "Hair_Invisible true"),
    ] {
        let warning = only_warning(&format!("{base}{key}"));
        assert!(warning.fix.starts_with("remove") && warning.repairs.is_empty(), "{warning}");
    }
}

#[test]
fn a_hint_never_leads_to_a_key_that_does_nothing() {
    assert!(only_warning(&format!("{CHARGE}Fuse_Length 5")).fix.contains("`Timer` inside a `Bandolier`"));
    let bases = [GRENADE, SMOKE, CHARGE, SIGN, WALL, "Type Mask\n", "Type Vest\nPro\n", "Type Food\n"];
    let keys_of = |base: &str| Loader::new().inspect("A/A.dat", base).keys;
    let ours = bases.into_iter().flat_map(keys_of).filter(|key| key.default.is_some());
    let mut wrong: Vec<_> = ours.map(|key| format!("{}x", key.name)).collect();
    wrong.extend(["Timer", "Impact", "Radius", "Smoke", "Weight", "Range2", "Invulnerable"].map(String::from));
    wrong.sort();
    wrong.dedup();
    let mut followed = 0;
    for (base, key) in bases.iter().flat_map(|base| wrong.iter().map(move |key| (base, key))) {
        let text = format!("{base}{key} 3\n");
        for repair in load(&text).1.iter().flat_map(|warning| &warning.repairs) {
            let mut mended = text.clone();
            mended.replace_range(repair.span.clone(), &repair.text);
            let is_dead =
                |it: &Diagnostic| matches!(it.code, "unknown-key" | "no-effect" | "armor-ignored" | "duplicate-key");
            assert!(!load(&mended).1.iter().any(is_dead), "{text:?} became {mended:?}");
            followed += 1;
        }
    }
    assert!(followed > 100, "{followed}");
}

#[test]
fn what_cannot_work_is_reported() {
    for (text, line, code) in [
        (GRENADE.replace("Useable Throwable\n", ""), 1, "no-useable"),
        ("Type Detonator".into(), 1, "no-useable"),
        (WALL.replace("Range 8\n", ""), 1, "no-range"),
        (CHARGE.replace("Proof_Explosion\n", ""), 1, "fragile-charge"),
        (format!("{SMOKE}Fuse_Length 2.4"), 3, "no-noise"),
        ("Type Vest\nWidth 4".into(), 2, "no-effect"),
    ] {
        assert_eq!(codes(&load(&text).1), [(line, code)], "{text:?}");
    }
    for text in [format!("{SMOKE}Fuse_Length 2.5"), "Type Detonator\nCan_Player_Equip false".into(), WALL.into()] {
        assert_eq!(load(&text).1, [], "{text:?}");
    }
}

#[test]
fn unturned_is_stricter_about_identity() {
    const GUID: &str = "GUID 0123456789abcdef0123456789abcdef";
    let nested = |header: &str, keys: &str| format!("Metadata\n{{\n{header}\n}}\nAsset\n{{\nID 2000\n{keys}\n}}");
    let class = |name: &str| format!("{GUID}\nType SDG.Unturned.{name}, Assembly-CSharp");
    for (text, expected) in [
        (format!("{GUID}\nType Hat\nID 2000"), None),
        (format!("{GUID}\nType Hat\nID 7\nBypass_ID_Limit"), None),
        (nested(&class("ItemMapAsset"), "Type Compass"), None),
        (format!("{GUID}\nType Hat\nID 1999"), Some("unturned-id")),
        (format!("{GUID}\nType Hat"), Some("unturned-id")),
        ("Type Hat\nID 2000".into(), Some("unturned-guid")),
        (format!("Asset\n{{\n{GUID}\nType Hat\nID 2000\n}}"), Some("unturned-guid")),
        (nested("Type SDG.Unturned.ItemHatAsset", &format!("Type Hat\n{GUID}")), Some("unturned-guid")),
        (nested(GUID, "Type Hat"), Some("unturned-class")),
        (nested(&class("ItemAsset"), "Type Hat"), Some("unturned-class")),
        (format!("{GUID}\nType Gun\nID 2000\nSparkle"), Some("unknown-key")),
    ] {
        let found = Loader::new().unturned(true).inspect("A/A.dat", &text).diagnostics;
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.code)), Vec::from_iter(expected), "{text}");
        assert_eq!(load(&text).1, [], "{text}");
    }
}
