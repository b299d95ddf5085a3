//! `serve`, `bots` and `world`, as real processes over loopback UDP.
#![cfg(test)]

use std::fs;

use bandolier::items::{Rgb, Slot};
use bandolier::{Command, Phase};
use bandolier_net::quic::Pins;
use bandolier_net::{Login, Session};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::running::{Player, Server};

const BARE_MAP: (&str, &str) = ("bare.toml", "[kit]\ncarries = ['Beans']");

fn carried(session: &Session, name: &str) -> u32 {
    session.player().inventory().count(session.catalog().find(name).unwrap())
}

fn use_item(player: &mut Player, name: &str) {
    let session = player.until(|session| session.hand().is_none());
    session.submit(Command::Equip(session.catalog().find(name).unwrap().into()));
    player.until(|it| it.is_caught_up() && it.hand().is_some_and(|hand| hand.phase() == Phase::Idle));
    player.until(|it| it.player().hand().is_some_and(|hand| hand.phase() == Phase::Idle)).submit(Command::Primary);
}

fn total(folder: &Folder, world: &str, item: &str) -> Value {
    let summary = folder.run(&["world", world, "--json"]).json().remove(0);
    summary["items"].as_array().unwrap().iter().find(|total| total["item"] == item).cloned().unwrap_or_default()
}

#[test]
fn a_late_joiner_sees_what_happened_and_a_returning_player_has_what_they_had() {
    let config = "\u{feff}password = 'open sesame'\r\n[kit]\r\n\
        carries = ['Beans', 'Smoke', { item = 'Cap', quality = 40, dye = '#ff0000' }]\r\n";
    let folder = Folder::with(&[("server.toml", config), BARE_MAP]);
    let mut server = Server::start(&folder, &["--config", "server.toml", "--map", "bare.toml"]);
    let pins = Pins::in_memory();
    let dial =
        |server: &Server, key, name| Player::dial(server, key, Login::new(name).with_password("open sesame"), &pins);

    let mut ash = dial(&server, 1, "Ash");
    use_item(&mut ash, "Cap");
    let session = ash.until(|session| session.player().outfit()[Slot::Hat].is_some());
    session.submit(Command::Drop(session.catalog().find("Beans").unwrap().into()));
    use_item(&mut ash, "Smoke");
    let session = ash.until(|session| session.projectiles().any(|it| it.is_confirmed()) && session.hand().is_none());
    let (smoke, before) = (session.projectiles().next().unwrap().projectile().ends_at, session.player().clone());

    let mut bo = dial(&server, 2, "Bo");
    let session = bo.until(|session| {
        ash.tick();
        session.others().any(|other| other.name == "Ash")
    });
    let hat = session.others().find(|other| other.name == "Ash").unwrap().outfit[Slot::Hat].clone().unwrap();
    assert_eq!((hat.item.state.dye(), session.ground().len()), (Some(Rgb([255, 0, 0])), 1));
    assert_eq!(session.projectiles().map(|it| it.projectile().ends_at).collect::<Vec<_>>(), [smoke]);

    let is_as_before = |player: &mut Player| {
        let now = player.until(|_| true).player();
        assert_eq!((now.id(), now.inventory(), now.outfit()), (before.id(), before.inventory(), before.outfit()));
    };
    drop(ash);
    server.logged("\"Ash\" left");
    is_as_before(&mut dial(&server, 1, "Ash"));
    assert!(Player::dial(&server, 3, Login::new("Cy"), &pins).farewell().contains("password is wrong"));

    // The same pins on the same port, so this also shows that the server's key has lasted.
    server.stop();
    let server = Server::of(&mut folder.command(&["serve", "--listen", &server.address, "--config", "server.toml"]));
    is_as_before(&mut dial(&server, 1, "Ash"));
}

