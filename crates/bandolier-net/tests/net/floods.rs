//! A client that misbehaves hurts only itself.

use bandolier::items::{ItemId, Slot};
use bandolier::{BodyId, Command, Event, MannequinAction, Refusal, StackId, Vec3};
use bandolier_net::{ConnectionId, Goodbye, MAX_DATAGRAM, ServerConfig};

use crate::party::*;
use crate::wired::Wired;

fn pair() -> (Wired, ConnectionId, ConnectionId) {
    let mut wired = Wired::new(game(), ServerConfig::default());
    let (ash, bo) = (wired.join("Ash"), wired.join("Bo"));
    (wired, ash, bo)
}

/// Runs with news on every tick, and returns the ticks until the connection was closed.
fn until_closed(wired: &mut Wired, id: ConnectionId, mut meddle: impl FnMut(&mut Wired, u32)) -> u32 {
    let zombie = bandolier_world::Character::new(bandolier::TargetKind::Zombie, at(5.0, 5.0));
    let body = wired.game.world.add_character(zombie);
    let closed = (0..4000).find(|&tick| {
        wired.game.world.heal(body, 1);
        meddle(wired, tick);
        wired.run(1);
        wired.line(id).closed.is_some()
    });
    closed.expect("the connection should have been closed")
}

#[test]
fn bad_aims_and_unknown_ids_are_refused_by_name() {
    let mut party = Party::new(bad(), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.hold(ash, "Detonator");
    let unknown: ItemId = postcard::from_bytes(&[0xff, 0xff, 0xff, 0xff, 0x0f]).unwrap();
    let cases = [
        (Command::Aim(Vec3::NAN), Refusal::BadAim),
        (Command::Aim(Vec3::INFINITY), Refusal::BadAim),
        (Command::Aim(Vec3::ZERO), Refusal::BadAim),
        (Command::Equip(unknown.into()), Refusal::NotCarried),
        (Command::Drop(StackId(u64::MAX).into()), Refusal::NotCarried),
        (Command::PickUp(StackId(u64::MAX)), Refusal::Gone),
        (Command::Select(BodyId(u64::MAX)), Refusal::Gone),
        (Command::Salvage(party.body(ash)), Refusal::Gone),
        (Command::Mannequin(BodyId(0), MannequinAction::Swap), Refusal::Gone),
    ];
    for (command, _) in cases {
        party.submit(ash, command);
        party.run(2);
    }
    party.run(100);
    let reason = |it: &Event| if let Event::Refused { reason, .. } = it { Some(*reason) } else { None };
    assert_eq!(party.heard(ash).iter().filter_map(reason).collect::<Vec<_>>(), cases.map(|case| case.1));
    assert_eq!(party.player(ash).aim(), Vec3::X);
}

#[test]
fn the_excess_of_fast_swaps_is_refused_and_nobody_else_notices() {
    let mut party = Party::new(clean(40), 0);
    let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(3.0, 0.0)));
    party.give(ash, "Beanie", 1);
    party.give(ash, "Cap", 1);
    party.run(60);
    party.steer(bo, walk(1.0, 0.0));
    for _ in 0..1000 {
        for command in [Command::Equip(item("Beanie").into()), Command::Equip(item("Cap").into())] {
            party.submit(ash, command);
        }
        party.submit(ash, Command::TakeOff(Slot::Hat));
    }
    party.run(150);
    party.steer(bo, walk(0.0, 0.0));
    party.run(50);

    let passed = 3000 - count!(party.heard(ash), Event::Refused { reason: Refusal::TooSoon, .. });
    let applied = count!(party.happened, Event::Equipped { .. });
    assert!((100..=100 + 20 * 2).contains(&passed), "a burst of 100, and 20 a second: {passed}");
    assert_eq!(count!(party.heard(bo), Event::Equipped { .. }), applied);
    assert_eq!(party.session(bo).stats().corrections, 0);
    party.assert_in_step(ash, 96.0);
}

#[test]
fn replayed_datagrams_do_nothing() {
    let (mut wired, ash, _) = pair();
    let id = wired.session(ash).id();
    wired.game.engine.give(id, item("Smoke"), 4).unwrap();
    wired.session(ash).submit(Command::Equip(item("Smoke").into()));
    wired.run(30);
    wired.session(ash).submit(Command::Primary);
    wired.run(1);
    let press = wired.line(ash).up.last().unwrap().clone();
    for _ in 0..200 {
        (0..10).for_each(|_| wired.server.receive_datagram(ash, &press));
        wired.run(1);
    }
    assert_eq!(wired.game.engine.projectiles().len(), 1);
    assert_eq!(wired.line(ash).closed, None);
}

