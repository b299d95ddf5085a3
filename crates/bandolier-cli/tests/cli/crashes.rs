//! Kills the real server at random moments while bots move items about, and audits the world that it leaves.
//!
//! The recording of each round is the witness: it says what the game was at every tick, and how far the server got.
#![cfg(test)]

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use bandolier::items::Catalog;
use bandolier::{Event, Item, Packed, Placed, Rules, Stack, TICK, Vec3};
use bandolier_server::{Record, Replay, Store, Summary, WorldSetup, back_up};
use bandolier_world::Game;
use bandolier_world::scenario::Scenario;

use crate::folder::Folder;
use crate::running::{Process, Server};

const BOTS: usize = 12;

/// Makes and destroys beans from a timer, an event and a veto, and counts them in its store.
const PAYMASTER: &str = r#"
    local function count(change) bandolier.store.set("beans", (bandolier.store.get("beans") or 0) + change) end
    local function pay(player)
        if bandolier.give(player, "Beans") then count(1) end
    end
    bandolier.every(0, function()
        local players = bandolier.players()
        local player = #players > 0 and players[math.random(#players)]
        if player and bandolier.take(player, "Beans", 2) then count(-2) elseif player then pay(player) end
    end)
    bandolier.on("equipped", function(event) pay(event.player) end)
    bandolier.before("equip", function()
        count(1)
        bandolier.after(0, function() bandolier.drop({ 0, 0, -70 }, "Beans") end)
    end)"#;
const PAID_ITEM: &str = "Beans";

/// An entry of a plugin's store, as the world file has it.
#[derive(serde::Serialize, serde::Deserialize)]
struct Stored(i64);

impl Record for Stored {
    const KIND: &str = "bandolier.plugin";
    type Key = (String, String);
}

#[derive(Debug, Default)]
struct Audit {
    /// How much of each audited round was lost.
    losses: Vec<Duration>,
    /// Rounds whose recording was cut before the last save, so that it can't vouch for it.
    unwitnessed: u32,
    /// Drops, pick-ups, garments put on, mannequins changed, and stacks stored and taken.
    transfers: [u32; 6],
    /// With [`PAYMASTER`], how many of its item the map began with. A save holds the plugin's turn after its last tick,
    /// and a recording has that with the next tick, so the witness of that item is the plugin's own count.
    unpaid: Option<u64>,
    paid: i64,
}

/// Each item with its place, quality and state, and each player's position and health.
fn whereabouts(game: &Game, except: Option<&str>) -> Vec<String> {
    let engine = &game.engine;
    let is_listed = |stack: &Stack| Some(&*engine.catalog()[stack.item.id].name) != except;
    let mut lines: Vec<_> = engine.ground().filter(|it| is_listed(&it.stack)).map(|it| format!("{it:?}")).collect();
    for player in engine.players() {
        let body = game.character(player.id()).map(|it| (it.motion.position + 0.0, it.health));
        let inventory = match except {
            Some(_) => format!("{:?}", Vec::from_iter(player.inventory().iter().filter(|it| is_listed(&it.stack)))),
            None => format!("{:?}", player.inventory()),
        };
        lines.push(format!("{} {body:?} {:?} {inventory}", player.account(), player.outfit()));
    }
    for (body, placed) in engine.all_placed() {
        let garments = placed.mannequin.as_ref().map(|mannequin| &mannequin.garments);
        let inside = (&placed.storage, placed.fires_at);
        lines.push(format!("{body:?} {:?} {garments:?} {inside:?} {}", placed.item, game.world.health(body)));
    }
    lines.extend(engine.projectiles().map(|it| format!("{:?} {:?} {:?}", it.id, it.item, it.ends_at)));
    lines.extend(engine.fires().map(|it| format!("{:?} {:?}", it.id, it.ends_at)));
    lines.sort();
    lines
}

/// How many of each item exist. One that is thrown no longer does.
fn census(summary: &Summary) -> BTreeMap<String, u64> {
    summary.items.iter().map(|it| (it.item.clone(), it.total - it.thrown)).filter(|(_, count)| *count > 0).collect()
}

/// The built-in map, with bags that keep their contents, and a chest with a full one wherever a bot may wander.
fn make_world(path: &Path) {
    let (scenario, catalog) = (Scenario::playground(), Catalog::starter());
    let [chest, bag, frag] = ["Chest", "Satchel", "Frag"].map(|name| catalog.find(name).unwrap());
    let mut rules = scenario.rules().clone();
    rules.bags_keep_contents = true;
    let mut game = scenario.build_map(catalog, rules).unwrap().game;
    for (x, z) in (-4..4).flat_map(|x| (-4..4).map(move |z| (x as f32 * 6.0 + 1.5, z as f32 * 6.0 + 3.0))) {
        let body = game.build(Placed::new(chest, Vec3::new(x, 0.4, z), 0.0), None).unwrap();
        game.engine.give_to_storage(body, Item::new(bag).with_contents([Packed::new(frag, 2)]), 1).unwrap();
    }
    let (store, game) = Store::open(path, WorldSetup::new(game)).unwrap();
    store.close(&game).unwrap();
}

fn crash(folder: &Folder, args: &[&str], after: Duration) {
    let mut server = Server::start(folder, &[&["--record", "round"], args].concat());
    let mut bots = folder.command(&["bots", &server.address, "--count", &BOTS.to_string(), "--seconds", "600"]);
    let _bots =
        Process(bots.args(["--seed", &(after.as_micros() % 3).to_string()]).stdout(Stdio::null()).spawn().unwrap());
    (0..BOTS).for_each(|_| _ = server.logged("joined"));
    std::thread::sleep(after);
    server.process.0.kill().unwrap();
    server.status();
}

