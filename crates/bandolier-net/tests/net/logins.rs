//! Who is let in, and what the rest are told.

use bandolier::{Account, Command, Event};
use bandolier_net::{Login, ServerConfig};
use bandolier_world::Input;

use crate::party::*;

/// What a login is told, unless it is let in.
fn answer(party: &mut Party, login: Login) -> Option<String> {
    let link = party.net.connect(Account::named(&login.name), login);
    party.run(10);
    assert_ne!(party.net.session(link).is_some(), party.farewell(link).is_some());
    party.farewell(link).map(|words| words.replace("the server closed the connection: ", ""))
}

#[test]
fn a_second_login_replaces_the_first_and_no_item_is_gained_or_lost() {
    for seed in 0..5 {
        let mut party = Party::new(bad(), seed);
        party.net.game.kit.carries.push((item("Frag").into(), 3));
        let (first, bo) = (party.log_in("Ash"), party.log_in("Bo"));
        party.hold(first, "Beanie");
        let before = party.player(first).inventory().clone();
        let second = party.log_in("Ash");
        party.run(100);

        assert!(party.farewell(first.link).unwrap().ends_with("this player logged in from somewhere else"));
        assert_eq!((second.id, party.player(second).inventory()), (first.id, &before));
        assert!(matches!(party.heard(second)[..], [Event::Joined { player, .. }] if player == second.id));
        assert_eq!(party.net.game.world.characters().len(), 2);
        party.assert_in_step(second, 96.0);
        party.assert_in_step(bo, 96.0);
    }
}

#[test]
fn two_logins_on_one_tick_leave_one_player_with_one_kit() {
    let mut party = Party::new(clean(0), 0);
    party.net.game.kit.carries.push((item("Frag").into(), 3));
    let first = party.net.connect(Account::named("Ash"), Login::new("Ash"));
    let second = party.log_in("Ash");
    assert!(party.farewell(first).is_some());
    assert_eq!((party.net.server.players().len(), party.player(second).inventory().count(item("Frag"))), (1, 3));
}

#[test]
fn the_password_is_checked_before_anyone_is_replaced() {
    let mut config = ServerConfig::default();
    config.password = "sesame".into();
    let mut party = Party::with(game(), config, clean(20), 0);
    assert_eq!(answer(&mut party, Login::new("Ash").with_password("sesame")), None);
    for wrong in ["", "Sesame", "sesame "] {
        assert_eq!(answer(&mut party, Login::new("Ash").with_password(wrong)).unwrap(), "the password is wrong");
    }
    assert_eq!(count!(party.happened, Event::Joined { .. } | Event::Left { .. }), 1);
    assert!(!format!("{:?}", Login::new("Ash").with_password("sesame")).contains("sesame"));
}

#[test]
fn a_name_must_be_short_and_printable() {
    let mut party = Party::new(clean(20), 0);
    for name in ["", "  ", "a\nb", "\u{1b}[2J", "a\u{202e}b", "\u{200b}", &"x".repeat(33)] {
        assert!(answer(&mut party, Login::new(name)).unwrap().starts_with("a name needs 1 to 32"), "{name:?}");
    }
    for name in ["Zoë O'Hara", "<b>", &"猫".repeat(32)] {
        assert_eq!(answer(&mut party, Login::new(name)), None);
    }
}

#[test]
fn a_full_server_says_so_but_lets_its_own_players_log_in_again() {
    let mut config = ServerConfig::default();
    config.max_players = 1;
    let mut party = Party::with(game(), config, clean(20), 0);
    assert_eq!(answer(&mut party, Login::new("Ash")), None);
    assert_eq!(answer(&mut party, Login::new("Bo")).unwrap(), "the server is full");
    assert_eq!(answer(&mut party, Login::new("Ash")), None);
}

#[test]
fn logins_that_gave_up_hold_nobody_up() {
    let mut party = Party::new(clean(0), 0);
    for n in 0..200 {
        let link = party.net.connect(Account::named(&n.to_string()), Login::new("Gone"));
        party.net.disconnect(link);
    }
    assert_eq!(answer(&mut party, Login::new("Ash")), None);
}

#[test]
fn leaving_before_the_commit_point_loses_nothing() {
    let mut party = Party::new(clean(20), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.hold(ash, "Frag");
    party.submit(ash, Command::Primary);
    party.run(10);
    party.net.disconnect(ash.link);
    party.run(100);
    assert_eq!(count!(party.happened, Event::UseCancelled { .. }), 1);
    assert_eq!(party.player(ash).inventory().count(item("Frag")), 1);
}

#[test]
fn a_player_whom_the_game_takes_offline_is_disconnected() {
    let mut party = Party::new(clean(20), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.net.game.apply(Input::Leave(ash.id)).unwrap();
    party.run(10);
    assert!(party.farewell(ash.link).unwrap().ends_with("kicked by the server's owner"));
}

#[test]
fn the_longest_password_works_with_the_longest_name_and_a_longer_one_is_an_error() {
    let mut config = ServerConfig::default();
    config.password = "x".repeat(Login::MAX_PASSWORD_BYTES);
    assert_eq!(config.validate(), Ok(()));
    let mut party = Party::with(game(), config.clone(), clean(20), 0);
    assert_eq!(answer(&mut party, Login::new("🐈".repeat(32)).with_password(&config.password)), None);

    config.password.push('x');
    assert_eq!(config.validate().unwrap_err().to_string(), "the password has 851 bytes, but a login has room for 850");
}

#[test]
fn a_body_that_lingers_is_seen_with_empty_hands_and_is_taken_over_by_its_player() {
    let rules = bandolier::Rules::from_toml("linger_ms = 4000").unwrap();
    let game = bandolier_world::Game::new(game().engine.catalog().clone(), rules);
    let mut party = Party::with(game, ServerConfig::default(), clean(20), 0);
    let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(3.0, 0.0)));
    let body = party.body(ash);
    party.hold(ash, "Frag");
    party.net.disconnect(ash.link);
    party.run(20);
    let seen = |party: &Party| party.session(bo).others().map(|other| (other.body, other.holding)).collect::<Vec<_>>();
    assert_eq!(seen(&party), [(body, None)]);

    let ash = party.log_in("Ash");
    party.run(250);
    assert_eq!(party.body(ash), body);
    party.assert_in_step(ash, 96.0);
    party.assert_in_step(bo, 96.0);

    party.net.disconnect(ash.link);
    party.run(220);
    assert_eq!(seen(&party), []);
}
