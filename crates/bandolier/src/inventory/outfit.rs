//! What a player or a mannequin wears.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::Item;
use crate::items::{Catalog, GarmentDef, Slot};
use crate::skins::{MythicId, SkinId};

/// One optional value for each clothing slot, indexed by [`Slot`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slots<T>([Option<T>; 7]);

/// The garments on a player.
pub type Outfit = Slots<Garment>;

impl<T> Slots<T> {
    /// The filled slots, in the order of [`Slot::ALL`].
    pub fn iter(&self) -> impl Iterator<Item = (Slot, &T)> {
        Slot::ALL.into_iter().filter_map(|slot| Some((slot, self[slot].as_ref()?)))
    }

    /// The same slots with each value converted.
    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Slots<U> {
        Slots(self.0.each_ref().map(|value| value.as_ref().map(&mut convert)))
    }

    pub(crate) fn into_values(self) -> impl Iterator<Item = T> {
        self.0.into_iter().flatten()
    }
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T> Index<Slot> for Slots<T> {
    type Output = Option<T>;

    fn index(&self, slot: Slot) -> &Option<T> {
        &self.0[slot as usize]
    }
}

impl<T> IndexMut<Slot> for Slots<T> {
    fn index_mut(&mut self, slot: Slot) -> &mut Option<T> {
        &mut self.0[slot as usize]
    }
}

impl Outfit {
    /// The share of a blast that gets through.
    pub fn blast_armor(&self, catalog: &Catalog) -> f64 {
        crate::blast::clothing_armor(self.defs(catalog))
    }

    /// The product of the garments' effects on walking speed.
    pub fn speed_multiplier(&self, catalog: &Catalog) -> f32 {
        self.defs(catalog).map(|def| def.speed_multiplier).product()
    }

    /// The product of the garments' effects on the damage of a fall.
    pub fn fall_damage_multiplier(&self, catalog: &Catalog) -> f32 {
        self.defs(catalog).map(|def| def.fall_damage_multiplier).product()
    }

    /// The outfit as other players may see it.
    #[must_use]
    pub fn public(&self) -> Self {
        self.map(Garment::public)
    }

    fn defs<'a>(&'a self, catalog: &'a Catalog) -> impl Iterator<Item = &'a GarmentDef> {
        self.iter().filter_map(|(_, garment)| catalog[garment.item.id].garment())
    }
}

/// A worn item, with the skin that its proof earned when it was put on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Garment {
    /// The item, with its quality and state.
    pub item: Item,
    /// Its skin.
    pub skin: Option<SkinId>,
    /// Its particle effect.
    pub mythic: Option<MythicId>,
}

impl Garment {
    /// The garment as other players may see it.
    #[must_use]
    pub fn public(&self) -> Self {
        Self { item: self.item.public(), ..*self }
    }
}