impl Audit {
    /// `before` is the world as the round found it. Returns it as the round left it.
    fn round(&mut self, folder: &Path, before: &Summary) -> Summary {
        let (world, scratch) = (folder.join("bandolier.world"), tempfile::TempDir::new().unwrap());
        let (after, mut replay) = (Summary::read(&world).unwrap(), Replay::open(&folder.join("round")).unwrap());
        assert_eq!(replay.now(), before.tick);

        // A copy, so that the next server finds the file just as the crash left it.
        back_up(&world, &scratch.path().join("copy")).unwrap();
        let setup = WorldSetup::new(Game::new(Catalog::starter(), Rules::standard()));
        let (mut store, saved) = Store::open(&scratch.path().join("copy"), setup).unwrap();
        self.paid = store.records().all::<Stored>().values().map(|count| count.0).sum();
        store.close(&saved).unwrap();

        let (mut ledger, mut found, except) = (census(before), census(&after), self.unpaid.map(|_| PAID_ITEM));
        if let Some(unpaid) = self.unpaid {
            assert_eq!(found.remove(PAID_ITEM).unwrap_or(0) as i64, unpaid as i64 + self.paid);
        }
        while replay.now() < after.tick {
            if replay.tick().unwrap().is_none() {
                self.unwitnessed += 1;
                return after;
            }
            let name = |item| replay.catalog()[item].name.clone();
            for event in replay.events() {
                match *event {
                    Event::ItemCreated { item, .. } | Event::ItemDestroyed { item, .. }
                        if Some(&*name(item)) == except => {}
                    Event::ItemCreated { item, count, .. } => {
                        *ledger.entry(name(item)).or_default() += u64::from(count)
                    }
                    Event::ItemDestroyed { item, count, .. } => {
                        *ledger.entry(name(item)).or_default() -= u64::from(count)
                    }
                    Event::Dropped { .. } => self.transfers[0] += 1,
                    Event::PickedUp { .. } => self.transfers[1] += 1,
                    Event::Worn { effect: true, .. } => self.transfers[2] += 1,
                    Event::MannequinChanged { .. } => self.transfers[3] += 1,
                    Event::Stored { .. } => self.transfers[4] += 1,
                    Event::Taken { .. } => self.transfers[5] += 1,
                    _ => {}
                }
            }
        }
        ledger.retain(|item, count| *count > 0 && Some(item.as_str()) != except);
        assert_eq!(found, ledger);
        assert_eq!(whereabouts(&saved, except), whereabouts(replay.game().unwrap(), except));
        assert!(after.items.iter().any(|it| it.packed > 0));

        // An empty server has nothing to save, and so nothing to lose.
        let online =
            std::iter::from_fn(|| replay.tick().unwrap().map(|_| replay.game().unwrap().engine.online().len()));
        let lost = online.skip_while(|&players| players == 0).count();
        self.losses.push(TICK * lost as u32);
        after
    }

    fn has_seen_enough(&self, rounds: usize) -> bool {
        match self.unpaid {
            // The count is checked with or without the recording.
            Some(_) => self.losses.len() + self.unwitnessed as usize >= rounds,
            None => self.losses.len() >= rounds && !self.transfers.contains(&0),
        }
    }

    fn of(rounds: usize, has_plugin: bool) -> Self {
        let folder = Folder::with(&[("plugins/paymaster.luau", PAYMASTER)]);
        let (mut random, mut audit) = (fastrand::Rng::with_seed(5), Self::default());
        make_world(&folder.0.path().join("bandolier.world"));
        Server::start(&folder, &[]).stop();
        let mut world = Summary::read(&folder.0.path().join("bandolier.world")).unwrap();
        audit.unpaid = has_plugin.then(|| census(&world)[PAID_ITEM]);
        let args: &[&str] = if has_plugin { &["--plugins", "plugins"] } else { &[] };
        while !audit.has_seen_enough(rounds) {
            assert!(audit.losses.len() + (audit.unwitnessed as usize) < rounds + 50, "{audit:?}");
            crash(&folder, args, Duration::from_micros(random.u64(..4_000_000)));
            world = audit.round(folder.0.path(), &world);
        }
        audit
    }
}

#[test]
fn a_killed_server_leaves_every_item_in_exactly_one_place() {
    Audit::of(3, false);
}

#[test]
fn a_killed_server_has_as_many_items_as_its_plugin_has_counted() {
    assert!(Audit::of(3, true).paid > 0);
}

#[test]
#[ignore = "takes five minutes"]
fn a_plugins_count_is_right_after_each_of_100_kills() {
    let audit = Audit::of(100, true);
    println!("{} paid; {} unwitnessed; transfers {:?}", audit.paid, audit.unwitnessed, audit.transfers);
    assert!(audit.paid > 0);
}

#[test]
#[ignore = "takes ten minutes, and a machine that isn't starved"]
fn two_hundred_kills_each_lose_less_than_a_quarter_of_a_second() {
    let Audit { mut losses, unwitnessed, transfers, .. } = Audit::of(200, false);
    losses.sort();
    let (median, most) = (losses[losses.len() / 2], losses[losses.len() - 1]);
    println!("lost {median:?} in the median and {most:?} at most; {unwitnessed} unwitnessed; transfers {transfers:?}");
    assert!(most <= Duration::from_millis(250), "{losses:?}");
}
