//! The secret that clients know a server by. It has a file of its own, and the world keeps a copy, so backups have it.

use std::path::{Path, PathBuf};

use bandolier_net::quic::{self, Identity};
use serde::{Deserialize, Serialize};

use crate::store::file;
use crate::{Record, Records};

/// Every key that a world has been served under, the latest last. None is forgotten, in case a change was a mistake.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ServerKeys(Vec<Secret>);

#[derive(PartialEq, Serialize, Deserialize)]
struct Secret(#[serde(with = "hex")] [u8; 32]);

impl Record for ServerKeys {
    const KIND: &'static str = "bandolier.server_keys";
    type Key = ();
}

impl ServerKeys {
    pub(crate) fn latest(records: &mut Records) -> Option<[u8; 32]> {
        Some(records.get::<Self>(&())?.0.pop()?.0)
    }
}

pub(super) struct ServerKey {
    pub(super) identity: Identity,
    path: PathBuf,
    has_file: bool,
}

impl ServerKey {
    /// The key in the file, or else the world's, or else a new one. It writes nothing.
    pub(super) fn find(path: PathBuf, world: &Path) -> Result<Self, quic::Error> {
        if path.symlink_metadata().is_ok() {
            return Ok(Self { identity: Identity::load_or_create(&path)?, path, has_file: true });
        }
        // Opening a world that can't be read says why.
        let mut records = file::read(world).map(|world| Records::from_rows(world.records)).unwrap_or_default();
        let latest = ServerKeys::latest(&mut records);
        let identity = latest.map_or_else(Identity::generate, |secret| Ok(Identity::from_seed(secret)))?;
        Ok(Self { identity, path, has_file: false })
    }

    /// Writes it wherever it is missing, and says so if clients will notice.
    pub(super) fn keep(&self, records: &mut Records, is_new_world: bool) -> Result<(), quic::Error> {
        let (path, secret) = (&self.path, Secret(self.identity.seed()));
        if !self.has_file {
            self.identity.save_new(path)?;
        }
        let mut keys: ServerKeys = records.get(&()).unwrap_or_default();
        const REFUSED: &str = "clients that have played here will refuse this server";
        match (self.has_file, keys.0.last()) {
            (false, Some(_)) => tracing::warn!("the key {path:?} was missing, and has been restored from the world"),
            (false, None) if !is_new_world => {
                tracing::warn!("the key {path:?} was missing, so a new one was made: {REFUSED}")
            }
            (true, Some(last)) if *last != secret => {
                tracing::warn!("{path:?} is not the key that this world last had: {REFUSED}");
            }
            _ => {}
        }
        keys.0.retain(|old| *old != secret);
        keys.0.push(secret);
        records.put(&(), &keys).expect("a list of keys should have a form in JSON");
        Ok(())
    }
}
