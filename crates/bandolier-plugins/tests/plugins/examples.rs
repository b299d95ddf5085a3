//! The five plugins in `examples/plugins`.
#![cfg(test)]

use std::path::Path;

use bandolier::Event;
use bandolier_plugins::{NoteKind, Source};

use crate::server::Server;
use crate::stage::{ASH, BO, Stage, assert_has, count, soon};

fn example(name: &str) -> Source {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../examples/plugins/{name}.luau"));
    Source::new(name, &std::fs::read_to_string(path).unwrap())
}

fn helper(code: &str) -> Source {
    Source::new("test", &soon(code))
}

#[test]
fn a_kit_has_a_cooldown_and_what_doesnt_fit_is_dropped() {
    let settings = "cooldown_hours = 0.001\nitems = [{ item = 'Smoke', count = 1 }, { item = 'Beans', count = 500 }]";
    let mut stage = Stage::new(&[example("kits").with_settings(settings)], &[]);
    assert_eq!(stage.ask(ASH, "kit"), "Here is your kit.");
    assert_eq!(stage.ask(ASH, "kit"), "Your next kit is ready in 0 h 1 min.");
    assert_eq!(stage.ask(BO, "kit"), "Here is your kit.");
    let mut stage = stage.play(3.6);
    assert_eq!(stage.ask(ASH, "kit"), "Here is your kit.");
    assert_eq!((stage.count(ASH, "Smoke"), stage.log()), (2, vec![]));
    assert_eq!(stage.game.engine.ground().filter(|it| it.stack.count == 500).count(), 3);

    for entry in ["item = 'Frog', count = 1", "item = 'Frag', count = 0", "item = 'Frag', count = 'two'"] {
        let stage = Stage::new(&[example("kits").with_settings(&format!("items = [{{ {entry} }}]"))], &[]);
        assert_has(stage.failures()[0], "it is not loaded");
    }
}

#[test]
fn neither_a_restart_nor_a_new_name_earns_a_second_kit() {
    let folder = tempfile::tempdir().unwrap();
    for (name, answer) in [("Ash", "Here is your kit."), ("Cinder", "Your next kit is ready in 2")] {
        let mut server = Server::open(folder.path(), &[example("kits")]);
        let guest = server.join("key", name);
        assert_has(&server.chat(guest, "/kit"), answer);
        assert_eq!(count(server.service.game(), ASH, "Frag"), 2);
        server.close_and_verify(folder.path());
    }
}

#[test]
fn bases_are_harmed_by_others_only_in_raid_hours() {
    let steps = [
        (0.0, "Bo", "do = 'equip', item = 'Detonator'"),
        (1.0, "Bo", "do = 'select', charge = 'charge'"),
        (1.1, "Bo", "do = 'primary'"),
    ];
    let strikes =
        helper("bandolier.hurt('wall', 10, 'Bo') bandolier.hurt('wall', 1, 'Ash') bandolier.hurt('Ash', 1, 'Bo')");
    let whole = Stage::of("").health("wall");
    // It is noon.
    for (hours, is_open) in
        [("", false), ("from = 12\nto = 13", true), ("from = 22\nto = 13", true), ("from = 22\nto = 12", false)]
    {
        let stage = Stage::new(&[example("raid_hours").with_settings(hours), strikes.clone()], &steps).play(2.0);
        assert_eq!((stage.log(), stage.health("Ash")), (vec![], 99));
        assert_eq!(stage.health("wall"), if is_open { 0 } else { whole - 1 }, "{hours}");
        assert_eq!(stage.refusals().iter().any(|words| words.starts_with("Raids are allowed from")), !is_open);
    }
}

#[test]
fn the_kill_feed_announces_deaths_and_streaks_and_counts_kills() {
    let killer = r#"
        local function strike() bandolier.blast(bandolier.player("Bo").at, "Frag", "Ash") end
        bandolier.after(0, strike)
        bandolier.after(1, strike)
        bandolier.after(2, function() bandolier.hurt("Ash", 500, "Ash") bandolier.hurt("walker", 500, "Ash") end)"#;
    let sources = [example("kill_feed").with_settings("streak = 2"), Source::new("test", killer)];
    let mut stage = Stage::new(&sources, &[(0.5, "Bo", "do = 'respawn'")]).play(3.0);
    let kill = format!(
        "Ash killed Bo ({})",
        stage.game.engine.catalog()[stage.game.engine.catalog().find("Frag").unwrap()].display_name
    );
    assert_eq!(stage.lines(NoteKind::Said), [&kill, &kill, "Ash has 2 kills in a row", "Ash died"]);
    assert_eq!([stage.ask(ASH, "kills"), stage.ask(BO, "kills")], ["Kills: 2", "Kills: 0"]);
    assert_eq!(stage.log(), [""; 0]);
}

#[test]
fn only_the_owner_and_their_group_build_on_a_claim() {
    let steps = [
        (0.0, "Bo", "do = 'equip', item = 'Sandbag'"),
        (0.0, "Bo", "do = 'aim', at = [42, 0, 0.5]"),
        (1.0, "Bo", "do = 'primary'"),
        (2.0, "Bo", "do = 'set_group', group = 3"),
        (3.0, "Bo", "do = 'primary'"),
    ];
    let mut stage = Stage::new(&[example("claims").with_settings("size = 64")], &steps);
    assert_eq!(stage.ask(ASH, "claim"), "You have claimed plot 0,0.");
    assert_eq!([stage.ask(BO, "claim"), stage.ask(BO, "unclaim")], ["This land is Ash's.", "This land is not yours."]);
    let stage = stage.play(2.5);
    assert_eq!((stage.refusals(), stage.count(BO, "Sandbag")), (vec!["This land is Ash's.".to_owned()], 1));
    let mut stage = stage.play(3.0);
    assert!(stage.events.iter().any(|event| matches!(event, Event::Placed { .. })));
    assert_eq!(
        [stage.ask(ASH, "unclaim"), stage.ask(BO, "claim")],
        ["You have given up plot 0,0.", "You have claimed plot 0,0."]
    );
    assert_eq!(stage.log(), [""; 0]);
}

#[test]
fn a_player_has_only_so_many_plots() {
    let walk = Source::new("test", "bandolier.after(1, function() bandolier.teleport('Ash', { -5, 0, -5 }) end)");
    let mut stage = Stage::new(&[example("claims").with_settings("plots_each = 1"), walk], &[]);
    assert_eq!(stage.ask(ASH, "claim"), "You have claimed plot 0,0.");
    assert_has(&stage.play(2.0).ask(ASH, "claim"), "/unclaim one first");
}

#[test]
fn a_bandage_heals_and_is_not_wasted() {
    let steps = [(0.0, "Ash", "do = 'equip', item = 'Bandage'"), (1.0, "Ash", "do = 'primary'")];
    for (wound, health, left, refusals) in [(60, 65, 1, 0), (5, 100, 1, 0), (0, 100, 2, 1)] {
        let stage =
            Stage::new(&[example("bandage"), helper(&format!("bandolier.hurt('Ash', {wound})"))], &steps).play(4.0);
        assert_eq!((stage.health("Ash"), stage.count(ASH, "Bandage"), stage.log()), (health, left, vec![]));
        assert_eq!(stage.refusals(), vec!["You are not hurt."; refusals]);
    }
}
