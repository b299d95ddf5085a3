//! The report's list of events, with the targets of each blast and flash in a table under it.

use std::collections::BTreeMap;

use bandolier::{BodyId, Change, Damage, Event, Outfit, PlayerId, Protection, Tick, Vec3};
use bandolier_world::Game;

use super::explain::{self, Glance};
use super::figures::Figures;
use super::{LONGEST_NAME, centimetres};
use crate::output::fitted;
use crate::story::labels::Labels;
use crate::story::sentence::{Sentence, Tone};
use crate::target::damage_key;

const MAX_HITS: usize = 10_000;
const MAX_BLASTS: usize = 5_000;
const MAX_NOISES: usize = 2_000;
const MAX_OTHERS: usize = 5_000;

#[derive(Default)]
pub(super) struct Log {
    pub(super) entries: Vec<Entry>,
    pub(super) deaths: usize,
    pub(super) destroyed: usize,
    // Each has its own limit, so that chatter never crowds out a hit.
    hits: Allowance<MAX_HITS>,
    blasts: Allowance<MAX_BLASTS>,
    noises: Allowance<MAX_NOISES>,
    others: Allowance<MAX_OTHERS>,
    /// The entry of the latest blast or flash.
    blast: Option<usize>,
    /// What that was: a charge by its own name, and anything else by its item's.
    pub(super) source: String,
    /// Its centre and reach, until its noise is heard.
    burst: Option<(Vec3, f32)>,
    /// The charge whose blast comes next.
    fired: Option<BodyId>,
    /// As the tick before left them. A blast may kill, and a death may undress.
    outfits: BTreeMap<PlayerId, Outfit>,
}

#[derive(Default)]
struct Allowance<const MOST: usize> {
    used: usize,
    first_refusal: Option<Tick>,
}

impl<const MOST: usize> Allowance<MOST> {
    fn take(&mut self, tick: Tick) -> bool {
        self.used += 1;
        self.first_refusal = self.first_refusal.or((self.used > MOST).then_some(tick));
        self.first_refusal.is_none()
    }

    fn caveat(&self, what: &str) -> Option<String> {
        Some(format!("Only the first {MOST} {what} are listed, up to {:.2} s.", self.first_refusal?.seconds()))
    }
}

pub(super) struct Entry {
    pub(super) tick: Tick,
    pub(super) text: String,
    pub(super) detail: String,
    /// X and Z, in centimetres.
    pub(super) place: Option<[i32; 2]>,
    pub(super) is_blast: bool,
    /// The heading of the hits' amounts.
    pub(super) measure: &'static str,
    pub(super) hits: Vec<Hit>,
}

pub(super) struct Hit {
    body: BodyId,
    pub(super) target: String,
    pub(super) distance: f64,
    pub(super) amount: String,
    pub(super) why: String,
    pub(super) fate: Option<&'static str>,
}

/// A hit for the map: the target's figure, the damage, and whether it was behind cover.
pub(super) type Strike = (usize, u32, bool);

impl Log {
    /// Lists an event. If it is listed as a hit of the latest blast, returns it for the map.
    pub(super) fn note(
        &mut self,
        tick: Tick,
        event: &Event,
        game: &Game,
        labels: &Labels,
        figures: &Figures,
    ) -> Option<Strike> {
        let (catalog, rules) = (game.engine.catalog(), game.engine.rules());
        let (body, distance, damage, why) = match *event {
            Event::Damaged(Damage { target, kind, amount, exposure: Some(exposure), .. }) => {
                let range = self.burst.map_or(0.0, |(_, range)| range);
                let clothes = self.outfit(game, target, exposure.armor).map(|worn| explain::garments(worn, catalog));
                let why = explain::damage(exposure, kind, range, rules) + &clothes.unwrap_or_default();
                (target, exposure.distance, amount, why)
            }
            Event::Spared { target, kind, item, distance, reason: Protection::Negligible, .. }
                if catalog[item].blast().is_some_and(|blast| blast.damage[kind] == 0.0) =>
            {
                (target, distance, 0, format!("{} is 0", damage_key(kind)))
            }
            Event::Spared { target, distance, reason, .. } => {
                (target, distance, 0, explain::protection(reason, labels))
            }
            _ => {
                self.note_other(tick, event, game, labels);
                return None;
            }
        };
        self.add_hit(tick, body, distance, damage.to_string(), why, labels)?;
        let is_covered = matches!(event, Event::Spared { reason: Protection::Cover(_), .. });
        Some((figures.index(body)?, damage, is_covered))
    }

