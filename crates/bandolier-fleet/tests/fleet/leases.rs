//! One writer for each world, and play while the database is away.

use std::time::Duration;

use bandolier_server::backend::{Backend, BackendError, Commit};
use bandolier_server::{Service, Store, TransferError, WorldError, WorldOptions};

use crate::harness::*;
use crate::postgres::{Cluster, State, TestDatabase};

#[test]
#[ignore = "needs PostgreSQL"]
fn a_second_server_is_refused_while_the_first_lives_and_waits_out_a_dead_ones_lease() {
    let mut fleet = Fleet::of(&["north"]);
    let open = |url: &str| Store::open_in(world(url, "north"), &mut game(), WorldOptions::default());
    assert!(matches!(open(&fleet.database.url()), Err(WorldError::InUse)));
    fleet.stop("north");

    world(&fleet.database.url(), "north").with_lease(Duration::from_secs(2)).acquire("bandolier").unwrap();
    assert!(!open(&fleet.database.url()).unwrap().is_new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_whose_lease_has_lapsed_never_writes_again_even_with_no_successor() {
    let mut fleet = Fleet::of(&["north"]);
    fleet.join(ASH, "north");
    fleet.save("north");
    fleet.lapse("north");
    fleet.give(ASH, "north", "Frag", 1);
    fleet.until(|fleet| fleet.service("north").is_stopping());
    let server = fleet.servers.remove("north").unwrap();
    assert!(format!("{:?}", server.service.close().unwrap_err()).contains("it ran out"));
    assert_eq!((fleet.totals("Beans"), fleet.totals("Frag")), (vec![1], vec![0]));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn saves_are_taken_once_and_only_in_order() {
    let database = TestDatabase::new();
    let mut north = world(&database.url(), "north");
    north.acquire("bandolier").unwrap();
    let mut commit = |number| {
        let ruling = bandolier_server::backend::Ruling { key: "k".to_owned(), value: "1".to_owned() };
        north.commit(&Commit { number, is_whole: false, tables: Vec::new(), moves: Vec::new(), rulings: vec![ruling] })
    };
    assert_eq!([1, 2, 2].map(&mut commit), [Ok(()), Ok(()), Ok(())]);
    assert!([1, 4].map(&mut commit).iter().all(|outcome| matches!(outcome, Err(BackendError::Lost(_)))));
    assert_eq!(database.sql("SELECT last_ruling FROM bandolier.fleet"), "2");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn while_the_database_is_away_play_goes_on_but_transfers_and_first_logins_are_refused() {
    let mut fleet = Fleet::of(&["north", "south"]);
    fleet.join(ASH, "north");
    fleet.save("north");
    fleet.server("north").line.set(State::Cut);
    assert_eq!(fleet.transfer(ASH, "north", "south"), Err(TransferError::DatabaseAway));
    fleet.dial(BO, "north");
    assert!(fleet.farewell(BO).contains("can't reach its database"));

    fleet.join(ASH, "north");
    let commits = |fleet: &Fleet| fleet.database.sql("SELECT last_commit FROM bandolier.worlds WHERE name = 'north'");
    let before: u32 = commits(&fleet).parse().unwrap();
    for _ in 0..5 {
        fleet.give(ASH, "north", "Bandage", 1);
        (0..20).for_each(|_| fleet.step());
    }
    assert_eq!(fleet.totals("Bandage"), [0, 0]);
    fleet.server("north").line.set(State::Open);
    fleet.stop("north");
    assert_eq!(fleet.totals("Bandage"), [5, 0]);
    assert!(commits(&fleet).parse::<u32>().unwrap() <= before + 3, "the changes should have been merged");
}

/// Has Ash play in the north, under a lease of this many seconds.
fn play_under_a_lease_of(seconds: u64, fleet: &mut Fleet) {
    fleet.start("north");
    let mut server = fleet.servers.remove("north").unwrap();
    server.service.close().unwrap();
    server.service =
        Service::open_in(world(&server.line.url, "north").with_lease(Duration::from_secs(seconds)), game(), config())
            .unwrap();
    fleet.servers.insert("north", server);
    fleet.join(ASH, "north");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_that_was_down_for_longer_than_the_lease_still_honours_it() {
    let (cluster, mut fleet) = (Cluster::new(), Fleet::of(&[]));
    cluster.control("start");
    fleet.database = cluster.database();
    play_under_a_lease_of(8, &mut fleet);
    cluster.control("crash");
    fleet.give(ASH, "north", "Frag", 1);
    assert!(fleet.farewell(ASH).contains("can't reach its database"));
    cluster.control("start");
    fleet.save("north");
    fleet.join(ASH, "north");
    assert_eq!(fleet.totals("Frag"), [1]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_that_cannot_renew_takes_no_more_actions_and_at_last_stops() {
    let mut fleet = Fleet::of(&[]);
    play_under_a_lease_of(4, &mut fleet);
    fleet.server("north").line.set(State::Stalled);
    assert!(fleet.farewell(ASH).contains("can't reach its database"));
    assert!(fleet.service("north").run_command("give Ash Frag").starts_with("error"));
    fleet.until(|fleet| fleet.service("north").is_stopping());
    let server = fleet.servers.remove("north").unwrap();
    assert!(format!("{:?}", server.service.close().unwrap_err()).contains("could not be renewed"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_transfer_whose_commits_are_not_acknowledged_happens_once() {
    let mut fleet = Fleet::of(&["north", "south"]);
    fleet.join(ASH, "north");
    fleet.players.clear();
    fleet.until(|fleet| fleet.service("north").server().players().len() == 0);
    // With nobody online, the next commit of each is the transfer's.
    for world in ["north", "south"] {
        fleet.save(world);
        fleet.server(world).line.set(State::LosesAnswer(&State::Open));
    }
    assert_eq!(fleet.transfer(ASH, "north", "south"), Ok(()));
    fleet.until(|fleet| fleet.servers.values().all(|server| server.line.state() == State::Open));
    fleet.join(ASH, "south");
    fleet.stop("north");
    fleet.stop("south");
    assert_eq!(fleet.totals("Beans"), [0, 1]);
    assert_eq!(fleet.database.sql("SELECT serial, parcel IS NULL FROM bandolier.accounts"), "1|t");
}
