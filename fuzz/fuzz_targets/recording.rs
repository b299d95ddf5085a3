//! A real recording with altered frames is refused or replayed, and never panics.
#![no_main]

use std::io::Cursor;
use std::sync::LazyLock;

use bandolier::items::{Catalog, ItemSource};
use bandolier::{Account, Command, Placed, Rules, Vec3};
use bandolier_server::{Recorder, RecordingError, Replay};
use bandolier_world::scenario::Names;
use bandolier_world::{Game, Input};

/// The bytes before the first frame, and each frame without its length and checksum.
static ORIGINAL: LazyLock<(Vec<u8>, Vec<Vec<u8>>)> = LazyLock::new(|| {
    let bytes = record();
    // The preamble is whatever comes before the first offset at which a checksum holds.
    let start = (0..).find(|&start| split_frame(&bytes[start..]).is_some()).expect("a first frame");
    let (preamble, mut rest) = bytes.split_at(start);
    let next = || split_frame(rest).map(|(frame, after)| (frame.to_vec(), rest = after).0);
    (preamble.to_vec(), std::iter::from_fn(next).collect())
});

fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (frame, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    (!frame.is_empty() && crc32fast::hash(frame).to_le_bytes() == *checksum).then_some((frame, rest))
}

fn record() -> Vec<u8> {
    let items = [
        ItemSource::new("Frag.dat", "Type Throwable\nUseable Throwable\nExplosive\nEquip_Length 0\nUse_Length 0"),
        ItemSource::new("Vest.dat", "Type Vest\nUseable Clothing\nWidth 2\nHeight 2"),
        ItemSource::new("Mannequin.dat", "Type Barricade\nUseable Barricade\nBuild Mannequin"),
    ];
    let mut game = Game::new(Catalog::from_sources(items).0, Rules::standard());
    let [frag, vest, mannequin] =
        ["Frag", "Vest", "Mannequin"].map(|name| game.engine.catalog().find(name).expect("an item"));
    game.kit.wears.push(vest.into());
    game.kit.carries.push((frag.into(), 3));
    game.build(Placed::new(mannequin, Vec3::ONE, 0.0), None).expect("it should be a buildable");
    game.engine.add_to_ground(vest, 1, Vec3::Z);
    let player = game.join(Account::named("ash"), "Ash");

    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("match");
    let mut recorder = Recorder::create(&path, &mut game, &Names::default()).expect("a new recording");
    let commands = [Command::Aim(Vec3::ONE), Command::Equip(frag.into()), Command::Primary, Command::Drop(frag.into())];
    let others =
        [Input::Give(player, vest.into(), 1), Input::Join(Account::named("bo"), "Bo".into()), Input::Leave(player)];
    for input in commands.map(|command| Input::Command(player, command)).into_iter().chain(others) {
        _ = game.apply(input);
        game.tick();
        recorder.follow(&game);
    }
    recorder.close().expect("a finished recording");
    std::fs::read(path).expect("its bytes")
}

// Each edit names a frame, and replaces that many bytes from an offset. Checksums are made good again.
libfuzzer_sys::fuzz_target!(|edits: Vec<(u8, u32, u8, &[u8])>| {
    let (mut bytes, mut frames) = ORIGINAL.clone();
    let count = frames.len();
    for (frame, offset, length, new) in edits {
        let frame = &mut frames[usize::from(frame) % count];
        let start = offset as usize % (frame.len() + 1);
        frame.splice(start..frame.len().min(start + usize::from(length)), new.iter().copied());
    }
    for frame in frames {
        bytes.extend((frame.len() as u32).to_le_bytes().into_iter().chain(crc32fast::hash(&frame).to_le_bytes()));
        bytes.extend(frame);
    }
    let Ok(mut replay) = Replay::read(Cursor::new(bytes)) else { return };
    while let Ok(Some(_)) | Err(RecordingError::Differs { .. }) = replay.tick() {}
});
