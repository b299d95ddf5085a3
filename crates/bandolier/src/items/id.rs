//! The two ways to name an item definition: within one catalog, and for good.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// An item's place in one [`Catalog`](super::Catalog). Use its [`Guid`] for anything that outlives the catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct ItemId(pub(crate) u32);

impl Serialize for ItemId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct("ItemId", &crate::support::ItemIndex(self.0))
    }
}

/// The lasting identity of an item or an effect. It prints as 32 hex digits.
///
/// ```
/// # use bandolier::items::Guid;
/// let guid: Guid = "0a5060a7-afa2-4994-936a-9a9805862a38".parse()?;
/// assert_eq!(guid.to_string().parse(), Ok(guid));
/// assert!("Frag".parse::<Guid>().is_err());
/// # Ok::<(), bandolier::items::ParseGuidError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Guid(#[serde(with = "crate::hex_bytes")] pub [u8; 16]);

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Guid({self})")
    }
}

impl FromStr for Guid {
    type Err = ParseGuidError;

    fn from_str(text: &str) -> Result<Self, ParseGuidError> {
        bandolier_dat::parse_guid(text).map(Self).ok_or(ParseGuidError)
    }
}

/// The text is not a [`Guid`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected 32 hex digits, with or without dashes")]
#[non_exhaustive]
pub struct ParseGuidError;
