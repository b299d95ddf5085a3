//! Each function that reads the game, changes it, speaks or keeps time.

use bandolier::{Event, GroupId, Vec3};
use bandolier_plugins::{NoteKind, Source};

use crate::server::Server;
use crate::stage::{ASH, BO, Stage, assert_has, failure_of, soon};

fn run(code: &str) -> Stage {
    Stage::of(&soon(code)).play(0.1)
}

#[test]
fn a_plugin_hears_events_with_the_fields_of_the_json() {
    let code = r#"
        bandolier.on("exploded", function(event)
            print(event.event, event.item, event.instigator, #event.at, event.range)
            bandolier.give(event.instigator, "Frag", 1)
        end)
        local heard = 0
        bandolier.on("*", function() heard += 1 end)
        bandolier.command("heard", { everyone = true }, function() return tostring(heard) end)"#;
    let steps = [(0.0, "Ash", "do = 'equip', item = 'Frag'"), (1.0, "Ash", "do = 'primary'")];
    let mut stage = Stage::new(&[Source::new("test", code)], &steps).play(6.0);
    assert_eq!(stage.log(), ["exploded Frag Ash 3 8"]);
    assert_eq!(stage.count(ASH, "Frag"), 2);
    // The two who were there from the start are heard to join.
    assert_eq!(stage.ask(ASH, "heard"), (stage.events.len() + 2).to_string());
}

#[test]
fn players_are_read_by_name_in_any_case_by_account_and_by_seat() {
    let stage = run(r##"
        local ash = bandolier.player("aSH")
        print(bandolier.players(), bandolier.player("nobody"))
        print(ash.name, ash.online, ash.alive, ash.health, ash.at, ash.aim, ash.group, ash.holds, ash.wears)
        print(bandolier.player(ash.account).name, bandolier.player("#1").name, bandolier.player("#2"))"##);
    let ash = r#"Ash true true 100 [0,0,0] [1,0,0] 3 nil {"backpack":"Rucksack","vest":"Vest"}"#;
    assert_eq!(stage.log(), [r#"["Ash","Bo"] nil"#, ash, "Ash Bo nil"]);
}

#[test]
fn a_second_player_of_one_name_never_gets_what_is_the_first_ones() {
    let folder = tempfile::tempdir().unwrap();
    let code = r#"bandolier.on("joined", function(event) bandolier.tell(event.player, `You are {event.player}`) end)"#;
    let mut server = Server::open(folder.path(), &[Source::new("test", code)]);
    let guests = [("1", "Ash"), ("2", "ASH"), ("3", "walker"), ("4", "#0")].map(|(key, name)| server.join(key, name));
    let heard = guests.map(|guest| server.guests[guest].heard.join("\n"));
    assert_eq!(heard, ["You are Ash", "You are ASH#1", "You are walker#2", "You are #0#3"]);
}

#[test]
fn inventories_bodies_the_ground_and_items_are_read() {
    let stage = run(r#"
        for _, stack in bandolier.inventory("Ash") do
            if stack.item == "Bandage" then print(stack.count, stack.quality, stack.data) end
        end
        print(#bandolier.inventory("Ash"), bandolier.count("Ash", "Frag"), bandolier.count("Bo", "Frag"))
        local wall = bandolier.body("wall")
        print(wall.kind, wall.item, wall.owner, wall.group, wall.at, wall.health > 0, bandolier.body("nothing"))
        for _, body in bandolier.near({ 0, 0, 25 }, 26) do print(body.name, body.kind) end
        print(#bandolier.near(vector.zero, 500, "player"), #bandolier.near(vector.zero, 10, "zombie"))
        print(bandolier.ground({ 0, 0, 0 }, 2)[1].item, #bandolier.ground({ 9, 0, 0 }, 2))
        local bandage = bandolier.item("40038")
        print(bandage.name, bandage.type, bandage.stack_size, bandage.keys.heal_amount, bandolier.item("Sword"))"#);
    let expected = [
        "2 40 nil",
        "4 2 0",
        "structure Wood_Wall Ash 3 [0,2,-40] true nil",
        "walker zombie",
        "chest barricade",
        "dummy barricade",
        "Ash player",
        "2 0",
        "Beans 0",
        "Bandage Medical 5 25 nil",
    ];
    assert_eq!(stage.log(), expected);
}

#[test]
fn giving_and_taking_are_all_or_nothing() {
    let stage = run(r#"
        print(bandolier.give("Bo", "Frag", 5))
        print((bandolier.give("Bo", "Beans", 10000)))
        print(bandolier.take("Bo", "Frag", 6))
        print(bandolier.take("Bo", "Frag", 5), bandolier.give("Bo", "Smoke"))
        print(bandolier.take("Ash", bandolier.inventory("Ash")[1].id))
        print(bandolier.dress("Bo", "Vest", { quality = 7 }), (bandolier.dress("Ash", "Vest")))
        print(bandolier.drop({ 20, 0, 0 }, "Frag", 3, { quality = 9 }), bandolier.ground({ 20, 0, 0 }, 1)[1].quality)"#);
    let log = ["true", "false", "false Bo has 5, and needs 6", "true true", "true", "true false", "true 9"];
    assert_eq!(stage.log(), log);
    assert_eq!(["Frag", "Beans", "Smoke"].map(|item| stage.count(BO, item)), [0, 0, 1]);
    assert_eq!(stage.count(ASH, "Frag"), 1);
    let worn = stage.game.engine.player(BO).unwrap().outfit().iter().map(|(_, it)| it.item.quality.percent());
    assert_eq!(Vec::from_iter(worn), [7]);
    assert!(stage.game.engine.ground().any(|it| it.stack.count == 3 && it.at.x == 20.0));
}

#[test]
fn an_items_data_goes_with_it_and_is_one_plugins_own() {
    let show = r#"
        bandolier.on("picked_up", function(event)
            for _, stack in bandolier.inventory(event.player) do
                if stack.item == "Smoke" then print(stack.data) end
            end
        end)"#;
    let mark = soon(
        r#"bandolier.give("Ash", "Smoke", 1, { data = "old" })
        for _, stack in bandolier.inventory("Ash") do
            if stack.data then bandolier.set_data("Ash", stack.id, { maker = "Bo", uses = { 1, 2.5 } }) end
        end
        print(bandolier.set_data("Ash", 9999, 1) == false)"#,
    );
    let steps = [(0.1, "Ash", "do = 'drop', item = 'Smoke'"), (0.5, "Ash", "do = 'pick_up', item = 'Smoke'")];
    let stage = Stage::new(&[Source::new("a", &(mark + show)), Source::new("b", show)], &steps).play(1.0);
    assert_eq!(stage.log(), ["true", r#"{"maker":"Bo","uses":[1,2.5]}"#, "nil"]);
    assert_has(&failure_of(r#"bandolier.give("Bo", "Frag", 1, { data = string.rep("x", 2000) })"#), "bandolier.give");
}

#[test]
fn a_character_is_pushed_and_a_wall_is_not() {
    let code = r#"bandolier.after(0, function()
        print(bandolier.launch("Bo", { 0, 9, 0 }), (bandolier.launch("wall", { 0, 9, 0 })))
    end)"#;
    let stage = Stage::of(code).play(0.3);
    assert_eq!(stage.log(), ["true false"]);
    assert!(stage.game.character(BO).unwrap().motion.position.y > 1.0);
}

#[test]
fn bodies_are_hurt_healed_moved_and_blown_up() {
    let code = r#"
        bandolier.on("died", function(event) print(event.target, event.killer, event.item) end)
        bandolier.after(0, function()
            bandolier.hurt("Ash", 60, "Bo")
            bandolier.teleport("Bo", vector.create(70, 0, 5))
            bandolier.blast({ 0, 0.5, 30.5 }, "Frag", "Bo")
            bandolier.set_group("Bo", "18446744073709551615")
        end)
        bandolier.after(0.1, function()
            print(bandolier.heal("Ash", 15), bandolier.heal("Bo", 15), (bandolier.heal("wall", 1)))
            print((bandolier.hurt("walker", 1)), bandolier.body("walker"), bandolier.player("Bo").group)
        end)"#;
    let stage = Stage::of(code).play(0.2);
    assert_eq!(stage.log(), ["walker Bo Frag", "true true false", "false nil 18446744073709551615"]);
    assert_eq!([stage.health("Ash"), stage.health("Bo")], [55, 100]);
    assert_eq!(stage.game.character(BO).unwrap().motion.position, Vec3::new(70.0, 0.0, 5.0));
    assert_eq!(stage.game.engine.player(BO).unwrap().profile().group, GroupId(u64::MAX));
    assert!(stage.events.iter().any(|it| matches!(it, Event::Damaged(hit) if hit.instigator == Some(BO))));
}

#[test]
fn speech_is_cut_into_lines_that_are_safe_to_print() {
    let stage = run(r#"
        bandolier.say("one\ntwo \27[2J")
        bandolier.tell("Bo", string.rep("é", 5000))
        bandolier.kick("Bo", "bye\255")"#);
    let said = stage.lines(NoteKind::Said);
    assert!(said.len() == 2 && said[0] == "one" && !said[1].contains('\x1b'), "{said:?}");
    assert_eq!(stage.lines(NoteKind::Told(BO)), ["é".repeat(300) + "…"]);
    assert_eq!(stage.lines(NoteKind::Kicked(BO)), ["bye\u{fffd}"]);
}

#[test]
fn timers_count_ticks_and_can_be_cancelled() {
    let code = r#"
        local start, timer = bandolier.time(), nil
        local function note(what) print(what, math.round((bandolier.time() - start) * 50)) end
        timer = bandolier.every(0.2, function() note("every") end)
        bandolier.after(0.5, function()
            note("after")
            print(bandolier.cancel(timer), bandolier.cancel(timer), os.date("%Y-%m-%d %H:%M"), os.time() - start)
        end)"#;
    assert_eq!(Stage::of(code).play(2.0).log(), ["every 10", "every 20", "after 25", "true false 2025-01-01 12:00 0"]);
}

#[test]
fn each_seed_gives_its_own_random_numbers_every_time() {
    let sources = [Source::new("test", "print(math.random(1e9))")];
    let [a, b, c] = [0, 0, 1].map(|seed| Stage::seeded(&sources, &[], seed).unwrap().log().concat());
    assert!(a == b && b != c, "{a} {b} {c}");
}

#[test]
fn a_useable_costs_an_item_unless_it_says_not() {
    let steps = [
        (0.0, "Ash", "do = 'equip', item = 'Bandage'"),
        (1.0, "Ash", "do = 'secondary'"),
        (1.2, "Ash", "do = 'primary'"),
    ];
    for (options, left) in [("{}", 1), ("{ consumes = false }", 2)] {
        let code = format!(r#"bandolier.useable("Bandage", {options}, function(use) print(use.player, use.item) end)"#);
        let stage = Stage::new(&[Source::new("test", &code)], &steps).play(4.0);
        assert_eq!((stage.log(), stage.count(ASH, "Bandage"), stage.refusals().len()), (vec!["Ash Bandage"], left, 1));
    }
    for (item, cause) in [("Frag", "has a use of the game's own"), ("Beans", "`Useable Consumeable`")] {
        assert_has(Stage::of(&format!(r#"bandolier.useable("{item}", {{}}, print)"#)).failures()[0], cause);
    }
}
