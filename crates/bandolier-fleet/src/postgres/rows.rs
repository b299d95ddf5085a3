//! The worlds' own rows. Each format has a schema with a world file's tables, and each row also has its world and number.
//!
//! A world that is opened by a newer release is migrated in memory and moves to that format's schema, so the servers of a
//! fleet can be upgraded one by one. The names in this module's SQL are the format's own, never a user's.

use std::borrow::Cow;

use bandolier_server::backend::{self, ColumnType, FORMAT, Table, TableRows, Value, WorldImage};
use futures_util::future::try_join_all;
use tokio_postgres::Row;
use tokio_postgres::types::ToSql;

use super::client::{Parameter, Session};
use super::error::Failure;
use super::{DatabaseError, WorldId};

/// PostgreSQL's text can't hold NUL. That is stored as this and `0`, and this as itself twice. It is a noncharacter.
const ESCAPE: char = '\u{10ffff}';

pub(super) struct Layout {
    format: u32,
    /// Each with the statement that changes it.
    tables: Vec<(Table, String)>,
}

impl Layout {
    pub(super) fn of(format: u32) -> Result<Self, DatabaseError> {
        let newer = DatabaseError::Newer { what: "the world", found: format.into(), known: FORMAT.into() };
        let mut layout = Self { format, tables: Vec::new() };
        for table in backend::tables(format).ok_or(newer)? {
            let change = layout.change_statement(&table);
            layout.tables.push((table, change));
        }
        Ok(layout)
    }

    pub(super) fn stored(format: i32) -> Result<Self, DatabaseError> {
        Self::of(format.cast_unsigned())
    }

    pub(super) fn schema(&self) -> String {
        format!("bandolier_v{}", self.format)
    }

    pub(super) fn definition(&self) -> String {
        let create = |(table, _): &(Table, String)| {
            let columns = list(table, |_, name, kind| format!("\"{name}\" {}", sql_type(kind)));
            format!(
                "CREATE TABLE {} (world_id integer, row_id bigint, {columns}, PRIMARY KEY (world_id, row_id))
                WITH (fillfactor = 70);",
                self.name(table)
            )
        };
        format!("CREATE SCHEMA {}; {}", self.schema(), String::from_iter(self.tables.iter().map(create)))
    }

    /// The caller's transaction keeps the world from changing meanwhile.
    pub(super) async fn read(&self, db: &Session, world: WorldId) -> Result<WorldImage, Failure> {
        let mut tables = Vec::new();
        for (table, _) in &self.tables {
            let columns = list(table, |_, name, _| format!("\"{name}\""));
            let sql = format!("SELECT {columns}, row_id FROM {} WHERE world_id = $1 ORDER BY row_id", self.name(table));
            let rows = db.query(&sql, &[&world.0]).await?;
            let written = rows.iter().map(|row| Ok((row.try_get(table.columns.len())?, values(row, table)?)));
            let written = written.collect::<Result<_, Failure>>()?;
            tables.push(TableRows { table: table.name.clone(), written, deleted: Vec::new() });
        }
        Ok(WorldImage { format: self.format, tables, parcels: Vec::new() })
    }

