//! A plugin's settings and its store.

use super::{Arguments, Context, Outcome, Reply};

/// Writing this much to the store counts as one more effect.
const BYTES_AN_EFFECT: usize = 256;

pub(super) fn settings(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let defaults = arguments.table(0, context)?;
    context.plugin.has_read_settings = true;
    Reply::of(context.plugin.options.over(defaults, &context.plugin.settings_file)?)
}

pub(super) fn get(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    Reply::of(context.plugin.store.get(&arguments.name(0, "a key, which is text")?))
}

pub(super) fn set(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (key, value) = (arguments.name(0, "a key, which is text")?, arguments.data(1, context)?);
    let json = (!value.is_null()).then(|| value.to_string());
    context.meter.add_effects(1 + json.as_ref().map_or(0, String::len) / BYTES_AN_EFFECT)?;
    let megabytes = context.plugin.options.limits.store_megabytes.get();
    if context.plugin.store.set(&key, json, usize::from(megabytes).saturating_mul(1 << 20)) {
        Ok(Reply::Nothing)
    } else {
        Err(format!("the store is full, at {megabytes} MB"))
    }
}

pub(super) fn keys(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let prefix = arguments.optional(0, |place| arguments.name(place, "the start of a key"))?.unwrap_or_default();
    Reply::of(context.plugin.store.keys(&prefix).collect::<Vec<_>>())
}
