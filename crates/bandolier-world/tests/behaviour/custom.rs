//! Useables that a game adds.

use crate::prelude::*;

/// Hums until halfway, and is then used up with a shout.
struct Horn;

impl Useable for Horn {
    fn start(&self, using: &UseContext<'_>) -> Result<(), Refusal> {
        if using.geometry().is_safe(using.position()) { Err(Refusal::SafeZone) } else { Ok(()) }
    }

    fn commit_percent(&self) -> u8 {
        50
    }

    fn sustain(&self, using: &mut UseContext<'_>) {
        using.signal("hum", 0.0);
    }

    fn commit(&self, using: &mut UseContext<'_>) {
        using.noise(48.0);
        using.consume();
    }
}

fn with_horns(count: u32) -> (Sim, PlayerId) {
    let (mut sim, ash) = Sim::solo();
    sim.game.engine.add_useable("Consumeable", Horn);
    sim.give(ash, "Bandage", count);
    sim.hold(ash, "Bandage");
    (sim, ash)
}

#[test]
fn it_gets_the_stages_and_commit_point_of_any_useable() {
    let (mut sim, ash) = with_horns(2);
    sim.act(ash, Secondary);
    sim.run(24);
    sim.act(ash, PutAway);
    assert_eq!((sim.count(ash, "Bandage"), ticks!(sim, Event::Signal { .. }).len()), (2, 25));

    sim.hold(ash, "Bandage");
    let pressed = sim.act(ash, Primary);
    assert_eq!(until!(sim, Event::Noise { radius: 48.0, .. }), pressed + 26);
    assert_eq!(sim.send(ash, PutAway), Err(Refusal::Busy));
    assert_eq!(until!(sim, Event::UseEnded { .. }), pressed + 51);
    assert_eq!((sim.count(ash, "Bandage"), sim.phase(ash)), (1, Some(Phase::Idle)));
}

#[test]
fn using_up_a_stack_draws_the_next() {
    let (mut sim, ash) = with_horns(1);
    sim.apply(Input::Give(ash, marked("Bandage", 1), 1));
    for phase in [Some(Phase::Equipping), None] {
        sim.use_item(ash, "Bandage");
        assert_eq!(sim.phase(ash), phase);
    }
}

#[test]
fn it_can_refuse_and_an_unregistered_one_does_nothing() {
    let (mut sim, ash) = with_horns(1);
    sim.game.world.add_safe_zone(SafeZone::new(Vec3::ZERO, 1.0));
    assert_eq!(sim.send(ash, Primary), Err(Refusal::SafeZone));

    let (mut sim, ash) = Sim::solo();
    sim.hold(ash, "Bandage");
    assert_eq!(sim.send(ash, Primary), Err(Refusal::NoSuchAction));
}
