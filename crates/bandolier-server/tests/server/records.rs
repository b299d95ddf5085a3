//! A game's own records: saved with the items, versioned, and never dropped.

use std::collections::BTreeMap;

use bandolier::{PlayerId, Vec3};
use bandolier_server::{OldRecord, Record, Records, Summary};
use serde::{Deserialize, Serialize};

use crate::common::{Folder, bare, playground};

const ASH: PlayerId = PlayerId(0);
const BO: PlayerId = PlayerId(1);

/// Defines one form of the record `score`.
macro_rules! score {
    ($name:ident($type:ty), version $version:literal $(, $upgrade:item)?) => {
        #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
        struct $name($type);

        impl Record for $name {
            const KIND: &str = "score";
            const VERSION: u32 = $version;
            type Key = PlayerId;
            $($upgrade)?
        }
    };
}

score!(Score(u32), version 1);
score!(Misread(String), version 1);
score!(Forgetful((u32, u32)), version 2);
score!(Upgraded((u32, u32)), version 2, fn upgrade(old: OldRecord<'_>) -> Option<Self> {
    Some(Self((old.read()?, old.version())))
});
score!(Point(Vec3), version 1);
score!(Table(BTreeMap<(u8, u8), u8>), version 1);

/// Opens the world, uses its records and closes it.
fn with_records<T>(folder: &Folder, act: impl FnOnce(&mut Records) -> T) -> T {
    let mut live = folder.open(bare());
    let outcome = act(live.store.records());
    live.close();
    outcome
}

fn scored() -> Folder {
    let folder = Folder::new();
    with_records(&folder, |records| [ASH, BO].map(|player| records.put(&player, &Score(5 + player.0)).unwrap()));
    folder
}

fn counts(folder: &Folder, kind: &str) -> (usize, usize) {
    let total = Summary::read(&folder.world()).unwrap().records.into_iter().find(|it| it.kind == kind).unwrap();
    (total.count, total.waiting)
}

#[test]
fn records_and_blobs_last_until_they_are_removed() {
    let folder = scored();
    with_records(&folder, |records| {
        records.remove::<Score>(&ASH);
        records.update(&BO, |score: &mut Score| score.0 *= 2).unwrap();
        records.put_blob("level", [0, 159, 146, 150]).unwrap();
        records.put_blob("text", *b"with\0in it").unwrap();
    });
    with_records(&folder, |records| {
        assert_eq!(records.all(), [(BO, Score(12))].into());
        assert_eq!(["level", "text"].map(|name| records.blob(name).unwrap().len()), [4, 10]);
    });
}

#[test]
fn an_earlier_version_is_upgraded() {
    assert_eq!(with_records(&scored(), |records| records.get(&BO)), Some(Upgraded((6, 1))));
}

#[test]
fn one_that_does_not_decode_is_kept_through_any_change_and_comes_back() {
    let folder = scored();
    assert_eq!(with_records(&folder, |records| (records.get::<Misread>(&ASH), records.waiting())), (None, 2));
    with_records(&folder, |records| {
        records.remove::<Forgetful>(&ASH);
        records.put(&BO, &Forgetful((0, 0))).unwrap();
    });
    assert_eq!(counts(&folder, "score"), (1, 2));

    // The later version's record now waits in its turn.
    assert_eq!(with_records(&folder, Records::all), [(ASH, Score(5)), (BO, Score(6))].into());
    assert_eq!(counts(&folder, "score"), (2, 1));
    assert_eq!(with_records(&folder, Records::all), [(ASH, Upgraded((5, 1))), (BO, Upgraded((6, 1)))].into());
    assert_eq!(counts(&folder, "score"), (2, 1));
}

#[test]
fn one_that_waits_is_not_started_afresh_until_the_game_has_dealt_with_it() {
    let folder = scored();
    with_records(&folder, |records| {
        assert!(records.update(&ASH, |_: &mut Misread| ()).unwrap_err().to_string().contains("waits"));
        let old: Vec<_> =
            records.waiting_of::<Misread>().map(|(key, old)| (key.to_owned(), old.read::<u32>())).collect();
        assert_eq!(old, [("0".to_owned(), Some(5)), ("1".to_owned(), Some(6))]);
        records.discard_waiting::<Misread>();
        records.update(&ASH, |_: &mut Misread| ()).unwrap();
    });
    assert_eq!(counts(&folder, "score"), (1, 0));
}

#[test]
fn a_body_of_the_ready_made_world_waits_too() {
    let folder = Folder::new();
    let blocks = folder.open(playground()).close().world.blocks().count();
    let edit = |from: &str, to: &str| {
        let sql = "UPDATE records SET value = replace(value, ?, ?) WHERE kind = 'bandolier.block' AND key = '1'";
        assert_eq!(folder.sql().execute(sql, [from, to]).unwrap(), 1);
        folder.open(bare()).close().world.blocks().count()
    };
    assert_eq!((edit("yaw", "pitch"), counts(&folder, "bandolier.block").1), (blocks - 1, 1));
    assert_eq!((edit("pitch", "yaw"), counts(&folder, "bandolier.block").1), (blocks, 0));
}

#[test]
fn one_that_could_not_be_read_back_is_refused_and_the_earlier_value_stays() {
    let mut records = Records::default();
    records.put(&ASH, &Point(Vec3::X)).unwrap();
    let refusals = [
        (records.put(&ASH, &Point(Vec3::NAN)), "NaN"),
        (records.put(&ASH, &Table([((1, 2), 3)].into())), "key must be a string"),
        (records.put(&ASH, &Misread("x".repeat(Records::MAX_BYTES))), "over 16 MiB"),
    ];
    for (outcome, cause) in refusals {
        let error = outcome.unwrap_err().to_string();
        assert!(error.starts_with("the record `score` with the key 0 ") && error.contains(cause), "{error}");
    }
    assert_eq!(records.get(&ASH), Some(Point(Vec3::X)));
}

#[test]
fn a_save_writes_only_the_records_that_changed() {
    let folder = Folder::new();
    let mut live = folder.open(bare());
    let mut pages_written_by = |score_of_ash| {
        folder.sql().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
        for player in (0..5000).map(PlayerId) {
            live.store.records().put(&player, &Score(if player == ASH { score_of_ash } else { 1 })).unwrap();
        }
        live.run(4);
        live.wait_for_disk();
        folder.sql().query_row("PRAGMA wal_checkpoint", [], |row| row.get::<_, u32>(1)).unwrap()
    };
    let pages = [1, 1, 2].map(&mut pages_written_by);
    assert!(pages[0] > 40 && pages[1] == 0 && (1..8).contains(&pages[2]), "{pages:?}");
}
