//! One server's hold on one world.
//!
//! Taking the lease raises the world's *fence*. Each commit first locks the world's row and checks that the fence is
//! still its own and the lease still runs. So however long a server has been paused, and wherever in a commit, it can't
//! write after its successor has read the world.

use std::time::Duration;
use std::{fmt, thread};

use bandolier::Account;
use bandolier_server::TransferError;
use bandolier_server::backend::{Acquired, Backend, BackendError, Bulletin, Commit, Location, Move, Presence, Value};
use tokio_postgres::Row;

use super::client::{Client, Session};
use super::error::Failure;
use super::rows::Layout;
use super::{DatabaseError, LONG_CALL, LockedWorld, WorldId, accounts, check_name, rulings};

/// Between two looks at a lease that another server has.
const ACQUIRE_PERIOD: Duration = Duration::from_millis(100);
/// A commit gets a second more for each of these that it sends.
const SLOWEST_BYTES_A_SECOND: usize = 500_000;

/// A world in a fleet's database, for [`Service::open_in`](bandolier_server::Service::open_in) or
/// [`Store::open_in`](bandolier_server::Store::open_in).
pub struct DatabaseWorld {
    client: Client,
    layout: Layout,
    name: String,
    game: String,
    length: Duration,
    lease: Lease,
    last_ruling: i64,
}

#[derive(Clone, Copy, Default)]
struct Lease {
    world: WorldId,
    fence: i64,
}

impl DatabaseWorld {
    /// How long a lease lasts unless it is [set](Self::with_lease).
    pub const DEFAULT_LEASE: Duration = Duration::from_secs(10);
    /// The shortest and the longest lease.
    pub const LEASES: std::ops::RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(3600);

    pub(super) fn new(client: Client, name: &str, layout: Layout) -> Self {
        let (game, length, lease, last_ruling) = Default::default();
        Self { client, layout, name: name.to_owned(), game, length, lease, last_ruling }.with_lease(Self::DEFAULT_LEASE)
    }

    /// Sets how long the lease lasts, within [`LEASES`](Self::LEASES).
    ///
    /// That is how long play goes on without the database, and how long a dead server's world waits for the next.
    #[must_use]
    pub fn with_lease(mut self, length: Duration) -> Self {
        self.length = length.clamp(*Self::LEASES.start(), *Self::LEASES.end());
        self.client.set_idle_limit(self.call_limit());
        self
    }

    /// It leaves time to connect again, and to try twice more, before the lease runs out.
    fn call_limit(&self) -> Duration {
        (self.length / 3).clamp(Duration::from_secs(1), Duration::from_secs(10))
    }

    /// A call that a server without the lease has no business making.
    fn call<T>(&mut self, work: impl AsyncFnOnce(&Session, WorldId) -> Result<T, Failure>) -> Result<T, BackendError> {
        let lease = self.lease;
        Ok(self.client.call(self.call_limit(), async |db| {
            let sql = "SELECT fence, bandolier.is_leased(w) FROM bandolier.worlds w WHERE id = $1";
            lease.check(db.optional(sql, &[&lease.world.0]).await?)?;
            work(db, lease.world).await
        })?)
    }
}

impl Lease {
    /// The row starts with the world's fence, and whether its lease runs.
    fn check(self, row: Option<Row>) -> Result<Row, Failure> {
        let cause = match row {
            None => "the world is no longer in the database",
            Some(row) if row.try_get::<_, i64>(0)? != self.fence => "it has passed to another server",
            Some(row) if !row.try_get::<_, bool>(1)? => "it ran out while this server was paused or cut off",
            Some(row) => return Ok(row),
        };
        Err(DatabaseError::LeaseLost(cause).into())
    }
}

impl Backend for DatabaseWorld {
    fn world(&self) -> &str {
        &self.name
    }

    fn lease(&self) -> Duration {
        self.length
    }

