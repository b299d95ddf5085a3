//! All the plugins of one game, and the order in which they are called.
//!
//! During a tick they answer [`questions`]. After it they take their turn: uses that have ended, then events, then
//! timers. Whatever they have stored or said by then goes to the host, so it is saved with that tick.

mod commands;
mod loading;
mod questions;

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use bandolier::items::Catalog;
use bandolier::{BodyId, Event, Tick};
use bandolier_server::json::{self, Object};
use rustc_hash::FxHashMap;

pub(crate) use self::commands::CommandLine;
use crate::host::{Host, World};
use crate::plugin::{Plugin, Timer};
use crate::roster::Roster;
use crate::store::Store;
use crate::topic::Topic;
use crate::useable::{PluginUseable, USED};
use crate::{Note, NoteKind, Source};

/// The server's command for its plugins.
pub(crate) const OWN_COMMAND: &str = "plugins";

pub(crate) struct Runtime {
    /// By name.
    plugins: Vec<Plugin>,
    /// The newest version of each that did not load, and why not. An older one may be running.
    broken: BTreeMap<String, (Source, String)>,
    /// Those of plugins that are not loaded.
    idle_stores: BTreeMap<String, Store>,
    shared: Shared,
    useable: PluginUseable,
    /// The items for which the useable was last added.
    catalog: Arc<Catalog>,
    /// Learnt from the first event of each kind, so that no JSON is made for those that nobody listens for.
    topics: FxHashMap<Discriminant<Event>, Option<Topic>>,
    /// By topic, whether any plugin has had a handler for it. Every event and attempt looks here.
    wanted: Vec<bool>,
    /// Whether the host's table of commands has yet to hear of a change.
    pub(crate) are_commands_new: bool,
    /// That of the last veto of an attempt.
    veto_reason: Option<String>,
}

/// What every plugin's calls can reach.
pub(crate) struct Shared {
    pub(crate) roster: Roster,
    /// The tick that is running, or has just run.
    pub(crate) tick: Tick,
    /// The time of day at tick 0. Without one, plugins get the machine's.
    epoch: Option<SystemTime>,
    /// For `math.random`.
    pub(crate) seed: Option<u32>,
    pub(crate) notes: Vec<Note>,
    /// The plugin that has each command, or `None` for the server.
    pub(crate) command_owners: BTreeMap<String, Option<String>>,
    pub(crate) item_owners: BTreeMap<String, String>,
    /// The names, in lower case, under which the game has useables of its own.
    pub(crate) games_useables: BTreeSet<String>,
    /// Whether a plugin has come or gone since the owners were listed.
    pub(crate) are_claims_stale: bool,
}

/// What differs between a server and a test.
pub(crate) struct Setup {
    pub(crate) ground: Option<BodyId>,
    pub(crate) server_commands: Vec<String>,
    pub(crate) epoch: Option<SystemTime>,
    pub(crate) seed: Option<u32>,
}

impl Runtime {
    pub(crate) fn new(host: &mut dyn Host, setup: Setup) -> Self {
        let Setup { ground, server_commands, epoch, seed } = setup;
        let shared = Shared {
            roster: Roster::new(host, ground),
            tick: host.engine().now(),
            epoch,
            seed,
            notes: Vec::new(),
            command_owners: server_commands.into_iter().chain([OWN_COMMAND.to_owned()]).map(|it| (it, None)).collect(),
            item_owners: BTreeMap::new(),
            games_useables: host.engine().useables().versions().map(|(name, _)| name.to_owned()).collect(),
            are_claims_stale: false,
        };
        Self {
            plugins: Vec::new(),
            broken: BTreeMap::new(),
            idle_stores: Store::read_all(host.records()),
            shared,
            useable: PluginUseable::default(),
            catalog: host.engine().catalog().clone(),
            topics: FxHashMap::default(),
            wanted: vec![false; Topic::count()],
            are_commands_new: false,
            veto_reason: None,
        }
    }

    /// Catches up with the tick that has just run. Whatever calls plugins between ticks starts with this.
    pub(crate) fn follow(&mut self, host: &dyn Host) {
        self.shared.tick = self.shared.tick.max(Tick(host.engine().now().0.saturating_sub(1)));
        self.shared.roster.follow(host);
    }

