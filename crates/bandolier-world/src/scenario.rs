//! Scenario files: a map, and players with steps to take on it. `docs/scenarios.md` lists the keys.
//!
//! [`Scenario::parse`] checks all that can be checked without items. [`Scenario::build_map`] then makes a
//! [`Game`] of the map alone, for a server. [`Scenario::stage`] adds the players, and the [`Script`] that moves them.
//! Between the two, a file that names levels or terrains needs `Scenario::load_level`, from the `import` feature.
//!
//! ```
//! use bandolier::items::Catalog;
//! use bandolier_world::scenario::Scenario;
//!
//! let scenario = Scenario::parse(
//!     r#"
//!     seconds = 2
//!     player = [{ name = "ash", at = [0, 0, 0], carries = ["Helmet"] }]
//!     step = [
//!         { time = 0.0, player = "ash", do = "equip", item = "Helmet" },
//!         { time = 0.5, player = "ash", do = "primary" },
//!     ]
//!     "#,
//! )?;
//! let (mut map, mut script) = scenario.stage(Catalog::starter(), scenario.rules().clone())?;
//! while map.game.engine.now() <= script.last_tick() {
//!     script.tick(&mut map.game);
//! }
//! assert!(map.game.engine.players().all(|player| player.outfit().iter().count() == 1));
//! # Ok::<(), bandolier_world::scenario::ScenarioError>(())
//! ```

mod cast;
mod check;
mod error;
mod format;
mod items;
mod level;
mod map;
mod read;
mod script;
mod values;

use std::sync::Arc;

use bandolier::Rules;
use bandolier::items::Catalog;
use bandolier::skins::EconomyKey;
use bandolier_level::Level;
pub use error::ScenarioError;
pub use map::Map;
pub use script::{Chat, RefusedStep, Script, StepSource};

use self::error::Fault;
use self::items::Items;
#[cfg(doc)]
use crate::Game;
pub use crate::Names;
use crate::Portal;

/// A scenario file that has been read and checked.
#[derive(Debug)]
pub struct Scenario {
    text: String,
    file: format::File,
    rules: Rules,
    level: Option<Arc<Level>>,
}

impl Scenario {
    /// The longest text that is read: 16 MiB.
    pub const MAX_BYTES: usize = 16 << 20;

    /// Reads a scenario or a map.
    pub fn parse(text: &str) -> Result<Self, ScenarioError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (file, rules) = read::file(text).map_err(|fault| fault.locate(text))?;
        check::file(&file).map_err(|fault| fault.locate(text))?;
        Ok(Self { text: text.to_owned(), file, rules, level: None })
    }

    /// The built-in raid, for the starter items: a raider dresses, throws a grenade and breaches a wall.
    pub fn raid() -> Self {
        Self::parse(include_str!("scenario/raid.toml")).expect("the built-in raid should be valid")
    }

    /// The built-in map. Whatever needs an item that a catalog lacks is [left out](Map::left_out).
    ///
    /// The name of each body starts with its area: `wardrobe`, `range`, `pen`, `base`, `haven` or `wild`.
    ///
    /// ```
    /// # use bandolier::{Rules, items::Catalog};
    /// # use bandolier_world::scenario::Scenario;
    /// let map = Scenario::playground().build_map(Catalog::starter(), Rules::standard())?;
    /// assert!(map.left_out.is_empty() && map.names.body("base vault front").is_some());
    ///
    /// let bare = Scenario::playground().build_map(Catalog::default(), Rules::standard())?;
    /// assert!(bare.left_out.contains(&"Frag".to_owned()) && bare.names.body("range truck").is_some());
    /// # Ok::<(), bandolier_world::scenario::ScenarioError>(())
    /// ```
    pub fn playground() -> Self {
        Self::parse(include_str!("scenario/playground.toml")).expect("the built-in map should be valid")
    }

    /// The text that was read.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The rules that the file asks for, or else the standard ones.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The key that the file gives for skin proofs.
    pub fn economy_key(&self) -> Option<EconomyKey> {
        self.file.economy_key.map(|key| key.0)
    }

    /// The map's ways to other worlds, which only a server of a fleet acts on.
    pub fn portals(&self) -> Vec<Portal> {
        let portal = |it: &format::Portal| Portal {
            exit: it.exit.as_ref().map(|exit| exit.0),
            ..Portal::new(it.at.0, it.radius.0, format::text(&it.world))
        };
        self.file.portal.iter().map(portal).collect()
    }

    /// Makes a game of the map alone. Players and steps are ignored, so buildables have a group but no owner.
    ///
    /// Bodies get the same ids each time.
    pub fn build_map(&self, catalog: impl Into<Arc<Catalog>>, rules: Rules) -> Result<Map, ScenarioError> {
        let mut items = Items::new(catalog.into(), self.file.skip_missing_items);
        let map = self.level().and_then(|level| map::build(&self.file, &mut items, level, rules, |_, _| Ok(())));
        map.map(|map| map.with_items(items)).map_err(|fault| fault.locate(&self.text))
    }

    /// Makes a game of the map and the players, who have their seats in file order. Setting the scene makes no events.
    pub fn stage(&self, catalog: impl Into<Arc<Catalog>>, rules: Rules) -> Result<(Map, Script), ScenarioError> {
        let staged = || -> Result<_, Fault> {
            let mut items = Items::new(catalog.into(), self.file.skip_missing_items);
            let mut map = map::build(&self.file, &mut items, self.level()?, rules, |game, items| {
                cast::seat(&self.file, game, items)
            })?;
            let script = Script::new(&self.file, &self.text, &mut items, &mut map)?;
            map.game.engine.discard_pending_events();
            Ok((map.with_items(items), script))
        };
        staged().map_err(|fault| fault.locate(&self.text))
    }
}
