//! Numbers as people type and read them.

use std::ops::RangeInclusive;

use bandolier_world::MAX_COORDINATE;

/// Parses an argument that is a distance in metres.
pub(crate) fn distance(text: &str) -> Result<f64, String> {
    // -0 is within the range, and should not be printed back.
    within(text, 0.0..=MAX_COORDINATE.into(), "metres").map(f64::abs)
}

/// Parses an argument that is degrees above the horizon.
pub(crate) fn pitch(text: &str) -> Result<f64, String> {
    within(text, -90.0..=90.0, "degrees")
}

fn within(text: &str, range: RangeInclusive<f64>, unit: &str) -> Result<f64, String> {
    text.trim().parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let hint = if text.contains(',') { ", with a decimal point and no comma" } else { "" };
        format!("expected a number of {unit} from {} to {}{hint}", range.start(), range.end())
    })
}

/// Rounded to `places` decimals, so that it prints without trailing zeros, and never as -0.
pub(crate) fn rounded(number: impl Into<f64>, places: i32) -> f64 {
    let scale = 10f64.powi(places);
    (number.into() * scale).round() / scale + 0.0
}

/// The smallest of 1, 2, 5, 10, 20… at any scale that covers `span` in at most `most` steps.
pub(crate) fn round_step(span: f64, most: u8) -> f64 {
    let least = (span / f64::from(most)).max(0.01);
    let scale = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|digit| digit * scale >= least).unwrap_or(10.0) * scale
}
