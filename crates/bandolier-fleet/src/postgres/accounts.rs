//! Where each account is, and the places that are kept for those who are about to move.
//!
//! An account has one row, which names one world. Only that world's commits change it, or the world that sent its parcel
//! once the lease there has lapsed.

use bandolier::Account;
use bandolier_server::TransferError;
use bandolier_server::backend::{FORMAT, Location, Move, Parcel, Presence};
use tokio_postgres::Row;

use super::client::Session;
use super::error::Failure;
use super::{DatabaseError, WorldId};

pub(super) async fn residents(db: &Session, world: WorldId) -> Result<Vec<Account>, Failure> {
    let sql = "SELECT account FROM bandolier.accounts WHERE world = $1 AND parcel IS NULL";
    db.query(sql, &[&world.0]).await?.iter().map(account).collect()
}

pub(super) async fn parcels(db: &Session, world: WorldId) -> Result<Vec<Parcel>, Failure> {
    let sql = "SELECT account, serial, parcel FROM bandolier.accounts WHERE world = $1 AND parcel IS NOT NULL";
    db.query(sql, &[&world.0]).await?.iter().filter_map(|row| parcel(row).transpose()).collect()
}

pub(super) async fn claim(db: &Session, world: WorldId, account: Account) -> Result<(), Failure> {
    let sql = "INSERT INTO bandolier.accounts (account, world) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    db.query(sql, &[&&account.0[..], &world.0]).await.map(drop)
}

pub(super) async fn locate(db: &Session, here: WorldId, account: Account) -> Result<Location, Failure> {
    let sql = "SELECT account, serial, CASE WHEN world = $2 THEN parcel END, world = $2,
            EXISTS (SELECT FROM bandolier.reservations r
                WHERE r.account = $1 AND r.world = $2 AND is_granted AND expires_at > now()),
            name, CASE WHEN bandolier.is_up(w) THEN address END
        FROM bandolier.accounts JOIN bandolier.worlds w ON id = world WHERE account = $1";
    Ok(match db.optional(sql, &[&&account.0[..], &here.0]).await? {
        None => Location::Nowhere,
        Some(row) if row.try_get(3)? => Location::Here(parcel(&row)?),
        Some(row) if row.try_get(4)? => Location::Coming,
        Some(row) => Location::Elsewhere(row.try_get(5)?, row.try_get(6)?),
    })
}

/// Part of a commit.
pub(super) async fn apply(db: &Session, here: WorldId, step: &Move) -> Result<(), Failure> {
    let changed = match step {
        Move::Departure(account, world, bytes) => {
            let sql = "UPDATE bandolier.accounts SET world = w.id, parcel = $4, serial = serial + 1, sender = $2
                FROM bandolier.worlds w WHERE name = $3 AND account = $1 AND world = $2 AND parcel IS NULL RETURNING 1";
            db.optional(sql, &[&&account.0[..], &here.0, world, bytes]).await?
        }
        Move::Arrival(account, serial) => {
            let sql = "UPDATE bandolier.accounts SET parcel = NULL, sender = NULL
                WHERE account = $1 AND world = $2 AND serial = $3 AND parcel IS NOT NULL RETURNING 1";
            db.optional(sql, &[&&account.0[..], &here.0, &serial.cast_signed()]).await?
        }
    };
    Ok(changed
        .map(drop)
        .ok_or(DatabaseError::LeaseLost("the database has a player elsewhere than this server does"))?)
}

/// Takes back the parcels that this world sent to servers which then died or stopped.
///
/// Such a server may have opened one in memory. Raising its fence makes sure that it never saves that.
pub(super) async fn recall_parcels(db: &Session, here: WorldId) -> Result<(), Failure> {
    let sql = "WITH dead AS (
            UPDATE bandolier.worlds w SET fence = fence + 1, lease = NULL
            WHERE NOT bandolier.is_leased(w) AND id IN (
                SELECT id FROM bandolier.worlds lapsed WHERE NOT bandolier.is_leased(lapsed)
                AND id IN (SELECT world FROM bandolier.accounts WHERE sender = $1) FOR NO KEY UPDATE SKIP LOCKED
            ) RETURNING id
        )
        UPDATE bandolier.accounts SET world = $1, serial = serial + 1, sender = NULL
        WHERE sender = $1 AND world IN (SELECT id FROM dead)";
    db.query(sql, &[&here.0]).await.map(drop)
}

