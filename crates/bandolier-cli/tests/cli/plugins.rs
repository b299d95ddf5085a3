//! `--plugins` on `run` and `serve`.
#![cfg(test)]

use std::fs;

use crate::folder::Folder;
use crate::running::{Player, Server};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
const MANUAL: &str = include_str!("../../../../docs/plugins.md");

fn first_block(language: &str) -> &'static str {
    MANUAL.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

#[test]
fn the_examples_play_their_scenario_and_its_recording_verifies_without_them() {
    let (folder, scenario, plugins) =
        (Folder::with(&[]), format!("{EXAMPLES}/plugins.toml"), format!("{EXAMPLES}/plugins"));
    let run = |more: &[&str]| {
        let outcome = folder.run(&[&["run", &scenario, "--plugins", &plugins], more].concat());
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
        outcome.stdout
    };
    insta::assert_snapshot!("examples", run(&["--record", "match"]));
    assert!(folder.run(&["replay", "match", "--quiet"]).stdout.contains("replayed exactly"));
    assert!(run(&["--clock", "18:30"]).contains("is destroyed"));

    let linked = run(&["--link", "40,10,5"]);
    for words in
        ["Here is your kit.", "This land is settler's.", "Raids are allowed", "You are not hurt.", "raider killed"]
    {
        assert!(linked.contains(words), "{linked}");
    }
}

#[test]
fn the_manuals_first_plugin_does_what_it_says() {
    let folder = Folder::with(&[("plugins/welcome.luau", first_block("lua")), ("try.toml", first_block("toml"))]);
    let outcome = folder.run(&["run", "try.toml", "--plugins", "plugins", "--json"]);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
    let lines = outcome.json();
    let words = lines.iter().filter_map(|line| line["text"].as_str().or(line["message"].as_str()));
    assert_eq!(Vec::from_iter(words), ["Welcome! Try /beans.", "Thermite is banned here.", "Enjoy."]);
}

#[test]
fn a_failure_is_on_standard_error_and_in_the_status_and_the_scenario_ends() {
    let files =
        [("plugins/spin.luau", "\nbandolier.on('exploded', function() while true do end end)"), ("plugins/a.lua", "")];
    let folder = Folder::with(&files);
    let outcome = folder.run(&["run", "--plugins", "plugins", "--json"]);
    assert_eq!((outcome.status, outcome.stdout), (1, folder.run(&["run", "--json"]).stdout));
    assert!(outcome.stderr.contains("error: spin.luau:2: ") && outcome.stderr.contains("warning: a.lua is not run"));

    for command in ["run", "serve"] {
        let outcome = folder.run(
            &[
                &[command, "--plugins", "nowhere"][..],
                if command == "serve" { &["--listen", "127.0.0.1:0"] } else { &[] },
            ]
            .concat(),
        );
        assert!(
            outcome.status == 1 && outcome.stderr.contains("can't read the plugins in nowhere"),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_server_reloads_a_plugin_when_it_is_saved() {
    let version = |word| {
        format!("bandolier.command('pay', {{}}, function(call) bandolier.give(call.text, 'Beans') return '{word}' end)")
    };
    let folder = Folder::with(&[("plugins/pay.luau", &version("one"))]);
    let path = folder.0.path().join("plugins/pay.luau");
    let mut server = Server::start(&folder, &["--plugins", "plugins", "--record", "match"]);
    let mut ash = Player::join(&server, 1, "Ash");
    assert_eq!(server.ask("pay Ash"), "one");

    fs::write(&path, "\nlocal = 1").unwrap();
    assert!(server.logged("the old version goes on").contains("pay.luau:2: "));
    assert_eq!(server.ask("pay Ash"), "one");
    fs::write(&path, version("two")).unwrap();
    server.logged("reloaded pay.luau");
    assert_eq!(server.ask("pay Ash"), "two");
    ash.until(|session| session.player().inventory().count(session.catalog().find("Beans").unwrap()) == 3);

    fs::remove_file(&path).unwrap();
    server.logged("removed pay.luau");
    assert!(server.ask("pay Ash").starts_with("error"));
    server.stop();
    assert!(folder.run(&["replay", "match", "--quiet"]).stdout.contains("replayed exactly"));
}

#[test]
fn a_forgotten_or_misplaced_plugins_flag_is_pointed_out() {
    let folder =
        Folder::with(&[("plugins/bank.luau", "bandolier.store.set('a', 1)"), ("try.toml", first_block("toml"))]);
    for (args, status, words) in [
        (&["run", "try.toml"][..], 0, "a `chat` step does nothing without `--plugins DIR`"),
        (&["run", "--plugins", "plugins/bank.luau"], 1, "it is a file: name the folder that it is in"),
        (&["check", "plugins"], 0, "try plugins with `bandolier run --plugins DIR`"),
    ] {
        let outcome = folder.run(args);
        assert!(outcome.status == status && outcome.stderr.contains(words), "{}", outcome.stderr);
    }
    Server::start(&folder, &["--plugins", "plugins"]).stop();
    let mut server = Server::start(&folder, &[]);
    assert!(server.logged("no plugins run without `--plugins DIR`").contains("stores of: bank"));
    server.stop();
}

#[test]
fn the_timeline_says_whom_a_plugin_takes_from() {
    let code = "bandolier.after(0, function() bandolier.take('ash', 'Thermite') end)";
    let folder = Folder::with(&[("plugins/toll.luau", code), ("try.toml", first_block("toml"))]);
    let told = folder.run(&["run", "try.toml", "--plugins", "plugins"]).stdout;
    assert!(told.lines().any(|line| line.contains("ash") && line.contains("loses Thermite")), "{told}");
}
