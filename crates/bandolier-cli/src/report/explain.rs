//! Why a blast, a flash or a noise came out as it did, in words that a reader can check.

use bandolier::blast::{Exposure, flash_strength};
use bandolier::items::Catalog;
use bandolier::{Falloff, Geometry, Outfit, Player, Protection, Rules, TargetKind, Vec3};
use bandolier_world::Game;

use super::LONGEST_NAME;
use crate::numbers::rounded;
use crate::output::fitted;
use crate::story::labels::Labels;

/// The most listeners that one noise names.
const MOST_LISTENERS: usize = 4;

/// With enough decimals that a reader can check the product.
pub(super) fn damage(exposure: Exposure, kind: TargetKind, range: f32, rules: &Rules) -> String {
    let Exposure { distance, base, falloff, armor, .. } = exposure;
    let product = rounded(f64::from(base) * falloff * armor, 3);
    let rounding = if product == f64::from(exposure.damage()) { "" } else { ", rounded down" };
    let armor = if armor == 1.0 { String::new() } else { format!(" × {} armour", rounded(armor, 4)) };
    let share = format!("{} m / {range} m", rounded(distance, 3));
    let is_quadratic = kind == TargetKind::Player && rules.player_falloff == Falloff::Quadratic;
    let curve = if is_quadratic { format!("({share})²") } else { share };
    format!("{base} × {} falloff{armor} = {product}{rounding}; falloff is 1 − {curve}", rounded(falloff, 4))
}

pub(super) fn garments(outfit: &Outfit, catalog: &Catalog) -> String {
    let pieces = outfit.iter().filter(|(slot, _)| slot.stops_blasts()).filter_map(|(_, worn)| {
        let def = &catalog[worn.item.id];
        Some(format!("{} {}", fitted(&def.name, LONGEST_NAME), def.garment()?.explosion_armor))
    });
    let mut pieces: Vec<_> = pieces.collect();
    match 4 - pieces.len() {
        0 => {}
        1 => pieces.push("1 for the bare slot".into()),
        bare => pieces.push(format!("1 for each of {bare} bare slots")),
    }
    format!("; armour is the mean of {}", pieces.join(", "))
}

pub(super) fn protection(reason: Protection, labels: &Labels) -> String {
    match reason {
        Protection::Cover(cover) => format!("blocked by {}", fitted(labels.body(cover), LONGEST_NAME)),
        Protection::SafeZone => "in a safe zone".into(),
        Protection::PvpOff => "PvP is off".into(),
        Protection::BlastProof => "blast proof".into(),
        Protection::Negligible => "less than 1 after falloff and armour".into(),
        _ => "spared by the game".into(),
    }
}

/// How a flash reaches one player's eye.
pub(super) struct Glance {
    /// Metres.
    pub(super) distance: f32,
    /// Of the angle between their aim and the flash.
    cosine: f32,
}

impl Glance {
    /// `None` for a player who is out of range or out of the world.
    pub(super) fn new(game: &Game, player: &Player, flash: Vec3) -> Option<Self> {
        let (direction, distance) = (flash - game.world.eye(player.body()?)?).normalize_and_length();
        let cosine = if distance > 0.0 { direction.dot(player.aim()).clamp(-1.0, 1.0) } else { 1.0 };
        (distance < game.engine.rules().flash_range).then_some(Self { distance, cosine })
    }

    fn degrees(&self) -> f32 {
        libm::acosf(self.cosine).to_degrees()
    }

    pub(super) fn why_spared(&self, rules: &Rules) -> String {
        if flash_strength(rules, self.distance, self.cosine) > 0.0 {
            "behind cover, or in a safe zone".into()
        } else {
            format!("looking {:.0}° away from it", self.degrees())
        }
    }

    pub(super) fn why_dazzled(&self, rules: &Rules) -> String {
        let by_distance = rounded(flash_strength(rules, self.distance, 1.0), 2);
        let by_angle = rounded(flash_strength(rules, 0.0, self.cosine), 2);
        let (full, none) = (rules.flash_full_range, rules.flash_range);
        format!(
            "{by_distance} for distance (1 within {full} m, 0 at {none} m) × {by_angle} for looking {:.0}° away from it",
            self.degrees()
        )
    }
}

/// What makes a noise that no blast or flash made: a distraction, or else the hands of a player.
pub(super) fn noise_maker(game: &Game, at: Vec3, labels: &Labels) -> String {
    if let Some(projectile) = game.engine.projectiles().find(|it| it.flight.position == at) {
        return labels.item(projectile.item).to_owned();
    }
    let distance = |player: &Player| Some(game.world.character(player.body()?)?.motion.position.distance(at));
    let near = game.engine.players().filter_map(|player| Some((distance(player).filter(|&it| it < 0.5)?, player.id())));
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map_or("something", |(_, player)| labels.player(player)).to_owned()
}

/// The zombies and animals in earshot. Walls stop no noise.
pub(super) fn listeners(game: &Game, at: Vec3, radius: f32, labels: &Labels) -> String {
    let beasts = game.world.characters().filter(|(_, it)| it.kind != TargetKind::Player && it.health > 0);
    let mut near = beasts.filter(|(_, it)| it.motion.position.distance(at) < radius);
    let names: Vec<_> = near.by_ref().take(MOST_LISTENERS).map(|(body, _)| labels.body(body)).collect();
    match near.count() {
        _ if names.is_empty() => "no zombie or animal hears it".into(),
        0 => format!("heard by {}", names.join(", ")),
        more => format!("heard by {} and {more} more", names.join(", ")),
    }
}
