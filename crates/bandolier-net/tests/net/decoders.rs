//! No bytes make either end panic or hang, then or on later ticks.

use std::sync::LazyLock;

use bandolier::items::{Catalog, ItemSource};
use bandolier::{Command, MannequinAction, Placed, Rules, Vec3};
use bandolier_net::{Client, ConnectionId, Disconnect, Login, To};
use bandolier_world::{Block, Game, SafeZone};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::RngSeed;

use crate::messages::{self, Said};
use crate::party::{at, walk};
use crate::wired::{Packet, Wired};

const ITEMS: [&str; 6] = ["Beanie", "Frag", "Sticky_Bomb", "Charge", "Detonator", "Mannequin"];

/// Few items, because every case loads them.
static SOURCES: LazyLock<Vec<ItemSource>> = LazyLock::new(|| {
    let starter = Catalog::starter();
    ITEMS.iter().map(|name| starter.source(starter.find(name).unwrap()).unwrap().clone()).collect()
});

/// What one client was sent and what it sent, in a match with a little of everything.
static MATCH: LazyLock<(Vec<Packet>, Vec<Vec<u8>>)> = LazyLock::new(|| {
    let mut wired = server();
    let (ash, bo) = (wired.join("Ash"), wired.join("Bo"));
    let id = |name| wired.game.engine.catalog().find(name).unwrap();
    let [hat, frag, sticky, charge, detonator, mannequin] = ITEMS.map(id);
    let mannequin = wired.game.build(Placed::new(mannequin, at(-3.0, 0.0), 0.0), None).unwrap();
    wired.session(bo).steer(walk(0.0, 1.0));
    for item in [hat, frag, sticky, charge, detonator] {
        let presses: &[_] =
            if item == detonator { &[Command::Secondary, Command::Primary] } else { &[Command::Primary] };
        let aim = Command::Aim(if item == frag || item == sticky { Vec3::X } else { Vec3::new(1.0, -1.0, 0.0) });
        for (commands, wait) in [(&[aim, Command::Equip(item.into())][..], 24), (presses, 54)] {
            for link in [ash, bo] {
                commands.iter().for_each(|&command| wired.session(link).submit(command));
            }
            wired.run(wait);
        }
        wired.session(bo).submit(Command::Mannequin(mannequin, MannequinAction::Swap));
    }
    wired.session(ash).respawn();
    let mut door = Block::solid(at(0.0, 5.0), Vec3::ONE);
    let door_id = wired.game.world.add_block(door);
    for _ in 0..10 {
        door.yaw += 0.1;
        wired.game.world.put_block(door_id, door);
        wired.server.mailbox_mut().notify(To::All, &Said("creak".into())).unwrap();
        wired.run(1);
    }
    wired.run(20);
    let line = wired.lines.0.swap_remove(0);
    (line.down, line.up)
});

fn server() -> Wired {
    let mut game = Game::new(Catalog::from_sources(SOURCES.clone()).0, Rules::standard());
    game.kit.carries = game.engine.catalog().iter().map(|(id, _)| (id.into(), 1)).collect();
    game.world.add_safe_zone(SafeZone::new(at(50.0, 50.0), 5.0));
    Wired::new(game, messages::config())
}

#[derive(Clone, Debug)]
enum Harm {
    Replace(Vec<u8>),
    Truncate(Index),
    Overwrite(Index, Vec<u8>),
    /// Puts these in the place of one byte.
    Widen(Index, Vec<u8>),
}

impl Harm {
    fn apply(&self, bytes: &mut Vec<u8>) {
        let len = bytes.len();
        match self {
            Self::Replace(new) => bytes.clone_from(new),
            _ if len == 0 => {}
            Self::Truncate(at) => bytes.truncate(at.index(len)),
            Self::Overwrite(at, new) => bytes[at.index(len)..].iter_mut().zip(new).for_each(|(old, new)| *old = *new),
            Self::Widen(at, new) => drop(bytes.splice(at.index(len)..=at.index(len), new.iter().copied())),
        }
    }
}

