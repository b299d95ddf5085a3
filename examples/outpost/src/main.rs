//! Outpost's server, its bots, and the verifier of its recordings.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use bandolier::TICK;
use bandolier_fleet::Database;
use bandolier_net::quic::{Dialer, Identity, Pins};
use bandolier_server::{Replay, Service, ServiceConfig, stop_on_signals};
use clap::Parser;
use outpost::{Bot, Coop, Experience, Outpost, Said, protocol};

/// A small co-op game on Bandolier
#[derive(Parser)]
enum Args {
    /// Run the server
    Serve {
        #[arg(long, default_value = "outpost.world")]
        world: PathBuf,
        #[arg(long, default_value = "127.0.0.1:27415")]
        listen: SocketAddr,
        #[arg(long)]
        record: Option<PathBuf>,
        /// Keep the world in this PostgreSQL database, where `--world` is its name
        #[arg(long)]
        database: Option<String>,
    },
    /// Play with bots, and print the chat. Anyone can guess their keys
    Bots {
        #[arg(default_value = "127.0.0.1")]
        server: String,
        #[arg(long, default_value_t = 4)]
        count: u8,
        #[arg(long, default_value_t = 60)]
        seconds: u32,
    },
    /// Run a recording again, and check that it comes out the same
    Verify { recording: PathBuf },
}

fn main() -> Result<()> {
    match Args::parse() {
        Args::Serve { world, listen, record, database } => serve(&world, listen, record, database),
        Args::Bots { server, count, seconds } => play(&server, count, Duration::from_secs(seconds.into())),
        Args::Verify { recording } => verify(&recording),
    }
}

fn serve(world: &Path, listen: SocketAddr, record: Option<PathBuf>, database: Option<String>) -> Result<()> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let (stop, mut config) = (stop_on_signals()?, ServiceConfig::new(world));
    (config.listen, config.record) = (listen, record);
    (config.server.protocol, config.server.manual_admission) = (protocol(), true);

    let game = Outpost::default();
    let mut service = match database {
        Some(url) => Service::open_in(Database::connect(&url)?.into_world(&world.to_string_lossy())?, game, config)?,
        None => Service::open(game, config)?,
    };
    service.carry::<Experience>();
    println!("listening on {}", service.local_addr().unwrap_or(listen));
    service.console().attach_to_terminal()?;
    Ok(service.run_mode(stop, &mut Coop)?)
}

fn play(server: &str, count: u8, length: Duration) -> Result<()> {
    let (dialer, start) = (Dialer::new(server, Pins::in_memory())?, Instant::now());
    let bot = |number: u8| Bot::new(&format!("Bot {number}"), dialer.dial(&Identity::from_seed([number; 32])));
    let mut bots: Vec<_> = (1..=count).map(bot).collect();
    for tick in 0..(length.as_millis() / TICK.as_millis()) as u32 {
        thread::sleep((start + TICK * tick).saturating_duration_since(Instant::now()));
        for bot in &mut bots {
            bot.tick();
            if let Some(reason) = bot.client.ended() {
                bail!("{reason}");
            }
        }
        for Said { name, text } in
            bots.first().and_then(|bot| bot.client.session()).into_iter().flat_map(|it| it.notices())
        {
            println!("{}: {}", name.escape_debug(), text.escape_debug());
        }
    }
    for session in bots.iter().filter_map(|bot| bot.client.session()) {
        let own = session.name(session.player().id()).unwrap_or_default();
        println!("{own} has {} experience", session.state::<Experience>().map_or(0, |it| it.0));
    }
    Ok(())
}

fn verify(recording: &Path) -> Result<()> {
    let mut replay = Replay::open_for(recording, Outpost::default())?;
    let start = replay.now();
    while replay.tick()?.is_some() {}
    ensure!(replay.divergence().is_none(), "it can't be verified: {:?}", replay.divergence());
    println!("{} ticks replayed exactly, to the hash {:016x}", (replay.now() - start).0, replay.hash());
    Ok(())
}
