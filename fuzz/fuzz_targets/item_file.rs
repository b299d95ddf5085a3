//! Whatever loads from an item file can be explained, carried and used.
#![no_main]

use bandolier::items::{Catalog, ItemSource};
use bandolier::{Account, Command, Rules, Vec3};
use bandolier_world::Game;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (catalog, diagnostics) = Catalog::from_sources([ItemSource::new("Item/Item.dat", &text).with_english(&text)]);
    // Other assets are skipped in silence, but none of them has an item's type or a `Useable`.
    let looks_like_item = bandolier_dat::parse(&bandolier_dat::decode(text.as_bytes())).is_ok_and(|file| {
        let keys = file.root.get("Asset").and_then(|asset| asset.dict()).unwrap_or(&file.root);
        let type_name = keys.get("Type").and_then(|node| node.text());
        keys.contains("Useable") || matches!(type_name, Some("Hat" | "Vest" | "Throwable" | "Charge" | "Structure"))
    });
    let says_why = diagnostics.iter().any(|it| it.is_error() || it.code == "not-an-item");
    assert!(!looks_like_item || catalog.len() == 1 || says_why, "an item was left out in silence");
    assert!(diagnostics.iter().all(|diagnostic| !diagnostic.to_string().contains(char::is_control)));
    let Some((item, _)) = catalog.iter().next() else { return };
    catalog.settings(item);

    let mut game = Game::new(catalog, Rules::standard());
    let player = game.join(Account::named("ash"), "Ash");
    _ = game.engine.give(player, item, 2);
    game.submit(player, Command::Aim(Vec3::new(1.0, -1.0, 0.0)));
    game.submit(player, Command::Equip(item.into()));
    for _ in 0..200 {
        game.submit(player, Command::Primary);
        game.tick();
        assert!(game.engine.projectiles().all(|projectile| projectile.flight.position.is_finite()));
        assert!(game.world.characters().all(|(_, character)| character.motion.position.is_finite()));
    }
});
