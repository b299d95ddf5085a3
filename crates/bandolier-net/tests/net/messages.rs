//! A game's own requests, notices and state.

use std::collections::BTreeMap;

use bandolier::{Account, Vec3};
use bandolier_net::chat::{ChatChannel, ChatLine, ChatRequest};
use bandolier_net::memory::Conditions;
use bandolier_net::{Goodbye, Login, MessageError, Protocol, ServerConfig, To};
use serde::{Deserialize, Serialize};

use crate::party::*;
use crate::wired::Wired;

#[derive(Serialize, Deserialize)]
pub(crate) struct Say(pub(crate) String);
#[derive(Serialize, Deserialize)]
pub(crate) struct Said(pub(crate) String);
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Experience(u32);
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Wave(u32);
#[derive(Serialize, Deserialize)]
struct Buy(bandolier::items::ItemId, f32);
/// A game's own, which has nothing to do with the catalog.
#[derive(Serialize, Deserialize)]
struct ItemId(u32);

fn protocol() -> Protocol {
    let requests = Protocol::new("campfire").request::<Say>().request::<Buy>().request::<ItemId>();
    requests.notice::<Said>().state::<Experience>().shared_state::<Wave>()
}

pub(crate) fn config() -> ServerConfig {
    let mut config = ServerConfig::default();
    config.protocol = protocol();
    config
}

pub(crate) fn login(name: &str) -> Login {
    Login::new(name).with_protocol(protocol())
}

fn campfire(link: Conditions) -> Party {
    Party::with(game(), config(), link, 0)
}

/// Runs a server that repeats what is said to everyone, and returns what each of these guests hears.
fn chat<const N: usize>(party: &mut Party, guests: [Guest; N], ticks: u32) -> [Vec<String>; N] {
    let mut heard = BTreeMap::<_, Vec<_>>::new();
    for _ in 0..ticks {
        party.step(|link, session| {
            heard.entry(link).or_default().extend(session.notices::<Said>().map(|it| it.0.clone()))
        });
        let mailbox = party.net.server.mailbox_mut();
        for (player, Say(text)) in mailbox.requests() {
            mailbox.notify(To::All, &Said(format!("{}: {text}", party.net.game.name(player)))).unwrap();
        }
    }
    guests.map(|guest| heard.remove(&guest.link).unwrap_or_default())
}

#[test]
fn requests_and_notices_come_once_and_in_order_over_a_bad_link() {
    let mut party = campfire(bad());
    let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(900.0, 0.0)));
    let session = party.net.session_mut(ash.link).unwrap();
    (0..50).for_each(|n| session.request(&Say(n.to_string())).unwrap());
    assert!(!session.is_caught_up());
    let said: Vec<_> = (0..50).map(|n| format!("Ash: {n}")).collect();
    assert_eq!(chat(&mut party, [ash, bo], 300), [said.clone(), said]);
    assert!(party.session(ash).is_caught_up());
}

#[test]
fn a_notice_reaches_only_those_whom_it_is_for() {
    let mut party = campfire(clean(20));
    let guests =
        [("Ash", 0.0, 0.0), ("Bo", -19.0, 0.0), ("Cy", 15.0, 15.0)].map(|(name, x, z)| party.join(name, at(x, z)));
    for (to, text) in [
        (To::Player(guests[2].id), "cy"),
        (To::Near(Vec3::ZERO, 20.0), "near"),
        (To::Near(Vec3::NAN, 9.0), "nobody"),
        (To::All, "all"),
    ] {
        party.net.server.mailbox_mut().notify(to, &Said(text.into())).unwrap();
    }
    assert_eq!(chat(&mut party, guests, 10), [["near", "all"], ["near", "all"], ["cy", "all"]]);
}

#[test]
fn state_is_its_owners_alone_and_lasts_through_a_reconnect() {
    let mut party = campfire(bad());
    let (ash, bo) = (party.log_in("Ash"), party.log_in("Bo"));
    party.net.server.mailbox_mut().set_state(ash.id, &Experience(7)).unwrap();
    party.net.server.mailbox_mut().set_shared_state(&Wave(2)).unwrap();
    party.run(100);
    let seen = |party: &Party, guest| {
        let session = party.session(guest);
        (session.state::<Experience>().map(|it| it.0), session.state::<Wave>().map(|it| it.0))
    };
    assert_eq!([seen(&party, ash), seen(&party, bo)], [(Some(7), Some(2)), (None, Some(2))]);

    party.net.disconnect(ash.link);
    party.run(100);
    party.net.server.mailbox_mut().set_state(ash.id, &Experience(8)).unwrap();
    party.run(2);
    let ash = party.log_in("Ash");
    party.run(2);
    assert_eq!(seen(&party, ash), (Some(8), Some(2)));

    party.net.server.mailbox_mut().remove_state::<Experience>(ash.id).unwrap();
    party.run(100);
    assert_eq!(seen(&party, ash), (None, Some(2)));
}

