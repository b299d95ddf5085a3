//! The catalog of every test: the starter pack, and items that each show one rule.

use std::sync::{Arc, LazyLock};

use bandolier::items::{Catalog, ItemId, ItemSource};

const THROWABLE: &str = "Type Throwable; Useable Throwable";
const CHARGE: &str = "Type Charge; Useable Barricade; Build Charge; Range 4; Offset 0.05";
const WALL: &str = "Type Structure; Useable Structure; Construct Wall; Range 8";
const BARRICADE: &str = "Type Barricade; Useable Barricade; Build Barricade; Range 4";
const WORN: &str = "Useable Clothing";

/// A name, the keys of its sort, and its own keys. `Hurts N` stands for the damage to all three kinds of character.
#[rustfmt::skip]
const ITEMS: &[(&str, &str, &str)] = &[
    // These have the numbers of items in Unturned.
    ("Grenade", THROWABLE, "Explosive; Range 8; Hurts 175; Barricade_Damage 50; Structure_Damage 50; \
        Vehicle_Damage 100; Resource_Damage 1000; Object_Damage 500"),
    ("Impact", THROWABLE, "Explosive; Explode_On_Impact; Fuse_Length 4; Range 10; Hurts 200"),
    ("Snowball", THROWABLE, "Explosive; Explode_On_Impact; Range 8; Player_Damage 65"),
    ("Bouncer", THROWABLE, "Explosive; Fuse_Length 1; Range 10; Hurts 4; Explosion_Launch_Speed 50"),
    ("Demolition", CHARGE, "Range2 8; Hurts 200; Barricade_Damage 1000; Structure_Damage 1000"),
    ("Precision", CHARGE, "Range2 3; Hurts 250; Barricade_Damage 2000; Structure_Damage 2000"),
    ("Maple", WALL, "Health 400"),
    ("Pine", WALL, "Health 450"),
    ("Metal", WALL, "Health 1100"),
    ("Brick", WALL, "Health 1650"),
    ("Door", BARRICADE, "Health 900; Armor_Tier High"),
    ("Locker", BARRICADE, "Health 600; Armor_Tier High"),
    ("Forest_Top", WORN, "Type Shirt; Armor 0.9"),
    ("Forest_Bottom", WORN, "Type Pants; Armor 0.9"),
    ("Forest_Helmet", WORN, "Type Hat; Armor 0.85"),
    ("Forest_Vest", WORN, "Type Vest; Armor 0.7"),
    ("Ops_Top", WORN, "Type Shirt; Armor 0.85"),
    ("Ops_Bottom", WORN, "Type Pants; Armor 0.85"),
    ("Ops_Helmet", WORN, "Type Hat; Armor 0.85"),
    ("Ops_Vest", WORN, "Type Vest; Armor 0.65"),
    // These are oddities.
    ("Heirloom", WORN, "Type Hat; Should_Drop_On_Death false"),
    ("Glued", WORN, "Type Hat; Allow_Manual_Drop false"),
    ("Instant_Hat", WORN, "Type Hat; Equip_Length 0; Use_Length 0"),
    ("Slow_Hat", WORN, "Type Hat; Equip_Length 0.1; Use_Length 2.01"),
    ("Crown", WORN, "Type Hat; Pro"),
    ("Pie", WORN, "Type Food"),
    ("Iron_Mask", WORN, "Type Mask; Armor 0.1"),
    ("Springs", WORN, "Type Pants; Falling_Damage_Multiplier 0.5"),
    ("Anvil", WORN, "Type Hat; Equipable_Movement_Speed_Multiplier 0.5"),
    ("Plank", "Type Supply", "Size_X 1; Size_Y 5"),
    ("Pebble", THROWABLE, "Fuse_Length -1; Stack_Size 50"),
    ("Shot_Put", THROWABLE, "Mass 4"),
    ("Feather", THROWABLE, "Drag 2"),
    ("Marble", THROWABLE, "Fuse_Length -1; Projectile_Radius 0.01; Bounce 0.7; Friction 0.3"),
    ("Bullet", THROWABLE, "Fuse_Length -1; Strong_Throw_Force 15000"),
    ("Snap", THROWABLE, "Explosive; Range 1; Use_Length 0; Fuse_Length 0"),
    ("Nuke", THROWABLE, "Explosive; Range 8; Player_Damage 100000; Explosion_Launch_Speed 0"),
    ("Old_Effect", THROWABLE, "Explosive; Range 1; Explosion 34"),
    ("New_Effect", THROWABLE, "Explosive; Range 1; Explosion 0123456789abcdef0123456789abcdef"),
    ("Cracker", CHARGE, "Range2 0.2"),
    ("Dud", CHARGE, "Health 1"),
    ("Tough_Charge", CHARGE, "Range2 2; Health 60000; Barricade_Damage 5"),
    ("Statue", BARRICADE, "Health 10; Unpickupable; Proof_Explosion"),
    ("Puck", THROWABLE, "Fuse_Length -1; Friction 0"),
];

pub(crate) const PAYLOADS: [&str; 3] = ["Explosive", "Flash", "Distraction"];

pub(crate) static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
    let mut sources = Catalog::starter().sources().to_vec();
    // A pinned hash has the ids of these items in it, so the starter pack's later ones come after them.
    let later = sources.split_off(40);
    sources.extend(ITEMS.iter().map(|(name, sort, keys)| source(name, &format!("{sort}; {keys}"))));
    for payload in PAYLOADS {
        for (sticky, impact) in [(false, false), (true, false), (false, true), (true, true)] {
            // An explosive that is also a flash is an explosive.
            let flags = [
                (payload == "Explosive", "Explosive"),
                (payload != "Distraction", "Flash"),
                (sticky, "Sticky"),
                (impact, "Explode_On_Impact"),
            ];
            let flags: Vec<_> = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
            let keys = format!("{THROWABLE}; Fuse_Length 3; Range 2; Hurts 10; {}", flags.join("; "));
            sources.push(source(&combination(payload, sticky, impact), &keys));
        }
    }
    let (catalog, diagnostics) = Catalog::from_sources(sources.into_iter().chain(later));
    assert!(!diagnostics.iter().any(|it| it.is_error()), "{diagnostics:?}");
    Arc::new(catalog)
});

pub(crate) fn item(name: &str) -> ItemId {
    CATALOG.find(name).expect("the item should be in the catalog")
}

/// The name of the throwable with this payload and these modifiers.
pub(crate) fn combination(payload: &str, sticky: bool, impact: bool) -> String {
    format!("{payload}_sticky_{sticky}_impact_{impact}")
}

fn source(name: &str, keys: &str) -> ItemSource {
    let lines = keys.split("; ").map(|key| match key.strip_prefix("Hurts ") {
        Some(n) => format!("Player_Damage {n}\nZombie_Damage {n}\nAnimal_Damage {n}\n"),
        None => format!("{key}\n"),
    });
    ItemSource::new(format!("{name}/{name}.dat"), lines.collect::<String>())
}
