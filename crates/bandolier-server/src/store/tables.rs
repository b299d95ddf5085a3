//! Rows going into and coming out of their tables. The caller holds the transaction.

use bandolier::Rules;
use rusqlite::{Connection, Params, params_from_iter};

use super::Failure;
use crate::rows::check::check;
use crate::rows::columns::{Cells, Columns, Fault};
use crate::rows::{Delta, Key, RecordChanges, Rows, Settings, Snapshot};

pub(super) fn read(db: &Connection) -> Result<Snapshot, Failure> {
    let ((rules, economy_key), game): ((String, _), _) = only(db, "settings")?;
    let rules = Rules::from_toml(&rules).map_err(|error| Fault(format!("its rules, {error}")))?;
    let (item_names, body_names) = (select(db, "item_names")?, select(db, "body_names")?);
    let rows = Rows {
        clock: only(db, "world")?,
        players: select(db, "players")?,
        buildables: select(db, "buildables")?,
        stacks: select(db, "stacks")?,
        projectiles: select(db, "projectiles")?,
        fires: select(db, "fires")?,
    };
    check(&rows)?;
    let settings = Settings { game, rules, economy_key, item_names, body_names };
    Ok(Snapshot { settings, rows, records: select(db, "records")? })
}

/// Replaces the whole world.
pub(super) fn write(db: &Connection, Snapshot { settings, rows, records }: &Snapshot) -> rusqlite::Result<()> {
    write_settings(db, settings)?;
    write_rows(db, rows)?;
    db.execute_batch("DELETE FROM records")?;
    insert(db, "records", records)
}

/// Item names are only added to: those of a missing mod are still wanted.
pub(super) fn write_settings(db: &Connection, settings: &Settings) -> rusqlite::Result<()> {
    db.execute_batch("DELETE FROM settings; DELETE FROM body_names;")?;
    insert(db, "settings", &[((settings.rules.to_toml(), settings.economy_key), settings.game.clone())])?;
    insert(db, "item_names", &settings.item_names)?;
    insert(db, "body_names", &settings.body_names)
}

pub(super) fn write_item_names(db: &Connection, names: &[(bandolier::items::Guid, String)]) -> rusqlite::Result<()> {
    insert(db, "item_names", names)
}

pub(super) fn write_rows(db: &Connection, rows: &Rows) -> rusqlite::Result<()> {
    for table in ["players", "buildables", "stacks", "projectiles", "fires"] {
        db.execute_batch(&format!("DELETE FROM {table}"))?;
    }
    add_rows(db, rows)
}

/// Writes one save, and leaves alone whatever is waiting.
pub(super) fn update(db: &Connection, Delta { keys, rows, records }: &Delta) -> rusqlite::Result<()> {
    for key in keys {
        match *key {
            // A seat is for good, and its new row takes the place of the old.
            Key::Player(_) => {}
            Key::Belongings(player) => run(db, "DELETE FROM stacks WHERE player = ? AND NOT waiting", [player.0])?,
            Key::Body(body) => {
                run(db, "DELETE FROM buildables WHERE body = ? AND NOT waiting", [body.0.cast_signed()])?;
                run(db, "DELETE FROM stacks WHERE mannequin = ? AND NOT waiting", [body.0.cast_signed()])?;
            }
            Key::Ground(id) => run(db, "DELETE FROM stacks WHERE id = ? AND place = 'ground'", [id.0.cast_signed()])?,
            Key::Fire(id) => run(db, "DELETE FROM fires WHERE id = ?", [id.0.cast_signed()])?,
            Key::Projectile(id) => run(
                db,
                "DELETE FROM projectiles WHERE thrower = ? AND serial = ? AND waiting_since IS NULL",
                [id.thrower.0, id.serial],
            )?,
        }
    }
    add_rows(db, rows)?;
    update_records(db, records)
}

pub(super) fn update_records(db: &Connection, changes: &RecordChanges) -> rusqlite::Result<()> {
    for kind in &changes.cleared {
        run(db, "DELETE FROM records WHERE kind = ?", [kind])?;
    }
    for (kind, key) in &changes.removed {
        run(db, "DELETE FROM records WHERE kind = ? AND key = ? AND NOT waiting", [kind, key])?;
    }
    insert(db, "records", &changes.written)
}

fn add_rows(db: &Connection, rows: &Rows) -> rusqlite::Result<()> {
    run(db, "DELETE FROM world", [])?;
    insert(db, "world", std::slice::from_ref(&rows.clock))?;
    insert(db, "players", &rows.players)?;
    insert(db, "buildables", &rows.buildables)?;
    insert(db, "stacks", &rows.stacks)?;
    insert(db, "fires", &rows.fires)?;
    insert(db, "projectiles", &rows.projectiles)
}

fn run(db: &Connection, sql: &str, values: impl Params) -> rusqlite::Result<()> {
    db.prepare_cached(sql)?.execute(values).map(drop)
}

fn insert<T: Columns>(db: &Connection, table: &str, rows: &[T]) -> rusqlite::Result<()> {
    let marks = vec!["?"; T::WIDTH].join(", ");
    let mut statement = db.prepare_cached(&format!("INSERT OR REPLACE INTO {table} VALUES ({marks})"))?;
    let mut values = Vec::with_capacity(T::WIDTH);
    for row in rows {
        row.put(&mut values);
        statement.execute(params_from_iter(values.drain(..)))?;
    }
    Ok(())
}

/// A table's rows by key or, where it has none, in the order in which they were written.
fn select<T: Columns>(db: &Connection, table: &str) -> Result<Vec<T>, Failure> {
    let mut statement = db.prepare(&format!("SELECT *, rowid FROM {table} ORDER BY rowid"))?;
    let (mut rows, mut found) = (statement.query([])?, Vec::new());
    while let Some(row) = rows.next()? {
        match T::take(&mut Cells::new(row)) {
            Ok(value) => found.push(value),
            Err(Fault(cause)) => Err(Fault(format!("table {table}, row {}, {cause}", row.get::<_, i64>(T::WIDTH)?)))?,
        }
    }
    Ok(found)
}

fn only<T: Columns>(db: &Connection, table: &str) -> Result<T, Failure> {
    let [row] = select(db, table)?.try_into().map_err(|_| Fault(format!("its table {table} should have one row")))?;
    Ok(row)
}
