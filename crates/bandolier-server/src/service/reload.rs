//! Changing a running server's items and rules.

use std::sync::Arc;

use bandolier::items::Catalog;
use bandolier::{Edit, Engine, Reload, ReloadError, Rules};

use super::{Service, Storage};
use crate::Simulation;

/// Reads a game's files afresh, or says in a sentence why it can't.
pub(super) type Source = Arc<dyn Fn() -> Result<Reload, String> + Send + Sync>;

impl<G: Simulation> Service<G> {
    /// Has the next tick [reload](Engine::reload), and returns what that will change, in words. Everyone stays
    /// connected, and it is saved and recorded. What has waited in the world file since it was opened returns too.
    pub fn reload(&mut self, reload: Reload) -> Result<String, ReloadError> {
        let (catalog, rules) = reload.outcome(self.game.engine())?;
        let summary = summary(self.game.engine(), &catalog, &rules);
        let earlier = self.queued_reload.take().and_then(|(earlier, _)| earlier.rules);
        let rules = reload.rules.clone().or(earlier);
        self.queued_reload = Some((reload.with_rules(rules), catalog));
        Ok(summary)
    }

    /// Tells the console's `reload` where to get the items and rules. An error changes nothing, and is its answer.
    ///
    /// `source` runs on the thread that [asks](crate::Console::ask), so that no tick waits for the disk.
    pub fn reload_from(&mut self, source: impl Fn() -> Result<Reload, String> + Send + Sync + 'static) {
        self.requests.set_source(Arc::new(source));
    }

    /// `loaded` is what the console's thread has already read, if the command came from there.
    pub(super) fn reload_command(&mut self, loaded: Option<Result<Reload, String>>) -> Result<String, String> {
        let loaded = loaded.or_else(|| self.requests.console().load()).ok_or("this game has no files to reload")?;
        let outcome = loaded.and_then(|reload| self.reload(reload).map_err(|error| error.to_string()));
        let outcome = outcome.map(|summary| format!("reloaded: {summary}"));
        outcome.inspect(|done| tracing::info!("{done}")).map_err(|cause| format!("nothing was reloaded: {cause}"))
    }

    /// It runs just before the tick, so no save can fall between the store giving things up and the engine having them.
    pub(super) fn start_reload(&mut self) {
        let Some((mut reload, catalog)) = self.queued_reload.take() else { return };
        let Self { game, recorder, storage, .. } = self;
        let hand_over = |waiting| {
            reload.waiting.extend::<Vec<_>>(waiting);
            let edit = Edit::Reload(Box::new(reload));
            if let Some(recorder) = recorder {
                recorder.note_edit(&edit);
            }
            game.engine_mut().apply(edit).inspect_err(|_| tracing::error!("the game refused the reload")).is_ok()
        };
        match storage {
            Storage::File(store) => store.take_waiting(&catalog, hand_over),
            Storage::Memory(_) => _ = { hand_over }(Vec::new()),
        }
    }

    pub(super) fn log_waiting(&self) {
        let things = self.game.engine().waiting().len() + self.store().map_or(0, |store| store.things_awaiting_items());
        if things > 0 {
            tracing::warn!("{things} things wait for items that are missing or changed: `bandolier world` lists them");
        }
    }
}

fn summary(engine: &Engine, new: &Catalog, rules: &Rules) -> String {
    let (mut changed, mut added, mut gone) = (0, 0, 0);
    for (id, def) in new.iter() {
        match (engine.catalog().get(id).filter(|old| !old.retired), def.retired) {
            (Some(old), false) => changed += usize::from(old != def),
            (Some(_), true) => gone += 1,
            (None, false) => added += 1,
            (None, true) => {}
        }
    }
    let rules = if rules == engine.rules() { "the same" } else { "new" };
    format!("{changed} changed, {added} added and {gone} gone among the items, and {rules} rules")
}
