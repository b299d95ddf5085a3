//! How a game may call the server.

use bandolier::{Command, Event, Placed};
use bandolier_net::{Goodbye, MAX_DATAGRAM, ServerConfig};

use crate::party::*;
use crate::wired::Wired;

#[test]
fn threads_change_no_byte() {
    let bytes = |threads| {
        let (mut game, mut config) = (game(), ServerConfig::default());
        game.spawn_points = (0..5).map(|n| at(n as f32 * 40.0, 0.0)).collect();
        game.kit.carries.push((item("Frag").into(), 4));
        config.threads = threads;
        let mut wired = Wired::new(game, config);
        let links: Vec<_> = (0..9).map(|n| wired.join(&n.to_string())).collect();
        for command in [Command::Equip(item("Frag").into()), Command::Primary, Command::Secondary] {
            for &link in &links {
                wired.session(link).steer(walk(1.0, link.0 as f32 - 4.0));
                wired.session(link).submit(command);
            }
            wired.run(90);
        }
        wired.lines.0.into_iter().map(|line| line.down).collect::<Vec<_>>()
    };
    let alone = bytes(1);
    assert!([0, 2, 16].into_iter().all(|threads| bytes(threads) == alone));
}

#[test]
fn no_budget_makes_a_datagram_too_large() {
    let mut config = ServerConfig::default();
    config.bytes_per_second = usize::MAX;
    let mut wired = Wired::new(game(), config);
    let ash = wired.join("Ash");
    for _ in 0..300 {
        let zombie = bandolier_world::Character::new(bandolier::TargetKind::Zombie, at(20.0, 20.0));
        let body = wired.game.world.add_character(zombie);
        wired.game.world.steer(body, walk(1.0, 0.0));
    }
    wired.run(10);
    assert!((MAX_DATAGRAM - 15..=MAX_DATAGRAM).contains(&wired.line(ash).down.last().unwrap().bytes().len()));
    assert_eq!(wired.line(ash).client.ended(), None);
}

#[test]
fn ticks_that_were_not_published_heal() {
    for missed in 1..4 {
        let mut wired = Wired::new(game(), ServerConfig::default());
        let wall =
            |game: &mut bandolier_world::Game| game.build(Placed::new(item("Wood_Wall"), at(9.0, 0.0), 0.0), None);
        let old = wall(&mut wired.game).unwrap();
        let (ash, bo) = (wired.join("Ash"), wired.join("Bo"));

        let (id, new) = (wired.session(ash).id(), wall(&mut wired.game).unwrap());
        wired.game.world.remove_body(old);
        wired.game.engine.give(id, item("Frag"), 2).unwrap();
        wired.server.disconnect(bo, Goodbye::Kicked);
        (0..missed).for_each(|_| wired.tick_unpublished());
        wired.run(4);

        assert_eq!(wired.line(bo).closed, Some(Goodbye::Kicked));
        let session = wired.session(ash);
        assert_eq!(session.world().blocks().map(|(id, _)| id).collect::<Vec<_>>(), [new]);
        assert_eq!((session.others().count(), session.player().inventory().count(item("Frag"))), (0, 2));
    }
}

#[test]
fn publishing_a_tick_twice_repeats_no_event() {
    for wait in 0..2 {
        let mut wired = Wired::new(game(), ServerConfig::default());
        let ash = wired.join("Ash");
        wired.run(wait);
        let (id, mut worn) = (wired.session(ash).id(), 0);
        wired.game.engine.dress(id, item("Beanie")).unwrap();
        for _ in 0..5 {
            wired.run(1);
            wired.server.publish(&wired.game, &mut wired.lines);
            worn += count!(wired.session(ash).events(), Event::Worn { .. });
        }
        assert_eq!(worn, 1);
    }
}
