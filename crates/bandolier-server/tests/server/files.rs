//! What owners do to a world's files: reading, deleting, renaming, linking and restoring them, in play or after a crash.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use bandolier::{Account, Cell, GroundStack, Page, PlayerId, Stack, StackId, Vec3};
use bandolier_server::{Recorder, RecordingError, Store, Summary, WorldError, back_up};

use crate::common::{Folder, Live, assert_same, bare, brawl, lasting, marked, playground};

fn beside(world: &Path, suffix: &str) -> PathBuf {
    format!("{}{suffix}", world.display()).into()
}

/// Plays until all of it is saved.
fn play(live: &mut Live, ticks: u32) {
    let mut random = fastrand::Rng::with_seed(live.game.engine.now().0);
    for _ in 0..ticks {
        brawl(&mut live.game, &mut random);
        live.run(1);
        live.wait_for_disk();
    }
}

fn started(folder: &Folder) -> Live {
    let mut live = folder.open(playground());
    play(&mut live, 40);
    live
}

/// By another program, as an owner would: closing a handle in this one would release SQLite's locks.
fn copy(from: &Path, to: &Path) {
    assert!(std::process::Command::new("cp").args([from, to]).status().unwrap().success());
}

/// The game in this one file, without any that lie beside it.
fn held_by(file: &Path) -> Vec<String> {
    let elsewhere = Folder::new();
    copy(file, &elsewhere.world());
    lasting(&elsewhere.open(bare()).game)
}

/// The files as a crash would leave them now.
fn crash(folder: &Folder) -> Folder {
    let wreck = Folder::new();
    for suffix in ["", "-wal"] {
        copy(&beside(&folder.world(), suffix), &beside(&wreck.world(), suffix));
    }
    assert!(fs::metadata(beside(&wreck.world(), "-wal")).unwrap().len() > 0);
    wreck
}

#[test]
fn an_idle_reader_does_not_keep_saves_out_of_the_file() {
    let folder = Folder::new();
    let live = started(&folder);
    let reader = folder.sql();
    reader.execute_batch("SELECT * FROM world").unwrap();
    let game = live.close();
    assert_same(&held_by(&folder.world()), &lasting(&game));
}

#[test]
fn a_reader_that_keeps_saves_in_the_log_fails_the_close_and_loses_nothing() {
    let folder = Folder::new();
    let mut live = started(&folder);
    let reader = folder.sql();
    reader.execute_batch("BEGIN; SELECT * FROM world").unwrap();
    play(&mut live, 40);
    assert!(matches!(live.store.close(&live.game), Err(WorldError::StillInLog)));
    drop(reader);
    assert_same(&lasting(&folder.open(bare()).game), &lasting(&live.game));
}

#[test]
fn a_world_that_is_deleted_or_renamed_in_play_is_written_again() {
    let mishaps: [fn(&Path); 4] = [
        |world| fs::remove_file(world).unwrap(),
        |world| fs::rename(world, world.with_file_name("renamed")).unwrap(),
        |world| fs::remove_file(beside(world, "-wal")).unwrap(),
        |world| ["", "-wal", "-shm", "-lock"].iter().for_each(|it| fs::remove_file(beside(world, it)).unwrap()),
    ];
    for (mishap, ticks_after) in mishaps.into_iter().flat_map(|mishap| [(mishap, 0), (mishap, 100)]) {
        let folder = Folder::new();
        let mut live = started(&folder);
        mishap(&folder.world());
        if ticks_after > 0 {
            let before = live.game.engine.now();
            while Summary::read(&folder.world()).ok().is_none_or(|world| world.tick <= before) {
                live.run(1);
                std::thread::sleep(bandolier::TICK);
            }
            play(&mut live, ticks_after);
            assert!(Summary::read(&crash(&folder).world()).unwrap().tick.0 + 4 >= live.game.engine.now().0);
        }
        let game = live.close();
        assert_same(&held_by(&folder.world()), &lasting(&game));
        if folder.file("renamed").exists() {
            assert_eq!(Summary::read(&folder.file("renamed")).unwrap().tick.0, 40);
        }
    }
}

