//! What an owner does on a public server: bans, chat, groups, remote commands and the audit trail.
#![cfg(test)]

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use bandolier::{Command, GroupId};
use bandolier_net::Login;
use bandolier_net::quic::{Identity, Pins};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::running::{Player, Server};

const BARE_MAP: (&str, &str) = ("bare.toml", "[kit]\ncarries = ['Helmet']");

fn serve(folder: &Folder, args: &[&str]) -> Server {
    Server::start(folder, &[&["--map", "bare.toml"], args].concat())
}

fn refusal(server: &Server, key: u8) -> String {
    Player::dial(server, key, Login::new("Sly"), &Pins::in_memory()).farewell()
}

fn say(player: &mut Player, text: &str) {
    player.until(|_| true).say(text).unwrap();
    player.flush();
}

fn port_of(server: &Server, what: &str) -> String {
    server.logged(&format!("{what} on 127.0.0.1:")).rsplit(':').next().unwrap().to_owned()
}

#[test]
fn bans_and_the_whitelist_keep_people_out_across_restarts() {
    let folder = Folder::with(&[BARE_MAP]);
    let mut server = serve(&folder, &[]);
    let account = |key| Identity::from_seed([key; 32]).account().to_string();
    let (mut ash, mut bo) = (Player::join(&server, 1, "Ash"), Player::join(&server, 2, "Bo"));
    assert!(server.logged("\"Ash\" joined").contains(&account(1)));
    assert!(server.ask("ban Ash 7 days").contains("`7` is not a time"));
    assert!(server.ask("ban Ash 7d flying about").contains(&account(1)));
    let words = ash.farewell();
    assert!(words.contains("you are banned until 20") && words.ends_with("Z: flying about"), "{words}");
    assert_eq!(server.ask(&format!("whitelist add {}", account(3))), format!("{} is on the whitelist", account(3)));
    assert_eq!(server.ask("banip Bo"), "banned 127.0.0.1/32");
    assert!(bo.farewell().contains("your address is banned"));
    server.stop();

    let mut server = serve(&folder, &[]);
    assert!(refusal(&server, 1).contains("flying about") && refusal(&server, 9).contains("your address"));
    let _friend = Player::join(&server, 3, "Cy");
    assert_eq!(server.ask("unban 127.0.0.1"), "unbanned 127.0.0.1/32");
    assert!(server.ask("unban Ash").starts_with("unbanned #0") && server.ask("unban Ash").contains("is not banned"));
    server.ask("ban Bo 0s");
    let (_ash, mut bo) = (Player::join(&server, 1, "Ash"), Player::join(&server, 2, "Bo"));
    assert_eq!(server.ask("whitelist on"), "the whitelist is on, with 1 on it");
    assert!(bo.farewell().contains(&account(2)) && refusal(&server, 1).contains("has a whitelist"));
}

#[test]
fn a_full_world_takes_no_new_account() {
    let folder = Folder::with(&[BARE_MAP, ("server.toml", "max_seats = 1")]);
    let server = serve(&folder, &["--config", "server.toml"]);
    drop(Player::join(&server, 1, "Ash"));
    assert!(refusal(&server, 2).contains("no room for new players"));
    Player::join(&server, 1, "Ash");
}

