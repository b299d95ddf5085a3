//! No value from a script panics the server, spoils the world or a recording, or reaches a client as NaN.

use bandolier::Command;
use bandolier_plugins::Source;

use crate::server::Server;
use crate::stage::{Stage, assert_has, failure_of};

const UNLIMITED: &str = "plugin = { steps = 100000000, effects = 1000000, milliseconds = 60000 }";

/// `values` and their `count`, for the last is nil.
const VALUES: &str = r##"
    local loop = {} loop[1] = loop
    local values = {
        0 / 0, math.huge, -math.huge, -1, 0, -0, 0.5, 1e-320, 255, 65536, 2^31, 2^32, 2^53, 2^64, 1e6, 1e9, 1e38, 1e308,
        true, false, "", "1", "\0", "\255", string.rep("x", 1e5), "#4294967295", "x #18446744073709551615", "x #0",
        "the ground", "wall", "walker", "Bo", "Charge", "Molotov", "Chest", print, coroutine.create(print), buffer.create(1),
        {}, loop, { 1, 2 }, { 0 / 0, 0, 0 }, { "1", 2, 3 }, { 1e39, 0, 0 }, { 1e6, -1e6, 1e6 }, { 1e3, 1e3, -1e3 },
        { 0, 0, 0 }, { 1e-40, 0, 0 }, vector.create(0, 0 / 0, 0), vector.create(math.huge, 0, 0), { [true] = 1 },
        { quality = 0 / 0 }, { quality = 101 }, { data = 0 / 0 }, { data = loop }, setmetatable({}, { __index = error }),
    }
    local count = #values + 1
"##;

fn assert_all_finite(server: &mut Server) {
    let session = server.session(0);
    let seen = (session.events(), session.motion(), Vec::from_iter(session.ground()));
    let text = format!("{seen:?} {:?}", Vec::from_iter(session.projectiles()));
    let text = text + &format!("{:?}", server.service.game().events());
    assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
}

#[test]
fn every_function_survives_every_value_in_every_place() {
    let calls = r#"
        local at, store = { 3, 0, 3 }, bandolier.store
        local calls = {
            player = { "Ash" }, inventory = { "Ash" }, count = { "Ash", "Frag" }, body = { "wall" }, item = { "Frag" },
            near = { at, 5, "zombie" }, ground = { at, 5 }, give = { "Ash", "Frag", 1, {} }, dress = { "Ash", "Cap", {} },
            take = { "Ash", "Frag", 1 }, drop = { at, "Beans", 1, {} }, set_data = { "Ash", 1, 1 }, say = { "hi" },
            hurt = { "walker", 1, "Ash" }, heal = { "Ash", 1 }, teleport = { "Ash", at }, blast = { at, "Frag", "Ash" },
            launch = { "walker", at },
            set_group = { "Ash", 1 }, tell = { "Ash", "hi" }, kick = { "Bo", "bye" }, log = { 1 }, cancel = { 0 },
            after = { 1, os.time }, every = { 9, os.time }, settings = { {} }, on = { "*", print }, time = {}, players = {},
            before = { "drop", print }, command = { "x", {}, print }, useable = { "Bandage", {}, print },
            get = { "key" }, set = { "key", 1 }, keys = { "k" }, transfer = { "Ash", "south", at },
        }
        local names = {}
        for _, api in { bandolier, store } do
            for name, call in api do
                if call ~= store then table.insert(names, name) end
            end
        end
        table.sort(names)
        bandolier.command("next", {}, function()
            local name = table.remove(names)
            if not name then return "done" end
            for place in assert(calls[name], name) do
                for index = 1, count do
                    local arguments = table.clone(calls[name])
                    arguments[place] = values[index]
                    local ok, why = pcall(rawget(bandolier, name) or store[name], table.unpack(arguments, 1, 4))
                    assert(ok or name == "log" or string.find(why, `bandolier%.[%a.]*{name}: `), why)
                end
            end
            return "more"
        end)"#;
    let folder = tempfile::tempdir().unwrap();
    let mut server =
        Server::open(folder.path(), &[Source::new("test", &(VALUES.to_owned() + calls)).with_settings(UNLIMITED)]);
    let [ash, _] = ["Ash", "Bo"].map(|name| server.join(name, name));
    loop {
        let answer = server.console("next");
        for _ in 0..4 {
            assert_all_finite(&mut server);
            server.session(ash).respawn();
            server.play(1);
        }
        if answer != "more" {
            break assert_eq!(answer, "done");
        }
    }
    server.close_and_verify(folder.path());
    Server::open(folder.path(), &[]).play(5);
}

