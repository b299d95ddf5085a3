//! Ways in which other games have lost or duplicated items between servers.

use bandolier::{Cause, Command, Damage, Edit, Placed, Refusal, TargetKind, Vec3};
use bandolier_server::TransferError;

use crate::harness::*;
use crate::postgres::State;

/// Ash plays in the north with a saved can of beans. The south is up.
fn with_ash() -> Fleet {
    let mut fleet = Fleet::of(&["north", "south"]);
    fleet.join(ASH, "north");
    fleet.save("north");
    fleet
}

fn drop_beans(fleet: &mut Fleet) {
    let beans = fleet.item("north", "Beans").id;
    fleet.session(ASH).submit(Command::Drop(beans.into()));
    fleet.until(|fleet| fleet.carried(ASH, "north", "Beans") == 0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_is_put_in_a_chest_just_before_leaving_is_only_in_the_chest_or_only_with_the_player() {
    let (mut fleet, mut furnished) = (Fleet::of(&["south"]), game());
    let placed = Placed::new(fleet.item("south", "Chest"), Vec3::new(2.0, 0.4, 0.0), 0.0);
    let (chest, beans) = (furnished.build(placed, None).unwrap(), fleet.item("south", "Beans").id);
    fleet.start_with("north", furnished, config());
    for is_saved in [false, true] {
        fleet.join(ASH, "north");
        fleet.save("north");

        // The place is reserved first. Then the north lags: nothing of it is saved from before the beans are stored.
        let player = fleet.seat(ASH, "north");
        fleet.server("north").is_frozen = true;
        fleet.service("north").transfer(player, "south").unwrap();
        fleet.until(|fleet| fleet.database.sql("SELECT is_granted FROM bandolier.reservations") == "t");
        (0..20).for_each(|_| (std::thread::sleep(bandolier::TICK), fleet.step()).1);
        fleet.server("north").line.set(State::Stalled);
        let north = fleet.service("north");
        north.edit(Edit::Take { player, which: beans.into(), count: 1 }).unwrap();
        north.edit(Edit::GiveToStorage { storage: chest, item: beans.into(), count: 1 }).unwrap();
        fleet.server("north").is_frozen = false;
        (0..20).for_each(|_| fleet.step());
        assert_eq!(fleet.service("south").server().players().len(), 0, "they wait for the north's save");

        if is_saved {
            fleet.server("north").line.set(State::Open);
            fleet.until_playing(ASH, "south");
        }
        fleet.kill("north");
        fleet.start("north");
        let stored = fleet.service("north").game().engine.placed(chest).unwrap().stored().count();
        assert_eq!((stored, fleet.carried(ASH, "north", "Beans")), if is_saved { (1, 0) } else { (0, 1) });
        assert_eq!(fleet.totals("Beans"), [1, 0]);
        fleet.database.sql("DELETE FROM bandolier.reservations");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_item_that_is_dropped_just_before_a_crash_is_in_one_place() {
    for is_saved in [false, true] {
        let mut fleet = with_ash();
        fleet.server("north").line.set(if is_saved { State::Open } else { State::Cut });
        drop_beans(&mut fleet);
        if is_saved {
            fleet.save("north");
        }
        fleet.kill("north");
        fleet.start("north");
        fleet.join(ASH, "north");
        let places = (fleet.carried(ASH, "north", "Beans"), fleet.service("north").game().engine.ground().len());
        assert_eq!(places, if is_saved { (0, 1) } else { (1, 0) });
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_older_save_that_arrives_late_is_refused() {
    let mut fleet = with_ash();
    fleet.server("north").line.set(State::Stalled);
    drop_beans(&mut fleet);
    fleet.give(ASH, "north", "Smoke", 1);
    (0..10).for_each(|_| fleet.step());
    let mut stale = fleet.servers.remove("north").unwrap();
    fleet.folder = tempfile::tempdir().unwrap();
    fleet.lapse("north");

    fleet.start("north");
    fleet.join(ASH, "north");
    assert_eq!(fleet.transfer(ASH, "north", "south"), Ok(()));
    stale.line.set(State::Open);
    wait(|| (stale.service.step(&mut ()), stale.service.is_stopping()).1);
    let error = format!("{:?}", stale.service.close().unwrap_err());
    assert!(error.contains("passed to another server"), "{error}");
    assert_eq!((fleet.totals("Beans"), fleet.totals("Smoke")), (vec![0, 1], vec![0, 0]));

    // Nor has it given up the lease of its successor.
    fleet.until_playing(ASH, "south");
    assert_eq!(fleet.transfer(ASH, "south", "north"), Ok(()));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_a_player_loses_by_dying_as_they_leave_lies_where_they_died() {
    for has_begun in [false, true] {
        let mut fleet = with_ash();
        let (player, north) = (fleet.seat(ASH, "north"), fleet.service("north"));
        north.run_command("tp Ash 30 0 0");
        let death = Damage::new(north.game().body(player).unwrap(), TargetKind::Player, 999, Cause::Other);
        north.edit(Edit::Hurt(death)).unwrap();
        if !has_begun {
            north.step(&mut ());
        }
        assert_eq!(fleet.transfer(ASH, "north", "south"), Ok(()));
        assert_eq!(fleet.totals("Beans"), [1, 0]);
        let lying = fleet.service("north").game().engine.ground().next().unwrap().at;
        assert!(lying.distance(Vec3::X * 30.0) < 3.0, "{lying}");

        // They start a new life there, with one kit.
        fleet.until_playing(ASH, "south");
        fleet.session(ASH).respawn();
        fleet.until(|fleet| fleet.session(ASH).player().is_alive());
        fleet.stop("south");
        assert_eq!(fleet.totals("Beans"), [1, 1]);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_admins_edit_counts_once_and_only_on_the_server_that_has_the_player() {
    let mut fleet = with_ash();
    let (player, item) = (fleet.seat(ASH, "north"), fleet.item("north", "Bandage"));
    fleet.service("north").transfer(player, "south").unwrap();

    // On every tick of the transfer, one is given and the one before is taken.
    let mut is_held = false;
    let mut edits = 0;
    fleet.until(|fleet| {
        let edit = match is_held {
            true => Edit::Take { player, which: item.id.into(), count: 1 },
            false => Edit::Give { player, item: item.clone(), count: 1 },
        };
        let outcome = fleet.service("north").edit(edit);
        (is_held, edits) = (is_held ^ outcome.is_ok(), edits + 1);
        outcome.inspect_err(|refusal| assert_eq!(*refusal, Refusal::Absent)).is_err()
    });
    fleet.until_playing(ASH, "south");
    assert!(edits > 1 && fleet.service("north").run_command("give Ash Bandage").starts_with("error"));
    assert!(fleet.service("south").run_command("give Ash Bandage").starts_with("gave"));
    assert_eq!(fleet.outcome("north"), Ok(()));
    assert_eq!(fleet.transfer(ASH, "north", "south"), Err(TransferError::NotHere));
    fleet.stop("north");
    fleet.stop("south");
    assert_eq!(fleet.totals("Bandage"), [0, 1 + u64::from(is_held)]);
}
