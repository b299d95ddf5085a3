//! The thread that feeds the mixer's output to another program.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use bevy::log::info;

use super::synth::{Cue, Mixer, RATE};

/// Commands that play 16-bit stereo from their input. The first that keeps reading is used.
const PLAYERS: [&str; 4] = [
    "paplay --raw --format=s16le --channels=2 --rate=RATE --latency-msec=50",
    "pw-cat --playback --raw --format=s16 --channels=2 --rate=RATE -",
    "aplay --quiet --format=S16_LE --channels=2 --rate=RATE --buffer-time=60000",
    "sox --buffer 2048 -q -t s16 -L -c 2 -r RATE - -d",
];
const CHUNKS_PER_SECOND: u32 = 100;
/// How far ahead of the clock the sound is written. A pipe would take most of a second, and every sound would be that late.
const LEAD: Duration = Duration::from_millis(70);

pub(super) fn start() -> Sender<Cue> {
    let (sender, cues) = mpsc::channel();
    thread::spawn(move || {
        if !PLAYERS.iter().any(|player| play_through(player, &cues).is_ok()) {
            info!("there is no sound: none of paplay, pw-cat, aplay and sox can play it");
        }
    });
    sender
}

/// Plays until the game ends, or fails when the player does.
fn play_through(player: &str, cues: &Receiver<Cue>) -> io::Result<()> {
    let line = player.replace("RATE", &RATE.to_string());
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    let mut child = command.args(words).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let outcome = child.stdin.take().map_or(Ok(()), |pipe| feed(pipe, cues));
    child.wait()?;
    outcome
}

fn feed(mut pipe: impl Write, cues: &Receiver<Cue>) -> io::Result<()> {
    let (mut mixer, mut due) = (Mixer::default(), Instant::now());
    loop {
        match cues.recv_timeout(due.saturating_duration_since(Instant::now() + LEAD)) {
            Ok(cue) => mixer.cue(cue),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            Err(RecvTimeoutError::Timeout) => {
                let frames = (0..RATE / CHUNKS_PER_SECOND).flat_map(|_| mixer.next_frame());
                pipe.write_all(&frames.flat_map(i16::to_le_bytes).collect::<Vec<_>>())?;
                due = due.max(Instant::now()) + Duration::from_secs(1) / CHUNKS_PER_SECOND;
            }
        }
    }
}
