//! A game's own useables, and cooking.

use std::time::Duration;

use bandolier::{Action, Cause, Damage, Hit, Millis, Objection, Signal, Sweep, UseContext, UsePlan, Useable, Useables};
use bandolier_net::memory::Conditions;
use bevy::prelude::*;
use bevy_bandolier::StandardController;
use bevy_bandolier::prelude::*;

use crate::party::{Party, level, new_game};
use crate::rig::{Host, Rig, on_both_hosts};

on_both_hosts!(a_grenade_is_cooked_until_its_button_is_released, a_held_use_has_its_own_length_and_state);

const SHOTS: u8 = 200;

/// It is drawn while the button is held, and counts its shots.
struct Bow;

impl Useable for Bow {
    fn is_predicted(&self) -> bool {
        true
    }

    fn plan(&self, _: &UseContext<'_>) -> Result<UsePlan, Objection> {
        Ok(UsePlan::new(Millis(100)).until_release().commit_at_once())
    }

    fn commit(&self, using: &mut UseContext<'_>) {
        let hit = using.cast(Sweep::ray(using.eye(), using.player().aim(), 50.0));
        if let Some(Hit { body, kind: Some(kind), .. }) = hit {
            using.hurt(Damage::new(body, kind, 1, Cause::Other));
        }
        using.set_record(SHOTS, &[using.record(SHOTS).map_or(1, |shots| shots[0] + 1)]).unwrap();
        using.emit(Signal::new("twang").at(using.eye()));
    }
}

fn held<C: Component>(rig: &Rig) -> &C {
    rig.get(**rig.get::<Holds>(rig.player).unwrap()).unwrap()
}

fn a_grenade_is_cooked_until_its_button_is_released(host: Host) {
    let mut rig = Rig::new(host);
    rig.aim(Vec3::new(1.0, 0.5, 0.0));
    rig.draw("Cooker");
    rig.ask(Intent::Primary);
    rig.frames(1);
    let lit = rig.ticks();
    rig.ask(Intent::ReleaseSecondary);
    rig.frames(129);
    let hand = *held::<HeldItem>(&rig);
    assert_eq!((hand.phase, hand.length), (Phase::Using(Action::Cook(Swing::Strong)), None));
    let end = *rig.get::<Viewpoint>(rig.player).unwrap().arc().last().unwrap();

    rig.ask(Intent::ReleasePrimary);
    rig.frames(1);
    let hand = *held::<HeldItem>(&rig);
    assert_eq!((hand.length, hand.lit_at.map(|it| it.0)), (Some(Millis(1000)), Some(lit)));
    let blast = rig.until(|event| matches!(event, GameEvent::Exploded(_))).at.unwrap();
    assert!(end.y > 3.0 && blast.distance(end) < 0.01, "the arc ended at {end}, and it went off at {blast}");
    assert_eq!(rig.ticks() - lit, 201);
}

fn a_held_use_has_its_own_length_and_state(host: Host) {
    let mut rig = Rig::new(host);
    rig.engine().add_useable("Consumeable", Bow);
    rig.draw("Bandage");
    rig.ask(Intent::Primary);
    rig.frames(100);
    assert_eq!((held::<HeldItem>(&rig).length, held::<HeldState>(&rig).state.record(SHOTS)), (None, None));
    rig.ask(Intent::ReleasePrimary);
    let twang = rig.until(|event| matches!(event, GameEvent::Signal { .. }));
    assert_eq!((twang.actor, twang.at.is_some()), (Some(rig.player), true));
    let hand = held::<HeldItem>(&rig);
    assert_eq!((hand.length, hand.since.0), (Some(Millis(100)), rig.ticks()));
    assert_eq!(held::<HeldState>(&rig).state.record(SHOTS), Some(&[1][..]));
}

#[test]
fn a_hook_can_veto_in_its_own_words() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.app.add_attempt_hook(|hook: Attempting| match hook.attempt {
        Attempt::Throw { .. } => hook.veto("not indoors"),
        Attempt::Drop { .. } => Verdict::Veto,
        _ => Verdict::Allow,
    });
    let frag = rig.draw("Frag");
    for (intent, words) in
        [(Intent::Primary, "not indoors"), (Intent::Drop(frag.into()), "the game doesn't allow that")]
    {
        rig.ask(intent);
        let refusal = rig.until(|event| matches!(event, GameEvent::Refused { .. }));
        assert_eq!(refusal.event.refusal_message().unwrap(), words);
    }
}

#[test]
fn a_client_of_an_avian_server_predicts_its_shots_and_hits_what_it_sees() {
    let mut game = new_game(StandardController::default());
    game.kit.carries = vec![(game.engine.catalog().find("Bandage").unwrap().into(), 1)];
    game.engine.add_useables(&Useables::new().with("Consumeable", Bow));
    let link = Conditions::new(Duration::from_millis(75), Duration::ZERO, 0.0);
    let mut party = Party::serve(game, None, default(), link, level);
    party.join("Ash");
    party.join("Bo");
    party.clients[1].walk(Walk::new(Vec2::NEG_X));
    party.use_item(0, "Bandage", Vec3::X, Intent::ReleasePrimary);
    party.frames(100);

    let bo = party.clients[0].named("Bo");
    for shot in 1..=10 {
        party.clients[1].walk(Walk::new(if shot % 2 == 0 { Vec2::Y } else { Vec2::NEG_Y }));
        party.frames(40);
        let ash = &mut party.clients[0];
        ash.aim(ash.feet(bo) + Vec3::Y - (ash.feet(ash.player) + Vec3::Y * bandolier::EYE_HEIGHT));
        ash.ask(Intent::Primary);
        ash.ask(Intent::ReleasePrimary);
        party.frames(2);
        assert_eq!(held::<HeldState>(&party.clients[0]).state.record(SHOTS), Some(&[shot][..]));
    }
    party.frames(30);
    let bo = &party.clients[1];
    assert_eq!(bo.get::<Health>(bo.player).unwrap().current, 90);
}
