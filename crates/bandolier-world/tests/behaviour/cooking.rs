//! Throwables whose fuse starts at the press.

use bandolier::Command::Release;
use bandolier::items::{Catalog, ItemSource};

use crate::prelude::*;

/// Ticks from the press to the blast.
const FUSE: u64 = 201;

/// A player who has just lit the first of two, and the tick on which they did.
fn cooking(sim: &mut Sim) -> (PlayerId, u64) {
    let ash = sim.join("ash", Vec3::ZERO);
    sim.give(ash, "Cooker", 2);
    sim.hold(ash, "Cooker");
    (ash, sim.act(ash, Primary))
}

/// The one blast is on time and credited, and it cost one item. Returns where it was.
#[track_caller]
fn blast(sim: &mut Sim, ash: PlayerId, pressed: u64) -> Vec3 {
    sim.run_to(pressed + 2 * FUSE);
    assert_eq!(ticks!(sim, Event::Exploded(Explosion { instigator, .. }) if instigator == Some(ash)), [pressed + FUSE]);
    assert_eq!(sim.count(ash, "Cooker") + sim.on_ground("Cooker"), 1);
    assert_eq!(seen!(sim, Event::ItemDestroyed { count, reason, .. } => (count, reason)), [(1, DestroyReason::Thrown)]);
    assert_eq!((sim.game.engine.cooking().len(), sim.game.engine.projectiles().len()), (0, 0));
    seen!(sim, Event::Exploded(explosion) => explosion.at)[0]
}

#[test]
fn the_fuse_starts_at_the_press_and_the_swing_at_the_release() {
    let mut sim = Sim::new();
    let (ash, pressed) = cooking(&mut sim);
    assert_eq!(sim.player(ash).hand().unwrap().fuse_ends_at(), Some(Tick(pressed + FUSE)));
    sim.act(ash, Release(Button::Secondary));
    sim.run(100);
    assert_eq!(sim.phase(ash), Some(Phase::Using(Action::Cook(Swing::Strong))));

    let released = sim.act(ash, Release(Button::Primary));
    assert_eq!(sim.phase(ash), Some(Phase::Using(Action::Swing(Swing::Strong))));
    assert_eq!(until!(sim, Event::Thrown { .. }), released + 31);
    assert!(blast(&mut sim, ash, pressed).x > 10.0);
    assert_eq!(ticks!(sim, Event::UseEnded { .. }), [released + 51]);
    assert_eq!((ticks!(sim, Event::Fumbled { .. }).len(), sim.phase(ash)), (0, Some(Phase::Idle)));
}

#[test]
fn the_secondary_button_cooks_a_weak_throw_and_other_throwables_ignore_a_release() {
    let (mut sim, ash) = Sim::solo();
    for name in ["Cooker", "Frag"] {
        sim.hold(ash, name);
        sim.game.submit(ash, Secondary);
        let pressed = sim.act(ash, Release(Button::Secondary));
        assert_eq!(until!(sim, Event::Thrown { .. }), pressed + 31);
        until!(sim, Event::UseEnded { .. });
    }
    let velocities = seen!(sim, Event::Thrown { velocity, .. } => velocity);
    assert_eq!(velocities[0], velocities[1]);
    sim.kill(ash);
    sim.act(ash, Release(Button::Primary));
}

#[test]
fn held_too_long_it_goes_off_wherever_the_hand_has_got_to() {
    for release_after in [None, Some(FUSE - 31)] {
        let mut sim = Sim::new();
        let (ash, pressed) = cooking(&mut sim);
        sim.apply(Input::Steer(ash, Steer::walk(Vec2::X)));
        if let Some(ticks) = release_after {
            sim.run_to(pressed + ticks);
            sim.act(ash, Release(Button::Primary));
        }
        let at = blast(&mut sim, ash, pressed);
        let died = seen!(sim, Event::Died(death) => death.at);
        assert_near(at, died[0] + Vec3::Y * 1.22, 0.01);
        assert!(at.x > 10.0);
        assert_eq!(ticks!(sim, Event::Fumbled { overcooked: true, .. }), [pressed + FUSE]);
        assert_eq!(ticks!(sim, Event::Thrown { .. }), NEVER);
    }
}

