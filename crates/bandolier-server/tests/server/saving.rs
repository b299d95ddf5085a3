//! What is saved, when, and what a slow disk does to that.

use bandolier::items::Catalog;
use bandolier::{
    Account, Command, Contact, Event, Flight, PlayerId, Projectile, ProjectileId, Rules, Ticks, UseContext, Useable,
    Vec3,
};
use bandolier_server::{Recorder, Replay, Store, Summary, WorldError, back_up};
use bandolier_world::{Block, Game, Input, Kit};

use crate::common::{Folder, Live, assert_same, bare, brawl, lasting, marked, playground};

fn with_ash(folder: &Folder) -> (Live, PlayerId) {
    let mut live = folder.open(bare());
    let ash = live.game.join(Account::named("ash"), "Ash");
    (live, ash)
}

fn count(folder: &Folder, sql: &str) -> u32 {
    folder.sql().query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn a_world_opens_without_its_map_just_as_it_was_closed() {
    for seed in 0..3 {
        let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(seed));
        let mut live = folder.open(playground());
        assert!(live.store.is_new());
        for _ in 0..3 {
            for _ in 0..1000 {
                brawl(&mut live.game, &mut random);
                live.run(1);
            }
            let before = lasting(&live.close());
            live = folder.open(bare());
            assert_same(&lasting(&live.game), &before);
            assert_eq!((live.store.is_new(), live.store.things_awaiting_items()), (false, 0));
        }
        assert!(live.store.names().body("base vault front").is_some());
    }
}

#[test]
fn the_file_always_holds_a_recent_tick_exactly() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(7));
    let mut live = folder.open(playground());
    let mut recent = std::collections::BTreeMap::new();
    for tick in 1..=1500 {
        brawl(&mut live.game, &mut random);
        live.run(1);
        live.wait_for_disk();
        assert!(live.store.unsaved(&live.game) < Ticks(4));
        if tick % 101 > 96 {
            recent.insert(live.game.engine.now(), lasting(&live.game));
        }
        if tick % 101 == 100 {
            let copy = Folder::new();
            back_up(&folder.world(), &copy.world()).unwrap();
            let copy = copy.open(bare()).game;
            assert_same(&lasting(&copy), &recent[&copy.engine.now()]);
            recent.clear();
        }
    }
}

#[test]
fn a_grenade_saved_mid_fuse_explodes_once_on_time() {
    let folder = Folder::new();
    let (mut live, ash) = with_ash(&folder);
    let frag = live.game.engine.catalog().find("Frag").unwrap();
    live.game.engine.give(ash, frag, 2).unwrap();
    live.game.submit(ash, Command::Equip(frag.into()));
    live.run(25);
    live.game.submit(ash, Command::Primary);
    live.run(70);
    assert_eq!(live.close().engine.projectiles().len(), 1);

    let mut blasts = Vec::new();
    for _ in 0..3 {
        let mut live = folder.open(bare());
        for _ in 0..60 {
            let tick = live.game.engine.now().0;
            live.run(1);
            blasts.extend(live.game.events().iter().filter_map(|event| match event {
                Event::Exploded(blast) => Some((tick, blast.instigator)),
                _ => None,
            }));
        }
        assert_eq!(live.close().engine.player(ash).unwrap().inventory().count(frag), 1);
    }
    assert_eq!(blasts, [(182, Some(ash))]);
}

#[test]
fn a_returning_player_has_the_same_items_and_no_second_kit() {
    let folder = Folder::new();
    let mut live = folder.open(playground());
    let ash = live.game.join(Account::named("ash"), "Ash");
    let (cap, beans) = (marked(&live.game, "Cap"), marked(&live.game, "Beans"));
    live.game.engine.dress(ash, cap.clone()).unwrap();
    live.game.engine.give(ash, beans.clone(), 1).unwrap();
    let before = live.close().engine.player(ash).unwrap().inventory().clone();

    let mut game = folder.open(playground()).game;
    assert_eq!(game.join(Account::named("ash"), "Ash again"), ash);
    let player = game.engine.player(ash).unwrap();
    assert_eq!(*player.inventory(), before);
    assert_eq!(player.inventory().find(beans.id).unwrap().stack.item, beans);
    assert!(player.outfit().iter().any(|(_, garment)| garment.item == cap));
}

#[test]
fn a_map_is_for_a_new_world_but_rules_kit_and_key_can_be_replaced() {
    let folder = Folder::new();
    folder.open(bandolier_server::WorldSetup::new(Game::new(Catalog::starter(), Rules::classic()))).close();

    let game = folder.open(playground()).close();
    assert_eq!((game.world.blocks().count(), &game.kit, game.engine.rules()), (0, &Kit::default(), &Rules::classic()));

    let (kit, key) = (playground().game.kit, Some(bandolier::skins::EconomySecret::from_seed([7; 32]).key()));
    let mut setup = bare();
    (setup.rules, setup.kit, setup.economy_key) = (Some(Rules::standard()), Some(kit.clone()), key);
    folder.open(setup).close();
    let game = folder.open(bare()).close();
    assert_eq!((&game.kit, game.engine.rules(), game.engine.economy_key()), (&kit, &Rules::standard(), key));
}

