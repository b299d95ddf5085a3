//! `reload` and `serve --watch`, with a real client that stays connected.
#![cfg(test)]

use std::fs;

use bandolier_net::Session;

use crate::folder::Folder;
use crate::running::{Player, Server};

const PATH: &str = "Mod/Bomb/Bomb.dat";
const BOMB: &str = "Type Throwable\nUseable Throwable\nExplosive\nPlayer_Damage 50\nRange ";

fn range(session: &Session) -> Option<f32> {
    Some(session.catalog()[session.catalog().find("Bomb").ok()?].blast()?.range)
}

#[test]
fn the_console_reloads_and_a_file_with_errors_changes_nothing() {
    let folder = Folder::with(&[(PATH, &format!("{BOMB}4")), ("rules.toml", "pvp = true")]);
    let save = |path: &str, text: &str| fs::write(folder.0.path().join(path), text).unwrap();
    let mut server =
        Server::start(&folder, &["--items", "Mod", "--starter", "--rules", "rules.toml", "--record", "match"]);
    let mut ash = Player::join(&server, 1, "Ash");

    save(PATH, "Type Throwabel");
    let refusal = server.ask("reload");
    assert!(refusal.starts_with("error: nothing was reloaded: ") && refusal.contains("Bomb.dat:1"), "{refusal}");
    save(PATH, &format!("{BOMB}9"));
    save("rules.toml", "pvp = maybe");
    assert!(server.ask("reload").contains("rules.toml:1"));
    assert_eq!(range(ash.until(|_| true)), Some(4.0));

    save("rules.toml", "pvp = false");
    assert_eq!(server.ask("reload"), "reloaded: 1 changed, 0 added and 0 gone among the items, and new rules");
    ash.until(|session| range(session) == Some(9.0) && !session.engine().rules().pvp);
    server.stop();
    assert!(folder.run(&["replay", "match", "--quiet"]).stdout.contains("replayed exactly"));
}

#[test]
fn watching_reloads_after_a_save() {
    let folder = Folder::with(&[("Mod/Cap/Cap.dat", "Type Hat"), ("Mod/Bomb/English.dat", "Name Bomb")]);
    let mut server = Server::start(&folder, &["--items", "Mod", "--starter", "--watch"]);
    let mut ash = Player::join(&server, 1, "Ash");
    fs::write(folder.0.path().join(PATH), "Type Throwabel").unwrap();
    server.logged("nothing was reloaded");
    fs::write(folder.0.path().join(PATH), format!("{BOMB}7")).unwrap();
    ash.until(|session| range(session) == Some(7.0));
    server.stop();
    assert!(folder.run(&["serve", "--watch"]).stderr.contains("nothing to watch"));
}
