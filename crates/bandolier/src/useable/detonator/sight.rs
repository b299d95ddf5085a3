//! What the holder of a detonator sees on charges.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::items::UseableKind;
use crate::{BodyId, Command, Engine, Geometry, Phase, PlayerId, Rules};

/// Metres that the holder moves before the charges in range are looked up again.
const RESCAN_DISTANCE: f32 = 1.0;

/// How a charge should be drawn for the local player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ChargeState {
    /// As it is: not theirs, out of range, or no detonator is held.
    #[default]
    Normal,
    /// Theirs and in range: a yellow glow.
    InRange,
    /// Aimed at: a red outline.
    Targeted,
    /// Selected, at any distance: a mark. It may also be the [`target`](ChargeSight::target).
    Selected,
    /// Waiting its turn in a cascade: a flash.
    Detonating,
}

/// Keeps the [`ChargeState`] of each charge for one player. It belongs on that player's machine.
#[derive(Clone, Debug, Default)]
pub struct ChargeSight {
    /// Where the holder stood, and which charges existed, at the last scan.
    scan: Option<(Vec3, u64)>,
    in_range: Vec<(BodyId, Vec3)>,
    target: Option<BodyId>,
    states: FxHashMap<BodyId, ChargeState>,
}

impl ChargeSight {
    /// Brings the states up to date. Call it after each tick.
    pub fn update(&mut self, engine: &Engine, player: PlayerId, geometry: &dyn Geometry) {
        self.states.clear();
        self.target = None;
        if self.look(engine, player, geometry).is_none() {
            self.scan = None;
        }
    }

    /// How to draw one charge.
    pub fn state(&self, charge: BodyId) -> ChargeState {
        self.states.get(&charge).copied().unwrap_or_default()
    }

    /// The charge that the secondary button would toggle.
    pub fn target(&self) -> Option<BodyId> {
        self.target
    }

    /// The command that toggles exactly the charge shown as the target, whatever the server's view of the aim.
    pub fn toggle(&self) -> Option<Command> {
        let charge = self.target?;
        let selected = self.state(charge) == ChargeState::Selected;
        Some(if selected { Command::Deselect(charge) } else { Command::Select(charge) })
    }

    fn look(&mut self, engine: &Engine, player: PlayerId, geometry: &dyn Geometry) -> Option<()> {
        let player = engine.player(player)?;
        let hand =
            player.hand().filter(|hand| engine.catalog()[hand.item()].useable == Some(UseableKind::Detonator))?;
        let body = player.body()?;
        let (feet, eye) = (geometry.pose(body)?.position, geometry.eye(body)?);

        let bodies = &engine.scene.bodies;
        let revision = bodies.charge_revision();
        if self.scan.is_none_or(|(at, seen)| seen != revision || at.distance(feet) > RESCAN_DISTANCE) {
            self.scan = Some((feet, revision));
            bodies.owned_charges(player, feet, engine.rules().detonator_range, &mut self.in_range);
        }
        if !matches!(hand.phase(), Phase::Using(_)) {
            self.target = best_target(&self.in_range, eye, player.aim(), engine.rules());
        }

        self.states.extend(self.in_range.iter().map(|&(charge, _)| (charge, ChargeState::InRange)));
        if let Some(target) = self.target {
            self.states.insert(target, ChargeState::Targeted);
        }
        self.states.extend(hand.selected().iter().map(|&charge| (charge, ChargeState::Selected)));
        self.states.extend(hand.queued().iter().map(|&charge| (charge, ChargeState::Detonating)));
        Some(())
    }
}

/// The charge best aligned with the aim, through walls too. Ties go to the lowest id.
pub(crate) fn best_target(charges: &[(BodyId, Vec3)], eye: Vec3, aim: Vec3, rules: &Rules) -> Option<BodyId> {
    charges
        .iter()
        .map(|&(charge, at)| (charge, (at - eye).normalize_or_zero().dot(aim)))
        .filter(|&(_, cosine)| cosine > rules.target_cosine)
        .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)))
        .map(|(charge, _)| charge)
}
