//! Events and attempts as flat JSON objects, with names in place of ids: what `bandolier run --json` prints, and what
//! plugins are given.
//!
//! Programs rely on these names, so each is spelt out here and none follows from the name of a field in Rust. Reasons,
//! causes and kinds go by their serialised names, which a test pins.

mod names;

use std::borrow::Cow;

use bandolier::items::Effect;
use bandolier::{
    Action, Attempt, BodyId, Damage, Death, Event, Explosion, Garment, Item, MannequinAction, MannequinPose, PlayerId,
    Protection, Tick, View,
};
use serde_json::{Map, Value, json};

pub use self::names::{Naming, event_names};

/// A JSON object.
pub type Object = Map<String, Value>;

/// `tick`, `event` and then the event's own fields.
pub fn event(tick: Tick, event: &Event, labels: &dyn Naming) -> Object {
    let (name, fields) = name_and_fields(event, labels);
    line(json!({ "tick": tick, "event": name }), fields)
}

/// `tick`, `attempt` and `player`, with the `item`, the `target` and where that is `at` if it has them, and then its own.
pub fn attempt(player: PlayerId, attempt: &Attempt<'_>, view: &View<'_>, labels: &dyn Naming) -> Object {
    let handled = attempt.item().map(|item| json!({ "item": labels.item(item) }));
    let target = attempt
        .target()
        .map(|body| json!({ "target": labels.body(body), "at": view.placed(body).map(|placed| placed.at) }));
    let own = match *attempt {
        Attempt::Equip { item: held, .. } => item(held, labels).into(),
        Attempt::Wear { item: worn, slot, .. } => and(item(worn, labels).into(), json!({ "slot": slot })),
        Attempt::TakeOff { item: worn, slot, .. } => and(item(worn, labels).into(), json!({ "slot": slot })),
        Attempt::Drop { stack, .. } | Attempt::PickUp { stack, .. } => {
            and(item(&stack.item, labels).into(), json!({ "count": stack.count }))
        }
        Attempt::Use { button, .. } => json!({ "button": button }),
        Attempt::Throw { swing, .. } => json!({ "swing": swing }),
        Attempt::Place { at, yaw, .. } => json!({ "at": at, "yaw": yaw.to_degrees() }),
        Attempt::Detonate { charges, .. } => {
            json!({ "charges": charges.iter().map(|&charge| labels.body(charge)).collect::<Vec<_>>() })
        }
        Attempt::Mannequin { action, .. } => change(action),
        Attempt::Store { stack, .. } | Attempt::Take { stack, .. } => {
            and(item(&stack.item, labels).into(), json!({ "count": stack.count }))
        }
        Attempt::Pouch { stack, from, to, .. } => {
            and(item(&stack.item, labels).into(), json!({ "count": stack.count, "from": from, "to": to }))
        }
        _ => Value::Null,
    };
    let head = json!({ "tick": view.now(), "attempt": attempt.name(), "player": labels.player(player) });
    line(head, and(and(handled.unwrap_or_default(), target.unwrap_or_default()), own))
}

fn line(head: Value, fields: Value) -> Object {
    let mut line = object(head);
    line.extend(object(fields).into_iter().map(|(key, value)| (key, short(value))));
    line
}

