//! Kills the real server at random moments while bots play, and audits the world that it leaves.
#![cfg(test)]

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use bandolier_net::Authority;
use bandolier_server::{Replay, Store, back_up};
use outpost::{EXPERIENCE_FOR_A_TOOTH, Experience, Outpost};

/// A child that doesn't outlive its test.
struct Process(Child);

impl Process {
    /// Starts it, and waits for its first line.
    fn start(folder: &Path, args: &[&str]) -> (Self, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_outpost"));
        let command = command.args(args).current_dir(folder).stdin(Stdio::null()).stderr(Stdio::null());
        let (mut process, mut line) = (Self(command.stdout(Stdio::piped()).spawn().unwrap()), String::new());
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        (process, line)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn crash(folder: &Path, after: Duration) {
    let (server, line) = Process::start(folder, &["serve", "--listen", "127.0.0.1:0", "--record", "round"]);
    let address = line.strip_prefix("listening on ").unwrap().trim();
    let (_bots, greeting) = Process::start(folder, &["bots", address, "--count", "6", "--seconds", "600"]);
    assert!(greeting.ends_with("Hello!\n"), "{greeting}");
    std::thread::sleep(after);
    drop(server);
}

/// Every item and zombie, with its place. A tooth that is carried is about to be taken, in the turn after its tick.
fn whereabouts(game: &Outpost) -> Vec<String> {
    let (engine, tooth) = (game.engine(), game.engine().catalog().find("Tooth").unwrap());
    let carried = engine.players().flat_map(|player| player.inventory().iter().map(|it| (player.id(), it)));
    let mut lines: Vec<_> = carried.filter(|(_, it)| it.stack.item.id != tooth).map(|it| format!("{it:?}")).collect();
    lines.extend(engine.ground().map(|it| format!("{:?} {}", it.stack, it.at + 0.0)));
    lines.extend(engine.projectiles().map(|it| format!("{:?} {:?}", it.id, it.ends_at)));
    lines.extend(game.walkers().filter(|&(id, _)| engine.player_of_body(id).is_none()).map(|it| format!("{it:?}")));
    lines.sort();
    lines
}

/// Returns the experience in the world, and whether the recording reached its last save and so could vouch for it.
fn audit(folder: &Path) -> (u32, bool) {
    // A copy, so that the next server finds the file just as the crash left it.
    let (scratch, mut game) = (tempfile::tempdir().unwrap(), Outpost::default());
    back_up(&folder.join("outpost.world"), &scratch.path().join("copy")).unwrap();
    let mut store = Store::open_game(&scratch.path().join("copy"), &mut game).unwrap();
    let experience: u32 = store.records().all::<Experience>().values().map(|it| it.0).sum();

    let (engine, tooth) = (game.engine(), game.engine().catalog().find("Tooth").unwrap());
    let lying = engine.ground().filter(|it| it.stack.item.id == tooth).count() as u32;
    assert_eq!(experience, (game.kills() - lying) * EXPERIENCE_FOR_A_TOOTH);
    assert!(engine.players().all(|player| player.inventory().count(tooth) == 0));

    let mut replay = Replay::open_for(&folder.join("round"), Outpost::default()).unwrap();
    while replay.now() < engine.now() {
        if replay.tick().unwrap().is_none() {
            return (experience, false);
        }
    }
    assert_eq!(whereabouts(&game), whereabouts(replay.game().unwrap()));
    (experience, true)
}

fn kill(rounds: u32) {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(9));
    let (mut played, mut witnessed, mut experience) = (0, 0, 0);
    while witnessed < rounds || experience == 0 {
        assert!(played < rounds + 50, "{witnessed} of {played} rounds were witnessed, with {experience} experience");
        crash(folder.path(), Duration::from_micros(random.u64(..4_000_000)));
        let (total, is_witnessed) = audit(folder.path());
        assert!(total >= experience);
        (played, witnessed, experience) = (played + 1, witnessed + u32::from(is_witnessed), total);
    }
    println!("{played} kills, {witnessed} of them witnessed; {experience} experience");
}

#[test]
fn experience_and_items_agree_after_a_kill() {
    kill(3);
}

#[test]
#[ignore = "takes five minutes"]
fn experience_and_items_agree_after_each_of_a_hundred_kills() {
    kill(100);
}
