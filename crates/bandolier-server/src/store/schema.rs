//! What makes a SQLite file a world, and how an old one is brought up to date.

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::{Failure, WorldError};

/// "BNDL", in the header of every world.
pub(super) const APPLICATION_ID: i32 = 0x424e_444c;

/// Each script takes a world from the version that is its index to the next. Only ever append to this list.
///
/// A new key in the rules or in JSON needs one too, even if it is empty, so that older releases refuse the file.
const MIGRATIONS: &[&str] = &[include_str!("v1.sql"), include_str!("v2.sql")];

pub(crate) const LATEST: u32 = MIGRATIONS.len() as u32;

/// The tables of a world of this version, with no rows, in memory.
pub(super) fn empty(version: u32) -> Result<Connection, Failure> {
    let newer = WorldError::Newer { found: version, known: LATEST };
    let db = Connection::open_in_memory()?;
    db.execute_batch(&MIGRATIONS.get(..version as usize).ok_or(newer)?.concat())?;
    Ok(db)
}

/// Keeps a file from running anything of its own while it is read and written.
pub(super) fn distrust(db: &Connection) -> rusqlite::Result<()> {
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    Ok(())
}

/// The version of a world. It writes nothing.
pub(super) fn version(db: &Connection) -> Result<usize, Failure> {
    let pragma = |name| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    if pragma("application_id")? != APPLICATION_ID {
        return Err(WorldError::Foreign.into());
    }
    match pragma("user_version")?.cast_unsigned() {
        0 => Err(WorldError::Damaged("it has no version".to_owned()).into()),
        found if found as usize > MIGRATIONS.len() => {
            Err(WorldError::Newer { found, known: MIGRATIONS.len() as u32 }.into())
        }
        found => Ok(found as usize),
    }
}

/// Checks a world of version `from`, which is 0 for a new one, and brings it to the latest. Run it in a transaction.
pub(super) fn upgrade(db: &Connection, from: usize) -> Result<(), Failure> {
    upgrade_with(db, from, MIGRATIONS)
}

fn upgrade_with(db: &Connection, from: usize, migrations: &[&str]) -> Result<(), Failure> {
    let (applied, pending) = migrations.split_at(from);
    let model = Connection::open_in_memory()?;
    model.execute_batch(&applied.concat())?;
    let mut tables = model.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?;
    for table in tables.query_map([], |row| row.get::<_, String>(0))? {
        let table = table?;
        if shape(db, &table)? != shape(&model, &table)? {
            return Err(WorldError::Damaged(format!("its table {table} is missing or has other columns")).into());
        }
    }
    let verdict: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(WorldError::Damaged(verdict.replace('\n', " ")).into());
    }

    if !pending.is_empty() {
        db.execute_batch(&pending.concat())?;
        db.pragma_update(None, "application_id", APPLICATION_ID)?;
        db.pragma_update(None, "user_version", migrations.len() as u32)?;
    }
    Ok(())
}

/// The columns of a table. A view or a virtual table of that name has none.
pub(super) fn shape(db: &Connection, table: &str) -> rusqlite::Result<Vec<(String, String, i32)>> {
    let sql = "SELECT name, type, hidden FROM pragma_table_xinfo(?1)
        WHERE EXISTS (SELECT 1 FROM pragma_table_list(?1) WHERE type = 'table')";
    db.prepare(sql)?.query_map([table], |row| row.try_into())?.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_migrations_that_a_world_lacks_are_run() {
        let db = Connection::open_in_memory().unwrap();
        upgrade(&db, 0).unwrap();
        db.execute("INSERT INTO world (tick, last_body) VALUES (7, 0)", []).unwrap();

        let next = [MIGRATIONS, &["ALTER TABLE world ADD COLUMN weather TEXT NOT NULL DEFAULT 'dry';"]].concat();
        upgrade_with(&db, version(&db).unwrap(), &next).unwrap();
        upgrade_with(&db, next.len(), &next).unwrap();

        let row: (u32, String) = db.query_row("SELECT tick, weather FROM world", [], |row| row.try_into()).unwrap();
        assert_eq!(row, (7, "dry".to_owned()));
        assert!(matches!(version(&db).map_err(WorldError::from), Err(WorldError::Newer { .. })));
    }
}
