//! `blast` and `raid`.
#![cfg(test)]

use bandolier::items::Catalog;
use bandolier::{Account, Command, Event, Placed, Rules, TargetKind, Vec3};
use bandolier_world::{Block, Character, Game};
use serde_json::{Value, json};

use crate::folder::Folder;

const BOMB: (&str, &str) =
    ("Мой мод/Bomb/Bomb.dat", "ID 1\nType Throwable\nUseable Throwable\nExplosive\nRange 8 // m\nPlayer_Damage 50\n");
const MINE: (&str, &str) = (
    "Мой мод/Mine/Mine.dat",
    "ID 2\nType Charge\nUseable Barricade\nBuild Charge\nRange 4\nOffset 0.5\nRange2 2\nStructure_Damage 100\n",
);
const WALL: &str = "Type Structure\nUseable Structure\nConstruct Wall\nRange 8\nHealth 151\n";

fn json_of(args: &str) -> Value {
    Folder::with(&[]).run(&args.split(' ').chain(["--json"]).collect::<Vec<_>>()).json().remove(0)
}

/// Fires charges `distance` from a target, through a detonator, until it is gone: the first damage, and how many.
fn simulate(rules: &str, target: &str, wear: &[&str], distance: f32) -> Value {
    let catalog = Catalog::starter();
    let find = |name| catalog.find(name).unwrap();
    let mut game = Game::new(catalog.clone(), Rules::preset(rules).unwrap());
    game.spawn_points = vec![Vec3::X * -30.0, Vec3::ZERO];
    let raider = game.join(Account::named("raider"), "raider");
    // Every target has its nearest point at the origin.
    let (center, size) = (Vec3::new(0.5, 0.5, 0.0), Vec3::ONE);
    let kind = TargetKind::ALL.into_iter().find(|kind| kind.name() == target);
    let body = match kind {
        Some(TargetKind::Player) => {
            let victim = game.join(Account::named("victim"), "victim");
            wear.iter().for_each(|name| game.engine.dress(victim, find(name)).unwrap());
            game.body(victim).unwrap()
        }
        Some(kind) if kind.is_character() => game.world.add_character(Character::new(kind, Vec3::ZERO)),
        Some(kind) => game.world.add_block(Block::target(kind, center, size, 100)),
        None => game.build(Placed::new(find(target), center, 0.0), Some(size)).unwrap(),
    };
    game.engine.give(raider, find("Detonator"), 1).unwrap();
    game.submit(raider, Command::Equip(find("Detonator").into()));

    let mut amounts = Vec::new();
    let mut wait = |game: &mut Game, ticks| {
        for _ in 0..ticks {
            // Held in place against the launch.
            game.world.set_motion(body, bandolier_world::Motion::standing(Vec3::ZERO));
            game.tick();
            amounts.extend(game.events().iter().filter_map(|event| match event {
                Event::Damaged(damage) if damage.target == body => Some(damage.amount),
                _ => None,
            }));
        }
        amounts.clone()
    };
    wait(&mut game, 25);
    loop {
        let placed = Placed::new(find("Charge"), Vec3::X * -distance, 0.0).owned_by(Some(raider), Default::default());
        let charge = game.build(placed, None).unwrap();
        game.submit(raider, Command::Select(charge));
        game.submit(raider, Command::Primary);
        let amounts = wait(&mut game, 55);
        if amounts.is_empty() {
            return json!([0, null]);
        }
        // A vehicle skids away from the first blast, and its health is not for `blast` to know.
        if kind.is_some_and(|kind| !kind.is_character()) {
            return json!([amounts[0], null]);
        }
        if game.world.health(body) == 0 {
            return json!([amounts[0], amounts.len()]);
        }
    }
}

#[test]
fn blast_agrees_with_a_full_simulation() {
    let bare = TargetKind::ALL.map(TargetKind::name).into_iter().chain(["Wood_Wall", "Metal_Wall", "Metal_Mannequin"]);
    let dressed = ("player", &["Plate_Carrier", "Helmet", "Gas_Mask", "Cargo_Pants"][..]);
    for (target, wear) in bare.map(|target| (target, &[][..])).chain([dressed]) {
        for (rules, distance) in [("standard", 0.05), ("standard", 6.4), ("classic", 7.25), ("classic", 8.0)] {
            let clothes: String = wear.iter().map(|name| format!(" --wear {name}")).collect();
            let args = format!("blast Charge --rules {rules} --target {target} --distance {distance}{clothes}");
            let found = json_of(&args);
            assert_eq!(json!([found["damage"], found["hits"]]), simulate(rules, target, wear, distance), "{args}");
        }
    }
}

#[test]
fn a_hit_is_explained() {
    let args = ["blast", "frag", "--distance", "4", "--wear", "Vest", "--wear", "Gas_Mask", "--rules", "classic"];
    let expected = "\
Frag against a player in Vest, Gas_Mask at 4 m: 123 damage

Base     175        Player_Damage
Falloff  × 0.75     1 − (4 m / 8 m)²
Armour   × 0.9375   mean of hat, shirt, vest and pants, 1 where bare: Vest 0.75, Gas_Mask ignored
Damage   123        the product, rounded down
Hits     1          to take 100 health
Launch   13.13 m/s  away from the centre

Lethal radius 4.99 m: one hit kills from 100 health.
";
    assert_eq!(Folder::with(&[]).run(&args).stdout, expected);
}

#[test]
fn the_lethal_radius_is_the_last_centimetre_that_kills() {
    let overview = json_of("blast Frag");
    assert_eq!((&overview["lethal_radius"], &overview["rows"][16]["distance"]), (&json!(3.42), &json!(8.0)));
    assert_eq!(["3.42", "3.43"].map(|at| json_of(&format!("blast Frag --distance {at}"))["hits"].clone()), [1, 2]);
    assert_eq!(json_of("blast Frag --target Metal_Wall")["lethal_radius"], Value::Null);
    assert_eq!(json_of("blast Frag --target vehicle --health 60")["lethal_radius"], 4.0);
}

