//! The containers that a game gives to its players.

use serde::{Deserialize, Serialize};

use crate::items::{GridSize, Guid, ItemDef};

/// The most types, flags and items that one pouch lists, and the most bytes in each of its names.
const MAX_FILTER: usize = 64;

/// A page of a player's inventory that takes only some items: a quiver, a key ring, or a slot for gloves.
///
/// It takes an item that any of its lists has, or every item while all are empty. The filter is data and not code, so
/// clients predict it and saves keep it. Give one with [`Engine::set_pouch`](crate::Engine::set_pouch).
///
/// ```
/// # use bandolier::{Account, Engine, Page, Pouch, Rules, items::Catalog};
/// const BELT: Page = Page::Pouch1;
///
/// let mut engine = Engine::new(Catalog::starter(), Rules::standard());
/// let (ash, frag) = (engine.enroll(Account::named("ash")), engine.catalog().find("Frag")?);
/// engine.set_pouch(ash, BELT, Pouch::new("Grenade belt", 4, 1).for_type("Throwable").collecting())?;
/// engine.give(ash, frag, 2)?;
/// assert_eq!(engine.player(ash).unwrap().inventory().find(frag).unwrap().cell.page, BELT);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Pouch {
    /// What players call it.
    pub name: String,
    /// Its grid.
    pub size: GridSize,
    /// Values of `Type`, in any letter case.
    pub types: Vec<String>,
    /// Keys, such as `Arrow`. They let a modder's item say that it belongs here.
    pub flags: Vec<String>,
    /// Particular items.
    pub items: Vec<Guid>,
    /// Whether new items go here before any other page. If not, a stack starts here only by being moved.
    pub collects: bool,
    /// Whether its contents stay through death, as clothes do.
    pub kept_on_death: bool,
}

impl Pouch {
    /// A pouch that takes anything, and is filled only by hand.
    pub fn new(name: impl Into<String>, width: u8, height: u8) -> Self {
        Self { name: name.into(), size: GridSize { width, height }, ..Self::default() }
    }

    /// The same, for items of this `Type` too.
    #[must_use]
    pub fn for_type(mut self, type_name: impl Into<String>) -> Self {
        self.types.push(type_name.into());
        self
    }

    /// The same, for items whose file has this key too.
    #[must_use]
    pub fn for_flag(mut self, key: impl Into<String>) -> Self {
        self.flags.push(key.into());
        self
    }

    /// The same, for this item too.
    #[must_use]
    pub fn for_item(mut self, def: &ItemDef) -> Self {
        self.items.push(def.guid);
        self
    }

    /// The same, with [`collects`](Self::collects).
    #[must_use]
    pub fn collecting(self) -> Self {
        Self { collects: true, ..self }
    }

    /// The same, with [`kept_on_death`](Self::kept_on_death).
    #[must_use]
    pub fn surviving_death(self) -> Self {
        Self { kept_on_death: true, ..self }
    }

    /// Whether an item passes its filter.
    pub fn accepts(&self, def: &ItemDef) -> bool {
        self.filter_len() == 0
            || self.items.contains(&def.guid)
            || self.types.iter().any(|name| name.eq_ignore_ascii_case(&def.type_name))
            || self.flags.iter().any(|key| def.flag(key))
    }

    /// It is sent along with every change of its owner's inventory, so it has to stay small.
    pub(crate) fn is_within_limits(&self) -> bool {
        let mut names = self.types.iter().chain(&self.flags).chain([&self.name]);
        self.filter_len() <= MAX_FILTER && names.all(|name| name.len() <= MAX_FILTER)
    }

    fn filter_len(&self) -> usize {
        self.types.len() + self.flags.len() + self.items.len()
    }
}
