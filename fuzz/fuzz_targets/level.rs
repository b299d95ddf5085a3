//! Any bytes are refused as a level, in its stored form and in each kind of file, or else can be walked on.
#![no_main]

use bandolier_world::level::{Capsule, Level, LevelBuilder, Placement, Vec3, Walker};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (folder, mut builder) = (tempfile::tempdir().unwrap(), LevelBuilder::new());
    for name in ["level.glb", "level.obj"] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        _ = builder.import_meshes(&folder.path().join(name), Placement::default());
    }
    _ = builder.import_terrain(&folder.path().join("level.obj"), Vec3::ZERO, Vec3::splat(100.0));
    let imported = builder.build();
    assert_eq!(Level::from_bytes(imported.to_bytes()).as_ref(), Ok(&imported));

    for level in Level::from_bytes(bytes).into_iter().chain([imported]) {
        let mut walker = Walker::new(level.bounds().map_or(Vec3::ZERO, |(_, max)| max), Vec3::NEG_ONE, false);
        for _ in 0..20 {
            level.walk(&Capsule::HUMAN, &mut walker, 0.02, &[]);
        }
        assert!(walker.position.is_finite());
    }
});
