//! A client follows its player from one server of a fleet to another.

use super::*;

fn send_on(from: &mut Host, address: &str) {
    let connections: Vec<_> = from.server.players().map(|(connection, _)| connection).collect();
    for connection in connections {
        from.server.disconnect(connection, Goodbye::Transferred(address.to_owned()));
    }
    from.tick();
}

#[test]
fn a_client_follows_a_transfer_by_itself_as_the_same_account() {
    let (mut north, mut south) = (Host::new(&identity(0)), Host::new(&identity(0)));
    let mut ash = north.visit(&identity(1), Pins::in_memory());
    let received = ash.connection.traffic().bytes_received;

    send_on(&mut north, &south.address());
    south.until(&mut ash, |game, client| game.engine.players().count() == 1 && client.session().is_some());
    assert_eq!(south.game.engine.players().next().unwrap().account(), identity(1).account());
    assert_eq!(ash.connection.server_addr(), Some(south.listener.local_addr()));
    assert!(ash.connection.traffic().bytes_received > received);

    // A port alone is on the same host.
    send_on(&mut south, &format!(":{}", north.listener.local_addr().port()));
    wait(|| (north.tick(), ash.tick(), north.server.players().len() == 1).2);
    assert_eq!(ash.client.ended(), None);
}

#[test]
fn a_transfer_to_a_server_with_another_key_is_not_followed() {
    let (mut north, mut stranger) = (Host::new(&identity(0)), Host::new(&identity(9)));
    let mut ash = north.visit(&identity(1), Pins::in_memory());
    send_on(&mut north, &stranger.address());
    stranger.until(&mut ash, |_, client| client.ended().is_some());
    assert!(ash.farewell().contains("that server is not of the fleet"), "{}", ash.farewell());
    assert_eq!(stranger.game.engine.players().count(), 0);
}

#[test]
fn a_client_that_is_passed_round_and_round_gives_up() {
    let mut host = Host::new(&identity(0));
    let mut ash = host.dial(&identity(1), Login::new("Ash"), Pins::in_memory());
    wait(|| {
        host.listener.receive(&mut host.server);
        for (connection, _) in Vec::from_iter(host.server.pending_connections()) {
            host.server.disconnect(connection, Goodbye::Transferred(host.address()));
        }
        host.tick();
        ash.tick();
        ash.client.ended().is_some()
    });
    assert!(matches!(ash.client.ended(), Some(Disconnect::Transferred { .. })));
}

#[test]
fn a_fleet_is_trusted_by_its_name_or_fingerprint_and_not_by_an_address() {
    let [mut north, mut south, mut stranger] = [0, 0, 9].map(|seed| Host::new(&identity(seed)));
    let fingerprint = identity(0).fingerprint();
    for fleet in ["Isles", &fingerprint] {
        let pins = Pins::in_memory();
        let visit = |host: &mut Host, fleet: &str| {
            let dialer = Dialer::new(&format!("{fleet}@{}", host.address()), pins.clone()).unwrap();
            host.visit_by(dialer, &identity(1)).client.session().is_some()
        };
        if fleet == fingerprint {
            assert!(!visit(&mut stranger, fleet), "a fingerprint takes nothing on trust");
        }
        assert!(visit(&mut north, fleet) && visit(&mut south, fleet));
        assert!(!visit(&mut stranger, fleet));
        assert!(visit(&mut stranger, "another"), "the address itself is not pinned");
    }
    for typed in ["@127.0.0.1", "two words@127.0.0.1"] {
        assert!(Dialer::new(typed, Pins::in_memory()).unwrap_err().to_string().contains("before the @"));
    }
}

#[test]
fn a_fleets_pin_is_read_back_from_its_file() {
    let folder = tempfile::tempdir().unwrap();
    for (seed, is_let_in) in [(0, true), (9, false), (0, true)] {
        let (mut host, pins) = (Host::new(&identity(seed)), Pins::load(folder.path().join("known")).unwrap());
        let dialer = Dialer::new(&format!("isles@{}", host.address()), pins).unwrap();
        assert_eq!(host.visit_by(dialer, &identity(1)).client.session().is_some(), is_let_in);
    }
}
