//! Chests, bags, pouches and timers, across restarts and missing mods.

use bandolier::{Account, BodyId, Cause, Damage, Event, Packed, Page, Placed, PlayerId, Pouch, TargetKind, Vec3};
use bandolier_server::{Recorder, Replay};

use crate::common::{Folder, Live, assert_same, bare, brawl, hoarders_playground, lasting, marked};
use crate::missing_mods::{edited, totals, without};

/// A chest with 6 beans, and a daypack with 3 grenades in it.
fn stocked(folder: &Folder) -> (Live, BodyId) {
    let mut live = folder.open(bare());
    let game = &mut live.game;
    let chest = game.build(Placed::new(marked(game, "Chest"), Vec3::new(2.0, 0.4, 0.0), 0.0), None).unwrap();
    let bag = marked(game, "Daypack").with_contents([Packed::new(marked(game, "Frag").id, 3)]);
    game.engine.give_to_storage(chest, bag, 1).unwrap();
    game.engine.give_to_storage(chest, marked(game, "Beans"), 6).unwrap();
    (live, chest)
}

fn contents(live: &Live, chest: BodyId) -> Vec<String> {
    let stored = live.game.engine.placed(chest).into_iter().flat_map(Placed::stored);
    let mut lines: Vec<_> = stored.map(|it| format!("{:?} {}", it.stack.item, it.stack.count)).collect();
    lines.sort();
    lines
}

#[test]
fn a_world_of_hoarders_opens_as_it_was_closed_and_replays() {
    let (folder, mut random, mut moves) = (Folder::new(), fastrand::Rng::with_seed(3), 0);
    let mut live = folder.open(hoarders_playground());
    for round in 0..3 {
        let path = folder.file(&format!("match {round}"));
        let mut recorder = Recorder::create(&path, &mut live.game, live.store.names()).unwrap();
        for tick in 0..700 {
            brawl(&mut live.game, &mut random);
            if tick == 50 {
                let belt = Pouch::new("Belt", 3, 1).for_type("Throwable").collecting();
                let edit =
                    bandolier::Edit::Pouch { player: PlayerId(round), page: Page::Pouch1, pouch: Some(belt.into()) };
                live.game.apply(bandolier_world::Input::Edit(edit.into())).unwrap();
            }
            live.run(1);
            recorder.follow(&live.game);
            moves +=
                live.game.events().iter().filter(|it| matches!(it, Event::Stored { .. } | Event::Taken { .. })).count();
        }
        recorder.close().unwrap();
        let mut replay = Replay::open(&path).unwrap();
        while replay.tick().unwrap().is_some() {}
        assert_eq!((replay.divergence(), replay.is_complete()), (None, true));

        let before = lasting(&live.close());
        live = folder.open(bare());
        assert_same(&lasting(&live.game), &before);
    }
    assert!(moves > 20, "{moves}");
}

#[test]
fn what_a_missing_mod_leaves_in_a_chest_or_a_bag_comes_back_with_it() {
    for missing in [&["Chest"][..], &["Daypack"], &["Beans"], &["Chest", "Daypack", "Frag"]] {
        let folder = Folder::new();
        let (live, chest) = stocked(&folder);
        let held = contents(&live, chest);
        live.close();
        let before = totals(&folder);

        let mut live = folder.open(without(missing));
        assert!(live.store.things_awaiting_items() > 0);
        _ = live.game.engine.give_to_storage(chest, marked(&live.game, "Bandage"), 1);
        live.run(10);
        _ = live.game.engine.take_from_storage(chest, marked(&live.game, "Bandage").id, 1);
        live.close();
        assert_eq!(totals(&folder), before, "{missing:?}");
        let live = folder.open(bare());
        assert_eq!((contents(&live, chest), live.store.things_awaiting_items()), (held, 0), "{missing:?}");
    }
}

#[test]
fn a_missing_item_waits_alone_and_comes_back_beside_its_bag() {
    let folder = Folder::new();
    let (live, chest) = stocked(&folder);
    live.close();
    let before = totals(&folder);

    let live = folder.open(without(&["Frag"]));
    assert_eq!((contents(&live, chest).len(), live.store.things_awaiting_items()), (7, 1));
    live.close();
    let live = folder.open(bare());
    assert_eq!((contents(&live, chest).len(), live.store.things_awaiting_items()), (8, 0));
    live.close();
    assert_eq!(totals(&folder), before);
}

#[test]
fn a_chest_that_shrinks_or_is_destroyed_meanwhile_loses_nothing() {
    let folder = Folder::new();
    let (live, chest) = stocked(&folder);
    live.close();
    let mut expected = totals(&folder);
    expected.retain(|(name, _)| name != "Chest");

    let mut live = folder.open(edited(|_, text| text.replace("Storage_X 6", "Storage_X 1")));
    assert_eq!((contents(&live, chest).len(), live.store.things_awaiting_items()), (4, 3));
    live.game.engine.hurt(Damage::new(chest, TargetKind::Barricade, 9000, Cause::Other));
    live.close();
    let live = folder.open(bare());
    assert_eq!((live.game.engine.ground().len(), live.store.things_awaiting_items()), (7, 0));
    live.close();
    assert_eq!(totals(&folder), expected);
}

#[test]
fn timers_bursts_and_fires_go_on_through_restarts_as_if_there_were_none() {
    let story = |ticks_between_restarts: u32| {
        let (folder, mut story) = (Folder::new(), Vec::new());
        let mut live = folder.open(bare());
        let game = &mut live.game;
        let ash = game.join(Account::named("ash"), "Ash");
        let charge = Placed::new(marked(game, "Timed_Charge"), Vec3::X * 50.0, 0.0);
        game.build(charge.owned_by(Some(ash), Default::default()), None).unwrap();
        game.engine.set_off(marked(game, "Molotov").id, Vec3::X * 90.0, Some(ash));
        let cluster = marked(game, "Cluster_Grenade").id;
        game.engine.give(ash, cluster, 1).unwrap();
        game.submit(ash, bandolier::Command::Equip(cluster.into()));
        for tick in 1..450 {
            if tick == 30 {
                live.game.submit(ash, bandolier::Command::Primary);
            }
            live.run(1);
            story.extend(live.game.events().iter().filter_map(|event| match *event {
                Event::Exploded(ref blast) => Some((tick, blast.item, blast.instigator)),
                Event::FireEnded { item, .. } => Some((tick, item, None)),
                _ => None,
            }));
            if tick % ticks_between_restarts == 0 {
                live.store.close(&live.game).unwrap();
                live = folder.open(bare());
            }
        }
        story
    };
    assert_eq!((story(100).len(), story(100)), (5, story(1000)));
}
