//! A world that stands on a level.

use bandolier::{Account, TargetKind, Vec3};
use bandolier_server::{Store, WorldSetup};
use bandolier_world::Character;
use bandolier_world::level::{Cuboid, LevelBuilder, Surface};

use crate::common::*;

/// A slab whose top is at y = -10, with a zombie on it.
fn on_a_slab() -> WorldSetup {
    let (mut builder, mut setup) = (LevelBuilder::new(), bare());
    builder.add_cuboid(Surface::SOLID, Cuboid::new(Vec3::Y * -11.0, Vec3::new(20.0, 2.0, 20.0), 0.0)).unwrap();
    setup.game.world.set_level(Some(builder.build().into()));
    setup.game.spawn_points = vec![Vec3::Y * -10.0];
    setup.game.world.add_character(Character::new(TargetKind::Zombie, Vec3::new(3.0, -10.0, 0.0)));
    setup
}

#[test]
fn the_level_comes_back_with_those_who_stand_on_it() {
    let folder = Folder::new();
    let mut live = folder.open(on_a_slab());
    let ash = live.game.join(Account::named("ash"), "Ash");
    let before = live.close();

    let mut live = folder.open(bare());
    live.run(10);
    assert!(before.world.level().is_some() && live.game.world.level() == before.world.level());
    let zombie = live.game.world.characters().next().unwrap().1;
    assert_eq!([live.game.character(ash).unwrap(), zombie].map(|it| it.motion.position.y), [-10.0; 2]);
}

#[test]
fn a_flat_world_stays_flat_whatever_map_it_is_opened_with() {
    let folder = Folder::new();
    folder.open(bare()).close();
    assert_eq!(folder.open(on_a_slab()).game.world.level(), None);
}

#[test]
fn a_world_whose_level_is_lost_or_altered_is_refused() {
    let other = hex::encode(LevelBuilder::new().build().to_bytes());
    for (change, cause) in [
        ("DELETE FROM records".to_owned(), "its level is missing"),
        ("UPDATE records SET value = x'00'".to_owned(), "the stored level is damaged"),
        (format!("UPDATE records SET value = x'{other}'"), "not the one that was saved"),
    ] {
        let folder = Folder::new();
        folder.open(on_a_slab()).close();
        assert_eq!(folder.sql().execute(&format!("{change} WHERE kind = 'bandolier.blob'"), []), Ok(1));
        let error = Store::open(&folder.world(), bare()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
