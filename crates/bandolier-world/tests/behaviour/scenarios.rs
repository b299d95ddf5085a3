//! Scenario files and the built-in map, through the library.

use std::sync::Arc;

use bandolier::items::Catalog;
use bandolier::{Account, Geometry, Rules};
use bandolier_world::Character;
use bandolier_world::scenario::Scenario;

#[test]
fn the_built_in_map_has_free_spawn_points_a_kit_and_every_throwable() {
    let mut game = Scenario::playground().build_map(Catalog::starter(), Rules::standard()).unwrap().game;
    let catalog = game.engine.catalog().clone();
    for (index, at) in game.spawn_points.clone().into_iter().enumerate() {
        let mut near = Vec::new();
        game.world.targets_within(at, 2.0 * Character::RADIUS, &mut near);
        assert!(near.is_empty() && !game.world.is_safe(at), "{at}");

        let player = game.join(Account::named(&index.to_string()), "player");
        let inventory = game.engine.player(player).unwrap().inventory();
        assert!(game.kit.carries.iter().all(|(item, count)| inventory.count(item.id) == *count));
    }
    assert_eq!((game.engine.online().len(), game.kit.carries.len()), (12, 9));
    for (id, def) in catalog.iter().filter(|(_, def)| def.throwable().is_some()) {
        assert!(game.engine.ground().any(|ground| ground.stack.item.id == id), "{}", def.name);
    }
}

#[test]
fn a_map_leaves_out_players_and_keeps_its_bodies_names() {
    let map = Scenario::raid().build_map(Catalog::starter(), Rules::standard()).unwrap();
    let wall = map.names.body("front wall").unwrap();
    assert_eq!((map.game.engine.players().count(), map.game.world.health(wall)), (0, 1200));
    assert_eq!((map.game.engine.placed(wall).unwrap().owner, map.names.name(wall)), (None, Some("front wall")));
}

#[test]
fn a_damaged_file_runs_or_has_its_mistake_placed() {
    const JUNK: [&str; 16] = [
        "", "0", "-1", "1e3", "16000", "nan", "0.001", "[]", "{}", "true", "\"é\"", "\"Frag\"", "\r", "\n", "\u{a0}",
        "'",
    ];
    let (catalog, mut random) = (Arc::new(Catalog::starter()), fastrand::Rng::with_seed(1));
    let (raid, mut played) = (Scenario::raid(), 0);
    let words: Vec<_> = raid.text().split_inclusive([' ', ',', '[', ']']).collect();
    for _ in 0..400 {
        let (index, junk) = (random.usize(..words.len()), JUNK[random.usize(..JUNK.len())]);
        let separator = words[index].trim_start_matches(|c| !" ,[]".contains(c));
        let text = [&words[..index], &[junk, separator], &words[index + 1..]].concat().concat();
        match Scenario::parse(&text).and_then(|scenario| scenario.stage(catalog.clone(), Rules::standard())) {
            Ok((mut map, mut script)) => {
                (0..=script.last_tick().0.min(2000)).for_each(|_| _ = script.tick(&mut map.game));
                played += 1;
            }
            Err(error) => {
                let before = &text[..error.span.start];
                assert!(text.get(error.span.clone()).is_some() && error.line == before.split('\n').count(), "{error}");
            }
        }
    }
    assert!((20..380).contains(&played), "{played}");
}
