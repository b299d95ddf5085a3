//! When different releases meet, the player is told the cause.

use bandolier::Rules;
use bandolier::items::ItemSource;
use bandolier_net::{Client, Disconnect, Goodbye, Login, Notice, PROTOCOL_VERSION, ServerConfig};

use crate::party::*;
use crate::wired::Wired;

#[test]
fn every_login_starts_with_the_greeting_and_the_version() {
    let login = <Client>::new(Login::new("Ash")).take_message().unwrap();
    let (start, _) = postcard::take_from_bytes(&login).unwrap();
    assert_eq!((*b"bandolier", PROTOCOL_VERSION), start);
}

#[test]
fn another_protocol_is_refused_in_words_whatever_follows_its_number() {
    for (version, older, len) in [(0u8, "client", 0), (127, "server", 10), (127, "server", 5000)] {
        let mut wired = Wired::new(game(), ServerConfig::default());
        let ash = wired.connect("Ash");
        wired.server.receive_message(ash, &[&b"bandolier"[..], &[version], &vec![0xff; len]].concat());
        wired.run(1);
        let words = format!(
            "the server is Bandolier {} and speaks protocol {PROTOCOL_VERSION}, but the client speaks {version}: \
             update the {older}",
            env!("CARGO_PKG_VERSION")
        );
        assert_eq!(wired.line(ash).closed.as_ref().unwrap().to_string(), words);
        assert!(matches!(wired.server.notices(), [Notice::TurnedAway { reason: Goodbye::Version { .. }, .. }]));
    }
}

#[test]
fn any_words_of_a_server_are_shown_short_and_safe() {
    assert_eq!(Disconnect::closed("no\u{1b}[2J\n").to_string(), r"the server closed the connection: no\u{1b}[2J\n");
    assert!(matches!(Disconnect::closed(&"é".repeat(9000)), Disconnect::Closed { reason, .. } if reason.len() == 1000));
}

#[test]
fn items_or_rules_that_do_not_load_are_named() {
    let standard = Rules::standard().to_toml();
    let (fine, broken) = (ItemSource::new("Cap.dat", "Type Hat"), ItemSource::new("Odd.dat", "Type Hoverboard"));
    for (items, rules, named) in [([&fine, &broken], &*standard, "Odd.dat"), ([&fine; 2], "hover = 1", "hover")] {
        let mut client: Client = Client::new(Login::new("Ash"));
        // The items, the rules, and a map with no safe zones.
        client.receive_message(&postcard::to_stdvec(&(&items[..], rules, 0u8)).unwrap());
        let words = client.ended().unwrap().to_string();
        assert!(words.starts_with("this client can't load what the server plays") && words.contains(named), "{words}");
    }
}