#[test]
fn a_save_writes_only_what_changed_and_an_idle_world_writes_nothing() {
    let folder = Folder::new();
    let mut setup = bare();
    for x in 0..5000 {
        setup.game.world.add_block(Block::solid(Vec3::new(x as f32, 1.0, 9.0), Vec3::ONE));
    }
    let mut live = folder.open(setup);
    let ash = live.game.join(Account::named("ash"), "Ash");
    let mut pages_written_by = |change: &dyn Fn(&mut Game)| {
        folder.sql().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
        change(&mut live.game);
        for _ in 0..20 {
            live.run(1);
            live.wait_for_disk();
        }
        folder.sql().query_row("PRAGMA wal_checkpoint", [], |row| row.get::<_, u32>(1)).unwrap()
    };
    pages_written_by(&|_| ());

    assert_eq!(pages_written_by(&|_| ()), 0);
    let pages = pages_written_by(&|game| game.engine.give(ash, marked(game, "Beans"), 1).unwrap());
    assert!((1..10).contains(&pages) && count(&folder, "PRAGMA page_count") > 40, "{pages}");

    let stick_to_a_wall = |game: &mut Game| {
        let (id, sticky) = (ProjectileId { thrower: ash, serial: 0 }, marked(game, "Sticky_Bomb").id);
        let flight = Flight::free(Vec3::new(3.0, 1.2, 8.0), Vec3::Z * 20.0);
        game.engine.restore_projectile(Projectile::new(id, sticky, flight, game.engine.now(), None)).unwrap();
    };
    // Twenty ticks are five saves. Each has the clock, which is the fuse, and no more.
    assert!(pages_written_by(&stick_to_a_wall) > 5);
    assert_eq!(pages_written_by(&|_| ()), 5);
    assert!(live.game.engine.projectiles().all(|it| matches!(it.flight.contact, Contact::Stuck { .. })));
}

#[test]
fn ticks_go_on_while_the_disk_refuses_and_nothing_is_lost_once_it_recovers() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let mut live = folder.open(playground());
    let blocker = folder.sql();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    for _ in 0..1000 {
        brawl(&mut live.game, &mut random);
        live.run(1);
    }
    assert_eq!(live.store.unsaved(&live.game), Ticks(1000));
    assert_eq!(count(&folder, "SELECT tick FROM world"), 0);

    drop(blocker);
    live.wait_for_disk();
    live.run(1);
    live.wait_for_disk();
    assert_eq!(live.store.unsaved(&live.game), Ticks(0));
    let copy = Folder::new();
    back_up(&folder.world(), &copy.world()).unwrap();
    assert_same(&lasting(&copy.open(bare()).game), &lasting(&live.game));
}

#[test]
fn closing_reports_a_disk_that_never_recovers() {
    let folder = Folder::new();
    let (mut live, _) = with_ash(&folder);
    let blocker = folder.sql();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    live.run(10);
    assert!(matches!(live.store.close(&live.game), Err(WorldError::Io(_))));
    drop(blocker);
    assert_eq!(Store::open(&folder.world(), bare()).unwrap().1.engine.players().count(), 0);
}

#[test]
fn a_summary_and_the_items_view_count_each_item_once() {
    let folder = Folder::new();
    let mut live = folder.open(playground());
    live.game.join(Account::named("ash"), "Ash");
    live.close();

    let summary = Summary::read(&folder.world()).unwrap();
    let helmet = summary.items.iter().find(|total| total.item == "Helmet").unwrap();
    assert_eq!((helmet.total, helmet.carried, helmet.mannequins, helmet.ground), (5, 1, 3, 1));
    assert_eq!(count(&folder, "SELECT sum(count) FROM items WHERE name = 'Helmet'"), 5);
    assert_eq!((summary.players[0].name.as_str(), summary.players[0].health), ("Ash", Some(100)));
}

#[test]
fn a_closed_world_and_a_backup_need_no_log_so_a_read_only_folder_can_hold_them() {
    let (folder, copy) = (Folder::new(), Folder::new());
    let mode = |folder: &Folder| folder.sql().pragma_query_value(None, "journal_mode", |row| row.get::<_, String>(0));
    for _ in 0..2 {
        let live = folder.open(bare());
        assert_eq!(mode(&folder).unwrap(), "wal");
        live.close();
    }
    let live = folder.open(bare());
    back_up(&folder.world(), &copy.world()).unwrap();
    live.close();
    assert_eq!([mode(&folder).unwrap(), mode(&copy).unwrap()], ["delete"; 2]);
}

#[test]
fn a_backup_never_overwrites() {
    let folder = Folder::new();
    folder.open(bare()).close();
    std::fs::write(folder.file("notes"), "mine").unwrap();
    assert!(back_up(&folder.world(), &folder.file("notes")).is_err());
    assert_eq!(std::fs::read(folder.file("notes")).unwrap(), b"mine");
}

