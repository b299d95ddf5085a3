//! `before` handlers: vetoes, their reasons, and edits.

use std::collections::BTreeSet;

use bandolier::{Command, Event};
use bandolier_plugins::Source;

use crate::server::Server;
use crate::stage::{ASH, Stage, assert_has, count};

const THROW: [(f32, &str, &str); 2] = [(0.0, "Ash", "do = 'equip', item = 'Frag'"), (1.0, "Ash", "do = 'primary'")];

#[test]
fn each_attempt_can_be_vetoed_with_a_reason() {
    let cases: [(&str, &str, &[&str]); 15] = [
        ("equip", "Ash", &["do = 'equip', item = 'Frag'"]),
        ("wear", "Ash", &["do = 'equip', item = 'Helmet'", "do = 'primary'"]),
        ("take_off", "Ash", &["do = 'take_off', slot = 'vest'"]),
        ("drop", "Ash", &["do = 'drop', item = 'Frag'"]),
        ("pick_up", "Ash", &["do = 'pick_up', item = 'Beans'"]),
        ("use", "Ash", &["do = 'equip', item = 'Bandage'", "do = 'primary'"]),
        ("throw", "Ash", &["do = 'equip', item = 'Frag'", "do = 'primary'"]),
        ("place", "Bo", &["do = 'equip', item = 'Sandbag'", "do = 'aim', at = [42, 0, 0]", "do = 'primary'"]),
        ("salvage", "Ash", &["do = 'salvage', target = 'dummy'"]),
        ("detonate", "Bo", &["do = 'equip', item = 'Detonator'", "do = 'select', charge = 'charge'", "do = 'primary'"]),
        ("open", "Ash", &["do = 'take', target = 'chest', item = 'Smoke'"]),
        ("store", "Ash", &["do = 'store', target = 'chest', item = 'Frag'"]),
        ("take", "Ash", &["do = 'take', target = 'chest', item = 'Smoke'"]),
        ("pouch", "Bo", &["do = 'move', item = 'Detonator', page = 'pouch1', x = 0, y = 0"]),
        ("mannequin", "Ash", &["do = 'pose', target = 'dummy', pose = 'lie'"]),
    ];
    let belongings = |stage: &Stage| {
        let players = stage.game.engine.players();
        Vec::from_iter(players.map(|player| format!("{:?} {:?}", player.inventory(), player.outfit())))
    };
    for (attempt, player, actions) in cases {
        let code = format!(
            r#"bandolier.useable("Bandage", {{}}, print)
            bandolier.before("{attempt}", function(it) return false, `No {{it.attempt}}, {{it.player}}.` end)"#
        );
        let steps = Vec::from_iter((0u8..).zip(actions).map(|(time, action)| (f32::from(time), player, *action)));
        let stage = Stage::new(&[Source::new("test", &code)], &steps);
        let (before, stage) = (belongings(&stage), stage.play(5.0));
        assert_eq!((stage.log(), stage.refusals()), (vec![], vec![format!("No {attempt}, {player}.")]));
        assert_eq!(belongings(&stage), before, "{attempt}");
        if ["open", "take", "pouch"].contains(&attempt) {
            let is_opened = stage.events.iter().any(|event| matches!(event, Event::Opened { .. }));
            assert!(attempt != "open" || !is_opened);
            let allowed = Stage::new(&[Source::new("test", &code.replace("false", "true"))], &steps).play(5.0);
            assert!(allowed.refusals().is_empty() && belongings(&allowed) != before, "{attempt}");
        }
    }
}