fn name_and_fields(event: &Event, labels: &dyn Naming) -> (&'static str, Value) {
    let who = |player: PlayerId| labels.player(player);
    let what = |item| labels.item(item);
    let named = |body: BodyId| labels.body(body);
    let holding = |player, item| json!({ "player": who(player), "item": what(item) });
    let counted =
        |player: Option<_>, item, count| json!({ "player": player.map(who), "item": what(item), "count": count });
    let flying = |projectile, item| json!({ "projectile": labels.projectile(projectile), "item": what(item) });
    match *event {
        Event::Joined { player, .. } => ("joined", json!({ "player": who(player) })),
        Event::Left { player, .. } => ("left", json!({ "player": who(player) })),
        Event::LingerEnded { player, .. } => ("linger_ended", json!({ "player": who(player) })),
        Event::Respawned { player, .. } => ("respawned", json!({ "player": who(player) })),
        Event::Refused { player, reason, .. } => {
            ("refused", json!({ "player": who(player), "reason": reason, "message": event.refusal_message() }))
        }

        Event::Equipped { player, item, .. } => ("equipped", holding(player, item)),
        Event::Ready { player, item, .. } => ("ready", holding(player, item)),
        Event::UseStarted { player, item, action, .. } => ("use_started", and(holding(player, item), use_of(action))),
        Event::Released { player, item, action, .. } => ("released", and(holding(player, item), use_of(action))),
        Event::UseEnded { player, item, .. } => ("use_ended", holding(player, item)),
        Event::UseCancelled { player, item, .. } => ("use_cancelled", holding(player, item)),
        Event::PutAway { player, item, reason, .. } => {
            ("put_away", and(holding(player, item), json!({ "reason": reason })))
        }
        Event::Signal { player, item, ref name, value, at, target, .. } => {
            let target = target.map(|body| labels.body(body));
            ("signal", and(holding(player, item), json!({ "name": name, "value": value, "at": at, "target": target })))
        }

        Event::Worn { player, slot, garment: ref worn, effect, .. } => {
            let fields = and(json!({ "player": who(player), "slot": slot.name() }), garment(worn, labels).into());
            ("worn", and(fields, json!({ "with_effect": effect })))
        }
        Event::TookOff { player, slot, item, effect, .. } => {
            ("took_off", and(holding(player, item), json!({ "slot": slot.name(), "with_effect": effect })))
        }
        Event::SkinRejected { player, item, reason, .. } => {
            ("skin_rejected", and(holding(player, item), json!({ "reason": reason, "message": reason.to_string() })))
        }
        Event::MannequinChanged { player, mannequin, action, .. } => {
            ("mannequin_changed", and(json!({ "player": who(player), "mannequin": named(mannequin) }), change(action)))
        }

        Event::Thrown { player, item, projectile, at, velocity, .. } => {
            let fields = json!({ "projectile": labels.projectile(projectile), "at": at, "velocity": velocity });
            let smoke = names::smoke_radius(labels.catalog(), item).map(|radius| json!({ "smoke_radius": radius }));
            ("thrown", and(and(holding(player, item), fields), smoke.unwrap_or_default()))
        }
        Event::Fumbled { player, item, projectile, at, overcooked, .. } => {
            let fields = json!({ "projectile": labels.projectile(projectile), "at": at, "overcooked": overcooked });
            ("fumbled", and(holding(player, item), fields))
        }
        Event::Bounced { projectile, item, body, at, speed, .. } => {
            ("bounced", and(flying(projectile, item), json!({ "body": named(body), "at": at, "speed": speed })))
        }
        Event::Stuck { projectile, item, body, at, .. } => {
            ("stuck", and(flying(projectile, item), json!({ "body": named(body), "at": at })))
        }
        Event::ProjectileGone { projectile, item, at, reason, .. } => {
            ("projectile_gone", and(flying(projectile, item), json!({ "at": at, "reason": reason })))
        }

        Event::Placed { player, item, body, at, .. } => {
            ("placed", json!({ "player": player.map(who), "item": what(item), "body": named(body), "at": at }))
        }
        Event::Salvaged { player, item, body, .. } => {
            ("salvaged", and(holding(player, item), json!({ "body": named(body) })))
        }
        Event::Selected { player, charge, .. } => {
            ("selected", json!({ "player": who(player), "charge": named(charge) }))
        }
        Event::Deselected { player, charge, evicted, .. } => {
            ("deselected", json!({ "player": who(player), "charge": named(charge), "evicted": evicted }))
        }
        Event::ChargeSkipped { player, charge, reason, .. } => {
            let why = json!({ "reason": reason, "message": reason.to_string() });
            ("charge_skipped", and(json!({ "player": who(player), "charge": named(charge) }), why))
        }
        Event::ChargeFired { player, item, charge, at, .. } => {
            ("charge_fired", and(holding(player, item), json!({ "charge": named(charge), "at": at })))
        }

        Event::Exploded(ref explosion) => ("exploded", exploded(explosion, event.actor().map(who), labels)),
        Event::Damaged(ref damage) => ("damaged", damaged(damage, labels)),
        Event::Spared { target, kind, item, distance, reason, .. } => {
            let fields =
                json!({ "target": named(target), "kind": kind.name(), "item": what(item), "distance": distance });
            let why = match reason {
                Protection::Cover(cover) => json!({ "reason": "cover", "cover": named(cover) }),
                _ => json!({ "reason": reason }),
            };
            ("spared", and(fields, why))
        }
        Event::Launched { target, velocity, .. } => {
            ("launched", json!({ "target": named(target), "velocity": velocity }))
        }
        Event::ProjectileLaunched { projectile, item, velocity, .. } => {
            let fields = json!({ "target": labels.projectile(projectile), "velocity": velocity });
            ("launched", and(fields, flying(projectile, item)))
        }
        Event::Died(ref death) => ("died", ended(death, labels)),
        Event::Destroyed(ref death) => ("destroyed", ended(death, labels)),
        Event::FlashWentOff { item, at, .. } => {
            ("flash_went_off", json!({ "item": what(item), "at": at, "instigator": event.actor().map(who) }))
        }
        Event::Flashed { player, strength, until, .. } => (
            "flashed",
            json!({ "player": who(player), "strength": strength, "until": until, "instigator": event.actor().map(who) }),
        ),
        Event::Noise { at, radius, .. } => ("noise", json!({ "at": at, "radius": radius })),

        Event::Moved { player, item, .. } => ("moved", holding(player, item)),
        Event::Dropped { player, item, count, at, reason, .. } => {
            ("dropped", and(counted(player, item, count), json!({ "at": at, "reason": reason })))
        }
        Event::Fell { item, at, .. } => ("fell", json!({ "item": what(item), "at": at })),
        Event::PickedUp { player, item, count, .. } => ("picked_up", counted(Some(player), item, count)),
        Event::ItemCreated { player, item, count, .. } => ("item_created", counted(player, item, count)),
        Event::ItemDestroyed { player, item, count, reason, .. } => {
            ("item_destroyed", and(counted(player, item, count), json!({ "reason": reason })))
        }

        Event::Opened { player, storage, .. } => ("opened", json!({ "player": who(player), "target": named(storage) })),
        Event::Closed { player, storage, .. } => ("closed", json!({ "player": who(player), "target": named(storage) })),
        Event::Stored { player, storage, item, count, .. } => {
            ("stored", and(counted(Some(player), item, count), json!({ "target": named(storage) })))
        }
        Event::Taken { player, storage, item, count, .. } => {
            ("taken", and(counted(Some(player), item, count), json!({ "target": named(storage) })))
        }
        Event::GarmentChanged { player, slot, garment: ref worn, .. } => (
            "garment_changed",
            and(json!({ "player": who(player), "slot": slot.name() }), garment(worn, labels).into()),
        ),
        Event::ChargeTriggered { owner, item, charge, at, cause, by, .. } => {
            let fields = json!({ "owner": owner.map(who), "item": what(item), "charge": named(charge), "at": at });
            ("charge_triggered", and(fields, json!({ "cause": cause, "by": by.map(named) })))
        }
        Event::FireStarted { fire, item, at, radius, until, instigator, .. } => {
            let fields = json!({ "fire": fire, "item": what(item), "at": at, "radius": radius, "until": until });
            ("fire_started", and(fields, json!({ "instigator": instigator.map(who) })))
        }
        Event::FireEnded { fire, item, at, .. } => {
            ("fire_ended", json!({ "fire": fire, "item": what(item), "at": at }))
        }
        _ => ("unknown", json!({})),
    }
}

