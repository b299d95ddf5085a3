//! Recording a match and playing it again, whole, cut or spoiled.

use std::fs;
use std::io::Cursor;
use std::ops::Range;

use bandolier::items::Catalog;
use bandolier::{Account, BodyId, Cause, Command, Damage, Edit, Event, Placed, Rules, TargetKind, Tick, Vec3};
use bandolier_server::{Recorder, RecordingError, Replay};
use bandolier_world::scenario::{Names, Scenario};
use bandolier_world::{Block, Character, Game, Input};

use crate::common::{Folder, bare, brawl, lasting, marked, playground};

/// Records `ticks` ticks, with `act` before each, and returns the file and each tick's events.
fn record(game: &mut Game, ticks: u64, mut act: impl FnMut(&mut Game)) -> (Vec<u8>, Vec<Vec<Event>>) {
    let (folder, mut events) = (Folder::new(), Vec::new());
    let mut recorder = Recorder::create(&folder.file("match"), game, &Names::default()).unwrap();
    for _ in 0..ticks {
        act(game);
        game.tick();
        recorder.follow(game);
        events.push(game.events().to_vec());
    }
    recorder.close().unwrap();
    (fs::read(folder.file("match")).unwrap(), events)
}

fn brawl_of(ticks: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(11);
    record(&mut playground().game, ticks, |game| brawl(game, &mut random)).0
}

/// How many ticks replay, and whether the recording was complete.
fn play(bytes: &[u8]) -> Result<(u64, bool), RecordingError> {
    let (mut replay, mut ticks) = (Replay::read(Cursor::new(bytes.to_vec()))?, 0);
    while replay.tick()?.is_some() {
        ticks += 1;
    }
    Ok((ticks, replay.is_complete()))
}

/// Where the body of each frame lies.
fn frames(bytes: &[u8]) -> Vec<Range<usize>> {
    let next = |end: usize| Some(end + 8..end + 8 + u32::from_le_bytes(*bytes[end..].first_chunk()?) as usize);
    std::iter::successors(next(20), |frame| next(frame.end)).collect()
}

#[test]
fn a_match_replays_event_for_event_whatever_came_before_it() {
    for seed in 0..3 {
        // A history leaves holes and odd orders in every list, which a fresh restore doesn't have.
        let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(seed));
        let mut live = folder.open(playground());
        for _ in 0..800 {
            brawl(&mut live.game, &mut random);
            live.run(1);
        }
        live.close();
        let mut game = folder.open(bare()).game;
        let (bytes, events) = record(&mut game, 2000, |game| brawl(game, &mut random));
        assert!(events.iter().flatten().any(|event| matches!(event, Event::Exploded(_))));

        let mut replay = Replay::read(Cursor::new(bytes)).unwrap();
        for expected in events {
            replay.tick().unwrap().unwrap();
            assert_eq!((replay.events(), replay.game().unwrap().events()), (&expected[..], &expected[..]));
        }
        assert_eq!((replay.tick().unwrap(), replay.is_complete()), (None, true));
        assert_eq!(lasting(replay.game().unwrap()), lasting(&game));
    }
}

#[test]
fn recording_a_scenario_changes_none_of_its_events() {
    let stage = || Scenario::raid().stage(Catalog::starter(), Rules::classic()).unwrap();
    let (folder, (mut plain, mut plain_script), (mut map, mut script)) = (Folder::new(), stage(), stage());
    let mut recorder = Recorder::create(&folder.file("raid"), &mut map.game, &map.names).unwrap();
    while map.game.engine.now() <= script.last_tick() {
        plain_script.tick(&mut plain.game);
        script.tick(&mut map.game);
        recorder.follow_names(script.names());
        recorder.follow(&map.game);
        assert_eq!(map.game.events(), plain.game.events());
    }
    let hash = recorder.hash();
    recorder.close().unwrap();

    let mut replay = Replay::open(&folder.file("raid")).unwrap();
    while replay.tick().unwrap().is_some() {}
    assert_eq!((replay.hash(), replay.game().unwrap().engine.rules()), (hash, &Rules::classic()));
    assert!(replay.names().iter().eq(script.names().iter()));
}

