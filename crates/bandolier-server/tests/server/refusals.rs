//! Files that must be refused in words and left untouched.

use std::fs;

use bandolier::{Flight, GroupId, Placed, PlayerId, Projectile, ProjectileId, Tick, Vec3};
use bandolier_server::{Store, Summary};

use crate::common::{Folder, bare, brawl, playground};

fn played() -> Folder {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(3));
    let mut live = folder.open(playground());
    while live.game.engine.projectiles().len() == 0 {
        brawl(&mut live.game, &mut random);
        live.run(1);
    }
    live.close();
    folder
}

#[track_caller]
fn assert_refused(folder: &Folder, words: &str) {
    let before = fs::read(folder.world()).unwrap();
    let by_server = Store::open(&folder.world(), playground()).unwrap_err().to_string();
    assert!(by_server.contains(words), "{by_server}");
    let by_reader = Summary::read(&folder.world()).unwrap_err().to_string();
    assert!(by_reader.contains(words), "{by_reader}");
    assert!(fs::read(folder.world()).unwrap() == before);
}

#[test]
fn a_foreign_file_is_refused_and_nothing_appears_beside_it() {
    let text = Folder::new();
    fs::write(text.world(), "seconds = 8\n".repeat(100)).unwrap();
    let one_byte = Folder::new();
    fs::write(one_byte.world(), "x").unwrap();
    let database = Folder::new();
    database.sql().execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE players (name)").unwrap();
    for folder in [text, one_byte, database] {
        assert_refused(&folder, "not a Bandolier world");
        assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_newer_world_is_refused() {
    let folder = played();
    folder.sql().execute_batch("PRAGMA user_version = 99").unwrap();
    assert_refused(&folder, "version 99");
}

#[test]
fn a_world_in_use_is_refused_until_it_is_closed() {
    let folder = Folder::new();
    let live = folder.open(bare());
    let error = Store::open(&folder.world(), bare()).unwrap_err();
    assert_eq!(error.to_string(), "another server has it open");
    live.close();
    folder.open(bare());
}

#[test]
fn a_world_that_was_cut_short_is_refused() {
    let folder = played();
    let bytes = fs::read(folder.world()).unwrap();
    fs::write(folder.world(), &bytes[..bytes.len() / 2]).unwrap();
    assert_refused(&folder, "damaged");
}

#[test]
fn impossible_rows_are_refused_by_place_and_cause() {
    let original = fs::read(played().world()).unwrap();
    for (edit, words) in [
        ("UPDATE players SET x = 9e999 WHERE seat = 2", "table players, row 2, column x: inf"),
        ("UPDATE stacks SET quality = 101", "column quality: quality runs from 0 to 100"),
        ("UPDATE stacks SET state = zeroblob(2000)", "column state"),
        ("UPDATE stacks SET count = 0", "holds 0"),
        ("UPDATE stacks SET place = 'attic'", "one place"),
        ("UPDATE stacks SET player = 4000000000 WHERE place = 'worn'", "seat 4000000000, who is missing"),
        ("DELETE FROM players WHERE seat = 0", "seat 0 is missing"),
        ("UPDATE players SET account = (SELECT max(account) FROM players)", "two seats"),
        ("UPDATE players SET profile = '{\"damage_multiplier\": 1e39}'", "column profile"),
        ("UPDATE projectiles SET ends_at = -1", "column ends_at"),
        ("UPDATE settings SET rules = 'gravity = nan'", "its rules, line 1"),
        ("DELETE FROM world", "should have one row"),
        ("DROP TABLE records", "table records is missing"),
    ] {
        let folder = Folder::new();
        fs::write(folder.world(), &original).unwrap();
        folder.sql().execute_batch(edit).unwrap();
        assert_refused(&folder, words);
    }
}

#[test]
fn a_world_that_its_game_refuses_is_left_as_it_was() {
    let original = fs::read(played().world()).unwrap();
    for (edit, words) in [
        ("UPDATE OR IGNORE records SET key = '1' WHERE kind = 'bandolier.creature'", "two bodies have the id 1"),
        ("UPDATE records SET value = replace(value, 'zombie', 'vehicle')", "is a vehicle"),
        ("UPDATE records SET value = '{' WHERE kind = 'bandolier.map'", "its map can't be read"),
        ("UPDATE settings SET game = 'chess'", r#"a world of the game "chess", and this server runs "bandolier""#),
    ] {
        let folder = Folder::new();
        fs::write(folder.world(), &original).unwrap();
        folder.sql().execute_batch(edit).unwrap();
        let before = fs::read(folder.world()).unwrap();
        let error = Store::open(&folder.world(), playground()).unwrap_err().to_string();
        assert!(error.contains(words) && fs::read(folder.world()).unwrap() == before, "{error}");
    }
}

#[test]
fn a_world_with_any_number_in_any_column_is_refused_or_runs() {
    let (source, mut random) = (played(), fastrand::Rng::with_seed(5));
    let sql = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND c.type IN ('INTEGER', 'REAL') AND NOT c.pk";
    let columns: Vec<(String, String)> =
        source.sql().prepare(sql).unwrap().query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
    let (original, mut opened) = (fs::read(source.world()).unwrap(), 0);
    for _ in 0..60 {
        let folder = Folder::new();
        fs::write(folder.world(), &original).unwrap();
        for (table, column) in random.choose_multiple(&columns, 3) {
            let value = random.choice([0_i64, 1, 255, 1_000_000, -1_000_000, u32::MAX.into(), 1 << 53]).unwrap();
            _ = folder.sql().execute_batch(&format!("UPDATE {table} SET {column} = {value} WHERE {column} NOT NULL"));
        }
        let Ok((_store, mut game)) = Store::open(&folder.world(), bare()) else { continue };
        opened += 1;
        for _ in 0..30 {
            brawl(&mut game, &mut random);
            game.tick();
        }
    }
    assert!(opened > 10, "{opened}");
}

#[test]
fn rules_that_could_not_be_read_back_are_never_written() {
    let (folder, mut setup) = (played(), playground());
    let before = fs::read(folder.world()).unwrap();
    setup.rules.get_or_insert_default().world_extent = 1e6;
    let error = Store::open(&folder.world(), setup).unwrap_err().to_string();
    assert!(error.contains("`world_extent = 1000000.0`") && error.contains("between 0 and 100000"), "{error}");
    assert!(fs::read(folder.world()).unwrap() == before);
}

#[test]
fn an_owner_or_a_thrower_without_a_seat_does_not_make_a_world_unreadable() {
    let (folder, stranger) = (Folder::new(), PlayerId(7));
    let mut live = folder.open(bare());
    let [wall, smoke] = ["Wood_Wall", "Smoke"].map(|name| live.game.engine.catalog().find(name).unwrap());
    let wall = live.game.build(Placed::new(wall, Vec3::X, 0.0).owned_by(Some(stranger), GroupId::NONE), None).unwrap();
    let (id, flight) = (ProjectileId { thrower: stranger, serial: 0 }, Flight::free(Vec3::splat(9.0), Vec3::ZERO));
    live.game.engine.restore_projectile(Projectile::new(id, smoke, flight, Tick(0), None)).unwrap();
    live.close();

    let engine = folder.open(bare()).game.engine;
    assert_eq!((engine.placed(wall).unwrap().owner, engine.projectile(id).is_some()), (Some(stranger), true));
}