    fn key(&mut self, candidate: [u8; 32]) -> Result<[u8; 32], BackendError> {
        let sql = "UPDATE bandolier.fleet SET key = coalesce(key, $1) RETURNING key";
        let key: Vec<u8> =
            self.client.call(LONG_CALL, async |db| Ok(db.one(sql, &[&&candidate[..]]).await?.try_get(0)?))?;
        key.try_into().map_err(|_| BackendError::Unavailable("the fleet's key is not 32 bytes".to_owned()))
    }

    fn acquire(&mut self, game: &str) -> Result<Acquired, BackendError> {
        let (name, seconds, mut first_seen) = (&self.name, self.length.as_secs_f64(), None);
        loop {
            let taken = self.client.call(LONG_CALL, async |db| {
                db.run("BEGIN").await?;
                let world = LockedWorld::find_or_add(db, name).await?;
                if world.is_leased {
                    db.run("COMMIT").await?;
                    return Ok(Err(world.renewed_at));
                }
                let image = match world.format {
                    Some(format) => Some(Layout::stored(format)?.read(db, world.id).await?),
                    None => None,
                };
                // The lease starts last, however long the reading took.
                let residents = accounts::residents(db, world.id).await?;
                let sql = "UPDATE bandolier.worlds SET fence = fence + 1, last_commit = 0, address = NULL, players = 0,
                        game = CASE WHEN format IS NULL THEN $2 ELSE game END,
                        lease = make_interval(secs => $3), renewed_at = clock_timestamp()
                    WHERE id = $1 RETURNING fence";
                let fence = db.one(sql, &[&world.id.0, &game, &seconds]).await?.try_get(0)?;
                db.run("COMMIT").await?;
                Ok(Ok((Lease { world: world.id, fence }, Acquired { image, residents })))
            })?;
            match (taken, first_seen) {
                (Ok((lease, acquired)), _) => {
                    (self.lease, self.game) = (lease, game.to_owned());
                    return Ok(acquired);
                }
                (Err(renewed_at), None) => {
                    tracing::info!("waiting to see whether the last server of the world {name:?} is alive");
                    first_seen = Some(renewed_at);
                }
                (Err(renewed_at), Some(first)) if renewed_at != first => return Err(BackendError::InUse),
                (Err(_), Some(_)) => {}
            }
            thread::sleep(ACQUIRE_PERIOD);
        }
    }

    fn commit(&mut self, commit: &Commit) -> Result<(), BackendError> {
        let limit = self.call_limit() + Duration::from_secs_f64(size(commit) as f64 / SLOWEST_BYTES_A_SECOND as f64);
        let (lease, layout, number) = (self.lease, &self.layout, commit.number.cast_signed());
        Ok(self.client.call(limit, async |db| {
            let sql = "SELECT fence, bandolier.is_leased(w), last_commit, format FROM bandolier.worlds w
                WHERE id = $1 FOR NO KEY UPDATE";
            db.run("BEGIN").await?;
            let row = lease.check(db.optional(sql, &[&lease.world.0]).await?)?;
            match number - row.try_get::<_, i64>(2)? {
                // It was written, and the answer was lost.
                0 => {}
                1 => {
                    if commit.is_whole {
                        layout.replace(db, lease.world, row.try_get(3)?, &commit.tables).await?;
                    } else {
                        layout.write(db, lease.world, &commit.tables).await?;
                    }
                    for step in &commit.moves {
                        accounts::apply(db, lease.world, step).await?;
                    }
                    rulings::add(db, &commit.rulings).await?;
                }
                _ => return Err(DatabaseError::LeaseLost("the database's last save is not this server's last").into()),
            }
            let sql = "UPDATE bandolier.worlds SET last_commit = $2, renewed_at = clock_timestamp() WHERE id = $1";
            db.query(sql, &[&lease.world.0, &number]).await?;
            db.run("COMMIT").await
        })?)
    }