#[test]
fn the_first_veto_stands_and_true_or_nothing_allows() {
    let handler = |name, answer| {
        Source::new(name, &format!(r#"bandolier.before("throw", function() print("{name}") return {answer} end)"#))
    };
    let sources = [handler("d", "false, 'late'"), handler("c", "false"), handler("b", ""), handler("a", "true, 'no'")];
    let stage = Stage::new(&sources, &THROW).play(3.0);
    assert_eq!((stage.log(), stage.refusals().len(), stage.count(ASH, "Frag")), (vec!["a", "b", "c"], 1, 2));
    assert_eq!(Stage::new(&sources[2..], &THROW).play(3.0).count(ASH, "Frag"), 1);
}

#[test]
fn damage_is_edited_by_each_plugin_in_turn_or_vetoed() {
    let first = r#"
        bandolier.before("damage", function(damage) damage.amount *= 2 return damage.kind ~= "zombie" end)
        bandolier.after(0, function() bandolier.hurt("Ash", 10) bandolier.hurt("walker", 10) end)"#;
    let second = r#"bandolier.before("damage", function(damage) damage.amount += 1.4 damage.target = "Bo" end)"#;
    let stage = Stage::new(&[Source::new("a", first), Source::new("b", second)], &[]).play(0.1);
    assert_eq!((stage.log(), ["Ash", "Bo", "walker"].map(|name| stage.health(name))), (vec![], [79, 100, 100]));
}

#[test]
fn a_new_projectile_takes_another_velocity_fuse_range_and_power() {
    let code = r#"
        local thrown
        bandolier.before("projectile", function(it)
            thrown = it.tick
            it.velocity, it.fuse, it.range, it.power = { 0, 0, 0 }, 1, 100, 0.1
        end)
        bandolier.on("exploded", function(it) print(it.tick - thrown, it.range, it.at[1] < 2) end)
        bandolier.on("damaged", function(it) if it.target == "walker" then print(it.base) end end)"#;
    assert_eq!(Stage::new(&[Source::new("test", code)], &THROW).play(4.0).log(), ["50 100 true", "17.5"]);
}

#[test]
fn a_plugin_that_fails_on_a_projectile_doesnt_keep_others_from_it() {
    let faulty = Source::new("a", r#"bandolier.before("projectile", function() return false end)"#);
    let next = Source::new("b", r#"bandolier.before("projectile", function(it) it.range = 1 end)"#);
    let stage = Stage::new(&[faulty.with_settings("plugin.on_error = 'refuse'"), next], &THROW).play(6.0);
    assert_has(stage.failures()[0], "veto the `throw`");
    assert!(stage.events.iter().any(|event| matches!(event, Event::Exploded(blast) if blast.range == 1.0)));
}

#[test]
fn the_game_is_read_in_the_middle_of_a_tick_and_changed_after_it() {
    let code = r#"
        bandolier.before("throw", function(it)
            print(bandolier.player("Ash").holds.item, bandolier.count("Ash", "Frag"), bandolier.body("Bo").health)
            print(pcall(bandolier.give, "Ash", "Smoke"))
            bandolier.after(0, function() bandolier.give("Ash", "Smoke") end)
        end)"#;
    let stage = Stage::new(&[Source::new("test", code)], &THROW).play(1.02);
    assert_eq!((stage.log()[0], stage.count(ASH, "Smoke")), ("Frag 2 100", 1));
    assert_has(stage.log()[1], "can't be changed from a `before` handler: do it in `bandolier.after(0");
}

#[test]
fn a_client_sees_why_its_login_or_its_throw_was_vetoed() {
    let code = r#"
        bandolier.before("login", function(it) return it.name ~= "Mallory", `Not you, {it.name}.` end)
        bandolier.before("throw", function() return false, "Not here." end)
        bandolier.on("joined", function(it) bandolier.give(it.player, "Frag") end)
        bandolier.command("out", {}, function(call) bandolier.kick(call.text, "Time is up.") end)"#;
    let folder = tempfile::tempdir().unwrap();
    let mut server = Server::open(folder.path(), &[Source::new("test", code)]);
    let [mallory, ash] = ["Mallory", "Ash"].map(|name| server.join(name, name));
    assert_has(&server.guests[mallory].client.ended().unwrap().to_string(), "Not you, Mallory.");
    assert_eq!(server.service.game().engine.players().count(), 1);

    let frag = server.session(ash).catalog().find("Frag").unwrap();
    for command in [Command::Equip(frag.into()), Command::Primary] {
        server.session(ash).submit(command);
        server.play(80);
    }
    assert_eq!(BTreeSet::from_iter(server.guests[ash].heard.clone()), ["Not here.".to_owned()].into());
    assert_eq!(
        (count(server.service.game(), ASH, "Frag"), server.session(ash).player().inventory().count(frag)),
        (1, 1)
    );

    server.console("out ash");
    server.play(10);
    assert_has(&server.guests[ash].client.ended().unwrap().to_string(), "Time is up.");
}
