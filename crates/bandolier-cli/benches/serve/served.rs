//! `bandolier serve` with saving on, and `bandolier bots` playing on it.

use std::fs::{self, File};
use std::io::Write;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::process::Process;

const BANDOLIER: &str = env!("CARGO_BIN_EXE_bandolier");
/// Metres between two spawn points.
const SPACING: usize = 64;
/// What the built-in map gives a player.
const KIT: &str = r#"
[kit]
wears = ["Hoodie", "Cargo_Pants", "Daypack"]
carries = [
    { item = "Frag", count = 4 }, { item = "Sticky_Bomb", count = 3 }, { item = "Flashbang", count = 2 },
    { item = "Smoke", count = 2 }, { item = "Noisemaker", count = 2 }, { item = "Charge", count = 4 },
    "Detonator", "Helmet", "Vest",
]
"#;

#[derive(Clone, Copy)]
pub(crate) enum Map {
    /// Bare ground, on which each bot sees about a dozen others.
    Spread,
    /// All see each other.
    BuiltIn,
}

pub(crate) struct Served {
    pub(crate) server: Process,
    pub(crate) bots: Process,
    folder: TempDir,
}

impl Served {
    /// Returns once all the bots are in. They then play for this long.
    pub(crate) fn start(count: usize, map: Map, length: Duration) -> Result<Self> {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let mut serve = Command::new(BANDOLIER);
        serve.args(["serve", "--listen", "127.0.0.1:0"]).current_dir(&folder).env_remove("RUST_LOG");
        if let Map::Spread = map {
            let side = count.isqrt() + 1;
            let points: Vec<_> = (0..count).map(|seat| [seat % side * SPACING, 0, seat / side * SPACING]).collect();
            fs::write(folder.path().join("map.toml"), format!("spawn_points = {points:?}\n{KIT}"))?;
            serve.args(["--map", "map.toml"]);
        }
        let mut server = Process::spawn(serve.stderr(File::create(folder.path().join("log"))?))?;
        let address = server.read_line()?.replace("listening on ", "");
        let options = format!("bots {address} --count {count} --seconds {} --seed 1 --json", length.as_secs());
        let bots = Process::spawn(Command::new(BANDOLIER).args(options.split(' ')))?;
        let mut this = Self { server, bots, folder };
        while this.log(" joined")?.len() < count {
            ensure!(this.bots.child.try_wait()?.is_none(), "not all joined: {}", this.bots.read_line()?);
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(this)
    }

    /// Returns the bots' report and the server's figures. It fails if a bot was dropped, or the world was not saved.
    pub(crate) fn finish(mut self) -> Result<(Value, Vec<String>)> {
        let report = self.bots.read_line()?;
        ensure!(self.bots.child.wait()?.success(), "bots were dropped: {report}");
        writeln!(self.server.child.stdin.as_ref().context("it has no console")?, "stop")?;
        ensure!(self.server.child.wait()?.success(), "the server failed: {:?}", self.log("ERROR")?);
        Ok((serde_json::from_str(&report)?, self.log(" online; ")?))
    }

    fn log(&self, words: &str) -> Result<Vec<String>> {
        let log = fs::read_to_string(self.folder.path().join("log"))?;
        Ok(log.lines().filter(|line| line.contains(words)).map(str::to_owned).collect())
    }
}