#[test]
fn without_pvp_a_player_takes_nothing() {
    let folder = Folder::with(&[("pve.toml", "pvp = false")]);
    let found = folder.run(&["blast", "Frag", "--distance", "1", "--rules", "pve.toml", "--json"]).json().remove(0);
    assert_eq!(json!([found["damage"], found["hits"]]), json!([0, null]));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (args, status, cause) in [
        ("blast Frag --distance NaN", 2, "metres from 0 to 16000"),
        ("blast Frag --distance inf", 2, "metres from 0 to 16000"),
        ("blast Frag --distance -1", 2, "metres from 0 to 16000"),
        ("blast Frag --distance 0,5", 2, "decimal point"),
        ("blast Frag --health 0", 2, "--health"),
        ("raid --distance 1e30", 2, "metres from 0 to 16000"),
        ("raid --csv --json", 2, "cannot be used with"),
        ("blast Farg", 1, "`Frag`"),
        ("blast Pipe_Bomb", 1, "`--items DIR` loads your own items"),
        ("blast Smoke", 1, "without the `Explosive` flag"),
        ("blast Frag --target zombi", 1, "a kind (player, zombie"),
        ("blast Frag --target Vest", 1, "`Vest` can't be built"),
        ("blast Frag --wear Beans", 1, "`Beans` can't be worn"),
        ("blast Frag --wear Cap --wear Helmet", 1, "both go in the hat slot"),
        ("blast Frag --svg nowhere/frag.svg", 1, "can't write nowhere/frag.svg"),
        ("raid Frag", 1, "name an explosive with --with"),
        ("raid --with Vest", 1, "`Vest` has no blast"),
    ] {
        let outcome = Folder::with(&[]).run(&args.split(' ').collect::<Vec<_>>());
        assert_eq!((outcome.status, outcome.stdout.as_str()), (status, ""), "{args}");
        assert!(outcome.stderr.contains(cause), "{args}: {}", outcome.stderr);
    }
}

#[test]
fn each_command_warns_about_the_items_that_it_uses_and_no_others() {
    let folder = Folder::with(&[BOMB, MINE, ("Мой мод/Wall/Wall.dat", WALL)]);
    for (args, warns) in [
        (&["blast", "Bomb"][..], true),
        (&["throw", "Bomb"], true),
        (&["raid"], true),
        (&["blast", "Mine", "--target", "Wall"], false),
        (&["raid", "--with", "Mine"], false),
    ] {
        let outcome = folder.run(&[args, &["--items", "Мой мод"]].concat());
        assert_eq!((outcome.status, outcome.stderr.contains("comment-in-value")), (0, warns), "{args:?}");
    }
}

#[test]
fn raid_sets_each_explosive_off_where_it_would_be() {
    let pairs = |args: &[&str]| {
        let with = ["raid", "Metal_Wall", "--with", "Charge", "--with", "Frag", "--with", "Sticky_Bomb", "--json"];
        let lines = Folder::with(&[]).run(&[&with, args].concat()).json();
        Value::from_iter(lines.iter().map(|line| json!([line["distance"], line["damage"], line["hits"]])))
    };
    assert_eq!(pairs(&[]), json!([[0.05, 496, 3], [1.0, 26, 47], [0.1, 108, 12]]));
    assert_eq!(pairs(&["--distance", "7"]), json!([[7.0, 62, 20], [7.0, 3, 400], [7.0, 0, null]]));
}

#[test]
fn raid_aligns_wide_letters_and_keeps_names_from_being_formulas() {
    let folder = Folder::with(&[MINE, ("Мой мод/=1+1,x/=1+1,x.dat", WALL), ("Мой мод/石壁/石壁.dat", WALL)]);
    let table = r#"Target  Armour    ID  Health      Mine
                              at 0.5 m
=1+1,x  low tier   -     151         3
石壁    low tier   -     151         3
"#;
    let csv = r#""Target","Armour","ID","Health","Mine at 0.5 m"
"'=1+1,x","low tier","",151,3
"石壁","low tier","",151,3
"#;
    assert_eq!(folder.run(&["raid", "--items", "Мой мод"]).stdout, table);
    assert_eq!(folder.run(&["raid", "--items", "Мой мод", "--csv"]).stdout, csv);
}

#[test]
fn the_starter_pack_can_be_kept_and_gives_way_to_a_mod() {
    let folder = Folder::with(&[MINE, ("Мой мод/Sandbag/Sandbag.dat", WALL)]);
    let outcome =
        folder.run(&["raid", "Sandbag", "Wood_Wall", "--with", "Mine", "--items", "Мой мод", "--starter", "--json"]);
    assert_eq!(Value::from_iter(outcome.json().iter().map(|pair| pair["health"].clone())), json!([151, 420]));
}

#[test]
fn bursts_and_fires_are_added_up_for_a_target_that_stays() {
    let totals = |args| ["damage", "bursts", "fire_damage", "total_damage"].map(|key| json_of(args)[key].as_u64());
    assert_eq!(totals("blast Cluster_Grenade --distance 3"), [35, 3, 0, 105].map(Some));
    assert_eq!(totals("blast Molotov --distance 3"), [0, 1, 160, 160].map(Some));
    assert_eq!(totals("blast Molotov --distance 3.1"), [0, 1, 0, 0].map(Some));
    assert_eq!(totals("blast Molotov --distance 0 --target Sandbag"), [0, 1, 0, 0].map(Some));
    assert_eq!(totals("blast Frag --distance 4"), [Some(87), None, None, None]);
}