    fn heartbeat(&mut self, presence: &Presence) -> Result<Bulletin, BackendError> {
        let (lease, known, players) = (self.lease, self.last_ruling, presence.players as i64);
        let (bulletin, last_ruling) = self.client.call(self.call_limit(), async |db| {
            // Most heartbeats are this one statement. A crash renews every lease, so it need not wait for the disk.
            let sql = "UPDATE bandolier.worlds w SET renewed_at = clock_timestamp(), address = $3, players = $4
                WHERE id = $1 AND fence = $2 AND bandolier.is_leased(w)
                RETURNING (SELECT last_ruling FROM bandolier.fleet WHERE is_only),
                    EXISTS (SELECT FROM bandolier.reservations WHERE world = $1),
                    EXISTS (SELECT FROM bandolier.accounts WHERE world = $1 AND parcel IS NOT NULL),
                    EXISTS (SELECT FROM bandolier.accounts WHERE sender = $1),
                    set_config('synchronous_commit', 'off', true)";
            let Some(row) = db.optional(sql, &[&lease.world.0, &lease.fence, &presence.address, &players]).await?
            else {
                let sql = "SELECT fence, false FROM bandolier.worlds WHERE id = $1";
                return lease.check(db.optional(sql, &[&lease.world.0]).await?).map(|_| Default::default());
            };
            let (mut bulletin, last_ruling) = (Bulletin::default(), row.try_get(0)?);
            if last_ruling != known {
                bulletin.rulings = rulings::after(db, known).await?;
            }
            if row.try_get(1)? {
                bulletin.expected = accounts::answer_reservations(db, lease.world, presence).await?;
            }
            if row.try_get(2)? {
                bulletin.parcels = accounts::parcels(db, lease.world).await?;
            }
            if row.try_get(3)? {
                accounts::recall_parcels(db, lease.world).await?;
            }
            Ok((bulletin, last_ruling))
        })?;
        self.last_ruling = last_ruling;
        Ok(bulletin)
    }

    fn locate(&mut self, account: Account, claim: bool) -> Result<Location, BackendError> {
        self.call(async |db, here| {
            if claim {
                accounts::claim(db, here, account).await?;
            }
            accounts::locate(db, here, account).await
        })
    }

    fn reserve(&mut self, account: Account, world: &str) -> Result<Result<(), TransferError>, BackendError> {
        if check_name(world).is_err() {
            return Ok(Err(TransferError::UnknownWorld));
        }
        let game = self.game.clone();
        self.call(async |db, _| accounts::reserve(db, &game, account, world).await)
    }

    fn reservation(&mut self, account: Account) -> Result<Option<Result<String, TransferError>>, BackendError> {
        Ok(self.client.call(self.call_limit(), async |db| accounts::reservation(db, account).await)?)
    }

    fn release(&mut self) -> Result<(), BackendError> {
        let Lease { world, fence } = self.lease;
        let sql = "UPDATE bandolier.worlds SET lease = NULL, address = NULL WHERE id = $1 AND fence = $2";
        Ok(self.client.call(self.call_limit(), async |db| db.query(sql, &[&world.0, &fence]).await.map(drop))?)
    }
}

impl fmt::Debug for DatabaseWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DatabaseWorld").field("name", &self.name).field("lease", &self.length).finish_non_exhaustive()
    }
}

/// Roughly the bytes that it sends. A statement of its own counts as a kilobyte.
fn size(commit: &Commit) -> usize {
    let cell = |value: &Value| match value {
        Value::Text(text) => 8 + text.len(),
        Value::Blob(bytes) => 8 + bytes.len(),
        _ => 8,
    };
    let written = commit.tables.iter().flat_map(|table| &table.written).flat_map(|row| &row.1).map(cell);
    let deleted = commit.tables.iter().map(|table| 8 * table.deleted.len());
    let parcels = commit.moves.iter().map(|step| if let Move::Departure(.., bytes) = step { bytes.len() } else { 0 });
    written.chain(deleted).chain(parcels).sum::<usize>() + 1000 * (commit.moves.len() + commit.rulings.len())
}
