//! Plugins in a scenario, as `bandolier run` plays them.
#![cfg(test)]

use std::time::{Duration, UNIX_EPOCH};

use bandolier::items::Catalog;
use bandolier::{Event, PlayerId, TICK_SECONDS};
use bandolier_plugins::{DryRun, Note, NoteKind, PluginError, Source};
use bandolier_world::Game;
use bandolier_world::scenario::{Scenario, Script};

pub(crate) const ASH: PlayerId = PlayerId(0);
pub(crate) const BO: PlayerId = PlayerId(1);
/// Noon on 1 January 2025, in seconds since 1970.
const NOON: u64 = 1_735_732_800;

pub(crate) const CAST: &str = r#"
    player = [
        { name = "Ash", at = [0, 0, 0], group = 3, wears = ["Vest", "Rucksack"], carries = [
            { item = "Frag", count = 2 }, { item = "Bandage", count = 2, quality = 40 }, "Detonator", "Helmet",
        ] },
        { name = "Bo", at = [40, 0, 0], carries = ["Sandbag", "Detonator"], pouches = [
            { name = "Belt", width = 4, height = 4, items = ["Detonator"] },
        ] },
    ]
    zombie = [{ name = "walker", at = [0, 0, 30], temper = "calm" }]
    ground = [{ item = "Beans", at = [1, 0, 0] }]
    buildable = [
        { name = "wall", item = "Wood_Wall", at = [0, 2, -40], owner = "Ash" },
        { name = "charge", item = "Charge", at = [0.3, 0.05, -40], owner = "Bo" },
        { name = "dummy", item = "Mannequin", at = [-2, 1, 0], owner = "Ash" },
        { name = "chest", item = "Chest", at = [0, 0.4, 2], owner = "Ash", holds = ["Smoke"] },
    ]
"#;

pub(crate) struct Stage {
    pub(crate) game: Game,
    pub(crate) events: Vec<Event>,
    pub(crate) notes: Vec<Note>,
    script: Script,
    plugins: DryRun,
}

impl Stage {
    /// One plugin, `test.luau`, with the usual cast standing still.
    pub(crate) fn of(code: &str) -> Self {
        Self::new(&[Source::new("test", code)], &[])
    }

    /// Each step is a time, a player and the rest of its table, such as `do = 'primary'`.
    pub(crate) fn new(sources: &[Source], steps: &[(f32, &str, &str)]) -> Self {
        Self::seeded(sources, steps, 0).unwrap()
    }

    pub(crate) fn seeded(sources: &[Source], steps: &[(f32, &str, &str)], seed: u32) -> Result<Self, PluginError> {
        let steps = steps.iter().map(|(time, who, what)| format!("{{ time = {time}, player = '{who}', {what} }},\n"));
        let scenario = Scenario::parse(&format!("seconds = 600\n{CAST}step = [{}]", String::from_iter(steps))).unwrap();
        let (map, script) = scenario.stage(Catalog::starter(), scenario.rules().clone()).unwrap();
        let (mut game, noon) = (map.game, UNIX_EPOCH + Duration::from_secs(NOON));
        let mut plugins = DryRun::new(&mut game, script.names(), sources.to_vec(), noon, seed)?;
        Ok(Self { game, events: Vec::new(), notes: plugins.take_notes(), script, plugins })
    }

    pub(crate) fn tick(&mut self) {
        let tick = self.game.engine.now();
        let mut events = self.script.tick_with(&mut self.game, &mut self.plugins);
        events.extend_from_slice(self.game.events());
        self.plugins.turn(&mut self.game, self.script.names(), tick, &events);
        self.events.extend(events);
        self.notes.extend(self.plugins.take_notes());
    }

    pub(crate) fn play(mut self, seconds: f32) -> Self {
        (0..(seconds / TICK_SECONDS).round() as u32).for_each(|_| self.tick());
        self
    }

    /// Gives a command as a player who is no admin, and returns the answer a tick later.
    pub(crate) fn ask(&mut self, player: PlayerId, line: &str) -> String {
        self.plugins.command(&mut self.game, self.script.names(), player, line, false);
        let notes = self.plugins.take_notes();
        let answer = notes.iter().filter(|note| note.kind == NoteKind::Told(player)).map(|note| note.text.as_str());
        let answer = Vec::from_iter(answer).join("\n");
        self.notes.extend(notes);
        self.tick();
        answer
    }

    pub(crate) fn lines(&self, kind: NoteKind) -> Vec<&str> {
        self.notes.iter().filter(|note| note.kind == kind).map(|note| note.text.as_str()).collect()
    }

    pub(crate) fn failures(&self) -> Vec<&str> {
        self.lines(NoteKind::Failed)
    }

    /// The log of plugins that have not failed.
    #[track_caller]
    pub(crate) fn log(&self) -> Vec<&str> {
        assert_eq!(self.failures(), [""; 0]);
        self.lines(NoteKind::Logged)
    }

    /// What players were told of their refused commands.
    pub(crate) fn refusals(&self) -> Vec<String> {
        self.events.iter().filter_map(Event::refusal_message).collect()
    }

    pub(crate) fn count(&self, player: PlayerId, item: &str) -> u32 {
        count(&self.game, player, item)
    }

    pub(crate) fn health(&self, name: &str) -> u32 {
        let player = [("Ash", ASH), ("Bo", BO)].into_iter().find(|(known, _)| *known == name);
        let body = player.map_or_else(|| self.script.names().body(name), |(_, player)| self.game.body(player));
        self.game.world.health(body.unwrap())
    }
}

pub(crate) fn count(game: &Game, player: PlayerId, item: &str) -> u32 {
    game.engine.player(player).unwrap().inventory().count(game.engine.catalog().find(item).unwrap())
}

/// A plugin that runs this once the game can be changed. Its lines keep their numbers.
pub(crate) fn soon(code: &str) -> String {
    format!("bandolier.after(0, function() {code}\nend)")
}

/// The one failure of a plugin that runs this in a handler.
#[track_caller]
pub(crate) fn failure_of(code: &str) -> String {
    let stage = Stage::of(&soon(code)).play(0.1);
    let [failure] = stage.failures()[..] else { panic!("{code}: {:?}", stage.notes) };
    failure.to_owned()
}

#[track_caller]
pub(crate) fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "`{words}` is not in: {text}");
}
