//! Files in version 1 of each format, which every later release must open.

use std::fs;
use std::path::{Path, PathBuf};

use bandolier::items::Slot;
use bandolier::{Account, Event, GroupId};
use bandolier_server::{Recorder, Replay, Summary};

use crate::common::{Folder, bare, brawl, marked, playground};

const RECORDED_TICKS: u64 = 1500;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

#[test]
fn the_version_1_world_opens() {
    let folder = Folder::new();
    fs::copy(fixture("v1.world"), folder.world()).unwrap();
    let summary = Summary::read(&folder.world()).unwrap();
    let totals = summary.items.iter().map(|it| [it.carried, it.worn, it.mannequins, it.ground, it.placed, it.thrown]);
    let totals = totals.fold([0; 6], |sum, row| std::array::from_fn(|place| sum[place] + row[place]));
    assert_eq!((summary.tick.0, summary.players.len(), totals), (3001, 9, [176, 13, 9, 504, 26, 10]));

    let mut live = folder.open(bare());
    assert_eq!(
        (live.store.things_awaiting_items(), live.game.spawn_points.len(), live.game.world.safe_zones().len()),
        (0, 12, 1)
    );
    assert_eq!(live.game.engine.projectiles().len() as u64, totals[5]);
    let ash = live.game.join(Account::named("ash"), "Ash");
    let player = live.game.engine.player(ash).unwrap();
    assert_eq!(player.outfit()[Slot::Hat].as_ref().unwrap().item, marked(&live.game, "Cap"));
    assert_eq!(player.profile().group, GroupId(7));
    live.run(10);
    live.close();
}

#[test]
fn the_version_1_recording_replays() {
    let (mut replay, mut blasts) = (Replay::open(&fixture("v1.recording")).unwrap(), 0);
    while replay.tick().expect("if the rules have changed on purpose, see `record_the_fixture`").is_some() {
        blasts += replay.game().events().iter().filter(|event| matches!(event, Event::Exploded(_))).count();
    }
    assert!(replay.is_complete() && replay.game().engine.now().0 == RECORDED_TICKS && blasts > 0);
}

/// A change to what the rules do makes earlier recordings differ, this one included, so it needs a very good reason.
#[test]
#[ignore = "rewrites the fixture"]
fn record_the_fixture() {
    let (mut setup, mut random) = (playground(), fastrand::Rng::with_seed(1));
    let mut recorder = Recorder::create(&fixture("v1.recording"), &mut setup.game, &setup.names).unwrap();
    for _ in 0..RECORDED_TICKS {
        brawl(&mut setup.game, &mut random);
        setup.game.tick();
        recorder.follow(&setup.game);
    }
    recorder.close().unwrap();
}