#[test]
fn state_is_sent_only_when_it_changes() {
    let mut party = campfire(clean(20));
    let (ash, mut changes) = (party.log_in("Ash"), 0);
    for tick in 0..100 {
        party.net.server.mailbox_mut().set_state(ash.id, &Experience(tick / 40)).unwrap();
        party.step(|_, session| changes += u32::from(session.state_changed::<Experience>()));
    }
    assert_eq!((changes, party.session(ash).state()), (3, Some(&Experience(2))));
}

#[test]
fn what_cannot_be_sent_is_refused_where_it_is_written() {
    let mut party = campfire(clean(0));
    let ash = party.log_in("Ash");
    let session = party.net.session_mut(ash.link).unwrap();
    let words = session.request(&Wave(1)).unwrap_err().to_string();
    assert!(words.ends_with("with `Protocol::shared_state`, but this use of it needs `Protocol::request`"), "{words}");
    let words = session.request(&1u8).unwrap_err().to_string();
    assert!(
        words.ends_with("`u8` is not in the protocol; register it with `Protocol::request` on both ends"),
        "{words}"
    );
    assert_eq!(session.request(&Say("x".repeat(998))), Ok(()));
    assert!(matches!(session.request(&Say("x".repeat(999))), Err(MessageError::TooLarge { bytes: 1001, .. })));
    assert_eq!(session.request(&Buy(item("Frag"), f32::NAN)), Err(MessageError::Invalid));
    assert_eq!(session.request(&Buy(postcard::from_bytes(&[127]).unwrap(), 1.0)), Err(MessageError::Invalid));
    assert_eq!(session.request(&ItemId(9000)), Ok(()));

    let too_large = party.net.server.mailbox_mut().notify(To::All, &Said("x".repeat(64 << 10)));
    assert!(matches!(too_large, Err(MessageError::TooLarge { limit: 65_536, .. })));
    party.run(5);
    assert_eq!(party.farewell(ash.link), None);
}

#[test]
fn a_talkative_client_is_slowed_and_loses_nothing_and_its_inputs_are_not_delayed() {
    for (len, per_second) in [(1, 20.0), (998, 2.5)] {
        let mut party = campfire(clean(40));
        let ash = party.log_in("Ash");
        party.run(100);
        party.steer(ash, walk(1.0, 0.0));
        let (before, mut sent, mut taken) = (party.session(ash).stats(), 0, 0);
        for _ in 0..500 {
            party.step(|_, session| {
                while session.request(&Say("x".repeat(len))) != Err(MessageError::TooMany) {
                    sent += 1;
                }
            });
            taken += party.net.server.mailbox().requests::<Say>().len();
        }
        assert!((10.0..=11.1).contains(&(taken as f32 / per_second)), "ten seconds and a burst of one: {taken}");
        assert!((60..=64).contains(&(sent - taken)), "{sent} and {taken}");
        let after = party.session(ash).stats();
        assert_eq!((after.late_ticks, after.corrections), (before.late_ticks, before.corrections));
    }
}

#[test]
fn a_flood_of_notices_is_paced_so_that_the_game_goes_on() {
    let mut party = campfire(clean(20));
    let ash = party.log_in("Ash");
    for _ in 0..100 {
        party.net.server.mailbox_mut().notify(To::All, &Said("x".repeat(10_000))).unwrap();
    }
    party.net.game.engine.give(ash.id, item("Frag"), 1).unwrap();
    let [first] = chat(&mut party, [ash], 6);
    assert_eq!(party.session(ash).player().inventory().count(item("Frag")), 1);
    assert!(first.len() <= 6);
    assert_eq!(first.len() + chat(&mut party, [ash], 110)[0].len(), 100);
}