    pub(super) fn end_tick(&mut self, tick: Tick, game: &Game) {
        let changed = game.engine.changes().iter().filter_map(|change| match *change {
            Change::Outfit(player) | Change::Status(player) => game.engine.player(player),
            _ => None,
        });
        let everyone = game.engine.players().take_while(|_| tick == Tick(0));
        self.outfits.extend(everyone.chain(changed).map(|player| (player.id(), player.outfit().clone())));
        self.burst = None;
    }

    pub(super) fn caveats(&self) -> impl Iterator<Item = String> {
        let Self { hits, blasts, noises, others, .. } = self;
        [hits.caveat("hits"), blasts.caveat("blasts"), noises.caveat("noises"), others.caveat("other events")]
            .into_iter()
            .flatten()
    }

    /// What a body wore when it was hit, if that made any difference.
    fn outfit<'a>(&'a self, game: &'a Game, body: BodyId, armor: f64) -> Option<&'a Outfit> {
        let player = game.engine.player(game.engine.player_of_body(body)?)?;
        let mut outfits = [player.outfit()].into_iter().chain(self.outfits.get(&player.id()));
        outfits.find(|outfit| armor != 1.0 && outfit.blast_armor(game.engine.catalog()) == armor)
    }

    fn add_hit(
        &mut self,
        tick: Tick,
        body: BodyId,
        distance: f64,
        amount: String,
        why: String,
        labels: &Labels,
    ) -> Option<()> {
        let (entry, target) = (self.blast?, fitted(labels.body(body), LONGEST_NAME));
        self.hits
            .take(tick)
            .then(|| self.entries[entry].hits.push(Hit { body, target, distance, amount, why, fate: None }))
    }

    fn note_other(&mut self, tick: Tick, event: &Event, game: &Game, labels: &Labels) {
        self.deaths += usize::from(matches!(event, Event::Died(_)));
        self.destroyed += usize::from(matches!(event, Event::Destroyed(_)));
        let blast = self.blast.map(|index| &mut self.entries[index]).filter(|entry| entry.tick == tick);
        match (event, blast.and_then(|entry| entry.hits.last_mut())) {
            (Event::Died(death), Some(hit)) if hit.body == death.target => hit.fate = Some("killed"),
            (Event::Destroyed(death), Some(hit)) if hit.body == death.target => hit.fate = Some("destroyed"),
            (Event::Launched { target, velocity, .. }, Some(hit)) if hit.body == *target => {
                hit.why += &format!("; launched at {:.1} m/s", velocity.length());
            }
            (Event::Launched { .. }, _) => {}
            (&Event::ChargeFired { charge, .. } | &Event::ChargeTriggered { charge, .. }, _) => {
                self.fired = Some(charge)
            }
            (Event::Exploded(blast), _) => {
                let name = self.fired.take().map_or(labels.item(blast.item), |charge| labels.body(charge));
                self.add_burst(tick, event, name, (blast.at, blast.range), labels);
            }
            (&Event::FlashWentOff { item, at, .. }, _) => {
                self.add_burst(tick, event, labels.item(item), (at, game.engine.rules().flash_range), labels);
                self.add_glances(tick, at, game, labels);
            }
            (&Event::Flashed { player, strength, until, .. }, _) => {
                let outcome = (strength, (until - tick).seconds());
                if self.mark_dazzled(player, outcome, game).is_none() {
                    self.add_other(tick, event, game, labels);
                }
            }
            (&Event::Noise { at, radius, .. }, _) => self.add_noise(tick, at, radius, game, labels),
            _ => self.add_other(tick, event, game, labels),
        }
    }

