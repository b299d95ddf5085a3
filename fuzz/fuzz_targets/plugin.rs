//! Any text as a plugin, with settings after the first NUL. It loads and plays, or is refused, and never panics.
#![no_main]

use std::sync::{Arc, LazyLock};
use std::time::UNIX_EPOCH;

use bandolier::items::Catalog;
use bandolier::{Account, Command, Rules};
use bandolier_plugins::{DryRun, Source};
use bandolier_world::{Game, Names};

static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| Catalog::starter().into());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (code, settings) = text.split_once('\0').unwrap_or((text, ""));
    let (mut game, names) = (Game::new(CATALOG.clone(), Rules::standard()), Names::default());
    let sources = vec![Source::new("fuzz", code).with_settings(settings)];
    let Ok(mut plugins) = DryRun::new(&mut game, &names, sources, UNIX_EPOCH, 0) else { return };

    let (ash, frag) = (game.join(Account::named("ash"), "Ash"), CATALOG.find("Frag").expect("a starter item"));
    game.engine.give(ash, frag, 2).expect("there should be room");
    for (command, line) in [(Command::Drop(frag.into()), "kit"), (Command::Equip(frag.into()), "claim")] {
        game.submit(ash, command);
        let tick = game.tick_with(&mut plugins);
        let events = game.events().to_vec();
        plugins.turn(&mut game, &names, tick, &events);
        plugins.command(&mut game, &names, ash, line, true);
    }
    assert!(game.world.characters().all(|(_, character)| character.motion.position.is_finite()));
});