#[test]
fn players_chat_and_form_groups_and_only_admins_command() {
    let folder = Folder::with(&[BARE_MAP]);
    let mut server = serve(&folder, &[]);
    let [mut ash, mut bo, mut cy] =
        [(1, "Ash Grey"), (2, "Bo"), (3, "Cy")].map(|(key, name)| Player::join(&server, key, name));
    say(&mut ash, "hi\u{1b}[2J\nall");
    assert!(cy.hear("hi").last().unwrap().contains(r"Ash Grey: hi\u{1b}[2J\nall"));
    assert!(server.logged("says").ends_with(r#""Ash Grey" says: hi\u{1b}[2J\nall"#));

    say(&mut cy, "/join Ash Grey");
    cy.hear("you have no invitation");
    say(&mut ash, "/invite bo");
    bo.hear("type /join #0");
    say(&mut bo, "/join ash grey");
    let group = bo.until(|it| it.player().profile().group != GroupId::NONE).player().profile().group;
    say(&mut bo, "/g the code is 1234");
    ash.hear("the code is 1234");
    assert_eq!(ash.until(|_| true).player().profile().group, group);

    say(&mut cy, "/give Cy Frag");
    assert!(!cy.hear("there is no command `give`").concat().contains("1234"));
    server.ask("admin add Cy");
    say(&mut cy, "/mute Bo 1h");
    cy.hear("muted #1");
    say(&mut bo, "/g still here");
    bo.hear("you are muted until");
    for (line, words) in [("/admin add Bo", "only the owner's"), ("/backup ../out", "give only a name")] {
        say(&mut cy, line);
        cy.hear(words);
    }
    say(&mut bo, "/leave");
    bo.until(|it| it.player().profile().group == GroupId::NONE);
    (0..12).for_each(|_| say(&mut ash, "spam"));
    ash.hear("you are typing too fast");
}

#[test]
fn the_console_inspects_moves_backs_up_and_stops_after_warnings() {
    let folder = Folder::with(&[BARE_MAP]);
    let mut server = serve(&folder, &[]);
    let mut ash = Player::join(&server, 1, "Ash");
    server.ask("give Ash Frag 7");
    assert_eq!(server.ask("take Ash Frag 5"), "took 5 × Frag from #0 \"Ash\"");
    assert!(server.ask("inventory Ash").starts_with("#0 \"Ash\" ("));
    assert_eq!([server.next_answer(), server.next_answer()], ["carries 1 × Helmet", "carries 2 × Frag"]);
    assert_eq!(server.ask("tp Ash [40, 0, -12]"), "moved #0 \"Ash\" to [40.0, 0.0, -12.0]");
    ash.until(|session| session.position().x == 40.0);
    assert!(
        server.ask("tp Ash nan 0 0").contains("not a point") && server.ask("take Ash Cap").contains("carries no Cap")
    );
    assert_eq!(server.ask("backup \"my copy\""), "backed up to \"my copy\"");
    assert!(server.ask("backup \"my copy\"").starts_with("error: "));

    server.ask("say don't \"panic\"");
    ash.hear("don't \"panic\"");
    assert_eq!([server.ask("stop 1h"), server.ask("stop cancel")], ["stopping in 1h", "the stop is cancelled"]);
    server.ask("stop 3 for an update");
    ash.hear("stops in 1s: for an update");
    assert!(ash.farewell().contains("shutting down") && server.status() == Some(0));
}

#[test]
fn admin_sends_commands_over_rcon_and_metrics_count_the_players() {
    let config = "name = 'Île'\nmotd = 'Be kind.'\nrcon_password = 'sésame'";
    let folder = Folder::with(&[BARE_MAP, ("server.toml", config), ("wrong.toml", "rcon_password = 'x'")]);
    let bare = folder.run(&["serve", "--listen", "127.0.0.1:0", "--rcon", "0"]);
    assert!(
        bare.status == 1
            && bare.stderr.contains("--rcon needs a password")
            && !folder.0.path().join("bandolier.world").exists()
    );

    let mut server = serve(&folder, &["--config", "server.toml", "--rcon", "0", "--metrics", "0"]);
    let (rcon, metrics) = (port_of(&server, "RCON"), port_of(&server, "metrics"));
    // Neither of these, which never say anything, is in anyone's way.
    let _idle = [&rcon, &metrics].map(|port| TcpStream::connect(format!("127.0.0.1:{port}")).unwrap());
    let mut ash = Player::dial(&server, 1, Login::new("Ash Grey"), &Pins::in_memory());
    ash.hear("Be kind.");
    let admin = |config, words: &[&str]| folder.run(&[&["admin", "--config", config, &rcon], words].concat());
    assert_eq!(admin("server.toml", &["give", "Ash Grey", "Frag", "2"]).stdout, "gave 2 × Frag to #0 \"Ash Grey\"\n");
    assert!(server.logged("ran: give").contains("the remote console at 127.0.0.1:"));
    for (outcome, words) in [
        (admin("server.toml", &["kick Bo"]), "nobody is called"),
        (admin("wrong.toml", &["stop"]), "password is wrong"),
    ] {
        assert!(outcome.status == 1 && outcome.stderr.contains(words), "{}", outcome.stderr);
    }

    let (mut page, mut stream) = (String::new(), TcpStream::connect(format!("127.0.0.1:{metrics}")).unwrap());
    stream.write_all(b"GET /metrics HTTP/1.1\r\n\r\n").and_then(|()| stream.read_to_string(&mut page)).unwrap();
    assert!(page.contains("\nbandolier_players_online 1\n"), "{page}");
    assert_eq!((admin("server.toml", &["stop"]).stdout, server.status()), ("stopping\n".to_owned(), Some(0)));
}

#[test]
#[cfg(unix)]
fn a_hangup_does_not_end_it_and_the_log_can_be_json() {
    let folder = Folder::with(&[BARE_MAP]);
    let mut server = serve(&folder, &["--log-json"]);
    std::process::Command::new("kill").args(["-HUP", &server.process.0.id().to_string()]).status().unwrap();
    let _sly = Player::join(&server, 1, "\",\"level\":\"ERROR");
    let line: Value = serde_json::from_str(&server.logged("joined")).unwrap();
    assert_eq!((&line["level"], line["account"].as_str().unwrap().len()), (&json!("INFO"), 64));
    server.stop();
}

#[test]
fn one_command_says_who_took_the_helmet_across_rotated_recordings() {
    let config = "rotate_every = '1s'\nbackup_every = '1s'\nbackups_kept = 2";
    let folder = Folder::with(&[("bare.toml", ""), ("server.toml", config)]);
    let mut server = serve(&folder, &["--config", "server.toml", "--record", "match"]);
    let (mut owner, mut thief) = (Player::join(&server, 1, "Ash"), Player::join(&server, 2, "Ash"));
    ["give #0 Helmet", "give #0 Cap", "tp #0 40 0 -12", "tp #1 #0"].into_iter().for_each(|line| drop(server.ask(line)));
    let session = owner.until(|session| session.position().x == 40.0);
    session.submit(Command::Drop(session.catalog().find("Helmet").unwrap().into()));
    owner.until(|session| session.ground().len() == 1);
    server.logged("the recording so far is now");
    let session = thief.until(|session| session.ground().len() == 1);
    let stack = session.ground().next().unwrap().stack.id;
    session.submit(Command::PickUp(stack));
    let account = thief.until(|session| session.ground().len() == 0).player().account();
    server.logged("deleted=1");
    server.stop();
    assert!(fs::read_dir(folder.0.path().join("backups")).unwrap().count() <= 3);

    let names = fs::read_dir(folder.0.path()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let files: Vec<_> = names.filter(|name| name.starts_with("match")).collect();
    let replay = |flags: &str| {
        let args = ["replay", "--json"].into_iter().chain(files.iter().map(String::as_str)).chain(flags.split(' '));
        folder.run(&args.collect::<Vec<_>>()).json()
    };
    let lines = replay("--item helmet --since 1h --near 40,0,-12,3");
    let [dropped, taken, end] = &lines[lines.len() - 3..] else { panic!("{lines:?}") };
    assert_eq!(json!([dropped["event"], dropped["seat"], dropped["stack"]]), json!(["dropped", 0, stack]));
    assert_eq!(
        json!([taken["player"], taken["seat"], taken["account"], taken["stack"]]),
        json!(["Ash", 1, account, stack])
    );
    assert!(taken["time"].as_str().unwrap().ends_with('Z') && taken["position"][0] == 40.0, "{taken}");
    assert!(files.len() > 2 && end["verified_ticks"] == end["ticks"], "{end}");
    assert_eq!([replay("--item Helmet --near 0,0,90"), replay("--since 2999-01-01")].map(|it| it.len()), [1, 1]);
    assert_eq!(replay("--item Cap")[0]["line"], "give #0 Cap");
    let alone = folder.run(&["replay", "match"]);
    assert!(alone.status == 0 && alone.stderr.contains("goes on from an earlier file"), "{}", alone.stderr);
}
