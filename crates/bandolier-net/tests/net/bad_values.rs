//! A bad number from a game's own code disconnects nobody.

use bandolier::{Account, BodyId};
use bandolier_net::memory::Network;
use bandolier_net::{Login, Notice, ServerConfig};
use bandolier_world::SafeZone;

use crate::other_world::Abacus;
use crate::party::*;

#[test]
fn a_body_with_no_real_position_is_withheld_until_it_has_one() {
    for bad in [f32::NAN, f32::INFINITY, 1e30] {
        let mut net = Network::new(Abacus::new(), ServerConfig::default(), clean(20), 0);
        let mut withheld = Vec::new();
        let mut run = |net: &mut Network<Abacus>| {
            for _ in 0..40 {
                net.step_with(|_, _| {}, Abacus::tick);
                for notice in net.server.notices() {
                    if let Notice::BodyWithheld { body, .. } = *notice {
                        withheld.push(body);
                    }
                }
            }
        };
        let [ash, bo] = ["Ash", "Bo"].map(|name| net.connect(Account::named(name), Login::new(name)));
        run(&mut net);

        // Ash's bead goes wrong by moving, and a new one is wrong from the start.
        let (walker, new) = (BodyId(1), BodyId(100));
        net.game.beads.places.extend([(walker, bad), (new, bad)]);
        net.game.changing.push(new);
        run(&mut net);
        let late = net.connect(Account::named("Cy"), Login::new("Cy"));
        run(&mut net);
        for link in [ash, bo, late] {
            let session = net.session(link).expect("everyone should still be playing");
            assert!(session.world().places.values().all(|&place| place == 0.0));
            assert_eq!(session.stats().skipped, 0, "nothing bad was even sent");
        }

        net.game.beads.places.extend([(walker, 2.0), (new, 3.0)]);
        run(&mut net);
        for link in [ash, bo, late] {
            let places = &net.session(link).unwrap().world().places;
            assert_eq!((places.get(&walker), places.get(&new)), (Some(&2.0), Some(&3.0)));
        }
        assert_eq!(withheld, [new, walker]);
    }
}

#[test]
fn a_safe_zone_that_is_nowhere_is_left_out_of_the_map() {
    let mut game = game();
    game.world.add_safe_zone(SafeZone::new(at(f32::NAN, 0.0), 5.0));
    game.world.add_safe_zone(SafeZone::new(at(9.0, 0.0), 5.0));
    let mut party = Party::with(game, ServerConfig::default(), clean(0), 0);
    let ash = party.log_in("Ash");
    assert_eq!(party.session(ash).world().safe_zones(), [SafeZone::new(at(9.0, 0.0), 5.0)]);
}
