//! Items and rules that change during play: nothing is lost, and clients, the world file and the recording all follow.

use std::collections::BTreeMap;
use std::time::Duration;

use bandolier::items::{Catalog, GridSize, Guid, ItemSource, Slot};
use bandolier::{
    Account, Command, DestroyReason, Edit, Engine, Event, Millis, Placed, Reload, ReloadError, Rules, UseContext,
    Useable, Vec3, Waiting,
};
use bandolier_net::memory::{Conditions, Connection, Listener};
use bandolier_net::{Client, ClientTransport, Login, ServerConfig};
use bandolier_server::{Recorder, Replay, Service, Summary, WorldSetup};
use bandolier_world::{Game, Input};

use crate::common::{Folder, Live, assert_same, bare, hoarders_playground, lasting, marked, playground, whim};

/// The starter pack, with each item's text edited, or with `None` left out.
fn starter_with(mut edit: impl FnMut(&str, &str) -> Option<String>) -> Catalog {
    let starter = Catalog::starter();
    let sources = starter.iter().filter_map(|(id, def)| {
        let source = starter.source(id)?;
        Some(ItemSource::new(source.path(), edit(&def.name, source.text())?).with_english(source.english()?))
    });
    Catalog::from_sources(Vec::from_iter(sources).into_iter().rev()).0
}

fn without(names: &[&str]) -> Catalog {
    starter_with(|name, text| (!names.contains(&name)).then(|| text.to_owned()))
}

/// A later line replaces an earlier one with its key.
fn changed(item: &str, lines: &str) -> Catalog {
    starter_with(|name, text| Some(format!("{text}\n{}", if name == item { lines } else { "" })))
}

fn reload(game: &mut Game, catalog: Catalog) {
    game.edit(Edit::Reload(Box::new(Reload::new(catalog)))).unwrap();
    game.tick();
}

/// Every item that is in the game, or with `waiting` that waits. One that has been thrown is an item no more.
fn census(engine: &Engine, waiting: bool) -> BTreeMap<Guid, i64> {
    let mut items = Vec::new();
    let tally = |stack: &bandolier::Stack| Vec::from_iter(stack.item.tally(stack.count.into()));
    if waiting {
        let things = engine.waiting().iter().filter(|thing| !matches!(thing, Waiting::Projectile { .. }));
        items.extend(things.map(Waiting::stack).flat_map(|(item, count)| Vec::from_iter(item.tally(count.into()))));
    } else {
        for player in engine.players() {
            items.extend(player.outfit().iter().map(|(_, worn)| (worn.item.id, 1)));
            items.extend(player.inventory().iter().flat_map(|it| tally(&it.stack)));
        }
        items.extend(engine.ground().flat_map(|it| tally(&it.stack)));
        for (_, placed) in engine.all_placed() {
            let garments = placed.mannequin.iter().flat_map(|it| it.garments.iter().map(|(_, item)| item));
            items.extend(garments.chain([&placed.item]).flat_map(|item| item.tally(1)));
            items.extend(placed.stored().flat_map(|it| tally(&it.stack)));
        }
    }
    sum(items.into_iter().map(|(item, count)| (engine.catalog()[item].guid, count.into())))
}

fn sum(counts: impl IntoIterator<Item = (Guid, i64)>) -> BTreeMap<Guid, i64> {
    let mut sums = BTreeMap::new();
    for (guid, count) in counts {
        *sums.entry(guid).or_default() += count;
    }
    sums.retain(|_, count| *count != 0);
    sums
}

#[test]
fn what_vanishes_waits_and_returns_to_its_place_as_it_was() {
    let mut game = Game::new(Catalog::starter(), Rules::standard());
    let ash = game.join(Account::named("ash"), "Ash");
    game.engine.dress(ash, marked(&game, "Rucksack")).unwrap();
    game.give(ash, marked(&game, "Beans"), 25).unwrap();
    game.add_to_ground(marked(&game, "Frag"), 2, Vec3::X * 9.0).unwrap();
    let wall = game.build(Placed::new(marked(&game, "Wood_Wall"), Vec3::new(5.0, 2.0, 0.0), 0.0), None).unwrap();
    game.edit(Edit::Hurt(bandolier::Damage::new(wall, bandolier::TargetKind::Structure, 20, bandolier::Cause::Other)))
        .unwrap();
    game.tick();
    let cells = |game: &Game| {
        let carried = game.engine.player(ash).unwrap().inventory().iter();
        Vec::from_iter(carried.map(|it| (it.cell, it.stack.item.clone(), it.stack.count)))
    };
    let (before, packed, health) = (census(&game.engine, false), cells(&game), game.world.health(wall));

    reload(&mut game, without(&["Rucksack", "Frag", "Wood_Wall"]));
    assert_eq!((cells(&game).len(), game.engine.ground().len(), game.world.blocks().count()), (15, 0, 0));
    assert_eq!(sum(census(&game.engine, false).into_iter().chain(census(&game.engine, true))), before);
    assert!(game.engine.catalog().find("Frag").is_err());

    reload(&mut game, Catalog::starter());
    assert_eq!((game.engine.waiting(), census(&game.engine, false), cells(&game)), (&[][..], before, packed));
    assert_eq!(
        game.engine.player(ash).unwrap().outfit()[Slot::Backpack].as_ref().unwrap().item,
        marked(&game, "Rucksack")
    );
    assert_eq!(Vec::from_iter(game.world.blocks().map(|(_, block)| block.health)), [health]);
}