    /// One statement for each table, all sent together.
    pub(super) async fn write(&self, db: &Session, world: WorldId, changes: &[TableRows]) -> Result<(), Failure> {
        let write = async |rows: &TableRows| {
            let unknown = || DatabaseError::Unavailable(format!("a world has no table {:?}", rows.table));
            let (table, sql) = self.tables.iter().find(|it| it.0.name == rows.table).ok_or_else(unknown)?;
            let numbers: Vec<i64> = rows.written.iter().map(|row| row.0).collect();
            let columns: Vec<_> =
                table.columns.iter().enumerate().map(|(index, it)| array(rows, index, it.1)).collect();
            let mut parameters: Vec<Parameter<'_>> = vec![&world.0, &rows.deleted, &numbers];
            parameters.extend(columns.iter().map(|column| &**column as Parameter<'_>));
            db.query(sql, &parameters).await
        };
        try_join_all(changes.iter().map(write)).await.map(drop)
    }

    /// Puts these rows in the place of all that the world has, in the format `old`.
    pub(super) async fn replace(
        &self,
        db: &Session,
        world: WorldId,
        old: Option<i32>,
        rows: &[TableRows],
    ) -> Result<(), Failure> {
        if let Some(old) = old.map(Self::stored).transpose()? {
            for (table, _) in &old.tables {
                db.query(&format!("DELETE FROM {} WHERE world_id = $1", old.name(table)), &[&world.0]).await?;
            }
        }
        db.query("UPDATE bandolier.worlds SET format = $2 WHERE id = $1", &[&world.0, &self.format.cast_signed()])
            .await?;
        self.write(db, world, rows).await
    }

    fn name(&self, table: &Table) -> String {
        format!("{}.\"{}\"", self.schema(), table.name)
    }

    fn change_statement(&self, table: &Table) -> String {
        let (name, columns) = (self.name(table), list(table, |_, name, _| format!("\"{name}\"")));
        let arrays = list(table, |index, _, kind| format!("${}::{}[]", index + 4, sql_type(kind)));
        let updates = list(table, |_, name, _| format!("\"{name}\" = excluded.\"{name}\""));
        format!(
            "WITH gone AS (DELETE FROM {name} WHERE world_id = $1 AND row_id = ANY ($2::bigint[]))
            INSERT INTO {name} (world_id, row_id, {columns}) SELECT $1, * FROM unnest($3::bigint[], {arrays})
            ON CONFLICT (world_id, row_id) DO UPDATE SET {updates}"
        )
    }
}

fn list(table: &Table, entry: impl Fn(usize, &str, ColumnType) -> String) -> String {
    Vec::from_iter(table.columns.iter().enumerate().map(|(index, (name, kind))| entry(index, name, *kind))).join(", ")
}

fn sql_type(kind: ColumnType) -> &'static str {
    match kind {
        ColumnType::Integer => "bigint",
        ColumnType::Real => "float8",
        ColumnType::Text => "text",
        ColumnType::Blob => "bytea",
    }
}

/// One column of the written rows.
fn array<'a>(rows: &'a TableRows, column: usize, kind: ColumnType) -> Box<dyn ToSql + Sync + 'a> {
    let cells = rows.written.iter().map(|row| row.1.get(column));
    macro_rules! array_of {
        ($cell:pat => $value:expr) => {
            Box::new(Vec::from_iter(cells.map(|cell| if let Some($cell) = cell { Some($value) } else { None })))
        };
    }
    match kind {
        ColumnType::Integer => array_of!(Value::Integer(number) => number),
        ColumnType::Real => array_of!(Value::Real(number) => number),
        ColumnType::Text => array_of!(Value::Text(text) => escape(text)),
        ColumnType::Blob => array_of!(Value::Blob(bytes) => bytes),
    }
}

fn values(row: &Row, table: &Table) -> Result<Vec<Value>, tokio_postgres::Error> {
    let value = |(index, (_, kind)): (usize, &(String, ColumnType))| {
        let value = match kind {
            ColumnType::Integer => row.try_get::<_, Option<_>>(index)?.map(Value::Integer),
            ColumnType::Real => row.try_get::<_, Option<_>>(index)?.map(Value::Real),
            ColumnType::Text => row.try_get::<_, Option<_>>(index)?.map(unescape).map(Value::Text),
            ColumnType::Blob => row.try_get::<_, Option<_>>(index)?.map(Value::Blob),
        };
        Ok(value.unwrap_or(Value::Null))
    };
    table.columns.iter().enumerate().map(value).collect()
}

fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(['\0', ESCAPE]) {
        return text.into();
    }
    text.replace(ESCAPE, &format!("{ESCAPE}{ESCAPE}")).replace('\0', &format!("{ESCAPE}0")).into()
}

fn unescape(stored: &str) -> String {
    let (mut text, mut letters) = (String::with_capacity(stored.len()), stored.chars());
    while let Some(letter) = letters.next() {
        text.push(if letter == ESCAPE && letters.next() == Some('0') { '\0' } else { letter });
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_is_stored_without_nul_and_comes_back() {
        for text in ["", "plain", "\0", "a\0\0b", "\u{10ffff}", "\u{10ffff}0", "\u{10ffff}\0\u{10ffff}"] {
            assert!(!escape(text).contains('\0'));
            assert_eq!(unescape(&escape(text)), text);
        }
    }
}
