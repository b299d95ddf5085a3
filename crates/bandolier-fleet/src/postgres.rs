//! A fleet's database: its worlds at rest, and the way to serve one.

mod accounts;
mod client;
mod error;
mod migrations;
mod rows;
mod rulings;
mod url;
mod world;

use std::fmt;
use std::time::Duration;

use bandolier_server::backend::{FORMAT, WorldImage, WorldImport};

use self::client::{Client, Session};
pub use self::error::DatabaseError;
use self::error::Failure;
use self::rows::Layout;
pub use self::world::DatabaseWorld;

/// For a call that reads or writes a whole world, or waits for another server's migration.
const LONG_CALL: Duration = Duration::from_secs(600);
const MAX_NAME_CHARS: usize = 64;

/// A connection to the database of a fleet. Its calls block, so they are not for an async task.
pub struct Database(Client);

/// One world of a fleet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldEntry {
    /// Its name.
    pub name: String,
    /// The name of its game.
    pub game: String,
    /// Where clients reach its server, unless that is down.
    pub address: Option<String>,
    /// How many are playing there.
    pub players: u64,
    /// How many accounts are in it, online or not.
    pub accounts: u64,
}

impl Database {
    /// Connects to a `postgres://` URL. Without a password in it, that of `PGPASSWORD` is used. Nothing is written.
    ///
    /// `sslmode` and `sslrootcert` are as in `psql`, except that `verify-ca` checks the host's name too.
    ///
    /// # Errors
    ///
    /// If the URL is bad, the database can't be reached or doesn't hold UTF-8, or a newer release has migrated it.
    pub fn connect(url: &str) -> Result<Self, DatabaseError> {
        let mut client = Client::new(url::parse(url)?)?;
        client.call(LONG_CALL, migrations::check)?;
        Ok(Self(client))
    }

    /// The world of this name, to be [opened](bandolier_server::Service::open_in). That makes it if there is none.
    ///
    /// The database gets its tables first, if it lacks any. Any number of servers may do that at once.
    pub fn into_world(mut self, name: &str) -> Result<DatabaseWorld, DatabaseError> {
        check_name(name)?;
        let layout = Layout::of(FORMAT)?;
        self.0.call(LONG_CALL, async |db| migrations::run(db, &layout).await)?;
        Ok(DatabaseWorld::new(self.0, name, layout))
    }

    /// All its worlds, by name.
    pub fn worlds(&mut self) -> Result<Vec<WorldEntry>, DatabaseError> {
        self.0.call(LONG_CALL, async |db| {
            if migrations::version(db).await? == 0 {
                return Ok(Vec::new());
            }
            let sql = "SELECT name, game, CASE WHEN bandolier.is_up(w) THEN address END, players,
                    (SELECT count(*) FROM bandolier.accounts WHERE world = w.id)
                FROM bandolier.worlds w WHERE format IS NOT NULL ORDER BY name";
            let entry = |row: &tokio_postgres::Row| {
                let (name, game, address) = (row.try_get(0)?, row.try_get(1)?, row.try_get::<_, Option<_>>(2)?);
                let players = if address.is_some() { row.try_get::<_, i64>(3)?.unsigned_abs() } else { 0 };
                Ok(WorldEntry { name, game, address, players, accounts: row.try_get::<_, i64>(4)?.unsigned_abs() })
            };
            db.query(sql, &[]).await?.iter().map(entry).collect()
        })
    }

    /// A world as of its last save, whether or not a server has it.
    pub fn read(&mut self, name: &str) -> Result<WorldImage, DatabaseError> {
        check_name(name)?;
        let image = self.read_worlds(Some(name))?.pop();
        image.map(|(_, image)| image).ok_or_else(|| DatabaseError::NoSuchWorld(name.to_owned()))
    }

    /// Every world with its name, all as of one moment. So a player who is moving is in exactly one of them.
    pub fn read_all(&mut self) -> Result<Vec<(String, WorldImage)>, DatabaseError> {
        self.read_worlds(None)
    }

    /// Makes a new world from a file's. If the fleet has no key yet, it takes the one that the file's clients know.
    ///
    /// # Errors
    ///
    /// If there is a world of that name, or one of the file's players is in the fleet already. Nothing is changed then.
    pub fn import(&mut self, name: &str, import: &WorldImport) -> Result<(), DatabaseError> {
        self.write_world(name, import, false)
    }

