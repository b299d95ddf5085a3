//! Runaways: each is stopped, is named by its file and line, and touches no other plugin.

use bandolier::Event;
use bandolier_plugins::{NoteKind, Source};

use crate::server::Server;
use crate::stage::{Stage, assert_has, failure_of, soon};

/// Runs the code on line 2 of a handler, beside a plugin that must not notice. Returns its first failure.
#[track_caller]
fn contained(code: &str, settings: &str) -> String {
    let runaway = Source::new("runaway", &soon(&format!("\n{code}\nprint('it went on')"))).with_settings(settings);
    let witness = Source::new("witness", "bandolier.every(0.02, function() bandolier.say('tick') end)");
    let stage = Stage::new(&[runaway, witness], &[]).play(0.1);
    assert_eq!((stage.lines(NoteKind::Said).len(), stage.lines(NoteKind::Logged)), (4, vec![]), "{code}");
    let [failure] = stage.failures()[..] else { panic!("{code}: {:?}", stage.notes) };
    assert!(failure.starts_with("runaway.luau:2: "), "{code}: {failure}");
    failure.to_owned()
}

/// So that a slow build meets the limit that a test is about, and not the one on time.
const PATIENT: &str = "plugin.milliseconds = 60000";

#[test]
fn an_endless_loop_is_stopped_wherever_it_hides() {
    for code in [
        "while true do end",
        "repeat until false",
        "for _ = 1, math.huge do end",
        "for _ in function() return 1 end do end",
        "while true do pcall(function() while true do end end) end",
        "xpcall(function() while true do end end, function() while true do end end)",
        "coroutine.resume(coroutine.create(function() while true do end end))",
        "local next = coroutine.wrap(function() while true do coroutine.yield() end end) while true do next() end",
        "local _ = setmetatable({}, { __index = function() while true do end end }).x",
        "print(setmetatable({}, { __tostring = function() while true do end end }))",
        "error(setmetatable({}, { __tostring = function() while true do end end }))",
        "table.sort({ 3, 2, 1 }, function() while true do end end)",
        "string.gsub('abc', '.', function() while true do end end)",
        "string.find(string.rep('a', 40), string.rep('a*', 40) .. 'b')",
        "while true do bandolier.near({ 0, 0, 0 }, 500) end",
    ] {
        assert_has(&contained(code, PATIENT), "more than 100000 steps");
    }
}

#[test]
fn heavy_work_in_few_steps_is_stopped_too() {
    let copying = "local big = buffer.create(8e6) while true do buffer.fill(big, 0, 1) end";
    assert_has(&contained(copying, "plugin = { milliseconds = 20, steps = 4000000000 }"), "more than 20 ms");
    assert_has(&contained("table.move({}, 1, 2^31 - 2, 2)", ""), "too many to move");
    let search = "local text = string.rep('a', 4e6) text:find(string.rep('a', 1e6) .. 'b', 1, true)";
    assert_has(&contained(search, PATIENT), "too long");
}

#[test]
fn a_memory_bomb_is_stopped() {
    for code in [
        "local text = 'x' while true do text ..= text end",
        "local _ = string.rep('x', 1e9)",
        "local _ = table.create(6e7, 1)",
        "local _ = buffer.create(1e9)",
        "local all = {} while true do table.insert(all, table.create(1e4, 0)) end",
        "local all = {} while true do table.insert(all, coroutine.create(print)) end",
        "local all = {} while true do table.insert(all, bandolier.item('Frag')) end",
        "local _ = string.gsub(string.rep('x', 1e3), '.', string.rep('y', 1e6))",
    ] {
        let settings = "plugin = { memory_megabytes = 2, milliseconds = 60000, steps = 10000000 }";
        assert_has(&contained(code, settings), "more than 2 MB of memory");
    }
    assert_has(&contained("local _ = buffer.create(33 * 2^20)", ""), "more than 32 MB of memory");
}

#[test]
fn a_plugin_goes_on_after_a_bomb_and_is_switched_off_if_it_keeps_leaking() {
    let bomb = soon("local all = {} while true do table.insert(all, buffer.create(1e6)) end")
        + "bandolier.after(0.04, function() print(buffer.len(buffer.create(2e7))) end)";
    let stage = Stage::new(&[Source::new("test", &bomb).with_settings(PATIENT)], &[]).play(0.1);
    assert_eq!((stage.failures().len(), stage.lines(NoteKind::Logged)), (1, vec!["20000000"]));

    let leak = "local all = {} bandolier.every(0, function() table.insert(all, buffer.create(4e6)) end)";
    let stage = Stage::new(&[Source::new("test", leak).with_settings(PATIENT)], &[]).play(1.0);
    assert_has(stage.failures()[0], "more than 32 MB");
    assert_has(stage.failures()[10], "SWITCHED OFF");
}

#[test]
fn endless_recursion_overflows_no_real_stack() {
    for code in [
        "local function dive() return 1 + dive() end dive()",
        "local _ = setmetatable({}, { __index = function(self, key) return self[key + 1] end })[1]",
        "local function dive() string.gsub('a', '.', dive) end dive()",
        "local function dive() table.sort({ 1, 2 }, dive) end dive()",
        "local function dive() coroutine.wrap(dive)() end dive()",
    ] {
        assert_has(&contained(code, PATIENT), "stack overflow");
    }
}