#[test]
fn a_stack_that_grows_is_repacked_and_a_changed_item_leaves_the_hand() {
    let mut game = Game::new(Catalog::starter(), Rules::standard());
    let ash = game.join(Account::named("ash"), "Ash");
    let [frag, smoke] = ["Frag", "Smoke"].map(|name| game.engine.catalog().find(name).unwrap());
    game.give(ash, frag, 1).and(game.give(ash, smoke, 1)).unwrap();
    game.submit(ash, Command::Equip(frag.into()));
    game.tick();

    reload(&mut game, changed("Smoke", "Size_X 5"));
    let player = game.engine.player(ash).unwrap();
    assert_eq!((player.inventory().find(smoke).unwrap().cell.y, player.hand().map(|it| it.item())), (1, Some(frag)));
    reload(&mut game, changed("Frag", "Range 3"));
    assert_eq!(
        (game.engine.player(ash).unwrap().hand(), game.engine.catalog()[frag].blast().unwrap().range),
        (None, 3.0)
    );
}

#[test]
fn a_grenade_whose_item_is_gone_keeps_what_is_left_of_its_fuse() {
    let blast_after = |pause: Option<u32>| {
        let mut game = Game::new(Catalog::starter(), Rules::standard());
        let (ash, frag) = (game.join(Account::named("ash"), "Ash"), game.engine.catalog().find("Frag").unwrap());
        game.give(ash, frag, 1).unwrap();
        game.submit(ash, Command::Equip(frag.into()));
        while !game.events().iter().any(|event| matches!(event, Event::Exploded(_))) {
            game.submit(ash, Command::Primary);
            if let (100, Some(pause)) = (game.engine.now().0, pause) {
                reload(&mut game, without(&["Frag"]));
                (1..pause).for_each(|_| _ = game.tick());
                reload(&mut game, Catalog::starter());
            }
            assert!(game.tick().0 < 1000);
        }
        game.engine.now().0
    };
    assert_eq!(blast_after(Some(300)), blast_after(None) + 300);
}

#[test]
fn a_useable_serves_the_items_that_come_later_and_bad_rules_change_nothing() {
    struct Snack;
    impl Useable for Snack {
        fn commit(&self, using: &mut UseContext<'_>) {
            using.consume();
        }
    }
    let mut game = Game::new(Catalog::starter(), Rules::standard());
    assert_eq!(game.engine.add_useable("Snack", Snack), 0);
    let (ash, beans) = (game.join(Account::named("ash"), "Ash"), game.engine.catalog().find("Beans").unwrap());
    game.give(ash, beans, 1).unwrap();
    reload(&mut game, changed("Beans", "Useable snack"));

    let mut rules = Rules::standard();
    rules.flash_range = -1.0;
    assert!(matches!(
        game.engine.reload(Reload::new(without(&["Beans"])).with_rules(rules)),
        Err(ReloadError::BadRules(_))
    ));
    game.submit(ash, Command::Equip(beans.into()));
    for _ in 0..100 {
        game.submit(ash, Command::Primary);
        game.tick();
    }
    assert_eq!((census(&game.engine, false).len(), game.engine.waiting().len()), (0, 0));
}

/// Serves over a slow and lossy link in memory, to bots that have just dialled.
fn serve(live: Live, recorder: Option<Recorder>, bots: usize) -> (Service, Vec<(Client, Connection)>) {
    let listener = Listener::new(Conditions::new(Duration::from_millis(50), Duration::from_millis(20), 0.05), 3);
    let dial = |name: String| (Client::new(Login::new(&name)), listener.dialer().dial(Account::named(&name)));
    let bots = (0..bots).map(|index| dial(format!("bot {index}"))).collect();
    (Service::from_parts(live.game, Some(live.store), recorder, listener, ServerConfig::default()), bots)
}

