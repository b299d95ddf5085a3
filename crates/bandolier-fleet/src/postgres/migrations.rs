//! The versions of the fleet's own tables, and the making of a format's.

use super::DatabaseError;
use super::client::Session;
use super::error::Failure;
use super::rows::Layout;

/// A released one never changes.
const MIGRATIONS: &[&str] = &[include_str!("v1.sql")];

/// Servers that start together take turns. The lock's number is "BNDL".
const BEGIN: &str = "BEGIN; SELECT pg_advisory_xact_lock(1112425548);
    CREATE SCHEMA IF NOT EXISTS bandolier;
    CREATE TABLE IF NOT EXISTS bandolier.migrations (version integer PRIMARY KEY, at timestamptz NOT NULL DEFAULT now())";

pub(super) async fn check(db: &Session) -> Result<(), Failure> {
    let encoding: String = db.one("SELECT current_setting('server_encoding')", &[]).await?.try_get(0)?;
    // SQL_ASCII keeps whatever bytes it is given.
    if !["UTF8", "SQL_ASCII"].contains(&encoding.as_str()) {
        return Err(DatabaseError::NotUtf8(encoding).into());
    }
    version(db).await.map(drop)
}

/// How many migrations the database has had.
pub(super) async fn version(db: &Session) -> Result<usize, Failure> {
    if !has_table(db, "bandolier", "migrations").await? {
        return Ok(0);
    }
    let found: i32 = db.one("SELECT coalesce(max(version), 0) FROM bandolier.migrations", &[]).await?.try_get(0)?;
    let newer = DatabaseError::Newer { what: "the database", found: found.into(), known: MIGRATIONS.len() as i64 };
    Ok(usize::try_from(found).ok().filter(|&found| found <= MIGRATIONS.len()).ok_or(newer)?)
}

/// With nothing to do it takes no lock, and needs no right to make tables.
pub(super) async fn run(db: &Session, layout: &Layout) -> Result<(), Failure> {
    let has_layout = async || has_table(db, &layout.schema(), "world").await;
    if version(db).await? == MIGRATIONS.len() && has_layout().await? {
        return Ok(());
    }
    db.run(BEGIN).await?;
    for (sql, number) in MIGRATIONS.iter().zip(1i32..).skip(version(db).await?) {
        db.run(sql).await?;
        db.query("INSERT INTO bandolier.migrations (version) VALUES ($1)", &[&number]).await?;
    }
    if !has_layout().await? {
        db.run(&layout.definition()).await?;
    }
    db.run("COMMIT").await
}

/// Unlike `to_regclass`, a query sees at once what another session has just committed.
async fn has_table(db: &Session, schema: &str, table: &str) -> Result<bool, Failure> {
    let sql = "SELECT FROM pg_catalog.pg_tables WHERE schemaname = $1 AND tablename = $2";
    Ok(db.optional(sql, &[&schema, &table]).await?.is_some())
}
