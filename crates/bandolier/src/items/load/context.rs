//! What loading one file needs to know of the rest.

use std::ops::Range;

use super::Detail;
use crate::items::vocabulary::Vocabulary;
use crate::items::{Catalog, Guid, ItemId, ItemSource};

pub(in crate::items) struct Context<'c> {
    pub(in crate::items) catalog: &'c Catalog,
    /// The items whose IDs and GUIDs this one may not have.
    pub(in crate::items) rivals: Range<ItemId>,
    pub(in crate::items) detail: Detail,
    /// Whether to warn of what Unturned would refuse.
    pub(in crate::items) unturned: bool,
}

impl<'c> Context<'c> {
    pub(super) fn vocabulary(&self) -> &'c Vocabulary {
        self.catalog.vocabulary()
    }

    pub(super) fn path_with_guid(&self, guid: Guid) -> Option<&str> {
        self.path_of(self.catalog.place_of(guid)?)
    }

    pub(super) fn path_with_legacy_id(&self, legacy_id: u16) -> Option<&str> {
        self.path_of(self.catalog.by_legacy_id(legacy_id)?)
    }

    fn path_of(&self, id: ItemId) -> Option<&str> {
        self.catalog.source(id).filter(|_| self.rivals.contains(&id)).map(ItemSource::path)
    }
}
