//! Rows going into and coming out of their tables. The caller holds the transaction.

use bandolier::Rules;
use rusqlite::{Connection, params, params_from_iter};

use super::Failure;
use crate::rows::check::check;
use crate::rows::columns::{Cells, Columns, Fault};
use crate::rows::{Fixed, Key, Rows, Snapshot};

pub(super) fn read(db: &Connection) -> Result<Snapshot, Failure> {
    let (rules, economy_key): (String, _) = only(db, "settings")?;
    let rules = Rules::from_toml(&rules).map_err(|error| Fault(format!("its rules, {error}")))?;
    let fixed = Fixed {
        rules,
        economy_key,
        item_names: select(db, "item_names")?,
        body_names: select(db, "body_names")?,
        spawn_points: select(db, "spawn_points")?,
        safe_zones: select(db, "safe_zones")?,
        kit: select(db, "kit")?,
    };
    let rows = Rows {
        clock: only(db, "world")?,
        players: select(db, "players")?,
        creatures: select(db, "creatures")?,
        blocks: select(db, "blocks")?,
        buildables: select(db, "buildables")?,
        stacks: select(db, "stacks")?,
        projectiles: select(db, "projectiles")?,
    };
    check(&rows)?;
    Ok(Snapshot { fixed, rows })
}

/// Replaces the whole world. Item names are only added to: those of a missing mod are still wanted.
pub(super) fn rewrite(db: &Connection, Snapshot { fixed, rows }: &Snapshot) -> rusqlite::Result<()> {
    db.execute_batch(
        "DELETE FROM settings; DELETE FROM body_names; DELETE FROM spawn_points; DELETE FROM safe_zones;
        DELETE FROM kit; DELETE FROM players; DELETE FROM creatures; DELETE FROM blocks; DELETE FROM buildables;
        DELETE FROM stacks; DELETE FROM projectiles;",
    )?;
    insert(db, "settings", &[(fixed.rules.to_toml(), fixed.economy_key)])?;
    insert(db, "item_names", &fixed.item_names)?;
    insert(db, "body_names", &fixed.body_names)?;
    insert(db, "spawn_points", &fixed.spawn_points)?;
    insert(db, "safe_zones", &fixed.safe_zones)?;
    insert(db, "kit", &fixed.kit)?;
    replace(db, &[], rows)
}

/// Replaces what is stored under `keys` with `rows`, and leaves alone whatever is waiting.
pub(super) fn replace(db: &Connection, keys: &[Key], rows: &Rows) -> rusqlite::Result<()> {
    let run = |sql: &str, values: &[&dyn rusqlite::ToSql]| db.prepare_cached(sql)?.execute(values).map(drop);
    run("DELETE FROM world", params![])?;
    for key in keys {
        match *key {
            // A seat is for good, and its new row takes the place of the old.
            Key::Player(_) => {}
            Key::Belongings(player) => run("DELETE FROM stacks WHERE player = ? AND NOT waiting", params![player.0])?,
            Key::Body(body) => {
                let body = params![body.0.cast_signed()];
                run("DELETE FROM creatures WHERE body = ?", body)?;
                run("DELETE FROM blocks WHERE body = ?", body)?;
                run("DELETE FROM buildables WHERE body = ?", body)?;
                run("DELETE FROM stacks WHERE mannequin = ? AND NOT waiting", body)?;
            }
            Key::Ground(stack) => run("DELETE FROM stacks WHERE id = ?", params![stack.0.cast_signed()])?,
            Key::Projectile(id) => run(
                "DELETE FROM projectiles WHERE thrower = ? AND serial = ? AND waiting_since IS NULL",
                params![id.thrower.0, id.serial],
            )?,
        }
    }
    insert(db, "world", std::slice::from_ref(&rows.clock))?;
    insert(db, "players", &rows.players)?;
    insert(db, "creatures", &rows.creatures)?;
    insert(db, "blocks", &rows.blocks)?;
    insert(db, "buildables", &rows.buildables)?;
    insert(db, "stacks", &rows.stacks)?;
    insert(db, "projectiles", &rows.projectiles)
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