#[test]
fn a_file_that_takes_the_worlds_place_in_play_is_left_alone_and_the_game_is_saved_beside_it() {
    let replacements: [fn(&Path, &Path); 2] = [copy, |from, to| fs::rename(from, to).unwrap()];
    for replace in replacements {
        let folder = Folder::new();
        let mut live = started(&folder);
        back_up(&folder.world(), &folder.file("backup")).unwrap();
        let backup = fs::read(folder.file("backup")).unwrap();
        play(&mut live, 40);
        replace(&folder.file("backup"), &folder.world());
        live.run(40);

        let Err(WorldError::SavedElsewhere(rescued)) = live.store.close(&live.game) else { panic!() };
        assert_eq!(rescued.file_name(), beside(&folder.world(), ".rescued").file_name());
        assert_same(&held_by(&rescued), &lasting(&live.game));
        assert!(fs::read(folder.world()).unwrap() == backup);
        assert_eq!(folder.open(bare()).game.engine.now().0, 40);
    }
}

#[test]
fn a_world_whose_folder_moves_is_still_saved_there_but_closing_says_so() {
    let (outer, folder) = (Folder::new(), Folder::new());
    let mut live = started(&folder);
    fs::rename(folder.0.path(), outer.file("moved")).unwrap();
    play(&mut live, 40);
    assert!(live.store.close(&live.game).unwrap_err().to_string().contains("deleted or renamed"));
    assert_same(&held_by(&outer.file("moved").join(folder.world().file_name().unwrap())), &lasting(&live.game));
}

#[test]
#[cfg(target_os = "linux")]
fn an_open_world_is_locked_under_any_name_and_without_its_lock_file() {
    let folder = Folder::new();
    let _live = started(&folder);
    fs::remove_file(beside(&folder.world(), "-lock")).unwrap();
    fs::hard_link(folder.world(), folder.file("link")).unwrap();
    for path in [folder.world(), folder.file("link")] {
        assert!(matches!(Store::open(&path, bare()), Err(WorldError::InUse)));
    }
    assert!(!folder.file("link-wal").exists());
}

#[test]
fn a_backup_that_is_copied_over_a_crashed_world_opens_as_the_backup() {
    let backups: [fn(&Folder, &Path); 3] = [
        |folder, to| back_up(&folder.world(), to).unwrap(),
        |folder, to| folder.sql().backup(rusqlite::MAIN_DB, to, None::<fn(_)>).unwrap(),
        |folder, to| _ = folder.sql().execute("VACUUM INTO ?", [to.to_str()]).unwrap(),
    ];
    for (back_up, ticks_after) in backups.into_iter().flat_map(|it| [(it, 8), (it, 600)]) {
        let folder = Folder::new();
        let mut live = started(&folder);
        let then = lasting(&live.game);
        back_up(&folder, &folder.file("backup"));
        play(&mut live, ticks_after);

        let wreck = crash(&folder);
        assert_eq!(Summary::read(&wreck.world()).unwrap().tick, live.game.engine.now());
        copy(&folder.file("backup"), &wreck.world());
        assert_eq!(Summary::read(&wreck.world()).unwrap().tick.0, 40);
        assert_same(&lasting(&wreck.open(bare()).game), &then);
        assert!(beside(&wreck.world(), "-wal.stray").exists());
    }
}

#[test]
fn so_does_a_plain_copy_of_a_world_that_was_stopped_with_a_reader_open() {
    let folder = Folder::new();
    let (live, reader) = (started(&folder), folder.sql());
    reader.execute_batch("SELECT * FROM world").unwrap();
    let then = lasting(&live.close());
    copy(&folder.world(), &folder.file("backup"));

    let mut live = folder.open(bare());
    play(&mut live, 40);
    let wreck = crash(&folder);
    copy(&folder.file("backup"), &wreck.world());
    assert_same(&lasting(&wreck.open(bare()).game), &then);
}

#[test]
fn the_log_stays_short_and_a_crash_at_any_point_keeps_it() {
    let folder = Folder::new();
    let mut live = started(&folder);
    let (mut longest, mut restarts, mut last) = (0, 0, 0);
    for _ in 0..60 {
        play(&mut live, 40);
        let length = fs::metadata(beside(&folder.world(), "-wal")).unwrap().len();
        (longest, restarts, last) = (longest.max(length), restarts + u32::from(length < last), length);
        assert_same(&lasting(&crash(&folder).open(bare()).game), &lasting(&live.game));
    }
    assert!(longest < 3 << 20 && restarts > 3, "{longest} bytes, {restarts} restarts");
}