/// Asks for a place. It is kept for long enough to connect, and to fetch a level of moderate size.
pub(super) async fn reserve(
    db: &Session,
    game: &str,
    account: Account,
    world: &str,
) -> Result<Result<(), TransferError>, Failure> {
    let sql =
        "SELECT id, game, format, bandolier.is_up(w) FROM bandolier.worlds w WHERE name = $1 AND format IS NOT NULL";
    let Some(row) = db.optional(sql, &[&world]).await? else { return Ok(Err(TransferError::UnknownWorld)) };
    if row.try_get::<_, &str>(1)? != game {
        return Ok(Err(TransferError::OtherGame));
    }
    if !row.try_get::<_, bool>(3)? {
        return Ok(Err(TransferError::Down));
    }
    if row.try_get::<_, i32>(2)? < FORMAT.cast_signed() {
        return Ok(Err(TransferError::OlderRelease));
    }
    let sql = "INSERT INTO bandolier.reservations VALUES ($1, $2, now() + interval '15 seconds', NULL)
        ON CONFLICT (account) DO UPDATE SET world = excluded.world, expires_at = excluded.expires_at, is_granted = NULL";
    db.query(sql, &[&&account.0[..], &row.try_get::<_, i32>(0)?]).await?;
    Ok(Ok(()))
}

pub(super) async fn reservation(
    db: &Session,
    account: Account,
) -> Result<Option<Result<String, TransferError>>, Failure> {
    let sql =
        "SELECT is_granted, address FROM bandolier.reservations JOIN bandolier.worlds ON id = world WHERE account = $1";
    let Some(row) = db.optional(sql, &[&&account.0[..]]).await? else { return Ok(Some(Err(TransferError::Down))) };
    let address = row.try_get::<_, Option<String>>(1)?.ok_or(TransferError::Down);
    Ok(row.try_get::<_, Option<bool>>(0)?.map(|is_granted| if is_granted { address } else { Err(TransferError::Full) }))
}

/// Grants as many places as there is room for, and returns all that are kept. Only this server counts its room, so two
/// others can't both be given the last.
pub(super) async fn answer_reservations(
    db: &Session,
    here: WorldId,
    presence: &Presence,
) -> Result<Vec<Account>, Failure> {
    let joined: Vec<_> = presence.joined.iter().map(|account| &account.0[..]).collect();
    let sql = "DELETE FROM bandolier.reservations
        WHERE world = $1 AND (expires_at < now() OR (is_granted AND account = ANY ($2)))";
    db.query(sql, &[&here.0, &joined]).await?;

    let sql = "UPDATE bandolier.reservations r
        SET is_granted = asked.turn <= $2 - (SELECT count(*) FROM bandolier.reservations WHERE world = $1 AND is_granted)
        FROM (
            SELECT account, row_number() OVER (ORDER BY expires_at) AS turn FROM bandolier.reservations
            WHERE world = $1 AND is_granted IS NULL
        ) asked WHERE r.account = asked.account AND r.world = $1";
    let room = i64::try_from(presence.capacity.saturating_sub(presence.players)).unwrap_or(i64::MAX);
    db.query(sql, &[&here.0, &room]).await?;

    let sql = "SELECT account FROM bandolier.reservations WHERE world = $1 AND is_granted ORDER BY account";
    db.query(sql, &[&here.0]).await?.iter().map(account).collect()
}

/// Makes these a stopped world's accounts. One that it lacks stays only if its parcel is still unopened.
pub(super) async fn settle(db: &Session, world: WorldId, residents: &[(Account, String)]) -> Result<(), Failure> {
    let accounts: Vec<_> = residents.iter().map(|(account, _)| &account.0[..]).collect();
    let sql = "DELETE FROM bandolier.accounts WHERE world = $1 AND (parcel IS NULL OR account = ANY ($2))";
    db.query(sql, &[&world.0, &accounts]).await?;
    let sql = "INSERT INTO bandolier.accounts (account, world) SELECT unnest($2::bytea[]), $1 ON CONFLICT DO NOTHING";
    db.query(sql, &[&world.0, &accounts]).await?;

    let sql = "SELECT place, name FROM unnest($2::bytea[]) WITH ORDINALITY AS listed (account, place)
        JOIN bandolier.accounts USING (account) JOIN bandolier.worlds ON id = world WHERE world != $1 ORDER BY place";
    let clash = |row: &Row| Ok((residents[row.try_get::<_, i64>(0)? as usize - 1].1.clone(), row.try_get(1)?));
    let clashes =
        db.query(sql, &[&world.0, &accounts]).await?.iter().map(clash).collect::<Result<Vec<_>, Failure>>()?;
    if clashes.is_empty() { Ok(()) } else { Err(DatabaseError::PlayersElsewhere(clashes).into()) }
}

fn account(row: &Row) -> Result<Account, Failure> {
    let damaged = |_| DatabaseError::Unavailable("an account in the database is not 32 bytes".to_owned());
    Ok(Account(row.try_get::<_, &[u8]>(0)?.try_into().map_err(damaged)?))
}

fn parcel(row: &Row) -> Result<Option<Parcel>, Failure> {
    let (account, serial) = (account(row)?, row.try_get::<_, i64>(1)?.cast_unsigned());
    Ok(row.try_get::<_, Option<_>>(2)?.map(|bytes| Parcel { account, serial, bytes }))
}
