//! New versions of plugins, while players stay.

use bandolier::items::{Catalog, ItemSource};
use bandolier::{Command, Reload};
use bandolier_plugins::Source;

use crate::server::Server;
use crate::stage::{ASH, assert_has, count};

/// Its command answers with its version, its uses in this version, and its uses ever.
fn counter(version: &str) -> String {
    format!(
        r#"local uses = 0
        bandolier.command("count", {{ everyone = true }}, function()
            uses += 1
            bandolier.store.set("uses", (bandolier.store.get("uses") or 0) + 1)
            return `{version} {{uses}} {{bandolier.store.get("uses")}}`
        end)
        "#
    )
}

#[test]
fn a_new_version_keeps_the_store_and_a_broken_one_changes_nothing() {
    let (folder, plugin) = (tempfile::tempdir().unwrap(), |code: &str| Source::new("test", code));
    let mut server = Server::open(folder.path(), &[plugin(&counter("one"))]);
    let ash = server.join("Ash", "Ash");
    assert_eq!(server.chat(ash, "/count"), "one 1 1");

    server.reload(&[plugin(&counter("two"))]);
    assert_eq!(server.chat(ash, "/count"), "two 1 2");
    server.reload(&[plugin(&counter("two")), Source::new("other", "")]);
    assert_eq!(server.chat(ash, "/count"), "two 2 3");

    let spoiler = counter("three") + "bandolier.store.set('uses', 99) bandolier.say('hello') error('no')";
    let broken = [plugin("local = 1"), plugin(&spoiler), plugin(&counter("four")).with_settings("[plugin")];
    for (uses, source) in (3..).zip(broken) {
        server.guests[ash].heard.clear();
        server.reload(&[source]);
        let list = server.console("plugins");
        assert_eq!(list.lines().count(), 2, "{list}");
        assert_has(&list, "test.luau  on (the old version)  ");
        assert_has(&list, "the new version is NOT LOADED: test.");
        assert_eq!(server.console("count"), format!("two {uses} {}", uses + 1));
        assert_eq!(server.guests[ash].heard, [""; 0]);
    }

    server.reload(&[]);
    assert_has(&server.console("count"), "error");
    server.reload(&[plugin(&counter("five"))]);
    assert_eq!(server.chat(ash, "/count"), "five 1 7");
    server.close_and_verify(folder.path());
}

#[test]
fn a_command_can_move_to_another_plugin_in_one_save() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Server::open(folder.path(), &[Source::new("b", &counter("b"))]);
    server.reload(&[Source::new("a", &counter("a")), Source::new("b", "")]);
    assert_eq!(server.console("count"), "a 1 1");
}

#[test]
fn only_its_own_save_or_the_command_switches_a_plugin_on_again() {
    let (folder, faulty) =
        (tempfile::tempdir().unwrap(), Source::new("test", &(counter("") + "bandolier.every(0, error)")));
    let mut server = Server::open(folder.path(), std::slice::from_ref(&faulty));
    server.play(20);
    server.reload(&[faulty, Source::new("other", "")]);
    assert_has(&server.console("plugins"), "test.luau  SWITCHED OFF");
    assert_has(&server.console("count"), "error");
    assert_has(&server.console("plugins reload"), "2 running");
    assert_eq!(server.console("count"), " 1 1");
}

#[test]
fn a_useable_outlasts_a_reload_of_items_and_costs_nothing_once_its_plugin_has_gone() {
    let code = r#"
        bandolier.on("joined", function(it) bandolier.give(it.player, "Bandage", 3) end)
        bandolier.useable("Bandage", {}, function(use) bandolier.tell(use.player, "better") end)"#;
    let folder = tempfile::tempdir().unwrap();
    let mut server = Server::open(folder.path(), &[Source::new("test", code)]);
    let ash = server.join("Ash", "Ash");

    let edit =
        |it: &ItemSource| ItemSource::new(it.path(), it.text().replace("Useable Consumeable", "Useable Medicine"));
    let (catalog, _) = Catalog::from_sources(Catalog::starter().sources().iter().map(edit));
    server.service.reload(Reload::new(catalog)).unwrap();
    server.play(20);
    let bandage = server.session(ash).catalog().find("Bandage").unwrap();
    for is_removed in [false, true] {
        server.session(ash).submit(Command::Equip(bandage.into()));
        server.play(60);
        server.session(ash).submit(Command::Primary);
        server.play(10);
        if is_removed {
            server.reload(&[]);
        }
        server.play(120);
        assert_eq!(server.guests[ash].heard.iter().filter(|line| *line == "better").count(), 1);
        assert_eq!(count(server.service.game(), ASH, "Bandage"), 2);
    }
    server.close_and_verify(folder.path());
}
