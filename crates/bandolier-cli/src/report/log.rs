//! The report's list of events, with each blast's hits in a table under it.

use bandolier::blast::Exposure;
use bandolier::items::Catalog;
use bandolier::{BodyId, Damage, Event, Protection, TargetKind, Tick};

use super::LONGEST_NAME;
use super::figures::Figures;
use crate::numbers::rounded;
use crate::output::fitted;
use crate::story::labels::Labels;
use crate::story::sentence::{Sentence, Tone};
use crate::target::damage_key;

const MAX_HITS: usize = 10_000;
const MAX_BLASTS: usize = 5_000;
const MAX_OTHERS: usize = 5_000;

#[derive(Default)]
pub(super) struct Log {
    pub(super) entries: Vec<Entry>,
    pub(super) deaths: usize,
    pub(super) destroyed: usize,
    // Each has its own limit, so that chatter never crowds out a hit.
    hits: Allowance<MAX_HITS>,
    blasts: Allowance<MAX_BLASTS>,
    others: Allowance<MAX_OTHERS>,
    /// The entry of the latest blast.
    blast: Option<usize>,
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
    pub(super) is_blast: bool,
    pub(super) hits: Vec<Hit>,
}

pub(super) struct Hit {
    body: BodyId,
    pub(super) target: String,
    pub(super) distance: f64,
    pub(super) damage: u32,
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
        catalog: &Catalog,
        labels: &Labels,
        figures: &Figures,
    ) -> Option<Strike> {
        let (body, distance, damage, why) = match *event {
            Event::Damaged(Damage { target, kind, amount, exposure: Some(exposure), .. }) => {
                (target, exposure.distance, amount, arithmetic(exposure, kind))
            }
            Event::Spared { target, kind, item, distance, reason: Protection::Negligible, .. }
                if catalog[item].blast().is_some_and(|blast| blast.damage[kind] == 0.0) =>
            {
                (target, distance, 0, format!("{} is 0", damage_key(kind)))
            }
            Event::Spared { target, distance, reason, .. } => (target, distance, 0, protection(reason, labels)),
            _ => {
                self.note_other(tick, event, labels);
                return None;
            }
        };
        if !self.hits.take(tick) {
            return None;
        }
        let target = fitted(labels.body(body), LONGEST_NAME);
        self.entries[self.blast?].hits.push(Hit { body, target, distance, damage, why, fate: None });
        let is_covered = matches!(event, Event::Spared { reason: Protection::Cover(_), .. });
        Some((figures.index(body)?, damage, is_covered))
    }

    pub(super) fn caveats(&self) -> impl Iterator<Item = String> {
        [self.hits.caveat("hits"), self.blasts.caveat("blasts"), self.others.caveat("other events")]
            .into_iter()
            .flatten()
    }

    fn note_other(&mut self, tick: Tick, event: &Event, labels: &Labels) {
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
            _ => self.add_entry(tick, event, labels),
        }
    }

    fn add_entry(&mut self, tick: Tick, event: &Event, labels: &Labels) {
        let Sentence { subject, text, detail, tone } = Sentence::of(tick, event, labels);
        if tone == Tone::Minor {
            return;
        }
        let has_room = if matches!(event, Event::Exploded(_)) {
            self.blast = self.blasts.take(tick).then_some(self.entries.len());
            self.blast.is_some()
        } else {
            self.others.take(tick)
        };
        if !has_room {
            return;
        }
        let [text, detail] = [format!("{subject} {text}"), detail].map(|text| fitted(&text, 4 * LONGEST_NAME));
        self.entries.push(Entry { tick, text, detail, is_blast: tone == Tone::Blast, hits: Vec::new() });
    }
}

/// With enough decimals that a reader can check the product.
fn arithmetic(Exposure { base, falloff, armor, .. }: Exposure, kind: TargetKind) -> String {
    let source = if kind.is_buildable() { "tier" } else { "armour" };
    let armor = if armor == 1.0 { String::new() } else { format!(" × {} {source}", rounded(armor, 4)) };
    format!("{base} × {} falloff{armor}", rounded(falloff, 4))
}

fn protection(reason: Protection, labels: &Labels) -> String {
    match reason {
        Protection::Cover(cover) => format!("blocked by {}", fitted(labels.body(cover), LONGEST_NAME)),
        Protection::SafeZone => "in a safe zone".into(),
        Protection::PvpOff => "PvP is off".into(),
        Protection::BlastProof => "blast proof".into(),
        Protection::Negligible => "less than 1 after falloff and armour".into(),
        _ => "spared by the game".into(),
    }
}