    fn add_burst(&mut self, tick: Tick, event: &Event, name: &str, (at, range): (Vec3, f32), labels: &Labels) {
        (self.source, self.burst) = (fitted(name, LONGEST_NAME), Some((at, range)));
        self.blast = self.blasts.take(tick).then_some(self.entries.len());
        if self.blast.is_none() {
            return;
        }
        let Sentence { subject: item, text, detail, .. } = Sentence::of(tick, event, labels);
        let item = if item == name { String::new() } else { format!("{item} ") };
        let entry = Entry::new(tick, &format!("{name} {text}"), &format!("{item}{detail}; range {range} m"), Some(at));
        let measure = if matches!(event, Event::Exploded(_)) { "Damage" } else { "Strength" };
        self.entries.push(Entry { is_blast: true, measure, ..entry });
    }

    /// Lists everyone in range of a flash as spared. The events that follow say who was not.
    fn add_glances(&mut self, tick: Tick, flash: Vec3, game: &Game, labels: &Labels) {
        for player in game.engine.players() {
            if let Some((body, glance)) = player.body().zip(Glance::new(game, player, flash)) {
                let why = glance.why_spared(game.engine.rules());
                self.add_hit(tick, body, glance.distance.into(), "0%".into(), why, labels);
            }
        }
    }

    fn mark_dazzled(&mut self, player: PlayerId, (strength, seconds): (f32, f32), game: &Game) -> Option<()> {
        let player = game.engine.player(player)?;
        let glance = Glance::new(game, player, self.burst?.0)?;
        let hit = self.entries[self.blast?].hits.iter_mut().find(|hit| Some(hit.body) == player.body())?;
        hit.why = format!("{}; lasts {seconds:.1} s", glance.why_dazzled(game.engine.rules()));
        (hit.amount, hit.fate) = (format!("{:.0}%", strength * 100.0), Some("dazzled"));
        Some(())
    }

    /// The noise of a blast or a flash goes in its entry, and any other gets its own.
    fn add_noise(&mut self, tick: Tick, at: Vec3, radius: f32, game: &Game, labels: &Labels) {
        let heard = || fitted(&explain::listeners(game, at, radius, labels), 4 * LONGEST_NAME);
        if self.burst.take().is_some_and(|(centre, _)| centre == at) {
            if let Some(entry) = self.blast {
                self.entries[entry].detail += &format!("; its noise carries {radius} m: {}", heard());
            }
        } else if self.noises.take(tick) {
            let text = format!("{} makes a noise", explain::noise_maker(game, at, labels));
            self.entries.push(Entry::new(tick, &text, &format!("carries {radius} m: {}", heard()), Some(at)));
        }
    }

    fn add_other(&mut self, tick: Tick, event: &Event, game: &Game, labels: &Labels) {
        let Sentence { subject, text, detail, tone } = Sentence::of(tick, event, labels);
        if tone != Tone::Minor && self.others.take(tick) {
            let actor = || Some(game.world.character(game.body(event.actor()?)?)?.motion.position);
            self.entries.push(Entry::new(tick, &format!("{subject} {text}"), &detail, event.position().or_else(actor)));
        }
    }
}

impl Entry {
    fn new(tick: Tick, text: &str, detail: &str, at: Option<Vec3>) -> Self {
        let [text, detail] = [text, detail].map(|text| fitted(text, 4 * LONGEST_NAME));
        let place = at.map(|at| [at.x, at.z].map(centimetres));
        Self { tick, text, detail, place, is_blast: false, measure: "", hits: Vec::new() }
    }
}
