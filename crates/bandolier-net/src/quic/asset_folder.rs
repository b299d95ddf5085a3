//! Assets on disk, so that a level is downloaded once.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use super::Error;
use crate::{Asset, AssetCache};

/// A folder of assets, each in a file that is named by its hash. Past its limit, those unused for longest are deleted.
///
/// A damaged file is downloaded again. A folder that can't be written costs only the time of downloading.
#[derive(Clone, Debug)]
pub struct AssetFolder {
    path: PathBuf,
    max_bytes: u64,
}

impl AssetFolder {
    /// A folder, which need not exist yet, that holds up to 1 GiB.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), max_bytes: 1 << 30 }
    }

    /// This user's assets: `bandolier/assets` in their cache folder.
    pub fn of_user() -> Result<Self, Error> {
        let caches = dirs::cache_dir().ok_or_else(|| Error::system("this user has no folder for caches"))?;
        Ok(Self::new(caches.join("bandolier").join("assets")))
    }

    /// The same folder with another limit. The latest asset is kept even if it is larger.
    #[must_use]
    pub fn with_limit(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    fn store(&self, asset: &Asset) -> io::Result<()> {
        super::create_private_folder(&self.path)?;
        self.trim_to(self.max_bytes.saturating_sub(asset.bytes().len() as u64))?;
        let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
        file.write_all(asset.bytes())?;
        file.persist(self.path.join(hex::encode(asset.hash())))?;
        Ok(())
    }

    /// Deletes the least recently used assets until the rest fit. Files with other names are not ours.
    fn trim_to(&self, max_bytes: u64) -> io::Result<()> {
        let mut assets = Vec::new();
        for entry in fs::read_dir(&self.path)?.flatten() {
            if hex::decode_to_slice(entry.file_name().as_encoded_bytes(), &mut [0; 32]).is_ok() {
                let metadata = entry.metadata()?;
                assets.push((metadata.modified()?, metadata.len(), entry.path()));
            }
        }
        assets.sort();
        let mut kept = 0;
        for (_, len, path) in assets.iter().rev() {
            kept += len;
            if kept > max_bytes {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

impl AssetCache for AssetFolder {
    fn get(&self, hash: &[u8; 32]) -> Option<Asset> {
        let (path, mut bytes) = (self.path.join(hex::encode(hash)), Vec::new());
        File::open(&path).ok()?.take(Asset::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
        _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Asset::new(bytes).ok().filter(|asset| asset.hash() == *hash)
    }

    fn put(&self, asset: &Asset) {
        _ = self.store(asset);
    }
}
