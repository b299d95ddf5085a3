//! Bringing a catalog up to date without moving any item, so that every [`ItemId`] in a running game stays good.
//!
//! An item whose files are gone keeps its place as a retired one. Its source is then a file `NAME.retired` that holds
//! only its GUID, so a client or a replay that is given the sources numbers every item in the same way.

use super::source::SourceFile;
use super::{Catalog, Guid, ItemDef, ItemId, ItemKind, ItemSource};

const RETIRED: &str = ".retired";

impl Catalog {
    /// The items of `newer` under the ids that they have here, going by GUID. Its other items come after them, and
    /// those that it lacks are [retired](ItemDef::retired).
    ///
    /// `None` if the two together are past [`MAX_ITEMS`](Self::MAX_ITEMS) or [`MAX_BYTES`](Self::MAX_BYTES).
    ///
    /// ```
    /// # use bandolier::items::{Catalog, ItemSource};
    /// let hats = |names: [&str; 2]| Catalog::from_sources(names.map(|name| ItemSource::new(name, "Type Hat"))).0;
    /// let old = hats(["Cap", "Fez"]);
    /// let new = old.updated(&hats(["Beret", "Fez"])).unwrap();
    /// assert_eq!(new.find("Fez"), old.find("Fez"));
    /// assert!(new[old.find("Cap")?].retired && new.find("Cap").is_err());
    /// # Ok::<(), bandolier::items::FindError>(())
    /// ```
    pub fn updated(&self, newer: &Self) -> Option<Self> {
        let mut updated = Self::default();
        for source in newer.sources().iter().filter(|source| source.is_vocabulary()) {
            updated.push_vocabulary(source.clone()).ok()?;
        }
        let copy = |id: ItemId| Some((newer[id].clone(), newer.source(id)?.clone()));
        for (_, old) in self.iter() {
            let (def, source) = match newer.by_guid(old.guid) {
                Some(id) => copy(id)?,
                None => retire(old)?,
            };
            updated.push(def, source);
        }
        for (id, _) in newer.iter().filter(|(_, def)| !def.retired && self.place_of(def.guid).is_none()) {
            let (def, source) = copy(id)?;
            updated.push(def, source);
        }
        let files = updated.sources().iter().flat_map(ItemSource::files);
        let bytes: usize = files.map(|file| file.path.len() + file.text.len()).sum();
        (updated.sources().len() <= Self::MAX_ITEMS && bytes <= Self::MAX_BYTES).then_some(updated)
    }

    /// Whether every id of `earlier` names the same item here, as after [`updated`](Self::updated).
    pub fn keeps_ids_of(&self, earlier: &Self) -> bool {
        earlier.iter().all(|(id, old)| self.get(id).is_some_and(|def| def.guid == old.guid))
    }
}

fn retire(def: &ItemDef) -> Option<(ItemDef, ItemSource)> {
    let source = ItemSource::new(format!("{}{RETIRED}", def.name), def.guid.to_string());
    Some((retired_def(&source.file)?, source))
}

/// The definition that a retired item's source stands for; `None` for any other file.
pub(super) fn retired_def(file: &SourceFile) -> Option<ItemDef> {
    let name = file.file_name().strip_suffix(RETIRED)?;
    let guid: Guid = file.text.parse().ok()?;
    Some(ItemDef {
        name: name.to_owned(),
        display_name: name.to_owned(),
        description: String::new(),
        guid,
        legacy_id: None,
        type_name: "Supply".to_owned(),
        kind: ItemKind::Plain,
        useable: None,
        size: super::GridSize { width: 1, height: 1 },
        stack_size: 1,
        equip_length: crate::Millis(0),
        use_length: crate::Millis(0),
        drops_on_death: true,
        allows_manual_drop: true,
        held_speed_multiplier: 1.0,
        skin_lookup_id: None,
        color: super::Rgb::default(),
        cosmetic: false,
        retired: true,
        raw: super::raw::RawKeys::default(),
    })
}
