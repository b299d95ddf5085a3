//! Bans, admins and groups hold in every world.

use bandolier::GroupId;
use bandolier_server::Caller;

use crate::harness::*;
use crate::postgres::State;

#[test]
#[ignore = "needs PostgreSQL"]
fn a_ban_in_one_world_puts_a_player_out_of_another_and_holds_in_one_that_starts_later() {
    let mut fleet = Fleet::of(&["north", "south"]);
    fleet.join(ASH, "south");
    assert!(fleet.service("north").run_command(&format!("ban {} cheating", account(ASH))).starts_with("banned"));
    assert!(fleet.farewell(ASH).contains("banned"));

    fleet.start("west");
    fleet.server("west").line.set(State::Cut);
    fleet.dial(ASH, "west");
    assert!(fleet.farewell(ASH).contains("cheating"));

    // The north keeps a copy of the ban, which is out of date when it starts again.
    fleet.stop("north");
    assert!(fleet.service("south").run_command("unban Ash").starts_with("unbanned"));
    fleet.save("south");
    fleet.start("north");
    fleet.dial(ASH, "north");
    fleet.until_playing(ASH, "south");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_admin_and_a_group_are_the_same_in_the_next_world() {
    let mut fleet = Fleet::of(&["north", "south"]);
    for key in [ASH, BO] {
        fleet.join(key, "north");
    }
    assert!(!fleet.service("north").run_command("admin add Ash").starts_with("error"));
    fleet.session(ASH).say("/invite Bo").unwrap();
    fleet.until(|fleet| fleet.players[&BO].heard.contains("Ash"));
    fleet.session(BO).say("/join Ash").unwrap();
    fleet.until(|fleet| fleet.session(BO).player().profile().group != GroupId::NONE);
    let group = fleet.session(BO).player().profile().group;
    assert!(group.0 >= 1 << 32, "it could clash with a group of another world");

    for key in [ASH, BO] {
        assert_eq!(fleet.transfer(key, "north", "south"), Ok(()));
        fleet.until_playing(key, "south");
        assert_eq!(fleet.session(key).player().profile().group, group);
    }
    let seats = [ASH, BO].map(|key| fleet.seat(key, "south"));
    assert_eq!(seats.map(|seat| fleet.service("south").is_admin(Caller::Player(seat))), [true, false]);
}
