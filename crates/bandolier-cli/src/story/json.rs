//! Events as flat JSON objects, with names in place of ids.
//!
//! A field means the same in every event, so the work is done by field name and a new event needs nothing here.

use bandolier::{Event, Garment, Item, MannequinPose, Tick};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::labels::{self, Labels};

pub(crate) type Object = Map<String, Value>;

/// `tick`, `event` and then the event's own fields.
pub(crate) fn event(tick: Tick, event: &Event, labels: &Labels) -> Object {
    let mut line = Object::from_iter([("tick".to_owned(), json!(tick))]);
    for (name, fields) in object(json!(event)) {
        line.insert("event".to_owned(), name.into());
        object(fields).into_iter().for_each(|(key, value)| insert(&mut line, key, value, labels));
    }
    if let Event::Refused { reason, .. } = event {
        line.insert("message".to_owned(), reason.to_string().into());
    }
    line
}

/// `item` and `quality`, with `dye` and `state` if it has them.
pub(crate) fn item(item: &Item, labels: &Labels) -> Object {
    let mut fields = object(json!({ "item": labels.item(item.id), "quality": item.quality }));
    fields.extend(item.state.dye().map(|dye| ("dye".to_owned(), dye.to_string().into())));
    fields.extend((!item.state.as_bytes().is_empty()).then(|| ("state".to_owned(), json!(item.state))));
    fields
}

/// The same, with `skin` and `mythic` if it has them.
pub(crate) fn garment(garment: &Garment, labels: &Labels) -> Object {
    let mut fields = item(&garment.item, labels);
    fields.extend(garment.skin.map(|skin| ("skin".to_owned(), json!(skin))));
    fields.extend(garment.mythic.map(|mythic| ("mythic".to_owned(), json!(mythic))));
    fields
}

/// `pose` and `mirrored`.
pub(crate) fn pose(pose: MannequinPose) -> Object {
    object(json!({ "pose": labels::stance(pose), "mirrored": pose.is_mirrored() }))
}

/// Spells each decimal as a 32-bit float is spelt: 0.1, and not 0.10000000149011612.
pub(crate) fn short(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            // Adding 0 turns -0 into 0.
            json!(number.as_f64().and_then(|long| (long as f32 + 0.0).to_string().parse::<f64>().ok()))
        }
        Value::Array(parts) => parts.into_iter().map(short).collect(),
        other => other,
    }
}

pub(crate) fn object(value: Value) -> Object {
    if let Value::Object(fields) = value { fields } else { Object::new() }
}

fn insert(line: &mut Object, key: String, value: Value, labels: &Labels) {
    let shown = match (key.as_str(), &value) {
        ("player" | "instigator" | "killer", _) => json!(typed(&value).map(|id| labels.player(id))),
        ("target" | "body" | "charge" | "mannequin" | "cover", _) => json!(typed(&value).map(|id| labels.body(id))),
        ("item", _) => json!(typed(&value).map(|id| labels.item(id))),
        ("projectile", _) => json!(typed(&value).map(|id| labels.projectile(id))),
        ("garment", _) => return line.extend(typed(&value).into_iter().flat_map(|it| garment(&it, labels))),
        ("pose", _) => return line.extend(typed(&value).into_iter().flat_map(pose)),
        ("exposure", _) => return object(value).into_iter().for_each(|(key, value)| insert(line, key, value, labels)),
        ("effect", Value::Object(id)) => json!(id.values().next()),
        // A variant with a value: `"reason": {"cover": 7}` becomes `"reason": "cover", "cover": "wall"`.
        (_, Value::Object(_)) => {
            return object(value).into_iter().for_each(|(variant, inner)| {
                line.insert(key.clone(), variant.as_str().into());
                insert(line, variant, inner, labels);
            });
        }
        _ => short(value),
    };
    line.insert(key, shown);
}

fn typed<T: DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(value).ok()
}
