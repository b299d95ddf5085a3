//! What holds in every world, as a list that each server reads on from where it was.

use bandolier_server::backend::Ruling;

use super::client::Session;
use super::error::Failure;

macro_rules! add {
    ($on_conflict:literal) => {
        concat!(
            "WITH next AS (UPDATE bandolier.fleet SET last_ruling = last_ruling + 1 RETURNING last_ruling)
            INSERT INTO bandolier.rulings SELECT $1, $2, last_ruling FROM next ON CONFLICT (key) ",
            $on_conflict
        )
    };
}

pub(super) async fn add(db: &Session, rulings: &[Ruling]) -> Result<(), Failure> {
    add_each(db, add!("DO UPDATE SET value = excluded.value, serial = excluded.serial"), rulings).await
}

/// The same, but what the fleet has decided already stands.
pub(super) async fn add_missing(db: &Session, rulings: &[Ruling]) -> Result<(), Failure> {
    add_each(db, add!("DO NOTHING"), rulings).await
}

async fn add_each(db: &Session, sql: &str, rulings: &[Ruling]) -> Result<(), Failure> {
    for Ruling { key, value } in rulings {
        db.query(sql, &[key, value]).await?;
    }
    Ok(())
}

/// Those whose serial numbers are above this.
pub(super) async fn after(db: &Session, serial: i64) -> Result<Vec<Ruling>, Failure> {
    let sql = "SELECT key, value FROM bandolier.rulings WHERE serial > $1 ORDER BY serial";
    let rows = db.query(sql, &[&serial]).await?;
    rows.iter().map(|row| Ok(Ruling { key: row.try_get(0)?, value: row.try_get(1)? })).collect()
}
