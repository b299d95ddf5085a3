//! The types that a game saves, and how an old one is read.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A value that a game keeps in [`Records`](crate::Records), as JSON under its serde names.
///
/// A new field with `#[serde(default)]` needs nothing more. For any other change, raise the version and say how the old
/// form becomes the new:
///
/// ```
/// use bandolier::PlayerId;
/// use bandolier_server::{OldRecord, Record};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Experience {
///     combat: u32,
///     building: u32,
/// }
///
/// impl Record for Experience {
///     const KIND: &str = "experience";
///     const VERSION: u32 = 2;
///     type Key = PlayerId;
///
///     // Version 1 was a single number.
///     fn upgrade(old: OldRecord<'_>) -> Option<Self> {
///         Some(Self { combat: old.read()?, building: 0 })
///     }
/// }
/// ```
pub trait Record: Serialize + DeserializeOwned {
    /// Tells these records from all others in a world. Never change it. Kinds that start with `bandolier` are taken.
    const KIND: &'static str;
    /// Stored with each value.
    const VERSION: u32 = 1;

    /// Tells one of them from another: a `PlayerId`, a `BodyId`, a `String`, or `()` where there is only one.
    type Key: Serialize + DeserializeOwned + Ord;

    /// Reads a value of an earlier version. With `None` it is kept aside, as any that doesn't decode is.
    fn upgrade(_old: OldRecord<'_>) -> Option<Self> {
        None
    }
}

/// A [`Record`] of an earlier version.
#[derive(Clone, Copy, Debug)]
pub struct OldRecord<'a> {
    pub(super) version: u32,
    pub(super) json: &'a [u8],
}

impl OldRecord<'_> {
    /// The version that it was written in.
    pub fn version(self) -> u32 {
        self.version
    }

    /// Decodes it as the type that it was then.
    pub fn read<T: DeserializeOwned>(self) -> Option<T> {
        serde_json::from_slice(self.json).ok()
    }

    pub(super) fn decode<R: Record>(self) -> Result<R, String> {
        let version = self.version;
        match version.cmp(&R::VERSION) {
            std::cmp::Ordering::Equal => serde_json::from_slice(self.json).map_err(|error| error.to_string()),
            std::cmp::Ordering::Less => {
                R::upgrade(self).ok_or_else(|| format!("`upgrade` gave nothing for version {version}"))
            }
            std::cmp::Ordering::Greater => Err(format!("version {version} is from a later release of the game")),
        }
    }
}

/// A record that can't be saved, because it could not be read back or is too large. Its earlier value stays.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the record `{kind}` with the key {key} can't be saved: {cause}")]
pub struct RecordError {
    pub(super) kind: &'static str,
    pub(super) key: String,
    pub(super) cause: String,
}
