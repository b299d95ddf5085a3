//! A recording's first frame. The live match and its replays are all loaded from it.

use std::sync::Arc;

use bandolier::items::{Catalog, ItemSource};
use bandolier::{BodyId, PlayerId};
use bandolier_world::Names;

use super::RecordingError;
use super::format::Start;
use crate::rows::restore::restore;
use crate::rows::{Snapshot, capture};
use crate::store::{Failure, file};
use crate::{Records, Simulation};

impl Start {
    pub(super) fn of(game: &impl Simulation, names: &Names) -> Result<Self, RecordingError> {
        let engine = game.engine();
        let mut online: Vec<_> =
            engine.online().iter().filter_map(|&id| Some((engine.player(id)?.body()?, id.0))).collect();
        online.sort_unstable();
        let mut snapshot = capture::snapshot(game, names);
        // They join again in the same order, so if theirs are the newest bodies they get the same ones.
        let before_them = BodyId(game.last_body().0.saturating_sub(online.len() as u64));
        if online.first().is_some_and(|&(first, _)| first > before_them) {
            snapshot.rows.clock.last_body = before_them;
        }
        Self::new(engine.catalog(), &snapshot, online.into_iter().map(|(_, seat)| seat).collect())
    }

    pub(super) fn new(catalog: &Catalog, snapshot: &Snapshot, online: Vec<u32>) -> Result<Self, RecordingError> {
        let source = |it: &ItemSource| (it.path().to_owned(), it.text().to_owned(), it.english().map(str::to_owned));
        let items = catalog.sources().iter().map(source).collect();
        Ok(Self { release: env!("CARGO_PKG_VERSION").to_owned(), items, world: file::to_bytes(snapshot)?, online })
    }

    /// Events name an item by its place in the list, so all of them have to load.
    pub(super) fn catalog(&self) -> Result<Catalog, RecordingError> {
        let sources = self.items.iter().map(|(path, text, english)| {
            let source = ItemSource::new(path, text);
            english.iter().fold(source, ItemSource::with_english)
        });
        let catalog =
            Some(Catalog::from_sources(sources).0).filter(|catalog| catalog.sources().len() == self.items.len());
        catalog.ok_or_else(|| RecordingError::Damaged("some of its items don't load".to_owned()))
    }

    pub(super) fn snapshot(&self) -> Result<Snapshot, RecordingError> {
        Ok(file::from_bytes(&self.world)?)
    }

    /// Makes `game` what it was before its first tick.
    pub(super) fn load(
        &self,
        Snapshot { settings, rows, records }: Snapshot,
        game: &mut impl Simulation,
        catalog: &Arc<Catalog>,
    ) -> Result<(), RecordingError> {
        restore(game, catalog, (&settings, &rows), &mut Records::from_rows(records)).map_err(Failure::from)?;
        for &seat in &self.online {
            let unknown = || RecordingError::Damaged("it starts with an unknown player".to_owned());
            let account = game.engine().player(PlayerId(seat)).ok_or_else(unknown)?.account();
            let name = game.name(PlayerId(seat)).to_owned();
            game.join(account, &name);
        }
        game.engine_mut().discard_pending_events();
        Ok(())
    }
}
