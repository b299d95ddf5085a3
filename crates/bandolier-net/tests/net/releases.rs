//! When different releases meet, the player is told the cause.

use bandolier::items::{Catalog, ItemSource};
use bandolier::{Command, Rules, Vec3};
use bandolier_net::{Client, Disconnect, Goodbye, Login, Notice, PROTOCOL_VERSION, ServerConfig};
use bandolier_world::Game;
use sha2::{Digest, Sha256};

use crate::party::*;
use crate::wired::{Packet, Wired};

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
        // A setup: the items, the rules, and a map with no safe zones.
        client.receive_message(&postcard::to_stdvec(&(0u8, &items[..], rules, 0u8)).unwrap());
        let words = client.ended().unwrap().to_string();
        assert!(words.starts_with("this client can't load what the server plays") && words.contains(named), "{words}");
    }
}

/// A client of one release must understand every byte from a server of another with the same number, and predict as
/// it does. If this fails after a release, raise `PROTOCOL_VERSION` along with the digest.
#[test]
fn the_bytes_of_a_match_change_only_with_the_protocols_version() {
    let items = [
        ("Vest", "Type Vest\nUseable Clothing\nWidth 2\nHeight 2"),
        ("Smoke", "Type Throwable\nUseable Throwable\nSticky"),
        ("Frag", "Type Throwable\nUseable Throwable\nExplosive\nRange 90\nPlayer_Damage 20\nFuse_Length 1"),
        ("Charge", "Type Charge\nUseable Barricade\nBuild Charge\nRange 4\nRange2 8\nPlayer_Damage 500"),
        ("Detonator", "Type Detonator\nUseable Detonator"),
    ];
    let (catalog, _) = Catalog::from_sources(items.map(|(name, text)| ItemSource::new(format!("{name}.dat"), text)));
    let mut wired = Wired::new(Game::new(catalog.clone(), Rules::standard()), ServerConfig::default());
    let links = ["Ash", "Bo"].map(|name| wired.join(name));
    let [ash, bo] = links.map(|link| wired.session(link).id());
    for (item, _) in catalog.iter() {
        for player in [ash, bo] {
            wired.game.engine.give(player, item, 2).unwrap();
        }
        for command in [Command::Aim(Vec3::new(1.0, -1.0, 0.0)), Command::Equip(item.into())] {
            wired.session(links[0]).submit(command);
        }
        wired.run(30);
        wired.session(links[0]).submit(Command::Secondary);
        wired.session(links[0]).submit(Command::Primary);
        wired.session(links[1]).steer(walk(0.0, 1.0));
        wired.run(70);
    }
    assert!(!wired.session(links[0]).player().is_alive(), "the match should get as far as the charge");

    let mut digest = Sha256::new();
    for line in &wired.lines.0 {
        line.down.iter().map(Packet::bytes).chain(line.up.iter().map(Vec::as_slice)).for_each(|it| digest.update(it));
    }
    assert_eq!(
        (PROTOCOL_VERSION, u64::from_be_bytes(digest.finalize().as_chunks().0[0])),
        (2, 13_850_266_896_801_690_000)
    );
}
