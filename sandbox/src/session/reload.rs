//! A modder's own items and rules in a local game, which are read again whenever one of their files is saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::{fs, thread};

use bandolier::Reload;
use bandolier::items::{Loader, Watcher};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::{Me, Options, Playing};

/// A reload has been made, or refused with a cause.
#[derive(Message)]
pub(crate) struct Reloaded(pub(crate) Result<(), String>);

/// What the watching thread has read.
#[derive(Resource)]
struct Saves(Mutex<mpsc::Receiver<Result<Reload, String>>>);

/// The items that the player has had a stack of in this game, or can find on the map.
#[derive(Resource)]
pub(super) struct HandedOut(BTreeSet<String>);

impl Default for HandedOut {
    fn default() -> Self {
        Self(Catalog::starter().iter().map(|(_, def)| def.name.clone()).collect())
    }
}

/// Returns the items and rules to start with, and watches their files.
pub(super) fn begin(app: &mut App, options: &Options) -> Result<Reload, String> {
    let (folders, rules) = (options.items.clone(), options.rules.clone());
    let mut watcher = Watcher::new(folders.iter().chain(&rules));
    let first = read(&folders, rules.as_deref())?;
    if folders.is_empty() && rules.is_none() {
        return Ok(first);
    }
    let (sender, saves) = mpsc::channel();
    thread::spawn(move || {
        while !watcher.poll() || sender.send(read(&folders, rules.as_deref())).is_ok() {
            thread::sleep(Watcher::PERIOD);
        }
    });
    app.insert_resource(Saves(Mutex::new(saves))).init_resource::<HandedOut>();
    app.add_systems(Update, (reload, hand_out).in_set(Playing));
    Ok(first)
}

/// The maps and the residents need the starter pack, so it is always there.
fn read(folders: &[PathBuf], rules: Option<&Path>) -> Result<Reload, String> {
    let own = Loader::new().load(folders).without_errors().map_err(|error| error.to_string())?;
    let read_rules = |path: &Path| {
        let bytes = fs::read(path).map_err(|error| format!("can't read {}: {error}", path.display()))?;
        Rules::from_toml(&bandolier_dat::decode(&bytes)).map_err(|error| format!("{}: {error}", path.display()))
    };
    Ok(Reload::new(own.with_starter_pack()).with_rules(rules.map(read_rules).transpose()?))
}

fn reload(saves: Res<Saves>, mut simulation: ResMut<Simulation>, mut outcomes: MessageWriter<Reloaded>) {
    let Some(latest) = saves.0.lock().ok().and_then(|saves| saves.try_iter().last()) else { return };
    let Some(engine) = simulation.engine_mut() else { return };
    let outcome = latest.and_then(|reload| engine.reload(reload).map_err(|error| error.to_string()));
    match &outcome {
        Ok(()) => info!("reloaded the items and rules"),
        Err(cause) => warn!("nothing was reloaded: {cause}"),
    }
    outcomes.write(Reloaded(outcome));
}

/// No map has a modder's items on it, so the player gets a stack of each, as soon as there is room.
fn hand_out(mut simulation: ResMut<Simulation>, mut handed_out: ResMut<HandedOut>, me: Single<&Player, With<Me>>) {
    let catalog = simulation.catalog().clone();
    for (item, def) in catalog.iter() {
        if !handed_out.0.contains(&def.name)
            && simulation.engine_mut().is_some_and(|engine| engine.give(me.0, item, def.stack_size.into()).is_ok())
        {
            handed_out.0.insert(def.name.clone());
        }
    }
}