fn and(first: Value, more: Value) -> Value {
    Object::from_iter(object(first).into_iter().chain(object(more))).into()
}

fn use_of(action: Action) -> Value {
    match action {
        Action::Swing(swing) => json!({ "action": "swing", "swing": swing }),
        Action::Cook(swing) => json!({ "action": "cook", "swing": swing }),
        Action::Custom(button) => json!({ "action": "custom", "button": button }),
        _ => json!({ "action": action }),
    }
}

fn change(action: MannequinAction) -> Value {
    match action {
        MannequinAction::Pose(stance) => and(json!({ "action": "pose" }), pose(stance).into()),
        _ => json!({ "action": action }),
    }
}

fn exploded(explosion: &Explosion, instigator: Option<Cow<'_, str>>, labels: &dyn Naming) -> Value {
    let effect = explosion.effect.map(|effect| match effect {
        Effect::Guid(guid) => json!(guid.to_string()),
        Effect::Legacy(id) => json!(id),
    });
    json!({
        "item": labels.item(explosion.item),
        "at": explosion.at,
        "range": explosion.range,
        "instigator": instigator,
        "cause": explosion.cause,
        "effect": effect,
    })
}

fn damaged(damage: &Damage, labels: &dyn Naming) -> Value {
    let fields = json!({
        "target": labels.body(damage.target),
        "kind": damage.kind.name(),
        "amount": damage.amount,
        "instigator": damage.instigator.map(|player| labels.player(player)),
        "item": damage.item.map(|item| labels.item(item)),
        "cause": damage.cause,
    });
    let blast = damage
        .exposure
        .map(|it| json!({ "distance": it.distance, "base": it.base, "falloff": it.falloff, "armor": it.armor }));
    and(and(fields, blast.unwrap_or_default()), attacker(damage.attacker, labels))
}

