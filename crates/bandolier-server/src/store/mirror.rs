//! A world in memory that lists the rows which change in it.
//!
//! A fleet's saves are written here first, by the same code and migrations as a file's. What a backend is then sent is
//! only rows and their numbers, so there is one description of the tables for both.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row, params_from_iter};

use super::{Failure, WorldError, schema, tables};
use crate::backend::{ColumnType, FORMAT, Table, TableRows, Value, WorldImage};
use crate::rows::Snapshot;

pub(crate) struct Mirror {
    pub(super) db: Connection,
    tables: Vec<Table>,
}

impl Mirror {
    pub(crate) fn of_snapshot(snapshot: &Snapshot) -> Result<Self, Failure> {
        let db = schema::empty(FORMAT)?;
        in_transaction(&db, || tables::write(&db, snapshot))?;
        Self::watching(db)
    }

    /// An older format is migrated.
    pub(crate) fn of_image(image: &WorldImage) -> Result<Self, Failure> {
        let db = schema::empty(image.format)?;
        let known = describe(&db)?;
        for TableRows { table, written, .. } in &image.tables {
            let damaged = |cause: &dyn std::fmt::Display| WorldError::Damaged(format!("its table {table} {cause}"));
            let table = known.iter().find(|it| it.name == *table).ok_or_else(|| damaged(&"is unknown"))?;
            insert(&db, table, written).map_err(|error| damaged(&format_args!("has a bad row: {error}")))?;
        }
        schema::upgrade(&db, image.format as usize)?;
        Self::watching(db)
    }

    fn watching(db: Connection) -> Result<Self, Failure> {
        let tables = describe(&db)?;
        // Without the pragma, no trigger sees the row that an `INSERT OR REPLACE` pushes out.
        db.execute_batch(
            "PRAGMA temp_store = MEMORY; PRAGMA recursive_triggers = ON;
            CREATE TEMP TABLE changed (place INTEGER, number INTEGER);",
        )?;
        for (place, Table { name, .. }) in tables.iter().enumerate() {
            for (event, row) in [("INSERT", "new"), ("UPDATE", "new"), ("UPDATE", "old"), ("DELETE", "old")] {
                db.execute_batch(&format!(
                    "CREATE TEMP TRIGGER {name}_{event}_{row} AFTER {event} ON main.{name}
                    BEGIN INSERT INTO changed VALUES ({place}, {row}.rowid); END"
                ))?;
            }
        }
        db.set_prepared_statement_cache_capacity(64);
        Ok(Self { db, tables })
    }

    pub(crate) fn read(&self) -> Result<Snapshot, Failure> {
        tables::read(&self.db)
    }

    /// Runs `write` as one transaction.
    pub(super) fn write(&self, write: impl FnOnce(&Connection) -> rusqlite::Result<()>) -> Result<(), Failure> {
        Ok(in_transaction(&self.db, || write(&self.db))?)
    }

    /// Every row.
    pub(crate) fn take_all(&self) -> Result<Vec<TableRows>, Failure> {
        self.db.execute_batch("DELETE FROM changed")?;
        let mut all = Vec::new();
        for table in &self.tables {
            let mut select = self.db.prepare(&format!("SELECT *, rowid FROM {} ORDER BY rowid", table.name))?;
            let rows = select.query_map([], |row| Ok((row.get(table.columns.len())?, values(row, table)?)))?;
            let written = rows.collect::<Result<_, _>>()?;
            all.push(TableRows { table: table.name.clone(), written, deleted: Vec::new() });
        }
        Ok(all)
    }

    /// The rows that have changed since the last call, as they are now.
    pub(super) fn take_changes(&self) -> Result<Vec<TableRows>, Failure> {
        let mut take = self.db.prepare_cached("DELETE FROM changed RETURNING place, number")?;
        let mut changed: Vec<(u32, i64)> = take.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        changed.sort_unstable();
        changed.dedup();

        let mut changes = Vec::new();
        for rows in changed.chunk_by(|a, b| a.0 == b.0) {
            let table = &self.tables[rows[0].0 as usize];
            let mut select = self.db.prepare_cached(&format!("SELECT * FROM {} WHERE rowid = ?", table.name))?;
            let mut change = TableRows { table: table.name.clone(), written: Vec::new(), deleted: Vec::new() };
            for &(_, number) in rows {
                match select.query([number])?.next()? {
                    Some(row) => change.written.push((number, values(row, table)?)),
                    None => change.deleted.push(number),
                }
            }
            changes.push(change);
        }
        Ok(changes)
    }
}

pub(crate) fn tables_of(format: u32) -> Result<Vec<Table>, Failure> {
    Ok(describe(&schema::empty(format)?)?)
}

fn in_transaction(db: &Connection, write: impl FnOnce() -> rusqlite::Result<()>) -> rusqlite::Result<()> {
    let transaction = db.unchecked_transaction()?;
    write()?;
    transaction.commit()
}

/// The stamp only pairs a file with its log.
fn describe(db: &Connection) -> rusqlite::Result<Vec<Table>> {
    let mut select = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'log_stamp'")?;
    let mut names: Vec<String> = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    names.sort();
    let column = |(name, declared, _): (String, String, _)| match declared.as_str() {
        "INTEGER" => (name, ColumnType::Integer),
        "REAL" => (name, ColumnType::Real),
        "TEXT" => (name, ColumnType::Text),
        _ => (name, ColumnType::Blob),
    };
    let table = |name: String| Ok(Table { columns: schema::shape(db, &name)?.into_iter().map(column).collect(), name });
    names.into_iter().map(table).collect()
}

fn values(row: &Row<'_>, table: &Table) -> rusqlite::Result<Vec<Value>> {
    let value = |(index, (_, kind)): (usize, &(String, ColumnType))| {
        Ok(match (row.get_ref(index)?, kind) {
            (ValueRef::Null, _) => Value::Null,
            (_, ColumnType::Integer) => Value::Integer(row.get(index)?),
            (_, ColumnType::Real) => Value::Real(row.get(index)?),
            (_, ColumnType::Text) => Value::Text(row.get(index)?),
            (cell, ColumnType::Blob) => Value::Blob(cell.as_bytes()?.to_vec()),
        })
    };
    table.columns.iter().enumerate().map(value).collect()
}

fn insert(db: &Connection, table: &Table, rows: &[(i64, Vec<Value>)]) -> rusqlite::Result<()> {
    let names: Vec<_> = table.columns.iter().map(|(name, _)| format!("\"{name}\"")).collect();
    let (names, marks) = (names.join(", "), vec!["?"; names.len()].join(", "));
    let mut insert = db.prepare(&format!("INSERT INTO {} (rowid, {names}) VALUES (?, {marks})", table.name))?;
    in_transaction(db, || {
        for (number, values) in rows {
            insert.execute(params_from_iter([&Value::Integer(*number)].into_iter().chain(values).map(borrow)))?;
        }
        Ok(())
    })
}

fn borrow(value: &Value) -> ValueRef<'_> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Integer(number) => ValueRef::Integer(*number),
        Value::Real(number) => ValueRef::Real(*number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Blob(bytes) => ValueRef::Blob(bytes),
    }
}