fn step(service: &mut Service, bots: &mut [(Client, Connection)]) {
    service.step(&mut ());
    for (client, connection) in bots {
        connection.receive(client);
        connection.tick(client);
    }
}

#[test]
fn what_waited_since_the_world_was_opened_returns_at_a_reload() {
    let (folder, recording) = (Folder::new(), tempfile::NamedTempFile::new().unwrap());
    let whole = folder.open(playground()).close();
    let all = census(&whole.engine, false);
    let only_beans = starter_with(|name, text| (name == "Beans").then(|| text.to_owned()));
    let mut live = folder.open(WorldSetup::new(Game::new(only_beans, Rules::standard())));
    assert!(live.store.things_awaiting_items() > 10);
    std::fs::remove_file(&recording).unwrap();
    let recorder = Recorder::create_for(recording.path(), &mut live.game, live.store.names()).unwrap();

    let (mut service, _) = serve(live, Some(recorder), 0);
    service.reload(Reload::new(Catalog::starter()).with_rules(Rules::classic())).unwrap();
    step(&mut service, &mut []);
    assert_eq!(
        (census(&service.game().engine, false), service.store().unwrap().things_awaiting_items()),
        (all.clone(), 0)
    );
    service.close().unwrap();

    let Live { game, store } = folder.open(bare());
    assert_eq!(
        (census(&game.engine, false), game.engine.rules(), store.things_awaiting_items()),
        (all.clone(), &Rules::classic(), 0)
    );
    let mut replay = Replay::open(recording.path()).unwrap();
    while replay.tick().unwrap().is_some() {}
    assert_eq!((census(&replay.game().unwrap().engine, false), replay.catalog().find("Frag").is_ok()), (all, true));
}

#[test]
fn clients_are_sent_away_if_the_game_swaps_in_other_items_itself() {
    let folder = Folder::new();
    let (mut service, mut bots) = serve(folder.open(bare()), None, 1);
    (0..50).for_each(|_| step(&mut service, &mut bots));
    assert!(bots[0].0.session().is_some());
    let now = service.game().engine.now();
    let game =
        Game::from_parts(Engine::new(without(&["Frag"]), Rules::standard()).starting_at(now), Default::default());
    *service.game_mut() = game;
    (0..50).for_each(|_| step(&mut service, &mut bots));
    assert!(bots[0].0.ended().unwrap().to_string().contains("its items have been replaced"));
}

/// Drops some items, reshapes others, makes others another sort of thing, and adds one of a game's own type.
fn random_reload(random: &mut fastrand::Rng) -> Reload {
    const EDITS: [&str; 14] = [
        "Size_X 4",
        "Size_Y 3\nStack_Size 1",
        "Width 2\nHeight 1",
        "Pro",
        "Storage_X 1\nStorage_Y 2",
        "Type Storage\nUseable Barricade\nBuild Storage\nRange 4\nStorage_X 3\nStorage_Y 3",
        "Type Food",
        "Type Hat\nUseable Clothing",
        "Type Backpack\nWidth 6\nHeight 6",
        "Type Throwable\nUseable Throwable\nSticky",
        "Type Barricade\nUseable Barricade\nBuild Mannequin\nRange 4",
        "Type Charge\nUseable Barricade\nBuild Charge\nRange 4\nRange2 3",
        "Fuse_Length 9\nBounce 0.9\nUse_Length 0.2",
        "Movement_Speed_Multiplier 0.5",
    ];
    let edited = starter_with(|_, text| match random.usize(..3 * EDITS.len()) {
        edit if edit < EDITS.len() => Some(format!("{text}\n{}", EDITS[edit])),
        edit => (edit % 6 > 0).then(|| text.to_owned()),
    });
    let added = [
        ItemSource::new("vocabulary.toml", "[types.Battery]"),
        ItemSource::new(format!("Cell_{}.dat", random.u8(..4)), "Type Battery"),
    ];
    let mut rules = if random.bool() { Rules::classic() } else { Rules::standard() };
    (rules.hands, rules.linger) = (GridSize { width: random.u8(2..7), height: 3 }, Millis(random.u32(..2) * 900));
    (rules.drop_clothes_on_death, rules.bags_keep_contents) = (random.bool(), random.u8(..4) > 0);
    rules.one_cell_items = random.u8(..4) == 0;
    Reload::new(Catalog::from_sources(added.into_iter().chain(edited.sources().to_vec())).0).with_rules(rules)
}

