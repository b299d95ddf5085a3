//! Use animations are unreliable and skip their owner. What they lead to is reliable.

use bandolier::items::Slot;
use bandolier::{Account, Action, Command, Event, Phase};
use bandolier_net::ServerConfig;

use crate::party::*;
use crate::wired::Wired;

#[test]
fn a_cue_may_be_lost_but_never_comes_twice_and_the_garment_always_arrives() {
    let mut cues = Vec::new();
    for seed in 0..30 {
        let mut party = Party::new(bad(), seed);
        let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(3.0, 0.0)));
        party.hold(ash, "Beanie");
        party.run(50);
        party.submit(ash, Command::Primary);
        party.run(150);

        cues.push(count!(party.heard(bo), Event::UseStarted { action: Action::Wear, .. }));
        assert_eq!(count!(party.heard(ash), Event::UseStarted { .. }), 1, "the owner has only the predicted one");
        assert_eq!(count!(party.heard(bo), Event::Worn { slot: Slot::Hat, effect: true, .. }), 1);
        party.assert_in_step(bo, 96.0);
    }
    assert_eq!((cues.iter().min(), cues.iter().max()), (Some(&0), Some(&1)));
}

#[test]
fn a_cue_on_the_first_ready_tick_plays() {
    for wait in 0..2 {
        let mut party = Party::new(clean(50), 0);
        let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(3.0, 0.0)));
        party.run(100 + wait);
        party.hold(ash, "Frag");
        party.submit(ash, Command::Primary);
        party.run(20);
        assert_eq!(count!(party.heard(bo), Event::UseStarted { .. }), 1);
        let holding = party.session(bo).others().next().unwrap().holding.unwrap();
        assert!(matches!(holding.phase, Phase::Using(Action::Swing(_))));
    }
}

#[test]
fn a_cue_that_overtakes_its_equip_is_ignored() {
    let mut game = game();
    game.kit.carries.push((item("Beanie").into(), 1));
    let mut wired = Wired::new(game, ServerConfig::default());
    let (ash, bo) = (wired.join("Ash"), wired.join("Bo"));
    wired.line(bo).reads = false;
    wired.session(ash).submit(Command::Equip(item("Beanie").into()));
    wired.run(30);
    wired.session(ash).submit(Command::Primary);

    let mut heard = Vec::new();
    for tick in 0..100 {
        wired.line(bo).reads = tick > 10;
        wired.run(1);
        heard.extend_from_slice(wired.session(bo).events());
    }
    assert_eq!(count!(heard, Event::Noise { .. }), 1, "the datagram with the cue did arrive");
    assert_eq!((count!(heard, Event::UseStarted { .. }), count!(heard, Event::Worn { .. })), (0, 1));
}

#[test]
fn a_cue_is_ignored_while_the_equip_phase_is_known_to_last() {
    let mut game = game();
    game.kit.carries.push((item("Beanie").into(), 1));
    let mut wired = Wired::new(game, ServerConfig::default());
    let (ash, bo) = (wired.join("Ash"), wired.join("Bo"));
    wired.session(ash).submit(Command::Equip(item("Beanie").into()));
    wired.run(6);

    // A real cue of the same seat, from a game in which the beanie is already drawn.
    let mut ahead = self::game();
    let wearer = ahead.join(Account::named("Ash"), "Ash");
    assert_eq!(wearer, wired.session(ash).id());
    ahead.give(wearer, item("Beanie"), 1).unwrap();
    ahead.submit(wearer, Command::Equip(item("Beanie").into()));
    (0..25).for_each(|_| _ = ahead.tick());
    ahead.submit(wearer, Command::Primary);
    ahead.tick();
    let cue = ahead.events().iter().find(|event| matches!(event, Event::UseStarted { .. })).unwrap();

    let forge = |wired: &mut Wired| {
        // A tick, the frames applied, queued and spare, no motion, and one cue.
        let datagram = postcard::to_stdvec(&(wired.game.engine.now(), [0u8, 0, 2, 0, 1], cue)).unwrap();
        wired.line(bo).client.receive_datagram(&datagram);
        wired.run(1);
        count!(wired.session(bo).events(), Event::UseStarted { .. })
    };
    assert_eq!(forge(&mut wired), 0);
    wired.run(30);
    assert_eq!(forge(&mut wired), 1);
}