#[test]
fn a_malformed_or_flooded_request_costs_only_its_sender() {
    type Forgery = fn(Vec<u8>) -> Vec<Vec<u8>>;
    let cases: [(Forgery, _); 8] = [
        (|buy| vec![buy; 64], None),
        (|buy| vec![buy; 65], Some(Goodbye::Flooded)),
        (|buy| vec![buy[..3].to_vec()], Some(Goodbye::Malformed)),
        (|buy| vec![[&buy[..], &[0]].concat()], Some(Goodbye::Malformed)),
        (|buy| vec![[&buy[..2], &f32::NAN.to_le_bytes()].concat()], Some(Goodbye::Malformed)),
        (|buy| vec![[&[buy[0], 127], &buy[2..]].concat()], Some(Goodbye::Malformed)),
        // The numbers of the two notices. One of them is `Said`, of which this is a sound value.
        (|_| vec![vec![4, 0]], Some(Goodbye::Malformed)),
        (|_| vec![vec![5, 0]], Some(Goodbye::Malformed)),
    ];
    for (forge, ending) in cases {
        let mut wired = Wired::new(game(), config());
        let links = ["Ash", "Bo"].map(|name| wired.join(name));
        let [forged, honest] = links.map(|link| {
            wired.session(link).request(&Buy(item("Frag"), 1.0)).unwrap();
            wired.line(link).client.take_message().unwrap()
        });
        forge(forged).iter().for_each(|message| wired.server.receive_message(links[0], message));
        wired.server.receive_message(links[1], &honest);
        wired.run(1);
        let bo = wired.session(links[1]).id();
        let requests = wired.server.mailbox().requests::<Buy>();
        assert_eq!(requests.iter().filter(|request| request.0 == bo).count(), 1);
        assert_eq!(requests.len(), if ending.is_some() { 1 } else { 21 });
        assert_eq!(links.map(|link| wired.line(link).closed.clone()), [ending, None]);
    }
}

/// What a client with one protocol is told by a server with another, unless it is let in.
fn meeting(server: Protocol, client: Protocol) -> Option<String> {
    let mut config = ServerConfig::default();
    config.protocol = server;
    let mut party = Party::with(game(), config, clean(0), 0);
    let link = party.net.connect(Account::named("Ash"), Login::new("Ash").with_protocol(client));
    party.run(4);
    assert_ne!(party.net.session(link).is_some(), party.farewell(link).is_some());
    party.farewell(link)
}

#[test]
fn a_client_of_another_game_is_refused_in_words() {
    let words = meeting(protocol(), Protocol::default()).unwrap();
    assert!(words.ends_with(r#"the server runs the game "campfire", and this client is for another"#), "{words}");
}

#[test]
fn any_change_to_a_message_type_is_noticed_but_not_its_module_or_the_order_of_registering() {
    macro_rules! build {
        ($field:ident: $count:ty, $($extra:ident)?) => {{
            #[derive(Serialize, Deserialize)]
            enum Inner { Nothing, Tree(Vec<Order>), Some { $field: BTreeMap<String, Option<$count>> }, $($extra)? }
            #[derive(Serialize, Deserialize)]
            enum Order { Wait, Next(Box<Order>), Trade(std::num::NonZeroU8, Inner) }
            Protocol::new("campfire").request::<Order>()
        }};
    }
    let server = || build!(prices: u32,).notice::<Said>().request::<Say>();
    assert_eq!(meeting(server(), build!(prices: u32,).request::<Say>().notice::<Said>()), None);
    for other in [build!(prices: i32,), build!(counts: u32,), build!(prices: u32, Gift)] {
        let words = meeting(server(), other.notice::<Said>().request::<Say>()).unwrap();
        assert!(words.ends_with("different message types: update the older one"), "{words}");
    }
    assert!(meeting(server(), build!(prices: u32,).state::<Said>().request::<Say>()).is_some());
    assert!(meeting(server(), build!(prices: u32,).request::<Say>()).is_some());
}

#[test]
fn chat_needs_no_registering_and_prints_safely() {
    let mut party = Party::new(clean(20), 0);
    let (ash, mut printed) = (party.log_in("Ash"), Vec::new());
    party.net.session_mut(ash.link).unwrap().say("hi\n\u{1b}[2J").unwrap();
    for _ in 0..10 {
        party.step(|_, session| printed.extend(session.chat().map(ToString::to_string)));
        let mailbox = party.net.server.mailbox_mut();
        for (player, ChatRequest(text)) in mailbox.requests() {
            mailbox.notify(To::All, &ChatLine::new(Some((player, "Ash".into())), ChatChannel::Group, text)).unwrap();
            mailbox.notify(To::All, &ChatLine::new(None, ChatChannel::All, "welcome")).unwrap();
        }
    }
    assert_eq!(printed, [r"[group] Ash: hi\n\u{1b}[2J", "* welcome"]);
}