fn harm() -> impl Strategy<Value = Harm> {
    let floats = prop::sample::select(vec![f32::NAN, f32::INFINITY, f32::MAX, 9e14, -9e14, 1e7, -1.0, 0.0, 1e-40]);
    let integers = prop::sample::select(vec![u64::MAX, u64::MAX - 1, u32::MAX.into(), 1 << 31, 65_535, 1 << 21]);
    prop_oneof![
        1 => vec(any::<u8>(), 0..200).prop_map(Harm::Replace),
        1 => any::<Index>().prop_map(Harm::Truncate),
        6 => (any::<Index>(), prop_oneof![0..8u8, any::<u8>()]).prop_map(|(at, byte)| Harm::Overwrite(at, vec![byte])),
        4 => (any::<Index>(), floats).prop_map(|(at, it)| Harm::Overwrite(at, it.to_le_bytes().into())),
        4 => (any::<Index>(), integers).prop_map(|(at, it)| Harm::Widen(at, postcard::to_stdvec(&it).unwrap())),
    ]
}

/// Plays the match to a client that presses every button, with one packet harmed. Returns it as it ends up.
fn play_to_client(target: usize, harm: &Harm) -> Client {
    let mut client: Client = Client::new(messages::login("Ash"));
    for (index, packet) in MATCH.0.iter().enumerate().take(target + 40) {
        let mut packet = packet.clone();
        if index == target {
            let (Packet::Message(bytes) | Packet::Datagram(bytes)) = &mut packet;
            harm.apply(bytes);
        }
        packet.deliver(&mut client);
        if index >= target
            && let Some(session) = client.session_mut()
        {
            let stack = session.player().inventory().iter().next().map(|it| Command::Equip(it.stack.id.into()));
            let commands = [Some(Command::Secondary), Some(Command::Primary), stack.filter(|_| index % 16 == 0)];
            commands.into_iter().flatten().for_each(|command| session.submit(command));
            session.steer(walk(1.0, 0.0).jumping(true));
            assert!(session.position().is_finite() && session.projectiles().all(|it| it.position().is_finite()));
            assert!(session.player().aim().is_normalized() && session.others().all(|it| it.aim.is_finite()));
            (0..2).for_each(|_| _ = client.tick());
        }
    }
    client
}

/// The properties below say nothing of later ticks if every client ends at once, as it would with a broken match.
#[test]
fn an_unharmed_match_plays_to_its_end_and_many_harmed_ones_play_on() {
    let last = MATCH.0.len() - 1;
    let client = play_to_client(last, &Harm::Replace(MATCH.0[last].bytes().to_vec()));
    assert!(client.session().is_some_and(|session| session.others().count() == 1), "{:?}", client.ended());

    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let cases = (0..60).map(|_| (packets(|_| true), harm()).new_tree(&mut runner).unwrap().current());
    let survivors = cases.filter(|(target, harm)| play_to_client(*target, harm).session().is_some()).count();
    assert!((15..60).contains(&survivors), "{survivors} of 60 clients played on");
}

#[test]
fn a_record_with_a_bad_number_is_left_out_and_the_client_plays_on() {
    let mut wired = server();
    let ash = wired.join("Ash");
    wired.line(ash).reads = false;
    let hat = wired.game.engine.catalog().find("Beanie").unwrap();
    wired.game.engine.add_to_ground(hat, 1, at(12.375, 0.0));
    wired.run(2);
    let line = wired.line(ash);
    let mut update = line.unread.remove(0).bytes().to_vec();
    let x = update.windows(4).position(|bytes| bytes == 12.375f32.to_le_bytes()).unwrap();
    update[x..x + 4].copy_from_slice(&f32::NAN.to_le_bytes());
    line.client.receive_message(&update);
    let session = wired.session(ash);
    assert_eq!((session.ground().len(), session.stats().skipped), (0, 1));
}

