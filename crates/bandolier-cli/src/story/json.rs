//! The JSON of events, and what only a scenario adds to it.

use bandolier::Limit;
pub(crate) use bandolier_server::json::{Object, event, garment, item, pose, short};
use bandolier_world::scenario::RefusedStep;
use serde_json::{Value, json};

/// The fields that a scenario adds to `refused`.
pub(crate) fn refused_step(refused: &RefusedStep) -> Object {
    let step = refused.step.as_ref().map(|step| json!({ "do": step.action, "target": step.target, "line": step.line }));
    let limit = match refused.limit {
        Some(Limit::Distance(key, metres)) => json!({ "limit": short(json!(metres)), "limit_key": key }),
        Some(Limit::Time(key, time)) => json!({ "limit": short(json!(time.seconds())), "limit_key": key }),
        _ => Value::Null,
    };
    object(step.unwrap_or_default()).into_iter().chain(object(limit)).collect()
}

pub(crate) fn object(value: Value) -> Object {
    if let Value::Object(fields) = value { fields } else { Object::new() }
}
