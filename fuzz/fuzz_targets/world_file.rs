//! A real world with altered bytes is refused, or opens, plays and saves. It never panics. Parcels are such files too.
#![no_main]

use std::sync::{Arc, LazyLock};

use bandolier::Rules;
use bandolier::items::Catalog;
use bandolier_server::{Store, Summary, WorldSetup};
use bandolier_world::Game;

const WORLDS: [&[u8]; 3] = [
    include_bytes!("../../crates/bandolier-server/tests/fixtures/v1.world"),
    include_bytes!("../../crates/bandolier-server/tests/fixtures/v2.world"),
    include_bytes!("../../crates/bandolier-cli/tests/fixtures/public_v2.world"),
];

static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| Catalog::starter().into());
/// Most of a small world is empty space in its pages, so edits start only at the other bytes.
static USED: LazyLock<[Vec<usize>; 3]> =
    LazyLock::new(|| WORLDS.map(|bytes| (0..bytes.len()).filter(|&at| bytes[at] != 0).collect()));

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<(u16, &[u8])>)| {
    let which = usize::from(input.0) % WORLDS.len();
    let (mut bytes, used) = (WORLDS[which].to_vec(), &USED[which]);
    for (place, new) in input.1 {
        for (byte, new) in bytes[used[usize::from(place) % used.len()]..].iter_mut().zip(new) {
            *byte = *new;
        }
    }
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("world");
    std::fs::write(&path, bytes).expect("a file");

    _ = Summary::read(&path);
    let setup = WorldSetup::new(Game::new(CATALOG.clone(), Rules::standard()));
    let Ok((mut store, mut game)) = Store::open(&path, setup) else { return };
    for _ in 0..5 {
        game.tick();
        store.follow(&game);
    }
    _ = store.close(&game);
});