fn ended(death: &Death, labels: &dyn Naming) -> Value {
    let fields = json!({
        "target": labels.body(death.target),
        "kind": death.kind.name(),
        "player": death.player.map(|player| labels.player(player)),
        "at": death.at,
        "killer": death.killer.map(|player| labels.player(player)),
        "item": death.item.map(|item| labels.item(item)),
        "cause": death.cause,
        "velocity": death.velocity,
        "ragdoll": death.ragdoll,
    });
    and(fields, attacker(death.attacker, labels))
}

fn attacker(body: Option<BodyId>, labels: &dyn Naming) -> Value {
    body.map(|body| json!({ "attacker": labels.body(body) })).unwrap_or_default()
}

/// `item` and `quality`, with `dye`, `state` and what it `holds` if it has them.
pub fn item(item: &Item, labels: &dyn Naming) -> Object {
    let mut fields = object(json!({ "item": labels.item(item.id), "quality": item.quality }));
    if let Some(dye) = item.state.dye() {
        fields.insert("dye".to_owned(), dye.to_string().into());
    }
    if !item.state.as_bytes().is_empty() {
        fields.insert("state".to_owned(), json!(item.state));
    }
    if item.is_packed() {
        let inside =
            item.contents.iter().map(|it| and(self::item(&it.item(), labels).into(), json!({ "count": it.count })));
        fields.insert("holds".to_owned(), inside.collect());
    }
    fields
}

/// The same, with `skin` and `mythic` if it has them.
pub fn garment(garment: &Garment, labels: &dyn Naming) -> Object {
    let mut fields = item(&garment.item, labels);
    fields.extend(garment.skin.map(|skin| ("skin".to_owned(), json!(skin))));
    fields.extend(garment.mythic.map(|mythic| ("mythic".to_owned(), json!(mythic))));
    fields
}

/// `pose` and `mirrored`.
pub fn pose(pose: MannequinPose) -> Object {
    object(json!({ "pose": stance(pose), "mirrored": pose.is_mirrored() }))
}

/// A pose's stance, as a scenario file spells it.
pub fn stance(pose: MannequinPose) -> String {
    match pose.stance() {
        MannequinPose::T => "t".to_owned(),
        MannequinPose::CLASSIC => "classic".to_owned(),
        MannequinPose::LIE => "lie".to_owned(),
        MannequinPose(other) => other.to_string(),
    }
}

/// Spells each decimal as a 32-bit float is spelt: 0.1, and not 0.10000000149011612.
pub fn short(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            // Adding 0 turns -0 into 0.
            json!(number.as_f64().and_then(|long| (long as f32 + 0.0).to_string().parse::<f64>().ok()))
        }
        Value::Array(parts) => parts.into_iter().map(short).collect(),
        other => other,
    }
}

fn object(value: Value) -> Object {
    if let Value::Object(fields) = value { fields } else { Object::new() }
}
