//! Storage, and the keys in an item's `Bandolier` dictionary.

use bandolier::Millis;
use bandolier::items::{Catalog, GridSize, Payload};

use crate::{CHARGE, GRENADE, WALL, codes, def, load};

const BOTTLE: &str = "Type Throwable\nUseable Throwable\n";
const FIRE: &str = "Fire_Radius 3\nFire_Length 2.5\nFire_Damage 20";

fn with(base: &str, keys: &str) -> String {
    format!("{base}Bandolier\n{{\n{keys}\n}}\n")
}

#[test]
fn each_key_is_read_from_the_dictionary_without_a_warning() {
    let text = with(GRENADE, &format!("cookable true\nBursts 3\nBurst_Interval 0.25\n{FIRE}"));
    assert_eq!(load(&text).1, []);
    let grenade = def(&text).throwable().unwrap().clone();
    assert_eq!((grenade.cookable, grenade.bursts, grenade.burst_interval), (true, 3, Millis(250)));
    assert_eq!(grenade.fire.map(|it| (it.radius, it.length, it.total_damage())), Some((3.0, Millis(2500), 60)));

    let text = format!("Asset\n{{\n{}}}", with(CHARGE, &format!("Timer 0\nTrigger_Radius 2\n{FIRE}")));
    assert_eq!(load(&text).1, []);
    let charge = def(&text).buildable().unwrap().clone();
    assert_eq!((charge.timer, charge.trigger_radius, charge.fire), (Some(Millis(0)), Some(2.0), grenade.fire));
}

#[test]
fn a_fire_alone_makes_an_incendiary_that_goes_off_like_a_grenade() {
    let text = with(&format!("{BOTTLE}Explode_On_Impact\n"), FIRE);
    assert_eq!(load(&text).1, []);
    let bottle = def(&text).throwable().unwrap().clone();
    assert_eq!((bottle.payload, bottle.fuse), (Payload::Incendiary, Some(Millis(2500))));
}

#[test]
fn outside_the_dictionary_a_key_does_nothing_and_the_hint_says_where_it_goes() {
    for line in ["Timer 5", "Bandolier.Timer 5", "Delay 5"] {
        let (charge, warnings) = load(&format!("{CHARGE}{line}"));
        assert_eq!(charge.unwrap().buildable().unwrap().timer, None);
        assert!(matches!(&warnings[..], [only] if only.fix.contains("`Bandolier`")), "{warnings:?}");
    }
    assert_eq!(load(&format!("{GRENADE}Bandoleer\n{{\nBursts 2\n}}")).1[0].fix, "did you mean `Bandolier`?");
}

#[test]
fn what_cannot_work_in_the_dictionary_is_named() {
    for (base, keys, code, words) in [
        (GRENADE, "Timer 3", "no-effect", "only for charges"),
        (WALL, "Cookable true", "no-effect", "only for throwables"),
        (BOTTLE, "Bursts 2", "no-effect", "`Explosive` or `Flash`"),
        (GRENADE, "Burst_Interval 2", "no-effect", "goes off once"),
        (GRENADE, "Fire_Radius 3\nFire_Damage 5", "no-effect", "`Fire_Length` is missing"),
        (GRENADE, "Sticky", "no-effect", "move it out"),
        (GRENADE, "Brusts 2", "unknown-key", "did you mean `Bursts`?"),
        (&format!("{BOTTLE}Fuse_Length -1\n"), "Cookable true", "no-effect", "never ends"),
        (CHARGE, "Timer soon", "bad-value", "`Timer` is none"),
        (CHARGE, "Trigger_Radius 500", "out-of-range", "`Trigger_Radius` is 64"),
    ] {
        let warnings = load(&with(base, keys)).1;
        assert_eq!(codes(&warnings), [(base.lines().count() + 3, code)], "{keys}");
        assert!(warnings[0].message().contains(words), "{}", warnings[0]);
    }
}

#[test]
fn only_storage_has_a_grid_and_each_side_is_at_least_one() {
    let grid = |text: &str| def(&format!("Useable Barricade\nRange 4\n{text}")).buildable().unwrap().storage;
    assert_eq!(grid("Type Storage\nBuild Storage\nStorage_X 5\nStorage_Y 0"), Some(GridSize { width: 5, height: 1 }));
    assert_eq!(grid("Type Storage\nBuild Storage_Wall"), Some(GridSize { width: 1, height: 1 }));
    assert_eq!(grid("Type Sentry\nBuild Sentry\nStorage_X 5\nStorage_Y 2"), None);
}

#[test]
fn the_first_forty_starter_items_keep_their_ids() {
    let catalog = Catalog::starter();
    let names: Vec<_> = catalog.iter().map(|(_, def)| def.name.as_str()).collect();
    assert_eq!((names[0], names[27], names[39]), ("Brick_Wall", "Charge", "Thermite"));
}
