//! Events in words.

use bandolier::blast::Exposure;
use bandolier::{
    Action, Cause, Damage, Death, DestroyReason, DropReason, Event, Garment, GoneReason, Limit, MannequinAction,
    PlayerId, Protection, PutAwayReason, Swing, Tick, Vec3,
};
use bandolier_world::scenario::RefusedStep;

use super::json;
use super::labels::{self, Labels};

/// Metres a second below which a launch is only a nudge.
const NUDGE: f32 = 2.0;

/// One event: `subject` and `text` read on as a sentence, and `detail` gives its numbers. None of them is escaped.
pub(crate) struct Sentence {
    pub(crate) subject: String,
    pub(crate) text: String,
    pub(crate) detail: String,
    pub(crate) tone: Tone,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    /// Bookkeeping, which a reader follows the story without.
    Minor,
    Plain,
    Refusal,
    Blast,
    Harm,
    Loss,
}

fn say(subject: &str, tone: Tone, text: impl Into<String>) -> Sentence {
    Sentence { subject: subject.to_owned(), text: text.into(), detail: String::new(), tone }
}

impl Sentence {
    fn with(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    fn minor_if(self, minor: bool) -> Self {
        Self { tone: if minor { Tone::Minor } else { self.tone }, ..self }
    }

    /// A refusal, with the step that was refused and the limit that applied: `salvage wall, line 12; pick_up_reach is 4 m`.
    pub(crate) fn with_step(self, refused: &RefusedStep) -> Self {
        let step = refused.step.as_ref().map(|step| match &step.target {
            Some(target) => format!("{} {target}, line {}", step.action, step.line),
            None => format!("{}, line {}", step.action, step.line),
        });
        let limit = match refused.limit {
            Some(Limit::Distance(key, metres)) => Some(format!("{key} is {metres} m")),
            Some(Limit::Time(key, time)) => Some(format!("{key} is {} s", time.seconds())),
            _ => None,
        };
        self.with(Vec::from_iter(step.into_iter().chain(limit)).join("; "))
    }

    pub(crate) fn of(tick: Tick, event: &Event, labels: &Labels) -> Self {
        let actor = event.actor().map_or("", |player| labels.player(player));
        let told = hands(event, actor, labels)
            .or_else(|| belongings(event, actor, labels))
            .or_else(|| ordnance(event, actor, labels))
            .or_else(|| outcome(tick, event, labels));
        told.unwrap_or_else(|| {
            say(actor, Tone::Minor, serde_json::Value::from(json::event(tick, event, labels)).to_string())
        })
    }
}

fn hands(event: &Event, actor: &str, labels: &Labels) -> Option<Sentence> {
    let plain = |text: String| say(actor, Tone::Plain, text);
    let minor = |text: String| say(actor, Tone::Minor, text);
    Some(match *event {
        Event::Joined { .. } => plain("joins".into()),
        Event::Left { .. } => plain("disconnects".into()),
        Event::LingerEnded { .. } => plain("is out of the world".into()),
        Event::Respawned { .. } => plain("respawns".into()),
        Event::Refused { .. } => say(actor, Tone::Refusal, format!("is refused: {}", event.refusal_message()?)),
        Event::Equipped { item, .. } => plain(format!("takes out {}", labels.item(item))),
        Event::Ready { item, .. } => minor(format!("has {} ready", labels.item(item))),
        Event::Released { item, action: Action::Custom(_), .. } => {
            minor(format!("lets go of the button of {}", labels.item(item)))
        }
        Event::UseStarted { item, action, .. } | Event::Released { item, action, .. } => {
            let item = labels.item(item);
            match action {
                Action::Plunge => plain(format!("plunges {item}")),
                Action::Cook(_) => plain(format!("starts to cook {item}")),
                Action::Wear => minor(format!("starts to put on {item}")),
                Action::Swing(Swing::Strong) => minor(format!("swings {item} hard")),
                Action::Swing(Swing::Weak) => minor(format!("swings {item} gently")),
                Action::Place => minor(format!("starts to place {item}")),
                _ => plain(format!("uses {item}")),
            }
        }
        Event::Signal { item, ref name, value, target, witnessed, .. } => {
            let about = target.map_or_else(String::new, |body| format!(" for {}", labels.body(body)));
            let value = if value == 0.0 { String::new() } else { value.to_string() };
            plain(format!("signals {name}{about} with {}", labels.item(item))).with(value).minor_if(!witnessed)
        }
        Event::UseEnded { item, .. } => minor(format!("is done with {}", labels.item(item))),
        Event::UseCancelled { item, .. } => {
            say(actor, Tone::Refusal, format!("breaks off using {}", labels.item(item)))
        }
        Event::PutAway { item, reason: PutAwayReason::Requested, .. } => {
            plain(format!("puts away {}", labels.item(item)))
        }
        Event::PutAway { item, .. } => minor(format!("no longer holds {}", labels.item(item))),
        _ => return None,
    })
}

fn belongings(event: &Event, actor: &str, labels: &Labels) -> Option<Sentence> {
    let plain = |text: String| say(actor, Tone::Plain, text);
    let some = |item, count| amount(labels.item(item), count);
    Some(match *event {
        Event::Worn { slot, ref garment, .. } => {
            plain(format!("puts on {}", labels.item(garment.item.id))).with(format!("{slot}{}", looks(garment)))
        }
        Event::TookOff { slot, item, .. } => plain(format!("takes off {}", labels.item(item))).with(slot.name()),
        Event::SkinRejected { item, reason, .. } => {
            say(actor, Tone::Refusal, format!("gets no skin on {}: {reason}", labels.item(item)))
        }
        Event::MannequinChanged { mannequin, action, .. } => plain(dressing(action, labels.body(mannequin))),
        Event::GarmentChanged { slot, ref garment, .. } => {
            let text = format!("now wears {} at {}%", labels.item(garment.item.id), garment.item.quality.percent());
            plain(text).with(format!("{slot}{}", looks(garment)))
        }
        Event::Opened { storage, .. } => plain(format!("opens {}", labels.body(storage))),
        Event::Closed { storage, .. } => say(actor, Tone::Minor, format!("closes {}", labels.body(storage))),
        Event::Stored { storage, item, count, .. } => {
            plain(format!("puts {} in {}", some(item, count), labels.body(storage)))
        }
        Event::Taken { storage, item, count, .. } => {
            plain(format!("takes {} from {}", some(item, count), labels.body(storage)))
        }
        Event::Moved { item, .. } => plain(format!("repacks {}", labels.item(item))),
        Event::PickedUp { item, count, .. } => plain(format!("picks up {}", some(item, count))),
        Event::Dropped { player: None, item, count, at, .. } => {
            say(&some(item, count), Tone::Plain, "falls to the ground").with(format!("at {}", point(at)))
        }
        Event::Dropped { item, count, at, reason, .. } => {
            let why = if reason == DropReason::NoRoom { " for lack of room" } else { "" };
            plain(format!("drops {}{why}", some(item, count))).with(format!("at {}", point(at)))
        }
        Event::Fell { item, at, .. } => say(labels.item(item), Tone::Minor, "falls").with(format!("to {}", point(at))),
        Event::ItemCreated { player: Some(_), item, count, .. } => plain(format!("gets {}", some(item, count))),
        Event::ItemCreated { item, count, .. } => say(&some(item, count), Tone::Minor, "appears"),
        Event::ItemDestroyed { player: Some(player), item, count, reason, .. }
            if matches!(reason, DestroyReason::Taken | DestroyReason::Consumed | DestroyReason::Death) =>
        {
            let verb = if reason == DestroyReason::Consumed { "uses up" } else { "loses" };
            say(labels.player(player), Tone::Plain, format!("{verb} {}", some(item, count)))
        }
        Event::ItemDestroyed { item, count, reason, .. } => {
            let (tone, text, why) = match reason {
                // Other events have told these already.
                DestroyReason::Thrown => (Tone::Minor, "leaves the inventory", "as a projectile"),
                DestroyReason::Fired | DestroyReason::Broken => (Tone::Minor, "is gone for good", ""),
                DestroyReason::Unwearable => (Tone::Plain, "is gone for good", "it is not clothing"),
                DestroyReason::Despawned => (Tone::Plain, "is gone for good", "the ground is full"),
                DestroyReason::Transferred => (Tone::Plain, "leaves this world", "its player was transferred"),
                DestroyReason::SetAside => (Tone::Plain, "is set aside", "it waits for a later reload"),
                DestroyReason::Expired => (Tone::Plain, "is gone for good", "it lay on the ground too long"),
                DestroyReason::LeftWorld => (Tone::Plain, "is gone for good", "it fell out of the world"),
                _ => (Tone::Plain, "is gone for good", ""),
            };
            say(&some(item, count), tone, text).with(why)
        }
        _ => return None,
    })
}

fn ordnance(event: &Event, actor: &str, labels: &Labels) -> Option<Sentence> {
    let plain = |text: String| say(actor, Tone::Plain, text);
    let whose = |at: Vec3, how: &str| match event.actor() {
        Some(_) => format!("at {}, {how} by {actor}", point(at)),
        None => format!("at {}", point(at)),
    };
    Some(match *event {
        Event::Thrown { item, velocity, .. } => {
            let smoke = match labels.smoke(item) {
                Some((radius, Some(length))) => format!("; its smoke reaches {radius} m for {} s", length.seconds()),
                Some((radius, None)) => format!("; its smoke reaches {radius} m for good"),
                None => String::new(),
            };
            plain(format!("throws {}", labels.item(item))).with(format!("{:.0} m/s{smoke}", velocity.length()))
        }
        Event::Fumbled { item, overcooked: true, .. } => plain(format!("holds {} too long", labels.item(item))),
        Event::Fumbled { item, at, .. } => {
            plain(format!("lets a lit {} fall", labels.item(item))).with(format!("at {}", point(at)))
        }
        Event::Bounced { item, body, speed, .. } => {
            say(labels.item(item), Tone::Minor, format!("bounces off {}", labels.body(body)))
                .with(format!("{speed:.1} m/s"))
        }
        Event::Stuck { item, body, .. } => {
            say(labels.item(item), Tone::Plain, format!("sticks to {}", labels.body(body)))
        }
        Event::ProjectileGone { item, at, reason, .. } => match reason {
            GoneReason::LeftWorld => say(labels.item(item), Tone::Plain, "leaves the world"),
            GoneReason::SetAside => say(labels.item(item), Tone::Plain, "is set aside until a later reload"),
            GoneReason::Evicted => say(labels.item(item), Tone::Plain, "is cleared away as the oldest of too many"),
            _ if labels.smoke(item).is_some() => {
                say(labels.item(item), Tone::Plain, "stops smoking").with(format!("at {}", point(at)))
            }
            _ => say(labels.item(item), Tone::Minor, "is spent"),
        },
        Event::Placed { player, item, body, at, .. } => plain(format!("places {}", labels.body(body)))
            .with(format!("{} at {}", labels.item(item), point(at)))
            .minor_if(player.is_none()),
        Event::Salvaged { body, .. } => plain(format!("salvages {}", labels.body(body))),
        Event::Selected { charge, .. } => plain(format!("selects {}", labels.body(charge))),
        Event::Deselected { charge, evicted, .. } => plain(format!("deselects {}", labels.body(charge)))
            .with(if evicted { "the oldest of too many" } else { "" }),
        Event::ChargeSkipped { charge, reason, .. } => {
            say(labels.body(charge), Tone::Refusal, format!("doesn't fire: {reason}"))
        }
        Event::ChargeFired { charge, .. } => say(labels.body(charge), Tone::Minor, "fires"),
        Event::ChargeTriggered { charge, by, .. } => {
            let text = by.map_or("runs out of time".into(), |by| format!("is set off by {}", labels.body(by)));
            say(labels.body(charge), Tone::Plain, text)
        }
        Event::Exploded(ref blast) => {
            let how = match blast.cause {
                Cause::Detonator => "fired",
                Cause::Timer | Cause::Proximity => "placed",
                Cause::Other => "set off",
                _ => "thrown",
            };
            say(labels.item(blast.item), Tone::Blast, "explodes").with(whose(blast.at, how))
        }
        Event::FireStarted { item, at, radius, .. } => {
            say(labels.item(item), Tone::Blast, format!("sets {radius} m around it on fire")).with(whose(at, "lit"))
        }
        Event::FireEnded { item, at, .. } => {
            say(labels.item(item), Tone::Plain, "burns out").with(format!("at {}", point(at)))
        }
        Event::FlashWentOff { item, at, .. } => {
            say(labels.item(item), Tone::Blast, "flashes").with(whose(at, "thrown"))
        }
        Event::Noise { at, radius, .. } => {
            say("a noise", Tone::Minor, format!("carries {radius} m")).with(format!("from {}", point(at)))
        }
        _ => return None,
    })
}

fn outcome(tick: Tick, event: &Event, labels: &Labels) -> Option<Sentence> {
    let credit = |killer: Option<PlayerId>| killer.map_or(String::new(), |it| format!("by {}", labels.player(it)));
    Some(match *event {
        Event::Damaged(Damage { target, amount, cause, exposure, .. }) => {
            let why = match (exposure, cause) {
                (Some(exposure), _) => arithmetic(exposure),
                (None, Cause::Fall) => "from a fall".into(),
                (None, Cause::Fire) => "from a fire".into(),
                _ => String::new(),
            };
            say(labels.body(target), Tone::Harm, format!("takes {amount} damage")).with(why)
        }
        Event::Spared { target, kind, distance, reason, .. } => {
            let text = match reason {
                Protection::Cover(cover) => format!("is shielded by {}", labels.body(cover)),
                Protection::SafeZone => "is unhurt in a safe zone".into(),
                Protection::PvpOff => "is unhurt with PvP off".into(),
                Protection::BlastProof => "is blast-proof".into(),
                _ => "is unhurt".into(),
            };
            say(labels.body(target), Tone::Plain, text)
                .with(format!("{distance:.2} m away"))
                .minor_if(!kind.is_character())
        }
        Event::Launched { target, velocity, .. } => launched(labels.body(target), velocity),
        Event::ProjectileLaunched { item, velocity, .. } => launched(labels.item(item), velocity),
        Event::Died(Death { target, killer, .. }) => {
            say(labels.body(target), Tone::Loss, if killer.is_some() { "is killed" } else { "dies" })
                .with(credit(killer))
        }
        Event::Destroyed(Death { target, killer, .. }) => {
            say(labels.body(target), Tone::Loss, "is destroyed").with(credit(killer))
        }
        Event::Flashed { player, strength, until, .. } => {
            say(labels.player(player), Tone::Harm, format!("is dazzled for {:.1} s", (until - tick).seconds()))
                .with(format!("{:.0}% strength", strength * 100.0))
        }
        _ => return None,
    })
}

fn launched(subject: &str, velocity: Vec3) -> Sentence {
    let speed = velocity.length();
    say(subject, Tone::Plain, "is thrown back").with(format!("{speed:.1} m/s")).minor_if(speed < NUDGE)
}

/// `3.20 m away: 175 × 0.60 falloff × 0.85 armour`.
fn arithmetic(exposure: Exposure) -> String {
    let Exposure { distance, base, falloff, armor, .. } = exposure;
    let armor = if armor == 1.0 { String::new() } else { format!(" × {armor:.2} armour") };
    format!("{distance:.2} m away: {base} × {falloff:.2} falloff{armor}")
}

/// `Frag`, or `3 × Frag`.
pub(crate) fn amount(item: &str, count: u32) -> String {
    if count == 1 { item.to_owned() } else { format!("{count} × {item}") }
}

/// To the nearest 10 cm.
pub(crate) fn point(at: Vec3) -> String {
    let [x, y, z] = at.to_array().map(|part| (part * 10.0).round() / 10.0 + 0.0);
    format!("({x}, {y}, {z})")
}

fn looks(garment: &Garment) -> String {
    let dye = garment.item.state.dye().map(|dye| format!(", dyed {dye}"));
    let skin = garment.skin.map(|skin| format!(", skin {}", skin.0));
    let mythic = garment.mythic.map(|mythic| format!(", mythic {}", mythic.0));
    [dye, skin, mythic].into_iter().flatten().collect()
}

fn dressing(action: MannequinAction, mannequin: &str) -> String {
    match action {
        MannequinAction::Add => format!("dresses {mannequin}"),
        MannequinAction::Remove => format!("undresses {mannequin}"),
        MannequinAction::Swap => format!("swaps clothes with {mannequin}"),
        MannequinAction::Cosmetics => format!("shows their cosmetics on {mannequin}"),
        MannequinAction::Pose(pose) => {
            let mirrored = if pose.is_mirrored() { ", mirrored" } else { "" };
            format!("poses {mannequin}: {}{mirrored}", labels::stance(pose))
        }
        _ => format!("changes {mannequin}"),
    }
}
