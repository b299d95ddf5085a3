//! Damage against distance, as a chart.

use bandolier::blast::Exposure;

use super::Trial;
use crate::chart::{Axis, Chart, Ink};
use crate::numbers::rounded;
use crate::output::count;
use crate::target::{Hit, Target};

const SAMPLES: u16 = 320;
/// Damage is rounded down. Above this much the steps would only make the line look ragged, so they are left out.
const MOST_STEPS: u32 = 40;

pub(super) fn draw(trial: &Trial<'_>, distance: Option<f64>) -> Chart {
    let &Trial { rules, ref blast, target, .. } = trial;
    let range = f64::from(blast.range);
    let bare = (target.armor != 1.0).then_some(Target { armor: 1.0, ..target });
    let peak = bare.into_iter().chain([target]).map(|it| it.hit(rules, blast, 0.0).damage).max().unwrap_or(0);
    let height = move |hit: Hit| {
        let Exposure { base, falloff, armor, .. } = hit.exposure;
        if peak > MOST_STEPS { f64::from(base) * falloff * armor } else { hit.damage.into() }
    };
    let curve = |target: Target, until: f64| {
        let distances = (0..=SAMPLES).map(move |index| until * f64::from(index) / f64::from(SAMPLES));
        distances.map(move |distance| [distance, height(target.hit(rules, blast, distance))])
    };
    // Health far above the damage would flatten the curve.
    let health = target.health.filter(|&health| health <= peak.saturating_mul(2));
    let reach = range.max(distance.unwrap_or(0.0));

    let x = Axis::new("Distance (m)", 0.0, reach.max(0.1));
    let y = Axis::new("Damage", 0.0, peak.max(health.unwrap_or(0)).max(10).into());
    let mut chart = Chart::new(&trial.title(), &trial.verdict(), rules, x, y);
    if let Some(radius) = target.lethal_radius(rules, blast) {
        let outline = curve(target, radius).chain([[radius, 0.0], [0.0, 0.0]]);
        chart.area(outline, &format!("One hit is enough within {radius} m"));
    }
    if let Some(health) = health {
        chart.line(Ink::Warm, [[0.0, health.into()], [reach, health.into()]], &format!("{health} health"));
    }
    if let Some(bare) = bare {
        chart.line(Ink::Faint, curve(bare, range), "Damage before armour");
    }
    let base = blast.damage[target.kind];
    let armor = bare.map(|_| format!(" × {} for armour", rounded(target.armor, 4))).unwrap_or_default();
    let formula = format!("Damage: {base} × ({}){armor}, rounded down", trial.falloff_formula("distance"));
    chart.line(Ink::Main, curve(target, range), &formula);
    if let Some(row) = distance.map(|distance| trial.row(distance)) {
        let hits = row.hits.map(|hits| format!(", {}", count(hits as usize, "hit"))).unwrap_or_default();
        let label = format!("At {} m: {} damage{hits}", row.distance, row.damage);
        chart.dot(Ink::Main, [row.distance, row.damage.into()], &label);
    }
    chart
}
