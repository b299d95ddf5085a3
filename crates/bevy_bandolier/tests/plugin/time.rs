use std::time::Duration;

use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::rig::{Host, Rig};

fn frames_to_wear(meddle: impl FnOnce(&mut Time<Virtual>)) -> u64 {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.draw("Vest");
    meddle(&mut rig.app.world_mut().resource_mut());
    rig.ask(Intent::Primary);
    (1..200).find(|_| (rig.frames(1), rig.get::<Wears>(rig.player).is_some()).1).expect("the vest should be worn")
}

#[test]
fn virtual_time_does_not_change_a_wear() {
    assert_eq!(frames_to_wear(|_| {}), 52);
    assert_eq!(frames_to_wear(|time| time.pause()), 52);
    assert_eq!(frames_to_wear(|time| time.set_relative_speed(8.0)), 52);
}

#[test]
fn a_press_acts_once_at_any_frame_rate() {
    for millis in [1, 7, 500] {
        let mut rig = Rig::new(Host::BuiltIn);
        let smoke = rig.draw("Smoke");
        rig.app.world_mut().write_message(Give::new(rig.player, smoke, 2));
        rig.set_frame_time(Duration::from_millis(millis));
        let before = rig.ticks();
        rig.ask(Intent::Primary);
        rig.frames(3500 / millis as u32);
        assert_eq!(rig.ticks() - before, 175);
        assert_eq!((rig.all::<Smoke>().len(), rig.get::<Carrying>(rig.player).unwrap().count(smoke)), (1, 2));
    }
}

#[test]
fn requests_from_after_tick_act_on_the_next_tick_of_a_slow_frame() {
    let mut rig = Rig::new(Host::BuiltIn);
    let (player, cap) = (rig.player, rig.item("Cap"));
    rig.app.add_systems(AfterTick, move |held: Query<&HeldItem>, mut requests: MessageWriter<Request>| {
        requests.write_batch(
            held.iter().filter(|it| it.phase == Phase::Idle).map(|_| Request::new(player, Intent::Primary)),
        );
    });
    rig.app.world_mut().write_message(Give::new(player, cap, 1));
    rig.ask(Intent::Equip(cap.into()));
    rig.set_frame_time(Duration::from_millis(1600));
    rig.frames(1);
    assert_eq!(rig.all::<Garment>().len(), 1);
}

#[test]
fn walking_is_smooth_between_ticks() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.app.world_mut().entity_mut(rig.player).insert(Walk::new(Vec2::X));
    rig.frames(20);
    rig.set_frame_time(Duration::from_millis(5));
    let places: Vec<_> =
        (0..12).map(|_| (rig.frames(1), rig.get::<Transform>(rig.player).unwrap().translation.x).1).collect();
    assert!(places.windows(2).all(|pair| (pair[1] - pair[0] - 4.5 * 0.005).abs() < 1e-4), "{places:?}");
}

#[test]
fn a_tap_of_jump_counts_in_a_frame_with_no_tick() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.set_frame_time(Duration::from_millis(5));
    let before = rig.ticks();
    rig.app.world_mut().entity_mut(rig.player).insert(Walk::default().jumping(true));
    rig.frames(1);
    assert_eq!(rig.ticks(), before);
    rig.app.world_mut().entity_mut(rig.player).insert(Walk::default());
    rig.frames(20);
    assert!(rig.get::<Motion>(rig.player).unwrap().position.y > 0.1);
}

#[derive(Resource)]
struct Paused;

#[test]
fn a_pause_keeps_requests_and_piles_up_nothing_else() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.app.configure_sets(RunFixedMainLoop, BandolierSystems::Tick.run_if(not(resource_exists::<Paused>)));
    rig.draw("Frag");
    rig.game().log_inputs();
    let before = rig.ticks();
    rig.app.insert_resource(Paused);
    rig.ask(Intent::Primary);
    rig.frames(500);
    rig.app.world_mut().remove_resource::<Paused>();
    rig.frames(1);
    assert_eq!(rig.ticks(), before + 1);
    assert!(rig.game().inputs().len() < 10);
    rig.until(|event| matches!(event, GameEvent::Thrown { .. }));
}

#[test]
fn a_frame_catches_up_on_two_seconds_at_most() {
    for (seconds, ticks) in [(1, 50), (2, 100), (3600, 100)] {
        let mut rig = Rig::new(Host::BuiltIn);
        let before = rig.ticks();
        rig.set_frame_time(Duration::from_secs(seconds));
        rig.frames(1);
        assert_eq!(rig.ticks() - before, ticks);
    }
}

#[derive(Resource, Default)]
struct EarlyReads(usize);

#[test]
fn events_do_not_pile_up_while_virtual_time_stands_still() {
    let stops: [fn(&mut Time<Virtual>); 2] = [|time| time.pause(), |time| time.set_relative_speed(0.0)];
    for stop in stops {
        let mut rig = Rig::new(Host::BuiltIn);
        rig.app.init_resource::<EarlyReads>().add_systems(
            PreUpdate,
            |mut events: MessageReader<Happened>, mut reads: ResMut<EarlyReads>| {
                reads.0 += events.read().filter(|it| matches!(it.event, GameEvent::Refused { .. })).count();
            },
        );
        for frame in 0..100 {
            if frame == 5 {
                stop(&mut rig.app.world_mut().resource_mut());
            }
            rig.ask(Intent::Primary);
            rig.frames(1);
        }
        let world = rig.app.world();
        assert!(world.resource::<Messages<Happened>>().len() <= 2 && world.resource::<Messages<Request>>().len() <= 2);
        rig.frames(1);
        assert_eq!(rig.app.world().resource::<EarlyReads>().0, 100, "a reader that runs before the tick misses none");
    }
}