/// Returns how many things were set aside.
fn brawl_through_reloads(seed: u64) -> usize {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(seed));
    let mut live = folder.open(if seed.is_multiple_of(2) { hoarders_playground() } else { playground() });
    let recorder = Recorder::create_for(&folder.file("match"), &mut live.game, live.store.names()).unwrap();
    let (mut service, mut bots) = serve(live, Some(recorder), 5);
    // `live` follows the events alone. `all` leaves out what reloads do, so it must count what waits too.
    let (mut live, mut set_aside) = (census(&service.game().engine, false), 0);
    let mut all = live.clone();

    for tick in 0..900 {
        let reloads = tick < 700 && random.u32(..40) == 0;
        if reloads {
            service.reload(random_reload(&mut random)).unwrap();
        }
        for session in bots.iter_mut().filter_map(|bot| bot.0.session_mut()).filter(|_| tick < 700) {
            match whim(service.game(), session.id(), &mut random) {
                Input::Command(_, command) => session.submit(command),
                Input::Steer(_, steer) => session.steer(steer),
                // What a reload brings back could not be told from a gift or a kit.
                Input::Respawn(_) if !reloads => _ = service.apply(Input::Respawn(session.id())),
                gift @ Input::Give(..) if !reloads => _ = service.apply(gift),
                _ => {}
            }
        }
        step(&mut service, &mut bots);

        let engine = &service.game().engine;
        let has_joins = engine.events().iter().any(|event| matches!(event, Event::Joined { .. }));
        for event in engine.events() {
            let (item, change, is_of_reload) = match *event {
                Event::ItemCreated { item, count, .. } => (item, i64::from(count), reloads),
                Event::ItemDestroyed { item, count, reason, .. } => {
                    (item, -i64::from(count), reason == DestroyReason::SetAside)
                }
                _ => continue,
            };
            set_aside += usize::from(is_of_reload && change < 0);
            let change = (engine.catalog()[item].guid, change);
            live = sum(live.into_iter().chain([change]));
            all = sum(all.into_iter().chain((!is_of_reload).then_some(change)));
        }
        let in_all = sum(census(engine, false).into_iter().chain(census(engine, true)));
        if reloads && has_joins {
            all = in_all.clone();
        }
        assert_eq!((&live, &all), (&census(engine, false), &in_all), "seed {seed}, tick {tick}");
    }

    let engine = &service.game().engine;
    for (client, _) in &bots {
        let session = client.session().unwrap_or_else(|| panic!("seed {seed}: {:?}", client.ended()));
        let (own, told) = (engine.player(session.id()).unwrap(), session.player());
        assert!(session.catalog().iter().eq(engine.catalog().iter()) && session.engine().rules() == engine.rules());
        assert_eq!((told.inventory(), told.outfit()), (own.inventory(), own.outfit()), "seed {seed}");
        assert!(
            session
                .ground()
                .all(|seen| engine.ground_stack(seen.stack.id).is_some_and(|it| it.stack.count == seen.stack.count))
        );
    }
    let (end, last_tick) = (lasting(service.game()), engine.now());
    service.close().unwrap();

    let saved = Summary::read(&folder.world()).unwrap().items;
    let waiting_projectiles: i64 =
        folder.sql().query_row("SELECT count(*) FROM projectiles WHERE waiting_since", [], |row| row.get(0)).unwrap();
    let stored = sum(saved.iter().map(|it| (it.guid, (it.total - it.thrown) as i64)));
    let surplus = sum(stored.into_iter().chain(all.iter().map(|(&guid, &count)| (guid, -count))));
    assert!(
        surplus.values().all(|&count| count > 0) && surplus.values().sum::<i64>() == waiting_projectiles,
        "{surplus:?}"
    );

    let mut replay = Replay::open(&folder.file("match")).unwrap();
    while replay.tick().unwrap().is_some() {}
    assert_eq!((replay.divergence(), replay.now(), replay.is_complete()), (None, last_tick, true), "seed {seed}");
    assert_same(&lasting(replay.game().unwrap()), &end);
    folder.open(bare()).close();
    set_aside
}

#[test]
fn every_item_is_conserved_across_random_reloads_under_bots() {
    assert!((0..2).map(brawl_through_reloads).sum::<usize>() > 100);
}

#[test]
#[ignore = "takes minutes"]
fn reloads_conserve_items_on_many_seeds() {
    (2..30).for_each(|seed| _ = brawl_through_reloads(seed));
}
