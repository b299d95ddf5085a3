//! What a bag holds, which is stored in the bag's own row so that the two always move together.

use bandolier::items::{Catalog, Guid};
use bandolier::{Item, ItemState, Packed, Quality};
use serde::{Deserialize, Serialize};

use super::json::Json;
use super::{Place, SavedItem, StackRow};

pub(crate) type Contents = Json<Vec<PackedJson>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PackedJson {
    #[serde(with = "hex")]
    item: [u8; 16],
    quality: Quality,
    state: ItemState,
    count: u16,
    x: u8,
    y: u8,
    rotated: bool,
}

impl PackedJson {
    fn of(Packed { id, quality, state, count, x, y, rotated, .. }: Packed, catalog: &Catalog) -> Self {
        Self { item: catalog[id].guid.0, quality, state, count, x, y, rotated }
    }

    fn resolve(&self, catalog: &Catalog) -> Option<Packed> {
        let mut packed = Packed::new(catalog.by_guid(Guid(self.item))?, self.count);
        (packed.quality, packed.state) = (self.quality, self.state.clone());
        (packed.x, packed.y, packed.rotated) = (self.x, self.y, self.rotated);
        Some(packed)
    }
}

impl StackRow {
    pub(crate) fn of(item: &Item, count: u16, place: Place, catalog: &Catalog) -> Self {
        let inside = item.contents.iter().map(|packed| PackedJson::of(packed.clone(), catalog));
        let contents = item.is_packed().then(|| Json(Box::new(inside.collect())));
        Self { item: SavedItem::of(item, catalog), count, place, waiting: false, dropped_at: None, contents }
    }

    /// The item with its contents, unless the mod of any is missing.
    pub(crate) fn resolve(&self, catalog: &Catalog) -> Option<Item> {
        let contents: Option<Vec<_>> = self.packed().iter().map(|packed| packed.resolve(catalog)).collect();
        Some(self.item.resolve(catalog)?.with_contents(contents?))
    }

    /// How many it has of each item: its own, and then those that it holds.
    pub(crate) fn tally(&self) -> impl Iterator<Item = (Guid, u64)> {
        let inside = self.packed().iter().map(|packed| (Guid(packed.item), packed.count.into()));
        std::iter::once((self.item.guid, self.count.into())).chain(inside)
    }

    pub(crate) fn packed(&self) -> &[PackedJson] {
        self.contents.as_ref().map_or(&[], |json| &json.0)
    }

    /// This row, and one beside it for each stack that it can't hold with these items. So a missing mod keeps only its
    /// own items waiting, and not a whole bag. While the bag's own is missing, all stays in it.
    pub(crate) fn unpacked_for(&self, catalog: &Catalog) -> impl Iterator<Item = Self> + use<> {
        let bag = catalog.by_guid(self.item.guid).map(|id| &catalog[id]);
        let can_exist = |packed: &PackedJson| packed.resolve(catalog).is_some_and(|it| !catalog[it.id].cosmetic);
        let stays = |packed: &PackedJson| bag.is_none_or(|bag| bag.garment().is_some() && can_exist(packed));
        let (inside, outside): (Vec<_>, Vec<_>) = self.packed().iter().cloned().partition(stays);
        let (place, waiting) = (beside(self.place), self.waiting);
        let outside = outside.into_iter().map(move |PackedJson { item, quality, state, count, .. }| {
            let item = SavedItem { guid: Guid(item), quality, state };
            Self { item, count, place, waiting, dropped_at: None, contents: None }
        });
        let contents = (!inside.is_empty()).then(|| Json(Box::new(inside)));
        std::iter::once(Self { contents, ..self.clone() }).chain(outside)
    }
}

fn beside(place: Place) -> Place {
    match place {
        Place::Carried { player, .. } | Place::Worn { player, .. } => Place::Carried { id: None, player, cell: None },
        Place::Stored { body, at, .. } => Place::Stored { id: None, body, cell: None, at },
        Place::Mannequin { at, .. } | Place::Ground { at, .. } => Place::Ground { id: None, at },
    }
}
