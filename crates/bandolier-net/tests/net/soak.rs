//! After any play over a bad link, every client has what the server has.

use bandolier::items::Slot;
use bandolier::{Account, Command, Event, Vec3};
use bandolier_net::{Login, ServerConfig, Session};
use bandolier_world::Steer;
use fastrand::Rng;

use crate::own_events::shown;
use crate::party::*;

/// Small, so that walking and throwing cross many regions.
const VIEW: f32 = 24.0;
const KIT: [&str; 9] =
    ["Frag", "Smoke", "Sticky_Bomb", "Impact_Grenade", "Charge", "Detonator", "Wood_Wall", "Mannequin", "Shorts"];

fn play(session: &mut Session, random: &mut Rng) {
    let mut any = || random.f32() * 2.0 - 1.0;
    let direction = Vec3::new(any(), any() - 0.3, any());
    let carried = random.choice(session.player().inventory().iter().map(|it| it.stack.id).collect::<Vec<_>>());
    let placed = random.choice(session.engine().all_placed().map(|it| it.0).collect::<Vec<_>>());
    let command = match random.u8(..200) {
        0..6 => return session.steer(walk(direction.x, direction.z).sprinting(true).jumping(random.u8(..5) == 0)),
        6..9 => return session.respawn(),
        9..20 => Some(Command::Aim(direction)),
        20..22 => carried.map(|stack| Command::Equip(stack.into())),
        22..40 if session.hand().is_none() => carried.map(|stack| Command::Equip(stack.into())),
        40..55 => Some(Command::Primary),
        55..60 => Some(Command::Secondary),
        60 => carried.map(|stack| Command::Drop(stack.into())),
        61 => Some(Command::TakeOff(Slot::Pants)),
        62..65 => session.ground().last().map(|it| Command::PickUp(it.stack.id)),
        65..70 => placed.map(Command::Select),
        70 => placed.map(Command::Salvage),
        _ => None,
    };
    command.into_iter().for_each(|command| session.submit(command));
}

#[test]
fn every_view_converges() {
    let mut seen = [0; 5];
    for seed in 0..4 {
        let (mut game, mut config, mut random) = (game(), ServerConfig::default(), Rng::with_seed(seed));
        game.spawn_points = vec![at(0.0, 0.0), at(14.0, -3.0), at(-30.0, 10.0), at(5.0, 40.0)];
        game.kit.wears.push(item("Rucksack").into());
        game.kit.carries = KIT.map(|name| (item(name).into(), 1)).into();
        config.view_distance = VIEW;
        let mut party = Party::with(game, config, bad(), seed);
        let names = ["Ash", "Bo", "Cy", "Di", "Ed", "Flo"];
        let mut guests = names.map(|name| party.log_in(name));

        for _ in 0..3 {
            for _ in 0..500 {
                party.step(|_, session| play(session, &mut random));
                let index = random.usize(..names.len());
                match random.u16(..400) {
                    0 if party.player(guests[index]).body().is_some() => party.kill(guests[index]),
                    1 => party.net.disconnect(guests[index].link),
                    2..5 if party.net.client(guests[index].link).unwrap().ended().is_some() || random.bool() => {
                        guests[index].link = party.net.connect(Account::named(names[index]), Login::new(names[index]));
                    }
                    _ => {}
                }
            }
            for _ in 0..450 {
                party.step(|_, session| session.steer(Steer::default()));
            }
            // Smoke outlasts the pause, and news of its end must not be on its way.
            party.net.set_conditions(clean(0));
            party.run(60);
            party.until(|party| party.net.game.engine.changes().is_empty());
            party.run(2);
            let playing = guests.iter().filter(|guest| party.net.session(guest.link).is_some()).count();
            assert!(playing >= names.len() / 2, "only {playing} clients are left to compare");
            for guest in guests {
                match party.farewell(guest.link) {
                    None => {
                        party.assert_in_step(guest, VIEW);
                        let own = party.heard(guest).iter().filter(|event| event.actor() == Some(guest.id));
                        let held = party.player(guest).hand().map(|hand| hand.item());
                        assert_eq!(shown(&own.cloned().collect::<Vec<_>>()), held, "the events add up to the hand");
                    }
                    Some(words) => assert!(words.ends_with("left") || words.ends_with("somewhere else"), "{words}"),
                }
            }
            party.net.set_conditions(bad());
        }
        seen[0] += count!(party.happened, Event::Exploded(_));
        seen[1] += count!(party.happened, Event::Placed { .. });
        seen[2] += count!(party.happened, Event::Respawned { .. });
        seen[3] += count!(party.happened, Event::Left { .. });
        seen[4] += count!(party.happened, Event::Dropped { .. });
    }
    assert!(seen.iter().all(|&count| count > 10), "the players did too little: {seen:?}");
}
