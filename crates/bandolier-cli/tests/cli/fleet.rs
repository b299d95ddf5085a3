//! `serve` and `world` on a real PostgreSQL. `.ci/fleet` starts one and runs these.
#![cfg(test)]
#![cfg(unix)]

mod chaos;
mod figures;
#[path = "../../../bandolier-fleet/tests/fleet/postgres.rs"]
pub(crate) mod postgres;

use serde_json::json;

use self::postgres::TestDatabase;
use crate::folder::Folder;
use crate::running::{Player, Server};

fn serve(folder: &Folder, url: &str, world: &str, more: &[&str]) -> Server {
    let server = Server::start(folder, &[&["--database", url, "--world", world, "--lease", "60"], more].concat());
    let is_listed = |it: &serde_json::Value| it["name"] == world && it["address"] == server.address;
    while !folder.run(&["world", "--database", url, "--json"]).json()[0]["worlds"]
        .as_array()
        .unwrap()
        .iter()
        .any(is_listed)
    {}
    server
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_shipped_maps_join_two_worlds_that_need_no_disk() {
    let (folder, database) = (Folder::with(&[]), TestDatabase::new());
    let url = &database.url();
    let map = |world| format!("{}/../../deploy/fleet/{world}.toml", env!("CARGO_MANIFEST_DIR"));
    let [mut north, mut south] = ["north", "south"].map(|world| serve(&folder, url, world, &["--map", &map(world)]));
    let mut ash = Player::join(&north, 1, "Ash");
    assert!(north.ask("give Ash Thermite 2").starts_with("gave"));
    assert_eq!(north.ask("transfer Ash west"), r#"error: can't move #0 "Ash" to west: there is no such world"#);

    ash.until(|_| true).steer(bandolier_world::Steer::walk(bandolier_world::Vec2::X));
    ash.until_at(&south);
    assert_eq!(south.ask("transfer Ash north"), r#"moved #0 "Ash" to north"#);
    let session = ash.until_at(&north);
    assert_eq!(session.player().inventory().count(session.catalog().find("Thermite").unwrap()), 2);

    let second = folder.run(&["serve", "--listen", "127.0.0.1:0", "--database", url, "--world", "north"]);
    assert!(second.status == 1 && second.stderr.contains("can't open the world north"), "{}", second.stderr);
    south.stop();
    assert!(folder.run(&["world", "south", "--database", url]).stdout.contains("left for north"));
    let list = folder.run(&["world", "--database", url, "--json"]).json().remove(0);
    let stopped = json!({ "name": "south", "game": "bandolier", "address": null, "players": 0, "accounts": 0 });
    assert_eq!((&list["worlds"][0]["accounts"], &list["worlds"][1]), (&json!(1), &stopped));
    north.stop();
    assert_eq!(std::fs::read_dir(folder.0.path()).unwrap().count(), 0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_world_is_copied_in_served_pruned_as_a_file_and_put_back() {
    let (folder, database) = (Folder::with(&[]), TestDatabase::new());
    let url = &database.url();
    let mut server = Server::start(&folder, &[]);
    drop(Player::join(&server, 1, "Ash"));
    server.stop();
    let world = |args: &[&str]| folder.run(&[&["world", "north", "--database", url, "--json"], args].concat());
    assert_eq!(world(&["--import", "bandolier.world"]).json(), folder.run(&["world", "--json"]).json());
    assert!(world(&["--import", "bandolier.world"]).stderr.contains("has a world \"north\" already"));

    let mut server = serve(&folder, url, "north", &[]);
    assert!(server.ask("give Ash Thermite").starts_with("gave"));
    server.stop();
    assert_eq!(world(&["--backup", "copy"]).json(), folder.run(&["world", "copy", "--json"]).json());
    std::thread::sleep(std::time::Duration::from_secs(2));
    assert_eq!(folder.run(&["world", "copy", "--prune", "1s"]).status, 0);
    assert_eq!(world(&["--import", "copy", "--replace"]).json()[0]["players"][0]["items"], 0);
    assert_eq!(database.sql("SELECT count(*) FROM bandolier.accounts"), "0");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn bots_follow_their_transfers() {
    let (folder, database) = (Folder::with(&[]), TestDatabase::new());
    let [mut north, south] = ["north", "south"].map(|world| serve(&folder, &database.url(), world, &[]));
    let mut bots = folder.command(&["bots", &north.address, "--count", "2", "--seconds", "600"]);
    let mut bots = crate::running::Process(bots.stdout(std::process::Stdio::null()).spawn().unwrap());
    (0..2).for_each(|_| _ = north.logged("joined"));
    for bot in ["bot-1", "bot-2"] {
        assert!(north.ask(&format!("transfer {bot} south")).starts_with("moved"));
        south.logged(&format!("\"{bot}\" joined"));
    }
    std::thread::sleep(std::time::Duration::from_secs(2));
    bots.signal("-INT");
    assert_eq!(bots.0.wait().unwrap().code(), Some(0));
}

#[test]
fn a_mistake_is_named_and_the_password_is_not() {
    let folder = Folder::with(&[("backups.toml", "backup_every = '1h'")]);
    let url = &format!("postgres://ash:secret@/fleet?host={}", folder.0.path().display());
    for (args, status, words) in [
        (&["serve", "--database", url][..], 2, "--world NAME"),
        (&["serve", "--database", url, "--world", "north"], 1, "the database at /"),
        (&["serve", "--database", url, "--world", "north", "--lease", "0"], 2, "from 1s to 1h"),
        (&["serve", "--database", url, "--world", "north", "--advertise", "host"], 2, "a host and port"),
        (&["serve", "--database", url, "--world", "north", "--config", "backups.toml"], 1, "`backup_every` is for"),
        (&["serve", "--database", "mysql://ash:secret@db", "--world", "north"], 1, "expected postgres://"),
        (&["world", "north", "--database", url], 1, "the database at /"),
        (&["world", "--database", url, "--backup", "copy"], 2, "name of the world"),
        (&["world", "north", "--database", url, "--prune", "1d"], 2, "cannot be used with"),
    ] {
        let outcome = folder.run(args);
        assert!(outcome.stderr.contains(words) && !outcome.stderr.contains("secret"), "{}", outcome.stderr);
        assert_eq!(outcome.status, status, "{args:?}");
    }
    let mut server = Server::start(&folder, &[]);
    let _ash = Player::join(&server, 1, "Ash");
    assert!(server.ask("transfer Ash south").ends_with("this server is not in a fleet"));
}
