//! Chests, fires and mines.

use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::rig::{Host, Rig, on_both_hosts};

on_both_hosts!(a_placed_chest_is_opened_filled_and_emptied, a_fire_is_an_entity_while_it_burns);

fn a_placed_chest_is_opened_filled_and_emptied(host: Host) {
    let mut rig = Rig::new(host);
    rig.aim(Vec3::new(1.0, -0.8, 0.0));
    rig.draw("Chest");
    rig.ask(Intent::Primary);
    let chest = rig.until(|event| matches!(event, GameEvent::Placed { .. })).subject.unwrap();
    let frag = rig.engine().catalog().find("Frag").unwrap();
    rig.draw("Frag");
    assert!(rig.get::<Chest>(chest).is_some());

    let mut seen_after = |intent| {
        rig.ask(intent);
        rig.frames(2);
        let inside = rig.get::<LookingInto>(rig.player).map(|open| (open.chest, open.contents.count(frag) > 0));
        (inside, rig.get::<Carrying>(rig.player).unwrap().count(frag) > 0)
    };
    assert_eq!(seen_after(Intent::Open(chest)), (Some((chest, false)), true));
    assert_eq!(seen_after(Intent::Store(chest, frag.into(), None)), (Some((chest, true)), false));
    assert_eq!(seen_after(Intent::Take(chest, frag.into(), None)), (Some((chest, false)), true));
    assert_eq!(seen_after(Intent::Close), (None, true));
}

fn a_fire_is_an_entity_while_it_burns(host: Host) {
    let mut rig = Rig::new(host);
    rig.frames(2);
    let molotov = rig.engine().catalog().find("Molotov").unwrap();
    rig.engine().set_off(molotov, bandolier::Vec3::new(1.0, 1.0, 0.0), None);
    let fire = rig.until(|event| matches!(event, GameEvent::FireStarted { .. })).subject.unwrap();
    assert_eq!(rig.get::<Fire>(fire).unwrap().radius, 3.0);
    assert!(rig.get::<Transform>(fire).unwrap().translation.distance(Vec3::X) < 0.05);
    assert_eq!(rig.until(|event| matches!(event, GameEvent::Damaged(_))).subject, Some(rig.player));
    assert_eq!(rig.until(|event| matches!(event, GameEvent::FireEnded { .. })).subject, Some(fire));
    rig.frames(1);
    assert!(rig.get::<Fire>(fire).is_none());
}