#[test]
fn the_console_lists_gives_kicks_and_keeps_names_as_text() {
    let folder = Folder::with(&[BARE_MAP]);
    let mut server = Server::start(&folder, &["--map", "bare.toml"]);
    let mut ash = Player::join(&server, 1, "Ash Grey");
    assert_eq!(server.ask("GIVE \"ash grey\" frag 3\r"), "gave 3 × Frag to #0 \"Ash Grey\"");
    ash.until(|session| carried(session, "Frag") == 3);
    assert_eq!(server.ask("kick #0"), "kicked #0 \"Ash Grey\"");
    assert!(ash.farewell().contains("kicked"));

    let _sly = Player::join(&server, 2, "#0\" left");
    assert_eq!(server.ask("list"), "1 online");
    assert!(server.next_answer().starts_with(r##"#1 "#0\" left"  "##));
    assert_eq!(server.ask("give #0 Beans"), "gave 1 × Beans to #0 \"Ash Grey\"");
    for (line, words) in [
        ("kick #0", "is not online"),
        ("kick \u{1b}[2J", r#"nobody is called "\u{1b}[2J""#),
        ("give #9 Frag", "nobody has seat #9"),
        ("give #0 Frog", "did you mean `Frag`"),
        ("give #0 Frag -1", "not a count"),
        ("give #0 Frag 4000000000", "no room"),
        ("stop it", "expected stop"),
        (&format!("{:4096}", "kick #9"), "nobody has seat #9"),
        (&format!("{:4097}", "kick #9"), "at most 4096 bytes"),
        (&format!("{:>9000}", "stop"), "at most 4096 bytes"),
        ("kik #1", "try help"),
    ] {
        let answer = server.ask(line);
        assert!(answer.starts_with("error: ") && answer.contains(words), "{answer}");
    }
    server.stop();
    assert_eq!(total(&folder, "bandolier.world", "Beans")["carried"], 3);
    assert!(folder.run(&["world"]).stdout.contains(r##"#0" left"##));
}

#[test]
#[cfg(unix)]
fn a_closed_input_does_not_stop_it_and_a_signal_saves_everything() {
    for signal in ["-INT", "-TERM"] {
        let folder = Folder::with(&[BARE_MAP]);
        let mut server = Server::start(&folder, &["--map", "bare.toml", "--record", "match"]);
        drop(server.process.0.stdin.take());
        let mut ash = Player::join(&server, 1, "Ash");
        let session = ash.until(|_| true);
        session.submit(Command::Drop(session.catalog().find("Beans").unwrap().into()));
        ash.until(|session| session.ground().len() == 1);

        std::process::Command::new("kill").args([signal, &server.process.0.id().to_string()]).status().unwrap();
        assert!(ash.farewell().contains("shutting down"));
        assert_eq!(server.status(), Some(0));
        assert_eq!(total(&folder, "bandolier.world", "Beans")["ground"], 1);
        let end = folder.run(&["replay", "match", "--json", "--quiet"]).json().remove(0);
        assert!(end["complete"] == true && server.logged("saved and stopped").contains(end["hash"].as_str().unwrap()));
        assert_eq!(folder.run(&["world", "--json"]).json()[0]["tick"], end["ticks"]);
    }
}

/// No file may grow past this many blocks of 512 bytes.
#[cfg(unix)]
fn serve_within(blocks: u64, folder: &Folder) -> Server {
    let script = format!("ulimit -f {blocks}; exec \"$0\" serve --listen 127.0.0.1:0 --map bare.toml");
    let mut shell = std::process::Command::new("sh");
    Server::of(shell.args(["-c", &script, env!("CARGO_BIN_EXE_bandolier")]).current_dir(folder.0.path()))
}

#[test]
#[cfg(unix)]
fn a_small_disk_is_enough_for_a_small_world() {
    let folder = Folder::with(&[BARE_MAP]);
    let mut server = serve_within(600, &folder);
    let mut bots = folder.command(&["bots", &server.address, "--count", "2", "--seconds", "600"]);
    let _bots = crate::running::Process(bots.stdout(std::process::Stdio::null()).spawn().unwrap());
    for _ in 0..2 {
        server.logged("saving works again");
    }
    server.stop();
    assert_eq!(total(&folder, "bandolier.world", "Beans")["total"], 2);
}

#[test]
#[cfg(unix)]
fn a_full_disk_is_logged_and_fails_the_shutdown_but_spoils_nothing() {
    let folder = Folder::with(&[BARE_MAP]);
    let mut server = serve_within(300, &folder);
    Player::join(&server, 1, "Ash");
    // Each stack has a state of its own, so the world soon outgrows the limit.
    for key in 2..20 {
        Player::join(&server, key, "Bo");
        for _ in 0..14 {
            let answer = server.ask(&format!("give #{} Beans state={}", key - 1, "ab".repeat(900)));
            assert!(answer.starts_with("gave"), "{answer}");
        }
    }
    server.logged("can't save the world, and will keep trying");
    Player::join(&server, 1, "Ash");
    assert_eq!(server.ask("stop"), "stopping");
    assert_eq!(server.status(), Some(1));
    server.logged("error: the last changes could not be saved");
    Server::start(&folder, &[]).stop();
    assert_eq!(folder.run(&["world", "--json"]).json()[0]["players"][0]["items"], 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_second_server_touches_neither_the_world_nor_the_recording_of_the_first() {
    let folder = Folder::with(&[]);
    let mut server = Server::start(&folder, &["--world", "island", "--record", "match"]);
    fs::remove_file(folder.0.path().join("island-lock")).unwrap();
    fs::hard_link(folder.0.path().join("island"), folder.0.path().join("link")).unwrap();
    for (world, words) in [("island", "has it open"), ("link", "has it open"), ("other", "is recording to it")] {
        let second = folder.run(&["serve", "--listen", "127.0.0.1:0", "--world", world, "--record", "match"]);
        assert!(second.status == 1 && second.stderr.contains(words), "{}", second.stderr);
    }
    server.stop();
    assert_eq!(folder.run(&["replay", "match", "--json", "--quiet"]).json()[0]["complete"], true);
}

#[test]
fn a_running_world_can_be_backed_up_but_not_served_twice() {
    let folder = Folder::with(&[BARE_MAP]);
    let mut server = Server::start(&folder, &["--world", "island"]);
    let second = folder.run(&["serve", "--listen", "127.0.0.1:0", "--world", "island"]);
    assert_eq!(
        (second.status, second.stderr.trim()),
        (1, "error: can't open the world island: another server has it open")
    );
    assert_eq!(folder.run(&["world", "island", "--backup", "copy"]).status, 0);
    assert_eq!(folder.run(&["world", "island", "--backup", "island"]).status, 1);
    server.stop();

    let mut server = Server::start(&folder, &["--world", "copy", "--map", "bare.toml"]);
    server.logged("bare.toml is not used");
    server.stop();
    assert_eq!(total(&folder, "copy", "Metal_Wall")["placed"], 3);
}

#[test]
fn a_bad_config_or_world_is_refused_by_place_and_cause() {
    for (config, words) in [
        ("password = 'hush'\nprot = 1", "server.toml:2: unknown field `prot`"),
        ("port = 70000", "server.toml:1: "),
        ("\nmax_players = 0", "server.toml:2: "),
        (&format!("\npassword = '{}'", "hush".repeat(300)), "server.toml:2: "),
        ("view_distance = nan", "runs from 16 to 4096"),
        ("password = 'hüsh'\neconomy_key = 'abc'", "server.toml:2:"),
        ("password = '''hush\n'''\n[kit]\ncarries = ['Frog']", "server.toml:4:"),
    ] {
        let folder = Folder::with(&[("server.toml", config)]);
        let outcome = folder.run(&["serve", "--listen", "127.0.0.1:0", "--config", "server.toml"]);
        assert!(outcome.status == 1 && outcome.stderr.contains(words), "{}", outcome.stderr);
        assert!(!outcome.stderr.contains("hush") && fs::read_dir(folder.0.path()).unwrap().count() == 1);
    }
    let folder = Folder::with(&[BARE_MAP]);
    for command in [&["serve", "--listen", "127.0.0.1:0", "--world", "bare.toml"][..], &["world", "bare.toml"]] {
        let outcome = folder.run(command);
        assert!(outcome.status == 1 && outcome.stderr.contains("bare.toml: it is not a Bandolier world"));
    }
    assert_eq!(folder.read("bare.toml"), BARE_MAP.1);
    assert_eq!(folder.run(&["serve", "--listen", "127.0.0.1:99999"]).status, 2);
}

#[test]
fn bots_report_who_joined_and_leave_no_files() {
    let (folder, home) = (Folder::with(&[("server.toml", "max_players = 3")]), Folder::with(&[]));
    let mut server = Server::start(&folder, &["--config", "server.toml"]);
    let bots = |count: &str| {
        let mut command = home.command(&["bots", &server.address, "--count", count, "--seconds", "1", "--json"]);
        let output = command.env("HOME", home.0.path()).env("XDG_CONFIG_HOME", home.0.path()).output().unwrap();
        (output.status.code(), serde_json::from_slice::<Value>(&output.stdout).unwrap())
    };
    let (status, report) = bots("3");
    assert_eq!((status, &report["joined"], &report["dropped"]), (Some(0), &json!(3), &json!(0)));
    assert!(report["down_bytes_per_second"]["median"].as_f64().unwrap() > 0.0);
    (0..3).for_each(|_| _ = server.logged(" left"));

    let (status, report) = bots("5");
    assert_eq!((status, &report["joined"]), (Some(1), &json!(3)));
    assert_eq!(report["faults"], json!({ "the server closed the connection: the server is full": 2 }));
    assert_eq!(fs::read_dir(home.0.path()).unwrap().count(), 0);
    server.stop();
}

#[test]
fn bots_that_are_dropped_fail() {
    let folder = Folder::with(&[]);
    let mut server = Server::start(&folder, &[]);
    let mut command = folder.command(&["bots", &server.address, "--count", "1", "--seconds", "600"]);
    let bots = std::thread::spawn(move || command.output().unwrap());
    server.logged("joined");
    // It has surely heard that it is in once it moves.
    while server.ask("list").is_empty() || server.next_answer().ends_with("at [0, 0, 0]") {}
    server.stop();
    let output = bots.join().unwrap();
    let summary = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.code() == Some(1) && summary.starts_with("joined       1 of 1\ndropped      1\n"),
        "{summary}"
    );
}

#[test]
fn a_port_in_use_makes_no_world() {
    let (taken, folder) = (std::net::UdpSocket::bind("127.0.0.1:0").unwrap(), Folder::with(&[]));
    let output = folder.command(&["serve", "--listen", &taken.local_addr().unwrap().to_string()]).output().unwrap();
    assert_eq!((output.status.code(), folder.0.path().join("bandolier.world").exists()), (Some(1), false));
}

#[test]
fn a_missing_folder_is_not_made() {
    let folder = Folder::with(&[]);
    let outcome = folder.run(&["serve", "--listen", "127.0.0.1:0", "--world", "disk/island"]);
    assert!(outcome.status == 1 && outcome.stderr.contains("disk/island: its folder doesn't exist"));
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 0);
}

#[test]
fn a_slip_in_any_item_is_pointed_out() {
    let folder = Folder::with(&[("Mod/Dud/Dud.dat", "Type Throwable\nUseable Throwable\nExplosive false\n")]);
    let mut server = Server::start(&folder, &["--items", "Mod", "--starter"]);
    server.logged("warnings about 1 item");
    server.stop();
}

#[test]
fn the_console_sets_groups_boosts_dyes_and_skins_which_last_and_replay() {
    let folder = Folder::with(&[BARE_MAP]);
    let key = folder.run(&["skins", "keygen", "secret"]).stdout;
    fs::write(folder.0.path().join("server.toml"), format!("economy_key = '{}'", key.trim())).unwrap();
    let mut server = Server::start(&folder, &["--map", "bare.toml", "--config", "server.toml", "--record", "match"]);
    let (mut ash, _bo) = (Player::join(&server, 1, "O'Neil"), Player::join(&server, 2, "Bo"));
    let owner = ash.until(|_| true).player().account().to_string();
    let proof = folder.run(&["skins", "sign", "secret", "--owner", &owner, "--item", "Cap", "--skin", "12"]).stdout;

    assert_eq!(server.ask("group O'Neil 7"), "put #0 \"O'Neil\" in group 7");
    assert_eq!(server.ask("\u{feff}boost\t #0"), "turned the Olympic boost on for #0 \"O'Neil\"");
    let gift = format!("Cap dye=#C81E1E quality=40 proof={} state=800100ff", proof.trim());
    assert_eq!(server.ask(&format!("give #0 {gift}")), "gave 1 × Cap to #0 \"O'Neil\"");
    for (line, words) in [
        (&format!("give Bo {gift}")[..], "has the account"),
        ("give Bo Cap 2 quality=101", "from 0 to 100"),
        ("give Bo Cap dye=red", "hex digits"),
        ("give Bo Cap colour=ff0000", "expected quality="),
        ("group Bo friends", "not a group's number"),
        ("boost Bo maybe", "on or off"),
    ] {
        let answer = server.ask(line);
        assert!(answer.starts_with("error: ") && answer.contains(words), "{answer}");
    }
    ash.until(|session| carried(session, "Cap") == 1);
    use_item(&mut ash, "Cap");
    ash.until(|session| session.player().outfit()[Slot::Hat].is_some());
    server.stop();
    assert!(folder.run(&["replay", "match", "--quiet"]).stdout.contains("replayed exactly"));

    let server = Server::start(&folder, &[]);
    let player = Player::join(&server, 1, "O'Neil").until(|_| true).player().clone();
    let (profile, cap) = (player.profile(), player.outfit()[Slot::Hat].as_ref().unwrap());
    assert_eq!((profile.group.0, profile.olympic, cap.skin.map(|skin| skin.0)), (7, true, Some(12)));
    let (state, quality) = (&cap.item.state, cap.item.quality.percent());
    assert_eq!((state.dye(), state.record(128), quality), (Some(Rgb([200, 30, 30])), Some(&[255][..]), 40));
}

#[test]
fn a_lost_key_comes_back_from_the_world_or_its_backup_and_a_changed_one_is_pointed_out() {
    let folder = Folder::with(&[("other.key", &"ab".repeat(32))]);
    Server::start(&folder, &[]).stop();
    let key = folder.read("bandolier.key");
    fs::create_dir(folder.0.path().join("safe")).unwrap();
    assert!(!folder.run(&["world", "--backup", "safe/copy"]).stderr.contains("warning"));

    fs::remove_file(folder.0.path().join("bandolier.key")).unwrap();
    for (args, file) in [(&[][..], "bandolier.key"), (&["--world", "safe/copy"], "safe/bandolier.key")] {
        let mut server = Server::start(&folder, args);
        server.logged("has been restored from the world");
        server.stop();
        assert_eq!(folder.read(file), key);
    }
    Server::start(&folder, &["--key", "other.key"]).logged("will refuse this server");
}

#[test]
fn an_empty_world_is_refused_and_gets_no_key() {
    let folder = Folder::with(&[("bandolier.world", "")]);
    let outcome = folder.run(&["serve", "--listen", "127.0.0.1:0"]);
    assert!(outcome.status == 1 && outcome.stderr.contains("it is empty"), "{}", outcome.stderr);
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 1);
}
