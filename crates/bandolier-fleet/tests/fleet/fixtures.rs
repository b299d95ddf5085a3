//! A dump of a fleet's database, which every later release must serve whole. One that has been released never changes.

use std::path::Path;
use std::process::Command;

use bandolier_server::backend::Backend;

use crate::harness::*;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1.sql");
const CY: u8 = 3;
const KEY: [u8; 32] = [9; 32];

#[test]
#[ignore = "needs PostgreSQL"]
fn a_fleet_of_version_1_is_served_whole_with_a_player_between_its_worlds() {
    let mut fleet = Fleet::of(&[]);
    let restore = ["-Xq", "--set=ON_ERROR_STOP=1", "--output=/dev/null", "--file", FIXTURE, &fleet.database.url()];
    assert!(Command::new("psql").args(restore).status().unwrap().success());
    assert_eq!((fleet.totals("Beans"), fleet.totals("Frag")), (vec![0, 2], vec![0, 3]));
    assert_eq!(world(&fleet.database.url(), "south").key([0; 32]), Ok(KEY));

    // The north would take the parcel back from a world that has no server.
    fleet.start("south");
    fleet.start("north");
    fleet.dial(ASH, "north");
    fleet.until_playing(ASH, "south");
    fleet.join(BO, "south");
    assert_eq!([fleet.carried(ASH, "south", "Frag"), fleet.carried(BO, "south", "Beans")], [3, 1]);
    fleet.dial(CY, "south");
    assert!(fleet.farewell(CY).contains("flying about"));
}

#[test]
#[ignore = "writes the fixture of a new version"]
fn write_the_fixture() {
    if Path::new(FIXTURE).exists() {
        return println!("{FIXTURE} is left as it is");
    }
    let mut fleet = Fleet::of(&[]);
    world(&fleet.database.url(), "north").key(KEY).unwrap();
    fleet.start("north");
    fleet.start("south");
    fleet.join(BO, "south");
    fleet.save("south");
    fleet.join(ASH, "north");
    fleet.give(ASH, "north", "Frag", 3);
    fleet.service("north").run_command(&format!("ban {} flying about", account(CY)));
    fleet.server("south").is_frozen = true;
    assert_eq!(fleet.transfer(ASH, "north", "south"), Ok(()));
    fleet.stop("north");
    fleet.kill("south");

    let dump = Command::new("pg_dump").args(["--no-owner", &fleet.database.url()]).output().unwrap();
    assert!(dump.status.success());
    // Comments name the machine's PostgreSQL, and an older `psql` doesn't know `\restrict`.
    let is_kept =
        |line: &&str| *line != "\n" && !["--", "\\restrict", "\\unrestrict"].iter().any(|it| line.starts_with(it));
    let dump = String::from_utf8(dump.stdout).unwrap();
    std::fs::write(FIXTURE, String::from_iter(dump.split_inclusive('\n').filter(is_kept))).unwrap();
}