    /// The same, in the place of a world whose server is stopped. It is for a copy that has been pruned or given a new map.
    ///
    /// Accounts that the file lacks leave the fleet. A copy from before the last save is refused: it would bring back
    /// items that have gone to other worlds since, and destroy those that have come.
    pub fn replace(&mut self, name: &str, import: &WorldImport) -> Result<(), DatabaseError> {
        self.write_world(name, import, true)
    }

    fn read_worlds(&mut self, only: Option<&str>) -> Result<Vec<(String, WorldImage)>, DatabaseError> {
        self.0.call(LONG_CALL, async |db| {
            if migrations::version(db).await? == 0 {
                return Ok(Vec::new());
            }
            db.run(
                "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0",
            )
            .await?;
            let sql = "SELECT id, name, format FROM bandolier.worlds
                WHERE format IS NOT NULL AND name = coalesce($1, name) ORDER BY name";
            let mut worlds = Vec::new();
            for row in db.query(sql, &[&only]).await? {
                let id = WorldId(row.try_get(0)?);
                let mut image = Layout::stored(row.try_get(2)?)?.read(db, id).await?;
                image.parcels = accounts::parcels(db, id).await?.into_iter().map(|parcel| parcel.bytes).collect();
                worlds.push((row.try_get(1)?, image));
            }
            db.run("COMMIT").await?;
            Ok(worlds)
        })
    }

    fn write_world(&mut self, name: &str, import: &WorldImport, may_replace: bool) -> Result<(), DatabaseError> {
        check_name(name)?;
        let layout = Layout::of(import.image.format)?;
        self.0.call(LONG_CALL, async |db| {
            migrations::run(db, &layout).await?;
            db.run("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0").await?;
            let world = LockedWorld::find_or_add(db, name).await?;
            if world.format.is_some() && !may_replace {
                return Err(DatabaseError::WorldExists(name.to_owned()).into());
            }
            if world.is_leased {
                return Err(DatabaseError::InUse.into());
            }
            if let Some(format) = world.format {
                let tick = |image: &WorldImage| image.summary().ok().map(|summary| summary.tick);
                if tick(&import.image) < tick(&Layout::stored(format)?.read(db, world.id).await?) {
                    return Err(DatabaseError::OlderCopy.into());
                }
            }
            accounts::settle(db, world.id, &import.residents).await?;
            layout.replace(db, world.id, world.format, &import.image.tables).await?;
            let sql = "UPDATE bandolier.worlds SET game = $2, fence = fence + 1, lease = NULL WHERE id = $1";
            db.query(sql, &[&world.id.0, &import.game]).await?;
            rulings::add_missing(db, &import.rulings).await?;
            let key = import.key.as_ref().map(|key| &key[..]);
            db.query("UPDATE bandolier.fleet SET key = coalesce(key, $1)", &[&key]).await?;
            db.run("COMMIT").await
        })
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database").finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, Default)]
struct WorldId(i32);

/// A world's own row, which nobody else can change until the transaction ends.
struct LockedWorld {
    id: WorldId,
    /// `None` until its first save.
    format: Option<i32>,
    is_leased: bool,
    renewed_at: std::time::SystemTime,
}

impl LockedWorld {
    async fn find_or_add(db: &Session, name: &str) -> Result<Self, Failure> {
        let add = "INSERT INTO bandolier.worlds (name) SELECT $1
            WHERE NOT EXISTS (SELECT FROM bandolier.worlds WHERE name = $1) ON CONFLICT DO NOTHING";
        db.query(add, &[&name]).await?;
        let lock = "SELECT id, format, bandolier.is_leased(w), renewed_at FROM bandolier.worlds w
            WHERE name = $1 FOR NO KEY UPDATE";
        let row = db.one(lock, &[&name]).await?;
        let (id, format) = (WorldId(row.try_get(0)?), row.try_get(1)?);
        Ok(Self { id, format, is_leased: row.try_get(2)?, renewed_at: row.try_get(3)? })
    }
}

/// A URL in a name's place is refused unseen, since it may hold a password.
fn check_name(name: &str) -> Result<(), DatabaseError> {
    let is_plain = !name.contains(char::is_control) && !name.contains("://") && name.trim() == name;
    if is_plain && (1..=MAX_NAME_CHARS).contains(&name.chars().count()) { Ok(()) } else { Err(DatabaseError::BadName) }
}