fn packets(wanted: impl Fn(&Packet) -> bool) -> impl Strategy<Value = usize> {
    prop::sample::select((2..MATCH.0.len()).filter(|&index| wanted(&MATCH.0[index])).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn setups_and_welcomes(target in 0..2usize, harm in harm()) {
        play_to_client(target, &harm);
    }

    #[test]
    fn updates(target in packets(|it| matches!(it, Packet::Message(_))), harm in harm()) {
        play_to_client(target, &harm);
    }

    #[test]
    fn snapshots(target in packets(|it| matches!(it, Packet::Datagram(_))), harm in harm()) {
        play_to_client(target, &harm);
    }

    #[test]
    fn logins(harm in harm()) {
        let mut wired = server();
        let ash = wired.connect("Ash");
        let mut login = wired.line(ash).client.take_message().unwrap();
        harm.apply(&mut login);
        wired.server.receive_message(ash, &login);
        wired.run(4);
        prop_assert_ne!(wired.line(ash).closed.is_some(), wired.line(ash).client.session().is_some());
    }

    #[test]
    fn inputs(target in any::<Index>(), harm in harm()) {
        let mut wired = server();
        let (ash, bo) = (wired.join("Ash"), wired.join("Bo"));
        wired.line(ash).sends = false;
        // The longest datagrams are those with commands. Their frames are renumbered to come next.
        let mut busy: Vec<_> = MATCH.1.iter().collect();
        busy.sort_by_key(|datagram| std::cmp::Reverse(datagram.len()));
        let (_, frames) = postcard::take_from_bytes::<(u64, u64)>(busy[target.index(20)]).unwrap();
        let mut datagram = [&[wired.session(ash).stats().frames as u8, 2], frames].concat();
        harm.apply(&mut datagram);
        wired.server.receive_datagram(ash, &datagram);
        wired.server.receive_datagram(ConnectionId(99), &datagram);
        wired.run(30);
        prop_assert!(wired.line(bo).closed.is_none() && wired.session(bo).position().is_finite());
        prop_assert!(wired.game.world.characters().all(|(_, it)| it.motion.position.is_finite()));
    }
}

#[test]
fn an_enormous_aim_from_the_server_is_not_swept_along() {
    let aim = postcard::to_stdvec(&Vec3::new(1.0, -1.0, 0.0).normalize()).unwrap();
    let mut tried = 0;
    for (target, packet) in MATCH.0.iter().enumerate() {
        if let Some(at) = packet.bytes().windows(aim.len()).position(|window| window == aim) {
            let mut bytes = packet.bytes().to_vec();
            bytes[at..at + 4].copy_from_slice(&(-9e14f32).to_le_bytes());
            assert!(play_to_client(target, &Harm::Replace(bytes)).session().is_some());
            tried += 1;
        }
    }
    assert!(tried > 5);
}

#[test]
fn a_setup_with_too_many_files_or_too_long_rules_is_refused_unread() {
    let ended = |files: usize, rules: String| {
        let mut client: Client = Client::new(Login::new("Ash"));
        client.receive_message(&postcard::to_stdvec(&(0u8, vec![ItemSource::new("", ""); files], rules, 0u8)).unwrap());
        client.ended().cloned()
    };
    assert!(matches!(ended(Catalog::MAX_ITEMS, String::new()), Some(Disconnect::Incompatible { .. })));
    assert_eq!(ended(Catalog::MAX_ITEMS + 1, String::new()), Some(Disconnect::Malformed));
    assert_eq!(ended(0, "\n".repeat(64 << 10)), None);
    assert_eq!(ended(0, "\n".repeat((64 << 10) + 1)), Some(Disconnect::Malformed));
}

#[test]
fn an_update_cannot_ask_for_the_same_work_over_and_over() {
    // The first update has a header and then a reset, which is one byte.
    let first = MATCH.0[2].bytes();
    let (_, records) = postcard::take_from_bytes::<(u64, u64)>(first).unwrap();
    for (more_resets, ended) in [(0, None), (1000, Some(&Disconnect::Malformed))] {
        let mut client: Client = Client::new(Login::new("Ash"));
        MATCH.0[..2].iter().for_each(|packet| packet.deliver(&mut client));
        client.receive_message(&[first, &vec![records[0]; more_resets]].concat());
        assert_eq!(client.ended(), ended);
    }
}
