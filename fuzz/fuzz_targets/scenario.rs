//! Any text is refused as a scenario or as rules, or else plays.
#![no_main]

use std::sync::{Arc, LazyLock};

use bandolier::Rules;
use bandolier::items::Catalog;
use bandolier_world::scenario::Scenario;

static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| Catalog::starter().into());

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(rules) = Rules::from_toml(text) {
        assert_eq!(Rules::from_toml(&rules.to_toml()), Ok(rules));
    }
    let staged = Scenario::parse(text).and_then(|scenario| scenario.stage(CATALOG.clone(), scenario.rules().clone()));
    let Ok((mut map, mut script)) = staged else { return };
    for _ in 0..script.last_tick().0.min(300) {
        script.tick(&mut map.game);
    }
    assert!(map.game.world.characters().all(|(_, character)| character.motion.position.is_finite()));
});