#[test]
fn a_log_that_a_reader_makes_grow_is_reported_and_shrinks_afterwards() {
    let (folder, messages) = (Folder::new(), tempfile::NamedTempFile::new().unwrap());
    // For every thread, since it is the one that saves which warns.
    tracing_subscriber::fmt().with_writer(messages.reopen().unwrap()).init();
    let (mut live, reader) = (started(&folder), folder.sql());
    reader.execute_batch("BEGIN; SELECT * FROM world").unwrap();
    for byte in 0..100 {
        live.store.records().put_blob("bulk", vec![byte; 64 << 10]).unwrap();
        play(&mut live, 4);
    }
    assert!(fs::read_to_string(messages.path()).unwrap().contains("grows until another program ends its read"));

    drop(reader);
    play(&mut live, 40);
    assert!(fs::metadata(beside(&folder.world(), "-wal")).unwrap().len() < 3 << 20);
}

#[test]
fn an_empty_file_is_refused_and_its_log_is_kept() {
    let folder = Folder::new();
    let _live = started(&folder);
    let wreck = crash(&folder);
    fs::write(wreck.world(), "").unwrap();
    assert!(matches!(Store::open(&wreck.world(), bare()), Err(WorldError::Empty)));
    assert!(matches!(Summary::read(&wreck.world()), Err(WorldError::Empty)));
    assert!(beside(&wreck.world(), "-wal").exists());
}

#[test]
fn only_the_owner_can_read_a_world_its_backup_or_a_recording() {
    let folder = Folder::new();
    let mut live = started(&folder);
    back_up(&folder.world(), &folder.file("backup")).unwrap();
    Recorder::create(&folder.file("match"), &mut live.game, &Default::default()).unwrap().close().unwrap();
    for file in [folder.world(), beside(&folder.world(), "-wal"), folder.file("backup"), folder.file("match")] {
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600, "{file:?}");
    }
}

#[test]
fn a_live_recording_is_neither_renamed_nor_overwritten() {
    let (folder, mut game) = (Folder::new(), bare().game);
    let path = folder.file("match");
    let recorder = Recorder::create(&path, &mut game, &Default::default()).unwrap();
    assert!(matches!(Recorder::set_aside(&path), Err(RecordingError::InUse)));
    assert!(matches!(Recorder::create(&path, &mut game, &Default::default()), Err(RecordingError::InUse)));
    recorder.close().unwrap();
    assert!(Recorder::set_aside(&path).unwrap().is_some());
}

#[test]
fn no_stack_is_lost_to_an_id_that_is_taken_or_huge() {
    let folder = Folder::new();
    let mut live = folder.open(bare());
    let (beans, cell) = (marked(&live.game, "Beans"), Cell { page: Page::Hands, x: 0, y: 0, rotated: false });
    let stack = |id| Stack { id: StackId(id), item: beans.clone(), count: 1 };
    let mut taken_in = 0;
    for (name, id) in [("ash", 7), ("bo", 7), ("cy", (1 << 53) + 1), ("di", u64::MAX)] {
        let player = live.game.join(Account::named(name), name);
        taken_in += u64::from(live.game.engine.restore_carried(player, stack(id), cell).is_ok());
        live.run(5);
    }
    let lying = live.game.engine.restore_ground(GroundStack::new(stack(7), Vec3::X)).unwrap();
    live.run(5);
    live.wait_for_disk();
    live.game.engine.take_from_ground(lying, 1).unwrap();
    live.close();
    let total = || Summary::read(&folder.world()).unwrap().items[0].carried;
    assert_eq!(total(), taken_in);

    // As a release 1 server could have left it, or an owner's edit.
    folder.sql().execute_batch("INSERT INTO stacks SELECT * FROM stacks LIMIT 1; UPDATE stacks SET id = -5").unwrap();
    let game = folder.open(bare()).close();
    assert_eq!((total(), game.engine.player(PlayerId(0)).unwrap().inventory().count(beans.id)), (taken_in + 1, 2));
}
