//! Keeps numbers from game code finite. One NaN in an event or a stack would spread to every save and client.

use glam::Vec3;

/// The largest coordinate, speed, radius or multiplier that is taken in. A world file holds none larger.
const MAX_QUANTITY: f32 = 1e6;
/// The largest damage value or signal that is taken in. The netcode carries none larger.
const MAX_VALUE: f32 = 1e15;

/// Whether each component is a number within ±[`MAX_QUANTITY`].
pub(crate) fn is_valid(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(MAX_QUANTITY)).all()
}

pub(crate) fn point(point: Vec3) -> Vec3 {
    point.map(|part| clamp(part, -MAX_QUANTITY, MAX_QUANTITY))
}

/// A radius, speed or multiplier, which is never negative.
pub(crate) fn quantity(quantity: f32) -> f32 {
    clamp(quantity, 0.0, MAX_QUANTITY)
}

pub(crate) fn value(value: f32) -> f32 {
    clamp(value, -MAX_VALUE, MAX_VALUE)
}

/// NaN becomes 0.
fn clamp(number: f32, least: f32, most: f32) -> f32 {
    if number.is_nan() { 0.0 } else { number.clamp(least, most) }
}
