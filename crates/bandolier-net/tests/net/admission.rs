//! A game decides who may join, in its own time.

use bandolier::{Account, Ticks};
use bandolier_net::{Admission, ConnectionId, Disconnect, Goodbye, Login, ServerConfig};

use crate::party::*;

/// A server on which Ash's login is pending.
fn knock() -> (Party, ConnectionId) {
    let mut config = ServerConfig::default();
    (config.manual_admission, config.admission_timeout) = (true, Ticks(1000));
    let mut party = Party::with(game(), config, bad(), 0);
    let link = party.net.connect(Account::named("Ash"), Login::new("Ash").with_password("ticket 7"));
    party.until(|party| !party.net.server.pending_logins().is_empty());
    (party, link)
}

#[test]
fn a_login_waits_outside_the_game_until_it_is_accepted() {
    let (mut party, link) = knock();
    party.run(900);
    let [pending] = &party.net.server.pending_logins()[..] else { panic!("one login should be pending") };
    assert_eq!((pending.connection, pending.account, pending.waited), (link, Account::named("Ash"), Ticks(901)));
    assert_eq!((&*pending.login.name, &*pending.login.password), ("Ash", "ticket 7"));
    assert_eq!((party.net.game.engine.players().count(), party.net.bytes_sent()), (0, 0));

    assert!(party.net.server.answer(link, Admission::Accept));
    assert!(!party.net.server.answer(link, Admission::Refuse("too late".into())));
    party.until(|party| party.net.session(link).is_some());
    assert_eq!(party.net.server.pending_logins(), []);
}

#[test]
fn the_client_reads_a_refusal_a_redirect_and_a_timeout() {
    for (answer, ending) in [
        (Some(Admission::Refuse("banned until Friday".into())), Disconnect::closed("banned until Friday")),
        (Some(Admission::Redirect("north.test:9".into())), Disconnect::redirected("north.test:9")),
        (None, Disconnect::closed("the server took too long to decide on the login; try again")),
    ] {
        let (mut party, link) = knock();
        if let Some(answer) = answer {
            assert!(party.net.server.answer(link, answer));
        }
        party.until(|party| party.farewell(link).is_some());
        assert_eq!(party.net.client(link).unwrap().ended(), Some(&ending));
        assert!(!party.net.server.answer(link, Admission::Accept));
        assert_eq!(party.net.game.engine.players().count(), 0);
    }
}

#[test]
fn a_login_that_is_refused_does_not_replace_the_player() {
    let (mut party, first) = knock();
    party.net.server.answer(first, Admission::Accept);
    let second = party.net.connect(Account::named("Ash"), Login::new("Ash"));
    party.until(|party| !party.net.server.pending_logins().is_empty());
    party.net.server.answer(second, Admission::Refuse("no".into()));
    party.run(100);
    assert!(party.net.session(first).is_some() && party.farewell(second).is_some());

    party.net.server.disconnect(first, Goodbye::Redirected("south.test".into()));
    party.run(100);
    assert_eq!(party.farewell(first).unwrap(), "the game continues on the server at south.test");
}

#[test]
fn a_held_login_is_unlisted_until_it_is_put_back() {
    let (mut party, link) = knock();
    assert!(party.net.server.hold_login(link, true));
    party.run(10);
    assert_eq!(party.net.server.pending_logins(), []);
    assert_eq!(Vec::from_iter(party.net.server.pending_connections()), [(link, Account::named("Ash"))]);

    assert!(party.net.server.hold_login(link, false));
    assert!(party.net.server.answer(link, Admission::Accept));
    party.until(|party| party.net.session(link).is_some());
    assert!(!party.net.server.hold_login(link, true));
}