#[test]
fn the_preview_of_a_cooked_throw_ends_where_it_goes_off() {
    let mut sim = Sim::new();
    let (ash, pressed) = cooking(&mut sim);
    let preview = |sim: &Sim| sim.game.engine.held_trajectory(ash, Swing::Weak, &sim.game.world);
    sim.act(ash, Aim(vec3(1.0, 1.0, 0.0)));
    sim.run(130);
    let path = preview(&sim);
    sim.act(ash, Release(Button::Primary));
    sim.run(20);
    assert_eq!(preview(&sim), path);
    until!(sim, Event::Thrown { .. });
    assert_eq!(preview(&sim), []);
    assert_eq!(Some(&blast(&mut sim, ash, pressed)), path.last().filter(|end| end.y > 5.0));

    let pressed = sim.act(ash, Primary);
    sim.run_to(pressed + FUSE - 32);
    assert_eq!(preview(&sim).len(), 3);
    sim.tick();
    assert_eq!(preview(&sim), [], "it is too late to throw it");
}

#[test]
fn once_lit_it_cannot_be_put_back() {
    let mut sim = Sim::new();
    let (ash, pressed) = cooking(&mut sim);
    sim.give(ash, "Frag", 1);
    let cooker = item("Cooker").into();
    let moved = Command::Move(cooker, cell(Page::Hands, 4, 2));
    for command in [PutAway, Equip(item("Frag").into()), Command::Drop(cooker), moved, Primary, Secondary] {
        assert_eq!(sim.send(ash, command), Err(Refusal::Busy), "{command:?}");
        assert_eq!(sim.game.engine.refusals()[0].limit, None, "no length of the item's has run out");
    }
    blast(&mut sim, ash, pressed);
}

#[test]
fn it_falls_lit_from_a_player_who_dies_or_leaves() {
    let endings: [fn(&mut Sim, PlayerId); 3] =
        [|sim, ash| sim.kill(ash), |sim, ash| sim.apply(Input::Leave(ash)), |sim, _| _ = sim.rejoin("ash")];
    for (ending, linger) in endings.into_iter().flat_map(|ending| [(ending, 0), (ending, 10_000)]) {
        let mut sim = Sim::with(|rules| rules.linger = Millis(linger));
        let (ash, pressed) = cooking(&mut sim);
        let zombie = sim.spawn(TargetKind::Zombie, x(2.0), 100);
        sim.run(50);
        ending(&mut sim, ash);
        assert_near(blast(&mut sim, ash, pressed), Vec3::Y * 0.1, 0.02);
        assert_eq!(ticks!(sim, Event::Fumbled { overcooked: false, .. }), [pressed + 51]);
        assert_eq!(seen!(sim, Event::Died(death) if death.target == zombie => death.killer), [Some(ash)]);
    }
}

#[test]
fn carried_into_a_safe_zone_it_is_dropped_and_not_thrown() {
    let mut sim = Sim::new();
    let (ash, pressed) = cooking(&mut sim);
    sim.game.world.add_safe_zone(SafeZone::new(Vec3::ZERO, 3.0));
    sim.act(ash, Release(Button::Primary));
    until!(sim, Event::Refused { reason: Refusal::SafeZone, .. });
    assert_near(blast(&mut sim, ash, pressed), Vec3::Y * 0.1, 0.02);
    assert_eq!(sim.send(ash, Primary), Err(Refusal::SafeZone));
}

#[test]
fn a_hook_edits_it_once_however_it_leaves_the_hand() {
    struct Muffle;
    impl Hooks for Muffle {
        fn projectile_spawned(&mut self, _: &Player, projectile: &mut Projectile, view: &View<'_>) {
            let blast =
                projectile.blast.get_or_insert(Box::new(view.catalog()[projectile.item].blast().unwrap().clone()));
            blast.range /= 2.0;
        }
    }
    for throws in [true, false] {
        let mut sim = Sim::new();
        sim.hooks = Box::new(Muffle);
        let (ash, pressed) = cooking(&mut sim);
        if throws {
            sim.act(ash, Release(Button::Primary));
        }
        blast(&mut sim, ash, pressed);
        assert_eq!(seen!(sim, Event::Exploded(explosion) => explosion.range), [4.0]);
    }
}

#[test]
fn a_reload_that_changes_it_drops_it_with_its_fuse() {
    let mut sim = Sim::new();
    let (ash, pressed) = cooking(&mut sim);
    let edit = |it: &ItemSource| ItemSource::new(it.path(), it.text().replace("Cookable true", "Cookable false"));
    sim.game.engine.reload(Reload::new(Catalog::from_sources(CATALOG.sources().iter().map(edit)).0)).unwrap();
    assert_near(blast(&mut sim, ash, pressed), Vec3::Y * 0.1, 0.02);
}