#[test]
fn a_file_that_runs_away_or_nests_without_end_doesnt_load() {
    let nested = |open: &str, close: &str| format!("local x = {}1{}", open.repeat(20_000), close.repeat(20_000));
    let files = [
        "while true do end".to_owned(),
        nested("(", ")"),
        nested("{", "}"),
        nested("-", "").replace('-', "- "),
        nested("x+", ""),
        nested("x..", ""),
        nested("function() return ", " end"),
        format!("local x = y{}", ".z".repeat(50_000)),
        "do ".repeat(50_000),
    ];
    for code in files {
        let stage = Stage::new(&[Source::new("test", &code).with_settings(PATIENT)], &[]);
        let [failure] = stage.failures()[..] else { panic!("{}: {:?}", &code[..17], stage.notes) };
        assert!(failure.starts_with("test.luau:1: ") && failure.ends_with("(it is not loaded)"), "{failure}");
    }
}

#[test]
fn effects_are_capped_and_no_pcall_goes_past_the_cap() {
    let code = soon("while true do pcall(bandolier.drop, { 90, 0, 0 }, 'Beans') end");
    let stage = Stage::new(&[Source::new("test", &code).with_settings("plugin.effects = 50")], &[]).play(0.1);
    assert_eq!(stage.failures(), ["test.luau:1: it caused more than 50 effects"]);
    assert_eq!(stage.game.engine.ground().len(), 1 + 50);
}

#[test]
fn a_loop_of_events_that_doubles_is_switched_off_and_one_that_repeats_is_paced() {
    let play = |blasts: u32| {
        let code = format!(
            r#"local function blast() for _ = 1, {blasts} do bandolier.blast({{ 500, 0, 0 }}, "Frag") end end
            bandolier.on("exploded", blast)
            bandolier.after(0, blast)"#
        );
        let stage = Stage::new(&[Source::new("test", &code).with_settings(PATIENT)], &[]).play(1.0);
        (stage.events.iter().filter(|event| matches!(event, Event::Exploded(_))).count(), stage)
    };
    let (explosions, stage) = play(2);
    assert_has(
        stage.failures()[0],
        "test.luau:1: this handler was skipped, because the plugin has used up its effects",
    );
    assert_has(stage.failures()[10], "SWITCHED OFF");
    // It doubles up to 64, and then has the 100 that its effects buy until it has failed ten times.
    assert_eq!(explosions, 126 + 10 * 100);

    let (explosions, stage) = play(1);
    assert_eq!((explosions, stage.log()), (49, vec![]));
}

#[test]
fn timers_that_breed_are_stopped_and_a_timer_that_renews_itself_waits_a_tick() {
    let code = "local function breed() for _ = 1, 9 do bandolier.after(0, breed) end end breed()";
    let stage = Stage::new(&[Source::new("test", code).with_settings(PATIENT)], &[]).play(0.1);
    assert_has(stage.failures()[0], "10000 timers at most");

    let code = "local function again() print() bandolier.after(0, again) end bandolier.after(0, again)";
    assert_eq!(Stage::of(code).play(0.2).log().len(), 10);
    assert_has(&failure_of("bandolier.on('*', print)"), "call this while the plugin loads");
    assert_has(Stage::of("for _ = 1, 1001 do bandolier.on('*', print) end").failures()[0], "1000 handlers at most");
}

#[test]
fn a_flood_of_chat_is_thinned_and_drops_nobody() {
    let code = r#"
        local line = string.rep("𝄞", 300)
        bandolier.on("joined", function(event)
            bandolier.every(0, function()
                for _ = 1, 20 do bandolier.say(line) bandolier.tell(event.player, line) end
            end)
        end)"#;
    let folder = tempfile::tempdir().unwrap();
    let mut server = Server::open(folder.path(), &[Source::new("test", code).with_settings(PATIENT)]);
    let ash = server.join("Ash", "Ash");
    server.play(90);
    assert!(server.session(ash).player().is_alive());
    let heard = server.guests[ash].heard.len();
    // Each of the two has 200 lines at once, and 10 in each of two seconds.
    assert!((2 * 215..=2 * 220).contains(&heard), "{heard}");
}

#[test]
fn a_plugin_has_no_way_out_and_cant_touch_another() {
    let prying = r#"
        for _, name in { "io", "require", "loadstring", "load", "dofile", "getfenv", "setfenv", "debug", "package" } do
            assert(_G[name] == nil, name)
        end
        assert(os.execute == nil and os.getenv == nil and os.exit == nil and string.dump == nil)
        assert(not pcall(function() string.upper = print end))
        assert(not pcall(function() bandolier.say = print end))
        assert(not pcall(function() getmetatable("").__index = {} end))
        secret = 1
        bandolier.store.set("secret", 1)
        bandolier.on("joined", function(event) event.player = "nobody" end)"#;
    let other =
        r#"bandolier.on("joined", function(event) print(event.player, secret, bandolier.store.get("secret")) end)"#;
    let stage = Stage::new(&[Source::new("a", prying), Source::new("b", other)], &[]).play(0.1);
    assert_eq!(stage.log(), ["Ash nil nil", "Bo nil nil"]);
    // Luau trusts bytecode, which starts with its version.
    assert_has(Stage::of("\u{6}\u{3}\u{1}").failures()[0], "it is not loaded");
}

#[test]
fn answers_that_are_hoarded_count_against_memory() {
    let code =
        "local kept = table.create(20000) for i = 1, 20000 do kept[i] = bandolier.item('Frag') end print('kept')";
    let settings = "plugin = { memory_megabytes = 2, steps = 100000000, milliseconds = 60000 }";
    let stage = Stage::new(&[Source::new("test", &soon(code)).with_settings(settings)], &[]).play(0.1);
    assert_eq!(stage.failures(), ["test.luau:1: it needs more than 2 MB of memory"]);
    assert_eq!(stage.lines(NoteKind::Logged), [""; 0]);
}
