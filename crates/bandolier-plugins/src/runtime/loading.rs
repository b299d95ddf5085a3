//! Starting, replacing and removing plugins while the game goes on.

use std::collections::BTreeSet;

use bandolier::items::UseableKind;

use super::Runtime;
use crate::host::{Host, World};
use crate::options::{OnError, Options};
use crate::plugin::Plugin;
use crate::topic::Topic;
use crate::{NoteKind, PluginError, Source};

impl Runtime {
    /// The first load, which fails if a plugin that the owner may be relying on does.
    pub(crate) fn start(&mut self, host: &mut dyn Host, sources: Vec<Source>) -> Result<(), PluginError> {
        for source in &sources {
            Options::of(source).map_err(PluginError::Required)?;
        }
        self.load_all(host, sources, false);
        let is_required = |source| Options::of(source).is_ok_and(|it| it.limits.on_error == OnError::Refuse);
        if let Some((source, cause)) = self.broken.values().find(|(source, _)| is_required(source)) {
            let settings = source.settings_file();
            return Err(PluginError::Required(format!(
                "{cause}\n{settings} has `on_error = \"refuse\"`, so it must load"
            )));
        }
        self.flush(host);
        Ok(())
    }

    /// Makes these the plugins. One that is unchanged is left alone, unless `is_forced`.
    pub(crate) fn reload(&mut self, host: &mut dyn Host, sources: Vec<Source>, is_forced: bool) {
        self.follow(host);
        self.flush(host);
        self.load_all(host, sources, is_forced);
        self.flush(host);
    }

    /// A line for each plugin.
    pub(crate) fn describe(&self) -> String {
        let mut lines = Vec::new();
        for plugin in &self.plugins {
            let (memory, store) = (plugin.memory().div_ceil(1024), plugin.state.store.bytes().div_ceil(1024));
            let (state, time) = (if plugin.is_on() { "on" } else { "SWITCHED OFF" }, plugin.time_used.as_millis());
            let version = if self.broken.contains_key(&plugin.source.name) { " (the old version)" } else { "" };
            let mut line = format!(
                "{}  {state}{version}  {time} ms  {memory} KB of memory  {store} KB stored",
                plugin.source.file()
            );
            if let Some(failure) = &plugin.last_failure {
                line += &format!("  last failure: {failure}");
            }
            if let Some((_, cause)) = self.broken.get(&plugin.source.name) {
                line += &format!("  the new version is NOT LOADED: {cause}");
            }
            lines.push(line);
        }
        let is_absent = |name: &str| self.plugins.iter().all(|plugin| plugin.source.name != name);
        let absent = self.broken.values().filter(|(source, _)| is_absent(&source.name));
        lines.extend(absent.map(|(source, cause)| format!("{}  NOT LOADED  {cause}", source.file())));
        lines.sort();
        let running = self.plugins.iter().filter(|plugin| plugin.is_on()).count();
        [format!("{running} running")].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    }

    fn load_all(&mut self, host: &mut dyn Host, mut sources: Vec<Source>, is_forced: bool) {
        sources.sort_by(|a, b| a.name.cmp(&b.name));
        sources.dedup_by(|a, b| a.name == b.name);
        let is_kept = |name: &str| sources.iter().any(|source| source.name == name);
        self.broken.retain(|name, _| is_kept(name));
        for gone in self.plugins.extract_if(.., |plugin| !is_kept(&plugin.source.name)) {
            self.shared.note(&gone.source.name, NoteKind::Changed, format!("removed {}", gone.source.file()));
            self.idle_stores.insert(gone.source.name, gone.state.store);
        }
        self.list_claims(host);
        let (commands, items) = (self.shared.command_owners.clone(), self.shared.item_owners.clone());
        for source in sources {
            let is_running = |plugin: &Plugin| plugin.source == source && plugin.is_on();
            if !is_forced && self.plugins.iter().any(is_running) {
                self.broken.remove(&source.name);
            } else {
                self.load(host, source, is_forced);
            }
        }
        // A plugin may have failed over a command or an item that a later one has since given up.
        if commands.keys().any(|command| !self.shared.command_owners.contains_key(command))
            || items.keys().any(|item| !self.shared.item_owners.contains_key(item))
        {
            for (source, _) in self.broken.clone().into_values() {
                self.load(host, source, false);
            }
        }
    }

    fn load(&mut self, host: &mut dyn Host, source: Source, is_forced: bool) {
        let (name, file, earlier_notes) = (source.name.clone(), source.file(), self.shared.notes.len());
        let place = self.plugins.binary_search_by(|plugin| plugin.source.name.cmp(&name));
        let old = place.ok().map(|index| &self.plugins[index]);
        // Saving another file is no reason to switch this one on again.
        if !is_forced && old.is_some_and(|old| old.source == source) {
            return;
        }
        let store = old.map(|old| &old.state.store).or(self.idle_stores.get(&name)).cloned().unwrap_or_default();
        let loaded = Options::of(&source).and_then(|options| {
            Plugin::load(source.clone(), options, store, &mut self.shared, World::BetweenTicks(host))
        });
        match loaded {
            Ok(plugin) => {
                match place {
                    Ok(index) => self.plugins[index] = plugin,
                    Err(index) => self.plugins.insert(index, plugin),
                }
                self.broken.remove(&name);
                self.idle_stores.remove(&name);
                let verb = if place.is_ok() { "reloaded" } else { "loaded" };
                self.shared.note(&name, NoteKind::Changed, format!("{verb} {file}"));
                self.list_claims(host);
            }
            Err(cause) => {
                // Players hear nothing from a version that never ran.
                self.shared.notes.extract_if(earlier_notes.., |note| note.kind != NoteKind::Logged).for_each(drop);
                let outcome =
                    if old.is_some_and(Plugin::is_on) { "the old version goes on" } else { "it is not loaded" };
                let fault = (source, cause);
                if is_forced || self.broken.get(&name) != Some(&fault) {
                    self.shared.note(&name, NoteKind::Failed, format!("{} ({outcome})", fault.1));
                }
                self.broken.insert(name, fault);
            }
        }
    }

    /// Lists what is listened for and who has each command and item, and makes those items useable.
    pub(super) fn list_claims(&mut self, host: &mut dyn Host) {
        let Self { plugins, shared, useable, .. } = self;
        (self.catalog, self.are_commands_new, shared.are_claims_stale) = (host.engine().catalog().clone(), true, false);
        self.wanted = (0..Topic::count()).map(|it| plugins.iter().any(|plugin| plugin.guards(Topic(it)))).collect();
        shared.command_owners.retain(|_, owner| owner.is_none());
        shared.item_owners.clear();
        for plugin in plugins.iter().map(|plugin| &plugin.state) {
            let (commands, items) = (plugin.handlers.commands.keys(), plugin.handlers.uses.keys());
            shared.command_owners.extend(commands.map(|command| (command.clone(), Some(plugin.name.clone()))));
            shared.item_owners.extend(items.map(|item| (item.clone(), plugin.name.clone())));
        }
        let uses = plugins.iter().flat_map(|plugin| &plugin.state.handlers.uses);
        useable.set_items(uses.map(|(item, claim)| (item.clone(), claim.consumes)).collect());

        let defs = shared.item_owners.keys().filter_map(|item| self.catalog.get(self.catalog.find(item).ok()?));
        let kinds = defs.filter_map(|def| match &def.useable {
            Some(UseableKind::Other(kind)) => Some(kind.to_lowercase()),
            _ => None,
        });
        for kind in kinds.collect::<BTreeSet<_>>().difference(&shared.games_useables) {
            host.add_useable(kind, useable.clone());
        }
    }
}