#[test]
fn a_projectile_and_its_damage_survive_the_ends_of_their_ranges() {
    let edits = r#"
        local edits = {
            { velocity = { 0, 0, 0 }, fuse = 0, range = 0, power = 0 },
            { velocity = { 1e3, -1e3, 1e3 }, fuse = 0.1, range = 1e3, power = 1e3 },
            { velocity = { 1e-40, 0, -1e-45 }, fuse = 1e-320, range = 1e-45, power = 1e-320 },
            { velocity = vector.create(0, 1e3, 0), fuse = 86400, range = 1e-320, power = 1e3 },
        }
        bandolier.before("projectile", function(it)
            for key, value in table.remove(edits) do it[key] = value end
        end)
        bandolier.before("damage", function(it) it.amount = if it.kind == "player" then 0 else 2^32 - 1 end)
        bandolier.on("joined", function(it) bandolier.give(it.player, "Frag", 4) end)"#;
    let folder = tempfile::tempdir().unwrap();
    let mut server = Server::open(folder.path(), &[Source::new("test", edits)]);
    let ash = server.join("Ash", "Ash");
    let frag = server.session(ash).catalog().find("Frag").unwrap();
    for command in [[Command::Equip(frag.into()), Command::Primary]; 4].concat() {
        server.session(ash).submit(command);
        for _ in 0..70 {
            server.play(1);
            assert_all_finite(&mut server);
        }
    }
    assert_eq!(server.session(ash).player().inventory().count(frag), 0);
    assert!(!server.console("plugins").contains("failure"));
    server.close_and_verify(folder.path());
    assert_eq!(Server::open(folder.path(), &[]).service.game().engine.projectiles().len(), 1);
}

#[test]
fn an_edit_that_makes_no_sense_is_a_failure_and_changes_nothing() {
    let steps = [(0.0, "Ash", "do = 'equip', item = 'Frag'"), (1.0, "Ash", "do = 'secondary'")];
    let plain = Stage::new(&[], &steps).play(5.0);
    let fields = ["velocity", "fuse", "range", "power"].map(|field| ("projectile", field));
    for (attempt, field) in fields.into_iter().chain([("damage", "amount")]) {
        for value in ["0 / 0", "math.huge", "-1", "1e10", "'1'", "nil", "{ 0, 0 / 0, 0 }", "vector.one * 1e9"] {
            let code = format!("bandolier.before('{attempt}', function(it) it.{field} = {value} end)");
            let hurt = "\nbandolier.on('thrown', function() bandolier.hurt('Bo', 5) end)";
            let stage = Stage::new(&[Source::new("test", &(code + hurt))], &steps).play(5.0);
            assert_has(stage.failures()[0], &format!("test.luau:1: `{field}` should be"));
            let blast =
                |stage: &Stage| stage.events.iter().find(|it| matches!(it, bandolier::Event::Exploded(_))).cloned();
            assert_eq!((blast(&stage), stage.health("Bo")), (blast(&plain), 95));
        }
    }
}

#[test]
fn a_wrong_argument_says_what_belongs_there() {
    for (code, message) in [
        ("give('Ash', 'Frag', 1.5)", "give: argument 3 should be a whole number from 1 to 10000, not 1.5"),
        ("give('Ash', 'Frag', '2')", "give: argument 3 should be a whole number from 1 to 10000, not the text \"2\""),
        ("give(nil, 'Frag')", "give: argument 1 should be a player's name, not nil"),
        ("give('Ash', 'Frag', 1, { qualty = 1 })", "give: there is no option `qualty`: did you mean `quality`?"),
        ("heal('Ash', 0 / 0)", "heal: argument 2 should be a number from 0 to 1000000000, not NaN"),
        ("blast({ 0, 0, 0 }, 'Beans')", "blast: Beans doesn't explode"),
        ("store.set('k', { print })", "store.set: argument 2 is not plain data: it holds a function"),
    ] {
        assert_eq!(failure_of(&format!("bandolier.{code}")), format!("test.luau:1: bandolier.{message}"));
    }
}