#[test]
fn whatever_game_code_does_through_the_game_is_replayed() {
    let deeds: [fn(&mut Game, BodyId); 8] = [
        |game, _| _ = game.add_to_ground(marked(game, "Beans"), 2, Vec3::X).unwrap(),
        |game, ash| game.edit(Edit::Hurt(Damage::new(ash, TargetKind::Player, 40, Cause::Other))).unwrap(),
        |game, ash| _ = game.apply(Input::Heal(ash, 15)),
        |game, ash| _ = game.apply(Input::Teleport(ash, Vec3::new(9.0, 4.0, 9.0))),
        |game, _| _ = game.add_character(Character::new(TargetKind::Zombie, Vec3::Z * 5.0)),
        |game, _| _ = game.add_block(Block::solid(Vec3::splat(20.0), Vec3::ONE)),
        |game, _| _ = game.build(Placed::new(marked(game, "Wood_Wall"), Vec3::splat(-9.0), 0.5), None).unwrap(),
        |game, ash| _ = game.apply(Input::Remove(BodyId(ash.0 + 2))),
    ];
    let (mut game, mut deeds) = (bare().game, deeds.into_iter());
    let ash = game.join(Account::named("ash"), "Ash");
    let (bytes, _) = record(&mut game, 60, |game| {
        if let Some(deed) = deeds.next() {
            deed(game, game.body(ash).unwrap());
        }
    });
    assert_eq!((game.character(ash).unwrap().health, game.world.blocks().count()), (75, 1));

    let mut replay = Replay::read(Cursor::new(bytes)).unwrap();
    while replay.tick().unwrap().is_some() {}
    assert_eq!(lasting(replay.game().unwrap()), lasting(&game));
}

#[test]
fn the_first_tick_that_differs_is_named() {
    let meddlings: [fn(&mut Game); 4] = [
        |game| game.engine.give(bandolier::PlayerId(0), marked(game, "Beans"), 1).unwrap(),
        |game| _ = game.engine.add_to_ground(marked(game, "Beans"), 1, Vec3::ZERO),
        |game| game.world.remove_body(BodyId(1)),
        |game| game.engine.submit(bandolier::PlayerId(0), Command::Aim(Vec3::Z)),
    ];
    for meddle in meddlings {
        let mut game = playground().game;
        game.join(Account::named("ash"), "Ash");
        let (bytes, _) = record(&mut game, 50, |game| {
            if game.engine.now() == Tick(33) {
                meddle(game);
            }
        });
        assert!(matches!(play(&bytes), Err(RecordingError::Differs { tick: Tick(33), .. })));
    }
}

#[test]
fn events_that_were_altered_differ_and_the_rest_can_still_be_read() {
    // A refusal changes no state, so the two matches have the same hashes.
    let [mut bytes, other] = [Command::Primary, Command::PickUp(bandolier::StackId(9))].map(|command| {
        let mut game = bare().game;
        let ash = game.join(Account::named("ash"), "Ash");
        let act = |game: &mut Game| {
            if game.engine.now() == Tick(5) {
                game.submit(ash, command)
            }
        };
        record(&mut game, 9, act).0
    });
    // The frame's variant, the count of inputs and a command's variant and seat come before the command itself.
    let (frame, other_frame) = (frames(&bytes)[6].clone(), frames(&other)[6].clone());
    let body = [&bytes[frame.start..frame.start + 5], &other[other_frame.start + 6..other_frame.end]].concat();
    let header = [(body.len() as u32).to_le_bytes(), crc32fast::hash(&body).to_le_bytes()].concat();
    bytes.splice(frame.start - 8..frame.end, header.into_iter().chain(body));

    let mut replay = Replay::read(Cursor::new(bytes)).unwrap();
    (0..5).for_each(|_| _ = replay.tick().unwrap());
    assert!(matches!(replay.tick(), Err(RecordingError::Differs { tick: Tick(5), .. })));
    assert!(replay.game().is_none() && matches!(replay.events(), [Event::Refused { .. }]));
    assert_eq!((std::iter::from_fn(|| replay.tick().unwrap()).count(), replay.is_complete()), (3, true));
}

#[test]
fn a_tick_with_a_great_many_events_is_kept_whole() {
    let mut game = bare().game;
    let (ash, mut random) = (game.join(Account::named("ash"), "Ash"), fastrand::Rng::with_seed(4));
    let (bytes, events) = record(&mut game, 3, |game| {
        for _ in 0..5000 {
            game.join(Account::named("ash"), &random.u128(..).to_string());
        }
        game.submit(ash, Command::Primary);
    });
    assert!(events[1].len() > 10_000);
    assert_eq!(play(&bytes).unwrap(), (3, true));
}

