//! A level that is too large for the map is fetched before the player joins.

use std::sync::Arc;

use bandolier::Account;
use bandolier_net::memory::{Conditions, Network};
use bandolier_net::{Asset, Client, ConnectionId, Login, MemoryAssetCache, Progress, ServerConfig};

use crate::other_world::{Abacus, Beads};
use crate::party::*;

pub(crate) fn level(len: usize) -> Arc<Vec<u8>> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(0).fill(&mut bytes);
    bytes.into()
}

fn serve(level: &Arc<Vec<u8>>, link: Conditions, edit: impl FnOnce(&mut ServerConfig)) -> Network<Abacus> {
    let (mut game, mut config) = (Abacus::new(), ServerConfig::default());
    game.beads.level = Some(level.clone());
    edit(&mut config);
    Network::new(game, config, link, 0)
}

fn connect(net: &mut Network<Abacus>, name: &str, cache: &MemoryAssetCache) -> ConnectionId {
    net.connect_client(Account::named(name), Client::new(Login::new(name)).with_asset_cache(cache.clone()))
}

/// Runs until a client plays or has ended, and returns its progress on each tick.
fn finish(net: &mut Network<Abacus>, link: ConnectionId) -> Vec<Progress> {
    let mut log = Vec::new();
    while !matches!(log.last(), Some(Progress::Playing | Progress::Ended)) {
        assert!(log.len() < 5000, "it is stuck at {:?}", log.last());
        net.step_with(|_, _| {}, Abacus::tick);
        log.push(net.client(link).unwrap().progress());
    }
    log
}

fn received(log: &[Progress]) -> Vec<usize> {
    log.iter()
        .filter_map(|it| if let Progress::Downloading { received, .. } = it { Some(*received) } else { None })
        .collect()
}

#[test]
fn it_arrives_whole_over_a_bad_link_with_progress_and_then_comes_from_the_cache() {
    let (level, cache) = (level(3_000_001), MemoryAssetCache::default());
    let mut net = serve(&level, bad(), |_| {});
    let ash = connect(&mut net, "Ash", &cache);
    let log = finish(&mut net, ash);
    let steps = received(&log);
    assert!(steps.is_sorted() && steps[0] == 0 && steps[steps.len() - 1] > 1_000_000, "{steps:?}");
    assert!(log.iter().any(|it| matches!(it, Progress::Downloading { total: 3_000_001, .. })));
    assert!(net.session(ash).unwrap().world().level == Some(level));

    let (before, bo) = (net.bytes_sent(), connect(&mut net, "Bo", &cache));
    assert!(received(&finish(&mut net, bo)).is_empty());
    assert!(net.bytes_sent() - before < 100_000);
    let [first, second] = [ash, bo].map(|link| net.session(link).unwrap().world().level.clone().unwrap());
    assert!(Arc::ptr_eq(&first, &second), "it is decoded once");
}

#[test]
fn any_size_arrives() {
    for len in [0, 1, 32 << 10, (32 << 10) + 1] {
        let mut net = serve(&level(len), clean(0), |_| {});
        let ash = net.connect(Account::named("Ash"), Login::new("Ash"));
        finish(&mut net, ash);
        assert!(net.session(ash).unwrap().world().level == Some(level(len)), "{len}");
    }
}

#[test]
fn downloads_share_the_limit_evenly_and_nobody_is_in_the_game_meanwhile() {
    let mut net = serve(&level(1_000_000), clean(20), |config| config.asset_bytes_per_second = 500_000);
    let links = ["Ash", "Bo"].map(|name| net.connect(Account::named(name), Login::new(name)));
    (0..100).for_each(|_| net.step_with(|_, _| {}, Abacus::tick));
    for link in links {
        let [so_far] = received(&[net.client(link).unwrap().progress()])[..] else {
            panic!("it should be downloading")
        };
        assert!((430_000..540_000).contains(&so_far), "{so_far}");
    }
    assert_eq!(net.game.engine.players().count(), 0);
}

#[test]
fn a_client_that_stalls_is_sent_one_window_and_dropped_after_a_minute() {
    let mut net = serve(&level(4 << 20), clean(20), |_| {});
    let ash = net.connect(Account::named("Ash"), Login::new("Ash"));
    while net.bytes_sent() < 1000 {
        net.step_with(|_, _| {}, Abacus::tick);
    }
    net.set_pace(ash, 0.0);
    assert!((2990..3010).contains(&finish(&mut net, ash).len()));
    assert!(net.client(ash).unwrap().ended().unwrap().to_string().ends_with("timed out"));
    assert!(((2 << 20)..(2 << 20) + 40_000).contains(&net.bytes_sent()), "{}", net.bytes_sent());
}

#[test]
fn a_wrong_password_or_a_full_server_is_sent_none_of_it() {
    let edits: [fn(&mut ServerConfig); 2] = [|it| it.password = "sesame".into(), |it| it.max_players = 0];
    for (edit, words) in edits.into_iter().zip(["the password is wrong", "the server is full"]) {
        let mut net = serve(&level(100_000), clean(20), edit);
        let ash = net.connect(Account::named("Ash"), Login::new("Ash"));
        finish(&mut net, ash);
        assert!(net.client(ash).unwrap().ended().unwrap().to_string().ends_with(words));
        assert_eq!(net.bytes_sent(), 0);
    }
}

#[test]
fn a_client_says_why_it_will_not_take_an_asset() {
    let ending = |hashed: &[u8], len: usize, chunk: &[u8]| {
        let mut client = Client::<Beads>::new(Login::new("Ash"));
        client.receive_message(&postcard::to_stdvec(&(1u8, Asset::new(hashed).unwrap().hash(), len)).unwrap());
        client.receive_message(&[&[2], chunk].concat());
        client.ended().map_or("none".into(), ToString::to_string)
    };
    assert_eq!(ending(b"hill", 4, b"hill"), "none");
    assert!(ending(b"junk", 4, b"junk").ends_with("its asset: this is not a level"));
    assert!(ending(b"hill", 4, b"hell").ends_with("its asset does not match its hash"));
    assert!(ending(b"hill", 4, b"hills").ends_with("does not understand"));
    assert!(ending(b"hill", Asset::MAX_BYTES + 1, b"hill").ends_with("the limit is 268435456"));
}
