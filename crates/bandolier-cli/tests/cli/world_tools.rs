//! The tools of `bandolier world`: what each does, its dry run, its backup, and being killed half way.
#![cfg(test)]

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use bandolier::items::Catalog;
use bandolier::{Account, GroupId, Placed, PlayerId, Rules, Vec3};
use bandolier_server::{Store, Summary, WorldSetup, back_up};
use bandolier_world::Game;

use crate::folder::Folder;
use crate::running::{Player, Process, Server};

const WORLD: &str = "bandolier.world";
const ISLAND: (&str, &str) =
    ("island.toml", "spawn_points = [[70, 0, 5]]\nground = [{ item = 'Cap', at = [1, 0, 1] }]");
const TOOLS: [&[&str]; 5] = [
    &["--restore", "monday"],
    &["--restore", "monday", "--player", "ash"],
    &["--remove-built-by", "Bo"],
    &["--prune", "0s"],
    &["--new-map", "island.toml"],
];

fn edit(folder: &Folder, change: impl FnOnce(&mut Game)) {
    let setup = WorldSetup::new(Game::new(Catalog::starter(), Rules::standard()));
    let (store, mut game) = Store::open(&folder.0.path().join(WORLD), setup).unwrap();
    change(&mut game);
    store.close(&game).unwrap();
}

/// On Monday Ash had a helmet. Since then it has gone to Bo, who has built walls.
fn played(walls: u32) -> Folder {
    let folder = Folder::with(&[ISLAND, ("bare.toml", "")]);
    let mut server = Server::start(&folder, &["--map", "bare.toml"]);
    let _players = [Player::join(&server, 1, "Ash"), Player::join(&server, 2, "Bo")];
    server.ask("give Ash Helmet");
    server.stop();
    back_up(&folder.0.path().join(WORLD), &folder.0.path().join("monday")).unwrap();
    edit(&folder, |game| {
        let [helmet, wall] = ["Helmet", "Wood_Wall"].map(|name| game.engine.catalog().find(name).unwrap());
        game.engine.take(PlayerId(0), helmet, 1).and_then(|_| game.give(PlayerId(1), helmet, 1)).unwrap();
        game.join(Account::named("newcomer"), "Cy");
        for (number, owner) in (0..=walls).map(|number| (number, PlayerId(number.min(1)))) {
            let placed = Placed::new(wall, Vec3::new(number as f32, 2.0, 30.0), 0.0);
            game.build(placed.owned_by(Some(owner), GroupId::NONE), None).unwrap();
        }
    });
    folder
}

fn summary(folder: &Folder, file: &str) -> Summary {
    Summary::read(&folder.0.path().join(file)).unwrap()
}

/// Each player's name and how many items they have, and then each item's total.
fn contents(folder: &Folder) -> String {
    let Summary { players, items, .. } = summary(folder, WORLD);
    let players = players.iter().map(|player| format!("{}:{}", player.name, player.items));
    Vec::from_iter(players.chain(items.iter().map(|it| format!("{}={}", it.item, it.total)))).join(" ")
}

#[test]
fn each_tool_says_what_it_would_do_and_then_does_it_after_a_backup() {
    let outcomes = [
        ("and 1 newer seats", "Ash:1 Bo:0 Helmet=1"),
        ("They gain 1 × Helmet. Whatever of that is now elsewhere", "Ash:1 Bo:1 Cy:0 Helmet=2 Wood_Wall=4"),
        ("this goes: 3 × Wood_Wall", "Ash:0 Bo:1 Cy:0 Helmet=1 Wood_Wall=1"),
        ("2 of 3 seats are emptied, which destroys 1 × Helmet", ":0 :0 Cy:0 Wood_Wall=4"),
        ("stood or lay on it: 4 × Wood_Wall", "Ash:0 Bo:1 Cy:0 Cap=1 Helmet=1"),
    ];
    for (tool, (words, after)) in TOOLS.into_iter().zip(outcomes) {
        let folder = played(3);
        let (bytes, before) = (fs::read(folder.0.path().join(WORLD)).unwrap(), summary(&folder, WORLD));
        let dry = folder.run(&[&["world", "--dry-run"], tool].concat());
        assert!(
            dry.stdout.contains(words) && dry.stdout.ends_with("nothing has changed.\n"),
            "{}{}",
            dry.stdout,
            dry.stderr
        );
        assert!(fs::read(folder.0.path().join(WORLD)).unwrap() == bytes);

        let done = folder.run(&[&["world", "--json"], tool].concat()).json().remove(0);
        assert_eq!((contents(&folder), summary(&folder, done["backup"].as_str().unwrap())), (after.to_owned(), before));
        let mut server = Server::start(&folder, &[]);
        let feet = Player::join(&server, 1, "Ash").until(|_| true).position();
        assert_eq!(feet.x == 70.0, tool[0] == "--new-map");
        let refused = folder.run(&[&["world"], tool].concat());
        assert!(refused.status == 1 && refused.stderr.contains("another server has it open"), "{}", refused.stderr);
        server.stop();
    }
}

