//! A plugin's store and its settings.

use bandolier_plugins::{NoteKind, Source};

use crate::server::Server;
use crate::stage::{Stage, assert_has, failure_of, soon};

#[test]
fn values_come_back_as_they_were_after_a_restart_and_after_the_plugin_was_away() {
    let code = r#"
        local store = bandolier.store
        local value = { list = { 1, "two", false, {} }, third = 1 / 3, big = 2^53, tiny = -5e-324, ["é\0"] = "\0𝄞" }
        bandolier.command("save", {}, function()
            for _, key in { "b", "a 2", "a 1", "a 3" } do store.set(key, value) end
            store.set("a 3", nil)
        end)
        bandolier.command("check", {}, function()
            local back = store.get("a 1")
            for key, part in value do assert(key == "list" or back[key] == part, key) end
            assert(back.list[2] == "two" and back.list[3] == false and #back.list == 4)
            return table.concat(store.keys("a "), ",") .. ` of {#store.keys()}`
        end)"#;
    let (folder, sources) = (tempfile::tempdir().unwrap(), [Source::new("test", code)]);
    for (sources, command, answer) in
        [(&sources[..], "save", ""), (&[], "plugins", "0 running"), (&sources[..], "check", "a 1,a 2 of 3")]
    {
        let mut server = Server::open(folder.path(), sources);
        assert_eq!(server.console(command), answer);
        server.service.close().unwrap();
    }
}

#[test]
fn the_store_and_its_values_are_capped_and_a_full_one_can_shrink() {
    let code = r#"
        local ok, why
        for key = 1, 100 do
            ok, why = pcall(bandolier.store.set, `{key}`, string.rep("x", 60000))
        end
        print(why, #bandolier.store.keys())
        bandolier.store.set("1", nil)
        bandolier.store.set("new", string.rep("x", 60000))"#;
    let source = Source::new("test", &soon(code))
        .with_settings("plugin = { store_megabytes = 1, effects = 100000, milliseconds = 60000 }");
    assert_has(Stage::new(&[source], &[]).play(0.1).log()[0], "the store is full, at 1 MB 17");

    for (value, cause) in [
        ("string.rep('x', 70000)", "over 64 KiB"),
        ("(function() local t = {} for _ = 1, 30 do t = { t, t } end return t end)()", "over 64 KiB"),
        ("(function() local t = {} t.t = t return t end)()", "holds itself"),
        ("{ 1, nil, 3 }", "no gaps"),
        ("{ 1, a = 2 }", "no gaps"),
        ("0 / 0", "NaN"),
        ("'\\255'", "not UTF-8"),
    ] {
        assert_has(&failure_of(&format!("bandolier.store.set('key', {value})")), cause);
    }
}

#[test]
fn the_owners_settings_replace_the_defaults_and_a_mistake_in_them_is_named() {
    let source = Source::new("test", "print(bandolier.settings({ hours = 24, items = { 'Frag' }, loud = true }))");
    let with = |toml| Stage::seeded(&[source.clone().with_settings(toml)], &[], 0);
    assert_eq!(with("hours = 0.5\nitems = []").unwrap().log(), [r#"{"hours":0.5,"items":[],"loud":true}"#]);

    for (toml, cause) in [("hour = 1", "did you mean `hours`?"), ("loud = 'no'", "text for `loud`, which takes true")] {
        let stage = with(toml).unwrap();
        assert_has(stage.failures()[0], cause);
        assert!(stage.lines(NoteKind::Logged).is_empty());
    }
    for (toml, cause) in [
        ("\nhours = ", "test.toml:2: "),
        ("hours = “1”", "U+201C"),
        ("hours = nan", "not finite"),
        ("[plugin]\non_eror = 'refuse'", "test.toml:2: unknown field `on_eror`"),
        ("[plugin]\nsteps = 0", "test.toml:2: "),
    ] {
        assert_has(&with(toml).err().unwrap().to_string(), cause);
    }
}