#[test]
fn garbage_ends_that_connection_only() {
    let garbage: [fn(&mut Wired, ConnectionId); 5] = [
        |wired, id| wired.server.receive_datagram(id, &[0xff; 40]),
        |wired, id| wired.server.receive_datagram(id, &[]),
        |wired, id| wired.server.receive_datagram(id, &[0; MAX_DATAGRAM + 2]),
        // It claims to have read more messages than it was sent.
        |wired, id| wired.server.receive_datagram(id, &[0, 100]),
        |wired, id| wired.server.receive_message(id, b"bandolier\x02\x00\x03Ash\x00"),
    ];
    for send in garbage {
        let (mut wired, ash, bo) = pair();
        send(&mut wired, ash);
        wired.run(5);
        assert_eq!(wired.line(ash).closed, Some(Goodbye::Malformed));
        assert_eq!((wired.session(bo).others().count(), &wired.line(bo).closed), (0, &None));
    }
}

#[test]
fn a_connection_that_never_logs_in_is_dropped_and_is_sent_nothing() {
    let (mut wired, ..) = pair();
    let idler = wired.connect("Idler");
    assert_eq!(until_closed(&mut wired, idler, |wired, _| wired.server.receive_datagram(idler, &[0, 0])), 500);
    assert_eq!((wired.line(idler).down.len(), &wired.line(idler).closed), (0, &Some(Goodbye::TimedOut)));
}

#[test]
fn a_client_that_stops_sending_or_reading_is_dropped_after_fifteen_seconds() {
    for (sends, reason) in [(false, Goodbye::TimedOut), (true, Goodbye::TooSlow)] {
        let (mut wired, ash, bo) = pair();
        (wired.line(ash).sends, wired.line(ash).reads) = (sends, false);
        assert!((745..755).contains(&until_closed(&mut wired, ash, |_, _| {})));
        assert_eq!(wired.line(ash).closed, Some(reason));

        let sent = wired.line(ash).down.len();
        wired.run(10);
        assert_eq!((wired.line(ash).down.len(), wired.server.players().len()), (sent, 1));
        assert_eq!(wired.line(bo).closed, None);
    }
}

#[test]
fn a_client_has_a_minute_to_load_however_much_happens_meanwhile() {
    for (ticks, closed) in [(2990, None), (3010, Some(Goodbye::TimedOut))] {
        let (mut wired, ..) = pair();
        let zombie = bandolier_world::Character::new(bandolier::TargetKind::Zombie, at(5.0, 5.0));
        let (body, cy) = (wired.game.world.add_character(zombie), wired.connect("Cy"));
        wired.line(cy).reads = false;
        let login = wired.line(cy).client.take_message().unwrap();
        wired.server.receive_message(cy, &login);
        for tick in 0..ticks + 800 {
            wired.line(cy).reads = tick >= ticks;
            wired.game.world.heal(body, 1);
            wired.run(1);
        }
        assert_eq!(wired.line(cy).client.session().is_some(), closed.is_none());
        assert_eq!(wired.line(cy).closed, closed);
    }
}

#[test]
fn reading_a_trickle_does_not_keep_a_connection() {
    let (mut wired, ash, _) = pair();
    wired.line(ash).reads = false;
    until_closed(&mut wired, ash, |wired, tick| {
        let line = wired.line(ash);
        if tick % 200 == 100 {
            line.unread.remove(0).deliver(&mut line.client);
        }
    });
    assert_eq!(wired.line(ash).closed, Some(Goodbye::TooSlow));
    assert!(wired.line(ash).unread.len() <= 1601);
}

#[test]
fn a_client_that_reads_news_older_than_its_kept_inputs_recovers() {
    let (mut wired, ash, _) = pair();
    let id = wired.session(ash).id();
    wired.game.engine.give(id, item("Beanie"), 1).unwrap();
    wired.line(ash).reads = false;
    wired.session(ash).submit(Command::Equip(item("Beanie").into()));
    wired.run(30);
    wired.session(ash).submit(Command::Primary);
    for _ in 0..2 {
        wired.run(600);
        let line = wired.line(ash);
        line.unread.remove(0).deliver(&mut line.client);
    }
    let line = wired.line(ash);
    line.unread.drain(..).for_each(|message| message.deliver(&mut line.client));
    wired.run(5);
    assert!(wired.session(ash).hand().is_none() && wired.session(ash).player().outfit()[Slot::Hat].is_some());
}

#[test]
fn a_flood_of_aims_is_limited_but_one_a_frame_never_is() {
    let (mut wired, ash, _) = pair();
    wired.game.log_inputs();
    let mut aims_taken = |per_frame: usize| -> usize {
        let tick = |_| {
            for _ in 0..per_frame {
                // A client merges aims that follow each other, so something has to lie between them.
                wired.session(ash).submit(Command::Aim(Vec3::Z));
                wired.session(ash).submit(Command::Deselect(bandolier::BodyId(1)));
            }
            wired.run(1);
            let is_aim = |input: &&_| matches!(input, bandolier_world::Input::Command(_, Command::Aim(_)));
            wired.game.inputs().iter().filter(is_aim).count()
        };
        (0..200).map(tick).skip(100).sum()
    };
    assert!((100..=100 + 4 * 100).contains(&aims_taken(16)));
    assert_eq!(aims_taken(1), 100);
}
