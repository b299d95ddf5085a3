//! A public server's world and recording, with what only a whole server stores: a level, a plugin's store, a portal and
//! the owner's rulings. Every later release must open them whole. A fixture that has been released never changes.
#![cfg(test)]

use std::fs;
use std::path::Path;

use bandolier_net::Login;
use bandolier_net::quic::{Identity, Pins};

use crate::folder::Folder;
use crate::running::{Player, Server};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
const FILES: [&str; 2] = ["public_v2.world", "public_v2.recording"];
const FLOOR: &str = "v -10 -3 -5\nv -10 -3 5\nv 10 -3 5\nv 10 -3 -5\nf 1 2 3 4\n";
const MAP: &str = "flat_ground = false\nlevel = [{ file = 'floor.obj' }]\nspawn_points = [[0, -3, 0]]
portal = [{ at = [8, -3, 0], radius = 1, world = 'south' }]";
const PLUGIN: &str = "bandolier.command('pay', {}, function(call)
    local paid = (bandolier.store.get('paid') or 0) + 1
    bandolier.give(call.text, 'Frag')
    bandolier.store.set('paid', paid)
    return `paid {paid}`
end)";

fn account(key: u8) -> String {
    Identity::from_seed([key; 32]).account().to_string()
}

fn copy_of_fixtures() -> Folder {
    let folder = Folder::with(&[("plugins/pay.luau", PLUGIN)]);
    for file in FILES {
        fs::copy(Path::new(FIXTURES).join(file), folder.0.path().join(file)).unwrap();
    }
    folder
}

#[test]
fn a_public_servers_world_of_version_2_opens_whole() {
    let folder = copy_of_fixtures();
    let mut server = Server::start(&folder, &["--world", FILES[0], "--plugins", "plugins"]);
    let mut ash = Player::join(&server, 1, "Ash");
    let session = ash.until(|session| session.motion().is_some_and(|motion| motion.grounded));
    assert_eq!((session.world().level().unwrap().triangle_count(), session.position().y.round()), (2, -3.0));
    assert_eq!(session.player().inventory().count(session.catalog().find("Frag").unwrap()), 2);
    assert_eq!(session.player().profile().group.0, 7);
    assert_eq!(server.ask("pay Ash"), "paid 3");

    // Ash got past the whitelist as an admin.
    let turned_away = |key| Player::dial(&server, key, Login::new("Bo"), &Pins::in_memory()).farewell();
    assert!(turned_away(2).contains("flying about") && turned_away(4).contains("whitelist"));
    let mut cy = Player::join(&server, 3, "Cy");
    cy.until(|_| true).say("hello").unwrap();
    cy.hear("shouting");
    assert_eq!(server.ask("unban 203.0.113.0/24"), "unbanned 203.0.113.0/24");
    server.stop();
    assert!(folder.run(&["world", FILES[0], "--json"]).stdout.contains("bandolier.portals"));
}

#[test]
fn its_recording_has_the_plugins_gifts_and_the_owners_commands() {
    let outcome = copy_of_fixtures().run(&["replay", FILES[1], "--json"]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let lines = outcome.json();
    let gifts = lines.iter().filter(|line| line["event"] == "item_created" && line["item"] == "Frag");
    assert_eq!(gifts.count(), 2);
    assert!(lines.iter().any(|line| line["event"] == "command" && line["line"] == "whitelist on"), "{lines:?}");
}

#[test]
#[ignore = "writes the fixture of a new version"]
fn write_the_fixture() {
    if Path::new(FIXTURES).join(FILES[0]).exists() {
        return println!("{} is left as it is", FILES[0]);
    }
    let folder = Folder::with(&[("floor.obj", FLOOR), ("map.toml", MAP), ("plugins/pay.luau", PLUGIN)]);
    let mut server = Server::start(&folder, &["--map", "map.toml", "--plugins", "plugins", "--record", FILES[1]]);
    let _ash = Player::join(&server, 1, "Ash");
    for line in [
        "pay Ash",
        "pay Ash",
        "group Ash 7",
        "admin add Ash",
        &format!("ban {} flying about", account(2)),
        &format!("mute {} shouting", account(3)),
        &format!("whitelist add {}", account(3)),
        "banip 203.0.113.0/24",
        "whitelist on",
    ] {
        assert!(!server.ask(line).starts_with("error"), "{line}");
    }
    server.stop();
    fs::rename(folder.0.path().join("bandolier.world"), folder.0.path().join(FILES[0])).unwrap();
    for file in FILES {
        fs::copy(folder.0.path().join(file), Path::new(FIXTURES).join(file)).unwrap();
    }
}
