//! Useables that a game adds.

use crate::prelude::*;

/// Hums until halfway, and is then used up with a shout.
struct Horn;

impl Useable for Horn {
    fn start(&self, using: &UseContext<'_>) -> Result<(), Refusal> {
        if using.view().is_safe(using.position()) { Err(Refusal::SafeZone) } else { Ok(()) }
    }

    fn commit_percent(&self, _: &UseContext<'_>) -> u8 {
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

#[test]
fn a_name_is_matched_in_any_case_and_a_built_in_one_matches_nothing() {
    let (mut sim, ash) = Sim::solo();
    assert_eq!(
        ["Throwable", "Trumpet", "CONSUMEABLE"].map(|name| sim.game.engine.add_useable(name, Horn) > 0),
        [false, false, true]
    );
    sim.hold(ash, "Bandage");
    sim.act(ash, Primary);
}

#[test]
fn a_hook_can_veto_it() {
    struct Quiet;
    impl Hooks for Quiet {
        fn attempt(&mut self, _: &Player, attempt: &Attempt<'_>, _: &View<'_>) -> Verdict {
            if matches!(attempt, Attempt::Use { button: Button::Primary, .. }) { Verdict::Veto } else { Verdict::Allow }
        }
    }
    let (mut sim, ash) = with_horns(1);
    sim.hooks = Box::new(Quiet);
    assert_eq!([Primary, Secondary].map(|press| sim.send(ash, press)), [Err(Refusal::Vetoed), Ok(())]);
}

#[test]
fn a_gun_hurts_on_the_tick_of_its_shot_and_gets_the_credit() {
    struct Gun;
    impl Useable for Gun {
        fn commit(&self, using: &mut UseContext<'_>) {
            let own = |body, _| Some(body) == using.player().body();
            let shot = Sweep::ray(using.position() + Vec3::Y, using.player().aim(), 50.0).with_mobiles(true);
            if let Some(Hit { body, kind: Some(kind), .. }) = using.view().sweep(&shot.ignoring(&own)) {
                using.hurt(Damage::new(body, kind, 100, Cause::Other));
            }
        }
    }
    let (mut sim, ash) = Sim::solo();
    sim.game.engine.add_useable("Consumeable", Gun);
    let zombie = sim.spawn(TargetKind::Zombie, x(9.0), 100);
    sim.use_item(ash, "Bandage");
    assert_eq!(ticks!(sim, Event::Died(_)), ticks!(sim, Event::UseEnded { .. }));
    assert_eq!(
        seen!(sim, Event::Died(it) => (it.target, it.killer, it.item)),
        [(zombie, Some(ash), Some(item("Bandage")))]
    );
}
