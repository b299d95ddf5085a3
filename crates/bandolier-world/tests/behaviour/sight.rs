//! The five looks of a charge, for whoever holds a detonator.

use ChargeState::{Detonating, InRange, Normal, Selected, Targeted};

use crate::prelude::*;

fn look<const N: usize>(sight: &mut ChargeSight, sim: &Sim, player: PlayerId, at: [BodyId; N]) -> [ChargeState; N] {
    sight.update(&sim.game.engine, player, &sim.game.world);
    at.map(|charge| sight.state(charge))
}

fn at_eye_level(along: f32, aside: f32) -> Vec3 {
    vec3(along, EYE_HEIGHT, aside)
}

#[test]
fn a_charge_goes_through_all_five_states() {
    let ((mut sim, ash), sight) = (Sim::solo(), &mut ChargeSight::default());
    sim.thin_wall(5.0);
    let mut build = |at, owner| sim.build("Cracker", at, owner);
    let charges = [build(at_eye_level(10.0, 0.0), Some(ash)), build(x(-9.0), Some(ash)), build(x(9.0), None)];
    sim.hold(ash, "Frag");
    assert_eq!(look(sight, &sim, ash, charges), [Normal; 3]);
    sim.hold(ash, "Detonator");
    assert_eq!(look(sight, &sim, ash, charges), [Targeted, InRange, Normal]);

    assert_eq!(sight.toggle(), Some(Select(charges[0])));
    sim.act(ash, Secondary);
    assert_eq!(look(sight, &sim, ash, charges), [Selected, InRange, Normal]);
    assert_eq!(sight.toggle(), Some(Deselect(charges[0])));

    sim.act(ash, Primary);
    assert_eq!(look(sight, &sim, ash, charges), [Detonating, InRange, Normal]);
    until!(sim, Event::UseEnded { .. });
    assert_eq!(look(sight, &sim, ash, charges), [Normal, InRange, Normal]);
    sim.act(ash, PutAway);
    assert_eq!((look(sight, &sim, ash, charges), sight.target()), ([Normal; 3], None));
}

#[test]
fn the_target_is_the_best_aligned_above_the_cosine() {
    let ((mut sim, ash), sight) = (Sim::solo(), &mut ChargeSight::default());
    sim.hold(ash, "Detonator");
    // The cosine of 0.98 lies 2.03 m aside at 10 m.
    let wide = sim.build("Cracker", at_eye_level(10.0, 2.1), Some(ash));
    assert_eq!(look(sight, &sim, ash, [wide]), [InRange]);
    let near = sim.build("Cracker", at_eye_level(10.0, 2.0), Some(ash));
    assert_eq!(look(sight, &sim, ash, [near]), [Targeted]);
    let aligned = sim.build("Cracker", at_eye_level(50.0, 2.0), Some(ash));
    assert_eq!(look(sight, &sim, ash, [wide, near, aligned]), [InRange, InRange, Targeted]);
}

#[test]
fn the_range_is_scanned_again_after_more_than_a_metre() {
    let ((mut sim, ash), sight) = (Sim::solo(), &mut ChargeSight::default());
    let charges = [63.5, -64.5].map(|z| sim.build("Cracker", Vec3::Z * z, Some(ash)));
    sim.hold(ash, "Detonator");
    for (z, states) in [(0.0, [InRange, Normal]), (-0.9, [InRange, Normal]), (-1.1, [Normal, InRange])] {
        sim.teleport(ash, Vec3::Z * z);
        assert_eq!(look(sight, &sim, ash, charges), states);
    }
}
