//! A throw seen from the side, to scale.

use std::f64::consts::TAU;

use bandolier::items::{Payload, ThrowableDef};
use bandolier::{Rules, Vec3};

use super::field::{Ending, Moment, Throw};
use super::{metres, reach};
use crate::chart::{Axis, Chart, Ink};

const CIRCLE_SIDES: u8 = 96;

pub(super) fn draw(title: &str, rules: &Rules, def: &ThrowableDef, throw: &Throw, farthest: &Throw) -> Chart {
    let flat = |point: &Vec3| [f64::from(point.x), f64::from(point.y)];
    let goes_off = match throw.ending {
        Ending::Impact | Ending::Fuse => true,
        Ending::Rest | Ending::Stuck => def.fuse.is_some(),
        Ending::LeftWorld | Ending::StillMoving => false,
    };
    let effect = match &def.payload {
        Payload::Explosive(blast) if goes_off => Some(("Blast", blast.range)),
        Payload::Incendiary if goes_off => def.fire.map(|fire| ("Fire", fire.radius)),
        &Payload::Distraction { smoke_radius, .. } if smoke_radius > 0.0 => Some(("Smoke", smoke_radius)),
        _ => None,
    };
    let circle = effect.map_or(Vec::new(), |(_, radius)| above_ground(flat(&throw.end.at), radius.into()));

    let points = throw.path.iter().chain(&farthest.path).map(flat).chain(circle.iter().copied());
    let (left, right, top) = points.fold((0f64, 1f64, 2f64), |(l, r, t), [x, y]| (l.min(x), r.max(x), t.max(y)));
    let (x, y) = (Axis::new("Distance (m)", left, right), Axis::new("Height (m)", 0.0, top));
    let mut chart = Chart::new(title, &reach(farthest), rules, x, y).true_to_scale();

    if let Some((name, radius)) = effect {
        chart.area(circle, &format!("{name} radius, {radius} m"));
    }
    if farthest.pitch != throw.pitch {
        chart.line(Ink::Faint, farthest.path.iter().map(flat), &format!("The farthest throw, at {}°", farthest.pitch));
    }
    chart.line(Ink::Main, throw.path.iter().map(flat), &format!("The path, {} high at most", metres(throw.peak.at.y)));
    let mut mark = |ink, name: &str, Moment { seconds, at }| {
        chart.dot(ink, flat(&at), &format!("{name} {} ahead, after {seconds:.2} s", metres(at.x)));
    };
    if let Some(impact) = throw.first_impact.filter(|impact| impact.seconds < throw.end.seconds) {
        mark(Ink::Faint, "First impact", impact);
    }
    mark(Ink::Warm, throw.ending.phrase(), throw.end);
    chart
}

/// The outline of a circle, cut off at the ground.
fn above_ground([x, y]: [f64; 2], radius: f64) -> Vec<[f64; 2]> {
    let angles = (0..CIRCLE_SIDES).map(|side| TAU * f64::from(side) / f64::from(CIRCLE_SIDES));
    angles.map(libm::sincos).map(|(sin, cos)| [x + radius * cos, (y + radius * sin).max(0.0)]).collect()
}