#[test]
fn a_restore_keeps_bans_and_mends_a_crashed_damaged_or_missing_world() {
    let folder = played(3);
    let mut server = Server::start(&folder, &[]);
    server.ask("ban Bo");
    server.ask("backup saved");
    drop(server);
    assert_eq!(folder.run(&["world", "--restore", "monday"]).status, 0);
    assert_eq!(Server::start(&folder, &[]).ask("bans"), "1 in force");

    let world = folder.0.path().join(WORLD);
    let mishaps: [&dyn Fn(); 2] = [&|| fs::write(&world, "rubbish").unwrap(), &|| fs::remove_file(&world).unwrap()];
    for mishap in mishaps {
        mishap();
        assert_eq!(folder.run(&["world", "--restore", "monday"]).status, 0);
        assert_eq!(contents(&folder), "Ash:1 Bo:0 Helmet=1");
    }
    for (args, words) in
        [(&["--restore", "bare.toml"], "can't read the backup"), (&["--remove-built-by", "Di"], "no player")]
    {
        let outcome = folder.run(&[&["world"], &args[..]].concat());
        assert!(outcome.status == 1 && outcome.stderr.contains(words), "{}", outcome.stderr);
    }
}

#[test]
fn a_pruned_player_can_be_restored() {
    let folder = played(3);
    for tool in [TOOLS[3], TOOLS[1]] {
        assert_eq!(folder.run(&[&["world"], tool].concat()).status, 0);
    }
    assert_eq!(contents(&folder), "Ash:1 :0 Cy:0 Helmet=1 Wood_Wall=4");
}

#[test]
fn only_the_oldest_of_a_worlds_own_backups_are_deleted() {
    let folder = played(1);
    let old = ["bandolier.world.2020-01-01T00-00-00Z", "bandolier.world.2021-01-01T00-00-00Z"];
    let others = ["bandolier.world.mine", "other.world.2019-01-01T00-00-00Z"];
    fs::create_dir(folder.0.path().join("safe")).unwrap();
    old.iter().chain(&others).for_each(|name| fs::write(folder.0.path().join("safe").join(name), "").unwrap());
    let exists = |name| folder.0.path().join("safe").join(name).exists();
    for (dry_run, is_oldest_kept) in [(&["--dry-run"][..], true), (&[], false)] {
        let outcome = folder.run(&[&["world", "--backup-into", "safe", "--keep", "2"], dry_run].concat());
        assert!(outcome.stdout.contains(&format!("{} goes", old[0])), "{}{}", outcome.stdout, outcome.stderr);
        assert_eq!((old.map(exists), others.map(exists)), ([is_oldest_kept, true], [true; 2]));
    }
    assert_eq!(fs::read_dir(folder.0.path().join("safe")).unwrap().count(), 4);
}

#[test]
fn a_tool_that_is_killed_leaves_the_world_as_it_was_or_as_it_should_be() {
    let (folder, mut random) = (played(1500), fastrand::Rng::with_seed(3));
    let (world, before) = (folder.0.path().join(WORLD), contents(&folder));
    let original = fs::read(&world).unwrap();
    let mut interrupted = 0;
    for tool in TOOLS.into_iter().chain([&["--backup-into", "safe", "--keep", "1"][..]]) {
        let (args, start) = ([&["world"], tool].concat(), Instant::now());
        assert_eq!(folder.run(&args).status, 0);
        let (length, after) = (start.elapsed(), contents(&folder));
        for _ in 0..4 {
            fs::write(&world, &original).unwrap();
            let mut process =
                Process(folder.command(&args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
            std::thread::sleep(length.mul_f32(0.3 + 0.7 * random.f32()).min(Duration::from_secs(5)));
            interrupted += u32::from(process.0.try_wait().unwrap().is_none());
            drop(process);
            assert!([&before, &after].contains(&&contents(&folder)), "{tool:?}");
        }
        fs::write(&world, &original).unwrap();
    }
    assert!(interrupted > 0);
    // Whatever looks like a backup is a whole one.
    for entry in [".", "safe"].into_iter().flat_map(|name| fs::read_dir(folder.0.path().join(name)).unwrap()) {
        let path = entry.unwrap().path();
        assert!(!path.to_string_lossy().contains(".world.") || Summary::read(&path).is_ok(), "{path:?}");
    }
}
