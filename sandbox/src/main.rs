//! A playable game that shows everything Bandolier does. `docs/bevy.md` lists the controls.

#![expect(clippy::type_complexity, reason = "a query's type is its meaning")]

mod art;
mod camera;
mod controls;
mod effects;
mod figures;
mod guides;
mod input;
mod interact;
mod scene;
mod session;
mod sound;
mod ui;

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;
use clap::Parser;

/// Effects advance by at most this in a frame, so that a slow machine shows each of them. The game keeps real time.
const LONGEST_EFFECT_STEP: Duration = Duration::from_millis(100);

/// Wear clothes, throw grenades and breach a base, alone or on a server.
#[derive(Parser, Resource, Clone, Debug)]
#[command(version)]
struct Options {
    /// Join the server at this host name or address, with or without a port
    #[arg(long, value_name = "ADDR")]
    connect: Option<String>,
    /// Play alone on this map, or on a glTF, GLB or OBJ file by itself
    #[arg(long, value_name = "FILE", conflicts_with = "connect")]
    map: Option<PathBuf>,
    /// Play alone with the items in this folder too, and reload them when one is saved (repeatable)
    #[arg(long, value_name = "DIR", conflicts_with = "connect")]
    items: Vec<PathBuf>,
    /// Play alone by the rules in this file, and reload them when it is saved
    #[arg(long, value_name = "FILE", conflicts_with = "connect")]
    rules: Option<PathBuf>,
    /// What other players call you
    #[arg(long, default_value = "Player")]
    name: String,
    /// The server's password
    #[arg(long, requires = "connect")]
    password: Option<String>,
    /// Play as the key in this file, which is made if it is missing [default: this user's own]
    #[arg(long, value_name = "FILE", requires = "connect")]
    identity: Option<PathBuf>,
    /// The window's height in pixels
    #[arg(long, default_value_t = 720, value_parser = clap::value_parser!(u32).range(180..=4320))]
    height: u32,
    /// Draw without shadows or smooth edges, for slow graphics
    #[arg(long)]
    plain: bool,
    /// Make no sound
    #[arg(long)]
    mute: bool,
}

/// The player in front of the screen.
#[derive(Component)]
struct Me;

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(AppExit::Success) => ExitCode::SUCCESS,
        Ok(AppExit::Error(code)) => code.get().into(),
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<AppExit, String> {
    let mut app = App::new();
    open_window(&mut app, &options)?;
    session::begin(&mut app, &options)?;
    app.insert_resource(options).insert_resource(Time::<Virtual>::from_max_delta(LONGEST_EFFECT_STEP));
    app.configure_sets(Update, Playing.run_if(resource_exists::<Simulation>));
    app.add_plugins((BandolierPlugin, art::plugin, camera::plugin, scene::plugin, figures::plugin, effects::plugin));
    app.add_plugins((input::plugin, controls::plugin, interact::plugin, guides::plugin, ui::plugin, sound::plugin));
    Ok(app.run())
}

/// The systems of `Update` that need a game.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Playing;

/// Bevy panics when there is no display or no graphics driver, and has no way to ask first.
fn open_window(app: &mut App, options: &Options) -> Result<(), String> {
    let resolution = (options.height * 16 / 9, options.height).into();
    let window = Window { title: "Bandolier sandbox".into(), resolution, ..default() };
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(LogPlugin { filter: "error,sandbox=info,bevy_bandolier=warn".into(), ..default() });

    let report_panic = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| _ = app.add_plugins(plugins)));
    panic::set_hook(report_panic);
    outcome.map_err(|cause| match cause.downcast_ref::<String>().map_or("", String::as_str) {
        cause if cause.contains("event loop") => "there is no display to open a window on".to_owned(),
        cause if cause.contains("GPU") => "there is no graphics driver for Vulkan, Metal or DirectX 12".to_owned(),
        cause => format!("can't open a window: {cause}"),
    })
}
