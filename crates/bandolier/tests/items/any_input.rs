use std::sync::LazyLock;

use bandolier::items::{Catalog, SettingValue};
use bandolier::{TICK_SECONDS, TargetKind};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::source;

static STARTER: LazyLock<Catalog> = LazyLock::new(Catalog::starter);

const VALUES: &[&str] = &[
    "",
    "NaN",
    "Infinity",
    "-Infinity",
    "-1",
    "0",
    "1e-40",
    "1e38",
    "999999",
    "65536",
    "0,5",
    "(NaN, 1, 1)",
    "(-1, Infinity, 0)",
    "\n{\n}",
    "\n[",
    "\"",
    "é\\",
    "1 // é",
    "\u{a0}é",
    "\0",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_absurd_value_reaches_a_definition(item: Index, edits in vec((any::<Index>(), select(VALUES)), 1..8)) {
        let (id, _) = STARTER.iter().nth(item.index(STARTER.len())).unwrap();
        let (settings, mut text) = (STARTER.settings(id), STARTER.source(id).unwrap().text().to_owned());
        for (key, value) in edits {
            text += &format!("{} {value}\n", key.get(&settings).key);
        }
        let (catalog, diagnostics) = Catalog::from_sources([source("A", &text)]);
        let Some((id, def)) = catalog.iter().next() else {
            prop_assert!(diagnostics.iter().any(|it| it.is_error()));
            return Ok(());
        };
        for setting in catalog.settings(id).iter().filter(|setting| setting.key != "Fuse_Length") {
            if let SettingValue::Number(number) = setting.value {
                prop_assert!((0.0..=1e6).contains(&number), "{setting:?}");
            }
        }
        prop_assert!(def.size.width >= 1 && def.size.height >= 1 && def.stack_size >= 1);
        prop_assert!(def.equip_length.seconds().max(def.use_length.seconds()) <= 86_400.0);
        if let Some(throwable) = def.throwable() {
            let force = throwable.strong_force.max(throwable.weak_force) * throwable.boost_multiplier.max(1.0);
            prop_assert!((0.0..=1000.01).contains(&(TICK_SECONDS * force / throwable.mass)));
            prop_assert!(throwable.fuse.is_none_or(|fuse| fuse.seconds() <= 86_400.0));
        }
        if let Some(blast) = def.blast() {
            prop_assert!(blast.range <= 1000.0 && blast.launch_speed <= 1000.0);
            prop_assert!(TargetKind::ALL.iter().all(|&kind| (0.0..=1e6).contains(&blast.damage[kind])));
        }
        if let Some(buildable) = def.buildable() {
            prop_assert!(buildable.size.to_array().iter().all(|side| (0.01..=100.0).contains(side)));
        }
    }

    #[test]
    fn damaged_text_gets_diagnostics_that_print_safely(item: Index, edits in vec((any::<Index>(), any::<char>()), 1..8)) {
        let mut text: Vec<char> = item.get(STARTER.sources()).text().chars().collect();
        for (place, c) in edits {
            *place.get_mut(&mut text) = c;
        }
        let text = String::from_iter(text);
        for diagnostic in Catalog::from_sources([source("A", &text).with_english(&text)]).1 {
            prop_assert!((1..=text.split(['\n', '\r']).count()).contains(&diagnostic.line));
            prop_assert!(!diagnostic.to_string().contains(char::is_control));
        }
    }
}
