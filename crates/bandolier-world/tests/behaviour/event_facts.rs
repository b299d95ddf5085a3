//! Whom an event is about, where it happened and who is told.

use crate::prelude::*;

#[test]
fn of_a_sticky_bomb() {
    let (mut sim, ash) = Sim::solo();
    let bo = sim.join("bo", x(9.0));
    let (bomb, victim) = (sim.throw(ash, "Sticky_Bomb", Vec3::X), sim.body(bo));
    until!(sim, Event::Died(_));

    let (stuck, at) = seen!(sim, event @ Event::Stuck { at, .. } => (event, at)).remove(0);
    assert_eq!(
        (stuck.actor(), stuck.subject(), stuck.surface()),
        (Some(ash), Some(Subject::Projectile(bomb)), Some(victim))
    );
    assert_eq!((stuck.position(), stuck.audience()), (Some(at), Audience::Witnesses(Place::Point(at))));

    let damaged = seen!(sim, event @ Event::Damaged(_) => event).remove(0);
    assert_eq!((damaged.subject(), damaged.position()), (Some(Subject::Body(victim)), None));
    assert_eq!(damaged.audience(), Audience::Involved { player: Some(ash), victim: Some(victim) });

    let predicted = sim.log.iter().filter(|(_, event)| event.is_predicted()).map(|(_, event)| format!("{event:?}"));
    let names = Vec::from_iter(predicted.map(|text| text.split(' ').next().unwrap().to_owned()));
    assert_eq!(names, ["Equipped", "Ready", "UseStarted", "Thrown", "UseEnded", "PutAway"]);
}
