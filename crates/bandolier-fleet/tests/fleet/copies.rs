//! Worlds going between files and the database.

use std::path::Path;

use bandolier_fleet::DatabaseError;
use bandolier_net::quic::Identity;
use bandolier_server::backend::{Backend, WorldImport};
use bandolier_server::{Service, Summary, back_up};

use crate::harness::*;

#[test]
#[ignore = "needs PostgreSQL"]
fn a_world_of_the_first_release_goes_in_and_comes_out_whole() {
    let fleet = Fleet::of(&[]);
    let [old, new] = ["old", "new"].map(|name| fleet.folder.path().join(name));
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../bandolier-server/tests/fixtures/v1.world");
    std::fs::copy(fixture, &old).unwrap();
    fleet.connect().import("north", &WorldImport::read_file(&old).unwrap()).unwrap();
    let image = fleet.connect().read("north").unwrap();
    image.write_file(&new).unwrap();
    assert!(image.write_file(&new).is_err(), "it never overwrites");

    let before = Summary::read(&old).unwrap();
    assert!(before.items.len() > 3 && !before.players.is_empty());
    assert_eq!([image.summary().unwrap(), Summary::read(&new).unwrap()], [before.clone(), before]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_import_brings_players_bans_and_the_key_and_puts_nobody_in_two_worlds() {
    let mut fleet = Fleet::of(&[]);
    let [path, copy] = ["file", "copy"].map(|name| fleet.folder.path().join(name));
    let mut settings = config();
    settings.world = path.clone();
    let mut service = Service::open(game(), settings).unwrap();
    service.game_mut().join(account(ASH), "Ash\0");
    service.run_command(&format!("ban {}", account(BO)));
    service.step(&mut ());
    service.close().unwrap();
    back_up(&path, &copy).unwrap();

    let (import, mut database) = (WorldImport::read_file(&copy).unwrap(), fleet.connect());
    database.import("north", &import).unwrap();
    assert!(matches!(database.import("north", &import), Err(DatabaseError::WorldExists(_))));
    let clash = database.import("south", &import).unwrap_err().to_string();
    assert!(clash.contains(r#""Ash\0" is in "north""#), "{clash}");
    assert_eq!(database.worlds().unwrap().len(), 1);
    let key = Identity::load_or_create(fleet.folder.path().join("bandolier.key")).unwrap();
    assert_eq!(world(&fleet.database.url(), "south").key([0; 32]), Ok(key.seed()));

    fleet.start("north");
    fleet.start("south");
    fleet.dial(ASH, "south");
    fleet.until_playing(ASH, "north");
    assert_eq!(fleet.carried(ASH, "north", "Beans"), 1);
    fleet.dial(BO, "south");
    assert!(fleet.farewell(BO).contains("banned"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn only_a_fresh_copy_can_replace_a_world_and_only_a_stopped_one() {
    let mut fleet = Fleet::of(&["north", "south"]);
    let copy = |fleet: &Fleet, name: &str| {
        let path = fleet.folder.path().join(name);
        fleet.connect().read("south").unwrap().write_file(&path).unwrap();
        WorldImport::read_file(&path).unwrap()
    };
    let old = copy(&fleet, "old");
    assert!(matches!(fleet.connect().replace("south", &old), Err(DatabaseError::InUse)));
    fleet.join(BO, "south");
    fleet.save("south");
    fleet.join(ASH, "north");

    // Ash's parcel stays unopened, and is in the copy as if it had been.
    fleet.server("south").is_frozen = true;
    assert_eq!(fleet.transfer(ASH, "north", "south"), Ok(()));
    fleet.stop("north");
    fleet.kill("south");
    assert!(matches!(fleet.connect().replace("south", &old), Err(DatabaseError::OlderCopy)));
    fleet.connect().replace("south", &copy(&fleet, "new")).unwrap();
    fleet.players.clear();
    fleet.start("north");
    fleet.start("south");
    fleet.join(ASH, "south");
    fleet.stop("south");
    assert_eq!(fleet.totals("Beans"), [0, 2]);
}
