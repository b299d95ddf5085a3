//! Tells whether a write-ahead log belongs to the file beside it.
//!
//! SQLite applies any log that it finds, so a backup that is copied over a crashed world would be mixed with the crash's
//! last saves. To prevent that, a world holds two random stamps. `current` is written to the log, and reaches the file at
//! a checkpoint; only then does it become `previous`, beside a new `current`. So a log belongs to a file whose own bytes
//! hold the log's `previous`.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use rusqlite::{Connection, OptionalExtension};

/// Offsets in SQLite's header.
pub(super) const LOG_MODE: std::ops::Range<usize> = 18..20;
const SCHEMA_VERSION_END: usize = 44;

#[derive(Debug)]
pub(super) struct Stamp {
    /// Empty until a checkpoint has been made.
    previous: Vec<u8>,
    current: Vec<u8>,
    /// SQLite gives a copy another one, which tells a live backup from the file that it was made of.
    schema_version: u32,
    /// Where the table's one page starts in the file, and its length.
    page: (u64, usize),
}

impl Stamp {
    /// As the connection sees it, log included. A version 1 world has none.
    pub(super) fn read(db: &Connection) -> rusqlite::Result<Option<Self>> {
        let sql = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = 'log_stamp'";
        let Some((page, size)) = db.query_row(sql, [], |row| <(u32, u32)>::try_from(row)).optional()? else {
            return Ok(None);
        };
        let page = (u64::from(page.saturating_sub(1)) * u64::from(size), size as usize);
        let stamp = db.query_row("SELECT previous, current, schema_version FROM log_stamp", [], |row| {
            Ok(Self { previous: row.get(0)?, current: row.get(1)?, schema_version: row.get(2)?, page })
        });
        stamp.optional()
    }

    /// Starts afresh. Call it in the transaction that may have changed the schema.
    pub(super) fn reset(db: &Connection) -> rusqlite::Result<()> {
        // The view only raises the schema's version, which in a restored backup is the same as in any new backup.
        db.execute_batch(
            "CREATE VIEW passing AS SELECT 1; DROP VIEW passing;
            DELETE FROM log_stamp;
            INSERT INTO log_stamp SELECT x'', randomblob(16), schema_version FROM pragma_schema_version;",
        )
    }

    /// Moves on to a new stamp, if a checkpoint has brought this one to the file.
    pub(super) fn renew(&mut self, db: &Connection, world: &File) -> Result<(), super::Failure> {
        if self.is_in(world, &self.current)? {
            // After a power cut too, the file must hold what the log says that it does.
            world.sync_data()?;
            let sql = "UPDATE log_stamp SET previous = current, current = randomblob(16) RETURNING previous, current";
            let transaction = db.unchecked_transaction()?;
            let renewed = transaction.query_row(sql, [], |row| row.try_into())?;
            transaction.commit()?;
            (self.previous, self.current) = renewed;
        }
        Ok(())
    }

    /// Whether this is the file that the stamp's log continues.
    pub(super) fn matches(&self, world: &File) -> io::Result<bool> {
        Ok(uses_log(world)?
            && (self.previous.is_empty()
                || read_at(world, (0, SCHEMA_VERSION_END))?.ends_with(&self.schema_version.to_be_bytes())
                    && self.is_in(world, &self.previous)?))
    }

    fn is_in(&self, world: &File, stamp: &[u8]) -> io::Result<bool> {
        Ok(!stamp.is_empty() && read_at(world, self.page)?.windows(stamp.len()).any(|bytes| bytes == stamp))
    }
}

/// Whether the file is in write-ahead mode. No log belongs to one that is not, such as a backup or a stopped world.
pub(super) fn uses_log(world: &File) -> io::Result<bool> {
    Ok(read_at(world, (0, LOG_MODE.end))?.get(LOG_MODE) == Some(&[2, 2]))
}

/// Fewer bytes where the file ends.
pub(super) fn read_at(mut file: &File, (offset, length): (u64, usize)) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    file.seek(SeekFrom::Start(offset))?;
    file.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