    /// `events` stand in for the engine's own, and `tick` for the number that they are given.
    pub(crate) fn turn(&mut self, host: &mut dyn Host, events: Option<(Tick, &[Event])>) {
        self.follow(host);
        if !self.plugins.is_empty() {
            let heard = self.translate(host, events);
            self.finish_uses(host, &heard);
            self.tell_events(host, &heard);
            self.run_timers(host);
        }
        self.flush(host);
    }

    /// Hands the host what plugins have stored and said. Whatever calls plugins between ticks ends with this.
    pub(crate) fn flush(&mut self, host: &mut dyn Host) {
        for plugin in self.plugins.iter_mut().filter(|plugin| plugin.state.store.is_changed()) {
            plugin.state.store.save(&plugin.state.name, host.records());
        }
        if self.shared.are_claims_stale || !Arc::ptr_eq(&self.catalog, host.engine().catalog()) {
            self.list_claims(host);
        }
        for note in self.shared.notes.drain(..) {
            host.deliver(note);
        }
    }

    fn translate(&mut self, host: &mut dyn Host, events: Option<(Tick, &[Event])>) -> Vec<(Topic, Object)> {
        let Self { wanted, topics, shared, .. } = self;
        let world = World::BetweenTicks(host);
        let World::BetweenTicks(host) = &world else { unreachable!("it was made just above") };
        let (tick, events) = events.unwrap_or((shared.tick, host.engine().events()));
        let (naming, mut heard) = (shared.roster.naming(&world), Vec::new());
        let is_heard = |topic: Topic| wanted[topic.0];
        let is_all_heard = is_heard(Topic::ANY_EVENT);
        for event in events {
            let known = topics.entry(discriminant(event));
            let topic = *known.or_insert_with(|| Topic::event(json::event(tick, event, &naming)["event"].as_str()?));
            let is_use = matches!(event, Event::Signal { name, .. } if name == USED);
            if let Some(topic) = topic.filter(|&topic| is_all_heard || is_use || is_heard(topic)) {
                heard.push((topic, json::event(tick, event, &naming)));
            }
        }
        heard
    }

    fn finish_uses(&mut self, host: &mut dyn Host, heard: &[(Topic, Object)]) {
        for (_, event) in heard.iter().filter(|(_, event)| event["event"] == "signal" && event["name"] == USED) {
            let item = event["item"].as_str().unwrap_or_default();
            for plugin in &mut self.plugins {
                if let Some(handler) = plugin.state.handlers.uses.get(item).map(|it| it.handler.clone()) {
                    let fields = ["tick", "player", "item"].map(|key| (key.to_owned(), event[key].clone()));
                    plugin.finish_use(
                        &handler,
                        &Object::from_iter(fields),
                        &mut self.shared,
                        World::BetweenTicks(host),
                    );
                }
            }
        }
    }

    fn tell_events(&mut self, host: &mut dyn Host, heard: &[(Topic, Object)]) {
        for (topic, event) in heard {
            for plugin in &mut self.plugins {
                for handler in [plugin.handlers(*topic), plugin.handlers(Topic::ANY_EVENT)].concat() {
                    plugin.run(&handler, Some(event), &mut self.shared, World::BetweenTicks(host));
                }
            }
        }
    }

    /// A timer that finds the plugin's budget used up waits for the next tick, and so does one that a timer has made.
    fn run_timers(&mut self, host: &mut dyn Host) {
        let now = self.shared.tick;
        for plugin in &mut self.plugins {
            let due = plugin.state.handlers.timers.keys().take_while(|&&(due, _)| due <= now);
            for number in due.map(|&(_, number)| number).collect::<Vec<_>>() {
                if plugin.exhausted(now).is_some() {
                    break;
                }
                let Some(Timer { period, handler }) = plugin.state.handlers.cancel(number) else { continue };
                if let Some(ticks) = period {
                    plugin.state.handlers.schedule(
                        number,
                        Tick(now.0 + ticks),
                        Timer { period, handler: handler.clone() },
                    );
                }
                plugin.run(&handler, None, &mut self.shared, World::BetweenTicks(host));
            }
        }
    }
}

impl Shared {
    pub(crate) fn note(&mut self, plugin: &str, kind: NoteKind, text: String) {
        self.notes.push(Note { plugin: plugin.to_owned(), kind, text });
    }

    /// In seconds since 1970.
    pub(crate) fn time(&self) -> f64 {
        let seconds = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        self.epoch.map_or_else(|| seconds(SystemTime::now()), |epoch| seconds(epoch) + self.tick.seconds())
    }
}