#[test]
fn the_hash_follows_the_state_and_not_what_was_listed_as_changed() {
    let mut game = playground().game;
    let ash = game.join(Account::named("ash"), "Ash");
    let (bytes, _) = record(&mut game, 5, |game| {
        let (body, &block) = game.world.blocks().next().unwrap();
        game.world.put_block(body, block);
        game.engine.edit_profile(ash, |_| ());
    });
    assert_eq!(play(&bytes).unwrap(), (5, true));
}

#[test]
fn requests_that_make_no_sense_replay_as_the_same_refusals() {
    let unknown_item = Catalog::starter().iter().last().unwrap().0;
    let one_item = Catalog::from_sources(Catalog::starter().sources()[..1].to_vec()).0;
    let mut game = Game::new(one_item, Rules::standard());
    let ash = game.join(Account::named("ash"), "Ash");
    let (bytes, events) = record(&mut game, 1, |game| {
        game.submit(ash, Command::Aim(Vec3::new(f32::NAN, f32::INFINITY, 0.0)));
        game.submit(ash, Command::Equip(unknown_item.into()));
        game.submit(bandolier::PlayerId(u32::MAX), Command::Primary);
    });
    let mut replay = Replay::read(Cursor::new(bytes)).unwrap();
    replay.tick().unwrap();
    assert_eq!((replay.events(), events[0].len()), (&events[0][..], 3));
}

#[test]
fn a_recording_that_was_cut_replays_up_to_the_cut() {
    let bytes = brawl_of(40);
    let frames = frames(&bytes);
    assert_eq!(play(&bytes).unwrap(), (40, true));
    for cut in frames[30].end..frames[31].end {
        assert_eq!(play(&bytes[..cut]).unwrap(), (30, false));
    }
    assert_eq!(play(&[&bytes[..frames[30].end], &[0; 4096]].concat()).unwrap(), (30, false));
    assert!(play(&bytes[..frames[0].end - 1]).unwrap_err().to_string().contains("cut short"));
}

#[test]
fn foreign_newer_and_damaged_recordings_are_refused_in_words() {
    let bytes = brawl_of(20);
    let with = |index: usize, byte: u8| {
        let mut bytes = bytes.clone();
        bytes[index] ^= byte;
        play(&bytes).unwrap_err().to_string()
    };
    assert_eq!(play(b"").unwrap_err().to_string(), "it is not a Bandolier recording");
    assert_eq!(with(0, 1), "it is not a Bandolier recording");
    assert!(with(16, 8).contains("version 10"));
    assert_eq!(with(frames(&bytes)[8].start, 1), "it is damaged: the frame of tick 7 fails its checksum");
    assert_eq!(with(frames(&bytes)[8].start - 5, 0xff), "it is damaged: the frame of tick 7 is too long");
}

#[test]
fn no_recording_causes_a_panic_even_with_good_checksums() {
    let (original, mut random) = (brawl_of(60), fastrand::Rng::with_seed(2));
    let (frames, mut refused) = (frames(&original), 0);
    for round in 0..150 {
        let (mut bytes, frame) =
            (original.clone(), &frames[if round % 2 == 0 { 0 } else { random.usize(..frames.len()) }]);
        for _ in 0..3 {
            let byte = random.u8(..);
            bytes[random.usize(frame.clone())] = random.choice([0, 0x7f, 0xff, byte]).unwrap();
        }
        let checksum = crc32fast::hash(&bytes[frame.clone()]).to_le_bytes();
        bytes[frame.start - 4..frame.start].copy_from_slice(&checksum);
        refused += u32::from(play(&bytes).is_err());
    }
    assert!(refused > 75, "{refused}");
}

#[test]
fn only_a_recording_is_ever_overwritten_or_set_aside() {
    let folder = Folder::new();
    let mut game = folder.open(bare()).close();
    let world = fs::read(folder.world()).unwrap();
    assert!(matches!(Recorder::create(&folder.world(), &mut game, &Names::default()), Err(RecordingError::Foreign)));
    assert!(matches!(Recorder::set_aside(&folder.world()), Err(RecordingError::Foreign)));
    assert!(fs::read(folder.world()).unwrap() == world);

    let path = folder.file("match.rec");
    for earlier in [None, Some("match.rec.1"), Some("match.rec.2")] {
        assert_eq!(Recorder::set_aside(&path).unwrap(), earlier.map(|name| folder.file(name)));
        Recorder::create(&path, &mut game, &Names::default()).unwrap().close().unwrap();
    }
}
