//! Whatever lasts is state, so it doesn't matter when a client arrives.

use bandolier::{Action, Command, Contact, Event, MannequinAction, Phase, Vec3};
use bandolier_net::ServerConfig;
use bandolier_world::Block;

use crate::party::*;
use crate::wired::Wired;

#[test]
fn garments_smoke_charges_and_mannequins_are_there() {
    let mut party = Party::new(bad(), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.build("Charge", at(5.0, 5.0), Some(ash));
    let mannequin = party.build("Mannequin", at(-2.0, 0.0), Some(ash));
    party.net.game.engine.add_to_ground(item("Beans"), 1, at(1.0, 1.0));
    let dress = Command::Mannequin(mannequin, MannequinAction::Add);
    for (name, command) in [("Helmet", Command::Primary), ("Hoodie", dress), ("Smoke", Command::Secondary)] {
        party.hold(ash, name);
        party.submit(ash, command);
        party.run(150);
    }

    let bo = party.join("Bo", at(10.0, 0.0));
    let session = party.session(bo);
    assert_eq!(session.others().next().unwrap().outfit.iter().count(), 1);
    assert_eq!(session.engine().placed(mannequin).unwrap().mannequin.as_ref().unwrap().garments.iter().count(), 1);
    assert_eq!((session.engine().all_placed().count(), session.ground().len()), (2, 1));
    assert_eq!(session.projectiles().next().unwrap().projectile().smoke_radius(session.catalog()), Some(6.0));
    party.assert_in_step(bo, 96.0);

    party.net.disconnect(ash.link);
    let again = party.log_in("Ash");
    assert_eq!(party.session(again).projectiles().len(), 1);
    party.assert_in_step(again, 96.0);
}

#[test]
fn someone_in_the_middle_of_a_use_is_seen_so() {
    let mut party = Party::new(clean(40), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.hold(ash, "Beanie");
    party.submit(ash, Command::Primary);
    party.run(15);
    let bo = party.join("Bo", at(3.0, 0.0));

    let holding = party.session(bo).others().next().unwrap().holding.unwrap();
    assert_eq!((holding.phase, holding), (Phase::Using(Action::Wear), party.player(ash).hand().unwrap().holding()));
    party.run(60);
    assert_eq!(
        (count!(party.heard(bo), Event::UseStarted { .. }), count!(party.heard(bo), Event::Worn { .. })),
        (0, 1)
    );
}

#[test]
fn a_grenade_in_flight_is_there_and_never_passes_its_wall() {
    for (seed, wait) in (0..12).zip((0..).step_by(2)) {
        let mut party = Party::new(bad(), seed);
        party.net.game.world.add_block(Block::solid(at(50.0, 0.0), Vec3::new(0.2, 30.0, 30.0)));
        let ash = party.join("Ash", at(35.0, 0.0));
        party.hold(ash, "Smoke");
        party.submit(ash, Command::Primary);
        party.run(40 + wait);
        let bo = party.join("Bo", at(30.0, 5.0));
        party.until(|party| party.session(bo).projectiles().len() == 1);
        for _ in 0..150 {
            assert!(party.session(bo).projectiles().all(|it| it.position().x < 50.0), "seed {seed}");
            party.run(1);
        }
        party.assert_in_step(bo, 96.0);
    }
}

#[test]
fn a_sticky_grenade_follows_its_target_for_them() {
    let mut party = Party::new(clean(60), 0);
    let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(3.0, 0.0)));
    party.hold(ash, "Sticky_Bomb");
    party.submit(ash, Command::Primary);
    party.until(|party| count!(party.happened, Event::Stuck { .. }) == 1);
    party.steer(bo, walk(0.0, 1.0));
    let cy = party.join("Cy", at(20.0, 0.0));
    party.run(80);

    let session = party.session(cy);
    let (grenade, carrier) =
        (session.projectiles().next().unwrap(), session.world().character(party.body(bo)).unwrap());
    assert!(matches!(grenade.projectile().flight.contact, Contact::Stuck { .. }));
    assert!(carrier.motion.position.z > 4.0 && (grenade.position().z - carrier.motion.position.z).abs() < 0.1);
}

#[test]
fn fires_and_timers_are_there_until_they_end() {
    let mut party = Party::new(bad(), 0);
    party.net.game.engine.set_off(item("Molotov"), at(20.0, 0.0), None);
    let charge = party.build("Timed_Charge", at(0.0, 20.0), None);
    party.run(10);

    let bo = party.join("Bo", at(0.0, 0.0));
    let (session, engine) = (party.session(bo), &party.net.game.engine);
    assert!(session.fires().len() == 1 && session.fires().eq(engine.fires()));
    assert_eq!(session.engine().placed(charge).unwrap().fires_at, Some(bandolier::Tick(251)));
    party.run(450);
    assert_eq!((party.session(bo).fires().len(), party.session(bo).engine().all_placed().count()), (0, 0));
}

#[test]
fn joiners_in_sight_of_thousands_of_things_take_turns_and_miss_nothing() {
    let mut wired = Wired::new(game(), ServerConfig::default());
    for n in 0..6000 {
        wired.game.engine.add_to_ground(item("Beans"), 1, at((n % 80) as f32, (n / 80) as f32));
    }
    let links = ["Ash", "Bo", "Cy", "Di"].map(|name| wired.connect(name));
    for link in links {
        let login = wired.line(link).client.take_message().unwrap();
        wired.server.receive_message(link, &login);
    }
    let playing = |_| {
        wired.game.engine.add_to_ground(item("Beans"), 1, at(1.0, 1.0));
        wired.run(1);
        links.iter().filter(|&&link| wired.line(link).client.session().is_some()).count()
    };
    assert_eq!([(); 6].map(playing), [1, 2, 3, 4, 4, 4]);
    wired.run(2);
    assert_eq!(links.map(|link| wired.session(link).ground().len()), [wired.game.engine.ground().count(); 4]);
}
