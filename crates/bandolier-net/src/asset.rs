//! A game's one large file that never changes, such as a level, which clients fetch before they join.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};

/// Bytes that every client needs before it can play, named by their hash. Clones share them.
///
/// The server offers its [`Authority::asset`](crate::Authority::asset) to each login that it has accepted. A client that
/// doesn't have it in its [`AssetCache`] downloads it, checks the hash, and decodes it with
/// [`Replica::load_asset`](crate::Replica::load_asset). Only then does its player join, so nobody stands in the world
/// while they load. The bytes are sent as they are: compress them first if that pays.
#[derive(Clone)]
pub struct Asset {
    bytes: Arc<[u8]>,
    hash: [u8; 32],
    /// What a replica of this type made of it, so that the clients in one process decode it once between them.
    loaded: Arc<Mutex<Option<(TypeId, LoadedAsset)>>>,
}

/// An [`Asset`] in the game's own form. [`Arc::downcast`] gives it its type back.
pub type LoadedAsset = Arc<dyn Any + Send + Sync>;

/// The bytes are over [`Asset::MAX_BYTES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the asset has {bytes} bytes, and the limit is {}", Asset::MAX_BYTES)]
#[non_exhaustive]
pub struct AssetTooLarge {
    /// How many there are.
    pub bytes: usize,
}

impl Asset {
    /// The most bytes in an asset: 256 MiB. A client refuses a larger one before it downloads any of it.
    pub const MAX_BYTES: usize = 256 << 20;

    /// Hashes the bytes, which takes up to a second for the largest.
    pub fn new(bytes: impl Into<Arc<[u8]>>) -> Result<Self, AssetTooLarge> {
        let bytes: Arc<[u8]> = bytes.into();
        if bytes.len() > Self::MAX_BYTES {
            return Err(AssetTooLarge { bytes: bytes.len() });
        }
        Ok(Self { hash: Sha256::digest(&bytes).into(), bytes, loaded: Arc::default() })
    }

    /// Its bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The SHA-256 of its bytes.
    pub fn hash(&self) -> [u8; 32] {
        self.hash
    }

    pub(crate) fn load(&self, loader: Loader) -> Result<LoadedAsset, String> {
        let mut memo = lock(&self.loaded);
        if let Some((_, loaded)) = memo.as_ref().filter(|(replica, _)| *replica == loader.replica) {
            return Ok(loaded.clone());
        }
        let loaded = (loader.load)(&self.bytes)?;
        *memo = Some((loader.replica, loaded.clone()));
        Ok(loaded)
    }
}

/// A replica's way to decode an asset, which can go to another thread although the replica can't.
#[derive(Clone, Copy)]
pub(crate) struct Loader {
    replica: TypeId,
    load: fn(&[u8]) -> Result<LoadedAsset, String>,
}

impl Loader {
    pub(crate) fn of<R: crate::Replica>() -> Self {
        Self { replica: typeid::of::<R>(), load: R::load_asset }
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Asset").field("len", &self.bytes.len()).finish_non_exhaustive()
    }
}

/// Where a client keeps assets from one connection to the next. `quic::AssetFolder` keeps them on disk.
///
/// Its methods may block. A cache that fails just misses, and the client checks the hash of whatever it returns.
pub trait AssetCache: fmt::Debug + Send + Sync + 'static {
    /// The asset with this hash, if it is here.
    fn get(&self, hash: &[u8; 32]) -> Option<Asset>;

    /// Keeps an asset that has just been downloaded.
    fn put(&self, asset: &Asset);
}

/// Keeps the latest asset in memory. Clients that have clones of it also share the decoded form, which suits bots.
#[derive(Clone, Debug, Default)]
pub struct MemoryAssetCache(Arc<Mutex<Option<Asset>>>);

impl AssetCache for MemoryAssetCache {
    fn get(&self, hash: &[u8; 32]) -> Option<Asset> {
        lock(&self.0).clone().filter(|asset| asset.hash == *hash)
    }

    fn put(&self, asset: &Asset) {
        *lock(&self.0) = Some(asset.clone());
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
