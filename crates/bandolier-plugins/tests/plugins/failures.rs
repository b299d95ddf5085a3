//! What an error costs: its handler, a veto, and in the end the plugin.

use bandolier_plugins::{NoteKind, Source};

use crate::stage::{ASH, Stage, assert_has, failure_of};

const REFUSE: &str = "[plugin]\non_error = 'refuse'";

#[test]
fn an_error_names_its_file_and_line() {
    for (code, cause) in [
        ("local x = nil + 1", "attempt to perform arithmetic"),
        ("error('plain', 0)", "plain"),
        ("error({})", "table"),
        ("error()", ""),
        ("error(string.rep('\\n\\27', 1e5))", "…"),
        ("bandolier.give('Ash', 'Frog')", "Frag"),
        ("bandolier.give('Cy', 'Frag')", "no player is called \"Cy\""),
        ("bandolier.teleport('Ash', { x = 1, y = 2, z = 3 })", "a point"),
        ("bandolier.gift('Ash')", "there is no `bandolier.gift`: did you mean `give`?"),
        ("bandolier.broadcast('hi')", "did you mean `say`?"),
        ("bandolier.store.gett('key')", "did you mean `store.get`?"),
        ("bandolier:say('hi')", "write bandolier.say(...), with a dot"),
        ("bandolier.store:get('key')", "write bandolier.store.get(...), with a dot"),
        ("table.sort({ 1, 'a' })", "attempt to compare"),
        ("coroutine.yield()", "can't yield"),
    ] {
        let failure = failure_of(&format!("\n\n{code}"));
        assert!(failure.starts_with("test.luau:3: ") && !failure.contains(char::is_control), "{code}: {failure}");
        assert_has(&failure, cause);
    }
    assert_has(Stage::of("\nlocal = 1").failures()[0], "test.luau:2: ");
    assert_has(Stage::of("bandolier.on('explode', print)").failures()[0], "did you mean `exploded`?");
    assert_has(Stage::of("bandolier.on('death', print)").failures()[0], "did you mean `died`?");
    assert_has(Stage::of("bandolier.give('Ash', 'Frag')").failures()[0], "while a plugin loads");
}

#[test]
fn a_plugin_that_keeps_failing_is_switched_off_and_one_that_seldom_does_is_not() {
    let failing = |period| format!("bandolier.every({period}, function() error('no') end)");
    let stage = Stage::of(&failing(1)).play(20.0);
    assert_eq!(stage.failures().len(), 11);
    assert_has(stage.failures()[10], "test.luau is SWITCHED OFF");
    assert_eq!(Stage::of(&failing(7)).play(85.0).failures(), ["test.luau:1: no"; 12]);
}

#[test]
fn a_failed_veto_allows_unless_the_owner_says_refuse() {
    let steps = [(0.0, "Ash", "do = 'drop', item = 'Helmet'"), (0.1, "Ash", "do = 'equip', item = 'Frag'")];
    for body in ["error('no')", "while true do end", "return 'no'", "return false, 7", "return nil, 'no'"] {
        let source = Source::new("test", &format!("bandolier.before('drop', function() {body} end)"));
        for (settings, kept) in [("", 0), (REFUSE, 1)] {
            let stage = Stage::new(&[source.clone().with_settings(settings)], &steps).play(0.2);
            assert_eq!((stage.failures().len(), stage.count(ASH, "Helmet")), (1, kept), "{body}");
            assert_eq!(stage.refusals().len(), kept as usize);
        }
    }
}

#[test]
fn a_guard_that_is_switched_off_still_refuses_if_the_owner_says_so() {
    let code = "bandolier.before('drop', function() end) bandolier.every(0, error)";
    for (settings, kept) in [("", 0), (REFUSE, 1)] {
        let source = Source::new("test", code).with_settings(settings);
        let stage = Stage::new(&[source], &[(1.0, "Ash", "do = 'drop', item = 'Helmet'")]).play(1.1);
        assert_has(stage.failures()[10], "SWITCHED OFF");
        assert_eq!(stage.count(ASH, "Helmet"), kept);
    }
}

#[test]
fn a_plugin_that_doesnt_load_is_left_out_unless_it_must_refuse() {
    let (broken, sound) = (Source::new("a", "bandolier.say('hello') error('no')"), Source::new("b", "print('here')"));
    let stage = Stage::new(&[broken.clone(), sound], &[]);
    assert_eq!(stage.failures(), ["a.luau:1: no (it is not loaded)"]);
    assert_eq!((stage.lines(NoteKind::Logged), stage.lines(NoteKind::Said)), (vec!["here"], vec![]));
    let error = Stage::seeded(&[broken.with_settings(REFUSE)], &[], 0).err().unwrap();
    assert_has(&error.to_string(), "a.luau:1: no");
}

#[test]
fn a_use_that_has_cost_an_item_is_finished_though_the_plugin_has_used_up_its_tick() {
    // Of two starts of the timer that are a tick apart, one uses up the tick on which the use ends.
    for delay in [0.0, 0.02] {
        let code = format!(
            r#"bandolier.useable("Bandage", {{}}, function() print("healed") end)
            bandolier.before("damage", function() for _ = 1, 600 do end return false end)
            local function strike() bandolier.hurt("Bo", 1) bandolier.hurt("Bo", 1) end
            bandolier.after({delay}, function() bandolier.every(0.04, strike) end)"#
        );
        let steps = [(0.0, "Ash", "do = 'equip', item = 'Bandage'"), (1.0, "Ash", "do = 'primary'")];
        let stage = Stage::new(&[Source::new("test", &code).with_settings("plugin.steps = 1000")], &steps).play(4.0);
        assert_eq!((stage.count(ASH, "Bandage"), stage.lines(NoteKind::Logged)), (1, vec!["healed"]));
    }
}

#[test]
fn each_line_that_fails_on_a_tick_is_logged_once_and_the_tick_counts_once() {
    let handlers =
        |count| Stage::of(&"bandolier.on('joined', function(it) error(it.player) end)\n".repeat(count)).play(0.1);
    assert_eq!(handlers(12).failures(), Vec::from_iter((1..=12).map(|line| format!("test.luau:{line}: Ash"))));
    assert_eq!(
        handlers(30).failures()[19..],
        ["test.luau:20: Ash", "test.luau has more failures on this tick than these 20"]
    );
}

#[test]
fn a_veto_of_what_has_happened_gets_one_warning() {
    let stage = Stage::of("\nbandolier.on('joined', function() return false, 'no' end)").play(0.1);
    assert_eq!(stage.log(), ["the handler at line 2 returned `false`, but only a `before` handler can veto"]);
}
