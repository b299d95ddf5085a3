//! What a player takes along, what starts a transfer, and what stops one.

use bandolier::items::{Catalog, Slot};
use bandolier::{
    Account, Cause, Damage, Edit, GroupId, ItemState, Packed, Page, PlayerId, Pouch, Rules, TargetKind, Vec3,
};
use bandolier_net::Authority;
use bandolier_net::memory::{Conditions, Listener};
use bandolier_plugins::{Plugins, Source};
use bandolier_server::{Portal, Record, Service, Store, TransferError, WorldOptions};
use bandolier_world::{Game, Steer, Vec2};
use outpost::{Bot, Coop, Experience, Outpost};
use serde::{Deserialize, Serialize};

use crate::harness::*;
use crate::postgres::State;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Gold(u32);

impl Record for Gold {
    const KIND: &str = "gold";
    type Key = PlayerId;
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Home(u32);

impl Record for Home {
    const KIND: &str = "home";
    type Key = Account;
}

/// All that should cross, without the ids that each world gives.
fn belongings(fleet: &Fleet, key: u8, world: &str) -> String {
    let (game, seat) = (fleet.servers[world].service.game(), fleet.seat(key, world));
    let player = game.engine.player(seat).unwrap();
    let mut stacks =
        Vec::from_iter(player.inventory().iter().map(|it| format!("{:?}", (&it.stack.item, it.stack.count, it.cell))));
    stacks.sort();
    let pouches = Vec::from_iter(player.inventory().pouches());
    let worn = Vec::from_iter(player.outfit().iter().map(|(slot, garment)| (slot, &garment.item)));
    format!("{:?}", (game.name(seat), stacks, worn, pouches, player.profile(), game.character(seat).unwrap().health))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_player_takes_all_they_have_there_and_back_and_both_recordings_verify() {
    let mut fleet = Fleet::of(&["north", "south"]);
    fleet.join(BO, "south");
    fleet.join(ASH, "north");
    let (player, state) =
        (fleet.seat(ASH, "north"), ItemState::from_bytes(vec![1, 3, 0, 200, 30, 30, 250, 0]).unwrap());
    let vest = fleet.item("north", "Vest").with_quality(37.try_into().unwrap()).with_state(state);
    let north = fleet.service("north");
    let mut profile = Box::<bandolier::Profile>::default();
    (profile.group, profile.olympic, profile.cosmetics[Slot::Hat]) = (GroupId(7), true, Some(vest.id));
    let wound = Damage::new(north.game().body(player).unwrap(), TargetKind::Player, 30, Cause::Other);
    for edit in [Edit::Dress { player, item: vest }, Edit::Profile { player, profile }, Edit::Hurt(wound)] {
        north.edit(edit).unwrap();
    }
    north.records().put(&player, &Gold(12)).unwrap();
    north.records().put(&account(ASH), &Home(3)).unwrap();
    for world in ["north", "south"] {
        fleet.service(world).carry::<Gold>();
    }
    // One grenade goes into a pouch, and two are in a bag.
    let (frag, belt) = (fleet.item("north", "Frag").id, Pouch::new("Belt", 3, 1).for_type("Throwable").collecting());
    let item = fleet.item("north", "Daypack").with_contents([Packed::new(frag, 2)]);
    for edit in
        [Edit::Pouch { player, page: Page::Pouch1, pouch: Some(belt.into()) }, Edit::Give { player, item, count: 1 }]
    {
        fleet.service("north").edit(edit).unwrap();
    }
    fleet.give(ASH, "north", "Frag", 1);
    fleet.step();
    let before = belongings(&fleet, ASH, "north");
    assert!(
        before.ends_with(", 70)") && ["page: Pouch1", "Packed", "Belt"].iter().all(|it| before.contains(it)),
        "{before}"
    );

    for (from, to, frags) in [("north", "south", [0, 3]), ("south", "north", [3, 0]), ("north", "south", [0, 3])] {
        assert_eq!(fleet.transfer(ASH, from, to), Ok(()));
        assert_eq!(fleet.totals("Frag"), frags);
        fleet.until_playing(ASH, to);
        assert_eq!(belongings(&fleet, ASH, to), before);
        assert_eq!(fleet.carried(ASH, from, "Frag"), 0);
        let seat = fleet.seat(ASH, to);
        assert_eq!([from, to].map(|it| fleet.service(it).records().all()), [[].into(), [(seat, Gold(12))].into()]);
    }
    assert_eq!(["north", "south"].map(|it| fleet.service(it).records().get(&account(ASH))), [Some(Home(3)), None]);

    fleet.stop("north");
    fleet.stop("south");
    fleet.start("south");
    assert_eq!(belongings(&fleet, ASH, "south"), before);
    assert_eq!((fleet.totals("Beans"), fleet.service("south").records().all::<Gold>().len()), (vec![0, 2], 1));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn logging_in_at_the_wrong_server_leads_to_the_right_one_or_says_that_it_is_down() {
    let mut fleet = Fleet::of(&["north", "south"]);
    fleet.join(ASH, "north");
    fleet.dial(ASH, "south");
    fleet.until_playing(ASH, "north");
    fleet.stop("north");
    fleet.dial(ASH, "south");
    assert!(fleet.farewell(ASH).contains("you are in the world \"north\", whose server is down"));
    assert_eq!((fleet.totals("Beans"), fleet.service("south").game().engine.players().count()), (vec![1, 0], 0));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_first_login_at_two_servers_at_once_gets_one_kit() {
    let mut fleet = Fleet::of(&["north", "south"]);
    fleet.dial(ASH, "north");
    let first = fleet.players.remove(&ASH).unwrap();
    fleet.players.insert(BO, first);
    fleet.dial(ASH, "south");
    fleet.until(|fleet| fleet.players.values().any(|player| player.client.ended().is_some()));
    fleet.stop("north");
    fleet.stop("south");
    assert_eq!(fleet.totals("Beans").iter().sum::<u64>(), 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_destination_that_is_full_down_or_unknown_leaves_the_player_playing() {
    let (mut fleet, mut small) = (Fleet::of(&["north", "stopped", "dying"]), config());
    small.server.max_players = 1;
    fleet.start_with("small", game(), small);
    fleet.stop("stopped");
    fleet.join(ASH, "north");
    fleet.join(BO, "north");
    fleet.join(3, "north");

    // Its lease has long to run, and it was heard from just now.
    fleet.server("dying").line.set(State::Cut);
    for (world, error) in [
        ("dying", TransferError::Down),
        ("stopped", TransferError::Down),
        ("north", TransferError::SameWorld),
        ("'; DROP TABLE bandolier.worlds; --", TransferError::UnknownWorld),
        ("nul\0", TransferError::UnknownWorld),
    ] {
        assert_eq!(fleet.transfer(ASH, "north", world), Err(error));
    }

    // Two ask for the last place at once.
    for key in [BO, 3] {
        let player = fleet.seat(key, "north");
        fleet.service("north").transfer(player, "small").unwrap();
        assert_eq!(fleet.service("north").transfer(player, "small"), Err(TransferError::UnderWay));
    }
    let outcomes = [(); 2].map(|()| fleet.outcome("north"));
    assert!(outcomes.contains(&Ok(())) && outcomes.contains(&Err(TransferError::Full)), "{outcomes:?}");
    fleet.until_playing(BO, "small");
    assert_eq!(fleet.transfer(ASH, "north", "small"), Err(TransferError::Full));
    fleet.until(|fleet| fleet.players[&ASH].heard.contains("You can't go to small: it is full."));
    fleet.until_playing(ASH, "north");
    assert_eq!(fleet.carried(ASH, "north", "Beans"), 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_player_whose_destination_dies_before_taking_them_in_is_back_where_they_stood() {
    let mut fleet = Fleet::of(&["north", "south"]);
    fleet.join(ASH, "north");
    assert!(fleet.service("north").run_command("tp Ash 20 0 5").starts_with("moved"));
    fleet.server("south").is_frozen = true;
    assert_eq!(fleet.transfer(ASH, "north", "south"), Ok(()));
    assert_eq!(fleet.totals("Beans"), [0, 1]);

    fleet.kill("south");
    fleet.until(|fleet| fleet.carried(ASH, "north", "Beans") == 1);
    fleet.join(ASH, "north");
    assert!(fleet.session(ASH).position().distance(Vec3::new(20.0, 0.0, 5.0)) < 0.1);
    fleet.start("south");
    fleet.stop("north");
    assert_eq!(fleet.totals("Beans"), [1, 0]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_item_that_the_destination_lacks_waits_and_travels_on() {
    let mut fleet = Fleet::of(&["north"]);
    let starter = Catalog::starter();
    let sources = starter.iter().zip(starter.sources()).filter(|((_, def), _)| !["Frag", "Vest"].contains(&&*def.name));
    let catalog = Catalog::from_sources(sources.map(|(_, source)| source.clone())).0;
    let lacking = || Game::new(catalog.clone(), Rules::standard());
    fleet.start_with("south", lacking(), config());
    fleet.join(ASH, "north");
    let (player, item) = (fleet.seat(ASH, "north"), fleet.item("north", "Vest"));
    fleet.service("north").edit(Edit::Dress { player, item }).unwrap();
    let item = fleet.item("north", "Daypack").with_contents([Packed::new(fleet.item("north", "Frag").id, 1)]);
    fleet.service("north").edit(Edit::Give { player, item, count: 1 }).unwrap();

    // The bag itself can be used there, so the grenade waits beside it.
    for is_restarted in [false, true] {
        assert_eq!(fleet.transfer(ASH, "north", "south"), Ok(()));
        fleet.until_playing(ASH, "south");
        fleet.save("south");
        assert_eq!(fleet.service("south").store().unwrap().things_awaiting_items(), 2);
        assert_eq!((fleet.totals("Frag"), fleet.totals("Vest")), (vec![0, 1], vec![0, 1]));
        if is_restarted {
            fleet.stop("south");
            fleet.start_with("south", lacking(), config());
            fleet.join(ASH, "south");
        }
        assert_eq!(fleet.transfer(ASH, "south", "north"), Ok(()));
        fleet.until_playing(ASH, "north");
        assert!(fleet.session(ASH).player().outfit()[Slot::Vest].is_some());
        assert_eq!((fleet.carried(ASH, "north", "Frag"), fleet.totals("Frag")), (1, vec![1, 0]));
    }
    fleet.stop("north");
    fleet.stop("south");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_portal_sends_whoever_walks_in_but_not_one_who_lands_in_it() {
    let mut fleet = Fleet::of(&["north", "south"]);
    let (mut there, exit) = (Portal::new(Vec3::X * 3.0, 1.5, "south"), Vec3::Z * 40.0);
    there.exit = Some(exit);
    fleet.service("north").set_portals(vec![there]).unwrap();
    fleet.service("south").set_portals(vec![Portal::new(exit, 1.5, "north")]).unwrap();
    fleet.stop("north");
    fleet.start("north");

    fleet.join(ASH, "north");
    fleet.session(ASH).steer(Steer::walk(Vec2::X));
    fleet.until_playing(ASH, "south");
    (0..50).for_each(|_| fleet.step());
    assert!(fleet.session(ASH).position().distance(exit) < 0.1);
    let player = fleet.seat(ASH, "south");
    assert_eq!(fleet.service("south").transfer(player, "south"), Err(TransferError::SameWorld), "none is under way");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_plugin_starts_one_and_hears_why_it_cannot() {
    let mut fleet = Fleet::of(&["north", "south"]);
    let script = r#"bandolier.on("joined", function(event)
        local _, why = bandolier.transfer(event.player, "north")
        bandolier.drop({0, 0, 0}, why == "that is this world" and "Frag" or "Smoke")
        assert(bandolier.transfer(event.player, "south", {9, 0, 9}))
    end)"#;
    fleet.server("north").mode =
        Box::new(Plugins::new(fleet.service("north"), vec![Source::new("ferry", script)]).unwrap());
    fleet.dial(ASH, "north");
    fleet.until_playing(ASH, "south");
    assert!(fleet.session(ASH).position().distance(Vec3::new(9.0, 0.0, 9.0)) < 0.1);
    assert_eq!((fleet.totals("Beans"), fleet.totals("Frag")), (vec![0, 1], vec![1, 0]));
    fleet.stop("north");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_users_own_game_is_kept_and_carries_its_own_records_but_not_into_another_game() {
    let mut fleet = Fleet::of(&["ours"]);
    let url = fleet.database.url();
    let open = |name: &str| {
        let (mut game, mut config) = (Outpost::default(), bandolier_net::ServerConfig::default());
        (config.protocol, config.manual_admission) = (outpost::protocol(), true);
        let store = Store::open_in(world(&url, name), &mut game, WorldOptions::default()).unwrap();
        let listener = Listener::new(Conditions::default(), 1);
        let dialer = listener.dialer();
        let mut service = Service::from_parts(game, Some(store), None, listener, config);
        service.carry::<Experience>();
        service.advertise(name);
        (service, dialer)
    };
    let ((mut east, dialer), (mut west, _)) = (open("east"), open("west"));
    let (mut bot, ash) = (Bot::new("Ash", dialer.dial(account(ASH))), PlayerId(0));
    wait(|| (bot.tick(), east.step(&mut Coop), bot.client.session().is_some()).2);
    drop(bot);
    wait(|| (east.step(&mut Coop), east.server().players().len() == 0).1);
    east.records().put(&ash, &Experience(450)).unwrap();
    let count =
        |service: &Service<Outpost>| service.game().engine().player(ash).map(|it| it.inventory().iter().count());
    let stacks = count(&east);
    assert!(stacks > Some(0));

    wait(|| fleet.connect().worlds().unwrap().iter().all(|world| world.address.is_some()));
    for (world, outcome) in [("ours", Err(TransferError::OtherGame)), ("west", Ok(()))] {
        east.transfer(ash, world).unwrap();
        wait(|| (east.step(&mut Coop), !east.transfers().is_empty()).1);
        assert_eq!(east.transfers()[0].outcome, outcome);
    }
    wait(|| (west.step(&mut Coop), count(&west).is_some()).1);
    west.close().unwrap();
    let (mut west, _) = open("west");
    assert_eq!((count(&east), east.records().get::<Experience>(&ash)), (Some(0), None));
    assert_eq!((count(&west), west.records().get(&ash)), (stacks, Some(Experience(450))));

    fleet.stop("ours");
    let refusal = Store::open_in(world(&url, "ours"), &mut Outpost::default(), WorldOptions::default()).unwrap_err();
    assert!(refusal.to_string().contains("outpost"), "{refusal}");
    fleet.start("ours");
}
