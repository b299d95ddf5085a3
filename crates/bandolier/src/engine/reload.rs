//! Changing the items and the rules of a game that is running.
//!
//! A reload is an input like a command: it is checked and queued at once, and the next tick carries it out before
//! anything else. So all that it moves is in that tick's events and changes, and is replicated, saved and replayed as
//! any other tick is.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Engine, Waiting};
use crate::items::{Catalog, ItemSource};
use crate::{Host, Rules};

/// New items and rules for [`Engine::reload`]. It serialises as the text of their files.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Files", try_from = "Files")]
#[non_exhaustive]
pub struct Reload {
    /// All of the game's items from now on, in any order.
    pub catalog: Arc<Catalog>,
    /// `None` keeps the rules in force.
    pub rules: Option<Rules>,
    /// What a save has kept out of the game, and the engine is to take over. Its items go by their ids in the
    /// [updated](Catalog::updated) catalog.
    pub waiting: Vec<Waiting>,
}

#[derive(Serialize, Deserialize)]
struct Files {
    items: Vec<ItemSource>,
    rules: Option<String>,
    waiting: Vec<Waiting>,
}

/// Why a reload changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReloadError {
    /// With the retired items, which only a restart forgets, there are more than one catalog can hold.
    #[error("with those that it once had, the game would have too many items: restart it")]
    TooManyItems,
    /// A rule is out of the range that a rules file allows.
    #[error("the rules are out of range: {0}")]
    BadRules(String),
    /// Something in [`Reload::waiting`] has an unknown item or player, or is nowhere.
    #[error("something that waits can't be in this game")]
    BadWaiting,
}

#[derive(Default)]
pub(super) struct Reloads {
    queued: Option<(Arc<Catalog>, Rules, Vec<Waiting>)>,
    done: u32,
    pub(super) waiting: Vec<Waiting>,
}

impl Reload {
    /// Other items, under the same rules.
    pub fn new(catalog: impl Into<Arc<Catalog>>) -> Self {
        Self { catalog: catalog.into(), rules: None, waiting: Vec::new() }
    }

    /// The same, with these rules if there are any.
    #[must_use]
    pub fn with_rules(self, rules: impl Into<Option<Rules>>) -> Self {
        Self { rules: rules.into(), ..self }
    }

    /// The items and rules that it would give an engine, or why that would refuse it.
    pub fn outcome(&self, engine: &Engine) -> Result<(Catalog, Rules), ReloadError> {
        let catalog = engine.next_catalog().updated(&self.catalog).ok_or(ReloadError::TooManyItems)?;
        let rules = match &self.rules {
            // Clients, saves and recordings all get the rules as text, so the game must run on just what that says.
            Some(rules) => Rules::from_toml(&rules.to_toml()).map_err(|error| ReloadError::BadRules(error.message))?,
            None => engine.reloads.queued.as_ref().map_or(engine.rules(), |queued| &queued.1).clone(),
        };
        let is_valid = self.waiting.iter().all(|thing| thing.is_valid(&catalog, &engine.roster));
        if is_valid { Ok((catalog, rules)) } else { Err(ReloadError::BadWaiting) }
    }
}

impl PartialEq for Reload {
    fn eq(&self, other: &Self) -> bool {
        self.catalog.sources() == other.catalog.sources() && self.rules == other.rules && self.waiting == other.waiting
    }
}

impl From<Reload> for Files {
    fn from(Reload { catalog, rules, waiting }: Reload) -> Self {
        Self { items: catalog.sources().to_vec(), rules: rules.as_ref().map(Rules::to_toml), waiting }
    }
}

impl TryFrom<Files> for Reload {
    type Error = crate::RulesError;

    fn try_from(Files { items, rules, waiting }: Files) -> Result<Self, Self::Error> {
        let rules = rules.as_deref().map(Rules::from_toml).transpose()?;
        Ok(Self { catalog: Catalog::from_sources(items).0.into(), rules, waiting })
    }
}

impl Engine {
    /// Has the next tick start by changing to other items and rules, with everyone still in the game.
    ///
    /// Items are matched by GUID, and every [`ItemId`](crate::items::ItemId) keeps its meaning: see
    /// [`Catalog::updated`]. Whoever holds an item that has changed puts it away. A stack that no longer fits its cell
    /// is repacked. What has no room, or whose item is gone or has become another sort of thing,
    /// [waits](Self::waiting), and returns at a later reload. Nothing is dropped or lost.
    ///
    /// A buildable that stands keeps its health and size, and a projectile its fuse.
    ///
    /// ```
    /// # use bandolier::items::{Catalog, ItemSource};
    /// # use bandolier::{Engine, Reload, Rules};
    /// let mut engine = Engine::new(Catalog::starter(), Rules::standard());
    /// let frag = engine.catalog().find("Frag")?;
    ///
    /// let widen = |it: &ItemSource| ItemSource::new(it.path(), it.text().replace("Range 8", "Range 12"));
    /// let (edited, _) = Catalog::from_sources(engine.catalog().sources().iter().map(widen));
    /// engine.reload(Reload::new(edited).with_rules(Rules::classic()))?;
    /// assert_eq!(engine.next_catalog()[frag].blast().map(|blast| blast.range), Some(12.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reload(&mut self, reload: Reload) -> Result<(), ReloadError> {
        let (catalog, rules) = reload.outcome(self)?;
        let mut waiting = self.reloads.queued.take().map(|queued| queued.2).unwrap_or_default();
        waiting.extend(reload.waiting);
        self.reloads.queued = Some((catalog.into(), rules, waiting));
        Ok(())
    }

    /// The items that the next tick will have: the [`catalog`](Self::catalog), unless a reload is queued.
    pub fn next_catalog(&self) -> &Arc<Catalog> {
        self.reloads.queued.as_ref().map_or(self.catalog(), |queued| &queued.0)
    }

    /// How many reloads it has carried out. When this goes up, anything derived from the items or rules is out of date.
    pub fn reloads(&self) -> u32 {
        self.reloads.done
    }

    /// What reloads have taken out of the game, until its items are back. It changes only in a reload.
    ///
    /// A game that saves for itself should save these too, and give them back in [`Reload::waiting`].
    pub fn waiting(&self) -> &[Waiting] {
        &self.reloads.waiting
    }

    pub(super) fn finish_reload(&mut self, host: &mut dyn Host) {
        let Some((catalog, rules, waiting)) = self.reloads.queued.take() else { return };
        let old = self.setup.catalog.clone();
        self.setup.replace(catalog, rules);
        self.reloads.done += 1;
        self.reloads.waiting.extend(waiting);
        self.drop_changed_cooking(&old);
        self.refit(&old, host);
    }
}