#[test]
fn a_tick_that_was_not_followed_duplicates_nothing() {
    let folder = Folder::new();
    let (mut live, ash) = with_ash(&folder);
    let beans = live.game.engine.catalog().find("Beans").unwrap();
    let lying = live.game.engine.add_to_ground(beans, 1, Vec3::X);
    live.run(10);
    live.game.submit(ash, Command::PickUp(lying));
    live.game.tick();
    live.game.engine.give(ash, beans, 1).unwrap();
    live.close();

    let engine = folder.open(bare()).game.engine;
    assert_eq!((engine.player(ash).unwrap().inventory().count(beans), engine.ground().len()), (2, 0));
}

#[test]
fn a_trade_just_before_closing_is_saved_whole() {
    let folder = Folder::new();
    let (mut live, ash) = with_ash(&folder);
    let (bo, beans) = (live.game.join(Account::named("bo"), "Bo"), live.game.engine.catalog().find("Beans").unwrap());
    live.game.engine.give(ash, beans, 1).unwrap();
    drop(live.close());

    let Live { mut game, store } = folder.open(bare());
    let (item, count) = game.engine.take(ash, beans, 1).unwrap();
    game.engine.give(bo, item, count).unwrap();
    store.close(&game).unwrap();
    let engine = folder.open(bare()).game.engine;
    assert_eq!([ash, bo].map(|player| engine.player(player).unwrap().inventory().count(beans)), [0, 1]);
}

#[test]
fn opening_a_world_changes_nothing_that_would_be_saved_again() {
    let folder = Folder::new();
    drop(folder.open(playground()).close());
    let mut live = folder.open(bare());
    live.run(1);
    assert!(live.game.engine.all_placed().count() > 0);
    assert_eq!((live.game.engine.changes(), live.game.changed_bodies()), (&[][..], &[][..]));
}

#[test]
fn a_games_own_useable_outlasts_opening_and_recording() {
    struct Whistle;
    impl Useable for Whistle {
        fn commit(&self, using: &mut UseContext<'_>) {
            using.consume();
        }
    }

    let (folder, mut setup) = (Folder::new(), bare());
    setup.game.engine.add_useable("Consumeable", Whistle);
    let Live { mut game, store } = folder.open(setup);
    let mut recorder = Recorder::create(&folder.file("match"), &mut game, store.names()).unwrap();
    let (ash, bandage) = (game.join(Account::named("ash"), "Ash"), game.engine.catalog().find("Bandage").unwrap());
    game.apply(Input::Give(ash, bandage.into(), 1)).unwrap();
    game.submit(ash, Command::Equip(bandage.into()));
    for _ in 0..300 {
        game.submit(ash, Command::Primary);
        game.tick();
        recorder.follow(&game);
    }
    recorder.close().unwrap();
    assert_eq!(game.engine.player(ash).unwrap().inventory().count(bandage), 0);

    let mut replay = Replay::open(&folder.file("match")).unwrap();
    replay.add_useable("Consumeable", Whistle);
    assert_eq!((std::iter::from_fn(|| replay.tick().unwrap()).count(), replay.divergence()), (300, None));

    let mut replay = Replay::open(&folder.file("match")).unwrap();
    assert_eq!((std::iter::from_fn(|| replay.tick().unwrap()).count(), replay.divergence()), (300, None));
}

#[test]
fn time_in_which_nothing_changed_does_not_count_as_unsaved() {
    let folder = Folder::new();
    let mut live = folder.open(bare());
    live.run(400);
    // The save that follows has to wait for this lock.
    let blocker = folder.sql();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    live.game.join(Account::named("ash"), "Ash");
    live.run(4);
    assert!(live.store.is_writing());
    assert_eq!(live.store.unsaved(&live.game), Ticks(4));
}

#[test]
fn a_grenade_that_is_being_cooked_is_saved_lit_where_its_holder_was() {
    let folder = Folder::new();
    let mut live = folder.open(bare());
    let (ash, cooker) =
        (live.game.join(Account::named("ash"), "Ash"), live.game.engine.catalog().find("Cooker").unwrap());
    live.game.give(ash, cooker, 2).unwrap();
    live.game.submit(ash, Command::Equip(cooker.into()));
    live.run(50);
    live.game.submit(ash, Command::Primary);
    live.run(50);
    live.wait_for_disk();
    live.game.teleport(live.game.body(ash).unwrap(), bandolier::Vec3::X * 30.0).unwrap();
    let ends_at = live.close().engine.player(ash).unwrap().hand().unwrap().fuse_ends_at().unwrap();

    let mut live = folder.open(bare());
    assert_eq!(live.game.engine.player(ash).unwrap().inventory().count(cooker), 1);
    live.run((ends_at - live.game.engine.now()).0 + 1);
    let blasts = live.game.events().iter().filter_map(|event| match event {
        bandolier::Event::Exploded(blast) => Some((blast.at.x, blast.instigator)),
        _ => None,
    });
    assert_eq!(Vec::from_iter(blasts), [(30.0, Some(ash))]);
    drop(live.close());
    assert_eq!(folder.open(bare()).game.engine.projectiles().len(), 0);
}
